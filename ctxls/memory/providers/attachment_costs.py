"""Works out what images, documents, audio and server tools' blocks cost, in tokens and against other limits."""

import base64
import io
import json
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ctxls.base.tokens.encrypted import encrypted_tokens
from ctxls.memory.message import Format, Json, Load, Message

IMAGES = ("image", "image_url")  # types of block
MEDIA = (*IMAGES, "document", "file", "input_audio")

_UNMEASURED_IMAGE = 1_600  # tokens
_LARGEST_IMAGE = 4_784  # tokens: Claude scales a larger one down
_PATCH = 28  # pixels on each side of what one token stands for
_LARGE_SIDE = 2_000  # pixels
_HEADER = 400_000  # characters of base64, enough to get past a photograph's metadata
_ENCODED_PER_TOKEN = 40  # characters of a document or of audio, roughly
_MB = 1_000_000


class RequestLimits(NamedTuple):
    """What one request may hold."""

    bytes: int
    images: int
    images_if_large: int  # once any of them is over 2,000 pixels on a side

    def most_images(self, load: Load) -> int:
        return self.images_if_large if load.large else self.images

    def allow(self, load: Load) -> bool:
        return load.bytes <= self.bytes and load.images <= self.most_images(load)


# Every platform accepts this much, Bedrock and Gemini too, so more causes a slide. That keeps older turns up to half.
PORTABLE = RequestLimits(19 * _MB, 100, 20)
AFTER_SLIDE = RequestLimits(*(each // 2 for each in PORTABLE))


def provider_limits(api: Format | None, window_tokens: int) -> RequestLimits:
    """Return the limits beyond which even the newest turn is cut. They allow for the tools and a slide's text."""
    if api == "anthropic":
        return RequestLimits(30 * _MB, 600 if window_tokens > 200_000 else 100, 20)
    return RequestLimits(48 * _MB, 1_500, 1_500)


def _encoded_image(block: Json) -> str:
    """Return the image's base64, which is empty if the image is given by its address."""
    source = block.get("source") or block.get("image_url")
    if not isinstance(source, dict):
        source = {"url": source}
    url = str(source.get("url"))
    return url.partition(",")[2] if url.startswith("data:") else str(source.get("data", ""))


def _dimensions(block: Json) -> tuple[int, int] | None:
    import imagesize  # type: ignore[import-untyped]

    try:
        width, height = imagesize.get(io.BytesIO(base64.b64decode(_encoded_image(block)[:_HEADER])))
    except ValueError:
        return None
    return (width, height) if min(width, height) > 0 else None


def refusal_reason(block: Json, api: Format | None) -> str | None:
    """Say why the provider would refuse any request that holds this block."""
    if block["type"] not in IMAGES:
        return None
    most = 10 if api == "anthropic" else 20
    size = len(_encoded_image(block))
    if (size if api == "anthropic" else size * 3 // 4) > most * _MB:
        return f"the provider takes no image over {most} MB"
    width, height = _dimensions(block) or (0, 0)
    if api == "anthropic" and max(width, height) > 8_000:
        return f"it is {width} by {height} pixels, and the provider takes at most 8000 on a side"
    return None


def load_of(message: Message) -> Load:
    sizes = [_dimensions(block) for block in message.attachments if block["type"] in IMAGES]
    large = any(size and max(size) > _LARGE_SIDE for size in sizes)
    return Load(len(json.dumps(message.wire)), len(sizes), large, unmeasured=None in sizes)


def total_load(messages: Iterable[Message], *, assume_large: bool = False) -> Load:
    """Add up the messages' loads. `assume_large` counts an image of unknown size as a large one."""
    loads = [message.load for message in messages]
    unmeasured = any(each.unmeasured for each in loads)
    large = any(each.large for each in loads) or (assume_large and unmeasured)
    return Load(sum(each.bytes for each in loads), sum(each.images for each in loads), large, unmeasured)


def attachment_tokens(message: Message, count: Callable[[str], int]) -> int:
    return sum(_tokens_in(block, count) for block in message.attachments)


def _tokens_in(value: object, count: Callable[[str], int]) -> int:
    if isinstance(value, list):
        return sum(_tokens_in(each, count) for each in value)
    if not isinstance(value, dict):
        return count(str(value))
    if value.get("type") in IMAGES:
        size = _dimensions(value)
        return min(_LARGEST_IMAGE, math.prod(math.ceil(side / _PATCH) for side in size)) if size else _UNMEASURED_IMAGE
    if value.get("type") in ("base64", "file", "input_audio"):
        return len(json.dumps(value)) // _ENCODED_PER_TOKEN
    return sum(
        1 + (encrypted_tokens(str(each)) if name.startswith("encrypted_") else _tokens_in(each, count))
        for name, each in value.items()
    )
