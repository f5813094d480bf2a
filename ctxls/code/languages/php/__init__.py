"""PHP."""

from typing import TYPE_CHECKING

from ctxls.code.languages.common.include_paths import beside, nearest
from ctxls.code.languages.expressions import UNKNOWN, Expr
from ctxls.code.languages.language import Language, ProjectLayout

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader


def _reader() -> "type[Reader]":
    from ctxls.code.languages.php.declarations import PhpReader

    return PhpReader


def _find_included(layout: ProjectLayout, importer: str, specifier: str) -> str | Expr:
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
