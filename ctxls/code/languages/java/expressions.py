"""Java's types, expressions and local variables."""

from tree_sitter import Node

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.java_like_reader import INIT
from ctxls.code.languages.common.jvm_reader import FIELD, JvmReader
from ctxls.code.languages.common.reader import Reader, first_part, part, parts
from ctxls.code.languages.expressions import UNKNOWN, Expr, bounded, derived, either
from ctxls.code.languages.facts import CALLS

_TAKING = frozenset({"Consumer", "BiConsumer", "Predicate", "BiPredicate", "UnaryOperator"})
_GIVING = frozenset({"Function", "BiFunction", "Supplier", "Callable"})


class JavaValueReader(JvmReader):
    literals = (
        *("string_literal", "character_literal", "decimal_integer_literal", "true", "false"),
        *("integral_type", "floating_point_type", "boolean_type", "void_type"),
    )
    nulls = ("null_literal",)
    skipped = ("line_comment", "block_comment", "break_statement", "continue_statement", "module_declaration")
    scalars = frozenset("String StringBuilder Boolean Byte Character Short Integer Long Float Double Class".split())

    on_parenthesized_expression = Reader.inner
    on_block = on_constructor_body = on_for_statement = on_catch_clause = Reader.block
    on_try_with_resources_statement = on_switch_block = on_switch_rule = Reader.block
    on_this = JvmReader.receiver

    # Types

    def written(self, node: Node | None) -> tuple[list[str], list[Expr]]:
        """The parts of a class's name, and its type arguments."""
        names: list[str] = []
        arguments = [self.visit(each) for each in parts(part(node, "type_arguments"))]
        while node is not None and (inside := parts(node)):
            if node.type.startswith("scoped"):
                names.append(self.text(inside[-1]))
            node = inside[-1 if node.type == "annotated_type" else 0]
        return [self.text(node), *reversed(names)], arguments

    def class_named(self, node: Node | None) -> Expr:
        return self.type_named(self.written(node)[0])

    def on_type_identifier(self, node: Node) -> Expr:
        return self.instance(*self.written(node), node)

    on_scoped_type_identifier = on_generic_type = on_type_identifier

    def standard(self, name: str, arguments: list[Expr]) -> Expr | None:
        if name in _TAKING:
            return (x.FUNCTION, UNKNOWN, *arguments)
        if name in _GIVING:
            return (x.FUNCTION, arguments[-1], *arguments[:-1])
        return super().standard(name, arguments)

    def on_array_type(self, node: Node) -> Expr:
        return self._array(self.field(node, "element"), node)

    def _array(self, value: Expr, node: Node) -> Expr:
        for _ in range(min(4, self.field_text(node, "dimensions").count("["))):
            value = (x.MANY, value)
        return value

    def on_wildcard(self, node: Node) -> Expr:
        return [UNKNOWN, *map(self.visit, parts(node))][-1]

    on_annotated_type = on_wildcard

    def on_type_parameter(self, node: Node) -> None:
        name = part(node, "type_identifier")
        self.type_parameter(name)
        if bounds := [self.class_named(each) for each in parts(part(node, "type_bound"))]:
            self.type_parameter(name, bounds[0])

    def on_annotation(self, node: Node) -> None:
        self.annotated_with(self.class_named(node.child_by_field_name("name")), node)
        self.field(node, "arguments")

    on_marker_annotation = on_annotation

    def on_element_value_pair(self, node: Node) -> None:
        self.field(node, "value")

    # Locals

    def typed(self, declaration: Node, declarator: Node, value: Expr = UNKNOWN) -> Expr:
        """What is declared to be in a variable, or for `var` the value that it starts with."""
        written = declaration.child_by_field_name("type")
        return value if self.text(written) == "var" else self._array(self.visit(written), declarator)

    def on_local_variable_declaration(self, node: Node) -> None:
        self.visit(part(node, "modifiers"))
        for each in node.children_by_field_name("declarator"):
            self.bind(self.field_text(each, "name"), self.typed(node, each, self.field(each, "value")))

    def on_formal_parameter(self, node: Node) -> Expr:
        self.visit(part(node, "modifiers"))
        value = self.typed(node, node, self.field(node, "value"))
        self.bind(self.field_text(node, "name"), value)
        return value

    def on_resource(self, node: Node) -> Expr:
        return self.on_formal_parameter(node) if node.child_by_field_name("name") else self.inner(node)

    def on_spread_parameter(self, node: Node) -> Expr:
        declarator = part(node, "variable_declarator")
        value = (x.MANY, [UNKNOWN, *(self.visit(each) for each in parts(node) if each != declarator)][-1])
        self.bind(self.text(first_part(declarator)), value)
        return value

    def on_catch_formal_parameter(self, node: Node) -> None:
        self.bind(self.field_text(node, "name"), either(*map(self.visit, parts(part(node, "catch_type")))))

    def on_enhanced_for_statement(self, node: Node) -> None:
        element = derived(x.ITEM, self.field(node, "value"))
        with self.within(self.scope.block()):
            self.bind(self.field_text(node, "name"), self.typed(node, node, element))
            self.field(node, "body")

    def on_instanceof_expression(self, node: Node) -> None:
        self.field(node, "left")
        self.field(node, "pattern")
        self.bind(self.field_text(node, "name"), self.field(node, "right"))

    def on_type_pattern(self, node: Node) -> None:
        self.bind(self.text(part(node, "identifier")), self.visit(first_part(node)))

    on_record_pattern_component = on_type_pattern

    def on_lambda_expression(self, node: Node, callback: Expr = UNKNOWN) -> None:
        given = node.child_by_field_name("parameters")
        with self.within(self.scope.block()):
            for position, each in enumerate([given] if given and given.type == "identifier" else parts(given)):
                if each.type == "identifier":
                    self.bind(self.text(each), self.passed(callback, position))
                else:
                    self.visit(each)
            self.field(node, "body")

    # Expressions

    def on_identifier(self, node: Node) -> Expr:
        return self.variable(self.text(node), node)

    def on_super(self, node: Node) -> Expr:
        return derived(x.SUPER, self.scope.owner)

    def on_field_access(self, node: Node) -> Expr:
        owner, name = self.field(node, "object"), node.child_by_field_name("field")
        if name is None or name.type == "this":
            return derived(x.SELF, owner)
        return self.selected(node, owner, name) or self.member(bounded(owner), name, mark=FIELD)

    def on_method_invocation(self, node: Node) -> Expr:
        target, name = node.child_by_field_name("object"), node.child_by_field_name("name")
        if target is None:
            callee: Expr = (x.NAME, self.text(name), self.scope.context)
            self.use(CALLS, callee, name or node)
        else:
            callee = self.member(self.visit(target), name, CALLS)
        self.field(node, "type_arguments")
        self.arguments(node, callee)
        # A stream's elements say nothing of what a collector makes of them.
        return UNKNOWN if self.text(name) == "collect" and target and target.type == node.type else (x.CALL, callee)

    def arguments(self, call: Node, callee: Expr) -> None:
        for position, each in enumerate(parts(call.child_by_field_name("arguments"))):
            if each.type == "lambda_expression":
                self.on_lambda_expression(each, derived(x.PARAMETER, callee, position))
            else:
                self.visit(each)

    def on_method_reference(self, node: Node) -> None:
        """It counts as a call, so that it stays possible when its receiver is unknown."""
        owner, name = self.visit(first_part(node)), node.children[-1]
        if name.type != "new":
            self.member(owner, name, CALLS)
        elif (target := first_part(node)) and target.type != "array_type":
            self.use(CALLS, self.class_named(target) if target.type == "generic_type" else owner, name)

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        callee = (x.ATTR, self.field(node, "constructor"), INIT)
        self.use(CALLS, (x.FIRST, UNKNOWN, callee), node)
        self.arguments(node, callee)

    def on_cast_expression(self, node: Node) -> Expr:
        self.field(node, "value")
        return self.field(node, "type")

    on_ternary_expression = Reader.ternary

    def on_array_access(self, node: Node) -> Expr:
        self.field(node, "index")
        return derived(x.INDEX, self.field(node, "array"), None)

    on_class_literal = Reader.foreign

    def on_labeled_statement(self, node: Node) -> None:
        for each in parts(node)[1:]:
            self.visit(each)
