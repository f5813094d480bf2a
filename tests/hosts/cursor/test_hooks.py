"""These tests translate Cursor's hook events, which are written from its documentation."""

import json
import re
import subprocess

import pytest

from ctxls.hosts.cursor.hooks import read
from ctxls.protocol.tool_names import TOOL_NAMES
from ctxls.tools.calling.registry import TOOLS

RULE = "Never rename the Cart class."
LONG = "\n".join(f"row {each} of the table is fine" for each in range(2_000))
AFTER_TOOL = {"hook_event_name": "postToolUse", "workspace_roots": ["/work"], "tool_name": "MCP:query"}


@pytest.fixture
def fire(shop, home):
    """Run the registered commands as Cursor runs a user's: from its own folder, if their matcher fits."""
    shop.out("setup", "cursor", "--user")
    hooks = json.loads((home / ".cursor/hooks.json").read_text())["hooks"]

    def run(event, conversation="one", before="", **fields):
        (hook,) = hooks[event]
        assert re.search(hook.get("matcher", ""), fields.get("tool_name", ""))
        common = {"conversation_id": conversation, "workspace_roots": [str(shop.root)], "transcript_path": None}
        payload = before + json.dumps({"hook_event_name": event} | common | fields)
        options = {"cwd": home / ".cursor", "capture_output": True, "encoding": "utf-8", "check": True}
        return json.loads(subprocess.run(["sh", "-c", hook["command"]], input=payload, **options).stdout or "{}")

    return run


def _shell(command, status=0, output=""):
    result = json.dumps({"exitCode": status, "stdout": output})
    return {"tool_name": "Shell", "tool_input": {"command": command}, "tool_output": result}


def _mcp(name, *blocks):
    result = {"content": [{"type": "text", "text": LONG}, *blocks], "isError": False}
    return {"tool_name": f"MCP:{name}", "tool_input": '{"table": "rates"}', "tool_output": json.dumps(result)}


def test_a_rule_comes_back_with_the_first_result_after_a_compaction(fire):
    assert fire("beforeSubmitPrompt", prompt=f"Tidy the shop. {RULE}", attachments=[]) == {}
    assert fire("postToolUse", **_shell("make lint", 2, LONG)) == {}
    assert fire("preCompact", trigger="auto", context_tokens=120_000, context_window_size=128_000) == {}
    assert fire("postToolUseFailure", tool_name="Read", tool_input={}, error_message="No such file") == {}
    assert fire("postToolUse", "two", **_shell("ls")) == {}
    recap = fire("postToolUse", **_shell("ls"))["additional_context"]
    assert f"Tidy the shop. {RULE}" in recap
    assert "make lint → failed" in recap
    assert fire("postToolUse", **_shell("ls")) == {}


def test_only_the_text_of_another_servers_tool_is_trimmed(fire, shop):
    replaced = fire("postToolUse", **_mcp("query"))["updated_mcp_tool_output"]
    (block,) = replaced["content"]
    assert replaced["isError"] is False
    assert len(block["text"]) <= 30_000
    assert shop.out("ref", re.search(r"ref:\w+", block["text"])[0], "--all") == LONG
    assert fire("postToolUse", **_mcp("query", {"type": "image", "data": ""})) == {}
    assert fire("postToolUse", **_mcp("read_file")) == {}


def test_it_never_decides_a_permission(fire):
    assert fire("preToolUse", tool_name="MCP:update_task", tool_input={}) == {}


def test_it_knows_all_of_ctxlss_tools():
    assert set(TOOL_NAMES) == set(TOOLS)


@pytest.mark.parametrize("odd", [None, 7, "[1", [], [None], {"content": 3}])
def test_fields_of_another_shape_are_passed_over(odd):
    event = read(AFTER_TOOL | dict.fromkeys(["tool_input", "tool_output", "model_id", "model_params"], odd))
    assert (event.window, event.tool.output, event.tool.replaceable) == (None, "", False)
    assert read(AFTER_TOOL | {"hook_event_name": odd}) is None
    assert read(AFTER_TOOL | {"workspace_roots": odd}) is None


@pytest.mark.parametrize(("given", "root"), [("/c:/work/shop", "c:/work/shop"), ("/c/work", "/c/work")])
def test_a_windows_root_loses_its_leading_slash(given, root):
    assert read(AFTER_TOOL | {"workspace_roots": [given]}).root == root


@pytest.mark.parametrize(("value", "window"), [("1m", 1_000_000), ("272K", 272_000), ("max", None)])
def test_the_window_is_the_one_chosen_for_the_model(value, window):
    chosen = [{"id": "thinking", "value": "8k"}, {"id": "context", "value": value}]
    assert read(AFTER_TOOL | {"model_params": chosen}).window == window


@pytest.mark.parametrize("marks", [1, 2])
def test_byte_order_marks_before_an_event_lose_no_rule(fire, shop, marks):
    fire("beforeSubmitPrompt", before="\ufeff" * marks, prompt=RULE)
    assert RULE in shop.out("task", "show", "--conversation", "cursor:one")
