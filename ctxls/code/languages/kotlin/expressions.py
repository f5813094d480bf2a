"""Reads Kotlin's types, expressions, lambdas and smart casts."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.java_like_reader import STANDARD_SHAPES, standard_shape
from ctxls.code.languages.common.jvm_reader import FIELD_MARK, JvmReader
from ctxls.code.languages.common.overload_reader import Parameter, number_type
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import code_children, find_child, first_child, list_items
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import CALLS, REFERS
from ctxls.code.languages.overloads import LAMBDA

TYPE_NODES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
RECEIVER_POSITION = 3  # in a FUNCTION, the receiver of `Cart.() -> Unit` follows this many parameters

_HIDDEN_ANNOTATION = re.compile(r"@([\w.]+)")
_RECEIVER_AS_IT = frozenset({"let", "also", "use", "takeIf", "takeUnless"})  # as in `cart.let { it.pay() }`
_RECEIVER_AS_THIS = frozenset({"apply", "run", "with"})  # as in `cart.apply { pay() }`
_RETURN_RECEIVER = frozenset({"also", "apply", "takeIf", "takeUnless"})
_LIST_BUILDERS = frozenset("listOf listOfNotNull mutableListOf setOf mutableSetOf arrayOf sequenceOf emptyList".split())
_ARGUMENT_TYPES = {
    "string_literal": "String",
    "multiline_string_literal": "String",
    "character_literal": "Char",
    "lambda_literal": LAMBDA,
}


class KotlinExpressionReader(JvmReader):
    scalars = frozenset("String StringBuilder Boolean Byte Char Short Int Long Float Double Unit".split())
    literals = ("number_literal", "float_literal", "character_literal")
    argument_types = _ARGUMENT_TYPES
    skipped = ("block_comment", "label", "file_annotation")

    on_parenthesized_expression = on_function_body = Reader.first_value
    on_unary_expression = field_handler("argument")
    on_as_expression = field_handler("left", "right")
    on_do_while_statement = Reader.visit_block
    on_string_literal = on_multiline_string_literal = Reader.outside_value
    on_index_expression = Reader.visit_subscript

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._generic_calls: set[int] = set()  # the ids of each `f` in `f<A>(b)` that was parsed as a comparison

    # Types

    def plain_name(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def type_words(self, type_node: Node | None) -> list[str]:
        return [self.plain_name(each) for each in code_children(type_node, "identifier")] or [""]

    def class_named(self, type_node: Node | None) -> Expr:
        return self.type_named(self.type_words(type_node))

    def declared_type(self, node: Node | None) -> Expr | None:
        """Return a value of the type after the colon, or None if no type is written."""
        after_colon = False
        for child in node.children if node else ():
            if after_colon and child.type in TYPE_NODES:
                return self.visit(child)
            after_colon |= child.type == ":"
        return None

    def receiver_type(self, node: Node) -> Node | None:
        """Return the type before the dot, as in `fun Cart.total()`."""
        return find_child(node, *TYPE_NODES) if find_child(node, ".") else None

    def on_user_type(self, node: Node) -> Expr:
        names, arguments = self.type_words(node), self.type_arguments(node)
        return UNKNOWN if names == ["Any"] else self.use_type(names, arguments, node)

    def type_arguments(self, node: Node) -> list[Expr]:
        return self.visit_all(list_items(node, "type_arguments"))

    @also_handles("type_projection", "parenthesized_type", "non_nullable_type")
    def on_nullable_type(self, node: Node) -> Expr:
        return self.visit_child(node, *TYPE_NODES)

    def on_function_type(self, node: Node) -> Expr:
        listed = list_items(node, "function_type_parameters")
        parameters = [self.declared_type(each) or self.visit(each) for each in listed] + [NOTHING] * RECEIVER_POSITION
        receiver = self.receiver_type(node)
        result = self.visit(node.children[-1])
        return (tags.FUNCTION, result, *parameters[:RECEIVER_POSITION], self.visit(receiver) if receiver else NOTHING)

    @also_handles("type_constraint")
    def on_type_parameter(self, node: Node) -> None:
        name, bound = find_child(node, "identifier"), find_child(node, "user_type")
        self.bind_type_parameter(name)
        if bound and self.text(bound) != "Any":
            self.bind_type_parameter(name, self.class_named(bound))

    def on_annotation(self, node: Node) -> None:
        for each in code_children(node):
            if type_node := each if each.type == "user_type" else find_child(each, "user_type"):
                self.record_annotation(self.class_named(type_node), each)
                self.visit_child(each, "value_arguments")

    def on_line_comment(self, node: Node) -> None:
        """Read an annotation that `grammar_workarounds` turned into a comment for the parser."""
        if hidden := _HIDDEN_ANNOTATION.match(self.text(node)):
            self.record_annotation(self.type_named(hidden[1].split(".")), node)

    def assign(self, target: Node | None, value: Expr) -> None:
        if target is not None and target.type == "multi_variable_declaration":
            for position, each in enumerate(code_children(target)):
                self.assign(each, derive(tags.INDEX, value, position))
        elif target is not None:
            self.bind(self.plain_name(find_child(target, "identifier")), self.declared_type(target) or value)

    def bind_parameters(self, node: Node | None) -> list[Parameter]:
        """Bind the parameters as locals, and return them."""
        found: list[Parameter] = []
        is_vararg = False
        for each in code_children(node):
            if each.type in ("parameter", "class_parameter"):
                value = self.declared_type(each) or UNKNOWN
                is_vararg |= "vararg" in self.modifiers(each)
                has_default = find_child(each, "=") is not None or self.text(each.next_sibling) == "="
                found.append(Parameter(self.text(find_child(each, *TYPE_NODES)), value, has_default, is_vararg))
                self.visit_child(each, "modifiers")
                self.visit(self.initializer(each))
                self.bind(self.plain_name(find_child(each, "identifier")), (tags.MANY, value) if is_vararg else value)
            else:
                self.visit(each)
            is_vararg = each.type == "parameter_modifiers" and "vararg" in self.text(each).split()
        return found

    def modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in list_items(node, "modifiers") if each.type != "annotation"}

    def initializer(self, node: Node) -> Node | None:
        """Return the expression after `=`, if there is one."""
        value = sign.next_named_sibling if (sign := find_child(node, "=")) else None
        while value is not None and value.is_extra:
            value = value.next_named_sibling
        return value

    # Expressions

    def on_identifier(self, node: Node) -> Expr:
        name = self.plain_name(node)
        if node.id in self._generic_calls:
            return (tags.CALL, self._use_function(node))
        if name in ("null", "true", "false"):
            return NOTHING if name == "null" else OUTSIDE
        return self.use_variable(name, node)

    def on_this_expression(self, node: Node) -> Expr:
        if (label := find_child(node, "identifier")) is None:
            return self.this_value()
        return self.scope.find(f"this@{self.plain_name(label)}") or UNKNOWN

    def on_super_expression(self, node: Node) -> Expr:
        chosen = find_child(node, "user_type")
        return self.class_named(chosen) if chosen else self.super_value(node)

    def on_navigation_expression(self, node: Node, verb: str = "get") -> Expr:
        target, *_, last = code_children(node)
        owner, name = limit_size(self.visit(target)), self.plain_name(last)
        if name == "class":
            return UNKNOWN
        if node.id in self._generic_calls:
            return (tags.CALL, self.use_member_or_extension(owner, name, CALLS, last))
        if find_child(node, "::"):
            return self._use_reference((tags.ATTR, owner, name), (tags.ATTR, owner, FIELD_MARK + name), last)
        if chosen := self.use_capitalised_member(node, owner, last):
            return chosen
        if owner is not UNKNOWN:  # a getter or a setter in Java
            self.record_use(REFERS, (tags.ATTR, owner, verb + FIELD_MARK + name), last)
        return self.use_member_or_extension(owner, FIELD_MARK + name, REFERS, last)

    def on_callable_reference(self, node: Node) -> Expr:
        owner, last = find_child(node, "user_type"), node.children[-1]
        name, context = self.plain_name(last), self.scope.context
        if owner is None:
            return self._use_reference(self.lookup(name), (tags.NAME, FIELD_MARK + name, context), last)
        value = self.visit(owner)
        if name == "class":
            return UNKNOWN
        return self._use_reference((tags.ATTR, value, name), (tags.ATTR, value, FIELD_MARK + name), last)

    def _use_reference(self, function: Expr, field: Expr, at: Node) -> Expr:
        """Record `Cart::total` as a call, so that it stays a possible caller when its receiver is unknown."""
        self.record_use(CALLS, (tags.FIRST, function, field), at)
        return UNKNOWN

    # Calls

    def _use_function(self, node: Node) -> Expr:
        """Record and return a bare name that is called. A local hides a function only if it can be called itself."""
        name, context = self.plain_name(node), self.scope.context
        what: Expr = (tags.FIRST, (tags.NAME, name, context), (tags.NAME, FIELD_MARK + name, context))
        if local := self.scope.find(name):
            if local[0] in (tags.DEF, tags.FUNCTION):
                what = local
            elif standard_shape(local)[0] not in STANDARD_SHAPES:
                what = either((tags.NAME, name, context), UNKNOWN)
        return self.record_use(CALLS, what, node)

    def on_call_expression(self, node: Node) -> Expr:
        trailing = find_child(find_child(node, "annotated_lambda"), "lambda_literal")
        target = code_children(node)[0]
        only_lambda = target.type == node.type and not find_child(node, "value_arguments")
        if only_lambda and not find_child(target, "annotated_lambda"):  # `f(a) { }` is read as `(f(a)) { }`
            node, target = target, code_children(target)[0]
        while target.type == "unary_expression" and not target.children[0].is_named:  # `!f()` is read as `(!f)()`
            target = target.children[-1]
        owner, name = None, ""
        if target.type == "navigation_expression":
            first, *_, last = code_children(target)
            owner, name = limit_size(self.visit(first)), self.plain_name(last)
            if trailing and name in _RECEIVER_AS_IT | _RECEIVER_AS_THIS and not find_child(node, "value_arguments"):
                return self._visit_scope_function(name, owner, trailing)
            callee = self.use_member_or_extension(owner, name, CALLS, last)
        elif target.type == "identifier":
            callee, name = self._use_function(target), self.plain_name(target)
        else:
            callee = self.visit(target)
        chosen, values = self.visit_arguments(node, callee, has_lambda=trailing is not None)
        types = self.type_arguments(node)
        known = self._standard_result(name, types, values) if owner is None else None
        if trailing and owner is None and name in _RECEIVER_AS_THIS:
            known = self._visit_scope_function(name, values[0] if values else self.this_value(), trailing)
        elif trailing:
            result = self._visit_lambda(trailing, derive(tags.PARAMETER, callee, 0), name)
            if name == "lazy":
                return (tags.RECORD, (FIELD_MARK + "value", result))
            if name in ("map", "mapNotNull"):  # the project's own `map` wins over the standard one
                call = (tags.CALL, chosen)
                return call if result is UNKNOWN else limit_size((tags.FIRST, call, (tags.MANY, result)))
        return limit_size((tags.FIRST, (tags.CALL, chosen), known)) if known else derive(tags.CALL, chosen)

    def visit_arguments(self, call: Node, callee: Expr, *, has_lambda: bool = False) -> tuple[Expr, list[Expr]]:
        """Read the arguments of the call that was just recorded. Return the overloads they choose, and their values."""
        nodes = list_items(call, "value_arguments")
        values: list[Expr] = []

        def read() -> list[Expr]:
            values.extend(self.visit_all(nodes))
            # A named argument and a trailing lambda may skip parameters, so their positions tell nothing.
            types = [
                self.argument_value(node.children[0], value) if node.child_count == 1 else UNKNOWN
                for node, value in zip(nodes, values, strict=True)
            ]
            return [*types, UNKNOWN] if has_lambda else types

        return self.with_arguments(callee, read), values

    def literal_type(self, node: Node) -> str:
        if node.type in ("number_literal", "float_literal"):
            name = number_type(self.text(node))
            return name if name == "int" else name.capitalize()  # only a plain integer also fits other types
        if node.type == "identifier" and self.text(node) in ("true", "false"):
            return "Boolean"
        return super().literal_type(node)

    def _standard_result(self, name: str, types: list[Expr], values: list[Expr]) -> Expr | None:
        if name in _LIST_BUILDERS:
            return (tags.MANY, either(*(types or values or [UNKNOWN])))
        if name in ("requireNotNull", "checkNotNull") and values:
            return values[0]
        if name in ("error", "TODO"):
            return NOTHING
        return self.standard_generic("Map" if name.lower().endswith("mapof") else name, types) if types else None

    def on_value_argument(self, node: Node) -> Expr:
        return self.visit(node.children[-1])

    def on_infix_expression(self, node: Node) -> Expr:
        left, name, *right = code_children(node)
        callee = self.use_member_or_extension(self.visit(left), self.plain_name(name), CALLS, name)
        self.visit_all(right)
        return (tags.CALL, callee)

    # Lambdas

    def _visit_scope_function(self, name: str, subject: Expr, body: Node) -> Expr:
        """Read the lambda of `let`, `apply` or the like, called on `subject`, and return the call's value."""
        with self.in_block():
            if name in _RECEIVER_AS_THIS:
                self.set_receiver(subject, name)
            else:
                self.assign(first_child(find_child(body, "lambda_parameters")), subject)
                self.bind("it", self.lookup("it") if find_child(body, "lambda_parameters") else subject)
            result = self._visit_statements(body)
        return subject if name in _RETURN_RECEIVER else result

    def _visit_lambda(self, node: Node, callback: Expr, label: str) -> Expr:
        """Read a lambda that is passed as a function of the type `callback`, and return its result."""
        parameters, receiver = find_child(node, "lambda_parameters"), self.lambda_parameter(callback, RECEIVER_POSITION)
        with self.in_block():
            if receiver is not UNKNOWN:
                outer = self.this_value()
                self.set_receiver(receiver, label)
                self.bind("this", (tags.FIRST, (tags.INSTANCE, (tags.CLASS_OF, receiver)), outer))
            if parameters is None:
                self.bind("it", self.lambda_parameter(callback, 0))
            for position, each in enumerate(code_children(parameters)):
                value = self.lambda_parameter(callback, position) if position < RECEIVER_POSITION else UNKNOWN
                self.assign(each, value)
            return self._visit_statements(node)

    def on_lambda_literal(self, node: Node) -> Expr:
        return (tags.FUNCTION, self._visit_lambda(node, UNKNOWN, ""))

    def on_anonymous_function(self, node: Node) -> Expr:
        with self.in_block():
            self.bind_parameters(find_child(node, "function_value_parameters"))
            self.visit_child(node, "function_body")
        return (tags.FUNCTION, self.declared_type(node) or UNKNOWN)

    def set_receiver(self, value: Expr, label: str) -> None:
        """Make `value` the implicit `this`. Bare names are not looked up in a collection, which has every name."""
        self.bind("this", value)
        self.bind(f"this@{label}", value)
        if value is not UNKNOWN and standard_shape(value)[0] not in STANDARD_SHAPES:
            singleton = [(tags.INSTANCE, value)] if value[0] == tags.FIRST and value[-1][0] == tags.NAME else []
            self.look_first_in(self.scope, (tags.INSTANCE, (tags.CLASS_OF, value)), *singleton)

    def _visit_statements(self, node: Node) -> Expr:
        result = NOTHING
        for each in code_children(node):
            if each.type != "lambda_parameters":
                result = self.visit(each)
        return limit_size(result)

    def on_block(self, node: Node) -> Expr:
        with self.in_block():
            return self._visit_statements(node)

    # Operators and flow

    def on_binary_expression(self, node: Node) -> Expr:
        chain, left = [], node
        while left.type == node.type and left.child_count > 2:  # a long sum is a deep tree
            chain.append(left)
            left = left.children[0]
            self._note_generic_call(chain[-1], left)
        value = self.visit(left)
        for each in reversed(chain):
            right = self.visit_field(each, "right")
            value = limit_size(either(value, right)) if self.field_text(each, "operator") == "?:" else UNKNOWN
        return value

    def _note_generic_call(self, comparison: Node, left: Node) -> None:
        """Note a call `f<A>(b)` that the grammar read as `f < A > (b)`."""
        if self.source.startswith(b"<", left.end_byte) and self.field_text(comparison, "right")[:1].isupper():
            while left.type in ("binary_expression", "unary_expression", "infix_expression"):
                left = left.children[-1]
            self._generic_calls.add(left.id)

    def on_assignment(self, node: Node) -> None:
        left = node.children[0]
        if left.type == "navigation_expression":
            self.on_navigation_expression(left, "set")
        else:
            self.visit(left)
        self.visit_field(node, "right")

    @also_handles("throw_expression")
    def on_return_expression(self, node: Node) -> Expr:
        children = code_children(node)
        self.visit_all(children[1:] if node.child_by_field_name("label") else children)
        return NOTHING

    def on_for_statement(self, node: Node) -> None:
        with self.in_block():
            target = None
            for each in code_children(node):
                if each.type.endswith("variable_declaration"):
                    target = each
                else:
                    self.assign(target, derive(tags.ITEM, self.visit(each)))
                    target = None

    def on_catch_block(self, node: Node) -> None:
        with self.in_block():
            self.assign(node, UNKNOWN)
            self.visit_child(node, "block")

    def on_if_expression(self, node: Node) -> Expr:
        test, *branches = code_children(node)
        self.visit(test)
        while self.field_text(test, "operator") == "&&":
            test = test.children[0]
        values = [self._visit_with_smart_cast(first_child(test), test, each) for each in branches[:1]]
        return limit_size(either(*values, *map(self.visit, branches[1:])))

    def on_when_expression(self, node: Node) -> Expr:
        values = []
        with self.in_block():
            header = find_child(node, "when_subject")
            variable, expressions = find_child(header, "variable_declaration"), code_children(header)[-1:]
            self.assign(variable, either(*map(self.visit, expressions)))
            subject = first_child(variable or header)
            for entry in code_children(node, "when_entry"):
                if inside := code_children(entry):
                    self.visit_all(inside[:-1])
                    test = inside[0] if len(inside) == 2 else entry
                    tested = subject if header else first_child(test)
                    values.append(self._visit_with_smart_cast(tested, test, inside[-1]))
        return limit_size(either(*values))

    def _visit_with_smart_cast(self, subject: Node | None, test: Node, branch: Node) -> Expr:
        """Visit a branch. If its test is `subject is Type`, the subject has that type within it."""
        type_node = find_child(test, "user_type") if find_child(test, "is") else None
        if type_node is None or subject is None or not self.scope.scope_of(self.plain_name(subject)):
            return self.visit(branch)
        with self.in_block():
            cast = derive(tags.INSTANCE, self.class_named(type_node))
            self.bind(self.plain_name(subject), (tags.FIRST, cast, UNKNOWN))
            return self.visit(branch)
