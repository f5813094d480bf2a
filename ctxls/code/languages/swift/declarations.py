"""Reads Swift's imports and definitions."""

from functools import partial

import tree_sitter_swift
from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, if_multiline, list_items
from ctxls.code.languages.expressions import HERE, NOTHING, UNKNOWN, Expr, chain_attributes, derive, limit_size
from ctxls.code.languages.facts import ALIAS, EXTENDS, MANIFEST, SHARED, SLOT
from ctxls.code.languages.swift.expressions import SwiftExpressionReader, payload_name, types_in
from ctxls.code.languages.swift.module_resolution import ANYWHERE, OWN_TARGET, PACKAGE, module_keys
from ctxls.code.languages.swift.standard_library import label_key, overload_key, property_key

_KINDS = {"protocol": "interface", "struct": "struct", "enum": "enum"}
_ACCESSORS = ("computed_property", "willset_didset_block", "protocol_property_requirements")
_TARGETS = (".target", ".testTarget", ".executableTarget", ".macro")


class SwiftReader(SwiftExpressionReader):
    grammar = tree_sitter_swift.language

    @staticmethod
    def line_ending(line: bytes) -> bytes:
        return b" {}" if line.startswith((b"if ", b"while ", b"for ")) and b"{" not in line else b""

    def begin(self, root: Node) -> None:
        self._module, *self._outer_modules = module_keys(self.path)
        self.top_scope.prefix = f"{self._module}."
        self._enclosing: dict[str, list[Expr]] = {"": []}  # for each context, the types whose members are visible
        if self.path.rpartition("/")[2] == PACKAGE:
            self.facts.meanings[MANIFEST] = (self._targets(root),)

    def finish(self) -> None:
        modules = (tags.RECORD, *((each[1], each) for each in self.wildcards))
        own = [HERE, (tags.SPACE, self._module), (tags.MODULE, OWN_TARGET)]
        around = [*own, *self.wildcards, (tags.MODULE, ANYWHERE), modules]
        for context, types in self._enclosing.items():
            self.set_lookup_places(context, types + around)

    def _targets(self, root: Node) -> dict[str, str]:
        """Return the name of each target in a `Package.swift`, with its path if it states one."""
        found: dict[str, str] = {}
        waiting = [root]
        while waiting:
            node = waiting.pop()
            if node.type == "call_expression" and self.text(node.child(0)).removeprefix("Target") in _TARGETS:
                arguments = list_items(find_child(node, "call_suffix"), "value_arguments")
                texts = {self.field_text(each, "name"): self.field_text(each, "value").strip('"') for each in arguments}
                found[texts.get("name", "")] = texts.get("path", "")
            else:
                waiting += node.named_children
        return found

    def on_import_declaration(self, node: Node) -> None:
        module = (tags.MODULE, self.text(find_child(node, "identifier")).partition(".")[0])
        self.wildcards.append(module)
        if "@_exported" in self.text(find_child(node, "modifiers")):
            self.add_key(f"{self._module}.*", ALIAS)
            self.append_meaning(f"{self._module}.*", module)

    def _define(self, node: Node, name: Node | str, kind: str, body: Node | None = None) -> Scope:
        """Record a declaration, and return the scope inside it, with its type parameters bound."""
        word = name if isinstance(name, str) else self.text(name)
        own = property_key(word) if kind in ("variable", "field", "property") else word
        key, modifiers = self.scope.prefix + own, find_child(node, "modifiers")
        if self.scope is self.top_scope and {"private", "fileprivate"} & set(map(self.text, code_children(modifiers))):
            key = key if own[:1] == SHARED else own  # the operator `/` would pass for a shared key
        self._alias_in_outer_modules(key)
        self.visit(modifiers)
        inner = self.define(node, name, kind, body=body, key=key, head=_signature_start(node))
        with self.in_scope(inner):
            self.bind_type_parameters(node)
        return inner

    def _alias_in_outer_modules(self, key: str) -> None:
        """Also give a top-level name to the folders further out, since one of them may be the real module."""
        if self.scope is self.top_scope and key.startswith(self.top_scope.prefix):
            for space in self._outer_modules:
                self.add_key(f"{space}.{key.removeprefix(self.top_scope.prefix)}", ALIAS, (tags.DEF, key))

    # Types

    @also_handles("protocol_declaration")
    def on_class_declaration(self, node: Node) -> None:
        keyword, name = self.field_text(node, "declaration_kind"), node.child_by_field_name("name")
        if name is None:
            self.visit_children(node)
        elif keyword == "extension":  # read it after this file's types, which it may extend
            self.defer(self.scope, partial(self._read_extension, node, name))
        else:
            bases = self._bases(node)
            inner = self._define(node, name, _KINDS.get(keyword, "class"), node.child_by_field_name("body"))
            self.append_meaning(inner.key, *bases)
            self._read_members(node, inner, [(tags.SELF, inner.owner)])

    def _bases(self, node: Node) -> list[Expr]:
        types = (each for clause in code_children(node, "inheritance_specifier") for each in types_in(clause))
        return [self.on_user_type(each, EXTENDS) for each in types]

    def _read_members(self, node: Node, inner: Scope, places: list[Expr]) -> None:
        context = str(inner.index)
        self._enclosing[context] = places + self._enclosing[inner.context]
        inner.context = context
        with self.in_scope(inner):
            self.visit_field(node, "body")

    def _read_extension(self, node: Node, name: Node) -> None:
        """Read an extension. Its members get the keys that they would have if the type were this module's own."""
        names = [self.text(each) for each in code_children(name, "type_identifier")] or ["Array"]
        type_name, owner = ".".join(names), chain_attributes((tags.TYPE, names[0], ""), names[1:])
        key = type_name if self.declares_type(type_name) else self.top_scope.prefix + type_name
        self.visit(name)
        bases = self._bases(node)
        inner = self.define_extension(node, node.child_by_field_name("body"), type_name, key, owner)
        with self.in_scope(inner):
            self.bind_type_parameters(node)
        outer = [chain_attributes((tags.TYPE, names[0], ""), names[1:at]) for at in range(len(names) - 1, 0, -1)]
        self._read_members(node, inner, [(tags.SELF, inner.owner), (tags.SPACE, key), *outer])
        self.publish_extension(inner, (tags.INSTANCE, owner), bases, may_be_outside=True)

    @also_handles("associatedtype_declaration")
    def on_typealias_declaration(self, node: Node) -> None:
        with self.in_scope(self._define(node, find_child(node, "type_identifier") or "_", "type")):
            self.add_meaning(self.scope.key, self.type_in(node))

    def on_enum_entry(self, node: Node) -> None:
        """Define each case as a value of its enumeration, and keep the types of its associated values for patterns."""
        value = derive(tags.INSTANCE, self.scope.owner)
        for name in node.children_by_field_name("name"):
            contents = name.next_named_sibling
            self.add_meaning(self._define(node, name, "field").key, value)
            if contents is not None and contents.type == "enum_type_parameters":
                payload = limit_size((tags.TUPLE, *map(self.visit, types_in(contents))))
                self.add_key(self.scope.prefix + payload_name(self.text(name)), SLOT, payload)

    # Functions

    @also_handles("protocol_function_declaration", "init_declaration", "deinit_declaration", "subscript_declaration")
    def on_function_declaration(self, node: Node) -> None:
        keyword = find_child(node, "init", "deinit", "subscript")
        body = find_child(node, "function_body", "computed_property")
        kind = "method" if self.scope.in_class else "function"
        if node.type == "init_declaration":
            kind = "constructor"
        inner = self._define(node, keyword or node.child_by_field_name("name") or "_", kind, body)
        with self.in_scope(inner):
            last = UNKNOWN
            self.visit_all(node.children_by_field_name("default_value"))
            for each in code_children(node, "parameter"):
                last = (tags.MANY, self.type_in(each)) if find_child(each, "...") else self.type_in(each)
                self.bind(self.field_text(each, "name"), last)
            inner.return_type = self.type_in(node) if types_in(node) else NOTHING
        key, signature = inner.key, (tags.FUNCTION, inner.return_type, last)
        self.add_meaning(key, signature)
        for label in self._first_labels(node) if not self.scope.in_function else ():
            self.add_key(label_key(key, label), ALIAS, (tags.DEF, key))
            self.add_key(overload_key(key, label), kind, signature)
            for extra_key in (label_key(key, label), overload_key(key, label)):
                self.extra_keys.setdefault(self.scope.index, []).append(extra_key)
                self._alias_in_outer_modules(extra_key)
        self.defer(inner, partial(self._visit_body, body))

    def _first_labels(self, function: Node) -> list[str]:
        """Return the labels that a call can start with. That of `_`, a trailing closure or no argument is empty."""
        labels = []
        for each in code_children(function, "parameter"):
            label = self.field_text(each, "external_name") or self.field_text(each, "name")
            labels.append("" if label == "_" else label)
            if find_child(each, "function_type") or "@escaping" in self.text(each):
                labels.append("")
            if each.next_sibling is None or each.next_sibling.type != "=":
                return labels
        return [*labels, ""]

    def _visit_body(self, body: Node | None) -> None:
        """Visit a function's body. If it is a lone expression, that is the result, whose type is known."""
        statements = list_items(body, "statements")
        if len(statements) == 1 and statements[0].type.endswith("_expression"):
            self.visit_expecting(statements[0], self.scope.return_type)
        else:
            self.visit(body)

    # Variables

    @also_handles("protocol_property_declaration")
    def on_property_declaration(self, node: Node) -> None:
        groups: list[list[Node]] = []
        for each in code_children(node):
            if each.type == "pattern":
                groups.append([each])
            elif groups:
                groups[-1].append(each)
        for pattern, *rest in groups:
            self._define_variable(node, pattern, rest)

    def _define_variable(self, node: Node, pattern: Node, rest: list[Node]) -> None:
        declared = self.visit(next((each for each in rest if each.type == "type_annotation"), None))
        accessors = next((each for each in rest if each.type in _ACCESSORS), None)
        initial = next((each for each in rest if each.type != "type_annotation" and each != accessors), None)
        value = self.visit_expecting(initial, declared)
        value = limit_size(value if declared is UNKNOWN else declared)
        name = find_child(pattern, "simple_identifier")
        if self.scope.in_function or name is None:
            self.bind_pattern(pattern.children, value, binding=True)
            inner = self.scope.block()
        else:
            computed = accessors is not None and accessors.type != "willset_didset_block"
            kind = "variable" if not self.scope.in_class else "property" if computed else "field"
            code = None if node.type == "protocol_property_declaration" else accessors
            inner = self._define(node, name, kind, if_multiline(initial) or code)
            self.add_meaning(inner.key, value)
        if accessors is not None:
            inner.return_type = value
            inner.names.update(newValue=value, oldValue=value)
            self.defer(inner, partial(self._visit_body, accessors))

    @also_handles("willset_clause", "didset_clause")
    def on_computed_setter(self, node: Node) -> None:
        with self.in_block():
            self.bind(self.text(find_child(node, "simple_identifier")), self.scope.return_type)
            self.visit_child(node, "statements")


def _signature_start(node: Node) -> Node:
    """Return the node where a signature starts. Attributes on lines of their own are left out."""
    modifiers = find_child(node, "modifiers")
    pieces = [*modifiers.children, *node.children[1:2]] if modifiers and modifiers == node.child(0) else []
    row = next((each.start_point[0] for each in pieces if each.type != "attribute" and not each.is_extra), None)
    return next((each for each in pieces if each.start_point[0] == row), node)
