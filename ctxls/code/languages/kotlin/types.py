"""Reads Kotlin's types, annotations and declared names."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.jvm_reader import JvmReader
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, list_items
from ctxls.code.languages.expressions import NOTHING, UNKNOWN, Expr, derive

TYPE_NODES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
RECEIVER_POSITION = 3  # in a FUNCTION, the receiver of `Cart.() -> Unit` follows this many parameters

_HIDDEN_ANNOTATION = re.compile(r"@([\w.]+)")


class KotlinTypeReader(JvmReader):
    scalars = frozenset("String StringBuilder Boolean Byte Char Short Int Long Float Double Unit".split())

    def plain_name(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def type_words(self, type_node: Node | None) -> list[str]:
        return [self.plain_name(each) for each in code_children(type_node, "identifier")] or [""]

    def class_named(self, type_node: Node | None) -> Expr:
        return self.type_named(self.type_words(type_node))

    def declared_type(self, node: Node | None) -> Expr | None:
        """Return a value of the type after the colon, or None if no type is written."""
        after_colon = False
        for child in node.children if node else ():
            if after_colon and child.type in TYPE_NODES:
                return self.visit(child)
            after_colon |= child.type == ":"
        return None

    def receiver_type(self, node: Node) -> Node | None:
        """Return the type before the dot, as in `fun Cart.total()`."""
        return find_child(node, *TYPE_NODES) if find_child(node, ".") else None

    def on_user_type(self, node: Node) -> Expr:
        names, arguments = self.type_words(node), self.type_arguments(node)
        return UNKNOWN if names == ["Any"] else self.use_type(names, arguments, node)

    def type_arguments(self, node: Node) -> list[Expr]:
        return self.visit_all(list_items(node, "type_arguments"))

    @also_handles("type_projection", "parenthesized_type", "non_nullable_type")
    def on_nullable_type(self, node: Node) -> Expr:
        return self.visit_child(node, *TYPE_NODES)

    def on_function_type(self, node: Node) -> Expr:
        listed = list_items(node, "function_type_parameters")
        parameters = [self.declared_type(each) or self.visit(each) for each in listed] + [NOTHING] * RECEIVER_POSITION
        receiver = self.receiver_type(node)
        result = self.visit(node.children[-1])
        return (tags.FUNCTION, result, *parameters[:RECEIVER_POSITION], self.visit(receiver) if receiver else NOTHING)

    @also_handles("type_constraint")
    def on_type_parameter(self, node: Node) -> None:
        name, bound = find_child(node, "identifier"), find_child(node, "user_type")
        self.bind_type_parameter(name)
        if bound and self.text(bound) != "Any":
            self.bind_type_parameter(name, self.class_named(bound))

    def on_annotation(self, node: Node) -> None:
        for each in code_children(node):
            if type_node := each if each.type == "user_type" else find_child(each, "user_type"):
                self.record_annotation(self.class_named(type_node), each)
                self.visit_child(each, "value_arguments")

    def on_line_comment(self, node: Node) -> None:
        """Read an annotation that `grammar_workarounds` turned into a comment for the parser."""
        if hidden := _HIDDEN_ANNOTATION.match(self.text(node)):
            self.record_annotation(self.type_named(hidden[1].split(".")), node)

    def assign(self, target: Node | None, value: Expr) -> None:
        if target is not None and target.type == "multi_variable_declaration":
            for position, each in enumerate(code_children(target)):
                self.assign(each, derive(tags.INDEX, value, position))
        elif target is not None:
            self.bind(self.plain_name(find_child(target, "identifier")), self.declared_type(target) or value)

    def bind_parameters(self, node: Node | None) -> list[Expr]:
        """Bind the parameters as locals, and return their types."""
        values: list[Expr] = []
        is_vararg = False
        for each in code_children(node):
            if each.type in ("parameter", "class_parameter"):
                value = self.declared_type(each) or UNKNOWN
                is_vararg |= "vararg" in self.modifiers(each)
                values.append((tags.MANY, value) if is_vararg else value)
                self.visit_child(each, "modifiers")
                self.visit(self.initializer(each))
                self.bind(self.plain_name(find_child(each, "identifier")), values[-1])
            else:
                self.visit(each)
            is_vararg = each.type == "parameter_modifiers" and "vararg" in self.text(each).split()
        return values

    def modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in list_items(node, "modifiers") if each.type != "annotation"}

    def initializer(self, node: Node) -> Node | None:
        """Return the expression after `=`, if there is one."""
        value = sign.next_named_sibling if (sign := find_child(node, "=")) else None
        while value is not None and value.is_extra:
            value = value.next_named_sibling
        return value
