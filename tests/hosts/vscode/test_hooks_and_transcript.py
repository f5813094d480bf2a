"""These tests translate VS Code's hook events and read its saved chats. The extension's tests run the real editor."""

import pytest

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.transcripts.entries import Compaction, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.vscode import hooks, transcript
from ctxls.protocol.tool_names import EDITOR_TOOL_NAMES
from ctxls.tools.calling.registry import TOOLS
from tests.support.vscode import Chat, saved_result, saved_turn

RULE = "Never change the public API."
ERRAND = "Never touch the tax table."


@pytest.fixture
def chat(shop):
    return Chat(shop)


def _compactions(entries):
    return sum(isinstance(each, Compaction) for each in entries)


# Hooks


def test_the_workspace_is_the_open_folder_and_not_the_top_level(shop):
    inner = Chat(shop, folder="shop")
    inner.prompt(RULE)
    assert inner.json("task", "show")["constraints"] == [RULE]
    assert Chat(shop).json("task", "show")["constraints"] == []


@pytest.mark.parametrize("fields", [{"cwd": None}, {"session_id": 7}, {"hook_event_name": "Later"}])
def test_an_event_of_no_use_is_ignored(chat, fields):
    assert hooks.read(chat.payload("UserPromptSubmit", prompt=RULE) | fields) is None


@pytest.mark.parametrize(
    ("event", "transcript"), [("UserPromptSubmit", None), ("PreCompact", "/home/.copilot/session-state/1/events.jsonl")]
)
def test_copilot_cli_leaves_the_draft_to_a_chat_that_is_told_it(chat, event, transcript):
    chat.project.out("task", "constrain", RULE)
    assert chat.fire(event, session_id="cli", transcript_path=transcript, prompt="Tidy the shop.") == ""
    assert RULE in chat.prompt()


def test_only_the_users_own_prompts_are_recorded(chat):
    chat.prompt(RULE)
    chat.prompt(f"[Terminal 4 notification: command completed.]\nTerminal output:\n{ERRAND}")
    chat.prompt('Continue: "Continue to iterate?"')
    chat.prompt("Try Again")
    assert RULE in chat.fire("SubagentStart", agent_id="a", agent_type="Explore")
    assert chat.prompt(ERRAND) == ""
    chat.prompt("Always round down.")  # the user has cancelled the sub-agent, of which no hook tells
    assert chat.json("task", "show")["constraints"] == [RULE, "Always round down."]
    assert chat.read("PreToolUse", tool_name="read_file").agent == ""
    assert chat.recap_prompts() == [RULE, "Always round down."]


def test_calls_belong_to_a_running_sub_agent_and_nothing_counts_as_held(chat):
    def whose(name="get_project_context", event="PreToolUse", id="c"):
        found = chat.read(event, tool_name=name, tool_use_id=id, tool_response="A pack.")
        return found.agent, found.can_inject, found.tool.output

    chat.read("SubagentStart", agent_id="a")
    assert whose()[:2] == ("a", True)
    assert whose(event="PostToolUse") == ("a", False, "")
    assert whose("manage_todo_list")[0] == ""
    assert chat.read("PreCompact").agent == "a"
    assert whose("search_subagent", id="b__vscode-3")[0] == ""
    assert not whose()[1]
    chat.read("SubagentStop", agent_id="a")
    assert whose()[:2] == ("b", True)
    whose("search_subagent", "PostToolUse", "b__vscode-3")
    assert whose(event="PostToolUse") == ("", False, "A pack.")


def test_what_a_failed_call_took_with_it_is_told_again_and_nothing_else_is(chat):
    chat.prompt(RULE)
    chat.fire("PreCompact")
    assert RULE in chat.call("first")
    assert chat.call("beside") == ""
    chat.log_outcome("first", success=False)
    assert RULE in chat.call("second")
    assert RULE in chat.prompt()  # the turn was cancelled during that call

    chat.fire("PreCompact")
    assert RULE in chat.call("third")
    chat.log_outcome("third", success=True)
    assert chat.call("fourth") == chat.prompt("Finish it.") == ""


def test_the_plan_the_edits_and_the_commands_outlast_a_compaction(chat):
    chat.prompt()
    steps = [{"title": "Read", "status": "completed"}, {"title": "Fix", "status": "not-started"}]
    chat.call("1", "manage_todo_list", "PostToolUse", todoList=steps)
    ran = {"tool_input": {"command": "make check"}, "tool_response": "No.\n\nCommand exited with code 2"}
    chat.fire("PostToolUse", tool_name="run_in_terminal", **ran)
    edits = [{"filePath": str(chat.folder / each), "oldString": "a", "newString": "b"} for each in ("x.py", "y.py")]
    chat.call("2", "multi_replace_string_in_file", "PostToolUse", replacements=edits)
    chat.fire("PreCompact")
    task = chat.json("task", "show")
    assert (task["completed"], task["pending"]) == (["Read"], ["Fix"])
    recap = chat.prompt()
    assert "make check → failed" in recap
    assert "changed:\n- y.py\n- x.py" in recap


def test_its_own_tools_are_known_by_either_route(chat):
    assert set(EDITOR_TOOL_NAMES) == {name for name, tool in TOOLS.items() if tool.editor}
    tools = [chat.read("PreToolUse", tool_name=name).tool for name in ("read_ref", "mcp_ctxls_read_file", "read_file")]
    assert [(each.name, each.kind) for each in tools] == [
        ("read_ref", "own"),
        ("read_file", "own"),
        ("read_file", "other"),
    ]


