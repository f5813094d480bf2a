"""A string that is written somewhere just as in the query comes first, and each of its lines can be listed."""

import pytest

from ctxls.code.search.query import parse_query
from ctxls.code.search.searcher import Searcher
from ctxls.code.service import search as searching

STRINGS = [
    "/v2/orders/:id",
    "orders.v2.id",
    "ORDERS_ID",
    "--orders-id",
    "has no such orders id",
    "no orders",
    "订单 id：",
    "?.[",
]


def ask(project, query, limit=10):
    return searching.search(project.workspace.code, query, limit)


def places(project, query, limit=10):
    return [hit[:2] for hit in ask(project, query, limit).hits]


@pytest.mark.parametrize("path", ["tests/data/sample.txt", "yarn.lock"])
def test_it_comes_before_files_that_are_full_of_its_words(project, path):
    for number in range(24):
        project.write(f"orders/v2_{number}.py", "def id(orders, v2):\n    return orders_id(id, v2, orders)  # 订单\n")
    project.write(path, "filler\n" * 200 + "".join(f'say "{string}"\n' for string in STRINGS))
    for line, string in enumerate(STRINGS, 201):
        assert places(project, string, 2)[0] == (path, line), string


def test_each_line_is_a_hit_and_those_beyond_the_limit_are_counted(project, monkeypatch):
    monkeypatch.setattr(searching, "MAX_HITS", 5)
    for number in range(30):
        project.write(f"{number}.py", 'def ping():\n    get("/up/now")\n    put("/up/now")\n    get("/up/nowhere")\n')
    found = ask(project, "/up/now", 25)
    assert len({hit.path for hit in found.hits}) == 25
    assert found.notices == [
        "Note: the exact string is on 60 lines in 30 indexed files. Raise the limit for the 35 not listed."
    ]
    found = ask(project, "/up/now", 60)
    assert {hit[:3] for hit in found.hits} == {(f"{n}.py", line, "ping") for n in range(30) for line in (2, 3)}
    assert found.notices == []


def test_a_definition_or_a_file_comes_before_the_mentions_of_its_name(shop):
    shop.write("notes.txt", "See Cart.total\nin shop/tax.py\n")
    assert ask(shop, "Cart.total").hits[0].symbol == "Cart.total"
    assert ("notes.txt", 1) in places(shop, "Cart.total")
    found = places(shop, "shop/tax.py")
    assert (found[0][0], found[1]) == ("shop/tax.py", ("notes.txt", 2))


def test_two_plain_words_are_a_topic_unless_they_are_quoted_or_a_message(shop):
    shop.write("notes.txt", "We add tax last.\n")
    assert places(shop, "add tax")[0][0] == "shop/tax.py"
    assert places(shop, '"add tax"')[0] == ("notes.txt", 1)
    shop.write("check.go", 'package a\n\nvar e = errors.New("add tax first")\n')
    assert set(places(shop, "add tax", 2)) == {("check.go", 3), ("notes.txt", 1)}


def test_it_is_found_after_an_escape_and_on_a_line_without_words(project):
    project.write("a.py", 'print("\\nbad input: stop")\n')
    project.write("b.txt", "\n<=>\n→ ← ↑ ↓\n")
    assert places(project, "→ ← ↑ ↓") == [("b.txt", 3)]
    assert places(project, "bad input: stop") == [("a.py", 1)]
    assert places(project, "<=>") == [("b.txt", 2)]


def test_a_search_within_some_paths_lists_and_counts_no_others(shop):
    def ask_within(snapshot):
        searcher = Searcher(snapshot, parse_query("add_tax"), lambda path: path == "shop/cart.py")
        return {hit.path for hit in searcher.hits(10)}, set(searcher.exact_lines)

    assert shop.workspace.code.answer(ask_within) == ({"shop/cart.py"}, {"shop/cart.py"})


def test_a_long_line_is_shown_around_it(project):
    project.write("notes.txt", f"cache ttl {'and ' * 100}cache:ttl{' so' * 100}\n")
    assert "and cache:ttl so" in ask(project, "cache:ttl").hits[0].text


def test_it_follows_an_edit_and_finds_no_secret(project):
    project.write(".env", "KEY=made-up/value\n")
    project.write("a.txt", "made-up/value\n")
    assert places(project, "made-up/value") == [("a.txt", 1)]
    project.write("a.txt", "other\n\nmade-up/value\n")
    assert places(project, "made-up/value") == [("a.txt", 3)]
