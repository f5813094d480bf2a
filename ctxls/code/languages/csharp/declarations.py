"""Reads C#'s namespaces, usings, types and members."""

import re
from dataclasses import replace
from functools import partial

import tree_sitter_c_sharp
from tree_sitter import Node, Tree

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.java_like_reader import INIT, statement_end
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, first_child, if_multiline
from ctxls.code.languages.csharp.expressions import GLOBAL, CSharpExpressionReader
from ctxls.code.languages.csharp.global_usings import ROOT, global_key
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive
from ctxls.code.languages.facts import ALIAS, IMPORTS

_CONDITIONS = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_KINDS = {"interface_declaration": "interface", "struct_declaration": "struct", "enum_declaration": "enum"}
_IMPLICIT_NAMES = {
    "constructor_declaration": INIT,
    "destructor_declaration": "Finalize",
    "indexer_declaration": "this[]",
}


def _blank_conditionals(source: bytes) -> bytes:
    return _CONDITIONS.sub(lambda line: b" " * len(line[0]), source)


class CSharpReader(CSharpExpressionReader):
    grammar = tree_sitter_c_sharp.language
    line_ending = staticmethod(statement_end)

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, _blank_conditionals(source))
        self._script = Scope(self.top_scope, in_function=True)  # for top-level statements, whose names no class can see
        self._global_usings: list[Expr] = []
        self._extended: Expr | None = None  # the receiver's type, within an `extension` block

    @classmethod
    def parse(cls, source: bytes) -> Tree:
        """Parse all branches of each `#if`, as the grammar skips `#else`, unless together they are not valid."""
        whole = _blank_conditionals(source)
        tree = super().parse(whole)
        return super().parse(source) if tree.root_node.has_error and whole != source else tree

    def finish(self) -> None:
        if self._global_usings:
            self.add_key(global_key(self.path), ALIAS, (tags.ALL, *self._global_usings))
        self.wildcards = [(tags.SPACE, ROOT), *self.wildcards, (tags.MODULE, "")]
        super().finish()

    # Namespaces

    def on_using_directive(self, node: Node) -> None:
        if find_child(node, "global"):
            self._global_usings.append(self._read_using(node))
        elif self.scope is self.top_scope:
            self.wildcards.append(self._read_using(node))

    def _read_using(self, node: Node) -> Expr:
        """Return the place that a `using` makes visible. Within a namespace, its name may be relative to that."""
        names = self.split_type([node, *code_children(node)][-1])[0]
        target = self.type_named(names if self.scope is not self.top_scope or names[0] == GLOBAL else [GLOBAL, *names])
        self.record_use(IMPORTS, target, node)
        return (tags.RECORD, (self.plain_name(first_child(node)), target)) if find_child(node, "=") else target

    @also_handles("file_scoped_namespace_declaration")
    def on_namespace_declaration(self, node: Node) -> None:
        name, inner = node.child_by_field_name("name"), Scope(self.scope, self.scope.prefix, context=self.scope.context)
        spaces = []
        for word in self.split_type(name)[0]:
            self.add_key(inner.prefix + word, "namespace")
            spaces.append((tags.SPACE, inner.prefix + word))
            inner.prefix += f"{word}."
        self.look_first_in(inner, *reversed(spaces))
        members = [each for each in code_children(node.child_by_field_name("body") or node) if each != name]
        with self.in_scope(inner):
            if usings := [self._read_using(each) for each in members if each.type == "using_directive"]:
                self.look_first_in(inner, spaces[-1], (tags.ALL, *usings))
            self.visit_all(members)

    def on_global_statement(self, node: Node) -> None:
        with self.in_scope(self._script):
            self.visit_children(node)

    # Types

    @also_handles("interface_declaration", "struct_declaration", "enum_declaration", "record_declaration")
    def on_class_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        inner = self.declare_class(node, node.child_by_field_name("name"), _KINDS.get(node.type, "class"), body)
        base_list, parameter_list = find_child(node, "base_list"), find_child(node, "parameter_list")
        with self.in_scope(inner):
            self.visit_attributes(node)
            self.bind_type_parameters(node)
            entries = (each for each in code_children(base_list) if each.type != "argument_list")
            bases = [each.child_by_field_name("type") or each for each in entries]
            self.open_class(inner, [self.record_base(self.class_named(each), each) for each in bases])
            if parameter_list:
                self._declare_primary_constructor(node, parameter_list, body)
            call = find_child(base_list, "primary_constructor_base_type") or base_list
            if call and find_child(call, "argument_list"):
                self.visit_arguments(call, self.chain_constructor((tags.SUPER, inner.owner), call))
            self.visit(body)

    def _declare_primary_constructor(self, node: Node, parameter_list: Node, body: Node | None) -> None:
        """Read `class Cart(int size)`. A parameter is visible throughout a class, and is a property of a record."""
        is_record = node.type == "record_declaration"
        with self.in_scope(self.scope.block() if is_record else self.scope):
            parameters, names = self.bind_parameters(parameter_list), self.scope.names
        has_others = find_child(body, "constructor_declaration") is not None
        self.add_primary_constructor(parameter_list, parameters, has_others=has_others)
        for each in code_children(parameter_list) if is_record else ():
            if name := each.child_by_field_name("name"):
                self.declare(each, name, "field", names.get(self.plain_name(name), UNKNOWN))

    def on_constructor_initializer(self, node: Node) -> None:
        self.visit_arguments(node, self.chain_constructor(self.visit_expecting(find_child(node, "this", "base")), node))

    def on_enum_member_declaration(self, node: Node) -> None:
        self.declare(node, node.child_by_field_name("name"), "field", derive(tags.INSTANCE, self.scope.owner))
        self.visit_field(node, "value")

    def on_delegate_declaration(self, node: Node) -> None:
        with self.in_block():
            self.bind_type_parameters(node)
            result = self.declared_type(node)
            parameters = self.bind_parameters(find_child(node, "parameter_list"))
        meaning = (tags.FUNCTION, result, *(each.value for each in parameters))
        self.declare(node, node.child_by_field_name("name"), "type", meaning)

    def on_extension_declaration(self, node: Node) -> None:
        with self.in_scope(replace(self.scope, names=dict(self.scope.names))):
            self.bind_type_parameters(node)
            self._extended = self.on_declaration_expression(find_child(node, "receiver_parameter") or node)
            self.visit_child(node, "extension_body")
        self._extended = None

    # Members

    @also_handles("event_field_declaration")
    def on_field_declaration(self, node: Node) -> None:
        self.visit_attributes(node)
        if declaration := find_child(node, "variable_declaration"):
            declared = self.declared_type(declaration)
            for each in code_children(declaration, "variable_declarator"):
                name, value = each.child_by_field_name("name"), self.initializer(each)
                inner = self.declare(node, name, "field", declared, body=if_multiline(value))
                self.read_body(inner, partial(self.visit_expecting, value, declared))

    @also_handles("indexer_declaration", "event_declaration")
    def on_property_declaration(self, node: Node) -> None:
        accessors, value = node.child_by_field_name("accessors"), node.child_by_field_name("value")
        name, declared = _IMPLICIT_NAMES.get(node.type) or node.child_by_field_name("name"), self.declared_type(node)
        inner = self.declare(node, name, "property", declared, body=if_multiline(accessors) or value)
        self._mark_as_extension(self._extended)
        inner.return_type = inner.names["value"] = declared
        with self.in_scope(inner):
            self.visit_attributes(node)
            self.bind_parameters(node.child_by_field_name("parameters"))

        def read() -> None:
            for each in code_children(accessors):
                self.visit_field(each, "body")
            self.visit_expecting(value, declared)

        self.read_body(inner, read)

    @also_handles(
        "constructor_declaration",
        "destructor_declaration",
        "local_function_statement",
        "operator_declaration",
        "conversion_operator_declaration",
    )
    def on_method_declaration(self, node: Node) -> None:
        body, parameter_list = node.child_by_field_name("body"), node.child_by_field_name("parameters")
        name = _IMPLICIT_NAMES.get(node.type) or node.child_by_field_name("name")
        if name is None:
            name = f"operator {self.field_text(node, 'operator') or self.field_text(node, 'type').rpartition('.')[2]}"
        kind = "constructor" if name == INIT else "method" if self.scope.in_class else "function"
        inner = self.declare(node, name, kind, body=body)
        with self.in_scope(inner):
            self.bind_type_parameters(node)
            self.visit_attributes(node)
            inner.return_type, parameters = self.declared_type(node), self.bind_parameters(parameter_list)
        extends = bool(parameters) and "this" in map(self.text, code_children(first_child(parameter_list)))
        self.add_signature(inner, inner.return_type, parameters, has_receiver=extends)
        if extends or kind == "method":
            self._mark_as_extension(parameters[0].value if extends else self._extended)
        self.read_body(inner, lambda: self.visit_all([find_child(node, "constructor_initializer"), body]))

    def _mark_as_extension(self, receiver: Expr | None) -> None:
        """Make the latest definition an extension of `receiver`, visible wherever its class's namespace is."""
        if receiver is not None and self.scope.parent is not None:
            definition = self.facts.definitions[-1]
            self.add_extension(self.scope.parent.prefix, receiver, definition.name, definition.key)

    def on_block(self, node: Node) -> None:
        """A local function can be called above the place where it is written, so its name is bound first."""
        with self.in_block():
            for each in code_children(node, "local_function_statement"):
                name = self.field_text(each, "name")
                self.bind(name, (tags.DEF, self.scope.prefix + name))
            self.visit_children(node)
