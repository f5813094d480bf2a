"""Describes TypeScript, TSX and JavaScript."""

from ctxls.code.languages.common.collection_methods import CollectionMethods
from ctxls.code.languages.ecmascript.module_resolution import find_module
from ctxls.code.languages.ecmascript.tsconfig_and_package_json import MANIFESTS
from ctxls.code.languages.language import Language

EXPORTS = "<export>."

GLOBALS = frozenset(
    "Array ArrayBuffer BigInt Boolean Buffer Date Error Intl JSON Map Math Number Object Promise Proxy Reflect "
    "RegExp Set String Symbol TypeError URL Uint8Array WeakMap WeakSet clearInterval clearTimeout console "
    "decodeURIComponent document encodeURIComponent isNaN navigator parseFloat parseInt process "
    "queueMicrotask require setInterval setTimeout structuredClone "
    "Blob File FormData Headers Request Response URLSearchParams".split()
)


_COLLECTIONS = CollectionMethods(
    element="at find findLast next pop shift",
    elements="concat filter reverse slice sort splice take toArray toReversed toSorted values",
    visiting="every findIndex flatMap forEach map some",
    reducing="reduce",
    scalar="indexOf join",
    value="get",
    values="values",
    keys="keys",
    pairs="entries",
)


def _describe(name: str, reader: str, *suffixes: str) -> Language:
    return Language(
        name,
        "ecmascript",
        suffixes,
        reader=f"{__name__}.imports_and_exports:{reader}",
        find_module=find_module,
        manifests=MANIFESTS,
        export_prefix=EXPORTS,
        whole_export=f"{EXPORTS}=",
        wildcard_skips=lambda name: name in ("default", "="),
        folder_module="index",
        builtins=GLOBALS,
        private_prefixes=("_", "#"),
        constructors=("constructor",),
        structural=True,
        function_members=True,
        collection_member=_COLLECTIONS.member,
        test_annotation_pattern=r"@[Tt]est\b",
        test_path_pattern=r"(^|/)test/.*\.[cm]?[jt]sx?$",
        generated_path_pattern=r"[.-]min\.js$",
        display_signature=lambda definition: definition.signature.removeprefix("export ").removesuffix(" =>"),
        library_path_pattern=r"node_modules(?:/@[^/]+)?",
    )


LANGUAGES = (
    _describe("typescript", "TypeScriptReader", ".ts", ".mts", ".cts"),
    _describe("tsx", "TsxReader", ".tsx"),
    _describe("javascript", "JavaScriptReader", ".js", ".jsx", ".mjs", ".cjs"),
)
