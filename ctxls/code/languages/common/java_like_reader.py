"""Defines the base reader of Java, Kotlin and C#, which have declared types, classes in packages, and extensions.

A function's meaning lists only the parameters that take a function, as those give a lambda's parameters their types.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comments import first_sentence
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.overload_reader import OverloadReader, Parameter
from ctxls.code.languages.expressions import HERE, NOTHING, OUTSIDE, UNKNOWN, Expr, chain_attributes, derive, limit_size
from ctxls.code.languages.facts import ALIAS, ANNOTATES, CALLS, EXTENDS, TYPE_SIDE, extension_key

Name = Node | str | None  # of a definition; broken code may lack it

INIT = "<init>"
EXTENSION_MARK = "+"  # goes before a name: the namespace of the extensions of that name, by extended type

STANDARD_SHAPES = (OUTSIDE[0], tags.MANY, tags.MAP)  # the tags of values whose class is not the project's

_FILE = "<file>"
_UNNAMED = "<unnamed>"
_MOST_PLACES = 24
_ANNOTATIONS = ("annotation", "marker_annotation", "attribute_list")
_SEQUENCE = re.compile(
    r"(I|Mutable)?(ReadOnly|Immutable|Array|Linked|Sorted|Concurrent|Priority|Async)?(Hash|Tree)?"
    r"(List|Set|Collection|Queue|Deque|Stack|Array|Span|Iterable|Iterator|Enumerable|Queryable|Sequence|Stream|Optional)"
)
_MAPPING = re.compile(r"(I|Mutable)?(ReadOnly|Immutable|Linked|Sorted|Concurrent)?(Hash|Tree|Enum)?(Map|Dictionary)")
_DOC_LINK = re.compile(
    r"\{@\w+ #?([^{}]*)\}|<(?:see|\w*paramref) \w+=\"([^\"]*)\" ?/>|</?(?:c|b|i|em|code|para|a)(?: href=[^<>]*)?>"
)


class JavaLikeReader(OverloadReader):
    root_key: ClassVar[str]  # the key of the namespace that holds all others
    scalars: ClassVar[frozenset[str]]  # the standard types that no class of the project can extend

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.top_scope.prefix = f"{self.root_key}."
        self._places: dict[str, tuple[Expr, ...]] = {"": ()}
        self._in_body = False

    def finish(self) -> None:
        self.add_key(_FILE, ALIAS, (tags.ALL, *self.wildcards))
        for context, places in self._places.items():
            self.set_lookup_places(context, [*places, HERE, (tags.DEF, _FILE)])

    def look_first_in(self, scope: Scope, *places: Expr) -> None:
        """Make the bare names in `scope` be looked up in these places first."""
        outer, scope.context = self._places[scope.context], str(len(self._places))
        self._places[scope.context] = (*map(limit_size, places), *outer)[:_MOST_PLACES]

    def read_body(self, scope: Scope, work: Callable[[], object]) -> None:
        """Defer a member's body. Read a nested body at once, so that it sees only the locals declared above it."""
        if self._in_body:
            with self.in_scope(scope):
                work()
            return

        def read() -> None:
            self._in_body = True
            work()

        self.defer(scope, read)

    # Types

    def type_named(self, names: Sequence[str]) -> Expr:
        """Return the type that a dotted name refers to, which may be a local class or a type parameter."""
        local = self.lookup(names[0] + TYPE_SIDE)
        first = (tags.TYPE, names[0], self.scope.context) if local[0] == tags.NAME else local
        return chain_attributes(first, names[1:])

    def use_type(self, names: Sequence[str], arguments: list[Expr], at: Node) -> Expr:
        """Record that a type is written at `at`, and return a value of that type."""
        named = self.type_named(names)
        if names[-1] not in self.scalars:
            self.record_use(ANNOTATES, named, at)
        return self.instance_of(named, names, arguments)

    def instance_of(self, named: Expr, names: Sequence[str], arguments: list[Expr]) -> Expr:
        """Return a value of the type `named`. A class of the project wins over a standard type of the same name."""
        standard = self.standard_generic(names[-1], arguments) if arguments else None
        if names[-1] in self.scalars:
            standard = OUTSIDE
        value = derive(tags.INSTANCE, named)
        return limit_size((tags.FIRST, value, standard)) if standard else value

    def standard_generic(self, name: str, arguments: list[Expr]) -> Expr | None:
        """Return the shape of a standard generic type such as `List<Item>`, or None for any other type."""
        if _SEQUENCE.fullmatch(name):
            return (tags.MANY, arguments[0])
        return (tags.MAP, arguments[0], arguments[-1]) if _MAPPING.fullmatch(name) else None

    def bind_type_parameter(self, name: Node | None, bound: Expr = UNKNOWN) -> None:
        self.bind(self.text(name) + TYPE_SIDE, bound)

    def record_annotation(self, named: Expr, at: Node) -> None:
        """Record an annotation. Most are a library's, so one that is not found does not count as a possible call."""
        self.record_use(CALLS, (tags.FIRST, UNKNOWN, named), at)

    def chain_constructor(self, owner: Expr, at: Node) -> Expr:
        """Record a call such as `super(...)` or `this(...)`, and return the constructor."""
        return self.record_use(CALLS, (tags.FIRST, UNKNOWN, (tags.ATTR, owner, INIT)), at)

    def record_base(self, named: Expr, at: Node) -> Expr:
        """Record that a class extends `named`, and return the base."""
        return derive(tags.INSTANCE, self.record_use(EXTENDS, named, at))

    # Definitions

    def declare(self, node: Node, name: Name, kind: str, meaning: Expr | None = None, **options: Any) -> Scope:
        """Call `define`, but start the signature after the annotations and take the markup out of the summary."""
        heads = (each for child in node.children for each in (child.children if child.type == "modifiers" else [child]))
        head = next((each for each in heads if each.type not in _ANNOTATIONS and not each.is_extra), node)
        if not name or (isinstance(name, Node) and not self.text(name)):
            name = _UNNAMED
        inner = self.define(node, name, kind, meaning, head=head, **options)
        if doc := self.facts.definitions[-1].doc:
            doc = first_sentence(_DOC_LINK.sub(lambda link: link[1] or link[2] or "", doc))
            self.amend(inner, doc="" if "inheritdoc" in doc.lower() else doc)
        return inner

    def declare_class(self, node: Node, name: Name, kind: str, body: Node | None, key: str | None = None) -> Scope:
        """Declare a class. Its scope keeps the outer context until `open_class`, as bases are named from outside."""
        inner = self.declare(node, name, kind, body=body, key=key)
        if self.scope.in_function:
            self.bind(self.facts.definitions[-1].name + TYPE_SIDE, inner.owner)
        inner.names["this"] = (tags.SELF, inner.owner)
        return inner

    def open_class(self, inner: Scope, bases: list[Expr], places: Sequence[Expr] = ()) -> None:
        """Record the class's bases. From here on, a bare name in it may be its member, or be in one of `places`."""
        self.add_meaning(inner.owner[1], (tags.TUPLE, *bases))
        self.look_first_in(inner, (tags.SELF, inner.owner), *places)

    def declare_anonymous_class(self, node: Node, base: str, body: Node | None) -> Scope:
        key = f"{self.scope.prefix}<{len(self.facts.definitions)}>"
        return self.declare_class(node, f"<{base}>", "class", body, key)

    def add_primary_constructor(self, node: Node, parameters: Sequence[Parameter], *, has_others: bool) -> None:
        """Record the constructor in a class's header. Alone it is no definition, as the class stands for it."""
        meaning = self.signature(UNKNOWN, parameters)
        self.add_overload(self.scope.prefix + INIT, parameters, UNKNOWN)
        if has_others:
            self.label_overload(self.declare(node, INIT, "constructor", meaning), parameters)
        else:
            self.add_key(self.scope.prefix + INIT, "constructor", meaning)

    def add_signature(
        self,
        inner: Scope,
        result: Expr,
        parameters: Sequence[Parameter],
        *,
        has_receiver: bool = False,
        is_private: bool = False,
    ) -> None:
        """Record the types of the function whose scope is `inner`: merged in its meaning, and as an overload."""
        self.add_meaning(inner.key, self.signature(result, parameters[1:] if has_receiver else parameters))
        label = self.label_overload(inner, parameters)
        self.add_overload(inner.key, parameters, result, label, has_receiver=has_receiver, is_private=is_private)

    def signature(self, result: Expr, parameters: Sequence[Parameter]) -> Expr:
        """Return a function's meaning, with only the parameters that take a function."""
        shapes = (standard_shape(each.value) for each in parameters)
        callbacks = [each if each[0] == tags.FUNCTION else NOTHING for each in shapes]
        while callbacks and callbacks[-1] is NOTHING:
            callbacks.pop()
        return (tags.FUNCTION, result, *callbacks)

    def add_extension(self, holder: str, receiver: Expr, name: str, key: str) -> None:
        """Store `key` as an extension `name` of `receiver`, visible wherever the key prefix `holder` is."""
        group, shape = holder + EXTENSION_MARK + name, standard_shape(receiver)
        self.add_key(group, "namespace")
        if shape[0] != tags.INSTANCE:
            for tag in STANDARD_SHAPES if receiver is UNKNOWN else (shape[0],):
                self.add_key(f"{group}.{tag}", ALIAS, (tags.DEF, key))
        if type_name := _type_name(receiver):
            self.add_key(f"{group}.{type_name}", ALIAS, (tags.DEF, key))
            by_type = extension_key(self.root_key[:-1], type_name, name)
            self.add_key(by_type, ALIAS)
            for listing in (by_type, group):  # the group's list serves if the receiver is written as an alias
                known = self.facts.meanings.get(listing, (tags.TUPLE,))
                if (receiver, key) not in known and len(known) < _MOST_PLACES:
                    self.facts.meanings[listing] = (*known, (receiver, key))

    # Uses

    def use_member_or_extension(self, owner: Expr, name: str, kind: str, at: Node) -> Expr:
        """Record a use of `owner.name`, which may be a member or an extension, and return it."""
        context = self.scope.context
        what: Expr = (tags.ATTR, limit_size(owner), name, context)
        if type_name := _type_name(owner):
            what = (tags.FIRST, what, declared_member((tags.NAME, EXTENSION_MARK + name, context), type_name))
        if owner is not UNKNOWN or kind == CALLS:
            self.record_use(kind, what, at)
        return what

    def lambda_parameter(self, callback: Expr, position: int) -> Expr:
        """Return what a lambda gets at that position, when it is passed as a function of the type `callback`."""
        return limit_size(derive(tags.PARAMETER, callback, position))

    def this_value(self, node: Node | None = None) -> Expr:
        found = self.lookup("this")
        return UNKNOWN if found[0] == tags.NAME else found


def declared_member(owner: Expr, name: str) -> Expr:
    """Return `owner.name`. If a package has no such member, it is unknown, and is not taken for a library's."""
    return (tags.ATTR, (tags.ALL, owner), name)


def standard_shape(value: Expr) -> Expr:
    """Return what a declared type is if it is the standard type of that name: MANY for `List<Item>`, say."""
    return value[-1] if value[0] == tags.FIRST and value[1][0] == tags.INSTANCE else value


def statement_end(line: bytes) -> bytes:
    """Return the semicolon that completes a statement, or a method that has no body yet."""
    return b"" if line.endswith(b"{") and b"(" not in line else b";"


def _type_name(value: Expr) -> str:
    """Return the last name of the type that `value` is an instance of, or nothing if no type was written."""
    if value[0] == tags.FIRST:
        value = value[1]
    if value[0] != tags.INSTANCE or value[1][0] not in (tags.TYPE, tags.ATTR):
        return ""
    return str(value[1][1 if value[1][0] == tags.TYPE else 2])
