"""Lists the tests to run after a change: files that a test runner would collect, never fixtures or helpers."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from ctxls.code.files.file_roles import Role
from ctxls.code.graph import calls
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.languages import language_of, rules_for
from ctxls.code.languages.facts import CALLS, FUNCTIONS
from ctxls.code.packs.formatting import join_names, mark_if, place_of
from ctxls.code.packs.layout import Entry, Form, Section, fixed_entry, more_line, note_section
from ctxls.code.snapshot import Snapshot

_MAX_FILES_IN_DETAIL = 15
_MAX_CALLERS_FOLLOWED = 8
_TEST_FILE = re.compile(
    r"(^|/)(test[-_][^/]*|tests)\.\w+$|[._-](test(-d)?|unittest|spec)\.\w+$|[a-z](Tests?|Spec)\.\w+$"
)
_CAVEAT = "(These are the nearest. Others may reach this code through longer chains of calls.)"


def _is_fixture_file(path: str) -> bool:
    return posixpath.basename(path) == rules_for(path).fixture_file


def is_test_case(snapshot: Snapshot, symbol: Symbol) -> bool:
    """Return whether a test runner would call it, judging by its kind, its name or an annotation such as `@Test`."""
    path, definition = symbol
    if not snapshot.graph.is_test(path, definition.line) or _is_fixture_file(path):
        return False
    if definition.kind not in FUNCTIONS:
        return definition.kind == "test"
    parent = snapshot.graph.parent(symbol)
    if parent is not None and parent.definition.kind in (*FUNCTIONS, "test"):
        return False
    head = "\n".join(snapshot.text(path).between(definition.start, definition.line))
    return rules_for(path).is_test_function(definition.name, head)


def _is_runnable(snapshot: Snapshot, path: str) -> bool:
    file = snapshot.graph.file(path)
    if file is None or not language_of(path) or file.role.is_foreign:
        return False
    if file.role == Role.TEST and _TEST_FILE.search(path):
        return True
    return any(is_test_case(snapshot, Symbol(path, each)) for each in snapshot.graph.definitions(path))


def _test_at(snapshot: Snapshot, path: str, line: int) -> Symbol | None:
    """Return the test around that line, however many functions lie between."""
    symbol = calls.caller_at(snapshot.graph, path, line)
    while symbol is not None and not is_test_case(snapshot, symbol):
        symbol = snapshot.graph.parent(symbol)
    return symbol


def _test_calls_of_callers(graph: Graph, uses: list[IncomingUses]) -> Iterator[IncomingUses]:
    """Yield the calls, in tests, of the functions that hold those uses."""
    sites = [(each.path, line) for each in uses if each.certain for line in each.lines]
    for caller in filter(None, dict.fromkeys(calls.caller_at(graph, *site) for site in sites[:_MAX_CALLERS_FOLLOWED])):
        yield from (each for each in calls.uses_of(graph, caller) if each.role == Role.TEST and each.kind == CALLS)


def _weighted_test_uses(snapshot: Snapshot, uses: list[IncomingUses]) -> Iterator[tuple[IncomingUses, float]]:
    """Yield the uses in tests, each with how surely it runs the code: directly, or through a helper or a caller."""
    direct = [each for each in uses if each.role == Role.TEST]
    yield from ((each, 1 if each.certain else 0.1) for each in direct)
    indirect = [each for each in direct if not _is_runnable(snapshot, each.path)]
    if not any(each.certain for each in direct if each not in indirect):
        indirect += [each for each in uses if each.role != Role.TEST]
    yield from ((each, 0.3 if each.certain else 0.03) for each in _test_calls_of_callers(snapshot.graph, indirect))


def tests_to_run_section(
    snapshot: Snapshot, paths: list[str], symbols: list[Symbol], uses: list[list[IncomingUses]]
) -> Section:
    """`paths` and `symbols` have changed, and `uses` has the uses of each symbol. Changed test files come first."""
    graph = snapshot.graph
    tests: dict[str, Counter[Symbol]] = {}
    for symbol in symbols:
        if is_test_case(snapshot, symbol):
            tests.setdefault(symbol.path, Counter())[symbol] += 100
    changed = {path for path in paths if graph.is_test(path, 0)} | tests.keys()
    test_uses = [pair for found in uses for pair in _weighted_test_uses(snapshot, found)]
    scores = dict.fromkeys(changed, 0.0)
    for each, weight in test_uses:
        scores[each.path] = scores.get(each.path, 0) + weight * len(each.lines) ** 0.5
    certain = changed | {each.path for each, _ in test_uses if each.certain}
    files = sorted(
        (path for path in scores if _is_runnable(snapshot, path)),
        key=lambda path: (path not in changed, path not in certain, -scores[path], path),
    )
    for each, _ in test_uses:
        if each.path in files[:_MAX_FILES_IN_DETAIL]:
            found = (_test_at(snapshot, each.path, line) for line in each.lines[:50])
            tests.setdefault(each.path, Counter()).update(filter(None, found))
    entries = [
        _file_entry(path + mark_if(path not in certain, "possible"), tests.get(path, Counter()), at, path in changed)
        for at, path in enumerate(files)
    ]
    for folder in sorted(posixpath.dirname(path) for path in certain if _is_fixture_file(path)):
        entries.append(fixed_entry(1.9, f"{folder or '.'}/: any test there, through their shared set-up"))
    if symbols and not entries:
        none = "## Tests to run: the call graph leads to none, but a test may reach this code in other ways."
        return note_section("Tests", 2, none)
    return Section("Tests", entries, "## Tests to run", more_line(noun="file"), caveat=_CAVEAT if symbols else "")


def _file_entry(lead: str, tests: Counter[Symbol], at: int, changed: bool) -> Entry:
    priority: float = 4 if at < _MAX_FILES_IN_DETAIL else 6
    if changed or at < 3:
        priority = 1.8
    forms = [Form(priority + at / 1000, lead)]
    names = [symbol for symbol, _ in tests.most_common()]
    if names:
        named = join_names((each.definition.qualname for each in names), 4)
        forms.append(Form(max(priority, 4.8) + at / 10, f"{lead}: {named}"))
    return Entry(forms, place_of(names[0]) if names else None)
