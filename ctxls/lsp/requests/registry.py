"""Registers each `ctxls/...` request with its handler, whose signature is the request's definition.

The parameters after `folder` are the request's, in camelCase on the wire, and are checked by their annotations. The
return type is its result, and the docstring is its entry in docs/protocol.md.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ctxls.lsp.folder import WorkspaceFolder

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Request(NamedTuple):
    handler: Callable[..., Any]
    in_order: bool

    async def answer(self, folder: WorkspaceFolder, arguments: dict[str, Any]) -> Any:
        work = partial(self.handler, folder, **arguments)
        if inspect.iscoroutinefunction(self.handler):
            return await work()
        return await (folder.in_order(work) if self.in_order else folder.reading(work))


REQUESTS: dict[str, Request] = {}


def request(method: str, *, in_order: bool = False) -> Callable[[Handler], Handler]:
    """A plain function runs through `folder.reading`, or `folder.in_order`. A coroutine runs on the main loop."""

    def register(handler: Handler) -> Handler:
        REQUESTS[method] = Request(handler, in_order)
        return handler

    return register
