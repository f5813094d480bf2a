"""Seeded: whatever is read, the outcome is an answer or a CtxlsError, and a fair share of the outcomes are answers.

FUZZ_ROUNDS=30 makes the run 30 times as long.
"""

import json
import os
import random
import sqlite3
from contextlib import closing
from copy import deepcopy
from functools import partial

import pytest

from ctxls.base import secrets
from ctxls.base.agent_key import DRAFT
from ctxls.base.errors import CtxlsError
from ctxls.base.settings import Settings, load_settings
from ctxls.budget.transcript_tail import session_of_file
from ctxls.memory.replay.runner import open_replay
from ctxls.memory.saving import load
from ctxls.task.prompts.from_message import prompt_from
from ctxls.tools.calling.registry import TOOLS
from ctxls.tools.calling.tool import Caller
from tests.input.samples import RECORDS, written
from tests.support.project import REPOSITORY

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1))
ODD = [None, True, 0, -1, 2.0, 1.5, 10**30, 10**400, float("inf"), float("nan"), "", "x", "\0", "\ud800", "0001-01-01"]
ODD += [[], [None], [[]], ["x"], {}, {"a": {}}, [{}]]
PIECES = [
    *"Cart total shop cart.py shop/cart.py README.md tests @changes HEAD main never must don't 不要 必须 .env".split(),
    *". .. ... / \\ : :: # #L -> - -- ( ) () (* [ ] * ? ! ` ``` ' \" , ; | && $ = < > ~ ^ @ { } % _ 0 1 9 ² ٣".split(),
    *(" ", " ", "\n", "\r", "\t", "\0", "\ud800", "\u2028", "é", "İ", "😀", "9" * 30, "a" * 300, "- ", "1. "),
    *('File "shop/cart.py", line ', "at total (", "Traceback", "https://", "<!--", "-->", " AND ", "NEAR("),
]


def _places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from _places(inner)


def damaged(sample, count):
    """Copies in which one value is missing, or is of a kind that nobody expects."""
    chance = random.Random(0)
    for _ in range(count * ROUNDS):
        holder, key = chance.choice(list(_places(copy := deepcopy(sample))))
        if chance.random() < 0.1:
            del holder[key]
        else:
            holder[key] = chance.choice(ODD)
        yield copy


def texts(count, most=6):
    chance = random.Random(0)
    return ("".join(chance.choices(PIECES, k=chance.randint(1, most))) for _ in range(count * ROUNDS))


def survives(read, inputs, least_answered=0.75):
    """No input crashes, and at least that share is answered: a refusal exercises nothing behind the first check."""
    crashes, refusals, answered = {}, [], 0
    for each in inputs:
        try:
            read(each)
        except CtxlsError as error:
            refusals.append(str(error))
        except Exception as error:
            crashes.setdefault(repr(error)[:60], each)
        else:
            answered += 1
    assert not crashes
    assert answered, f"No input was answered: {refusals[:3]}"
    assert answered >= least_answered * (answered + len(refusals)), f"Only {answered} were answered: {refusals[:3]}"


@pytest.mark.parametrize(
    "outcomes", [[], [CtxlsError("No.")] * 3, [None, CtxlsError("No.")], [None] * 9 + [KeyError()]]
)
def test_the_fuzzer_fails_on_no_input_on_too_many_refusals_and_on_a_crash(outcomes):
    def read(outcome):
        if outcome:
            raise outcome

    with pytest.raises(AssertionError):
        survives(read, outcomes)


def _write(file, records):
    file.write_bytes(written(records).encode(errors="backslashreplace"))
    return file


def _show_budget(workspace, file):
    figures = workspace.budgets.of_transcript(session_of_file(file, DRAFT))
    json.dumps(figures, allow_nan=False)
    assert isinstance(figures["model"], str | None)
    assert all(isinstance(figures[name], int | None) for name in ("total", "window", "cached"))
    return figures


@pytest.mark.parametrize("host", RECORDS)
def test_transcripts(host, project, tmp_path):
    names = (tmp_path / f"{number}.jsonl" for number in range(10**9))
    assert _show_budget(project.workspace, _write(next(names), RECORDS[host]))["total"] == 900
    survives(lambda each: _show_budget(project.workspace, _write(next(names), each)), damaged(RECORDS[host], 100))


def test_opencodes_database(project, tmp_path):
    state = {"status": "completed", "input": {"command": "ls"}, "output": "ok", "time": {"compacted": 1}}
    tokens = {"input": 870, "cache": {"read": 20, "write": 10}}
    sample = [
        [{"role": "user"}, {"type": "text", "text": "Go."}],
        [
            {"role": "assistant", "time": {"completed": 1}, "tokens": tokens, "modelID": "m"},
            {"type": "tool", "tool": "bash", "callID": "c", "state": state},
        ],
    ]
    names = (tmp_path / f"{number}.db" for number in range(10**9))

    def show(messages):
        with closing(sqlite3.connect(file := next(names))) as db, db:
            db.executescript("""PRAGMA synchronous = OFF;
                CREATE TABLE session AS SELECT 's' id, NULL parent_id, 0 time_updated;
                CREATE TABLE message (id, session_id, time_created, data);
                CREATE TABLE part (id, session_id, message_id, time_created, time_updated, data)""")
            for at, rows in enumerate(messages):
                info, *parts = map(json.dumps, rows if rows and isinstance(rows, list) else [rows])
                db.execute("INSERT INTO message VALUES (?, 's', ?, ?)", (str(at), at, info))
                db.executemany("INSERT INTO part VALUES ('p', 's', ?, 0, 0, ?)", [(str(at), each) for each in parts])
        return _show_budget(project.workspace, file)

    assert show(sample)["total"] == 900
    survives(show, damaged(sample, 100))


