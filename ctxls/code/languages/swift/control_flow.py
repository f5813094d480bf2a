"""Reads Swift's flow of control, and the names that its conditions and patterns bind."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.common.syntax_tree import code_children
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import REFERS
from ctxls.code.languages.swift.expressions import SwiftExpressionReader
from ctxls.code.languages.swift.types import types_in


def payload_name(case: str) -> str:
    """Return the name of the enumeration's member that stands for the TUPLE of a case's associated values."""
    return f"<{case}>"


class SwiftControlFlowReader(SwiftExpressionReader):
    on_statements = Reader.visit_block

    def on_control_transfer_statement(self, node: Node) -> None:
        returns = node.children[0].type == "return"
        for each in code_children(node):
            self.visit_expecting(each, self.scope.return_type if returns else UNKNOWN)

    def on_assignment(self, node: Node) -> None:
        self.visit_expecting(node.child_by_field_name("result"), self.visit_field(node, "target"))

    @also_handles("while_statement")
    def on_if_statement(self, node: Node) -> None:
        with self.in_block():
            rest = self._visit_conditions(node)
            otherwise = next((at for at, each in enumerate(rest) if each.type == "else"), len(rest))
            self.visit_all(rest[:otherwise])
        self.visit_all(rest[otherwise:])

    def on_guard_statement(self, node: Node) -> None:
        self.visit_child(node, "statements")
        self._visit_conditions(node)

    def _visit_conditions(self, node: Node) -> list[Node]:
        """Read a statement's conditions, which the grammar does not group, and return the named nodes after them."""
        children = [each for each in node.children[1:] if not each.is_extra]
        clause: list[Node] = []
        depth = 0
        for at, each in enumerate(children):
            if each.type in ("(", ")"):
                depth += 1 if each.type == "(" else -1
            if each.type in ("{", "else") or (each.type == "," and not depth):
                self._visit_condition(clause)
                clause = []
                if each.type != ",":
                    return [rest for rest in children[at:] if rest.is_named]
            else:
                clause.append(each)
        self._visit_condition(clause)
        return []

    def _visit_condition(self, clause: list[Node]) -> None:
        if not clause or clause[0].type not in ("case", "value_binding_pattern"):
            self.visit_all(clause)
            return
        equals = next((at for at, each in enumerate(clause) if each.type == "="), len(clause))
        values = [self.visit(each) for each in clause[equals + 1 :] if each.is_named]
        pattern = [each for each in clause[:equals] if each.type not in ("case", "type_annotation")]
        if not values and pattern[1:] and pattern[1].type == "simple_identifier":  # `if let name {`
            values = [self.visit(pattern[1])]
        values += (self.visit(each) for each in clause[:equals] if each.type == "type_annotation")
        self.bind_pattern(pattern, limit_size(values[-1]) if values else UNKNOWN)

    def on_for_statement(self, node: Node) -> None:
        item, collection = node.child_by_field_name("item"), node.child_by_field_name("collection")
        element = limit_size(derive(tags.ITEM, self.visit(collection)))
        with self.in_block():
            self.bind_pattern([item] if item else [], element, binding=True)
            self.visit_all(each for each in code_children(node) if each not in (item, collection))

    def on_switch_statement(self, node: Node) -> None:
        subject = limit_size(self.visit_field(node, "expr"))
        for entry in code_children(node)[1:]:
            with self.in_block():
                for each in code_children(entry):
                    if each.type == "switch_pattern":
                        self.bind_pattern(each.children, subject)
                    else:
                        self.visit(each)

    def on_catch_block(self, node: Node) -> None:
        with self.in_block():
            self.bind("error", UNKNOWN)
            self.visit_children(node)

    def on_pattern(self, node: Node) -> None:
        self.bind_pattern(node.children, UNKNOWN)

    def bind_pattern(self, pieces: list[Node], value: Expr, *, binding: bool = False) -> None:
        """Read the pieces of a pattern that is matched with `value`. With `binding`, a bare name is a new local."""
        kinds = [each.type for each in pieces]
        binding = binding or "value_binding_pattern" in kinds
        if "as" in kinds and pieces[-1].parent is not None and (cast := types_in(pieces[-1].parent)):
            value, pieces = self.visit(cast[-1]), pieces[: kinds.index("as")]
        position = 0
        for at, each in enumerate(pieces):
            if each.type == "simple_identifier" and at and kinds[at - 1] == ".":
                self.select_member(value, each, REFERS)
                case = self.text(each)
                value = (tags.TUPLE, value) if case == "some" else derive(tags.ATTR, value, payload_name(case))
            elif each.type == "simple_identifier" and kinds[at + 1 : at + 2] == [":"]:
                continue
            elif each.type == "simple_identifier" and binding:
                if self.scope.in_function:
                    self.bind(self.text(each), value)
            elif each.type == "pattern":
                inner = derive(tags.INDEX, value, position) if "(" in kinds else value
                self.bind_pattern(each.children, inner, binding=binding)
                position += 1
            elif each.is_named:
                self.visit(each)
