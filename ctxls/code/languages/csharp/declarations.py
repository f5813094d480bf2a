"""C#'s namespaces, usings, types and members."""

import re
from dataclasses import replace

import tree_sitter_c_sharp
from tree_sitter import Node, Tree

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.java_like_reader import INIT, statement_end
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import first_part, multiline, part, parts
from ctxls.code.languages.csharp.expressions import CSharpValueReader
from ctxls.code.languages.csharp.global_usings import ROOT, global_key
from ctxls.code.languages.csharp.types import GLOBAL
from ctxls.code.languages.expressions import UNKNOWN, Expr, derived
from ctxls.code.languages.facts import ALIAS, CALLS, IMPORTS

_CONDITIONS = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_KINDS = {"interface_declaration": "interface", "struct_declaration": "struct", "enum_declaration": "enum"}
_UNNAMED = {"constructor_declaration": INIT, "destructor_declaration": "Finalize", "indexer_declaration": "this[]"}


def _unconditional(source: bytes) -> bytes:
    return _CONDITIONS.sub(lambda line: b" " * len(line[0]), source)


class CSharpReader(CSharpValueReader):
    grammar = tree_sitter_c_sharp.language

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, _unconditional(source))
        self._script = Scope(self.top, local=True)  # of top-level statements, which no class can see
        self._global: list[Expr] = []
        self._extended: Expr | None = None  # within an `extension` block

    @classmethod
    def parse(cls, source: bytes) -> Tree:
        """The grammar skips `#else`. Every branch is read, unless together they are not valid code."""
        whole = _unconditional(source)
        tree = super().parse(whole)
        return super().parse(source) if tree.root_node.has_error and whole != source else tree

    @classmethod
    def completions(cls, line: bytes) -> bytes:
        return statement_end(line)

    def finish(self) -> None:
        if self._global:
            self.enter(global_key(self.path), ALIAS, (x.ALL, *self._global))
        self.wildcards = [(x.SPACE, ROOT), *self.wildcards, (x.MODULE, "")]
        super().finish()

    # Namespaces

    def on_using_directive(self, node: Node) -> None:
        if part(node, "global"):
            self._global.append(self._using(node))
        elif self.scope is self.top:
            self.wildcards.append(self._using(node))

    def _using(self, node: Node) -> Expr:
        """The place that it opens. Within a namespace, its name may be relative to that."""
        names = self.written([node, *parts(node)][-1])[0]
        target = self.type_named(names if self.scope is not self.top or names[0] == GLOBAL else [GLOBAL, *names])
        self.use(IMPORTS, target, node)
        return (x.RECORD, (self.name(first_part(node)), target)) if part(node, "=") else target

    def on_namespace_declaration(self, node: Node) -> None:
        name, inner = node.child_by_field_name("name"), Scope(self.scope, self.scope.prefix, context=self.scope.context)
        spaces = []
        for word in self.written(name)[0]:
            self.enter(inner.prefix + word, "namespace")
            spaces.append((x.SPACE, inner.prefix + word))
            inner.prefix += f"{word}."
        self.look_in(inner, *reversed(spaces))
        members = [each for each in parts(node.child_by_field_name("body") or node) if each != name]
        with self.within(inner):
            if usings := [self._using(each) for each in members if each.type == "using_directive"]:
                self.look_in(inner, spaces[-1], (x.ALL, *usings))
            for each in members:
                self.visit(each)

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_global_statement(self, node: Node) -> None:
        with self.within(self._script):
            self.children(node)

    # Types

    def on_class_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        inner = self.declare_class(node, node.child_by_field_name("name") or "", _KINDS.get(node.type, "class"), body)
        listed, given = part(node, "base_list"), part(node, "parameter_list")
        with self.within(inner):
            self.attributes(node)
            self.type_parameters(node)
            named = [each.child_by_field_name("type") or each for each in parts(listed) if each.type != "argument_list"]
            self.open_class(inner, [self.base(self.class_named(each), each) for each in named])
            if given:
                self._primary_constructor(node, given, body)
            if listed and part(call := part(listed, "primary_constructor_base_type") or listed, "argument_list"):
                self._chain(call, (x.SUPER, inner.owner))
            self.visit(body)

    on_interface_declaration = on_struct_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_class_declaration

    def _primary_constructor(self, node: Node, given: Node, body: Node | None) -> None:
        """Its parameters are in sight throughout a class. A record's become properties."""
        is_record = node.type == "record_declaration"
        with self.within(self.scope.block() if is_record else self.scope):
            meaning, names = self.signature(UNKNOWN, self.parameters(given)), self.scope.names
        if part(body, "constructor_declaration"):
            self.declare(given, INIT, "constructor", meaning)
        else:
            self.enter(self.scope.prefix + INIT, "constructor", meaning)
        for each in parts(given) if is_record else ():
            if name := each.child_by_field_name("name"):
                self.declare(each, name, "field", names.get(self.name(name), UNKNOWN))

    def on_constructor_initializer(self, node: Node) -> None:
        self._chain(node, self.value(part(node, "this", "base")))

    def _chain(self, call: Node, owner: Expr) -> None:
        self.use(CALLS, (x.FIRST, UNKNOWN, (x.ATTR, owner, INIT)), call)
        self.arguments(call, (x.ATTR, owner, INIT))

    def on_enum_member_declaration(self, node: Node) -> None:
        self.declare(node, node.child_by_field_name("name") or "", "field", derived(x.INSTANCE, self.scope.owner))
        self.field(node, "value")

    def on_delegate_declaration(self, node: Node) -> None:
        with self.within(self.scope.block()):
            self.type_parameters(node)
            meaning = (x.FUNCTION, self.typed(node), *self.parameters(part(node, "parameter_list")))
        self.declare(node, node.child_by_field_name("name") or "", "type", meaning)

    def on_extension_declaration(self, node: Node) -> None:
        with self.within(replace(self.scope, names=dict(self.scope.names))):
            self.type_parameters(node)
            self._extended = self.on_declaration_expression(part(node, "receiver_parameter") or node)
            self.visit(part(node, "extension_body"))
        self._extended = None

    # Members

    def on_field_declaration(self, node: Node) -> None:
        self.attributes(node)
        if declaration := part(node, "variable_declaration"):
            declared = self.typed(declaration)
            for each in parts(declaration):
                if each.type == "variable_declarator":
                    self._field(node, each, declared)

    on_event_field_declaration = on_field_declaration

    def _field(self, node: Node, declarator: Node, declared: Expr) -> None:
        value = self.initial(declarator)
        inner = self.declare(
            node, declarator.child_by_field_name("name") or "", "field", declared, body=multiline(value)
        )
        self.body(inner, lambda: self.value(value, declared))

    def on_property_declaration(self, node: Node) -> None:
        accessors, value = node.child_by_field_name("accessors"), node.child_by_field_name("value")
        name, declared = _UNNAMED.get(node.type) or node.child_by_field_name("name") or "", self.typed(node)
        inner = self.declare(node, name, "property", declared, body=multiline(accessors) or value)
        self._offer(self._extended)
        inner.expected = inner.names["value"] = declared
        with self.within(inner):
            self.attributes(node)
            self.parameters(node.child_by_field_name("parameters"))

        def read() -> None:
            for each in parts(accessors):
                self.field(each, "body")
            self.value(value, declared)

        self.body(inner, read)

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def on_method_declaration(self, node: Node) -> None:
        body, given = node.child_by_field_name("body"), node.child_by_field_name("parameters")
        name = _UNNAMED.get(node.type) or node.child_by_field_name("name")
        if name is None:
            name = f"operator {self.field_text(node, 'operator') or self.field_text(node, 'type').rpartition('.')[2]}"
        kind = "constructor" if name == INIT else "method" if self.scope.in_class else "function"
        inner = self.declare(node, name, kind, body=body)
        key = self.facts.definitions[-1].key
        with self.within(inner):
            self.type_parameters(node)
            self.attributes(node)
            inner.expected, parameters = self.typed(node), self.parameters(given)
        extends = bool(parameters) and any(self.text(each) == "this" for each in parts(first_part(given)))
        self.mean(key, self.signature(inner.expected, parameters[extends:]))
        self._offer(parameters[0] if extends else self._extended if kind == "method" else None)
        self.body(inner, lambda: [self.visit(each) for each in (part(node, "constructor_initializer"), body)])

    on_constructor_declaration = on_destructor_declaration = on_local_function_statement = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration

    def _offer(self, receiver: Expr | None) -> None:
        """Makes the latest definition an extension of `receiver`, in sight wherever its class's namespace is."""
        if receiver is not None and self.scope.parent is not None:
            definition = self.facts.definitions[-1]
            self.extend(self.scope.parent.prefix, receiver, definition.name, definition.key)

    def on_block(self, node: Node) -> None:
        with self.within(self.scope.block()):
            for each in parts(node):
                self._hoist(each)
            self.children(node)

    def _hoist(self, statement: Node | None) -> None:
        """A local function can be called above the place where it is written."""
        if statement is not None and statement.type == "local_function_statement":
            name = self.field_text(statement, "name")
            self.bind(name, (x.DEF, self.scope.prefix + name))
