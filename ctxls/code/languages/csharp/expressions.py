"""Reads C#'s types, patterns, expressions and local variables."""

from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.java_like_reader import JavaLikeReader, standard_shape
from ctxls.code.languages.common.overload_reader import Parameter, number_type
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, first_child, flatten_operands, list_items
from ctxls.code.languages.csharp import SYSTEM
from ctxls.code.languages.csharp.global_usings import ROOT
from ctxls.code.languages.expressions import (
    NOTHING,
    OUTSIDE,
    UNKNOWN,
    Expr,
    chain_attributes,
    derive,
    either,
    limit_size,
)
from ctxls.code.languages.facts import CALLS, REFERS
from ctxls.code.languages.overloads import LAMBDA, standard_type

AWAITED = "Result"  # the member of a `Task` that `await` gives
GLOBAL = "global::"

_NAME_NODES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")
_WRAPPERS = {"Task": AWAITED, "ValueTask": AWAITED, "Lazy": "Value", "IOptions": "Value"}
_LONGEST_NAME = 24
_CONDITIONAL_RECEIVER = "?."  # the local that holds what stands before `?.`
_MEMBER_NODES = ("member_access_expression", "member_binding_expression")
_LAMBDA_NODES = ("lambda_expression", "anonymous_method_expression")
# These methods return a value of their type argument, or a sequence of such values.
_RETURN_TYPE_ARGUMENT = frozenset({"GetService", "GetRequiredService", "CreateInstance", "Deserialize"})
_FILTER_BY_TYPE = frozenset({"OfType", "Cast"})
_ARGUMENT_TYPES = {
    "character_literal": "char",
    "boolean_literal": "bool",
    "typeof_expression": "Type",
    **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal"), "string"),
    "interpolated_string_expression": "string",
}


