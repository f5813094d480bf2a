"""Works out what Python's branches, loops and `with` do to the values of a function's local names."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_tree import code_children, field_items
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.python.expressions import PythonExpressionReader

_JUMP_NODES = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})


class PythonControlFlowReader(PythonExpressionReader):
    on_return_statement = Reader.visit_return

    def on_for_statement(self, node: Node) -> None:
        before = dict(self.scope.names)
        self.bind_loop_target(node)
        self.visit_field(node, "body")
        self._merge_branches([before, self.scope.names])
        self.visit_field(node, "alternative")

    def on_if_statement(self, node: Node) -> None:
        ends = []
        clauses = [node, *node.children_by_field_name("alternative")]
        for clause in clauses:
            condition = clause.child_by_field_name("condition")
            self.visit(condition)
            body = clause.child_by_field_name("consequence") or clause.child_by_field_name("body")
            ends += self._visit_branch(body, self._narrowed_names(condition))
        always_jumps = not ends and len(clauses) == 1
        self._merge_branches(ends if clauses[-1].type == "else_clause" else [self.scope.names, *ends])
        if always_jumps and self.scope.in_function and condition is not None and condition.type == "not_operator":
            self.scope.names.update(self._narrowed_names(condition.child_by_field_name("argument")))

    def on_try_statement(self, node: Node) -> None:
        ends = []
        for clause in code_children(node):
            if clause.type.startswith("except"):
                ends += self._visit_branch(clause, {})
            else:
                self.visit(clause)
        self._merge_branches([self.scope.names, *ends])

    def _visit_branch(self, body: Node | None, narrowed: dict[str, Expr]) -> list[dict[str, Expr]]:
        """Visit code that may not run. Return the local names as it leaves them, or nothing if it ends in a jump."""
        scope = self.scope
        if not scope.in_function or body is None:
            self.visit(body)
            return []
        before = scope.names
        after = scope.names = before | narrowed
        self.visit(body)
        scope.names = before
        for name, value in narrowed.items():
            if after[name] is value:
                after[name] = before[name]
        last = body.named_child(body.named_child_count - 1) if body.named_child_count else None
        return [] if last is not None and last.type in _JUMP_NODES else [after]

    def _merge_branches(self, ends: list[dict[str, Expr]]) -> None:
        """Give each local name every value that it has at the end of one of the branches."""
        if not ends or not self.scope.in_function:
            return
        joined = ends[0]
        for names in ends[1:]:
            for name, value in names.items():
                old = joined.setdefault(name, value)
                if old is not value:
                    joined[name] = limit_size(either(old, value))
        self.scope.names = joined

    def _narrowed_names(self, condition: Node | None) -> dict[str, Expr]:
        """Return the name that a condition `isinstance(name, Type)` tests, with its narrowed value."""
        while condition is not None and self.field_text(condition, "operator") == "and":
            condition = condition.child_by_field_name("left")
        if condition is None or self.field_text(condition, "function") != "isinstance":
            return {}
        arguments = field_items(condition, "arguments")
        if len(arguments) != 2 or arguments[1].type == "tuple" or self.text(arguments[0]) not in self.scope.names:
            return {}
        return {self.text(arguments[0]): self.visit_annotation(arguments[1])}

    def on_assert_statement(self, node: Node) -> None:
        self.visit_children(node)
        self.scope.names.update(self._narrowed_names(node.named_child(0)))

    def on_as_pattern(self, node: Node) -> None:
        source, *_, target = node.named_children
        value = self.visit(source)
        if node.parent is not None and node.parent.type.startswith("except"):
            value = derive(tags.INSTANCE, (tags.INDEX, value, None) if value[0] == tags.TUPLE else value)
        elif value is not UNKNOWN:
            value = (tags.FIRST, *((tags.CALL, (tags.ATTR, value, name)) for name in ("__enter__", "__aenter__")))
        self.assign(target, value)

    def on_case_pattern(self, node: Node) -> None:
        for child in code_children(node):
            if child.type == "dotted_name" and child.named_child_count == 1:
                self.assign(child.named_child(0), UNKNOWN)
            else:
                self.visit(child)

    def on_dotted_name(self, node: Node) -> Expr:
        first, *rest = node.named_children
        what = self.visit_name(first)
        for name in rest:
            what = self.use_member(what, name)
        return what
