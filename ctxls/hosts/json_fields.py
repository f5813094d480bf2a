"""These functions read the fields of JSON that a host wrote. A field that is missing or of another type is empty."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

Json = dict[str, Any]

# Code that indexes a host's JSON directly raises one of these if the JSON has an unexpected shape.
SHAPE_ERRORS = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


def get_str(source: object, key: str) -> str:
    value = source.get(key) if isinstance(source, dict) else None
    return value if isinstance(value, str) else ""


def get_dict(source: object, key: str) -> Json:
    value = source.get(key) if isinstance(source, dict) else None
    return value if isinstance(value, dict) else {}


def get_dicts(source: object, key: str) -> list[Json]:
    """Return the objects in the list at that key, without its other elements."""
    value = source.get(key) if isinstance(source, dict) else None
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def get_count(source: Json, key: str, default: int = 0) -> int:
    value = source.get(key)
    return value if type(value) is int and value >= 0 else default


def text_of(content: object) -> str:
    """Return the text of a string, of a list of content blocks, or of an object whose `content` is either."""
    if isinstance(content, dict):
        content = content.get("content")
    if isinstance(content, list):
        return "\n".join(filter(None, (each if isinstance(each, str) else get_str(each, "text") for each in content)))
    return content if isinstance(content, str) else ""


def is_only_text(result: Json) -> bool:
    """Say whether an MCP result would lose nothing if plain text replaced it."""
    blocks = result.get("content")
    is_text = isinstance(blocks, list) and all(get_str(each, "type") == "text" for each in blocks)
    return is_text and not result.get("structuredContent")


def parse_object(text: str, default: Json) -> Json:
    """Return the JSON object that the text holds, or `default` if it holds none."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return default


def parse_time(timestamp: object) -> float:
    """Return an ISO 8601 time as Unix seconds, and 0 for anything else."""
    try:
        return datetime.fromisoformat(str(timestamp)).timestamp()
    except ValueError:
        return 0
