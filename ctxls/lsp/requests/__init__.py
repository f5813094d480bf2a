"""Answers the `ctxls/...` requests. Importing each module registers its handlers."""

from ctxls.lsp.requests import code, conversations, setup, tasks
from ctxls.lsp.requests.registry import REQUESTS

__all__ = ["REQUESTS", "code", "conversations", "setup", "tasks"]
