"""Each kind of query finds what it is about."""

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.code.graph.index.search_terms import terms_in
from ctxls.code.search.query import LONGEST
from ctxls.code.service.search import search


def hits(project, query, limit=10):
    return search(project.workspace.code, query, limit).hits


def first(project, query):
    hit = hits(project, query)[0]
    return hit.path, hit.symbol, hit.text


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("parseHTTPResponse", "parsehttpresponse parse http response"),
        ("_max_size2 = 10", "_max_size2 max size2 10"),
        ("Größe—CAFÉ", "größe café"),
        ("调用addTax后，购物车", "调用 用 addtax add tax 后 购物 物车 车"),
    ],
)
def test_words_are_split(text, terms):
    assert terms_in(text) == set(terms.encode().split())


@pytest.mark.parametrize(
    "words", ["parse parser parsing", "query queries", "map maps mapped", "class classes", "validate validation"]
)
def test_a_word_finds_its_other_forms(project, words):
    for number, word in enumerate(words.split()):
        project.write(f"{number}.txt", f"{word}\n")
    for word in words.split():
        assert {hit.text for hit in hits(project, word)} == set(words.split())


@pytest.mark.parametrize("query", ["add_tax", "`add_tax`", "add_tax()", "addTax", "add tax", "shop.tax.add_tax"])
def test_a_name_finds_its_definition_before_its_uses(shop, query):
    assert first(shop, query) == ("shop/tax.py", "add_tax", "def add_tax(amount, region):")
    assert "Cart.total" in {hit.symbol for hit in hits(shop, query)}


def test_a_name_gives_its_definition_then_its_uses_and_a_bare_import_last(project):
    project.add("""
        --- app/__init__.py
        from app.flags import is_debug as is_debug
        --- app/flags.py
        def is_debug():
            return False
        --- app/server.py
        from app.flags import is_debug

        def serve(port):
            # is_debug decides whether to reload
            return port, is_debug()

        def stop():
            return "not even when is_debug"
        --- tests/test_flags.py
        def test_off():
            from app import is_debug
            assert not is_debug()
    """)
    found = [hit[:2] for hit in hits(project, "is_debug")]
    assert found[:4] == [("app/flags.py", 1), ("app/server.py", 5), ("tests/test_flags.py", 3), ("app/server.py", 8)]
    assert set(found[4:6]) == {("app/__init__.py", 1), ("app/server.py", 1)}
    assert found[6:] == [("app/server.py", 4), ("tests/test_flags.py", 2)]  # further lines of passages already shown


def test_a_name_from_a_library_is_shown_where_it_is_used_before_where_it_is_imported(project):
    project.write("a.ts", 'import { debounce } from "lodash";\nexport function save() {\n  debounce(save, 1);\n}\n')
    project.write("b.ts", 'import { debounce } from "lodash";\ndebounce(alert, 1);\n')
    found = [hit[:2] for hit in hits(project, "debounce")]
    assert (set(found[:2]), found[2:]) == ({("a.ts", 3), ("b.ts", 2)}, [("a.ts", 1)])


def test_a_file_name_is_not_a_search_for_the_uses_of_its_stem(project):
    project.write("cart.py", "TOTAL = 1\n")
    project.write("make.py", "def cart():\n    pass\n\n\ndef run():\n    cart()\n")
    found = [hit.symbol for hit in hits(project, "cart.py#L1")]
    assert found.index("TOTAL") < found.index("run")


def test_a_qualifier_chooses_among_definitions_of_one_name(shop):
    shop.write("shop/order.py", "class Order:\n    def total(self):\n        return 0\n")
    assert first(shop, "Order.total")[1] == "Order.total"
    assert first(shop, "Cart::total")[1] == "Cart.total"
    assert {hit.symbol for hit in hits(shop, "total", 2)} == {"Order.total", "Cart.total"}


def test_every_definition_of_a_common_name_is_listed(project):
    for number in range(70):
        project.write(f"plugin{number}.py", "def setup():\n    pass\n\n\ndef start():\n    setup()\n")
    assert [hit.symbol for hit in hits(project, "setup", 70)] == ["setup"] * 70


def test_a_phrase_finds_a_doc_comment(shop):
    assert first(shop, "what the customer pays") == ("shop/cart.py", "Cart.total", '"""What the customer pays."""')


def test_words_in_order_beat_the_same_words_apart(project):
    project.add("""
        --- a.py
        def one():
            return "full disk, quota"
        --- b.py
        def two():
            raise OSError("disk quota full")
    """)
    assert first(project, "disk quota full")[1] == "two"


def test_a_report_prefers_source_to_tests_and_reaches_what_it_calls(shop):
    found = hits(shop, "Wrong total for Japan\n\n`Cart('JP').total()` is one yen short.", 30)
    assert found[0].symbol == "Cart.total"
    assert "add_tax" in {hit.symbol for hit in found}


