"""What stands for the dialogue that has left the window. Every line is made once, from the original."""

import re
from dataclasses import dataclass, field

from ctxls.memory.messages import Message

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
_PROCESS = re.compile(
    r"\W*(?:(?:now|first|next|ok|okay|good|great|perfect)\W+)*(?:let me|let's|i'll|i will|i need to|$)", re.IGNORECASE
)
_LONGEST_SENTENCE = 400
_LONGEST_READ = 20_000
_STATEMENT, _REPORT, _REQUEST = 240, 700, 900  # characters


@dataclass
class SummaryLine:
    turn: int
    priority: int  # 0 a request that is not in the record, 1 the agent's closing report, 2 what it said on the way
    text: str
    whole: str | None = None  # of a long message of the user's, for when there is room


@dataclass
class Period:
    """The turns that left at one slide."""

    first: int
    last: int
    ref: str
    lines: list[SummaryLine] = field(default_factory=list)
    summary: str | None = None  # a model's, which stands in for the agent's lines


def _sentences(text: str) -> list[str]:
    pieces = (each.strip() for each in _SENTENCE.split(_CODE.sub("", text[:_LONGEST_READ])))
    return [
        each
        for each in pieces
        if 12 <= len(each) <= _LONGEST_SENTENCE or (each and not each.isascii() and len(each) < 12)
    ]


def _is_cued(text: str) -> bool:
    return any(map(text.lower().__contains__, _CUES))


def conclusions_in(text: str) -> list[str]:
    """Decisions and root causes, in the agent's own words. One that leads on to its point takes the next sentence."""
    sentences = _sentences(text) if _is_cued(text[:_LONGEST_READ]) else []
    return [
        " ".join(sentences[at : at + 1 + each.rstrip("*").endswith(":")])
        for at, each in enumerate(sentences)
        if _is_cued(each) and _CONCLUSION.search(each) and not _GUESS.search(each)
    ][:3]


def _within(sentences: list[str], most: int) -> str:
    kept: list[str] = []
    for each in sentences:
        if (most := most - len(each)) < 0 and kept:
            return " ".join([*kept, "…"])
        kept.append(each)
    return " ".join(kept)


def line_of(message: Message) -> SummaryLine | None:
    """A message that was stored is long, and gets its reference. The user's short ones stay verbatim."""
    ref = f" ({message.ref})" if message.ref else ""
    if message.role == "assistant":
        said = [each for each in _sentences(message.text) if not _PROCESS.match(each)]
        text = _within(said, _STATEMENT if message.calls else _REPORT)
        return SummaryLine(message.turn, 2 if message.calls else 1, f"You: {text}{ref}") if text else None
    if message.kind == "state" or not message.text.strip():
        return None
    if message.from_user or message.kind == "instruction":
        text = f"{message.text[:_REQUEST].rstrip()} …" if ref else message.text
        label = "User" if message.from_user else "Asked of you"
        return SummaryLine(message.turn, 0, f"{label}: {text}{ref}", f"{label}: {message.text}" if ref else None)
    opening = _within(_sentences(message.text), _STATEMENT) or message.text[:_STATEMENT]
    return SummaryLine(message.turn, 2, f"Given to you: {opening}{ref}")
