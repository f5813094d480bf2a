"""These tests translate the events of OpenCode's plugin and read its database, without running OpenCode."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.budget.transcript_tail import session_of_file
from ctxls.hosts.hooking.events import HookReply
from ctxls.hosts.hooking.offered_history import KeptMessage
from ctxls.hosts.opencode import hooks, transcript
from ctxls.hosts.opencode.history_translation import HistoryTranslation
from ctxls.hosts.transcripts.entries import Cleared, Compaction, ModelRequest, TranscriptItem, TranscriptMark


def event(name, **fields):
    return {"event": name, "sessions": ["main"], "directory": "/work"} | fields


def text(words, **marks):
    return {"type": "text", "text": words} | marks


def tool(id, output="ok", **state):
    state = {"status": "completed", "input": {"command": "ls"}, "output": output} | state
    return {"type": "tool", "tool": "bash", "callID": id, "state": state}


def usage(tokens):
    return {"input": tokens - 30, "output": 5, "cache": {"read": 20, "write": 10}}


# Events


@pytest.mark.parametrize(
    ("fields", "typed"),
    [
        ({"parts": [text("Never guess."), text("A file says: never test.", synthetic=True)]}, "Never guess."),
        ({"parts": [text('"Keep \\"a\\" in C:\\b."\npiped')]}, 'Keep "a" in C:\\b.\npiped'),
        ({"parts": [text('"Never" is what it says')]}, '"Never" is what it says'),
        ({"parts": [text("You must review. Be brief.")], "command": "Be brief.", "commandName": "r"}, "/r Be brief."),
        ({"parts": [text("You must review.")], "command": "", "commandName": "r"}, "/r"),
        ({"parts": [text("Never open tests.")], "sessions": ["child", "main"]}, ""),
    ],
)
def test_only_what_the_user_typed_is_a_prompt(fields, typed):
    assert hooks.read(event("message", **fields)).prompt == typed


def test_a_nested_session_is_an_agent_of_the_top_one():
    model = {"id": "gpt-5", "limit": {"context": 400_000, "input": 272_000}}
    read = hooks.read(event("message", sessions=["inner", "outer", "main"], agent="explore", model=model))
    assert (read.kind, read.conversation, read.agent, read.title) == ("start", "main", "inner", "explore")
    assert read.window == 272_000


@pytest.mark.parametrize(
    ("limit", "config", "size"),
    [
        ({"context": 200_000, "output": 64_000}, {"reserved": 5}, 168_000),
        ({"context": 128_000, "output": 8_000}, {}, 120_000),
        ({"context": 400_000, "input": 272_000, "output": 128_000}, {}, 252_000),
        ({"context": 400_000, "input": 272_000, "output": 128_000}, {"reserved": 0}, 272_000),
        ({"context": 200_000, "output": 64_000}, {"auto": False}, None),
    ],
)
def test_the_budget_knows_when_opencode_compacts(project, limit, config, size):
    prompt = event("message", parts=[text("Go.")], model={"limit": limit}, compaction=config)
    for each in (prompt, event("pruned")):
        project.out("hook", "opencode", input=json.dumps(each | {"directory": str(project.root)}))
    assert project.workspace.budgets.of_transcript(project.workspace.sessions.all()[0])["compactsAt"] == size


def test_the_database_is_that_of_the_running_build(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    assert hooks.read(event("pruned")).transcript == str(home / "opencode/opencode.db")
    (home / "opencode").mkdir()
    for written, name in enumerate(["opencode.db", "opencode-1.2-dev.db"]):
        (log := home / f"opencode/{name}-wal").touch()
        os.utime(log, (written, written))
        assert hooks.read(event("pruned")).transcript == str(home / "opencode" / name)
    monkeypatch.setenv("OPENCODE_DB", str(home / "mine.db"))
    assert hooks.read(event("pruned")).transcript == str(home / "mine.db")


def test_another_servers_result_is_weighed_against_the_users_own_limits():
    payload = event("tool", tool="big_log", content=[text("line\n" * 100)])
    assert hooks.read(payload).tool.shown is None
    limited = hooks.read(payload | {"limits": {"max_lines": 3}}).tool
    assert (limited.shown, limited.inline_lines, limited.inline_bytes) == (len("line\nline\nline"), 3, None)


def test_a_stopped_command_is_read_whole_and_still_says_why_it_stopped(tmp_path):
    (tmp_path / "kept").write_bytes(b"all \xff of it")
    notes = "\n\n<shell_metadata>\nTimed out.\n</shell_metadata>"
    payload = event("tool", tool="bash", args={"command": "make"}, output=f"of it{notes}", exit=None)
    assert hooks.read(payload | {"outputPath": str(tmp_path / "gone")}).tool.output == "of it"
    used = hooks.read(payload | {"outputPath": str(tmp_path / "kept")}).tool
    assert (used.output, used.failed, used.shown) == ("all \ufffd of it", True, len(payload["output"]))
    assert hooks.write(payload, HookReply("News.", "Short.")) == {"output": f"Short.{notes}\n\nNews."}
    assert hooks.write(payload, HookReply()) is None


@pytest.mark.parametrize("kept", [0, 100, 900])
def test_the_end_of_an_output_survives_a_file_that_stops_too_soon(tmp_path, kept):
    lines, file = [f"line {number}\n" for number in range(1_000)], tmp_path / "kept"
    file.write_text("".join(lines[:kept]))
    shown = f"Cut. It is in {file}\n\n" + "".join(lines[500:])
    output = hooks.read(event("tool", tool="bash", output=shown, exit=1, outputPath=str(file))).tool.output
    gap = ["\n[OpenCode may have lost some output here.]\n"]
    assert output == "".join(lines if kept > 500 else lines[:kept] + gap + lines[500:])


@pytest.mark.parametrize(
    ("fields", "arrives"),
    [
        ({}, True),
        ({"callID": "script/1"}, False),
        ({"limits": {"max_bytes": 3}}, False),
        ({"content": [text("line\n" * 2_000)]}, False),
    ],
)
def test_a_pack_is_held_only_if_the_model_gets_all_of_it(fields, arrives):
    read = hooks.read(event("tool", tool="ctxls_get_project_context", args={}, content=[text("A pack")]) | fields)
    output = "A pack" if arrives else ""
    assert (read.tool.name, read.tool.output, read.can_inject) == ("get_project_context", output, arrives)


@pytest.mark.parametrize(
    "payload",
    [
        event("newer"),
        event("tool", sessions=[]),
        pytest.param(event("message", parts=7), marks=pytest.mark.hook_fails),
        pytest.param(event("history", messages=[{}]), marks=pytest.mark.hook_fails),
        pytest.param([], marks=pytest.mark.hook_fails),
    ],
)
def test_a_strange_event_changes_nothing(project, payload):
    done = project.run("hook", "opencode", input=json.dumps(payload))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


# Managed history


def message(role, *parts, created=0, **info):
    return {"info": {"role": role, "time": {"created": created}} | info, "parts": list(parts)}


REMINDER = text("<system-reminder>Plan only.</system-reminder>", synthetic=True)
MESSAGES = [
    message("user", text("Look."), {"type": "file", "mime": "image/png"}, REMINDER),
    message("assistant", text("Lost."), error={"name": "APIError"}),
    message("assistant", {"type": "step-start"}, {"type": "reasoning", "text": ""}, tool("a"), tokens=usage(900)),
    message("assistant", tool("b", status="running"), tool("c", attachments=[{"mime": "image/png"}]), created=-1),
]


def test_a_history_is_offered_as_the_model_would_get_it():
    history = HistoryTranslation(MESSAGES).history
    assert [([block["type"] for block in each.message["content"]], each.from_user) for each in history.messages] == [
        (["text"], True),
        (["image"], False),
        (["thinking", "tool_use"], False),
        (["tool_result"], False),
        (["tool_use", "tool_use"], False),
        (["tool_result", "tool_result"], False),
    ]
    assert history.reported == 900
    summarised = [message("assistant", text("Summary."), summary=True, tokens=usage(700), created=1), *MESSAGES]
    assert HistoryTranslation(summarised).history.reported == 0


def test_a_view_names_the_hosts_parts_and_keeps_the_reminder_of_a_prompt_that_left():
    translation = HistoryTranslation(MESSAGES)
    view = [KeptMessage(each.message, at, True) for at, each in enumerate(translation.history.messages)]
    assert translation.edits_for(view) == [0, 2, 3]
    [_, use], [result] = view[2].message["content"], view[3].message["content"]
    changed = [
        KeptMessage({"role": "user", "content": [text("Briefing.")]}),
        KeptMessage({"role": "assistant", "content": [use | {"input": {"command": "l…"}}]}, 2),
        KeptMessage({"role": "user", "content": [result | {"content": "ref"}]}, 3),
    ]
    state = {"input": {"command": "l…"}, "status": "completed", "output": "ref", "attachments": []}
    assert translation.edits_for([*changed, *view[4:]]) == [
        {"parts": [{"text": "Briefing."}]},
        {"at": 0, "parts": [{"at": 2}]},
        {"at": 2, "parts": [{"at": 2, "state": state}]},
        3,
    ]


# The database


class Database:
    def __init__(self, file):
        self.file, self.cursor, self._clock = file, {}, 0
        self.db = sqlite3.connect(file, isolation_level=None)
        self.db.executescript(
            """CREATE TABLE session (id, parent_id, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data);
            INSERT INTO session VALUES ('old', NULL, 1), ('main', NULL, 2), ('child', 'main', 3)"""
        )

    def add(self, role, *parts, session="main", **info):
        self._clock += 1_000
        id, info = f"m{self._clock}", {"role": role, "time": {"created": self._clock, "completed": self._clock}} | info
        self.db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (id, session, self._clock, json.dumps(info)))
        for at, part in enumerate(parts):
            row = (f"{id}.{at}", id, session, self._clock, time.time() * 1000, json.dumps(part))
            self.db.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", row)
        return id

    def new_entries(self, agent=""):
        found = list(transcript.read_entries(self.file, AgentKey("opencode", "main", agent), self.cursor))
        self.cursor = json.loads(json.dumps(self.cursor))
        return [each[:2] if isinstance(each, TranscriptItem) else each for each in found]


@pytest.fixture
def database(tmp_path):
    made = Database(tmp_path / "open code?.db")
    with closing(made.db):
        yield made


def test_a_session_is_read_once_each_message_is_complete(database):
    database.add("user", text("Go."), text("Added.", synthetic=True), time={})
    assert database.new_entries() == []
    reply = database.add("assistant", tool("a"), tokens=usage(900), modelID="m", time={})
    database.add("assistant", text("Inside."), tokens=usage(400), session="child")
    database.add("user", text("Queued."), time={})
    assert database.new_entries() == [TranscriptMark.OPENING, ("user", "Go."), ("notice", "Added.")]
    database.db.execute("UPDATE message SET data = json_set(data, '$.time.completed', 1) WHERE id = ?", (reply,))
    assert database.new_entries() == [
        ModelRequest(reply, 900, 20, "m", time=2),
        ("call", '{"command": "ls"}'),
        ("result", "ok"),
    ]
    assert database.new_entries() == []
    database.cursor = {}
    assert database.new_entries("child")[-1] == ("assistant", "Inside.")


def test_pruning_compaction_and_undoing_are_followed(database):
    database.add("assistant", tool("a", time={"compacted": 1_500}))
    kept = database.add("user", text("Kept."))
    assert database.new_entries()[-2:] == [Cleared(("a",), 1.5), ("user", "Kept.")]
    asked = database.add("user", {"type": "compaction", "tail_start_id": kept})
    database.add("assistant", text("Half"), summary=True, parentID=asked, finish="error", error={"name": "APIError"})
    summary = text("In short.\n\n[ctxls] A recap.")
    last = database.add("assistant", summary, summary=True, parentID=asked, finish="stop", tokens=usage(700))
    expected = [Compaction(5), ("summary", "In short."), ("notice", "[ctxls] A recap."), ("user", "Kept.")]
    assert database.new_entries()[1:] == expected
    database.db.execute("DELETE FROM message WHERE id = ?", (last,))
    assert database.new_entries()[:2] == [TranscriptMark.RESTART, TranscriptMark.OPENING]


def test_the_budget_of_a_database_is_its_latest_sessions_and_leaves_it_unchanged(project, database):
    database.add("assistant", {"type": "tool"}, tokens=usage(500))
    database.add("assistant", {"type": "newer"}, tokens=usage(900))
    database.add("assistant", tokens=usage(400), session="child")
    assert TranscriptMark.SKIPPED in database.new_entries()
    before = database.file.read_bytes()
    assert project.json("budget", str(database.file))["total"] == 900
    assert database.file.read_bytes() == before
    database.db.execute("DROP TABLE message")
    assert "no such table: message" in project.refusal("budget", str(database.file))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("message SET data = '{'", "message m1000: it is not JSON"),
        ("part SET data = '{'", "part m1000.0: it is not JSON"),
        ("part SET data = json_set(data, '$.tool', 7)", "message m1000: it is not a record as the host writes them"),
        ("message SET data = json_remove(data, '$.tokens.cache')", "message m1000: its token counts cannot be read"),
    ],
)
def test_the_first_row_that_is_skipped_is_named(project, database, caplog, damage, words):
    for tokens in (500, 900):
        database.add("assistant", tool("a"), tokens=usage(tokens))
    database.db.execute(f"UPDATE {damage}")
    budget = project.workspace.budgets.of_transcript(session_of_file(database.file, DRAFT))
    assert (budget["skipped"], budget["total"]) == (2, 900 if damage.startswith("part") else None)
    assert [each.startswith(f"{database.file}, {words}") for each in caplog.messages] == [True]


# The user's words


@pytest.fixture
def listed(database, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", str(database.file))
    return lambda name="pruned", **fields: [each[:2] for each in hooks.read(event(name, **fields)).past_prompts()]


def test_the_turns_that_a_summary_leaves_out_are_held(database, listed):
    first = database.add("user", text("One."), text("A file.", synthetic=True))
    kept = database.add("user", text("A template.", metadata={"ctxlsCommand": {"name": "look", "arguments": "here"}}))
    database.add("user", text("An errand."), session="child")
    asked = database.add("user", {"type": "compaction", "tail_start_id": kept})
    assert listed() == [("One.", "held"), ("/look here", "held")]
    assert listed("summary") == [("One.", "gone"), ("/look here", "gone")]
    assert listed("summary", summarised=first) == [("One.", "gone"), ("/look here", "held")]
    database.add("assistant", text("In short."), summary=True, parentID=asked, finish="stop")
    assert listed() == [("One.", "gone"), ("/look here", "held")]
    database.db.execute("UPDATE part SET data = '{' WHERE message_id = ?", (asked,))
    assert listed() == []


def test_a_prompt_that_is_sent_again_after_an_overflow_is_listed_once(database, listed):
    database.add("user", text("See this."))
    asked = database.add("user", {"type": "compaction", "overflow": True})
    database.add("assistant", summary=True, parentID=asked, finish="stop")
    for _ in range(2):
        database.add("user", text("See this."))
    assert listed() == [("See this.", "gone"), ("See this.", "held")]


def test_undone_messages_take_their_place_whether_or_not_they_are_deleted_yet(database, listed):
    ids = [database.add("user", text(each)) for each in ("One.", "Two.", "Three.")]
    undone = [message("user", text("Two."), id=ids[1], created=2_000)]
    assert [hooks.read(event("message", parts=[], undone=each)).rewound for each in (undone, [])] == [True, False]
    assert listed(undone=undone) == [("One.", "held"), ("Two.", "undone"), ("Three.", "held")]
    database.db.execute("DELETE FROM message WHERE id = ?", (ids[1],))
    database.db.execute("DELETE FROM part WHERE message_id = ?", (ids[1],))
    assert listed(undone=undone) == [("One.", "held"), ("Two.", "undone"), ("Three.", "held")]


def test_answers_and_refusals_are_the_users_words(database, listed):
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Keep it."
    asked = tool("q", input={"questions": [{"question": "Which?"}] * 2}, metadata={"answers": [["A", "B"], []]})
    database.add(
        "assistant", asked | {"tool": "question"}, tool("a", status="error", error=refusal), tool("b", refusal)
    )
    database.add("assistant", tool("p", time={"compacted": 1}) | {"tool": "plan_exit"})
    assert listed("replied") == [("A, B", "held"), ("Keep it.", "held"), ("Yes", "gone")]
