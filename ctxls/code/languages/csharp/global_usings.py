"""Finds the usings that hold for a whole C# project: `global using` in its code, and `<Using>` in its build files."""

import posixpath
import re

from ctxls.code.languages.expressions import ALL, DEF, RECORD, SPACE, Expr, chain_attributes
from ctxls.code.languages.language import ProjectLayout, folders_above

ROOT = "/cs:"

_SHARED_SETTINGS = "Directory.Build.props"
_USING = re.compile(r"<Using\s([^<>]*)>")
_ATTRIBUTE = re.compile(r'\b(Include|Alias)\s*=\s*"([\w.]+)"')


def _read_usings(text: str) -> list[tuple[str, str]]:
    """Return each name that a build file imports, with its alias if it has one."""
    found = (dict(_ATTRIBUTE.findall(attributes)) for attributes in _USING.findall(text))
    return [(each["Include"], each.get("Alias", "")) for each in found if "Include" in each]


MANIFESTS = {"*.csproj": _read_usings, _SHARED_SETTINGS: _read_usings}


def global_key(path: str) -> str:
    """Return the key of a file's global usings. They hold in its folder and below, which is usually the project."""
    return _folder_key(f"/{next(folders_above(path))}".removesuffix("/Properties/").strip("/"))


def _folder_key(folder: str) -> str:
    return f"{ROOT}<usings>{folder}"


def find_module(layout: ProjectLayout, importer: str, specifier: str) -> Expr:
    """Return C#'s only module, whose members are what the importer's project makes visible in all its files."""
    places: list[Expr] = []
    for folder in folders_above(importer):
        places.append((DEF, _folder_key(folder[:-1])))
        for manifest in (f"{posixpath.basename(folder[:-1])}.csproj", _SHARED_SETTINGS):
            for name, alias in layout.manifest(folder + manifest) or ():
                target = chain_attributes((SPACE, ROOT), name.split("."))
                places.append((RECORD, (alias, target)) if alias else target)
    return (ALL, *places)
