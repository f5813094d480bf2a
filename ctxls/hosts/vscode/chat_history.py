"""What happens to a chat's history between hooks: compactions, and turns that the user takes back.

VS Code keeps three records. The *transcript*, which hooks name, has every prompt at once, but neither of those. The
*saved chat* has both, up to a minute late. The *output log* tells of a summary at once.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.storage import state_home
from ctxls.hosts.events import PastPrompt
from ctxls.hosts.fields import mapping, string
from ctxls.hosts.hooking.bounded_reads import all_records, last_records
from ctxls.hosts.vscode.hook_notes import tag_of
from ctxls.hosts.vscode.output_log import Summary, summaries_since
from ctxls.hosts.vscode.undone_turns import Fate, fates, fingerprint, saved_chat

_ABANDONED_SECONDS = 30 * 86_400
_SAVED_SECONDS = 90  # within which the desktop saves its chats
_START_SECONDS = 5  # within which a summary in the background starts after a record of its chat
_TAIL_BYTES = 2_000_000
_COMPARED_CHARACTERS = 500
_LEAST_LIKENESS = 0.75  # of a prompt and its edit
_MOST_RETRIES = 2  # in a row. One who sends the same words more often is just saying "continue"


class News(NamedTuple):
    """As in `Event`."""

    compacted_at: float
    undone_since: float
    rewound: bool


class _Known:
    """What one hook leaves for the next, as JSON. It holds no text of the user's."""

    def __init__(self) -> None:
        self.fingerprints: list[int] = []  # of the main agent's prompts
        self.times: list[float] = []
        self.fates: list[Fate] = []
        self.suspected: list[int] = []  # the places of those that the next prompt seemed to replace
        self.alike = 0  # how many of the newest resemble the one before
        self.compacted_at = 0.0
        self.saved_version: list[int] = []  # the saved chat's size, and its time in nanoseconds
        self.cursor: dict[str, Any] = {}  # in the saved chat


