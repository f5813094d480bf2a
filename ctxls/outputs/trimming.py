"""Cuts a tool's output down to what an agent should see of it. Nothing is cut before it is stored."""

from io import BytesIO
from typing import NamedTuple

from ctxls.base.secrets import secret_named_in, secret_quoted_in
from ctxls.base.settings import Settings
from ctxls.outputs.command_kinds import PRINTS_DATA, classify_command
from ctxls.outputs.footers import status_line, trimmed_footer
from ctxls.outputs.limits import NO_CAP, Cap, limits_of
from ctxls.outputs.numbered_lines import chunks, join_lines, to_bytes, to_text
from ctxls.outputs.progress_bars import clean_terminal_output
from ctxls.outputs.store import OutputStore

_WORTH_CUTTING = 0.75  # a log that stands among data is cut only if that leaves no more than this share of the output


class Trimmed(NamedTuple):
    text: str  # with the reference if lines were left out, and the exit status unless it is 0
    ref: str | None  # None if nothing was stored, and so nothing cut
    kind: str  # a log's filters, such as "pytest" or "tsc+jest"; otherwise "text", "binary" or "secret"
    cut: bool = False


def trim(
    output: str | bytes,
    store: OutputStore,
    settings: Settings,
    *,
    command: str = "",
    exit_status: int | None = None,
    cap: Cap = NO_CAP,
    is_data: bool = False,
) -> Trimmed:
    """Cut a log to `result_characters` and data to `data_characters`, or either to `cap.characters`.

    `is_data` says that the agent asked for the output, however much it looks like a log. The text exceeds a limit only
    if it must arrive whole (a secret, or nothing is writable), or the reference alone does.
    """
    data = to_bytes(output)
    text = output if isinstance(output, str) else "".join(to_text(chunk.data) for chunk in chunks(BytesIO(data)))
    if secret_named_in(command) or secret_quoted_in(text):
        return Trimmed(text, None, "secret")
    limits = limits_of(settings, cap)
    clean, status = clean_terminal_output(text), status_line(exit_status)
    ref = store.put(data) if clean != text or len(text) > settings.store_characters else None
    whole = Trimmed(join_lines(clean if ref else text, status), ref, "text", cut=bool(ref) and clean != text)
    fits = len(clean) <= limits.data and cap.share(join_lines(clean, status)) <= 1
    may_be_binary = "\0" in text
    if fits and len(clean) <= limits.log and not may_be_binary:
        return whole
    kind = PRINTS_DATA if is_data else classify_command(command)
    if fits and kind.prints_data and not may_be_binary:
        return whole
    from ctxls.outputs.cutting.trimmer import Trimmer  # loading the filters takes longer than most hooks do
    from ctxls.outputs.ranking.sampling import sample_of

    trimmer = Trimmer(sample_of(chunks(BytesIO(data))), kind, limits)
    if (fits and trimmer.is_data) or not (ref := ref or store.put(data)):
        return whole
    shorter = trimmer.text(trimmed_footer(exit_status, store.program(), ref))
    if fits and len(shorter) > max(limits.log, _WORTH_CUTTING * len(clean)):
        return whole
    return Trimmed(shorter, ref, trimmer.kind, cut=True)
