"""For languages in which a block adds members and bases to a type that is declared elsewhere."""

from typing import ClassVar

from tree_sitter import Node

from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.expressions import ATTR, DEF, OUTSIDE, TUPLE, Expr
from ctxls.code.languages.facts import BASES, CALLS, CLASSES, EXTENSION, REFERS, SLOT, extension_key


class ExtendingReader(Reader):
    family: ClassVar[str]  # what its shared keys start with

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.unlisted: dict[int, list[str]] = {}  # by a block's position, its keys that no definition has

    def member(self, owner: Expr, name: Node | None, kind: str = REFERS, mark: str = "") -> Expr:
        """Even a number or a string may have been given a method by the project."""
        if owner is not OUTSIDE or name is None or kind != CALLS:
            return super().member(owner, name, kind, mark)
        self.use(kind, (ATTR, owner, mark + self.text(name)), name)
        return OUTSIDE

    def declares(self, key: str) -> bool:
        """Whether the file has so far declared a type with that key."""
        return self.facts.kinds.get(key) in CLASSES

    def extension(self, node: Node, body: Node | None, written: str, key: str, owner: Expr) -> Scope:
        """Records the block, which never stands in for the type, and returns the scope inside it."""
        name = written.rpartition(".")[2]
        shadowed = dict(self.scope.names) if self.scope.local else None
        inner = self.define(node, name, EXTENSION, body=body, key=key, qualifier=written.removesuffix(name))
        if shadowed is not None:
            self.scope.names = shadowed
        self.facts.definitions[inner.index] = self.facts.definitions[inner.index]._replace(has_body=False)
        inner.prefix, inner.local, inner.in_class = f"{key}.", False, True
        inner.owner = (DEF, key) if self.declares(key) else owner
        return inner

    def publish(self, inner: Scope, extended: Expr, bases: list[Expr], *, may_be_outside: bool) -> None:
        """Once the block is read, files what it added where a lookup on the `extended` value will find it."""
        block = self.facts.definitions[inner.index]
        if bases:
            self.append(block.key, *bases)
        if self.declares(block.key):
            return
        members = [each.key for each in self.facts.definitions[inner.index :] if each.parent == inner.index]
        added = {key.removeprefix(inner.prefix): key for key in members + self.unlisted.get(inner.index, [])}
        for type_name in (block.name, "") if may_be_outside else (block.name,):
            for name, key in (added | {BASES: block.key} if bases and type_name else added).items():
                filed = extension_key(self.family, type_name, name)
                self.enter(filed, SLOT)
                self.append(filed, (extended, key))

    def append(self, key: str, *items: Expr) -> None:
        self.facts.meanings[key] = (TUPLE, *dict.fromkeys(self.facts.meanings.get(key, ())[1:] + items))
