"""Builds one pack, under one cap, from several scopes that a user or an agent chose. No line is shown twice."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.tokens.counter import TokenCounter
from ctxls.code.files.file_text import encoding_notice
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages.facts import FUNCTIONS
from ctxls.code.packs.formatting import fence_code, format_signature, join_names, mark_if, pluralize
from ctxls.code.packs.layout import CapTooSmall, Entry, Form, Section, fit, longest_that_fits, more_line
from ctxls.code.packs.pack import LineRange, Pack, PackBlock, join_blocks
from ctxls.code.packs.reports import ReportScope, find_code_or_report, report_sections
from ctxls.code.packs.scope_finder import ScopeFinder
from ctxls.code.packs.scope_lists import split_scopes
from ctxls.code.packs.scopes import ChangesScope, FolderScope, Region, unknown_scopes
from ctxls.code.packs.sections.recent_changes import on_disk_section
from ctxls.code.snapshot import Snapshot
from ctxls.protocol.code_records import BasketItem, BasketResult, ShownForm

NOT_GIVEN = "Not given"  # the name of the block that lists the scopes that gave nothing

_MAX_ITEMS = 200
_MAX_FILES_OF_FOLDER = 300
_MAX_NOTE_CHARACTERS = 2_000
_MAX_NAMES_IN_TITLE = 3

_ScopeOrError = Region | FolderScope | ReportScope | CtxlsError


class AgentReader(NamedTuple):
    """An agent sees only the pack's text, so that must say all that the Basket panel would tell a user."""

    in_editor: bool


class _FileSelection(NamedTuple):
    """What the pack shows of one file."""

    lines: frozenset[int] = frozenset()
    outlined: frozenset[int] = frozenset()  # positions among the file's definitions


def build_basket(
    snapshot: Snapshot,
    items: Sequence[BasketItem],
    cap: int,
    preamble: str,
    counter: TokenCounter,
    agent: AgentReader | None = None,
) -> tuple[Pack, list[BasketResult]]:
    """Return the pack, which starts with `preamble`, and how it shows each item."""
    if len(items) > _MAX_ITEMS:
        raise CtxlsError(f"A basket holds at most {_MAX_ITEMS} items.")
    groups = [[item] if agent else _split_item(snapshot, item) for item in items]
    pack, results = _build(snapshot, [each for group in groups for each in group], cap, preamble, counter, agent)
    remaining = iter(results)
    return pack, [
        _join_results(item, list(islice(remaining, len(group)))) for item, group in zip(items, groups, strict=True)
    ]


def _split_item(snapshot: Snapshot, item: BasketItem) -> list[BasketItem]:
    """An item may be a list of scopes, as when a user sends again what an agent had asked for."""
    try:
        return [item._replace(scope=each) for each in split_scopes(snapshot, item.scope)]
    except CtxlsError:
        return [item]


def _join_results(item: BasketItem, results: Sequence[BasketResult]) -> BasketResult:
    if len(results) == 1:
        return results[0]
    shown = results[0].shown if len({each.shown for each in results}) == 1 else "part"
    problem = "\n".join(each.problem for each in results if each.problem) or None
    tokens = sum(each.tokens for each in results)
    return BasketResult(item.scope, item.scope, "several", shown=shown, tokens=tokens, problem=problem)


