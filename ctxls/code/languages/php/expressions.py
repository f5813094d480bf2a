"""PHP's expressions, and the targets that they are assigned to."""

import re

from tree_sitter import Node

from ctxls.code.languages.common.reader import first_part, part, parts
from ctxls.code.languages.expressions import (
    ATTR,
    CALL,
    DEF,
    FIRST,
    INDEX,
    INSTANCE,
    MANY,
    MODULE,
    OUTSIDE,
    SELF,
    UNKNOWN,
    Expr,
    bounded,
    derived,
    either,
)
from ctxls.code.languages.facts import ANNOTATES, CALLS, IMPORTS, REFERS, SLOT
from ctxls.code.languages.php.names_and_types import NAMES, PhpNameReader, tagged_types

_INCLUDED = re.compile(r"""[\s(]*(?:(__DIR__|dirname\(__(?:DIR|FILE)__\))\s*\.\s*)?['"]([^'"$]+)['"][\s)]*""")
_TAKE_CALLBACKS = re.compile(r"call_user_func|array_(map|filter|walk|reduce)|u[ak]?sort|add_|register_|\w+_callback")
_KEEP_ELEMENTS = frozenset({"array_values", "array_filter", "array_reverse", "array_slice", "array_unique"})
_GIVE_ELEMENT = frozenset({"array_pop", "array_shift", "reset", "end", "current"})


