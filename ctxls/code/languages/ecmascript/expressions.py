"""Reads the expressions of JavaScript and TypeScript: calls, members, object literals and JSX."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comments import one_line
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.common.syntax_tree import code_children, field_items, first_child, flatten_operands
from ctxls.code.languages.ecmascript.functions import FUNCTION_NODES, EcmaScriptFunctionReader, only_result
from ctxls.code.languages.ecmascript.types import default_export, record, required_value, standard_generic
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import CALLS, IMPORTS, REFERS

# The callback in `.then(m => m.Page)` or `.then(m => ({ default: m.Page }))`.
_PICKED_EXPORT = re.compile(r"^\(\s*\(?(\w+)\)?\s*=>\s*(?:\(\{\s*default:\s*)?\1\.([\w$]+)[\s,})]*$")
_TEST_FUNCTIONS = frozenset({"describe", "it", "test", "suite", "context", "specify", "bench"})
_AROUND_CALLEE = ("non_null_expression", "await_expression", "parenthesized_expression", "sequence_expression")
_STANDARD_CLASSES = ((tags.NAME, "Object"), (tags.NAME, "Array"), (tags.NAME, "Promise"))
_LAZY_LOADERS = frozenset({"lazy", "dynamic", "loadable", "defineAsyncComponent"})
# Compilers wrap `require` in these, which give a CommonJS module a `default`.
_INTEROP = frozenset("__importDefault __importStar __toESM _interopRequireDefault _interopRequireWildcard".split())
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

    def on_sequence_expression(self, node: Node) -> Expr:
        return self.visit_all(flatten_operands(node))[-1]

    def _imported_module(self, call: Node) -> Expr | None:
        """Return the module that a call of `require` or `import` names, if it is written out."""
        if self.field_text(call, "function") not in ("require", "import"):
            return None
        for name in field_items(call, "arguments")[:1]:
            if name.type == "string" or (name.type == "template_string" and "${" not in self.text(name)):
                return (tags.MODULE, self.text(name)[1:-1])
        return None

    def _lazy_component(self, loader: Node) -> Expr | None:
        """Return what `() => import("./Page")` loads, also when `.then` picks a named export."""
        result = only_result(loader) if loader.type in FUNCTION_NODES else None
        if result is None:
            return None
        if module := self._imported_module(result):
            return default_export(module)
        callee = result.child_by_field_name("function")
        imported = callee.child_by_field_name("object") if callee else None
        module = self._imported_module(imported) if imported else None
        picked = _PICKED_EXPORT.search(self.field_text(result, "arguments"))
        return (tags.ATTR, module, picked[2]) if module and picked else None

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
        while node is not None and node.type in _AROUND_CALLEE:
            *before, node = code_children(node) or (None,)
            self.visit_all(before)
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
        if word in ("require", "import") and (module := self._imported_module(node)):
            self.record_use(IMPORTS, module, node)
            if word == "import" and node.parent is not None and node.parent.type == "arrow_function":
                self.record_use(REFERS, (tags.ATTR, module, "default"), node)  # as a router or a loader takes it
            return required_value(module) if word == "require" else module
        if invoked := self._function_invoked(function):
            return self._invoke(invoked, argument_nodes, function.type == "member_expression")
        callee = self.use_callee(function)
        if self._define_test(node, function, argument_nodes):
            return UNKNOWN
        name = callee[1] if callee[0] == tags.NAME else callee[2] if callee[0] == tags.ATTR else ""
        is_then = name == "then" and callee[0] == tags.ATTR
        signature = (tags.FUNCTION, UNKNOWN, (tags.FUNCTION, UNKNOWN, callee[1])) if is_then else callee
        values = self._visit_arguments(argument_nodes, signature)
        generic = standard_generic(name, self.type_arguments(node)) if node.named_child_count > 2 else None
        known = generic or _standard_result(callee, name, values)
        if values and name in _INTEROP:
            default = (tags.FIRST, (tags.ATTR, values[0], "default"), values[0])
            return (tags.ALL, record([("default", default)]), values[0])
        if values and name in _LAZY_LOADERS:
            known = self._lazy_component(argument_nodes[0])
        return derive(tags.CALL, callee) if known is None else (tags.FIRST, (tags.CALL, callee), known)

    def _function_invoked(self, callee: Node) -> Node | None:
        """Return the function that is called where it is written, directly or through `.call`."""
        if not self.source.endswith((b")", b"}", b").call", b"}.call"), 0, callee.end_byte):
            return None
        inner: Node | None = callee
        if callee.type == "member_expression":
            inner = callee.child_by_field_name("object")
        if inner is not None and inner.type == "parenthesized_expression":
            inner = first_child(inner)
        return inner if inner is not None and inner.type in FUNCTION_NODES else None

    def _invoke(self, function: Node, arguments: list[Node], has_receiver: bool) -> Expr:
        """Read a function that is called at once, as a module's wrapper is, and return its result."""
        values = [
            self.visit_with_result(each) if each.type in FUNCTION_NODES else limit_size(self.visit(each))
            for each in arguments
        ]
        passed = values[1:] if has_receiver else values
        return (tags.CALL, self.visit_with_result(function, (tags.FUNCTION, UNKNOWN, *passed)))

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
        self.visit_all(each for each in arguments if each.type != "string" and each != body)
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
                fields.append((word, limit_size(self.visit_object_value(word, value, each, field_type))))
        return (tags.ALL, record(fields), *reversed(spread)) if spread else record(fields)

    def visit_object_value(self, name: str, value: Node, whole: Node, expected: Expr) -> Expr:
        """Visit the value of an object literal's member that is not a named function."""
        if value.type == "method_definition":
            return self.visit_anonymous_function(value)
        return self.visit_expecting(value, expected)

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
