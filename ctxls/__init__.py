"""A context daemon for AI coding agents.

Every door starts by importing this module, so it imports a public name only when that is asked for.
"""

TYPE_CHECKING = False  # as type checkers read it, without the cost of importing `typing`
if TYPE_CHECKING:
    from ctxls.errors import CtxlsError
    from ctxls.window.handoffs import Handoff
    from ctxls.window.messages import BadMessage, DoesNotFit
    from ctxls.window.slide import Slide
    from ctxls.window.summariser import OpenAISummariser
    from ctxls.window.window import Usage
    from ctxls.workspace.chat import ChatMemory
    from ctxls.workspace.library import read_ref, trim

__version__ = "0.1.0"
__all__ = [
    "BadMessage",
    "ChatMemory",
    "CtxlsError",
    "DoesNotFit",
    "Handoff",
    "OpenAISummariser",
    "Slide",
    "Usage",
    "read_ref",
    "trim",
]

_HOMES = {
    "BadMessage": "window.messages",
    "ChatMemory": "workspace.chat",
    "CtxlsError": "errors",
    "DoesNotFit": "window.messages",
    "Handoff": "window.handoffs",
    "OpenAISummariser": "window.summariser",
    "Slide": "window.slide",
    "Usage": "window.window",
    "read_ref": "workspace.library",
    "trim": "workspace.library",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'ctxls' has no attribute {name!r}")
    return getattr(import_module(f"ctxls.{_HOMES[name]}"), name)
