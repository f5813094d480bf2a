"""The tests to run after a change: files that a test runner would collect, and never their fixtures or helpers."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from ctxls.code.files.roles import Role
from ctxls.code.graph import calls
from ctxls.code.graph.index.stored import Incoming
from ctxls.code.graph.view import Graph, Symbol
from ctxls.code.languages import language_of
from ctxls.code.languages.facts import CALLS, FUNCTIONS
from ctxls.code.packs.layout import Entry, Form, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import counted, listed, place_of

_FILES_IN_DETAIL = 15
_CALLERS_FOLLOWED = 8
_SHARED_FIXTURES = "conftest.py"  # pytest gives what it defines to every test in its folder
_TEST_FILE = re.compile(
    r"(^|/)(test[-_][^/]*|tests)\.\w+$|[._-](test(-d)?|unittest|spec)\.\w+$|[a-z](Tests?|Spec)\.\w+$"
)
_CAVEAT = "(These are the nearest. Others may reach this code through longer chains of calls.)"
_TEST_FUNCTION = re.compile(r"test|(Test|Benchmark|Fuzz|Example)(?![a-z])|TEST(_[FP])?$")
_TEST_MARK = re.compile(r"^\s*(@|#?\[)([\w.:]*[.:])?(\w*Test(Case|Method)?|test|rstest|Fact|Theory)\b", re.MULTILINE)
_FIXTURE_MARK = re.compile(r"^\s*@.*\bfixture\b", re.MULTILINE)


def is_test_case(material: Material, symbol: Symbol) -> bool:
    """Whether a runner would call it: by its kind, by its name, or by an annotation such as `@Test`."""
    path, definition = symbol
    if not material.graph.is_test(path, definition.line) or posixpath.basename(path) == _SHARED_FIXTURES:
        return False
    if definition.kind not in FUNCTIONS:
        return definition.kind == "test"
    parent = material.graph.parent(symbol)
    if parent is not None and parent.definition.kind in (*FUNCTIONS, "test"):
        return False
    head = "\n".join(material.text(path).between(definition.start, definition.line))
    return not _FIXTURE_MARK.search(head) and bool(_TEST_FUNCTION.match(definition.name) or _TEST_MARK.search(head))


def _is_runnable(material: Material, path: str) -> bool:
    file = material.graph.file(path)
    if file is None or not language_of(path) or file.role.foreign:
        return False
    if file.role == Role.TEST and _TEST_FILE.search(path):
        return True
    return any(is_test_case(material, Symbol(path, each)) for each in material.graph.definitions(path))


def _test_at(material: Material, path: str, line: int) -> Symbol | None:
    """Return the test around that line, however many functions lie between."""
    symbol = calls.caller_at(material.graph, path, line)
    while symbol is not None and not is_test_case(material, symbol):
        symbol = material.graph.parent(symbol)
    return symbol


def _callers_of(graph: Graph, uses: list[Incoming]) -> Iterator[Incoming]:
    """Return the calls in tests of the functions that hold those uses."""
    sites = [(each.path, line) for each in uses if each.certain for line in each.lines]
    for caller in filter(None, dict.fromkeys(calls.caller_at(graph, *site) for site in sites[:_CALLERS_FOLLOWED])):
        yield from (each for each in calls.users(graph, caller) if each.role == Role.TEST and each.kind == CALLS)


def _reaching(material: Material, uses: list[Incoming]) -> Iterator[tuple[Incoming, float]]:
    """Return uses in tests, each with how surely it runs the code: directly, or through a helper or a caller."""
    direct = [each for each in uses if each.role == Role.TEST]
    yield from ((each, 1 if each.certain else 0.1) for each in direct)
    between = [each for each in direct if not _is_runnable(material, each.path)]
    if not any(each.certain for each in direct if each not in between):
        between += [each for each in uses if each.role != Role.TEST]
    yield from ((each, 0.3 if each.certain else 0.03) for each in _callers_of(material.graph, between))


def tests_section(material: Material, paths: list[str], symbols: list[Symbol], uses: list[list[Incoming]]) -> Section:
    """`paths` and `symbols` have changed, and `uses` are of each changed symbol. Changed test files come first."""
    graph = material.graph
    tests: dict[str, Counter[Symbol]] = {}
    for symbol in symbols:
        if is_test_case(material, symbol):
            tests.setdefault(symbol.path, Counter())[symbol] += 100
    changed = {path for path in paths if graph.is_test(path, 0)} | tests.keys()
    reaching = [pair for found in uses for pair in _reaching(material, found)]
    scores = dict.fromkeys(changed, 0.0)
    for each, weight in reaching:
        scores[each.path] = scores.get(each.path, 0) + weight * len(each.lines) ** 0.5
    sure = changed | {each.path for each, _ in reaching if each.certain}
    files = sorted(
        (path for path in scores if _is_runnable(material, path)),
        key=lambda path: (path not in changed, path not in sure, -scores[path], path),
    )
    for each, _ in reaching:
        if each.path in files[:_FILES_IN_DETAIL]:
            found = (_test_at(material, each.path, line) for line in each.lines[:50])
            tests.setdefault(each.path, Counter()).update(filter(None, found))
    entries = [
        _entry(path if path in sure else f"{path} (possible)", tests.get(path, Counter()), at, path in changed)
        for at, path in enumerate(files)
    ]
    for folder in sorted(posixpath.dirname(path) for path in sure if posixpath.basename(path) == _SHARED_FIXTURES):
        entries.append(Entry([Form(1.9, f"{folder or '.'}/: any test there, through their shared set-up")]))
    if symbols and not entries:
        none = "## Tests to run: the call graph leads to none, but a test may reach this code in other ways."
        return Section("Tests", [Entry([Form(2, none)])])
    cut = more(len(entries), entries, lambda n: f"({counted(n, 'more file')}: raise max_tokens.)")
    caveat = _CAVEAT if symbols else ""
    return Section("Tests", entries, "## Tests to run", lambda left_out: f"{cut(left_out)} {caveat}".strip())


def _entry(lead: str, tests: Counter[Symbol], at: int, changed: bool) -> Entry:
    priority = 1.8 if changed or at < 3 else 4 if at < _FILES_IN_DETAIL else 6
    forms = [Form(priority + at / 1000, lead)]
    names = [symbol for symbol, _ in tests.most_common()]
    if names:
        named = listed((each.definition.qualname for each in names), 4)
        forms.append(Form(max(priority, 4.8) + at / 10, f"{lead}: {named}"))
    return Entry(forms, place_of(names[0]) if names else None)
