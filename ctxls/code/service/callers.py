"""Lists every call of a definition, with no cap, for the `callers` command and the editor's lenses."""

from ctxls.code.files.file_text import encoding_notice
from ctxls.code.packs.sections.other_occurrences import format_unsearched
from ctxls.code.packs.sections.use_list import UseList, find_region, list_calls, list_uses
from ctxls.code.service.code_service import CodeService
from ctxls.code.snapshot import Snapshot
from ctxls.protocol.code_records import CallSite


def find_calls(code: CodeService, scope: str, *, wait: bool = True) -> list[CallSite]:
    return code.answer(lambda snapshot: list_calls(snapshot.graph, find_region(snapshot, scope)), scope, wait=wait)


def find_uses(code: CodeService, scope: str, *, every_use: bool) -> tuple[UseList, list[str]]:
    """Return the calls and the name's other occurrences, and the reasons why the list may be incomplete or wrong."""

    def find(snapshot: Snapshot) -> tuple[UseList, list[str]]:
        uses = list_uses(snapshot, scope, every_use)
        unsearched = uses.others.unsearched
        notices = [format_unsearched(unsearched, len(unsearched)), encoding_notice(snapshot.texts_read())]
        paths = {each.path for each in uses.calls} | uses.others.lines.keys()
        if unsaved := sorted(paths & snapshot.graph.overlay_texts.keys()):
            notices.append(f"Unsaved in the editor, and numbered as it reads there: {', '.join(unsaved)}")
        return uses, [each for each in notices if each]

    return code.answer(find, scope)
