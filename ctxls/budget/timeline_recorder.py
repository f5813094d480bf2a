"""Writes a ChatMemory's requests and slides to the timeline, without making a request wait for the disk."""

import logging
import threading
import time

from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.budget.timeline import REQUEST, SLIDE, Timeline, TimelineEvent
from ctxls.memory.slide import Slide
from ctxls.memory.window import Usage

log = logging.getLogger("ctxls")

_GATHER_SECONDS = 0.05


class TimelineRecorder:
    """Its thread lives only while there is something to write, and a program's exit waits for it."""

    def __init__(self, timeline: Timeline, agent_key: AgentKey) -> None:
        self._timeline = timeline
        self._agent_key = agent_key
        self._lock = threading.Lock()
        self._events: list[TimelineEvent] = []
        self._thread: threading.Thread | None = None

    def request(self, turn: int, usage: Usage) -> None:
        self._add(TimelineEvent(time.time(), REQUEST, f"turn {turn}", usage.total, vars(usage)))

    def slide(self, slide: Slide) -> None:
        left = "turns {}-{} left".format(*slide.turns) if slide.turns else "nothing left"
        label = f"turn {slide.turn} ({slide.reason}): {left}; {slide.ref}"
        detail = {"ref": slide.ref, "turn": slide.turn}
        self._add(TimelineEvent(time.time(), SLIDE, label, slide.before - slide.after, detail))

    def _add(self, event: TimelineEvent) -> None:
        with self._lock:
            self._events.append(event)
            if self._thread is None:
                self._thread = threading.Thread(target=self._write, name="ctxls-recorder", daemon=False)
                self._thread.start()

    def _write(self) -> None:
        while True:
            time.sleep(_GATHER_SECONDS)
            with self._lock:
                events, self._events = self._events, []
                if not events:
                    self._thread = None
                    return
            try:
                self._timeline.record_all(self._agent_key, events)
            except CtxlsError as error:
                log.warning("The timeline missed %d events: %s", len(events), error)

    def flush(self) -> None:
        if thread := self._thread:
            thread.join()