class CSharpExpressionReader(JavaLikeReader):
    root_key = ROOT
    scalars = frozenset({"String", "StringBuilder", "DateTime", "DateTimeOffset", "TimeSpan", "Guid"})
    literals = (
        *("string_literal", "verbatim_string_literal", "raw_string_literal", "character_literal"),
        *("integer_literal", "real_literal", "boolean_literal"),
    )
    argument_types = _ARGUMENT_TYPES
    nulls = ("null_literal",)
    skipped = ("comment", "documentation_comment", "preproc_if", "goto_statement")

    on_parenthesized_expression = on_postfix_unary_expression = Reader.first_value
    on_ref_expression = on_with_expression = Reader.first_value
    on_for_statement = on_using_statement = on_catch_clause = on_query_expression = Reader.visit_block
    on_interpolated_string_expression = Reader.outside_value
    on_conditional_expression = Reader.visit_ternary
    on_element_access_expression = Reader.visit_subscript

    # Types

    def plain_name(self, node: Node | None) -> str:
        """Return a name without its type arguments, and without the `@` that lets a keyword be a name."""
        return self.text(node.children[0] if node and node.type == "generic_name" else node).lstrip("@")

    def split_type(self, node: Node | None) -> tuple[list[str], list[Expr]]:
        """Return the words of a type's dotted name, and its type arguments."""
        names: list[Node | None] = []
        while node is not None and node.type == "qualified_name" and len(names) < _LONGEST_NAME:
            names.append(node.child_by_field_name("name"))
            node = node.child_by_field_name("qualifier")
        rooted = node is not None and node.type == "alias_qualified_name"
        names.append(node.child_by_field_name("name") if node and rooted else node)
        words = [self.plain_name(each) for each in reversed(names)]
        return [GLOBAL, *words] if rooted else words, self.type_arguments(names[0])

    def type_arguments(self, name: Node | None) -> list[Expr]:
        return [self.visit_type(each) for each in list_items(name, "type_argument_list")]

    def type_named(self, names: Sequence[str]) -> Expr:
        return chain_attributes((tags.SPACE, ROOT), names[1:]) if names[0] == GLOBAL else super().type_named(names)

    def class_named(self, node: Node | None) -> Expr:
        return self.type_named(self.split_type(node)[0])

    def visit_type(self, node: Node | None) -> Expr:
        if node is None or node.type == "implicit_type":
            return UNKNOWN
        if node.type in _NAME_NODES:
            return self.use_type(*self.split_type(node), node)
        if node.type == "predefined_type":
            return UNKNOWN if self.text(node) == "object" else standard_type(self.text(node))
        if node.type == "tuple_type":
            return (tags.TUPLE, *map(self.declared_type, code_children(node)))
        return (tags.MANY, self.declared_type(node)) if node.type == "array_type" else self.declared_type(node)

    def declared_type(self, node: Node, value: Expr = UNKNOWN) -> Expr:
        """Return a value of a declaration's type. For `var`, return the value that it is given."""
        type_node = node.child_by_field_name("type") or node.child_by_field_name("returns")
        return value if type_node is None or type_node.type == "implicit_type" else self.visit_type(type_node)

    def standard_generic(self, name: str, arguments: list[Expr]) -> Expr | None:
        if name in ("Action", "Predicate"):
            return (tags.FUNCTION, OUTSIDE, *arguments)
        if name == "Func":
            return (tags.FUNCTION, arguments[-1], *arguments[:-1])
        if name in _WRAPPERS:
            return (tags.RECORD, (_WRAPPERS[name], arguments[0]))
        return arguments[0] if name == "Expression" else super().standard_generic(name, arguments)

    def bind_type_parameters(self, node: Node) -> None:
        for each in list_items(node, "type_parameter_list"):
            self.bind_type_parameter(each.child_by_field_name("name"))
        for clause in code_children(node, "type_parameter_constraints_clause"):
            if bounds := [bound for each in code_children(clause) if (bound := each.child_by_field_name("type"))]:
                self.bind_type_parameter(find_child(clause, "identifier"), self.class_named(bounds[0]))

    def visit_attributes(self, node: Node) -> None:
        self.visit_all(code_children(node, "attribute_list"))

    def on_attribute(self, node: Node) -> None:
        *owners, name = self.split_type(node.child_by_field_name("name"))[0]
        spellings = (self.type_named([*owners, name + ending]) for ending in ("Attribute", ""))
        self.record_annotation((tags.FIRST, *spellings), node)
        self.visit_child(node, "attribute_argument_list")

    # Names that a pattern or a parameter declares

    def bind_names(self, node: Node, value: Expr) -> None:
        """Bind the name that the node declares, or each name of `var (a, b)`."""
        if names := find_child(node, "parenthesized_variable_designation", "tuple_pattern"):
            for position, each in enumerate(code_children(names)):
                self.bind(self.plain_name(each), derive(tags.INDEX, value, position))
        elif name := node.child_by_field_name("name"):
            self.bind(self.plain_name(name), value)

    @also_handles("declaration_pattern", "var_pattern", "catch_declaration")
    def on_declaration_expression(self, node: Node, value: Expr = UNKNOWN) -> Expr:
        value = self.declared_type(node, value)
        self.bind_names(node, value)
        return value

    def on_recursive_pattern(self, node: Node) -> None:
        self.on_declaration_expression(node)
        for clause in code_children(node):
            if clause.type.endswith("_clause"):
                self.visit_children(clause)

    def bind_parameters(self, parameter_list: Node | None) -> list[Parameter]:
        """Bind the parameters as locals, and return them."""
        found: list[Parameter] = []
        previous = None
        for each in code_children(parameter_list, "parameter"):
            self.visit_attributes(each)
            if (name := self.field_text(each, "name")) == previous:  # each branch of an `#if` gives it a type
                self.on_declaration_expression(each)
                found[-1] = found[-1]._replace(value=UNKNOWN)
                continue
            previous = name
            by_reference = any(self.text(word) in ("ref", "out", "in") for word in code_children(each, "modifier"))
            written = self.field_text(each, "type") + ("&" if by_reference else "")
            found.append(Parameter(written, self.on_declaration_expression(each), find_child(each, "=") is not None))
        # The grammar puts the parts of a `params` parameter directly in the list.
        if parameter_list and find_child(parameter_list, "params"):
            shape = standard_shape(self.on_declaration_expression(parameter_list))
            element = shape[1] if shape[0] == tags.MANY else UNKNOWN
            found.append(Parameter(self.field_text(parameter_list, "type"), element, is_variadic=True))
        return found

    # Expressions

    @also_handles("generic_name")
    def on_identifier(self, node: Node, kind: str = REFERS) -> Expr:
        name = self.plain_name(node)
        self.type_arguments(node)
        what = self.lookup(name)
        if what[0] == tags.DEF or not self.scope.scope_of(name):
            self.record_use(kind, what, node)
        return what

    @also_handles("alias_qualified_name")
    def on_qualified_name(self, node: Node) -> Expr:
        return self.record_use(REFERS, self.class_named(node), node)

    def visit_expecting(self, node: Node | None, expected: Expr = UNKNOWN) -> Expr:
        """Visit an expression whose type is known, as `new()` needs, or one of the tokens `this` and `base`."""
        if node is None:
            return UNKNOWN
        if node.type == "this":
            return self.this_value()
        if node.type == "base":
            return self.super_value(node)
        if node.type == "implicit_object_creation_expression":
            return self._visit_creation(node, (tags.FIRST, UNKNOWN, derive(tags.CLASS_OF, expected)), expected)
        return self.visit(node)

    @also_handles("member_binding_expression")
    def on_member_access_expression(self, node: Node, kind: str = REFERS) -> Expr:
        target, name = node.child_by_field_name("expression"), node.child_by_field_name("name")
        if name is None or (target is not None and target.type == "predefined_type"):
            return OUTSIDE
        owner = limit_size(self.visit_expecting(target) if target else self._conditional_receiver())
        self.type_arguments(name)
        if kind == CALLS and not (owner[0] == tags.NAME and owner[1] in SYSTEM):
            return self.use_member_or_extension(owner, self.plain_name(name), kind, name)
        what = (tags.ATTR, owner, self.plain_name(name))
        return what if owner is UNKNOWN else self.record_use(kind, what, name)

    def _conditional_receiver(self) -> Expr:
        return self.scope.names.get(_CONDITIONAL_RECEIVER, UNKNOWN)

    def on_conditional_access_expression(self, node: Node) -> Expr:
        self.bind(_CONDITIONAL_RECEIVER, self.visit_expecting(node.children[0]))  # the next `.name` or `[` takes it
        return self.visit(node.children[-1])

    def on_element_binding_expression(self, node: Node) -> Expr:
        collection = self._conditional_receiver()
        self.visit_children(node)
        return derive(tags.INDEX, collection, None)

    # Calls

    def on_invocation_expression(self, node: Node) -> Expr:
        target = node.child_by_field_name("function") or node.children[0]
        name = target.child_by_field_name("name") if target.type in _MEMBER_NODES else None
        if self.plain_name(name) == "ConfigureAwait":
            return self.visit_field(target, "expression")
        if name is not None:
            callee = self.on_member_access_expression(target, CALLS)
        elif target.type in ("identifier", "generic_name"):
            callee = self.on_identifier(target, CALLS)
        else:
            callee = self.visit(target)
        result = derive(tags.CALL, self.visit_arguments(node, callee))
        method, type_arguments = self.plain_name(name), list_items(name, "type_argument_list")
        if type_arguments and (method in _RETURN_TYPE_ARGUMENT or method in _FILTER_BY_TYPE):
            value = derive(tags.INSTANCE, self.class_named(type_arguments[0]))
            return (tags.FIRST, result, value if method in _RETURN_TYPE_ARGUMENT else (tags.MANY, value))
        return result

    def visit_arguments(self, call: Node, callee: Expr) -> Expr:
        """Read the arguments of the call that was just recorded, and return the overloads that they choose."""

        def read(position: int, node: Node) -> Expr:
            if node.child_count == 1 and node.children[-1].type in _LAMBDA_NODES:
                self.on_lambda_expression(node.children[-1], derive(tags.PARAMETER, callee, position))
                return standard_type(LAMBDA)
            value = self.visit(node)
            if not node.child_count or find_child(node, ":"):  # a named argument may stand anywhere
                return UNKNOWN
            return self.argument_value(node.children[-1], value)

        arguments = list_items(call, "argument_list")
        return self.with_arguments(callee, lambda: [read(*each) for each in enumerate(arguments)])

    def literal_type(self, node: Node) -> str:
        is_number = node.type in ("integer_literal", "real_literal")
        return number_type(self.text(node)) if is_number else super().literal_type(node)

    @also_handles("attribute_argument", "with_initializer", "labeled_statement", "subpattern")
    def on_argument(self, node: Node) -> Expr:
        return self.visit_expecting(node.children[-1])

    @also_handles("anonymous_method_expression")
    def on_lambda_expression(self, node: Node, callback: Expr = UNKNOWN) -> None:
        parameters, inner = node.child_by_field_name("parameters"), self.scope.block()
        inner.return_type = UNKNOWN
        with self.in_scope(inner):
            if parameters is not None and parameters.type == "implicit_parameter":
                self.bind(self.plain_name(parameters), self.lambda_parameter(callback, 0))
            for position, each in enumerate(code_children(parameters)):
                self.on_declaration_expression(each, self.lambda_parameter(callback, position))
            self.visit(node.children[-1])

    def on_object_creation_expression(self, node: Node) -> Expr:
        names, arguments = self.split_type(node.child_by_field_name("type"))
        named = self.type_named(names)
        return self._visit_creation(node, named, self.instance_of(named, names, arguments))

    def _visit_creation(self, node: Node, named: Expr, value: Expr) -> Expr:
        """Record a call of the constructor, and read the object initialiser: `new Cart(a) { Total = b }`."""
        self.record_use(CALLS, named, node)
        self.visit_arguments(node, named)
        for each in list_items(node, "initializer_expression"):
            left = each.child_by_field_name("left") if each.type == "assignment_expression" else None
            if left is not None and left.type == "identifier":
                self.visit_expecting(each.child_by_field_name("right"), self.use_member(value, left))
            else:
                self.visit_expecting(each, derive(tags.ITEM, value))
        return value

    def on_array_creation_expression(self, node: Node) -> Expr:
        self.visit_child(node, "initializer_expression")
        self.visit_child(node.child_by_field_name("type"), "array_rank_specifier")
        return self.declared_type(node)

    def on_implicit_array_creation_expression(self, node: Node) -> Expr:
        return (tags.MANY, limit_size(either(*map(self.visit, list_items(node, "initializer_expression")))))

    def on_anonymous_object_creation_expression(self, node: Node) -> None:
        for each, following in pairwise(node.children):
            if following.type != "=":
                self.visit(each)

    # Operators

    def on_await_expression(self, node: Node) -> Expr:
        return derive(tags.ATTR, self.first_value(node), AWAITED)

    def on_cast_expression(self, node: Node) -> Expr:
        self.visit_field(node, "value")
        return self.declared_type(node)

    def on_as_expression(self, node: Node) -> Expr:
        self.visit_field(node, "left")
        return self.visit_type(node.child_by_field_name("right"))

    def on_typeof_expression(self, node: Node) -> None:
        self.declared_type(node)

    def on_binary_expression(self, node: Node) -> Expr:
        if self.field_text(node, "operator") == "??":
            return self.either_field(node, "left", "right")
        self.visit_all(flatten_operands(node))
        return UNKNOWN

    def on_throw_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return NOTHING

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.children[0], node.children[-1]
        if left.type == "declaration_expression":
            return self.on_declaration_expression(left, self.visit(right))
        return self.visit_expecting(right, self.visit(left))

    # Statements

    def on_variable_declaration(self, node: Node) -> None:
        declared = self.declared_type(node, NOTHING)
        for each in code_children(node, "variable_declarator"):
            value = self.visit_expecting(self.initializer(each), declared)
            self.bind_names(each, value if declared is NOTHING else declared)

    def initializer(self, node: Node) -> Node | None:
        """Return the expression after `=`, if there is one."""
        return node.children[-1] if find_child(node, "=") else None

    def on_foreach_statement(self, node: Node) -> None:
        element, left = derive(tags.ITEM, self.visit_field(node, "right")), node.child_by_field_name("left")
        with self.in_block():
            if left is not None and left.type == "declaration_expression":
                self.on_declaration_expression(left, element)
            else:
                self.bind(self.plain_name(left), self.declared_type(node, element))
            self.visit_field(node, "body")

    def on_from_clause(self, node: Node) -> None:
        self.on_declaration_expression(node, derive(tags.ITEM, self.visit(node.children[-1])))

    def on_let_clause(self, node: Node) -> None:
        self.bind_names(node, self.visit(node.children[-1]))

    @also_handles("arrow_expression_clause")
    def on_return_statement(self, node: Node) -> None:
        shape = standard_shape(self.scope.return_type)  # a `Task<T>` is a RECORD, and its method returns the `T`
        self.visit_expecting(first_child(node), shape[1][1] if shape[0] == tags.RECORD else self.scope.return_type)
