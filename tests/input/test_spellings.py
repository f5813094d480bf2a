"""However a file was saved, it gives the same result, or a message with the file, the line and the cause."""

import json

import pytest

from ctxls.base.agent_key import DRAFT
from ctxls.base.errors import CtxlsError
from ctxls.base.settings import load_settings
from ctxls.budget.transcript_tail import session_of_file
from ctxls.hosts.transcripts.loading import read_transcript
from ctxls.memory.saving import load
from tests.input.samples import RECORDS, written
from tests.support.project import REPOSITORY


def _indented(text):
    return "".join(json.dumps(json.loads(each), indent=2) + "\n" for each in text.splitlines())


SPELLINGS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last line end": str.rstrip,
    "spaces and escapes": lambda text: "".join(json.dumps(json.loads(each)) + "\n" for each in text.splitlines()),
    "indented": _indented,
    "utf-16": lambda text: text.encode("utf-16"),
    "as PowerShell saves jq's output": lambda text: _indented(text).replace("\n", "\r\n").encode("utf-16"),
}


def _budget(project, name, text):
    project.write(name, text)
    return project.workspace.budgets.of_transcript(session_of_file(project.root / name, DRAFT))


@pytest.mark.parametrize("host", RECORDS)
def test_a_transcript_gives_the_same_budget_and_messages(project, host):
    usual = _budget(project, "usual", text := written(RECORDS[host]))
    assert (usual["total"], usual["skipped"]) == (900, 0)
    for name, spell in SPELLINGS.items():
        assert _budget(project, name, spell(text)) == usual, name
        assert read_transcript(project.root / name) == read_transcript(project.root / "usual"), name


@pytest.mark.parametrize("host", [host for host, records in RECORDS.items() if len(records) > 1])
@pytest.mark.parametrize("spell", [str, _indented, SPELLINGS["utf-16"]])
def test_a_half_written_last_record_costs_no_other(project, host, spell):
    text = spell(written([*RECORDS[host], RECORDS[host][-1]]))
    assert _budget(project, "a", text[:-9]).items() >= {"total": 900, "skipped": 0}.items()
    assert read_transcript(project.root / "a").unreadable == 1


@pytest.mark.parametrize("host", [host for host, records in RECORDS.items() if len(records) > 1])
@pytest.mark.parametrize("indent", [None, 2])
def test_lines_that_were_gathered_into_an_array_are_read_alike(project, host, indent):
    gathered = _budget(project, "a", json.dumps(RECORDS[host], indent=indent))
    assert gathered == _budget(project, "b", written(RECORDS[host]))


@pytest.mark.parametrize("host", [host for host, records in RECORDS.items() if len(records) == 1])
def test_a_document_that_is_cut_short_says_so(project, caplog, host):
    text = _indented(written(RECORDS[host]))[:-20]
    assert _budget(project, "a", text)["total"] is None
    assert f"a:{text.count(chr(10)) + 1}: it is not JSON" in caplog.text
    with pytest.raises(CtxlsError, match="it is not JSON"):
        read_transcript(project.root / "a")


def test_a_fault_in_an_indented_record_is_named_by_the_line_on_which_that_begins(project, caplog):
    first, *rest = RECORDS["claude"]
    start = _indented(written([first]))
    assert _budget(project, "a", start + _indented(written(rest)).replace('"usage":', '"usage"', 1))["skipped"]
    assert f"a:{start.count(chr(10)) + 1}: it is not JSON" in caplog.text


@pytest.mark.parametrize(
    ("host", "old", "new", "words"),
    [
        ("claude", '"usage":{', '"usage":{,', "a:2: it is not JSON (expecting property name"),
        ("claude", "\n", "\r", "a:1: it is not JSON (extra data"),
        ("gemini", '"name":"read_file","args"', '"args"', "a:3: it is not a record as the host writes them"),
        ("miniswe", "]}", "],\n}", ": it is not JSON"),
    ],
)
def test_the_first_record_that_is_skipped_is_named(project, caplog, host, old, new, words):
    assert _budget(project, "a", written(RECORDS[host]).replace(old, new))["skipped"]
    assert [words in each for each in caplog.messages] == [True]


def test_a_replay_names_it_too(project, caplog):
    project.write("a", written(RECORDS["claude"]) + "\n// mine\n")
    assert read_transcript(project.root / "a").unreadable == 1
    assert "a:7: it is not JSON" in caplog.text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("maxFileBytes = 9", "unknown setting 'maxFileBytes'. Did you mean max_file_bytes?"),
        ("[ctxls]", "unknown setting 'ctxls'. Settings stand at the top of the file"),
        ('  "keep_days" = "30"', "keep_days must be a whole number"),
        ('encoding = "hex"', "encoding must be the name of an encoding"),
        ("model = 'caf\udce9'", "it is not UTF-8"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(project, line, words):
    project.write(".ctxls.toml", f"# keep_days = 1\r\n\r\n{line}\r\n".encode(errors="surrogateescape"))
    with pytest.raises(CtxlsError) as refusal:
        load_settings(project.root)
    assert f".ctxls.toml:3: {words}" in str(refusal.value)


def test_a_saved_conversation_is_the_same_or_its_bad_field_is_named(project):
    original = REPOSITORY / "tests/state/formats/1/conversation.json"
    data = json.loads(original.read_bytes())
    project.write("a", "\ufeff" + json.dumps(data, indent=2).replace("\n", "\r\n"))
    assert load(project.root / "a") == load(original)
    del data["state"]["messages"][0]["role"]
    project.write("a", json.dumps(data))
    with pytest.raises(CtxlsError, match=r"missing @ \$\.state\.messages\[0\]\.role"):
        load(project.root / "a")
