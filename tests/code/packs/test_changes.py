"""The pack for `@changes` or a range of commits names what changed, what that affects and the tests to run."""

import os
import re
import sys

import pytest

from ctxls.base.errors import CtxlsError
from tests.support.project import Project


def test_it_names_what_was_added_changed_and_removed_and_who_still_calls_it(shop):
    shop.replace("shop/cart.py", "def subtotal(self)", "def net(self)")
    shop.replace("shop/tax.py", "(amount, region)", "(amount, region, exempt)")
    shop.write("shop/gift.py", "def wrap():\n    pass\n")
    changed, callers = shop.pack("@changes").split("## Callers")
    assert changed.startswith("# Uncommitted changes: 3 files, +4 -2, 4 symbols")
    for expected in ("Cart.subtotal: removed", "Cart.net: added", "add_tax: signature changed", "gift.py (new, +2 -0)"):
        assert expected in changed
    assert "Cart.subtotal (removed): 1 possible" in callers
    assert "amount = self.subtotal()" in callers
    assert "## Tests to run\ntests/test_cart.py: test_total_includes_tax" in callers


def test_ranges_are_read_as_git_reads_them(shop):
    shop.git("checkout", "-qb", "topic/1.0")
    shop.replace("shop/tax.py", "round(", "int(")
    shop.git("commit", "-qam", "Truncate")
    shop.git("checkout", "-q", "main")
    shop.replace("shop/cart.py", "sum(", "max(")
    shop.git("commit", "-qam", "Largest")
    shop.git("checkout", "-q", "topic/1.0")
    shop.replace("shop/checkout.py", "anything.total()", "None")

    def changed(scope):
        text = shop.pack(scope)
        return {name for name in ("add_tax", "Cart.subtotal", "report") if f"{name}: changed" in text}

    assert changed("@changes") == changed("changes") == {"report"}
    assert changed("HEAD~1..HEAD") == changed("HEAD~1..") == changed("main...topic/1.0") == {"add_tax"}
    assert changed("main..topic/1.0") == {"add_tax", "Cart.subtotal"}
    assert changed("@changes:main") == {"add_tax", "report"}


def test_a_moved_file_is_one_change_and_new_line_ends_change_no_symbol(shop):
    shop.git("mv", "shop/tax.py", "shop/vat.py")
    shop.write("shop/cart.py", shop.read("shop/cart.py").replace("\n", "\r\n"))
    text = shop.pack("@changes")
    assert "2 files, +19 -19, 0 symbols" in text
    assert "shop/cart.py (+19 -19): only line ends" in text
    assert "shop/vat.py (was shop/tax.py, +0 -0)\n" in text


@pytest.mark.parametrize("command", [["mv", "shop/tax.py", "shop/vat.py"], ["rm", "shop/tax.py"]])
def test_a_file_that_is_gone_names_the_imports_left_behind(shop, command):
    shop.git(*command)
    text = shop.pack("@changes")
    assert f"may still be imported at shop/cart.py:{shop.line('shop/cart.py', 'import')}" in text
    assert ("add_tax: removed" in text) == (command[0] == "rm")


def test_secrets_stay_out(shop):
    shop.write(".env", "TOKEN=first")
    shop.commit("Oops")
    shop.write(".env", "TOKEN=second")
    for scope in ("@changes", "HEAD~1..HEAD"):
        assert "TOKEN" not in shop.pack(scope)
        assert "Not shown: 1 file" in shop.pack(scope)


@pytest.mark.parametrize("scope", ["nowhere..HEAD", "--output=made..HEAD", "@changes:--output=made"])
def test_a_revision_is_never_an_option(shop, scope):
    with pytest.raises(CtxlsError, match="has no commit"):
        shop.pack(scope)
    assert shop.git("status", "--porcelain") == ""


def test_without_a_repository_or_a_commit(project):
    project.write("a.py", "def first(): pass\n")
    assert "not in a git repository" in project.refusal("context", "scoped", "@changes")
    project.git("init", "-q")
    assert "first: added" in project.out("context", "scoped", "@changes")


async def test_unsaved_edits_count(shop, open_window):
    window = await open_window(shop)
    assert await window.text("@changes") == "# Uncommitted changes: none"
    window.open("shop/cart.py")
    window.type_above("shop/cart.py", "amount = self", "        audit()\n")
    assert "shop/cart.py (unsaved, +1 -0)" in await window.text("@changes")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_file_whose_name_is_not_text_is_passed_over(shop):
    shop.write(os.fsdecode(b"shop/caf\xe9.py"), "def odd(): pass\n")
    shop.write("shop/new.py", "def fresh(): pass\n")
    assert "def fresh" in shop.out("context", "scoped", "@changes")


def test_a_files_name_does_not_make_it_deleted(project):
    project.add("--- cart (deleted).py\ndef pay():\n    return 1\n--- gone.py\nimport os\n").commit()
    project.replace("cart (deleted).py", "1", "2")
    (project.root / "gone.py").unlink()
    text = project.pack("@changes")
    assert "pay: changed" in text
    assert "(top level): removed" in text


def test_a_function_is_not_blamed_for_the_lines_of_its_new_neighbour(project):
    def function(name):
        return f'func {name}() error {{\n\tif broken("{name}") {{\n\t\treturn failure\n\t}}\n\treturn nil\n}}\n\n'

    project.write("a.go", "package a\n\n" + "".join(map(function, ["First", "Second", "Third", "Fourth"])))
    project.commit()
    project.write("a.go", "package a\n\n" + "".join(map(function, ["Second", "Fresh", "Third", "Fourth", "First"])))
    named = re.findall(r"^  a\.go:\S+ (.*)", project.pack("@changes"), re.MULTILINE)
    assert named == ["Fresh: added", "First: moved"]


