"""Whose state it is. Everything about a conversation is keyed by these three."""

import re
from typing import NamedTuple

from ctxls.base.errors import CtxlsError

_WRITTEN = re.compile(r"(?:([\w-]{1,50}):)?([^/\s]{1,200})(?:/(\S{1,200}))?")


class AgentKey(NamedTuple):
    host: str = ""
    conversation: str = ""
    agent: str = ""  # empty for the conversation's main agent

    @classmethod
    def parse(cls, written: str) -> "AgentKey":
        match = _WRITTEN.fullmatch(written) if written.isprintable() else None
        if match is None:
            raise CtxlsError(f"{written[:200]!r} is not a conversation. Write [HOST:]ID[/AGENT], without spaces.")
        return cls(match[1] or "", match[2], match[3] or "")

    def __str__(self) -> str:
        return f"{self.host}:" * bool(self.host) + self.conversation + f"/{self.agent}" * bool(self.agent)

    @property
    def main(self) -> "AgentKey":
        return self._replace(agent="")


DRAFT = AgentKey()  # a caller that cannot be identified
