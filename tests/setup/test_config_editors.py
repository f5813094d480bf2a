"""Tests the editor of each format, on texts that a program or a user might write."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.base.errors import BadConfig
from ctxls.hosts.setup_changes import JsonDefault, JsonItem, JsonValue, TextBlock, TomlTable
from ctxls.setup.configs import json_editor, markdown_editor, toml_editor
from ctxls.setup.configs.edits import ConfigEdit
from ctxls.setup.configs.json_text import JsonText
from tests.support.quick import examples

FILE = Path("config")
HOOK = {"hooks": [{"command": "/a/ctxls hook claude"}]}
SERVER = {"command": "/a/ctxls", "args": ["mcp"]}
CHANGES = [JsonValue(FILE, ("servers", "ctxls"), SERVER), JsonItem(FILE, ("hooks", "Start"), HOOK)]

GAPS = st.sampled_from(["", "", " ", "\n", "\n  ", "\n\n\t", "\r\n", ' // a, "b" }\n', "/* ] */", "\n  /* c\n */ "])
WORDS = st.sampled_from(["a", "", "http://x/*y*/", 'q"}', "é,", "\\"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.dictionaries(WORDS, VALUES, max_size=2)
CONFIGS = st.fixed_dictionaries(
    {},
    optional={
        "first": VALUES,
        "servers": OBJECTS,
        "hooks": st.fixed_dictionaries({}, optional={"Start": st.lists(VALUES, max_size=2), "Stop": VALUES}),
        "last": VALUES,
    },
)
TOKEN = re.compile(r'("(?:\\.|[^"\\])*")|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)


def random_jsonc(value, draw):
    if not isinstance(value, dict | list):
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    if isinstance(value, dict):
        ends, parts = "{}", [f"{random_jsonc(key, draw)}:{random_jsonc(each, draw)}" for key, each in value.items()]
    else:
        ends, parts = "[]", [random_jsonc(each, draw) for each in value]
    comma = "," if parts and draw(st.booleans()) else ""
    return f"{draw(GAPS)}{ends[0]}{','.join(parts)}{comma}{draw(GAPS)}{ends[1]}{draw(GAPS)}"


def parse(text):
    """Parse the text without the editor's own parser."""
    bare = TOKEN.sub(lambda match: match[1] or " ", text)
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])', lambda match: match[1] or "", bare))


def comments(text):
    return [match[2] for match in TOKEN.finditer(text) if match[2]]


def is_subsequence(text, longer):
    rest = iter(longer)
    return all(each in rest for each in text)


@settings(max_examples=examples(300))
@given(CONFIGS, st.data())
def test_json_gains_only_our_entries_and_loses_only_them(config, data):
    text = random_jsonc(config, data.draw)
    made = json_editor.apply_edit(text, ConfigEdit("claude", CHANGES, []))
    hooks = config.get("hooks", {})
    assert parse(made) == config | {
        "servers": config.get("servers", {}) | {"ctxls": SERVER},
        "hooks": hooks | {"Start": [*hooks.get("Start", []), HOOK]},
    }
    assert is_subsequence("".join(text.split()), made)
    assert json_editor.apply_edit(made, ConfigEdit("claude", CHANGES, CHANGES)) == made
    users_keys = json_editor.existing_keys(text, [("servers",), ("hooks",), ("hooks", "Start")])
    undone = json_editor.apply_edit(made, ConfigEdit("claude", [], CHANGES, (), users_keys))
    assert (parse(undone), comments(undone)) == (config, comments(text))
    assert "".join(undone.split()) == "".join(text.split())


@settings(max_examples=examples(300))
@given(st.lists(st.integers(0, 9), min_size=1, max_size=4), st.data())
def test_any_item_can_be_removed_and_every_comment_stays(items, data):
    text = f'{{"a": {random_jsonc(items, data.draw)}}}'
    document, position = JsonText(text), data.draw(st.integers(0, len(items) - 1))
    list_node = document.top.get("a")
    document.remove(list_node, list_node.children[position])
    assert parse(document.text) == {"a": items[:position] + items[position + 1 :]}
    assert comments(document.text) == comments(text)


@given(CONFIGS, st.sampled_from([None, 2, 4, "\t"]))
def test_json_that_a_program_wrote_comes_back_exactly_without_an_undo_record(config, indent):
    text = json.dumps(config, indent=indent)
    made = json_editor.apply_edit(text, ConfigEdit("claude", CHANGES, []))
    if indent and config:
        assert made == json.dumps(json.loads(made), indent=indent)
    users_keys = json_editor.existing_keys(text, [("servers",), ("hooks",), ("hooks", "Start")])
    assert json_editor.apply_edit(made, ConfigEdit("claude", [], CHANGES, (), users_keys)) == text


