"""Spares an agent an answer that is still in its window."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.repeated_answers import Answer
from ctxls.activity.sessions import Sessions
from ctxls.activity.tool_calls import ToolCall
from ctxls.base.tokens.counter import Vocabulary
from ctxls.budget.timeline import SPARED, Timeline
from ctxls.budget.transcript_tail import TranscriptFollower, reader_of
from ctxls.hosts.transcripts.reader_lookup import ShownTextReader
from ctxls.tools.calling.tool import Caller


@dataclass(frozen=True)
class RepeatFilter:
    sessions: Sessions
    follower: TranscriptFollower
    timeline: Timeline
    vocabulary: Vocabulary

    def shorten(self, caller: Caller, call: ToolCall, answer: Answer) -> str:
        """Return the text, or only a pointer or the changed parts if the caller's hooks saw it arrive before."""
        if not caller.has_hooks:
            return answer.text
        holdings = HeldAnswers(self.sessions)
        if session := self.sessions.find(caller.agent_key):
            self.follower.tally(session)  # This notices a compaction that no hook reported.
            if isinstance(reader := reader_of(session), ShownTextReader):
                has_shown = partial(reader.has_shown, Path(session.transcript))
                holdings.confirm_by_transcript(caller.agent_key, answer.label, has_shown)
        text = holdings.serve(caller.agent_key, call, answer)
        if text != answer.text:
            count = self.vocabulary.counter().count
            self.timeline.record(caller.agent_key, SPARED, answer.label, count(answer.text) - count(text))
        return text
