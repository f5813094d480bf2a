"""Go."""

from typing import TYPE_CHECKING

from ctxls.code.languages.go.module_resolution import find_module, read_manifest
from ctxls.code.languages.language import Language

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader

_BUILTINS = frozenset(
    "any append bool byte cap clear close comparable complex complex64 complex128 copy delete error float32 float64 "
    "imag int int8 int16 int32 int64 len make max min new panic print println real recover rune string uint uint8 "
    "uint16 uint32 uint64 uintptr".split()
)


def _reader() -> "type[Reader]":
    from ctxls.code.languages.go.declarations import GoReader

    return GoReader


LANGUAGES = (
    Language(
        "go",
        "go",
        (".go",),
        _reader,
        find_module,
        manifests={"go.mod": read_manifest},
        builtins=_BUILTINS,
        structural=True,
    ),
)
