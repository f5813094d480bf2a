"""Defines a tool call, in the one form that both a host's hook and a ChatMemory message are read into.

Every hook imports this module, so it imports nothing slow.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ctxls.activity.file_actions import FileAction


class ToolCall(NamedTuple):
    name: str
    arguments: dict[str, Any]
    id: str = ""  # empty where a hook reported the call
    parsed_action: "FileAction | None" = None

    @property
    def action(self) -> "FileAction":
        """Return what the call does to files."""
        if self.parsed_action:
            return self.parsed_action
        from ctxls.activity.file_actions import action_of

        return action_of(self.name, self.arguments)

    def parsed(self) -> "ToolCall":
        """Return the call with its action stored, so that the action stays the same if the arguments are shortened."""
        return self._replace(parsed_action=self.action)
