"""Reads Java's types, expressions and local variables."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.jvm_reader import FIELD_MARK, JvmReader
from ctxls.code.languages.common.overload_reader import Parameter, number_type
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import (
    code_children,
    field_items,
    find_child,
    first_child,
    flatten_operands,
    list_items,
)
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import CALLS
from ctxls.code.languages.overloads import LAMBDA, NULL, standard_type

_CONSUMER_TYPES = frozenset({"Consumer", "BiConsumer", "Predicate", "BiPredicate", "UnaryOperator"})
_FUNCTION_TYPES = frozenset({"Function", "BiFunction", "Supplier", "Callable"})
_ARGUMENT_TYPES = {
    "string_literal": "String",
    "character_literal": "char",
    "class_literal": "Class",
    "null_literal": NULL,
    **dict.fromkeys(("true", "false", "instanceof_expression"), "boolean"),
    **dict.fromkeys(("lambda_expression", "method_reference"), LAMBDA),
}
_BOOLEAN_OPERATORS = frozenset("! == != < <= > >= && ||".split())


class JavaExpressionReader(JvmReader):
    literals = ("string_literal", "character_literal", "decimal_integer_literal", "true", "false", "void_type")
    argument_types = _ARGUMENT_TYPES
    nulls = ("null_literal",)
    skipped = ("line_comment", "block_comment", "break_statement", "continue_statement", "module_declaration")
    scalars = frozenset("String StringBuilder Boolean Byte Character Short Integer Long Float Double Class".split())

    on_element_value_pair = field_handler("value")
    on_this = JvmReader.this_value
    on_parenthesized_expression = Reader.first_value
    on_block = on_constructor_body = on_for_statement = on_catch_clause = Reader.visit_block
    on_try_with_resources_statement = on_switch_block = on_switch_rule = Reader.visit_block
    on_super = Reader.super_value
    on_cast_expression = field_handler("value", "type")
    on_ternary_expression = Reader.visit_ternary
    on_class_literal = Reader.outside_value

    # Types

    def split_type(self, node: Node | None) -> tuple[list[str], list[Expr]]:
        """Return the words of a class's dotted name, and its type arguments."""
        names: list[str] = []
        arguments = self.visit_all(list_items(node, "type_arguments"))
        while node is not None and (inside := code_children(node)):
            if node.type.startswith("scoped"):
                names.append(self.text(inside[-1]))
            node = inside[-1 if node.type == "annotated_type" else 0]
        return [self.text(node), *reversed(names)], arguments

    def class_named(self, node: Node | None) -> Expr:
        return self.type_named(self.split_type(node)[0])

    @also_handles("scoped_type_identifier", "generic_type")
    def on_type_identifier(self, node: Node) -> Expr:
        return self.use_type(*self.split_type(node), node)

    @also_handles("floating_point_type", "boolean_type")
    def on_integral_type(self, node: Node) -> Expr:
        return standard_type(self.text(node))

    def standard_generic(self, name: str, arguments: list[Expr]) -> Expr | None:
        if name in _CONSUMER_TYPES:
            return (tags.FUNCTION, UNKNOWN, *arguments)
        if name in _FUNCTION_TYPES:
            return (tags.FUNCTION, arguments[-1], *arguments[:-1])
        return super().standard_generic(name, arguments)

    def on_array_type(self, node: Node) -> Expr:
        return self._with_dimensions(self.visit_field(node, "element"), node)

    def _with_dimensions(self, value: Expr, node: Node) -> Expr:
        """Wrap the value in one collection for each `[]` that the node has."""
        for _ in range(min(4, self.field_text(node, "dimensions").count("["))):
            value = (tags.MANY, value)
        return value

    @also_handles("annotated_type")
    def on_wildcard(self, node: Node) -> Expr:
        return [UNKNOWN, *map(self.visit, code_children(node))][-1]

    def on_type_parameter(self, node: Node) -> None:
        name = find_child(node, "type_identifier")
        self.bind_type_parameter(name)
        if bounds := [self.class_named(each) for each in list_items(node, "type_bound")]:
            self.bind_type_parameter(name, bounds[0])

    @also_handles("marker_annotation")
    def on_annotation(self, node: Node) -> None:
        self.record_annotation(self.class_named(node.child_by_field_name("name")), node)
        self.visit_field(node, "arguments")

    # Locals

    def variable_type(self, declaration: Node, declarator: Node, value: Expr = UNKNOWN) -> Expr:
        """Return a variable's declared type. For `var`, return the value that it starts with."""
        type_node = declaration.child_by_field_name("type")
        return value if self.text(type_node) == "var" else self._with_dimensions(self.visit(type_node), declarator)

    def on_local_variable_declaration(self, node: Node) -> None:
        self.visit_child(node, "modifiers")
        for each in node.children_by_field_name("declarator"):
            self.bind(self.field_text(each, "name"), self.variable_type(node, each, self.visit_field(each, "value")))

    def on_formal_parameter(self, node: Node) -> Expr:
        self.visit_child(node, "modifiers")
        value = self.variable_type(node, node, self.visit_field(node, "value"))
        self.bind(self.field_text(node, "name"), value)
        return value

    def bind_parameters(self, node: Node) -> list[Parameter]:
        """Bind a declaration's parameters as locals, and return them."""
        found = []
        for each in field_items(node, "parameters"):
            value = self.visit(each)
            if each.type == "spread_parameter":
                written = next((part for part in code_children(each) if part.type != "modifiers"), None)
                found.append(Parameter(self.text(written), value[1], is_variadic=True))
            elif each.type == "formal_parameter":
                found.append(Parameter(self.field_text(each, "type") + self.field_text(each, "dimensions"), value))
        return found

    def on_resource(self, node: Node) -> Expr:
        return self.on_formal_parameter(node) if node.child_by_field_name("name") else self.first_value(node)

    def on_spread_parameter(self, node: Node) -> Expr:
        declarator = find_child(node, "variable_declarator")
        value = (tags.MANY, [UNKNOWN, *(self.visit(each) for each in code_children(node) if each != declarator)][-1])
        self.bind(self.text(first_child(declarator)), value)
        return value

    def on_catch_formal_parameter(self, node: Node) -> None:
        self.bind(self.field_text(node, "name"), either(*map(self.visit, list_items(node, "catch_type"))))

    def on_enhanced_for_statement(self, node: Node) -> None:
        element = derive(tags.ITEM, self.visit_field(node, "value"))
        with self.in_block():
            self.bind(self.field_text(node, "name"), self.variable_type(node, node, element))
            self.visit_field(node, "body")

    def on_instanceof_expression(self, node: Node) -> None:
        self.visit_field(node, "left")
        self.visit_field(node, "pattern")
        self.bind(self.field_text(node, "name"), self.visit_field(node, "right"))

    @also_handles("record_pattern_component")
    def on_type_pattern(self, node: Node) -> None:
        self.bind(self.text(find_child(node, "identifier")), self.visit(first_child(node)))

    def on_lambda_expression(self, node: Node, callback: Expr = UNKNOWN) -> None:
        parameters = node.child_by_field_name("parameters")
        nodes = [parameters] if parameters and parameters.type == "identifier" else code_children(parameters)
        with self.in_block():
            for position, each in enumerate(nodes):
                if each.type == "identifier":
                    self.bind(self.text(each), self.lambda_parameter(callback, position))
                else:
                    self.visit(each)
            self.visit_field(node, "body")

    # Expressions

    def on_identifier(self, node: Node) -> Expr:
        return self.use_variable(self.text(node), node)

    def on_field_access(self, node: Node) -> Expr:
        owner, name = self.visit_field(node, "object"), node.child_by_field_name("field")
        if name is None or name.type == "this":
            return derive(tags.SELF, owner)
        capitalised = self.use_capitalised_member(node, owner, name)
        return capitalised or self.use_member(limit_size(owner), name, mark=FIELD_MARK)

    def on_method_invocation(self, node: Node) -> Expr:
        target, name = node.child_by_field_name("object"), node.child_by_field_name("name")
        if target is None:
            callee = self.record_use(CALLS, (tags.NAME, self.text(name), self.scope.context), name or node)
        else:
            callee = self.use_member(self.visit(target), name, CALLS)
        callee = self.visit_arguments(node, callee)
        self.visit_field(node, "type_arguments")
        # A stream's elements say nothing of what a collector makes of them.
        return UNKNOWN if self.text(name) == "collect" and target and target.type == node.type else (tags.CALL, callee)

    def visit_arguments(self, call: Node, callee: Expr) -> Expr:
        """Read the arguments of the call that was just recorded, and return the overloads that they choose."""

        def read(position: int, node: Node) -> Expr:
            if node.type != "lambda_expression":
                return self.argument_value(node, self.visit(node))
            self.on_lambda_expression(node, derive(tags.PARAMETER, callee, position))
            return standard_type(LAMBDA)

        return self.with_arguments(callee, lambda: [read(*each) for each in enumerate(field_items(call, "arguments"))])

    def literal_type(self, node: Node) -> str:
        if node.type.endswith(("integer_literal", "floating_point_literal")):
            return number_type(self.text(node))
        if node.type == "method_invocation" and self.field_text(node, "name") == "toString":
            return "" if field_items(node, "arguments") else "String"
        if node.type not in ("unary_expression", "binary_expression"):
            return super().literal_type(node)
        operator = self.field_text(node, "operator")
        if operator in _BOOLEAN_OPERATORS:
            return "boolean"
        if operator == "+" and any(each.type == "string_literal" for each in flatten_operands(node)):
            return "String"
        operand = node.child_by_field_name("operand")
        return self.literal_type(operand) if operand and operand.type != "character_literal" else ""

    def on_array_creation_expression(self, node: Node) -> Expr:
        value = self.visit_field(node, "type")
        self.visit_field(node, "value")
        for each in node.children_by_field_name("dimensions"):
            self.visit(each)
            for _ in range(1 if each.type == "dimensions_expr" else min(4, self.text(each).count("["))):
                value = (tags.MANY, value)
        return limit_size(value)

    def on_method_reference(self, node: Node) -> None:
        """Record `Cart::total` as a call, so that it stays a possible caller when its receiver is unknown."""
        owner, name = self.visit(first_child(node)), node.children[-1]
        if name.type != "new":
            self.use_member(owner, name, CALLS)
        elif (target := first_child(node)) and target.type != "array_type":
            self.record_use(CALLS, self.class_named(target) if target.type == "generic_type" else owner, name)

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        self.visit_arguments(node, self.chain_constructor(self.visit_field(node, "constructor"), node))

    def on_array_access(self, node: Node) -> Expr:
        self.visit_field(node, "index")
        return derive(tags.INDEX, self.visit_field(node, "array"), None)

    def on_labeled_statement(self, node: Node) -> None:
        self.visit_all(code_children(node)[1:])
