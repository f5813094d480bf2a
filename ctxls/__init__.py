"""A context daemon for AI coding agents.

Every entry point starts by importing this module, so it imports a public name only when that is asked for.
"""

TYPE_CHECKING = False  # as type checkers read it, without the cost of importing `typing`
if TYPE_CHECKING:
    from ctxls.base.errors import CtxlsError
    from ctxls.library.chat_memory import ChatMemory
    from ctxls.library.trimming import read_ref, trim
    from ctxls.memory.handoffs import Handoff
    from ctxls.memory.message import BadMessage, DoesNotFit
    from ctxls.memory.slide import Slide
    from ctxls.memory.summariser import OpenAISummariser
    from ctxls.memory.window import Usage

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
    "BadMessage": "memory.message",
    "ChatMemory": "library.chat_memory",
    "CtxlsError": "base.errors",
    "DoesNotFit": "memory.message",
    "Handoff": "memory.handoffs",
    "OpenAISummariser": "memory.summariser",
    "Slide": "memory.slide",
    "Usage": "memory.window",
    "read_ref": "library.trimming",
    "trim": "library.trimming",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'ctxls' has no attribute {name!r}")
    return getattr(import_module(f"ctxls.{_HOMES[name]}"), name)
