"""Trims the output of an attached agent's tool, to replace what its host would show."""

import re
import time

from ctxls.activity.message_size import CHARACTERS_PER_TOKEN
from ctxls.base.secrets import program_of, secret_named_in
from ctxls.base.settings import Settings
from ctxls.budget.timeline import TRIM, TimelineEvent
from ctxls.hosts import host_named
from ctxls.hosts.hooking.events import ToolReport
from ctxls.outputs.footers import stored_footer
from ctxls.outputs.limits import NO_CAP, Cap, cap_for_host
from ctxls.outputs.numbered_lines import join_lines
from ctxls.outputs.store import OutputStore
from ctxls.outputs.trimming import trim

# What ctxls itself printed keeps its own limits.
_CTXLS_COMMAND = re.compile(r"ctxls['\"]? +(?:--\S+ \S+ +){0,2}(?:ref|run|trim|context|search|callers|task)\b")


def trim_tool_output(
    tool: ToolReport, host: str, settings: Settings, store: OutputStore
) -> tuple[str, TimelineEvent] | None:
    """Return what replaces the output and the event to record, or None if it should pass as it is."""
    if not settings.trim_outputs or len(tool.output) <= settings.store_characters:
        return None
    arguments = (each for each in tool.arguments.values() if isinstance(each, str) and tool.kind == "mcp")
    if _CTXLS_COMMAND.search(tool.command) or any(secret_named_in(each[:2_000]) for each in arguments):
        return None
    if tool.shown is None:  # output that arrives as it is carries no reference, so nobody could ask for a stored copy
        settings = settings._replace(store_characters=len(tool.output))
    result = trim(
        tool.output,
        store,
        settings,
        command=tool.command,
        exit_status=tool.exit_status,
        cap=_host_cap(host, tool, settings.data_characters),
        is_data=tool.kind == "mcp",
    )
    if not result.ref or (not result.cut and tool.shown is None):
        return None
    text = result.text
    if tool.shown is not None and result.ref not in text:  # the host would have cut what may arrive whole
        text = join_lines(text, stored_footer(store.program(), result.ref))
    label = f"{program_of(tool.command) or tool.name} ({result.kind}); {result.ref}"
    saved = ((tool.shown or len(tool.output)) - len(text)) // CHARACTERS_PER_TOKEN
    return text, TimelineEvent(time.time(), TRIM, label, saved, {"ref": result.ref, "shown": store.put(text)})


def _host_cap(name: str, tool: ToolReport, data_characters: int) -> Cap:
    """Return the size that the replacement must fit, as the host would otherwise cut it again."""
    if tool.shown is None and len(tool.output) <= data_characters:  # the host shows all of it, and so any less
        return NO_CAP
    host = host_named(name)
    usual = host.command_bytes(failed=False) if tool.kind == "shell" else host.inline_bytes
    return cap_for_host(tool.inline_bytes or usual, tool.inline_lines or host.inline_lines)
