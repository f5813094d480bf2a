"""Tests how Kotlin code is read. `tests/support/marks.py` explains the `@calls` marks."""

from ctxls.code.languages import extract
from tests.support.marks import check_marks


def test_calls_resolve_through_packages_objects_and_companions(project):
    check_marks(
        project.add("""
        --- lib/Tax.kt
        package shop
        fun rate() = 1
        private fun hidden() = 2
        object Registry { fun load() {} }
        class Cart(val owner: String) {
            fun total() = empty()  // @calls Companion.empty
            companion object {
                fun empty() = Cart("")
            }
        }
        --- lib/Near.kt
        package shop
        private fun hidden() = 3
        fun near() = rate() + hidden()  // @calls Tax.kt::rate @calls Near.kt::hidden @not Tax.kt::hidden
        --- other/Tax2.kt
        package other
        fun rate() = 2
        fun delay() {}
        --- Main.kt
        package app
        import shop.rate as tax
        import shop.*
        import kotlinx.coroutines.delay
        fun main(callback: () -> Unit) {
            tax()  // @calls Tax.kt::rate @not Tax2.kt::rate
            Registry.load()  // @calls Registry.load
            Cart.empty().total()  // @calls Cart.empty @calls Cart.total
            delay()  // @not Tax2.kt::delay
            submit(::near)  // @calls near
            if (!near()) return  // @calls near
            val found = null ?: near<Cart>(1)  // @calls near
        }
        fun shadowed(near: () -> Unit) = near()  // @not Near.kt::near
    """)
    )


def test_a_method_call_resolves_by_its_receiver_also_in_a_lambda(project):
    check_marks(
        project.add("""
        --- Shapes.kt
        interface Shape { fun area(): Int }
        open class Base(size: Int) : Shape {
            override fun area() = 0
        }
        class Square : Base(1) {
            override fun area() = super.area()  // @calls Base.area @not Square.area
        }
        class Other { fun area() = 1 }
        fun draw(scale: Int = 1, block: Square.(Other) -> Unit) {}
        --- App.kt
        class App(private val given: Square?) {
            val late by lazy { Other() }
            fun use(many: List<Square>, shape: Shape) {
                given?.area()  // @calls Square.area @not Other.area
                late.area()  // @calls Other.area
                for (each in many) each.area()  // @calls Square.area
                many.forEach { it.area() }  // @calls Square.area
                given?.let { it.area() }  // @calls Square.area
                Other().apply { area() }  // @calls Other.area @not Square.area
                draw(2) { area() }  // @calls Square.area @calls draw
                draw { other -> other.area() }  // @calls Other.area
                shape.area()  // @calls Shape.area @may Square.area @may <Shape>.area @not Other.area
                if (shape is Square) shape.area()  // @calls Square.area
                library().area()  // @may Square.area @may Other.area
                val anonymous = object : Shape {
                    override fun area() = 2
                }
            }
        }
    """)
    )


def test_calls_resolve_to_extensions(project):
    check_marks(
        project.add("""
        --- Extensions.kt
        package ext
        import java.io.File
        open class Cart { fun total() = 1 }
        class Big : Cart() { fun ship() {} }
        fun <T : Cart> T.filled(): T = this
        class Order
        fun Cart.show() = total()  // @calls Cart.total
        fun Order.show() = 1
        fun String.shout() = this
        fun List<Cart>.sum() = first().total()
        fun File.wipe() {}
        typealias Basket = Cart
        fun Basket.weigh() = 1
        val Cart.half get() = total() / 2
        --- App.kt
        import ext.*
        import java.io.File
        fun main(big: Big, carts: List<Cart>, file: File) {
            big.show()  // @calls Cart.show @not Order.show
            big.filled().ship()  // @calls Big.ship
            big.weigh()  // @calls weigh
            big.half  // @calls half
            "a".shout()  // @calls String.shout
            carts.sum()  // @calls List.sum
            file.wipe()  // @calls wipe
            library().shout()  // @may shout
        }
    """)
    )


def test_java_and_kotlin_call_each_other(project):
    check_marks(
        project.add("""
        --- kotlin/Prices.kt
        package shop
        class Order(val cart: Cart)
        object Bank { fun pay() {} }
        fun price(cart: Cart) = cart.total()  // @calls Cart.total
        fun label(cart: Cart) = cart.name  // @calls Cart.getName
        --- java/Cart.java
        package shop;
        public class Cart {
            String getName() { return ""; }
            int total() { return PricesKt.price(this); }  // @calls price
            void of(Order order) {
                order.getCart();  // @calls Order.cart
                Bank.INSTANCE.pay();  // @calls Bank.pay
            }
        }
    """)
    )


def test_definitions_survive_an_unclosed_bracket():
    source = """class Cart {
    /** Adds an item. */
    fun add(item: Item) {
        check(item,
    }

    fun `the total`() = 0
}
"""
    _, add, total = extract("Cart.kt", source).definitions
    assert (add.signature, add.doc, add.start, add.end) == ("fun add(item: Item)", "Adds an item.", 2, 5)
    assert (total.qualname, total.line) == ("Cart.the total", 7)


def test_annotated_declarations_are_not_taken_for_expressions():
    facts = extract("a.kt", "@Since(1)\nfun old() {}\n@Retention\nannotation class Since\n")
    assert [(each.name, each.start) for each in facts.definitions] == [("old", 1), ("Since", 3)]


def test_valid_code_that_the_grammar_misreads_is_read():
    source = """class Options
@Inject
constructor(val size: Int) {
    interface Listener { fun changed() }
    fun reset() {
        inline = true
        in1.close()
    }
}
@Retention(RUNTIME) @Target(FUNCTION) annotation class Marked
"""
    facts = extract("a.kt", source)
    assert not facts.broken
    assert [(each.name, each.line) for each in facts.definitions] == [
        ("Options", 1),
        ("size", 3),
        ("Listener", 4),
        ("changed", 4),
        ("reset", 5),
        ("Marked", 10),
    ]
