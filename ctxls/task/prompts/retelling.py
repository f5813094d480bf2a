"""The record as an agent reads it: verbatim and in order, and never as binding."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce
from typing import NamedTuple

from ctxls.task.prompts import cues
from ctxls.task.prompts.choosing import Bearing, chosen
from ctxls.task.prompts.record import Prompt
from ctxls.task.prompts.shortening import CUT, shortened

HEADING = "The user's prompts, verbatim, oldest first. Later ones may lift or change earlier ones:"
_PARTIAL = f"Not all of the user's prompts fit here. What {CUT} stands for may set or lift rules."
_REST_FOLLOWS = "More come with your next tool result, so read something before you answer or change anything."
_REST = "More of the user's earlier prompts, verbatim. Each belongs at its turn, so a later turn may lift or change it:"
_BACKGROUND = (
    "Background, not your task: some of what the user said earlier. "
    "Later words, shown here or not, may have lifted or changed it:"
)
_LATER_CHANGES = 10  # the newest prompts that take anything back go to a sub-agent too, whatever they are about
_CURRENT = "the current request, unless you have finished it"
_LATER_ONES = "The user's later prompts stand in the conversation itself."
_ABOVE = "(It stands above.)"
_LENGTHS = (2_000, 1_000, 600, 400)  # characters, to which long prompts shrink in turn
_TIGHT_ROOM, _TIGHT_LENGTH = 4_000, 80  # in so few bytes, they shrink to little more than their rules


class Originals(NamedTuple):
    """Where to keep what does not fit."""

    store: Callable[[str], str | None]  # it gives the reference
    program: Callable[[], str]  # what the agent types in place of `ctxls`

    def pointer_to(self, whole: str) -> str:
        if (ref := self.store(whole)) is None:
            return "They could not be stored: ask the user if in doubt."
        return f"To read them all, call read_ref or run `{self.program()} ref {ref}`."


class Retelling(NamedTuple):
    text: str = ""
    rest: Sequence[Prompt] = ()  # what is still to be told, with `rest_of`


def _size(text: str) -> int:
    return len(text.encode()) + 1


def _entry(prompt: Prompt, *, is_current: bool = False, most: int | None = None) -> str:
    if prompt.kind == "gap":
        return "[Prompts typed here, while ctxls was paused, are not known]"
    is_long = most is not None and len(prompt.text) > _LENGTHS[-1]
    text = shortened(prompt.text, most) if is_long else prompt.text
    labels = [
        f"turn {prompt.turn}" if prompt.turn else "earlier",
        "an excerpt; the prompts after it are not known" if prompt.kind == "excerpt" else "",
        prompt.reply_to,
        _CURRENT if is_current else "",
    ]
    return f"[{', '.join(filter(None, labels))}] {text}"


def _with_gaps(entries: Sequence[str], kept: Collection[int]) -> list[str]:
    lines: list[str] = []
    for at, entry in enumerate(entries):
        if at in kept:
            lines.append(entry)
        elif at == 0 or at - 1 in kept:
            lines.append(CUT)
    return lines


def retold(
    record: Sequence[Prompt],
    room: int,
    originals: Originals,
    *,
    held: int = 0,
    later: int = 0,
    first_is_above: bool = False,
) -> Retelling:
    """Write the record in at most `room` bytes. The text is empty if it cannot be told safely in so few.

    The agent still has the last `held` entries, and perhaps the first, which are not told again. `later` is how many
    more bytes it can be told afterwards.
    """
    told = record[: len(record) - held]
    if not any(prompt.text for prompt in told[first_is_above:]):
        return Retelling()
    if first_is_above:
        told = [told[0]._replace(text=_ABOVE), *told[1:]]
    requests = [at for at, prompt in enumerate(record) if not prompt.reply_to]
    current = requests[-1] if requests and record[requests[-1]].kind == "typed" else None
    ending = [_LATER_ONES] if held else []
    entries = [_entry(prompt, is_current=at == current) for at, prompt in enumerate(told)]
    whole = "\n".join([HEADING, *entries, *ending])
    if _size(whole) <= room:
        return Retelling(whole)
    pointer = originals.pointer_to(whole)
    room -= sum(map(_size, [_PARTIAL, _REST_FOLLOWS if later else "", pointer, HEADING, *ending]))
    for length in _LENGTHS if room > _TIGHT_ROOM else (*_LENGTHS, _TIGHT_LENGTH):
        entries = [
            _entry(prompt, is_current=at == current, most=max(length, room // 8) if at == current else length)
            for at, prompt in enumerate(told)
        ]
        if sum(map(_size, entries)) <= room:
            return Retelling("\n".join([f"{CUT} marks a cut in a long prompt. {pointer}", HEADING, *entries, *ending]))
    if room < _size(CUT):
        return Retelling()
    kept = _kept(record, entries, room, held)
    rest = _newest([prompt for at, prompt in enumerate(told) if at not in kept], later)
    warning = " ".join([_PARTIAL, _REST_FOLLOWS, pointer] if rest else [_PARTIAL, pointer])
    return Retelling("\n".join([warning, HEADING, *_with_gaps(entries, kept), *ending]), rest)


def _kept(record: Sequence[Prompt], entries: Sequence[str], room: int, held: int) -> set[int]:
    """The marks of the gaps take room too, and how many there are is known only after choosing."""
    sizes, spare = list(map(_size, entries)), _size(CUT)
    while spare < room:
        kept = chosen(record, sizes, room - spare, held)
        if (excess := sum(map(_size, _with_gaps(entries, kept))) - room) <= 0:
            return kept
        spare += max(excess, spare)
    return set()


def _newest(prompts: Sequence[Prompt], room: int) -> Sequence[Prompt]:
    """Return the newest that fit, so that none is told before the later ones."""
    first = len(prompts)
    while first and (room := room - _size(_entry(prompts[first - 1], most=_LENGTHS[-1]))) >= 0:
        first -= 1
    return prompts[first:]


def rest_of(prompts: Sequence[Prompt], room: int) -> Retelling:
    """Write the newest of the prompts that `retold` left for later."""
    now = _newest(prompts, room - _size(_REST) - _size(_REST_FOLLOWS))
    rest = prompts[: len(prompts) - len(now)] if now else ()
    lines = [_REST, *(_entry(prompt, most=_LENGTHS[-1]) for prompt in now), *([_REST_FOLLOWS] if rest else [])]
    return Retelling("\n".join(lines) if now else "", rest)


def background(record: Sequence[Prompt], suggested: Sequence[str], room: int) -> Retelling:
    """Write, for a sub-agent, the suggested constraints with the later words that bear on them."""
    if not any(rule in suggested for prompt in record for rule in prompt.suggested):
        return Retelling()
    bearing = Bearing(record)
    entries: dict[int, str] = {}
    for at, prompt in enumerate(record):
        if not (rules := " ".join(rule for rule in prompt.suggested if rule in suggested)):
            continue
        # The rest of a prompt is the main agent's work, unless it may qualify the rule.
        rest = reduce(lambda text, rule: text.replace(rule, ""), prompt.suggested, prompt.text)
        is_cut = bool(rest.strip()) and not cues.may_direct(rest)
        own = _entry(prompt._replace(text=f"{CUT} {rules}") if is_cut else prompt, most=_LENGTHS[-1])
        later = {each: _entry(record[each], most=_LENGTHS[-1]) for each in bearing.later(at, cues.subjects_of(rules))}
        more = {at: own} | later | entries
        if sum(map(_size, [_BACKGROUND, *more.values()])) <= room:
            entries = more
    changes = [at for at in range(min(entries, default=len(record)), len(record)) if bearing.readings[at].changes]
    for at in reversed(changes[-_LATER_CHANGES:]):
        more = {at: _entry(record[at], most=_LENGTHS[-1])} | entries
        if sum(map(_size, [_BACKGROUND, *more.values()])) <= room:
            entries = more
    return Retelling("\n".join([_BACKGROUND, *(entries[at] for at in sorted(entries))]) if entries else "")
