"""Tests how Java code is read. `tests/support/marks.py` explains the `@calls` marks."""

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_through_packages_and_imports(project):
    check_marks(
        project.add("""
        --- src/shop/Tax.java
        package shop;
        public class Tax {
            public static int rate() { return 1; }
            public static void sort() {}
            public static class Table { public static void load() {} }
        }
        --- src/other/Tax.java
        package other;
        public class Tax { public static int rate() { return 2; } }
        --- src/shop/Near.java
        package shop;
        import other.*;
        class Near { int near = Tax.rate(); }  // @calls shop.Tax.rate @not other.Tax.rate
        --- src/app/Main.java
        package app;
        import static shop.Tax.rate;
        import static shop.Tax.Table.*;
        import java.util.Collections;
        import other.*;
        class Main {
            void run() {
                rate();  // @calls shop.Tax.rate @not other.Tax.rate
                load();  // @calls Table.load
                Tax.rate();  // @calls other.Tax.rate @not shop.Tax.rate
                shop.Tax.Table.load();  // @calls Table.load
                Collections.sort(null);  // @not Tax.sort
            }
        }
    """)
    )


def test_a_method_call_resolves_by_the_type_of_its_receiver(project):
    check_marks(
        project.add("""
        --- Shapes.java
        interface Shape { int area(); }
        class Base implements Shape {
            Base() {}
            public int area() { return 0; }
        }
        class Square extends Base {
            Square() { super(); }  // @calls Base.<init>
            public int area() { return super.area(); }  // @calls Base.area @not Square.area
        }
        class Other { int area() { return 1; } }
        record Pair(Square left, Other right) {}
        --- App.java
        import java.util.*;
        class App<T extends Other> {
            Square first;
            Other first() { return null; }
            void use(List<Square> many, Map<String, Other> named, Shape shape, Pair pair, T bound, Square... rest) {
                first.area();  // @calls Square.area @not Other.area
                first().area();  // @calls Other.area @not Square.area
                var made = new Square();  // @calls Square @calls Square.<init>
                made.area();  // @calls Square.area
                for (var each : many) each.area();  // @calls Square.area
                many.stream().filter(each -> each.area() > 0);  // @calls Square.area
                named.get("a").area();  // @calls Other.area
                rest[0].area();  // @calls Square.area
                pair.left().area();  // @calls Square.area @calls Pair.left
                bound.area();  // @calls Other.area
                shape.area();  // @calls Shape.area @may Square.area @not Other.area
                if (shape instanceof Square square) square.area();  // @calls Square.area
                library().area();  // @may Square.area @may Other.area
                Other first = null;
                first.area();  // @calls Other.area @not Square.area
                this.first.area();  // @calls Square.area
            }
        }
    """)
    )


def test_calls_resolve_through_inner_classes_references_and_annotations(project):
    check_marks(
        project.add("""
        --- Outer.java
        @interface Audited {}
        abstract class Job {
            abstract void run();
            void log() {}
        }
        class Outer {
            void log() {}
            void help() {}
            void help(int times) {}
            class Inner {
                void go() { help(2); }  // @calls Outer.help
            }
            @Audited  // @calls Audited
            void start(Job given) {
                new Job() {
                    void run() {
                        log();  // @calls Job.log @not Outer.log
                        Outer.this.log();  // @calls Outer.log @not Job.log
                        help();  // @calls Outer.help
                    }
                };
                given.run();  // @calls Job.run @may <Job>.run
                submit(this::help);  // @calls Outer.help
                submit(Inner::new);  // @calls Inner
                submit(library()::help);  // @may Outer.help
            }
        }
    """)
    )


def test_a_call_of_a_method_that_lombok_generates_uses_its_field(project):
    check_marks(
        project.add("""
        --- Order.java
        import lombok.*;
        class Buyer { void greet() {} }
        @Data @Builder class Order {
            Buyer buyer;
            boolean paid;
            final int number = 1;
            @Getter(AccessLevel.NONE) int secret;
            int total;
            int getTotal() { return 0; }
        }
        class Line { @Getter int count; int price; }
        @Data @Accessors(chain = true) class Note { int size; void send() {} }
        --- App.java
        class App {
            void run(Order order, Line line, Note note) {
                order.getBuyer().greet();  // @calls Order.buyer @calls greet
                order.setPaid(true);  // @calls Order.paid
                order.isPaid();  // @calls Order.paid
                order.setNumber(2);  // @not Order.number
                order.getSecret();  // @not Order.secret
                order.getTotal();  // @calls Order.getTotal @not Order.total
                line.getCount();  // @calls Line.count
                line.getPrice();  // @not Line.price
                note.setSize(1).send();  // @calls Note.size @calls send
                Order.builder().paid(true).build().getTotal();  // @calls Order.paid @calls Order.getTotal
            }
        }
    """)
    )


def test_definitions_survive_an_unclosed_bracket():
    source = """class Cart {
    /** Adds an {@link Item}. Twice if need be. */
    @Override
    public void add(Item item) {
        check(item,
    }

    int total() { return 0; }
}
"""
    _, add, total = extract("Cart.java", source).definitions
    assert (add.signature, add.doc) == ("public void add(Item item)", "Adds an Item.")
    assert (add.start, add.line, add.end) == (2, 4, 6)
    assert (total.qualname, total.line) == ("Cart.total", 8)
