"""Pairs each request of `ctxls.protocol` with its handler, whose types mypy holds to the request's."""

from collections.abc import Awaitable, Callable
from typing import Any

from ctxls.lsp.folder import WorkspaceFolder
from ctxls.protocol.messages import Params, Request, Result

Handler = Callable[[WorkspaceFolder, Params], Awaitable[Result]]

HANDLERS: dict[Request[Any, Any], Handler[Any, Any]] = {}


def handles(request: Request[Params, Result]) -> Callable[[Handler[Params, Result]], Handler[Params, Result]]:
    return lambda handler: HANDLERS.setdefault(request, handler)
