import os
import pty
import stat
import subprocess
from contextlib import suppress

import pytest

from tests.support.project import CTXLS


def test_callers_lists_each_call_with_its_certainty(shop):
    found = [(each["path"], each["line"], each["caller"], each["certainty"]) for each in shop.json("callers", "total")]
    assert found == [
        ("shop/checkout.py", shop.line("shop/checkout.py", "cart.total"), "charge_customer", "resolved"),
        ("shop/checkout.py", shop.line("shop/checkout.py", "anything.total"), "report", "possible"),
        ("tests/test_cart.py", shop.line("tests/test_cart.py", ".total"), "test_total_includes_tax", "resolved"),
    ]


def test_the_workspace_is_the_option_then_the_variable_then_the_top_level(shop, project):
    project.write("only.py", "def only(): pass")
    named = os.environ | {"PROJECT_ROOT": str(project.root)}
    assert "# shop: 6 files" in shop.out("context", "brief", cwd="tests")
    assert "# project: 1 file" in shop.out("context", "brief", env=named)
    assert "# shop:" in project.out("--root", str(shop.root), "context", "brief", env=named)
    assert "# shop:" in project.out("context", "brief", "--root", str(shop.root))
    assert "is not a folder" in shop.refusal("context", "brief", "--root", "nowhere")


def test_a_path_may_be_relative_to_the_current_folder(shop):
    assert shop.out("context", "scoped", "../shop/tax.py:4", cwd="tests").startswith("# shop/tax.py:4-8 add_tax")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["context", "wide"], "'brief', 'scoped', 'full'"),
        (["context", "scoped"], "needs a scope"),
        (["context", "scoped", "Cart", "--max-tokens", "2"], "needs at least"),
        (["context", "scoped", "Cart", "--max-tokens", "0"], "above 0"),
        (["callers", "shop/"], "is a folder"),
        (["task", "phase", "panic"], "understand, plan"),
        (["task", "show", "--conversation", "a b"], "[HOST:]ID[/AGENT]"),
    ],
)
def test_a_mistake_gets_one_clear_message(shop, arguments, words):
    assert words in shop.refusal(*arguments)


def test_an_empty_folder_says_so(project):
    assert "no files to index" in project.out("context", "brief")
    assert "no files to index" in project.refusal("context", "scoped", "main")


def test_state_is_owner_only_and_outside_the_repository(shop, home):
    shop.out("task", "goal", "x")
    shop.out("context", "brief")
    assert shop.git("status", "--porcelain", "--ignored") == ""
    made = list((home / ".local/state/ctxls").rglob("*"))
    assert made
    assert [each for each in made if stat.S_IMODE(each.stat().st_mode) & 0o077] == []


def test_without_the_vocabulary_counts_are_labelled_estimates(shop, tmp_path, shared):
    missing = os.environ | {"TIKTOKEN_CACHE_DIR": str(tmp_path / "none")}
    assert shop.json("budget")["source"] == "counted"
    assert "def total" in shop.out("context", "scoped", "Cart.total", env=missing)
    assert shop.json("budget")["source"] == "estimated"
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("settings", "window", "ceiling"),
    [("", None, None), ('model = "gpt-4o"', 128_000, 89_600), ('model = "gpt-4o"\nwindow_tokens = 1000', 1000, 700)],
)
def test_the_window_comes_from_a_setting_else_the_table(shop, settings, window, ceiling):
    shop.write(".ctxls.toml", settings)
    budget = shop.json("budget")
    assert (budget["window"], budget["ceiling"]) == (window, ceiling)


def test_each_conversation_has_its_own_budget(shop):
    shop.out("context", "scoped", "Cart", "--conversation", "claude:1")
    assert shop.json("budget", "--conversation", "claude:1")["total"] > 0
    assert shop.json("budget", "--conversation", "claude:2")["total"] == shop.json("budget")["total"] == 0


@pytest.fixture
def many(project):
    for number in range(300):
        project.write(f"m{number}.py", f"from m{(number + 1) % 300} import f as g\ndef f():\n    g()\n")
    return project


def test_commands_that_start_together_wait_for_one_index(many):
    command = [*CTXLS, "callers", "m7.py:2"]
    running = [subprocess.Popen(command, cwd=many.root, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert [each.communicate()[0] for each in running] == ["m6.py:3 f\n"] * 4
    assert many.json("index", "--rebuild")["definitions"] == 300


def test_a_terminal_shows_a_progress_bar(many):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*CTXLS, "index"], cwd=many.root, stdout=subprocess.DEVNULL, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux reports the end
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert "Indexing 300 files" in shown.decode()
    assert "━" in shown.decode()
