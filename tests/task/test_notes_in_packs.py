"""A note about some code comes with the packs that show it."""

import pytest

from ctxls.code.packs.layout import CapTooSmall
from ctxls.code.packs.pack_parser import find_packs


def note(project, text, about):
    return project.workspace.note_service.add(text, about, "test")


def test_a_note_comes_with_its_code_and_with_no_other(shop):
    note(shop, "Tax comes last.", "Cart.total")
    note(shop, "About nothing.", "")
    for scope in ("Cart.total", "Cart", "shop/cart.py", "shop/cart.py:18-18", "add_tax, Cart.total"):
        text = shop.pack(scope)
        assert text.endswith("## Notes\n- Tax comes last. (shop/cart.py::Cart.total)")
        assert find_packs(text) == [(0, len(text))]
    assert [scope for scope in ("Cart.subtotal", "add_tax", "shop/") if "## Notes" in shop.pack(scope)] == []


def test_a_note_may_be_about_a_file_a_folder_or_lines_that_have_moved(shop):
    for text, about in (("On the file.", "shop/tax.py"), ("On the folder.", "shop/"), ("On lines.", "shop/tax.py:1-1")):
        note(shop, text, about)
    assert "On the folder." in shop.pack("shop/")
    shop.replace("shop/tax.py", "RATES = ", "def first(): ...\nRATES = ")
    assert "On the file." in shop.pack("first")
    assert "On lines." not in shop.pack("first")
    assert "On lines." in shop.pack("RATES")


def test_a_cached_pack_has_the_notes_as_they_are_now(shop):
    assert "## Notes" not in shop.pack("Cart.total")
    number = note(shop, "Tax comes last.", "Cart.total")
    assert "Tax comes last." in shop.pack("Cart.total")
    assert "stale" not in shop.pack("Cart.total")
    shop.replace("shop/cart.py", "def total(self)", "def total(self, coupon)")
    assert "(shop/cart.py::Cart.total; stale: that code has changed)" in shop.pack("Cart.total")
    shop.workspace.notes.remove(number)
    assert "## Notes" not in shop.pack("Cart.total")


@pytest.mark.parametrize("cap", [1, 30, 70, 150, 300, 600])
def test_notes_keep_to_the_cap(shop, cap):
    for number in range(20):
        note(shop, f"This is conclusion number {number} about the total.", "Cart.total")
    try:
        pack = shop.workspace.packs.pack("scoped", "Cart.total", cap)
    except CapTooSmall:
        assert cap <= 30
        return
    assert pack.tokens <= pack.cap == cap
    assert cap < 150 or ("more: `ctxls notes` lists them.)" in pack.text and "add_tax(amount" in pack.text)
