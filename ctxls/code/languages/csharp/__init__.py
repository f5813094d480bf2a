"""C#."""

from typing import TYPE_CHECKING

from ctxls.code.languages.csharp.global_usings import MANIFESTS, find_module
from ctxls.code.languages.language import Language

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader

SYSTEM = frozenset(
    "Object String StringBuilder Console Math Convert Array Enum Guid DateTime DateTimeOffset TimeSpan Environment "
    "Activator GC Task ValueTask Thread Interlocked Volatile Monitor Debug Enumerable File Directory Encoding Regex "
    "Assert CultureInfo List Dictionary HashSet Exception ArgumentException ArgumentNullException "
    "ArgumentOutOfRangeException InvalidOperationException NotSupportedException NotImplementedException nameof".split()
)


def _reader() -> "type[Reader]":
    from ctxls.code.languages.csharp.declarations import CSharpReader

    return CSharpReader


LANGUAGES = (
    Language(
        "csharp",
        "csharp",
        (".cs",),
        _reader,
        find_module,
        manifests=MANIFESTS,
        builtins=SYSTEM,
        implicit_self=True,
        open_namespaces=True,
        extensions=True,
    ),
)
