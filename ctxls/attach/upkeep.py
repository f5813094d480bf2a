"""Keeping a workspace's state within its limits, and erasing it on request."""

import logging
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ctxls.attach.history_views import HistoryCache, thin_shelves
from ctxls.attach.prompt_spool import Spool
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.stores import Stores

log = logging.getLogger(__name__)

_DAY = 86_400
_LIVE_DAYS = 7  # a conversation counts as live for so long after its last sign
_MOST_EVENTS = 200_000
_DISPOSABLE = ("index-", "live-", "sessions-")


def prune(stores: Stores) -> None:
    """It never touches a task, a constraint or a note, nor what a live conversation or a note refers to.

    Ages are counted back from the workspace's latest event, so that a clock that has jumped ahead expires nothing.
    """
    settings, timeline, sessions = stores.settings(), stores.timeline, stores.sessions
    spans = timeline.spans()
    for each in sessions.all():
        first, last = spans.get(each.agent_key.main, (each.seen, each.seen))
        spans[each.agent_key.main] = min(first, each.seen), max(last, each.seen)
    now = min(time.time(), max((last for _, last in spans.values()), default=time.time()))
    before, recent = now - settings.keep_days * _DAY, now - min(_LIVE_DAYS, settings.keep_days) * _DAY
    live = {agent_key for agent_key, (_, last) in spans.items() if last >= recent and agent_key.conversation}
    since = min((spans[each][0] - 60 for each in live), default=now - _DAY / 24)
    noted = [note.reference for note in stores.notes.all() if note.reference.startswith("ref:")]
    stores.outputs.thin(before, settings.keep_megabytes * 1_000_000, since, noted)
    timeline.thin(before, _MOST_EVENTS, live)
    thin_shelves(stores.folder, min(before, since))
    for each in sessions.all():  # which may have begun, or been taken up again, meanwhile
        if max((each.seen, *spans.get(each.agent_key.main, ()))) < before:
            sessions.erase(each.agent_key)
    for file in stores.folder.iterdir():  # of other formats, which no version has used for a while
        with suppress(OSError):
            if file.name.startswith(_DISPOSABLE) and _is_abandoned(file, before):
                file.unlink()


def _is_abandoned(file: Path, before: float) -> bool:
    family = [each for each in file.parent.glob(f"{file.name.partition('-')[0]}-*.db") if each.is_file()]
    newest = max(family, key=lambda each: each.stat().st_mtime, default=file)
    return file.name.partition(".")[0] != newest.stem and file.stat().st_mtime < before


def prune_if_due(stores: Stores) -> None:
    """Once a day. It never fails."""
    try:
        stamp = stores.folder / "pruned"
        if not stamp.exists():
            stamp.touch(mode=0o600)
        elif abs(time.time() - stamp.stat().st_mtime) > _DAY:
            stamp.touch()
            prune(stores)
    except (CtxlsError, OSError) as error:
        log.debug("Old state was not removed: %s", error)


def erase_conversation(stores: Stores, agent_key: AgentKey) -> bool:
    """With its sub-agents. False if nothing was known of it."""
    main, sessions = agent_key.main, stores.sessions
    attached = [each.agent_key for each in sessions.all() if each.agent_key.main == main]
    for each in attached:
        sessions.erase(each)
        HistoryCache(stores.folder, each).erase()
    sessions.database.shrink()
    stores.outputs.of(main).erase()
    spooled = Spool(stores.folder, main).erase()
    return any([attached, spooled, stores.timeline.erase(main), stores.tasks.erase(main)])


def erase_workspace(stores: Stores, *, project_too: bool) -> None:
    folders = [stores.folder, *[stores.project_folder] * project_too]
    stores.close()
    for folder in folders:
        remove(folder)


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except OSError as error:
        raise CtxlsError(f"Cannot erase {error.filename}: {error.strerror}.") from None
