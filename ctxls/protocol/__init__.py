"""The records that cross a process boundary: the messages of `ctxls lsp`, and the `--json` output that shares them.

A record is a NamedTuple, or a TypedDict where it extends another or a key may be absent. Its fields are its JSON keys.
`python -m tests.generate` makes the extension's types and docs/protocol.md from the records and their comments.
"""

from typing import Any


def to_json(value: Any) -> Any:
    """Return the value with each NamedTuple in it as a dictionary, as `json.dumps` would write it as an array."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    return [to_json(each) for each in value] if isinstance(value, list | tuple) else value
