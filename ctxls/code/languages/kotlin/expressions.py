"""Kotlin's expressions, lambdas and smart casts."""

from tree_sitter import Node

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.java_like_reader import shape_of
from ctxls.code.languages.common.jvm_reader import FIELD
from ctxls.code.languages.common.reader import Reader, first_part, part, parts
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, bounded, derived, either
from ctxls.code.languages.facts import CALLS, REFERS
from ctxls.code.languages.kotlin.types import RECEIVER, KotlinTypeReader

_PASSING = frozenset({"let", "also", "use", "takeIf", "takeUnless"})  # their receiver is the lambda's `it`
_ENTERING = frozenset({"apply", "run", "with"})  # it is the lambda's `this`
_RETURNING = frozenset({"also", "apply", "takeIf", "takeUnless"})  # and they return it
_LISTING = frozenset("listOf listOfNotNull mutableListOf setOf mutableSetOf arrayOf sequenceOf emptyList".split())
_STANDARD = (OUTSIDE[0], x.MANY, x.MAP)


class KotlinValueReader(KotlinTypeReader):
    literals = ("number_literal", "float_literal", "character_literal")
    skipped = ("block_comment", "label", "file_annotation")

    on_parenthesized_expression = Reader.inner
    on_do_while_statement = Reader.block

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._called: set[int] = set()  # nodes that the grammar took for the left of a comparison

    def on_identifier(self, node: Node) -> Expr:
        name = self.name(node)
        if node.id in self._called:
            return (x.CALL, self._function(node))
        return NOTHING if name == "null" else OUTSIDE if name in ("true", "false") else self.variable(name, node)

    on_string_literal = on_multiline_string_literal = Reader.foreign

    def on_this_expression(self, node: Node) -> Expr:
        if (label := part(node, "identifier")) is None:
            return self.receiver()
        name = f"this@{self.name(label)}"
        return self.lookup(name) if self.scope.holder(name) else UNKNOWN

    def on_super_expression(self, node: Node) -> Expr:
        chosen = part(node, "user_type")
        return self.type_named(self.names(chosen)) if chosen else derived(x.SUPER, self.scope.owner)

    def on_navigation_expression(self, node: Node, verb: str = "get") -> Expr:
        target, *_, last = parts(node)
        owner, name = bounded(self.visit(target)), self.name(last)
        if name == "class":
            return UNKNOWN
        if node.id in self._called:
            return (x.CALL, self.extensible(owner, name, CALLS, last))
        if part(node, "::"):
            return self._reference((x.ATTR, owner, name), (x.ATTR, owner, FIELD + name), last)
        if chosen := self.selected(node, owner, last):
            return chosen
        if owner is not UNKNOWN:  # a getter or a setter in Java
            self.use(REFERS, (x.ATTR, owner, verb + FIELD + name), last)
        return self.extensible(owner, FIELD + name, REFERS, last)

    def on_callable_reference(self, node: Node) -> Expr:
        owner, last = part(node, "user_type"), node.children[-1]
        name, context = self.name(last), self.scope.context
        if owner is None:
            return self._reference(self.lookup(name), (x.NAME, FIELD + name, context), last)
        value = self.visit(owner)
        return (
            UNKNOWN if name == "class" else self._reference((x.ATTR, value, name), (x.ATTR, value, FIELD + name), last)
        )

    def _reference(self, function: Expr, field: Expr, at: Node) -> Expr:
        """It counts as a call, so that it stays possible when its receiver is unknown."""
        self.use(CALLS, (x.FIRST, function, field), at)
        return UNKNOWN

    # Calls

    def _function(self, node: Node) -> Expr:
        """A bare name that is called. A local hides a function only if it can be called itself."""
        name, context = self.name(node), self.scope.context
        what: Expr = (x.FIRST, (x.NAME, name, context), (x.NAME, FIELD + name, context))
        if self.scope.holder(name):
            local = self.lookup(name)
            if local[0] in (x.DEF, x.FUNCTION):
                what = local
            elif shape_of(local)[0] not in _STANDARD:
                what = either((x.NAME, name, context), UNKNOWN)
        self.use(CALLS, what, node)
        return what

    def on_call_expression(self, node: Node) -> Expr:
        trailing = part(part(node, "annotated_lambda"), "lambda_literal")
        target = parts(node)[0]
        if target.type == node.type and not part(node, "value_arguments") and not part(target, "annotated_lambda"):
            node, target = target, parts(target)[0]
        while target.type == "unary_expression" and not target.children[0].is_named:  # `!f()` is read as `(!f)()`
            target = target.children[-1]
        owner, name = None, ""
        if target.type == "navigation_expression":
            first, *_, last = parts(target)
            owner, name = bounded(self.visit(first)), self.name(last)
            if trailing and name in _PASSING | _ENTERING and not part(node, "value_arguments"):
                return self._scoped(name, owner, trailing)
            callee = self.extensible(owner, name, CALLS, last)
        elif target.type == "identifier":
            callee, name = self._function(target), self.name(target)
        else:
            callee = self.visit(target)
        types = self.type_arguments(node)
        values = [self.visit(each) for each in parts(part(node, "value_arguments"))]
        known = self._standard_result(name, types, values) if owner is None else None
        if trailing and owner is None and name in _ENTERING:
            known = self._scoped(name, values[0] if values else self.receiver(), trailing)
        elif trailing:
            result = self._lambda(trailing, derived(x.PARAMETER, callee, 0), name)
            if name in ("map", "mapNotNull", "lazy"):
                return (x.RECORD, (f"{FIELD}value", result)) if name == "lazy" else self._mapped(callee, result)
        return bounded((x.FIRST, (x.CALL, callee), known)) if known else derived(x.CALL, callee)

    def _mapped(self, callee: Expr, element: Expr) -> Expr:
        """The project's own `map` says what it returns. The standard one returns a list."""
        return (x.CALL, callee) if element is UNKNOWN else bounded((x.FIRST, (x.CALL, callee), (x.MANY, element)))

    def _standard_result(self, name: str, types: list[Expr], values: list[Expr]) -> Expr | None:
        if name in _LISTING:
            return (x.MANY, either(*(types or values or [UNKNOWN])))
        if name in ("requireNotNull", "checkNotNull") and values:
            return values[0]
        if name in ("error", "TODO"):
            return NOTHING
        return self.standard("Map" if name.lower().endswith("mapof") else name, types) if types else None

    def on_value_argument(self, node: Node) -> Expr:
        return self.visit(node.children[-1])

    def on_infix_expression(self, node: Node) -> Expr:
        left, name, *right = parts(node)
        callee = self.extensible(self.visit(left), self.name(name), CALLS, name)
        for each in right:
            self.visit(each)
        return (x.CALL, callee)

    # Lambdas

    def _scoped(self, name: str, subject: Expr, body: Node) -> Expr:
        with self.within(self.scope.block()):
            if name in _ENTERING:
                self.receive(subject, name)
            else:
                self.assign(first_part(part(body, "lambda_parameters")), subject)
                self.bind("it", self.lookup("it") if part(body, "lambda_parameters") else subject)
            result = self._statements(body)
        return subject if name in _RETURNING else result

    def _lambda(self, node: Node, callback: Expr, label: str) -> Expr:
        """What it returns."""
        listed, receiver = part(node, "lambda_parameters"), self.passed(callback, RECEIVER)
        with self.within(self.scope.block()):
            if receiver is not UNKNOWN:
                outer = self.receiver()
                self.receive(receiver, label)
                self.bind("this", (x.FIRST, (x.INSTANCE, (x.CLASS_OF, receiver)), outer))
            if listed is None:
                self.bind("it", self.passed(callback, 0))
            for position, each in enumerate(parts(listed)):
                self.assign(each, self.passed(callback, position) if position < RECEIVER else UNKNOWN)
            return self._statements(node)

    def on_lambda_literal(self, node: Node) -> Expr:
        return (x.FUNCTION, self._lambda(node, UNKNOWN, ""))

    def on_anonymous_function(self, node: Node) -> Expr:
        with self.within(self.scope.block()):
            self.parameters(part(node, "function_value_parameters"))
            self.visit(part(node, "function_body"))
        return (x.FUNCTION, self.declared(node) or UNKNOWN)

    def receive(self, value: Expr, label: str) -> None:
        """Makes `value` the implicit receiver. Only a class's instance is searched: a collection has every name."""
        self.bind("this", value)
        self.bind(f"this@{label}", value)
        if value is not UNKNOWN and shape_of(value)[0] not in _STANDARD:
            singleton = [(x.INSTANCE, value)] if value[0] == x.FIRST and value[-1][0] == x.NAME else []
            self.look_in(self.scope, (x.INSTANCE, (x.CLASS_OF, value)), *singleton)

    def _statements(self, node: Node) -> Expr:
        result = NOTHING
        for each in parts(node):
            if each.type != "lambda_parameters":
                result = self.visit(each)
        return bounded(result)

    def on_block(self, node: Node) -> Expr:
        with self.within(self.scope.block()):
            return self._statements(node)

    # Operators and flow

    def on_unary_expression(self, node: Node) -> Expr:
        return self.field(node, "argument")

    def on_binary_expression(self, node: Node) -> Expr:
        chain, left = [], node
        while left.type == node.type and left.child_count > 2:  # a long sum is a deep tree
            chain.append(left)
            left = left.children[0]
            self._note_generic_call(chain[-1], left)
        value = self.visit(left)
        for each in reversed(chain):
            right = self.field(each, "right")
            value = bounded(either(value, right)) if self.field_text(each, "operator") == "?:" else UNKNOWN
        return value

    def _note_generic_call(self, comparison: Node, left: Node) -> None:
        """`f<A>(b)` may be read as `f < A > (b)`."""
        if self.source.startswith(b"<", left.end_byte) and self.field_text(comparison, "right")[:1].isupper():
            while left.type in ("binary_expression", "unary_expression", "infix_expression"):
                left = left.children[-1]
            self._called.add(left.id)

    def on_assignment(self, node: Node) -> None:
        left = node.children[0]
        if left.type == "navigation_expression":
            self.on_navigation_expression(left, "set")
        else:
            self.visit(left)
        self.field(node, "right")

    def on_as_expression(self, node: Node) -> Expr:
        self.field(node, "left")
        return self.field(node, "right")

    def on_index_expression(self, node: Node) -> Expr:
        return derived(x.INDEX, self.inner(node), None)

    def on_return_expression(self, node: Node) -> Expr:
        for each in parts(node)[bool(node.child_by_field_name("label")) :]:
            self.visit(each)
        return NOTHING

    on_throw_expression = on_return_expression

    def on_for_statement(self, node: Node) -> None:
        with self.within(self.scope.block()):
            target = None
            for each in parts(node):
                if each.type.endswith("variable_declaration"):
                    target = each
                else:
                    self.assign(target, derived(x.ITEM, self.visit(each)))
                    target = None

    def on_catch_block(self, node: Node) -> None:
        with self.within(self.scope.block()):
            self.assign(node, UNKNOWN)
            self.visit(part(node, "block"))

    def on_if_expression(self, node: Node) -> Expr:
        test, *branches = parts(node)
        self.visit(test)
        while self.field_text(test, "operator") == "&&":
            test = test.children[0]
        values = [self._narrowed(first_part(test), test, each) for each in branches[:1]]
        return bounded(either(*values, *map(self.visit, branches[1:])))

    def on_when_expression(self, node: Node) -> Expr:
        values = []
        with self.within(self.scope.block()):
            held = part(node, "when_subject")
            named, given = part(held, "variable_declaration"), parts(held)[-1:]
            self.assign(named, either(*map(self.visit, given)))
            subject = first_part(named or held)
            for entry in parts(node):
                if entry.type == "when_entry" and (inside := parts(entry)):
                    for condition in inside[:-1]:
                        self.visit(condition)
                    test = inside[0] if len(inside) == 2 else entry
                    values.append(self._narrowed(subject if held else first_part(test), test, inside[-1]))
        return bounded(either(*values))

    def _narrowed(self, subject: Node | None, test: Node, branch: Node) -> Expr:
        """Reads a branch in which `subject is Type` holds."""
        written = part(test, "user_type") if part(test, "is") else None
        if written is None or subject is None or not self.scope.holder(self.name(subject)):
            return self.visit(branch)
        with self.within(self.scope.block()):
            cast = derived(x.INSTANCE, self.type_named(self.names(written)))
            self.bind(self.name(subject), (x.FIRST, cast, UNKNOWN))
            return self.visit(branch)
