"""A file that is no transcript is refused with its line and the cause."""

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.hosts import hosts_with
from ctxls.hosts.transcripts.loading import read_transcript
from ctxls.hosts.transcripts.reader_lookup import host_of_transcript

BROKEN_DOCUMENT = '{\n  "messages": [\n    {"role": "user"}\n    {"role": "user"},\n  ]\n}'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "1: it is empty"),
        ('\n// mine\n{"type": "session_meta"}\n', "2: it is not JSON (expecting value at column 1)"),
        (BROKEN_DOCUMENT, "4: it is not JSON (expecting ',' delimiter at column 5)"),
        ('{"role": "us', "1: it is not JSON (unterminated string"),
        ('\ufeff\r\n{"role": "user"}\r\n{"role": "user"}', "2: no host begins with such a record"),
        ('["' + "long" * 300_000 + '"]', "1: no host begins with such a record"),
        ("[" + "true, " * 200_000 + "true]", "1: no host begins with such a record"),
        ("[" * 900_000, "1: it is nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_no_host_wrote(tmp_path, text, words):
    (file := tmp_path / "a").write_bytes(text.encode())
    with pytest.raises(CtxlsError) as refusal:
        host_of_transcript(file)
    assert str(refusal.value).startswith(f"{file}:{words}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BROKEN_DOCUMENT.replace('{"role": "user"}\n', "7\n"), "4: it is not JSON (expecting ',' delimiter"),
        ('{"type": "session_meta"}\n{"type": "turn_context"}\n', " it holds no messages"),
        ('{"type": "summary"}\n{"role": "user",\n', "2: it is not JSON"),
    ],
)
def test_a_file_that_cannot_be_replayed(tmp_path, text, words):
    (file := tmp_path / "a").write_text(text)
    with pytest.raises(CtxlsError) as refusal:
        read_transcript(file)
    assert str(refusal.value).startswith(f"{file}:{words}")


def test_no_caller_can_change_the_hosts_for_the_next():
    hosts = hosts_with("transcript")
    hosts += ("mine",)
    assert "mine" not in hosts_with("transcript")
