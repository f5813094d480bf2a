"""Making one long prompt shorter, by leaving out sentences. Every cut is marked."""

from functools import lru_cache

from ctxls.base.spans import Span, blanked
from ctxls.task.prompts import cues
from ctxls.task.prompts.pasted import pastes_in
from ctxls.task.prompts.sentences import sentences

CUT = "[…]"
_LONGEST_PIECE = 400  # characters: a longer sentence may be cut inside
_EXTRA_FOR_RULES = 2  # times the length that is asked for


def _pieces(text: str) -> list[Span]:
    spans = sentences(text)
    return [(at, min(end, at + _LONGEST_PIECE)) for start, end in spans for at in range(start, end, _LONGEST_PIECE)]


def _lays_down_or_lifts(sentence: str) -> bool:
    return cues.looks_like_a_rule(sentence) or cues.may_change_earlier(sentence)


def ruling_sentences(text: str, most: int) -> list[str]:
    """Return, in order, the last of the typed sentences that may lay down or lift a rule, within `most` characters."""
    own = blanked(text, pastes_in(text))
    found = []
    for sentence in filter(_lays_down_or_lifts, (own[start:end] for start, end in reversed(_pieces(own)))):
        if (most := most - len(sentence)) < 0:
            break
        found.append(sentence)
    return found[::-1]


@lru_cache(256)
def shortened(text: str, most: int) -> str:
    """Return about `most` characters: its ends, and what may direct the agent. What looks like a rule is extra."""
    if len(text) <= most:
        return text
    own = blanked(text, pastes_in(text))
    pieces = _pieces(own)
    from_the_ends = sorted(range(len(pieces)), key=lambda at: min(at, len(pieces) - 1 - at))
    said = [text[start:end] for start, end in pieces]
    rules = (at for at in from_the_ends if _lays_down_or_lifts(said[at]))
    directing = (at for at in from_the_ends if cues.may_direct(said[at]))
    kept: set[int] = set()
    for_rules = max(most, _LONGEST_PIECE) * _EXTRA_FOR_RULES
    for room, groups in ((for_rules, [rules]), (most, [from_the_ends[:2], directing, from_the_ends])):
        for at in (each for group in groups for each in group if each not in kept):
            if (size := len(said[at]) + len(CUT)) > room:
                continue
            room -= size
            kept.add(at)
    if not kept:
        return f"{text[:most]} {CUT}"
    parts, end = [], 0
    for at in sorted(kept):
        between = text[end : pieces[at][0]]
        is_adjacent = (at == 0 or at - 1 in kept) and between == own[end : pieces[at][0]]
        parts += [between if is_adjacent else f" {CUT} ", text[slice(*pieces[at])]]
        end = pieces[at][1]
    shorter = "".join([*parts, f" {CUT}" if text[end:].strip() else ""]).strip()
    return min(text, shorter, key=len)
