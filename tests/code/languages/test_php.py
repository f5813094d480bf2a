"""Tests how PHP code is read. `tests/support/marks.py` explains the `@calls` marks."""

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_through_namespaces_and_imports(project):
    check_marks(
        project.add(r"""
        --- src/Cart.php
        <?php
        namespace Shop;
        class Cart { function __construct() {} static function open() {} }
        function tax() {}
        --- src/Other.php
        <?php
        namespace Other { class Cart { static function open() {} } function strlen() {} }
        namespace { function everywhere() {} }
        --- app.php
        <?php
        namespace App;
        use Shop\{Cart as Basket, function tax};
        use Other, Vendor\Cart;
        new Basket();  // @calls src/Cart.php::Cart @calls Cart.__construct
        Basket::open();  // @calls Shop\Cart::open @not Other.php::open
        Other\Cart::open();  // @calls Other.php::open
        \Shop\Cart::open();  // @calls Cart.php::open
        Cart::open();  // @not Cart.php::open @not Other.php::open
        tax();  // @calls tax
        everywhere();  // @calls everywhere
        strlen('');  // @not strlen
        array_map('everywhere', []);  // @calls everywhere
    """)
    )


def test_calls_resolve_through_traits_and_relative_scopes(project):
    check_marks(
        project.add("""
        --- a.php
        <?php
        trait Loud { function say() {} function hum() {} }
        trait Soft { function say() {} }
        class Base { function say() {} static function make(): static { return new static(); } }
        class Bird extends Base {
            use Loud, Soft { Soft::say insteadof Loud; Loud::say as shout; }
            function sing() {
                $this->say();  // @calls Soft.say @not Loud.say
                $this->shout();  // @calls Loud.say
                $this->hum();  // @calls Loud.hum
                parent::say();  // @calls Base.say @not Soft.say
                self::pitch();  // @calls Bird.pitch @not Owl.pitch
                static::pitch();  // @calls Bird.pitch @may Owl.pitch
            }
            static function pitch() {}
        }
        class Owl extends Bird { static function pitch() {} }
        Bird::make()->sing();  // @calls Bird.sing @calls Base.make
    """)
    )


def test_a_method_call_resolves_by_the_type_of_its_receiver(project):
    check_marks(
        project.add("""
        --- a.php
        <?php
        interface Shape { function area(); }
        class Square implements Shape { function area() {} }
        class Other { function area() {} }
        #[Attribute] class Route {}
        class Holder {
            private ?Square $typed;
            /** @var array<string, Square> */
            private array $many = [];
            private $made;
            function __construct(private Square $first) { $this->made = new Square(); }
            function first(): Other {}
            /** @param Square[] $given */
            #[Route('/')]  // @calls Route
            function run(Shape $shape, array $given, $unknown) {
                $this->typed?->area();  // @calls Square.area @not Other.area
                $this->first->area();  // @calls Square.area
                $this->first()->area();  // @calls Other.area
                $this->made->area();  // @calls Square.area
                foreach ($this->many as $key => $each) $each->area();  // @calls Square.area
                $given[0]->area();  // @calls Square.area
                $shape->area();  // @calls Shape.area @may Square.area @not Other.area
                if ($unknown instanceof Other) $unknown->area();  // @calls Other.area
                $unknown->area();  // @may Square.area @may Other.area
                function ($shape) { $shape->area(); };  // @may Other.area
                usort($given, [$this, 'first']);  // @calls Holder.first
                (new ArrayObject())->area();  // @not Other.area
            }
        }
    """)
    )


def test_an_included_file_is_a_dependency(project):
    project.add("""
        --- lib/settings.php
        <?php return [];
        --- web/index.php
        <?php require_once __DIR__ . '/../lib/settings.php';
    """)
    assert "lib/settings.php" in project.pack("web/index.php").replace("/../lib/settings.php", "")


def test_a_definition_has_its_signature_summary_and_lines():
    text = "<?php\nclass A {\n  /** Adds up. More. */\n  #[Pure]\n  public function sum(int $a): int\n  {\n  }\n}\n"
    found = extract("a.php", text).definitions[1]
    assert (found.qualname, found.start, found.line, found.end) == ("A.sum", 3, 5, 7)
    assert (found.signature, found.doc) == ("public function sum(int $a): int", "Adds up.")


def test_an_unclosed_bracket_keeps_the_definitions_below():
    for typed in ("run(1,", "if ($a) {", "$a = ["):
        text = f"<?php\nclass A {{\n  function a() {{\n    {typed}\n  }}\n  function b() {{}}\n}}\nfunction c() {{}}\n"
        assert [each.qualname for each in extract("a.php", text).definitions] == ["A", "A.a", "A.b", "c"]