@given(CONFIGS, st.data())
def test_damaged_json_is_either_read_rightly_or_refused(config, data):
    text = random_jsonc(config, data.draw)
    at = data.draw(st.integers(0, len(text) - 1))
    text = text[:at] + text[at + 1 :]
    try:
        value = JsonText(text).top.value
    except BadConfig as error:
        assert 1 <= error.line <= text.count("\n") + 2
    else:
        assert value == parse(text)


def test_hooks_of_another_version_are_replaced_where_they_stand_and_the_users_stay():
    old, mine = {"command": "'/old place/ctxls' hook claude"}, {"command": "ctxls hook claude && say done"}
    hooks = {"Start": [{"hooks": [old]}, {"hooks": [mine]}, HOOK | {"matcher": "x"}], "Old": [{"hooks": [old]}]}
    text = json.dumps({"hooks": hooks | {"Mixed": [{"hooks": [old, mine]}]}})
    made = json.loads(json_editor.apply_edit(text, ConfigEdit("claude", CHANGES, [])))
    assert made["hooks"] == {"Start": [HOOK, {"hooks": [mine]}], "Mixed": [{"hooks": [mine]}]}


def test_a_default_stays_while_the_users_entries_may_need_it():
    changes = [JsonDefault(FILE, ("version",), 1), CHANGES[1]]
    assert json.loads(json_editor.apply_edit('{"version": 2}', ConfigEdit("claude", changes, [])))["version"] == 2
    made = json_editor.apply_edit("{}", ConfigEdit("claude", changes, []))
    assert json_editor.apply_edit(made, ConfigEdit("claude", [], changes)) == "{}"
    added_to = made.replace('"Start"', '"Stop": [1], "Start"')
    assert json.loads(json_editor.apply_edit(added_to, ConfigEdit("claude", [], changes))) == {
        "version": 1,
        "hooks": {"Stop": [1]},
    }


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x" # mine',
        '[mcp_servers.a]\ncommand = "a"\n\n# about tui\n[tui]\nx = nan\n',
        '[mcp_servers]\na = { command = "a" }\n',
        'mcp_servers = { a = { command = "a" } } # inline\n',
        'mcp_servers.a.command = "a"\nmodel = "x"\n[tui]\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers.b]\ncommand = "b"\n',
    ],
)
def test_toml_in_each_of_its_spellings(text):
    changes = [TomlTable(FILE, ("mcp_servers", "ctxls"), SERVER)]
    before = tomllib.loads(text, parse_float=str)
    made = toml_editor.apply_edit(text, ConfigEdit("codex", changes, []))
    servers = before.get("mcp_servers", {}) | {"ctxls": SERVER}
    assert tomllib.loads(made, parse_float=str) == before | {"mcp_servers": servers}
    assert is_subsequence(text, made)
    assert toml_editor.apply_edit(made, ConfigEdit("codex", changes, changes)) == made
    assert toml_editor.apply_edit(made, ConfigEdit("codex", [], changes)).split() == text.split()


def test_the_comment_above_the_next_toml_table_outlives_ours():
    text = 'a = 1\n\n[mcp_servers.ctxls]\ncommand = "x"\n\n[mcp_servers.ctxls.env]\nA = "b"\n\n# Mine\n[tui]\nx = 1\n'
    edit = ConfigEdit("codex", [], [TomlTable(FILE, ("mcp_servers", "ctxls"), SERVER)])
    assert toml_editor.apply_edit(text, edit) == "a = 1\n\n# Mine\n[tui]\nx = 1\n"


def test_a_toml_string_that_quotes_our_header_is_left_alone():
    before, after = 'note = """\n[mcp_servers.ctxls]\n"""\n', "\n# Mine\n[tui]\n"
    changes = [TomlTable(FILE, ("mcp_servers", "ctxls"), SERVER)]
    made = toml_editor.apply_edit(before, ConfigEdit("codex", changes, []))
    assert toml_editor.apply_edit(made + after, ConfigEdit("codex", [], changes)) == before + after


@given(st.text("a \n", max_size=6))
def test_a_markdown_block_comes_out_exactly(text):
    block = [TextBlock(FILE, "- one")]
    made = markdown_editor.apply_edit(text, ConfigEdit("codex", block, []), str)
    assert made.startswith(text)
    assert "- one" in made.split("\n")
    assert markdown_editor.apply_edit(made, ConfigEdit("codex", [], block), str) == text


def test_a_shared_block_says_each_line_once_and_stays_for_the_other_host():
    texts = {"codex": "- both\n- run", "gemini": "- both"}
    text = "# Notes\n"
    for host in texts:
        text = markdown_editor.apply_edit(text, ConfigEdit(host, [TextBlock(FILE, texts[host])], []), texts.get)
    assert text == "# Notes\n\n<!-- ctxls:begin codex gemini -->\n- both\n- run\n<!-- ctxls:end -->\n"
    text = markdown_editor.apply_edit(text, ConfigEdit("codex", [], [TextBlock(FILE, "")]), texts.get)
    assert text == "# Notes\n\n<!-- ctxls:begin gemini -->\n- both\n<!-- ctxls:end -->\n"
