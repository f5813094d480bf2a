"""Tests how C++ code is read. `tests/support/marks.py` explains the `@calls` marks."""

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_through_namespaces_and_out_of_line_methods(project):
    check_marks(
        project.add("""
        --- cart.h
        namespace shop {
        class SHOP_EXPORT Cart {
         public:
          Cart(int region);
          int total() const LOCKS_EXCLUDED(lock_);
          int count();
          void clear();
        };
        int tax();
        }
        namespace other::deep { int tax(); struct Cart { int total(); }; }
        --- cart.cc
        namespace shop {
        namespace { int round() { return 0; } }
        Cart::Cart(int region) { count(); }  // @calls count.cc::count
        int Cart::total() const { return tax() + round(); }  // @calls shop::tax @not deep::tax @calls cart.cc::round
        }
        --- clear.cc
        using namespace shop;
        void Cart::clear() { count(); }  // @calls Cart::count
        --- count.cc
        using shop::Cart;
        int Cart::count() { return total(); }  // @calls cart.cc::total
        --- main.cc
        namespace od = other::deep;
        using shop::Cart;
        int main() {
          Cart cart(1);  // @calls shop::Cart @calls cart.cc::Cart::Cart
          cart.total();  // @calls cart.cc::total @not deep::Cart::total
          cart.clear();  // @calls clear.cc::clear
          od::tax();  // @calls other::deep::tax @not shop::tax
          std::round(1);  // @not round
          using namespace other::deep;
          tax();  // @calls other::deep::tax
        }
    """)
    )


def test_a_method_call_resolves_by_the_type_of_its_receiver(project):
    check_marks(
        project.add("""
        --- shapes.hpp
        struct Shape { Shape(); virtual int area() = 0; int name(); };
        struct Other { int area(); void reset(); };
        struct Square : Shape {
          Square() : Shape() {}  // @calls Shape::Shape
          int area() override { return Shape::area() + this->name(); }  // @calls Shape::name @not Square::area
        };
        using Owned = std::unique_ptr<Square>;
        Square& first();
        --- a.cpp
        struct Holder { void use(Shape* shape); Owned owned; std::map<int, Square*> byId; std::vector<Owned> all; };
        void Holder::use(Shape* shape) {
          owned->area();  // @calls Square::area @not Other::area
          owned.get()->area();  // @calls Square::area
          owned.reset();  // @not Other::reset
          first().area();  // @calls Square::area
          byId.find(1)->second->area();  // @calls Square::area
          for (auto& [id, each] : byId) each->area();  // @calls Square::area
          all[0]->area();  // @calls Square::area
          auto made = std::make_shared<Square>();  // @calls Square::Square
          (*made).area();  // @calls Square::area
          static_cast<Square*>(shape)->area();  // @calls Square::area
          shape->area();  // @calls Shape::area @may Square::area @not Other::area
          auto first = [](Other other) { other.area(); };  // @calls Other::area
          first({});  // @not first
        }
        template <class Square> void any(Square each) { each.area(); }  // @may Square::area @may Other::area
    """)
    )


def test_calls_resolve_through_a_library_that_is_wrapped_in_macros(project):
    check_marks(
        project.add("""
        --- lib.h
        #define LIB_BEGIN namespace lib { inline namespace v2 {
        #define LIB_END } }
        LIB_BEGIN
        struct text {
          LIB_CONSTEXPR text(int size);
          template <typename T, LIB_IF(sizeof(T) == 1)>
          LIB_INLINE auto append(T each) -> text&;
          int size();
        };
        LIB_END
        --- main.cc
        int main() { lib::text(1).append('a').size(); }  // @calls text::text @calls append @calls size
    """)
    )


def test_a_macro_before_a_template_or_a_condition_hides_nothing(project):
    check_marks(
        project.add("""
        --- stack.h
        LIB_EXPORT template <class T> class Stack {
         public:
          void grow();
          LIB_SINCE(2) template <class U> LIB_INLINE void push(U each) {
            if LIB_CONSTEXPR (sizeof(U) > 1)
              grow();  // @calls Stack::grow
          }
        };
        --- main.cc
        void run(Stack<int> stack) { stack.push(1); }  // @calls Stack::push
    """)
    )


def test_code_that_the_grammar_lacks_is_read_without_errors():
    for text in (
        "bool less(int a) { if (unsigned(a) < unsigned(size())) return true; return unsigned(a); }",
        "void run() { LIB_TRY { flush(); }\n LIB_CATCH(...) {} }",
        "extern template LIB_API auto point<char>(int)\n    -> char;",
        "struct text {\n  LIB_CONSTEVAL LIB_INLINE text(int a) : size(a) {}\n};",
    ):
        assert not extract("a.h", text).broken, text


def test_calling_an_alias_constructs_its_class(project):
    check_marks(
        project.add("""
        --- a.cc
        template <class T> struct Text { int size(); };
        using Line = Text<char>;
        int run() { auto line = Line(); return line.size(); }  // @calls Text::size
    """)
    )


def test_test_macros_define_tests(project):
    project.add("""
        --- cart_test.cc
        struct CartTest { void fill(); };
        TEST_F(CartTest, Fills) { fill(); }
        TEST_CASE("fills twice", "[cart]") {
          CartTest().fill();
        }
    """)
    assert project.callers("fill") == {("CartTest.Fills", "resolved"), ("fills twice", "resolved")}


def test_a_definition_has_its_signature_summary_and_lines():
    text = "\n// Makes one. More.\ntemplate <class T>\nBox<T>::Box(T a)\n    : a_(a) {\n}\n"
    (found,) = extract("a.h", text).definitions
    assert (found.qualname, found.kind, found.start, found.line, found.end) == ("Box.Box", "constructor", 2, 4, 6)
    assert (found.signature, found.doc) == ("template <class T> Box<T>::Box(T a)", "Makes one.")


def test_an_unclosed_bracket_keeps_the_definitions_below():
    for typed in ("run(1,", "if (a) {"):
        text = f"namespace n {{\nclass A {{\n  void a() {{\n    {typed}\n  }}\n  void b();\n}};\nvoid c() {{}}\n}}\n"
        assert [each.qualname for each in extract("a.h", text).definitions] == ["n", "A", "A.a", "A.b", "c"]
