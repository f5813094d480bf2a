"""Reads the Python cells of a Jupyter notebook, each line of code at the line of the file that holds it.

Jupyter saves one line of a cell on each line of the file. A cell that is saved otherwise is left out, as is one that is
not Python. Their names are still found as text.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ctxls.code.languages.python.declarations import PythonReader

_SOURCE_KEY = re.compile(r'"source"\s*:\s*')
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_TIMED = re.compile(r"^(\s*)%(?:time|timeit|prun)\s+(?!-)")
_MAGIC = re.compile(r"^(\s*)(?:[\w, ]+=\s*)?(?:%{1,2}[A-Za-z]|!(?!=)|\?|[\w.]+\?{1,2}$).*")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")


class NotebookReader(PythonReader):
    @staticmethod
    def code_in(text: str) -> str:
        lines = [""] * (text.count("\n") + 1)
        parser = PythonReader.new_parser()
        # A notebook may be half written, or not one at all.
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            for cell in _python_cells(text):
                without_magics = {row: _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", line)) for row, line in cell.items()}
                for version in (cell, without_magics):
                    if not parser.parse("\n".join(version.values()).encode()).root_node.has_error:
                        for row, line in version.items():
                            lines[row] = line
                        break
        return "\n".join(lines)


def _python_cells(text: str) -> Iterator[dict[int, str]]:
    """Yield each Python cell's lines, by their row in the file."""
    notebook = json.loads(text)
    metadata = notebook.get("metadata", {})
    language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
    if not (language or "python").lower().startswith("python"):
        return
    sources = _sources(text)
    for cell in notebook["cells"]:
        strings = next((strings for source, strings in sources if source == cell["source"]), [])
        lines = {row: string.rstrip("\r\n") for row, string in strings}
        keeps_lines = len(lines) == len(strings) and not any("\n" in line for line in lines.values())
        if cell.get("cell_type") == "code" and keeps_lines and not _OTHER_LANGUAGE.match("".join(cell["source"])):
            yield lines


def _sources(text: str) -> Iterator[tuple[Any, list[tuple[int, str]]]]:
    """Yield the value of each key named `source`, and its strings with their rows. An output may have such a key."""
    decoder, row, counted = json.JSONDecoder(), 0, 0
    for key in _SOURCE_KEY.finditer(text):
        if key.start() < counted or text[key.start() - 1] == "\\":
            continue
        source, end = decoder.raw_decode(text, key.end())
        strings = []
        for string in _STRING.finditer(text, key.end(), end):
            row, counted = row + text.count("\n", counted, string.start()), string.end()
            strings.append((row, json.loads(string[0]).encode(errors="replace").decode()))
        yield source, strings
