"""Shows the index as it would be if the editors' unsaved text were saved. Nothing of this is stored."""

import weakref
from collections.abc import Mapping
from functools import cached_property, lru_cache

from ctxls.code.files.file_text import Text
from ctxls.code.graph.index.parse_and_link import by_target, describe
from ctxls.code.graph.index.reader import IncomingUses, IndexedFile, IndexReader
from ctxls.code.graph.resolution.fact_source import DefiningFile, Interface
from ctxls.code.graph.resolution.linker import Edge, Linker, Target
from ctxls.code.graph.resolution.recorded_reads import reads_changed_by_interface, reads_changed_by_path
from ctxls.code.languages import Definition, Facts, extract
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.language import folders_above


@lru_cache(maxsize=64)
def _facts(text: Text) -> Facts:
    return extract(text.path, text.content)


class Overlay:
    """A `FactSource` that prefers the facts of `texts` to those in the index."""

    def __init__(self, index: IndexReader, texts: Mapping[str, Text]) -> None:
        self._index = index
        self._facts = {path: _facts(text) for path, text in texts.items()}
        self._files = {path: describe(text, self._facts[path]) for path, text in texts.items()}
        self._new = sorted(path for path in texts if not index.exists(path))
        self.linker = Linker(weakref.proxy(self))  # with no reference cycle, this is freed at once

    def exists(self, path: str) -> bool:
        return path in self._facts or self._index.exists(path)

    def has_folder(self, path: str) -> bool:
        return self._index.has_folder(path) or any(each.startswith(f"{path}/") for each in self._new)

    def files_ending_with(self, tail: str) -> list[str]:
        return sorted(
            [*self._index.files_ending_with(tail), *(each for each in self._new if f"/{each}".endswith(f"/{tail}"))]
        )

    def interface(self, path: str) -> Interface:
        facts = self._facts.get(path)
        return Interface(facts.kinds, facts.meanings) if facts else self._index.interface(path)

    def defining_files(self, key: str) -> list[DefiningFile]:
        saved = self._index.defining_files(key)
        if not self._facts:
            return saved
        found = [each for each in saved if each.path not in self._facts]
        for path, facts in self._facts.items():
            if key in facts.kinds:
                found.append(DefiningFile(path, facts.kinds[key], key in facts.meanings))
        return sorted(found)

    def file(self, path: str) -> IndexedFile | None:
        return self._files.get(path) or self._index.file(path)

    def files(self, folder: str) -> list[IndexedFile]:
        saved = (self._files.get(file.path, file) for file in self._index.files(folder))
        return sorted([*saved, *(self._files[path] for path in self._new if path.startswith(folder))])

    def definitions(self, path: str) -> list[Definition]:
        return self._facts[path].definitions if path in self._facts else self._index.definitions(path)

    def uses(self, path: str) -> dict[tuple[str, Expr], list[int]]:
        return self._facts[path].uses if path in self._facts else self._index.uses(path)

    def definitions_named(self, name: str) -> list[tuple[str, int, str]]:
        found = [row for row in self._index.definitions_named(name) if row[0] not in self._facts]
        for path, facts in self._facts.items():
            found += [(path, at, each.qualname) for at, each in enumerate(facts.definitions) if each.name == name]
        return sorted(found)

    @cached_property
    def _relinked(self) -> dict[str, dict[Edge, list[int]]]:
        """The new edges of the edited files, and of the files whose edges depend on something that was edited."""
        index = self._index
        reads: set[int] = set()
        for path in self._facts:
            reads.update(reads_changed_by_interface(index, path, self.interface(path)))
        for path in self._new:
            reads.update(reads_changed_by_path(path, set(folders_above(path)) - index.folders(path) - {""}))
        paths = dict.fromkeys([*index.dependents(reads), *self._facts])
        return {path: self.linker.link(path, self.uses(path)).edges for path in paths}

    @cached_property
    def _incoming(self) -> dict[Target, list[IncomingUses]]:
        found: dict[Target, list[IncomingUses]] = {}
        for path, edges in self._relinked.items():
            if file := self.file(path):
                for target, uses in by_target(edges).items():
                    found.setdefault(target, []).extend(IncomingUses(path, file.role, *each) for each in uses)
        return found

    def outgoing(self, path: str) -> dict[Edge, list[int]]:
        return self._relinked[path] if path in self._relinked else self._index.outgoing(path)

    def incoming(self, target: Target) -> list[IncomingUses]:
        saved = [each for each in self._index.incoming(target) if each.path not in self._relinked]
        return sorted(saved + self._incoming.get(target, []))
