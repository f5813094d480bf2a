"""Answers a question with the definitions that search finds for it, their source, and the calls that join them."""

from collections import Counter
from collections.abc import Sequence

from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_secrets
from ctxls.code.graph.call_paths import CallWalker, Hop
from ctxls.code.graph.members import find_outside_members
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages.facts import CONTAINERS, FUNCTIONS
from ctxls.code.packs.excerpts import best_ranges
from ctxls.code.packs.formatting import fence_code, join_names, mark_if, place_of
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Section, fixed_entry, more_line, note_section
from ctxls.code.packs.pack import LineRange, Place
from ctxls.code.packs.reports import ReportScope, find_code_or_report, report_sections
from ctxls.code.packs.scopes import FolderScope, Region, without_surrogates
from ctxls.code.packs.sections.call_chains import format_hop
from ctxls.code.packs.sections.recent_changes import on_disk_section
from ctxls.code.search.answers import Area, Candidate, parse_question, rank_answers, stems_in
from ctxls.code.search.query import SearchQuery
from ctxls.code.snapshot import Snapshot

_CANDIDATES = 14
_MAX_SHOWN = 6
_MAX_ALSO_LISTED = 6
_MAX_JOINS = 8
_LINES_IN_ALL = 180
_LINES_SHOWN_WHOLE = 60
_LINES_OF_BEST_SHOWN_WHOLE = 100  # for the first two functions, since a request for their rest is likely
_LINES_OF_EXCERPTS = 40
_LEAST_SHARE = 0.62  # of the best score, for a definition's source to be shown
_JOINED_GAIN = 1.25  # for a function that calls one of the best, or is called by it
_MAX_TITLE_CHARACTERS = 200


def question_title(question: str) -> str:
    words = " ".join(mask_secrets(without_surrogates(question[:2000])).split())
    return words if len(words) <= _MAX_TITLE_CHARACTERS else f"{words[:_MAX_TITLE_CHARACTERS]}…"


def question_sections(snapshot: Snapshot, question: str, scopes: Sequence[str], in_editor: bool) -> list[Section]:
    """Scopes of code narrow the search. A scope that is a report, such as `@changes`, follows the answer."""
    query = parse_question(without_surrogates(question))
    within: list[Region | FolderScope] = []
    reports: list[Section] = []
    notes = []
    for scope in scopes:
        try:
            found = find_code_or_report(snapshot, scope)
            if isinstance(found, ReportScope):
                reports += report_sections(snapshot, found, is_alone=False)
            else:
                within.append(found)
        except CtxlsError as error:
            notes.append(f"(The scope {scope[:200]!r} was not used. {error})")
    walker = CallWalker(snapshot.graph, by_name=False, with_tests=False)
    matches = rank_answers(snapshot, query, _area_of(snapshot, walker, within) if within else None)
    matches = _favour_joined(walker, matches[:_CANDIDATES])
    where = f" in {join_names((each.title for each in within), 3)}" if within else ""
    present = {stem for each in matches for stem in each.stems}
    is_answered = bool(matches) and (2 * len(present) >= len(query.terms) or query.is_report or query.is_name)
    if not is_answered:
        verdict = "Most of the question's words are not in the nearest matches" if matches else "Nothing matches"
        notes.append(f"({verdict}{where}. Ask in the code's own words, or grep.)")
    elif absent := [word for word in question.split() if stems_in(query, word) - present and not query.is_report]:
        notes.append(f"(No match holds: {question_title(join_names(absent, 8))})")
    subjects = (each.subject for each in within if isinstance(each, Region))
    asked = [Candidate(*place_of(each)[1:], each) for each in subjects if each and _is_function(each)]
    shown = _choose(asked, matches if is_answered else [])
    joins = _joins(walker, [each.symbol for each in shown if each.symbol])
    sections = [
        note_section("", REQUIRED, f"# Code for the question{where}: {question_title(question)}"),
        note_section("Notice", REQUIRED, "\n".join(notes)),
    ]
    for rank, each in enumerate(shown):
        calls = [hop.line for hop in joins if hop.caller == each.symbol]
        sections.append(_source_section(snapshot, query, each, rank, calls))
        sections.append(on_disk_section(snapshot, Region(each.path, each.start, each.end, ""), in_editor))
    others = [each for each in matches if not any(_repeats(each, other) for other in shown)]
    return [*sections, _joins_section(snapshot, joins, shown), _others_section(others, bool(shown)), *reports]


