"""Ranks the output of node:test with its spec and TAP reporters, and so most other TAP."""

import re

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.stack_traces import mark_frames, mark_report
from ctxls.outputs.ranking.ranked_output import UNKNOWN, Rank, RankedOutput

_SUMMARY = lazy(r"[#ℹ] (?:(?:tests|pass|fail) ++\d++|(?:cancelled|skipped|todo) [1-9]\d*+)$")
_NOISE = lazy(
    r"[#ℹ] (?:suites|cancelled|skipped|todo|duration_ms) [\d.]++$|TAP version | *+(?:# Subtest: |1\.\.\d++$|▶ )"
    r"| *+✔ .* \([\d.]++ms\)|✖ failing tests:$"
)
_TAP_RESULT = lazy(r"( *+)(not )?ok \d++ (?:- )?(.*)")
_SKIPPED = lazy(r"# (?:SKIP|TODO).*", re.IGNORECASE)
_SPEC_SKIPPED = lazy(r" *+﹣ .* \([\d.]++ms\)(.*)")
_FIELD = lazy(r" *+(\w++):(?: (.*))?$")
_BOOKKEEPING = ("duration_ms", "type", "failureType", "code", "name", "operator")
_SPEC = lazy(r"( *+)✖ (.+) \([\d.]++ms\)$")
_PROPERTY = lazy(r" ++(?:generatedMessage: |code: 'ERR_ASSERTION'|operator: |diff: ')")


def mark(output: RankedOutput) -> None:
    tap = output.contains_any("TAP version", "# Subtest: ", "not ok ", "\n# pass ")
    spec = output.contains_any("ℹ tests ", "ms)\n")
    before = len(output.failures)
    if tap:
        for at, result in output.unclaimed_matches(_TAP_RESULT):
            _mark_tap_result(output, at, result)
    if spec:
        recapped = output.contains_any("✖ failing tests:")
        for at, title in output.unclaimed_matches(_SPEC):
            _mark_spec_failure(output, at, title, recapped)
    if (tap or spec) and (output.mark_all(_SUMMARY, Rank.SUMMARY) or len(output.failures) > before):
        output.add_kind("node:test")
        output.mark_all_skipped(_SPEC_SKIPPED)
        output.mark_all(_NOISE, Rank.NOISE)


def _indented_lines(output: RankedOutput, at: int, indent: str) -> range:
    return output.lines_while(at + 1, re.compile(f"{indent}  |$"))


def _mark_tap_result(output: RankedOutput, at: int, result: re.Match[str]) -> None:
    lines, indent = output.lines, result[1]
    block = _indented_lines(output, at, indent) if lines[at + 1 : at + 2] == [f"{indent}  ---"] else range(0)
    block = block[: next((index + 1 for index, line in enumerate(block) if lines[line] == f"{indent}  ..."), None)]
    if not result[2] or " # TODO" in result[3]:
        output.mark([at, *block], Rank.NOISE)
        if skipped := _SKIPPED.search(result[3]):
            output.mark_skipped([at], skipped[0])
        return
    fields: dict[str, list[int]] = {}
    current: list[int] = []
    for line in block:
        if lines[line].strip() in ("---", "...", ""):
            output.mark(line, Rank.NOISE)
            continue
        if not lines[line].startswith(f"{indent}   ") and (field := _FIELD.match(lines[line])):
            current = fields.setdefault(field[1], [])
        current.append(line)
    for name, field_lines in fields.items():
        output.mark(field_lines, Rank.NOISE if name in _BOOKKEEPING else Rank.DETAIL)
    if any("subtestsFailed" in lines[line] for line in fields.get("failureType", ())):
        output.mark(block, Rank.NOISE)
        output.mark(at, Rank.DETAIL)
        return
    place = mark_frames(output, fields.get("stack", [])[1:])
    if not place.at:
        place = output.failure_part(*fields["location"]) if "location" in fields else UNKNOWN
    words = [line for line in fields.get("error") or fields.get("message", []) if not lines[line].endswith("|-")]
    output.add_failure(output.failure_part(at, text=result[3]), output.failure_part(*words[:3]), place)


def _mark_spec_failure(output: RankedOutput, at: int, title: re.Match[str], recapped: bool) -> None:
    block = _indented_lines(output, at, title[1])
    if recapped and not any(output.lines[line] for line in block):
        output.mark(at, Rank.DETAIL)  # a suite, or a failure that is explained further down
        return
    properties = [line for line in block if _PROPERTY.match(output.lines[line])]
    message, place = mark_report(output, block)
    output.mark(properties, Rank.NOISE)
    if not output.add_failure(output.failure_part(at, text=title[2]), message, place):
        output.mark([at, *block], Rank.NOISE)
    if output.lines[at - 1].startswith("test at "):
        output.mark(at - 1, Rank.DETAIL if output.ranks[at] is Rank.KEY else Rank.NOISE)
