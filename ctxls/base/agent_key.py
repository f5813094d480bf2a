"""Identifies an agent by its host, its conversation and its own id. All state of a conversation has this key."""

from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.lazy_patterns import lazy

_SYNTAX = lazy(r"(?:([\w-]{1,50}):)?([^/\s]{1,200})(?:/(\S{1,200}))?")


class AgentKey(NamedTuple):
    host: str = ""
    conversation: str = ""
    agent: str = ""  # empty for the conversation's main agent

    @classmethod
    def parse(cls, text: str) -> "AgentKey":
        match = _SYNTAX.fullmatch(text) if text.isprintable() else None
        if match is None:
            raise CtxlsError(f"{text[:200]!r} is not a conversation. Write [HOST:]ID[/AGENT], without spaces.")
        return cls(match[1] or "", match[2], match[3] or "")

    def __str__(self) -> str:
        conversation = f"{self.host}:{self.conversation}" if self.host else self.conversation
        return f"{conversation}/{self.agent}" if self.agent else conversation

    @property
    def main(self) -> "AgentKey":
        return self._replace(agent="")


DRAFT = AgentKey()  # the workspace's draft, which is used for a caller that cannot be identified
