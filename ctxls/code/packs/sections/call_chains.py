"""Shows the calls that lead from one definition to another, or a few levels down or up from one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ctxls.code.graph.call_paths import BY_NAME, DISPATCHED, CallWalker, Hop, PathSearch, find_paths
from ctxls.code.graph.members import find_outside_members
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages.facts import CONTAINERS, FUNCTIONS
from ctxls.code.packs.excerpts import lines_around, quote_numbered
from ctxls.code.packs.formatting import fence_code, format_signature, join_names, mark_if, place_of, pluralize
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Section, more_line, note_section
from ctxls.code.packs.pack import LineRange
from ctxls.code.packs.scopes import CallPathScope, FolderScope, Namesakes, PathEnd
from ctxls.code.snapshot import Snapshot

_PATHS_IN_DETAIL = 4
_PATHS_BY_NAME = 12
_MAX_LINES_OF_GOAL = 40
_LEVELS = 3
_HOPS_FOR_ANOTHER_LEVEL = 40  # A further level is shown only if the tree then has no more calls than this.
_MAX_DEFINITIONS_OF_END = 1_000
_UNSEEN = "The graph misses calls through values of unknown type, stored callbacks, reflection or outside code."


class _Reach(NamedTuple):
    """How far a tree of calls goes."""

    levels: int
    max_hops: int


_WHOLE_TREE = _Reach(_LEVELS, 300)
_NEXT_TO_END = _Reach(1, 10)  # for each end, when there is no path


def call_path_sections(snapshot: Snapshot, scope: CallPathScope, *, with_source: bool) -> list[Section]:
    """`with_source` adds the source of the definition that the paths end in, if that is short."""
    title = note_section("", REQUIRED, f"# Call paths: {scope.title}")
    first, *_, last = scope.stops
    if first is None and last is not None:
        return [title, _tree(snapshot, last, is_down=False)]
    if last is None and first is not None:
        return [title, _tree(snapshot, first, is_down=True)]
    sections, goal = [title], None
    for start, end in pairwise(filter(None, scope.stops)):
        found = find_paths(snapshot.graph, _definitions_in(snapshot, start), _definitions_in(snapshot, end))
        sections += _path_sections(snapshot, found) if found.paths else _no_path_sections(snapshot, start, end, found)
        goal = found.paths[0][-1].callee if found.paths else None
    return [*sections, _goal_section(snapshot, goal, with_source)] if goal else sections


def _definitions_in(snapshot: Snapshot, end: PathEnd) -> list[Symbol]:
    """Return the definitions that an end of a path stands for. A type, a file or a folder stands for all in it."""
    graph = snapshot.graph
    if isinstance(end, Namesakes):
        return list(end.symbols)
    if isinstance(end, FolderScope):
        paths = [each.path for each in graph.files(end.path) if not graph.is_test(each.path, 1)]
        inside = [Symbol(path, each) for path in paths[:_MAX_DEFINITIONS_OF_END] for each in graph.definitions(path)]
        return [each for each in inside if each.definition.kind in FUNCTIONS][:_MAX_DEFINITIONS_OF_END]
    inside = [Symbol(end.path, each) for each in graph.definitions(end.path) if end.contains(end.path, each.line)]
    if (subject := end.subject) is None:
        return [each for each in inside if each.definition.kind in FUNCTIONS]
    if subject.definition.kind not in CONTAINERS:
        return list(dict.fromkeys([subject, *(each for each in inside if each.target == subject.target)]))
    members = [*inside, *find_outside_members(graph, subject).symbols]
    return list(dict.fromkeys([subject, *(each for each in members if each.definition.kind in FUNCTIONS)]))


def _path_sections(snapshot: Snapshot, found: PathSearch) -> list[Section]:
    entries: list[Entry] = []
    shown: set[Hop] = set()
    for at, path in enumerate(found.paths[:_PATHS_BY_NAME]):
        names = (f"{hop.callee.definition.qualname}{mark_if(bool(hop.doubt), 'possible')}" for hop in path)
        chain = f"{at + 1}. {' -> '.join([path[0].caller.definition.qualname, *names])}"
        forms = [Form(1 + at, chain)]
        if at < _PATHS_IN_DETAIL:
            new = [hop for hop in path if hop not in shown]
            places = (f"{hop.caller.path}:{hop.line} {hop.caller.definition.qualname}" for hop in new)
            forms.append(Form(1.2 + at, "\n".join([chain, *places]), is_cut=True))
            forms.append(Form(1.4 + at, "\n".join([chain, *(format_hop(snapshot, hop) for hop in new)])))
            shown.update(path)
        entries.append(Entry(forms, place_of(path[0].caller)))
    count = f"{'at least ' if found.gave_up else ''}{pluralize(len(found.paths), 'shortest path')}"
    heading = f"## Paths: {count}, of {pluralize(len(found.paths[0]), 'call')}"
    more = more_line("name a stop on the way, as A -> B -> C.", "path")
    shortened = "(The calls' text was left out of some: raise max_tokens.)"
    is_dispatched = any(hop.doubt == DISPATCHED for hop in found.paths[0])
    caveat = "(The implementation that runs may be on a longer path: name it, as A -> B -> C.)" if is_dispatched else ""
    return [Section("Paths", entries, heading, more, len(found.paths), caveat, shortened)]


def format_hop(snapshot: Snapshot, hop: Hop) -> str:
    """Return the caller's place, and the call's lines under the conditions and loops that hold it."""
    text, caller = snapshot.text(hop.caller.path), hop.caller.definition
    doubt = f" (possible: {hop.doubt})" if hop.doubt else ""
    heading = f"{hop.caller.path}:{hop.line} {caller.qualname} ({caller.start}-{caller.end})"
    heading += f"{mark_if(text.unsaved, 'unsaved')} calls {hop.callee.definition.qualname}{doubt}"
    return "\n".join([heading, *quote_numbered(text, lines_around(text, hop.line, caller.line))])


def _goal_section(snapshot: Snapshot, goal: Symbol, with_source: bool) -> Section:
    lines = LineRange(goal.path, goal.definition.start, goal.definition.end)
    forms = [Form(1.3, f"(It ends in {lines} {format_signature(goal)})")]
    if with_source and lines.end - lines.start < _MAX_LINES_OF_GOAL:
        text = snapshot.text(goal.path)
        code = fence_code(goal.path, text.between(lines.start, lines.end), lines.start)
        forms.append(Form(3, f"# {place_of(goal)}{mark_if(text.unsaved, 'unsaved')}\n{code}", lines))
    return Section("Source", [Entry(forms, place_of(goal))])


def _no_path_sections(snapshot: Snapshot, start: PathEnd, end: PathEnd, found: PathSearch) -> list[Section]:
    """Say so, and give the paths that run the other way or else the calls next to each end."""
    verdict = f"No call path was found from {start.title} to {end.title}."
    why = "The search stopped at its limit: name a stop on the way, as A -> B -> C." if found.gave_up else _UNSEEN
    back = find_paths(snapshot.graph, _definitions_in(snapshot, end), _definitions_in(snapshot, start), thorough=False)
    if back.paths:
        notice = note_section("Notice", REQUIRED, f"({verdict} {why} These run the other way.)")
        return [notice, *_path_sections(snapshot, back)]
    trees = [_tree(snapshot, start, True, _NEXT_TO_END), _tree(snapshot, end, False, _NEXT_TO_END)]
    return [note_section("Notice", REQUIRED, f"({verdict} {why})"), *trees]


def _tree(snapshot: Snapshot, root: PathEnd, is_down: bool, reach: _Reach = _WHOLE_TREE) -> Section:
    """Show the calls level by level, each definition's once. Tests are left out, unless nothing else calls it."""
    graph, roots = snapshot.graph, _definitions_in(snapshot, root)
    with_tests = any(graph.is_test(each.path, each.definition.line) for each in roots)
    hops, unexplored = _walk(CallWalker(graph, by_name=True, with_tests=with_tests), roots, is_down, reach)
    if not (hops or is_down or with_tests):
        with_tests = True
        hops, unexplored = _walk(
            CallWalker(graph, by_name=True, with_tests=True), roots, is_down, reach._replace(levels=1)
        )
    entries: list[Entry] = []
    explored: set[Symbol] = set()

    def add_below(symbol: Symbol, depth: int) -> None:
        explored.add(symbol)
        for hop in hops.get(symbol, ()):
            entries.append(_tree_entry(snapshot, hop, depth, is_down, is_grouped=len(roots) > 1))
            far = hop.callee if is_down else hop.caller
            if far not in explored and far not in roots:
                add_below(far, depth + 1)

    for each in roots:
        add_below(each, 0)
    notes = []
    if unexplored and unexplored[0] in roots:
        rest = f"{root.title} ->" if is_down else f"-> {root.title}"
        advice = f"ask for `{rest}`" if reach == _NEXT_TO_END else "name one function, or see @uses:NAME"
        notes.append(f"There are more: {advice}.")
    elif unexplored and reach.levels > 1:
        names = join_names((each.definition.qualname for each in unexplored), 6)
        notes.append(f"Not followed further: {names}. Ask for `{'NAME ->' if is_down else '-> NAME'}`.")
    if any(each not in roots for each in hops):
        notes.append(f"Past the first level, {'properties and ' if is_down else ''}matches by name are left out.")
    if not (is_down or with_tests):
        notes.append("Tests and code outside any definition are left out: see @uses:NAME.")
    heading = f"## {'Calls from' if is_down else 'Calls that lead to'} {root.title}"
    if not entries:
        return note_section("Calls", REQUIRED, f"{heading}\nNone were found. {_UNSEEN}")
    caveat = f"({' '.join(notes)})" if notes else ""
    return Section("Calls", entries, heading, more_line(noun="call"), caveat=caveat)


