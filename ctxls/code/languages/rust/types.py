"""Reads Rust's paths and types."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import code_children, field_items, list_items
from ctxls.code.languages.common.type_extensions import TypeExtensionReader
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ANNOTATES, CALLS
from ctxls.code.languages.rust.module_resolution import MODULE_MARK, module_key
from ctxls.code.languages.rust.standard_library import (
    CONTAINERS,
    MAPS,
    MARKER_TRAITS,
    POINTERS,
    PRIMITIVE_VALUES,
    PRIMITIVES,
)

FIELD_MARK = "$"  # goes before a field's name in a key, as a method may have the same name
MACRO_MARK = "!"  # likewise, for a macro
CRATE = "<crate>"  # the member of a file's module that stands for its crate's root
OWN_TYPE = "<self>"  # the local name of what `self` and `Self` stand for
SCOPED_NODES = ("scoped_identifier", "scoped_type_identifier")
GENERIC_NODES = ("generic_type", "generic_type_with_turbofish", "generic_function")
STANDARD_CRATES = frozenset({"std", "core", "alloc"})
_TYPE_PARAMETER = "<>"  # goes before a type parameter's local name, whose value meets its bounds


class RustTypeReader(TypeExtensionReader):
    """Visiting a type gives a value of that type. A scope binds `self::` and `super::` to their modules."""

    family = "/rs"

    # Paths

    on_parenthesized_expression = Reader.first_value
    on_reference_type = on_pointer_type = on_type_binding = on_higher_ranked_trait_bound = field_handler("type")

    def first_segment(self, name: str) -> Expr:
        """Return what the first segment of a longer path refers to."""
        if name in ("self", "super"):
            return self.lookup(f"{name}::")
        if name in ("crate", "$crate"):
            return (tags.DEF, f"{module_key(self.path)}.{CRATE}")
        if name in STANDARD_CRATES or name in PRIMITIVES:
            return OUTSIDE
        if not name[:1].islower():
            return self.type_named(name)
        found = self.lookup(MODULE_MARK + name)
        return (tags.FIRST, found, (tags.MODULE, name)) if found[0] == tags.NAME else found

    def next_segment(self, owner: Expr, name: str) -> Expr:
        if name == "super":
            return derive(tags.ATTR, owner, "super::")
        member = MODULE_MARK + name if name[:1].islower() else name
        return owner if owner is OUTSIDE else derive(tags.ATTR, owner, member)

    def type_named(self, name: str) -> Expr:
        if name == "Self":
            return self.scope.find(OWN_TYPE) or UNKNOWN
        return self.scope.find(_TYPE_PARAMETER + name) or self.lookup(name)

    def visit_qualifier(self, node: Node | None) -> Expr:
        """Visit the part of a path before a `::`, and return what it refers to."""
        if node is None:
            return UNKNOWN
        if node.type in GENERIC_NODES:
            self.visit_field(node, "type_arguments")
            return self.visit_qualifier(node.named_child(0))
        if node.type == "bracketed_type":
            return self.first_value(node)
        before = node.child_by_field_name("path")
        name = self.field_text(node, "name") if node.type in SCOPED_NODES else self.text(node)
        what = self.next_segment(self.visit_qualifier(before), name) if before else self.first_segment(name)
        if name[:1].isupper() and what[0] in (tags.NAME, tags.ATTR, tags.DEF):
            self.record_use(ANNOTATES, what, node)
        return what

    def use_path(self, node: Node, kind: str) -> Expr:
        """Record a use of the function, type or constant at the end of a path, and return it."""
        if node.type in GENERIC_NODES:
            self.visit_field(node, "type_arguments")
            node = node.named_child(0) or node
        if node.type in SCOPED_NODES:
            owner = self.visit_qualifier(node.child_by_field_name("path"))
            return self.use_member(owner, node.child_by_field_name("name"), kind)
        what = self.type_named(self.text(node))
        if what[0] != tags.SELF or kind == CALLS:
            self.record_use(kind, what[1] if what[0] == tags.SELF else what, node)
        return what

    def last_name(self, node: Node | None) -> str:
        while node is not None and (node.type in GENERIC_NODES or node.type in ("reference_type", "dynamic_type")):
            node = node.child_by_field_name("type") or node.named_child(0)
        return self.field_text(node, "name") if node is not None and node.type in SCOPED_NODES else self.text(node)

    # Types

    @also_handles("scoped_type_identifier")
    def on_type_identifier(self, node: Node) -> Expr:
        """Return a value of the type. A library's type is final here: only `dyn` and `impl` can hide the project's."""
        name = self.text(node)
        if name == "Self" or self.scope.scope_of(_TYPE_PARAMETER + name):
            return self.type_named(name)
        what = self.use_path(node, ANNOTATES)
        if name == "Result" or name.endswith("::Result"):
            return (tags.MANY, UNKNOWN)
        return final_instance(what)

    def on_primitive_type(self, node: Node) -> Expr:
        return PRIMITIVE_VALUES.get(self.text(node), OUTSIDE)

    def on_generic_type(self, node: Node) -> Expr:
        path = node.named_child(0) or node
        what, name = self.use_path(path, ANNOTATES), self.last_name(path)
        arguments = self.visit_all(self.type_arguments(node))
        if not arguments:
            return derive(tags.INSTANCE, what)
        if name in POINTERS or name == "Future":
            known = arguments[0]
        elif name in MAPS:
            known = (tags.MAP, arguments[0], arguments[min(1, len(arguments) - 1)])
        elif name in CONTAINERS or name.endswith("Result"):
            known = (tags.MANY, arguments[0])
        else:
            return derive(tags.INSTANCE, what)
        # The project may have a type of that name, but its `Result` is an alias whose argument would be lost.
        if name.endswith(("Result", "Option")) or len(what) == 1:
            return known
        return (tags.FIRST, (tags.INSTANCE, what), known)

    def on_array_type(self, node: Node) -> Expr:
        self.visit_field(node, "length")
        return (tags.MANY, self.visit_field(node, "element"))

    def on_tuple_type(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        return values[0] if len(values) == 1 else (tags.TUPLE, *values)

    def on_function_type(self, node: Node) -> Expr:
        return (tags.FUNCTION, self.return_type(node), *map(self.visit, field_items(node, "parameters")))

    def return_type(self, node: Node) -> Expr:
        type_node = node.child_by_field_name("return_type")
        return limit_size(self.visit(type_node)) if type_node else NOTHING

    def on_qualified_type(self, node: Node) -> Expr:
        """Read `<T as Trait>`."""
        own = self.visit_field(node, "type")
        return (tags.FIRST, own, self._visit_bound(node.child_by_field_name("alias") or node.children[0]))

    @also_handles("bounded_type", "dynamic_type", "abstract_type")
    def on_trait_bounds(self, node: Node) -> Expr:
        bounds = (each for each in code_children(node) if each.type != "lifetime")
        return _intersection([self._visit_bound(each) for each in bounds if self.text(each) not in MARKER_TRAITS])

    def _visit_bound(self, node: Node) -> Expr:
        if node.type in ("type_identifier", "scoped_type_identifier"):
            return derive(tags.INSTANCE, self.use_path(node, ANNOTATES))
        return self.visit(node)

    def type_arguments(self, node: Node | None) -> list[Node]:
        list_node = node.child_by_field_name("type_arguments") if node else None
        return [each for each in code_children(list_node) if each.type != "lifetime"]

    def declared_parameters(self, node: Node) -> list[Node]:
        return code_children(node.child_by_field_name("type_parameters"), "type_parameter")

    def visit_with_arguments(self, node: Node | None, arguments: dict[str, Expr]) -> Expr:
        """Visit a type in which the type parameters of these names have these values."""
        with self.in_block():
            for name, value in arguments.items():
                self.bind(_TYPE_PARAMETER + name, value)
            return self.visit(node)

    def bind_type_parameters(self, node: Node) -> None:
        parameters = self.declared_parameters(node)
        for each in parameters:
            self.bind(_TYPE_PARAMETER + self.field_text(each, "name"), UNKNOWN)
        for each in parameters + list_items(node, "where_clause"):
            name = self.field_text(each, "name") or self.field_text(each, "left")
            bounds = self.visit_field(each, "bounds")
            if known := self.scope.find(_TYPE_PARAMETER + name):
                self.bind(_TYPE_PARAMETER + name, _intersection([known, bounds]))


def final_instance(named: Expr) -> Expr:
    """Return a value of the named type. If that is a library's, so is the value."""
    return named if len(named) == 1 else (tags.FIRST, (tags.INSTANCE, named), named)


def _intersection(values: list[Expr]) -> Expr:
    known = [each for each in values if each is not UNKNOWN]
    return (tags.ALL, *known) if len(known) > 1 else known[0] if known else UNKNOWN
