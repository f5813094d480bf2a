"""Reads Go's expressions and statements."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import CALLS, REFERS
from ctxls.code.languages.go.types import NAMED_TYPES, GoTypeReader, concrete

_RETURN_FIRST_ARGUMENT = frozenset({"make", "new", "append", "min", "max"})


class GoExpressionReader(GoTypeReader):
    literals = ("int_literal", "float_literal", "rune_literal", "interpreted_string_literal", "raw_string_literal")
    skipped = ("comment",)

    on_identifier = Reader.visit_name
    on_type_assertion_expression = field_handler("operand", "type")
    on_parenthesized_expression = on_literal_element = on_slice_expression = Reader.first_value
    on_block = on_if_statement = on_for_statement = on_expression_switch_statement = Reader.visit_block
    on_expression_case = on_default_case = on_communication_case = Reader.visit_block

    def on_selector_expression(self, node: Node, kind: str = REFERS) -> Expr:
        return self.use_member(self.visit_field(node, "operand"), node.child_by_field_name("field"), kind)

    def on_call_expression(self, node: Node) -> Expr:
        callee = self._use_callee(node.child_by_field_name("function") or node)
        arguments = self.visit_all(field_items(node, "arguments"))
        if callee[0] == tags.NAME and callee[1] in _RETURN_FIRST_ARGUMENT and arguments:
            return (tags.FIRST, (tags.CALL, callee), arguments[0])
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
