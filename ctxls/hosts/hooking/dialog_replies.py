"""The user also types words into a host's dialogs. They are kept like prompts, with a line on what they reply to.

Each function returns a list of one such prompt, or an empty list if the words are blank.
"""

from ctxls.base.secrets import mask_typed
from ctxls.hosts.hooking.events import PastPrompt
from ctxls.hosts.json_fields import Json, get_str

_LONGEST_SUBJECT = 160
_SUBJECT_KEYS = ("command", "file_path", "filePath", "url")


def for_answer(question: str, text: str) -> list[PastPrompt]:
    return _reply(text, f"answering “{_shorten(question)}”" if question else "answering your question")


def for_tool_refusal(tool: str, arguments: Json, text: str) -> list[PastPrompt]:
    return _reply(text, f"refusing {_describe_call(tool, arguments)}")


def for_tool_approval(tool: str, arguments: Json, text: str) -> list[PastPrompt]:
    return _reply(text, f"allowing {_describe_call(tool, arguments)}")


def for_plan_refusal(text: str) -> list[PastPrompt]:
    return _reply(text, "refusing your plan")


def for_plan_approval(text: str = "") -> list[PastPrompt]:
    """A click without words counts too, as it ends an earlier "only plan for now"."""
    return _reply(text or "Yes", "approving your plan")


def for_steering(text: str) -> list[PastPrompt]:
    return _reply(text, "while you were working")


def _reply(text: str, reply_to: str) -> list[PastPrompt]:
    return [PastPrompt(text.strip(), "held", reply_to)] if text.strip() else []


def _describe_call(tool: str, arguments: Json) -> str:
    subject = next(filter(None, (get_str(arguments, key) for key in _SUBJECT_KEYS)), "")
    return _shorten(f"{tool}: {subject}" if subject else tool or "a tool")


def _shorten(text: str) -> str:
    line = " ".join(mask_typed(text).split())
    return line if len(line) <= _LONGEST_SUBJECT else f"{line[:_LONGEST_SUBJECT]}…"
