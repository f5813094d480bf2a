"""Reads C#'s types, attributes and patterns."""

from collections.abc import Sequence

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.java_like_reader import JavaLikeReader
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, list_items
from ctxls.code.languages.csharp.global_usings import ROOT
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, chain_attributes, derive

AWAITED = "Result"  # the member of a `Task` that `await` gives
GLOBAL = "global::"

_NAME_NODES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")
_WRAPPERS = {"Task": AWAITED, "ValueTask": AWAITED, "Lazy": "Value", "IOptions": "Value"}
_LONGEST_NAME = 24


class CSharpTypeReader(JavaLikeReader):
    root_key = ROOT
    scalars = frozenset({"String", "StringBuilder", "DateTime", "DateTimeOffset", "TimeSpan", "Guid"})

    def plain_name(self, node: Node | None) -> str:
        """Return a name without its type arguments, and without the `@` that lets a keyword be a name."""
        return self.text(node.children[0] if node and node.type == "generic_name" else node).lstrip("@")

    def split_type(self, node: Node | None) -> tuple[list[str], list[Expr]]:
        """Return the words of a type's dotted name, and its type arguments."""
        names: list[Node | None] = []
        while node is not None and node.type == "qualified_name" and len(names) < _LONGEST_NAME:
            names.append(node.child_by_field_name("name"))
            node = node.child_by_field_name("qualifier")
        rooted = node is not None and node.type == "alias_qualified_name"
        names.append(node.child_by_field_name("name") if node and rooted else node)
        words = [self.plain_name(each) for each in reversed(names)]
        return [GLOBAL, *words] if rooted else words, self.type_arguments(names[0])

    def type_arguments(self, name: Node | None) -> list[Expr]:
        return [self.visit_type(each) for each in list_items(name, "type_argument_list")]

    def type_named(self, names: Sequence[str]) -> Expr:
        return chain_attributes((tags.SPACE, ROOT), names[1:]) if names[0] == GLOBAL else super().type_named(names)

    def class_named(self, node: Node | None) -> Expr:
        return self.type_named(self.split_type(node)[0])

    def visit_type(self, node: Node | None) -> Expr:
        if node is None or node.type == "implicit_type":
            return UNKNOWN
        if node.type in _NAME_NODES:
            return self.use_type(*self.split_type(node), node)
        if node.type == "predefined_type":
            return UNKNOWN if self.text(node) == "object" else OUTSIDE
        if node.type == "tuple_type":
            return (tags.TUPLE, *map(self.declared_type, code_children(node)))
        return (tags.MANY, self.declared_type(node)) if node.type == "array_type" else self.declared_type(node)

    def declared_type(self, node: Node, value: Expr = UNKNOWN) -> Expr:
        """Return a value of a declaration's type. For `var`, return the value that it is given."""
        type_node = node.child_by_field_name("type") or node.child_by_field_name("returns")
        return value if type_node is None or type_node.type == "implicit_type" else self.visit_type(type_node)

    def standard_generic(self, name: str, arguments: list[Expr]) -> Expr | None:
        if name in ("Action", "Predicate"):
            return (tags.FUNCTION, OUTSIDE, *arguments)
        if name == "Func":
            return (tags.FUNCTION, arguments[-1], *arguments[:-1])
        if name in _WRAPPERS:
            return (tags.RECORD, (_WRAPPERS[name], arguments[0]))
        return arguments[0] if name == "Expression" else super().standard_generic(name, arguments)

    def bind_type_parameters(self, node: Node) -> None:
        for each in list_items(node, "type_parameter_list"):
            self.bind_type_parameter(each.child_by_field_name("name"))
        for clause in code_children(node, "type_parameter_constraints_clause"):
            if bounds := [bound for each in code_children(clause) if (bound := each.child_by_field_name("type"))]:
                self.bind_type_parameter(find_child(clause, "identifier"), self.class_named(bounds[0]))

    def visit_attributes(self, node: Node) -> None:
        self.visit_all(code_children(node, "attribute_list"))

    def on_attribute(self, node: Node) -> None:
        *owners, name = self.split_type(node.child_by_field_name("name"))[0]
        spellings = (self.type_named([*owners, name + ending]) for ending in ("Attribute", ""))
        self.record_annotation((tags.FIRST, *spellings), node)
        self.visit_child(node, "attribute_argument_list")

    # Names that a pattern or a parameter declares

    def bind_names(self, node: Node, value: Expr) -> None:
        """Bind the name that the node declares, or each name of `var (a, b)`."""
        if names := find_child(node, "parenthesized_variable_designation", "tuple_pattern"):
            for position, each in enumerate(code_children(names)):
                self.bind(self.plain_name(each), derive(tags.INDEX, value, position))
        elif name := node.child_by_field_name("name"):
            self.bind(self.plain_name(name), value)

    @also_handles("declaration_pattern", "var_pattern", "catch_declaration")
    def on_declaration_expression(self, node: Node, value: Expr = UNKNOWN) -> Expr:
        value = self.declared_type(node, value)
        self.bind_names(node, value)
        return value

    def on_recursive_pattern(self, node: Node) -> None:
        self.on_declaration_expression(node)
        for clause in code_children(node):
            if clause.type.endswith("_clause"):
                self.visit_children(clause)

    def on_subpattern(self, node: Node) -> None:
        self.visit(node.children[-1])

    def bind_parameters(self, parameter_list: Node | None) -> list[Expr]:
        """Bind the parameters as locals, and return their types."""
        values = []
        for each in code_children(parameter_list, "parameter"):
            self.visit_attributes(each)
            values.append(self.on_declaration_expression(each))
        # The grammar puts the parts of a `params` parameter directly in the list.
        if parameter_list and find_child(parameter_list, "params"):
            values.append(self.on_declaration_expression(parameter_list))
        return values
