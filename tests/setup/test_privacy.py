"""Tests that set-up shows and stores only its own change, and nothing of the other servers in a config."""

import json

import pytest

from ctxls.hosts import hosts_with
from ctxls.hosts.setup_changes import JsonDefault, JsonItem, JsonValue, TextBlock, TomlTable, setup_target
from ctxls.setup.plan import setup_of
from ctxls.setup.service import set_up
from tests.support.made_up_secrets import TOKEN

OTHER = {"args": ["--with", "swordfish"], "env": {"PIN": 87654321}, "url": "https://example.com/swordfish/sse"}
TOML = "[mcp_servers.other]\nargs = [\"--with\", 'swordfish']\nenv = { PIN = 87654321 } # was swordfish"
INLINE_TOML = 'mcp_servers = { other = { args = ["swordfish"], pin = 87654321 } } # was swordfish\n'


def config_for(changes, one_line):
    """Return a file in which another server stands beside each place that set-up changes."""
    if isinstance(changes[0], TomlTable):
        return INLINE_TOML if one_line else TOML
    if isinstance(changes[0], TextBlock):
        return "Log in with swordfish"
    if not isinstance(changes[0], JsonValue | JsonItem | JsonDefault):
        return None
    top = {}
    for change in (each for each in changes if not isinstance(each, JsonDefault)):
        table = top
        for key in change.path[:-1]:
            table = table.setdefault(key, {})
        table |= {change.path[-1]: ["swordfish"]} if isinstance(change, JsonItem) else {"other": OTHER}
        top[f"between {len(top)}"] = OTHER
    return json.dumps(top, indent=None if one_line else 2) + " // was swordfish"


@pytest.mark.parametrize("one_line", [False, True])
@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize("host", hosts_with("setup"))
def test_no_diff_or_undo_record_holds_a_value_of_another_server(project, home, host, scope, one_line):
    by_file, written = {}, {}
    for change in setup_of(host).changes(setup_target(project.root, scope)):
        by_file.setdefault(change.file, []).append(change)
    for file, changes in by_file.items():
        if text := config_for(changes, one_line):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(written.setdefault(file, text))
    made = set_up(project.root, host, scope)
    undo_records = (home / ".local/state/ctxls/setups.json").read_text()
    removed = set_up(project.root, host, scope, remove=True)
    for outcome in (made, removed):
        diffs = "".join(file["diff"] for file in outcome["files"])
        assert outcome["launcher"] in diffs
        assert [value for value in ("swordfish", "87654321") if value in diffs + undo_records] == []
    assert written
    assert {file: file.read_text() for file in written} == written


@pytest.mark.parametrize("host", hosts_with("setup"))
def test_nothing_of_set_ups_own_change_is_hidden(project, host):
    for file in set_up(project.root, host)["files"]:
        added = [line[1:] for line in file["diff"].splitlines()[3:] if line.startswith("+")]
        assert added == project.read(file["path"]).splitlines()


def test_what_the_user_added_to_our_entry_is_hidden_on_removal(project):
    set_up(project.root, "codex")
    added = '[mcp_servers.ctxls.env]\nPROXY = "swordfish"\nNOTE = """\nswordfish==\n"""\n'
    project.write(".codex/config.toml", project.read(".codex/config.toml") + added)
    diffs = "".join(file["diff"] for file in set_up(project.root, "codex", remove=True)["files"])
    assert ('-PROXY = "…"' in diffs, "swordfish" in diffs) == (True, False)


def test_a_token_in_an_entry_that_set_up_replaces_is_neither_shown_nor_kept(project, home):
    project.write(".codex/config.toml", f'[mcp_servers.ctxls]\ncommand = "wrap"\nargs = ["{TOKEN}"]\n')
    outcome = set_up(project.root, "codex")
    assert TOKEN not in json.dumps(outcome) + (home / ".local/state/ctxls/setups.json").read_text()
