"""What Java and Kotlin have in common: packages, imports, and fields that are named apart from methods."""

import re
from collections.abc import Sequence
from itertools import takewhile

from tree_sitter import Node

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.java_like_reader import EXTENSIONS, NominalReader, declared_in
from ctxls.code.languages.expressions import UNKNOWN, Expr, bounded, dotted, either
from ctxls.code.languages.facts import IMPORTS, REFERS

FIELD = "$"  # starts a field's part of its key, as a method may have the same name
_MOST_SEGMENTS = 24
_LONGEST_NAME = 200
_QUALIFIED = re.compile(rb"([a-z]\w*)(\.[a-z]\w*)*\.[A-Z][A-Z0-9]*[a-z]\w*")


class JvmReader(NominalReader):
    root = "/java:"

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._imports: dict[str, Expr] = {}

    def finish(self) -> None:
        self.wildcards[:0] = [(x.RECORD, *self._imports.items()), (x.SPACE, self.top.prefix[:-1])]
        super().finish()

    def dotted_names(self, node: Node | None) -> list[str]:
        return [name.strip("` \t\r\n") for name in self.text(node).split(".")[:_MOST_SEGMENTS]]

    def package(self, name: Node | None) -> None:
        self.top.prefix = f"{self.root}.{'.'.join(self.dotted_names(name))}."

    def qualified(self, names: Sequence[str]) -> Expr:
        """Leading names in lower case are taken for a package, though a function may be named like one."""
        package = list(takewhile(lambda name: name[:1].islower(), names))
        return dotted((x.SPACE, ".".join([self.root, *package])), list(names[len(package) :]))

    def type_named(self, names: Sequence[str]) -> Expr:
        return self.qualified(names) if len(names) > 1 and names[0][:1].islower() else super().type_named(names)

    def imports(self, path: Node | None, wildcard: bool, alias: str, at: Node) -> None:
        *owners, name = names = self.dotted_names(path)
        if wildcard:
            self.wildcards.append(self.qualified(names))
            self.use(IMPORTS, self.wildcards[-1], at)
            return
        owner = self.qualified(owners)
        for mark in ("", FIELD, EXTENSIONS, EXTENSIONS + FIELD):
            target = declared_in(owner, mark + name) if mark else (x.ATTR, owner, name)
            known = self._imports.setdefault(mark + (alias or name), target)
            if known != target:  # overloads from two places
                self._imports[mark + (alias or name)] = either(known, target, UNKNOWN)
            if EXTENSIONS not in mark:
                self.use(IMPORTS, target, at)

    def variable(self, name: str, at: Node) -> Expr:
        """A bare name that is not called: a local, a field, or a class."""
        what = self.lookup(name)
        if not self.scope.holder(name):
            field = (x.NAME, FIELD + name, self.scope.context)
            what = field if name[:1].islower() else (x.FIRST, field, what)
            self.use(REFERS, what, at)
        return what

    def selected(self, node: Node, owner: Expr, name: Node) -> Expr | None:
        """`owner.Name`, which may be a class as well as a field. None for a name in lower case."""
        word, short = self.text(name), node.end_byte - node.start_byte < _LONGEST_NAME
        if word[:1].islower():
            return None
        owner = bounded(owner)
        named: Expr = (x.ATTR, owner, word)
        match = _QUALIFIED.fullmatch(self.source, node.start_byte, node.end_byte) if short else None
        if match and not self.scope.holder(match[1].decode()):
            named = self.qualified(self.dotted_names(node))
        what = (x.FIRST, declared_in(owner, FIELD + word), named)
        self.use(REFERS, what, name)
        return what


def accessed(method: str) -> str:
    """The property that a getter or a setter stands for."""
    return method if method.startswith("is") else method[3].lower() + method[4:]
