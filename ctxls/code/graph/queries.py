"""Answers queries on the graph at one moment: one generation of the index, with one set of unsaved texts.

The graph shows the index as it would be if those texts were saved. Nothing of them is stored.
"""

import functools
import re
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, cast

from ctxls.code.files.file_roles import Role
from ctxls.code.files.file_text import Text
from ctxls.code.graph.index.parse_and_link import by_target, describe
from ctxls.code.graph.index.reader import IncomingUses, IndexedFile, IndexReader
from ctxls.code.graph.resolution.fact_source import DefiningFile, Interface, home_of
from ctxls.code.graph.resolution.linker import Edge, Linker, Target
from ctxls.code.graph.resolution.recorded_reads import reads_changed_by_interface, reads_changed_by_path
from ctxls.code.graph.resolution.values import CALLABLE, CLASS, FILE, NAMESPACE, VARIABLE, Values
from ctxls.code.languages import Definition, Facts, all_languages, extract, rules_for
from ctxls.code.languages.build_variants import CONDITIONAL
from ctxls.code.languages.expressions import ATTR, MODULE, Expr, chain_attributes
from ctxls.code.languages.facts import IMPORTS, SHARED, TESTS
from ctxls.code.languages.language import folders_above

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


def log_query(query: Query) -> Query:
    """Make a function or method keep its results in the `query_log` of its first argument, and reuse them."""

    @functools.wraps(query)
    def run(self: Any, *arguments: Any) -> Any:
        key = (query.__name__, arguments)
        if key not in self.query_log:
            self.query_log[key] = query(self, *arguments)
        return self.query_log[key]

    return cast(Query, run)


def gives_same_results(source: object, query_log: QueryLog) -> bool:
    """Return whether `source` answers each logged query as the log says. If so, what was made from them still holds."""
    return all(getattr(source, name)(*arguments) == answer for (name, arguments), answer in query_log.items())


@functools.lru_cache(maxsize=64)
def _extract_cached(text: Text) -> Facts:
    return extract(text.path, text.content)