def test_a_diff_has_context_lines_with_true_numbers(project):
    project.write("a.py", "def long():\n" + "".join(f"    step({number})\n" for number in range(2, 30)))
    project.commit()
    project.replace("a.py", "step(10)", "jump(10)")
    project.replace("a.py", "    step(29)\n", "")
    kept = {number: f"     step({number})\n" for number in range(30)}
    assert (
        f"@@ line 7\n{kept[7]}{kept[8]}{kept[9]}-    step(10)\n+    jump(10)\n{kept[11]}{kept[12]}{kept[13]}"
        f"@@ line 26\n{kept[26]}{kept[27]}{kept[28]}-    step(29)\n```"
    ) in project.pack("@changes")


def test_a_diff_that_is_left_out_is_marked_and_can_be_asked_for(shop):
    for name in ("one", "two"):
        body = "".join(f"    assert {name}({number})\n" for number in range(150))
        shop.write(f"tests/test {name}.py", f"def test_{name}():\n{body}")
    assert "left out" not in shop.pack("@changes")
    short = shop.pack("@changes", cap=1500)
    assert "test_one: added\n```diff" in short
    assert re.search(r"test_two: added \((\+151 -0, diff left out|only \d+ of its diff's 152 lines)\)", short)
    scope = re.search(r"`(.* -- )PATH`", short)[1] + "tests/test two.py"
    assert "assert two(149)" in shop.pack(scope, cap=1500)
    assert "test_one" not in shop.pack(scope)


def test_the_tests_to_run_are_all_changed_test_files_and_no_fixture_or_app(project):
    project.add("""
        --- core.py
        def serve(): return 1
        --- tests/conftest.py
        import pytest
        from core import serve
        @pytest.fixture
        def test_server(): return serve()
        --- tests/apps/blog.py
        from core import serve
        def index(): return serve()
        --- tests/test_blog.py
        from tests.apps.blog import index
        def test_index(): index()
        --- tests/test_core.py
        import pytest
        from core import serve
        @pytest.fixture
        def server(): return serve()
        def test_serving():
            def view(): return serve()
        --- tests/test_other.py
        import os
        def test_other(): pass
        --- src/test/java/Checks.java
        class Checks {
            @Test
            void adds() { }
        }
    """).commit()
    project.write("store.test-d.ts", "expectType<number>(1)\n")
    project.replace("core.py", "1", "2")
    project.replace("tests/test_other.py", "os", "sys")
    project.replace("src/test/java/Checks.java", "{ }", "{ add(); }")
    assert project.pack("@changes").partition("## Tests to run\n")[2].split("\n") == [
        "src/test/java/Checks.java: Checks.adds",
        "store.test-d.ts",
        "tests/test_other.py",
        "tests/test_core.py: test_serving",
        "tests/test_blog.py: test_index",
        "tests/: any test there, through their shared set-up",
        "(These are the nearest. Others may reach this code through longer chains of calls.)",
    ]


def test_what_a_partial_clone_lacks_is_named_and_never_fetched(shop, tmp_path):
    shop.replace("shop/tax.py", "round(", "int(")
    shop.write("shop/gift.py", "def wrap():\n    pass\n")
    shop.commit("Truncate").git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", "--filter=blob:none", shop.uri(), str(tmp_path / "partial"))
    clone = Project(tmp_path / "partial")
    objects = clone.git("count-objects", "-v")
    changes = clone.out("context", "scoped", "HEAD~1..HEAD")
    assert "2 files, +2 -0 in the 1 that could be counted" in changes
    assert "shop/tax.py: not shown, as its content is missing from this clone" in changes
    assert "+def wrap" in changes
    since = clone.out("context", "scoped", "@changes:HEAD~1")
    assert "shop/tax.py: not shown" in since
    assert "+def wrap" in since
    assert re.search(r"## Recent changes\n.* Truncate: not compared", clone.out("context", "scoped", "add_tax"))
    assert clone.git("count-objects", "-v") == objects
    clone.git("diff", "HEAD~1..HEAD")
    assert "2 files, +3 -1, 2 symbols" in clone.out("context", "scoped", "HEAD~1..HEAD")


def test_comparing_writes_nothing_to_the_repository(shop):
    shop.git("update-index", "--split-index")
    shop.write("shop/gift.py", "def wrap(): pass\n")
    os.utime(shop.root / "shop/cart.py", (1, 1))
    before = {file: file.read_bytes() for file in (shop.root / ".git").rglob("*") if file.is_file()}
    assert "1 file, +1 -0" in shop.pack("@changes")
    assert {file: file.read_bytes() for file in (shop.root / ".git").rglob("*") if file.is_file()} == before


def test_a_file_that_only_left_the_index_has_not_changed(shop):
    shop.git("rm", "-q", "--cached", "shop/tax.py")
    assert shop.pack("@changes") == "# Uncommitted changes: none"


def test_a_workspace_below_the_top_sees_its_own_changes(shop):
    shop.write("shop/gift.py", "def wrap(): pass\n")
    shop.replace("shop/tax.py", "round(", "int(")
    shop.replace("README.md", "small", "large")
    inner = Project(shop.root / "shop")
    try:
        text = inner.pack("@changes")
    finally:
        inner.close()
    assert "2 files, +2 -1" in text
    assert "\ngift.py (new, +1 -0)" in text