class ChatHistory:
    def __init__(self, conversation: str, transcript: str) -> None:
        self._conversation = conversation
        self._transcript = Path(transcript)
        self._saved = saved_chat(self._transcript)
        self._file = state_home() / "vscode-chats" / tag_of(conversation)
        self._known = _Known()
        self._stored = ""
        with suppress(OSError, ValueError, TypeError, KeyError):
            self._stored = self._file.read_text(encoding="ascii")
            stored = json.loads(self._stored)
            if all(type(stored[name]) is type(value) for name, value in vars(self._known).items()):
                vars(self._known).update(stored)
        self._past = len(self._known.times)

    def look(self, prompt: str | None) -> News:
        """Return what is new. `prompt` is given if it begins a turn now."""
        known, before = self._known, list(self._known.fates)
        undone: list[int] = []
        if known.times:
            self._read_output_log(at_prompt=prompt is not None)
        if prompt is not None:
            undone += self._hear(prompt)
        if self._read_saved_chat() or prompt is not None:
            self._compare()
        changed = [at for at, fate in enumerate(before) if known.fates[at] != fate]
        undone += [at for at in changed if known.fates[at] == "undone" and at not in known.suspected]
        self._store()
        return News(known.compacted_at, known.times[min(undone)] if undone else 0, bool(changed))

    def past_prompts(self) -> list[PastPrompt]:
        """None is sure to be held, as a summary may take the place of any turn."""
        known, texts = self._known, self._texts()
        past = zip(known.fingerprints[: self._past], known.fates, strict=False)
        return [PastPrompt(texts[each], "gone" if fate == "kept" else "undone") for each, fate in past if each in texts]

    def _texts(self) -> dict[int, str]:
        """Return the transcript's prompts by their fingerprints. Those of sub-agents are among them."""
        texts = (string(mapping(each, "data"), "content") for each in all_records(self._transcript, "user.message"))
        return {fingerprint(each): each for each in texts if each}

    # Compactions

    def _read_output_log(self, *, at_prompt: bool) -> None:
        known = self._known
        for summary in summaries_since(max(known.times[-1], known.compacted_at), self._transcript):
            if (at_prompt or summary.background_start) and self._may_be_own(summary):
                known.compacted_at = max(known.compacted_at, summary.time)

    def _may_be_own(self, summary: Summary) -> bool:
        """In doubt it is, since that costs only one retelling."""
        from ctxls.hosts.transcripts.following import seconds_of

        records = last_records(self._transcript, _TAIL_BYTES, "timestamp")
        times = (seconds_of(each.get("timestamp")) for each in records if each.get("type") != "user.message")
        if start := summary.background_start:
            return any(start - _START_SECONDS < each < start + 1 for each in times)
        if summary.time < next(times, 0):  # it came within a turn, where a hook tells of this chat's own
            return False
        # Later on, the saved chat says whose `/compact` it was. A remote window saves its chats out of reach.
        if time.time() - summary.time < _SAVED_SECONDS:
            return True
        return not self._chats_saved_since(summary.time) or self._has_fork_saved_since(summary.time)

    # The saved chat

    def _read_saved_chat(self) -> bool:
        """Return whether it had changed."""
        known = self._known
        try:
            status = self._saved.stat()
            if known.saved_version == [status.st_size, status.st_mtime_ns]:
                return False
            from ctxls.base.agent_key import DRAFT
            from ctxls.hosts.entries import Compaction
            from ctxls.hosts.vscode.transcript import entries

            for entry in entries(self._saved, DRAFT, known.cursor):
                if isinstance(entry, Compaction):
                    known.compacted_at = max(known.compacted_at, entry.time)
        except (OSError, ValueError, CtxlsError):
            return False
        known.saved_version = [status.st_size, status.st_mtime_ns]
        return True

    def _chats_saved_since(self, moment: float) -> list[Path]:
        found = []
        for file in self._saved.parent.glob("*.jsonl"):
            with suppress(OSError):
                if file.stat().st_mtime > moment:
                    found.append(file)
        return found

    def _has_fork_saved_since(self, moment: float) -> bool:
        """A fork is saved as a chat of its own, but its turns keep the original's id, and so do its hooks."""
        others = (each for each in self._chats_saved_since(moment) if each != self._saved)
        return any(next(all_records(each, self._conversation), None) for each in others)

    # Turns that were taken back

    def _hear(self, prompt: str) -> list[int]:
        """Note a new prompt, and return the place of the last one if this seems to be its Retry or its edit.

        Neither shows until the chat is saved, which is too late for this request.
        """
        known = self._known
        known.alike = known.alike + 1 if self._past and self._resembles_last(prompt) else 0
        known.fingerprints.append(fingerprint(prompt))
        known.times.append(time.time())
        known.fates.append("kept")
        if not 0 < known.alike <= _MOST_RETRIES:
            return []
        known.suspected.append(self._past - 1)
        return [self._past - 1]

    def _resembles_last(self, prompt: str) -> bool:
        from difflib import SequenceMatcher

        last = self._texts().get(self._known.fingerprints[-1], "")
        old, new = last.strip()[:_COMPARED_CHARACTERS], prompt.strip()[:_COMPARED_CHARACTERS]
        if not old:
            return False
        return new.startswith(old) or SequenceMatcher(None, old, new, autojunk=False).ratio() >= _LEAST_LIKENESS

    def _compare(self) -> None:
        known = self._known
        if not known.saved_version or "fault" in known.cursor:  # a turn that could not be read is not undone
            return
        from ctxls.hosts.vscode.transcript import saved_prompts

        # A turn may be saved just before its hook runs. The ones after that cannot be in the file.
        saveable = 1 + sum(each * 1e9 <= known.saved_version[1] for each in known.times)
        now = fates(known.fingerprints[:saveable], saved_prompts(known.cursor)) + known.fates[saveable:]
        undone = [at for at, fate in enumerate(now) if fate == "undone" != known.fates[at]]
        if undone and self._has_fork_saved_since(known.times[undone[0]]):  # they may be the fork's
            now = [known.fates[at] if at in undone else fate for at, fate in enumerate(now)]
        known.fates = now

    def _store(self) -> None:
        """If that fails, the next hook finds the same news again."""
        text = json.dumps(vars(self._known))
        if text == self._stored:
            return
        with suppress(OSError):
            for folder in (self._file.parent.parent, self._file.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self._file.with_suffix(f".{os.getpid()}")
            draft.write_text(text, encoding="ascii")
            draft.replace(self._file)
            for other in () if self._stored else self._file.parent.iterdir():
                if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    other.unlink()