@pytest.mark.parametrize("host", RECORDS)
def test_replays(host, project, tmp_path):
    def replay(records):
        workspace, file = project.workspace, _write(tmp_path / "a.jsonl", records)
        with open_replay(file, 48_000, workspace.settings(), workspace.vocabulary.counter()) as replaying:
            replaying.score(len, lambda done: None)

    survives(replay, damaged(RECORDS[host], 25), 0.3)


def test_saved_conversations(tmp_path):
    sample = json.loads((REPOSITORY / "tests/state/formats/1/conversation.json").read_text())
    survives(lambda each: load(_write(tmp_path / "saved.json", [each])), damaged(sample, 10), 0.3)


def test_settings(project):
    values = ["0", "1", "10" * 40, "9" * 5000, "0x" + "f" * 5000, "nan", "-inf", "1979-05-27", "{a = 1}", "[1]", "[[]]"]
    values += ['"hex"', '"undefined"', r'"\u0000"', '""', "true", '["!"]', r"['\']", '["[z-a]"]']

    def read(line):
        project.write(".ctxls.toml", line)
        load_settings(project.root)

    names = ("exclude", "keep_days", "encoding", "ceiling_share")
    survives(read, (f"{name} = {each}" for name in names for each in values), 0.04)
    survives(lambda text: read(text.encode(errors="surrogatepass")), texts(200), 0.01)
    # Values of the right type get past the first check, to those of each setting.
    chance, words = (
        random.Random(0),
        [json.dumps(each, ensure_ascii=False) for each in texts(40) if "\ud800" not in each],
    )
    of_type = {bool: ["true", "false"], int: ["0", "1", "7", "5000", "999999999"], float: ["0.0", "0.01", "0.5", "1.0"]}
    of_type |= {str: words, tuple: [f"[{each}]" for each in words], type(None): [*words[:5], "1", "200000"]}
    typed = {name: of_type.get(type(usual), words) for name, usual in Settings()._asdict().items()}
    survives(read, (f"{name} = {chance.choice(each)}" for name, each in [*typed.items()] * 4 * ROUNDS), 0.4)


def test_scopes(shop):
    survives(shop.pack, [*texts(80), "\ud800..main"], 0.02)
    chance = random.Random(0)
    starts = ["Cart", "Cart.total", "shop/cart.py", "shop", "README.md", "@changes"]
    ends = ["", " ", "()", ":1", ":2-5", ":9-2", ":0", ":" + "9" * 30, "#L3", "::total", "/", "\n", ":٣", ":²"]
    survives(shop.pack, (chance.choice(starts) + chance.choice(ends) for _ in range(40 * ROUNDS)), 0.3)


def test_search_queries(shop):
    caller = Caller.through_mcp(DRAFT, "")
    survives(lambda text: shop.workspace.tools.call("search_code", {"query": text}, caller), texts(50, 12))


@pytest.mark.parametrize("name", TOOLS)
def test_tool_arguments(shop, name):
    ref, caller = shop.workspace.outputs.put("line\n" * 9), Caller.through_mcp(DRAFT, "")
    usual = {"path": "shop/cart.py", "ref": ref, "mode": "scoped", "phase": "plan", "offset": 1}
    of_type = {"string": "Cart", "integer": 500, "number": 1, "boolean": True, "array": ["a"], "object": {}}
    schema, call = TOOLS[name].schema, partial(shop.workspace.tools.call, name, caller=caller)
    sample = {
        key: usual.get(key, each["enum"][0] if "enum" in each else of_type[each["type"]])
        for key, each in schema["properties"].items()
    }
    survives(call, [sample, *damaged(sample, 15)], 0)  # the schema refuses nearly all of these
    if sample.keys() - set(schema.get("required", ())):
        survives(call, _well_typed(sample, 20), 0.3)
    elif sample:  # each copy spoils a required argument, so all may be rightly refused
        survives(call, [sample, *_well_typed(sample, 20)], 0)


def _well_typed(sample, count):
    """Copies in which one value is odd but of its own type, so that the schema lets it through to the tool."""
    chance, words = random.Random(0), list(texts(count))
    odd = {str: words, int: [1, 2, 99, 10**6, 2**53], bool: [False], list: [[], *([each, each] for each in words)]}
    odd[dict] = [{each: each} for each in words]
    for key in chance.choices(list(sample), k=count * ROUNDS):
        yield sample | {key: chance.choice(odd[type(sample[key])])}


def test_constraint_detection():
    def detect(text):
        if prompt := prompt_from(text, 1, lambda whole: "ref:0"):
            typed = secrets.mask_typed(text).encode(errors="replace").decode()
            assert all(rule and rule in typed for rule in prompt.rules)

    survives(detect, texts(1000, 25))


@pytest.mark.parametrize("name", ["secret_named_in", "secret_quoted_in", "mask_typed", "program_of"])
def test_commands(name):
    survives(getattr(secrets, name), texts(1000, 15))