def _build(
    snapshot: Snapshot,
    items: Sequence[BasketItem],
    cap: int,
    preamble: str,
    counter: TokenCounter,
    agent: AgentReader | None,
) -> tuple[Pack, list[BasketResult]]:
    counter = replace(counter, count=cache(counter.count))
    scopes = [_find_or_error(snapshot, item.scope) for item in items]
    described = [_describe(snapshot, item, scope) for item, scope in zip(items, scopes, strict=True)]
    if agent and all(each.problem for each in described):
        raise unknown_scopes(str(each.problem) for each in described)
    leading = (preamble, snapshot.indexing_notice("files"), _problems(items, described))
    head = [PackBlock(text) for text in leading if text]
    target = cap
    while True:
        basket = _Basket(snapshot, counter, target - sum(counter.count(block.text) + 1 for block in head), agent)
        results = basket.fill(items, scopes, described)
        blocks = [*head, *basket.render()]
        if (tokens := counter.count(join_blocks(blocks))) <= cap:
            break
        if target <= 0:
            raise CapTooSmall(cap, tokens)
        target -= max(tokens - cap, cap // 50)  # The counts of the pieces do not add up exactly.
    if (excess := sum(each.tokens for each in results) - tokens) > 0:  # The last block has no separator after it.
        largest = max(results, key=lambda each: each.tokens)
        results[results.index(largest)] = largest._replace(tokens=max(0, largest.tokens - excess))
    title = join_names((each.label for each in results), _MAX_NAMES_IN_TITLE)
    cacheable = snapshot.state.ready and not any(isinstance(each, ChangesScope | CtxlsError) for each in scopes)
    return Pack("scoped", title, blocks, cap, counter, not snapshot.state.ready, cacheable), results


def _find_or_error(snapshot: Snapshot, scope: str) -> _ScopeOrError:
    try:
        return find_code_or_report(snapshot, scope)
    except CtxlsError as error:
        return error


def _describe(snapshot: Snapshot, item: BasketItem, found: _ScopeOrError) -> BasketResult:
    """Return what the item is. Its scope becomes a name where it can, so that it survives edits."""
    if isinstance(found, CtxlsError):
        return BasketResult(item.scope, item.scope, problem=str(found))
    if isinstance(found, ReportScope):
        return BasketResult(item.scope, found.title, "changes" if isinstance(found, ChangesScope) else "report")
    if isinstance(found, FolderScope):
        return BasketResult(found.title, found.title, "folder", found.path)
    scope, kind = (found.path, "file") if found.whole_file else (str(found.lines), "lines")
    if found.symbol is not None:
        kind, by_name = found.symbol.definition.kind, f"{found.path}::{found.title}"
        again = _find_or_error(snapshot, by_name)
        scope = by_name if isinstance(again, Region) and again.lines == found.lines else str(found.lines)
    return BasketResult(scope, found.title, kind, *found.lines)


def _problems(items: Sequence[BasketItem], results: Sequence[BasketResult]) -> str:
    notes = (f"{each.path or each.label}: {item.note}" for item, each in zip(items, results, strict=True) if item.note)
    lines = [f"- {' '.join(note.split())[:_MAX_NOTE_CHARACTERS]}" for note in dict.fromkeys(notes)]
    return "\n".join(["# Problems", *lines]) if lines else ""


class _Basket:
    def __init__(self, snapshot: Snapshot, counter: TokenCounter, max_tokens: int, agent: AgentReader | None) -> None:
        self._agent = agent
        self._snapshot = snapshot
        self._counter = counter
        self._tokens_left = max_tokens
        self._files: dict[str, _FileSelection] = {}
        self._reports: dict[str, list[PackBlock]] = {}  # the blocks of each report, by their text
        self._closing: list[PackBlock] = []
        self._left_out: list[str] = []

    def fill(
        self, items: Sequence[BasketItem], scopes: Sequence[_ScopeOrError], described: Sequence[BasketResult]
    ) -> list[BasketResult]:
        results = list(described)
        unfinished: list[Region] = []
        # Tokens are reserved so that every item can at least be named.
        reserved = [0 if each.problem else self._counter.count(each.scope) + 12 for each in results]
        self._tokens_left -= sum(reserved) + 12
        self._tell_problems([each for each in results if each.problem], self._tokens_left // 3)
        # A folder or a report would take all the tokens, so those wait for the rest.
        for at in sorted(range(len(items)), key=lambda at: (not items[at].pinned, not isinstance(scopes[at], Region))):
            before, problem = self._tokens_left, None
            try:
                shown = self._add(scopes[at], as_source=items[at].form == "source")
            except CtxlsError as error:
                shown, problem = "nothing", str(error)
            results[at] = results[at]._replace(shown=shown, tokens=before - self._tokens_left, problem=problem)
            if problem and not described[at].problem:
                self._tokens_left += reserved[at]
                self._tell_problems([results[at]], self._tokens_left)
            elif self._agent and isinstance(region := scopes[at], Region) and items[at].form == "source":
                self._tell_of_saved_text(region, self._agent.in_editor)
                if shown == "source":
                    self._tokens_left += reserved[at]
                else:
                    unfinished.append(region)
            elif shown == "name":
                self._left_out.append(results[at].scope)
            elif shown != "part":
                self._tokens_left += reserved[at]
        for at, region in enumerate(unfinished):
            self._add_start(region, self._tokens_left // (len(unfinished) - at))
        return results

    def _tell_problems(self, results: Sequence[BasketResult], max_tokens: int) -> None:
        """Tell an agent which scopes gave nothing and, if there is room, why. The names are never left out."""
        if not self._agent or not results:
            return
        entries = [Entry([Form(1, f"- {each.scope}"), Form(2, f"- {each.scope}: {each.problem}")]) for each in results]
        advice = "(Ask for one alone to learn why.)"
        section = Section(NOT_GIVEN, entries, f"## {NOT_GIVEN}", more_line(), if_shortened=advice)
        names = "\n".join([section.heading, *(f"- {each.scope}" for each in results), advice])
        blocks = fit([section], max(max_tokens, self._counter.count(names) + 2 * len(results) + 40), self._counter)
        self._closing += blocks
        self._tokens_left -= self._counter.count(join_blocks(blocks)) + 1

    def _tell_of_saved_text(self, region: Region, in_editor: bool) -> None:
        section = on_disk_section(self._snapshot, region, in_editor)
        section.heading += f": {region.lines}"
        if section.entries and self._add_sections([section]) is None:
            self._left_out.append(f"how {region.lines} reads on disk")

    def _add_start(self, region: Region, max_tokens: int) -> None:
        """Show the first lines of a region that did not fit, unless its outline tells more, and name the rest."""
        shown = self._files.get(region.path, _FileSelection())
        has_members = len(shown.outlined & self._definitions_to_outline(region)) > 1
        size = 0
        if not has_members:
            lines = self._snapshot.text(region.path).between(region.start, region.end)
            size = longest_that_fits(
                lambda size: fence_code(region.path, lines[:size], region.start),
                len(lines) - 1,
                max_tokens - self._counter.count(f"# {region.lines} (unsaved)\n\n"),
                self._counter.count,
            )
        if size and not self._take(region.path, _FileSelection(frozenset(range(region.start, region.start + size)))):
            size = 0
        self._left_out.append(str(region.lines._replace(start=region.start + size)))

    def _add(self, scope: _ScopeOrError, as_source: bool) -> ShownForm:
        if isinstance(scope, CtxlsError):
            raise scope
        if isinstance(scope, FolderScope):
            return self._add_folder(scope, as_source)
        if isinstance(scope, ReportScope):
            return self._add_report(scope, as_source)
        lines = frozenset(range(scope.start, scope.end + 1))
        if as_source and self._take(scope.path, _FileSelection(lines)):
            return "source"
        if self._files.get(scope.path, _FileSelection()).lines >= lines:
            return "source"
        outlined = self._definitions_to_outline(scope)
        return "outline" if outlined and self._take(scope.path, _FileSelection(outlined=outlined)) else "name"

    def _definitions_to_outline(self, region: Region) -> frozenset[int]:
        """Return the positions of the region's definitions, except those inside a function."""
        definitions, listed, hidden = self._snapshot.graph.definitions(region.path), set[int](), set[int]()
        for at, each in enumerate(definitions):
            if region.start <= each.line <= region.end:
                inside = each.parent in hidden or (each.parent in listed and definitions[each.parent].kind in FUNCTIONS)
                (hidden if inside else listed).add(at)
        return frozenset(listed)

    def _take(self, path: str, more: _FileSelection) -> bool:
        """Show that much more of the file. Return False if it does not fit."""
        old = self._files.get(path, _FileSelection())
        new = _FileSelection(old.lines | more.lines, old.outlined | more.outlined)
        before, after = ([block.text for block in self._render_file(path, each)] for each in (old, new))
        if sum(map(len, after)) - sum(map(len, before)) > 12 * self._tokens_left:  # too long to be worth counting
            return False
        count = self._counter.count
        cost = max(0, sum(count(text) + 1 for text in after) - sum(count(text) + 1 for text in before))
        if cost > max(0, self._tokens_left):
            return False
        self._files[path] = new
        self._tokens_left -= cost
        return True

    def _add_folder(self, folder: FolderScope, as_source: bool) -> ShownForm:
        """Every file is added in outline before any is added in full."""
        graph = self._snapshot.graph
        files = [each.path for each in graph.files(folder.path) if not (each.skipped or each.role.is_foreign)]
        regions = list(map(ScopeFinder(self._snapshot).find, files[:_MAX_FILES_OF_FOLDER]))
        shown = [self._add(each, as_source=False) for each in regions]
        if as_source:
            shown = [self._add(each, as_source=True) for each in regions]
        missing = len(files) - shown.count("source") - (0 if as_source else shown.count("outline"))
        if not missing:
            return "outline" if "outline" in shown else "source"
        self._left_out.append(f"{folder.title} ({pluralize(missing, 'file')} of {len(files):,})")
        return "part"

    def _add_report(self, scope: ReportScope, as_source: bool) -> ShownForm:
        sections = report_sections(self._snapshot, scope, is_alone=False)
        if not as_source:
            for entry in (each for section in sections for each in section.entries):
                entry.forms = entry.forms[:1]
        if (blocks := self._add_sections(sections)) is None:
            return "name"
        if any(block.is_cut for block in blocks):
            return "part"
        return "source" if as_source else "outline"

    def _add_sections(self, sections: Sequence[Section]) -> list[PackBlock] | None:
        """Show as much of the sections as fits, and return that. Return None if nothing does."""
        try:
            blocks = fit(sections, max(0, self._tokens_left - 1), self._counter)
        except CapTooSmall:
            return None
        if (text := join_blocks(blocks)) not in self._reports:
            self._reports[text] = [block._replace(name="") for block in blocks]
            self._tokens_left -= self._counter.count(text) + 1
        return blocks

    def _render_file(self, path: str, selection: _FileSelection) -> list[PackBlock]:
        text, definitions = self._snapshot.text(path), self._snapshot.graph.definitions(path)
        starts = sorted(line for line in selection.lines if line - 1 not in selection.lines)
        ends = sorted(line for line in selection.lines if line + 1 not in selection.lines)
        names = {(each.start, each.end): f" {each.qualname}" for each in definitions}
        blocks = []
        for start, end in zip(starts, ends, strict=True):
            lines = LineRange(path, start, end)
            title = f"# {lines}{names.get((start, end), '')}{mark_if(text.unsaved, 'unsaved')}"
            code = fence_code(path, text.between(start, end), start)
            blocks.append(PackBlock(f"{title}\n{code}", source_ranges=[lines]))
        outlined = (definitions[at] for at in sorted(selection.outlined) if definitions[at].line not in selection.lines)
        if rows := [f"{each.start}-{each.end} {format_signature(Symbol(path, each))}" for each in outlined]:
            blocks.append(PackBlock("\n".join([f"# Outline of {path}", *rows])))
        return blocks

    def render(self) -> list[PackBlock]:
        blocks = [PackBlock(encoding_notice(map(self._snapshot.text, self._files)))]
        blocks += (block for path, selection in self._files.items() for block in self._render_file(path, selection))
        blocks += (block for report in self._reports.values() for block in report)
        blocks += self._closing
        if self._left_out:
            blocks.append(PackBlock(f"(Left out, to be asked for by scope: {', '.join(self._left_out)})", is_cut=True))
        return blocks
