"""Defines the arguments and limits that the tools which read by the page have in common."""

from ctxls.base.settings import Settings
from ctxls.outputs.paging import PAGE_CHARACTERS, check_page
from ctxls.tools.calling.tool import Arguments, Caller

PAGE_ARGUMENTS = {
    "offset": {"type": "integer", "description": "The first line, from 1"},
    "limit": {"type": "integer"},
    "refresh": {"type": "boolean", "description": "Even if you already have it"},
}
_FOOTER_BYTES = 200


def offset_and_limit(arguments: Arguments, settings: Settings) -> tuple[int, int]:
    offset, limit = arguments.get("offset", 1), arguments.get("limit", settings.page_lines)
    check_page(offset, limit)
    return offset, limit


def page_bytes(caller: Caller) -> int:
    """Return how many bytes a page's lines may take, leaving space for the footer."""
    return max(1, min(PAGE_CHARACTERS, caller.max_bytes or PAGE_CHARACTERS) - _FOOTER_BYTES)
