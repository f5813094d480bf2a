"""Describes C and C++. A `.h` file is read as C++, which it often holds."""

from dataclasses import replace

from ctxls.code.languages.c.standard_library import BUILTINS, collection_member
from ctxls.code.languages.common.include_paths import find_included, nearest_file
from ctxls.code.languages.expressions import OUTSIDE, Expr
from ctxls.code.languages.language import Language, ProjectLayout


def _find_header(layout: ProjectLayout, importer: str, specifier: str) -> str | Expr:
    """Return the file that an `#include` means. The specifier starts with its quote or its angle bracket."""
    path = specifier[1:]
    if specifier[0] == '"':
        return find_included(layout, importer, path)
    # A bare `<time.h>` is the system's, unless the project publishes one.
    return nearest_file(importer, layout.files_ending_with(path if "/" in path else f"include/{path}")) or OUTSIDE


C = Language(
    "c",
    (".c",),
    reader=f"{__name__}.declarations:CReader",
    family="c",
    find_module=_find_header,
    builtins=BUILTINS,
    loose_bodies=True,
    call_operator="operator()",
    collection_member=collection_member,
    test_name_pattern=r"test|Test(?![a-z])|TEST(_[FP])?$",
    test_path_pattern=r"(^|/)test(/.*|[-_][^/]*)\.(c|cc|cpp)$",
)
_CPP_SUFFIXES = tuple(".cpp .cc .cxx .c++ .h .hpp .hh .hxx .inl .ipp .tpp".split())
CPP = replace(C, name="cpp", suffixes=_CPP_SUFFIXES, reader=f"{__name__}.declarations:CppReader", implicit_self=True)
