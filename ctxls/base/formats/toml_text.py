"""Parses TOML within limits of size and depth, and reports the line of each mistake."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

from ctxls.base.errors import BadConfig

MOST_CHARACTERS = 1_000_000
_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_VALUE = r"(?:[\[{][^\[\]{}]{0,100}+){100}"
_DEEP_KEY = rf"(?:^|[\[{{,])(?:{_PART}\.){{100}}"  # tomllib's time and memory grow with the square of a key's parts


def parse_toml(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Parse a text that was decoded with `surrogateescape`, so that bytes that are not UTF-8 can be reported."""
    if len(text) > MOST_CHARACTERS:
        raise BadConfig(f"it is longer than {MOST_CHARACTERS:,} characters", text, MOST_CHARACTERS)
    if not text.isascii() and (bad := re.search("[\udc80-\udcff]", text)):
        raise BadConfig("it is not UTF-8, which TOML requires. Save it as UTF-8", text, bad.start())
    if text.count(".") >= 100 and (deep := re.search(_DEEP_KEY, text, re.MULTILINE)):
        raise BadConfig("it is nested too deeply", text, deep.start())
    try:
        return tomllib.loads(text, parse_float=parse_float)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        line = re.match(r"line (\d+)", where)
        raise BadConfig(cause[:1].lower() + cause[1:200], line=int(line[1]) if line else text.count("\n") + 1) from None
    except ValueError:
        raise BadConfig("a number is too long", line=line_matching(r"(?<![\d_])[\d_]{600}", text)) from None
    except RecursionError:
        raise BadConfig("it is nested too deeply", line=line_matching(_DEEP_VALUE, text)) from None


def line_matching(pattern: str, text: str) -> int:
    """Return the number of the line on which the pattern first matches, or 1 if it does not."""
    found = re.search(pattern, text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1


def line_of_key(text: str, key: str) -> int:
    """Return the first line that sets the key or opens it as a table, or 1 if the key is spelled with escapes."""
    return line_matching(rf"""^[ \t\[]*+["']?{re.escape(key[:200])}["']?[ \t]*[=.\]]""", text)
