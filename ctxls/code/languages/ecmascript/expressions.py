"""Expressions: calls, members, object literals and JSX."""

from tree_sitter import Node

from ctxls.code.languages.common.doc_comments import one_line
from ctxls.code.languages.common.reader import Reader, parts
from ctxls.code.languages.ecmascript.functions import FUNCTION_VALUES, EcmaScriptFunctionReader
from ctxls.code.languages.ecmascript.types import record, standard_generic
from ctxls.code.languages.expressions import (
    ALL,
    ATTR,
    CALL,
    DEF,
    FIRST,
    FUNCTION,
    INDEX,
    INSTANCE,
    ITEM,
    MANY,
    MAP,
    MODULE,
    NAME,
    NOTHING,
    OUTSIDE,
    PARAMETER,
    SELF,
    SUPER,
    TUPLE,
    TYPE,
    UNKNOWN,
    Expr,
    bounded,
    derived,
    either,
)
from ctxls.code.languages.facts import CALLS, IMPORTS

_TESTS = frozenset({"describe", "it", "test", "suite", "context", "specify", "bench"})
_PASSING_ON = frozenset({"freeze", "resolve", "structuredClone", "all", "assign"})


class EcmaScriptValueReader(EcmaScriptFunctionReader):
    literals = ("string", "number", "regex", "true", "false", "template_literal_type", "jsx_text")
    nulls = ("null", "undefined")
    skipped = ("comment", "jsx_closing_element")

    on_shorthand_property_identifier = Reader.mention
    on_parenthesized_expression = Reader.inner
    on_await_expression = on_non_null_expression = on_instantiation_expression = Reader.inner

    def value(self, node: Node | None, expected: Expr) -> Expr:
        if node is not None and node.type == "object":
            return self.on_object(node, expected)
        return super().value(node, expected)

    def on_identifier(self, node: Node) -> Expr:
        what = self.mention(node)
        return (INSTANCE, (TYPE, "Window", "")) if what[:2] == (NAME, "window") else what

    on_template_string = Reader.foreign

    def on_this(self, node: Node) -> Expr:
        holder = self.scope.holder("this")
        return holder.names["this"] if holder else derived(SELF, self.scope.owner)

    def on_super(self, node: Node) -> Expr:
        return derived(SUPER, self.scope.owner)

    def on_member_expression(self, node: Node) -> Expr:
        owner, name = self.field(node, "object"), node.child_by_field_name("property")
        return derived(INSTANCE, owner) if self.text(name) == "prototype" else self.member(owner, name)

    def on_subscript_expression(self, node: Node) -> Expr:
        owner = self.field(node, "object")
        index = node.child_by_field_name("index")
        self.visit(index)
        written = self.text(index) if index is not None and index.type in ("string", "number") else ""
        if written[1:-1].isidentifier():
            return derived(ATTR, owner, written[1:-1])
        return derived(INDEX, owner, int(written) if written.isdecimal() and len(written) < 3 else None)

    def callee(self, node: Node | None, kind: str = CALLS) -> Expr:
        while node is not None and node.type in ("non_null_expression", "await_expression"):
            node = node.named_child(0)
        if node is None:
            return UNKNOWN
        if node.type == "member_expression":
            owner, name = self.field(node, "object"), node.child_by_field_name("property")
            if self.text(name) in ("call", "apply") and owner is not UNKNOWN and name is not None:
                self.use(kind, (FIRST, (ATTR, owner, self.text(name)), owner), name)
                return owner
            return self.member(owner, name, kind)
        what = self.lookup(self.text(node)) if node.type == "identifier" else self.visit(node)
        if what[0] == SUPER:
            what = (ATTR, what, "constructor")
        holder = self.scope.holder(self.text(node)) if node.type == "identifier" and what[0] in (NAME, DEF) else None
        if holder is not None and self.text(node) in holder.declared:
            what = either(what, UNKNOWN)  # `typeof f` admits any function like it
        self.use(kind, what, node)
        return what

    def on_call_expression(self, node: Node) -> Expr:
        function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or arguments is None or arguments.type != "arguments":
            self.visit(arguments)
            return derived(CALL, self.callee(function))
        given = parts(arguments)
        word = self.text(function) if function.type in ("identifier", "import") else ""
        if word in ("require", "import") and given and given[0].type == "string":
            module = (MODULE, self.text(given[0])[1:-1])
            self.use(IMPORTS, module, node)
            return (FIRST, (ATTR, module, "="), module) if word == "require" else module
        callee = self.callee(function)
        if self._test(node, function, given):
            return UNKNOWN
        name = callee[1] if callee[0] == NAME else callee[2] if callee[0] == ATTR else ""
        promised = name == "then" and callee[0] == ATTR
        signature = (FUNCTION, UNKNOWN, (FUNCTION, UNKNOWN, callee[1])) if promised else callee
        values = [self.value(each, derived(PARAMETER, signature, at)) for at, each in enumerate(given)]
        known = standard_generic(name, self.type_arguments(node)) or _standard_result(callee, name, values)
        return derived(CALL, callee) if known is None else (FIRST, (CALL, callee), known)

    def _test(self, call: Node, function: Node, given: list[Node]) -> bool:
        """`it("does this", () => {...})` is a definition, named by its title."""
        if len(given) < 2 or given[0].type not in ("string", "template_string"):
            return False
        body = next((each for each in given if each.type in FUNCTION_VALUES), None)
        word = self.text(function).partition("(")[0].removeprefix("Deno.").partition(".")[0]
        if body is None or word not in _TESTS:
            return False
        title = one_line(self.text(given[0])[1:-1], 80)
        with self.within(self.scope.block()):
            key = self.fresh_key(f"test@{title}")  # a title may read like a name, or like a shared key
            inner = self.define(call, title, "test", body=body.child_by_field_name("body"), key=key)
        inner.parent, inner.qualifier = self.scope, inner.qualifier[:-1] + " > "
        self.function(body, inner, None, UNKNOWN)
        return True

    def on_new_expression(self, node: Node) -> Expr:
        constructor = node.child_by_field_name("constructor")
        made = self.callee(constructor)
        for at, each in enumerate(parts(node.child_by_field_name("arguments"))):
            self.value(each, derived(PARAMETER, made, at))
        known = standard_generic(self.text(constructor), self.type_arguments(node) or [UNKNOWN])
        return known or derived(INSTANCE, made)

    def on_decorator(self, node: Node) -> None:
        for each in parts(node):
            self.visit(each) if each.type == "call_expression" else self.callee(each)

    def on_as_expression(self, node: Node) -> Expr:
        value, *rest = parts(node)
        stated = self.type(rest[0]) if rest else UNKNOWN
        found = self.value(value, stated)
        return found if node.type == "satisfies_expression" or not rest else stated

    on_satisfies_expression = on_as_expression

    on_ternary_expression = Reader.ternary

    def on_binary_expression(self, node: Node) -> Expr:
        operator = self.field_text(node, "operator")
        if operator not in ("??", "||", "&&"):
            chain = []
            while node.type == "binary_expression" and (left := node.child_by_field_name("left")):
                chain.append(node.child_by_field_name("right"))
                node = left
            for operand in (node, *reversed(chain)):
                self.visit(operand)
            return OUTSIDE
        first, second = self.field(node, "left"), self.field(node, "right")
        return second if operator == "&&" else bounded(either(first, second))

    def on_array(self, node: Node) -> Expr:
        values = [self.visit(each) for each in parts(node)]
        return (MANY, either(*values))

    def on_spread_element(self, node: Node) -> Expr:
        return derived(ITEM, self.inner(node))

    def on_object(self, node: Node, expected: Expr = UNKNOWN) -> Expr:
        fields, spread = [], []
        for each in parts(node):
            name = each.child_by_field_name("key") or each.child_by_field_name("name")
            word = self.text(name or each).strip("'\"") if each.type != "spread_element" else ""
            given = each.child_by_field_name("value") or each
            wanted = derived(ATTR, expected, word)
            if each.type == "spread_element":
                spread.append(self.inner(each))
            elif name and word.isidentifier() and (given.type in FUNCTION_VALUES or given is each):
                fields.append((word, self._method(given, each, word, wanted)))
            else:
                if name is not None and name.type == "computed_property_name":
                    self.visit(name)
                found = self.anonymous(given) if given.type == "method_definition" else self.value(given, wanted)
                fields.append((word, bounded(found)))
        return (ALL, record(fields), *reversed(spread)) if spread else record(fields)

    def _method(self, function: Node, whole: Node, name: str, expected: Expr) -> Expr:
        outer = self.scope
        members = outer.block()
        if function.type != "arrow_function":
            members.owner = outer.literal
        accessor = whole.children[0].type in ("get", "set")
        with self.within(members):
            defined = self.named(function, whole, name, "property" if accessor else "method", expected)
        members.names.clear()  # a member is no local name
        return defined

    def on_jsx_opening_element(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        written = self.text(name)
        component = self.callee(name) if written[:1].isupper() or "." in written else UNKNOWN
        for attribute in node.children_by_field_name("attribute"):
            inside = parts(attribute)
            if len(inside) == 2 and inside[1].type == "jsx_expression":
                wanted = derived(ATTR, derived(PARAMETER, component, 0), self.text(inside[0]))
                for each in parts(inside[1]):
                    self.value(each, wanted)
            else:
                self.visit(attribute)

    on_jsx_self_closing_element = on_jsx_opening_element


def _standard_result(callee: Expr, name: str, arguments: list[Expr]) -> Expr | None:
    """What the standard function of that name returns, for those that pass their argument on."""
    first = arguments[0] if arguments else UNKNOWN
    if first is UNKNOWN or first is NOTHING:
        return None
    if name == "useContext":
        return (ATTR, first, "current")
    if name == "useMemo":
        return (CALL, first)
    if name in ("useRef", "useState"):
        return standard_generic(name, [first])
    if callee[0] == ATTR and callee[1][:2] not in ((NAME, "Object"), (NAME, "Array"), (NAME, "Promise")):
        return None
    if name in _PASSING_ON:
        return (ALL, *arguments) if name == "assign" else first
    if name == "from" and len(arguments) == 1:
        return (MANY, (ITEM, first))
    if name == "values":
        return (MANY, (INDEX, first, None))
    if name == "entries":
        return (MANY, (TUPLE, OUTSIDE, (INDEX, first, None)))
    return (MAP, OUTSIDE, UNKNOWN) if name == "fromEntries" else None
