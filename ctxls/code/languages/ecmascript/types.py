"""What TypeScript's types say of a value."""

from tree_sitter import Node

from ctxls.code.languages.common.reader import Reader, operands, part, parts
from ctxls.code.languages.expressions import (
    ALL,
    ATTR,
    CALL,
    CLASS_OF,
    FUNCTION,
    INDEX,
    INSTANCE,
    MANY,
    MAP,
    NOTHING,
    OUTSIDE,
    RECORD,
    SELF,
    TUPLE,
    TYPE,
    UNKNOWN,
    Expr,
    bounded,
    derived,
    either,
)
from ctxls.code.languages.facts import ANNOTATES

_FIRST_ARGUMENT = frozenset(
    "Promise PromiseLike Awaited Readonly Partial Required NonNullable Pick Omit Extract Exclude Mutable "
    "DeepReadonly NoInfer PropsWithChildren".split()
)
_COLLECTIONS = frozenset(
    "Array ReadonlyArray Set ReadonlySet WeakSet Iterable IterableIterator Iterator Generator AsyncIterable "
    "AsyncGenerator AsyncIterableIterator".split()
)
_MAPS = frozenset({"Map", "ReadonlyMap", "WeakMap", "Record"})
_REST_POSITIONS = 4  # a rest parameter stands for this many


class EcmaScriptTypeReader(Reader):
    def type(self, node: Node | None) -> Expr:
        return bounded(self.visit(node))

    def field_type(self, node: Node, name: str) -> Expr:
        return self.type(node.child_by_field_name(name))

    on_type_annotation = on_parenthesized_type = on_readonly_type = on_optional_type = Reader.inner
    on_constraint = on_default_type = Reader.inner

    def on_predefined_type(self, node: Node) -> Expr:
        name = self.text(node)
        if name in ("void", "never"):
            return NOTHING
        return UNKNOWN if name in ("any", "unknown", "object") else OUTSIDE

    def on_literal_type(self, node: Node) -> Expr:
        return NOTHING if self.text(node) in ("null", "undefined") else OUTSIDE

    def on_this_type(self, node: Node) -> Expr:
        return derived(SELF, self.scope.owner)

    def named_type(self, node: Node | None, kind: str = ANNOTATES) -> Expr:
        if node is None:
            return UNKNOWN
        first, *rest = self.text(node).split(".")
        holder = self.scope.holder(f"<{first}>")
        if holder is not None:
            return holder.names[f"<{first}>"]
        named = self.lookup(first, TYPE)
        for name in rest:
            named = derived(ATTR, named, name.strip())
        self.use(kind, named, node)
        return derived(INSTANCE, named)

    on_type_identifier = on_nested_type_identifier = named_type

    def on_generic_type(self, node: Node, kind: str = ANNOTATES) -> Expr:
        name = node.child_by_field_name("name")
        arguments = self.type_arguments(node)
        named = self.named_type(name, kind)
        return standard_generic(self.text(name).rpartition(".")[2], arguments) or named

    def type_arguments(self, node: Node) -> list[Expr]:
        return [self.type(each) for each in parts(node.child_by_field_name("type_arguments"))]

    def type_parameters(self, node: Node) -> None:
        """Each stands for its constraint, or else its default."""
        for parameter in parts(node.child_by_field_name("type_parameters")):
            bound = parameter.child_by_field_name("constraint") or parameter.child_by_field_name("value")
            name = f"<{self.field_text(parameter, 'name')}>"
            self.scope.names[name] = UNKNOWN
            self.scope.names[name] = self.type(bound)

    def on_array_type(self, node: Node) -> Expr:
        return (MANY, self.inner(node))

    def on_tuple_type(self, node: Node) -> Expr:
        elements = (each.child_by_field_name("type") or each for each in parts(node))
        return (TUPLE, *map(self.type, elements))

    def on_union_type(self, node: Node) -> Expr:
        return either(*map(self.type, operands(node)))

    def on_intersection_type(self, node: Node) -> Expr:
        return (ALL, *map(self.type, operands(node)))

    def on_conditional_type(self, node: Node) -> Expr:
        self.field(node, "left")
        self.field(node, "right")
        return either(self.field_type(node, "consequence"), self.field_type(node, "alternative"))

    on_type_query = Reader.inner

    def on_lookup_type(self, node: Node) -> Expr:
        owner, *index = parts(node)
        name = self.text(index[0]) if index else ""
        if name[:1] in ("'", '"') and name[1:-1].isidentifier():
            return derived(ATTR, self.type(owner), name[1:-1])
        return derived(INDEX, self.type(owner), None)

    def on_object_type(self, node: Node) -> Expr:
        fields = []
        for member in parts(node):
            name = self.field_text(member, "name")
            if member.type == "index_signature":
                return (MAP, OUTSIDE, self.field_type(member, "type"))
            if member.type == "property_signature":
                fields.append((name, self.field_type(member, "type")))
            else:
                fields.append((name or "()", self.on_function_type(member)))
        return record(fields)

    def on_function_type(self, node: Node) -> Expr:
        with self.within(self.scope.block()):
            self.type_parameters(node)
            given = parts(node.child_by_field_name("parameters"))
            types = [self.field_type(parameter, "type") for parameter in given]
            return self.signature(self.field_type(node, "return_type"), given, types)

    def on_constructor_type(self, node: Node) -> Expr:
        return derived(CLASS_OF, self.field_type(node, "type"))

    def signature(self, result: Expr, parameters: list[Node], types: list[Expr]) -> Expr:
        positions: list[Expr] = []
        for parameter, declared in zip(parameters, types, strict=True):
            if part(parameter, "rest_pattern") is not None:
                rest = [declared[1] if declared[0] == MANY else UNKNOWN] * _REST_POSITIONS
                positions += declared[1:] if declared[0] == TUPLE else rest
            elif part(parameter, "this") is None:
                positions.append(declared)
        return (FUNCTION, result, *positions)


def record(fields: list[tuple[str, Expr]]) -> Expr:
    return (RECORD, *(each for each in fields if len(each[1]) > 1))


def standard_generic(name: str, arguments: list[Expr]) -> Expr | None:
    """The meaning of the generic types that TypeScript and React define."""
    if not arguments:
        return None
    first = arguments[0]
    if name in _FIRST_ARGUMENT:
        return first
    if name in _COLLECTIONS:
        return (MANY, first)
    if name in _MAPS:
        return (MAP, first, arguments[-1])
    if name == "ReturnType":
        return derived(CALL, first)
    if name == "InstanceType":
        return derived(INSTANCE, first)
    if name in ("FC", "FunctionComponent"):
        return (FUNCTION, UNKNOWN, first)
    if name in ("RefObject", "MutableRefObject", "useRef", "createRef", "createContext"):
        return record([("current", first)])
    return (TUPLE, first, OUTSIDE) if name == "useState" else None
