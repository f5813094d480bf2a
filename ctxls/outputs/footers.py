"""The last lines that ctxls adds to a tool's result, and how to find them again in text that comes back from a host."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.numbered_lines import join_lines

_FOOTER = lazy(r"\[(?:Trimmed\. )?The original: .{1,300}? ref (ref:[0-9a-f]+)\]")
_SEARCHED_LENGTH = 2_000  # characters at the end of a result


def status_line(exit_status: int | None) -> str:
    return f"[exit status {exit_status}]" if exit_status else ""


def trimmed_footer(exit_status: int | None, program: str, ref: str) -> str:
    """Return the last lines of a result that was cut. `program` is what an agent must type for `ctxls`."""
    return join_lines(status_line(exit_status), f"[Trimmed. The original: {program} ref {ref}]")


def stored_footer(program: str, ref: str) -> str:
    """Return the last line of a result that was stored but not cut."""
    return f"[The original: {program} ref {ref}]"


def ref_in_footer(result: str) -> str:
    """Return the reference that either footer names, or "" if the result ends with neither."""
    found = _FOOTER.search(result[-_SEARCHED_LENGTH:])
    return found[1] if found else ""


def offers_original(result: str) -> bool:
    """Say whether the result anywhere holds the command that opens a reference, as a footer or a page's end does."""
    return " ref ref:" in result
