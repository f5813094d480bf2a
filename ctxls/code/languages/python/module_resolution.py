"""Finds the file that a Python `import` means, without knowing `sys.path`."""

import posixpath
import sys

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
    roots = _import_roots(layout, importer, first)
    files = filter(None, (_module_file(layout, root + tail) for root in roots))
    return next(files, UNKNOWN if roots else OUTSIDE)


def find_submodule(layout: ProjectLayout, package: str, name: str) -> str | None:
    folder, file = posixpath.split(package)
    return _module_file(layout, posixpath.join(folder, name)) if file.startswith("__init__.") else None


def _module_file(layout: ProjectLayout, stem: str) -> str | None:
    """Return the module's file. A folder without `__init__.py` is a namespace package, and acts as if it had one."""
    for ending in _ENDINGS:
        if layout.exists(stem + ending):
            return stem + ending
    return f"{stem}/__init__.py" if layout.has_folder(stem) else None


def _import_roots(layout: ProjectLayout, importer: str, first: str) -> list[str]:
    """Return the folders that may be on `sys.path` and hold `first`, the likeliest first. No package is one."""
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
    roots = sorted(near, key=len, reverse=True)
    roots += sorted(far, key=lambda root: (-shared_path_depth(root, importer), len(root), root))
    if roots or standard:
        return roots
    return [root for folder in above for root in (folder, f"{folder}src/") if _is_namespace(layout, root, first)]


def _is_namespace(layout: ProjectLayout, root: str, name: str) -> bool:
    return layout.has_folder(root + name) and not (root and layout.exists(f"{root}__init__.py"))
