"""C and C++. A `.h` file is read as C++, which it often holds."""

from functools import partial
from typing import TYPE_CHECKING

from ctxls.code.languages.c.standard_library import BUILTINS, collection_member
from ctxls.code.languages.common.include_paths import beside, nearest
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr
from ctxls.code.languages.language import Language, ProjectLayout

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader


def _reader(name: str) -> "type[Reader]":
    from ctxls.code.languages.c.declarations import CppReader, CReader

    return CReader if name == "c" else CppReader


def _find_included(layout: ProjectLayout, importer: str, specifier: str) -> str | Expr:
    """The specifier starts with its quote or its angle bracket."""
    path = specifier[1:]
    if specifier[0] == '"':
        return beside(layout, importer, path) or nearest(importer, layout.ending(path)) or UNKNOWN
    # A bare `<time.h>` is the system's, unless the project publishes one.
    return nearest(importer, layout.ending(path if "/" in path else f"include/{path}")) or OUTSIDE


def _language(name: str, suffixes: str) -> Language:
    return Language(
        name,
        "c",
        tuple(suffixes.split()),
        partial(_reader, name),
        _find_included,
        call_operator="operator()",
        builtins=BUILTINS,
        implicit_self=name == "cpp",
        collection_member=collection_member,
        loose_bodies=True,
    )


LANGUAGES = (_language("c", ".c"), _language("cpp", ".cpp .cc .cxx .c++ .h .hpp .hh .hxx .inl .ipp .tpp"))
