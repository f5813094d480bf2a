"""Compilers and linters: gcc, clang, tsc, mypy, ruff, rustc, go, ESLint, and all that write as one of them does."""

import re
from collections import Counter

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.traces import CARETS, LIBRARY
from ctxls.outputs.sheet import OutputPart, Rank, Sheet
from ctxls.outputs.signs import shape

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


def mark(sheet: Sheet) -> None:
    kinds, warnings = len(sheet.kinds), len(sheet.warnings)
    if sheet.holds("--> "):
        for at, arrow in sheet.each(_ARROW):
            if at and sheet.free(at - 1) and (head := _ARROW_HEAD.match(sheet.lines[at - 1])):
                _with_arrow(sheet, at, arrow[1], head)
    _located(sheet)
    if sheet.holds("  error  ", "  warning  "):
        _eslint(sheet)
    if len(sheet.kinds) > kinds or sheet.holds("Success: no issues", "All checks passed"):
        sheet.mark_all(_SUMMARY, Rank.SUMMARY)
    if "cc" in sheet.kinds:
        sheet.mark_all(_LEAD_IN, Rank.CONTEXT)
    seen: Counter[str] = Counter()
    for at in sheet.warnings[warnings:]:  # one of each kind comes before a second of any
        kind = shape(_NAMES.sub("", sheet.lines[at].partition("warning")[2]))
        sheet.turns[at] = seen[kind]
        seen[kind] += 1


def _located(sheet: Sheet) -> None:
    lines = sheet.lines
    serious = False  # whether the notes that follow belong to an error
    revealed = ""  # the place of the last `reveal_type` or `reveal_locals`, with which the code asks for a note
    origin = OutputPart()  # the project's line that instantiated a library's template
    for at, found in sheet.each(_LOCATED):
        place, message = found[1] or found[4] or found[6], found[2] or found[5] or found[7]
        level = found[3] or "error"
        sheet.saw(next((name for name, sign in _PROGRAMS if sign.match(message) or sign.match(place)), "lint"))
        sheet.is_signed = sheet.is_signed or not found[4]  # a search's hit may have a line and a column too
        said = [at]
        if " TS" in message[:12]:
            sheet.mark(sheet.run(at + 1, _ELABORATION), Rank.DETAIL)
        elif ".py" in place and not message.endswith("]"):  # mypy --pretty wraps its messages
            said += _wrapped(sheet, at)
        excerpt = list(sheet.run(said[-1] + 1, _EXCERPT)) or _underlined(sheet, said[-1] + 1)
        if level == "note" and (message.startswith("note: Revealed ") or place == revealed):
            revealed = place
            sheet.mark(said, Rank.DATA)
            sheet.mark(excerpt, Rank.NOISE)
            continue
        if level == "note":
            foreign = LIBRARY.search(place)
            sheet.mark(said, Rank.CONTEXT if foreign or not serious else Rank.DETAIL)
            sheet.mark(excerpt, Rank.CONTEXT if serious and not foreign else Rank.NOISE)
            continue
        serious = level == "error"
        sheet.mark(said, Rank.WARNING)
        sheet.mark(excerpt, Rank.CONTEXT if serious else Rank.NOISE)
        if serious:
            for line in range(at - 1, max(at - 30, -1), -1):
                if not (required := _REQUIRED.match(lines[line])):
                    break
                sheet.mark(line, Rank.NOISE)
                if not LIBRARY.search(required[1]):
                    origin = sheet.part(line, text=f"from {required[1]}")
            text = " ".join([message, *(lines[line] for line in said[1:])])
            sheet.fail(origin, OutputPart(text, tuple(said)), OutputPart(place))
            origin = OutputPart()
        else:
            sheet.warnings.append(at)
            if at and _LEAD_IN.match(lines[at - 1]):
                sheet.mark(at - 1, Rank.NOISE)


def _wrapped(sheet: Sheet, at: int) -> range:
    for last, line in enumerate(sheet.lines[at + 1 : at + 5], at + 1):
        if _LOCATED.match(line):
            break
        if _WRAPPED.match(line):
            return range(at + 1, last + 1)
    return range(0)


def _underlined(sheet: Sheet, start: int) -> list[int]:
    """A line of source with marks under it, perhaps after a blank line."""
    for at in range(start, min(start + 2, len(sheet.lines) - 1)):
        if sheet.lines[at]:
            known = CARETS.match(sheet.lines[at + 1]) and sheet.free(at) and not _LOCATED.match(sheet.lines[at])
            return [at, at + 1] if known else []
    return []


def _with_arrow(sheet: Sheet, at: int, place: str, head: re.Match[str]) -> None:
    """rustc's form, which ruff has too: the message, `--> place`, and an excerpt."""
    sheet.saw("ruff" if head[2] else "cargo")
    sheet.is_signed = True
    body = sheet.run(at + 1, _ARROW_BODY)
    sheet.mark(body, Rank.NOISE)
    sheet.mark([at - 1, at], Rank.WARNING)
    if head[1]:
        sheet.warnings.append(at - 1)
        sheet.ranks[at], sheet.needs[at - 1] = Rank.CONTEXT, at
        return
    flagged = place.split(":")[-2] + " |"
    source = [line for line in body if sheet.lines[line].lstrip().startswith(flagged)]
    if head[2]:
        sheet.mark(source[:1], Rank.CONTEXT)
    else:
        sheet.mark([line for line in body if sheet.lines[line].strip() != "|"], Rank.CONTEXT)
        sheet.mark([*source[:1], *(line for line in body if _LABEL.match(sheet.lines[line]))], Rank.DETAIL)
    sheet.fail(message=sheet.part(at - 1), place=sheet.part(at, text=place))


def _eslint(sheet: Sheet) -> None:
    file = previous = -2
    for at, found in sheet.each(_ESLINT):
        if at != previous + 1:
            file = next((line for line in range(at - 1, max(at - 30, -1), -1) if sheet.lines[line][:1].strip()), file)
        previous = at
        if file < 0:
            continue
        sheet.saw("eslint")
        sheet.mark(file, Rank.CONTEXT)
        sheet.needs[at] = file
        sheet.mark(at, Rank.WARNING)
        if found[2] == "error":
            message = OutputPart(re.sub(" {2,}", "  ", found[3]), (at,))
            sheet.fail(message=message, place=OutputPart(f"{sheet.lines[file]}:{found[1]}", (file,)))
        else:
            sheet.warnings.append(at)
