"""Reads Rust's definitions, which it calls items."""

import re
from functools import partial

import tree_sitter_rust
from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.build_variants import mark_conditional
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, if_multiline
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ALIAS, CALLS, EXTENDS, REFERS, SLOT, TESTS
from ctxls.code.languages.rust.imports import RustImportReader
from ctxls.code.languages.rust.module_resolution import macros_key
from ctxls.code.languages.rust.standard_library import LOOP_ITEM, PRIMITIVE_VALUES
from ctxls.code.languages.rust.types import FIELD_MARK, MACRO_MARK, OWN_TYPE, SCOPED_NODES, final_instance

_MOST_FIELDS = 64  # a limit, as each `impl` reads the fields again
_NAMED_TYPES = ("type_identifier", "scoped_type_identifier", "generic_type")
_TEST_ATTRIBUTE = re.compile(r"cfg\((all\()?test[,)]|(\w+::)?(rs)?test\b")


class RustReader(RustImportReader):
    grammar = tree_sitter_rust.language
    string_pattern = rb"\bb?r\#+\"(?s:.*?)\"\#+|\"(?s:\\.|[^\"\\])*\"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._structs: dict[str, Node] = {}
        self._aliased: dict[str, str] = {}  # by the key of a type alias, the name of the type that it stands for
        self._tests: list[tuple[int, int]] = []

    @staticmethod
    def line_ending(line: bytes) -> bytes:
        if b"fn " in line and b"{" not in line:
            return b" {}"
        return b"" if line.endswith(b"{") else b";"

    def _define(self, node: Node, kind: str, mark: str = "") -> Scope:
        """Record an item, and return the scope inside it, with its type parameters bound."""
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        if body is not None and body.type == "ordered_field_declaration_list":
            body = None
        key = self.scope.prefix + mark + self.text(name)
        inner = self.define(node, name, kind, body=body or find_child(node, "{"), key=key)
        if kind not in ("field", "method") and self.is_conditional(node):
            mark_conditional(self.facts, key)
        if inner.in_class and node.type != "enum_variant":
            inner.names[OWN_TYPE] = (tags.SELF, (tags.DEF, key))
        with self.in_scope(inner):
            self.bind_type_parameters(node)
        return inner

    @also_handles("function_signature_item")
    def on_function_item(self, node: Node) -> None:
        inner = self._define(node, "method" if self.scope.in_class else "function")
        with self.in_scope(inner):
            parameters = code_children(node.child_by_field_name("parameters"), "parameter")
            values = [limit_size(self.visit_field(each, "type")) for each in parameters]
            for each, value in zip(parameters, values, strict=True):
                self.bind_pattern(each.child_by_field_name("pattern"), value)
            # Callers need the parameters only to type their closures.
            callbacks = [value if value[0] == tags.FUNCTION else UNKNOWN for value in values]
            self.add_meaning(inner.key, (tags.FUNCTION, self.return_type(node), *callbacks))
        self.defer(inner, partial(self.visit_field, node, "body"))

    @also_handles("static_item")
    def on_const_item(self, node: Node) -> None:
        if self.field_text(node, "name") != "_":
            value, name = node.child_by_field_name("value"), node.child_by_field_name("name") or node
            self.define(node, name, "variable", limit_size(self.visit_field(node, "type")), body=if_multiline(value))
        self.visit_field(node, "value")

    def on_macro_definition(self, node: Node) -> None:
        name = self.field_text(node, "name")
        hidden = self.scope.names.get(name)
        key = self._define(node, "macro", MACRO_MARK).key
        if self.scope.in_function:
            self.bind(MACRO_MARK + name, self.scope.names.pop(name))
            if hidden:
                self.scope.names[name] = hidden
        else:
            self.add_key(f"{macros_key(self.path)}.{MACRO_MARK}{name}", ALIAS, (tags.DEF, key))
        for rule in code_children(node):
            if expansion := rule.child_by_field_name("right"):
                self.scan_tokens(expansion, parsing=False)

    def on_attribute(self, node: Node) -> None:
        """Record an attribute or a derive, which may be a procedural macro of the workspace, or may mark tests."""
        path = node.named_child(0)
        if self.text(path) == "derive":
            for name in field_items(node, "arguments"):
                self.record_use(REFERS, self.lookup(self.text(name)), name)
        elif path is not None and (path.type in SCOPED_NODES or self.text(path) in self.imported):
            self.use_path(path, CALLS)
        if _TEST_ATTRIBUTE.match(self.text(node)):
            item = node.parent
            while item is not None and (item.is_extra or item.type == "attribute_item"):
                item = item.next_named_sibling
            if item is not None:
                self._tests.append((node.start_point[0] + 1, item.end_point[0] + 1))

    def finish(self) -> None:
        if self._tests:
            self.facts.meanings[TESTS] = tuple(self._tests)
        super().finish()

    # Types

    @also_handles("associated_type")
    def on_type_item(self, node: Node) -> None:
        with self.in_scope(self._define(node, "type")):
            self._aliased[self.scope.key] = self.last_name(node.child_by_field_name("type"))
            field = "bounds" if node.type == "associated_type" else "type"
            self.add_meaning(self.scope.key, limit_size(self.visit_field(node, field)))

    @also_handles("union_item", "enum_item")
    def on_struct_item(self, node: Node) -> None:
        with self.in_scope(self._define(node, "enum" if node.type == "enum_item" else "struct")):
            self._structs[self.scope.key] = node
            derived = "".join(each for each in self.attributes_above(node) if "derive(" in each)
            if derived:  # the traits are bases; `Deref` adds the methods of a type that is not named
                self.append_meaning(self.scope.key, UNKNOWN if "Deref" in derived else OUTSIDE)
            self.visit_field(node, "body")

    def on_enum_variant(self, node: Node) -> None:
        """A variant with fields is read as a struct that has its enumeration's methods."""
        enumeration, body = derive(tags.INSTANCE, self.scope.owner), node.child_by_field_name("body")
        with self.in_scope(self._define(node, "struct" if body else "field")):
            self.add_meaning(self.scope.key, (tags.TUPLE, enumeration) if body else enumeration)
            self.visit(body)
            self.visit_field(node, "value")

    def on_field_declaration(self, node: Node) -> None:
        self.add_meaning(self._define(node, "field", FIELD_MARK).key, limit_size(self.visit_field(node, "type")))

    def on_ordered_field_declaration_list(self, node: Node) -> None:
        for at, each in enumerate(node.children_by_field_name("type")):
            self.add_key(f"{self.scope.prefix}{FIELD_MARK}{at}", SLOT, limit_size(self.visit(each)))

    def on_trait_item(self, node: Node) -> None:
        bases = self._use_traits(field_items(node, "bounds"))
        with self.in_scope(self._define(node, "trait")):
            self.append_meaning(self.scope.key, *bases)
            self.visit_field(node, "body")

    def _use_traits(self, nodes: list[Node]) -> list[Expr]:
        return [final_instance(self.use_path(each, EXTENDS)) for each in nodes if each.type in _NAMED_TYPES]

    def on_impl_item(self, node: Node) -> None:
        type_node, trait, body = (node.child_by_field_name(name) for name in ("type", "trait", "body"))
        name = self.last_name(type_node)
        name = name if name.isidentifier() else "".join(name.replace(".", "").split())[:40] or "_"
        generics = Scope(self.scope, context=self.scope.context)
        with self.in_scope(generics):
            self.bind_type_parameters(node)
            extended = limit_size(self.visit(type_node))
            found = self.type_named(name)
        key = found[1] if found[0] == tags.DEF else self.scope.prefix + name
        has_path = "::" in self.text(type_node).partition("<")[0]
        if not self.declares_type(key) or has_path or found[0] not in (tags.NAME, tags.DEF):
            key = f"{self.scope.prefix}+{name}"
        inner = self.define_extension(node, body, name, key, UNKNOWN)
        inner.names.update(generics.names)
        inner.names[OWN_TYPE] = (tags.SELF, (tags.DEF, key)) if self.declares_type(key) else extended
        with self.in_scope(inner):
            bases = self._use_traits([trait] if trait else [])
            if key in self._structs and (arguments := self.type_arguments(type_node)):
                self._bind_generic_fields(self._structs[key], arguments)
            self.visit(body)
        self._inherit_from_standard_trait(inner, self.last_name(trait))
        if trait is not None and trait.type != "generic_type" and extended in PRIMITIVE_VALUES.values():
            self._extend_primitive(inner, extended[1][1])
        aliased = self._aliased.get(self.scope.prefix + name, "")
        self.publish_extension(inner, extended, bases, may_be_outside=trait is not None, aliased=aliased)

    def _inherit_from_standard_trait(self, block: Scope, trait: str) -> None:
        """Record what `Deref` or an iterator's trait gives a type. Such a base goes last, behind every trait."""
        meanings = self.facts.meanings
        if trait == "Deref":
            target = meanings.get(f"{block.key}.Target", UNKNOWN)
            base = OUTSIDE if target in PRIMITIVE_VALUES.values() else target
            self.defer(self.scope, partial(self.append_meaning, block.key, base))
        elif trait == "Iterator" and (item := meanings.get(f"{block.key}.Item")):
            self.defer(self.scope, partial(self.append_meaning, block.key, (tags.MANY, item)))
        elif trait == "IntoIterator" and (item := meanings.get(f"{block.key}.Item")):
            self.add_key(block.prefix + LOOP_ITEM, SLOT, (tags.FUNCTION, item))
            self.extra_keys.setdefault(block.index, []).append(block.prefix + LOOP_ITEM)

    def _extend_primitive(self, block: Scope, namespace: str) -> None:
        """File a block's members under the primitive. Its trait has no type arguments, so it is the project's own."""
        for each in self.facts.definitions[block.index :]:
            if each.parent == block.index:
                self.add_key(f"{namespace}.{each.name}", ALIAS, (tags.DEF, each.key))

    def _bind_generic_fields(self, struct: Node, arguments: list[Node]) -> None:
        """Bind the fields whose type holds a type parameter. Its bounds usually stand on the `impl`, not the struct."""
        uses, self.facts.uses = self.facts.uses, {}  # these types are read a second time, so their uses are dropped
        try:
            names = (self.field_text(each, "name") for each in self.declared_parameters(struct))
            values = dict(zip(names, self.visit_all(arguments), strict=False))
            known = {name for name, value in values.items() if value is not UNKNOWN}
            for field in field_items(struct, "body")[:_MOST_FIELDS] if known else ():
                if known.intersection(re.findall(r"\w+", self.field_text(field, "type"))):
                    value = self.visit_with_arguments(field.child_by_field_name("type"), values)
                    self.bind(f"self.{self.field_text(field, 'name')}", value)
        finally:
            self.facts.uses = uses
