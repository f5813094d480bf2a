"""Finds the file that a Python `import` means, without knowing `sys.path`."""

import posixpath
import sys
from collections.abc import Iterator

from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr
from ctxls.code.languages.language import ProjectLayout, folders_above, shared_path_depth

FIXTURES = "<conftest>"  # the specifier of the nearest conftest.py above the importer
_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


def find_module(layout: ProjectLayout, importer: str, specifier: str) -> str | Expr:
    if specifier == FIXTURES:
        candidates = (f"{folder}conftest.py" for folder in folders_above(importer))
        return next((path for path in candidates if path != importer and layout.exists(path)), UNKNOWN)
    name = specifier.lstrip(".")
    tail = name.replace(".", "/")
    if dots := len(specifier) - len(name):
        stem = posixpath.normpath(posixpath.join(posixpath.dirname(importer), "../" * (dots - 1), tail))
        return ("__init__.py" if stem == "." else _module_file(layout, stem)) or UNKNOWN
    first = name.partition(".")[0]
    missing = OUTSIDE
    for root in _import_roots(layout, importer, first):
        if file := _module_file(layout, root + tail):
            return file
        missing = UNKNOWN
    return missing


def find_submodule(layout: ProjectLayout, package: str, name: str) -> str | None:
    folder, file = posixpath.split(package)
    return _module_file(layout, posixpath.join(folder, name)) if file.startswith("__init__.") else None


def _module_file(layout: ProjectLayout, stem: str) -> str | None:
    """Return the module's file. A folder without `__init__.py` is a namespace package, and acts as if it had one."""
    for ending in _ENDINGS:
        if layout.exists(stem + ending):
            return stem + ending
    return f"{stem}/__init__.py" if layout.has_folder(stem) else None


def _import_roots(layout: ProjectLayout, importer: str, first: str) -> Iterator[str]:
    """Yield the folders that may be on `sys.path` and hold `first`, the likeliest first. No package is one."""
    above = list(folders_above(importer))
    standard = first in sys.stdlib_module_names
    near, far = set(), set()
    for ending in _ENDINGS:
        for path in layout.files_ending_with(first + ending):
            root = path[: -len(first + ending)]
            if root and layout.exists(f"{root}__init__.py"):
                continue
            if root in above:
                if not standard or (root in (above[0], "") and path != importer):
                    near.add(root)
            elif not standard and ("/" in ending or root.endswith(("src/", "lib/"))):
                far.add(root)
    yield from sorted(near, key=len, reverse=True)
    yield from sorted(far, key=lambda root: (-shared_path_depth(root, importer), len(root), root))
    if not standard:  # A namespace package may hold a module of its own name, which the search above takes for it.
        roots = (root for folder in above for root in (folder, f"{folder}src/"))
        yield from (root for root in roots if _is_namespace(layout, root, first))


def _is_namespace(layout: ProjectLayout, root: str, name: str) -> bool:
    return layout.has_folder(root + name) and not (root and layout.exists(f"{root}__init__.py"))