def _is_function(symbol: Symbol | None) -> bool:
    return symbol is not None and symbol.definition.kind in FUNCTIONS


def _area_of(snapshot: Snapshot, walker: CallWalker, scopes: Sequence[Region | FolderScope]) -> Area:
    folders = tuple(each.path for each in scopes if isinstance(each, FolderScope))
    regions = [each for each in scopes if isinstance(each, Region)]
    related = (other for each in regions if each.subject for other in _related(snapshot, walker, each.subject))
    ranges = [*(each.lines for each in regions), *(LineRange(*place_of(each)[1:]) for each in related)]

    def holds(path: str, line: int) -> bool:
        return path.startswith(folders) or any(each.path == path and each.start <= line <= each.end for each in ranges)

    in_folders = (file.path for folder in folders for file in snapshot.graph.files(folder) if not file.skipped)
    return Area(holds, list(dict.fromkeys([*(each.path for each in ranges), *in_folders])))


def _related(snapshot: Snapshot, walker: CallWalker, symbol: Symbol) -> list[Symbol]:
    """A question about a type may be answered by any member, and one about a function by its callers and callees."""
    if not _is_function(symbol):
        return find_outside_members(snapshot.graph, symbol).symbols
    callees = [hop.callee for hop in walker.hops_from(symbol)]
    further = [hop.callee for each in callees for hop in walker.hops_from(each)]
    return list(filter(_is_function, [*callees, *(hop.caller for hop in walker.hops_to(symbol)), *further]))


def _favour_joined(walker: CallWalker, matches: Sequence[Candidate]) -> list[Candidate]:
    functions = [each.symbol for each in matches if each.symbol and _is_function(each.symbol)]
    hops = [
        hop for each in functions for hop in walker.hops_from(each) if hop.callee != each and hop.callee in functions
    ]
    best = functions[:2]
    joined = {hop.callee for hop in hops if hop.caller in best} | {hop.caller for hop in hops if hop.callee in best}
    scored = [each._replace(score=each.score * _JOINED_GAIN) if each.symbol in joined else each for each in matches[1:]]
    return [*matches[:1], *sorted(scored, key=lambda each: -each.score)]


def _choose(asked: Sequence[Candidate], matches: Sequence[Candidate]) -> list[Candidate]:
    """Return the functions that were named as the scope, and then the best matches while the pack stays small."""
    shown: list[Candidate] = []
    lines_left = _LINES_IN_ALL
    for match in (*asked, *(each for each in matches if each.score >= _LEAST_SHARE * matches[0].score)):
        size = match.end - match.start + 1 if _is_shown_whole(match, len(shown)) else _LINES_OF_EXCERPTS
        has_room = match in asked or len(shown) < 2 or (len(shown) < _MAX_SHOWN and size <= lines_left)
        if has_room and not any(_repeats(match, each) for each in shown):
            shown.append(match)
            lines_left -= size
    return shown


def _is_shown_whole(match: Candidate, rank: int) -> bool:
    most = _LINES_OF_BEST_SHOWN_WHOLE if rank < 2 and _is_function(match.symbol) else _LINES_SHOWN_WHOLE
    return match.end - match.start < most


def _is_long_type(match: Candidate) -> bool:
    is_type = match.symbol is not None and match.symbol.definition.kind in CONTAINERS
    return is_type and match.end - match.start >= _LINES_SHOWN_WHOLE


def _repeats(one: Candidate, other: Candidate) -> bool:
    """A long type shows only lines that are in none of its methods, so it repeats none of them."""
    is_method_of_type = any(_is_long_type(a) and _is_function(b.symbol) for a, b in ((one, other), (other, one)))
    return one.path == other.path and one.start <= other.end and other.start <= one.end and not is_method_of_type


def _place_of_match(match: Candidate) -> Place:
    return place_of(match.symbol) if match.symbol else Place("", match.path, match.start, match.end)


