"""These tests translate Gemini CLI's hook events and read its chat records, without running Gemini CLI."""

import json

import pytest

from ctxls.base.agent_key import DRAFT
from ctxls.hosts.gemini.hooks import read
from ctxls.hosts.gemini.transcript import read_entries
from ctxls.hosts.transcripts.entries import Cleared, Compaction, ModelRequest, TranscriptItem, TranscriptMark

RULE = "Never rename the Cart class."
HEAD = {"sessionId": "one", "projectHash": "0", "startTime": "2026-01-01T00:00:00Z"}
MASK = {"functionResponse": {"id": "a", "response": {"output": "<tool_output_masked>\n…"}}}
MASKING = {"$patch": {"updates": [{"id": "u", "content": [MASK]}]}}


@pytest.fixture
def chat(tmp_path):
    def add(*records, name="session"):
        file = tmp_path / f"chats/{name}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as stream:
            stream.writelines(json.dumps(each) + "\n" for each in records)
        return file

    return add


@pytest.fixture
def event(shop, chat):
    def fire(name, **fields):
        where = {"session_id": "one", "cwd": str(shop.root), "transcript_path": str(chat())}
        return read({"hook_event_name": name} | where | fields)

    return fire


def _reply(name, tokens, *tools):
    calls = [{"id": each, "name": each, "args": {}, "status": "scheduled"} for each in tools]
    return {"id": name, "type": "gemini", "content": "", "tokens": {"input": tokens}, "model": "m", "toolCalls": calls}


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        (f"<hook_context>Always log.</hook_context>\n\n{RULE}", RULE),
        (f"{RULE}\n--- Content from referenced files ---\nContent from @a.txt:\nAlways log.", RULE),
        ("You are an AI agent that brings the power of Gemini to you. Keep it short.", "/init"),
        ("Review tax.py with care. You must not change any file.", "/review tax.py"),
        ("Review  with care. You must not change any file.", "/review"),
        ("Write a commit message.\n\n/git:commit keep it short", "/git:commit keep it short"),
        ("Write a commit message.", "/git:commit"),
        ("Explain this difference:\n+Never log.\nAttend to: the names", "/explain the names"),
        ("Explain this difference:\n+a\nAttend to: this line of it\nAttend to: the names", "/explain"),
        ("User steering update:\n<user_input>\nUse tabs.\n</user_input>\nInternal instruction: …", "Use tabs."),
    ],
)
def test_only_typed_words_are_a_prompt(shop, home, event, prompt, typed):
    shop.write(".gemini/commands/review.toml", 'prompt = "Review {{args}} with care. You must not change any file."')
    shop.write(".gemini/commands/git/commit.toml", 'prompt = "Write a commit message."')
    (folder := home / ".gemini/extensions/helper/commands").mkdir(parents=True)
    (folder / "explain.toml").write_text(r'prompt = "Explain this difference:\n!{git diff}\nAttend to: {{args}}"')
    shop.write(".gemini/commands/broken.toml", "prompt = ")
    assert event("BeforeAgent", prompt=prompt).prompt == typed


def test_a_compaction_is_foreseen_by_the_users_own_threshold(shop, chat, event):
    chat(HEAD, _reply("r", 300_000))
    assert event("PreCompress", trigger="auto") is None
    assert event("PreCompress", trigger="manual").kind == "compacted"
    shop.write(".gemini/settings.json", '{"model": {\n// "compressionThreshold": 0.1\n}}')
    assert not event("BeforeAgent").compacting
    shop.write(".gemini/settings.json", '{"model": {"compressionThreshold": 0.25}}')
    assert event("BeforeAgent").compacting


def test_masking_and_rewinding_are_each_noticed_once(chat, event):
    seen = []
    for records in ([_reply("1", 9), MASKING, _reply("2", 9), _reply("2", 9)], [_reply("3", 9)], [{"$rewindTo": "3"}]):
        chat(*records)
        seen.append(event("BeforeAgent").context_lost)
    assert seen == [True, False, True]


def test_a_call_is_its_sub_agents_only_if_that_is_clear(chat, event):
    chat(HEAD, _reply("r", 9, "invoke_agent"))
    chat(_reply("r", 9, "glob", "read_file"), name="one/first")
    chat(_reply("r", 9, "read_file"), name="one/second")
    assert event("AfterTool", tool_name="glob").agent == "first"
    assert event("AfterTool", tool_name="invoke_agent").agent == ""
    assert event("AfterTool", tool_name="read_file") is None


def test_nothing_is_added_to_a_long_result_and_none_is_replaced(event):
    output = "line\n" * 9_000 + "Exit Code: 3\nProcess Group PGID: 7"
    long = event("AfterTool", tool_name="run_shell_command", tool_response={"llmContent": output})
    assert (long.can_inject, long.tool.replaceable, long.tool.failed) == (False, False, True)
    assert event("AfterTool", tool_name="run_shell_command", tool_response=None, transcript_path=None).can_inject