def test_in_the_agents_terminal_data_is_cut_to_what_chat_shows_inline(project, monkeypatch):
    data = "".join(f"row {number} of the report\n" for number in range(900))
    assert project.out("trim", input=data).strip() == data.strip()
    monkeypatch.setenv("COPILOT_AGENT", "1")
    shown = project.out("trim", input=data)
    assert 4_000 < len(shown.encode()) < 8_192
    assert "ref:" in shown


# The saved chat


def test_the_budget_is_unknown_until_saved_then_the_providers(chat):
    chat.prompt()
    assert chat.json("budget")["total"] is None
    chat.open(saved_turn(0, promptTokens=20_500))
    running = chat.json("budget")
    assert (running["total"], running["zones"]["unattributed"], running["window"]) == (20_500, 20_500, 100_000)

    chat.save(1, ["requests", 0, "result"], saved_result(21_000, outputs=["word " * 900, "word " * 9_000]))
    chat.save(1, ["requests", 0, "promptTokens"], 21_000)
    ended = chat.json("budget")
    assert (ended["total"], ended["source"], ended["turns"]) == (21_000, "reported", [21_000])
    assert 800 < ended["zones"]["tools"] < 2_000  # the longer one went to a file
    assert ended["zones"]["system"] > 19_000
    assert chat.project.json("budget", str(chat.saved))["total"] == 21_000


def test_a_turn_is_read_as_the_model_got_it(chat):
    result = saved_result(900, "Fix it.", [{"node": {"children": [{"text": "a = "}, {"children": [{"text": "1"}]}]}}])
    result["metadata"]["toolCallResults"]["c0"]["content"] += [{"value": "\n<PreToolUse-context>\n[ctxls] News"}]
    chat.open(saved_turn(0, result=result, modelConfiguration={"contextSize": 50_000}))
    opening, *entries = chat.new_entries()
    assert opening is TranscriptMark.OPENING
    assert [each[:2] if isinstance(each, TranscriptItem) else each[1:5] for each in entries][1:] == [
        ("user", "Fix it."),
        ("call", '{"filePath": "a.py"}'),
        ("result", "a = 1"),
        ("notice", "\n<PreToolUse-context>\n[ctxls] News"),
        (900, None, "Big", 50_000),
        ("assistant", "Done."),
    ]
    assert chat.new_entries() == []
    assert list(transcript.read_entries(chat.log, AgentKey("vscode", chat.name, "sub"), {})) == []


def test_a_compaction_shows_while_its_turn_runs_and_counts_once(chat):
    chat.open(saved_turn(0, result=saved_result(30_000)), saved_turn(1, promptTokens=15_000))  # a mode with fewer tools
    assert _compactions(chat.new_entries()) == 0
    chat.save(1, ["requests", 1, "promptTokens"], 85_000)
    chat.save(1, ["requests", 1, "promptTokens"], 25_000)
    assert _compactions(chat.new_entries()) == 1
    summaries = [{"toolCallRoundId": "c0", "text": "So far."}, {"toolCallRoundId": "", "text": ""}]
    chat.save(1, ["requests", 1, "result"], saved_result(26_000, outputs=["old", "new"], summaries=summaries))
    entries = chat.new_entries()
    assert _compactions(entries) == 0
    assert [each.text for each in entries if getattr(each, "kind", "") in ("summary", "result")] == ["So far.", "new"]


@pytest.mark.parametrize(
    "turn",
    [
        {"result": {"metadata": {"summary": {"toolCallRoundId": "last", "text": "So far."}}}},
        {"result": saved_result(9_000, summaries=[{"toolCallRoundId": "earlier", "text": "So far."}])},
        {"promptTokens": 20_000},
    ],
    ids=["by command", "in the background", "still running"],
)
@pytest.mark.parametrize("is_followed", [True, False], ids=["read by a server first", "read by the hook alone"])
def test_the_prompts_are_retold_once_after_a_compaction_that_only_the_saved_chat_shows(chat, turn, is_followed):
    chat.prompt(RULE)
    chat.open(saved_turn(0, result=saved_result(90_000)))
    assert chat.prompt() == ""
    chat.save(2, ["requests"], [saved_turn(1, **turn)])
    if is_followed:
        chat.json("budget")
    assert RULE in chat.prompt("Finish it.")
    chat.json("budget")
    assert chat.prompt() == ""


def test_going_back_drops_the_results_of_those_turns_and_is_no_compaction(chat):
    later = saved_result(40_000, outputs=["kept", "undone"])
    del later["metadata"]["toolCallRounds"][0]
    chat.open(saved_turn(0, result=saved_result(90_000, outputs=["kept"])), saved_turn(1, result=later))
    chat.new_entries()
    chat.save(2, ["requests"], [saved_turn(2, promptTokens=10_000)], i=1)
    cleared, request = chat.new_entries()
    assert (cleared.ids, request.input) == (("c1",), 10_000)


def test_odd_records_are_passed_over_and_a_rewritten_file_is_read_afresh(chat):
    chat.open(saved_turn(0, result={"errorDetails": {}}))
    for record in [(9, ["later"], 1), (1, ["requests", 5, "result"], {}), (2, ["requests"], [7])]:
        chat.save(*record)
    chat.save(2, ["requests"], [saved_turn(1, promptTokens=700)])
    with chat.saved.open("a") as file:
        file.write('{"kind":1,"k":["requests",1,"promptTokens"],"v":8')
    entries = chat.new_entries()
    assert TranscriptMark.SKIPPED in entries
    assert [each.input for each in entries if isinstance(each, ModelRequest)] == [700]

    chat.saved.unlink()
    chat.open(saved_turn(0, result=saved_result(800)))
    assert chat.new_entries()[:2] == [TranscriptMark.RESTART, TranscriptMark.OPENING]
