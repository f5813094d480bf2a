"""The table of requests, and the schemas that they share."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from ctxls.lsp.folder import WorkspaceFolder
from ctxls.tools.calling.arguments import object_of

Json = dict[str, Any]
Handler = Callable[[WorkspaceFolder, Json], Awaitable[Json]]

STRING = {"type": "string"}
STRINGS = {"type": "array", "items": STRING}
_PLACE = {"type": "integer", "minimum": 0, "maximum": 2**31 - 1}
BOOLEAN = {"type": "boolean"}
COUNT = {"type": "integer", "minimum": 1}
VIA = {"enum": ["chat", "tool", "clipboard"]}
POSITION = object_of("line", "character", line=_PLACE, character=_PLACE)
RANGE = object_of("start", "end", start=POSITION, end=POSITION)


class Request(NamedTuple):
    schema: Json
    handler: Handler


REQUESTS: dict[str, Request] = {}


def request(name: str, /, *required: str, **properties: Json) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        REQUESTS[f"ctxls/{name}"] = Request(object_of(*required, folder=STRING, **properties), handler)
        return handler

    return register
