"""Parses TOML within limits of size and depth, and reports the line of each mistake."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

MOST_CHARACTERS = 1_000_000
_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = rf"(?:^|[\[{{,])(?:{_PART}\.){{100}}"  # tomllib's time and memory grow with the square of a key's parts


class BadToml(Exception):
    """The text is not valid TOML, or exceeds a limit. The message is the cause."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


def parse_toml(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Parse a text that was decoded with `surrogateescape`, so that bytes that are not UTF-8 can be reported."""

    def line_at(offset: int) -> int:
        return text.count("\n", 0, offset) + 1

    def line_of(pattern: str) -> int:
        return line_at(found.start()) if (found := re.search(pattern, text)) else 1

    if len(text) > MOST_CHARACTERS:
        raise BadToml(f"it is longer than {MOST_CHARACTERS:,} characters", line_at(MOST_CHARACTERS))
    if not text.isascii() and (bad := re.search("[\udc80-\udcff]", text)):
        raise BadToml("it is not UTF-8, which TOML requires. Save it as UTF-8", line_at(bad.start()))
    if text.count(".") >= 100 and (deep := re.search(_DEEP_KEY, text, re.MULTILINE)):
        raise BadToml("it is nested too deeply", line_at(deep.start()))
    try:
        return tomllib.loads(text, parse_float=parse_float)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        line = re.match(r"line (\d+)", where)
        raise BadToml(cause[:1].lower() + cause[1:200], int(line[1]) if line else line_at(len(text))) from None
    except ValueError:
        raise BadToml("a number is too long", line_of(r"(?<![\d_])[\d_]{600}")) from None
    except RecursionError:
        raise BadToml("it is nested too deeply", line_of(r"(?:[\[{][^\[\]{}]{0,100}+){100}")) from None


def line_of_key(text: str, key: str) -> int:
    """Return the first line that sets the key or opens it as a table, or 1 if the key is spelled with escapes."""
    found = re.search(rf"""^[ \t\[]*+["']?{re.escape(key[:200])}["']?[ \t]*[=.\]]""", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1
