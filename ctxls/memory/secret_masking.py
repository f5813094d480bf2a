"""Masks secrets in messages, and in the rest of what a window keeps."""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from ctxls.base.secrets import mask_output, mask_secrets, mask_typed
from ctxls.memory.message import Message

T = TypeVar("T")
Mask = Callable[[str], str]

_PROSE_KINDS = ("instruction", "dialogue", "conclusion")  # kinds of message
# These are by the name of a field. Any other field gets the same mask as the value that holds it.
_MASKS: dict[object, Mask] = {
    **dict.fromkeys(("command", "cmd", "label", "script", "goal", "current_step"), mask_typed),
    **dict.fromkeys(("input", "arguments", "parsed_action", "attachments", "source"), mask_secrets),
    "results": mask_output,
}
# These fields are not text, and a mask in one would only damage it.
_SIGNATURES = ("signature", "thought_signature", "encrypted_content", "encrypted_index", "encrypted_stdout")
_LONGEST_NAME = 20  # characters. Most texts in a message are such names, which are too short to be a token
_ENCODED_KINDS = ("base64", "redacted_thinking", "reasoning.encrypted")


def masked_copy(value: T) -> T:
    """Return a copy in which every text is masked. It takes JSON, and the records that a window is made of."""
    return cast("T", _mask_value(value, mask_secrets))


def _mask_value(value: Any, mask: Mask) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str):
        is_name = len(value) < _LONGEST_NAME and value.isascii() and (not value or value.isidentifier())
        return value if is_name or (value.startswith("data:") and ";base64," in value[:100]) else mask(value)
    if isinstance(value, dict):
        encoded = value.get("type") in _ENCODED_KINDS
        return {
            _mask_value(name, mask_secrets): each if encoded and name == "data" else _mask_field(name, each, mask)
            for name, each in value.items()
        }
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*(_mask_field(name, each, mask) for name, each in zip(value._fields, value, strict=True)))
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(_mask_value(each, mask) for each in value)
    if is_dataclass(value) and not isinstance(value, type):
        if isinstance(value, Message) and value.role in ("user", "assistant") and value.kind in _PROSE_KINDS:
            mask = mask_typed
        elif isinstance(value, Message) and value.role == "tool":
            mask = mask_output
        masked = {each.name: _mask_field(each.name, getattr(value, each.name), mask) for each in fields(value)}
        return replace(value, **masked)
    return value


def _mask_field(name: object, value: Any, mask: Mask) -> Any:
    if name == "input_audio" or (name in _SIGNATURES and isinstance(value, str)):
        return value
    if name == "arguments" and isinstance(value, str):
        return _mask_json_text(value)
    return _mask_value(value, _MASKS.get(name, mask))


def _mask_json_text(written: str) -> str:
    """Escapes would hide a secret from the mask, and a mask could break the JSON."""
    try:
        arguments = json.loads(written)
        clean = masked_copy(arguments)
    except (ValueError, RecursionError):
        return mask_secrets(written)
    return written if clean == arguments else json.dumps(clean, ensure_ascii=False)
