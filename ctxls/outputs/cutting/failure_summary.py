"""More failures than there is room for: a line for each message, or else for as many as fit, and a count."""

from collections import Counter, defaultdict
from itertools import product

from ctxls.outputs.cutting.line_selection import size_of
from ctxls.outputs.failure_patterns import clipped, rarest_first, shape
from ctxls.outputs.ranking.ranked_output import Failure, RankedOutput

_WIDTHS = (300, 160, 100)  # of a message
_WIDTH = 160  # of a name or a place
_FLOODS = (20, 3, 1)  # more failures than this with one message are only counted, but for a few:
_EXAMPLES = 3
_LEAST_FOR_FILES = 500  # characters of room

Group = list[Failure]  # with one message


def summary_of(output: RankedOutput, room: int, room_for_all: int = 0) -> list[str]:
    """Return lines within `room`; or within `room_for_all`, if that is what it takes to list every failure."""
    failures = output.failures
    count = f"{len(failures):,}" if output.sample.complete else f"At least {len(failures):,}"
    by_message: dict[str | int, Group] = defaultdict(list)
    for index, failure in enumerate(failures):
        by_message[failure.message.text or index].append(failure)
    groups = list(by_message.values())
    by_file = _by_file(failures, room // 8) if room > _LEAST_FOR_FILES else []
    attempts = [(len(failures), room), (len(failures), room_for_all), *((most, room) for most in _FLOODS)]
    for (most, allowed), width in product(attempts, _WIDTHS):
        listed = sum(_listed(group, most) for group in groups)
        if listed * 4 < allowed:
            whole = listed == len(failures)
            lines = (
                [f"[{count} failure messages, without their details]"] if whole else [_heading(count, listed), *by_file]
            )
            lines += (_line(group, most, width) for group in groups)
            if size_of(lines) <= allowed:
                return lines
    lines = _some(groups, room - size_of([_heading(count, len(groups)), *by_file]))
    return [_heading(count, len(lines)), *by_file, *lines]


def _heading(count: str, listed: int) -> str:
    return f"[{count} failure messages: {listed:,} listed, and the rest only in the original]"


def _listed(group: Group, most: int) -> int:
    return len(group) if len(group) <= most else min(most, _EXAMPLES)


def _file(failure: Failure) -> str:
    return failure.place.text.partition(":")[0].partition("(")[0]


def _by_file(failures: list[Failure], width: int) -> list[str]:
    files = Counter(filter(None, map(_file, failures))).most_common(5)
    if sum(number for _, number in files) * 2 <= len(failures):
        return []
    return [clipped("Most are in: " + ", ".join(f"{file} {number:,}" for file, number in files), width)]


def _label(name: str, place: str) -> str:
    name = "" if place.startswith(f"{name}:") else name  # a file that could not be loaded
    name, place = clipped(name, _WIDTH), clipped(place, _WIDTH)
    return f"{name} ({place})" if name and place else name or place


def _line(group: Group, most: int, width: int) -> str:
    """What its failures share is said once."""
    first, message = group[0], clipped(group[0].message.text, width)
    if len(group) == 1:
        return ": ".join(filter(None, [_label(first.name.text, first.place.text), message]))
    shared = first.place.text if all(each.place.text == first.place.text for each in group) else ""
    chosen = sorted(rarest_first(list(map(_file, group)))[: _listed(group, most)])
    labels = [_label(group[at].name.text, "" if shared else group[at].place.text) for at in chosen]
    labels += [f"and {len(group) - len(chosen):,} more"] * (len(chosen) < len(group))
    where = f", at {clipped(shared, _WIDTH)}" * bool(shared)
    return f"{message} [{len(group):,} times{where}]: {', '.join(filter(None, labels))}"


def _some(groups: list[Group], room: int) -> list[str]:
    """The lines that fit. The last of each kind of message says how many more there are."""
    kinds = [shape(group[0].message.text) for group in groups]
    left = Counter[str]()
    for kind, group in zip(kinds, groups, strict=True):
        left[kind] += len(group)
    lines, last = {}, dict[str, int]()
    for index in rarest_first(kinds):
        kind, line = kinds[index], _line(groups[index], 1, _WIDTH)
        rest = left[kind] - len(groups[index])
        room -= len(line) + 1 + (0 if kind in last else len(_more(rest)))
        if room < 0:
            break
        lines[index], last[kind], left[kind] = line, index, rest
    for kind, index in last.items():
        lines[index] += _more(left[kind])
    return [lines[index] for index in sorted(lines)]


def _more(count: int) -> str:
    return f" [{count:,} more like this]" * bool(count)
