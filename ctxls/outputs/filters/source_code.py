"""Recognises source code in an output, so that a failure which the code only quotes is not taken for a real one."""

from bisect import bisect
from itertools import zip_longest

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.ranking.ranked_output import Failure, Rank, RankedOutput

_NUMBERED = lazy(r" *+\d++(?:\t|→|[:-](?!\d)|$)")
_CODE = lazy(
    r"\s*+(?:(?:async )?def \w++\(|class \w++\s*+(?:[(:{<]|extends|implements|$)|from [\w.]++ import "
    r"|(?:import|export|package|func|fn|pub|impl|use|const|let|var|val|fun|public|private|protected|static|namespace"
    r"|using|interface|struct|enum|typedef|module|require|function|type)"
    r" (?:[A-Za-z_][\w.:]*+(?: as \w++)?$|.*(?:[(,\"']$|\w\(| = ))"
    r"|(?:if|elif|else|for|while|with|try|except|finally|switch|case|match)\b.*[:{]$"
    r"|(?:return|raise|throw|yield|assert|await)\b|(?:end|pass|break|continue|fi|done|esac)$"
    r"|#\s?(?:include|define|ifn?def|endif|pragma)\b|#!/|//|/\*|\"\"\"|@\w|(?:SELECT|INSERT|CREATE|ALTER|FROM|WHERE) "
    r"|</?[a-zA-Z][a-zA-Z\d-]*+[ >]|[^\s\"].*[;{]$"
    r"|[A-Za-z_$][\w.$\[\]'\"]*+(?:, \w++)*+(?:: [\w\[\], |.]+?)? [-+*|:]?= \S"  # an assignment
    r"|[A-Za-z_$][\w.$:>-]*+\(.*[(),;]$)"  # a call
)
_DATA = lazy(r"\s*+[\])}]++[;,)]*+$|\s++(?:[(\[{'\"\d].*,$|\| ['\"])")  # JSON has such lines too
_LINE_NUMBER = lazy(r" *+(\d++)(?:\t|→|$)")  # as `cat -n` and agents' tools number a file
_AMBIGUOUS = lazy(r"\s|[#*]|--$|$")  # prose within code looks like this, and so does much else
_GAP = 8  # lines of code that are further apart belong to different runs


def mark_source_code(output: RankedOutput) -> list[int]:
    """Mark each run of code among the unclaimed lines. If the output as a whole is code, return its lines."""
    code: list[int] = []
    data: list[int] = []
    other = 0
    for at, line in enumerate(output.lines):
        if not output.is_unclaimed(at):
            other += 1 if line else 0
            continue
        if number := _NUMBERED.match(line):
            line = line[number.end() :]
        if _CODE.match(line) or (number and _is_numbered_next(output.lines[at - 1], output.lines[at])):
            code.append(at)
        elif _DATA.match(line):
            data.append(at)
        elif not _AMBIGUOUS.match(line):
            other += 1
    _mark_runs_of_code(output, code)
    return sorted(code + data) if len(code) > other and len(code + data) * 12 >= len(output.lines) else []


def _is_numbered_next(above: str, line: str) -> bool:
    first, second = _LINE_NUMBER.match(above), _LINE_NUMBER.match(line)
    return bool(first and second and line.startswith(" ") and int(second[1]) == int(first[1]) + 1)


def is_quoted_by_code(code: list[int], output: RankedOutput, failure: Failure) -> bool:
    """Say whether the code only quotes the failure, as a docstring or a test's expected output does."""
    first, last = min(failure.lines), max(failure.lines)
    if all(output.lines[at].startswith((" ", "\t")) for at in failure.lines):
        return first < code[-1] + _GAP
    after = bisect(code, last)
    return 0 < after < len(code) and code[after] - code[after - 1] < 4 * _GAP


def _mark_runs_of_code(output: RankedOutput, code: list[int]) -> None:
    first = 0
    for index, (at, following) in enumerate(zip_longest(code, code[1:])):
        if following is None or following - at > _GAP or set(output.ranks[at:following]) != {Rank.PLAIN}:
            if index - first >= 2:
                output.source_code.update(range(code[first], at + 1))
            first = index + 1
