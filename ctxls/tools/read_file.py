"""The tool that reads a page of a file. It reads the file on disk, as that is what the agent edits."""

from collections.abc import Callable
from pathlib import Path

from ctxls.activity.repeated_answers import Answer
from ctxls.activity.tool_calls import ToolCall
from ctxls.base.errors import CtxlsError
from ctxls.base.settings import Settings
from ctxls.code.files.file_text import encoding_notice, read
from ctxls.tools.calling.arguments import object_of
from ctxls.tools.calling.paging import PAGE_ARGUMENTS, offset_and_limit, page_bytes
from ctxls.tools.calling.repeats import RepeatFilter
from ctxls.tools.calling.tool import Arguments, Caller, Tool

_LINE_NUMBER_BYTES = 8


def read_file(
    arguments: Arguments, caller: Caller, root: Path, settings: Callable[[], Settings], repeats: RepeatFilter
) -> str:
    from ctxls.code.files.project_files import require_folder
    from ctxls.code.packs.scopes import path_in

    require_folder(root)
    offset, limit = offset_and_limit(arguments, settings())
    text = read(root, path_in(arguments["path"], root), settings())
    if offset > max(1, len(text.lines)):
        raise CtxlsError(f"{text.path} has {len(text.lines):,} lines, so there is none at offset {offset}.")
    bytes_left = page_bytes(caller)
    shown: list[str] = []
    for number, line in enumerate(text.between(offset, offset + limit - 1), offset):
        bytes_left -= len(line.encode()) + _LINE_NUMBER_BYTES
        if bytes_left < 0 and shown:
            break
        shown.append(f"{number}\t{line}")
    end = offset + len(shown) - 1
    more = f" More: offset {end + 1}." if end < len(text.lines) else ""
    label = f"{text.path}:{offset}-{end}"
    page = "\n".join([*shown, f"[{label} of {len(text.lines)}.{more}]" if shown else "[It is empty.]"])
    if notice := encoding_notice([text]):
        page = f"{page}\n{notice}"
    return repeats.shorten(caller, ToolCall("read_file", arguments), Answer.of_text(label, page, [text.path]))


TOOL = Tool(
    "Read a page of a file, with line numbers. For a function or a class, get_project_context costs less.",
    object_of("path", path={"type": "string"}, **PAGE_ARGUMENTS),
    read_file,
    read_only=True,
    position=4,
)
