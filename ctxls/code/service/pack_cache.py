"""Serving packs, and keeping them until something they were made from changes."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ctxls.base.tokens import Counter, Source
from ctxls.code.files.history import GitHistory
from ctxls.code.graph.occurrences import OccurrenceQuery, Occurrences
from ctxls.code.graph.ranking import Ranking
from ctxls.code.graph.view import Trail
from ctxls.code.packs.layout import Count, Part
from ctxls.code.packs.material import Material
from ctxls.code.packs.pack_parser import parse_source
from ctxls.code.packs.packs import Built, Mode, Opening, build
from ctxls.code.service.code_service import CodeService
from ctxls.code.service.snapshot import Snapshot

_MOST_KEPT = 32


class PackRequest(NamedTuple):
    mode: Mode
    scope: str
    cap: int
    opening: Opening
    in_editor: bool


@dataclass(frozen=True)
class Pack:
    mode: Mode
    title: str
    text: str
    tokens: int
    cap: int
    source: Source
    parts: tuple[Part, ...]
    cached: bool
    partial: bool

    @property
    def label(self) -> str:
        return self.title if self.mode == "scoped" else f"{self.title} ({self.mode})"

    @property
    def paths(self) -> list[str]:
        """The files whose source it shows."""
        return list(parse_source(self.text))

    @property
    def id(self) -> str:
        return hashlib.blake2b(self.text.encode(), digest_size=8).hexdigest()


class _Kept(NamedTuple):
    built: Built
    trail: Trail
    texts: dict[str, tuple[str, str, bool]]
    occurrences: dict[OccurrenceQuery, Occurrences]
    generation: int | None  # set if it rests on the ranking, and so on every file

    def holds_in(self, snapshot: Snapshot) -> bool:
        return (
            self.built.lasting
            and self.generation in (None, snapshot.state.generation)
            and snapshot.graph.agrees(self.trail)
            and all(snapshot.version(path) == version for path, version in self.texts.items())
            and all(snapshot.occurrences(query) == found for query, found in self.occurrences.items())
        )


def material_of(code: CodeService, snapshot: Snapshot, count: Count, *, in_editor: bool) -> Material:
    return Material(
        code.root, snapshot.graph, snapshot.text, snapshot.saved, snapshot.texts, snapshot.occurrences,
        partial(code.ranking, snapshot), code.history(snapshot.settings), snapshot.activity, count,
        snapshot.state.ready, in_editor,
    )  # fmt: skip


class PackCache:
    def __init__(self, code: CodeService) -> None:
        self._code = code
        self._history: GitHistory | None = None
        self._kept: dict[object, _Kept] = {}

    def serve(self, order: PackRequest, counter: Counter, *, refresh: bool = False, wait: bool = True) -> Pack:
        freshness = self._code.freshness
        if refresh and freshness.watching and freshness.state().ready:
            freshness.update()
        return self._code.answer(lambda snapshot: self._from(snapshot, order, counter, refresh), order.scope, wait=wait)

    def _from(self, snapshot: Snapshot, order: PackRequest, counter: Counter, refresh: bool) -> Pack:
        state = snapshot.state
        if not state.ready:
            notice = snapshot.notice("symbols and callers")
            order = order._replace(opening=replace(order.opening, notice=notice))
        if (history := self._code.history(snapshot.settings)) is not self._history:
            self._history, self._kept = history, {}
        key = (order, counter.source, snapshot.settings, snapshot.activity if order.mode == "brief" else None)
        kept = self._kept.pop(key, None)
        cached = kept is not None and not refresh and kept.holds_in(snapshot)
        if kept is None or not cached:
            ranked = []

            def ranking() -> Ranking:
                ranked.append(state.generation)
                return self._code.ranking(snapshot)

            snapshot.graph.trail = {}
            material = material_of(self._code, snapshot, counter.count, in_editor=order.in_editor)
            built = build(replace(material, ranking=ranking), order.mode, order.scope, order.cap, order.opening)
            generation = ranked[0] if ranked else None
            kept = _Kept(built, snapshot.graph.trail, snapshot.texts_read, snapshot.names_searched, generation)
        self._kept[key] = kept
        if len(self._kept) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        built = kept.built
        return Pack(
            order.mode, built.title, built.text, built.tokens, order.cap, counter.source, built.parts,
            cached, not state.ready,
        )  # fmt: skip
