"""These tests translate Codex's hook events and read its rollouts, without running Codex."""

import json

import pytest

from ctxls.base.agent_key import DRAFT
from ctxls.hosts.codex.hooks import read, write
from ctxls.hosts.codex.transcript import has_shown, read_entries
from ctxls.hosts.hooking.events import HookReply
from ctxls.hosts.transcripts.entries import Cleared, Compaction, ModelRequest, TranscriptItem, TranscriptMark

THREAD, OTHER = (f"0000000{each}-aaaa-bbbb-cccc-dddddddddddd" for each in "12")
META = ("session_meta", {"id": THREAD, "base_instructions": {"text": "You are an agent."}})
RULE = "Never rename the Cart class."


@pytest.fixture
def rollout(tmp_path):
    file = tmp_path / f"rollout-2026-01-01T00-00-00-{THREAD}.jsonl"

    def add(*records):
        with file.open("a") as stream:
            stream.writelines(json.dumps({"type": kind, "payload": payload}) + "\n" for kind, payload in records)
        return file

    return add


def _message(role, text):
    return "response_item", {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def _printed(text):
    return "response_item", {"type": "custom_tool_call_output", "call_id": "a", "output": [{"text": text}]}


def _usage(name, tokens):
    return "token_usage_record", {"response_id": name, "usage": {"input_tokens": tokens, "cached_input_tokens": 9}}


def _count(so_far, tokens):
    usages = {"total_token_usage": {"input_tokens": so_far}, "last_token_usage": {"input_tokens": tokens}}
    return "event_msg", {"type": "token_count", "info": usages | {"model_context_window": 9_500}}


def _event(name, file="", **fields):
    return read({"hook_event_name": name, "session_id": THREAD, "transcript_path": str(file)} | fields)


def _tool(name, response, call="call_1", file="", **arguments):
    fields = {"tool_name": name, "tool_input": arguments, "tool_response": response, "tool_use_id": call}
    return _event("PostToolUse", file, **fields).tool


@pytest.mark.parametrize(
    ("fields", "typed"),
    [
        ({"prompt": RULE}, RULE),
        ({"prompt": f"# Context from my IDE setup:\n\nAlways log.\n\n## My request for Codex:\n{RULE}"}, RULE),
        ({"prompt": "Generate a file named AGENTS.md that serves as a guide. Keep it short."}, ""),
        ({"prompt": "<heartbeat>\n<instructions>Check the build.</instructions>\n</heartbeat>"}, ""),
        ({"prompt": "<cart> is no element."}, "<cart> is no element."),
        ({"prompt": RULE, "agent_id": OTHER}, ""),
        ({"prompt": RULE, "file": f"rollout-{OTHER}.jsonl"}, ""),
    ],
)
def test_only_typed_words_are_a_prompt(fields, typed):
    assert _event("UserPromptSubmit", **fields).prompt == typed


def test_a_commands_output_is_replaced_only_outside_a_script_and_with_its_status(rollout):
    ended = (("event_msg", {"item": {"id": call, "exit_code": 3}}) for call in ("call_1", "exec-1"))
    file = rollout(META, *ended)
    tools = [_tool("Bash", "output", call, file, command="make") for call in ("call_1", "exec-1", "call_2")]
    assert [(each.replaceable, each.exit_status) for each in tools] == [(True, 3), (False, 3), (False, None)]
    assert not _tool("Bash", "output", file=file.with_name("missing"), command="make").replaceable


def test_a_servers_result_is_replaced_only_if_it_is_all_text():
    text = {"content": [{"type": "text", "text": "rows"}]}
    others = [text | {"structuredContent": {"rows": 1}}, {"content": [{"type": "image"}]}, "rows", None]
    assert _tool("mcp__db__query", text).replaceable
    assert [_tool("mcp__db__query", each).replaceable for each in others] == [False] * 4


def test_a_replacement_never_blocks():
    said = write({"hook_event_name": "PostToolUse"}, HookReply("news", "shorter"))
    assert (said["reason"], said["hookSpecificOutput"]["additionalContext"]) == ("shorter", "news")
    assert "decision" not in said
    assert write({"hook_event_name": "PostToolUse"}, HookReply()) is None


def test_a_pack_has_arrived_only_if_a_script_printed_all_of_it_since_the_last_compaction(rollout):
    pack = 'def total():\n    return "价格"'
    assert _tool("mcp__ctxls__read_file", {"content": [{"text": pack}]}, "exec-1").output == ""
    assert not has_shown(rollout(META, _printed(pack[:-3]), ("event_msg", {"item": {"result": pack}})), pack)
    assert has_shown(rollout(_printed(json.dumps({"text": pack}, ensure_ascii=False))), pack)
    assert not has_shown(rollout(("compacted", {"message": ""})), pack)
    assert has_shown(rollout(_printed(pack)), pack)


def test_a_request_comes_before_its_reply_however_the_rollout_is_read(rollout):
    source = 'text(await tools.exec_command({cmd: "cat shop/tax.py"}))'
    call = "response_item", {"type": "custom_tool_call", "name": "exec", "call_id": "a", "input": source}
    records = [META, ("turn_context", {"model": "m"}), _message("user", "Hello"), call, _usage("r", 70), _count(70, 70)]
    cursor, found = {}, []
    for record in records:
        found += read_entries(rollout(record), DRAFT, cursor)
        cursor = json.loads(json.dumps(cursor))
    assert found == [
        TranscriptMark.OPENING,
        TranscriptItem("system", "You are an agent.", "model.base_instructions"),
        TranscriptItem("user", "Hello"),
        ModelRequest("r", 70, 9, "m"),
        TranscriptItem("call", source, "exec", "a", {"cmd": "cat shop/tax.py"}),
    ]


def test_a_compaction_is_followed_by_what_was_kept(rollout):
    kept = [_message("user", each)[1] for each in ("# AGENTS.md instructions", "Hi", "Another language model started")]
    compaction, *items = read_entries(rollout(("compacted", {"replacement_history": kept})), DRAFT, {})
    assert compaction == Compaction()
    assert [each.kind for each in items] == ["instructions", "user", "summary"]


def test_an_older_rollout_with_bad_lines_still_gives_the_providers_total(rollout, shop):
    odd = [("from_the_future", {}), ("response_item", {"type": "message"}), ("event_msg", None)]
    file = rollout(META, _message("user", "Hello"), _count(700, 700), *odd, _count(1_600, 900), _count(1_600, 900))
    file.write_text(file.read_text() + '{"type": "token_usage_rec')
    budget = shop.json("budget", str(file))
    assert (budget["total"], budget["window"], budget["source"]) == (900, 9_500, "reported")


def test_a_renamed_count_makes_the_total_unknown_until_one_can_be_read(rollout, project):
    renamed = "token_usage_record", {"response_id": "b", "usage": {"prompt_tokens": 900}}
    assert project.out("budget", "--line", str(rollout(META, _usage("a", 700), renamed))) == "ctx unknown\n"
    assert project.json("budget", str(rollout(_usage("c", 950))))["total"] == 950


def _continued(file, name, thread, base, end, *records):
    meta = {"id": thread, "history_base": {"thread_id": base, "end_byte_offset": end}}
    lines = (json.dumps({"type": kind, "payload": payload}) for kind, payload in (("session_meta", meta), *records))
    file = file.with_name(f"rollout-2026-01-02T00-00-00-{name}.jsonl")
    file.write_text("\n".join(lines) + "\n")
    return file


def test_going_back_keeps_the_turns_before_it_and_a_fork_only_their_text(rollout, project):
    def seen(file):
        budget = project.json("budget", str(file))
        return budget["turns"], {each["label"] for each in budget["largest"] if each["kind"] == "user"}

    second, third = (OTHER.replace("2", each, 1) for each in "34")
    end = rollout(META, _message("user", "Kept"), _usage("a", 700)).stat().st_size
    first = rollout(_message("user", "Undone"), _usage("b", 800))
    back = _continued(first, f"{THREAD}_{second}", THREAD, THREAD, end, _message("user", "Anew"), _usage("c", 810))
    again = _continued(first, f"{THREAD}_{third}", THREAD, second, back.stat().st_size, _usage("d", 900))
    assert seen(again) == ([700, 810, 900], {"Kept", "Anew"})
    assert seen(_continued(first, OTHER, OTHER, third, again.stat().st_size, _usage("e", 950))) == (
        [950],
        {"Kept", "Anew"},
    )
    first.unlink()
    assert seen(again) == ([810, 900], {"Anew"})
    assert seen(_continued(first, OTHER, OTHER, OTHER, 10**6, _usage("e", 950))) == ([950], set())


def test_an_older_rollback_drops_the_results_of_the_undone_turns(rollout):
    begun = "event_msg", {"type": "task_started"}
    outputs = [("response_item", {"type": "function_call_output", "call_id": each, "output": "."}) for each in "abc"]
    undone = "event_msg", {"type": "thread_rolled_back", "num_turns": 1}
    file = rollout(META, begun, outputs[0], begun, *outputs[1:], undone, undone)
    assert list(read_entries(file, DRAFT, {}))[-2:] == [Cleared(("c", "b")), Cleared(("a",))]
