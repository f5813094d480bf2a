"""Every command takes every host's transcript, in each form in which the host writes it."""

import json
import os
import sqlite3
import threading
from contextlib import closing
from copy import deepcopy

import pytest

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.budget.timeline_search import TimelineQuery
from ctxls.budget.transcript_search import find_item_text
from ctxls.budget.transcript_tail import session_of_file
from ctxls.budget.window_tally import digest_of
from ctxls.hosts import import_host_module
from ctxls.hosts.transcripts.api_messages import build_messages
from ctxls.hosts.transcripts.entries import THINKING, Cleared, Compaction, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.transcripts.loading import read_transcript
from ctxls.memory.providers.message_parsing import parse_message
from ctxls.memory.replay.runner import open_replay
from tests.input.samples import ASKED, PRINTED, RECORDS, written

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def _file(project, records):
    project.write("t.json", written(records))
    return project.root / "t.json"


def _entries(host, file, cursor=None, agent_key=DRAFT):
    return list(import_host_module(host, "transcript").read_entries(file, agent_key, {} if cursor is None else cursor))


def _items(entries, kind):
    return [each.text for each in entries if isinstance(each, TranscriptItem) and each.kind == kind]


@pytest.mark.parametrize("form", [each for each in RECORDS if each != "miniswe"])
def test_the_prompt_and_the_result_are_found_once_by_every_command(project, form):
    workspace, file = project.workspace, _file(project, RECORDS[form])
    session = session_of_file(file, DRAFT)
    assert workspace.budgets.of_transcript(session)["total"] == workspace.auditor.audit(session).latest == 900
    assert workspace.timeline_search.events(TimelineQuery(phrase=PRINTED), session)[0][1].detail["carrier"] == "result"
    messages = [(parse_message(given)[0], from_user) for given, from_user in read_transcript(file).messages]
    assert [each.text for each, from_user in messages if each.role == "user" and from_user] == [ASKED]
    assert [result.text for each, _ in messages for result in each.results] == [PRINTED]
    with open_replay(file, 48_000, workspace.settings(), workspace.vocabulary.counter()) as replay:
        score = replay.score(len)
    assert (score.requests, score.broken_pairs, score.skipped) == (2, 0, 0)


def test_a_transcript_may_come_down_a_pipe(project):
    os.mkfifo(pipe := project.root / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[written(RECORDS["codex"]).encode()], daemon=True).start()
    assert project.json("budget", "pipe")["total"] == 900


# Gemini CLI


def test_a_result_that_gemini_records_twice_counts_once(project):
    records = deepcopy(RECORDS["gemini"])
    finished = deepcopy(records[2])
    finished["toolCalls"][0]["result"] = records[3]["content"]
    found = _entries("gemini", _file(project, [*records[:3], finished, finished, *records[3:]]))
    assert _items(found, "result") == [PRINTED]


def test_a_long_result_in_its_calls_record_is_in_the_tools_zone(project):
    [document] = deepcopy(RECORDS["gemini-document"])
    document["messages"][2]["toolCalls"][0]["result"] = "line " * 500
    document["messages"][3]["tokens"]["input"] = 1_400
    zones = project.workspace.budgets.of_transcript(session_of_file(_file(project, [document]), DRAFT))["zones"]
    assert zones["tools"] > 500 > zones["unattributed"] * 5


def test_a_history_that_gemini_writes_again_adds_only_what_is_new(project):
    head, *messages = RECORDS["gemini"]
    summary = {"id": "s", "type": "user", "content": {"text": "<state_snapshot>So far.</state_snapshot>"}}
    thanks = {"id": "t", "type": "gemini", "content": ["Got it. Thanks for the additional context!"]}
    again, compacted = {"$set": {"messages": messages}}, {"$set": {"messages": [summary, thanks, *messages[1:]]}}
    assert _entries("gemini", _file(project, [head, *messages, again])) == _entries(
        "gemini", _file(project, [head, *messages])
    )
    found = _entries("gemini", _file(project, [head, *messages, compacted]))
    kept = found[found.index(Compaction()) :]
    assert (_items(kept, "summary"), _items(kept, "result")) == ([summary["content"]["text"]], [PRINTED])
    assert _items(found, "user") == [ASKED]
    assert not any(isinstance(each, ModelRequest) for each in kept)


@pytest.mark.parametrize(("first", "calls"), [("b", ("c",)), ("d", ())])
def test_rewinding_gemini_drops_the_later_results(project, first, calls):
    assert _entries("gemini", _file(project, [*RECORDS["gemini"], {"$rewindTo": first}]))[-1] == Cleared(calls)


def test_a_file_that_gemini_attaches_is_not_the_users_words(project):
    prompt = {"type": "user", "content": ["See @a.md", "\n--- Content from referenced files ---", "Never test."]}
    assert _items(_entries("gemini", _file(project, [RECORDS["gemini"][0], prompt])), "user") == ["See @a.md"]


