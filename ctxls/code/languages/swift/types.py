"""What Swift's types say of a value."""

from tree_sitter import Node

from ctxls.code.languages.common.reader import Reader, part, parts
from ctxls.code.languages.common.type_extensions import ExtendingReader
from ctxls.code.languages.expressions import (
    ALL,
    FIRST,
    FUNCTION,
    INSTANCE,
    MANY,
    MAP,
    OUTSIDE,
    RECORD,
    SELF,
    TUPLE,
    TYPE,
    UNKNOWN,
    Expr,
    bounded,
    derived,
)
from ctxls.code.languages.facts import ANNOTATES, CALLS
from ctxls.code.languages.swift.standard_library import SEQUENCES, VALUE_TYPES, marked

_BOUND = "<>"  # marks the local name of a type parameter, which stands for a value that meets its constraints


def types_in(node: Node | None) -> list[Node]:
    return [each for each in parts(node) if each.type.endswith("_type") or each.type == "metatype"]


class SwiftTypeReader(ExtendingReader):
    """Visiting a type gives a value of that type. An optional is read as what it wraps."""

    family = "/swift"

    def type_in(self, node: Node | None) -> Expr:
        """Of the type that is written directly in `node`."""
        written = types_in(node)
        return bounded(self.visit(written[-1])) if written else UNKNOWN

    on_type_annotation = on_optional_type = on_existential_type = on_opaque_type = on_tuple_type_item = type_in
    on_metatype = Reader.inner

    def named(self, node: Node, kind: str) -> Expr:
        """The type itself."""
        names = [each for each in parts(node) if each.type == "type_identifier" and self.text(each) != "Type"]
        if not names:
            return UNKNOWN
        first, *rest = names
        what = self.lookup(self.text(first), TYPE)
        self.use(ANNOTATES if rest else kind, what, first)
        for name in rest:
            what = self.member(what, name, kind if name == rest[-1] else ANNOTATES)
        return what

    def type_parameter(self, name: str) -> Expr | None:
        if name == "Self":
            return derived(SELF, self.scope.owner)
        return self.lookup(_BOUND + name) if self.scope.holder(_BOUND + name) else None

    def on_user_type(self, node: Node, kind: str = ANNOTATES) -> Expr:
        given = [self.visit(each) for each in types_in(part(node, "type_arguments"))]
        written = self.text(node).partition("<")[0].removesuffix(".Type")
        if (bound := self.type_parameter(written.partition(".")[0])) is not None:
            return UNKNOWN if "." in written else bound
        if written in VALUE_TYPES and kind != CALLS:
            return OUTSIDE
        value = derived(INSTANCE, self.named(node, kind))
        if given and written in SEQUENCES:
            return (FIRST, value, (MANY, given[0]))
        if given and written in ("Dictionary", "Optional"):
            return (FIRST, value, given[0] if written == "Optional" else (MAP, given[0], given[-1]))
        return value

    def on_array_type(self, node: Node) -> Expr:
        return (MANY, self.type_in(node))

    def on_dictionary_type(self, node: Node) -> Expr:
        values = [self.visit(each) for each in types_in(node)] or [UNKNOWN]
        return (MAP, values[0], values[-1])

    def on_tuple_type(self, node: Node) -> Expr:
        values = [self.visit(each) for each in parts(node)]
        labels = [self.text(part(each, "simple_identifier")) for each in parts(node)]
        if len(values) == 1:
            return values[0]
        return (RECORD, *zip(map(marked, labels), values, strict=True)) if values and all(labels) else (TUPLE, *values)

    def on_function_type(self, node: Node) -> Expr:
        return (FUNCTION, self.type_in(node), *map(self.visit, parts(node.child_by_field_name("params"))))

    def on_protocol_composition_type(self, node: Node) -> Expr:
        return (ALL, *map(self.visit, types_in(node)))

    def type_parameters(self, node: Node) -> None:
        for each in parts(part(node, "type_parameters")):
            name = _BOUND + self.text(part(each, "type_identifier"))
            self.bind(name, UNKNOWN)
            self.bind(name, self.type_in(each))
        for constraint in parts(part(node, "type_constraints")):
            for each in parts(constraint):
                name, bound = self.field_text(each, "constrained_type"), self.type_in(each)
                known = self.type_parameter(name) or UNKNOWN
                if name != "Self":
                    self.bind(_BOUND + name, bound if known is UNKNOWN else (ALL, known, bound))
