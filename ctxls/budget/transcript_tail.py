"""Follows the transcripts of attached agents as they grow, and keeps a tally of each one's window."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.activity.activity_log import record_compaction
from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.sessions import Session, Sessions
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.base.tokens.counter import Vocabulary
from ctxls.budget.timeline import COMPACTION, Timeline
from ctxls.budget.window_tally import Tally, TallyUpdater
from ctxls.hosts import hosts_with
from ctxls.hosts.transcripts.entries import Entry, validate_entry
from ctxls.hosts.transcripts.following import WAITING, Cursor
from ctxls.hosts.transcripts.reader_lookup import TranscriptReader, host_of_transcript, transcript_reader

_MOST_KEPT = 32
_MOST_WATCHED = 3  # conversations, besides the one that is shown


def reader_of(session: Session) -> TranscriptReader | None:
    host = session.agent_key.host
    return transcript_reader(host) if session.transcript and host in hosts_with("transcript") else None


def entries_of(session: Session, cursor: Cursor) -> Iterator[Entry]:
    """Yield the entries after the cursor. There are none while the transcript is missing or cannot be read."""
    if reader := reader_of(session):
        with suppress(OSError):
            yield from map(validate_entry, reader.read_entries(Path(session.transcript), session.agent_key, cursor))


def session_of_file(file: Path, agent_key: AgentKey) -> Session:
    """Make a session for a transcript that the user names. No hook has seen it, so nothing is stored about it."""
    session = Session(agent_key._replace(host=host_of_transcript(file)))
    session.transcript = str(file.absolute())
    return session


class TranscriptFollower:
    def __init__(self, root: Path, vocabulary: Vocabulary, sessions: Sessions, timeline: Timeline) -> None:
        self.lock = threading.RLock()  # hold it while reading a tally
        self._root, self._vocabulary, self._sessions, self._timeline = root, vocabulary, sessions, timeline
        self._revision = 0
        self._tallies: dict[tuple[AgentKey, str], Tally] = {}
        self._unsaved: dict[AgentKey, Tally] = {}

    def tally(self, session: Session) -> Tally:
        """Bring the session's tally up to date, and record any compaction or clearing that no hook reported."""
        with self.lock:
            key = (session.agent_key, session.transcript)
            tally = self._tallies.pop(key, None) or self._load(session)
            cleared_at = tally.cleared_at
            if TallyUpdater(tally, self._vocabulary.counter()).add(entries_of(session, tally.cursor)):
                self._revision += 1
                if session.seen:
                    self._unsaved[session.agent_key] = tally
                elif fault := tally.cursor.pop("fault", None):  # the user named the file
                    logging.getLogger(__name__).warning("%s, so it is skipped.", fault)
            self._tallies[key] = tally
            if len(self._tallies) > _MOST_KEPT:
                oldest = next(iter(self._tallies))
                del self._tallies[oldest]
                self._unsaved.pop(oldest[0], None)
            if session.seen and tally.cleared_at != cleared_at:
                HeldAnswers(self._sessions).mark_evicted(session.agent_key, tally.cleared_at)
            if session.seen and tally.compactions and session.has_missed(tally.compactions[-1].time):
                self._record_compaction(session.agent_key, tally.compactions[-1].time)
            return tally

    def catch_up(self, recent: Iterable[Session], shown: AgentKey) -> int:
        """Read what the latest few transcripts and the shown one have gained. The number changes when any has."""
        for rank, session in enumerate(recent):
            if rank < _MOST_WATCHED or session.agent_key == shown:
                self.tally(session)
        return self._revision

    def save(self) -> None:
        """Store the tallies, so that the next process need not read the transcripts from the start."""
        with self.lock, suppress(CtxlsError):
            while self._unsaved:
                agent_key, tally = self._unsaved.popitem()
                if not tally.cursor.get(WAITING):  # that is the transcript's own text, unmasked
                    self._sessions.save_tally(agent_key, tally.dump())

    def _load(self, session: Session) -> Tally:
        data = self._sessions.tally(session.agent_key) if session.seen else None
        return Tally.load(data) if data else Tally()

    def _record_compaction(self, agent_key: AgentKey, at: float) -> None:
        """No hook reported this compaction, so mark the session for the next hook to send the recap."""
        if is_paused():
            return
        with self._sessions.writing():
            session = self._sessions.find(agent_key)
            if session is None or not session.has_missed(at):
                return
            unrecorded = record_compaction(self._sessions, session, self._root)
            session.compacted_at, session.compaction_logged_by = max(session.compacted_at, at), 0
            self._sessions.save(session)
        if unrecorded:
            self._timeline.record(agent_key, COMPACTION)
