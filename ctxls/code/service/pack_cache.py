"""Serves packs, and caches each until something that it was built from changes."""

from collections.abc import Sequence
from dataclasses import replace

from ctxls.base.tokens.counter import TokenCounter
from ctxls.code.files.git_history import GitHistory
from ctxls.code.packs.basket import build_basket
from ctxls.code.packs.builder import PackRequest, build_pack
from ctxls.code.packs.pack import Pack
from ctxls.code.packs.remarks import RemarkSource, with_remarks
from ctxls.code.service.code_service import CodeService
from ctxls.code.snapshot import Dependencies, Snapshot
from ctxls.protocol.code_records import BasketItem, BasketResult

_MAX_PACKS = 32


class PackCache:
    def __init__(self, code: CodeService, remarks: RemarkSource | None = None) -> None:
        """The remarks are added to each pack as it is served, so none is ever cached."""
        self._code = code
        self._remarks = remarks
        self._history: GitHistory | None = None  # When this is replaced, HEAD has moved and every pack is stale.
        self._packs: dict[object, tuple[Pack, Dependencies]] = {}  # the least recently used first

    def serve(self, request: PackRequest, counter: TokenCounter, *, refresh: bool = False, wait: bool = True) -> Pack:
        def cached_or_built(snapshot: Snapshot, request: PackRequest) -> Pack:
            if snapshot.history is not self._history:
                self._history, self._packs = snapshot.history, {}
            activity = snapshot.activity if request.mode == "brief" else None
            key = (request, counter.source, snapshot.settings, activity)
            entry = self._packs.pop(key, None)
            if entry and not refresh and snapshot.state.ready and snapshot.agrees_with(entry[1]):
                self._packs[key] = entry
                return replace(entry[0], cached=True)
            dependencies = snapshot.start_logs()
            pack = build_pack(snapshot, request, counter)
            if pack.cacheable:
                self._packs[key] = pack, dependencies
            if len(self._packs) > _MAX_PACKS:
                del self._packs[next(iter(self._packs))]
            return pack

        def answer(snapshot: Snapshot) -> Pack:
            def build(cap: int) -> Pack:
                return cached_or_built(snapshot, request._replace(cap=cap))

            return with_remarks(snapshot, build, request.cap, self._remarks) if self._remarks else build(request.cap)

        freshness = self._code.freshness
        if refresh and freshness.watching and freshness.state().ready:
            freshness.update()
        return self._code.answer(answer, request.scope, wait=wait)

    def serve_basket(
        self, items: Sequence[BasketItem], cap: int, preamble: str, counter: TokenCounter
    ) -> tuple[Pack, list[BasketResult]]:
        """A basket's pack is never cached."""
        return self._code.answer(lambda snapshot: build_basket(snapshot, items, cap, preamble, counter))
