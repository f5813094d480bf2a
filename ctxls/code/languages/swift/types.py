"""Reads Swift's types."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, list_items
from ctxls.code.languages.common.type_extensions import TypeExtensionReader
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ANNOTATES, CALLS
from ctxls.code.languages.swift.standard_library import SEQUENCES, VALUE_TYPES, property_key

_TYPE_PARAMETER = "<>"  # goes before a type parameter's local name, whose value meets its constraints


def types_in(node: Node | None) -> list[Node]:
    return [each for each in code_children(node) if each.type.endswith("_type") or each.type == "metatype"]


class SwiftTypeReader(TypeExtensionReader):
    """Visiting a type gives a value of that type. An optional is read as what it wraps."""

    family = "/swift"

    on_metatype = Reader.first_value

    def type_in(self, node: Node | None) -> Expr:
        """Return a value of the last type that is written directly in `node`."""
        types = types_in(node)
        return limit_size(self.visit(types[-1])) if types else UNKNOWN

    on_type_annotation = on_optional_type = on_existential_type = on_opaque_type = on_tuple_type_item = type_in

    def use_type_name(self, node: Node, kind: str) -> Expr:
        """Record a use of a type's dotted name, and return the type, rather than a value of it."""
        names = [each for each in code_children(node) if each.type == "type_identifier" and self.text(each) != "Type"]
        if not names:
            return UNKNOWN
        first, *rest = names
        what = self.record_use(ANNOTATES if rest else kind, self.lookup(self.text(first), tags.TYPE), first)
        for name in rest:
            what = self.use_member(what, name, kind if name == rest[-1] else ANNOTATES)
        return what

    def type_parameter(self, name: str) -> Expr | None:
        if name == "Self":
            return derive(tags.SELF, self.scope.owner)
        return self.scope.find(_TYPE_PARAMETER + name)

    def on_user_type(self, node: Node, kind: str = ANNOTATES) -> Expr:
        arguments = self.visit_all(types_in(find_child(node, "type_arguments")))
        name = self.text(node).partition("<")[0].removesuffix(".Type")
        if (bound := self.type_parameter(name.partition(".")[0])) is not None:
            return UNKNOWN if "." in name else bound
        if name in VALUE_TYPES and kind != CALLS:
            return OUTSIDE
        value = derive(tags.INSTANCE, self.use_type_name(node, kind))
        if arguments and name in SEQUENCES:
            return (tags.FIRST, value, (tags.MANY, arguments[0]))
        if arguments and name in ("Dictionary", "Optional"):
            return (tags.FIRST, value, arguments[0] if name == "Optional" else (tags.MAP, arguments[0], arguments[-1]))
        return value

    def on_array_type(self, node: Node) -> Expr:
        return (tags.MANY, self.type_in(node))

    def on_dictionary_type(self, node: Node) -> Expr:
        values = self.visit_all(types_in(node)) or [UNKNOWN]
        return (tags.MAP, values[0], values[-1])

    def on_tuple_type(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        labels = [self.text(find_child(each, "simple_identifier")) for each in code_children(node)]
        if len(values) == 1:
            return values[0]
        if values and all(labels):
            return (tags.RECORD, *zip(map(property_key, labels), values, strict=True))
        return (tags.TUPLE, *values)

    def on_function_type(self, node: Node) -> Expr:
        return (tags.FUNCTION, self.type_in(node), *map(self.visit, field_items(node, "params")))

    def on_protocol_composition_type(self, node: Node) -> Expr:
        return (tags.ALL, *map(self.visit, types_in(node)))

    def bind_type_parameters(self, node: Node) -> None:
        for each in list_items(node, "type_parameters"):
            name = _TYPE_PARAMETER + self.text(find_child(each, "type_identifier"))
            self.bind(name, UNKNOWN)
            self.bind(name, self.type_in(each))
        for constraint in list_items(node, "type_constraints"):
            for each in code_children(constraint):
                name, bound = self.field_text(each, "constrained_type"), self.type_in(each)
                known = self.type_parameter(name) or UNKNOWN
                if name != "Self":
                    self.bind(_TYPE_PARAMETER + name, bound if known is UNKNOWN else (tags.ALL, known, bound))
