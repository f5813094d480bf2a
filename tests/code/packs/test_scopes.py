"""Every form of scope finds its code, and an unknown or ambiguous one says what to ask for."""

import pytest

from ctxls.base.errors import CtxlsError


@pytest.mark.parametrize(
    ("scope", "title"),
    [
        ("add_tax", "add_tax"),
        ("Cart.total", "Cart.total"),
        ("`Cart.total()`", "Cart.total"),
        ("shop.Cart.total", "Cart.total"),
        ("shop.tax", "shop/tax.py"),
        ("shop/tax.py", "shop/tax.py"),
        ("tax.py", "shop/tax.py"),
        ("shop\\tax.py", "shop/tax.py"),
        ("shop/cart.py::Cart::total", "Cart.total"),
        ("shop/", "shop/"),
        ("shop/tax.py:8", "add_tax"),
        ("shop/tax.py:6", "add_tax.rate"),
        ("shop/tax.py:1-4", "shop/tax.py:1-4"),
    ],
)
def test_every_form(shop, scope, title):
    assert shop.workspace.packs.pack("scoped", scope).title == title


def test_an_ambiguous_name_lists_candidates_that_are_scopes(shop):
    shop.write("shop/order.py", "class Order:\n    def total(self):\n        return 0\n")
    with pytest.raises(CtxlsError, match="ambiguous") as caught:
        shop.pack("total")
    scopes = [line.split()[0] for line in str(caught.value).splitlines()[1:]]
    assert [shop.workspace.packs.pack("scoped", scope).title for scope in scopes] == ["Cart.total", "Order.total"]


@pytest.mark.parametrize(
    ("scope", "words"),
    [
        ("Cart.totl", "Cart.total"),
        ("shop/crat.py", "shop/cart.py"),
        ("shop/tax.py:99", "has 8 lines"),
        ("shop/tax.py:5-2", "no lines 5-2"),
        ("x" * 3000, "at most 2,000"),
        ("x" * 300 + ".py", "Nothing is named"),
        ("--output=x", "Nothing is named"),
    ],
    ids=range(7),
)
def test_an_unknown_scope_says_what_would_do(shop, scope, words):
    with pytest.raises(CtxlsError, match=words):
        shop.pack(scope)


@pytest.mark.parametrize("scope", [".env", "../outside.py", "link.py", "keys.py", ".git/config", "{outside}"])
def test_secrets_and_outside_files_stay_out(shop, scope):
    outside = shop.root.parent / "outside.py"
    outside.write_text("def hidden(): pass")
    shop.write(".env", "hidden=1")
    (shop.root / "link.py").symlink_to(outside)
    (shop.root / "keys.py").symlink_to(".env")
    with pytest.raises(CtxlsError, match="not served"):
        shop.pack(scope.format(outside=outside))
    assert "hidden" not in shop.pack(mode="full")
