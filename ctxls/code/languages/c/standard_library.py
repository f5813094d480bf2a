"""Describes what the standard libraries of C and C++ do with the project's values."""

from ctxls.code.languages.expressions import FUNCTION, TUPLE, UNKNOWN, Expr

BUILTINS = frozenset(
    "abort abs assert atoi calloc close exit fclose fflush fgets fopen fprintf fputs fread free fwrite getenv malloc "
    "memcmp memcpy memmove memset offsetof open perror printf puts qsort read realloc snprintf sprintf sscanf strchr "
    "strcmp strcpy strdup strerror strlen strncmp strncpy strstr strtol va_arg va_end va_start vsnprintf write".split()
)

_RETURN_ELEMENT = frozenset({"at", "front", "back", "top", "value", "value_or"})
_RETURN_POINTER = frozenset("get release lock data begin cbegin rbegin end find lower_bound upper_bound".split())


def collection_member(shape: Expr, name: str) -> Expr | None:
    """Return a member of a collection or a smart pointer. An iterator or a raw pointer stands for what gave it."""
    if shape[0] == TUPLE:
        return {"first": shape[1], "second": shape[-1]}.get(name)
    if name in _RETURN_ELEMENT:
        return (FUNCTION, shape[-1])
    return (FUNCTION, shape if name in _RETURN_POINTER else UNKNOWN)
