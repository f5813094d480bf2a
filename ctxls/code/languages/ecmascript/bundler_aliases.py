"""Finds the import aliases that a bundler's config declares. A config is only read, and never run."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ctxls.code.languages.language import ProjectLayout

if TYPE_CHECKING:
    from tree_sitter import Node

Aliases = dict[str, list[str]]  # by an alias, the paths that it may stand for

_TOOLS = "vite vitest webpack rspack rsbuild rollup vue nuxt svelte astro next craco babel jest".split()
_STEMS = (
    *(f"{tool}.config" for tool in _TOOLS),
    *("webpack.common", "webpack.base", "config/webpack.config", "build/webpack.base.conf"),
)
_CONFIGS = tuple(stem + suffix for stem in _STEMS for suffix in (".js", ".ts", ".mjs", ".mts", ".cjs"))
_CONFIG_NAMES = frozenset(map(posixpath.basename, _CONFIGS))
# By a dependency, the aliases that it gives a project without being told.
_CONVENTIONS: dict[str, Aliases] = {
    "@sveltejs/kit": {"$lib": ["src/lib"]},
    "@vue/cli-service": {"@": ["src"]},
    "nuxt": {"@": ["app", "."], "~": ["app", "."], "@@": ["."], "~~": ["."]},
}
_TABLES = ("alias", "moduleNameMapper")
_REGEX_MARKS = re.compile(r"^\^|\\|\(\.[*+]\)\$?$")
_DEEPEST_PATH = 8


def is_bundler_config(path: str) -> bool:
    return posixpath.basename(path) in _CONFIG_NAMES


def alias_tables(layout: ProjectLayout, root: str, package: dict[str, Any] | None) -> Iterator[tuple[str, Aliases]]:
    """Yield the aliases of the package in the folder `root`, each table with a folder that its paths may start at."""
    for config in (root + name for name in _CONFIGS if layout.exists(root + name)):
        for folder in dict.fromkeys((posixpath.dirname(config), root.rstrip("/"))):
            yield folder, layout.manifest(config) or {}
    if package:
        yield root, package["aliases"]
        yield from ((root, aliases) for name, aliases in _CONVENTIONS.items() if name in package["dependencies"])


def apply_aliases(aliases: Aliases, specifier: str) -> list[str]:
    """Return the paths that the first alias to match makes of the specifier. A final `$` asks for an exact match."""
    for alias, targets in aliases.items():
        if specifier == alias.removesuffix("$") or f"{specifier}/".startswith(f"{alias}/"):
            return [target + specifier[len(alias) :] for target in targets]
    return []


def read_aliases(root: "Node") -> Aliases:
    """Return the aliases in a config's syntax tree."""
    nodes = list(_descendants(root))
    constants = {_field_text(each, "name"): each for each in nodes if each.type == "variable_declarator"}
    aliases: Aliases = {}
    for name, target in (entry for node in nodes for entry in _entries(node)):
        alias = _REGEX_MARKS.sub("", name).removesuffix("/*").rstrip("/")
        options = target.named_children if target.type == "array" else [target]
        paths = ["/".join(_path_parts(each, constants, _DEEPEST_PATH)) for each in options]
        for path in filter(None, paths):
            path = path.replace("<rootDir>", ".").removesuffix("$1").removesuffix("/*")
            aliases.setdefault(alias, []).append(posixpath.normpath(f"./{path}"))
    return aliases


def _entries(node: "Node") -> Iterator[tuple[str, "Node"]]:
    """Yield the aliases that this node declares, each with the expression of its path."""
    if node.type == "call_expression":  # config.resolve.alias.set("@", path)
        callee, arguments = _field_text(node, "function"), node.child_by_field_name("arguments")
        if callee.endswith(".set") and ".alias" in callee and arguments and arguments.named_child_count == 2:
            yield _unquoted(arguments.named_children[0]), arguments.named_children[1]
        return
    name = next(filter(None, map(node.child_by_field_name, ("key", "name", "left"))), None)
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    if name is None or value is None:
        return
    if _unquoted(name).rpartition(".")[2] in _TABLES:
        yield from _pairs(value).items()
        for fields in map(_pairs, value.named_children if value.type == "array" else ()):
            if "find" in fields and "replacement" in fields:
                yield _unquoted(fields["find"]), fields["replacement"]
    elif _field_text(name, "object").endswith(".alias"):  # config.resolve.alias["@"] = path
        yield _unquoted(name.named_children[-1]), value


def _pairs(literal: "Node") -> dict[str, "Node"]:
    pairs = (each for each in literal.named_children if each.type == "pair")
    return {_unquoted(each.named_children[0]): each.named_children[-1] for each in pairs}


def _path_parts(node: "Node", constants: dict[str, "Node"], depth: int) -> Iterator[str]:
    """Yield the strings that an expression such as `path.resolve(__dirname, "src")` joins."""
    if node.type == "string_fragment":
        yield _text(node)
    elif node.type == "identifier" and _text(node) == "__dirname":
        yield "."
    elif node.type == "identifier" and depth and _text(node) in constants:
        yield from _path_parts(constants[_text(node)].named_children[-1], constants, depth - 1)
    elif depth and node.type != "ternary_expression":
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        for child in node.named_children:
            if child != callee:
                yield from _path_parts(child, constants, depth - 1)


def _descendants(root: "Node") -> Iterator["Node"]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _text(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _field_text(node: "Node", field: str) -> str:
    return _text(node.child_by_field_name(field))


def _unquoted(node: "Node") -> str:
    if node.type == "regex":
        return _field_text(node, "pattern")
    return _text(node).strip("'\"`")
