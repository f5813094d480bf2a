"""Reads Go's types, expressions and statements."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ANNOTATES, CALLS, REFERS
from ctxls.code.languages.go.standard_library import CONCRETE_RESULTS, is_concrete

_PRIMITIVE = frozenset(
    "bool byte complex64 complex128 float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 "
    "uint32 uint64 uintptr".split()
)
NAMED_TYPES = ("type_identifier", "qualified_type", "generic_type")
_RETURN_FIRST_ARGUMENT = frozenset({"make", "new", "append", "min", "max"})


def concrete(value: Expr) -> Expr:
    """Mark a value whose type cannot be an interface: if the type is a library's, so are its methods."""
    return (tags.FIRST, value, value[1]) if value[0] == tags.INSTANCE and value[1][0] == tags.ATTR else value


class GoExpressionReader(Reader):
    """Visiting a type gives a value of that type. A type parameter `T` is the local name `[T]`."""

    literals = ("int_literal", "float_literal", "rune_literal", "interpreted_string_literal", "raw_string_literal")
    skipped = ("comment",)

    on_identifier = Reader.visit_name
    on_type_assertion_expression = field_handler("operand", "type")
    on_parenthesized_type = on_parenthesized_expression = on_literal_element = on_slice_expression = Reader.first_value
    on_block = on_if_statement = on_for_statement = on_expression_switch_statement = Reader.visit_block
    on_expression_case = on_default_case = on_communication_case = Reader.visit_block

    # Types

    def use_named(self, node: Node, kind: str = ANNOTATES) -> Expr:
        """Record a use of a named type or a generic function, and return it, rather than a value of it."""
        if node.type == "generic_type":
            self.visit_field(node, "type_arguments")
            node = node.child_by_field_name("type") or node
        if node.type == "qualified_type":
            package = self.lookup(self.field_text(node, "package"))
            return self.use_member(package, node.child_by_field_name("name"), kind)
        return self.record_use(kind, self.lookup(self.text(node)), node)

    def full_type_name(self, node: Node) -> str:
        """Return a type's name after the path of its package, as in `net/http.Handler`, if it is an imported one."""
        if node.type == "generic_type":
            node = node.child_by_field_name("type") or node
        package = self.lookup(self.field_text(node, "package"))
        return f"{package[1]}.{self.field_text(node, 'name')}" if package[0] == tags.MODULE else self.text(node)

    def on_type_identifier(self, node: Node) -> Expr:
        name = self.text(node)
        if name in _PRIMITIVE:
            return OUTSIDE
        return self.scope.find(f"[{name}]") or derive(tags.INSTANCE, self.use_named(node))

    @also_handles("generic_type")
    def on_qualified_type(self, node: Node) -> Expr:
        value = derive(tags.INSTANCE, self.use_named(node))
        return concrete(value) if is_concrete(self.full_type_name(node)) else value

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

    # Expressions

    def on_selector_expression(self, node: Node, kind: str = REFERS) -> Expr:
        return self.use_member(self.visit_field(node, "operand"), node.child_by_field_name("field"), kind)

    def on_call_expression(self, node: Node) -> Expr:
        callee = self._use_callee(node.child_by_field_name("function") or node)
        arguments = self.visit_all(field_items(node, "arguments"))
        if callee[0] == tags.NAME and callee[1] in _RETURN_FIRST_ARGUMENT and arguments:
            return (tags.FIRST, (tags.CALL, callee), arguments[0])
        if callee[0] == tags.ATTR and callee[1][0] == tags.MODULE and callee[1][1] in CONCRETE_RESULTS:
            return (tags.FIRST, (tags.CALL, callee), callee)
        return derive(tags.CALL, callee)

    def _use_callee(self, node: Node) -> Expr:
        if node.type == "selector_expression":
            return self.on_selector_expression(node, CALLS)
        if node.type in ("identifier", *NAMED_TYPES):
            return self.use_named(node, CALLS)
        return self.record_use(CALLS, self.visit(node), node)

    def on_type_conversion_expression(self, node: Node) -> Expr:
        """Read a conversion, or a call `f[T](x)`, which the grammar takes for one."""
        self.visit_field(node, "operand")
        type_node = node.child_by_field_name("type")
        if type_node is not None and type_node.type == "generic_type":
            return derive(tags.CALL, self.use_named(type_node, CALLS))
        return self.visit(type_node)

    def on_type_instantiation_expression(self, node: Node) -> Expr:
        type_node, *arguments = code_children(node)
        self.visit_all(arguments)
        return self.use_named(type_node, REFERS)

    def on_index_expression(self, node: Node) -> Expr:
        self.visit_field(node, "index")
        return derive(tags.INDEX, self.visit_field(node, "operand"), None)

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.visit_field(node, "operand")
        return derive(tags.INDEX, derive(tags.ITEM, value), 0) if self.field_text(node, "operator") == "<-" else value

    def on_composite_literal(self, node: Node) -> Expr:
        type_node = node.child_by_field_name("type")
        if type_node is not None and type_node.type in NAMED_TYPES:
            value = concrete(derive(tags.INSTANCE, self.use_named(type_node, CALLS)))
        else:
            value = self.visit(type_node)
        self._visit_elements(node.child_by_field_name("body"), limit_size(value))
        return value

    def _visit_elements(self, list_node: Node | None, container: Expr) -> None:
        for each in code_children(list_node):
            *keys, element = code_children(each) if each.type == "keyed_element" else [each]
            for key in keys:
                if container[0] != tags.MAP and (name := find_child(key, "identifier")):
                    self.record_use(REFERS, derive(tags.ATTR, container, self.text(name)), name)
                else:
                    self.visit(key)
            if nested := find_child(element, "literal_value"):
                self._visit_elements(nested, container[2] if container[0] == tags.MAP else UNKNOWN)
            else:
                self.visit(element)

    def on_func_literal(self, node: Node) -> Expr:
        function, names = self.signature(node)
        with self.in_block():
            self.scope.names.update(names)
            self.visit_field(node, "body")
        return function

    # Local variables. Their types never change, so plain assignments tell nothing.

    def assigned_values(self, right: Node | None, count: int) -> list[Expr]:
        """Return the value that each of `count` names gets from the right side of a declaration."""
        nodes = code_children(right) if right is not None and right.type == "expression_list" else [right]
        values = [self.visit(each) for each in nodes]
        if len(nodes) == 1 and count > 1 and nodes[0] is not None and nodes[0].type == "call_expression":
            return [derive(tags.INDEX, limit_size(values[0]), position) for position in range(count)]
        return values + [OUTSIDE] * (count - len(values))

    @also_handles("receive_statement")
    def on_short_var_declaration(self, node: Node) -> None:
        names = field_items(node, "left")
        self._bind_left_side(node, self.assigned_values(node.child_by_field_name("right"), len(names)))

    def on_range_clause(self, node: Node) -> None:
        pair = derive(tags.ITEM, self.visit_field(node, "right"))
        self._bind_left_side(node, [derive(tags.INDEX, pair, 0), derive(tags.INDEX, pair, 1)])

    def _bind_left_side(self, node: Node, values: list[Expr]) -> None:
        declares = find_child(node, ":=") is not None and self.scope.in_function
        for name, value in zip(field_items(node, "left"), values, strict=False):
            if not declares:
                self.visit(name)
            elif self.text(name) not in self.scope.names:
                self.bind(self.text(name), value)

    def on_type_switch_statement(self, node: Node) -> None:
        with self.in_block():
            self.visit_field(node, "initializer")
            subject, alias = self.visit_field(node, "value"), self.field_text(node, "alias")
            for case in (each for each in code_children(node) if each.type.endswith("_case")):
                types = [self.visit(each) for each in case.children_by_field_name("type") if each.is_named]
                with self.in_block():
                    self.bind(alias, types[0] if len(types) == 1 else subject)
                    self.visit_child(case, "statement_list")
