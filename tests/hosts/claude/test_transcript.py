"""These tests read requests, compactions and the window's items from Claude Code's transcripts."""

import json

import pytest

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.claude import transcript
from ctxls.hosts.claude.past_prompts import list_prompts
from ctxls.hosts.hooking.events import HookEvent
from ctxls.hosts.transcripts.entries import Cleared, Compaction, ModelRequest, TranscriptItem, TranscriptMark


def _user(uuid, content, **fields):
    return {"parentUuid": "x", "uuid": uuid, "type": "user", "message": {"content": content}} | fields


def _reply(id, tokens, text="Done.", model="claude-test", usage=(), **fields):
    usage = {"input_tokens": tokens, **dict(usage)}
    message = {"id": id, "model": model, "usage": usage, "content": [{"type": "text", "text": text}]}
    return {"parentUuid": "x", "uuid": id, "type": "assistant", "message": message} | fields


def _boundary(uuid, **about):
    return {"parentUuid": None, "uuid": uuid, "type": "system", "subtype": "compact_boundary", "compactMetadata": about}


def _write(file, *records):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as stream:
        stream.writelines(json.dumps(each) + "\n" for each in records)
    return file


def _entries(file, agent="", cursor=None):
    return list(transcript.read_entries(file, AgentKey("claude", "", agent), {} if cursor is None else cursor))


def _totals(entries):
    return list({each.id: each.input for each in entries if isinstance(each, ModelRequest)}.values())


def _texts(entries):
    return [each.text for each in entries if isinstance(each, TranscriptItem)]


def test_every_request_of_real_transcripts_has_the_providers_total(shared, project):
    files = sorted((shared / "data/conversations/claude-code").glob("*.jsonl"))
    assert files
    for file in files:
        replies = [json.loads(line).get("message", {}) for line in file.read_bytes().splitlines()]
        usages = {each["id"]: each["usage"] for each in replies if each.get("model", "").startswith("claude")}
        totals = [
            sum(count for name, count in each.items() if name.endswith("input_tokens")) for each in usages.values()
        ]
        entries = _entries(file)
        assert _totals(entries) == totals
        assert TranscriptMark.SKIPPED not in entries
        budget = project.json("budget", str(file))
        assert (budget["total"], budget["source"]) == (totals[-1], "reported")


def test_only_the_providers_own_figures_are_requests(tmp_path):
    cached = {"cache_read_input_tokens": 50, "cache_creation_input_tokens": None}
    rounds = {"iterations": [{"type": "message", "input_tokens": each} for each in (200, 300)]}
    file = _write(
        tmp_path / "a.jsonl",
        _user("u", "Hello.", parentUuid=None),
        _reply("a", 1),
        _reply("a", 100, usage=cached),
        _reply("b", 500, usage=rounds),
        _reply("c", 0, "No response requested.", "<synthetic>"),
        _reply("d", 0, "API Error: overloaded", "<synthetic>", isApiErrorMessage=True),
        _reply("e", "many", ""),
        {"type": "something-new"},
    )
    entries = _entries(file)
    assert (entries[0], entries[-1], _totals(entries)) == (TranscriptMark.OPENING, TranscriptMark.UNCOUNTED, [150, 300])
    assert _texts(entries)[-1] == "No response requested."


@pytest.mark.parametrize(
    ("usage", "total"),
    [
        ({"cache_creation_input_tokens": 20, "cached_input_tokens": 900}, None),
        ({"cache_read_input_tokens": 900, "cache_creation": {"ephemeral_5m_input_tokens": 20}}, None),
        ({"cache": {"read": 900, "write": 20}}, None),
        ({"cache_creation_input_tokens": 20, "cache_read_input_tokens": {"tokens": 900}}, None),
        ({"input_tokens": None, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 900}, None),
        ({"cache_creation_input_tokens": 20, "cache_read_input_tokens": 900, "a_new_detail": 7}, 923),
        ({"output_tokens": 5, "total_tokens": 8, "service_tier": "standard"}, 3),
    ],
)
def test_a_renamed_count_makes_the_total_unknown_and_not_too_low(tmp_path, project, usage, total):
    file = _write(tmp_path / "a.jsonl", _reply("a", 800), _reply("b", 3, usage=usage))
    budget = project.json("budget", str(file))
    assert (budget["total"], budget["source"]) == (total, total and "reported")


@pytest.mark.parametrize(
    ("records", "window"),
    [
        ([_reply("a", 9)], None),
        ([_reply("a", 9, requestedModel="claude-test[1m]")], 1_000_000),
        ([{"type": "api-request", "params": {"betas": ["context-1m-2025-08-07"]}}, _reply("a", 9)], 1_000_000),
        ([_reply("a", 200_001)], 1_000_000),
        ([_reply("a", 200_001, model="another")], None),
        ([_reply("a", 9, model="claude-opus-4-6")], None),
        ([_reply("a", 9, model="claude-opus-4-6", requestedModel="claude-opus-4-6")], 200_000),
        ([_reply("a", 9, model="claude-opus-4-7", requestedModel="claude-opus-4-7")], None),
        ([_boundary("b", trigger="auto", preTokens=168_000), _reply("a", 9, model="claude-opus-4-6")], 200_000),
        ([_boundary("b", trigger="manual", preTokens=168_000), _reply("a", 9, model="claude-opus-4-6")], None),
    ],
)
def test_the_window_is_known_only_where_the_transcript_shows_it(tmp_path, records, window):
    assert _entries(_write(tmp_path / "a.jsonl", *records))[-2].window == window


