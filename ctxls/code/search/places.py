"""The files and lines that a query points at: the frames of a traceback, paths and links."""

import re
from typing import NamedTuple

from ctxls.code.graph.view import Graph
from ctxls.code.languages import all_languages, join_patterns

_PLACE = re.compile(
    r"""(?: (?<=File\ ") (?P<quoted>[^"\n]{1,500}) (?=") | (?<![\w./\\@~+$-]) (?P<bare>[\w./\\@~+$-]++) )
        (?: (?: ",\ line\  | :line\  | :\ ? | \#L | \((?=\d+(?:,\d+)?\)) | \ on\ line\  ) (?P<line>\d{1,7})(?!\d) )?
        (?: (?= [,:]?\ ?in\ [`']? (?P<function>[\w.$#]+) ) )?""",
    re.VERBOSE,
)
_FILE_NAME = re.compile(r"(.*\w\.[A-Za-z][A-Za-z0-9+]{0,9})(?:[.-]*|[^\x00-\x7f][^./\\]*)")
_CALLED = re.compile(r"(?<![\w.$])([\w.$]++) ?\($")  # before a frame of Java or JavaScript
_LIBRARY = re.compile(f".*/(?:{join_patterns(each.library_path_pattern for each in all_languages())})/", re.IGNORECASE)
_INNERMOST_LAST = re.compile(join_patterns(each.innermost_last_pattern for each in all_languages()))
_LOOK_BACK = 300
_MOST_NAMESAKES = 8


class QueryLocation(NamedTuple):
    written: str  # with forward slashes
    line: int  # or 0
    function: str
    weight: float


def split_places(query: str) -> tuple[list[QueryLocation], str]:
    """And the query without their folders, which mostly describe someone's machine, or the files of frames."""
    found: list[QueryLocation] = []

    def take(match: re.Match[str]) -> str:
        written = (match["quoted"] or match["bare"]).replace("\\", "/")
        name = _FILE_NAME.fullmatch(written) if "." in written else None
        if name is None:
            return match[0]
        path, line, function = name[1], int(match["line"] or 0), match["function"] or ""
        if line and (called := _CALLED.search(query[max(0, match.start() - _LOOK_BACK) : match.start()])):
            *owners, function = called[1].split(".")
            if "/" not in path:  # the JVM gives the folders as a package
                path = "/".join([*owners[:-1], path])
        found.append(QueryLocation(path, line, re.split(r"[.#]", function)[-1], 1))
        if line or function:
            return " "
        return f"{written.rpartition('/')[2]} " if "/" in written else match[0]

    rest = _PLACE.sub(take, query)
    return found[::-1] if _INNERMOST_LAST.search(query) else found, rest


def located(graph: Graph, places: list[QueryLocation]) -> list[tuple[str, QueryLocation]]:
    """Those in this workspace. `places` has the innermost frame first, and each further frame weighs less."""
    found, depth = [], 0
    files = {written: _files(graph, written) for written in dict.fromkeys(place.written for place in places)}
    for place in dict.fromkeys(places):
        paths, trust = files[place.written]
        if 0 < len(paths) <= _MOST_NAMESAKES:
            is_frame = bool(place.line or place.function)
            depth += is_frame
            weight = trust / len(paths) / (depth if is_frame else 1)
            found += [(path, place._replace(weight=weight)) for path in paths]
    return found


def _files(graph: Graph, written: str) -> tuple[list[str], float]:
    """The files that share the longest ending with it, and how far that match can be trusted."""
    library = _LIBRARY.match(f"/{written}")
    parts = [part for part in written[library.end() - 1 if library else 0 :].split("/") if part not in ("", ".", "..")]
    if not graph.ending(parts[-1]):
        return _after_prose(graph, parts)
    for at in range(max(0, len(parts) - 20), len(parts)):
        tail = "/".join(parts[at:])
        if paths := graph.ending(tail):
            if library and at and at == len(parts) - 1:  # another package's file of the same name
                break
            if tail in paths and (at or len(parts) > 1):
                return [tail], 1
            return paths, 1 if at == 0 or at < len(parts) - 1 else 0.5
    return [], 0


def _after_prose(graph: Graph, parts: list[str]) -> tuple[list[str], float]:
    """Chinese sets no space before a file's name."""
    name = re.split(r"[^\x00-\x7f]", parts[-1])[-1]
    return (graph.ending(name), 1) if name != parts[-1] and name else ([], 0)
