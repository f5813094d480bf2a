"""Which file an `import` means, without knowing `sys.path`."""

import posixpath
import sys

from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr
from ctxls.code.languages.language import ProjectLayout, closeness, folders_above

FIXTURES = "<conftest>"  # a specifier: the nearest conftest.py above the importer
_FORMS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


def find_module(layout: ProjectLayout, importer: str, specifier: str) -> str | Expr:
    if specifier == FIXTURES:
        candidates = (f"{folder}conftest.py" for folder in folders_above(importer))
        return next((path for path in candidates if path != importer and layout.exists(path)), UNKNOWN)
    name = specifier.lstrip(".")
    tail = name.replace(".", "/")
    if ups := len(specifier) - len(name):
        stem = posixpath.normpath(posixpath.join(posixpath.dirname(importer), "../" * (ups - 1), tail))
        return ("__init__.py" if stem == "." else _at(layout, stem)) or UNKNOWN
    first = name.partition(".")[0]
    roots = _roots(layout, importer, first)
    for root in roots:
        if found := _at(layout, root + tail):
            return found
    return UNKNOWN if roots else OUTSIDE


def find_submodule(layout: ProjectLayout, package: str, name: str) -> str | None:
    folder, file = posixpath.split(package)
    return _at(layout, posixpath.join(folder, name)) if file.startswith("__init__.") else None


def _at(layout: ProjectLayout, stem: str) -> str | None:
    """A folder without `__init__.py` is a namespace package: it answers as an empty one would."""
    for form in _FORMS:
        if layout.exists(stem + form):
            return stem + form
    return f"{stem}/__init__.py" if layout.has_folder(stem) else None


def _roots(layout: ProjectLayout, importer: str, first: str) -> list[str]:
    """The folders that may be on the path and hold `first`, the likeliest first. A package never is one."""
    above = list(folders_above(importer))
    standard = first in sys.stdlib_module_names
    near, far = set(), set()
    for form in _FORMS:
        for path in layout.ending(first + form):
            root = path[: -len(first + form)]
            if root and layout.exists(f"{root}__init__.py"):
                continue
            if root in above:
                if not standard or (root in (above[0], "") and path != importer):
                    near.add(root)
            elif not standard and ("/" in form or root.endswith(("src/", "lib/"))):
                far.add(root)
    roots = sorted(near, key=len, reverse=True) + sorted(
        far,
        key=lambda root: (-closeness(root, importer), len(root), root),
    )
    if roots or standard:
        return roots
    return [root for folder in above for root in (folder, f"{folder}src/") if _is_namespace(layout, root, first)]


def _is_namespace(layout: ProjectLayout, root: str, name: str) -> bool:
    return layout.has_folder(root + name) and not (root and layout.exists(f"{root}__init__.py"))