class PhpValueReader(PhpNameReader):
    literals = ("integer", "float", "boolean", "string", "nowdoc")
    nulls = ("null",)
    skipped = ("text", "text_interpolation", "named_label_statement", "goto_statement", "declare_directive")

    on_parenthesized_expression = on_clone_expression = on_by_ref = PhpNameReader.inner

    unconditional: Node | None = None  # the expression being read, if it runs whenever its function gets that far

    def on_name(self, node: Node) -> Expr:
        what = self.global_named(self.text(node), "const")
        self.use(REFERS, what, node)
        return what

    on_qualified_name = on_relative_name = on_name

    def on_variable_name(self, node: Node) -> Expr:
        name = self.text(node)
        if name == "$this":
            return derived(SELF, self.scope.owner)
        holder = self.scope.holder(name)
        return holder.names[name] if holder else UNKNOWN

    def on_comment(self, node: Node) -> None:
        if not self.scope.in_class and "@var" in (text := self.text(node)):
            for name, told in tagged_types(text).items():
                self.bind(name, self.type_of(None, told), declared=True)

    def class_in(self, node: Node | None, kind: str = ANNOTATES) -> Expr:
        if node is None or node.type not in NAMES:
            return self.visit(node)
        name = self.text(node)
        what = self.class_named(name)
        if kind != ANNOTATES or name not in ("self", "static", "parent"):
            self.use(kind, what, node)
        return what

    def _member(self, owner: Expr, node: Node, kind: str, mark: str = "") -> Expr:
        name = node.child_by_field_name("name")
        if name is not None and name.type == "name":
            return self.member(owner, name, kind, mark)
        self.visit(name)
        return UNKNOWN

    def on_member_access_expression(self, node: Node) -> Expr:
        return self._member(self.field(node, "object"), node, REFERS, "$")

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_scoped_property_access_expression(self, node: Node) -> Expr:
        return self.member(self.class_in(node.child_by_field_name("scope")), node.child_by_field_name("name"))

    def on_class_constant_access_expression(self, node: Node) -> Expr:
        given = parts(node)
        owner = self.class_in(given[0])
        return owner if self.text(given[-1]) == "class" else self.member(owner, given[-1])

    # Calls

    def on_member_call_expression(self, node: Node) -> Expr:
        owner = self.class_in(scope) if (scope := node.child_by_field_name("scope")) else self.field(node, "object")
        return self._call(self._member(owner, node, CALLS), node)

    on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression

    def _call(self, callee: Expr, node: Node) -> Expr:
        arguments = node.child_by_field_name("arguments")
        self.visit(arguments)
        return callee if part(arguments, "variadic_placeholder") else derived(CALL, callee)

    def on_function_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node
        if function.type not in NAMES:
            callee = self.field(node, "function")
            self.use(CALLS, callee, function)
            return self._call(callee, node)
        callee = self.global_named(self.text(function), "function")
        self.use(CALLS, callee, function)
        name, arguments = self.text(function).lstrip("\\"), parts(node.child_by_field_name("arguments"))
        if _TAKE_CALLBACKS.match(name):
            for argument in arguments:
                if word := self._word(part(argument, "string", "encapsed_string")):
                    self.use(REFERS, self.global_named(f"\\{word}", "function"), argument)
        if arguments and (name in _KEEP_ELEMENTS or name in _GIVE_ELEMENT):
            first, *_ = [self.visit(argument) for argument in arguments]
            return first if name in _KEEP_ELEMENTS else derived(INDEX, first, None)
        return self._call(callee, node)

    def on_argument(self, node: Node) -> Expr:
        return self.visit(parts(node)[-1]) if node.named_child_count else UNKNOWN

    def on_object_creation_expression(self, node: Node) -> Expr:
        made = first_part(node)
        what = self.class_in(made, CALLS)
        self.visit(part(node, "arguments"))
        if made is not None and made.type in NAMES and what[0] == FIRST:
            return (FIRST, (INSTANCE, what), OUTSIDE)
        return derived(INSTANCE, what)

    def on_attribute(self, node: Node) -> None:
        self.class_in(first_part(node), CALLS)
        self.field(node, "parameters")

    def on_include_expression(self, node: Node) -> None:
        self.children(node)
        if match := _INCLUDED.fullmatch(self.text(first_part(node))):
            base = "" if not match[1] else ".." if match[1] == "dirname(__DIR__)" else "."
            self.use(IMPORTS, (MODULE, base + match[2]), node)

    on_include_once_expression = on_require_expression = on_require_once_expression = on_include_expression

    # Other values

    def _word(self, node: Node | None) -> str:
        """What a string holds, if that could be a name."""
        word = self.text(node)[1:-1] if node is not None and node.type.endswith("string") else ""
        return word if word.replace("\\", "").isidentifier() else ""

    def on_array_creation_expression(self, node: Node) -> Expr:
        elements = [parts(element) for element in parts(node)]
        values = [[self.visit(each) for each in element][-1] for element in elements if element]
        pair = [len(element) for element in elements] == [1, 1]
        if pair and values[0] is not OUTSIDE and (method := self._word(elements[1][0])):
            self.use(REFERS, derived(ATTR, values[0], method), elements[1][0])
            return derived(ATTR, values[0], method)
        return bounded((MANY, either(*values) if values else UNKNOWN))

    def on_subscript_expression(self, node: Node) -> Expr:
        return derived(INDEX, self.inner(node), None)

    def on_binary_expression(self, node: Node) -> Expr:
        operator = self.field_text(node, "operator")
        if operator == "??":
            return bounded(either(self.field(node, "left"), self.field(node, "right")))
        if operator == "instanceof":
            self.field(node, "left")
            self.class_in(node.child_by_field_name("right"))
            return OUTSIDE
        left: Node | None = node
        rights = []
        while left is not None and left.type == node.type and self.field_text(left, "operator") == operator:
            rights.append(left.child_by_field_name("right"))  # a long concatenation is too deep for recursion
            left = left.child_by_field_name("left")
        for operand in (left, *reversed(rights)):
            self.visit(operand)
        return UNKNOWN

    def on_conditional_expression(self, node: Node) -> Expr:
        values = [self.visit(each) for each in parts(node)]
        return bounded(either(*values[-2:]))

    # Assignment

    def on_assignment_expression(self, node: Node) -> Expr:
        certain = node == self.unconditional
        value = self.field(node, "right")
        self.assign(node.child_by_field_name("left"), value, certain=certain)
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> Expr:
        if self.field_text(node, "operator") != "??=":
            self.children(node)
            return UNKNOWN
        self.assign(node.child_by_field_name("left"), value := self.field(node, "right"))
        return value

    def assign(self, target: Node | None, value: Expr, *, certain: bool = False) -> None:
        if target is None:
            return
        if target.type == "variable_name":
            name = self.text(target)
            if name in self.scope.declared:  # by the comment above, which speaks for one assignment
                self.bind(name, bounded((FIRST, self.scope.declared.pop(name), value)))
            elif certain or not self.reassign(name, value):
                self.bind(name, value)
        elif target.type == "by_ref":
            self.assign(first_part(target), value, certain=certain)
        elif target.type == "list_literal":
            for element in parts(target):
                self.assign(element, UNKNOWN, certain=certain)
        else:
            what = self.visit(target)
            if what[0] == ATTR and what[1] == (SELF, self.scope.owner) and self.scope.owner[0] == DEF:
                key = f"{self.scope.owner[1]}.{what[2]}"
                if key not in self.top.declared:
                    self.enter(key, SLOT, bounded(value))
