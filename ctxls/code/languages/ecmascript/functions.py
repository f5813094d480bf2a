"""Reads the functions of JavaScript and TypeScript, their parameters, and destructuring patterns."""

import re
from typing import ClassVar

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child
from ctxls.code.languages.ecmascript import jsdoc
from ctxls.code.languages.ecmascript.types import EcmaScriptTypeReader
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive
from ctxls.code.languages.facts import SLOT

DocTypes = dict[str, Expr]  # by parameter name, `jsdoc.RESULT` or `jsdoc.VALUE`

FUNCTION_NODES = frozenset({"arrow_function", "function_expression", "generator_function"})
_ASSIGNS_TO_THIS = re.compile(r"\bthis\.[\w$]+ = ")  # as a constructor function does


class EcmaScriptFunctionReader(EcmaScriptTypeReader):
    typed: ClassVar[bool] = False  # True for TypeScript, and False for JavaScript
    value_names: frozenset[str] = frozenset()  # the names of the top-level variables and functions

    def visit_expecting(self, node: Node | None, expected: Expr) -> Expr:
        """Visit an expression whose surroundings say what type it has."""
        if node is not None and node.type in FUNCTION_NODES:
            return self.visit_anonymous_function(node, expected)
        return self.visit(node)

    def with_jsdoc_type(self, statement: Node, value: Expr) -> Expr:
        found = self.jsdoc_types(statement).get(jsdoc.VALUE)
        return (tags.FIRST, found, value) if found else value

    def fresh_key(self, name: str) -> str:
        """Return a key that is not taken. Two blocks or callbacks in one function may define the same name."""
        key = unique = self.scope.prefix + name
        count = 1
        while self.scope.in_function and (unique in self.facts.kinds or unique in self.value_names):
            count += 1
            unique = f"{key}~{count}"
        return unique

    def visit_anonymous_function(self, node: Node, expected: Expr = UNKNOWN, key: str | None = None) -> Expr:
        inner = self.scope.block()
        inner.results, inner.yields = [], []
        if name := self.field_text(node, "name"):
            inner.names[name] = UNKNOWN
        return self.read_function(node, inner, key, expected, {})

    on_arrow_function = on_function_expression = on_generator_function = visit_anonymous_function

    def visit_with_result(self, function: Node, expected: Expr = UNKNOWN) -> Expr:
        """Visit an anonymous function whose result matters. A key stands for it, because its body is read later."""
        key = self.new_slot("<function>")
        self.visit_anonymous_function(function, expected, key)
        return (tags.DEF, key)

    def new_slot(self, name: str) -> str:
        """Return a new key for a value that has no definition to show."""
        with self.in_block():
            key = self.fresh_key(name)
        self.add_key(key, SLOT)
        return key

    def define_function(
        self, node: Node, whole: Node, name: Node | str, kind: str, expected: Expr = UNKNOWN, key: str = ""
    ) -> Expr:
        """Define the function `node`, which the declaration `whole` gives its name."""
        key = key or self.fresh_key(name if isinstance(name, str) else self.text(name))
        inner = self.define(whole, name, kind, body=node.child_by_field_name("body"), key=key)
        if kind == "function" and node.type != "arrow_function" and _ASSIGNS_TO_THIS.search(self.text(node)[:2000]):
            inner.owner = (tags.DEF, key)
        if node.type != "method_definition" and (own_name := self.field_text(node, "name")):
            inner.names[own_name] = (tags.DEF, key)
        self.read_function(node, inner, key, expected, self.jsdoc_types(whole), getter=kind == "property")
        return (tags.DEF, key)

    def jsdoc_types(self, node: Node) -> DocTypes:
        """Return the types in the JSDoc comment above a node. TypeScript ignores them."""
        return {} if self.typed else jsdoc.stated_types(self.source, node.start_byte, self.lookup)

    def read_function(
        self, node: Node, inner: Scope, key: str | None, expected: Expr, doc_types: DocTypes, getter: bool = False
    ) -> Expr:
        """Bind a function's parameters and defer its body. Its signature becomes the meaning of `key`, if given."""
        with self.in_scope(inner):
            self.bind_type_parameters(node)
            single = node.child_by_field_name("parameter")
            parameters = [single] if single else field_items(node, "parameters")
            types = [self._bind_parameter(each, expected, at) for at, each in enumerate(parameters)]
            declared = self.visit_type_field(node, "return_type")
        inner.names.update((name, found) for name, found in doc_types.items() if name in inner.names)
        body = node.child_by_field_name("body")
        inner.return_type = derive(tags.CALL, expected) if declared is UNKNOWN else declared

        def read_body() -> None:
            if body is not None and body.type == "statement_block":
                self.visit_statements(body)
            elif body is not None:
                inner.results.append(self.visit_expecting(body, inner.return_type))
            if key is None or (getter and parameters):
                return
            result = declared
            if node.child_by_field_name("return_type") is None and body is not None:
                result = self.inferred_generator() or self.inferred_result()
            if found := doc_types.get(jsdoc.RESULT) or (doc_types.get(jsdoc.VALUE) if getter else None):
                result = (tags.FIRST, found, result)
            self.add_meaning(key, result if getter else self.signature(result, parameters, types))

        self.defer(inner, read_body)
        return (tags.FUNCTION, inner.return_type)

    def _bind_parameter(self, node: Node, expected: Expr, position: int) -> Expr:
        passed = derive(tags.PARAMETER, expected, position)
        annotation = node.child_by_field_name("type")
        declared = self.visit_type(annotation)
        self.visit_all(node.children_by_field_name("decorator"))
        default = self.visit_field(node, "value")
        pattern = node.child_by_field_name("pattern") or node
        if annotation is None and passed is UNKNOWN:
            passed = default if pattern.type == "identifier" and self.typed else UNKNOWN
        value = passed if annotation is None else declared
        if pattern.type == "this":
            self.scope.names["this"] = declared
        else:
            self.bind_pattern(pattern, value, annotation is not None)
        if find_child(node, "accessibility_modifier", "readonly") is not None and self.scope.owner[0] == tags.DEF:
            self.add_key(f"{self.scope.owner[1]}.{self.text(pattern)}", SLOT, value)
        return declared

    def visit_statements(self, block: Node) -> None:
        """Visit a block's statements, the function declarations first, as they are visible from its top."""
        children = block.named_children
        self.visit_all([each for each in children if each.type.endswith("function_declaration")])
        self.visit_all([each for each in children if not each.type.endswith("function_declaration")])

    def bind_pattern(self, pattern: Node | None, value: Expr, declared: bool = False) -> None:
        if pattern is None:
            return
        kind = pattern.type
        if kind in ("identifier", "shorthand_property_identifier_pattern"):
            self.bind_name(pattern, value, declared)
        elif kind == "object_pattern":
            for each in code_children(pattern):
                name = each.child_by_field_name("key") or each.child_by_field_name("left") or each
                field = value if each.type == "rest_pattern" else derive(tags.ATTR, value, self.text(name))
                self.bind_pattern(each.child_by_field_name("value") or each, field)
        elif kind == "array_pattern":
            position = 0
            for each in pattern.children:
                if each.type == ",":
                    position += 1
                elif each.type == "rest_pattern":
                    self.bind_pattern(each, (tags.MANY, derive(tags.ITEM, value)))
                elif each.is_named:
                    self.bind_pattern(each, derive(tags.INDEX, value, position))
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            self.visit_field(pattern, "right")
            self.bind_pattern(pattern.child_by_field_name("left"), value)
        elif kind == "rest_pattern" and pattern.named_child_count:
            self.bind_pattern(pattern.named_child(0), value)
        elif kind in ("member_expression", "subscript_expression"):
            self.visit(pattern)

    def bind_name(self, name: Node, value: Expr, declared: bool) -> None:
        if self.scope.in_function:
            self.bind(self.text(name), value, declared=declared)
        else:
            self.add_alias(self.text(name), value)

    def on_return_statement(self, node: Node) -> None:
        for returned in code_children(node):
            self.scope.results.append(self.visit_expecting(returned, self.scope.return_type))

    def on_yield_expression(self, node: Node) -> None:
        value = self.first_value(node)
        self.scope.yields.append(derive(tags.ITEM, value) if find_child(node, "*") else value)


def only_result(function: Node) -> Node | None:
    """Return the expression that a function returns, if it does nothing else."""
    body = function.child_by_field_name("body")
    if body is None or body.type != "statement_block":
        return body
    statements = code_children(body)
    return first_child(statements[0]) if [each.type for each in statements] == ["return_statement"] else None


def wraps_function(node: Node) -> bool:
    """Say whether this is a plain call that is given a function, as in `guard(async () => {...})`."""
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee is None or callee.type != "identifier":
        return False
    return any(each.type in FUNCTION_NODES or wraps_function(each) for each in field_items(node, "arguments"))
