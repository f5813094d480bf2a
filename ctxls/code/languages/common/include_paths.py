"""Which file is meant by a path that the language looks for along a search path that we do not know."""

import posixpath

from ctxls.code.languages.language import ProjectLayout, closeness


def beside(layout: ProjectLayout, importer: str, path: str) -> str | None:
    found = posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))
    return found if layout.exists(found) else None


def nearest(importer: str, candidates: list[str]) -> str | None:
    """The one that shares most folders with the importer, and of those the least deep. None if that is a tie."""
    ranked = sorted((-closeness(importer, path), path.count("/"), path) for path in candidates if path != importer)
    return ranked[0][2] if ranked and (len(ranked) == 1 or ranked[0][:2] != ranked[1][:2]) else None
