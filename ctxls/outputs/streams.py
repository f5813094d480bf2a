"""Trimming output as it arrives, in bounded memory."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import BinaryIO, NamedTuple

from ctxls.base.config import Settings
from ctxls.base.secrets import secret_named_in, secret_quoted_in
from ctxls.outputs.command_kinds import origin_of
from ctxls.outputs.footers import trimmed_footer
from ctxls.outputs.limits import NO_CAP, Cap, limits_of
from ctxls.outputs.numbered_lines import chunks, decoded, encoded
from ctxls.outputs.ranking.sampling import sample_of
from ctxls.outputs.store import Draft, OutputStore
from ctxls.outputs.trimming import Trimmed, trim

_IN_MEMORY = 4_000_000
_TAIL = 2_000_000


class Relayed(NamedTuple):
    trimmed: Trimmed | None  # None if the output passed straight through
    original_size: int  # in characters; for output that went to storage as it came, in bytes


def relay(
    blocks: Iterator[bytes],
    out: BinaryIO,
    store: OutputStore,
    settings: Settings,
    *,
    command: str = "",
    exit_status: Callable[[], int | None] = lambda: None,
    most_characters: int | None = None,
    host_cap: Callable[[int | None], Cap] = lambda status: NO_CAP,
) -> Relayed:
    """Writes the trimmed output to `out`; what is not cut keeps its exact bytes.

    `exit_status` is asked at the end, and `host_cap` then gives what the host shows of a command that exits so.
    """
    if secret_named_in(command):
        return _pass_on(b"", blocks, out)
    start = bytearray()
    for block in blocks:
        start += block
        if len(start) > _IN_MEMORY:
            break
    else:
        data, status = bytes(start), exit_status()
        trimmed = trim(
            data,
            store,
            settings,
            command=command,
            exit_status=status,
            most_characters=most_characters,
            host_cap=host_cap(status),
        )
        text = decoded(data)
        out.write(data if trimmed.text == text else encoded(trimmed.text.removesuffix("\n") + "\n"))
        return Relayed(trimmed, len(text))
    draft = None if secret_quoted_in(decoded(bytes(start))) else store.draft()
    if draft is None:
        return _pass_on(bytes(start), blocks, out)
    blocks = _bounded(blocks, settings.keep_megabytes * 1_000_000 - len(start))
    with closing(draft):
        unwritten = _fill(draft, bytes(start), blocks)
        ref = None if unwritten else _finished(draft)
        if ref is None:  # the disk is full
            draft.file.seek(0)
            shutil.copyfileobj(draft.file, out)
            return _pass_on(unwritten, blocks, out)
        sample = sample_of(chunks(draft.file))  # not of the stored copy, whose secrets are masked
    from ctxls.outputs.trimmer import Trimmer

    status = exit_status()
    limits = limits_of(settings, host_cap(status)._replace(characters=most_characters))
    trimmer = Trimmer(sample, origin_of(command), limits)
    trimmed = Trimmed(trimmer.text(trimmed_footer(status, store.program(), ref)), ref, trimmer.kind, cut=True)
    out.write(encoded(trimmed.text + "\n"))
    return Relayed(trimmed, sample.size)


def _bounded(blocks: Iterator[bytes], room: int) -> Iterator[bytes]:
    """A runaway command must not fill the disk, nor be stopped half way. Its end is kept, as the verdict is there."""
    tail, lost = bytearray(), 0
    for block in blocks:
        if (room := room - len(block)) >= 0:
            yield block
            continue
        tail += block
        lost += max(0, len(tail) - _TAIL)
        del tail[:-_TAIL]
    if lost:
        notice = f"The output is larger than keep_megabytes, so {lost:,} bytes before its end are lost."
        logging.getLogger(__name__).warning(notice)
        yield f"\n[{notice}]\n".encode()
    if tail:
        yield bytes(tail)


def _fill(draft: Draft, block: bytes, blocks: Iterator[bytes]) -> bytes:
    """The block that could not be written, if there is one."""
    while block:
        try:
            draft.write(block)
        except OSError:
            break
        block = next(blocks, b"")
    return block


def _finished(draft: Draft) -> str | None:
    try:
        return draft.finish()
    except OSError:
        return None


def _pass_on(start: bytes, blocks: Iterator[bytes], out: BinaryIO) -> Relayed:
    out.write(start)
    for block in blocks:
        out.write(block)
        out.flush()
    return Relayed(None, 0)
