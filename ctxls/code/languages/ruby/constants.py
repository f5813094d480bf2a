"""Reads Ruby's constants, classes and modules.

A class is an object too. Its own methods are members of a second class, its *singleton*, and a constant that names a
class stands for an instance of that.
"""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comment_types import documented_type
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, chain_attributes, derive
from ctxls.code.languages.facts import ALIAS, CLASS_SIDE, EXTENDS, PREPENDED, REFERS

ROOT = "/rb:"
CONSTANT_NODES = ("constant", "scope_resolution")

_CLASS = "<class>"  # the member that leads to the singleton; no module has it, so none can hide it
_LEXICAL = "<lexical>"  # ends a context without the inherited names, in which a class's bases are looked up


class RubyConstantReader(Reader):
    """A scope's `context` is the key of the innermost class, its `owner` is the class of `self`, and its `prefix`
    says where a `def` goes."""

    on_self = Reader.self_value

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.scope = self.top_scope = Scope(prefix=f"{ROOT}.", context=ROOT)
        self._nesting = {ROOT: [ROOT]}  # for each class, the classes around it, innermost first
        self._bases: dict[str, list[Expr]] = {}

    def finish(self) -> None:
        for key, nesting in self._nesting.items():
            *lexical, root = [(tags.SPACE, each) for each in nesting]
            self.set_lookup_places(key + _LEXICAL, [*lexical, root])
            self.set_lookup_places(key, [*lexical, (tags.DEF, key), root] if lexical else [root])
        for key, bases in self._bases.items():
            self.add_meaning(key, (tags.TUPLE, *bases))

    def use_constant(self, node: Node | None, kind: str = REFERS, *, lexical: bool = False) -> Expr:
        """Record a use of a constant such as `A::B`, and return it. An empty `kind` records nothing."""
        if node is None:
            return (tags.SPACE, ROOT)
        if node.type == "scope_resolution":
            owner = self.use_constant(node.child_by_field_name("scope"), "", lexical=lexical)
            return self.use_member(owner, node.child_by_field_name("name"), kind)
        if node.type != "constant":
            return (tags.DEF, self.scope.context) if node.type == "self" and self.scope.in_class else self.visit(node)
        what = (tags.NAME, self.text(node), self.scope.context + _LEXICAL if lexical else self.scope.context)
        return self.record_use(kind, what, node)

    @also_handles("scope_resolution")
    def on_constant(self, node: Node) -> Expr:
        what = self.use_constant(node)
        return UNKNOWN if what is UNKNOWN else (tags.FIRST, singleton(what), what)

    def documented_value(self, text: str) -> Expr:
        return documented_type(text, self._instance)

    def _instance(self, name: str) -> Expr:
        if name in ("Array", "Hash"):
            return (tags.MANY, UNKNOWN) if name == "Array" else (tags.MAP, UNKNOWN, UNKNOWN)
        first, *rest = name.split("::")
        what = chain_attributes((tags.NAME, first, self.scope.context) if first else (tags.SPACE, ROOT), rest)
        return derive(tags.SELF, self.scope.owner) if name == "self" else (tags.INSTANCE, what)

    def key_for(self, name: Node) -> str:
        """Return the key of a constant being defined. In `class A::B`, an `A` not in this file is taken as nested."""
        first, *rest = "".join(self.text(name).split()).split("::")
        key = self.scope.context if first else ROOT
        if first and rest:
            key = next((each for each in self._nesting[key] if f"{each}.{first}" in self.facts.kinds), key)
        for word in filter(None, [first, *rest][:-1]):
            key = f"{key}.{word}"
            self.add_key(key, "namespace")
        return f"{key}.{[first, *rest][-1]}"

    def open_class(self, node: Node, name: Node, kind: str, parent: Node | None, body: Node | None) -> Scope:
        key = self.key_for(name)
        owners, _, word = key.removeprefix(f"{ROOT}.").rpartition(".")
        if parent is not None and parent.type in CONSTANT_NODES:
            same_name = self.text(parent) == word  # `class A::Cart < Cart` extends the top-level class
            base = (tags.DEF, f"{ROOT}.{word}") if same_name else self.use_constant(parent, "", lexical=True)
            self.record_use(EXTENDS, base, parent)
            self.inherit(key, derive(tags.INSTANCE, base))
            self.inherit(key + CLASS_SIDE, singleton(base))
        else:
            self.visit(parent)
        inner = self.define(node, word, kind, body=body, key=key, qualifier=f"{owners}." if owners else "")
        self._nesting.setdefault(key, [key, *self._nesting[self.scope.context]])
        self.add_key(key + CLASS_SIDE, "class")
        if kind == "class":
            self.add_key(f"{key}{CLASS_SIDE}.new", ALIAS, (tags.DEF, key))
            self.add_key(f"{key}.{_CLASS}", ALIAS, (tags.DEF, key + CLASS_SIDE))
        inner.parent, inner.context, inner.owner = None, key, (tags.DEF, key + CLASS_SIDE)
        return inner

    def inherit(self, key: str, base: Expr) -> None:
        """Give a class one more base. The one that is mixed in last is searched first."""
        self._bases.setdefault(key, []).insert(0, base)

    def mix_in(self, how: str, key: str, module: Node) -> None:
        what = self.use_constant(module, EXTENDS, lexical=True)
        instance = derive(tags.INSTANCE, what)
        self.inherit(key + {"extend": CLASS_SIDE, "prepend": PREPENDED}.get(how, ""), instance)
        if how == "prepend":
            self.add_key(key + PREPENDED, ALIAS)
        if how != "extend":  # by custom, a module extends whoever includes it with its `ClassMethods`
            self.inherit(key + CLASS_SIDE, derive(tags.INSTANCE, derive(tags.ATTR, what, "ClassMethods")))


def class_of(instance: Expr) -> Expr:
    return derive(tags.INSTANCE, derive(tags.ATTR, instance, _CLASS))


def core_instance(name: str) -> Expr:
    """Return an instance of a core class. It has only Ruby's own methods, unless the project reopens the class."""
    return (tags.FIRST, (tags.INSTANCE, (tags.DEF, f"{ROOT}.{name}")), OUTSIDE)


def singleton(constant: Expr) -> Expr:
    instance = derive(tags.INSTANCE, constant)
    return (tags.FIRST, class_of(instance), derive(tags.INSTANCE, derive(tags.ATTR, instance, CLASS_SIDE[1:])))
