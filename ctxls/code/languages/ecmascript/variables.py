"""Reads the blocks and variables of JavaScript and TypeScript, and the assignments that define something."""

import re
from functools import cached_property

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.common.syntax_tree import field_items
from ctxls.code.languages.ecmascript import jsdoc
from ctxls.code.languages.ecmascript.classes import EcmaScriptClassReader
from ctxls.code.languages.ecmascript.functions import FUNCTION_NODES
from ctxls.code.languages.ecmascript.types import or_by_name, record
from ctxls.code.languages.expressions import NOTHING, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ALIAS, SLOT

# Calling what one of these returns calls the function that it was given.
WRAPPERS = re.compile(r"(\w+\.)?(useCallback|memo|forwardRef|observer|debounce|throttle|memoize|once|cache)")
_MEMBER_TARGET = re.compile(r"([\w$]+)(\.prototype)?\.(?!prototype$)([\w$]+)")
_LATE_IMPORT = re.compile(rb"(?m)^[ \t;]*(?:\(\{([^{}]{1,500})\}|([\w$]+)) = (?:require|\(?await import)\(")
_VALUE_NAMES = re.compile(rb"^(?:export )?(?:declare )?(?:const|let|var|(?:async )?function) ([\w$]+)", re.MULTILINE)


class EcmaScriptVariableReader(EcmaScriptClassReader):
    on_for_statement = on_switch_body = Reader.visit_block

    def begin(self, root: Node) -> None:
        super().begin(root)
        self.value_names = frozenset(name.decode() for name in _VALUE_NAMES.findall(self.source))
        self.assigned_members: dict[str, list[tuple[str, Expr]]] = {}  # by the key of the variable that gets them
        self._stated_types: dict[str, Expr] = {}  # by the key of a field, the type that its JSDoc comment gives
        self._late_slots: set[str] = set()

    def finish(self) -> None:
        for name, meaning in () if self.typed else jsdoc.aliases(self.source, self.lookup):
            if name not in self.facts.kinds:
                self.add_key(name, "type", meaning)
        for key, fields in self.assigned_members.items():
            if self.facts.kinds.get(key) == "variable":
                self.facts.meanings[key] = (tags.ALL, record(fields), self.facts.meanings.get(key, UNKNOWN))
        super().finish()

    def on_statement_block(self, node: Node) -> None:
        with self.in_block():
            self.visit_statements(node)

    def on_for_in_statement(self, node: Node) -> None:
        items = self.visit_field(node, "right")
        with self.in_block():
            each = derive(tags.ITEM, items) if self.field_text(node, "operator") == "of" else UNKNOWN
            self.bind_pattern(node.child_by_field_name("left"), each)
            self.visit_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.in_block():
            self.bind_pattern(node.child_by_field_name("parameter"), UNKNOWN)
            self.visit_field(node, "body")

    @also_handles("generator_function_declaration", "function_signature")
    def on_function_declaration(self, node: Node) -> Expr:
        name = node.child_by_field_name("name") or "default"
        return self.define_function(node, self.with_export(node), name, "function")

    def on_variable_declarator(self, node: Node) -> None:
        name, initial = node.child_by_field_name("name"), node.child_by_field_name("value")
        declared = self.visit_type_field(node, "type")
        annotated = node.child_by_field_name("type") is not None
        statement = node.parent or node
        whole = self.with_export(statement) if statement.named_child_count == 1 else node
        if name is None or name.type != "identifier":
            found = self.visit_expecting(initial, declared)
            self.bind_pattern(name, declared if annotated else found)
        elif function := self.function_in(initial):
            self.define_function(function, whole, name, "function", declared)
        elif initial is not None and initial.type == "class":
            self.on_class_declaration(initial, whole, name)
        elif self.scope.in_function and initial is None and not annotated and self.text(name) in self._imported_late:
            key = self.new_slot(f"<{self.text(name)}>")  # functions that use it may be read before the assignment
            self._late_slots.add(key)
            self.bind(self.text(name), (tags.DEF, key))
        elif self.scope.in_function or self.text(initial).startswith("require("):
            found = self.with_jsdoc_type(whole, self.visit_expecting(initial, declared) if initial else NOTHING)
            if found[0] == tags.FIRST and found[-1][0] == tags.MODULE:
                found = or_by_name(found, self.text(name))
            self.bind_name(name, declared if annotated and declared is not UNKNOWN else found, annotated)
        else:
            self.define_variable(whole, name, initial, declared, self.scope.prefix + self.text(name))

    @cached_property
    def _imported_late(self) -> set[str]:
        """The variables that are declared first and get a module later, as in a test's `beforeEach`."""
        targets = b" ".join(pattern or name for pattern, name in _LATE_IMPORT.findall(self.source))
        return set(re.findall(r"[\w$]+", targets.decode(errors="replace")))

    def function_in(self, node: Node | None) -> Node | None:
        """Return the function that a value is or wraps, as in `memo(() => {...})`."""
        if node is None or node.type in FUNCTION_NODES:
            return node
        if node.type == "call_expression" and WRAPPERS.fullmatch(self.field_text(node, "function")):
            first, *rest = field_items(node, "arguments") or [node]
            if first is not node and (function := self.function_in(first)):
                self.use_callee(node.child_by_field_name("function"))
                self.visit_all((*rest, node.child_by_field_name("type_arguments")))
                return function
        return None

    def define_variable(self, whole: Node, name: Node | str, initial: Node | None, declared: Expr, key: str) -> Expr:
        literal = initial if initial is not None and initial.type == "object" else None
        inner = self.define(whole, name, "variable", body=literal, key=key)
        inner.literal_owner = (tags.DEF, key)
        with self.in_scope(inner):
            found = self.with_jsdoc_type(whole, self.visit_expecting(initial, declared) if initial else NOTHING)
        if declared is not UNKNOWN:
            self.top_scope.declared_types[key] = declared
        self.add_meaning(key, declared if declared is not UNKNOWN else found if literal else limit_size(found))
        return (tags.DEF, key)

    def on_if_statement(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        narrowed = self.scope.block()
        test = condition.named_child(0) if condition is not None and condition.named_child_count else None
        if test is not None and self.field_text(test, "operator") == "instanceof":
            tested_class = self.lookup(self.field_text(test, "right"))
            narrowed.names[self.field_text(test, "left")] = derive(tags.INSTANCE, tested_class)
        with self.in_scope(narrowed):
            self.visit_field(node, "consequence")
        self.visit_field(node, "alternative")

    # Assignments

    @also_handles("augmented_assignment_expression")
    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return UNKNOWN
        left_text = self.text(left)
        target = _MEMBER_TARGET.fullmatch(left_text)
        if target and (found := self._assign_member(node, left, right, target)):
            return found
        owner = left_text.removesuffix(".prototype")
        is_prototype = owner != left_text and owner.isidentifier()
        if is_prototype and right.type == "object" and self.lookup(owner)[0] in (tags.NAME, tags.DEF):
            return self._assign_prototype(owner, right)
        if left.type in ("object_pattern", "array_pattern"):
            value = self.visit(right)
            with self.in_block():
                self.bind_pattern(left, value)
                assigned = self.scope.names
            for name, part in assigned.items():
                self._assign_name(name, part)
            return value
        value = self.visit_expecting(right, self.visit(left))
        if left.type == "identifier":
            self._assign_name(left_text, value)
        return value

    def _assign_name(self, name: str, value: Expr) -> None:
        held = self.lookup(name)
        if held[0] == tags.DEF and held[1] in self._late_slots:
            self._assign_key(held[1], value)
        elif not self.reassign(name, value):
            self._assign_key(name, value)

    def _assign_key(self, key: str, value: Expr) -> None:
        if key not in self.top_scope.declared_types and self.facts.kinds.get(key) in ("variable", "field", SLOT):
            self.add_meaning(key, limit_size(value))

    def _assign_member(self, node: Node, left: Node, right: Node, target: re.Match[str]) -> Expr | None:
        """Read `this.a = `, `A.prototype.b = ` or `a.b = `. Return None if the assignment defines nothing."""
        owner, prototype, name = target.groups()
        holder = self.visit(left.child_by_field_name("object")) if owner == "this" else self.lookup(owner)
        is_function = right.type in FUNCTION_NODES
        if holder[0] == tags.SELF and holder[1][0] == tags.DEF:
            key = f"{holder[1][1]}.{name}"
            if not is_function or key in self.facts.kinds or self.typed:
                value = self.visit_expecting(right, self.use_member(holder, left.child_by_field_name("property")))
                if key not in self.facts.kinds:
                    self.add_key(key, SLOT)
                if stated := self.jsdoc_types(node).get(jsdoc.VALUE) or self._stated_types.get(key):
                    self._stated_types[key] = stated
                self._assign_key(key, (tags.FIRST, stated, value) if stated else value)
                return value
            holder = holder[1]
        elif holder[0] != tags.DEF and not (holder[0] == tags.NAME and (prototype or self.scope.index < 0)):
            return None
        key = f"{holder[1]}.{name}"
        if is_function:
            members = self.scope.block()
            members.owner = (tags.DEF, holder[1])
            members.qualifier = f"{holder[1]}."
            with self.in_scope(members):
                value = self.define_function(right, statement_of(node), name, "method", key=key)
            members.names.clear()
        elif right.type == "identifier" and key not in self.facts.kinds:
            value = self.visit(right)
            self.add_key(key, ALIAS, value)
        else:
            return None
        self.assigned_members.setdefault(holder[1], []).append((name, value))
        return value

    def _assign_prototype(self, owner: str, initial: Node) -> Expr:
        """Read `A.prototype = {...}`, which gives `A` its methods."""
        members = self.scope.block()
        key = self.lookup(owner)[1]
        members.prefix, members.qualifier, members.literal_owner = f"{key}.", f"{owner}.", (tags.DEF, key)
        with self.in_scope(members):
            return self.visit(initial)


def statement_of(node: Node) -> Node:
    return node.parent if node.parent and node.parent.type == "expression_statement" else node
