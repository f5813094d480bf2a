"""Describes Go."""

import re

from ctxls.code.languages.go.module_resolution import find_module, read_manifest
from ctxls.code.languages.language import Language

_BUILTINS = frozenset(
    "any append bool byte cap clear close comparable complex complex64 complex128 copy delete error float32 float64 "
    "imag int int8 int16 int32 int64 len make max min new panic print println real recover rune string uint uint8 "
    "uint16 uint32 uint64 uintptr".split()
)

_RECEIVER = r"(?<![^.:])\(\*?(\w+)(\[[^]]*\])?\)(?=\.)"  # as a stack trace writes it: (*Cart).Total

GO = Language(
    "go",
    (".go",),
    reader=f"{__name__}.declarations:GoReader",
    find_module=find_module,
    manifests={"go.mod": read_manifest},
    builtins=_BUILTINS,
    structural=True,
    test_name_pattern=r"test|(Test|Benchmark|Fuzz|Example)(?![a-z])",
    receiver_prefixes=("func (",),
    strip_decoration=lambda name: re.sub(_RECEIVER, r"\1", name),
)
