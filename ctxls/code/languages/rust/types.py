"""Rust's paths, and what its types say of a value."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_nodes import code_children, field_children, find_child
from ctxls.code.languages.common.type_extensions import TypeExtensionReader
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, bounded, derived
from ctxls.code.languages.facts import ANNOTATES, CALLS
from ctxls.code.languages.rust.module_resolution import MODULE_MARK, STANDARD_CRATES, module_key
from ctxls.code.languages.rust.standard_library import HOLDERS, MAPS, MARKER_TRAITS, POINTERS, PRIMITIVES

CRATE = "<crate>"  # the member of a file's module that stands for its crate's root
OWN_TYPE = "<self>"  # the local name of what `self` and `Self` stand for
SCOPED = ("scoped_identifier", "scoped_type_identifier")
GENERIC = ("generic_type", "generic_type_with_turbofish", "generic_function")
_BOUND = "<>"  # marks the local name of a type parameter, which stands for a value that meets its bounds


class RustTypeReader(TypeExtensionReader):
    """Visiting a type gives a value of that type. A scope binds `self::` and `super::` to their modules."""

    family = "/rs"

    # Paths

    on_parenthesized_expression = Reader.first_value

    def first_segment(self, name: str) -> Expr:
        """What a path starts with, when more follows."""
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
            return derived(tags.ATTR, owner, "super::")
        return owner if owner is OUTSIDE else derived(tags.ATTR, owner, MODULE_MARK * name[:1].islower() + name)

    def type_named(self, name: str) -> Expr:
        if name == "Self":
            return self.lookup(OWN_TYPE) if self.scope.scope_of(OWN_TYPE) else UNKNOWN
        return self.lookup(_BOUND + name if self.scope.scope_of(_BOUND + name) else name)

    def qualifier(self, node: Node | None) -> Expr:
        """What stands before a `::`."""
        if node is None:
            return UNKNOWN
        if node.type in GENERIC:
            self.visit_field(node, "type_arguments")
            return self.qualifier(node.named_child(0))
        if node.type == "bracketed_type":
            return self.first_value(node)
        before = node.child_by_field_name("path")
        name = self.field_text(node, "name") if node.type in SCOPED else self.text(node)
        what = self.next_segment(self.qualifier(before), name) if before else self.first_segment(name)
        if name[:1].isupper() and what[0] in (tags.NAME, tags.ATTR, tags.DEF):
            self.record_use(ANNOTATES, what, node)
        return what

    def named(self, node: Node, kind: str) -> Expr:
        """The function, type or constant at the end of a path."""
        if node.type in GENERIC:
            self.visit_field(node, "type_arguments")
            node = node.named_child(0) or node
        if node.type in SCOPED:
            return self.use_member(
                self.qualifier(node.child_by_field_name("path")), node.child_by_field_name("name"), kind
            )
        what = self.type_named(self.text(node))
        if what[0] != tags.SELF or kind == CALLS:
            self.record_use(kind, what[1] if what[0] == tags.SELF else what, node)
        return what

    def last_name(self, node: Node | None) -> str:
        while node is not None and (node.type in GENERIC or node.type in ("reference_type", "dynamic_type")):
            node = node.child_by_field_name("type") or node.named_child(0)
        return self.field_text(node, "name") if node is not None and node.type in SCOPED else self.text(node)

    # Types

    def on_type_identifier(self, node: Node) -> Expr:
        """Only `dyn` and `impl` can hide the project's type behind an outside one."""
        name = self.text(node)
        if name == "Self" or self.scope.scope_of(_BOUND + name):
            return self.type_named(name)
        what = self.named(node, ANNOTATES)
        if name == "Result" or name.endswith("::Result"):
            return (tags.MANY, UNKNOWN)
        return what if len(what) == 1 else (tags.FIRST, (tags.INSTANCE, what), what)

    on_scoped_type_identifier = on_type_identifier

    def on_generic_type(self, node: Node) -> Expr:
        written = node.named_child(0) or node
        what, name = self.named(written, ANNOTATES), self.last_name(written)
        given = self.visit_all(self.type_arguments(node))
        if not given:
            return derived(tags.INSTANCE, what)
        if name in POINTERS or name == "Future":
            known = given[0]
        elif name in MAPS:
            known = (tags.MAP, given[0], given[min(1, len(given) - 1)])
        elif name in HOLDERS or name.endswith("Result"):
            known = (tags.MANY, given[0])
        else:
            return derived(tags.INSTANCE, what)
        # The project may have a type of that name, but its `Result` is an alias whose argument would be lost.
        return (
            known
            if name.endswith(("Result", "Option")) or len(what) == 1
            else (tags.FIRST, (tags.INSTANCE, what), known)
        )

    def on_reference_type(self, node: Node) -> Expr:
        return self.visit_field(node, "type")

    on_pointer_type = on_type_binding = on_higher_ranked_trait_bound = on_reference_type

    def on_array_type(self, node: Node) -> Expr:
        self.visit_field(node, "length")
        return (tags.MANY, self.visit_field(node, "element"))

    def on_tuple_type(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        return values[0] if len(values) == 1 else (tags.TUPLE, *values)

    def on_function_type(self, node: Node) -> Expr:
        return (tags.FUNCTION, self.result(node), *map(self.visit, field_children(node, "parameters")))

    def result(self, node: Node) -> Expr:
        written = node.child_by_field_name("return_type")
        return bounded(self.visit(written)) if written else NOTHING

    def on_qualified_type(self, node: Node) -> Expr:
        """`<T as Trait>`."""
        own, trait = self.visit_field(node, "type"), self._bound(node.child_by_field_name("alias") or node.children[0])
        return (tags.FIRST, own, trait)

    def on_trait_bounds(self, node: Node) -> Expr:
        written = (
            each for each in code_children(node) if each.type != "lifetime" and self.text(each) not in MARKER_TRAITS
        )
        return _all([self._bound(each) for each in written])

    on_bounded_type = on_dynamic_type = on_abstract_type = on_trait_bounds

    def _bound(self, node: Node) -> Expr:
        if node.type in ("type_identifier", "scoped_type_identifier"):
            return derived(tags.INSTANCE, self.named(node, ANNOTATES))
        return self.visit(node)

    def type_arguments(self, node: Node | None) -> list[Node]:
        listed = node.child_by_field_name("type_arguments") if node else None
        return [each for each in code_children(listed) if each.type != "lifetime"]

    def declared_parameters(self, node: Node) -> list[Node]:
        return [each for each in field_children(node, "type_parameters") if each.type == "type_parameter"]

    def type_parameters(self, node: Node) -> None:
        listed = self.declared_parameters(node)
        for each in listed:
            self.bind(_BOUND + self.field_text(each, "name"), UNKNOWN)
        for each in listed + code_children(find_child(node, "where_clause")):
            name = self.field_text(each, "name") or self.field_text(each, "left")
            bounds = self.visit_field(each, "bounds")
            if self.scope.scope_of(_BOUND + name):
                self.bind(_BOUND + name, _all([self.lookup(_BOUND + name), bounds]))


def _all(values: list[Expr]) -> Expr:
    known = [each for each in values if each is not UNKNOWN]
    return (tags.ALL, *known) if len(known) > 1 else known[0] if known else UNKNOWN
