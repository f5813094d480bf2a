"""Reads the expressions of JavaScript and TypeScript: calls, members, object literals and JSX."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comments import one_line
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.common.syntax_tree import code_children, field_items, flatten_operands
from ctxls.code.languages.ecmascript.functions import FUNCTION_NODES, EcmaScriptFunctionReader
from ctxls.code.languages.ecmascript.types import record, required_value, standard_generic
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import CALLS, IMPORTS

_TEST_FUNCTIONS = frozenset({"describe", "it", "test", "suite", "context", "specify", "bench"})
_STANDARD_CLASSES = ((tags.NAME, "Object"), (tags.NAME, "Array"), (tags.NAME, "Promise"))
_RETURN_ARGUMENT = frozenset({"freeze", "resolve", "structuredClone", "all", "assign"})


class EcmaScriptExpressionReader(EcmaScriptFunctionReader):
    literals = ("string", "number", "regex", "true", "false", "template_literal_type", "jsx_text")
    nulls = ("null", "undefined")
    skipped = ("comment", "jsx_closing_element")

    on_shorthand_property_identifier = Reader.visit_name
    on_parenthesized_expression = Reader.first_value
    on_await_expression = on_non_null_expression = on_instantiation_expression = Reader.first_value
    on_template_string = Reader.outside_value
    on_super = Reader.super_value
    on_ternary_expression = Reader.visit_ternary

    def visit_expecting(self, node: Node | None, expected: Expr) -> Expr:
        if node is not None and node.type == "object":
            return self.on_object(node, expected)
        return super().visit_expecting(node, expected)

    def on_identifier(self, node: Node) -> Expr:
        what = self.visit_name(node)
        return (tags.INSTANCE, (tags.TYPE, "Window", "")) if what[:2] == (tags.NAME, "window") else what

    def on_this(self, node: Node) -> Expr:
        return self.scope.find("this") or self.self_value(node)

    def on_member_expression(self, node: Node) -> Expr:
        owner, name = self.visit_field(node, "object"), node.child_by_field_name("property")
        return derive(tags.INSTANCE, owner) if self.text(name) == "prototype" else self.use_member(owner, name)

    def on_subscript_expression(self, node: Node) -> Expr:
        owner = self.visit_field(node, "object")
        index = node.child_by_field_name("index")
        self.visit(index)
        literal = self.text(index) if index is not None and index.type in ("string", "number") else ""
        if literal[1:-1].isidentifier():
            return derive(tags.ATTR, owner, literal[1:-1])
        return derive(tags.INDEX, owner, int(literal) if literal.isdecimal() and len(literal) < 3 else None)

    def use_callee(self, node: Node | None, kind: str = CALLS) -> Expr:
        while node is not None and node.type in ("non_null_expression", "await_expression"):
            node = node.named_child(0)
        if node is None:
            return UNKNOWN
        if node.type == "member_expression":
            owner, name = self.visit_field(node, "object"), node.child_by_field_name("property")
            if self.text(name) in ("call", "apply") and owner is not UNKNOWN and name is not None:
                self.record_use(kind, (tags.FIRST, (tags.ATTR, owner, self.text(name)), owner), name)
                return owner
            return self.use_member(owner, name, kind)
        what = self.lookup(self.text(node)) if node.type == "identifier" else self.visit(node)
        if what[0] == tags.SUPER:
            what = (tags.ATTR, what, "constructor")
        if node.type == "identifier" and what[0] in (tags.NAME, tags.DEF):
            holder = self.scope.scope_of(self.text(node))
            if holder is not None and self.text(node) in holder.declared_types:
                what = either(what, UNKNOWN)  # a variable of the type `typeof f` may hold any function like `f`
        return self.record_use(kind, what, node)

    def on_call_expression(self, node: Node) -> Expr:
        function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or arguments is None or arguments.type != "arguments":
            self.visit(arguments)
            return derive(tags.CALL, self.use_callee(function))
        argument_nodes = code_children(arguments)
        word = self.text(function) if function.type in ("identifier", "import") else ""
        if word in ("require", "import") and argument_nodes and argument_nodes[0].type == "string":
            module = self.record_use(IMPORTS, (tags.MODULE, self.text(argument_nodes[0])[1:-1]), node)
            return required_value(module) if word == "require" else module
        callee = self.use_callee(function)
        if self._define_test(node, function, argument_nodes):
            return UNKNOWN
        name = callee[1] if callee[0] == tags.NAME else callee[2] if callee[0] == tags.ATTR else ""
        is_then = name == "then" and callee[0] == tags.ATTR
        signature = (tags.FUNCTION, UNKNOWN, (tags.FUNCTION, UNKNOWN, callee[1])) if is_then else callee
        values = self._visit_arguments(argument_nodes, signature)
        known = standard_generic(name, self.type_arguments(node)) or _standard_result(callee, name, values)
        return derive(tags.CALL, callee) if known is None else (tags.FIRST, (tags.CALL, callee), known)

    def _visit_arguments(self, arguments: list[Node], callee: Expr) -> list[Expr]:
        return [self.visit_expecting(each, derive(tags.PARAMETER, callee, at)) for at, each in enumerate(arguments)]

    def _define_test(self, call: Node, function: Node, arguments: list[Node]) -> bool:
        """Define `it("does this", () => {...})` under its title, and return True. Return False for any other call."""
        if len(arguments) < 2 or arguments[0].type not in ("string", "template_string"):
            return False
        body = next((each for each in arguments if each.type in FUNCTION_NODES), None)
        word = self.text(function).partition("(")[0].removeprefix("Deno.").partition(".")[0]
        if body is None or word not in _TEST_FUNCTIONS:
            return False
        title = one_line(self.text(arguments[0])[1:-1], 80)
        with self.in_block():
            key = self.fresh_key(f"test@{title}")  # a title may read like a name, or like a shared key
            inner = self.define(call, title, "test", body=body.child_by_field_name("body"), key=key)
        inner.parent, inner.qualifier = self.scope, inner.qualifier[:-1] + " > "
        self.read_function(body, inner, None, UNKNOWN, {})
        return True

    def on_new_expression(self, node: Node) -> Expr:
        constructor = node.child_by_field_name("constructor")
        callee = self.use_callee(constructor)
        self._visit_arguments(field_items(node, "arguments"), callee)
        known = standard_generic(self.text(constructor), self.type_arguments(node) or [UNKNOWN])
        return known or derive(tags.INSTANCE, callee)

    def on_decorator(self, node: Node) -> None:
        for each in code_children(node):
            if each.type == "call_expression":
                self.visit(each)
            else:
                self.use_callee(each)

    @also_handles("satisfies_expression")
    def on_as_expression(self, node: Node) -> Expr:
        value, *rest = code_children(node)
        stated = self.visit_type(rest[0]) if rest else UNKNOWN
        found = self.visit_expecting(value, stated)
        return found if node.type == "satisfies_expression" or not rest else stated

    def on_binary_expression(self, node: Node) -> Expr:
        operator = self.field_text(node, "operator")
        if operator not in ("??", "||", "&&"):
            self.visit_all(flatten_operands(node))
            return OUTSIDE
        first, second = self.visit_field(node, "left"), self.visit_field(node, "right")
        return second if operator == "&&" else limit_size(either(first, second))

    def on_array(self, node: Node) -> Expr:
        return (tags.MANY, either(*self.visit_all(code_children(node))))

    def on_spread_element(self, node: Node) -> Expr:
        return derive(tags.ITEM, self.first_value(node))

    def on_object(self, node: Node, expected: Expr = UNKNOWN) -> Expr:
        fields, spread = [], []
        for each in code_children(node):
            name = each.child_by_field_name("key") or each.child_by_field_name("name")
            word = self.text(name or each).strip("'\"") if each.type != "spread_element" else ""
            value = each.child_by_field_name("value") or each
            field_type = derive(tags.ATTR, expected, word)
            if each.type == "spread_element":
                spread.append(self.first_value(each))
            elif name and word.isidentifier() and (value.type in FUNCTION_NODES or value is each):
                fields.append((word, self._define_object_method(value, each, word, field_type)))
            else:
                if name is not None and name.type == "computed_property_name":
                    self.visit(name)
                is_method = value.type == "method_definition"
                found = self.visit_anonymous_function(value) if is_method else self.visit_expecting(value, field_type)
                fields.append((word, limit_size(found)))
        return (tags.ALL, record(fields), *reversed(spread)) if spread else record(fields)

    def _define_object_method(self, function: Node, whole: Node, name: str, expected: Expr) -> Expr:
        outer = self.scope
        members = outer.block()
        if function.type != "arrow_function":
            members.owner = outer.literal_owner
        accessor = whole.children[0].type in ("get", "set")
        with self.in_scope(members):
            defined = self.define_function(function, whole, name, "property" if accessor else "method", expected)
        members.names.clear()  # a member is not a local name
        return defined

    @also_handles("jsx_self_closing_element")
    def on_jsx_opening_element(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        tag_name = self.text(name)
        component = self.use_callee(name) if tag_name[:1].isupper() or "." in tag_name else UNKNOWN
        for attribute in node.children_by_field_name("attribute"):
            inside = code_children(attribute)
            if len(inside) == 2 and inside[1].type == "jsx_expression":
                prop_type = derive(tags.ATTR, derive(tags.PARAMETER, component, 0), self.text(inside[0]))
                for each in code_children(inside[1]):
                    self.visit_expecting(each, prop_type)
            else:
                self.visit(attribute)


def _standard_result(callee: Expr, name: str, arguments: list[Expr]) -> Expr | None:
    """Return what the standard or React function of that name returns, for those whose result is known."""
    first = arguments[0] if arguments else UNKNOWN
    if first is UNKNOWN or first is NOTHING:
        return None
    if name == "useContext":
        return (tags.ATTR, first, "current")
    if name == "useMemo":
        return (tags.CALL, first)
    if name in ("useRef", "useState"):
        return standard_generic(name, [first])
    if callee[0] == tags.ATTR and callee[1][:2] not in _STANDARD_CLASSES:
        return None
    if name in _RETURN_ARGUMENT:
        return (tags.ALL, *arguments) if name == "assign" else first
    if name == "from" and len(arguments) == 1:
        return (tags.MANY, (tags.ITEM, first))
    if name == "values":
        return (tags.MANY, (tags.INDEX, first, None))
    if name == "entries":
        return (tags.MANY, (tags.TUPLE, OUTSIDE, (tags.INDEX, first, None)))
    return (tags.MAP, OUTSIDE, UNKNOWN) if name == "fromEntries" else None
