"""Several scopes in one call give one pack under one cap."""

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.code.packs.pack_parser import is_pack, parse_source
from ctxls.protocol.code_records import BasketItem


def test_each_is_given_and_no_line_twice(shop):
    text = shop.pack("Cart.total, add_tax,Cart, shop/tax.py:4-5")
    assert text.count("return add_tax(amount, self.region)") == text.count("def add_tax") == 1
    assert is_pack(text)
    assert set(parse_source(text)) == {"shop/cart.py", "shop/tax.py"}


def test_an_unknown_or_ambiguous_name_is_reported_and_the_rest_given(shop):
    shop.write("shop/order.py", "class Order:\n    def total(self):\n        return 0\n")
    given, _, missing = shop.pack("add_taxx, total, Cart.subtotal, nowhere..HEAD").partition("## Not given")
    assert "sum(self.prices)" in given
    for words in (
        "Nothing is named 'add_taxx'",
        "shop/tax.py:4-8 add_tax",
        "'total' is ambiguous",
        "- nowhere..HEAD: ",
    ):
        assert words in missing


@pytest.mark.parametrize("scope", ["qqq, zzz, www", "qqq -> zzz"])
def test_the_help_on_scopes_is_given_once(shop, scope):
    with pytest.raises(CtxlsError) as error:
        shop.pack(scope)
    assert str(error.value).count("A scope is") == 1


def test_it_is_an_error_if_none_is_known(shop):
    with pytest.raises(CtxlsError, match=r"(?s)'qqq'.*'zzz'"):
        shop.pack("qqq, zzz")


@pytest.mark.parametrize(
    ("scope", "title"),
    [
        ("in, out.py", "in, out.py"),
        ("in, out.py:1", "pipe"),
        ("in, out.py::pipe", "pipe"),
        ("@uses:in, out.py::pipe", "Uses of in, out.py::pipe"),
        ("guide.md#Build, test", "Build, test"),
        ("Build, test", "Build, test"),
        ("add_tax,", "add_tax"),
        ("add_tax, add_tax", "add_tax"),
        ("add_tax, in, out.py, Cart", "add_tax, in, out.py, Cart"),
        ("guide.md#Build, test, add_tax", "Build, test, add_tax"),
        ("shop/tax.py:1-2,7-8", "shop/tax.py:1-2, shop/tax.py:7-8"),
        ("@uses:add_tax, Cart.total", "Uses of add_tax, Cart.total"),
    ],
)
def test_a_comma_may_be_part_of_a_path_or_a_name(shop, scope, title):
    shop.write("in, out.py", "def pipe():\n    return 1\n")
    shop.write("guide.md", "# Build, test\n\nRun it.\n")
    pack = shop.workspace.packs.pack("scoped", scope)
    assert pack.title == title
    assert "Not given" not in pack.text


@pytest.mark.parametrize("cap", [150, 300, 900])
def test_what_does_not_fit_is_named_and_the_cap_holds(shop, cap):
    shop.write("long.py", "def long():\n" + "".join(f"    step_{n} = {n}\n" for n in range(400)))
    pack = shop.workspace.packs.pack("scoped", "long, Cart.subtotal, missing_one", cap)
    assert pack.tokens <= cap
    assert "sum(self.prices)" in pack.text
    assert "missing_one" in pack.text
    shown = max(parse_source(pack.text).get("long.py", [0]))
    assert f"long.py:{shown + 1}-401)" in pack.text
    assert shown > 20 or cap < 900


def test_too_many_are_refused(shop):
    with pytest.raises(CtxlsError, match="at most 50 scopes"):
        shop.pack(", ".join(f"name{n}" for n in range(60)))


def test_an_item_of_the_basket_may_be_a_list(shop):
    items = [BasketItem("add_tax, Cart.subtotal"), BasketItem("Cart.total")]
    pack, results = shop.workspace.packs.basket(items, None, None)
    assert [(each.label, each.shown) for each in results] == [(each.scope, "source") for each in items]
    assert "sum(self.prices)" in pack.text
