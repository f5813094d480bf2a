"""These functions get the whole output of Claude Code's shell tool, and put a shorter one in its place.

Of a command that fails, the host reads the first 30,000 characters, cuts the middle out of those, and deletes the rest.
"""

import re

from ctxls.hosts.claude import HOST
from ctxls.hosts.hooking.bounded_reads import MOST_OUTPUT_BYTES, read_saved_output
from ctxls.hosts.hooking.events import ToolReport
from ctxls.hosts.json_fields import Json, get_str
from ctxls.task.notice_mark import as_notice

PREVIEW_CHARACTERS = 2_200  # the host shows this much of an output that it saves to a file

_EXIT_LINE = r"Exit code (\d{1,9})\n"
_CUT_MARK = r"\n\n\.\.\. \[\d+ characters truncated\] \.\.\.\n\n"
_COMPARED_CHARACTERS = 1_000  # this much on each side of the host's cut must be in the file
_UNFINISHED = ("interrupted", "backgroundTaskId")
_NOT_TEXT = ("isImage", "structuredContent")


def with_result(tool: ToolReport, response: Json) -> ToolReport:
    """Add a finished command's output. `stdout` holds both its streams, and `stderr` only the host's own remarks."""
    if any(response.get(key) for key in (*_UNFINISHED, *_NOT_TEXT)):
        return tool
    path = get_str(response, "persistedOutputPath")
    output = (read_saved_output(path) or "") if path else get_str(response, "stdout")
    status = None if response.get("returnCodeInterpretation") else 0  # grep's 1, for one, is no failure
    shown = PREVIEW_CHARACTERS if path else None
    return tool._replace(output=output, exit_status=status, replaceable=bool(output), shown=shown)


def with_error(tool: ToolReport, error: str) -> ToolReport:
    exit = re.match(_EXIT_LINE, error + "\n") if tool.kind == "shell" else None
    if exit is None:
        return tool._replace(failed=True, output=error)
    return tool._replace(failed=True, output=error[exit.end() :], exit_status=int(exit[1]))


def with_uncut_error(tool: ToolReport, error: str, output: str) -> ToolReport | None:
    """Add a failure, with the `output` that the mod held open. Return None if it was cut and that is not all of it."""
    tool = with_error(tool, error)._replace(inline_bytes=HOST.failed_shell_bytes)  # it cuts the mod's error too
    if tool.exit_status is None:
        return None
    head, *tail = re.split(_CUT_MARK, tool.output, maxsplit=1)
    if not tail:
        return tool._replace(replaceable=True)
    matches = all(part.strip() in output for part in (head[-_COMPARED_CHARACTERS:], tail[0][:_COMPARED_CHARACTERS]))
    fits = len(output.encode(errors="replace")) <= MOST_OUTPUT_BYTES
    return tool._replace(output=output, replaceable=True, shown=len(error)) if output and matches and fits else None


def was_trimmed_by_mod(tool: ToolReport) -> bool:
    from ctxls.outputs.footers import offers_original  # only the hook after a failure needs it

    return tool.kind == "shell" and offers_original(tool.output) and "ctxls" not in tool.command


def advice_on_cut(error: str) -> str:
    """Return advice for a failure that reaches the model as the host cut it, because the mod is not running."""
    if not re.match(_EXIT_LINE, error) or not re.search(_CUT_MARK, error):
        return ""
    from ctxls.base.launcher import program_name

    return as_notice(f"That output was cut, perhaps with its failures. `{program_name()} run -- COMMAND` keeps them.")