def _walk(
    walker: CallWalker, roots: Sequence[Symbol], is_down: bool, reach: _Reach
) -> tuple[dict[Symbol, list[Hop]], list[Symbol]]:
    """Return the hops of each definition that was explored, and the definitions at which the walk stopped."""
    hops: dict[Symbol, list[Hop]] = {}
    frontier, total = list(roots), 0
    for depth in range(reach.levels):
        level: dict[Symbol, list[Hop]] = {}
        for at, symbol in enumerate(frontier):
            found = walker.hops_from(symbol) if is_down else walker.hops_to(symbol)
            found = [hop for hop in _one_for_each_call(found, is_down) if not (depth and _is_minor(hop, is_down))]
            total += len(found)
            if depth and total > _HOPS_FOR_ANOTHER_LEVEL:
                return hops, frontier
            if found:
                level[symbol] = sorted(found, key=lambda hop: (hop.doubt == BY_NAME, hop.caller.path, hop.line))
            if total > reach.max_hops:
                level[symbol] = level[symbol][: len(found) - (total - reach.max_hops)]
                return level, frontier[at:]
        hops |= level
        followed = (hop for found in level.values() for hop in found if hop.doubt != BY_NAME)
        reached = dict.fromkeys(hop.callee if is_down else hop.caller for hop in followed)
        frontier = [each for each in reached if each not in hops and each.definition.kind not in CONTAINERS]
        frontier = [each for each in frontier if each not in roots]
    return hops, frontier


