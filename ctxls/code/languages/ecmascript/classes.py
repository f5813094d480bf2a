"""Reads the classes, interfaces, type aliases, enums and namespaces of JavaScript and TypeScript."""

from dataclasses import replace

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, first_child, flatten_operands, list_items
from ctxls.code.languages.ecmascript import GLOBALS
from ctxls.code.languages.ecmascript.expressions import EcmaScriptExpressionReader
from ctxls.code.languages.ecmascript.functions import FUNCTION_NODES
from ctxls.code.languages.expressions import HERE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import CLASS_SIDE, EXTENDS, PLACES, SHARED, SLOT, TYPE_SIDE


class EcmaScriptClassReader(EcmaScriptExpressionReader):
    def with_export(self, node: Node) -> Node:
        """Return a declaration together with the `export` or `declare` before it."""
        while node.parent is not None and node.parent.type in ("export_statement", "ambient_declaration"):
            node = node.parent
        return node

    @also_handles("abstract_class_declaration")
    def on_class_declaration(self, node: Node, whole: Node | None = None, name: Node | str | None = None) -> Expr:
        name = name or node.child_by_field_name("name") or "default"
        self.visit_all(node.children_by_field_name("decorator"))
        body = node.child_by_field_name("body")
        key = self.fresh_key(name if isinstance(name, str) else self.text(name))
        inner = self.define(whole or self.with_export(node), name, "class", body=body, key=key)
        with self.in_scope(inner):
            self.bind_type_parameters(node)
            bases = [self._use_base(each) for each in self._heritage(node)]
            self.add_meaning(key, (tags.TUPLE, *bases))
            self._read_members(body)
        return (tags.DEF, key)

    def on_class(self, node: Node) -> Expr:
        with self.in_block():
            return self.on_class_declaration(node, node, node.child_by_field_name("name") or "class")

    def _heritage(self, node: Node) -> list[Node]:
        clauses = list_items(node, "class_heritage")
        groups = (code_children(clause) if clause.type.endswith("_clause") else [clause] for clause in clauses)
        return [each for group in groups for each in group]

    def _use_base(self, node: Node) -> Expr:
        if node.type == "generic_type":
            return self.on_generic_type(node, EXTENDS)
        if node.type.endswith("type_identifier"):
            return self.named_type(node, EXTENDS)
        if node.type in ("identifier", "member_expression"):
            return derive(tags.INSTANCE, self.use_callee(node, EXTENDS))
        found = self.visit(node)
        return derive(tags.INSTANCE, found) if node.type.endswith("expression") else found

    def _read_members(self, body: Node | None) -> None:
        members = code_children(body)
        statics = [each for each in members if find_child(each, "static")]
        namesakes: set[str] = set()  # of a static member and an instance's. Only then do static keys differ.
        if statics:
            instance_names = {self.text(_member_name(each)) for each in set(members) - set(statics)}
            namesakes = instance_names.intersection(self.text(_member_name(each)) for each in statics) - {""}
        for member in members:
            if namesakes and member in statics:
                with self.in_scope(self._static_scope(self.text(_member_name(member)) in namesakes)):
                    self._read_member(member)
            else:
                self._read_member(member)

    def _static_scope(self, has_namesake: bool) -> Scope:
        """Return the scope of a static member, in which `this` is the class."""
        outer = self.scope
        prefix = f"{outer.key}{CLASS_SIDE}." if has_namesake else outer.prefix
        return replace(outer, parent=outer, prefix=prefix, names={"this": (tags.CLASS_OF, (tags.SELF, outer.owner))})

    def _read_member(self, member: Node) -> None:
        name = _member_name(member)
        if member.type == "call_signature":
            self.add_key(self.scope.prefix + "()", SLOT, self.on_function_type(member))
        elif name is None or member.type == "index_signature":
            self.visit(member)
        elif member.type.endswith(("method_definition", "method_signature")):
            self.visit_all(member.children_by_field_name("decorator"))
            kind = "property" if find_child(member, "get", "set") else "method"
            self.define_function(member, member, name, "constructor" if self.text(name) == "constructor" else kind)
        else:
            self._define_field(member, name)

    def _define_field(self, member: Node, name: Node) -> None:
        self.visit_all(member.children_by_field_name("decorator"))
        value = member.child_by_field_name("value")
        declared = self.visit_type_field(member, "type")
        if value is not None and value.type in FUNCTION_NODES:
            self.define_function(value, member, name, "method", declared)
            return
        key = self.scope.prefix + self.text(name)
        with self.in_scope(self.define(member, name, "field")):
            found = self.with_jsdoc_type(member, self.visit_expecting(value, declared))
        if member.child_by_field_name("type") is not None:
            self.top_scope.declared_types[key] = declared
            self.facts.meanings[key] = declared
        elif value is not None or found is not UNKNOWN:
            self.add_meaning(key, limit_size(found))

    def _type_key(self, name: Node | None) -> str:
        """Return a type's key, which is marked if a value has the same name."""
        word = self.text(name)
        global_values = GLOBALS if self.scope.prefix[:1] == SHARED else ()
        values = self.value_names if self.scope is self.top_scope else global_values
        return self.scope.prefix + word + (TYPE_SIDE if word in values else "")

    def on_interface_declaration(self, node: Node) -> None:
        self._define_interface(node, [node.child_by_field_name("body")], list_items(node, "extends_type_clause"))

    def _define_interface(self, node: Node, bodies: list[Node | None], bases: list[Node]) -> None:
        name = node.child_by_field_name("name")
        key = self._type_key(name)
        with self.in_scope(self.define(self.with_export(node), name or node, "interface", body=bodies[0], key=key)):
            self.bind_type_parameters(node)
            self.add_meaning(key, (tags.TUPLE, *map(self._use_base, bases)))
            for body in bodies:
                self._read_members(body)

    def on_type_alias_declaration(self, node: Node) -> None:
        value = node.child_by_field_name("value")
        if value is None:
            return
        if value.type == "generic_type" and self.field_text(value, "name") == "Readonly":
            value = first_child(value.child_by_field_name("type_arguments")) or value
        members = flatten_operands(value) if value.type == "intersection_type" else [value]
        bodies = [each for each in members if each.type == "object_type" and not find_child(each, "index_signature")]
        if bodies:
            self._define_interface(node, [*bodies], [each for each in members if each not in bodies])
            return
        name = node.child_by_field_name("name")
        key = self._type_key(name)
        with self.in_scope(self.define(self.with_export(node), name or node, "type", key=key)):
            self.bind_type_parameters(node)
            self.add_meaning(key, self.visit_type(value))

    def on_enum_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        self.define(self.with_export(node), node.child_by_field_name("name") or node, "enum", body=body)
        self.visit(body)

    @also_handles("module")
    def on_internal_module(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None:
            return
        inner = self.define(self.with_export(node), name, "namespace", body=body)
        outer = self.facts.meanings.get(PLACES + self.scope.context, (tags.TUPLE, HERE))
        inner.context = inner.key
        self.set_lookup_places(inner.context, [(tags.DEF, inner.key), *outer[1:]])
        with self.in_scope(inner):
            self.visit_statements(body)


def _member_name(member: Node) -> Node | None:
    return member.child_by_field_name("name") or member.child_by_field_name("property")
