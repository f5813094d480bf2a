"""Finds the files and lines that a query points at: the frames of a stack trace, paths and links."""

import re
from typing import NamedTuple

from ctxls.code.graph.queries import Graph
from ctxls.code.languages import all_languages, join_patterns

_LOCATION = re.compile(
    r"""(?: (?<=File\ ") (?P<quoted>[^"\n]{1,500}) (?=") | (?<![\w./\\@~+$-]) (?P<bare>[\w./\\@~+$-]++) )
        (?: (?: ",\ line\  | :line\  | :\ ? | \#L | \((?=\d+(?:,\d+)?\)) | \ on\ line\  ) (?P<line>\d{1,7})(?!\d) )?
        (?: (?= [,:]?\ ?in\ [`']? (?P<function>[\w.$#]+) ) )?""",
    re.VERBOSE,
)
_FILE_NAME = re.compile(r"(.*\w\.[A-Za-z][A-Za-z0-9+]{0,9})(?:[.-]*|[^\x00-\x7f][^./\\]*)")
_FRAME_FUNCTION = re.compile(r"(?<![\w.$])([\w.$]++) ?\($")  # as in `at shop.Cart.total (`
_LIBRARY = re.compile(f".*/(?:{join_patterns(each.library_path_pattern for each in all_languages())})/", re.IGNORECASE)
_INNERMOST_LAST = re.compile(join_patterns(each.innermost_last_pattern for each in all_languages()))
_LOOK_BACK = 300
_MOST_FILES = 8


class QueryLocation(NamedTuple):
    written: str  # with forward slashes
    line: int  # or 0
    function: str
    weight: float


def split_locations(query: str) -> tuple[list[QueryLocation], str]:
    """Return the locations, and the query without the files of frames and without folders, which describe a machine."""
    found: list[QueryLocation] = []

    def take(match: re.Match[str]) -> str:
        written = (match["quoted"] or match["bare"]).replace("\\", "/")
        name = _FILE_NAME.fullmatch(written) if "." in written else None
        if name is None:
            return match[0]
        path, line, function = name[1], int(match["line"] or 0), match["function"] or ""
        if line and (called := _FRAME_FUNCTION.search(query[max(0, match.start() - _LOOK_BACK) : match.start()])):
            *owners, function = called[1].split(".")
            if "/" not in path:  # the package gives the folders
                path = "/".join([*owners[:-1], path])
        found.append(QueryLocation(path, line, re.split(r"[.#]", function)[-1], 1))
        if line or function:
            return " "
        return f"{written.rpartition('/')[2]} " if "/" in written else match[0]

    rest = _LOCATION.sub(take, query)
    return found[::-1] if _INNERMOST_LAST.search(query) else found, rest


def find_locations(graph: Graph, locations: list[QueryLocation]) -> list[tuple[str, QueryLocation]]:
    """Return the locations that are in this workspace. The innermost frame comes first, and each later weighs less."""
    found, depth = [], 0
    files = {written: _match_files(graph, written) for written in dict.fromkeys(each.written for each in locations)}
    for location in dict.fromkeys(locations):
        paths, trust = files[location.written]
        if 0 < len(paths) <= _MOST_FILES:
            is_frame = bool(location.line or location.function)
            if is_frame:
                depth += 1
            weight = trust / len(paths) / (depth if is_frame else 1)
            found += [(path, location._replace(weight=weight)) for path in paths]
    return found


def _match_files(graph: Graph, written: str) -> tuple[list[str], float]:
    """Return the files that share the longest ending with a path, and how far that match can be trusted."""
    library = _LIBRARY.match(f"/{written}")
    parts = [part for part in written[library.end() - 1 if library else 0 :].split("/") if part not in ("", ".", "..")]
    if not graph.files_ending_with(parts[-1]):
        name = re.split(r"[^\x00-\x7f]", parts[-1])[-1]  # Chinese sets no space between prose and a name.
        return (graph.files_ending_with(name), 1) if name != parts[-1] and name else ([], 0)
    for at in range(max(0, len(parts) - 20), len(parts)):
        tail = "/".join(parts[at:])
        if paths := graph.files_ending_with(tail):
            if library and at and at == len(parts) - 1:  # another package's file of the same name
                break
            if tail in paths and (at or len(parts) > 1):
                return [tail], 1
            return paths, 1 if at == 0 or at < len(parts) - 1 else 0.5
    return [], 0
