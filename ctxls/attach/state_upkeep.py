"""Keeps a workspace's stored state within its limits, and erases it on request."""

import logging
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ctxls.activity.sessions import Sessions
from ctxls.attach.history_views import HistoryCache, prune_history_caches
from ctxls.attach.prompt_spool import PromptSpool
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.settings import Settings
from ctxls.budget.timeline import Timeline
from ctxls.outputs.store import OutputStore
from ctxls.task.notes import NoteStore
from ctxls.task.store import TaskStore

log = logging.getLogger(__name__)

_HOUR, _DAY = 3_600, 86_400
_LIVE_DAYS = 7  # a conversation counts as live for so long after its last event
_MOST_EVENTS = 200_000
_DISPOSABLE = ("index-", "live-", "sessions-")


@dataclass
class Upkeep:
    folder: Callable[[], Path]
    settings: Callable[[], Settings]
    sessions: Sessions
    timeline: Timeline
    tasks: TaskStore
    notes: NoteStore
    outputs: OutputStore
    _next_check: float = 0

    def prune(self) -> None:
        """Remove old state, but never a task, a constraint or a note, nor what a live conversation or a note refers to.

        Ages are counted back from the workspace's latest event, so that a clock that has jumped ahead expires nothing.
        """
        settings, spans = self.settings(), self.timeline.spans()
        for each in self.sessions.all():
            first, last = spans.get(each.agent_key.main, (each.seen, each.seen))
            spans[each.agent_key.main] = min(first, each.seen), max(last, each.seen)
        now = min(time.time(), max((last for _, last in spans.values()), default=time.time()))
        before, recent = now - settings.keep_days * _DAY, now - min(_LIVE_DAYS, settings.keep_days) * _DAY
        live = {agent_key for agent_key, (_, last) in spans.items() if last >= recent and agent_key.conversation}
        live_since = min((spans[each][0] - 60 for each in live), default=now - _HOUR)
        refs_in_notes = [note.reference for note in self.notes.all() if note.reference.startswith("ref:")]
        self.outputs.prune(before, settings.keep_megabytes * 1_000_000, live_since, refs_in_notes)
        self.timeline.thin(before, _MOST_EVENTS, live)
        prune_history_caches(self.folder(), min(before, live_since))
        for each in self.sessions.all():  # read again, as a conversation may have begun or resumed meanwhile
            if max((each.seen, *spans.get(each.agent_key.main, ()))) < before:
                self.sessions.erase(each.agent_key)
        for file in self.folder().iterdir():
            with suppress(OSError):
                if file.name.startswith(_DISPOSABLE) and _is_abandoned(file, before):
                    file.unlink()

    def prune_if_due(self) -> None:
        """Prune once a day. This never fails."""
        try:
            stamp = self.folder() / "pruned"
            if not stamp.exists():
                stamp.touch(mode=0o600)
            elif abs(time.time() - stamp.stat().st_mtime) > _DAY:
                stamp.touch()
                self.prune()
        except (CtxlsError, OSError) as error:
            log.debug("Old state was not removed: %s", error)

    def prune_in_background(self) -> None:
        """Run `prune_if_due` in a thread, at most once an hour. A long-lived process calls this on each request."""
        if time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + _HOUR
            threading.Thread(target=self.prune_if_due, name="ctxls-upkeep", daemon=True).start()

    def erase_conversation(self, agent_key: AgentKey) -> bool:
        """Erase a conversation with its sub-agents. Return False if nothing was known of it."""
        main = agent_key.main
        attached = [each.agent_key for each in self.sessions.all() if each.agent_key.main == main]
        for each in attached:
            self.sessions.erase(each)
            HistoryCache(self.folder(), each).erase()
        self.sessions.shrink()
        self.outputs.of(main).erase()
        was_spooled = PromptSpool(self.folder(), main).erase()
        return any([attached, was_spooled, self.timeline.erase(main), self.tasks.erase(main)])


def _is_abandoned(file: Path, before: float) -> bool:
    """Say whether the file belongs to a database of another format, which no version has used since `before`."""
    family = [each for each in file.parent.glob(f"{file.name.partition('-')[0]}-*.db") if each.is_file()]
    newest = max(family, key=lambda each: each.stat().st_mtime, default=file)
    return file.name.partition(".")[0] != newest.stem and file.stat().st_mtime < before


def erase_folder(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except OSError as error:
        raise CtxlsError(f"Cannot erase {error.filename}: {error.strerror}.") from None