class Graph:
    """Prefers the facts of `overlay_texts` to those in the index. It is also the `FactSource` of its own linker."""

    def __init__(self, index: IndexReader, overlay_texts: Mapping[str, Text]) -> None:
        self.index = index
        self.overlay_texts = overlay_texts  # unsaved buffers, and files that are not yet indexed
        self.query_log: QueryLog = {}
        self._facts = {path: _extract_cached(text) for path, text in overlay_texts.items()}
        self._files = {path: describe(text, self._facts[path]) for path, text in overlay_texts.items()}
        self._new = sorted(path for path in overlay_texts if not index.exists(path))
        self._linker = Linker(weakref.proxy(self))  # with no reference cycle, this is freed at once

    # These are not logged, so that an answer does not depend on the whole of each file that it only touched.

    def exists(self, path: str) -> bool:
        return path in self._facts or self.index.exists(path)

    def interface(self, path: str) -> Interface:
        facts = self._facts.get(path)
        return Interface(facts.kinds, facts.meanings) if facts else self.index.interface(path)

    def defining_files(self, key: str) -> list[DefiningFile]:
        saved = self.index.defining_files(key)
        if not self._facts:
            return saved
        found = [each for each in saved if each.path not in self._facts]
        for path, facts in self._facts.items():
            if key in facts.kinds:
                found.append(DefiningFile(path, facts.kinds[key], key in facts.meanings))
        return sorted(found)

    def _file(self, path: str) -> IndexedFile | None:
        return self._files.get(path) or self.index.file(path)

    def _definitions(self, path: str) -> list[Definition]:
        return self._facts[path].definitions if path in self._facts else self.index.definitions(path)

    def _uses(self, path: str) -> dict[tuple[str, Expr], list[int]]:
        return self._facts[path].uses if path in self._facts else self.index.uses(path)

    @functools.cached_property
    def _relinked(self) -> dict[str, dict[Edge, list[int]]]:
        """The new edges of the edited files, and of the files whose edges depend on something that was edited."""
        reads: set[int] = set()
        for path in self._facts:
            reads.update(reads_changed_by_interface(self.index, path, self.interface(path)))
        for path in self._new:
            reads.update(reads_changed_by_path(path, set(folders_above(path)) - self.index.folders(path) - {""}))
        paths = dict.fromkeys([*self.index.dependents(reads), *self._facts])
        return {path: self._linker.link(path, self._uses(path)) for path in paths}

    @functools.cached_property
    def _relinked_by_target(self) -> dict[Target, list[IncomingUses]]:
        found: dict[Target, list[IncomingUses]] = {}
        for path, edges in self._relinked.items():
            if file := self._file(path):
                for target, uses in by_target(edges).items():
                    found.setdefault(target, []).extend(IncomingUses(path, file.role, *each) for each in uses)
        return found

    # The queries

    @log_query
    def file(self, path: str) -> IndexedFile | None:
        found = self._file(path)
        return found._replace(stamp="") if found else None

    @log_query
    def files(self, folder: str) -> list[IndexedFile]:
        """Return the files under `folder`, which is empty or ends in a slash."""
        found = {file.path: file for file in self.index.files(folder)} | self._files
        return [found[path]._replace(stamp="") for path in sorted(found) if path.startswith(folder)]

    @log_query
    def has_folder(self, path: str) -> bool:
        return self.index.has_folder(path) or any(each.startswith(f"{path}/") for each in self._new)

    @log_query
    def files_ending_with(self, tail: str) -> list[str]:
        new = [each for each in self._new if f"/{each}".endswith(f"/{tail}")]
        return sorted(self.index.files_ending_with(tail) + new)

    @log_query
    def definitions(self, path: str) -> list[Definition]:
        return self._definitions(path)

    @log_query
    def definitions_named(self, name: str) -> list[tuple[str, int, str]]:
        """Return the path, position and qualified name of each definition with that name."""
        found = [row for row in self.index.definitions_named(name) if row[0] not in self._facts]
        for path, facts in self._facts.items():
            found += [(path, at, each.qualname) for at, each in enumerate(facts.definitions) if each.name == name]
        return sorted(found)

    @log_query
    def incoming(self, target: Target) -> list[IncomingUses]:
        saved = [each for each in self.index.incoming(target) if each.path not in self._relinked]
        found = sorted(saved + self._relinked_by_target.get(target, []))
        return [part for uses in found for part in self._split_off_tests(uses)]

    def _split_off_tests(self, uses: IncomingUses) -> Iterator[IncomingUses]:
        """Give the role of a test to those uses that are in a source file's own tests."""
        if uses.role == Role.TEST or not (spans := self._test_spans(uses.path)):
            yield uses
            return
        for role, wanted in ((uses.role, False), (Role.TEST, True)):
            if lines := [line for line in uses.lines if _within(line, spans) == wanted]:
                yield uses._replace(role=role, lines=lines)

    @log_query
    def is_test(self, path: str, line: int) -> bool:
        """Say whether that line is in a file of tests, or in the tests that a source file holds."""
        file = self._file(path)
        return file is not None and (file.role == Role.TEST or _within(line, self._test_spans(path)))

    def _test_spans(self, path: str) -> Spans:
        return self.interface(path).meanings.get(TESTS, ()) if rules_for(path).inline_tests else ()

    @log_query
    def outgoing(self, path: str) -> dict[Edge, list[int]]:
        return self._relinked[path] if path in self._relinked else self.index.outgoing(path)

    @log_query
    def import_lines(self, path: str) -> set[int]:
        """Return the lines that import anything. That includes imports from a library, which have no edge."""
        return {line for (kind, _), lines in self._uses(path).items() if kind == IMPORTS for line in lines}

    @log_query
    def definitions_of(self, target: Target) -> list[Symbol]:
        """Return the definitions with that key. Overloads share one, as do a declaration and its body."""
        path, key = target
        paths = [each.path for each in self.defining_files(key)] if key[:1] == SHARED else [path]
        return [Symbol(path, each) for path in paths for each in self._definitions(path) if each.key == key]

    @log_query
    def ancestors(self, target: Target) -> list[Target]:
        """Return the bases of a class, nearest first."""
        return [each[1:] for each in self._linker.ancestry(*target)[1:] if each[0] == CLASS]

    @log_query
    def has_foreign_base(self, target: Target) -> bool:
        """Say whether a class inherits from a library's type, or from one that is unknown."""
        return bool(self._linker.foreign_bases(*target))

    @log_query
    def is_conditional(self, path: str) -> bool:
        """Say whether only some builds take that file."""
        return CONDITIONAL in self.interface(path).kinds

    @log_query
    def meaning(self, path: str, key: str) -> Expr:
        """Return what that file says of a key, which is empty if it says nothing."""
        return self.interface(path).meanings.get(key, ())

    @log_query
    def member(self, target: Target, name: str) -> list[Target]:
        """Return a class's member of that name, its own or inherited."""
        return _targets(self._linker.member((CLASS, *target), name))

    @log_query
    def resolve_dotted_name(self, names: tuple[str, ...]) -> list[Target]:
        """Return what a dotted path of modules and members means, in the languages that import by such paths."""
        expr = chain_attributes((MODULE, names[0]), list(names[1:]))
        importers = (f"_{each.suffixes[0]}" for each in all_languages() if each.dotted_imports)
        return [target for path in importers for target in _targets(self._linker.resolve(path, expr))]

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
