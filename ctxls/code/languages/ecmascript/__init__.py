"""TypeScript, TSX and JavaScript."""

from functools import partial
from typing import TYPE_CHECKING

from ctxls.code.languages.ecmascript.module_resolution import find_module
from ctxls.code.languages.ecmascript.tsconfig_and_package_json import MANIFESTS
from ctxls.code.languages.language import Language

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader

EXPORTS = "<export>."

GLOBALS = frozenset(
    "Array ArrayBuffer BigInt Boolean Buffer Date Error Intl JSON Map Math Number Object Promise Proxy Reflect "
    "RegExp Set String Symbol TypeError URL Uint8Array WeakMap WeakSet clearInterval clearTimeout console "
    "decodeURIComponent document encodeURIComponent isNaN navigator parseFloat parseInt process "
    "queueMicrotask require setInterval setTimeout structuredClone "
    "Blob File FormData Headers Request Response URLSearchParams".split()
)


def _reader(name: str) -> "type[Reader]":
    from ctxls.code.languages.ecmascript.imports_and_exports import READERS

    return READERS[name]


def _language(name: str, *suffixes: str) -> Language:
    return Language(
        name,
        "ecmascript",
        suffixes,
        partial(_reader, name),
        find_module,
        manifests=MANIFESTS,
        exports=EXPORTS,
        constructors=("constructor",),
        builtins=GLOBALS,
        structural=True,
    )


LANGUAGES = (
    _language("typescript", ".ts", ".mts", ".cts"),
    _language("tsx", ".tsx"),
    _language("javascript", ".js", ".jsx", ".mjs", ".cjs"),
)
