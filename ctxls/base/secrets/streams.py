"""Masks output as bytes, in blocks of any size and in bounded memory. All else stays byte for byte."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from ctxls.base.secrets.masking import find_secrets, mask_spans
from ctxls.base.secrets.scanning import OUTPUT

_REACH = 20_000  # characters on either side of a secret that can affect its masking, as a private key's markers do
_BATCH = 1_000_000  # bytes, and many times the reach
_UTF16_BY_BOM = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}  # as Windows PowerShell redirects


def mask_blocks(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield, piece by piece, what `mask_output` would give for the whole."""
    batches = _batches(blocks)
    start = next(batches)
    wide = _UTF16_BY_BOM.get(start[:2])
    encoding, errors = (wide, "surrogatepass") if wide else ("utf-8", "surrogateescape")
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    behind = ahead = ""  # the end of what was yielded (without masks), and what is not yielded yet
    for batch in chain([start], batches):
        text = behind + ahead + decoder.decode(batch)
        first, last = len(behind), len(text) - (_REACH if len(batch) >= _BATCH else 0)
        spans = [(max(at, first), end) for at, end in find_secrets(text, OUTPUT) if end > first and at < last]
        last = max([last, *(end for _, end in spans)])
        behind, ahead = text[max(0, last - _REACH) : last], text[last:]
        yield mask_spans(text[:last], spans)[first:].encode(encoding, errors)
    yield decoder.getstate()[0]  # the bytes of an incomplete last character


def _batches(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield full batches, and finally one that is not full and may be empty."""
    waiting = bytearray()
    for block in blocks:
        waiting += block
        if len(waiting) >= _BATCH:
            yield bytes(waiting)
            waiting.clear()
    yield bytes(waiting)
