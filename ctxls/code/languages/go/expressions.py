"""Go's expressions and statements."""

from tree_sitter import Node

from ctxls.code.languages.common.reader import Reader, part, parts
from ctxls.code.languages.expressions import (
    ATTR,
    CALL,
    FIRST,
    INDEX,
    INSTANCE,
    ITEM,
    MAP,
    NAME,
    OUTSIDE,
    UNKNOWN,
    Expr,
    bounded,
    derived,
)
from ctxls.code.languages.facts import CALLS, REFERS
from ctxls.code.languages.go.types import NAMED_TYPES, GoTypeReader, concrete

_PASSING_ON = frozenset({"make", "new", "append", "min", "max"})


class GoValueReader(GoTypeReader):
    literals = ("int_literal", "float_literal", "rune_literal", "interpreted_string_literal", "raw_string_literal")
    skipped = ("comment",)

    on_identifier = Reader.mention
    on_parenthesized_expression = on_literal_element = on_slice_expression = Reader.inner
    on_block = on_if_statement = on_for_statement = on_expression_switch_statement = Reader.block
    on_expression_case = on_default_case = on_communication_case = Reader.block

    def on_selector_expression(self, node: Node, kind: str = REFERS) -> Expr:
        return self.member(self.field(node, "operand"), node.child_by_field_name("field"), kind)

    def on_call_expression(self, node: Node) -> Expr:
        callee = self._callee(node.child_by_field_name("function") or node)
        arguments = [self.visit(each) for each in parts(node.child_by_field_name("arguments"))]
        if callee[0] == NAME and callee[1] in _PASSING_ON and arguments:
            return (FIRST, (CALL, callee), arguments[0])
        return derived(CALL, callee)

    def _callee(self, node: Node) -> Expr:
        if node.type == "selector_expression":
            return self.on_selector_expression(node, CALLS)
        if node.type in ("identifier", *NAMED_TYPES):
            return self.named(node, CALLS)
        what = self.visit(node)
        self.use(CALLS, what, node)
        return what

    def on_type_conversion_expression(self, node: Node) -> Expr:
        """The grammar takes `f[T](x)` for one."""
        self.field(node, "operand")
        written = node.child_by_field_name("type")
        if written is not None and written.type == "generic_type":
            return derived(CALL, self.named(written, CALLS))
        return self.visit(written)

    def on_type_assertion_expression(self, node: Node) -> Expr:
        self.field(node, "operand")
        return self.field(node, "type")

    def on_type_instantiation_expression(self, node: Node) -> Expr:
        written, *arguments = parts(node)
        for each in arguments:
            self.visit(each)
        return self.named(written, REFERS)

    def on_index_expression(self, node: Node) -> Expr:
        self.field(node, "index")
        return derived(INDEX, self.field(node, "operand"), None)

    def on_unary_expression(self, node: Node) -> Expr:
        value = self.field(node, "operand")
        return derived(INDEX, derived(ITEM, value), 0) if self.field_text(node, "operator") == "<-" else value

    def on_composite_literal(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        if written is not None and written.type in NAMED_TYPES:
            value = concrete(derived(INSTANCE, self.named(written, CALLS)))
        else:
            value = self.visit(written)
        self._elements(node.child_by_field_name("body"), bounded(value))
        return value

    def _elements(self, listed: Node | None, whole: Expr) -> None:
        for each in parts(listed):
            *keys, element = parts(each) if each.type == "keyed_element" else [each]
            for key in keys:
                if whole[0] != MAP and (name := part(key, "identifier")):
                    self.use(REFERS, derived(ATTR, whole, self.text(name)), name)
                else:
                    self.visit(key)
            if nested := part(element, "literal_value"):
                self._elements(nested, whole[2] if whole[0] == MAP else UNKNOWN)
            else:
                self.visit(element)

    def on_func_literal(self, node: Node) -> Expr:
        function, names = self.signature(node)
        with self.within(self.scope.block()):
            self.scope.names.update(names)
            self.field(node, "body")
        return function

    # Declaring locals. A variable's type never changes, so assignments say nothing.

    def values(self, listed: Node | None, count: int) -> list[Expr]:
        """What each of `count` names is given."""
        given = parts(listed) if listed is not None and listed.type == "expression_list" else [listed]
        values = [self.visit(each) for each in given]
        if len(given) == 1 and count > 1 and given[0] is not None and given[0].type == "call_expression":
            return [derived(INDEX, bounded(values[0]), position) for position in range(count)]
        return values + [OUTSIDE] * (count - len(values))

    def on_short_var_declaration(self, node: Node) -> None:
        names = parts(node.child_by_field_name("left"))
        self._declare(node, self.values(node.child_by_field_name("right"), len(names)))

    on_receive_statement = on_short_var_declaration

    def on_range_clause(self, node: Node) -> None:
        pair = derived(ITEM, self.field(node, "right"))
        self._declare(node, [derived(INDEX, pair, 0), derived(INDEX, pair, 1)])

    def _declare(self, node: Node, values: list[Expr]) -> None:
        declares = part(node, ":=") is not None and self.scope.local
        for name, value in zip(parts(node.child_by_field_name("left")), values, strict=False):
            if not declares:
                self.visit(name)
            elif self.text(name) not in self.scope.names:
                self.bind(self.text(name), value)

    def on_type_switch_statement(self, node: Node) -> None:
        with self.within(self.scope.block()):
            self.field(node, "initializer")
            subject, alias = self.field(node, "value"), self.field_text(node, "alias")
            for case in (each for each in parts(node) if each.type.endswith("_case")):
                types = [self.visit(each) for each in case.children_by_field_name("type") if each.is_named]
                with self.within(self.scope.block()):
                    self.bind(alias, types[0] if len(types) == 1 else subject)
                    self.visit(part(case, "statement_list"))