@pytest.mark.parametrize(
    "place", ["a.jsonl", "agent-k.jsonl", "a/subagents/agent-k.jsonl", "a/subagents/workflows/w/agent-k.jsonl"]
)
def test_sub_agents_stand_apart_wherever_their_records_are(tmp_path, place):
    main = _write(tmp_path / "a.jsonl", _reply("a", 100))
    _write(main, _reply("other", 7, isSidechain=True, agentId="j"))
    own = _write(tmp_path / place, _reply("b", 20, isSidechain=True, agentId="k"))
    assert (_totals(_entries(main)), _totals(_entries(main, "k")), _entries(main, "none")) == ([100], [20], [])
    assert _totals(_entries(own)) == ([100] if own == main else [20])


def test_what_a_compaction_preserves_follows_its_summary_however_the_file_is_read(tmp_path):
    records = [
        *(_user("u1", "gone"), _user("u2", "kept twice"), _reply("a", 100, "kept once")),
        _boundary("b1", preservedSegment={"headUuid": "u2", "tailUuid": "a", "anchorUuid": "s1"}),
        *(_user("s1", "first summary", isCompactSummary=True), _user("u3", "later")),
        _boundary("b2", preservedMessages={"uuids": ["u2", "lost", "u3"], "anchorUuid": "s2"}),
        _user("s2", "second summary", isCompactSummary=True),
    ]
    file, cursor, stepwise = tmp_path / "a.jsonl", {}, []
    for record in records:
        stepwise += _entries(_write(file, record), cursor=cursor)
        cursor = json.loads(json.dumps(cursor))
    assert stepwise == _entries(file)
    after = stepwise[stepwise.index(Compaction()) :]
    assert _texts(after) == [
        "first summary",
        "kept twice",
        "kept once",
        "later",
        "second summary",
        "kept twice",
        "later",
    ]
    assert (after[1].kind, _totals(after)) == ("summary", [])


def test_cleared_results_are_named_whoever_cleared_them(tmp_path):
    results = [{"type": "tool_result", "tool_use_id": each, "content": "text"} for each in "abcd"]
    by_provider = _reply("m", 10)
    by_provider["message"]["context_management"] = {"applied_edits": [{"cleared_tool_uses": 1}]}
    file = _write(
        tmp_path / "a.jsonl",
        _user("u", results),
        by_provider,
        {"type": "system", "subtype": "microcompact_boundary", "microcompactMetadata": {"compactedToolIds": ["b"]}},
        {"type": "content-replacement", "replacements": [{"toolUseId": "c", "replacement": "a preview"}]},
        {
            "type": "api-request-blob",
            "message": {"content": [results[3] | {"content": "[Old tool result content cleared]"}]},
        },
        {"type": "api-request-blob", "message": {"content": results}},
    )
    assert [each.ids for each in _entries(file) if isinstance(each, Cleared)] == [("a",), ("b",), ("c",), ("d",)]


def test_the_hosts_prompt_and_additions_are_told_from_the_dialogue(tmp_path):
    def attached(kind, rendered=None, **fields):
        wording = {"rendered": [{"content": rendered}]} if rendered else {}
        return {"parentUuid": "x", "type": "attachment", "attachment": {"type": kind, **fields}} | wording

    def shape(*tools):
        return {"type": "api-request-shape", "shape": {"system": "Help.", "tools": [{"name": each} for each in tools]}}

    file = _write(
        tmp_path / "a.jsonl",
        *(shape("Read", "Old"), shape(), shape("Read")),
        attached("instructions", "Obey: Be brief.", files=[{"path": "/CLAUDE.md", "content": "Be brief."}]),
        attached("date", "It is Monday."),
        attached("hook_additional_context", content=["[ctxls] A rule."]),
        attached("hook_success", content="never sent"),
        attached("queued_command", prompt="And this.", commandMode="prompt"),
        *(_user("a", "<command-name>/x</command-name>"), _user("b", "Expanded.", isMeta=True), _user("c", "<b>Hi")),
    )
    assert [(each.kind, each.name, each.text) for each in _entries(file)][3:] == [
        ("system", "system prompt", "Help."),
        ("definition", "Read", '{"name": "Read"}'),
        ("definition", "Old", ""),
        ("instructions", "/CLAUDE.md", "Be brief."),
        ("notice", "date", "It is Monday."),
        ("notice", "hook_additional_context", "[ctxls] A rule."),
        ("user", "", "And this."),
        ("notice", "command-name", "<command-name>/x</command-name>"),
        ("notice", "meta", "Expanded."),
        ("user", "", "<b>Hi"),
    ]


def test_the_budget_and_the_hooks_agree_on_which_messages_are_the_users(tmp_path):
    def queued(uuid, prompt, **fields):
        attachment = {"type": "queued_command", "prompt": prompt, **fields}
        return {"parentUuid": "x", "uuid": uuid, "type": "attachment", "attachment": attachment}

    file = _write(
        tmp_path / "a.jsonl",
        _user("a", "Typed.", origin={"kind": "human"}),
        _user("b", "From a schedule.", origin={"kind": "scheduled"}),
        _user("c", "Expanded.", isMeta=True),
        queued("d", "Queued by an older version."),
        queued("e", "From another agent.", commandMode="prompt", origin={"kind": "peer"}),
    )
    in_window = [each.text for each in _entries(file) if each.kind == "user"]
    listed = [each.text for each in list_prompts(HookEvent("request", "a", transcript=str(file)), {})]
    assert in_window == listed == ["Typed.", "Queued by an older version."]


def test_another_hosts_transcript_that_quotes_one_is_not_recognised():
    record = json.dumps(_user("u", "Hello."))
    assert transcript.recognises(record[:30])
    assert not transcript.recognises(json.dumps({"type": "response_item", "output": record}))
