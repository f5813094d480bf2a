"""Ranks stack traces of Python, JavaScript, the JVM, .NET and Go. The project's own frames matter most."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.failure_patterns import EXCEPTION, FAILURE_LINE
from ctxls.outputs.ranking.ranked_output import UNKNOWN, FailurePart, Rank, RankedOutput

LIBRARY_PATH = lazy(
    r"(?:site|dist)-packages|[/\\][Ll]ib[/\\](?:python\d|unittest)|<frozen "
    r"|node_modules|\bnode:|\((?:<anonymous>|index \d+)\)"
    r"|/rustc/|\.cargo/registry|/pkg/mod/|/src/(?:runtime|testing|reflect)/|^/usr/(?:include|lib)/"
    r"|\bat (?:javax?|jdk|sun|kotlin|org\.(?:junit|gradle|springframework|apache)|System|Microsoft)\."
)
CARETS = lazy(r"\s*+[~^][~^ ]*+$")
TRACEBACK = lazy(r"(\s*+)Traceback \(most recent call last\):$")
_PYTHON_START = lazy(r'Traceback \(most recent call last\):$|  File "[^"]++", line \d')
_PYTHON_FRAME = lazy(r'\s*+File "([^"]++)", line (\d++)')
_FRAME = lazy(r"\s++(?:at \S.*(?:\d|\)|\) \{|\d \{|[\]~])$|❯ (?:\S++ )?\S+:\d++:\d++$|\.\.\. \d++ (?:more|common))")
_PLACE = lazy(r"[^\s(]+:(?:line )?\d++(?::\d++)?(?=\)?(?: \{| ~?\[.*)?$)")
_EXCERPT = lazy(r"\s*+(>)? *+\d*+ ?\|(?: |$)")
_COMPARISON = lazy(r"\s*+(?:[-+] (?!Expected|Received|actual|expected)|Expected\b.*:|Received\b.*:|.* [!=]== )")
_THROWN = lazy(rf"\s*+(?:.{{0,80}}? )?{EXCEPTION}(?::|$)")
_PANIC = lazy(r"panic: |fatal error: ")
_GOROUTINE = lazy(r"goroutine \d++ .*\]:$")
_GO_FRAME = lazy(r"\t(\S+\.(?:go|s):\d++)")
_MOST_DETAILS = 12


def mark(output: RankedOutput) -> None:
    """A trace alone does not make the output a log, as a script may print its data and then fail."""
    if output.contains_any('  File "'):
        for at, _ in output.unclaimed_matches(_PYTHON_START):
            _, message, place = mark_traceback(output, at)
            if message.at or not output.lines[at].startswith(" "):
                output.add_failure(message=message, place=place)
    if output.contains_any(" at ", "\tat "):
        _mark_thrown_errors(output)
    if output.contains_any("goroutine "):
        _mark_go_panics(output)


def mark_traceback(output: RankedOutput, start: int) -> tuple[int, FailurePart, FailurePart]:
    """Rank the Python traceback at `start`. Return the line after it, its message and its location."""
    lines = output.lines
    header = TRACEBACK.match(lines[start])
    inside = (header[1] if header else "") + " "
    frames: list[list[int]] = []
    at = start + 1 if header else start
    while at < len(lines) and lines[at].startswith(inside) and output.is_unclaimed(at):
        if _PYTHON_FRAME.match(lines[at]) or not frames:
            frames.append([])
        frames[-1].append(at)
        at += 1
    output.mark(start, Rank.DETAIL)
    own = [frame for frame in frames if not LIBRARY_PATH.search(lines[frame[0]])]
    output.mark(chain(*frames), Rank.NOISE)
    for depth, frame in enumerate(reversed(own if own and own[-1] is frames[-1] else own + frames[-1:])):
        for line in frame:
            if not CARETS.match(lines[line]):
                output.ranks[line], output.order[line] = Rank.DETAIL if depth < 4 else Rank.CONTEXT, depth
    place = UNKNOWN
    if frames and (found := _PYTHON_FRAME.match(lines[(own or frames)[-1][0]])):
        innermost = dict.fromkeys([(own or frames)[-1][0], frames[-1][0]])  # of the project's frames, and of all
        place = output.failure_part(*innermost, text=f"{found[1]}:{found[2]}")
    if at == len(lines) or not lines[at] or not output.is_unclaimed(at):
        return at, UNKNOWN, place
    more = [line for line in output.lines_until(at + 1, _PYTHON_START, 3) if output.is_unclaimed(line)]
    if lines[at].endswith(":") and more:  # the message starts on the next line
        return at + 1, output.failure_part(at, *[line for line in more if lines[line]][:1]), place
    return at + 1, output.failure_part(at), place


def mark_report(output: RankedOutput, lines: Sequence[int]) -> tuple[FailurePart, FailurePart]:
    """Rank a report made of a message, excerpts and `at` frames. Return its message and its location."""
    words, frames = [], []
    for at in lines:
        line = output.lines[at]
        if _FRAME.match(line):
            frames.append(at)
        elif excerpt := _EXCERPT.match(line):
            output.mark(at, Rank.DETAIL if excerpt[1] else Rank.CONTEXT)
        elif line:
            words.append(at)
    output.mark(words, Rank.CONTEXT)
    output.mark([at for at in words[:_MOST_DETAILS] if not FAILURE_LINE.match(output.lines[at])], Rank.DETAIL)
    compared = [at for at in words[1:] if _COMPARISON.match(output.lines[at])]
    return output.failure_part(*words[:1], *compared[:2]), mark_frames(output, frames)


def mark_frames(output: RankedOutput, frames: Sequence[int], pattern: re.Pattern[str] = _PLACE) -> FailurePart:
    """Rank frames that run from the innermost outwards. Return the first that is the project's."""
    first_of_each = {output.lines[at]: at for at in reversed(frames)}  # recursion repeats frames
    own = sorted(at for line, at in first_of_each.items() if not LIBRARY_PATH.search(line))
    output.mark(frames, Rank.NOISE)
    output.mark(own, Rank.CONTEXT)
    output.mark(own[:4], Rank.DETAIL)
    for at in (*own, *frames):
        if found := pattern.search(output.lines[at][-300:]):
            return output.failure_part(at, text=found[0].strip())
    return UNKNOWN


