"""Describes Java, and the rules that Kotlin shares with it."""

from ctxls.code.languages.common.collection_methods import CollectionMethods
from ctxls.code.languages.language import Language

_JAVA_LANG = frozenset(
    "Object String StringBuilder StringBuffer CharSequence Boolean Byte Character Short Integer Long Float Double "
    "Number Math System Runtime Thread ThreadLocal Class ClassLoader Enum Throwable Error AssertionError Exception "
    "RuntimeException IllegalArgumentException IllegalStateException NullPointerException ClassCastException "
    "UnsupportedOperationException IndexOutOfBoundsException NumberFormatException Runnable".split()
)

# A collection that a Java file declares may be used in Kotlin, and the reverse. So these are the names of both.
_COLLECTIONS = CollectionMethods(
    element="findAny findFirst get getFirst getLast max min next orElse orElseGet orElseThrow peek poll pop "
    "removeFirst removeLast elementAt find findLast first firstOrNull getOrNull last lastOrNull single",
    elements="clone collect distinct filter iterator limit reverse reversed skip sort sorted stream toArray toList "
    "asSequence filterNot slice sortedBy take toMutableList toSet",
    visiting="allMatch anyMatch count flatMap forEach ifPresent map mapToInt removeIf "
    "all any associateBy groupBy mapNotNull none sum sumOf",
    reducing="reduce",
    scalar="indexOf",
    value="computeIfAbsent get getOrDefault remove getOrElse getOrPut getValue",
    values="values",
    keys="keySet keys",
    pairs="entries",
    copy="clone",
)

JAVA = Language(
    "java",
    (".java",),
    reader=f"{__name__}.declarations:JavaReader",
    family="jvm",
    builtins=_JAVA_LANG,
    implicit_self=True,
    open_namespaces=True,
    call_operator="invoke",
    extensions=True,
    collection_member=_COLLECTIONS.member,
    test_annotation_pattern=r"@([\w.:]*[.:])?(\w*Test|Theory)\b",
    test_path_pattern=r"[a-z]Tests?\.(java|kt)$",
    package_root_pattern=r"(?:^|/)src/\w+/(?:java|kotlin)/",
)