def _is_minor(hop: Hop, is_down: bool) -> bool:
    """Return whether the hop is worth showing only next to the definition that was asked about."""
    return hop.doubt == BY_NAME or (is_down and hop.callee.definition.kind == "property")


def _one_for_each_call(hops: Sequence[Hop], is_down: bool) -> list[Hop]:
    """Going up, keep the outermost function around a call. Going down, a constructor stands for its class."""
    if is_down:
        parents = {(hop.line, hop.callee.definition.qualname.rpartition(".")[0]) for hop in hops}
        distinct = {hop.callee.target: hop for hop in reversed(hops)}.values()
        return [hop for hop in distinct if (hop.line, hop.callee.definition.qualname) not in parents]
    return list({(hop.caller.path, hop.line): hop for hop in reversed(hops)}.values())


def _tree_entry(snapshot: Snapshot, hop: Hop, depth: int, is_down: bool, is_grouped: bool) -> Entry:
    """The call's own lines come after the names of every level."""
    text, indent = snapshot.text(hop.caller.path), "  " * depth
    far, near = (hop.callee, hop.caller) if is_down else (hop.caller, hop.callee)
    marks = f" (possible: {hop.doubt})" if hop.doubt else ""
    marks += mark_if(text.unsaved, "unsaved")
    if is_grouped and not depth:
        marks += f", {'from' if is_down else 'to'} {near.definition.qualname}"
    name = f"{indent}- {place_of(far)}{marks}"
    numbers = lines_around(text, hop.line, hop.caller.definition.line) if not depth else {hop.line}
    quoted = (f"{indent}  {row}" for row in quote_numbered(text, numbers))
    forms = [Form(2 + depth, f"{name}, at line {hop.line}"), Form(2 + _LEVELS + depth, "\n".join([name, *quoted]))]
    return Entry(forms, place_of(far))
