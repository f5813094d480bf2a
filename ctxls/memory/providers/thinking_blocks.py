"""Handles a reply's thinking, in each of the forms in which providers want it back.

Claude signs its thinking over the system prompt, the tools and all that comes before it, and refuses it once any of
those has changed. That holds through a gateway too. Other models' reasoning stays valid, and some refuse a tool call
that comes back without it.
"""

from ctxls.base.tokens.encrypted import encrypted_tokens
from ctxls.memory.message import THINKING, Json

TEXT_FIELDS = ("reasoning_content", "reasoning")  # of a message in OpenAI's format
LIST_FIELDS = ("reasoning_details", "thinking_blocks")
_HIDDEN = "(redacted)"


def _blocks(wire: Json) -> list[Json]:
    content = wire.get("content")
    inside = [block for block in content if block["type"] in THINKING] if isinstance(content, list) else []
    return inside or wire.get("thinking_blocks", [])


def _parts(wire: Json) -> list[Json]:
    return _blocks(wire) or wire.get("reasoning_details", [])


def thinking_text(wire: Json) -> str:
    """Return the readable text of the thinking, if any. It is given once, though a gateway repeats it."""
    for name in TEXT_FIELDS:
        if wire.get(name):
            return str(wire[name])
    return "".join(
        str(part.get("thinking") or part.get("text") or part.get("summary") or _HIDDEN) for part in _parts(wire)
    )


def signature_tokens(wire: Json) -> int:
    """Estimate the thinking's full length from its signatures, which hold all of it even if a summary is shown."""
    return sum(encrypted_tokens(str(part.get("signature") or part.get("data") or "")) for part in _parts(wire))


def is_bound(wire: Json) -> bool:
    """Say whether the reply has thinking that is valid only after the very request that it answered."""
    return bool(_blocks(wire)) or any(map(_is_claudes, wire.get("reasoning_details", ())))


def _is_claudes(detail: Json) -> bool:
    if detail.get("format") in (None, "unknown"):
        return bool(detail.get("signature"))
    return str(detail["format"]).startswith("anthropic")


def is_interleaved(wire: Json) -> bool:
    """Say whether some of the reply comes before a thinking block, and so is covered by that block's signature."""
    content = wire.get("content")
    thinks = [block["type"] in THINKING for block in content] if isinstance(content, list) else []
    return thinks != sorted(thinks, reverse=True)


def without_thinking(wire: Json) -> Json:
    kept = {name: value for name, value in wire.items() if name not in (*TEXT_FIELDS, *LIST_FIELDS)}
    if "reasoning_content" in wire:  # some servers require the field
        kept["reasoning_content"] = ""
    if isinstance(wire.get("content"), list):
        kept["content"] = [block for block in wire["content"] if block["type"] not in THINKING]
    return kept
