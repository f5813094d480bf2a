"""Kotlin's types, annotations and declared names."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.jvm_reader import JvmReader
from ctxls.code.languages.common.reader import first_part, part, parts
from ctxls.code.languages.expressions import NOTHING, UNKNOWN, Expr, derived

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
RECEIVER = 3  # a function type's receiver comes after this many parameters

_HIDDEN_ANNOTATION = re.compile(r"@([\w.]+)")


class KotlinTypeReader(JvmReader):
    scalars = frozenset("String StringBuilder Boolean Byte Char Short Int Long Float Double Unit".split())

    def name(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def names(self, written: Node | None) -> list[str]:
        return [self.name(each) for each in parts(written) if each.type == "identifier"] or [""]

    def declared(self, node: Node | None) -> Expr | None:
        """The type after the colon, if one is written."""
        after_colon = False
        for child in node.children if node else ():
            if after_colon and child.type in TYPES:
                return self.visit(child)
            after_colon |= child.type == ":"
        return None

    def extended(self, node: Node) -> Node | None:
        """The type before the dot."""
        return part(node, *TYPES) if part(node, ".") else None

    def on_user_type(self, node: Node) -> Expr:
        names, arguments = self.names(node), self.type_arguments(node)
        return UNKNOWN if names == ["Any"] else self.instance(names, arguments, node)

    def type_arguments(self, node: Node) -> list[Expr]:
        return [self.visit(each) for each in parts(part(node, "type_arguments"))]

    def on_nullable_type(self, node: Node) -> Expr:
        return self.visit(part(node, *TYPES))

    on_type_projection = on_parenthesized_type = on_non_nullable_type = on_nullable_type

    def on_function_type(self, node: Node) -> Expr:
        listed = parts(part(node, "function_type_parameters"))
        given = [self.declared(each) or self.visit(each) for each in listed] + [NOTHING] * RECEIVER
        receiver = self.extended(node)
        return (
            x.FUNCTION,
            self.visit(node.children[-1]),
            *given[:RECEIVER],
            self.visit(receiver) if receiver else NOTHING,
        )

    def on_type_parameter(self, node: Node) -> None:
        name, bound = part(node, "identifier"), part(node, "user_type")
        self.type_parameter(name)
        if bound and self.text(bound) != "Any":
            self.type_parameter(name, self.type_named(self.names(bound)))

    on_type_constraint = on_type_parameter

    def on_annotation(self, node: Node) -> None:
        for each in parts(node):
            if written := each if each.type == "user_type" else part(each, "user_type"):
                self.annotated_with(self.type_named(self.names(written)), each)
                self.visit(part(each, "value_arguments"))

    def on_line_comment(self, node: Node) -> None:
        """Only in the tree: see `parsing`."""
        if hidden := _HIDDEN_ANNOTATION.match(self.text(node)):
            self.annotated_with(self.type_named(hidden[1].split(".")), node)

    def assign(self, target: Node | None, value: Expr) -> None:
        if target is not None and target.type == "multi_variable_declaration":
            for position, each in enumerate(parts(target)):
                self.assign(each, derived(x.INDEX, value, position))
        elif target is not None:
            self.bind(self.name(part(target, "identifier")), self.declared(target) or value)

    def parameters(self, node: Node | None) -> list[Expr]:
        """Binds them, and returns their types."""
        values: list[Expr] = []
        many = False
        for each in parts(node):
            if each.type in ("parameter", "class_parameter"):
                value = self.declared(each) or UNKNOWN
                many |= "vararg" in self.modifiers(each)
                values.append((x.MANY, value) if many else value)
                self.visit(part(each, "modifiers"))
                self.visit(self.initial(each))
                self.bind(self.name(part(each, "identifier")), values[-1])
            else:
                self.visit(each)
            many = each.type == "parameter_modifiers" and "vararg" in self.text(each).split()
        return values

    def modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in parts(part(node, "modifiers")) if each.type != "annotation"}

    def initial(self, node: Node) -> Node | None:
        """What stands after `=`."""
        value = sign.next_named_sibling if (sign := part(node, "=")) else None
        while value is not None and value.is_extra:
            value = value.next_named_sibling
        return value

    def on_function_body(self, node: Node) -> Expr:
        return self.visit(first_part(node))
