"""Finds Swift's modules: the targets of a `Package.swift`. A file that is in none can see the whole workspace."""

import posixpath
import re
from collections.abc import Iterator

from ctxls.code.languages.expressions import OUTSIDE, SPACE, Expr
from ctxls.code.languages.language import ProjectLayout, folders_above

PACKAGE = "Package.swift"
OWN_TARGET = "."  # the specifier of the importer's own target
ANYWHERE = ""  # the specifier of the whole workspace, for a file in no target

_TARGET = re.compile(r"(.*/)?(Sources?|Tests)(/[^/]+)?(?=/)")


def module_keys(path: str) -> list[str]:
    """Return the key of the folder that is likeliest to be the file's module, then of those that it could be."""
    match = _TARGET.match(path)
    folder = match[0] if match else path.partition("/")[0] if "/" in path else ""
    return [f"/swift:{each}" for each in dict.fromkeys((folder, posixpath.dirname(folder), ""))]


def find_module(layout: ProjectLayout, importer: str, specifier: str) -> Expr:
    above = [f"{folder}{PACKAGE}" for folder in folders_above(importer)]
    if specifier in (OWN_TARGET, ANYWHERE):
        own = max((folder for _, folder in _targets(layout, above) if importer.startswith(folder)), default=None)
        if own is None:
            return OUTSIDE if specifier == OWN_TARGET else _module_in("")
        return _module_in(own) if specifier == OWN_TARGET else OUTSIDE
    packages = sorted(layout.files_ending_with(PACKAGE), key=lambda path: (path not in above, -len(path)))
    named = (folder for name, folder in _targets(layout, packages) if name == specifier)
    usual = (f"{path.removesuffix(PACKAGE)}Sources/{specifier}" for path in packages)  # a target may be computed
    found = next(named, None) or next((f"{folder}/" for folder in usual if layout.has_folder(folder)), None)
    return OUTSIDE if found is None else _module_in(found)


def _module_in(folder: str) -> Expr:
    return (SPACE, module_keys(folder)[0])


def _targets(layout: ProjectLayout, packages: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each target's name, and its folder with a slash at the end."""
    for package in packages:
        for name, path in (layout.manifest(package) or {}).items():
            for each in [path] if path else [f"{usual}/{name}" for usual in ("Sources", "Source", "Tests", "src")]:
                folder = posixpath.normpath(posixpath.join(posixpath.dirname(package), each))
                if folder == "." or layout.has_folder(folder):
                    yield name.replace("-", "_"), "" if folder == "." else f"{folder}/"
