"""Patterns and helpers that recognise a failure in the output of any program."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets import mask_secrets

# Searching for each of these is many times faster than one regular expression, so they come first. Every line
# that `FAILURE_LINE` or `_REPORT_LINE` matches holds one, once in lower case.
_FAILURE_WORDS = (
    *("err", "fail", "exception", "fatal", "panic", "fault", "abort", "assert", "traceback", "critical", "killed"),
    *("not ", "no such", "denied", "undefined", "e   ", "--> ", "●", "✖", "✕", "×"),
)
_WEAK_WORDS = ("cannot", "can't", "unable", "refused", "timed out", "timeout", "invalid", "expected", "错误", "失败")
HINT_WORDS = (*_FAILURE_WORDS, *_WEAK_WORDS)  # a line with one of these is worth a search for `FAILURE_HINT`
_LOCATION = lazy(r"\.[a-z]{1,4}:\d++:\d++: \S")  # a linter's line needs no word

# What task runners, Compose, BuildKit and CI put before another program's lines.
_PREFIX = lazy(
    r"(?:[^\t\n]{1,80}+\t[^\t\n]{1,80}+\t)?\d{4}-\d\d-\d\dT[\d:.]++Z |\[(?!error|fatal|gw\d)[a-z][\w:./-]{0,40}+\] "
    r"|[a-z][\w.-]{0,40}[-_]\d++ ++\| |#\d++ \d++\.\d++ |[\w@/-]{1,40}+:(?:test|build|lint|typecheck): "
)
EXCEPTION = r"(?:[\w$]++\.)*+(?:[A-Z][\w$]*)?(?:Error|Exception)(?: \[\w++\])?"
_LEVEL = r"(?:ERROR|FATAL|CRITICAL|SEVERE|PANIC)"
_TIME = r"(?:[\[(]?\d[\d:.,/TZ+-]*+[\])]? ++(?:- )?){0,3}"
FAILURE_LINE = lazy(  # a line that says by itself that something failed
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
_REPORT_LINE = lazy(  # a line that makes it worth asking the filters
    r"\s*+(?:--- FAIL|not ok |[●✖✕×] |--> \S+:\d|\d++:\d++ ++error |thread '.* panicked|Traceback \(most"
    r"|\w*Error\b.*: )|\S+(?:\d:|\):|\d -) (?:fatal )?error\b|[^\s:]++:\d++:\d++: \S"
    r"|.*(?: FAILED|\.\.\. (?:FAIL|ERROR)$|undefined reference to)"
)
FAILURE_HINT = lazy(  # a line that may report a failure
    r"(?<![a-z_/.-])(?<!\b0 )(?<!\bno )(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|panic(?:ked)?|exception|traceback"
    r"|critical|abort(?:ed|ing)?|killed|denied|refused|cannot|can't|unable to|could not|not found|no such|timed out"
    r"|timeout|invalid|undefined|(?:un)?expected|assert(?:ion)?|segfault|segmentation fault|err!)"
    r"(?![\w/-]|\.\w|\"?[=:] ?(?:0|null|none|false|\[\]|\"\")(?![\w.]))"
    r"|(?-i:[a-z](?:Error|Exception)\b)|[✖✕✗]|错误|失败",
    re.IGNORECASE,
)


def line_shape(line: str) -> str:
    """Return a key that is equal for lines that differ only in numbers, times and hashes."""
    return line[:200].encode(errors="replace").translate(None, b"0123456789abcdef").decode()


def rarest_first(kinds: Sequence[str]) -> list[int]:
    """Return the indexes with one of each kind before a second of any, so that repeats hide no lone failure."""
    sizes, seen = Counter(kinds), Counter[str]()
    order = []
    for index, kind in enumerate(kinds):
        order.append((seen[kind], sizes[kind], index))
        seen[kind] += 1
    return [index for *_, index in sorted(order)]


def clip_line(line: str, width: int) -> str:
    """Shorten the line to `width`. Keep both ends, and the first error-like words between them."""
    if len(line) > width:
        line = mask_secrets(line)  # the result is stored too, and half a key would not be recognised there
    if len(line) <= width:
        return line
    head, tail = width * 3 // 4, width // 4 - 1
    found = FAILURE_HINT.search(line)
    if found and head - width // 4 < found.start() < len(line) - tail:
        start = found.start() - width // 5
        return f"{line[: width // 8]}…{line[start : start + width - width // 8 - 2]}…"
    return f"{line[:head]}…{line[len(line) - tail :]}"


def lines_with_keywords(text: str, keywords: Iterable[str] = _FAILURE_WORDS) -> Iterator[tuple[int, str]]:
    """Yield, in order and with its index, each line that holds a keyword or a location."""
    lower = text.lower()
    if len(lower) != len(text):  # only İ grows
        lower = text.replace("İ", "i").lower()
    starts = {lower.rfind("\n", 0, found.start()) + 1 for found in _LOCATION.finditer(lower)}
    for keyword in keywords:
        at = lower.find(keyword)
        while at >= 0:
            starts.add(lower.rfind("\n", 0, at) + 1)
            end = lower.find("\n", at)
            at = lower.find(keyword, end) if end >= 0 else -1
    index = previous = 0
    for start in sorted(starts):
        index += text.count("\n", previous, start)
        previous, end = start, text.find("\n", start)
        yield index, text[start:end] if end >= 0 else text[start:]


def strip_prefix(line: str) -> str:
    """Return the line as the program itself wrote it, cut short enough for any pattern to be quick."""
    prefix = _PREFIX.match(line)
    start = prefix.end() if prefix else 0
    return line[start : start + 1000].rstrip()


def looks_like_failure(line: str) -> bool:
    line = strip_prefix(line)
    return bool(FAILURE_LINE.match(line) or _REPORT_LINE.match(line))
