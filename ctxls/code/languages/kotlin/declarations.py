"""Reads Kotlin's classes, objects, functions and properties."""

import posixpath
import re
from collections.abc import Sequence
from functools import partial

import tree_sitter_kotlin
from tree_sitter import Node, Tree

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.java_like_reader import INIT, standard_shape
from ctxls.code.languages.common.jvm_reader import FIELD_MARK
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.overload_reader import Parameter
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, first_child, if_multiline, list_items
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ALIAS, SHARED, TYPE_SIDE
from ctxls.code.languages.kotlin.expressions import TYPE_NODES, KotlinExpressionReader
from ctxls.code.languages.kotlin.grammar_workarounds import parse_leniently

_JVM_NAME = re.compile(rb'@file:\s*JvmName\("(\w+)"\)')
_BODIES = ("class_body", "enum_class_body")


class KotlinReader(KotlinExpressionReader):
    grammar = tree_sitter_kotlin.language

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._constructor_scopes: dict[str, Scope] = {}  # by a class's key prefix
        self._companions: dict[str, str] = {}  # from a companion object's key prefix to its class's

    @classmethod
    def parse(cls, source: bytes) -> Tree:
        return parse_leniently(source, super().parse)

    def finish(self) -> None:
        for key in list(self.facts.kinds):
            holder, _, name = key.rpartition(".")
            outer = self._companions.get(f"{holder}.")
            if outer and name != INIT and outer + name not in self.facts.kinds:
                self.add_key(outer + name, ALIAS, (tags.DEF, key))
        # Java finds the file's functions in a class that is named after it.
        chosen, stem = _JVM_NAME.search(self.source), posixpath.basename(self.path).partition(".")[0]
        facade = self.top_scope.prefix + (chosen[1].decode() if chosen else f"{stem[:1].upper()}{stem[1:]}Kt")
        self.add_key(facade, ALIAS, (tags.SPACE, self.top_scope.prefix[:-1]))
        super().finish()

    def on_package_header(self, node: Node) -> None:
        self.set_package(find_child(node, "qualified_identifier"))

    def on_import(self, node: Node) -> None:
        alias = self.plain_name(node.children[-1]) if find_child(node, "as") else ""
        self.add_import(first_child(node), find_child(node, "*") is not None, alias, node)

    def on_type_alias(self, node: Node) -> None:
        with self.in_block():
            self.visit_child(node, "type_parameters")
            value = self.visit_child(node, *TYPE_NODES)
        self.declare(node, find_child(node, "identifier"), "type", value)

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        kind = "interface" if find_child(node, "interface") else "enum" if "enum" in self.modifiers(node) else "class"
        name = node.child_by_field_name("name")
        self._read_class(node, self.declare_class(node, name, kind, find_child(node, *_BODIES)))

    @also_handles("companion_object")
    def on_object_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name") or "Companion"
        inner = self.declare_class(node, name, "object", find_child(node, *_BODIES))
        if node.type == "companion_object":
            self._companions[inner.prefix] = self.scope.prefix
        else:
            self.add_key(f"{inner.prefix}{FIELD_MARK}INSTANCE", ALIAS, (tags.INSTANCE, inner.owner))
        self._read_class(node, inner)

    def on_object_literal(self, node: Node) -> Expr:
        bases = self._bases(node)
        base_name = self.type_words(bases[0][0])[-1] if bases else "object"
        inner = self.declare_anonymous_class(node, base_name, find_child(node, *_BODIES))
        self._read_class(node, inner)
        return (tags.INSTANCE, inner.owner)

    def on_enum_entry(self, node: Node) -> None:
        name, value = find_child(node, "identifier") or node, derive(tags.INSTANCE, self.scope.owner)
        self.read_body(self.scope.block(), lambda: self.visit_child(node, "value_arguments"))
        if body := find_child(node, "class_body"):
            inner = self.declare_class(node, name, "object", body)
            self._read_class(node, inner, self.record_base(self.scope.owner, name))
        else:
            self.declare(node, name, "field", value, key=self.scope.prefix + FIELD_MARK + self.plain_name(name))

    def _bases(self, node: Node) -> list[tuple[Node, Node]]:
        """Return each base's name, with the node that also holds its arguments or its delegate."""
        specifiers = list_items(node, "delegation_specifiers")
        holders = (find_child(each, "constructor_invocation", "explicit_delegation") or each for each in specifiers)
        return [(type_node, each) for each in holders if (type_node := find_child(each, "user_type"))]

    def _visit_header(self, node: Node) -> None:
        for kind in ("modifiers", "type_parameters", "type_constraints"):
            self.visit_child(node, kind)

    def _read_class(self, node: Node, inner: Scope, *implied_bases: Expr) -> None:
        body = find_child(node, *_BODIES)
        inner.names[f"this@{self.facts.definitions[-1].name}"] = inner.names["this"]
        with self.in_scope(inner):
            self._visit_header(node)
            bases, base_arguments = list(implied_bases), []
            base_calls: list[tuple[Node, Expr, Node]] = []
            for type_node, holder in self._bases(node):
                named = self.class_named(type_node)
                self.type_arguments(type_node)
                bases.append(self.record_base(named, type_node))
                if holder.type == "constructor_invocation":
                    base_calls.append((holder, named, type_node))
                else:
                    base_arguments += [each for each in code_children(holder) if each != type_node]
            outer_context, companion = inner.context, find_child(body, "companion_object")
            name = (self.field_text(companion, "name") or "Companion") if companion else ""
            self.open_class(inner, bases, [(tags.DEF, inner.prefix + name)] if name else [])
            constructor_scope = self._constructor_scopes[inner.prefix] = inner.block()
            self._declare_primary_constructor(find_child(node, "primary_constructor"), body, constructor_scope)
            before = constructor_scope.block()  # a base's arguments are worked out before there is an instance
            before.context = inner.context if companion else outer_context
            self.read_body(before, lambda: self.visit_all(base_arguments))
            for call in base_calls:
                self.read_body(before, partial(self._call_constructor, *call))
            self.visit(body)

    def _call_constructor(self, call: Node, owner: Expr, at: Node) -> None:
        self.visit_arguments(call, self.chain_constructor(owner, at))

    def _declare_primary_constructor(self, node: Node | None, body: Node | None, scope: Scope) -> None:
        """Bind the parameters in `scope`, and declare a property for each that has `val` or `var`."""
        parameters = find_child(node, "class_parameters")
        with self.in_scope(scope):
            bound = self.bind_parameters(parameters)
        if node:
            self.add_primary_constructor(node, bound, has_others=bool(find_child(body, "secondary_constructor")))
        for each in code_children(parameters):
            if find_child(each, "val", "var") and (name := find_child(each, "identifier")):
                key = self.scope.prefix + FIELD_MARK + self.plain_name(name)
                self.declare(each, name, "property", scope.names.get(self.plain_name(name), UNKNOWN), key=key)
                self._add_java_accessors(self.plain_name(name), key)

    def on_secondary_constructor(self, node: Node) -> None:
        inner = self.declare(node, INIT, "constructor", body=find_child(node, "block"))
        with self.in_scope(inner):
            self.visit_child(node, "modifiers")
            parameters = self.bind_parameters(find_child(node, "function_value_parameters"))
        self.add_signature(inner, UNKNOWN, parameters)
        self.read_body(inner, lambda: self.visit_all(code_children(node, "constructor_delegation_call", "block")))

    def on_constructor_delegation_call(self, node: Node) -> None:
        self._call_constructor(node, self.this_value() if find_child(node, "this") else self.super_value(node), node)

    def on_anonymous_initializer(self, node: Node) -> None:
        constructor_scope = self._constructor_scopes.get(self.scope.prefix, self.scope)
        self.read_body(constructor_scope.block(), lambda: self.visit_children(node))

    # Functions and properties

    def signature(self, result: Expr, parameters: Sequence[Parameter]) -> Expr:
        """Return a function's meaning with only its last parameter, for a trailing lambda. Its type may be an alias."""
        types = [each.value for each in parameters[-1:] if not each.is_variadic]
        last = [each for each in types if standard_shape(each)[0] in (tags.FUNCTION, tags.INSTANCE)]
        return (tags.FUNCTION, result, *last)

    def _declare_member(self, node: Node, named: Node, kind: str, mark: str, body: Node | None) -> Scope:
        """Declare a function or a property, which may be an extension, and return the scope inside it."""
        outer, name, extended = self.scope, self.plain_name(named), self.receiver_type(node)
        private = outer is self.top_scope and "private" in self.modifiers(node)
        prefix = "" if private and name[:1] != SHARED else outer.prefix  # backquotes allow any name
        owner = self.type_words(find_child(extended, "user_type") or extended)[-1] if extended else ""
        key = f"{prefix}{owner}+{mark}{name}" if extended else prefix + mark + name
        qualifier = f"{owner}." if owner and outer is self.top_scope else None
        inner = self.declare(node, named, kind, body=body, key=key, qualifier=qualifier)
        if name != self.text(named):
            self.amend(inner, name=name, qualname=self.facts.definitions[-1].qualname.replace("`", ""))
        with self.in_scope(inner):
            self._visit_header(node)
            if extended:
                receiver = self.visit(extended)
                self.set_receiver(receiver, name)
                self.add_extension(prefix, receiver, mark + name, key)
                self.add_key(prefix + mark + name, ALIAS, (tags.DEF, key))  # for a call on the implicit `this`
        return inner

    def on_function_declaration(self, node: Node) -> None:
        body, kind = find_child(node, "function_body"), "method" if self.scope.in_class else "function"
        inner = self._declare_member(node, node.child_by_field_name("name") or node.children[0], kind, "", body)
        with self.in_scope(inner):
            parameters = self.bind_parameters(find_child(node, "function_value_parameters"))
            declared = self.declared_type(node)
            extended = self.text(self.receiver_type(node))
            if declared == (tags.INSTANCE, inner.names.get(extended + TYPE_SIDE)):  # `fun <T : Base> T.f(): T`
                declared = (tags.SELF, inner.names[extended + TYPE_SIDE])

        def read() -> None:
            value = self.visit(body)
            result = declared or (limit_size(value) if find_child(body, "=") else UNKNOWN)
            self.add_signature(inner, result, parameters)

        self.read_body(inner, read)

    def on_property_declaration(self, node: Node) -> None:
        target = find_child(node, "variable_declaration", "multi_variable_declaration")
        name = find_child(target, "identifier")
        initial = self.initializer(node) or find_child(node, "property_delegate")
        if self.scope.in_function or name is None:
            self.assign(target, self.visit(initial))
            return
        getter, kind = find_child(node, "getter"), "property" if self.scope.in_class else "variable"
        body = if_multiline(initial) or find_child(node, "getter", "setter")
        inner = self._declare_member(node, name, kind, FIELD_MARK, body)
        if inner.key[0] == SHARED and not self.receiver_type(node):
            self._add_java_accessors(self.plain_name(name), inner.key)
        constructor_scope = inner.block()
        if not self.receiver_type(node):  # the initial value can use the primary constructor's parameters
            constructor_scope.parent = self._constructor_scopes.get(self.scope.prefix, inner)

        def read() -> None:
            with self.in_scope(constructor_scope):
                value = self.visit(initial)
            declared = self.declared_type(target)
            self.bind("field", declared or value)
            getter_value = self.visit_child(getter, "function_body")
            if setter := find_child(node, "setter"):
                self.bind(self.plain_name(find_child(setter, "identifier")), declared or value)
                self.visit_child(setter, "function_body")
            self.add_meaning(inner.key, declared or limit_size(value if initial else getter_value))

        self.read_body(inner, read)

    def on_property_delegate(self, node: Node) -> Expr:
        value = self.first_value(node)
        return value[1][1] if value[0] == tags.RECORD else UNKNOWN  # only `lazy` is understood

    def _add_java_accessors(self, name: str, key: str) -> None:
        """Add the keys of the getter and the setter by which Java reads and writes a property."""
        word = name[:1].upper() + name[1:]
        for method in (name, f"set{name[2:]}") if re.match(r"is[A-Z]", name) else (f"get{word}", f"set{word}"):
            self.add_key(self.scope.prefix + method, ALIAS, (tags.DEF, key))
