"""Reading JSON that a host wrote, whatever its shape turns out to be."""

from typing import Any

Json = dict[str, Any]


def string(source: object, key: str) -> str:
    """Empty unless `source` is an object with a string there."""
    value = source.get(key) if isinstance(source, dict) else None
    return value if isinstance(value, str) else ""


def mapping(source: object, key: str) -> Json:
    """Empty unless `source` is an object with an object there."""
    value = source.get(key) if isinstance(source, dict) else None
    return value if isinstance(value, dict) else {}


def objects(source: object, key: str) -> list[Json]:
    """Those in the list that `source` has there, if it is an object with one."""
    value = source.get(key) if isinstance(source, dict) else None
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def count(source: Json, key: str, otherwise: int = 0) -> int:
    value = source.get(key)
    return value if type(value) is int and value >= 0 else otherwise


def text_of(content: object) -> str:
    """Of a string, a list of content blocks, or an MCP result that holds either."""
    if isinstance(content, dict):
        content = content.get("content")
    if isinstance(content, list):
        return "\n".join(filter(None, (each if isinstance(each, str) else string(each, "text") for each in content)))
    return content if isinstance(content, str) else ""


def is_only_text(result: Json) -> bool:
    """Whether an MCP result loses nothing if text takes its place."""
    blocks = result.get("content")
    is_text = isinstance(blocks, list) and all(string(each, "type") == "text" for each in blocks)
    return is_text and not result.get("structuredContent")
