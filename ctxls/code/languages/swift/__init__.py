"""Swift."""

from typing import TYPE_CHECKING

from ctxls.code.languages.language import Language
from ctxls.code.languages.swift.module_resolution import find_module
from ctxls.code.languages.swift.standard_library import FUNCTIONS, VALUE_TYPES, collection_member

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader


def _reader() -> "type[Reader]":
    from ctxls.code.languages.swift.declarations import SwiftReader

    return SwiftReader


LANGUAGES = (
    Language(
        "swift",
        "swift",
        (".swift",),
        _reader,
        find_module,
        constructors=("init",),
        call_operator="callAsFunction",
        builtins=VALUE_TYPES | FUNCTIONS,
        implicit_self=True,
        extensions=True,
        collection_member=collection_member,
    ),
)
