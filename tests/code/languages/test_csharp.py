"""Tests how C# code is read. `tests/support/marks.py` explains the `@calls` marks."""

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_through_namespaces_and_usings(project):
    check_marks(
        project.add("""
        --- Lib/Tax.cs
        namespace Shop.Money { public static class Tax { public static int Rate() => 1; } }
        namespace Other {
            public static class Tax { public static int Rate() => 2; }
            public static class Log { public static void WriteLine() {} }
        }
        namespace Everywhere { class Clock { public static void Tick() {} } }
        namespace Built { class Stamp { public static void Print() {} } }
        --- App/App.csproj
        <Project><ItemGroup><Using Include="Built" /></ItemGroup></Project>
        --- App/Usings.cs
        global using Everywhere;
        --- App/Web/Main.cs
        using Other;
        using static Shop.Money.Tax;
        using Levy = Shop.Money.Tax;
        namespace Shop.Web;
        class Main {
            void Run() {
                Rate();  // @calls Shop.Money.Tax.Rate @not Other.Tax.Rate
                Levy.Rate();  // @calls Shop.Money.Tax.Rate
                Money.Tax.Rate();  // @calls Shop.Money.Tax.Rate
                Tax.Rate();  // @calls Other.Tax.Rate @not Shop.Money.Tax.Rate
                global::Other.Tax.Rate();  // @calls Other.Tax.Rate
                Clock.Tick();  // @calls Tick
                Stamp.Print();  // @calls Print
                Console.WriteLine();  // @not WriteLine
            }
        }
        --- Apart/Program.cs
        Clock.Tick();  // @may Tick
        Greet();  // @calls Greet
        void Greet() {}
    """)
    )


def test_a_method_call_resolves_by_the_type_of_its_receiver(project):
    check_marks(
        project.add("""
        --- Shapes.cs
        interface IShape { int Area(); }
        class Base : IShape {
            public Base(int size) {}
            public virtual int Area() => 0;
        }
        class Square : Base {
            public Square() : base(1) {}  // @calls Base.<init>
            public override int Area() => base.Area();  // @calls Base.Area @not Square.Area
        }
        class Other { public int Area() => 1; }
        class AuditedAttribute {}
        record Pair(Square Left, Other Right);
        partial class App {
            Square Square { get; } = new();  // @calls Square.<init>
            Task<Other> Load() => null;
        }
        --- App.cs
        partial class App(Other given) {
            [Audited]  // @calls AuditedAttribute
            async void Use(List<Square> many, Dictionary<string, Other> named, IShape shape, Pair pair) {
                Square?.Area();  // @calls Square.Area @not Other.Area @calls App.Square
                given.Area();  // @calls Other.Area
                (await Load().ConfigureAwait(false)).Area();  // @calls Other.Area
                foreach (var each in many) each.Area();  // @calls Square.Area
                many.Where(each => each.Area() > 0);  // @calls Square.Area
                named["a"].Area();  // @calls Other.Area
                pair.Left.Area();  // @calls Square.Area
                shape.Area();  // @calls IShape.Area @may Square.Area @not Other.Area
                if (shape is Square square) square.Area();  // @calls Square.Area
                Library().Area();  // @may Square.Area @may Other.Area
                Submit(Load);  // @calls App.Load
            }
            void Shadowed() {
                Load();  // @not App.Load @calls Shadowed.Load
                void Load() {}
            }
        }
    """)
    )


def test_calls_resolve_to_extension_methods(project):
    check_marks(
        project.add("""
        --- Extensions.cs
        namespace Shop;
        class Cart {}
        class Big : Cart {}
        static class Extensions {
            public static Cart Clear(this Cart cart) => cart;
            public static string Shout(this string text) => text;
            public static int Total(this IEnumerable<Cart> carts) => 0;
            public static void AddShop(this IServiceCollection services) {}
            extension(Cart cart) {
                public void Save() => cart.Clear();  // @calls Clear
            }
        }
        --- App.cs
        using Shop;
        class App {
            void Run(Big big, List<Cart> carts, IServiceCollection services) {
                big.Clear().Save();  // @calls Clear @calls Save
                carts.Clear();  // @may Clear
                "a".Shout();  // @calls Shout
                carts.Total();  // @calls Total
                services.AddShop();  // @calls AddShop
                Extensions.Shout("a");  // @calls Shout
                Library().Shout();  // @may Shout
            }
        }
    """)
    )


def test_definitions_survive_an_unclosed_bracket_and_conditions():
    source = """class Cart
{
    /// <summary>
    /// Adds an <see cref="Item"/>.
    /// </summary>
    [Obsolete]
    public void Add(Item item)
    {
        Check(item,
    }
#if MODERN
    int Fast() => 0;
#else
    int Slow() => 0;
#endif
}
"""
    _, add, *rest = extract("Cart.cs", source).definitions
    assert (add.signature, add.doc, add.start, add.end) == ("public void Add(Item item)", "Adds an Item.", 3, 10)
    assert [each.qualname for each in rest] == ["Cart.Fast", "Cart.Slow"]
