"""Defines the base reader of Java and Kotlin, which share packages and imports, and name fields apart from methods."""

import re
from collections.abc import Sequence
from itertools import takewhile

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.java_like_reader import EXTENSION_MARK, JavaLikeReader, declared_member
from ctxls.code.languages.expressions import UNKNOWN, Expr, chain_attributes, either, limit_size
from ctxls.code.languages.facts import IMPORTS, REFERS

FIELD_MARK = "$"  # goes before a field's name in its key, as a method may have the same name
_MOST_SEGMENTS = 24
_LONGEST_NAME = 200
_QUALIFIED = re.compile(rb"([a-z]\w*)(\.[a-z]\w*)*\.[A-Z][A-Z0-9]*[a-z]\w*")


class JvmReader(JavaLikeReader):
    root_key = "/java:"

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._imports: dict[str, Expr] = {}

    def finish(self) -> None:
        self.wildcards[:0] = [(tags.RECORD, *self._imports.items()), (tags.SPACE, self.top_scope.prefix[:-1])]
        super().finish()

    def dotted_names(self, node: Node | None) -> list[str]:
        return [name.strip("` \t\r\n") for name in self.text(node).split(".")[:_MOST_SEGMENTS]]

    def set_package(self, name: Node | None) -> None:
        self.top_scope.prefix = f"{self.root_key}.{'.'.join(self.dotted_names(name))}."

    def qualified_name(self, names: Sequence[str]) -> Expr:
        """Resolve a full name. Its first words in lower case are taken for a package, though one may be a function."""
        package = list(takewhile(lambda name: name[:1].islower(), names))
        return chain_attributes((tags.SPACE, ".".join([self.root_key, *package])), names[len(package) :])

    def type_named(self, names: Sequence[str]) -> Expr:
        return self.qualified_name(names) if len(names) > 1 and names[0][:1].islower() else super().type_named(names)

    def add_import(self, path: Node | None, wildcard: bool, alias: str, at: Node) -> None:
        """Record an import. The name may be a class, a method, a field or an extension, so it stands for each."""
        *owners, name = names = self.dotted_names(path)
        if wildcard:
            self.wildcards.append(self.record_use(IMPORTS, self.qualified_name(names), at))
            return
        owner = self.qualified_name(owners)
        for mark in ("", FIELD_MARK, EXTENSION_MARK, EXTENSION_MARK + FIELD_MARK):
            target = declared_member(owner, mark + name) if mark else (tags.ATTR, owner, name)
            known = self._imports.setdefault(mark + (alias or name), target)
            if known != target:  # overloads are imported from two places
                self._imports[mark + (alias or name)] = either(known, target, UNKNOWN)
            if EXTENSION_MARK not in mark:
                self.record_use(IMPORTS, target, at)

    def use_variable(self, name: str, at: Node) -> Expr:
        """Record and return a bare name that is not called: a local, a field or a class."""
        if local := self.scope.find(name):
            return local
        field, named = (tags.NAME, FIELD_MARK + name, self.scope.context), (tags.NAME, name, self.scope.context)
        return self.record_use(REFERS, field if name[:1].islower() else (tags.FIRST, field, named), at)

    def use_capitalised_member(self, node: Node, owner: Expr, name: Node) -> Expr | None:
        """Record and return `owner.Name`, which may be a class or a field. Return None for a name in lower case."""
        word, short = self.text(name), node.end_byte - node.start_byte < _LONGEST_NAME
        if word[:1].islower():
            return None
        owner = limit_size(owner)
        named: Expr = (tags.ATTR, owner, word)
        match = _QUALIFIED.fullmatch(self.source, node.start_byte, node.end_byte) if short else None
        if match and not self.scope.scope_of(match[1].decode()):
            named = self.qualified_name(self.dotted_names(node))
        return self.record_use(REFERS, (tags.FIRST, declared_member(owner, FIELD_MARK + word), named), name)
