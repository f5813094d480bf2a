"""Serves the pack for the user's basket. It is never cached."""

from collections.abc import Sequence

from ctxls.base.tokens import Counter
from ctxls.code.packs.basket import fill
from ctxls.code.packs.packs import Opening
from ctxls.code.packs.phrases import listed
from ctxls.code.service.code_service import CodeService
from ctxls.code.service.pack_cache import Pack, material_of
from ctxls.code.service.snapshot import Snapshot
from ctxls.protocol.code_records import BasketItem, BasketResult

_MAX_NAMES_IN_TITLE = 3


def basket_pack(
    code: CodeService, items: Sequence[BasketItem], cap: int, preamble: str, counter: Counter, *, in_editor: bool
) -> tuple[Pack, list[BasketResult]]:
    def build(snapshot: Snapshot) -> tuple[Pack, list[BasketResult]]:
        ready = snapshot.state.ready
        material = material_of(code, snapshot, counter.count, in_editor=in_editor)
        filled = fill(material, items, cap, Opening(preamble, notice="" if ready else snapshot.notice("files")))
        title = listed((each.label for each in filled.items), _MAX_NAMES_IN_TITLE)
        pack = Pack("scoped", title, filled.text, filled.tokens, cap, counter.source, (), False, not ready)
        return pack, filled.items

    return code.answer(build)