def test_a_document_is_read_again_only_when_it_changes(project):
    cursor, [document] = {}, deepcopy(RECORDS["gemini-document"])
    assert _entries("gemini", file := _file(project, [document]), cursor)
    assert _entries("gemini", file, cursor) == []
    document["messages"].append({"id": "e", "type": "user", "content": "More."})
    found = _entries("gemini", _file(project, [document]), cursor)
    assert (found[0], _items(found, "user")) == (TranscriptMark.RESTART, [ASKED, "More."])


# OpenCode


def test_an_export_may_begin_with_opencodes_own_progress_line(project):
    project.write("t.json", "Exporting session: ses_1\n" + json.dumps(RECORDS["opencode1-export"][0], indent=2))
    assert project.workspace.budgets.of_transcript(session_of_file(project.root / "t.json", DRAFT))["total"] == 900


def test_an_exports_keys_may_be_in_another_order(project):
    file = _file(project, [dict(reversed(RECORDS["opencode2-export"][0].items()))])
    assert project.workspace.budgets.of_transcript(session_of_file(file, DRAFT))["total"] == 900


def test_opencode_2s_database_is_followed_and_agrees_with_its_export(project):
    def put(seq, message):
        data = json.dumps({name: value for name, value in message.items() if name not in ("id", "type")})
        db.execute(
            "REPLACE INTO session_message VALUES (?, 'new', ?, ?, ?)", (message["id"], message["type"], seq, data)
        )

    *earlier, last = RECORDS["opencode2-export"][0]["messages"]
    cursor, file = {}, project.root / "opencode.db"
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.executescript("""PRAGMA synchronous = OFF;
            CREATE TABLE session AS SELECT 'old' id, NULL parent_id, 1 time_updated;
            CREATE TABLE session_v2 AS SELECT 'new' id, NULL parent_id, 2 time_updated;
            CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, data)""")
        for seq, message in enumerate([*earlier, last | {"time": {"created": 1000}}]):
            put(seq, message)
        found = _entries("opencode", file, cursor)
        assert _items(found, "assistant") == []
        put(len(earlier), last)
        found += _entries("opencode", file, cursor, AgentKey("opencode", "new"))
        assert [TranscriptMark.RESTART, *found] == _entries("opencode", _file(project, RECORDS["opencode2-export"]))
        assert _items(found[found.index(Compaction(1)) :], "user") == [ASKED]
        db.execute("DELETE FROM session_message WHERE seq > 0")
        assert _entries("opencode", file, cursor) == [
            TranscriptMark.RESTART,
            TranscriptMark.OPENING,
            TranscriptItem("user", ASKED, time=1),
        ]


# From entries to messages


def _dialogue(*entries):
    messages = (parse_message(each.message)[0] for each in build_messages(list(entries), "anthropic"))
    return [each.text or [part.id for part in each.calls or each.results] for each in messages]


def test_one_reply_is_one_message_though_results_stand_between_its_calls():
    calls = [TranscriptItem(kind, "", "run", id) for id in "ab" for kind in ("call", "result")]
    assert _dialogue(ModelRequest("r", 9), TranscriptItem("assistant", "Hm.", THINKING), *calls) == [
        ["a", "b"],
        ["a"],
        ["b"],
    ]
    assert _dialogue(*calls) == [["a"], ["a"], ["b"], ["b"]]


def test_what_a_compaction_keeps_is_not_repeated_but_a_prompt_typed_again_is():
    go, done, summary = (
        TranscriptItem("user", "Go."),
        TranscriptItem("assistant", "Done."),
        TranscriptItem("summary", "In short."),
    )
    reply = [ModelRequest("r", 9), TranscriptItem("assistant", "Again.")]
    assert _dialogue(go, Compaction(), summary, go, *reply) == ["Go.", "In short.", "Again."]
    assert _dialogue(go, done, Compaction(), summary, go, done, go, *reply) == [
        "Go.",
        "Done.",
        "In short.",
        "Go.",
        "Again.",
    ]


def test_a_last_reply_of_codex_that_has_no_usage_yet_is_replayed(project):
    assert read_transcript(_file(project, RECORDS["codex"][:-1])).messages[-1].message["content"] == "Done."


# Secrets


def test_no_command_shows_a_token_from_a_transcript(project):
    [document] = deepcopy(RECORDS["gemini-document"])
    prompt, _, reply, _ = document["messages"]
    prompt["content"] = f"{'Use this one. ' * 4}{TOKEN}"  # a label ends inside it
    command = f"deploy {'--fast ' * 19}{TOKEN}"
    reply["toolCalls"] = [
        {"id": "c", "name": "run_shell_command", "args": {"command": command}, "result": f"Using {TOKEN}"},
        {"id": "e", "name": "read_file", "args": {"file_path": ".env"}, "result": "COLOUR=unlisted"},
    ]
    file = _file(project, [document])
    commands = ["budget --json", "timeline --find Using --json", "replay --turn 2", "replay --turn 2 --list"]
    for name, *options in map(str.split, commands):
        shown = project.out(name, str(file), *options)
        assert "deploy" in shown, name
        assert TOKEN[:10] not in shown, name
        assert "unlisted" not in shown, name
    shown = find_item_text(_entries("gemini", file), digest_of(f"Using {TOKEN}"))
    assert shown.startswith("Using ")
    assert TOKEN not in shown
