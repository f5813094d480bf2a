"""Reads Java's packages, imports, classes and members."""

import re
from functools import partial

import tree_sitter_java
from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.java_like_reader import INIT, statement_end
from ctxls.code.languages.common.jvm_reader import FIELD_MARK
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import field_items, find_child, first_child, if_multiline, list_items
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive
from ctxls.code.languages.facts import ALIAS, CALLS
from ctxls.code.languages.java.expressions import JavaExpressionReader
from ctxls.code.languages.java.lombok import add_lombok_methods

_KINDS = {"interface_declaration": "interface", "annotation_type_declaration": "interface", "enum_declaration": "enum"}
_ACCESSOR = re.compile(r"(get|set|is)[A-Z]")


class JavaReader(JavaExpressionReader):
    grammar = tree_sitter_java.language
    line_ending = staticmethod(statement_end)

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._uses_lombok = b"lombok." in source

    def on_package_declaration(self, node: Node) -> None:
        self.set_package(find_child(node, "scoped_identifier", "identifier"))

    def on_import_declaration(self, node: Node) -> None:
        self.add_import(first_child(node), find_child(node, "asterisk") is not None, "", node)

    # Classes

    @also_handles("interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration")
    def on_class_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        inner = self.declare_class(node, node.child_by_field_name("name"), _KINDS.get(node.type, "class"), body)
        with self.in_scope(inner):
            self.visit_child(node, "modifiers")
            self.visit_field(node, "type_parameters")
            interfaces = list_items(find_child(node, "super_interfaces", "extends_interfaces"), "type_list")
            bases = list_items(node, "superclass") + interfaces
            self.open_class(inner, [self.record_base(self.class_named(each), each) for each in bases])
            for component in field_items(node, "parameters"):
                self._declare_component(component)
            if node.type == "record_declaration" and find_child(body, "constructor_declaration"):
                with self.in_block():
                    components = self.bind_parameters(node)
                self.add_overload(self.scope.prefix + INIT, components, UNKNOWN)  # it need not be written
            self.visit(body)

    def _declare_component(self, node: Node) -> None:
        """Declare a record's component, which is both a field and the method that returns it."""
        name = node.child_by_field_name("name") or first_child(find_child(node, "variable_declarator"))
        with self.in_block():
            value = self.visit(node)
        self.declare(node, name, "field", (tags.FUNCTION, value))
        self.add_key(self.scope.prefix + FIELD_MARK + self.text(name), ALIAS, value)

    def on_object_creation_expression(self, node: Node) -> Expr:
        type_node, body = node.child_by_field_name("type") or node, find_child(node, "class_body")
        names, arguments = self.split_type(type_node)
        named = self.type_named(names)
        if node.children[0].type != "new":  # `outer.new Inner()`
            named = (tags.FIRST, named, (tags.ATTR, self.visit(node.children[0]), names[-1]))
        self.record_use(CALLS, named, type_node)
        self.visit_arguments(node, named)
        if body is None:
            return self.instance_of(named, names, arguments)
        inner = self.declare_anonymous_class(node, names[-1], body)
        return self._read_subclass(inner, self.record_base(named, type_node), body)

    def _read_subclass(self, inner: Scope, base: Expr, body: Node) -> Expr:
        """Read the body of an anonymous class or of an enum constant, and return an instance of it."""
        self.open_class(inner, [base])
        with self.in_scope(inner):
            self.visit_children(body)
        return (tags.INSTANCE, inner.owner)

    def on_enum_constant(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        value = derive(tags.INSTANCE, self.scope.owner)
        self.visit_child(node, "modifiers")
        owner = self.scope.owner
        self.read_body(self.scope.block(), lambda: self.visit_arguments(node, self.chain_constructor(owner, node)))
        if body is None:
            self.declare(node, name, "field", value, key=self.scope.prefix + FIELD_MARK + name)
        else:
            self._read_subclass(self.declare_class(node, name, "object", body), value, body)

    # Members

    @also_handles("constant_declaration")
    def on_field_declaration(self, node: Node) -> None:
        self.visit_child(node, "modifiers")
        for each in node.children_by_field_name("declarator"):
            name, value = each.child_by_field_name("name"), each.child_by_field_name("value")
            key, declared = self.scope.prefix + FIELD_MARK + self.text(name), self.variable_type(node, each)
            inner = self.declare(node, name, "field", declared, key=key, body=if_multiline(value))
            self.read_body(inner, partial(self.visit, value))
            if self._uses_lombok:
                add_lombok_methods(self, node, self.text(name), key, declared)

    @also_handles("constructor_declaration", "compact_constructor_declaration", "annotation_type_element_declaration")
    def on_method_declaration(self, node: Node) -> None:
        body, name = node.child_by_field_name("body"), self.field_text(node, "name")
        if "constructor" in node.type:
            inner = self.declare(node, INIT, "constructor", body=body)
        else:
            inner = self.declare(node, node.child_by_field_name("name"), "method", body=body)
        if accessor := _ACCESSOR.match(name):  # Kotlin reads and writes it as a property
            property_name = name if accessor[1] == "is" else name[3].lower() + name[4:]
            verb = "set" if accessor[1] == "set" else "get"
            self.add_key(f"{self.scope.prefix}{verb}{FIELD_MARK}{property_name}", ALIAS, (tags.DEF, inner.key))
        with self.in_scope(inner):
            self.visit_field(node, "type_parameters")
            self.visit_child(node, "modifiers")
            self.visit_child(node, "throws")
            result = self.visit_field(node, "type")
            record = node.parent.parent if node.type == "compact_constructor_declaration" and node.parent else None
            is_private = find_child(find_child(node, "modifiers"), "private") is not None
            self.add_signature(inner, result, self.bind_parameters(record or node), is_private=is_private)
        self.read_body(inner, lambda: self.visit(body))

    def on_static_initializer(self, node: Node) -> None:
        self.read_body(self.scope.block(), lambda: self.visit_children(node))
