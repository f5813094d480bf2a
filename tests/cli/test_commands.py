import os
import pty
import re
import stat
import subprocess
import sysconfig
from contextlib import suppress

import click
import pytest

from ctxls import __version__
from ctxls.cli import ctxls
from tests.support.hooked import Hooked
from tests.support.project import CTXLS, PATIENCE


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


def test_without_the_vocabulary_counts_are_labelled_estimates(shop, tmp_path):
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


def on_a_terminal(project, *arguments, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"} | variables
    with subprocess.Popen([*CTXLS, *arguments], cwd=project.root, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux reports the end
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    return shown.decode()


def is_coloured(shown):
    return bool(re.search(r"\x1b\[(\d+;)*[39]\d[;m]", shown))


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_a_progress_bar_and_colour_unless_no_color_is_set(many, no_colour):
    bar = on_a_terminal(many, "index", NO_COLOR=no_colour)
    diff = on_a_terminal(many, "setup", "codex", "--dry-run", NO_COLOR=no_colour)
    assert "Indexing 300 files" in bar and "\x1b[2K" in bar and "+++" in diff
    assert is_coloured(bar) == is_coloured(diff) == (not no_colour)


def test_the_version(project):
    assert project.out("--version") == f"ctxls, version {__version__}\n"


def test_help_describes_every_command_and_option_and_cuts_nothing_short():
    def check(command, parent):
        context = click.Context(command, parent, command.name, terminal_width=78)
        assert command.help, command.name
        assert all(each.help or each.hidden for each in command.params if isinstance(each, click.Option)), command.name
        assert "..." not in command.get_help(context).partition("Commands:")[2]
        for each in getattr(command, "commands", {}).values():
            check(each, context)

    check(ctxls, None)


def test_bash_completes_commands_options_hosts_and_choices():
    script = """
        PATH=$1:$PATH
        compopt() { echo "$2"; }
        eval "$(_CTXLS_COMPLETE=bash_source ctxls)"
        for line in "cal" "context sc" "setup cod" "search --li" "index --root s" "callers s"; do
            COMP_WORDS=(ctxls $line) COMPREPLY=()
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _ctxls_completion ctxls
            echo "${COMPREPLY[@]}"
        done
    """
    shown = subprocess.check_output(["bash", "-c", script, "bash", sysconfig.get_path("scripts")], text=True)
    assert shown.split() == ["callers", "scoped", "codex", "--limit", "dirnames", "default"]


def test_a_closed_pipe_ends_every_command_quietly(shop):
    talk = Hooked(shop)
    talk.prompt("Keep cents.")
    talk.reply(1000)
    shop.out("notes", "add", "Prices are in cents.")
    ref = re.search(r"ref:\w+", shop.out("trim", input="a line\n" * 5000))[0]
    lines = f"""--help; context brief; search total; callers total; index; task; notes list; run seq 99999; trim
        ref {ref}; ref {ref} --all; budget --watch; timeline; audit; replay {talk.transcript}; setup; doctor; state
        state export; pause; resume"""
    commands = [line.split() for line in re.split("[;\n]", lines)]
    assert {words[0] for words in commands} >= ctxls.commands.keys() - {"lsp", "mcp", "hook"}
    reader, writer = os.pipe()
    os.close(reader)
    for words in commands:
        options = {"stdout": writer, "stderr": subprocess.PIPE, "text": True, "timeout": PATIENCE}
        done = subprocess.run([*CTXLS, *words], cwd=shop.root, input="a line\n", **options)
        assert not re.search("Traceback|Error|Broken pipe|ctxls:", done.stderr), words
        assert done.returncode == (0 if words[0] == "run" else 1), words
    os.close(writer)


def test_output_that_cannot_be_written_gets_one_message(shop, monkeypatch):
    monkeypatch.delenv("CTXLS_DEBUG")
    with open("/dev/full", "w") as full:
        done = subprocess.run([*CTXLS, "task"], cwd=shop.root, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "ctxls: No space left on device.\n")


def test_output_is_utf_8_whatever_the_consoles_encoding(project):
    assert "不要改" in project.out("task", "goal", "不要改", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
