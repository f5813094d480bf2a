"""Search through each entry point, and as files and buffers change."""

import random

from ctxls.code.graph.index import writer
from ctxls.code.graph.index.schema import open_index
from ctxls.code.packs.search_results import CAP
from ctxls.code.service.search import search


def test_the_command(shop):
    hits = shop.json("search", "-", "--limit", "2", input="add_tax\n")
    assert [set(hit) for hit in hits] == [{"path", "line", "symbol", "score"}] * 2
    assert (hits[0]["path"], hits[0]["line"], hits[0]["symbol"]) == ("shop/tax.py", 4, "add_tax")
    assert hits[0]["score"] > hits[1]["score"]
    assert shop.out("search", "add", "tax").startswith("shop/tax.py:4-8 add_tax\n  4: def add_tax(amount, region):\n")
    assert shop.json("search", "zebra") == []
    assert "empty" in shop.refusal("search", "-", input="")


def test_the_tool_keeps_its_cap_and_is_counted(project):
    project.write("many.py", "".join(f"def handler_{n}(request, response, session):\n    pass\n" for n in range(400)))
    text = project.workspace.tools.call("search_code", {"query": "handler", "limit": 400})
    tokens = project.workspace.vocabulary.counter().count(text)
    assert text.startswith("many.py:1-2 handler_0\n")
    assert "more hits left out" in text
    assert tokens <= CAP
    assert [(each.label, each.tokens) for each in project.workspace.accounting.budget()["items"]] == [
        ("Search: handler", tokens)
    ]
    assert "Nothing matches" in project.workspace.tools.call("search_code", {"query": "zebra"})


async def test_a_buffer_is_searched_as_the_user_sees_it(shop, open_window):
    window = await (await open_window(shop)).ready()
    window.open("shop/checkout.py")
    window.change("shop/checkout.py", (0, 0), (99, 0), "def refund_order():\n    pass\n")
    window.open("shop/new.py", "")
    window.change("shop/new.py", (0, 0), (0, 0), "# 优惠券\n")
    found = await window.ask("search", query="refund", via="tool")
    assert [(hit["path"], hit["symbol"]) for hit in found["hits"]] == [("shop/checkout.py", "refund_order")]
    assert "Unsaved" in found["text"]
    assert (await window.ask("search", query="gateway"))["hits"] == []
    assert (await window.ask("search", query="券"))["hits"][0]["path"] == "shop/new.py"
    assert [each["label"] for each in (await window.ask("budget"))["items"]] == ["Search: refund"]


def test_an_unfinished_index_is_announced(shop, monkeypatch):
    freshness = shop.workspace.code.freshness
    freshness.update()
    index = open_index(shop.workspace.folder)
    with index.writing() as db:
        writer.report(db, 1, 4)
    index.close()
    monkeypatch.setattr(freshness, "catch_up", lambda: None)  # as when a server has waited long enough
    assert "indexing is under way (25% done)" in shop.workspace.tools.call("search_code", {"query": "cart"})


def test_an_updated_index_answers_as_a_rebuilt_one(project):
    chance = random.Random(1)
    words = ["cart", "totals", "add_tax", "parseRate", "库存不足", "region"]
    paths = ["a.py", "cart/b.py", "tests/test_c.py", "d.txt", "e.lock"]
    queries = [*words, " ".join(words)]
    for _ in range(6):
        for _ in range(5):
            path, other = chance.sample(paths, 2)
            if (project.root / path).exists() and chance.random() < 0.4:
                project.write(other, project.read(path))
                (project.root / path).unlink()
            else:
                bodies = (" + ".join(chance.choices(words, k=chance.randrange(1, 9))) for _ in range(3))
                project.write(path, "".join(f"def {chance.choice(words)}():\n    {body}\n" for body in bodies))
            project.workspace.code.freshness.update()
        updated = [search(project.workspace.code, query).hits for query in queries]
        project.workspace.code.freshness.update(rebuild=True)
        assert any(updated)
        assert [search(project.workspace.code, query).hits for query in queries] == updated
