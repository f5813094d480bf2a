"""Describes C and C++. A `.h` file is read as C++, which it often holds."""

from dataclasses import replace

from ctxls.code.languages.common.include_paths import find_included, nearest_file
from ctxls.code.languages.expressions import FUNCTION, OUTSIDE, TUPLE, UNKNOWN, Expr
from ctxls.code.languages.language import Language, ProjectLayout
from ctxls.code.languages.overloads import OverloadRules

_BUILTINS = frozenset(
    "abort abs assert atoi calloc close exit fclose fflush fgets fopen fprintf fputs fread free fwrite getenv malloc "
    "memcmp memcpy memmove memset offsetof open perror printf puts qsort read realloc snprintf sprintf sscanf strchr "
    "strcmp strcpy strdup strerror strlen strncmp strncpy strstr strtol va_arg va_end va_start vsnprintf write".split()
)

_RETURN_ELEMENT = frozenset({"at", "front", "back", "top", "value", "value_or"})
_RETURN_POINTER = frozenset("get release lock data begin cbegin rbegin end find lower_bound upper_bound".split())


def _collection_member(shape: Expr, name: str) -> Expr | None:
    """Return a member of a collection or a smart pointer. An iterator is treated as the collection itself."""
    if shape[0] == TUPLE:
        return {"first": shape[1], "second": shape[-1]}.get(name)
    if name in _RETURN_ELEMENT:
        return (FUNCTION, shape[-1])
    return (FUNCTION, shape if name in _RETURN_POINTER else UNKNOWN)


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
    builtins=_BUILTINS,
    loose_bodies=True,
    call_operator="operator()",
    collection_member=_collection_member,
    test_name_pattern=r"test|Test(?![a-z])|TEST(_[FP])?$",
    test_path_pattern=r"(^|/)test(/.*|[-_][^/]*)\.(c|cc|cpp)$",
)
_CPP_SUFFIXES = tuple(".cpp .cc .cxx .c++ .h .hpp .hh .hxx .inl .ipp .tpp".split())
_NUMBERS = ("bool", "char", "int", "long", "float", "double", "size_t")
_OVERLOADS = OverloadRules(
    {**dict.fromkeys(_NUMBERS, _NUMBERS), "int": (*_NUMBERS, "char[]"), "char[]": ("bool",)},  # 0 is also a pointer
    never_null=frozenset(),
    inherited=False,
    open_conversions=True,
)
CPP = replace(
    C,
    name="cpp",
    suffixes=_CPP_SUFFIXES,
    reader=f"{__name__}.declarations:CppReader",
    implicit_self=True,
    overloads=_OVERLOADS,
)
