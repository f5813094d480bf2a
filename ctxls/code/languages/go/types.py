"""Reads Go's types."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.common.syntax_tree import code_children
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive
from ctxls.code.languages.facts import ANNOTATES

_PRIMITIVE = frozenset(
    "bool byte complex64 complex128 float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 "
    "uint32 uint64 uintptr".split()
)
NAMED_TYPES = ("type_identifier", "qualified_type", "generic_type")


def concrete(value: Expr) -> Expr:
    """Mark a value whose type cannot be an interface: if the type is a library's, so are its methods."""
    return (tags.FIRST, value, value[1]) if value[0] == tags.INSTANCE and value[1][0] == tags.ATTR else value


class GoTypeReader(Reader):
    """Visiting a type gives a value of that type. A type parameter `T` is the local name `[T]`."""

    on_parenthesized_type = Reader.first_value

    def use_named(self, node: Node, kind: str = ANNOTATES) -> Expr:
        """Record a use of a named type or a generic function, and return it, rather than a value of it."""
        if node.type == "generic_type":
            self.visit_field(node, "type_arguments")
            node = node.child_by_field_name("type") or node
        if node.type == "qualified_type":
            package = self.lookup(self.field_text(node, "package"))
            return self.use_member(package, node.child_by_field_name("name"), kind)
        return self.record_use(kind, self.lookup(self.text(node)), node)

    def on_type_identifier(self, node: Node) -> Expr:
        name = self.text(node)
        if name in _PRIMITIVE:
            return OUTSIDE
        return self.scope.find(f"[{name}]") or derive(tags.INSTANCE, self.use_named(node))

    @also_handles("generic_type")
    def on_qualified_type(self, node: Node) -> Expr:
        return derive(tags.INSTANCE, self.use_named(node))

    def on_pointer_type(self, node: Node) -> Expr:
        return concrete(self.first_value(node))

    @also_handles("type_constraint")
    def on_type_elem(self, node: Node) -> Expr:
        options = self.visit_all(code_children(node))
        return options[0] if len(options) == 1 else UNKNOWN

    @also_handles("array_type", "implicit_length_array_type")
    def on_slice_type(self, node: Node) -> Expr:
        """Read a slice as a map from positions to elements, since `range` gives both."""
        self.visit_field(node, "length")
        return (tags.MAP, OUTSIDE, self.visit_field(node, "element"))

    def on_map_type(self, node: Node) -> Expr:
        return (tags.MAP, self.visit_field(node, "key"), self.visit_field(node, "value"))

    def on_channel_type(self, node: Node) -> Expr:
        return (tags.MANY, (tags.TUPLE, self.visit_field(node, "value")))

    def on_struct_type(self, node: Node) -> Expr:
        fields = (each for list_node in code_children(node) for each in self.declared_names(list_node))
        return (tags.RECORD, *fields)

    @also_handles("method_elem")
    def on_function_type(self, node: Node) -> Expr:
        return self.signature(node)[0]

    def declared_names(self, list_node: Node | None) -> list[tuple[str, Expr]]:
        """Return the names and the values in a list of parameters or fields."""
        found: list[tuple[str, Expr]] = []
        for each in code_children(list_node):
            value = self.visit_field(each, "type")
            if each.type == "variadic_parameter_declaration":
                value = (tags.MAP, OUTSIDE, value)
            found += [(self.text(name), value) for name in each.children_by_field_name("name")] or [("_", value)]
        return found

    def signature(self, node: Node) -> tuple[Expr, list[tuple[str, Expr]]]:
        """Return a function's FUNCTION expression, and its parameters and named results."""
        names = self.declared_names(node.child_by_field_name("parameters"))
        type_node = node.child_by_field_name("result")
        if type_node is None or type_node.type != "parameter_list":
            return (tags.FUNCTION, self.visit(type_node) if type_node else NOTHING), names
        results = self.declared_names(type_node)
        values = [value for _, value in results]
        return (tags.FUNCTION, values[0] if len(values) == 1 else (tags.TUPLE, *values)), names + results

    def bind_type_parameters(self, node: Node) -> None:
        """Bind each type parameter to its constraint, whose methods a value of that type has."""
        for name, constraint in self.declared_names(node.child_by_field_name("type_parameters")):
            self.bind(f"[{name}]", constraint)
