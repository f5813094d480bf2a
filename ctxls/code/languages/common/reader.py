"""Defines `Reader`, the base class of every language's reader, which walks a syntax tree and collects facts.

A language subclasses `Reader` with a *handler*, a method named `on_<node type>`, for each node that matters. It
records the definitions and uses under its node, and returns the node's *value*: what the node stands for, as an
expression (see `languages/expressions.py`). A node without a handler is only searched for nodes that have one.
"""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, ClassVar, TypeVar, cast

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Tree

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comments import comment_block_above, comment_summary, one_line
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.syntax_tree import code_children, find_child
from ctxls.code.languages.expressions import HERE, NOTHING, OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import ALIAS, CALLS, CLASSES, PLACES, REFERS, SLOT, Definition, Facts, kind_precedence

Handler = Callable[[Any, Node], Expr | None]
Method = TypeVar("Method")


class Reader:
    grammar: ClassVar[Callable[[], object]]
    literals: ClassVar[tuple[str, ...]] = ()  # the node types whose values are never the project's, such as numbers
    nulls: ClassVar[tuple[str, ...]] = ()  # the node types of `null`, `nil` or `None`
    skipped: ClassVar[tuple[str, ...]] = ()  # the node types with nothing to record
    doc_comments: ClassVar[bool] = True  # whether documentation is a comment above the definition
    hash_comments: ClassVar[bool] = False  # whether a comment starts with `#`, and not with `//`
    string_pattern: ClassVar[bytes | None] = None  # for a language in which a quote does not always open a string

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source
        self._ascii: str | None = None  # the source as text, if it is ASCII and so has the same offsets
        self.facts = Facts()
        self.scope = self.top_scope = Scope()
        self.wildcards: list[Expr] = []  # the modules whose names the file imports all at once
        self._deferred: deque[tuple[Scope, Callable[[], object]]] = deque()
        self._handlers = _handlers(cast(Any, type(self)))

    @classmethod
    def new_parser(cls) -> Parser:
        return Parser(_load_grammar(cls.grammar))

    @classmethod
    def parse(cls, source: bytes) -> Tree:
        return cls.new_parser().parse(source)

    @staticmethod
    def code_in(text: str) -> str:
        """Return the code to parse. If the file wraps it in something else, each part of it must keep its line."""
        return text

    @staticmethod
    def line_ending(line: bytes) -> bytes:
        """Return what a half-typed line needs after its brackets are closed to be a statement, such as `;`."""
        return b""

    def read(self, root: Node) -> Facts:
        self._ascii = self.source.decode() if self.source.isascii() else None  # a subclass may have repaired it
        self.begin(root)
        for node in root.named_children:
            with suppress(RecursionError):  # if one statement is nested too deeply, the others still count
                self.visit(node)
        while self._deferred:
            self.scope, work = self._deferred.popleft()
            with suppress(RecursionError):
                work()
        self.finish()
        self.facts.definitions = _sort_by_position(self.facts.definitions)
        return self.facts

    def begin(self, root: Node) -> None:
        """Prepare to read. By default, a first comment with a blank line below it is the file's documentation."""
        first = root.named_child(0) if root.named_child_count else None
        if first is not None and first.type.endswith("comment"):
            second = first.next_named_sibling
            if second is None or second.start_point[0] > first.end_point[0] + 1:
                self.facts.doc = comment_summary(self.text(first))

    def finish(self) -> None:
        """Record what is known only once the whole file is read."""
        self.set_lookup_places("", [HERE, *self.wildcards])

    def set_lookup_places(self, context: str, places: Iterable[Expr]) -> None:
        """Record where the graph must look, in order, for the names that are used in `context`."""
        self.facts.meanings[PLACES + context] = (tags.TUPLE, *dict.fromkeys(places))

    # Walking the tree

    def visit(self, node: Node | None) -> Expr:
        """Run the node's handler, and return the node's value."""
        if node is None:
            return UNKNOWN
        handler = self._handlers.get(node.kind_id)
        if handler is not None:
            return handler(self, node) or UNKNOWN
        self.visit_children(node)
        return UNKNOWN

    def visit_children(self, node: Node) -> None:
        """Run the handlers of the nodes below this one, and drop their values."""
        handlers = self._handlers
        waiting = node.named_children[::-1]
        while waiting:
            child = waiting.pop()
            handler = handlers.get(child.kind_id)
            if handler is None:
                waiting += child.named_children[::-1]
            else:
                handler(self, child)

    def visit_all(self, nodes: Iterable[Node | None]) -> list[Expr]:
        return [self.visit(node) for node in nodes]

    def visit_field(self, node: Node, name: str) -> Expr:
        return self.visit(node.child_by_field_name(name))

    def visit_child(self, node: Node | None, *types: str) -> Expr:
        return self.visit(find_child(node, *types))

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        if self._ascii is not None:
            return self._ascii[node.start_byte : node.end_byte]
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def field_text(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def in_scope(self, scope: Scope) -> "_ScopeSwitch":
        return _ScopeSwitch(self, scope)

    def in_block(self) -> "_ScopeSwitch":
        """Open a scope for the local names of a block."""
        return _ScopeSwitch(self, self.scope.block())

    def defer(self, scope: Scope, work: Callable[[], object]) -> None:
        """Run `work` in `scope` after the code around it is read, as a function's body can see the names below it."""
        self._deferred.append((scope, work))

    # Handlers that many languages use, as in `on_parenthesized_expression = Reader.first_value`

    def first_value(self, node: Node) -> Expr:
        """Visit the children and return the first one's value, as for `(a)`, `await a` or `&a`."""
        values = [self.visit(child) for child in code_children(node)]
        return values[0] if values else UNKNOWN

    def outside_value(self, node: Node) -> Expr:
        """Visit a node that may hold code, but whose value is never the project's, such as an interpolated string."""
        self.visit_children(node)
        return OUTSIDE

    def self_value(self, node: Node) -> Expr:
        return derive(tags.SELF, self.scope.owner)

    def super_value(self, node: Node) -> Expr:
        return derive(tags.SUPER, self.scope.owner)

    def visit_subscript(self, node: Node) -> Expr:
        return derive(tags.INDEX, self.first_value(node), None)

    def visit_ternary(self, node: Node) -> Expr:
        self.visit_field(node, "condition")
        return self.either_field(node, "consequence", "alternative")

    def either_field(self, node: Node, one: str, other: str) -> Expr:
        """Return a value that may be that of either field, as for `a ?? b`."""
        return limit_size(either(self.visit_field(node, one), self.visit_field(node, other)))

    def element_value(self, nodes: Iterable[Node]) -> Expr:
        """Visit the elements of a list or map literal, and return a value that may be any of them."""
        values = self.visit_all(nodes)
        return either(*values) if values else UNKNOWN

    def visit_block(self, node: Node) -> None:
        with self.in_block():
            self.visit_children(node)

    def visit_return(self, node: Node) -> None:
        if node.named_child_count:
            self.scope.results.append(self.first_value(node))

    # Names

    def lookup(self, name: str, tag: int = tags.NAME) -> Expr:
        """Return the value of a local name. Any other name gives an expression for the graph to look up."""
        scope: Scope | None = self.scope
        while scope is not None:
            found = scope.names.get(name)
            if found is not None:
                return found
            scope = scope.parent
        return (tag, name, self.scope.context)

    def bind(self, name: str, value: Expr, *, declared: bool = False) -> None:
        """Make `name` a local of this scope. With `declared`, `value` is its written type, which assignments keep."""
        self.scope.names[name] = limit_size(value)
        if declared:
            self.scope.declared_types[name] = value

    def reassign(self, name: str, value: Expr) -> bool:
        """Add a value to those that a local may have, as the assignment may not run. Return False if it is no local."""
        holder = self.scope.scope_of(name)
        if holder is not None and name not in holder.declared_types:
            holder.names[name] = limit_size(either(holder.names[name], value))
        return holder is not None

    def add_alias(self, name: str, target: Expr, key: str = "") -> None:
        """Make `name` stand for `target`, as an import does: as a local in a function, and as a key elsewhere."""
        if self.scope.in_function:
            self.bind(name, target)
        else:
            self.add_key(key or self.scope.prefix + name, ALIAS, target)

    # Uses

    def record_use(self, kind: str, what: Expr, at: Node) -> Expr:
        """Record that `at` calls or names `what`, and return `what`. A constant, or an empty kind, is not recorded."""
        if len(what) > 1 and kind:
            self.facts.uses.setdefault((kind, what), []).append(at.start_point[0] + 1)
        return what

    def visit_name(self, node: Node) -> Expr:
        """Record a bare name that is read for its value, and return that value."""
        what = self.lookup(self.text(node))
        if what[0] in (tags.NAME, tags.DEF) or (what[0] == tags.ATTR and what[1][0] == tags.MODULE):
            self.record_use(REFERS, what, node)
        return what

    def use_member(self, owner: Expr, name: Node | None, kind: str = REFERS, mark: str = "") -> Expr:
        """Record a use of `owner.name`, and return that member. `mark` goes before the name in its key."""
        if name is None or owner is OUTSIDE:
            return UNKNOWN if name is None else OUTSIDE
        what = (tags.ATTR, limit_size(owner) if owner[0] == tags.CALL else owner, mark + self.text(name))
        if owner is not UNKNOWN or kind == CALLS:
            self.record_use(kind, what, name)
        return what

    # Definitions

    def add_key(self, key: str, kind: str, meaning: Expr | None = None) -> None:
        """Make `key` known to the graph. If it already is, the kind of higher rank wins, and equal ranks merge."""
        kinds, meanings = self.facts.kinds, self.facts.meanings
        lead = kind_precedence(kind) - kind_precedence(kinds[key]) if key in kinds else 1
        if lead > 0 or (lead == 0 and kinds[key] == SLOT):
            kinds[key] = kind
        if lead > 0:
            meanings.pop(key, None)
        if lead >= 0 and meaning is not None:
            self.add_meaning(key, meaning)

    def add_meaning(self, key: str, meaning: Expr) -> None:
        """Merge `meaning` with what `key` already stands for: more bases, another overload, or another value."""
        old = self.facts.meanings.get(key)
        if old is not None and old != meaning:
            if old[0] == meaning[0] == tags.TUPLE and self.facts.kinds.get(key) in CLASSES:
                meaning = (tags.TUPLE, *dict.fromkeys(old[1:] + meaning[1:]))
            elif old[0] == meaning[0] == tags.FUNCTION:
                meaning = _merge_overloads(old, meaning)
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
        """Record `node` as a definition, and return the scope inside it.

        Its signature runs from `head` (by default the node's start) to `body`.
        """
        scope, head = self.scope, head or node
        short_name = name if isinstance(name, str) else self.text(name)
        key = key or scope.prefix + short_name
        qualname = (scope.qualifier if qualifier is None else qualifier) + short_name
        first_row = node.start_point[0]
        if self.doc_comments:
            first_row, doc = comment_block_above(node)
        last_row = node.end_point[0] if node.end_point[1] else node.end_point[0] - 1  # it may end with its line break
        start, end = first_row + 1, max(first_row, last_row) + 1
        line = (head if isinstance(name, str) else name).start_point[0] + 1
        code = self.source[head.start_byte : (body.start_byte if body else node.end_byte)].rstrip()
        signature = one_line(self._strip_comments(node, head.start_byte, code[:2000])).rstrip(" :;={")
        self.facts.definitions.append(
            Definition(short_name, qualname, key, kind, start, line, end, scope.index, signature, doc, body is not None)
        )
        self.add_key(key, kind, meaning)
        if scope.in_function:
            scope.names[short_name] = (tags.DEF, key)
        return scope.inside(key, qualname, kind, len(self.facts.definitions) - 1)

    def amend(self, inner: Scope, **changes: Any) -> None:
        """Change fields of the definition for which `define` returned the scope `inner`."""
        self.facts.definitions[inner.index] = self.facts.definitions[inner.index]._replace(**changes)

    def _strip_comments(self, node: Node, start: int, code: bytes) -> str:
        """Return a signature without its comments, which on one line would swallow the code after them."""
        end = start + len(code)
        waiting = [node] if b"\n" in code and (b"#" if self.hash_comments else b"/") in code else []
        while waiting:  # go from right to left, so that the offsets stay true
            each = waiting.pop()
            if each.type.endswith("comment"):
                code = code[: each.start_byte - start] + code[each.end_byte - start :]
            else:
                waiting += (child for child in each.children if start <= child.end_byte and child.start_byte < end)
        return code.decode(errors="replace")

    def inferred_result(self) -> Expr:
        """Return what the function that has just been read was seen to return."""
        return limit_size(either(*self.scope.results)) if self.scope.results else NOTHING

    def inferred_generator(self) -> Expr | None:
        """Return a collection of what that function was seen to yield, or None if it has no `yield`."""
        return (tags.MANY, limit_size(either(*self.scope.yields))) if self.scope.yields else None


class _ScopeSwitch:
    """Puts a reader in a scope for a `with` statement. With `contextmanager`, reading a file takes 2% longer."""

    def __init__(self, reader: Reader, scope: Scope) -> None:
        self._reader, self._inner, self._outer = reader, scope, reader.scope

    def __enter__(self) -> None:
        self._reader.scope = self._inner

    def __exit__(self, *_: object) -> None:
        self._reader.scope = self._outer


def also_handles(*node_types: str) -> Callable[[Method], Method]:
    """Return a decorator that gives a handler these node types, besides the one in its name."""

    def decorate(handler: Method) -> Method:
        vars(handler)["node_types"] = node_types
        return handler

    return decorate


def field_handler(*names: str) -> Handler:
    """Return a handler that visits these fields in order, and whose value is that of the last."""

    def handler(reader: Reader, node: Node) -> Expr:
        for name in names:
            value = reader.visit(node.child_by_field_name(name))
        return value

    return handler


def _sort_by_position(definitions: list[Definition]) -> list[Definition]:
    """Sort the definitions by their position in the file. A parent stays ahead of its children."""
    order = sorted(range(len(definitions)), key=lambda at: definitions[at].start)
    moved = {old: new for new, old in enumerate(order)} | {-1: -1}
    ordered = (definitions[at] for at in order)
    return [each if moved[each.parent] == each.parent else each._replace(parent=moved[each.parent]) for each in ordered]


def _merge_overloads(one: Expr, other: Expr) -> Expr:
    """Merge the FUNCTION expressions of two overloads, position by position."""
    if len(one) < len(other):
        one, other = other, one
    return (tags.FUNCTION, *map(either, one[1:], other[1:]), *one[len(other) :])


@cache
def _load_grammar(load: Callable[[], object]) -> Grammar:
    return Grammar(load())


@cache
def _handlers(reader: Any) -> dict[int, Handler]:
    """Return a reader class's handlers, by the grammar's number for each node type."""
    by_type: dict[str, Handler] = {}
    for types, value in ((reader.literals, OUTSIDE), (reader.nulls, NOTHING), (reader.skipped, UNKNOWN)):
        by_type |= dict.fromkeys(types, _constant_handler(value))
    for base in reversed(reader.__mro__):
        for name, handler in vars(base).items():
            if name.startswith("on_"):
                by_type |= dict.fromkeys((name[3:], *getattr(handler, "node_types", ())), handler)
    grammar = _load_grammar(reader.grammar)
    named = (kind_id for kind_id in range(grammar.node_kind_count) if grammar.node_kind_is_named(kind_id))
    return {kind_id: by_type[name] for kind_id in named if (name := grammar.node_kind_for_id(kind_id)) in by_type}


def _constant_handler(value: Expr) -> Handler:
    return lambda reader, node: value
