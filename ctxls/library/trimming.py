"""Trimming and references as plain functions, on the workspace that the command line would choose."""

from contextlib import closing

from ctxls.outputs import trimming
from ctxls.stores import Stores, find_root


def trim(
    output: str | bytes, *, command: str = "", exit_status: int | None = None, root: str | None = None
) -> trimming.Trimmed:
    """Its `text` is what to give a model, and `ref` the reference of the original, if that was stored."""
    with closing(Stores(find_root(root))) as stores:
        return trimming.trim(output, stores.outputs, stores.settings(), command=command, exit_status=exit_status)


def read_ref(ref: str, *, root: str | None = None) -> bytes:
    """Exactly what was stored."""
    with closing(Stores(find_root(root))) as stores:
        return stores.outputs.get(ref)
