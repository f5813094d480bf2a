"""Describes TypeScript, TSX and JavaScript, and the components of Vue, Svelte and Astro."""

from dataclasses import replace

from ctxls.code.languages.common.collection_methods import USUAL_NAMES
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
RUNES = frozenset("$state $derived $effect $props $bindable $inspect $host".split())
_VUE_MACROS = frozenset(
    "defineEmits defineExpose defineModel defineOptions defineProps defineSlots withDefaults $emit".split()
)

_COLLECTIONS = USUAL_NAMES._replace(
    element="at find findLast next pop shift",
    elements="concat filter reverse slice sort splice take toArray toReversed toSorted values",
    visiting="every findIndex flatMap forEach map some",
    scalar="indexOf join",
    value="get",
    pairs="entries",
)

_READERS = f"{__name__}.imports_and_exports"
TYPESCRIPT = Language(
    "typescript",
    (".ts", ".mts", ".cts"),
    reader=f"{_READERS}:TypeScriptReader",
    family="ecmascript",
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
    nominal_type_pattern=r"Date|RegExp|URL|URLSearchParams|Buffer|\w+\dArray|(HTML\w*)?Element|Document|AbortController",
    collection_member=_COLLECTIONS.member,
    test_annotation_pattern=r"@[Tt]est\b",
    test_path_pattern=r"(^|/)test/.*\.[cm]?[jt]sx?$",
    generated_path_pattern=r"[.-]min\.js$",
    display_signature=lambda definition: definition.signature.removeprefix("export ").removesuffix(" =>"),
    library_path_pattern=r"node_modules(?:/@[^/]+)?",
)
TSX = replace(TYPESCRIPT, name="tsx", suffixes=(".tsx",), reader=f"{_READERS}:TsxReader")
JAVASCRIPT = replace(
    TYPESCRIPT, name="javascript", suffixes=(".js", ".jsx", ".mjs", ".cjs"), reader=f"{_READERS}:JavaScriptReader"
)

VUE = replace(
    TYPESCRIPT,
    name="vue",
    suffixes=(".vue",),
    reader=f"{__name__}.components:VueReader",
    builtins=GLOBALS | _VUE_MACROS,
)
SVELTE = replace(
    TYPESCRIPT,
    name="svelte",
    suffixes=(".svelte",),
    reader=f"{__name__}.components:SvelteReader",
    builtins=GLOBALS | RUNES,
)
ASTRO = replace(TYPESCRIPT, name="astro", suffixes=(".astro",), reader=f"{__name__}.components:AstroReader")
