"""Kotlin. It shares its packages with Java."""

from typing import TYPE_CHECKING

from ctxls.code.languages.java import JAVA_LANG
from ctxls.code.languages.language import Language

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader

_STANDARD = frozenset(
    "Any Unit Int Char Array ByteArray IntArray Pair Triple Regex ArrayList HashMap HashSet LinkedHashMap "
    "LinkedHashSet listOf listOfNotNull setOf mapOf arrayOf sequenceOf mutableListOf mutableSetOf mutableMapOf "
    "emptyList emptySet emptyMap emptyArray buildList buildMap buildString lazy run with apply repeat runCatching "
    "synchronized require requireNotNull check checkNotNull error TODO print println minOf maxOf".split()
)


def _reader() -> "type[Reader]":
    from ctxls.code.languages.kotlin.declarations import KotlinReader

    return KotlinReader


LANGUAGES = (
    Language(
        "kotlin",
        "jvm",
        (".kt", ".kts"),
        _reader,
        call_operator="invoke",
        builtins=JAVA_LANG | _STANDARD,
        implicit_self=True,
        open_namespaces=True,
        extensions=True,
    ),
)
