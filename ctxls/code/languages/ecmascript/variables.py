"""Blocks, variables, and the assignments that define something."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_nodes import field_children
from ctxls.code.languages.ecmascript import jsdoc
from ctxls.code.languages.ecmascript.classes import ClassReader
from ctxls.code.languages.ecmascript.functions import FUNCTION_VALUES
from ctxls.code.languages.ecmascript.types import record
from ctxls.code.languages.expressions import NOTHING, UNKNOWN, Expr, bounded, derived
from ctxls.code.languages.facts import ALIAS, SLOT

# Calling what one of these returns calls the function that it was given.
WRAPPERS = re.compile(r"(\w+\.)?(useCallback|memo|forwardRef|observer|debounce|throttle|memoize|once|cache)")
_ASSIGNED = re.compile(r"([\w$]+)(\.prototype)?\.(?!prototype$)([\w$]+)")
_VALUE_NAMES = re.compile(rb"^(?:export )?(?:declare )?(?:const|let|var|(?:async )?function) ([\w$]+)", re.MULTILINE)


class VariableReader(ClassReader):
    on_for_statement = on_switch_body = Reader.visit_block

    def begin(self, root: Node) -> None:
        super().begin(root)
        self.values = frozenset(name.decode() for name in _VALUE_NAMES.findall(self.source))
        self._added: dict[str, list[tuple[str, Expr]]] = {}  # members that are assigned to a variable

    def finish(self) -> None:
        for name, meaning in () if self.typed else jsdoc.aliases(self.source, self.lookup):
            if name not in self.facts.kinds:
                self.add_key(name, "type", meaning)
        for key, fields in self._added.items():
            if self.facts.kinds.get(key) == "variable":
                self.facts.meanings[key] = (tags.ALL, record(fields), self.facts.meanings.get(key, UNKNOWN))
        super().finish()

    def on_statement_block(self, node: Node) -> None:
        with self.in_block():
            self.statements(node)

    def on_for_in_statement(self, node: Node) -> None:
        items = self.visit_field(node, "right")
        with self.in_block():
            each = derived(tags.ITEM, items) if self.field_text(node, "operator") == "of" else UNKNOWN
            self.declare(node.child_by_field_name("left"), each)
            self.visit_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.in_block():
            self.declare(node.child_by_field_name("parameter"), UNKNOWN)
            self.visit_field(node, "body")

    def on_function_declaration(self, node: Node) -> Expr:
        return self.named(node, self.whole(node), node.child_by_field_name("name") or "default", "function")

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_variable_declarator(self, node: Node) -> None:
        name, given = node.child_by_field_name("name"), node.child_by_field_name("value")
        declared = self.field_type(node, "type")
        annotated = node.child_by_field_name("type") is not None
        statement = node.parent or node
        whole = self.whole(statement) if statement.named_child_count == 1 else node
        if name is None or name.type != "identifier":
            found = self.value(given, declared)
            self.declare(name, declared if annotated else found)
        elif function := self.function_in(given):
            self.named(function, whole, name, "function", declared)
        elif given is not None and given.type == "class":
            self.on_class_declaration(given, whole, name)
        elif self.scope.in_function or self.text(given).startswith("require("):
            found = self.as_stated(whole, self.value(given, declared) if given else NOTHING)
            self.declare_name(name, declared if annotated and declared is not UNKNOWN else found, annotated)
        else:
            self._variable(whole, name, given, declared)

    def function_in(self, node: Node | None) -> Node | None:
        """The function that a value is, or wraps."""
        if node is None or node.type in FUNCTION_VALUES:
            return node
        if node.type == "call_expression" and WRAPPERS.fullmatch(self.field_text(node, "function")):
            first, *rest = field_children(node, "arguments") or [node]
            if first is not node and (function := self.function_in(first)):
                self.callee(node.child_by_field_name("function"))
                self.visit_all((*rest, node.child_by_field_name("type_arguments")))
                return function
        return None

    def _variable(self, whole: Node, name: Node, given: Node | None, declared: Expr) -> None:
        key = self.scope.prefix + self.text(name)
        literal = given if given is not None and given.type == "object" else None
        inner = self.define(whole, name, "variable", body=literal)
        inner.literal_owner = (tags.DEF, key)
        with self.in_scope(inner):
            found = self.as_stated(whole, self.value(given, declared) if given else NOTHING)
        if declared is not UNKNOWN:
            self.top_scope.declared_types[key] = declared
        self.add_meaning(key, declared if declared is not UNKNOWN else found if literal else bounded(found))

    def declare_name(self, name: Node, value: Expr, declared: bool) -> None:
        if self.scope.in_function:
            super().declare_name(name, value, declared)
        else:
            self.add_key(self.scope.prefix + self.text(name), ALIAS, value)

    def on_if_statement(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        narrowed = self.scope.block()
        test = condition.named_child(0) if condition is not None and condition.named_child_count else None
        if test is not None and self.field_text(test, "operator") == "instanceof":
            narrowed.names[self.field_text(test, "left")] = derived(
                tags.INSTANCE, self.lookup(self.field_text(test, "right"))
            )
        with self.in_scope(narrowed):
            self.visit_field(node, "consequence")
        self.visit_field(node, "alternative")

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return UNKNOWN
        written = self.text(left)
        if (target := _ASSIGNED.fullmatch(written)) and (found := self._assign_member(node, left, right, target)):
            return found
        owner = written.removesuffix(".prototype")
        if (
            owner != written
            and right.type == "object"
            and self.lookup(owner)[0] in (tags.NAME, tags.DEF)
            and owner.isidentifier()
        ):
            return self._assign_prototype(owner, right)
        value = self.value(right, self.visit(left))
        if left.type == "identifier" and not self.reassign(written, value):
            self._assign_key(written, value)
        return value

    on_augmented_assignment_expression = on_assignment_expression

    def _assign_key(self, key: str, value: Expr) -> None:
        if key not in self.top_scope.declared_types and self.facts.kinds.get(key) in ("variable", "field", SLOT):
            self.add_meaning(key, bounded(value))

    def _assign_member(self, node: Node, left: Node, right: Node, target: re.Match[str]) -> Expr | None:
        """`this.a = `, `A.prototype.b = ` and `a.b = `, which all define something."""
        owner, prototype, name = target.groups()
        holder = self.visit(left.child_by_field_name("object")) if owner == "this" else self.lookup(owner)
        is_function = right.type in FUNCTION_VALUES
        if holder[0] == tags.SELF and holder[1][0] == tags.DEF:
            key = f"{holder[1][1]}.{name}"
            if not is_function or key in self.facts.kinds or self.typed:
                value = self.value(right, self.use_member(holder, left.child_by_field_name("property")))
                if key not in self.facts.kinds:
                    self.add_key(key, SLOT)
                self._assign_key(key, self.as_stated(node, value))
                return value
            holder = holder[1]
        elif holder[0] not in (tags.NAME, tags.DEF) or (
            holder[0] == tags.NAME and self.scope.index >= 0 and not prototype
        ):
            return None
        key = f"{holder[1]}.{name}"
        if is_function:
            members = self.scope.block()
            members.owner = (tags.DEF, holder[1])
            members.qualifier = f"{holder[1]}."
            with self.in_scope(members):
                value = self.named(right, statement_of(node), name, "method", key=key)
            members.names.clear()
        elif right.type == "identifier" and key not in self.facts.kinds:
            value = self.visit(right)
            self.add_key(key, ALIAS, value)
        else:
            return None
        self._added.setdefault(holder[1], []).append((name, value))
        return value

    def _assign_prototype(self, owner: str, given: Node) -> Expr:
        """`A.prototype = {...}` gives `A` its methods."""
        members = self.scope.block()
        key = self.lookup(owner)[1]
        members.prefix, members.qualifier, members.literal_owner = f"{key}.", f"{owner}.", (tags.DEF, key)
        with self.in_scope(members):
            return self.visit(given)


def statement_of(node: Node) -> Node:
    return node.parent if node.parent and node.parent.type == "expression_statement" else node
