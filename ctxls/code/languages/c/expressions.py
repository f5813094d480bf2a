"""Reads the types, declarators, expressions and statements of C and C++."""

import re
from collections.abc import Container
from typing import NamedTuple

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.c.name_lookup import TEMPLATE_NODES, CNameReader
from ctxls.code.languages.c.preprocessor import mask_comments_and_strings
from ctxls.code.languages.common.overload_reader import Parameter, number_type
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import ANNOTATES, CALLS, REFERS
from ctxls.code.languages.overloads import LAMBDA, standard_type

TYPE_NAME_NODES = ("type_identifier", "qualified_identifier", "template_type")

_CONTAINERS = frozenset(
    "unique_ptr shared_ptr weak_ptr scoped_ptr intrusive_ptr optional expected vector list forward_list deque array "
    "span set multiset unordered_set flat_hash_set queue priority_queue stack initializer_list reference_wrapper "
    "QList QVector QPointer QScopedPointer QSharedPointer".split()
)
_MAPS = frozenset("map multimap unordered_map flat_hash_map QMap QHash".split())
_CASTS = re.compile(r"(static|dynamic|reinterpret|const)_cast")
_FACTORIES = frozenset({"make_unique", "make_shared", "make_optional", "static_pointer_cast", "dynamic_pointer_cast"})
_RETURN_ARGUMENT = frozenset({"move", "forward", "ref", "cref", "as_const"})
_WORD = re.compile(rb"(\#\s*|->\s*|\.\s*|>::)?\b([A-Za-z_]\w*+(?:::\w++)*+)(\s*\(|\s*\#\#)?")
_KEYWORDS = frozenset(
    "if else for while do switch case return sizeof defined void int char long short unsigned signed float double "
    "bool const static struct enum union typedef break continue goto extern inline volatile decltype typeof".split()
)
_ARGUMENT_TYPES = {"true": "bool", "false": "bool", "lambda_expression": LAMBDA}
_PLAIN_LITERALS = {'"': "char[]", "'": "char"}  # by their first character: a prefix makes them wide
_TYPE_KEYWORD = re.compile(r"\b(?:struct|class|enum|union|typename)\b|^::")


class Declarator(NamedTuple):
    """This is what a declarator such as `*name = 1` or `name(int a)` declares."""

    name: Node | None
    value: Expr  # for a function, what it returns
    function: Node | None  # the node with the parameters, if it is a function and not a pointer to one
    initial: Node | None
    direct: bool  # it is neither a pointer, an array nor a reference


