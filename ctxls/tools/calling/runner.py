"""Runs a tool: checks its arguments, works out which agent is calling, and gives its handler what it asks for."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.sessions import Sessions
from ctxls.activity.tool_calls import ToolCall
from ctxls.base.agent_key import DRAFT
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.tools.calling.arguments import BadArguments, checked
from ctxls.tools.calling.registry import tool_named
from ctxls.tools.calling.tool import Arguments, Caller, Tool


def services_of(tool: Tool) -> list[str]:
    """Return the names of the stores and services that the tool's handler takes."""
    return list(inspect.signature(tool.handler).parameters)[2:]


@dataclass(frozen=True)
class ToolRunner:
    service_named: Callable[[str], object]
    sessions: Sessions
    before_call: Callable[[], None]

    def call(self, name: str, arguments: object, caller: Caller | None = None) -> str:
        tool = tool_named(name)
        values, known = checked(arguments, tool.schema), tool.schema["properties"]
        if unknown := sorted(values.keys() - known.keys()):
            rule = " Only the user can change constraints." if "constraint" in unknown[0] else ""
            raise BadArguments(f"{name} has no argument {unknown[0][:100]!r}.{rule} It takes: {', '.join(known)}.")
        self.before_call()
        caller = self._identify(caller or Caller(), name, values)
        return tool.handler(values, caller, *map(self.service_named, services_of(tool)))

    def _identify(self, caller: Caller, name: str, arguments: Arguments) -> Caller:
        """A connection does not say which agent calls, so look for the one whose hook announced this very call."""
        if not caller.host or caller.agent_key != DRAFT or is_paused():
            return caller
        agents = HeldAnswers(self.sessions).claimants(caller.host, ToolCall(name, arguments))
        if len(agents) == 1:
            return caller._replace(agent_key=agents[0], has_hooks=True)
        if agents and name == "update_task":
            raise CtxlsError(
                "Another agent is making the same call, so it is not clear whose task this is. Call again."
            )
        return caller
