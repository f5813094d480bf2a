"""Java's packages, imports, classes and members."""

import re

import tree_sitter_java
from tree_sitter import Node

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.java_like_reader import INIT, statement_end
from ctxls.code.languages.common.jvm_reader import FIELD, accessed
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import first_part, multiline, part, parts
from ctxls.code.languages.expressions import UNKNOWN, Expr, derived
from ctxls.code.languages.facts import ALIAS, CALLS
from ctxls.code.languages.java.expressions import JavaValueReader

_KINDS = {"interface_declaration": "interface", "annotation_type_declaration": "interface", "enum_declaration": "enum"}
_ACCESSOR = re.compile(r"(get|set|is)[A-Z]")


class JavaReader(JavaValueReader):
    grammar = tree_sitter_java.language

    @classmethod
    def completions(cls, line: bytes) -> bytes:
        return statement_end(line)

    def on_package_declaration(self, node: Node) -> None:
        self.package(part(node, "scoped_identifier", "identifier"))

    def on_import_declaration(self, node: Node) -> None:
        self.imports(first_part(node), part(node, "asterisk") is not None, "", node)

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        inner = self.declare_class(node, node.child_by_field_name("name") or "", _KINDS.get(node.type, "class"), body)
        with self.within(inner):
            self.visit(part(node, "modifiers"))
            self.field(node, "type_parameters")
            interfaces = first_part(part(node, "super_interfaces", "extends_interfaces"))
            named = parts(part(node, "superclass")) + parts(interfaces)
            self.open_class(inner, [self.base(self.class_named(each), each) for each in named])
            for component in parts(node.child_by_field_name("parameters")):
                self._component(component)
            self.visit(body)

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _component(self, node: Node) -> None:
        """A record's component is both a field and the method that returns it."""
        name = node.child_by_field_name("name") or first_part(part(node, "variable_declarator"))
        with self.within(self.scope.block()):
            value = self.visit(node)
        self.declare(node, name or "", "field", (x.FUNCTION, value))
        self.enter(self.scope.prefix + FIELD + self.text(name), ALIAS, value)

    def on_object_creation_expression(self, node: Node) -> Expr:
        written, body = node.child_by_field_name("type") or node, part(node, "class_body")
        names, arguments = self.written(written)
        named = self.type_named(names)
        if node.children[0].type != "new":  # `outer.new Inner()`
            named = (x.FIRST, named, (x.ATTR, self.visit(node.children[0]), names[-1]))
        self.use(CALLS, named, written)
        self.arguments(node, named)
        if body is None:
            return self.value_of(named, names, arguments)
        return self._members(self.anonymous_class(node, names[-1], body), self.base(named, written), body)

    def _members(self, inner: Scope, base: Expr, body: Node) -> Expr:
        self.open_class(inner, [base])
        with self.within(inner):
            self.children(body)
        return (x.INSTANCE, inner.owner)

    def on_enum_constant(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        value = derived(x.INSTANCE, self.scope.owner)
        self.visit(part(node, "modifiers"))
        self.use(CALLS, (x.FIRST, UNKNOWN, (x.ATTR, self.scope.owner, INIT)), node)
        self.body(self.scope.block(), lambda: self.arguments(node, UNKNOWN))
        if body is None:
            self.declare(node, name, "field", value, key=self.scope.prefix + FIELD + name)
        else:
            self._members(self.declare_class(node, name, "object", body), value, body)

    # Members

    def on_field_declaration(self, node: Node) -> None:
        self.visit(part(node, "modifiers"))
        for each in node.children_by_field_name("declarator"):
            self._field(node, each)

    on_constant_declaration = on_field_declaration

    def _field(self, node: Node, declarator: Node) -> None:
        name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        key = self.scope.prefix + FIELD + self.text(name)
        inner = self.declare(node, name or "", "field", self.typed(node, declarator), key=key, body=multiline(value))
        self.body(inner, lambda: self.visit(value))

    def on_method_declaration(self, node: Node) -> None:
        body, name = node.child_by_field_name("body"), self.field_text(node, "name")
        if "constructor" in node.type:
            inner = self.declare(node, INIT, "constructor", body=body)
        else:
            inner = self.declare(node, node.child_by_field_name("name") or "", "method", body=body)
        key = self.facts.definitions[-1].key
        if accessor := _ACCESSOR.match(name):  # Kotlin reads and writes it as a property
            verb = "set" if accessor[1] == "set" else "get"
            self.enter(f"{self.scope.prefix}{verb}{FIELD}{accessed(name)}", ALIAS, (x.DEF, key))
        with self.within(inner):
            self.field(node, "type_parameters")
            self.visit(part(node, "modifiers"))
            self.visit(part(node, "throws"))
            result = self.field(node, "type")
            parameters = [self.visit(each) for each in parts(node.child_by_field_name("parameters"))]
            self.mean(key, self.signature(result, parameters))
        self.body(inner, lambda: self.visit(body))

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_static_initializer(self, node: Node) -> None:
        self.body(self.scope.block(), lambda: self.children(node))
