"""Python's expressions, and the targets that they are assigned to."""

from tree_sitter import Node

from ctxls.code.languages.common.reader import Reader, parts
from ctxls.code.languages.expressions import (
    ATTR,
    CALL,
    CLASS_OF,
    DEF,
    FIRST,
    INDEX,
    ITEM,
    MANY,
    MAP,
    NAME,
    NOTHING,
    OUTSIDE,
    SELF,
    SUPER,
    TUPLE,
    UNKNOWN,
    Expr,
    bounded,
    derived,
    either,
)
from ctxls.code.languages.facts import ANNOTATES, CALLS, SLOT
from ctxls.code.languages.python.type_annotations import Annotation

_SEQUENCES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_COLLECTING = frozenset({"list", "set", "tuple", "frozenset", "sorted", "reversed", "iter"})
_STANDARD_MODULES = frozenset((NAME, name) for name in ("copy", "dataclasses", "typing", "t"))
_LONGEST_TUPLE = 6


class PythonValueReader(Reader):
    literals = ("integer", "float", "true", "false")
    nulls = ("none", "ellipsis")
    skipped = ("comment",)

    on_identifier = Reader.mention
    on_parenthesized_expression = on_await = Reader.inner

    def annotation(self, node: Node | None) -> Expr:
        if node is None:
            return UNKNOWN
        annotation = Annotation(self.lookup, self.scope.owner)
        value = annotation.read(self.text(node))
        for named in annotation.named:
            self.use(ANNOTATES, named, node)
        return value

    def on_string(self, node: Node) -> Expr:
        if self.source[node.start_byte] not in b"\"'":  # it has a prefix, so perhaps interpolations
            self.children(node)
        return OUTSIDE

    on_concatenated_string = Reader.foreign

    def on_attribute(self, node: Node) -> Expr:
        owner = self._owner(node)
        what = self.member(owner, node.child_by_field_name("attribute"))
        return derived(CLASS_OF, owner) if what[-1] == "__class__" else what

    def _owner(self, attribute: Node) -> Expr:
        return self.visit(attribute.child_by_field_name("object"))

    def callee(self, node: Node | None, kind: str = CALLS) -> Expr:
        if node is None:
            return UNKNOWN
        if node.type == "attribute":
            owner = self._owner(node)
            name = node.child_by_field_name("attribute")
            if self.text(name) != "__class__":
                return self.member(owner, name, kind)
            what = derived(CLASS_OF, owner)
        else:
            what = self.lookup(self.text(node)) if node.type == "identifier" else self.visit(node)
        self.use(kind, what, node)
        return what

    def on_call(self, node: Node) -> Expr:
        callee = self.callee(node.child_by_field_name("function"))
        arguments = node.child_by_field_name("arguments")
        if arguments is None:
            return UNKNOWN
        name = callee[1] if callee[0] == NAME else callee[-1] if callee[0] == ATTR else None
        if name == "cast" and len(given := parts(arguments)) == 2:
            self.visit(given[1])
            return (FIRST, (CALL, callee), self.annotation(given[0]))
        if arguments.type != "argument_list":
            values = [self.visit(arguments)]
        elif callee[0] == NAME or (callee[0] == ATTR and callee[1][:2] in _STANDARD_MODULES):
            values = [self.visit(argument) for argument in arguments.named_children]
        else:
            self.children(arguments)
            return derived(CALL, callee)
        if name == "super":
            named = len(values) == 2 and values[0][0] in (NAME, DEF, ATTR)
            return derived(SUPER, values[0] if named else self.scope.owner)
        if name == "TypeVar":
            return values[-1] if len(values) > 1 and b"bound" in (arguments.text or b"") else UNKNOWN
        known = _builtin_result(name, values) if values else None
        return derived(CALL, callee) if known is None else (FIRST, (CALL, callee), known)

    def on_keyword_argument(self, node: Node) -> Expr:
        return self.visit(node.child_by_field_name("value"))

    def on_subscript(self, node: Node) -> Expr:
        value, *indices = node.named_children
        collection = self.visit(value)
        for index in indices:
            self.visit(index)
        if indices and indices[0].type == "slice":
            return collection
        position = self.text(indices[0]) if indices and indices[0].type == "integer" else ""
        return derived(INDEX, collection, int(position) if position.isdecimal() and len(position) < 3 else None)

    def on_list(self, node: Node) -> Expr:
        values = [self.visit(element) for element in parts(node)]
        return (MANY, either(*values) if values else UNKNOWN)

    on_set = on_list

    def on_tuple(self, node: Node) -> Expr:
        values = [self.visit(element) for element in parts(node)]
        return (TUPLE, *values) if len(values) <= _LONGEST_TUPLE else (MANY, either(*values))

    on_expression_list = on_tuple

    def on_dictionary(self, node: Node) -> Expr:
        values = [self.visit(pair) for pair in parts(node)]
        return (MAP, UNKNOWN, either(*values) if values else UNKNOWN)

    def on_pair(self, node: Node) -> Expr:
        self.field(node, "key")
        return self.field(node, "value")

    def on_conditional_expression(self, node: Node) -> Expr:
        values = [self.visit(each) for each in parts(node)]
        return either(values[0], values[-1])

    def on_boolean_operator(self, node: Node) -> Expr:
        left, right = self.field(node, "left"), self.field(node, "right")
        return bounded(either(left, right)) if self.field_text(node, "operator") == "or" else right

    def on_list_comprehension(self, node: Node) -> Expr:
        body, *clauses = parts(node)
        with self.within(self.scope.block()):
            for clause in clauses:
                if clause.type == "for_in_clause":
                    self.iterate(clause)
                else:
                    self.visit(clause)
            element = self.visit(body)
        return (MAP, UNKNOWN, element) if body.type == "pair" else (MANY, element)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def iterate(self, loop: Node) -> None:
        self.assign(loop.child_by_field_name("left"), derived(ITEM, self.field(loop, "right")))

    def on_named_expression(self, node: Node) -> Expr:
        value = self.field(node, "value")
        self.assign(node.child_by_field_name("name"), value)
        return value

    def on_yield(self, node: Node) -> None:
        value = self.inner(node)
        delegates = node.child_count > 2
        self.scope.yields.append(derived(ITEM, value) if delegates else value)

    def assign(self, target: Node | None, value: Expr, *, declared: bool = False) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self.assign_name(self.text(target), value, declared)
        elif kind == "attribute":
            owner = self._owner(target)
            what = self.member(owner, target.child_by_field_name("attribute"))
            owner = owner[1] if owner[0] == CLASS_OF else owner
            if owner[0] == SELF and owner[1][0] == DEF and what is not UNKNOWN:
                self.assign_key(f"{owner[1][1]}.{what[2]}", value, declared)
        elif kind in _SEQUENCES:
            exact = True
            for position, element in enumerate(parts(target)):
                if element.type.startswith("list_splat"):
                    exact = False
                    self.assign(element.named_child(0), (MANY, derived(ITEM, value)))
                elif exact and value[0] == TUPLE and position + 1 < len(value):
                    self.assign(element, value[position + 1])
                else:
                    self.assign(element, derived(INDEX, value, position if exact else None))
        elif kind in ("as_pattern_target", "parenthesized_expression") and target.named_child_count:
            self.assign(target.named_child(0), value)
        else:
            self.visit(target)

    def assign_name(self, name: str, value: Expr, declared: bool) -> None:
        scope = self.scope
        if not scope.local:
            self.assign_key(scope.prefix + name, value, declared)
            if scope.in_class:
                scope.names[name] = (DEF, scope.prefix + name)
        elif name in scope.outer:
            if not self.reassign(name, value):
                self.assign_key(name, value, False)
        elif name in scope.declared and not declared:
            scope.names[name] = bounded((FIRST, scope.declared[name], value))
        else:
            self.bind(name, value, declared=declared)

    def assign_key(self, key: str, value: Expr, declared: bool) -> None:
        """An annotation settles what a variable holds, whatever else is assigned to it."""
        if key in self.top.declared:
            self.enter(key, SLOT)
            return
        if declared and self.facts.kinds.get(key) in (SLOT, "field", "variable", None):
            self.top.declared[key] = value
            self.facts.meanings.pop(key, None)
        self.enter(key, SLOT, bounded(value))


def _builtin_result(name: object, arguments: list[Expr]) -> Expr | None:
    """What the standard function of that name returns, for those that pass their argument on."""
    first = arguments[0]
    if name in ("str", "repr", "int", "len", "bytes", "float"):
        return OUTSIDE
    if first is UNKNOWN or first is NOTHING:
        return None
    if name in _COLLECTING:
        return (MANY, (ITEM, first))
    if name in ("copy", "deepcopy", "replace"):
        return first
    if name in ("next", "min", "max"):
        return (ITEM, first)
    if name == "enumerate":
        return (MANY, (TUPLE, OUTSIDE, (ITEM, first)))
    if name == "zip":
        return (MANY, (TUPLE, *(derived(ITEM, each) for each in arguments)))
    return (CLASS_OF, first) if name == "type" and len(arguments) == 1 else None
