"""Swift's flow of control, and the names that its conditions and patterns bind."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_nodes import code_children, find_child
from ctxls.code.languages.expressions import UNKNOWN, Expr, bounded, derived
from ctxls.code.languages.facts import REFERS
from ctxls.code.languages.swift.expressions import SwiftValueReader
from ctxls.code.languages.swift.types import types_in


def payload_name(case: str) -> str:
    """The member of an enumeration that stands for the TUPLE of a case's associated values."""
    return f"<{case}>"


class StatementReader(SwiftValueReader):
    on_statements = Reader.visit_block

    def on_control_transfer_statement(self, node: Node) -> None:
        returns = node.children[0].type == "return"
        for each in code_children(node):
            self.expecting(each, self.scope.return_type if returns else UNKNOWN)

    def on_assignment(self, node: Node) -> None:
        self.expecting(node.child_by_field_name("result"), self.visit_field(node, "target"))

    def on_if_statement(self, node: Node) -> None:
        with self.in_block():
            rest = self._conditions(node)
            otherwise = next((at for at, each in enumerate(rest) if each.type == "else"), len(rest))
            self.visit_all(rest[:otherwise])
        self.visit_all(rest[otherwise:])

    on_while_statement = on_if_statement

    def on_guard_statement(self, node: Node) -> None:
        self.visit(find_child(node, "statements"))
        self._conditions(node)

    def _conditions(self, node: Node) -> list[Node]:
        """The grammar lays them out flat. Returns the named nodes that follow them."""
        children = [each for each in node.children[1:] if not each.is_extra]
        clause: list[Node] = []
        depth = 0
        for at, each in enumerate(children):
            depth += (each.type == "(") - (each.type == ")")
            if each.type in ("{", "else") or (each.type == "," and not depth):
                self._condition(clause)
                clause = []
                if each.type != ",":
                    return [rest for rest in children[at:] if rest.is_named]
            else:
                clause.append(each)
        self._condition(clause)
        return []

    def _condition(self, clause: list[Node]) -> None:
        if not clause or clause[0].type not in ("case", "value_binding_pattern"):
            self.visit_all(clause)
            return
        equals = next((at for at, each in enumerate(clause) if each.type == "="), len(clause))
        values = [self.visit(each) for each in clause[equals + 1 :] if each.is_named]
        written = [each for each in clause[:equals] if each.type not in ("case", "type_annotation")]
        if not values and written[1:] and written[1].type == "simple_identifier":  # `if let name {`
            values = [self.visit(written[1])]
        values += (self.visit(each) for each in clause[:equals] if each.type == "type_annotation")
        self.match(written, bounded(values[-1]) if values else UNKNOWN)

    def on_for_statement(self, node: Node) -> None:
        item, collection = node.child_by_field_name("item"), node.child_by_field_name("collection")
        element = bounded(derived(tags.ITEM, self.visit(collection)))
        with self.in_block():
            self.match([item] if item else [], element, binding=True)
            self.visit_all(each for each in code_children(node) if each not in (item, collection))

    def on_switch_statement(self, node: Node) -> None:
        subject = bounded(self.visit_field(node, "expr"))
        for entry in code_children(node)[1:]:
            with self.in_block():
                for each in code_children(entry):
                    if each.type == "switch_pattern":
                        self.match(each.children, subject)
                    else:
                        self.visit(each)

    def on_catch_block(self, node: Node) -> None:
        with self.in_block():
            self.bind("error", UNKNOWN)
            self.visit_children(node)

    def on_pattern(self, node: Node) -> None:
        self.match(node.children, UNKNOWN)

    def match(self, pieces: list[Node], value: Expr, *, binding: bool = False) -> None:
        """Reads the pieces of a pattern. With `binding`, a bare name in it is a new local."""
        kinds = [each.type for each in pieces]
        binding = binding or "value_binding_pattern" in kinds
        if "as" in kinds and pieces[-1].parent is not None and (cast := types_in(pieces[-1].parent)):
            value, pieces = self.visit(cast[-1]), pieces[: kinds.index("as")]
        position = 0
        for at, each in enumerate(pieces):
            if each.type == "simple_identifier" and at and kinds[at - 1] == ".":
                self.select(value, each, REFERS)
                case = self.text(each)
                value = (tags.TUPLE, value) if case == "some" else derived(tags.ATTR, value, payload_name(case))
            elif each.type == "simple_identifier" and kinds[at + 1 : at + 2] == [":"]:
                continue
            elif each.type == "simple_identifier" and binding:
                if self.scope.in_function:
                    self.bind(self.text(each), value)
            elif each.type == "pattern":
                inner = derived(tags.INDEX, value, position) if "(" in kinds else value
                self.match(each.children, inner, binding=binding)
                position += 1
            elif each.is_named:
                self.visit(each)
