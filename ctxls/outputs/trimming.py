"""Tool output to what an agent should see of it. Nothing is cut before it is stored."""

from io import BytesIO

from ctxls.base.config import Settings
from ctxls.base.secrets import secret_named_in, secret_quoted_in
from ctxls.outputs.commands import ASKED_FOR, origin_of
from ctxls.outputs.limits import NO_CAP, Cap, limits_of
from ctxls.outputs.lines import chunks, decoded, encoded
from ctxls.outputs.results import Trimmed, ending, joined, status_line
from ctxls.outputs.store import OutputStore
from ctxls.outputs.terminal import as_seen

__all__ = ["Trimmed", "trim"]

_WORTH_CUTTING = 0.75  # a log that stands among data is cut only if that leaves no more than this share of the output


def trim(
    output: str | bytes,
    store: OutputStore,
    settings: Settings,
    *,
    command: str = "",
    exit_status: int | None = None,
    most_characters: int | None = None,
    host_cap: Cap = NO_CAP,
    is_data: bool = False,
) -> Trimmed:
    """Cut a log to `result_characters` and data to `data_characters`, or either to `most_characters`.

    `is_data` says that the agent asked for the output, however much it looks like a log. The text passes a limit only
    if it must arrive whole (a secret, or nothing is writable), or the reference alone does.
    """
    data = encoded(output)
    text = output if isinstance(output, str) else "".join(decoded(chunk.data) for chunk in chunks(BytesIO(data)))
    if secret_named_in(command) or secret_quoted_in(text):
        return Trimmed(text, None, "secret")
    limits = limits_of(settings, host_cap._replace(characters=most_characters))
    seen, status = as_seen(text), status_line(exit_status)
    ref = store.put(data) if seen != text or len(text) > settings.store_characters else None
    whole = Trimmed(joined(seen if ref else text, status), ref, "text", cut=bool(ref) and seen != text)
    fits = len(seen) <= limits.data and limits.cap.share(joined(seen, status)) <= 1
    may_be_binary = "\0" in text
    if fits and len(seen) <= limits.log and not may_be_binary:
        return whole
    origin = ASKED_FOR if is_data else origin_of(command)
    if fits and origin.prints_data and not may_be_binary:
        return whole
    from ctxls.outputs.sampling import sample_of
    from ctxls.outputs.trimmer import Trimmer  # loading the filters takes longer than most hooks do

    trimmer = Trimmer(sample_of(chunks(BytesIO(data))), origin, limits)
    if (fits and trimmer.is_data) or not (ref := ref or store.put(data)):
        return whole
    shorter = trimmer.text(ending(exit_status, store.program(), ref))
    if fits and len(shorter) > max(limits.log, _WORTH_CUTTING * len(seen)):
        return whole
    return Trimmed(shorter, ref, trimmer.kind, cut=True)