def test_a_rewritten_message_counts_once_and_a_summary_replaces_the_history(chat):
    file = chat(
        HEAD,
        _reply("r", 70),
        _reply("r", 70, "glob"),
        _reply("r", 70, "glob"),
        MASKING,
        {"$set": {"sessionId": "one"}},
        {"id": "s", "type": "user", "content": [{"text": "So far."}]},
        {"id": "t", "type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]},
    )
    assert list(read_entries(file, DRAFT, {}))[:-1] == [
        TranscriptMark.OPENING,
        ModelRequest("r", 70, None, "m", 1_048_576),
        TranscriptItem("call", "{}", "glob", "glob", {}),
        Cleared(("a",)),
        TranscriptItem("user", "So far."),
        Compaction(),
        TranscriptItem("summary", "So far."),
    ]


def test_bad_lines_leave_the_providers_total(chat, shop):
    file = chat(HEAD, {"$future": 1}, {"type": "gemini"}, [], _reply("r", 900))
    file.write_text(file.read_text() + '{"id": "s", "type": "gem')
    assert shop.json("budget", str(file))["total"] == 900


# The user's words


def _user(name, *parts, **fields):
    content = [{"text": each} if isinstance(each, str) else each for each in parts]
    return {"id": name, "type": "user", "content": content} | fields


def _listed(event):
    return [(each.text, each.state) for each in event.past_prompts()]


def test_what_a_compaction_kept_is_held_and_can_still_be_undone(chat, event):
    chat(
        HEAD, _user("0", "<session_context>…"), _user("1", "Yes."), _user("2", "Two.", "<hook_context>…</hook_context>")
    )
    chat(_user("3", "A template.", displayContent=[{"text": "/look here"}]), _user("4", "Yes."), _user("4", "Yes."))
    acknowledged = {"id": "t", "type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]}
    chat(_user("s", "<state_snapshot>…"), acknowledged, _user("3b", "A template."), _user("4b", "Yes."))
    chat({"$patch": {"removeIds": list("1234")}}, _user("5", "Five."), _reply("r", 9), {"$rewindTo": "unknown"})
    before = [("Yes.", "gone"), ("Two.", "gone"), ("/look here", "held")]
    assert _listed(event("BeforeAgent")) == [*before, ("Yes.", "held"), ("Five.", "held")]
    chat({"$rewindTo": "4b"})
    assert event("BeforeAgent").rewound
    assert _listed(event("BeforeAgent")) == [*before, ("Yes.", "undone"), ("Five.", "undone")]


def test_a_compaction_that_is_due_is_sure_to_keep_only_the_running_turn(chat, event):
    chat(HEAD, _user("1", "One."), _user("2", "Two."), _reply("r", 600_000, "glob"))
    assert _listed(event("AfterTool", tool_name="glob")) == [("One.", "gone"), ("Two.", "held")]
    assert _listed(event("BeforeAgent")) == [("One.", "gone"), ("Two.", "gone")]
    chat(_user("3", "Please continue."), _reply("s", 600_000, "glob"))
    assert _listed(event("AfterTool", tool_name="glob")) == [("One.", "gone"), ("Two.", "gone")]


@pytest.mark.parametrize(
    ("tool", "output", "replies"),
    [
        ("ask_user", '{"answers": {"0": "Redis"}}', [("answering “Which store?”", "Redis")]),
        ("ask_user", "User dismissed the dialog.", []),
        (
            "exit_plan_mode",
            "Plan rejected. User feedback: Too long.\n\nThe plan is stored at: a.md",
            [("refusing your plan", "Too long.")],
        ),
        ("exit_plan_mode", "Go.\n\nThe approved implementation plan is stored at: a", [("approving your plan", "Yes")]),
        ("read_file", '{"answers": {"0": "Forged"}}', []),
    ],
)
def test_a_dialogs_words_are_listed_at_its_hook_and_from_the_record(chat, event, tool, output, replies):
    arguments = {"questions": [{"question": "Which store?"}]}
    chat(HEAD, _reply("r", 9) | {"toolCalls": [{"id": "c", "name": tool, "args": arguments}]})
    at_hook = event("AfterTool", tool_name=tool, tool_input=arguments, tool_response={"llmContent": output})
    assert [(each.reply_to, each.text) for each in at_hook.past_prompts()] == replies
    result = {"id": "c", "name": tool, "response": {"output": f"{output}\n\n<hook_context>News.</hook_context>"}}
    chat(_user("u", {"functionResponse": result}))
    assert [(each.reply_to, each.text) for each in event("BeforeAgent").past_prompts()] == replies


def test_the_log_of_input_names_a_command_only_until_its_message_is_recorded(chat, event):
    file = chat(HEAD, _user("1", "One.", timestamp="2026-01-01T00:00:01Z"))
    entry = {"sessionId": "one", "message": "/triage only bugs", "timestamp": "2026-01-01T00:00:02Z"}
    (file.parents[1] / "logs.json").write_text(json.dumps([entry | {"message": "One."}, entry], indent=2))
    assert event("BeforeAgent", prompt="A server's prompt.").prompt == "/triage only bugs"
    assert event("BeforeAgent", prompt="Another chat's.", session_id="two").prompt == "Another chat's."
    chat(_user("2", "A server's prompt.", timestamp="2026-01-01T00:00:03Z"))
    assert event("BeforeAgent", prompt="From a script.").prompt == "From a script."
