"""This module finds out what happened to a chat between hooks: compactions, and turns that the user took back.

VS Code keeps three records. The *transcript*, which hooks name, has every prompt at once, but neither of those. The
*saved chat* has both, up to a minute late. The *output log* shows a summary at once.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ctxls.base.errors import CtxlsError
from ctxls.base.storage import state_home
from ctxls.hosts.hooking.bounded_reads import all_records, last_records, modified_files
from ctxls.hosts.hooking.events import HookEvent, PastPrompt
from ctxls.hosts.json_fields import get_str, parse_time
from ctxls.hosts.vscode.output_log import LoggedSummary, summaries_since
from ctxls.hosts.vscode.turn_markers import short_hash
from ctxls.hosts.vscode.undone_turns import TurnState, fingerprint, saved_chat_file, turn_states

_ABANDONED_SECONDS = 30 * 86_400
_SAVED_SECONDS = 90  # the desktop saves its chats within this time
_START_SECONDS = 5  # a summary in the background starts within this time after a record of its chat
_TAIL_BYTES = 2_000_000
_COMPARED_CHARACTERS = 500
_LEAST_LIKENESS = 0.75  # a prompt and its edit are at least this similar
_MOST_RETRIES = 2  # a user who sends the same words more often in a row is just saying "continue"


class _StoredChatState:
    """One hook stores this for the next, with the attributes' names as JSON keys. It holds no text of the user's."""

    def __init__(self) -> None:
        self.fingerprints: list[int] = []  # one for each of the main agent's prompts
        self.times: list[float] = []
        self.fates: list[TurnState] = []
        self.suspected: list[int] = []  # the indexes of the prompts that the next one seemed to replace
        self.alike = 0  # how many of the newest prompts resemble the one before them
        self.compacted_at = 0.0
        self.saved_version: list[int] = []  # the saved chat's size, and its time in nanoseconds
        self.cursor: dict[str, Any] = {}  # the position in the saved chat


class ChatHistory:
    def __init__(self, conversation: str, transcript: str) -> None:
        self._conversation = conversation
        self._transcript = Path(transcript)
        self._saved = saved_chat_file(self._transcript)
        self._file = state_home() / "vscode-chats" / short_hash(conversation)
        self._state = _StoredChatState()
        self._stored = ""
        with suppress(OSError, ValueError, TypeError, KeyError):
            self._stored = self._file.read_text(encoding="ascii")
            stored = json.loads(self._stored)
            if all(type(stored[name]) is type(value) for name, value in vars(self._state).items()):
                vars(self._state).update(stored)
        self._earlier_count = len(self._state.times)

    def add_changes(self, event: HookEvent, prompt: str | None = None) -> HookEvent:
        """Return the event with what has changed since the last hook. `prompt` is given if it begins a turn now."""
        state, before = self._state, list(self._state.fates)
        undone: list[int] = []
        if state.times:
            self._read_output_log(at_prompt=prompt is not None)
        if prompt is not None:
            undone += self._add_prompt(prompt)
        if self._read_saved_chat() or prompt is not None:
            self._compare_with_saved_chat()
        changed = [at for at, fate in enumerate(before) if state.fates[at] != fate]
        undone += [at for at in changed if state.fates[at] == "undone" and at not in state.suspected]
        self._store()
        event = event._replace(compacted_at=state.compacted_at, rewound=bool(changed), past_prompts=self._past_prompts)
        return event._replace(undone_since=state.times[min(undone)]) if undone else event

    def _past_prompts(self) -> list[PastPrompt]:
        """Return the earlier prompts. None counts as held, as a summary may have replaced any turn."""
        state, texts = self._state, self._prompt_texts()
        past = zip(state.fingerprints[: self._earlier_count], state.fates, strict=False)
        return [PastPrompt(texts[each], "gone" if fate == "kept" else "undone") for each, fate in past if each in texts]

    def _prompt_texts(self) -> dict[int, str]:
        """Return the transcript's prompts by their fingerprints. Those of sub-agents are among them."""
        texts = (get_str(each.get("data"), "content") for each in all_records(self._transcript, "user.message"))
        return {fingerprint(each): each for each in texts if each}

    # Compactions

    def _read_output_log(self, *, at_prompt: bool) -> None:
        state = self._state
        for summary in summaries_since(max(state.times[-1], state.compacted_at), self._transcript):
            if (at_prompt or summary.background_start) and self._may_be_this_chats(summary):
                state.compacted_at = max(state.compacted_at, summary.time)

    def _may_be_this_chats(self, summary: LoggedSummary) -> bool:
        """Say whether a logged summary may be this chat's. A wrong yes costs only one needless recap."""
        records = last_records(self._transcript, _TAIL_BYTES, "timestamp")
        times = (parse_time(each.get("timestamp")) for each in records if each.get("type") != "user.message")
        if start := summary.background_start:
            return any(start - _START_SECONDS < each < start + 1 for each in times)
        if summary.time < next(times, 0):  # it came within a turn, where a hook reports this chat's own
            return False
        # Later on, the saved chat says whose `/compact` it was. A remote window saves its chats out of reach.
        if time.time() - summary.time < _SAVED_SECONDS:
            return True
        return not self._chats_saved_since(summary.time) or self._has_fork_saved_since(summary.time)

    # The saved chat

    def _read_saved_chat(self) -> bool:
        """Read what is new in the saved chat, and return whether there was any."""
        state = self._state
        try:
            status = self._saved.stat()
            if state.saved_version == [status.st_size, status.st_mtime_ns]:
                return False
            from ctxls.base.agent_key import DRAFT
            from ctxls.hosts.transcripts.entries import Compaction
            from ctxls.hosts.vscode.transcript import read_entries

            for entry in read_entries(self._saved, DRAFT, state.cursor):
                if isinstance(entry, Compaction):
                    state.compacted_at = max(state.compacted_at, entry.time)
        except (OSError, ValueError, CtxlsError):
            return False
        state.saved_version = [status.st_size, status.st_mtime_ns]
        return True

    def _chats_saved_since(self, moment: float) -> list[Path]:
        return modified_files(self._saved.parent, "*.jsonl", moment)

    def _has_fork_saved_since(self, moment: float) -> bool:
        """A fork is saved as a chat of its own, but its turns keep the original's id, and so do its hooks."""
        others = (each for each in self._chats_saved_since(moment) if each != self._saved)
        return any(next(all_records(each, self._conversation), None) for each in others)

    # Turns that were taken back

    def _add_prompt(self, prompt: str) -> list[int]:
        """Note a new prompt, and return the index of the last one if this seems to be its Retry or its edit.

        Neither shows until the chat is saved, which is too late for this request.
        """
        state = self._state
        state.alike = state.alike + 1 if self._earlier_count and self._resembles_last(prompt) else 0
        state.fingerprints.append(fingerprint(prompt))
        state.times.append(time.time())
        state.fates.append("kept")
        if not 0 < state.alike <= _MOST_RETRIES:
            return []
        state.suspected.append(self._earlier_count - 1)
        return [self._earlier_count - 1]

    def _resembles_last(self, prompt: str) -> bool:
        from difflib import SequenceMatcher

        last = self._prompt_texts().get(self._state.fingerprints[-1], "")
        old, new = last.strip()[:_COMPARED_CHARACTERS], prompt.strip()[:_COMPARED_CHARACTERS]
        if not old:
            return False
        return new.startswith(old) or SequenceMatcher(None, old, new, autojunk=False).ratio() >= _LEAST_LIKENESS

    def _compare_with_saved_chat(self) -> None:
        state = self._state
        if not state.saved_version or "fault" in state.cursor:  # a turn that could not be read is not undone
            return
        from ctxls.hosts.vscode.transcript import saved_prompts

        # A turn may be saved just before its hook runs. The ones after that cannot be in the file.
        saveable = 1 + sum(each * 1e9 <= state.saved_version[1] for each in state.times)
        now = turn_states(state.fingerprints[:saveable], saved_prompts(state.cursor)) + state.fates[saveable:]
        undone = [at for at, fate in enumerate(now) if fate == "undone" and state.fates[at] != "undone"]
        if undone and self._has_fork_saved_since(state.times[undone[0]]):  # they may be the fork's
            now = [state.fates[at] if at in undone else fate for at, fate in enumerate(now)]
        state.fates = now

    def _store(self) -> None:
        """Store the state for the next hook. If that fails, the next hook finds the same changes again."""
        text = json.dumps(vars(self._state))
        if text == self._stored:
            return
        with suppress(OSError):
            for folder in (self._file.parent.parent, self._file.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self._file.with_suffix(f".{os.getpid()}")
            draft.write_text(text, encoding="ascii")
            draft.replace(self._file)
            if not self._stored:  # each new chat removes the files of abandoned ones
                for other in self._file.parent.iterdir():
                    if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                        other.unlink()
