"""The tool that searches the code."""

from typing import TYPE_CHECKING

from ctxls.base.tokens.counter import Vocabulary
from ctxls.budget.accounting import Accounting
from ctxls.code.service.search import DEFAULT_LIMIT, search
from ctxls.tools.calling.arguments import object_of
from ctxls.tools.calling.tool import Arguments, Caller, EditorListing, Tool, text_argument

if TYPE_CHECKING:
    from ctxls.code.service.code_service import CodeService


def search_code(
    arguments: Arguments, caller: Caller, code: "CodeService", vocabulary: Vocabulary, accounting: Accounting
) -> str:
    found = search(code, arguments["query"], arguments.get("limit", DEFAULT_LIMIT))
    text = found.capped_text(vocabulary.counter())
    if caller.task_source is None:
        accounting.record_search(found.query, text, "tool", caller.agent_key)
    return text


TOOL = Tool(
    "Lists ranked places, without source. To read the code too, use get_project_context's question. For a regex, grep.",
    object_of(
        "query",
        query=text_argument("A name, a phrase, an exact string, a traceback or a bug report"),
        limit={"type": "integer", "default": DEFAULT_LIMIT},
    ),
    search_code,
    read_only=True,
    phases=("understand", "plan", "execute"),
    editor=EditorListing(
        "Search Code",
        "Ranked symbols for a name, a phrase, a traceback or a bug report",
        reference="searchCode",
        icon="search",
    ),
    position=2,
)
