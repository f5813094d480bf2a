"""Trims output as it arrives, in bounded memory."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO, NamedTuple

from ctxls.base.secrets import secret_named_in, secret_quoted_in
from ctxls.base.settings import Settings
from ctxls.outputs.command_kinds import classify_command
from ctxls.outputs.footers import trimmed_footer
from ctxls.outputs.limits import NO_CAP, Cap, limits_of
from ctxls.outputs.numbered_lines import chunks, to_bytes, to_text
from ctxls.outputs.ranking.sampling import sample_of
from ctxls.outputs.store import OutputStore, PartialOutput
from ctxls.outputs.trimming import Trimmed, trim

_IN_MEMORY = 4_000_000  # bytes; more output than this goes to a file as it arrives
_TAIL = 2_000_000  # bytes that are kept of the end of output that is too large to store


class TrimmedStream(NamedTuple):
    trimmed: Trimmed | None  # None if the output passed straight through
    original_size: int  # in characters; for output that went to storage as it came, in bytes


def trim_stream(
    blocks: Iterator[bytes],
    out: BinaryIO,
    store: OutputStore,
    settings: Settings,
    *,
    command: str = "",
    exit_status: Callable[[], int | None] = lambda: None,
    cap_for: Callable[[int | None], Cap] = lambda status: NO_CAP,
) -> TrimmedStream:
    """Write the trimmed output to `out`. What is not cut keeps its exact bytes.

    `exit_status` is called at the end, and `cap_for` then gives the cap for a command that exits with that status.
    """
    if secret_named_in(command):
        return pass_through(b"", blocks, out)
    start = bytearray()
    for block in blocks:
        start += block
        if len(start) > _IN_MEMORY:
            break
    else:
        data, status = bytes(start), exit_status()
        trimmed = trim(data, store, settings, command=command, exit_status=status, cap=cap_for(status))
        text = to_text(data)
        out.write(data if trimmed.text == text else to_bytes(trimmed.text.removesuffix("\n") + "\n"))
        return TrimmedStream(trimmed, len(text))
    stored = None if secret_quoted_in(to_text(bytes(start))) else store.start_partial()
    if stored is None:
        return pass_through(bytes(start), blocks, out)
    blocks = _limit_size(blocks, settings.keep_megabytes * 1_000_000 - len(start))
    with stored.file:
        unwritten, ref = _write_until_full(stored, chain([bytes(start)], blocks)), None
        with suppress(OSError):
            ref = None if unwritten else stored.finish()
        if ref is None:  # the disk is full
            stored.file.seek(0)
            shutil.copyfileobj(stored.file, out)
            return pass_through(unwritten, blocks, out)
        sample = sample_of(chunks(stored.file))  # not of the stored copy, whose secrets are masked
    from ctxls.outputs.cutting.trimmer import Trimmer

    status = exit_status()
    trimmer = Trimmer(sample, classify_command(command), limits_of(settings, cap_for(status)))
    trimmed = Trimmed(trimmer.text(trimmed_footer(status, store.program(), ref)), ref, trimmer.kind, cut=True)
    out.write(to_bytes(trimmed.text + "\n"))
    return TrimmedStream(trimmed, sample.size)


def _limit_size(blocks: Iterator[bytes], left: int) -> Iterator[bytes]:
    """A runaway command must not fill the disk, nor be stopped half way. Its end is kept, as the summary is there."""
    tail, lost = bytearray(), 0
    for block in blocks:
        if (left := left - len(block)) >= 0:
            yield block
            continue
        tail += block
        lost += max(0, len(tail) - _TAIL)
        del tail[:-_TAIL]
    if lost:
        notice = f"The output is larger than keep_megabytes, so {lost:,} bytes before its end are lost."
        logging.getLogger(__name__).warning(notice)
        yield f"\n[{notice}]\n".encode()
    yield bytes(tail)


def _write_until_full(stored: PartialOutput, blocks: Iterator[bytes]) -> bytes:
    """Write the blocks, and return the one that could not be written, if there is one."""
    for block in blocks:
        try:
            stored.write(block)
        except OSError:
            return block
    return b""


def pass_through(start: bytes, blocks: Iterator[bytes], out: BinaryIO) -> TrimmedStream:
    out.write(start)
    for block in blocks:
        out.write(block)
        out.flush()
    return TrimmedStream(None, 0)
