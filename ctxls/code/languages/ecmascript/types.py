"""Reads TypeScript's types."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, flatten_operands
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import ANNOTATES

_TRANSPARENT_TYPES = frozenset(
    "Promise PromiseLike Awaited Readonly Partial Required NonNullable Pick Omit Extract Exclude Mutable "
    "DeepReadonly NoInfer PropsWithChildren".split()
)
_COLLECTIONS = frozenset(
    "Array ReadonlyArray Set ReadonlySet WeakSet Iterable IterableIterator Iterator Generator AsyncIterable "
    "AsyncGenerator AsyncIterableIterator".split()
)
_MAPS = frozenset({"Map", "ReadonlyMap", "WeakMap", "Record"})
_REST_POSITIONS = 4  # how many positions a rest parameter fills


class EcmaScriptTypeReader(Reader):
    on_type_annotation = on_parenthesized_type = on_readonly_type = on_optional_type = Reader.first_value
    on_constraint = on_default_type = on_type_query = Reader.first_value
    on_this_type = Reader.self_value

    def visit_type(self, node: Node | None) -> Expr:
        return limit_size(self.visit(node))

    def visit_type_field(self, node: Node, name: str) -> Expr:
        return self.visit_type(node.child_by_field_name(name))

    def on_predefined_type(self, node: Node) -> Expr:
        name = self.text(node)
        if name in ("void", "never"):
            return NOTHING
        return UNKNOWN if name in ("any", "unknown", "object") else OUTSIDE

    def on_literal_type(self, node: Node) -> Expr:
        return NOTHING if self.text(node) in ("null", "undefined") else OUTSIDE

    def named_type(self, node: Node | None, kind: str = ANNOTATES) -> Expr:
        if node is None:
            return UNKNOWN
        first, *rest = self.text(node).split(".")
        if type_parameter := self.scope.find(f"<{first}>"):
            return type_parameter
        named = self.lookup(first, tags.TYPE)
        for name in rest:
            named = derive(tags.ATTR, named, name.strip())
        return derive(tags.INSTANCE, self.record_use(kind, named, node))

    on_type_identifier = on_nested_type_identifier = named_type

    def on_generic_type(self, node: Node, kind: str = ANNOTATES) -> Expr:
        name = node.child_by_field_name("name")
        arguments = self.type_arguments(node)
        named = self.named_type(name, kind)
        return standard_generic(self.text(name).rpartition(".")[2], arguments) or named

    def type_arguments(self, node: Node) -> list[Expr]:
        return [self.visit_type(each) for each in field_items(node, "type_arguments")]

    def bind_type_parameters(self, node: Node) -> None:
        """Bind each type parameter `T`, as the local name `<T>`, to its constraint or else its default."""
        for parameter in field_items(node, "type_parameters"):
            bound = parameter.child_by_field_name("constraint") or parameter.child_by_field_name("value")
            name = f"<{self.field_text(parameter, 'name')}>"
            self.scope.names[name] = UNKNOWN
            self.scope.names[name] = self.visit_type(bound)

    def on_array_type(self, node: Node) -> Expr:
        return (tags.MANY, self.first_value(node))

    def on_tuple_type(self, node: Node) -> Expr:
        elements = (each.child_by_field_name("type") or each for each in code_children(node))
        return (tags.TUPLE, *map(self.visit_type, elements))

    def on_union_type(self, node: Node) -> Expr:
        return either(*map(self.visit_type, flatten_operands(node)))

    def on_intersection_type(self, node: Node) -> Expr:
        return (tags.ALL, *map(self.visit_type, flatten_operands(node)))

    def on_conditional_type(self, node: Node) -> Expr:
        self.visit_field(node, "left")
        self.visit_field(node, "right")
        return either(self.visit_type_field(node, "consequence"), self.visit_type_field(node, "alternative"))

    def on_lookup_type(self, node: Node) -> Expr:
        owner, *index = code_children(node)
        name = self.text(index[0]) if index else ""
        if name[:1] in ("'", '"') and name[1:-1].isidentifier():
            return derive(tags.ATTR, self.visit_type(owner), name[1:-1])
        return derive(tags.INDEX, self.visit_type(owner), None)

    def on_object_type(self, node: Node) -> Expr:
        fields = []
        for member in code_children(node):
            name = self.field_text(member, "name")
            if member.type == "index_signature":
                return (tags.MAP, OUTSIDE, self.visit_type_field(member, "type"))
            if member.type == "property_signature":
                fields.append((name, self.visit_type_field(member, "type")))
            else:
                fields.append((name or "()", self.on_function_type(member)))
        return record(fields)

    def on_function_type(self, node: Node) -> Expr:
        with self.in_block():
            self.bind_type_parameters(node)
            parameters = field_items(node, "parameters")
            types = [self.visit_type_field(parameter, "type") for parameter in parameters]
            return self.signature(self.visit_type_field(node, "return_type"), parameters, types)

    def on_constructor_type(self, node: Node) -> Expr:
        return derive(tags.CLASS_OF, self.visit_type_field(node, "type"))

    def signature(self, result: Expr, parameters: list[Node], types: list[Expr]) -> Expr:
        positions: list[Expr] = []
        for parameter, declared in zip(parameters, types, strict=True):
            if find_child(parameter, "rest_pattern") is not None:
                rest = [declared[1] if declared[0] == tags.MANY else UNKNOWN] * _REST_POSITIONS
                positions += declared[1:] if declared[0] == tags.TUPLE else rest
            elif find_child(parameter, "this") is None:
                positions.append(declared)
        return (tags.FUNCTION, result, *positions)


def record(fields: list[tuple[str, Expr]]) -> Expr:
    return (tags.RECORD, *(each for each in fields if len(each[1]) > 1))


def required_value(module: Expr) -> Expr:
    """Return what `require` gives: the value of `module.exports` if that is assigned, or else the module."""
    return (tags.FIRST, (tags.ATTR, module, "="), module)


def default_export(module: Expr) -> Expr:
    """Return what a default import gives, from an ES module or from CommonJS."""
    return (tags.FIRST, (tags.ATTR, module, "default"), (tags.ATTR, module, "="), module)


def or_by_name(imported: Expr, name: str) -> Expr:
    """Return what is imported. If its module is not found, it may be anything of the name that the importer gave it."""
    return (tags.FIRST, (tags.ATTR, UNKNOWN, name), imported)


def standard_generic(name: str, arguments: list[Expr]) -> Expr | None:
    """Return what a generic type of TypeScript or React means, or None for any other type."""
    if not arguments:
        return None
    first = arguments[0]
    if name in _TRANSPARENT_TYPES:
        return first
    if name in _COLLECTIONS:
        return (tags.MANY, first)
    if name in _MAPS:
        return (tags.MAP, first, arguments[-1])
    if name == "ReturnType":
        return derive(tags.CALL, first)
    if name == "InstanceType":
        return derive(tags.INSTANCE, first)
    if name in ("FC", "FunctionComponent"):
        return (tags.FUNCTION, UNKNOWN, first)
    if name in ("RefObject", "MutableRefObject", "useRef", "createRef", "createContext"):
        return record([("current", first)])
    return (tags.TUPLE, first, OUTSIDE) if name == "useState" else None
