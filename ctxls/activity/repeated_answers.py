"""Shortens a tool's answer for an agent that already has it, to a pointer or to the sections that have changed."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxls.task.notice_mark import as_notice

_CALL_POINTER = as_notice("You already have this, unchanged, above. To get it again anyway, pass refresh. ")
_CALL_POINTER += "It answered call "
_LARGEST_DELTA = 0.6  # as a share of the whole answer


class Answer(NamedTuple):
    """A pack or a page of a file, as one of ctxls's tools gives it."""

    label: str
    sections: Sequence[tuple[str, str]]  # the title and the text of each. The first has no title
    paths: Sequence[str] = ()  # the files that it shows

    @classmethod
    def of_text(cls, label: str, text: str, paths: Sequence[str] = ()) -> "Answer":
        return cls(label, [("", text)], paths)

    @property
    def text(self) -> str:
        return "\n\n".join(text for _, text in self.sections)


def shorten_repeat(answer: Answer, held: Answer, call_id: str = "") -> str:
    """Return what to send for `answer` to an agent that holds `held`. A pointer names `call_id`, or else the label."""
    text = answer.text
    if held.text != text:
        delta = _changed_sections(answer, held)
        return delta if len(delta) < _LARGEST_DELTA * len(text) else text
    if call_id:
        pointer = _CALL_POINTER + call_id
    else:
        pointer = as_notice(
            f"You already have {answer.label} above, and it is unchanged. If you cannot see it, ask with refresh: true."
        )
    return pointer if len(pointer) < len(text) else text


def call_in_pointer(text: str) -> str:
    """Return the id of the call that a pointer names, or "" if the text is no such pointer."""
    return text.removeprefix(_CALL_POINTER) if text.startswith(_CALL_POINTER) else ""


def _changed_sections(answer: Answer, held: Answer) -> str:
    """Return a notice and the new sections. They are sent whole, so that no line is read out of its place."""
    old_texts = {text for _, text in held.sections}
    gone = sorted({title for title, _ in held.sections if title} - {title for title, _ in answer.sections})
    notice = (
        f"You already have {answer.label} above. These parts have changed and replace the old ones; the rest stands."
    )
    if gone:
        notice += f" Gone: {', '.join(gone)}."
    notice = as_notice(f"{notice} For all of it, ask with refresh: true.")
    return "\n\n".join([notice, *(text.strip("\n") for _, text in answer.sections if text not in old_texts)])
