"""This module finds compactions in Copilot Chat's output log, which shows a summary as soon as it is written.

No hook fires for `/compact` or for a compaction in the background, and the desktop saves a chat only once a minute.
The log is one window's, and names no chat. So a line is matched to a chat by its time.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy
from ctxls.hosts.hooking.bounded_reads import modified_files, read_bytes
from ctxls.hosts.json_fields import parse_time

_LOGS = (  # where a server and the desktop keep the log, within the folder of the user's data
    "logs/*/exthost*/GitHub.copilot-chat/GitHub Copilot Chat.log",
    "logs/*/window*/exthost/GitHub.copilot-chat/GitHub Copilot Chat.log",
)
_HOOKS_LOG = "GitHub Copilot Chat Hooks.log"
_DATA_FOLDER = 5  # a transcript is in DATA/User/workspaceStorage/ID/GitHub.copilot-chat/transcripts
_TAIL_BYTES = 256_000
_SUMMARY_LINE = lazy(
    r"(?P<time>[-\d]{10} [:.\d]{12}) \[info\] (?:"
    r"\[ConversationHistorySummarizer\] \[\w+\] Summarization usage:"
    r"|ccreq:\S+ \| success \| [^|]+ \| (?P<milliseconds>\d{1,9})ms \| \[summarizeConversationHistory\])"
)


class LoggedSummary(NamedTuple):
    time: float
    background_start: float | None  # None for one that the chat waited for


def summaries_since(moment: float, transcript: Path) -> Iterator[LoggedSummary]:
    """Yield the summaries that were written for any chat in the window of that transcript's chat."""
    if len(transcript.parents) <= _DATA_FOLDER:
        return
    for pattern in _LOGS:
        for log in modified_files(transcript.parents[_DATA_FOLDER], pattern, moment):
            found = [each for each in _summaries_in(log) if each.time > moment]
            with suppress(OSError):
                if found and transcript.stem.encode() in log.with_name(_HOOKS_LOG).read_bytes():
                    yield from found


def _summaries_in(log: Path) -> Iterator[LoggedSummary]:
    if b"ConversationHistory" in (tail := read_bytes(log, _TAIL_BYTES)):
        for line in filter(None, map(_SUMMARY_LINE.match, tail.decode(errors="replace").split("\n"))):
            time = parse_time(line["time"])  # the log is in local time
            yield LoggedSummary(time, time - int(line["milliseconds"]) / 1000 if line["milliseconds"] else None)
