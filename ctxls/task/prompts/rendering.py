"""Writes the user's earlier prompts for an agent to read: verbatim, in order, and never as binding."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce
from typing import NamedTuple

from ctxls.task.prompt_record import Prompt
from ctxls.task.prompts import rule_keywords
from ctxls.task.prompts.selection import PromptLinks, select_prompts
from ctxls.task.prompts.shortening import CUT, shorten_prompt

_HEADING = "The user's prompts, verbatim, oldest first. Later ones may lift or change earlier ones:"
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
_SMALL_LIMIT, _TINY_LENGTH = 4_000, 80  # under a limit of so few bytes, they shrink to little more than their rules


class Originals(NamedTuple):
    """Stores the whole text when not all of it fits, and says how an agent can read it."""

    store: Callable[[str], str | None]  # it returns the reference
    program: Callable[[], str]  # what the agent types in place of `ctxls`

    def pointer_to(self, whole: str) -> str:
        if (ref := self.store(whole)) is None:
            return "They could not be stored: ask the user if in doubt."
        return f"To read them all, call read_ref or run `{self.program()} ref {ref}`."


class PromptsText(NamedTuple):
    text: str = ""
    rest: Sequence[Prompt] = ()  # the prompts that are left for a later notice


def _size(*lines: str) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def _entry(prompt: Prompt, length: int | None = _LENGTHS[-1], *, is_current: bool = False) -> str:
    if prompt.kind == "gap":
        return "[Prompts typed here, while ctxls was paused, are not known]"
    is_long = length is not None and len(prompt.text) > _LENGTHS[-1]
    text = shorten_prompt(prompt.text, length) if is_long else prompt.text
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


def _entries(prompts: Sequence[Prompt], current: int | None, length: int | None = None, spare: int = 0) -> list[str]:
    """Write each prompt, shortened to `length`. The current request may take `spare` characters if that is more."""
    return [
        _entry(prompt, length and max(length, spare), is_current=True) if at == current else _entry(prompt, length)
        for at, prompt in enumerate(prompts)
    ]


def _current_request(record: Sequence[Prompt]) -> int | None:
    requests = [at for at, prompt in enumerate(record) if not prompt.reply_to]
    return requests[-1] if requests and record[requests[-1]].kind == "typed" else None


def render_prompts(
    record: Sequence[Prompt],
    limit: int,
    originals: Originals,
    *,
    held: int = 0,
    later: int = 0,
    first_is_above: bool = False,
) -> PromptsText:
    """Write the prompts in at most `limit` bytes: whole, else shortened, else only some, else none.

    The agent still has the last `held` prompts, and perhaps the first, so those are not repeated. `later` is how many
    more bytes can follow in later notices.
    """
    prompts, current = record[: len(record) - held], _current_request(record)
    if not any(prompt.text for prompt in (prompts[1:] if first_is_above else prompts)):
        return PromptsText()
    if first_is_above:
        prompts = [prompts[0]._replace(text=_ABOVE), *prompts[1:]]
    ending = [_LATER_ONES] if held else []
    whole = "\n".join([_HEADING, *_entries(prompts, current), *ending])
    if _size(whole) <= limit:
        return PromptsText(whole)
    pointer = originals.pointer_to(whole)
    limit -= _size(_PARTIAL, _REST_FOLLOWS if later else "", pointer, _HEADING, *ending)
    for length in _LENGTHS if limit > _SMALL_LIMIT else (*_LENGTHS, _TINY_LENGTH):
        entries = _entries(prompts, current, length, limit // 8)
        if _size(*entries) <= limit:
            warning = f"{CUT} marks a cut in a long prompt. {pointer}"
            return PromptsText("\n".join([warning, _HEADING, *entries, *ending]))
    if limit < _size(CUT):
        return PromptsText()
    kept = _select(record, entries, limit, held)
    rest = _newest_that_fit([prompt for at, prompt in enumerate(prompts) if at not in kept], later)
    warning = " ".join([_PARTIAL, _REST_FOLLOWS, pointer] if rest else [_PARTIAL, pointer])
    return PromptsText("\n".join([warning, _HEADING, *_with_gaps(entries, kept), *ending]), rest)


def _select(record: Sequence[Prompt], entries: Sequence[str], limit: int, held: int) -> set[int]:
    """Choose the prompts that stay. How many marks of gaps they need is known only afterwards, so try again."""
    sizes, spare = list(map(_size, entries)), _size(CUT)
    while spare < limit:
        kept = select_prompts(record, sizes, limit - spare, held)
        if (excess := _size(*_with_gaps(entries, kept)) - limit) <= 0:
            return kept
        spare += max(excess, spare)
    return set()


def _newest_that_fit(prompts: Sequence[Prompt], limit: int) -> Sequence[Prompt]:
    """Return the newest that fit, so that none is sent before the later ones that may change it."""
    first = len(prompts)
    while first and (limit := limit - _size(_entry(prompts[first - 1]))) >= 0:
        first -= 1
    return prompts[first:]


def render_deferred_prompts(prompts: Sequence[Prompt], limit: int) -> PromptsText:
    """Write the newest of the prompts that were left for a later notice."""
    now = _newest_that_fit(prompts, limit - _size(_REST, _REST_FOLLOWS))
    rest = prompts[: len(prompts) - len(now)] if now else ()
    lines = [_REST, *(_entry(prompt) for prompt in now), *([_REST_FOLLOWS] if rest else [])]
    return PromptsText("\n".join(lines) if now else "", rest)


def render_for_sub_agent(record: Sequence[Prompt], suggested: Sequence[str], limit: int) -> PromptsText:
    """Write, for a sub-agent, the suggested constraints with the later words that bear on them."""
    if not any(rule in suggested for prompt in record for rule in prompt.suggested):
        return PromptsText()
    links = PromptLinks(record)
    entries: dict[int, str] = {}
    for at, prompt in enumerate(record):
        if not (rules := " ".join(rule for rule in prompt.suggested if rule in suggested)):
            continue
        # The rest of a prompt is the main agent's work, unless it may qualify the rule.
        rest = reduce(lambda text, rule: text.replace(rule, ""), prompt.suggested, prompt.text)
        is_cut = bool(rest.strip()) and not rule_keywords.may_direct(rest)
        own = _entry(prompt._replace(text=f"{CUT} {rules}") if is_cut else prompt)
        later = {each: _entry(record[each]) for each in links.changers_of(at, rule_keywords.subjects_of(rules))}
        more = {at: own} | later | entries
        if _size(_BACKGROUND, *more.values()) <= limit:
            entries = more
    changes = [at for at in range(min(entries, default=len(record)), len(record)) if links.traits[at].changes]
    for at in reversed(changes[-_LATER_CHANGES:]):
        more = {at: _entry(record[at])} | entries
        if _size(_BACKGROUND, *more.values()) <= limit:
            entries = more
    return PromptsText("\n".join([_BACKGROUND, *(entries[at] for at in sorted(entries))]) if entries else "")
