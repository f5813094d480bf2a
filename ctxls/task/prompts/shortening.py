"""Shortens one long prompt by leaving out sentences, and marks every cut."""

from functools import lru_cache

from ctxls.base.spans import Span, blank_spans
from ctxls.task.prompts.pasted_text import pastes_in
from ctxls.task.prompts.rule_keywords import may_direct, may_set_or_lift_rule
from ctxls.task.prompts.sentences import sentences

CUT = "[…]"
_LONGEST_PIECE = 400  # characters: a longer sentence may be cut inside
_EXTRA_FOR_RULES = 2  # rules may add this many times the length that is asked for


def _pieces(text: str) -> list[Span]:
    spans = sentences(text)
    return [(at, min(end, at + _LONGEST_PIECE)) for start, end in spans for at in range(start, end, _LONGEST_PIECE)]


def rule_sentences(text: str, limit: int) -> list[str]:
    """Return, in order, the last typed sentences that may set or lift a rule, within `limit` characters."""
    typed = blank_spans(text, pastes_in(text))
    found = []
    for sentence in filter(may_set_or_lift_rule, (typed[start:end] for start, end in reversed(_pieces(typed)))):
        if (limit := limit - len(sentence)) < 0:
            break
        found.append(sentence)
    return found[::-1]


@lru_cache(256)
def shorten_prompt(text: str, limit: int) -> str:
    """Return about `limit` characters: its ends, and what may direct the agent. Rules come on top of that."""
    if len(text) <= limit:
        return text
    typed = blank_spans(text, pastes_in(text))
    pieces = _pieces(typed)
    from_the_ends = sorted(range(len(pieces)), key=lambda at: min(at, len(pieces) - 1 - at))
    texts = [text[start:end] for start, end in pieces]
    rules = (at for at in from_the_ends if may_set_or_lift_rule(texts[at]))
    directing = (at for at in from_the_ends if may_direct(texts[at]))
    kept: set[int] = set()
    for_rules = max(limit, _LONGEST_PIECE) * _EXTRA_FOR_RULES
    for left, groups in ((for_rules, [rules]), (limit, [from_the_ends[:2], directing, from_the_ends])):
        for at in (each for group in groups for each in group if each not in kept):
            if (size := len(texts[at]) + len(CUT)) > left:
                continue
            left -= size
            kept.add(at)
    if not kept:
        return f"{text[:limit]} {CUT}"
    parts, end = [], 0
    for at in sorted(kept):
        between = text[end : pieces[at][0]]
        is_adjacent = (at == 0 or at - 1 in kept) and between == typed[end : pieces[at][0]]
        parts += [between if is_adjacent else f" {CUT} ", text[slice(*pieces[at])]]
        end = pieces[at][1]
    shorter = "".join([*parts, f" {CUT}" if text[end:].strip() else ""]).strip()
    return min(text, shorter, key=len)
