"""Describes Kotlin. It shares its packages with Java, so its shared keys are resolved by Java's rules."""

from dataclasses import replace

from ctxls.code.languages.java import JAVA

_STANDARD = frozenset(
    "Any Unit Int Char Array ByteArray IntArray Pair Triple Regex ArrayList HashMap HashSet LinkedHashMap "
    "LinkedHashSet listOf listOfNotNull setOf mapOf arrayOf sequenceOf mutableListOf mutableSetOf mutableMapOf "
    "emptyList emptySet emptyMap emptyArray buildList buildMap buildString lazy run with apply repeat runCatching "
    "synchronized require requireNotNull check checkNotNull error TODO print println minOf maxOf".split()
)

KOTLIN = replace(
    JAVA,
    name="kotlin",
    suffixes=(".kt", ".kts"),
    reader=f"{__name__}.declarations:KotlinReader",
    builtins=JAVA.builtins | _STANDARD,
)
