"""Picks the rules from passages, keeping a list with the lead-in that gives it its meaning."""

import re
from collections.abc import Iterator
from functools import cache

from ctxls.tasks.rules.pasted import Passage
from ctxls.tasks.rules.sentences import LONGEST, sentences
from ctxls.tasks.rules.spans import Span
from ctxls.tasks.rules.wording import is_rule, plain

_NAMES_RULES = re.compile(
    r"(?:\b(?:rules|constraints?|requirements|guidelines|conventions|restrictions|in mind)(?: \w+){0,4}"
    r"|^(?:important|remember|rule)|^(?:具体|其他|技术|代码)?要求|规则|约束|限制|规范|注意|注意事项|原则)(?:如下)?$"
)
_FORBIDS = re.compile(
    r"\b(?:never|do ?n[o']?ts?|must ?n[o']t|not to|avoid|forbidden|not allowed|off.limits|out of scope|alone)\b"
    r"|不要|禁止|严禁|不得|不能|不许|避免|别[动改用]"
)
_OBLIGES = re.compile(r"(?:please )?(?:always|only|must|do|keep|ensure|只能|一律)")


def _list_end(text: str, passages: list[Passage], lead: int) -> int:
    """The items of an item are indented further. Without markers, they are the lines just below."""
    head, end = passages[lead], lead + 1
    is_marked = end < len(passages) and passages[end].is_item
    while end < len(passages):
        item = passages[end]
        if item.is_item != is_marked or item.gap > (2 if is_marked else 1):
            break
        if (head.is_item and item.indent <= head.indent) or (not is_marked and _leads_in(text, item)):
            break
        end += 1
    return end


def _leads_in(text: str, passage: Passage) -> bool:
    line = text[passage.start : passage.end]
    return line.rstrip("*").endswith((":", "：")) or line.startswith("#") or (line[:2] == line[-2:] == "**")


def rules_among(text: str, passages: list[Passage]) -> Iterator[Span]:
    stands_alone = cache(is_rule)
    done = all_rules_until = 0
    for at, passage in enumerate(passages):
        if at < done:
            continue
        spans = list(sentences(text, passage.start, passage.end))
        end = _list_end(text, passages, at) if _leads_in(text, passage) else at + 1
        lead = spans.pop()[0] if end > at + 1 else None
        if lead is None and len(passages) > 1 and text.startswith(("# ", "##"), passage.start):
            continue
        yield from (span for span in spans if at < all_rules_until or stands_alone(text[span[0] : span[1]]))
        if lead is None:
            continue
        items = passages[at + 1 : end]
        words = plain(text[lead : passage.end]).strip("#:： ")
        fitting = [item for item in items if item.end - lead <= LONGEST]
        if _NAMES_RULES.search(words) and not _FORBIDS.search(words):
            if fitting != items or all(stands_alone(text[item.start : item.end]) for item in items):
                all_rules_until = max(all_rules_until, end)
                continue
        elif not (stands_alone(words) or _OBLIGES.fullmatch(words) or (_FORBIDS.match(words) and len(words) < 30)):
            continue
        yield lead, (fitting[-1] if fitting else passage).end
        # An item that is parted from "Never:" would order the opposite, so those past the limit are left out.
        done = end if _FORBIDS.search(words) else at + 1 + len(fitting)
        all_rules_until = max(all_rules_until, end)
