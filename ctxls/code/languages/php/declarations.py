"""Reads PHP's definitions and its flow of control."""

import tree_sitter_php
from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comment_types import comments_above
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child, list_items
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import ALIAS, EXTENDS
from ctxls.code.languages.php.expressions import NAME_NODES, PhpExpressionReader, key_of, tagged_types


class PhpReader(PhpExpressionReader):
    grammar = tree_sitter_php.language_php

    on_return_statement = Reader.visit_return

    @staticmethod
    def line_ending(line: bytes) -> bytes:
        return b"" if line.endswith(b"{") else b";"

    def on_namespace_definition(self, node: Node) -> None:
        name = self.field_text(node, "name")
        self.scope = Scope(context=f"{name}\\" if name else "")
        self.visit_field(node, "body")

    def _visit_attributes(self, node: Node) -> Node:
        """Visit a declaration's attributes, and return the node after them, where its signature starts."""
        attributes = node.child_by_field_name("attributes")
        self.visit(attributes)
        return (attributes.next_sibling if attributes else None) or node

    # Classes

    @also_handles("interface_declaration", "trait_declaration", "enum_declaration", "anonymous_class")
    def on_class_declaration(self, node: Node) -> Expr:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        kind = node.type.partition("_")[0] if name else "class"
        key = key_of(self.scope.context + self.text(name)) if name else f"class@{node.start_byte}"
        self.visit_child(node, "arguments")
        parents = self._bases(find_child(node, "base_clause"))
        interfaces = self._bases(find_child(node, "class_interface_clause"))
        head = self._visit_attributes(node)
        inner = self.define(node, name or "class@anonymous", kind, body=body, head=head, key=key)
        inner.parent = None
        self.parents[inner.owner] = parents[0] if parents else UNKNOWN
        with self.in_scope(inner):
            traits = [each for use in code_children(body, "use_declaration") for each in self._use_traits(use)]
            if bases := [*traits, *parents, *interfaces]:
                self.add_meaning(key, (tags.TUPLE, *(derive(tags.INSTANCE, base) for base in bases)))
            self.visit_all(each for each in code_children(body) if each.type != "use_declaration")
        return inner.owner

    def _bases(self, clause: Node | None) -> list[Expr]:
        return [self.use_class(name, EXTENDS) for name in code_children(clause) if name.type in NAME_NODES]

    def _use_traits(self, use: Node) -> list[Expr]:
        """Return the traits in a class's `use`, and record the aliases that its `as` and `insteadof` make."""
        traits = self._bases(use)
        for clause in list_items(use, "use_list"):
            method, *rest = code_children(clause) or [clause]
            qualified = method.type == "class_constant_access_expression"
            name = self.text(code_children(method)[-1] if qualified else method)
            if traits and rest and rest[-1].type in NAME_NODES:
                in_any_trait = (tags.FIRST, *((tags.ATTR, trait, name) for trait in traits))
                target = self.visit(method) if qualified else in_any_trait
                alias = self.text(rest[-1]) if clause.type == "use_as_clause" else name
                self.add_key(self.scope.prefix + alias, ALIAS, target)
        return traits

    def on_property_declaration(self, node: Node) -> None:
        doc_types = tagged_types(comments_above(node))
        head = self._visit_attributes(node)
        for element in code_children(node):
            if element.type == "property_element" and (name := element.child_by_field_name("name")):
                documented = doc_types.get(self.text(name)) or doc_types.get("var", "")
                self._define_property(node, head, name, self.type_of(node.child_by_field_name("type"), documented))
                self.visit_field(element, "default_value")
        if hooks := find_child(node, "property_hook_list"):
            self.defer(self.scope.block(), lambda: self.visit_children(hooks))

    def _define_property(self, node: Node, head: Node, name: Node, value: Expr) -> None:
        self.define(node, name, "field", None if value is UNKNOWN else value, head=head)
        if value is not UNKNOWN:
            self.top_scope.declared_types[self.scope.prefix + self.text(name)] = value

    def on_const_declaration(self, node: Node) -> None:
        for element in code_children(node, "const_element"):
            if len(children := code_children(element)) == 2:
                name, value = children
                key = None if self.scope.in_class else key_of(self.scope.context + self.text(name))
                self.define(node, name, "variable" if key else "field", limit_size(self.visit(value)), key=key)

    def on_enum_case(self, node: Node) -> None:
        self.define(node, node.child_by_field_name("name") or node, "field", derive(tags.INSTANCE, self.scope.owner))
        self.visit_field(node, "value")

    # Functions

    @also_handles("method_declaration")
    def on_function_definition(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        doc_types = tagged_types(comments_above(node))
        declared = self.type_of(node.child_by_field_name("return_type"), doc_types.get("return", ""))
        kind = "function" if not self.scope.in_class else "constructor" if name == "__construct" else "method"
        key = self.scope.prefix + name if self.scope.in_class else key_of(self.scope.context + name, "function")
        name_node = node.child_by_field_name("name") or name
        inner = self.define(node, name_node, kind, body=body, head=self._visit_attributes(node), key=key)
        inner.parent = None
        inner.names.update(self._parameters(node, doc_types))

        def read_body() -> None:
            for statement in body.named_children if body else ():
                self.unconditional_node = first_child(statement) if statement.type == "expression_statement" else None
                self.visit(statement)
            result = declared if declared is not UNKNOWN or body is None else self.inferred_result()
            self.add_meaning(key, (tags.FUNCTION, result))

        self.defer(inner, read_body)

    def _parameters(self, function: Node, doc_types: dict[str, str]) -> dict[str, Expr]:
        names = {}
        for parameter in field_items(function, "parameters"):
            name = parameter.child_by_field_name("name")
            name = find_child(name, "variable_name") or name
            value = self.type_of(parameter.child_by_field_name("type"), doc_types.get(self.text(name), ""))
            head = self._visit_attributes(parameter)
            self.visit_field(parameter, "default_value")
            if parameter.type == "property_promotion_parameter" and name is not None and self.scope.in_class:
                # It also declares a property, as in `__construct(private Cart $cart)`.
                documented = tagged_types(comments_above(parameter)).get("var")
                self._define_property(parameter, head, name, self.type_of(None, documented) if documented else value)
            names[self.text(name)] = (tags.MANY, value) if parameter.type == "variadic_parameter" else value
        return names

    @also_handles("arrow_function")
    def on_anonymous_function(self, node: Node) -> Expr:
        inner = self.scope.block()
        inner.results = []
        if node.type != "arrow_function":
            inner.parent = None
            for captured in list_items(node, "anonymous_function_use_clause"):
                inner.names[self.text(captured).lstrip("& ")] = self.visit(captured)
        inner.names.update(self._parameters(node, {}))
        declared = self.type_of(node.child_by_field_name("return_type"))
        with self.in_scope(inner):
            value = self.visit_field(node, "body")
        return limit_size((tags.FUNCTION, value if declared is UNKNOWN else declared))

    # Flow of control

    def on_foreach_statement(self, node: Node) -> None:
        children = code_children(node)
        if len(children) < 2:
            return self.visit_children(node)
        element = derive(tags.INDEX, self.visit(children[0]), None)
        *keys, target = code_children(children[1]) if children[1].type == "pair" else [children[1]]
        for key in keys:
            self.assign(key, UNKNOWN, always_runs=True)
        for child in node.named_children[1:]:
            if child == children[1]:
                self.assign(target, element, always_runs=True)
            else:
                self.visit(child)
        return None

    def on_catch_clause(self, node: Node) -> None:
        self.assign(node.child_by_field_name("name"), self.type_of(node.child_by_field_name("type")), always_runs=True)
        self.visit_field(node, "body")

    def on_if_statement(self, node: Node) -> None:
        """Narrow a variable's type: in the body of `if ($x instanceof A)`, `$x` is an A."""
        test = first_child(node.child_by_field_name("condition"))
        while test is not None and self.field_text(test, "operator") == "&&":
            test = test.child_by_field_name("left")
        tested = test is not None and self.field_text(test, "operator") == "instanceof"
        name = self.field_text(test, "left") if test is not None and tested else ""
        if test is None or name not in self.scope.names:
            return self.visit_children(node)
        before = self.scope.names[name]
        narrowed = self.scope.names[name] = derive(tags.INSTANCE, self.class_named(self.field_text(test, "right")))
        self.visit_field(node, "condition")
        self.visit_field(node, "body")
        after = self.scope.names[name]
        self.bind(name, before if after is narrowed else either(before, after))
        self.visit_all(node.children_by_field_name("alternative"))
        return None
