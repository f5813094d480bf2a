"""Summarises the dialogue that has left the window, without a model. Each line is made once, from the original."""

import re
from dataclasses import dataclass, field

from ctxls.memory.message import Message

_SENTENCE = re.compile(r"(?<=[.!?])\s+(?=[A-Z*`\"'(\[])|(?<=[。！？])|\n+")
_CODE = re.compile(r"^ *```.*?(?:^ *```|\Z)|^#+ (?=\S)", re.MULTILINE | re.DOTALL)
_CONCLUSION = re.compile(
    r"\broot cause\b(?! (?:of|analysis)\b(?!.*\b(?:is|was)\b))(?=.*(?:\bis\b|\bwas\b|:)...)"
    r"|\b(?:the|real|actual) (?:bug|problem|issue|cause|culprit|fix) (?:is|was)\b(?! (?:now|fixed|resolved))"
    r"|\b(?:is|was|are) caused by\b|\b(?:fails?|failed|happens|breaks|crashes) because\b"
    r"|^\W*(?:decision|decided|conclusion|rejected)\b|\b(?:i|we)(?:'ve| have)? (?:decided|chose|rejected|ruled out)\b"
    r"|\b(?:i|we)(?:'ll| will) (?:go with|use\b.*\b(?:because|instead|rather than))"
    r"|\b(?:won't|doesn't|didn't|does not|did not) work,? because\b"
    r"|根本原因|根因|原因是|问题(?:在于|出在)|我们?决定|决定[:：采使]|结论[:：是]|行不通",
    re.IGNORECASE,
)
# Every conclusion has one of these, and looking for them costs a tenth as much.
_CUES = (
    "cause", "bug ", "problem ", "issue ", "culprit ", "fix ", "deci", "conclusion", "rejected", "chose", "ruled out",
    "go with", "l use", "因", "问题", "决定", "结论", "行不通",
)  # fmt: skip
_GUESS = re.compile(r"\b(?:maybe|perhaps|might|whether|let me|let's|wait|hmm)\b|\bif the\b|\?$", re.IGNORECASE)
_ANNOUNCEMENT = re.compile(
    r"\W*(?:(?:now|first|next|ok|okay|good|great|perfect)\W+)*(?:let me|let's|i'll|i will|i need to|$)", re.IGNORECASE
)
_LONGEST_SENTENCE = 400
_LONGEST_READ = 20_000
_LONGEST_REMARK, _LONGEST_REPORT, _LONGEST_REQUEST = 240, 700, 900  # characters


@dataclass
class SummaryLine:
    turn: int
    priority: int  # 0 a request that is not in the record, 1 the agent's closing report, 2 what it said on the way
    text: str
    whole: str | None = None  # of a long message of the user's, for when it fits


@dataclass
class Period:
    """The turns that left the window at one slide."""

    first: int
    last: int
    ref: str
    lines: list[SummaryLine] = field(default_factory=list)
    summary: str | None = None  # one that a model wrote, which stands in for the agent's lines


def _sentences(text: str) -> list[str]:
    pieces = (each.strip() for each in _SENTENCE.split(_CODE.sub("", text[:_LONGEST_READ])))
    return [each for each in pieces if len(each) <= _LONGEST_SENTENCE and (len(each) >= 12 or not each.isascii())]


def _has_cue(text: str) -> bool:
    return any(map(text.lower().__contains__, _CUES))


def conclusions_in(text: str) -> list[str]:
    """Return the sentences that state a decision or a root cause. One that ends in a colon takes the next one too."""
    sentences = _sentences(text) if _has_cue(text[:_LONGEST_READ]) else []
    return [
        " ".join(sentences[at : at + (2 if each.rstrip("*").endswith(":") else 1)])
        for at, each in enumerate(sentences)
        if _has_cue(each) and _CONCLUSION.search(each) and not _GUESS.search(each)
    ][:3]


def _join_up_to(sentences: list[str], most: int) -> str:
    kept: list[str] = []
    for each in sentences:
        if (most := most - len(each)) < 0 and kept:
            return " ".join([*kept, "…"])
        kept.append(each)
    return " ".join(kept)


def summary_line(message: Message) -> SummaryLine | None:
    """Return the message's summary, with its reference if it was stored. The user's short messages stay verbatim."""
    ref = f" ({message.ref})" if message.ref else ""
    if message.role == "assistant":
        said = [each for each in _sentences(message.text) if not _ANNOUNCEMENT.match(each)]
        text = _join_up_to(said, _LONGEST_REMARK if message.calls else _LONGEST_REPORT)
        return SummaryLine(message.turn, 2 if message.calls else 1, f"You: {text}{ref}") if text else None
    if not message.text.strip():
        return None
    if message.from_user or message.kind == "instruction":
        text = f"{message.text[:_LONGEST_REQUEST].rstrip()} …" if ref else message.text
        label = "User" if message.from_user else "Asked of you"
        return SummaryLine(message.turn, 0, f"{label}: {text}{ref}", f"{label}: {message.text}" if ref else None)
    opening = _join_up_to(_sentences(message.text), _LONGEST_REMARK) or message.text[:_LONGEST_REMARK]
    return SummaryLine(message.turn, 2, f"Given to you: {opening}{ref}")
