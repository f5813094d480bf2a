"""Summarises more failures than fit: one line for each message, or else for as many as fit, and a count."""

from collections import Counter, defaultdict
from itertools import product

from ctxls.outputs.cutting.line_selection import joined_length
from ctxls.outputs.failure_patterns import clip_line, line_shape, rarest_first
from ctxls.outputs.ranking.ranked_output import Failure, RankedOutput

_WIDTHS = (300, 160, 100)  # of a message
_WIDTH = 160  # of a name or a place
_MAX_LISTED = (20, 3, 1)  # tried in turn; of a larger group of failures, only some examples are named
_EXAMPLES = 3
_MIN_LIMIT_FOR_FILES = 500  # under a smaller limit, the failures are not counted by file

Group = list[Failure]  # failures with the same message


def summarise_failures(output: RankedOutput, limit: int, limit_for_all: int = 0) -> list[str]:
    """Return lines within `limit`; or within `limit_for_all`, if that is what it takes to list every failure."""
    failures = output.failures
    count = f"{len(failures):,}" if output.sample.complete else f"At least {len(failures):,}"
    by_message: dict[str | int, Group] = defaultdict(list)
    for index, failure in enumerate(failures):
        by_message[failure.message.text or index].append(failure)
    groups = list(by_message.values())
    by_file = _count_by_file(failures, limit // 8) if limit > _MIN_LIMIT_FOR_FILES else []
    attempts = [(len(failures), limit), (len(failures), limit_for_all)]
    attempts += [(max_listed, limit) for max_listed in _MAX_LISTED]
    for (max_listed, allowed), width in product(attempts, _WIDTHS):
        listed = sum(_listed_count(group, max_listed) for group in groups)
        if listed * 4 < allowed:
            lines = [f"[{count} failure messages, without their details]"]
            if listed < len(failures):
                lines = [_heading(count, listed), *by_file]
            lines += (_group_line(group, max_listed, width) for group in groups)
            if joined_length(lines) <= allowed:
                return lines
    lines = _list_some_groups(groups, limit - joined_length([_heading(count, len(groups)), *by_file]))
    return [_heading(count, len(lines)), *by_file, *lines]


def _heading(count: str, listed: int) -> str:
    return f"[{count} failure messages: {listed:,} listed, and the rest only in the original]"


def _listed_count(group: Group, max_listed: int) -> int:
    return len(group) if len(group) <= max_listed else min(max_listed, _EXAMPLES)


def _file(failure: Failure) -> str:
    return failure.place.text.partition(":")[0].partition("(")[0]


def _count_by_file(failures: list[Failure], width: int) -> list[str]:
    files = Counter(filter(None, map(_file, failures))).most_common(5)
    if sum(number for _, number in files) * 2 <= len(failures):
        return []
    return [clip_line("Most are in: " + ", ".join(f"{file} {number:,}" for file, number in files), width)]


def _label(name: str, place: str) -> str:
    name = "" if place.startswith(f"{name}:") else name  # a file that could not be loaded
    name, place = clip_line(name, _WIDTH), clip_line(place, _WIDTH)
    return f"{name} ({place})" if name and place else name or place


def _group_line(group: Group, max_listed: int, width: int) -> str:
    """Write one line for the group, which says once what its failures have in common."""
    first, message = group[0], clip_line(group[0].message.text, width)
    if len(group) == 1:
        return ": ".join(filter(None, [_label(first.name.text, first.place.text), message]))
    shared = first.place.text if all(each.place.text == first.place.text for each in group) else ""
    chosen = sorted(rarest_first(list(map(_file, group)))[: _listed_count(group, max_listed)])
    labels = [_label(group[at].name.text, "" if shared else group[at].place.text) for at in chosen]
    if len(chosen) < len(group):
        labels.append(f"and {len(group) - len(chosen):,} more")
    where = f", at {clip_line(shared, _WIDTH)}" if shared else ""
    return f"{message} [{len(group):,} times{where}]: {', '.join(filter(None, labels))}"


def _list_some_groups(groups: list[Group], limit: int) -> list[str]:
    """Return lines for as many groups as fit. The last of each kind of message says how many more there are."""
    kinds = [line_shape(group[0].message.text) for group in groups]
    left = Counter[str]()
    for kind, group in zip(kinds, groups, strict=True):
        left[kind] += len(group)
    lines, last = {}, dict[str, int]()
    for index in rarest_first(kinds):
        kind, line = kinds[index], _group_line(groups[index], 1, _WIDTH)
        rest = left[kind] - len(groups[index])
        limit -= len(line) + 1 + (0 if kind in last else len(_more_mark(rest)))
        if limit < 0:
            break
        lines[index], last[kind], left[kind] = line, index, rest
    for kind, index in last.items():
        lines[index] += _more_mark(left[kind])
    return [lines[index] for index in sorted(lines)]


def _more_mark(count: int) -> str:
    return f" [{count:,} more like this]" if count else ""
