"""Answers queries on the graph at one moment: one generation of the index, with one set of unsaved texts."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, cast

from ctxls.code.files.file_roles import Role
from ctxls.code.files.file_text import Text
from ctxls.code.graph.index.reader import IncomingUses, IndexedFile, IndexReader
from ctxls.code.graph.resolution.fact_source import home_of
from ctxls.code.graph.resolution.linker import Edge, Target
from ctxls.code.graph.resolution.values import CALLABLE, CLASS, FILE, NAMESPACE, VARIABLE, Values
from ctxls.code.graph.unsaved_overlay import Overlay
from ctxls.code.languages import Definition, all_languages, rules_for
from ctxls.code.languages.expressions import ATTR, MODULE, chain_attributes
from ctxls.code.languages.facts import IMPORTS, SHARED, TESTS

Query = TypeVar("Query", bound=Callable[..., Any])
Spans = tuple[tuple[int, int], ...]  # first and last lines
QueryLog = dict[tuple[str, tuple[Any, ...]], Any]  # by the name and the arguments of a query, its result


class Symbol(NamedTuple):
    path: str
    definition: Definition

    @property
    def target(self) -> Target:
        return home_of(self.path, self.definition.key), self.definition.key

    @property
    def place(self) -> str:
        return f"{self.path}:{self.definition.start}-{self.definition.end}"


def _log_query(query: Query) -> Query:
    @functools.wraps(query)
    def run(self: "Graph", *arguments: Any) -> Any:
        key = (query.__name__, arguments)
        if key not in self.query_log:
            self.query_log[key] = query(self, *arguments)
        return self.query_log[key]

    return cast(Query, run)


class Graph:
    """It logs each query with its result. What was made from them holds in any graph that gives the same results."""

    def __init__(self, index: IndexReader, texts: Mapping[str, Text]) -> None:
        self.index = index
        self.query_log: QueryLog = {}
        self._overlay = Overlay(index, texts)

    def gives_same_results(self, query_log: QueryLog) -> bool:
        return all(getattr(self, name)(*arguments) == answer for (name, arguments), answer in query_log.items())

    @_log_query
    def file(self, path: str) -> IndexedFile | None:
        found = self._overlay.file(path)
        return found._replace(stamp="") if found else None

    @_log_query
    def files(self, folder: str) -> list[IndexedFile]:
        """Return the files under `folder`, which is empty or ends in a slash."""
        return [file._replace(stamp="") for file in self._overlay.files(folder)]

    @_log_query
    def has_folder(self, path: str) -> bool:
        return self._overlay.has_folder(path)

    @_log_query
    def files_ending_with(self, tail: str) -> list[str]:
        return self._overlay.files_ending_with(tail)

    @_log_query
    def definitions(self, path: str) -> list[Definition]:
        return self._overlay.definitions(path)

    @_log_query
    def definitions_named(self, name: str) -> list[tuple[str, int, str]]:
        """Return the path, position and qualified name of each definition with that name."""
        return self._overlay.definitions_named(name)

    @_log_query
    def incoming(self, target: Target) -> list[IncomingUses]:
        return [part for uses in self._overlay.incoming(target) for part in self._split_off_tests(uses)]

    def _split_off_tests(self, uses: IncomingUses) -> Iterator[IncomingUses]:
        """Give the role of a test to those uses that are in a source file's own tests."""
        if uses.role == Role.TEST or not (spans := self._test_spans(uses.path)):
            yield uses
            return
        for role, wanted in ((uses.role, False), (Role.TEST, True)):
            if lines := [line for line in uses.lines if _within(line, spans) == wanted]:
                yield uses._replace(role=role, lines=lines)

    @_log_query
    def is_test(self, path: str, line: int) -> bool:
        """Say whether that line is in a file of tests, or in the tests that a source file holds."""
        file = self._overlay.file(path)
        return file is not None and (file.role == Role.TEST or _within(line, self._test_spans(path)))

    def _test_spans(self, path: str) -> Spans:
        return self._overlay.interface(path).meanings.get(TESTS, ()) if rules_for(path).inline_tests else ()

    @_log_query
    def outgoing(self, path: str) -> dict[Edge, list[int]]:
        return self._overlay.outgoing(path)

    @_log_query
    def import_lines(self, path: str) -> set[int]:
        """Return the lines that import anything. That includes imports from a library, which have no edge."""
        return {line for (kind, _), lines in self._overlay.uses(path).items() if kind == IMPORTS for line in lines}

    @_log_query
    def definitions_of(self, target: Target) -> list[Symbol]:
        """Return the definitions with that key. Overloads share one, as do a declaration and its body."""
        path, key = target
        paths = [each.path for each in self._overlay.defining_files(key)] if key[:1] == SHARED else [path]
        return [Symbol(path, each) for path in paths for each in self._overlay.definitions(path) if each.key == key]

    @_log_query
    def ancestors(self, target: Target) -> list[Target]:
        """Return the bases of a class, nearest first."""
        return [each[1:] for each in self._overlay.linker.evaluator.ancestry(*target)[1:] if each[0] == CLASS]

    @_log_query
    def member(self, target: Target, name: str) -> list[Target]:
        """Return a class's member of that name, its own or inherited."""
        return _targets(self._overlay.linker.evaluator.member((CLASS, *target), name))

    @_log_query
    def resolve_dotted_name(self, names: tuple[str, ...]) -> list[Target]:
        """Return what a dotted path of modules and members means, in the languages that import by such paths."""
        expr = chain_attributes((MODULE, names[0]), list(names[1:]))
        importers = (f"_{each.suffixes[0]}" for each in all_languages() if each.dotted_imports)
        return [target for path in importers for target in _targets(self._overlay.linker.evaluator.resolve(path, expr))]

    def dangling_imports(self, module: str) -> list[tuple[str, int]]:
        """Return the saved lines that import a module of that name, or from one, and reach nothing in the workspace."""
        found: set[tuple[str, int]] = set()
        for path in self.index.files_using(module):
            reaching = {line for edge, lines in self.outgoing(path).items() if edge[2] == IMPORTS for line in lines}
            for (kind, expr), lines in self.index.uses(path).items():
                names: list[str] = []
                while kind == IMPORTS and expr[0] == ATTR:
                    expr, names = expr[1], [*names, expr[2]]
                if kind == IMPORTS and expr[0] == MODULE and module in (*names, *re.split(r"[./\\]", expr[1])):
                    found.update((path, line) for line in lines if line not in reaching)
        return sorted(found)

    def symbol_at(self, path: str, line: int, skipped_kinds: frozenset[str] = frozenset()) -> Symbol | None:
        """Return the innermost definition at that line that is not of one of the skipped kinds."""
        found = None
        for each in self.definitions(path):
            if each.start > line:
                break
            if line <= each.end and each.kind not in skipped_kinds:
                found = each
        return Symbol(path, found) if found else None

    def parent(self, symbol: Symbol) -> Symbol | None:
        at = symbol.definition.parent
        return self.symbol(symbol.path, at) if at >= 0 else None

    def symbol(self, path: str, position: int) -> Symbol:
        return Symbol(path, self.definitions(path)[position])

    def symbols_named(self, name: str) -> list[Symbol]:
        return [self.symbol(path, at) for path, at, _ in self.definitions_named(name)]


def _within(line: int, spans: Spans) -> bool:
    return any(start <= line <= end for start, end in spans)


def _targets(references: Values) -> list[Target]:
    return [each[1:3] for each in references if each[0] in (CLASS, CALLABLE, VARIABLE, FILE, NAMESPACE)]
