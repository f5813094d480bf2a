"""Swift's expressions."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_nodes import code_children, field_children, find_child, first_child
from ctxls.code.languages.expressions import UNKNOWN, Expr, bounded, derived, either
from ctxls.code.languages.facts import CALLS, REFERS
from ctxls.code.languages.swift.standard_library import labelled, marked, typed
from ctxls.code.languages.swift.types import SwiftTypeReader

# The grammar binds these tighter than a call, so that it reads `a + b.c()` as `(a + b.c)()`.
_OPERATIONS = frozenset(
    f"{kind}_expression"
    for kind in "additive multiplicative comparison equality conjunction disjunction infix range open_start_range "
    "nil_coalescing prefix try await ternary".split()
) | {"bitwise_operation"}


class SwiftValueReader(SwiftTypeReader):
    literals = ("integer_literal", "real_literal", "hex_literal", "boolean_literal")
    nulls = ("nil_literal",)
    skipped = ("comment", "multiline_comment", "value_argument_label", "directive", "availability_condition")

    _label = ""  # of the first argument of the call whose callee is being read

    on_postfix_expression = on_directly_assignable_expression = Reader.first_value
    on_line_string_literal = on_multi_line_string_literal = Reader.outside_value
    on_self_expression = Reader.self_value
    on_super_expression = Reader.super_value
    on_value_argument = Reader.visit_value_field

    def on_try_expression(self, node: Node) -> Expr:
        return self.visit_field(node, "expr")

    on_await_expression = on_try_expression

    def on_as_expression(self, node: Node) -> Expr:
        self.visit_field(node, "expr")
        return self.type_in(node)

    def on_nil_coalescing_expression(self, node: Node) -> Expr:
        value, other = self.visit_field(node, "value"), self.visit_field(node, "if_nil")
        return other if value is UNKNOWN else value

    def on_ternary_expression(self, node: Node) -> Expr:
        self.visit_field(node, "condition")
        return bounded(either(self.visit_field(node, "if_true"), self.visit_field(node, "if_false")))

    def on_tuple_expression(self, node: Node) -> Expr:
        values = [self.visit(each) for each in node.children_by_field_name("value") if each.is_named]
        return values[0] if len(values) == 1 else bounded((tags.TUPLE, *values))

    def on_array_literal(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        return (tags.MANY, bounded(either(*values)) if values else UNKNOWN)

    def on_dictionary_literal(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        return (tags.MAP, UNKNOWN, bounded(either(*values[1::2])) if values else UNKNOWN)

    # Names. A call prefers a function and anything else a property, but each settles for the other.

    def _either_name(self, function: Expr, variable: Expr, kind: str, at: Node) -> Expr:
        if function == variable or kind != CALLS:
            self.record_use(kind, function if function == variable else (tags.FIRST, variable, function), at)
            return variable
        name = self.text(at)
        unsure = (tags.ATTR, UNKNOWN, name)  # the name to go by if no option is known
        self.record_use(
            kind, (tags.FIRST, unsure, _renamed(function, labelled(name, self._label)), function, variable), at
        )
        return function if name == "init" else _renamed(function, typed(name, self._label))

    def on_simple_identifier(self, node: Node, kind: str = REFERS) -> Expr:
        name = self.text(node)
        if (bound := self.type_parameter(name)) is not None:
            return bound
        found = self.lookup(name)
        if not self.scope.scope_of(name):
            return (
                UNKNOWN
                if name[:1] == "$"
                else self._either_name(found, (tags.NAME, marked(name), found[2]), kind, node)
            )
        if found[0] == tags.DEF or kind == CALLS:
            self.record_use(kind, found, node)
        return found

    def select(self, owner: Expr, name: Node | None, kind: str) -> Expr:
        word, owner = self.text(name), bounded(owner)
        if name is None or word == "self":
            return owner
        if word.isdecimal():
            return derived(tags.INDEX, owner, int(word[:3]))
        if len(owner) == 1:
            return self.use_member(owner, name, kind) if kind == CALLS else UNKNOWN
        return self._either_name((tags.ATTR, owner, word), (tags.ATTR, owner, marked(word)), kind, name)

    def on_navigation_expression(self, node: Node, kind: str = REFERS) -> Expr:
        suffix = node.child_by_field_name("suffix")
        owner = self._operand(node.named_child(0), REFERS)
        return self.select(owner, suffix.child_by_field_name("suffix") if suffix else None, kind)

    def on_prefix_expression(self, node: Node) -> Expr:
        return self._operand(node, REFERS)

    def _operand(self, node: Node | None, kind: str, expected: Expr = UNKNOWN) -> Expr:
        """What a call or a member really applies to."""
        while node is not None and node.type in _OPERATIONS and (operands := code_children(node)):
            *others, last = operands
            if node.children[0].type == "." and last.type == "simple_identifier":
                return self.select(expected, last, kind)
            self.visit_all(others)
            node = last
        if node is not None and node.type == "navigation_expression":
            return self.on_navigation_expression(node, kind)
        if node is not None and node.type == "simple_identifier":
            return self.on_simple_identifier(node, kind)
        return self.visit(node)

    def expecting(self, node: Node | None, expected: Expr) -> Expr:
        """Reads a value whose type is known, and so may be left out before a dot."""
        if node is not None and node.type == "call_expression":
            return self.on_call_expression(node, expected)
        if node is not None and node.type == "prefix_expression":
            return self._operand(node, REFERS, expected)
        return self.visit(node)

    # Calls

    def on_call_expression(self, node: Node, expected: Expr = UNKNOWN) -> Expr:
        written, suffix = node.named_child(0), find_child(node, "call_suffix")
        if suffix is not None and self.source[suffix.start_byte : suffix.start_byte + 1] == b"[":
            owner = bounded(self._operand(written, REFERS))
            self.visit_children(suffix)
            self.record_use(
                CALLS,
                (tags.FIRST, UNKNOWN, derived(tags.ATTR, owner, "subscript")) if len(owner) > 1 else UNKNOWN,
                suffix,
            )
            return bounded(derived(tags.INDEX, owner, None))
        if written is not None and written.type in ("array_literal", "dictionary_literal"):  # `[T]()`
            self.visit(suffix)
            empty = self.visit(written)
            return (*empty[:-1], derived(tags.CALL, empty[-1]))
        if written is not None and written.type == "simple_identifier" and self.text(written) == "defer":
            return self.visit(suffix)
        first = first_child(find_child(suffix, "value_arguments"))
        outer, self._label = self._label, self.field_text(first, "name") if first else ""
        callee = self._operand(written, CALLS, expected)
        self._label = outer
        if callee[0] == tags.SELF:
            self.record_use(CALLS, (tags.ATTR, callee, "init"), node)
        self._arguments(suffix, callee)
        if callee[0] == tags.SELF or (callee[0] == tags.ATTR and callee[2] == "init"):
            made = callee if callee[0] == tags.SELF else callee[1]
            return bounded((tags.FIRST, derived(tags.CALL, made), made))
        return bounded(derived(tags.CALL, callee))

    def on_constructor_expression(self, node: Node) -> Expr:
        self.visit(find_child(node, "constructor_suffix"))
        written = node.child_by_field_name("constructed_type")
        return self.on_user_type(written, CALLS) if written and written.type == "user_type" else self.visit(written)

    def _arguments(self, suffix: Node | None, callee: Expr) -> None:
        """A function's one known parameter is its last, which a closure usually fills."""
        given = [each.child_by_field_name("value") for each in code_children(find_child(suffix, "value_arguments"))]
        given += (each for each in code_children(suffix) if each.type == "lambda_literal")
        self.visit_all(given[:-1])
        if given and given[-1] is not None and given[-1].type == "lambda_literal":
            self.on_lambda_literal(given[-1], derived(tags.PARAMETER, callee, 0))
        elif given:
            self.visit(given[-1])

    def on_lambda_literal(self, node: Node, expected: Expr = UNKNOWN) -> Expr:
        head = node.child_by_field_name("type")
        with self.in_block():
            for captured in field_children(node, "captures"):
                if value := captured.child_by_field_name("value"):
                    self.bind(self.field_text(captured, "name"), self.visit(value))
            for at in range(0 if head else 3):
                self.bind(f"${at}", derived(tags.PARAMETER, expected, at))
            for at, each in enumerate(code_children(find_child(head, "lambda_function_type_parameters"))):
                declared = self.type_in(each)
                value_of = derived(tags.PARAMETER, expected, at) if declared is UNKNOWN else declared
                self.bind(self.field_text(each, "name"), value_of)
            result = self.scope.return_type = self.type_in(head)
            self.visit(find_child(node, "statements"))
        return (tags.FUNCTION, result)

    def on_attribute(self, node: Node) -> None:
        """A property wrapper, a result builder or a global actor is a type that the project may define."""
        written, *arguments = code_children(node) or [node]
        if self.text(written)[:1].isupper():
            self.named(written, CALLS)
            for each in arguments:
                if each.next_sibling is None or each.next_sibling.type != ":":
                    self.visit(each)


def _renamed(what: Expr, name: str) -> Expr:
    return (tags.ATTR, what[1], name) if what[0] == tags.ATTR else (tags.NAME, name, what[2])