def _mark_thrown_errors(output: RankedOutput) -> None:
    for at, _ in output.unclaimed_matches(_FRAME):
        above = (line for line in range(at - 1, max(at - 20, -1), -1) if output.lines[line])
        head = next((line for line in takewhile(output.is_unclaimed, above) if _THROWN.match(output.lines[line])), None)
        if head is not None:
            message, place = mark_report(output, range(head, output.lines_while(at, _FRAME).stop))
            output.add_failure(message=message, place=place)


def _mark_go_panics(output: RankedOutput) -> None:
    lines = output.lines
    for at, _ in output.unclaimed_matches(_PANIC):
        first = output.lines_until(at + 1, _GOROUTINE, 12).stop
        if first == len(lines) or not _GOROUTINE.match(lines[first]):
            continue
        frames = []
        while first + 2 < len(lines) and _GO_FRAME.match(lines[first + 2]):
            first += 2
            frames.append(first)
        place = mark_frames(output, frames, _GO_FRAME)
        for frame in frames:  # the function's name stands on the line above
            output.mark(frame - 1, output.ranks[frame])
        output.add_failure(message=output.failure_part(at), place=place)
    for at, _ in output.unclaimed_matches(_GOROUTINE):  # a test that times out lists every other goroutine too
        end = at + 1
        while end + 1 < len(lines) and output.is_unclaimed(end) and _GO_FRAME.match(lines[end + 1]):
            end += 2
        output.mark(range(at, end), Rank.CONTEXT)
