"""The hall: the only place where the code wing and the conversation wing meet. It knows no protocol."""

from ctxls.workspace.workspace import Workspace, find_root

__all__ = ["Workspace", "find_root"]
