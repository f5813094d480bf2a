"""This module states what a host's transcript reader must do, and finds the host whose reader can take a file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol, runtime_checkable

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.hosts import host_named, hosts_with, import_host_module
from ctxls.hosts.transcripts.entries import Entry
from ctxls.hosts.transcripts.file_encodings import one_record_per_line, read_head
from ctxls.hosts.transcripts.following import Cursor, describe_error

_HEAD_BYTES = 1_000_000
_LONGEST_TOKEN = 12  # characters: apart from a string, the longest token that a cut can break is two escapes


class TranscriptReader(Protocol):
    """A host's `transcript` module has these functions."""

    def recognises(self, head: str) -> bool:
        """Say whether this host wrote a file that starts so. Each record is on one line, and the last may be cut."""

    def read_entries(self, file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
        """Yield what is new since `cursor`, and advance it. This is cheap when nothing is new, and may raise OSError.

        `file` is the one that the hooks or the user named. An empty conversation means whichever the file holds.
        """

    def compacts_at(self, window: int) -> int | None:
        """Return the size of request at which the host compacts by default, if that is known."""


@runtime_checkable
class ShownTextReader(Protocol):
    """A `transcript` module also has this function if the host's hooks cannot see what the model got for a call."""

    def has_shown(self, file: Path, text: str) -> bool:
        """Say whether the model got all of `text` since the last compaction."""


class UnknownTranscript(CtxlsError):
    """The file can be read, but no host wrote it."""


def transcript_reader(host: str) -> TranscriptReader:
    reader: TranscriptReader = import_host_module(host, "transcript")
    return reader


def host_of_transcript(file: Path) -> str:
    """Return the name of the host that wrote the file. It is an error if that host's reader cannot begin on it."""
    try:
        host = _host_by_head(file, read_head(file, _HEAD_BYTES))
        next(transcript_reader(host).read_entries(file, DRAFT, {}), None)
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror or 'it is not a regular file'}.") from None
    return host


def host_titles() -> str:
    return ", ".join(host_named(host).title for host in hosts_with("transcript"))


def _host_by_head(file: Path, head: bytes) -> str:
    records = one_record_per_line(head).decode("utf-8-sig", errors="replace")
    for host in hosts_with("transcript"):
        if transcript_reader(host).recognises(records):
            return host
    line, cause = _first_problem(head.decode("utf-8-sig", errors="replace"), is_cut=len(head) == _HEAD_BYTES)
    raise UnknownTranscript(f"{file}:{line}: {cause}, so this is not a transcript of any of these: {host_titles()}.")


def _first_problem(head: str, *, is_cut: bool) -> tuple[int, str]:
    """Return the number of the line that shows the file to be no transcript, and the reason."""
    if not head.strip():
        return 1, "it is empty"
    start = len(head) - len(head.lstrip())
    cause = "no host begins with such a record"
    try:
        json.JSONDecoder().raw_decode(head, start)
    except json.JSONDecodeError as error:
        if not (is_cut and (error.msg.startswith("Unterminated") or error.pos >= len(head) - _LONGEST_TOKEN)):
            return error.lineno, describe_error(error)
    except (ValueError, RecursionError) as error:
        cause = describe_error(error)
    return head.count("\n", 0, start) + 1, cause
