"""Guesses which file an include means, where the language searches a list of folders that ctxls does not know."""

import posixpath

from ctxls.code.languages.expressions import UNKNOWN, Expr
from ctxls.code.languages.language import ProjectLayout, shared_path_depth


def file_beside(layout: ProjectLayout, importer: str, path: str) -> str | None:
    """Return the file at `path` from the importer's own folder, if it exists."""
    found = posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))
    return found if layout.exists(found) else None


def find_included(layout: ProjectLayout, importer: str, path: str) -> str | Expr:
    return file_beside(layout, importer, path) or nearest_file(importer, layout.files_ending_with(path)) or UNKNOWN


def nearest_file(importer: str, candidates: list[str]) -> str | None:
    """Return the candidate that shares most folders with the importer, then the shallowest. A tie gives None."""
    others = (path for path in candidates if path != importer)
    ranked = sorted((-shared_path_depth(importer, path), path.count("/"), path) for path in others)
    return ranked[0][2] if ranked and (len(ranked) == 1 or ranked[0][:2] != ranked[1][:2]) else None
