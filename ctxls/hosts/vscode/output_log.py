"""Copilot Chat's output log, which tells of a summary as soon as the model has written it.

No hook fires for `/compact` or for a compaction in the background, and the desktop saves a chat only once a minute.
The log is one window's, and names no chat. So a line is matched to a chat by its time.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy

_LOGS = (  # of a server and of the desktop, within the folder of the user's data
    "logs/*/exthost*/GitHub.copilot-chat/GitHub Copilot Chat.log",
    "logs/*/window*/exthost/GitHub.copilot-chat/GitHub Copilot Chat.log",
)
_HOOKS_LOG = "GitHub Copilot Chat Hooks.log"
_DATA_FOLDER = 5  # among the parents of DATA/User/workspaceStorage/ID/GitHub.copilot-chat/transcripts/CHAT.jsonl
_TAIL_BYTES = 256_000
_SUMMARY = lazy(
    r"(?P<time>[-\d]{10} [:.\d]{12}) \[info\] (?:"
    r"\[ConversationHistorySummarizer\] \[\w+\] Summarization usage:"
    r"|ccreq:\S+ \| success \| [^|]+ \| (?P<milliseconds>\d{1,9})ms \| \[summarizeConversationHistory\])"
)


class Summary(NamedTuple):
    time: float
    background_start: float | None  # None for one that the chat waited for


def summaries_since(moment: float, transcript: Path) -> Iterator[Summary]:
    """Yield those that were written for any chat in the window of that transcript's chat."""
    if len(transcript.parents) <= _DATA_FOLDER:
        return
    for pattern in _LOGS:
        for log in transcript.parents[_DATA_FOLDER].glob(pattern):
            with suppress(OSError):
                found = _summaries_in(log, moment) if log.stat().st_mtime > moment else []
                if found and transcript.stem.encode() in log.with_name(_HOOKS_LOG).read_bytes():
                    yield from found


def _summaries_in(log: Path, moment: float) -> list[Summary]:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - _TAIL_BYTES))
        tail = stream.read()
    if b"ConversationHistory" not in tail:
        return []
    from ctxls.hosts.transcripts.following import seconds_of

    found = []
    for line in filter(None, map(_SUMMARY.match, tail.decode(errors="replace").split("\n"))):
        if (time := seconds_of(line["time"])) > moment:  # the log is in local time
            found.append(Summary(time, time - int(line["milliseconds"]) / 1000 if line["milliseconds"] else None))
    return found
