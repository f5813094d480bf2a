"""Finds the file that an import means, by relative paths, `tsconfig` paths, a workspace's packages and aliases."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ctxls.code.languages.ecmascript.bundler_aliases import alias_tables, apply_aliases
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr
from ctxls.code.languages.language import ProjectLayout, folders_above

DECLARATIONS = "<declarations>"  # the specifier of the `.d.ts` file beside the importer
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue")
_COMPONENT_SUFFIXES = (".vue", ".svelte", ".astro")
_SOURCE_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILD_FOLDER = re.compile(r"^(\./)?(dist|lib|build|out)(/(esm|cjs|es|types|src))*/")
_DEEPEST_EXTENDS = 8
_PROVIDED = re.compile(r"[a-z]+:|\$(app|env)/")  # as in `node:fs`, a URL, and SvelteKit's own modules
_NODE_MODULES = frozenset(
    "assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel "
    "dns dns/promises domain events fs fs/promises http http2 https inspector module net os path path/posix path/win32 "
    "perf_hooks process punycode querystring readline readline/promises repl stream stream/consumers stream/promises "
    "stream/web string_decoder timers timers/promises tls tty url util util/types v8 vm worker_threads zlib".split()
)


def find_module(layout: ProjectLayout, importer: str, specifier: str) -> str | Expr:
    if specifier == DECLARATIONS:
        beside = _SOURCE_SUFFIX.sub(".d.ts", importer)
        return beside if beside != importer and layout.exists(beside) else UNKNOWN
    specifier = specifier.partition("?")[0]
    if specifier.startswith("."):
        folder = posixpath.dirname(importer)
        return _module_file(layout, folder, specifier) or _entry_point(layout, folder, specifier) or UNKNOWN
    claimed = False
    for folder, target, certain in _candidates(layout, importer, specifier):
        if found := _module_file(layout, folder, target):
            return found
        claimed |= certain
    packages = {folder: layout.manifest(f"{folder}package.json") for folder in folders_above(importer)}
    if not claimed and _is_known_package(specifier, filter(None, packages.values())):
        return OUTSIDE
    for root, package in packages.items():
        for folder, aliases in alias_tables(layout, root, package) if package or not root else ():
            for target in apply_aliases(aliases, specifier):
                if found := _module_file(layout, folder, target):
                    return found
    return UNKNOWN  # it may be an alias that only running a config would tell


def _package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def _is_known_package(specifier: str, packages: Iterable[dict[str, Any]]) -> bool:
    """Say whether the runtime provides the module, or one of these `package.json` files depends on it."""
    name = _package_name(specifier)
    if specifier in _NODE_MODULES or _PROVIDED.match(specifier):
        return True
    return any(name in package["dependencies"] for package in packages)


def _module_file(layout: ProjectLayout, folder: str, target: str) -> str | None:
    path = posixpath.normpath(posixpath.join(folder, target))
    stem = _SOURCE_SUFFIX.sub("", path)  # TypeScript imports `a.ts` as `a.js`
    if (stem != path or path.endswith(_COMPONENT_SUFFIXES)) and layout.exists(path):
        return path
    index = "index" if path == "." else f"{path}/index"
    return next((base + end for base in (stem, index) for end in _SUFFIXES if layout.exists(base + end)), None)


def _entry_point(layout: ProjectLayout, folder: str, target: str) -> str | None:
    """Return the main file of a package that is imported by its folder."""
    root = posixpath.normpath(posixpath.join(folder, target))
    package = layout.manifest(posixpath.normpath(f"{root}/package.json"))
    entries = _with_source_paths(package["exports"]["."]) if package else []
    entries.sort(key=lambda each: each.endswith(".d.ts"))
    return next(filter(None, (_module_file(layout, root, each) for each in entries)), None)


def _candidates(layout: ProjectLayout, importer: str, specifier: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each place to try: a folder, a path from it, and whether the specifier is then surely the project's."""
    above = list(folders_above(importer))
    for config in (f"{folder}{name}config.json" for folder in above for name in ("ts", "js")):
        for base, paths in _path_settings(layout, config):
            yield from ((base, target, "*" not in paths) for target in _apply_patterns(paths, specifier))
            if not paths:
                yield base, specifier, False
    if specifier.startswith("#"):
        for folder in above:
            imports = (layout.manifest(f"{folder}package.json") or {}).get("imports", {})
            yield from ((folder, target, True) for target in _with_source_paths(_apply_patterns(imports, specifier)))
        return
    name = _package_name(specifier)
    subpath = "." + specifier[len(name) :]
    for path in sorted(layout.files_ending_with("package.json"), key=len):
        package = layout.manifest(path)
        if package and package["name"] == name:
            targets = [*_with_source_paths(_apply_patterns(package["exports"], subpath)), f"src/{subpath}", subpath]
            yield from ((posixpath.dirname(path), target, True) for target in targets)


def _with_source_paths(targets: list[str]) -> list[str]:
    """Put each target's likely source before it, as a package points at its build, which usually mirrors `src/`."""
    return [each for target in targets for each in (_BUILD_FOLDER.sub("src/", target), target)]


def _apply_patterns(patterns: dict[str, list[str]], specifier: str) -> list[str]:
    if specifier in patterns:
        return patterns[specifier]
    for pattern in sorted(patterns, key=lambda each: -each.find("*")):
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            middle = specifier[len(before) : len(specifier) - len(after)]
            return [target.replace("*", middle) for target in patterns[pattern]]
    return []


def _path_settings(layout: ProjectLayout, config: str) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Yield the base folder and `paths` of a config, then of those that it refers to. `baseUrl` has empty paths."""
    references = (layout.manifest(config) or {}).get("references", [])
    for each in (config, *(_config_path(config, reference) for reference in references)):
        settings = _inherited_settings(layout, each, _DEEPEST_EXTENDS)
        if "paths" in settings:
            yield settings.get("base", settings["folder"]), settings["paths"]
        if "base" in settings:
            yield settings["base"], {}


def _inherited_settings(layout: ProjectLayout, path: str, depth: int) -> dict[str, Any]:
    config = layout.manifest(path)
    settings: dict[str, Any] = {}
    if not config or "extends" not in config or not depth:
        return settings
    for parent in config["extends"][:2]:
        settings |= _inherited_settings(layout, _config_path(path, parent), depth - 1)
    folder = posixpath.dirname(path)
    if config["base"] is not None:
        settings["base"] = posixpath.join(folder, config["base"])
    if config["paths"] is not None:
        settings |= {"paths": config["paths"], "folder": folder}
    return settings


def _config_path(config: str, reference: str) -> str:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(config), reference))
    if path.endswith(".json"):
        return path
    return f"{path}.json" if "config" in posixpath.basename(path) else f"{path}/tsconfig.json"
