"""Ranks the messages of gcc, clang, tsc, mypy, ruff, rustc, go, ESLint, and all that write as one of them does."""

import re
from collections import Counter
from collections.abc import Sequence

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.failure_patterns import line_shape
from ctxls.outputs.filters.stack_traces import CARETS, LIBRARY_PATH
from ctxls.outputs.ranking.ranked_output import UNKNOWN, FailurePart, Rank, RankedOutput

_PATH = r"(?:[A-Za-z]:)?[^\s:(][^:(]{0,300}?\.\w{1,8}"
_REMARK = "(?:optimized|missed|remark): "  # an optimiser's report, which only a flag brings
_LOCATED = lazy(
    rf"({_PATH}(?::\d++(?::\d++)?|\(\d++,\d++\)))(?::| -) ((?:fatal )?(error|warning|note)\b(?: ?\w++)?: .*)"
    rf"|([^\s:]+\.[a-z]{{1,4}}:\d++:\d++): (?!{_REMARK})(\S.*)"
    r"|(\S+:\([^)]*+\)): ((?:undefined reference|multiple definition).*)"
)
_EXCERPT = lazy(r" ++(?:\d++ )?\|(?: |$)| *+\+\+\+ \|")
_LEAD_IN = lazy(
    r"In file included from | {10,}from \S+:\d|\S++ (?:In (?:\w++ ){1,3}[‘'`]|At (?:top level|global scope))"
)
_REQUIRED = lazy(r"(\S+:\d++:\d++): ++required (?:from|by) ")
_WRAPPED = lazy(r"(?:\S.*)?\[[a-z-]++\]$")
_ELABORATION = lazy(r" {2,}[A-Z]")
_ARROW = lazy(r" *+--> (\S.*:\d++:\d++)$")
_ARROW_HEAD = lazy(r"(warning)\b|error\b|([A-Z]++\d++|[a-z-]++:) ")
_ARROW_BODY = lazy(r" *+(?:\d++ ++)?[|+~-](?: |$)| ++\|_| ++= |(?:help|note): |\.\.\.| *+(?:-->|:::) ")
_LABEL = lazy(r" ++\|[ |_]*+[-^]++.* \w| ++= (?:help|note): (?!`#\[)|help: ")
_ESLINT = lazy(r" ++(\d++:\d++) ++(error|warning) ++(\S.*)")
_SUMMARY = lazy(
    r"Found \d++ errors?\b|Success: no issues|All checks passed|✖ \d++ problems? \(|\[\*\] \d++ fixable"
    r"|\d++ (?:warnings?|errors?)\b.* generated\.$|\d++ issues[.:]$"
)
_NAMES = lazy(r"[‘'`\"][^’'`\"]*+[’'`\"]")
_PROGRAMS = (
    ("tsc", re.compile(r"\w++ TS\d")),
    ("ruff", re.compile(r"[A-Z]++\d++ ")),
    ("mypy", re.compile(r".*\.pyi?:\d++(?::\d++)?$")),
    ("cc", re.compile(r".*\.(?:[ch](?:pp|xx|c|h)?|mm?):")),
)


def mark(output: RankedOutput) -> None:
    kinds, warnings = len(output.kinds), len(output.warnings)
    if output.contains_any("--> "):
        for at, arrow in output.unclaimed_matches(_ARROW):
            if at and output.is_unclaimed(at - 1) and (head := _ARROW_HEAD.match(output.lines[at - 1])):
                _mark_with_arrow(output, at, arrow[1], head)
    _mark_located(output)
    if output.contains_any("  error  ", "  warning  "):
        _mark_eslint(output)
    if len(output.kinds) > kinds or output.contains_any("Success: no issues", "All checks passed"):
        output.mark_all(_SUMMARY, Rank.SUMMARY)
    if "cc" in output.kinds:
        output.mark_all(_LEAD_IN, Rank.CONTEXT)
    seen: Counter[str] = Counter()
    for at in output.warnings[warnings:]:  # one of each kind comes before a second of any
        kind = line_shape(_NAMES.sub("", output.lines[at].partition("warning")[2]))
        output.order[at] = seen[kind]
        seen[kind] += 1


