"""Java."""

from typing import TYPE_CHECKING

from ctxls.code.languages.language import Language

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader

JAVA_LANG = frozenset(
    "Object String StringBuilder StringBuffer CharSequence Boolean Byte Character Short Integer Long Float Double "
    "Number Math System Runtime Thread ThreadLocal Class ClassLoader Enum Throwable Error AssertionError Exception "
    "RuntimeException IllegalArgumentException IllegalStateException NullPointerException ClassCastException "
    "UnsupportedOperationException IndexOutOfBoundsException NumberFormatException Runnable".split()
)


def _reader() -> "type[Reader]":
    from ctxls.code.languages.java.declarations import JavaReader

    return JavaReader


# Kotlin's keys have their home here too, so these are the rules for its packages and extensions.
LANGUAGES = (
    Language(
        "java",
        "jvm",
        (".java",),
        _reader,
        call_operator="invoke",
        builtins=JAVA_LANG,
        implicit_self=True,
        open_namespaces=True,
        extensions=True,
    ),
)
