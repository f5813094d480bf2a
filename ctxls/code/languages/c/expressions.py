"""Expressions and statements of C and C++."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.c.preprocessor import without_prose
from ctxls.code.languages.c.types import CTypeReader, Declared
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_nodes import code_children, field_children, find_child, first_child
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, bounded, derived, either
from ctxls.code.languages.facts import CALLS, REFERS

_CASTS = re.compile(r"(static|dynamic|reinterpret|const)_cast")
_MAKERS = frozenset({"make_unique", "make_shared", "make_optional", "static_pointer_cast", "dynamic_pointer_cast"})
_PASSING_ON = frozenset({"move", "forward", "ref", "cref", "as_const"})
_WORD = re.compile(rb"(\#\s*|->\s*|\.\s*|>::)?\b([A-Za-z_]\w*+(?:::\w++)*+)(\s*\(|\s*\#\#)?")
_KEYWORDS = frozenset(
    "if else for while do switch case return sizeof defined void int char long short unsigned signed float double "
    "bool const static struct enum union typedef break continue goto extern inline volatile decltype typeof".split()
)


class CValueReader(CTypeReader):
    literals = ("number_literal", "string_literal", "char_literal", "raw_string_literal", "true", "false")
    nulls = ("null",)
    skipped = ("comment", "preproc_call", "attribute_specifier", "attribute_declaration", "requires_clause")

    on_identifier = Reader.visit_name
    on_parenthesized_expression = on_co_await_expression = Reader.first_value
    on_for_statement = on_if_statement = on_while_statement = Reader.visit_block
    on_cast_expression = Reader.visit_cast
    on_subscript_expression = Reader.visit_subscript
    on_conditional_expression = Reader.visit_ternary

    def on_this(self, node: Node) -> Expr:
        return derived(tags.MANY, derived(tags.SELF, self.scope.owner))

    def on_qualified_identifier(self, node: Node) -> Expr:
        return self._name(node, REFERS)

    on_template_function = on_qualified_identifier

    def _name(self, node: Node, kind: str) -> Expr:
        words, last = self.words(node)
        self.template_arguments(last)
        what = self.named(words)
        self.record_use(kind, what, last or node)
        return what

    def on_field_expression(self, node: Node, kind: str = REFERS) -> Expr:
        owner = self.visit_field(node, "argument")
        if self.field_text(node, "operator") == "->":
            owner = _pointee(owner)
        field = node.child_by_field_name("field")
        if field is not None and field.type == "dependent_name":
            field = first_child(field)
        if field is not None and field.type == "qualified_identifier":
            return self._name(field, kind)
        if field is not None and field.type == "template_method":
            self.template_arguments(field)
            field = field.child_by_field_name("name")
        return self.use_member(bounded(owner), field, kind)

    def on_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.children[0]
        given = field_children(node, "arguments")
        words, last = self.words(function) if function.type.endswith(("identifier", "function")) else ([""], None)
        if last is not None and last.type == "template_function":
            made = self._typed_call(words[-1], last)
            if made is not None:
                self.visit_field(node, "arguments")
                return made
        if function.type == "field_expression":
            callee = self.on_field_expression(function, CALLS)
        elif last is not None:
            callee = self._name(function, CALLS)
        else:
            callee = self.visit(function)
        values = [self.visit(each) for each in given]
        if values and words[0] == "std" and words[-1] in _PASSING_ON:
            return values[0]
        return derived(tags.CALL, callee)

    def _typed_call(self, name: str, template: Node) -> Expr | None:
        """The result of a cast or a standard factory, which is given as a type."""
        if name not in _MAKERS and not _CASTS.fullmatch(name):
            return None
        value = next(iter(self.template_arguments(template)), UNKNOWN)
        if name.startswith("make_"):
            self.construct(value, template)
        return derived(tags.MANY, value) if name in _MAKERS else value

    def construct(self, value: Expr, at: Node) -> None:
        if value[0] == tags.INSTANCE:
            self.record_use(CALLS, (tags.FIRST, value[1], OUTSIDE), at)

    def on_new_expression(self, node: Node) -> Expr:
        return derived(tags.MANY, self.on_compound_literal_expression(node))

    def on_compound_literal_expression(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        value = self.type_of(written)
        if written is None or written.type != "type_descriptor":
            self.construct(value, written or node)
        self.visit_all(each for each in code_children(node) if each != written)
        return value

    def on_pointer_expression(self, node: Node) -> Expr:
        value = self.visit_field(node, "argument")
        return _pointee(value) if self.field_text(node, "operator") == "*" else derived(tags.MANY, value)

    def on_lambda_expression(self, node: Node) -> Expr:
        inner = self.scope.block()
        inner.results = []
        with self.in_scope(inner):
            for capture in field_children(node, "captures"):
                if (name := capture.child_by_field_name("left")) is not None:
                    self.bind(self.text(name), self.visit_field(capture, "right"))
            inner.names.update(self.parameters(node.child_by_field_name("declarator")))
            self.visit_field(node, "body")
            return (tags.FUNCTION, self.inferred_result())

    # Statements

    def on_return_statement(self, node: Node) -> None:
        self.scope.results.append(self.first_value(node))

    def on_for_range_loop(self, node: Node) -> None:
        with self.in_block():
            self.visit_field(node, "initializer")
            base = self.type_of(node.child_by_field_name("type"))
            element = derived(tags.ITEM, self.visit_field(node, "right"))
            self.local(self.declared(node.child_by_field_name("declarator"), base), element)
            self.visit_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.in_block():
            self.scope.names.update(self.parameters(node))
            self.visit_field(node, "body")

    def local(self, found: Declared, initial: Expr) -> None:
        if found.name is not None and found.name.type == "structured_binding_declarator":
            for position, each in enumerate(code_children(found.name)):
                self.bind(self.text(each), derived(tags.INDEX, initial, position))
            return
        name, value = self.text(found.name), initial if found.value is UNKNOWN else found.value
        self.bind(name, either(self.scope.names.get(name, value), value))  # twice, in branches of the preprocessor

    def arguments_read_as_parameters(self, function: Node) -> None:
        """The grammar takes `Cart cart(region, rate())` for the declaration of a function."""
        for each in field_children(function, "parameters"):
            written = each.child_by_field_name("type")
            if written is not None and find_child(
                each, "abstract_function_declarator", "abstract_parenthesized_declarator"
            ):
                self.scan(each.start_byte, each.end_byte, each.start_point[0], set())
            elif written is not None and written.type == "type_identifier":
                self.visit_name(written)

    def scan(self, start: int, end: int, row: int, parameters: set[str]) -> None:
        """Finds the uses in text that is not parsed, such as a macro's, by their looks."""
        for line, code in enumerate(without_prose(self.source[start:end]).split(b"\n"), row + 1):
            for before, written, after in _WORD.findall(code):
                name, called = written.decode(), after.endswith(b"(")
                if name in parameters or name in _KEYWORDS or b"#" in before + after or (before and not called):
                    continue
                what = (tags.ATTR, UNKNOWN, name) if before else self.named(name.split("::"))
                if what[0] in (tags.ATTR, tags.NAME, tags.TYPE, tags.DEF):
                    self.facts.uses.setdefault((CALLS if called else REFERS, what), []).append(line)


def _pointee(pointer: Expr) -> Expr:
    return pointer[1] if pointer[0] == tags.MANY else derived(tags.ITEM, pointer)
