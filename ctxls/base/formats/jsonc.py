"""Reads JSON that may have comments and trailing commas, as the config files of most hosts do."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

MAX_CONFIG_BYTES = 100_000_000
COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
GAP = rf"(?:[ \t\r\n]+|{COMMENT})*+"  # what may stand between two tokens
# Group 1 is standard JSON, up to the next comment or trailing comma, which is group 2.
# An unclosed comment, or a comma that follows no value, stays in the text for the JSON parser to refuse.
_UP_TO_EXTENSION = re.compile(
    rf"""((?:"(?:[^"\\]++|\\[\s\S])*+"?|[^"/,\[{{]++|[\[{{](?:{GAP},)?|,(?!{GAP}[\]}}]))*+)"""
    rf"(?:({COMMENT}|,)|[\s\S]*)"
)


def to_standard_json(text: str) -> str:
    """Replace comments and trailing commas with spaces, so that each value keeps its position."""
    if re.search(r"/[/*]|,\s*+[\]}]", text) is None:
        return text
    return _UP_TO_EXTENSION.sub(lambda found: found[1] + " " * len(found[2]) if found[2] else found[0], text)


def read_json_config(file: Path) -> dict[str, Any]:
    """Return the object in the file, or an empty one if it is missing or broken, which its host reports itself."""
    with suppress(OSError, ValueError, RecursionError):
        if file.is_file() and file.stat().st_size <= MAX_CONFIG_BYTES:
            value = json.loads(to_standard_json(file.read_bytes().decode("utf-8-sig", errors="replace")))
            if isinstance(value, dict):
                return value
    return {}
