"""Words that the user gave in a dialog, and not as a prompt, each with a line that says what they reply to."""

from ctxls.base.secrets import mask_typed
from ctxls.hosts.events import PastPrompt
from ctxls.hosts.fields import Json, string

_LONGEST_SUBJECT = 160
_SUBJECTS = ("command", "file_path", "filePath", "url")


def _one_line(text: str) -> str:
    line = " ".join(mask_typed(text).split())
    return line if len(line) <= _LONGEST_SUBJECT else f"{line[:_LONGEST_SUBJECT]}…"


def _reply(text: str, reply_to: str) -> list[PastPrompt]:
    return [PastPrompt(text.strip(), "held", reply_to)] if text.strip() else []


def _call(tool: str, arguments: Json) -> str:
    subject = next(filter(None, (string(arguments, key) for key in _SUBJECTS)), "")
    return _one_line(f"{tool}: {subject}" if subject else tool or "a tool")


def answer(question: str, text: str) -> list[PastPrompt]:
    """Return the answer to a question, or nothing if it is blank. The others here do likewise."""
    return _reply(text, f"answering “{_one_line(question)}”" if question else "answering your question")


def tool_refusal(tool: str, arguments: Json, text: str) -> list[PastPrompt]:
    return _reply(text, f"refusing {_call(tool, arguments)}")


def tool_approval(tool: str, arguments: Json, text: str) -> list[PastPrompt]:
    return _reply(text, f"allowing {_call(tool, arguments)}")


def plan_refusal(text: str) -> list[PastPrompt]:
    return _reply(text, "refusing your plan")


def plan_approval(text: str = "") -> list[PastPrompt]:
    """A click counts too, as it ends an earlier "only plan for now"."""
    return _reply(text or "Yes", "approving your plan")


def hint(text: str) -> list[PastPrompt]:
    return _reply(text, "while you were working")
