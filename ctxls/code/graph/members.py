"""Finds the members of a type that stand outside its definition, in the same file or in others."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from ctxls.code.files.file_roles import Role
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.languages import rules_for
from ctxls.code.languages.facts import (
    ANNOTATES,
    BODY,
    CLASS_SIDE,
    CLASSES,
    EXTENSION,
    FUNCTIONS,
    SHARED,
    SIGNATURES,
    extension_key,
)

_MAX_FILES_WITH_EXTENSIONS = 200
_TYPES = CLASSES | {"type"}


class OutsideMembers(NamedTuple):
    symbols: list[Symbol]  # those in the type's own file first, then by file and line
    is_complete: bool


def find_outside_members(graph: Graph, owner: Symbol) -> OutsideMembers:
    """Return the methods declared apart from a type, the bodies of those declared in it, and what extensions add."""
    rules, own = rules_for(owner.path), owner.definition
    found: list[Symbol] = []
    is_complete = True
    if own.kind in FUNCTIONS and rules.function_members:
        found += (each for each in _members_in(graph, owner.path, own.key) if each.definition.kind == "method")
    elif own.kind in _TYPES:
        paths = {owner.path, *(each.path for each in graph.definitions_of(owner.target))}
        if rules.structural and own.key.startswith(SHARED):
            paths.update(_neighbours_with_methods(graph, owner))
        found += (each for path in paths for each in _members_in(graph, path, own.key))
        if rules.loose_bodies:
            found += [body for each in found for body in _bodies_of(graph, each)]
        if rules.extensions:
            mentions = _lines_naming(graph, owner)
            found += _members_of_blocks(graph, owner, mentions)
            for path in list(mentions)[:_MAX_FILES_WITH_EXTENSIONS]:
                found += _extension_functions(graph, owner, path, mentions[path])
            is_complete = len(mentions) <= _MAX_FILES_WITH_EXTENSIONS
    outside = {each for each in found if each.path != owner.path or not own.start <= each.definition.line <= own.end}
    ordered = sorted(outside, key=lambda each: (each.path != owner.path, each.path, each.definition.start, each))
    return OutsideMembers(ordered, is_complete)


def _members_in(graph: Graph, path: str, key: str) -> Iterator[Symbol]:
    for each in graph.definitions(path):
        if each.key.rpartition(".")[0].removesuffix(CLASS_SIDE) == key and each.kind != EXTENSION:
            yield Symbol(path, each)


def _neighbours_with_methods(graph: Graph, owner: Symbol) -> Iterator[str]:
    """Yield the files of the type's folder that declare a method of it."""
    folder = posixpath.dirname(owner.path)
    for file in graph.files(f"{folder}/" if folder else ""):
        if posixpath.dirname(file.path) == folder and graph.meaning(file.path, SIGNATURES + owner.definition.key):
            yield file.path


def _bodies_of(graph: Graph, declared: Symbol) -> Iterator[Symbol]:
    """Yield a member's other definitions, with those that could not tell their own namespace."""
    definition = declared.definition
    if definition.has_body:
        return
    yield from graph.definitions_of(declared.target)
    for path, at, qualname in graph.definitions_named(definition.name):
        is_qualified_alike = qualname.split(".")[-2:] == definition.qualname.split(".")[-2:]
        alias = graph.meaning(path, definition.key + BODY) if is_qualified_alike else ()
        if alias and (body := graph.symbol(path, at)).definition.key == alias[1]:
            yield body


def _lines_naming(graph: Graph, owner: Symbol) -> dict[str, set[int]]:
    """Return the lines outside tests that name the type as a type, by file."""
    lines: dict[str, set[int]] = {}
    for each in graph.incoming(owner.target):
        if each.kind == ANNOTATES and each.certain and each.role != Role.TEST:
            lines.setdefault(each.path, set()).update(each.lines)
    return lines


def _members_of_blocks(graph: Graph, owner: Symbol, mentions: dict[str, set[int]]) -> Iterator[Symbol]:
    """Yield the members of the extension blocks whose heads name this type, and not a namesake."""
    for path, at, _ in graph.definitions_named(owner.definition.name):
        if path in mentions and (block := graph.symbol(path, at).definition).kind == EXTENSION:
            members = [each for each in graph.definitions(path) if each.parent == at]
            if members and not mentions[path].isdisjoint(range(block.start, block.line + 1)):
                yield from (Symbol(path, each) for each in members)


def _extension_functions(graph: Graph, owner: Symbol, path: str, lines: set[int]) -> Iterator[Symbol]:
    """Yield the file's definitions that take the type as their receiver, each on its own and in no block."""
    family, name = owner.definition.key.partition(":")[0], owner.definition.name
    definitions = graph.definitions(path)
    for each in definitions:
        is_in_block = each.parent >= 0 and definitions[each.parent].kind == EXTENSION
        if is_in_block or (each.line not in lines and each.line + 1 not in lines):  # The receiver may be wrapped.
            continue
        # The key of a property has a mark before its name.
        for member in {each.name, each.key.rpartition("+")[2]}:
            if any(key == each.key for _, key in graph.meaning(path, extension_key(family, name, member))[1:]):
                yield Symbol(path, each)
