"""C#'s types, attributes and patterns."""

from collections.abc import Sequence

from tree_sitter import Node

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.java_like_reader import NominalReader
from ctxls.code.languages.common.reader import part, parts
from ctxls.code.languages.csharp.global_usings import ROOT
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derived, dotted

AWAITED = "Result"
GLOBAL = "global::"

_NAMES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")
_WRAPPERS = {"Task": AWAITED, "ValueTask": AWAITED, "Lazy": "Value", "IOptions": "Value"}
_LONGEST_NAME = 24


class CSharpTypeReader(NominalReader):
    root = ROOT
    scalars = frozenset({"String", "StringBuilder", "DateTime", "DateTimeOffset", "TimeSpan", "Guid"})

    def name(self, node: Node | None) -> str:
        """Less its type arguments, and the `@` that lets a keyword be a name."""
        return self.text(node.children[0] if node and node.type == "generic_name" else node).lstrip("@")

    def written(self, node: Node | None) -> tuple[list[str], list[Expr]]:
        """The parts of a type's name, and its type arguments."""
        names: list[Node | None] = []
        while node is not None and node.type == "qualified_name" and len(names) < _LONGEST_NAME:
            names.append(node.child_by_field_name("name"))
            node = node.child_by_field_name("qualifier")
        rooted = node is not None and node.type == "alias_qualified_name"
        names.append(node.child_by_field_name("name") if node and rooted else node)
        return [GLOBAL] * rooted + [self.name(each) for each in reversed(names)], self.type_arguments(names[0])

    def type_arguments(self, name: Node | None) -> list[Expr]:
        return [self.type(each) for each in parts(part(name, "type_argument_list"))]

    def type_named(self, names: Sequence[str]) -> Expr:
        return dotted((x.SPACE, ROOT), list(names[1:])) if names[0] == GLOBAL else super().type_named(names)

    def class_named(self, node: Node | None) -> Expr:
        return self.type_named(self.written(node)[0])

    def type(self, node: Node | None) -> Expr:
        if node is None or node.type == "implicit_type":
            return UNKNOWN
        if node.type in _NAMES:
            return self.instance(*self.written(node), node)
        if node.type == "predefined_type":
            return UNKNOWN if self.text(node) == "object" else OUTSIDE
        if node.type == "tuple_type":
            return (x.TUPLE, *map(self.typed, parts(node)))
        return (x.MANY, self.typed(node)) if node.type == "array_type" else self.typed(node)

    def typed(self, node: Node, value: Expr = UNKNOWN) -> Expr:
        """What a declaration's type says, or for `var` the value that it is given."""
        written = node.child_by_field_name("type") or node.child_by_field_name("returns")
        return value if written is None or written.type == "implicit_type" else self.type(written)

    def standard(self, name: str, arguments: list[Expr]) -> Expr | None:
        if name in ("Action", "Predicate"):
            return (x.FUNCTION, OUTSIDE, *arguments)
        if name == "Func":
            return (x.FUNCTION, arguments[-1], *arguments[:-1])
        if name in _WRAPPERS:
            return (x.RECORD, (_WRAPPERS[name], arguments[0]))
        return arguments[0] if name == "Expression" else super().standard(name, arguments)

    def type_parameters(self, node: Node) -> None:
        for each in parts(part(node, "type_parameter_list")):
            self.type_parameter(each.child_by_field_name("name"))
        for clause in parts(node):
            if clause.type == "type_parameter_constraints_clause":
                bounds = [bound for each in parts(clause) if (bound := each.child_by_field_name("type"))]
                if bounds:
                    self.type_parameter(part(clause, "identifier"), self.class_named(bounds[0]))

    def attributes(self, node: Node) -> None:
        for each in parts(node):
            if each.type == "attribute_list":
                self.children(each)

    def on_attribute(self, node: Node) -> None:
        *owners, name = self.written(node.child_by_field_name("name"))[0]
        spellings = (self.type_named([*owners, name + ending]) for ending in ("Attribute", ""))
        self.annotated_with((x.FIRST, *spellings), node)
        self.visit(part(node, "attribute_argument_list"))

    # Names that are declared in passing

    def designate(self, node: Node, value: Expr) -> None:
        if several := part(node, "parenthesized_variable_designation", "tuple_pattern"):
            for position, each in enumerate(parts(several)):
                self.bind(self.name(each), derived(x.INDEX, value, position))
        elif name := node.child_by_field_name("name"):
            self.bind(self.name(name), value)

    def on_declaration_expression(self, node: Node, value: Expr = UNKNOWN) -> Expr:
        value = self.typed(node, value)
        self.designate(node, value)
        return value

    on_declaration_pattern = on_var_pattern = on_catch_declaration = on_declaration_expression

    def on_recursive_pattern(self, node: Node) -> None:
        self.on_declaration_expression(node)
        for clause in parts(node):
            if clause.type.endswith("_clause"):
                self.children(clause)

    def on_subpattern(self, node: Node) -> None:
        self.visit(node.children[-1])

    def parameters(self, listed: Node | None) -> list[Expr]:
        """Binds them, and returns their types."""
        values = []
        for each in parts(listed):
            if each.type == "parameter":
                self.attributes(each)
                values.append(self.on_declaration_expression(each))
        if listed and part(listed, "params"):  # the grammar leaves this one's parts directly in the list
            values.append(self.on_declaration_expression(listed))
        return values
