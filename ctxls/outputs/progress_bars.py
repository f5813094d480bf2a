"""Removes what a terminal would not show in the end: colour codes, and the overdrawn states of progress bars."""

from itertools import pairwise

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.failure_patterns import FAILURE_HINT
from ctxls.outputs.numbered_lines import strip_colour

_BAR = lazy(
    r"[━█▉▊▋▌▍▎▏░▒▓]{3}|\[[=#]*+>?[ .-]{3,}+\]|\[[=#]{3}|#{5}(?!#*+ [^\W\d])|\d%\|[ #\d█-▏]*+\| "
    r"|^\s*+[|/\\⠀-⣿-](?: [^|]*+)?$"
    r"|\d% \(\d++/\d|\d ?(?:[kKMG]i?B|it)/s|\bETA\b|--:--:--|\d:\d\d:\d\d ++\d++:\d\d:\d\d"
)
_COUNTER = lazy(r"[^|,;\t]*?(?:\d ?%|\d/\d|\d ?[kKMG]i?B)[^|,;\t]*+$")  # a row of a table has separators
_PERCENTAGE = lazy(r"(?<![\d.])(\d{1,3})(?:\.\d++)? ?%")
_SEPARATOR = lazy(r"\S\t|[,;](?!\d{3}\b)\S")  # of a table's row, which may hold a rate or a bar too
_NUMBERS = lazy(r"[\d\s.]++")
_LONGEST_STATE = 500


def clean_terminal_output(text: str) -> str:
    """Return `text` without its colour codes and overdrawn states. Any other carriage return stays where it is."""
    text = strip_colour(text)
    if text.count("\r") == text.count("\r\n"):
        return text
    ends_lines = "\n" not in text.rstrip() and not text.startswith("\r")  # carriage returns are its only line ends
    return "\n".join(_without_overdrawn(line, only_bars=ends_lines) for line in text.split("\n"))


def _without_overdrawn(line: str, *, only_bars: bool) -> str:
    drawn = line.rstrip("\r")
    if "\r" not in drawn:
        return line
    states = [state.strip("\b") for state in drawn.split("\r") if state.strip("\b ")]
    lasting = [state for state, later in pairwise(states) if not _is_redrawn(state, later, only_bars)]
    if len(lasting) >= len(states) - 1:
        return line
    return "\r".join([*lasting, states[-1]]) + line[len(drawn) :]


def _is_redrawn(state: str, later: str, only_bars: bool) -> bool:
    """Say whether `later` is a newer state of the same bar. A bar's last state stays, as it holds the result."""
    later = later[:_LONGEST_STATE]
    if len(state) > _LONGEST_STATE or ("100%" in state and "100%" not in later) or _percentage_drops(state, later):
        return False
    if (bar := _BAR.search(state)) and (later_bar := _BAR.search(later)):
        is_list = state.lstrip().startswith("- ") and later.lstrip().startswith("- ")  # a spinner would have turned
        labels = {_NUMBERS.sub("", each.string[: each.start()]) for each in (bar, later_bar)}
        if is_list or _SEPARATOR.search(state, 0, bar.start()) or (only_bars and len(labels) > 1):
            return False
        return not FAILURE_HINT.search(state) or bool(FAILURE_HINT.search(later))
    if only_bars:
        return False
    return bool(_COUNTER.match(state)) and _NUMBERS.sub("", later).startswith(_NUMBERS.sub("", state))


def _percentage_drops(state: str, later: str) -> bool:
    """A percentage drops from one bar or row to the next, and never within a bar."""
    before, after = _PERCENTAGE.search(state), _PERCENTAGE.search(later)
    return before is not None and after is not None and int(after[1]) < int(before[1])
