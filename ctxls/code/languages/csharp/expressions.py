"""C#'s expressions and local variables."""

from itertools import pairwise

from tree_sitter import Node

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.java_like_reader import shape_of
from ctxls.code.languages.common.reader import Reader, first_part, operands, part, parts
from ctxls.code.languages.csharp import SYSTEM
from ctxls.code.languages.csharp.types import AWAITED, CSharpTypeReader
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, bounded, derived, either
from ctxls.code.languages.facts import CALLS, REFERS

_ACCESSED = "?."  # the local that holds what stands before `?.`
_MEMBERS = ("member_access_expression", "member_binding_expression")
_FUNCTIONS = ("lambda_expression", "anonymous_method_expression")
# The type argument of these is what they return, or a sequence of it.
_GIVING = frozenset({"GetService", "GetRequiredService", "CreateInstance", "Deserialize"})
_FILTERING = frozenset({"OfType", "Cast"})


class CSharpValueReader(CSharpTypeReader):
    literals = (
        *("string_literal", "verbatim_string_literal", "raw_string_literal", "character_literal"),
        *("integer_literal", "real_literal", "boolean_literal"),
    )
    nulls = ("null_literal",)
    skipped = ("comment", "documentation_comment", "preproc_if", "goto_statement")

    on_parenthesized_expression = on_postfix_unary_expression = on_ref_expression = on_with_expression = Reader.inner
    on_for_statement = on_using_statement = on_catch_clause = on_query_expression = Reader.block

    def on_identifier(self, node: Node, kind: str = REFERS) -> Expr:
        name = self.name(node)
        self.type_arguments(node)
        what = self.lookup(name)
        if what[0] == x.DEF or not self.scope.holder(name):
            self.use(kind, what, node)
        return what

    on_generic_name = on_identifier

    def on_qualified_name(self, node: Node) -> Expr:
        named = self.class_named(node)
        self.use(REFERS, named, node)
        return named

    on_alias_qualified_name = on_qualified_name

    def value(self, node: Node | None, expected: Expr = UNKNOWN) -> Expr:
        """`new()` makes what is expected of it. The grammar leaves `this` and `base` without a name."""
        if node is None:
            return UNKNOWN
        if node.type == "this":
            return self.receiver()
        if node.type == "base":
            return derived(x.SUPER, self.scope.owner)
        if node.type == "implicit_object_creation_expression":
            return self._create(node, (x.FIRST, UNKNOWN, derived(x.CLASS_OF, expected)), expected)
        return self.visit(node)

    def on_member_access_expression(self, node: Node, kind: str = REFERS) -> Expr:
        target, name = node.child_by_field_name("expression"), node.child_by_field_name("name")
        if name is None or (target is not None and target.type == "predefined_type"):
            return OUTSIDE
        owner = bounded(self.value(target) if target else self._accessed())
        self.type_arguments(name)
        if kind == CALLS and not (owner[0] == x.NAME and owner[1] in SYSTEM):
            return self.extensible(owner, self.name(name), kind, name)
        what = (x.ATTR, owner, self.name(name))
        if owner is not UNKNOWN:
            self.use(kind, what, name)
        return what

    on_member_binding_expression = on_member_access_expression

    def _accessed(self) -> Expr:
        return self.scope.names.get(_ACCESSED, UNKNOWN)

    def on_conditional_access_expression(self, node: Node) -> Expr:
        self.bind(_ACCESSED, self.value(node.children[0]))  # the leftmost part of the rest takes it at once
        return self.visit(node.children[-1])

    def on_element_binding_expression(self, node: Node) -> Expr:
        collection = self._accessed()
        self.children(node)
        return derived(x.INDEX, collection, None)

    def on_element_access_expression(self, node: Node) -> Expr:
        collection = self.field(node, "expression")
        self.field(node, "subscript")
        return derived(x.INDEX, collection, None)

    # Calls

    def on_invocation_expression(self, node: Node) -> Expr:
        target = node.child_by_field_name("function") or node.children[0]
        name = target.child_by_field_name("name") if target.type in _MEMBERS else None
        if self.name(name) == "ConfigureAwait":
            return self.field(target, "expression")
        if name is not None:
            callee = self.on_member_access_expression(target, CALLS)
        elif target.type in ("identifier", "generic_name"):
            callee = self.on_identifier(target, CALLS)
        else:
            callee = self.visit(target)
        self.arguments(node, callee)
        result = derived(x.CALL, callee)
        if self.name(name) in _GIVING | _FILTERING and (given := parts(part(name, "type_argument_list"))):
            value = derived(x.INSTANCE, self.class_named(given[0]))
            return (x.FIRST, result, value if self.name(name) in _GIVING else (x.MANY, value))
        return result

    def arguments(self, call: Node, callee: Expr) -> None:
        for position, each in enumerate(parts(part(call, "argument_list"))):
            if each.child_count == 1 and each.children[-1].type in _FUNCTIONS:
                self.on_lambda_expression(each.children[-1], derived(x.PARAMETER, callee, position))
            else:
                self.visit(each)

    def on_argument(self, node: Node) -> Expr:
        return self.value(node.children[-1])

    on_attribute_argument = on_with_initializer = on_labeled_statement = on_argument

    def on_lambda_expression(self, node: Node, callback: Expr = UNKNOWN) -> None:
        given, inner = node.child_by_field_name("parameters"), self.scope.block()
        inner.expected = UNKNOWN
        with self.within(inner):
            if given is not None and given.type == "implicit_parameter":
                self.bind(self.name(given), self.passed(callback, 0))
            for position, each in enumerate(parts(given)):
                self.on_declaration_expression(each, self.passed(callback, position))
            self.visit(node.children[-1])

    on_anonymous_method_expression = on_lambda_expression

    def on_object_creation_expression(self, node: Node) -> Expr:
        names, arguments = self.written(node.child_by_field_name("type"))
        named = self.type_named(names)
        return self._create(node, named, self.value_of(named, names, arguments))

    def _create(self, node: Node, named: Expr, value: Expr) -> Expr:
        self.use(CALLS, named, node)
        self.arguments(node, named)
        for each in parts(part(node, "initializer_expression")):
            left = each.child_by_field_name("left") if each.type == "assignment_expression" else None
            if left is not None and left.type == "identifier":
                self.value(each.child_by_field_name("right"), self.member(value, left))
            else:
                self.value(each, derived(x.ITEM, value))
        return value

    def on_array_creation_expression(self, node: Node) -> Expr:
        self.visit(part(node, "initializer_expression"))
        self.visit(part(node.child_by_field_name("type"), "array_rank_specifier"))
        return self.typed(node)

    def on_implicit_array_creation_expression(self, node: Node) -> Expr:
        return (x.MANY, bounded(either(*map(self.visit, parts(part(node, "initializer_expression"))))))

    def on_anonymous_object_creation_expression(self, node: Node) -> None:

        for each, following in pairwise(node.children):
            if following.type != "=":
                self.visit(each)

    # Operators

    on_interpolated_string_expression = Reader.foreign

    def on_await_expression(self, node: Node) -> Expr:
        return derived(x.ATTR, self.inner(node), AWAITED)

    def on_cast_expression(self, node: Node) -> Expr:
        self.field(node, "value")
        return self.typed(node)

    def on_as_expression(self, node: Node) -> Expr:
        self.field(node, "left")
        return self.type(node.child_by_field_name("right"))

    def on_typeof_expression(self, node: Node) -> Expr:
        self.typed(node)
        return UNKNOWN

    on_conditional_expression = Reader.ternary

    def on_binary_expression(self, node: Node) -> Expr:
        if self.field_text(node, "operator") == "??":
            return bounded(either(self.field(node, "left"), self.field(node, "right")))
        for each in operands(node):
            self.visit(each)
        return UNKNOWN

    def on_throw_expression(self, node: Node) -> Expr:
        self.children(node)
        return NOTHING

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.children[0], node.children[-1]
        if left.type == "declaration_expression":
            return self.on_declaration_expression(left, self.visit(right))
        return self.value(right, self.visit(left))

    # Statements

    def on_variable_declaration(self, node: Node) -> None:
        declared = self.typed(node, NOTHING)
        for each in parts(node):
            if each.type == "variable_declarator":
                value = self.value(self.initial(each), declared)
                self.designate(each, value if declared is NOTHING else declared)

    def initial(self, node: Node) -> Node | None:
        """What stands after `=`."""
        return node.children[-1] if part(node, "=") else None

    def on_foreach_statement(self, node: Node) -> None:
        element, left = derived(x.ITEM, self.field(node, "right")), node.child_by_field_name("left")
        with self.within(self.scope.block()):
            if left is not None and left.type == "declaration_expression":
                self.on_declaration_expression(left, element)
            else:
                self.bind(self.name(left), self.typed(node, element))
            self.field(node, "body")

    def on_from_clause(self, node: Node) -> None:
        self.on_declaration_expression(node, derived(x.ITEM, self.visit(node.children[-1])))

    def on_let_clause(self, node: Node) -> None:
        self.designate(node, self.visit(node.children[-1]))

    def on_return_statement(self, node: Node) -> None:
        expected = shape_of(self.scope.expected)
        self.value(first_part(node), expected[1][1] if expected[0] == x.RECORD else self.scope.expected)

    on_arrow_expression_clause = on_return_statement
