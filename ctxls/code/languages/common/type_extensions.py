"""Defines the base reader of Rust and Swift, where an `impl` or `extension` block adds members to a type."""

from typing import ClassVar

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.expressions import OUTSIDE, Expr
from ctxls.code.languages.facts import BASES, CALLS, CLASSES, EXTENSION, REFERS, SLOT, extension_key


class TypeExtensionReader(Reader):
    family: ClassVar[str]  # what the language's shared keys start with

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.extra_keys: dict[int, list[str]] = {}  # by a block's position: its keys that belong to no definition

    def use_member(self, owner: Expr, name: Node | None, kind: str = REFERS, mark: str = "") -> Expr:
        """Also record a call on a number or a string, to which the project may have added the method."""
        if owner is not OUTSIDE or name is None or kind != CALLS:
            return super().use_member(owner, name, kind, mark)
        self.record_use(kind, (tags.ATTR, owner, mark + self.text(name)), name)
        return OUTSIDE

    def declares_type(self, key: str) -> bool:
        """Say whether the file has so far declared a type with this key."""
        return self.facts.kinds.get(key) in CLASSES

    def define_extension(self, node: Node, body: Node | None, type_name: str, key: str, owner: Expr) -> Scope:
        """Record an extension block, and return the scope inside it. The block never stands in for the type."""
        name = type_name.rpartition(".")[2]
        shadowed = dict(self.scope.names) if self.scope.in_function else None
        inner = self.define(node, name, EXTENSION, body=body, key=key, qualifier=type_name.removesuffix(name))
        if shadowed is not None:
            self.scope.names = shadowed
        self.amend(inner, has_body=False)
        inner.prefix, inner.in_function, inner.in_class = f"{key}.", False, True
        inner.owner = (tags.DEF, key) if self.declares_type(key) else owner
        return inner

    def publish_extension(
        self, inner: Scope, extended: Expr, bases: list[Expr], *, may_be_outside: bool, aliased: str = ""
    ) -> None:
        """After a block is read, store its members and bases where a lookup on the `extended` value finds them.

        If the block names its type by an alias, `aliased` is the type's own name.
        """
        block = self.facts.definitions[inner.index]
        if bases:
            self.append_meaning(block.key, *bases)
        if self.declares_type(block.key):
            return
        members = [each.key for each in self.facts.definitions[inner.index :] if each.parent == inner.index]
        added = {key.removeprefix(inner.prefix): key for key in members + self.extra_keys.get(inner.index, [])}
        own_name = aliased or block.name
        for type_name in (own_name, "") if may_be_outside else (own_name,):
            for name, key in (added | {BASES: block.key} if bases and type_name else added).items():
                listing = extension_key(self.family, type_name, name)
                self.add_key(listing, SLOT)
                self.append_meaning(listing, (extended, key))

    def append_meaning(self, key: str, *items: Expr) -> None:
        """Add items to the TUPLE that `key` means."""
        self.facts.meanings[key] = (tags.TUPLE, *dict.fromkeys(self.facts.meanings.get(key, ())[1:] + items))
