"""Finds Rust's modules and crates. A specifier is `crate`, a crate's name, or `/` and the path that a `mod` names."""

import posixpath
import re
import tomllib
from typing import Any

from ctxls.code.languages.expressions import ATTR, OUTSIDE, SPACE, UNKNOWN, Expr
from ctxls.code.languages.language import ProjectLayout, folders_above

MODULE_MARK = ":"  # goes before a module's name in a key, as a type or a function may have the same name

_OWNS_FOLDER = re.compile(r"(^|/)(lib|main|mod|build|(tests|examples|benches|bin)/[^/]+)\.rs$")
_TARGET_FOLDER = re.compile(r"(.*/|)(src|tests|examples|benches)/")
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")


def module_key(path: str) -> str:
    return f"/rs:{path[:-3]}"


def macros_key(path: str) -> str:
    """Return the key under which a package's macros are all kept, as `macro_rules` are not scoped by module."""
    match = _TARGET_FOLDER.match(path)
    return f"/rs:{match[1] if match else next(folders_above(path))}<macros>"


def children_folder(path: str) -> str:
    return posixpath.dirname(path) if _OWNS_FOLDER.search(path) else path[:-3]


def parent_key(path: str) -> str:
    """Return the key that stands for the modules that declare this file with `mod`."""
    return f"/rs:<parent>{path.removesuffix('.rs').removesuffix('/mod')}"


def _tables(holder: object, *names: str) -> list[dict[str, Any]]:
    values = [holder.get(name) for name in names] if isinstance(holder, dict) else []
    flat = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return [each for each in flat if isinstance(each, dict)]


def read_manifest(text: str) -> dict[str, Any]:
    cargo = tomllib.loads(text)
    platforms = [each for table in _tables(cargo, "target") for each in table.values()]
    dependencies: dict[str, tuple[str, str]] = {}  # each one's package, and its folder if it has one
    for holder in (*_tables(cargo, "workspace"), cargo, *platforms):
        for name, entry in (item for table in _tables(holder, *_DEPENDENCIES) for item in table.items()):
            details = entry if isinstance(entry, dict) else {}
            if not details.get("workspace"):
                dependencies[name.replace("-", "_")] = (str(details.get("package", name)), str(details.get("path", "")))
    names = [str(each["name"]) for each in _tables(cargo, "lib", "package") if "name" in each]
    patches = (each for table in _tables(cargo, "patch") for each in _tables(table, *table))
    patched = [name for table in patches for name in table if any("path" in each for each in _tables(table, name))]
    return {
        "name": names[0].replace("-", "_") if names else "",
        "library": next((str(each["path"]) for each in _tables(cargo, "lib") if "path" in each), "src/lib.rs"),
        "programs": [str(each["path"]) for each in _tables(cargo, "bin", "test", "example", "bench") if "path" in each],
        "dependencies": dependencies,
        "patched": patched,
    }


def find_module(layout: ProjectLayout, importer: str, specifier: str) -> Expr:
    if specifier.startswith("/"):
        # A crate's root keeps its modules beside it, whatever it is called, so the folder above is tried too.
        folder, name = posixpath.split(specifier[1:])
        stems = (specifier[1:], posixpath.join(posixpath.dirname(folder), name))
        return _first_existing(layout, [stem + ending for stem in stems for ending in (".rs", "/mod.rs")]) or UNKNOWN
    manifests = [(folder, cargo) for folder in folders_above(importer) if (cargo := _manifest_in(layout, folder))]
    if specifier == "crate":
        targets = [_join(at, path) for at, cargo in manifests for path in (cargo["library"], *cargo["programs"])]
        usual = [f"{folder}{name}.rs" for folder in folders_above(importer) for name in ("lib", "main")]
        near = [path for path in targets if importer.startswith(posixpath.dirname(path))]
        is_root = importer in targets or (_OWNS_FOLDER.search(importer) and not importer.endswith("mod.rs"))
        return (None if is_root else _first_existing(layout, near + usual)) or (SPACE, module_key(importer))
    return _find_crate(layout, manifests, specifier)


def _find_crate(layout: ProjectLayout, manifests: list[tuple[str, Any]], name: str) -> Expr:
    for folder, cargo in manifests:
        if name in cargo["dependencies"]:
            package, path = cargo["dependencies"][name]
            if path:
                return _library_root(layout, _join(folder, path, "")) or OUTSIDE
            if not any(package in other["patched"] for _, other in manifests):
                return OUTSIDE
            name = package.replace("-", "_")
            break
    anywhere = [path.removesuffix("Cargo.toml") for path in layout.files_ending_with("Cargo.toml")]
    for folder in [folder for folder, _ in manifests] + anywhere:
        if (cargo := _manifest_in(layout, folder)) and cargo["name"] == name:
            return _library_root(layout, folder) or UNKNOWN
    # In the 2015 edition, a path starts at the crate's root.
    root = _library_root(layout, manifests[0][0]) if manifests else None
    return (ATTR, root, MODULE_MARK + name) if root else UNKNOWN


def _manifest_in(layout: ProjectLayout, folder: str) -> Any:
    return layout.manifest(f"{folder}Cargo.toml")


def _library_root(layout: ProjectLayout, folder: str) -> Expr | None:
    cargo = _manifest_in(layout, folder)
    return _first_existing(layout, [_join(folder, cargo["library"])]) if cargo else None


def _join(folder: str, path: str, *last: str) -> str:
    return posixpath.join(posixpath.normpath(posixpath.join(folder, path)), *last).removeprefix("./")


def _first_existing(layout: ProjectLayout, paths: list[str]) -> Expr | None:
    return next(((SPACE, module_key(path)) for path in paths if layout.exists(path)), None)
