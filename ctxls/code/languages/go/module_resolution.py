"""Finds the folder that a Go import path means, by the workspace's `go.mod` files."""

import posixpath
import re

from ctxls.code.languages.expressions import OUTSIDE, SPACE, UNKNOWN, Expr
from ctxls.code.languages.language import ProjectLayout, folders_above

_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)
_REPLACED = re.compile(r'^[ \t]*(?:replace[ \t]+)?"?([^\s"/][^\s"]*)"?[ \t]+(?:v\S+[ \t]+)?=>[ \t]*"?(\.[^\s"]*)', re.M)
_NOT_THE_NAME = re.compile(r"^go-|[-.]go$|\.v\d+$")


def package_key(folder: str, name: str = "") -> str:
    """Return a package's key. A program or an external test gets its own, as it cannot be imported."""
    unimportable = name == "main" or name.endswith("_test")
    return f"/go:{folder}@{name}" if unimportable else f"/go:{folder}"


def usual_name(import_path: str) -> str:
    """Return what the package at that path is called by convention."""
    return _NOT_THE_NAME.sub("", posixpath.basename(re.sub(r"/v([2-9]|\d\d+)$", "", import_path)))


def read_manifest(text: str) -> dict[str, str]:
    """Return the module paths that a `go.mod` declares or replaces, each with its folder relative to the file."""
    return dict(_REPLACED.findall(text)) | dict.fromkeys(_MODULE.findall(text), ".")


def find_module(layout: ProjectLayout, importer: str, specifier: str) -> Expr:
    above = [f"{folder}go.mod" for folder in folders_above(importer)]
    manifests = sorted(layout.files_ending_with("go.mod"), key=lambda path: (path not in above, -len(path)))
    claims = [
        (module, posixpath.join(posixpath.dirname(path), folder))
        for path in manifests
        for module, folder in (layout.manifest(path) or {}).items()
        if f"{specifier}/".startswith(f"{module}/")
    ]
    if claims:
        module, folder = max(claims, key=lambda claim: len(claim[0]))
        folder = posixpath.normpath(folder + specifier[len(module) :])
        return OUTSIDE if folder.startswith("..") else (SPACE, package_key("" if folder == "." else folder))
    if any(path in above for path in manifests):
        return OUTSIDE
    # With no manifest, any path but the standard library's may be the project's own.
    own = "." in specifier.partition("/")[0] or layout.has_folder(specifier.partition("/")[2] or specifier)
    return UNKNOWN if own else OUTSIDE
