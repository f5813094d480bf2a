"""What a failure looks like in the output of any program."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets import mask_secrets

# Searching for each of these is many times faster than one regular expression, so they come first. Every line
# that `STATED` or `MARKED` matches holds one, once in lower case.
CUES = (
    *("err", "fail", "exception", "fatal", "panic", "fault", "abort", "assert", "traceback", "critical", "killed"),
    *("not ", "no such", "denied", "undefined", "e   ", "--> ", "●", "✖", "✕", "×"),
)
WEAK_CUES = ("cannot", "can't", "unable", "refused", "timed out", "timeout", "invalid", "expected", "错误", "失败")
LOCATED = lazy(r"\.[a-z]{1,4}:\d++:\d++: \S")  # a linter's line needs no word

# What task runners, Compose, BuildKit and CI put before another program's lines.
PREFIX = lazy(
    r"(?:[^\t\n]{1,80}+\t[^\t\n]{1,80}+\t)?\d{4}-\d\d-\d\dT[\d:.]++Z |\[(?!error|fatal|gw\d)[a-z][\w:./-]{0,40}+\] "
    r"|[a-z][\w.-]{0,40}[-_]\d++ ++\| |#\d++ \d++\.\d++ |[\w@/-]{1,40}+:(?:test|build|lint|typecheck): "
)
EXCEPTION = r"(?:[\w$]++\.)*+(?:[A-Z][\w$]*)?(?:Error|Exception)(?: \[\w++\])?"
_LEVEL = r"(?:ERROR|FATAL|CRITICAL|SEVERE|PANIC)"
_TIME = r"(?:[\[(]?\d[\d:.,/TZ+-]*+[\])]? ++(?:- )?){0,3}"
STATED = lazy(  # a line that says by itself that something failed
    rf'(?:Uncaught |Unhandled exception\. |Caused by: |Exception in thread "[^"]*+" )?{EXCEPTION}(?:: |$)'
    rf"| {{0,4}}(?:FAIL(?:ED|URE)?|{_LEVEL})(?:!|:|\s++[^\s=]|$)|E   \s*+\S|BUILD FAIL|##\[error\]|<tool_use_error>"
    r"|(?:fatal error|error|fatal|panic)(?:\[\w++\]| [A-Z]++\d++)?: \S|[\w./+-]++: (?:fatal )?error: "
    rf"|{_TIME}(?:\[[^\]]{{1,40}}\] |[\w.]++ - )?\[?{_LEVEL}(?:[\]:]| ++[^\s=])"
    rf"|\S+\.py:\d++: {EXCEPTION}(?:$|: )|npm (?:ERR!|error) \S|g?make\S*+ \*\*\* |==\d++== ?ERROR"
    r"|[\w./-]++: \S.{0,200}: (?:(?:command )?not found|Permission denied|No such file or directory)$"
    r"| *+Failure/Error: |(?:zsh|\(eval\)):(?:\d++:)? (?:command not found|no such file|permission denied)"
    r"|(?:\S++ line \d++: ++\d++ )?(?:Segmentation fault|Bus error|Aborted|Killed)(?: ++\(core|$|  )"
    r"|[\w.-]++: \S++ .{0,200}Assertion .{1,300} failed\.$"
)
MARKED = lazy(  # a line that makes it worth asking the filters
    r"\s*+(?:--- FAIL|not ok |[●✖✕×] |--> \S+:\d|\d++:\d++ ++error |thread '.* panicked|Traceback \(most"
    r"|\w*Error\b.*: )|\S+(?:\d:|\):|\d -) (?:fatal )?error\b|[^\s:]++:\d++:\d++: \S"
    r"|.*(?: FAILED|\.\.\. (?:FAIL|ERROR)$|undefined reference to)"
)
SUSPECT = lazy(  # a line that may tell of one
    r"(?<![a-z_/.-])(?<!\b0 )(?<!\bno )(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|panic(?:ked)?|exception|traceback"
    r"|critical|abort(?:ed|ing)?|killed|denied|refused|cannot|can't|unable to|could not|not found|no such|timed out"
    r"|timeout|invalid|undefined|(?:un)?expected|assert(?:ion)?|segfault|segmentation fault|err!)"
    r"(?![\w/-]|\.\w|\"?[=:] ?(?:0|null|none|false|\[\]|\"\")(?![\w.]))"
    r"|(?-i:[a-z](?:Error|Exception)\b)|[✖✕✗]|错误|失败",
    re.IGNORECASE,
)


def shape(line: str) -> str:
    """The same for lines that differ only in numbers, times and hashes."""
    return line[:200].encode(errors="replace").translate(None, b"0123456789abcdef").decode()


def rarest_first(kinds: Sequence[str]) -> list[int]:
    """Their indexes. One of each kind comes before a second of any, so that a flood hides no lone failure."""
    sizes, seen = Counter(kinds), Counter[str]()
    order = []
    for index, kind in enumerate(kinds):
        order.append((seen[kind], sizes[kind], index))
        seen[kind] += 1
    return [index for *_, index in sorted(order)]


def clipped(line: str, width: int) -> str:
    """Keeps both ends, and the first error-like words between them."""
    if len(line) > width:
        line = mask_secrets(line)  # the result is stored too, and half a key would not be recognised there
    if len(line) <= width:
        return line
    head, tail = width * 3 // 4, width // 4 - 1
    found = SUSPECT.search(line)
    if found and head - width // 4 < found.start() < len(line) - tail:
        start = found.start() - width // 5
        return f"{line[: width // 8]}…{line[start : start + width - width // 8 - 2]}…"
    return f"{line[:head]}…{line[len(line) - tail :]}"


def cued(text: str, cues: Iterable[str] = CUES) -> Iterator[tuple[int, str]]:
    """Each line that holds a cue or a location, with its index, in order."""
    lower = text.lower()
    if len(lower) != len(text):  # only İ grows
        lower = text.replace("İ", "i").lower()
    starts = {lower.rfind("\n", 0, found.start()) + 1 for found in LOCATED.finditer(lower)}
    for cue in cues:
        at = lower.find(cue)
        while at >= 0:
            starts.add(lower.rfind("\n", 0, at) + 1)
            end = lower.find("\n", at)
            at = lower.find(cue, end) if end >= 0 else -1
    index = previous = 0
    for start in sorted(starts):
        index += text.count("\n", previous, start)
        previous, end = start, text.find("\n", start)
        yield index, text[start:end] if end >= 0 else text[start:]


def bare(line: str) -> str:
    """As the program itself wrote it, and short enough for any pattern to be quick."""
    prefix = PREFIX.match(line)
    start = prefix.end() if prefix else 0
    return line[start : start + 1000].rstrip()


def tells_of_failure(line: str) -> bool:
    line = bare(line)
    return bool(STATED.match(line) or MARKED.match(line))