def _joins(walker: CallWalker, symbols: Sequence[Symbol]) -> list[Hop]:
    """Return the calls between the definitions and, where two have none, those of a function between or above them."""
    first_hops = [hop for each in symbols for hop in walker.hops_from(each) if hop.callee != each]
    joins = [hop for hop in first_hops if hop.callee in symbols]
    joined = {frozenset((hop.caller, hop.callee)) for hop in joins}
    for first in (hop for hop in first_hops if hop.callee not in symbols and not hop.doubt):
        for second in walker.hops_from(first.callee):
            ends = frozenset((first.caller, second.callee))
            if second.callee in symbols and len(ends) == 2 and ends not in joined:
                joins += [first, second]
                joined.add(ends)
    callers: dict[Symbol, list[Hop]] = {}
    for symbol in (each for each in symbols if _is_function(each) and not any(each in ends for ends in joined)):
        for hop in walker.hops_to(symbol):
            if hop.caller not in symbols and not hop.doubt:
                callers.setdefault(hop.caller, []).append(hop)
    return list(dict.fromkeys([*joins, *(hop for hops in callers.values() if len(hops) > 1 for hop in hops)]))


def _joins_section(snapshot: Snapshot, hops: Sequence[Hop], shown: Sequence[Candidate]) -> Section:
    """A call whose line the pack shows as source is only named."""
    symbols = {each.symbol for each in shown}
    entries = []
    for hop in hops[:_MAX_JOINS]:
        text = format_hop(snapshot, hop)
        heading = text.partition("\n")[0]
        entries.append(Entry([Form(2, heading), Form(3.5, heading if hop.caller in symbols else text)]))
    return Section("Paths", entries, "## Calls that join them", more_line("ask for `A -> B`.", "call"), len(hops))


def _source_section(snapshot: Snapshot, query: SearchQuery, match: Candidate, rank: int, calls: list[int]) -> Section:
    """`calls` are lines that an excerpt should show, whatever their words."""
    place, text = _place_of_match(match), snapshot.text(match.path)
    whole = LineRange(place.path, place.start, place.end)
    title = f"# {str(place).rstrip()}{mark_if(text.unsaved, 'unsaved')}"
    title_only = Form(1 + rank / 100, f"{title}\n(Source left out: raise max_tokens.)", is_cut=True)

    def code(lines: LineRange) -> str:
        return fence_code(place.path, text.between(lines.start, lines.end), lines.start)

    if _is_shown_whole(match, rank):
        return Section("Source", [Entry([title_only, Form(1.5 + rank / 2, f"{title}\n{code(whole)}", whole)], place)])
    allowed = set(range(place.start, place.end + 1))
    if _is_long_type(match):
        for each in snapshot.graph.definitions(place.path):
            if each.kind in FUNCTIONS:
                allowed.difference_update(range(each.start, each.end + 1))
    stems = {number: stems_in(query, text.lines[number - 1]) for number in allowed}
    lines_with = Counter(stem for of_line in stems.values() for stem in of_line)
    weights = {number: sum(lines_with[stem] ** -0.5 for stem in sorted(of_line)) for number, of_line in stems.items()}
    first = match.symbol.definition.line if match.symbol else match.start
    most = _LINES_OF_EXCERPTS // 2 if _is_long_type(match) else _LINES_OF_EXCERPTS
    entries = [fixed_entry(title_only.priority, f"{title}\nPart of it. For the rest, ask for {whole}.", place)]
    for lines in best_ranges(text, weights, first, calls, most):
        entries.append(Entry([Form(1.5 + rank / 2, f"{lines}\n{code(lines)}", lines, is_cut=True)]))
    return Section("Source", entries)


def _others_section(matches: Sequence[Candidate], has_answer: bool) -> Section:
    entries = [fixed_entry(6, str(each).rstrip(), each) for each in map(_place_of_match, matches[:_MAX_ALSO_LISTED])]
    caveat = "(All this was found by its words, so other code may matter too.)" if has_answer else ""
    return Section("Related", entries, "## Weaker matches", caveat=caveat)