class CExpressionReader(CNameReader):
    literals = ("number_literal", "string_literal", "char_literal", "raw_string_literal", "true", "false")
    argument_types = _ARGUMENT_TYPES
    has_overloads = False
    nulls = ("null",)
    skipped = ("comment", "preproc_call", "attribute_specifier", "attribute_declaration", "requires_clause")

    on_identifier = Reader.visit_name
    on_parenthesized_expression = on_co_await_expression = Reader.first_value
    on_for_statement = on_if_statement = on_while_statement = Reader.visit_block
    on_cast_expression = field_handler("value", "type")
    on_subscript_expression = Reader.visit_subscript
    on_conditional_expression = Reader.visit_ternary

    # Types

    def type_of(self, node: Node | None) -> Expr:
        """Return a value of the written type. A pointer, smart or not, is read as a collection of what it points to."""
        if node is None:
            return UNKNOWN
        if node.type in ("primitive_type", "sized_type_specifier"):
            return standard_type(" ".join(self.text(node).split())) if self.has_overloads else OUTSIDE
        if node.type == "type_descriptor":
            base = self.type_of(node.child_by_field_name("type"))
            return self.read_declarator(node.child_by_field_name("declarator"), base).value
        if node.type not in TYPE_NAME_NODES:
            return self.visit(node)
        words, last = self.split_name(node)
        if words[-1].endswith("iterator") and words[0] == "std":
            return self._iterator_value(node)
        what = self.record_use(ANNOTATES, self.resolve_name(words, tags.TYPE), node)
        arguments = self.template_arguments(last)
        shape = OUTSIDE if what is OUTSIDE and not arguments else UNKNOWN
        if arguments and words[-1] in _CONTAINERS:
            shape = (tags.MANY, arguments[0])
        elif len(arguments) > 1 and (words[-1] in _MAPS or words[-1] in ("pair", "tuple")):
            shape = (tags.MAP, *arguments[:2]) if words[-1] in _MAPS else (tags.TUPLE, *arguments)
        if what is OUTSIDE:
            return limit_size(shape)
        value = derive(tags.INSTANCE, what)
        return value if shape is UNKNOWN else limit_size((tags.FIRST, (tags.INSTANCE, what), shape))

    def _iterator_value(self, node: Node) -> Expr:
        """Read the type `std::vector<T>::iterator` or the like as the collection itself."""
        collection = node.child_by_field_name("name")
        collection = collection.child_by_field_name("scope") if collection else None
        arguments = self.template_arguments(collection)
        if len(arguments) > 1 and self.plain_name(collection) in _MAPS:
            return (tags.MAP, *arguments[:2])
        return (tags.MANY, arguments[0]) if arguments else UNKNOWN

    on_type_descriptor = on_type_identifier = on_template_type = type_of

    def template_arguments(self, node: Node | None) -> list[Expr]:
        if node is None or node.type not in TEMPLATE_NODES:
            return []
        return self.visit_all(field_items(node, "arguments"))

    def read_declarator(self, node: Node | None, value: Expr) -> Declarator:
        function, initial, direct = None, None, True
        while node is not None and node.type.endswith("declarator") and not node.type.startswith("structured"):
            kind = node.type.removeprefix("abstract_").partition("_")[0]
            if kind == "init":
                initial = node.child_by_field_name("value")
            elif kind == "function":
                function = node
                if trailing := find_child(node, "trailing_return_type"):
                    value = self.type_of(first_child(trailing))
            elif kind in ("pointer", "array", "reference"):
                direct = False
                self.visit_field(node, "size")
                if function is not None:
                    self.read_parameters(function)
                    function, value = None, (tags.FUNCTION, value)
                elif kind != "reference" and value is not UNKNOWN:
                    value = (tags.MANY, value)
            inner = node.child_by_field_name("declarator")
            if inner is None and kind in ("reference", "parenthesized", "variadic", "attributed"):
                inner = next((each for each in code_children(node) if not each.type.startswith("ms_")), None)
            node = inner
        if node is not None and function is None:
            _, last = self.split_name(node)
            function = last.child_by_field_name("declarator") if last and last.type == "operator_cast" else None
        return Declarator(node, limit_size(value), function, initial, direct)

    def read_parameters(self, function: Node | None, listed: list[Parameter] | None = None) -> dict[str, Expr]:
        """Return the values of the parameters by name. If `listed` is given, also add each to it."""
        names = {}
        for each in code_children(function.child_by_field_name("parameters") if function else None):
            if each.type == "identifier":
                names[self.text(each)] = UNKNOWN
                continue
            base = self.type_of(each.child_by_field_name("type"))
            found = self.read_declarator(each.child_by_field_name("declarator"), base)
            self.visit_field(each, "default_value")
            names[self.text(found.name)] = found.value
            if listed is not None and self.text(each) != "void":
                listed.append(self._parameter(each, found))
        if listed is not None and function and find_child(function.child_by_field_name("parameters"), "..."):
            listed.append(Parameter("", UNKNOWN, is_variadic=True))
        return names

    def _parameter(self, node: Node, found: Declarator) -> Parameter:
        """Describe a parameter in the same way in a declaration and in its body, whatever it is named."""
        declarator = self.field_text(node, "declarator")
        written = _TYPE_KEYWORD.sub("", self.field_text(node, "type"))
        written += "".join(re.findall(r"[*&\[]", declarator)).replace("[", "*")
        if not found.direct and "const" in map(self.text, code_children(node, "type_qualifier")):
            written = f"const {written}"
        return Parameter(written, found.value, node.type.startswith("optional"), node.type.startswith("variadic"))

    # Expressions

    def on_this(self, node: Node) -> Expr:
        return derive(tags.MANY, derive(tags.SELF, self.scope.owner))

    @also_handles("template_function")
    def on_qualified_identifier(self, node: Node) -> Expr:
        return self._use_name(node, REFERS)

    def _use_name(self, node: Node, kind: str) -> Expr:
        words, last = self.split_name(node)
        self.template_arguments(last)
        return self.record_use(kind, self.resolve_name(words), last or node)

    def on_field_expression(self, node: Node, kind: str = REFERS) -> Expr:
        owner = self.visit_field(node, "argument")
        if self.field_text(node, "operator") == "->":
            owner = _pointee(owner)
        field = node.child_by_field_name("field")
        if field is not None and field.type == "dependent_name":
            field = first_child(field)
        if field is not None and field.type == "qualified_identifier":
            return self._use_name(field, kind)
        if field is not None and field.type == "template_method":
            self.template_arguments(field)
            field = field.child_by_field_name("name")
        return self.use_member(limit_size(owner), field, kind)

    def on_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.children[0]
        words, last = self.split_name(function) if function.type.endswith(("identifier", "function")) else ([""], None)
        if last and last.type == "template_function" and (words[-1] in _FACTORIES or _CASTS.fullmatch(words[-1])):
            return self._visit_cast_or_factory(node, words[-1], last)
        if function.type == "field_expression":
            callee = self.on_field_expression(function, CALLS)
        elif last is not None:
            callee = self._use_name(function, CALLS)
        else:
            callee = self.visit(function)
        callee, values = self.visit_arguments(callee, node.child_by_field_name("arguments"))
        if values and words[0] == "std" and words[-1] in _RETURN_ARGUMENT:
            return values[0]
        return derive(tags.CALL, callee)

    def visit_arguments(self, callee: Expr, holder: Node | None) -> tuple[Expr, list[Expr]]:
        """Read the arguments of the call that was just recorded. Return the overloads they choose, and their values."""
        nodes = code_children(holder)
        if not self.has_overloads:
            return callee, self.visit_all(nodes)
        values: list[Expr] = []

        def read() -> list[Expr] | None:
            values.extend(self.visit_all(nodes))
            is_misread = holder is not None and holder.has_error
            if is_misread or any(each.type == "parameter_pack_expansion" for each in nodes):
                return None
            return list(map(self.argument_value, nodes, values))

        return self.with_arguments(callee, read), values

    def literal_type(self, node: Node) -> str:
        if node.type == "number_literal":
            return "" if "_" in self.text(node) else number_type(self.text(node))
        if node.type in ("string_literal", "char_literal", "concatenated_string"):
            return _PLAIN_LITERALS.get(self.text(node)[:1], "")
        return super().literal_type(node)

    def _visit_cast_or_factory(self, call: Node, name: str, template: Node) -> Expr:
        """Read a call such as `static_cast<T>(a)` or `make_unique<T>(a)`, whose result has the type `T`."""
        value = next(iter(self.template_arguments(template)), UNKNOWN)
        constructor = self.use_constructor(value, template) if name.startswith("make_") else UNKNOWN
        self.visit_arguments(constructor, call.child_by_field_name("arguments"))
        return derive(tags.MANY, value) if name in _FACTORIES else value

    def use_constructor(self, value: Expr, at: Node) -> Expr:
        """Record that a value of a written type is constructed, and return what is called."""
        return self.record_use(CALLS, (tags.FIRST, value[1], OUTSIDE), at) if value[0] == tags.INSTANCE else UNKNOWN

    def visit_initializer(self, constructor: Expr, arguments: Node | None) -> None:
        """Read a constructor's arguments. Those in braces choose no overload, as they may be one list."""
        if arguments is None or arguments.type == "argument_list":
            self.visit_arguments(constructor, arguments)
        else:
            self.visit(arguments)

    def on_new_expression(self, node: Node) -> Expr:
        return derive(tags.MANY, self.on_compound_literal_expression(node))

    def on_compound_literal_expression(self, node: Node) -> Expr:
        type_node = node.child_by_field_name("type")
        value = self.type_of(type_node)
        arguments = node.child_by_field_name("arguments") or node.child_by_field_name("value")
        is_constructed = type_node is None or type_node.type != "type_descriptor"
        self.visit_initializer(self.use_constructor(value, type_node or node) if is_constructed else UNKNOWN, arguments)
        self.visit_all(each for each in code_children(node) if each not in (type_node, arguments))
        return value

    def on_pointer_expression(self, node: Node) -> Expr:
        value = self.visit_field(node, "argument")
        return _pointee(value) if self.field_text(node, "operator") == "*" else derive(tags.MANY, value)

    def on_lambda_expression(self, node: Node) -> Expr:
        inner = self.scope.block()
        inner.results = []
        with self.in_scope(inner):
            for capture in field_items(node, "captures"):
                if (name := capture.child_by_field_name("left")) is not None:
                    self.bind(self.text(name), self.visit_field(capture, "right"))
            inner.names.update(self.read_parameters(node.child_by_field_name("declarator")))
            self.visit_field(node, "body")
            return (tags.FUNCTION, self.inferred_result())

    # Statements

    def on_return_statement(self, node: Node) -> None:
        self.scope.results.append(self.first_value(node))

    def on_for_range_loop(self, node: Node) -> None:
        with self.in_block():
            self.visit_field(node, "initializer")
            base = self.type_of(node.child_by_field_name("type"))
            element = derive(tags.ITEM, self.visit_field(node, "right"))
            self.bind_local(self.read_declarator(node.child_by_field_name("declarator"), base), element)
            self.visit_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.in_block():
            self.scope.names.update(self.read_parameters(node))
            self.visit_field(node, "body")

    def bind_local(self, declarator: Declarator, initial: Expr) -> None:
        if declarator.name is not None and declarator.name.type == "structured_binding_declarator":
            for position, each in enumerate(code_children(declarator.name)):
                self.bind(self.text(each), derive(tags.INDEX, initial, position))
            return
        name, value = self.text(declarator.name), initial if declarator.value is UNKNOWN else declarator.value
        # Two branches of an `#if` may each declare it.
        self.bind(name, either(self.scope.names.get(name, value), value))

    def visit_misread_arguments(self, function: Node) -> list[Expr]:
        """Return the arguments of `Cart cart(region, rate())`, which the grammar takes for a function's declaration."""
        values = []
        for each in field_items(function, "parameters"):
            value = UNKNOWN
            type_node = each.child_by_field_name("type")
            is_call = find_child(each, "abstract_function_declarator", "abstract_parenthesized_declarator")
            if type_node is not None and is_call:
                self.scan_text(each.start_byte, each.end_byte, each.start_point[0])
            elif type_node is not None and type_node.type == "type_identifier":
                value = self.visit_name(type_node)
            values.append(value if each.named_child_count == 1 else UNKNOWN)
        return values

    def scan_text(self, start: int, end: int, row: int, parameters: Container[str] = ()) -> None:
        """Find the uses in text that is not parsed, such as a macro's body, by a pattern. `parameters` are left out."""
        for line, code in enumerate(mask_comments_and_strings(self.source[start:end]).split(b"\n"), row + 1):
            for before, word, after in _WORD.findall(code):
                name, called = word.decode(), after.endswith(b"(")
                if name in parameters or name in _KEYWORDS or b"#" in before + after or (before and not called):
                    continue
                what = (tags.ATTR, UNKNOWN, name) if before else self.resolve_name(name.split("::"))
                if what[0] in (tags.ATTR, tags.NAME, tags.TYPE, tags.DEF):
                    self.facts.uses.setdefault((CALLS if called else REFERS, what), []).append(line)


def _pointee(pointer: Expr) -> Expr:
    return pointer[1] if pointer[0] == tags.MANY else derive(tags.ITEM, pointer)
