"""Chooses the sections for a mode and a scope, and fits them into one pack."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple, get_args

from ctxls.base.errors import CtxlsError
from ctxls.base.tokens.counter import TokenCounter
from ctxls.code.files.file_text import encoding_notice
from ctxls.code.packs.basket import AgentReader, build_basket
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Section, fit, is_far_too_long, note_section
from ctxls.code.packs.pack import Pack, PackBlock
from ctxls.code.packs.reports import ReportScope, find_code_or_report, report_sections
from ctxls.code.packs.scope_lists import split_scopes
from ctxls.code.packs.scopes import SCOPE_HELP, ChangesScope, FolderScope, Region
from ctxls.code.packs.sections.callees import callee_sections
from ctxls.code.packs.sections.callers import caller_sections
from ctxls.code.packs.sections.folder_structure import folder_sections
from ctxls.code.packs.sections.inheritance import inheritance_section
from ctxls.code.packs.sections.members import members_section
from ctxls.code.packs.sections.project_overview import overview_sections
from ctxls.code.packs.sections.recent_changes import on_disk_section, recent_changes_section
from ctxls.code.packs.sections.source import source_sections
from ctxls.code.snapshot import Snapshot
from ctxls.protocol.code_records import BasketItem, Mode

MODES: tuple[Mode, ...] = get_args(Mode)
_MAX_SOURCE_SHARE = 0.85  # A class or a file that needs more of the cap than this is shown as an outline.


class PackRequest(NamedTuple):
    mode: Mode
    scope: str
    cap: int
    preamble: str = ""  # the caller's own text, which leads the pack and is never cut
    fuller_preambles: tuple[str, ...] = ()  # the last of these that fits takes its place
    favoured_sections: tuple[str, ...] = ()  # the names of sections that get their tokens sooner
    in_editor: bool = False  # the agent edits the editor's buffers, not the files on disk
    question: str = ""


def build_pack(snapshot: Snapshot, request: PackRequest, counter: TokenCounter) -> Pack:
    if request.mode == "scoped" and not (request.scope or request.question):
        raise CtxlsError(f"A scoped pack needs a scope or a question. {SCOPE_HELP} For an overview, use mode brief.")
    counter = replace(counter, count=cache(counter.count))  # The pack's figures then reuse the layout's counts.
    if request.question:
        return _pack_for_question(snapshot, request, counter)
    written = split_scopes(snapshot, request.scope or ".")
    if len(written) > 1:
        return _pack_of_several(snapshot, written, request, counter)
    scope = find_code_or_report(snapshot, written[0])
    title = scope.title
    if isinstance(scope, ReportScope):
        sections = report_sections(snapshot, scope)
    elif request.mode == "brief":
        folder = FolderScope(scope.path[: scope.path.rfind("/") + 1])
        title, sections = folder.path or snapshot.root.name, overview_sections(snapshot, folder)
    elif isinstance(scope, FolderScope):
        sections = folder_sections(snapshot, scope, with_code=request.mode == "full")
    else:
        sections = _region_sections(snapshot, scope, request, counter)
    cacheable = snapshot.state.ready and not isinstance(scope, ChangesScope)
    blocks = _fit_after_task(snapshot, sections, request, counter)
    return Pack(request.mode, title, blocks, request.cap, counter, not snapshot.state.ready, cacheable)


def _fit_after_task(
    snapshot: Snapshot, sections: list[Section], request: PackRequest, counter: TokenCounter
) -> list[PackBlock]:
    for entry in (entry for each in sections if each.name in request.favoured_sections for entry in each.entries):
        entry.forms = [form._replace(priority=1 + form.priority / 4) for form in entry.forms]
    preambles = [Form(REQUIRED, request.preamble), *(Form(0.9, each) for each in request.fuller_preambles)]
    preambles = [form for form in preambles if form.text]
    notices = [snapshot.indexing_notice("symbols and callers"), encoding_notice(snapshot.texts_read())]
    leading = [
        Section("Task", [Entry(preambles)] if preambles else []),
        note_section("Notice", REQUIRED, "\n".join(filter(None, notices))),
    ]
    return fit([*leading, *sections], request.cap, counter)


def _pack_for_question(snapshot: Snapshot, request: PackRequest, counter: TokenCounter) -> Pack:
    """It is never cached, since a search depends on every file."""
    from ctxls.code.packs.question import question_sections, question_title  # Search is slow to import.

    scopes = split_scopes(snapshot, request.scope) if request.scope else []
    sections = question_sections(snapshot, request.question, scopes, request.in_editor)
    title = " ".join(filter(None, [request.scope, f'"{question_title(request.question)}"']))
    blocks = _fit_after_task(snapshot, sections, request, counter)
    return Pack(request.mode, title, blocks, request.cap, counter, not snapshot.state.ready)


def _pack_of_several(snapshot: Snapshot, scopes: list[str], request: PackRequest, counter: TokenCounter) -> Pack:
    items = [BasketItem(each, "outline" if request.mode == "brief" else "source") for each in scopes]
    affordable = [each for each in request.fuller_preambles if counter.upper_bound(each) <= request.cap // 4]
    preamble = next(filter(None, reversed(affordable)), request.preamble)
    pack, _ = build_basket(snapshot, items, request.cap, preamble, counter, AgentReader(request.in_editor))
    return replace(pack, mode=request.mode)


def _region_sections(snapshot: Snapshot, region: Region, request: PackRequest, counter: TokenCounter) -> list[Section]:
    def may_be_whole(source: str) -> bool:
        for count in (counter.upper_bound, counter.count):  # The first needs no vocabulary, and is often enough.
            max_tokens = int((request.cap - count(request.preamble)) * _MAX_SOURCE_SHARE)
            if not is_far_too_long(source, max_tokens) and count(source) <= max_tokens:
                return True
        return False

    return [
        *source_sections(snapshot, region, may_be_whole, is_survey=request.mode == "full"),
        members_section(snapshot, region),
        on_disk_section(snapshot, region, request.in_editor),
        *callee_sections(snapshot, region),
        inheritance_section(snapshot, region),
        *caller_sections(snapshot, region),
        recent_changes_section(snapshot, region, request.in_editor),
    ]
