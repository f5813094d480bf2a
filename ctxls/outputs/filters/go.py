"""Ranks the output of `go test`. `diagnostics` ranks the compiler's errors, and `stack_traces` a panic."""

import re
from collections import Counter, defaultdict

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.ranking.ranked_output import FailurePart, Rank, RankedOutput

_EVENT = lazy(r"=== (?:RUN|PAUSE|CONT|NAME) ++(\S*+)| *+--- (PASS|FAIL|SKIP): (\S++)")
_LOG = lazy(r"( ++)(\S+\.go:\d++):(?: (.*))?$")
_PACKAGE = lazy(r"(ok  |FAIL|\?   )\s++\S++\s++(?:[\d.]++s|\(cached\)|\[)|(?:PASS|FAIL)$")
_PACKAGES_SHOWN = 10  # of those that passed
_EMPTY = ("[no test files]", "[no tests to run]")
_ASSERTION_WORDS = lazy(r"\b(?:want|got|expected|error|fail|mismatch|should)", re.IGNORECASE)
_TESTIFY = lazy(r"\s++(?:Error:|expected ?:|actual *+:)")


def mark(output: RankedOutput) -> None:
    if not output.contains_any("=== RUN", "--- FAIL", "--- PASS", "ok  \t", "FAIL\t"):
        return
    logs: dict[str, list[list[int]]] = defaultdict(list)  # by test: each entry's lines
    results: dict[str, tuple[int, str]] = {}
    starts: dict[str, int] = {}  # by test: the line that names it above its log
    counts: Counter[str] = Counter()
    passed: list[int] = []  # the lines of the packages that passed
    test, log_indent = "", None
    for at, line in enumerate(output.lines):
        if not output.is_unclaimed(at):
            continue
        if event := _EVENT.match(line):
            test, log_indent = event[1] or event[3] or "", None
            output.mark(at, Rank.NOISE)
            output.add_kind("go test")
            output.has_known_program = True
            if event[2]:
                counts[f"{event[2]} test"] += 1
            if test not in logs:
                starts[test] = at
            if event[2] and results.get(test, (0, ""))[1] != "FAIL":  # with -count, one failed run decides
                results[test] = at, event[2]
        elif log_indent and line.startswith(log_indent):
            logs[test][-1].append(at)
        elif log := _LOG.match(line):
            logs[test].append([at])
            log_indent = log[1] + " "
        elif package := _PACKAGE.match(line):
            _finish_package(output, logs, results, starts)
            test, log_indent = "", None
            counts["empty" if line.endswith(_EMPTY) else package[1] or ""] += 1
            _mark_package_result(output, at, package[1], passed)
        else:
            log_indent = None
    _finish_package(output, logs, results, starts)
    output.mark(passed, Rank.NOISE)
    output.mark(passed[-_PACKAGES_SHOWN:], Rank.SUMMARY)
    if output.sample.complete and not output.command.prints_data:  # a command such as grep may have dropped lines
        output.totals += _totals(counts)


def _mark_package_result(output: RankedOutput, at: int, status: str | None, passed: list[int]) -> None:
    line = output.lines[at]
    if status == "FAIL":
        output.mark(at, Rank.SUMMARY)
    elif "coverage: " in line:
        output.mark(at, Rank.DATA)
    elif line.endswith(_EMPTY):
        output.mark_skipped([at], line[line.rindex("[") :])
    elif status:
        passed.append(at)
    else:
        output.mark(at, Rank.DETAIL if line == "FAIL" else Rank.NOISE)
    if status:
        output.add_kind("go test")


def _totals(counts: Counter[str]) -> list[str]:
    """go test prints no totals. Without -v it names only the tests that fail, so tests are counted only with it."""
    groups = {"packages": {"ok  ": "ok", "FAIL": "failed", "empty": "ran no tests"}}
    if counts["PASS test"] or counts["SKIP test"]:
        groups["tests and subtests"] = {"PASS test": "passed", "FAIL test": "failed", "SKIP test": "skipped"}
    parts = []
    for group, words in groups.items():
        if counted := [f"{counts[key]:,} {word}" for key, word in words.items() if counts[key]]:
            parts.append(f"{group}: {', '.join(counted)}")
    return [f"[Counted in this output of go test: {'; '.join(parts)}]"] if parts else []


def _finish_package(
    output: RankedOutput, logs: dict[str, list[list[int]]], results: dict[str, tuple[int, str]], starts: dict[str, int]
) -> None:
    """Rank the tests of the package that has ended, and forget them, as the next package may use the same names."""
    parents = {test.rpartition("/")[0] for test, (_, result) in results.items() if result == "FAIL"}
    for test, (at, result) in results.items():
        entries = logs.get(test, [])
        lines = [line for entry in entries for line in entry]
        if result == "SKIP":
            output.mark_skipped([*lines, at], " ".join(output.lines[line].partition(": ")[2] for line in lines))
        elif result == "PASS" and lines:  # only -v shows what a passing test logs
            output.mark([starts.get(test, at), *lines], Rank.DATA)
        if result != "FAIL":
            continue
        output.mark(reversed(lines), Rank.DETAIL)
        output.mark(at, Rank.DETAIL)
        if not entries and test not in parents:
            output.add_failure(output.failure_part(at, text=test))
        # t.Log and t.Error print alike.
        asserting = [entry for entry in entries if any(_ASSERTION_WORDS.search(output.lines[line]) for line in entry)]
        for first, *more in asserting + [entry for entry in entries[-3:] if entry not in asserting[-3:]]:
            log = _LOG.match(output.lines[first])
            assert log
            more = [line for line in more if _TESTIFY.match(output.lines[line])][:3] or more[:2]
            message = FailurePart(f"{log[3] or ''} {output.failure_part(*more).text}".strip(), (first, *more))
            output.add_failure(output.failure_part(at, text=test), message, FailurePart(log[2]))
    logs.clear()
    results.clear()
    starts.clear()
