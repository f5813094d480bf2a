"""The output of Claude Code's shell tool: getting all of it, and putting a shorter one in its place.

Of a command that fails, the host reads the first 30,000 characters, cuts the middle out of those, and deletes the rest.
"""

import re

from ctxls.hosts.claude import HOST
from ctxls.hosts.events import ToolUse
from ctxls.hosts.fields import Json, string
from ctxls.hosts.hooking.bounded_reads import MOST_OUTPUT_BYTES, read_saved_output

PREVIEW = 2_200  # characters: what the host shows of output that it saves to a file

_EXIT = r"Exit code (\d{1,9})\n"
_CUT = r"\n\n\.\.\. \[\d+ characters truncated\] \.\.\.\n\n"
_PROOF = 1_000  # characters on each side of the host's cut
_UNFINISHED = ("interrupted", "backgroundTaskId")
_NOT_TEXT = ("isImage", "structuredContent")


def finished(tool: ToolUse, response: Json) -> ToolUse:
    """Its `stdout` is both of the command's streams; `stderr` is the host's own remark, and is left alone."""
    if any(response.get(key) for key in (*_UNFINISHED, *_NOT_TEXT)):
        return tool
    path = string(response, "persistedOutputPath")
    output = (read_saved_output(path) or "") if path else string(response, "stdout")
    status = None if response.get("returnCodeInterpretation") else 0  # grep's 1, for one, is no failure
    return tool._replace(output=output, exit_status=status, replaceable=bool(output), shown=PREVIEW if path else None)


def response_with(response: Json, output: str) -> Json:
    """With the path of the saved output, the host would show a preview of that."""
    return {key: value for key, value in response.items() if not key.startswith("persistedOutput")} | {"stdout": output}


def failed(tool: ToolUse, error: str) -> ToolUse:
    exit = re.match(_EXIT, error + "\n") if tool.kind == "shell" else None
    if exit is None:
        return tool._replace(failed=True, output=error)
    return tool._replace(failed=True, output=error[exit.end() :], exit_status=int(exit[1]))


def recovered(tool: ToolUse, error: str, output: str) -> ToolUse | None:
    """`output` is the file that the mod held open. None if the host cut the error and that file is not all of it."""
    tool = failed(tool, error)._replace(inline_bytes=HOST.failed_shell_bytes)  # it cuts the mod's error too
    if tool.exit_status is None:
        return None
    head, *tail = re.split(_CUT, tool.output, maxsplit=1)
    if not tail:
        return tool._replace(replaceable=True)
    matches = all(part.strip() in output for part in (head[-_PROOF:], tail[0][:_PROOF]))
    fits = len(output.encode(errors="replace")) <= MOST_OUTPUT_BYTES
    return tool._replace(output=output, replaceable=True, shown=len(error)) if output and matches and fits else None


def error_with(error: str, output: str) -> str:
    return error.partition("\n")[0] + "\n" + output


def is_trimmed(tool: ToolUse) -> bool:
    return tool.kind == "shell" and " ref ref:" in tool.output and "ctxls" not in tool.command


def advice(error: str) -> str:
    """For a failure that reaches the model as the host cut it, because the mod is not running."""
    if not re.match(_EXIT, error) or not re.search(_CUT, error):
        return ""
    from ctxls.base.launcher import program_name

    return f"[ctxls] That output was cut, perhaps with its failures. `{program_name()} run -- COMMAND` keeps them."
