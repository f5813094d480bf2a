"""Offers `trim` and `read_ref` as plain functions, on the workspace that the command line would choose."""

from contextlib import closing

from ctxls.base.git_root import find_root
from ctxls.outputs import trimming
from ctxls.workspace import Workspace


def trim(
    output: str | bytes, *, command: str = "", exit_status: int | None = None, root: str | None = None
) -> trimming.Trimmed:
    """Trim the output. Give a model the result's `text`. Its `ref` names the original, if that was stored."""
    with closing(Workspace(find_root(root))) as workspace:
        return trimming.trim(output, workspace.outputs, workspace.settings(), command=command, exit_status=exit_status)


def read_ref(ref: str, *, root: str | None = None) -> bytes:
    """Return exactly what was stored under the reference."""
    with closing(Workspace(find_root(root))) as workspace:
        return workspace.outputs.get(ref)
