"""What Java, Kotlin and C# have in common: declared types, classes in packages, and extensions.

A function's meaning lists only the parameters that take a function: they give a lambda's parameters their types.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from tree_sitter import Node

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.doc_comments import summary
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, bounded, derived, dotted
from ctxls.code.languages.facts import ALIAS, ANNOTATES, CALLS, EXTENDS, TYPE_SIDE, extension_key

INIT = "<init>"
EXTENSIONS = "+"  # before a name: the namespace of the extensions so named, by what they extend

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


class NominalReader(Reader):
    root: ClassVar[str]  # the key of the namespace that holds all others
    scalars: ClassVar[frozenset[str]]  # types that no class of the project can extend

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.top.prefix = f"{self.root}."
        self._places: dict[str, tuple[Expr, ...]] = {"": ()}
        self._in_body = False

    def finish(self) -> None:
        self.enter(_FILE, ALIAS, (x.ALL, *self.wildcards))
        for context, places in self._places.items():
            self.set_places(context, [*places, x.HERE, (x.DEF, _FILE)])

    def look_in(self, scope: Scope, *places: Expr) -> None:
        """Bare names in `scope` are sought in these places first."""
        outer, scope.context = self._places[scope.context], str(len(self._places))
        self._places[scope.context] = (*map(bounded, places), *outer)[:_MOST_PLACES]

    def body(self, scope: Scope, work: Callable[[], object]) -> None:
        """Code within a body is read at once, so that it sees only the locals declared before it."""
        if self._in_body:
            with self.within(scope):
                work()
            return

        def read() -> None:
            self._in_body = True
            work()

        self.later(scope, read)

    # Types

    def type_named(self, names: Sequence[str]) -> Expr:
        local = self.lookup(names[0] + TYPE_SIDE)
        return dotted((x.TYPE, names[0], self.scope.context) if local[0] == x.NAME else local, list(names[1:]))

    def instance(self, names: Sequence[str], arguments: list[Expr], at: Node) -> Expr:
        named = self.type_named(names)
        if names[-1] not in self.scalars:
            self.use(ANNOTATES, named, at)
        return self.value_of(named, names, arguments)

    def value_of(self, named: Expr, names: Sequence[str], arguments: list[Expr]) -> Expr:
        """A value of the type so written. A class of the project wins over a standard type of the same name."""
        standard = self.standard(names[-1], arguments) if arguments else None
        if names[-1] in self.scalars:
            standard = OUTSIDE
        value = derived(x.INSTANCE, named)
        return bounded((x.FIRST, value, standard)) if standard else value

    def standard(self, name: str, arguments: list[Expr]) -> Expr | None:
        if _SEQUENCE.fullmatch(name):
            return (x.MANY, arguments[0])
        return (x.MAP, arguments[0], arguments[-1]) if _MAPPING.fullmatch(name) else None

    def type_parameter(self, name: Node | None, bound: Expr = UNKNOWN) -> None:
        self.bind(self.text(name) + TYPE_SIDE, bound)

    def annotated_with(self, named: Expr, at: Node) -> None:
        """Most annotations are a library's, so one that is not found is no possible call."""
        self.use(CALLS, (x.FIRST, UNKNOWN, named), at)

    def base(self, named: Expr, at: Node) -> Expr:
        self.use(EXTENDS, named, at)
        return derived(x.INSTANCE, named)

    # Definitions

    def declare(self, node: Node, name: Node | str, kind: str, meaning: Expr | None = None, **options: Any) -> Scope:
        """`define`, with a signature that starts after the annotations and a summary without markup."""
        heads = (each for child in node.children for each in (child.children if child.type == "modifiers" else [child]))
        head = next((each for each in heads if each.type not in _ANNOTATIONS and not each.is_extra), node)
        word = name if isinstance(name, str) else self.text(name)
        inner = self.define(node, name if word else _UNNAMED, kind, meaning, head=head, **options)
        definition = self.facts.definitions[-1]
        if definition.doc:
            doc = summary(_DOC_LINK.sub(lambda link: link[1] or link[2] or "", definition.doc))
            self.facts.definitions[-1] = definition._replace(doc="" if "inheritdoc" in doc.lower() else doc)
        return inner

    def declare_class(
        self, node: Node, name: Node | str, kind: str, body: Node | None, key: str | None = None
    ) -> Scope:
        """The scope inside keeps the outer context until `open_class`, since bases are named from outside."""
        inner = self.declare(node, name, kind, body=body, key=key)
        if self.scope.local:
            self.bind(self.facts.definitions[-1].name + TYPE_SIDE, inner.owner)
        inner.names["this"] = (x.SELF, inner.owner)
        return inner

    def open_class(self, inner: Scope, bases: list[Expr], *places: Expr) -> None:
        self.mean(inner.owner[1], (x.TUPLE, *bases))
        self.look_in(inner, (x.SELF, inner.owner), *places)

    def anonymous_class(self, node: Node, base: str, body: Node | None) -> Scope:
        key = f"{self.scope.prefix}<{len(self.facts.definitions)}>"
        return self.declare_class(node, f"<{base}>", "class", body, key)

    def signature(self, result: Expr, parameters: Sequence[Expr]) -> Expr:
        callbacks = [each if each[0] == x.FUNCTION else x.NOTHING for each in map(shape_of, parameters)]
        while callbacks and callbacks[-1] is x.NOTHING:
            callbacks.pop()
        return (x.FUNCTION, result, *callbacks)

    def extend(self, holder: str, receiver: Expr, name: str, key: str) -> None:
        """Files `key` as the member `name` of `receiver`, in sight wherever the prefix `holder` is."""
        group, shape = holder + EXTENSIONS + name, shape_of(receiver)
        self.enter(group, "namespace")
        tags = (OUTSIDE[0], x.MANY, x.MAP) if receiver is UNKNOWN else (shape[0],)
        for tag in tags if shape[0] != x.INSTANCE else ():
            self.enter(f"{group}.{tag}", ALIAS, (x.DEF, key))
        if written := _type_name(receiver):
            self.enter(f"{group}.{written}", ALIAS, (x.DEF, key))
            filed = extension_key(self.root[:-1], written, name)
            self.enter(filed, ALIAS)
            for listing in (filed, group):  # the group's serves where the receiver is written as an alias
                known = self.facts.meanings.get(listing, (x.TUPLE,))
                if (receiver, key) not in known and len(known) < _MOST_PLACES:
                    self.facts.meanings[listing] = (*known, (receiver, key))

    # Uses

    def extensible(self, owner: Expr, name: str, kind: str, at: Node) -> Expr:
        """`owner.name`, where that may be an extension."""
        context = self.scope.context
        what: Expr = (x.ATTR, bounded(owner), name, context)
        if written := _type_name(owner):
            what = (x.FIRST, what, declared_in((x.NAME, EXTENSIONS + name, context), written))
        if owner is not UNKNOWN or kind == CALLS:
            self.use(kind, what, at)
        return what

    def passed(self, callback: Expr, position: int) -> Expr:
        """What a lambda is given there, when it stands for a function of the type `callback`."""
        return bounded(derived(x.PARAMETER, callback, position))

    def receiver(self, node: Node | None = None) -> Expr:
        found = self.lookup("this")
        return UNKNOWN if found[0] == x.NAME else found


def declared_in(owner: Expr, name: str) -> Expr:
    """`owner.name`, but unknown rather than a library's where a package has no such member."""
    return (x.ATTR, (x.ALL, owner), name)


def shape_of(value: Expr) -> Expr:
    """What a declared type is, if it is the standard one of that name."""
    return value[-1] if value[0] == x.FIRST and value[1][0] == x.INSTANCE else value


def statement_end(line: bytes) -> bytes:
    """A semicolon completes a statement, and also a method that has no body yet."""
    return b"" if line.endswith(b"{") and b"(" not in line else b";"


def _type_name(value: Expr) -> str:
    if value[0] == x.FIRST:
        value = value[1]
    if value[0] != x.INSTANCE or value[1][0] not in (x.TYPE, x.ATTR):
        return ""
    return str(value[1][1 if value[1][0] == x.TYPE else 2])
