"""Reads Go's packages, imports and definitions."""

import posixpath

import tree_sitter_go
from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.build_variants import mark_conditional
from ctxls.code.languages.common.doc_comments import comment_block_above
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, if_multiline
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ALIAS, EXTENDS, SIGNATURES, SLOT, MethodSignature
from ctxls.code.languages.go.build_constraints import is_conditional
from ctxls.code.languages.go.expressions import NAMED_TYPES, GoExpressionReader, concrete
from ctxls.code.languages.go.module_resolution import package_key, usual_name
from ctxls.code.languages.go.signatures import SignatureWriter
from ctxls.code.languages.go.standard_library import interface_methods, is_concrete

_OWN_NAME = "<name>"  # in each package, a namespace that holds the package under its declared name
_KINDS = {"struct_type": "struct", "interface_type": "interface"}


class GoReader(GoExpressionReader):
    grammar = tree_sitter_go.language

    def begin(self, root: Node) -> None:
        clause = find_child(root, "package_clause")
        name = self.text(find_child(clause, "package_identifier"))
        package = package_key(posixpath.dirname(self.path), name)
        self.top_scope.prefix = f"{package}."
        self.wildcards.append((tags.SPACE, package))
        self.add_key(f"{package}.{_OWN_NAME}", "namespace")
        self.add_key(f"{package}.{_OWN_NAME}.{name}", ALIAS, (tags.SPACE, package))
        if clause and is_conditional(self.path, self.source[: clause.start_byte]):
            mark_conditional(self.facts)
        doc = comment_block_above(clause)[1] if clause else ""
        self.facts.doc = "" if doc.startswith("+build") else doc

    def on_import_spec(self, node: Node) -> None:
        path, name = self.field_text(node, "path").strip('"`'), self.field_text(node, "name")
        if name == ".":
            self.wildcards.append((tags.MODULE, path))
        elif name != "_":
            self.bind(name or usual_name(path), (tags.MODULE, path))
            if not name:
                self.wildcards.append((tags.ATTR, (tags.MODULE, path), _OWN_NAME))

    # Functions

    def on_function_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        key = name if name in ("init", "_") else None  # any file may have its own, and none can be called
        self._read_function(node, self._define(node, "function", key=key))

    def on_method_declaration(self, node: Node) -> None:
        receiver = find_child(node.child_by_field_name("receiver"), "parameter_declaration")
        type_node = self.field_text(receiver, "type") if receiver else ""
        owner, _, arguments = (each.strip("*(] )") for each in type_node.partition("["))
        key = self.scope.prefix + owner
        inner = self._define(node, "method", key=f"{key}.{self.field_text(node, 'name')}", qualifier=f"{owner}.")
        inner.names.update((f"[{each.strip()}]", UNKNOWN) for each in arguments.split(","))
        if receiver is not None:
            inner.names[self.field_text(receiver, "name")] = (tags.INSTANCE, (tags.DEF, key))
        self._read_method(node, key, inner)

    def _read_method(self, node: Node, owner: str, inner: Scope) -> None:
        writer = SignatureWriter(self.text, lambda name: inner.scope_of(f"[{name}]") is not None)
        self._add_signature(owner, writer.method(node, self.top_scope.prefix))
        self._read_function(node, inner)

    def _add_signature(self, owner: str, signature: MethodSignature) -> None:
        key = SIGNATURES + owner
        self.facts.meanings[key] = (*self.facts.meanings.get(key, ()), tuple(signature))

    def _define(self, node: Node, kind: str, key: str | None = None, qualifier: str | None = None) -> Scope:
        name, body = node.child_by_field_name("name") or "", node.child_by_field_name("body")
        return self.define(node, name, kind, body=body, key=key, qualifier=qualifier)

    def _read_function(self, node: Node, inner: Scope) -> None:
        with self.in_scope(inner):
            self.bind_type_parameters(node)
            function, names = self.signature(node)
            self.add_meaning(inner.key, function)
            inner.names.update(names)
            if body := node.child_by_field_name("body"):
                self.visit_children(body)

    # Types

    @also_handles("type_alias")
    def on_type_spec(self, node: Node) -> None:
        name, type_node = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name is None or type_node is None:
            return
        kind = "type" if node.type == "type_alias" else _KINDS.get(type_node.type, "class")
        list_node = find_child(type_node, "field_declaration_list") or type_node
        inner = self.define(_with_keyword(node), name, kind, body=find_child(list_node, "{"))
        with self.in_scope(inner):
            self.bind_type_parameters(node)
            if kind in _KINDS.values():
                embedded = [base for each in code_children(list_node) for base in self._read_member(each)]
                self.add_meaning(inner.key, (tags.TUPLE, *embedded))
            else:
                value = self.visit(type_node)
                self.add_meaning(inner.key, value if kind == "type" else (tags.TUPLE, value))

    def _read_member(self, node: Node) -> list[Expr]:
        """Read a line of a struct or an interface, and return the type that it embeds, if any."""
        if node.type == "method_elem":
            self._read_method(node, self.scope.key, self._define(node, "method"))
            return []
        if names := node.children_by_field_name("name"):
            value = limit_size(self.visit_field(node, "type"))
            for name in names:
                self.define(node, name, "field", value)
            return []
        type_node = find_child(node, *NAMED_TYPES)
        if type_node is None or find_child(node, "|"):
            return [UNKNOWN] if node.type == "type_elem" else []  # a constraint asks for more than methods
        embedded = derive(tags.INSTANCE, self.use_named(type_node, EXTENDS))
        full_name = self.full_type_name(type_node)
        if find_child(node, "*") or is_concrete(full_name):
            embedded = concrete(embedded)
        if node.type == "field_declaration":
            self.add_key(self.scope.prefix + self.text(type_node).partition("[")[0].rpartition(".")[2], SLOT, embedded)
        if methods := interface_methods(full_name):
            for each in methods:
                self._add_signature(self.scope.key, each)
            return [(tags.RECORD, *((each.name, (tags.ATTR, UNKNOWN, each.name)) for each in methods))]
        return [embedded]

    # Variables

    def on_const_declaration(self, node: Node) -> None:
        above = UNKNOWN
        for spec in code_children(node):  # a constant without a value repeats the one above
            above = self.on_var_spec(spec, above)

    def on_var_spec(self, node: Node, above: Expr = UNKNOWN) -> Expr:
        names = [each for each in node.children_by_field_name("name") if each.is_named]
        initial = node.child_by_field_name("value")
        values = self.assigned_values(initial, len(names)) if initial else [above] * len(names)
        if type_node := node.child_by_field_name("type"):
            values = [self.visit(type_node)] * len(names)
        for name, value in zip(names, values, strict=False):
            if self.scope.in_function:
                self.bind(self.text(name), value)
            elif self.text(name) != "_":
                self.define(_with_keyword(node), name, "variable", limit_size(value), body=if_multiline(initial))
        return values[0] if values else UNKNOWN


def _with_keyword(spec: Node) -> Node:
    """Return the declaration with its `var` or `type`, unless it is one of a group in brackets."""
    parent = spec.parent
    second = parent.child(1) if parent is not None and parent.type.endswith("_declaration") else None
    return parent if parent is not None and second == spec else spec
