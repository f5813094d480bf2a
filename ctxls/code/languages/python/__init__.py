"""Python."""

import builtins
from typing import TYPE_CHECKING

from ctxls.code.languages.language import Language
from ctxls.code.languages.python.module_resolution import find_module, find_submodule

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader


def _reader() -> "type[Reader]":
    from ctxls.code.languages.python.declarations import PythonReader

    return PythonReader


LANGUAGES = (
    Language(
        "python",
        "python",
        (".py", ".pyi", ".pyw"),
        _reader,
        find_module,
        find_submodule,
        constructors=("__init__", "__new__"),
        call_operator="__call__",
        builtins=frozenset(name for name in dir(builtins) if name != "_"),
        iterates_keys=True,
    ),
)
