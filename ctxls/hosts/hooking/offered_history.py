"""A host offers its history to be managed in `HookEvent.history`, and gets back what is kept in `HookReply.history`.

Every message is in Anthropic's format, in the role of the user or the assistant.
"""

from typing import NamedTuple

from ctxls.hosts.json_fields import Json


class OfferedMessage(NamedTuple):
    message: Json
    from_user: bool = False  # the user typed its text. Text that a host or a hook added goes in a message of its own


class HostHistory(NamedTuple):
    """These are all the messages that the host would send, oldest first.

    With `compacting`, the host will replace its history by the answer, once. Otherwise it keeps its own history and
    asks what to send before every request; then each reply must be one message, with all its results in the next.
    """

    messages: list[OfferedMessage]
    compacting: bool = False
    reported: int = 0  # the provider's count of the request that the last reply answered, if it is known


class KeptMessage(NamedTuple):
    """The host is to send this message. Two in a row may have the same role."""

    message: Json
    origin: int | None = None  # the index of the offered message that it stands for, if there is one
    whole: bool = False  # it is that message, unchanged
