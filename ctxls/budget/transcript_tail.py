"""Following attached agents' transcripts."""

import logging
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.activity.activity_log import compact
from ctxls.activity.holdings import Holdings
from ctxls.activity.sessions import Session
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.base.tokens import Vocabulary
from ctxls.budget.tally import Tallier, Tally
from ctxls.budget.timeline import COMPACTION
from ctxls.hosts import module_of, names_with
from ctxls.hosts.entries import WAITING, Cursor, Entry, TranscriptReader, vetted
from ctxls.hosts.transcripts.host_detection import host_of_transcript
from ctxls.stores import Stores

_MOST_KEPT = 32


def reader_of(session: Session) -> TranscriptReader | None:
    host = session.agent_key.host
    return module_of(host, "transcript") if session.transcript and host in names_with("transcript") else None


def entries_of(session: Session, cursor: Cursor) -> Iterator[Entry]:
    """None while the transcript is not there, or cannot be read."""
    if reader := reader_of(session):
        with suppress(OSError):
            yield from map(vetted, reader.entries(Path(session.transcript), session.agent_key, cursor))


def session_of_file(file: Path, agent_key: AgentKey) -> Session:
    """For a transcript that the user names."""
    session = Session(agent_key._replace(host=host_of_transcript(file)))
    session.transcript = str(file.absolute())
    return session


class Follower:
    def __init__(self, stores: Stores, vocabulary: Vocabulary) -> None:
        self.turn = threading.RLock()  # hold it while reading a tally
        self.revision = 0
        self._stores = stores
        self._vocabulary = vocabulary
        self._tallies: dict[tuple[AgentKey, str], Tally] = {}
        self._unsaved: dict[AgentKey, Tally] = {}

    def tally(self, session: Session) -> Tally:
        """Up to date. A session that no hook has seen is only read."""
        with self.turn:
            key = (session.agent_key, session.transcript)
            tally = self._tallies.pop(key, None) or self._saved(session)
            cleared = tally.cleared
            if Tallier(tally, self._vocabulary.counter()).take(entries_of(session, tally.cursor)):
                self.revision += 1
                if session.seen:
                    self._unsaved[session.agent_key] = tally
                elif fault := tally.cursor.pop("fault", None):  # the user named the file
                    logging.getLogger(__name__).warning("%s, so it is skipped.", fault)
            self._tallies[key] = tally
            if len(self._tallies) > _MOST_KEPT:
                oldest = next(iter(self._tallies))
                del self._tallies[oldest]
                self._unsaved.pop(oldest[0], None)
            if session.seen and tally.cleared != cleared:
                Holdings(self._stores.sessions).doubt(session.agent_key, tally.cleared)
            if session.seen and tally.compactions and session.has_missed(tally.compactions[-1][0]):
                self._compacted(session.agent_key, tally.compactions[-1][0])
            return tally

    def _saved(self, session: Session) -> Tally:
        data = self._stores.sessions.tally(session.agent_key) if session.seen else None
        return Tally.loaded(data) if data else Tally()

    def _compacted(self, agent_key: AgentKey, at: float) -> None:
        """No hook has told of it, so the next one that can add context must."""
        sessions = self._stores.sessions
        if is_paused():
            return
        with sessions.writing():
            session = sessions.find(agent_key)
            if session is None or not session.has_missed(at):
                return
            unrecorded = not session.owed
            compact(sessions, session, self._stores.root)
            session.compacted, session.recorded_by = max(session.compacted, at), 0
            sessions.save(session)
        if unrecorded:
            self._stores.timeline.record(agent_key, COMPACTION)

    def save(self) -> None:
        """So that the next process need not read them from the start."""
        with self.turn, suppress(CtxlsError):
            while self._unsaved:
                agent_key, tally = self._unsaved.popitem()
                if not tally.cursor.get(WAITING):  # which is the transcript's own text, unmasked
                    self._stores.sessions.save_tally(agent_key, tally.dumped())
