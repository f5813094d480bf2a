"""Registers each `ctxls/...` request with its handler, whose signature is the request's definition.

The parameters after `folder` are the request's, in camelCase on the wire, and are checked by their annotations. The
return type is its result, and the docstring is its entry in docs/protocol.md.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Handler = TypeVar("Handler", bound=Callable[..., Any])

REQUESTS: dict[str, Callable[..., Any]] = {}


def request(method: str) -> Callable[[Handler], Handler]:
    """Register a handler. A plain function runs through `folder.reading`, and a coroutine on the main loop."""

    def register(handler: Handler) -> Handler:
        REQUESTS[method] = handler
        return handler

    return register
