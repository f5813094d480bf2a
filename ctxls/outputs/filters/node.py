"""node:test with its spec and TAP reporters, and so most other TAP."""

import re

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.traces import explain, place_among
from ctxls.outputs.sheet import UNKNOWN, Rank, Sheet

_SUMMARY = lazy(r"[#ℹ] (?:(?:tests|pass|fail) ++\d++|(?:cancelled|skipped|todo) [1-9]\d*+)$")
_NOISE = lazy(
    r"[#ℹ] (?:suites|cancelled|skipped|todo|duration_ms) [\d.]++$|TAP version | *+(?:# Subtest: |1\.\.\d++$|▶ )"
    r"| *+✔ .* \([\d.]++ms\)|✖ failing tests:$"
)
_POINT = lazy(r"( *+)(not )?ok \d++ (?:- )?(.*)")
_SKIPPED = lazy(r"# (?:SKIP|TODO).*", re.IGNORECASE)
_SPEC_SKIPPED = lazy(r" *+﹣ .* \([\d.]++ms\)(.*)")
_FIELD = lazy(r" *+(\w++):(?: (.*))?$")
_BOOKKEEPING = ("duration_ms", "type", "failureType", "code", "name", "operator")
_SPEC = lazy(r"( *+)✖ (.+) \([\d.]++ms\)$")
_PROPERTY = lazy(r" ++(?:generatedMessage: |code: 'ERR_ASSERTION'|operator: |diff: ')")


def mark(sheet: Sheet) -> None:
    tap, spec = sheet.holds("TAP version", "# Subtest: ", "not ok ", "\n# pass "), sheet.holds("ℹ tests ", "ms)\n")
    before = len(sheet.failures)
    if tap:
        for at, point in sheet.each(_POINT):
            _point(sheet, at, point)
    if spec:
        recapped = sheet.holds("✖ failing tests:")
        for at, title in sheet.each(_SPEC):
            _spec_failure(sheet, at, title, recapped)
    if (tap or spec) and (sheet.mark_all(_SUMMARY, Rank.SUMMARY) or len(sheet.failures) > before):
        sheet.saw("node:test")
        for at, skipped in sheet.each(_SPEC_SKIPPED):
            sheet.skip([at], skipped[1])
        sheet.mark_all(_NOISE, Rank.NOISE)


def _indented(sheet: Sheet, at: int, indent: str) -> range:
    return sheet.run(at + 1, re.compile(f"{indent}  |$"))


def _point(sheet: Sheet, at: int, point: re.Match[str]) -> None:
    lines, indent = sheet.lines, point[1]
    block = _indented(sheet, at, indent) if lines[at + 1 : at + 2] == [f"{indent}  ---"] else range(0)
    block = block[: next((index + 1 for index, line in enumerate(block) if lines[line] == f"{indent}  ..."), None)]
    if not point[2] or " # TODO" in point[3]:
        sheet.mark([at, *block], Rank.NOISE)
        if skipped := _SKIPPED.search(point[3]):
            sheet.skip([at], skipped[0])
        return
    fields: dict[str, list[int]] = {}
    current: list[int] = []
    for line in block:
        if lines[line].strip() in ("---", "...", ""):
            sheet.mark(line, Rank.NOISE)
            continue
        if not lines[line].startswith(f"{indent}   ") and (field := _FIELD.match(lines[line])):
            current = fields.setdefault(field[1], [])
        current.append(line)
    for name, field_lines in fields.items():
        sheet.mark(field_lines, Rank.NOISE if name in _BOOKKEEPING else Rank.DETAIL)
    if any("subtestsFailed" in lines[line] for line in fields.get("failureType", ())):
        sheet.mark(block, Rank.NOISE)
        sheet.mark(at, Rank.DETAIL)
        return
    place = place_among(sheet, fields.get("stack", [])[1:])
    if not place.at:
        place = sheet.part(*fields["location"]) if "location" in fields else UNKNOWN
    words = [line for line in fields.get("error") or fields.get("message", []) if not lines[line].endswith("|-")]
    sheet.fail(sheet.part(at, text=point[3]), sheet.part(*words[:3]), place)


def _spec_failure(sheet: Sheet, at: int, title: re.Match[str], recapped: bool) -> None:
    block = _indented(sheet, at, title[1])
    if recapped and not any(sheet.lines[line] for line in block):
        sheet.mark(at, Rank.DETAIL)  # a suite, or a failure that is explained further down
        return
    properties = [line for line in block if _PROPERTY.match(sheet.lines[line])]
    message, place = explain(sheet, block)
    sheet.mark(properties, Rank.NOISE)
    if not sheet.fail(sheet.part(at, text=title[2]), message, place):
        sheet.mark([at, *block], Rank.NOISE)
    if sheet.lines[at - 1].startswith("test at "):
        sheet.mark(at - 1, Rank.DETAIL if sheet.ranks[at] is Rank.KEY else Rank.NOISE)
