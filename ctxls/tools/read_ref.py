"""The tool that reads a page of what a reference stands for: trimmed output, or compressed turns."""

from collections.abc import Callable

from ctxls.base.settings import Settings
from ctxls.budget.accounting import Accounting
from ctxls.outputs.store import OutputStore
from ctxls.tools.calling.arguments import object_of
from ctxls.tools.calling.paging import PAGE_ARGUMENTS, offset_and_limit, page_bytes
from ctxls.tools.calling.tool import Arguments, Caller, EditorListing, Tool, text_argument


def read_ref(
    arguments: Arguments, caller: Caller, outputs: OutputStore, settings: Callable[[], Settings], accounting: Accounting
) -> str:
    offset, limit = offset_and_limit(arguments, settings())
    max_bytes = page_bytes(caller) if caller.max_bytes else None
    text = outputs.page(arguments["ref"], offset, limit, arguments.get("pattern"), max_bytes)
    accounting.record_fetch(arguments["ref"], len(text), caller.agent_key)
    return text


TOOL = Tool(
    "Read what a `ref:` stands for: output that was trimmed, or turns that were compressed.",
    object_of("ref", ref={"type": "string"}, pattern=text_argument("Only the lines that match"), **PAGE_ARGUMENTS),
    read_ref,
    read_only=True,
    editor=EditorListing("Read Reference", "A page of output that ctxls trimmed", reference="readRef", icon="output"),
    position=5,
)
