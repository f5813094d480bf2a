"""PHP."""

from typing import TYPE_CHECKING

from ctxls.syntax.expressions import UNKNOWN, Expr
from ctxls.syntax.includes import beside, nearest
from ctxls.syntax.language import Language, Layout

if TYPE_CHECKING:
    from ctxls.syntax.reader import Reader


def _reader() -> "type[Reader]":
    from ctxls.syntax.php.statements import PhpReader

    return PhpReader


def _find_included(layout: Layout, importer: str, specifier: str) -> str | Expr:
    return beside(layout, importer, specifier) or nearest(importer, layout.ending(specifier)) or UNKNOWN


LANGUAGES = (
    Language(
        "php",
        "php",
        (".php", ".phtml"),
        _reader,
        _find_included,
        constructors=("__construct",),
        call_operator="__invoke",
    ),
)