TRACES = {
    "python": 'Traceback (most recent call last):\n  File "/srv/my app/{0}/outer.py", line 2, in run\n'
    '  File "/v/lib/python3.11/site-packages/{0}/inner.py", line 3, in step\n'
    '  File "/v/lib/python3.11/site-packages/other/outer.py", line 1, in go\nKeyError: 0',
    "windows": 'Traceback (most recent call last):\n  File "C:\\src\\{0}\\outer.py", line 2, in run\n'
    '  File "C:\\src\\{0}\\inner.py", line 3, in step\nKeyError: 0',
    "pytest": "{0}/outer.py:2: in run\n{0}/inner.py:3: in step\nE   KeyError: 0",
    "node": "TypeError: no\n    at step (file:///srv/{0}/inner.js:3:9)\n    at run (/srv/{0}/outer.js:2:1)",
    "java": "java.lang.Error\n\tat {0}.inner.step(inner.java:3)\n\tat {0}.outer.run(outer.java:2)",
    "go": "panic: no\n\nmain.step()\n\t/home/u/{0}/inner.go:3 +0x1d\nmain.run()\n\t/home/u/{0}/outer.go:2 +0x2",
    "rust": "thread 'main' panicked at {0}/inner.rs:3:5:\n   1: run\n      at ./{0}/outer.rs:2:1",
    "ruby": "/srv/{0}/inner.rb:3:in `step': no (RuntimeError)\n\tfrom /srv/{0}/outer.rb:2:in `run'",
    "dotnet": "   at Step() in C:\\{0}\\inner.cs:line 3\n   at Run() in C:\\{0}\\outer.cs:line 2",
    "php": "#0 /srv/{0}/inner.php(3): step()\n#1 /srv/{0}/outer.php(2): run()",
    "link": "https://example.com/o/r/blob/main/{0}/inner.py#L3",
}


@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_a_traceback_finds_its_innermost_frame(project, trace):
    suffix = trace.partition("/inner.")[2] or trace.rpartition("inner.")[2]
    suffix = next(each for each in ("py", "js", "java", "go", "rs", "rb", "cs", "php") if suffix.startswith(each))
    for path in ("app/inner", "app/outer", "decoy/inner", "decoy/outer"):
        project.write(f"{path}.{suffix}", "a = 1;\nb = 2;\nc = 3;\nd = 4;\n")
    assert hits(project, trace.format("app"))[0][:2] == (f"app/inner.{suffix}", 3)


def test_a_frame_of_another_version_is_found_by_its_function(shop):
    trace = 'Traceback (most recent call last):\n  File "/old/shop/cart.py", line 9, in subtotal\nTypeError'
    assert first(shop, trace)[1] == "Cart.subtotal"


def test_chinese(shop):
    shop.add("""
        --- shop/stock.py
        def reserve(item):
            # 库存不足时拒绝下单
            return item
        --- notes.txt
        第一行
        退款需要三个工作日。
    """)
    assert first(shop, "为什么库存不足还能下单？") == ("shop/stock.py", "reserve", "# 库存不足时拒绝下单")
    assert hits(shop, "退款")[0][:3] == hits(shop, "款")[0][:3] == ("notes.txt", 2, "")
    assert first(shop, "调用add_tax之后金额不对")[1] == "add_tax"
    assert first(shop, "问题出在checkout.py里面")[0] == "shop/checkout.py"


def test_any_text_file_is_searched_and_no_secret(shop):
    shop.add("""
        --- deploy/app.yaml
        name: shop
        replica_ceiling: 3
        --- yarn.lock
        # lockfile
        leftpad@1:
        --- empty/marker.txt
        --- .env
        PASSWORD=hunter2
    """)
    assert hits(shop, "replica_ceiling")[0][:3] == ("deploy/app.yaml", 2, "")
    assert hits(shop, "LeftPad")[0][:2] == ("yarn.lock", 2)
    assert hits(shop, "marker")[0][:2] == ("empty/marker.txt", 1)
    assert hits(shop, "hunter2") == hits(shop, ".env:1") == []


@pytest.mark.parametrize("query", ["dependency", "dependencies"])
def test_a_generated_file_is_searched_for_every_form_of_a_word(project, query):
    project.write("yarn.lock", "# lockfile\npeerDependenciesMeta:\n")
    assert hits(project, query)[0][:2] == ("yarn.lock", 2)


def test_a_long_line_is_shown_around_the_match(project):
    project.write("notes.txt", f"{'before ' * 100}needle{' after' * 100}\n")
    text = hits(project, "needle")[0].text
    assert "before needle after" in text
    assert len(text) < 200


@pytest.mark.parametrize(
    "query", ['"add_tax', "add_tax*", "NOT add_tax", "names:add_tax", "NEAR(add_tax", "^add_tax -", "add_tax\0\ud800"]
)
def test_a_query_has_no_syntax(shop, query):
    assert first(shop, query)[1] == "add_tax"


@pytest.mark.parametrize(
    ("query", "limit", "message"), [(" \n", 1, "empty"), ("*\n()", 1, "no word"), ("a", 0, "limit")]
)
def test_a_mistake_is_explained(shop, query, limit, message):
    with pytest.raises(CtxlsError, match=message):
        hits(shop, query, limit)


@pytest.mark.parametrize("filler", ["x", "a.", "a/", "词", "zz.py:1 ", "<!--"])
def test_a_huge_query_keeps_both_ends_and_says_so(shop, filler):
    found = search(shop.workspace.code, f"subtotal\n{filler * LONGEST}\ncharge_customer")
    assert {"Cart.subtotal", "charge_customer"} <= {hit.symbol for hit in found.hits}
    assert "first and last 10,000 characters" in found.notices[0]
