"""The walk over a syntax tree that every language shares.

A language subclasses `Reader` with a method `on_<node type>` for each node that matters. Such a method
records the definitions and uses under its node, and returns what the node stands for.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, ClassVar, cast

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Tree

from ctxls.code.languages.common.doc_comments import comment_summary, one_line, preamble
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.expressions import (
    ATTR,
    CALL,
    DEF,
    FUNCTION,
    HERE,
    MODULE,
    NAME,
    NOTHING,
    OUTSIDE,
    TUPLE,
    UNKNOWN,
    Expr,
    bounded,
    either,
)
from ctxls.code.languages.facts import CALLS, CLASSES, PLACES, REFERS, SHARED, SLOT, Definition, Facts, rank

Handler = Callable[[Any, Node], Expr | None]


class Reader:
    grammar: ClassVar[Callable[[], object]]
    literals: ClassVar[tuple[str, ...]] = ()  # node types whose values are never the project's
    nulls: ClassVar[tuple[str, ...]] = ()
    skipped: ClassVar[tuple[str, ...]] = ()  # node types with nothing to record
    doc_comments: ClassVar[bool] = True  # documentation stands above a definition
    hash_comments: ClassVar[bool] = False
    strings: ClassVar[bytes | None] = None  # a pattern, where a quote does not always open a string

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source
        self._ascii: str | None = None  # the source, where its offsets are those of the bytes
        self.facts = Facts()
        self.scope = self.top = Scope()
        self.wildcards: list[Expr] = []  # places whose every name the file imports
        self._later: deque[tuple[Scope, Callable[[], object]]] = deque()
        self._handlers = _handlers(cast(Any, type(self)))

    @classmethod
    def parse(cls, source: bytes) -> Tree:
        return Parser(_grammar(cls.grammar)).parse(source)

    @classmethod
    def completions(cls, line: bytes) -> bytes:
        """What a line needs after its brackets are closed, to stand as a statement."""
        return b""

    def read(self, root: Node) -> Facts:
        self._ascii = self.source.decode() if self.source.isascii() else None  # not sooner: a reader may mend it
        self.begin(root)
        for node in root.named_children:
            with suppress(RecursionError):  # nested past all reason: the rest of the file still counts
                self.visit(node)
        while self._later:
            self.scope, work = self._later.popleft()
            with suppress(RecursionError):
                work()
        self.finish()
        self.facts.definitions = _in_order(self.facts.definitions)
        return self.facts

    def begin(self, root: Node) -> None:
        first = root.named_child(0) if root.named_child_count else None
        if first is not None and first.type.endswith("comment"):
            second = first.next_named_sibling
            if second is None or second.start_point[0] > first.end_point[0] + 1:
                self.facts.doc = comment_summary(self.text(first))

    def finish(self) -> None:
        self.set_places("", [HERE, *self.wildcards])

    def set_places(self, context: str, places: Iterable[Expr]) -> None:
        self.facts.meanings[PLACES + context] = (TUPLE, *dict.fromkeys(places))

    # Walking

    def visit(self, node: Node | None) -> Expr:
        if node is None:
            return UNKNOWN
        handler = self._handlers.get(node.kind_id)
        if handler is not None:
            return handler(self, node) or UNKNOWN
        self.children(node)
        return UNKNOWN

    def children(self, node: Node) -> None:
        handlers = self._handlers
        waiting = node.named_children[::-1]
        while waiting:
            child = waiting.pop()
            handler = handlers.get(child.kind_id)
            if handler is None:
                waiting += child.named_children[::-1]
            else:
                handler(self, child)

    def field(self, node: Node, name: str) -> Expr:
        return self.visit(node.child_by_field_name(name))

    def inner(self, node: Node) -> Expr:
        """For a node that stands for what its first part does: brackets, `await`, a reference."""
        values = [self.visit(part) for part in parts(node)]
        return values[0] if values else UNKNOWN

    def ternary(self, node: Node) -> Expr:
        self.field(node, "condition")
        return bounded(either(self.field(node, "consequence"), self.field(node, "alternative")))

    def foreign(self, node: Node) -> Expr:
        """For a node whose value is never the project's, though it may hold code: an interpolated string."""
        self.children(node)
        return OUTSIDE

    def block(self, node: Node) -> None:
        with self.within(self.scope.block()):
            self.children(node)

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        if self._ascii is not None:
            return self._ascii[node.start_byte : node.end_byte]
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def field_text(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def later(self, scope: Scope, work: Callable[[], object]) -> None:
        """A function's body is read after the code around it, whose later names it can see."""
        self._later.append((scope, work))

    # Names

    def lookup(self, name: str, tag: int = NAME) -> Expr:
        scope: Scope | None = self.scope
        while scope is not None:
            found = scope.names.get(name)
            if found is not None:
                return found
            scope = scope.parent
        return (tag, name, self.scope.context)

    def bind(self, name: str, value: Expr, *, declared: bool = False) -> None:
        self.scope.names[name] = bounded(value)
        if declared:
            self.scope.declared[name] = value

    def reassign(self, name: str, value: Expr) -> bool:
        """False if the name is no local. It keeps its old values too: the assignment may not run."""
        holder = self.scope.holder(name)
        if holder is not None and name not in holder.declared:
            holder.names[name] = bounded(either(holder.names[name], value))
        return holder is not None

    # Uses

    def use(self, kind: str, what: Expr, at: Node) -> None:
        if len(what) > 1:
            self.facts.uses.setdefault((kind, what), []).append(at.start_point[0] + 1)

    def mention(self, node: Node) -> Expr:
        """A bare name, read for its value."""
        what = self.lookup(self.text(node))
        if what[0] in (NAME, DEF) or (what[0] == ATTR and what[1][0] == MODULE):
            self.use(REFERS, what, node)
        return what

    def member(self, owner: Expr, name: Node | None, kind: str = REFERS, mark: str = "") -> Expr:
        """`owner.name`, used in the given way."""
        if name is None or owner is OUTSIDE:
            return UNKNOWN if name is None else OUTSIDE
        what = (ATTR, bounded(owner) if owner[0] == CALL else owner, mark + self.text(name))
        if owner is not UNKNOWN or kind == CALLS:
            self.use(kind, what, name)
        return what

    # Definitions

    def enter(self, key: str, kind: str, meaning: Expr | None = None) -> None:
        """Makes `key` known to the graph. Meanings of equal rank add up."""
        kinds, meanings = self.facts.kinds, self.facts.meanings
        lead = rank(kind) - rank(kinds[key]) if key in kinds else 1
        if lead > 0 or (lead == 0 and kinds[key] == SLOT):
            kinds[key] = kind
        if lead > 0:
            meanings.pop(key, None)
        if lead >= 0 and meaning is not None:
            self.mean(key, meaning)

    def mean(self, key: str, meaning: Expr) -> None:
        old = self.facts.meanings.get(key)
        if old is not None and old != meaning:
            if old[0] == meaning[0] == TUPLE and self.facts.kinds.get(key) in CLASSES:
                meaning = (TUPLE, *dict.fromkeys(old[1:] + meaning[1:]))
            elif old[0] == meaning[0] == FUNCTION:
                meaning = _overloaded(old, meaning)
            else:
                meaning = either(old, meaning)
        self.facts.meanings[key] = meaning

    def define(
        self,
        node: Node,
        name: Node | str,
        kind: str,
        meaning: Expr | None = None,
        *,
        body: Node | None = None,
        head: Node | None = None,
        key: str | None = None,
        qualifier: str | None = None,
        doc: str = "",
    ) -> Scope:
        """Records `node` as a definition and returns the scope inside it.

        Its signature runs from `head` (by default the node's start) to `body`.
        """
        scope, head = self.scope, head or node
        word = name if isinstance(name, str) else self.text(name)
        key = key or scope.prefix + word
        qualname = (scope.qualifier if qualifier is None else qualifier) + word
        first = node.start_point[0]
        if self.doc_comments:
            first, doc = preamble(node)
        signature = self.source[head.start_byte : (body.start_byte if body else node.end_byte)].rstrip()
        last = node.end_point[0] - (node.end_point[1] == 0)
        self.facts.definitions.append(
            Definition(
                word,
                qualname,
                key,
                kind,
                first + 1,
                (head if isinstance(name, str) else name).start_point[0] + 1,
                max(first, last) + 1,
                scope.index,
                one_line(self._uncommented(node, head.start_byte, signature[:2000])).rstrip(" :;={"),
                doc,
                body is not None,
            )
        )
        self.enter(key, kind, meaning)
        if scope.local:
            scope.names[word] = (DEF, key)
        holds_members = kind in CLASSES
        local = not holds_members and kind != "namespace"
        return Scope(
            scope,
            f"{key.removeprefix(SHARED) if local else key}.",
            f"{qualname}.",
            len(self.facts.definitions) - 1,
            scope.context,
            (DEF, key) if holds_members else scope.owner,
            local=local,
            in_class=holds_members,
        )

    def _uncommented(self, node: Node, start: int, code: bytes) -> str:
        """On one line, a comment would swallow what follows it."""
        end = start + len(code)
        waiting = [node] if b"\n" in code and (b"#" if self.hash_comments else b"/") in code else []
        while waiting:  # from the right, so that offsets stay true
            each = waiting.pop()
            if each.type.endswith("comment"):
                code = code[: each.start_byte - start] + code[each.end_byte - start :]
            else:
                waiting += (child for child in each.children if start <= child.end_byte and child.start_byte < end)
        return code.decode(errors="replace")

    def inferred_result(self) -> Expr:
        return bounded(either(*self.scope.results)) if self.scope.results else NOTHING


def parts(node: Node | None) -> list[Node]:
    """The named children, less comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts(node)), None)


def part(node: Node | None, *types: str) -> Node | None:
    """The first child of one of these types."""
    return next((child for child in node.children if child.type in types), None) if node else None


def operands(node: Node) -> list[Node]:
    """The members of a union or a sum, which a grammar nests two at a time: too deep for recursion."""
    found, waiting = [], [node]
    while waiting:
        each = waiting.pop()
        if each.type == node.type:
            waiting += reversed(parts(each))
        else:
            found.append(each)
    return found


def multiline(value: Node | None) -> Node | None:
    """An initial value, if it is long enough to be left out of a signature."""
    return value if value and value.end_point[0] > value.start_point[0] else None


def _in_order(definitions: list[Definition]) -> list[Definition]:
    """By position in the file. A parent stays ahead of what it holds."""
    order = sorted(range(len(definitions)), key=lambda at: definitions[at].start)
    moved = {old: new for new, old in enumerate(order)} | {-1: -1}
    ordered = (definitions[at] for at in order)
    return [each if moved[each.parent] == each.parent else each._replace(parent=moved[each.parent]) for each in ordered]


def _overloaded(one: Expr, other: Expr) -> Expr:
    if len(one) < len(other):
        one, other = other, one
    return (FUNCTION, *map(either, one[1:], other[1:]), *one[len(other) :])


@cache
def _grammar(load: Callable[[], object]) -> Grammar:
    return Grammar(load())


@cache
def _handlers(reader: Any) -> dict[int, Handler]:
    by_type: dict[str, Handler] = {}
    for types, value in ((reader.literals, OUTSIDE), (reader.nulls, NOTHING), (reader.skipped, UNKNOWN)):
        by_type |= dict.fromkeys(types, _constant(value))
    by_type |= {name[3:]: getattr(reader, name) for name in dir(reader) if name.startswith("on_")}
    grammar = _grammar(reader.grammar)
    named = (each for each in range(grammar.node_kind_count) if grammar.node_kind_is_named(each))
    return {each: by_type[name] for each in named if (name := grammar.node_kind_for_id(each)) in by_type}


def _constant(value: Expr) -> Handler:
    return lambda reader, node: value
