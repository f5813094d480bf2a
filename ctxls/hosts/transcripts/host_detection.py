"""Which host wrote a transcript."""

import json
from pathlib import Path

from ctxls.base.agent_key import DRAFT
from ctxls.base.errors import CtxlsError
from ctxls.hosts import host_named, module_of, names_with
from ctxls.hosts.transcripts.file_encodings import head_of, one_per_line
from ctxls.hosts.transcripts.unreadable_records import cause_of

_HEAD_BYTES = 1_000_000
_LONGEST_TOKEN = 12  # characters of JSON, other than a string: two escapes


class NoHost(CtxlsError):
    """The file can be read, but no host wrote it."""


def host_of_transcript(file: Path) -> str:
    """It is refused unless that host's reader can begin on it."""
    try:
        host = _host_by_head(file, head_of(file, _HEAD_BYTES))
        next(module_of(host, "transcript").entries(file, DRAFT, {}), None)
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror or 'it is not a regular file'}.") from None
    return host


def host_titles() -> str:
    return ", ".join(host_named(host).title for host in names_with("transcript"))


def _host_by_head(file: Path, data: bytes) -> str:
    records = one_per_line(data).decode("utf-8-sig", errors="replace")
    for host in names_with("transcript"):
        if module_of(host, "transcript").recognises(records):
            return host
    line, cause = _first_fault(data.decode("utf-8-sig", errors="replace"), is_cut=len(data) == _HEAD_BYTES)
    raise NoHost(f"{file}:{line}: {cause}, so this is not a transcript of any of these: {host_titles()}.")


def _first_fault(head: str, *, is_cut: bool) -> tuple[int, str]:
    """The line and the cause."""
    if not head.strip():
        return 1, "it is empty"
    start = len(head) - len(head.lstrip())
    cause = "no host begins with such a record"
    try:
        json.JSONDecoder().raw_decode(head, start)
    except json.JSONDecodeError as error:
        if not (is_cut and (error.msg.startswith("Unterminated") or error.pos >= len(head) - _LONGEST_TOKEN)):
            return error.lineno, cause_of(error)
    except (ValueError, RecursionError) as error:
        cause = cause_of(error)
    return head.count("\n", 0, start) + 1, cause