def _mark_located(output: RankedOutput) -> None:
    """Rank the messages that start with their place, as in `cart.c:15:19: error: ...`."""
    is_error = False  # whether the notes that follow belong to an error
    revealed = ""  # the place of the last `reveal_type` or `reveal_locals`, with which the code asks for a note
    for at, found in output.unclaimed_matches(_LOCATED):
        place, message = found[1] or found[4] or found[6], found[2] or found[5] or found[7]
        level = found[3] or "error"
        programs = (name for name, pattern in _PROGRAMS if pattern.match(message) or pattern.match(place))
        output.add_kind(next(programs, "lint"))
        if not found[4]:  # that form has no level, and may be a search's hit
            output.has_known_program = True
        message_lines = [at]
        if " TS" in message[:12]:
            output.mark(output.lines_while(at + 1, _ELABORATION), Rank.DETAIL)
        elif ".py" in place and not message.endswith("]"):  # mypy --pretty wraps its messages
            message_lines += _wrapped_lines(output, at)
        excerpt = _source_excerpt(output, message_lines[-1] + 1)
        if level == "note" and (message.startswith("note: Revealed ") or place == revealed):
            revealed = place
            output.mark(message_lines, Rank.DATA)
            output.mark(excerpt, Rank.NOISE)
        elif level == "note":
            in_library = LIBRARY_PATH.search(place)
            output.mark(message_lines, Rank.CONTEXT if in_library or not is_error else Rank.DETAIL)
            output.mark(excerpt, Rank.CONTEXT if is_error and not in_library else Rank.NOISE)
        elif level == "error":
            is_error = True
            output.mark(message_lines, Rank.WARNING)
            output.mark(excerpt, Rank.CONTEXT)
            text = " ".join([message, *(output.lines[line] for line in message_lines[1:])])
            output.add_failure(_instantiation(output, at), FailurePart(text, tuple(message_lines)), FailurePart(place))
        else:
            is_error = False
            output.mark(message_lines, Rank.WARNING)
            output.mark(excerpt, Rank.NOISE)
            output.warnings.append(at)
            if at and _LEAD_IN.match(output.lines[at - 1]):
                output.mark(at - 1, Rank.NOISE)


def _instantiation(output: RankedOutput, at: int) -> FailurePart:
    """Return the project's line that instantiated the library template in which the error at `at` arose."""
    found = UNKNOWN
    for line in range(at - 1, max(at - 30, -1), -1):
        if not (required := _REQUIRED.match(output.lines[line])):
            break
        output.mark(line, Rank.NOISE)
        if not LIBRARY_PATH.search(required[1]):
            found = output.failure_part(line, text=f"from {required[1]}")
    return found


def _wrapped_lines(output: RankedOutput, at: int) -> range:
    for last, line in enumerate(output.lines[at + 1 : at + 5], at + 1):
        if _LOCATED.match(line):
            break
        if _WRAPPED.match(line):
            return range(at + 1, last + 1)
    return range(0)


def _source_excerpt(output: RankedOutput, start: int) -> Sequence[int]:
    """Return the numbered excerpt at `start`, or else a line of source with carets, perhaps after a blank line."""
    if numbered := output.lines_while(start, _EXCERPT):
        return numbered
    lines = output.lines
    at = start + 1 if lines[start : start + 1] == [""] else start
    if at + 1 < len(lines) and lines[at] and CARETS.match(lines[at + 1]) and not _LOCATED.match(lines[at]):
        return [at, at + 1] if output.is_unclaimed(at) else []
    return []


def _mark_with_arrow(output: RankedOutput, at: int, place: str, head: re.Match[str]) -> None:
    """Rank rustc's form, which ruff has too: the message, `--> place`, and an excerpt."""
    output.add_kind("ruff" if head[2] else "cargo")
    output.has_known_program = True
    body = output.lines_while(at + 1, _ARROW_BODY)
    output.mark(body, Rank.NOISE)
    output.mark([at - 1, at], Rank.WARNING)
    if head[1]:
        output.warnings.append(at - 1)
        output.ranks[at], output.requires[at - 1] = Rank.CONTEXT, at
        return
    flagged = place.split(":")[-2] + " |"
    source = [line for line in body if output.lines[line].lstrip().startswith(flagged)]
    if head[2]:
        output.mark(source[:1], Rank.CONTEXT)
    else:
        output.mark([line for line in body if output.lines[line].strip() != "|"], Rank.CONTEXT)
        output.mark([*source[:1], *(line for line in body if _LABEL.match(output.lines[line]))], Rank.DETAIL)
    output.add_failure(message=output.failure_part(at - 1), place=output.failure_part(at, text=place))


def _mark_eslint(output: RankedOutput) -> None:
    file = previous = -2
    for at, found in output.unclaimed_matches(_ESLINT):
        if at != previous + 1:
            file = next((line for line in range(at - 1, max(at - 30, -1), -1) if output.lines[line][:1].strip()), file)
        previous = at
        if file < 0:
            continue
        output.add_kind("eslint")
        output.mark(file, Rank.CONTEXT)
        output.requires[at] = file
        output.mark(at, Rank.WARNING)
        if found[2] == "error":
            message = FailurePart(re.sub(" {2,}", "  ", found[3]), (at,))
            output.add_failure(message=message, place=FailurePart(f"{output.lines[file]}:{found[1]}", (file,)))
        else:
            output.warnings.append(at)
