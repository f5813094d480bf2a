"""A pack's data agrees with its text, and a small pack needs no vocabulary."""

import pytest

from ctxls.base.tokens.counter import Vocabulary
from ctxls.code.files.editor_state import EditorState
from ctxls.code.files.file_text import Text
from ctxls.code.packs.builder import PackRequest
from ctxls.code.packs.layout import CapTooSmall
from ctxls.code.packs.pack_parser import find_packs, is_pack, parse_source
from ctxls.code.service.pack_cache import PackCache
from ctxls.protocol.code_records import BasketItem

SCOPES = ["Cart.total", "Cart", "shop/cart.py", "shop/tax.py:2-5", "long.py", "long.py:90", "guide.md", "shop/"]
CAPS = [40, 90, 200, 400, 900, 8000]


@pytest.fixture
def varied(shop):
    """Add what could mislead a parser: headings and fences in a source, a long function, and an unsaved edit."""
    shop.write("guide.md", "# Guide\n\n## Use\n\nshop/tax.py:1-1\n```python\nnot_source = 1\n\nmore = 2\n```\n")
    functions = "".join(f"def short{n}():\n    return {n}\n" for n in range(12))
    shop.write("long.py", functions + "def long():\n" + "".join(f"    short1({n})\n" for n in range(120)))
    shop.commit()
    shop.replace("shop/tax.py", "0.19", "0.2")
    unsaved = Text("shop/cart.py", shop.read("shop/cart.py").replace("= self.subtotal()", "= 1"), unsaved=True)
    shop.workspace.windows.publish(EditorState(unsaved={unsaved.path: unsaved}))
    return shop


def packs_of(project):
    packs = project.workspace.packs
    for cap in CAPS:
        for mode, scope in [*(("scoped", each) for each in (*SCOPES, "@changes")), ("brief", ""), ("full", "shop/")]:
            try:
                yield packs.pack(mode, scope, cap, wait=cap == CAPS[0])
            except CapTooSmall:
                continue


def shown_source(project, pack):
    source = {}
    for path, start, end in pack.source_ranges:
        lines = project.workspace.code.answer(lambda snapshot, path=path: snapshot.text(path), wait=False).lines
        source.setdefault(path, {}).update(enumerate(lines[start - 1 : end], start))
    return source


def test_the_parser_reads_from_any_pack_the_source_that_its_data_lists(varied):
    items = [BasketItem(each) for each in (*SCOPES, "@changes")]
    baskets = [varied.workspace.packs.basket(items, cap, None)[0] for cap in CAPS[2:]]
    packs = [*packs_of(varied), *baskets, varied.workspace.packs.pack("scoped", "@uses:add_tax")]
    for pack in packs:
        assert parse_source(pack.text) == shown_source(varied, pack)
        assert pack.paths == list(parse_source(pack.text))
        assert "\n\n".join(text for _, text in pack.sections) == pack.text
    everything = "".join(pack.text for pack in packs)
    assert all(each in everything for each in ("Part of it,", "## Outline of", "## Key code", " reads:", "```diff"))


def test_a_pack_is_recognised_alone_and_among_a_users_words(varied):
    for pack in packs_of(varied):
        assert is_pack(pack.text)
        assert find_packs(f"Look:\n\n{pack.text}\n\nFix it.") == [(7, len(pack.text) + 8)]


def test_a_heading_in_the_source_starts_no_section(varied):
    sections = varied.workspace.packs.pack("scoped", "guide.md").sections
    assert "## Use" in sections[0][1]
    assert "Use" not in dict(sections)


@pytest.mark.parametrize("scope", ["long", "@uses:short1", "@changes"])
def test_a_pack_knows_whether_it_was_cut(varied, scope):
    for cap, is_cut in ((90, True), (8000, False)):
        assert any(block.is_cut for block in varied.workspace.packs.pack("scoped", scope, cap).blocks) == is_cut


@pytest.mark.parametrize("scope", ["Cart.total", "Cart", "shop/", "@changes", "@uses:add_tax"])
def test_a_pack_whose_bytes_fit_the_cap_is_the_same_without_the_vocabulary(varied, shared, scope):
    loaded = Vocabulary().counter()
    for cap in (200, 700, 8000):
        request, lazy = PackRequest("scoped", scope, cap), Vocabulary(short_lived=True).counter()
        pack = PackCache(varied.workspace.code).serve(request, lazy)
        assert pack.text == PackCache(varied.workspace.code).serve(request, loaded).text
    assert pack.with_cheapest_counter().source == "estimated"
    assert not lazy.is_loaded()
    assert (pack.tokens, pack.source) == (loaded.count(pack.text), "counted")


def test_each_line_of_source_follows_its_number_and_a_tab(project):
    project.write("a.go", "package a\n\nfunc Pay() {\n\tone()\n\n\t \n7\ttwo()\n}\n")
    text = project.pack("a.go:2-8")
    assert "```go\n\n3\tfunc Pay() {\n4\t\tone()\n\n6\t\t \n7\t7\ttwo()\n8\t}\n```" in text
    assert parse_source(text) == {"a.go": dict(enumerate(project.read("a.go").split("\n")[1:8], 2))}


def test_a_pack_without_line_numbers_is_still_read():
    text = "# a.py:7-9 pay\n```python\ndef pay():\n\n    return 1\n```"
    assert is_pack(text)
    assert parse_source(text) == {"a.py": {7: "def pay():", 8: "", 9: "    return 1"}}


def test_lines_keep_their_numbers_when_a_host_cuts_out_the_middle():
    text = "# a.py:7-90 pay\n```python\n7\tdef pay():\n[82 lines cut]\n\n90\t    return 1\n```"
    assert parse_source(text) == {"a.py": {7: "def pay():", 90: "    return 1"}}
