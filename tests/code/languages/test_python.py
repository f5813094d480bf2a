"""Tests how Python code is read. `tests/support/marks.py` explains the `@calls` marks."""

from tests.support.marks import check_marks


def test_calls_resolve_through_imports_aliases_and_re_exports(project):
    check_marks(
        project.add("""
        --- src/lib/__init__.py
        from .core import run as start
        from .extra import *
        --- src/lib/core.py
        def run(): ...
        --- src/lib/extra.py
        __all__ = ["shown"]
        def shown(): ...
        def unlisted(): ...
        --- src/lib/sub/deep.py
        from .. import core
        core.run()  # @calls core.py::run
        --- other.py
        def run(): ...
        --- app.py
        import lib.core as c, lib, subprocess
        from lib import start, shown
        from lib.extra import *
        start()  # @calls core.py::run @not other.py::run
        c.run()  # @calls core.py::run
        lib.core.run()  # @calls core.py::run
        shown()  # @calls shown
        unlisted()  # @may unlisted
        subprocess.run()  # @not core.py::run
    """)
    )


def test_a_method_call_resolves_by_the_type_of_its_receiver(project):
    check_marks(
        project.add("""
        --- shapes.py
        class Base:
            def __init__(self): ...
            def area(self): ...
            def name(self): ...
            @classmethod
            def make(cls):
                return cls()
        class Square(Base):
            def area(self):
                self.name()  # @calls Base.name
                return super().area()  # @calls Base.area @not Square.area
        class Circle(Base): ...
        Circle().area()  # @calls Base.area @not Square.area
        class Other:
            def area(self): ...
        --- app.py
        from typing import Optional
        from shapes import Base, Square
        def first() -> "Square": ...
        class Holder:
            typed: Square
            def __init__(self, given: Optional[Square]):
                self.given = given
                self.made = Square()  # @calls Square @calls Base.__init__
            def use(self, many: list[Square], base: Base, unknown):
                self.typed.area()  # @calls Square.area @not Other.area
                self.given.area()  # @calls Square.area
                self.made.area()  # @calls Square.area
                first().area()  # @calls Square.area
                Square.make().area()  # @calls Square.area @calls Base.make
                [each.area() for each in many]  # @calls Square.area
                base.area()  # @calls Base.area @may Square.area @not Other.area
                unknown.area()  # @may Square.area @may Other.area
    """)
    )


def test_uses_are_found_despite_shadowing_and_decorators(project):
    check_marks(
        project.add("""
        --- a.py
        def helper(): ...
        def wrap(f): ...
        @wrap  # @calls wrap
        def by_parameter(helper):
            helper()  # @not a.py:1
        def by_definition():
            def helper(): ...
            helper()  # @not a.py:1 @calls by_definition.helper
        def as_value():
            return map(helper, [])  # @calls a.py:1
    """)
    )


def test_a_pytest_fixture_gives_its_type_to_a_parameter(project):
    check_marks(
        project.add("""
        --- shop.py
        class Cart:
            def total(self): ...
        class Order:
            def total(self): ...
        --- tests/conftest.py
        import pytest
        from shop import Cart
        @pytest.fixture
        def cart():
            yield Cart()
        --- tests/unit/test_cart.py
        import pytest
        from shop import Order
        @pytest.fixture(scope="module")
        def order():
            return Order()
        def test_totals(cart, order):
            cart.total()  # @calls Cart.total @not Order.total
            order.total()  # @calls Order.total
    """)
    )
    assert "test_totals" in project.pack("Cart.total")


def test_names_among_constant_arguments_are_found(project):
    check_marks(
        project.add('''
        --- a.py
        def helper(): ...
        print("helper", helper=1)  # @not a.py:1
        print("""a" """, helper, """ "b""")  # @calls a.py:1
        print(1 == helper)  # @calls a.py:1
        print(f"{helper()}")  # @calls a.py:1
    ''')
    )


def test_a_guard_narrows_what_follows(project):
    check_marks(
        project.add("""
        --- a.py
        class Cart:
            def total(self): ...
        def pay(thing):
            thing.total()  # @may Cart.total
            if not isinstance(thing, Cart):
                raise TypeError
            thing.total()  # @calls Cart.total
    """)
    )


def test_calls_resolve_through_attributes_assigned_on_the_class(project):
    check_marks(
        project.add("""
        --- a.py
        class Client:
            def get(self): ...
        class Case:
            @classmethod
            def prepare(cls):
                cls.client = Client()
            def run(self):
                self.client.get()  # @calls Client.get
    """)
    )


def test_a_namespace_package_may_hold_a_module_of_its_own_name(project):
    project.add("""
        --- src/shop/shop.py
        def open_up(): ...
        --- src/shop/billing/tax.py
        def add_tax(): ...
        --- src/shop/cart.py
        from shop.billing.tax import add_tax
        from shop.shop import open_up

        def total():
            open_up()
            add_tax()
    """)
    assert project.callers("add_tax") == project.callers("open_up") == {("total", "resolved")}
