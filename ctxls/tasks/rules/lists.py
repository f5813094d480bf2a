"""Picks the rules from passages, keeping a list with the lead-in that gives it its meaning."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ctxls.tasks.rules.hosted import Span
from ctxls.tasks.rules.pasted import Passage
from ctxls.tasks.rules.sentences import LONGEST, QUOTED, sentences

_QUOTED = re.compile(QUOTED)
_CHINESE = re.compile("[一-鿿]")
_NAMES_RULES = re.compile(
    r"(?:\b(?:rules?|constraints?|requirements|guidelines|conventions|restrictions|important|remember)"
    r"(?: \w+){0,3}|规则|要求|约束|限制|规范|注意|注意事项|原则)(?:如下)?$"
)
_GOVERNS = re.compile(
    r"(?:\b(?:never|always|don'?ts?|not|avoid|must|only|sure|ensure|forbidden|off.limits|out of scope)(?: \w+){0,4}"
    r"|(?:不要|禁止|严禁|不得|不能|必须|务必|确保).{0,10})$"
)


def _is_rule(sentence: str) -> bool:
    # A language's patterns are compiled when it is first met, which keeps importing cheap.
    plain = _QUOTED.sub("§", sentence).lower().replace("’", "'").replace("*", "")
    if _CHINESE.search(plain):
        from ctxls.tasks.rules import chinese

        if chinese.is_rule(plain):
            return True
    from ctxls.tasks.rules import english

    return english.is_rule(plain)


def rules_among(text: str, passages: Iterable[Passage]) -> Iterator[Span]:
    is_rule = cache(_is_rule)
    groups: list[list[Passage]] = []
    for passage in passages:
        if passage.is_item and groups:
            groups[-1].append(passage)
        else:
            groups.append([passage])
    for head, *items in groups:
        spans = list(sentences(text, head.start, head.end))
        if items and spans:
            start, end = spans[-1]
            lead_in = text[start:end].lower().replace("’", "'").strip("#*:： ")
            fitting = [item for item in items if item.end - start <= LONGEST]
            if fitting and _GOVERNS.search(lead_in) and not lead_in.endswith("."):
                yield from (span for span in spans[:-1] if is_rule(text[span[0] : span[1]]))
                yield start, fitting[-1].end
                spans, items = [], items[len(fitting) :]
            elif _NAMES_RULES.search(lead_in):
                yield from (span for span in spans[:-1] if is_rule(text[span[0] : span[1]]))
                yield from (span for item in items for span in sentences(text, item.start, item.end))
                continue
        spans += [span for item in items for span in sentences(text, item.start, item.end)]
        yield from (span for span in spans if is_rule(text[span[0] : span[1]]))
