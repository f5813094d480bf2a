"""Describes Java, and the rules that Kotlin shares with it."""

from ctxls.code.languages.common.collection_methods import CollectionMethods
from ctxls.code.languages.language import Language
from ctxls.code.languages.overloads import OverloadRules, conversion_table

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

_BOXED = "Comparable Serializable Constable ConstantDesc"
_NUMBER = f"Number {_BOXED}"
# Kotlin's `Int` and `Char` are here too, since each language calls the other.
_OVERLOADS = OverloadRules(
    conversion_table(
        boolean=f"Boolean {_BOXED}",
        char=f"Char int long float double Character {_BOXED}",
        byte=f"short int long float double Byte {_NUMBER}",
        short=f"int long float double Short {_NUMBER}",
        int=f"Int long float double Integer Long Short Byte {_NUMBER}",
        long=f"float double Long {_NUMBER}",
        float=f"double Float {_NUMBER}",
        double=f"Double {_NUMBER}",
        Boolean=f"{_BOXED} boolean",
        Character=f"Char {_BOXED} char int long float double",
        Char=f"char Character {_BOXED}",
        Byte=f"{_NUMBER} byte short int long float double",
        Short=f"{_NUMBER} short int long float double",
        Integer=f"Int {_NUMBER} int long float double",
        Int=f"int Integer {_NUMBER}",
        Long=f"{_NUMBER} long float double",
        Float=f"{_NUMBER} float double",
        Double=f"{_NUMBER} double",
        String=f"CharSequence {_BOXED}",
        StringBuilder="CharSequence Appendable Comparable Serializable",
        Class="Type AnnotatedElement GenericDeclaration TypeDescriptor Serializable Constable",
    ),
    never_null=frozenset("boolean char byte short int long float double".split()),
    top_types=frozenset({"Object"}),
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
    overloads=_OVERLOADS,
    nominal_type_pattern=r"(?!(Object|Any|Enum|Record|[A-Z]\d?)$)[A-Z]\w*",
    collection_member=_COLLECTIONS.member,
    test_annotation_pattern=r"@([\w.:]*[.:])?(\w*Test|Theory)\b",
    test_path_pattern=r"[a-z]Tests?\.(java|kt)$",
    package_root_pattern=r"(?:^|/)src/\w+/(?:java|kotlin)/",
)
