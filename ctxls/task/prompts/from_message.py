"""Turns a message in the user's role into a recorded prompt, with the rules that it gives or suggests."""

import re
import time
from collections.abc import Callable
from itertools import pairwise

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets import mask_typed
from ctxls.base.spans import Span, blank_spans, replace_spans
from ctxls.task.prompt_record import LONGEST_TEXT, Prompt, fingerprint
from ctxls.task.prompts.host_text import typed_in
from ctxls.task.prompts.pasted_text import pastes_in
from ctxls.task.prompts.rule_suggestions import lasting_rules

# These are in characters.
_LONGEST_PASTE = 1_000  # a longer paste becomes a reference
_PASTE_OPENING = 160
_LONGEST_KEPT = 8_000
_LONGEST_READ = 400_000  # of a longer message only the ends are read: nobody types so much
_LONGEST_TYPED = 3_000  # a longer text is probably a pasted document, whose rules are not the user's
_LONGEST_ASIDE = 200  # in such a text, a paragraph of one short line may still be the user's own

# A line that ends in a comma goes on in the next, and one that ends in a colon in the list below it.
_RULE_LINE = lazy(
    r"^(?:rule|规则)[:：][^\S\n]*+(\S.*(?:(?:(?<=[,，])|(?<=[,，]\r))\n(?=\S)(?!rule:|规则)(?:unless|except|and|or|but|除非).*"
    r"|(?:(?<=[:：])|(?<=[:：]\r))(?:\n *(?:[-*•]|\d+[.)]) .*)+)?)",
    re.MULTILINE | re.IGNORECASE,
)
_OTHER_FIELD = lazy(r"^(?!rule:)[a-z][\w-]*:(?: |\r?$)", re.MULTILINE | re.IGNORECASE)
_LONE_RETURN = lazy(r"\r(?!\n)")  # as a terminal ends the lines of a paste
_PARAGRAPH_END = lazy(r"\n\s*\n")
# The words with which a user brings in somebody else's text.
_LEAD_IN = (
    r"(?:\b(?:e-?mail|letter|article|readme|licen[cs]e|says|said|wrote|reports|translate|summari[sz]e)\b|翻译|写道)"
    r"[^\n.:：]{0,60}[:：]\s"
)
_QUOTES = lazy(rf"{_LEAD_IN}\s*+(?:.++\n)*+\Z", re.IGNORECASE)
_DOCUMENT = lazy(rf"^#{{1,6}} |{_LEAD_IN}", re.MULTILINE | re.IGNORECASE)
_LONGEST_LEAD = 1_000


def _is_pasted(line: re.Match[str]) -> bool:
    """Say whether a `rule:` line is quoted, or is one field among others, as in a linter's report."""
    before = line.string[max(0, line.start() - _LONGEST_LEAD) : line.start()].replace("\r", "")
    after = line.string[line.end() + 1 : line.end() + _LONGEST_LEAD].partition("\n")[0]
    may_be_field = line[0][0] == "R" or (line[1].isascii() and len(line[1].split()) == 1)
    neighbours = before.removesuffix("\n").rpartition("\n")[2] + "\n" + after
    return bool(_QUOTES.search(before) or (may_be_field and _OTHER_FIELD.search(neighbours)))


def _rule_lines(typed: str) -> list[re.Match[str]]:
    if "rule:" not in typed.lower().replace("：", ":") and "规则" not in typed:
        return []
    return [line for line in _RULE_LINE.finditer(typed) if len(line[1]) <= LONGEST_TEXT and not _is_pasted(line)]


def _suggestions(typed: str, pastes: list[Span]) -> list[str]:
    """Return the lasting rules in `typed`. A document, and a line between two pastes, are somebody else's words."""
    if document := any(mark in typed for mark in "#:：") and _DOCUMENT.search(typed):
        typed = typed[: document.start()]
    gaps = ((start, end) for (_, start), (end, _) in pairwise(pastes))
    within_paragraphs = [(start, end) for start, end in gaps if "\n\n" not in typed[start:end].replace("\r", "")]
    typed = blank_spans(typed, within_paragraphs)
    if len("".join(typed.split())) > _LONGEST_TYPED:
        paragraphs = _PARAGRAPH_END.split(typed)
        typed = "\n".join(each for each in paragraphs if len(each) <= _LONGEST_ASIDE and "\n" not in each)
    return lasting_rules(typed)


def _shorten_for_record(text: str, pastes: list[Span], store: Callable[[], str | None]) -> str:
    """Replace the long pastes and shorten a long text, provided that the whole can be stored."""
    long_pastes = [(start, end) for start, end in pastes if end - start > _LONGEST_PASTE]
    if (not long_pastes and len(text) <= _LONGEST_KEPT) or (ref := store()) is None:
        return text
    from ctxls.task.prompts.shortening import CUT, shorten_prompt

    def placeholder(paste: str) -> str:
        opening = " ".join(paste[: 2 * _PASTE_OPENING].strip("`~").split())[:_PASTE_OPENING]
        ending = " ".join(paste[-_PASTE_OPENING // 2 :].strip("`~").split())
        return f"[A paste of {len(paste):,} characters: {opening} … {ending}]"

    kept = replace_spans(text, long_pastes, placeholder)
    shorter = shorten_prompt(kept, _LONGEST_KEPT)
    cut = f"{CUT} marks a cut. " if shorter != kept else ""
    return f"{shorter}\n[{cut}The whole prompt is {ref}]"


def _mask_prompt(text: str) -> str:
    return mask_typed(text.encode(errors="replace").decode())


def prompt_from(
    message: str, turn: int | None, store: Callable[[str], str | None], reply_to: str = ""
) -> Prompt | None:
    """Return None if the user typed none of it. `store` stores a text and returns its reference."""
    whole = _mask_prompt(typed_in(_LONE_RETURN.sub("\n", message) if "\r" in message else message))
    if not whole:
        return None
    text, half = whole, _LONGEST_READ // 2
    if len(whole) > _LONGEST_READ:
        text = f"{whole[:half]}\n[…]\n{whole[-half:]}"
    pastes = pastes_in(text)
    typed = blank_spans(text, pastes)
    rule_lines = _rule_lines(typed)
    confirmed = tuple(dict.fromkeys(line[1].strip() for line in rule_lines))
    suggested = _suggestions(blank_spans(typed, [line.span() for line in rule_lines]), pastes)
    kept = _shorten_for_record(text, pastes, lambda: store(whole))
    prompt = Prompt(whole if kept == text else kept, turn, fingerprint=fingerprint(message), time=time.time())
    label = " ".join(_mask_prompt(reply_to).split())
    return prompt._replace(confirmed=confirmed, suggested=tuple(suggested), reply_to=label)
