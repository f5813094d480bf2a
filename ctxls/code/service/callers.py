"""Lists every call of a definition, with no cap, for the `callers` command and the editor's lenses."""

from ctxls.code.files.text import encoding_notice
from ctxls.code.packs.listings import Listing, calls_to, listing_of
from ctxls.code.packs.mentions import not_searched
from ctxls.code.service.code_service import CodeService
from ctxls.code.service.pack_cache import material_of
from ctxls.code.service.snapshot import Snapshot
from ctxls.protocol.code_records import CallSite


def find_calls(code: CodeService, scope: str, *, wait: bool = True) -> list[CallSite]:
    return code.answer(lambda snapshot: calls_to(code.root, snapshot.graph, scope, False), scope, wait=wait)


def list_callers(code: CodeService, scope: str, *, every_use: bool) -> tuple[Listing, list[str]]:
    """Return the list, and the reasons why it may be incomplete or wrong."""

    def ask(snapshot: Snapshot) -> tuple[Listing, list[str]]:
        material = material_of(code, snapshot, len, in_editor=False)
        listing = listing_of(material, scope, every_use)
        unsearched = listing.others.unsearched
        notices = [not_searched(unsearched, len(unsearched)), encoding_notice(snapshot.texts())]
        places = {each.path for each in listing.calls} | listing.others.lines.keys()
        if unsaved := sorted(places & snapshot.laid_over.keys()):
            notices.append(f"Unsaved in the editor, and numbered as it reads there: {', '.join(unsaved)}")
        return listing, [each for each in notices if each]

    return code.answer(ask, scope)
