"""Reads Swift's types, expressions and flow of control, and the names that its conditions and patterns bind."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child, list_items
from ctxls.code.languages.common.type_extensions import TypeExtensionReader
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import ANNOTATES, CALLS, REFERS
from ctxls.code.languages.swift.standard_library import SEQUENCES, VALUE_TYPES, label_key, overload_key, property_key

_TYPE_PARAMETER = "<>"  # goes before a type parameter's local name, whose value meets its constraints
# The grammar binds these tighter than a call, so that it reads `a + b.c()` as `(a + b.c)()`.
_OPERATIONS = frozenset(
    f"{kind}_expression"
    for kind in "additive multiplicative comparison equality conjunction disjunction infix range open_start_range "
    "nil_coalescing prefix try await ternary".split()
) | {"bitwise_operation"}


def types_in(node: Node | None) -> list[Node]:
    return [each for each in code_children(node) if each.type.endswith("_type") or each.type == "metatype"]


def payload_name(case: str) -> str:
    """Return the name of the enumeration's member that stands for the TUPLE of a case's associated values."""
    return f"<{case}>"


class SwiftExpressionReader(TypeExtensionReader):
    """Visiting a type gives a value of that type. An optional is read as what it wraps."""

    family = "/swift"
    literals = ("integer_literal", "real_literal", "hex_literal", "boolean_literal")
    nulls = ("nil_literal",)
    skipped = ("comment", "multiline_comment", "value_argument_label", "directive", "availability_condition")

    _label = ""  # the first argument's label, while a call's callee is being read

    on_metatype = on_postfix_expression = on_directly_assignable_expression = Reader.first_value
    on_line_string_literal = on_multi_line_string_literal = Reader.outside_value
    on_try_expression = on_await_expression = field_handler("expr")
    on_self_expression = Reader.self_value
    on_super_expression = Reader.super_value
    on_value_argument = field_handler("value")
    on_statements = Reader.visit_block

    # Types

    def type_in(self, node: Node | None) -> Expr:
        """Return a value of the last type that is written directly in `node`."""
        types = types_in(node)
        return limit_size(self.visit(types[-1])) if types else UNKNOWN

    on_type_annotation = on_optional_type = on_existential_type = on_opaque_type = on_tuple_type_item = type_in

    def use_type_name(self, node: Node, kind: str) -> Expr:
        """Record a use of a type's dotted name, and return the type, rather than a value of it."""
        names = [each for each in code_children(node) if each.type == "type_identifier" and self.text(each) != "Type"]
        if not names:
            return UNKNOWN
        first, *rest = names
        what = self.record_use(ANNOTATES if rest else kind, self.lookup(self.text(first), tags.TYPE), first)
        for name in rest:
            what = self.use_member(what, name, kind if name == rest[-1] else ANNOTATES)
        return what

    def type_parameter(self, name: str) -> Expr | None:
        if name == "Self":
            return derive(tags.SELF, self.scope.owner)
        return self.scope.find(_TYPE_PARAMETER + name)

    def on_user_type(self, node: Node, kind: str = ANNOTATES) -> Expr:
        arguments = self.visit_all(types_in(find_child(node, "type_arguments")))
        name = self.text(node).partition("<")[0].removesuffix(".Type")
        if (bound := self.type_parameter(name.partition(".")[0])) is not None:
            return UNKNOWN if "." in name else bound
        if name in VALUE_TYPES and kind != CALLS:
            return OUTSIDE
        value = derive(tags.INSTANCE, self.use_type_name(node, kind))
        if arguments and name in SEQUENCES:
            return (tags.FIRST, value, (tags.MANY, arguments[0]))
        if arguments and name in ("Dictionary", "Optional"):
            return (tags.FIRST, value, arguments[0] if name == "Optional" else (tags.MAP, arguments[0], arguments[-1]))
        return value

    def on_array_type(self, node: Node) -> Expr:
        return (tags.MANY, self.type_in(node))

    def on_dictionary_type(self, node: Node) -> Expr:
        values = self.visit_all(types_in(node)) or [UNKNOWN]
        return (tags.MAP, values[0], values[-1])

    def on_tuple_type(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        labels = [self.text(find_child(each, "simple_identifier")) for each in code_children(node)]
        if len(values) == 1:
            return values[0]
        if values and all(labels):
            return (tags.RECORD, *zip(map(property_key, labels), values, strict=True))
        return (tags.TUPLE, *values)

    def on_function_type(self, node: Node) -> Expr:
        return (tags.FUNCTION, self.type_in(node), *map(self.visit, field_items(node, "params")))

    def on_protocol_composition_type(self, node: Node) -> Expr:
        return (tags.ALL, *map(self.visit, types_in(node)))

    def bind_type_parameters(self, node: Node) -> None:
        for each in list_items(node, "type_parameters"):
            name = _TYPE_PARAMETER + self.text(find_child(each, "type_identifier"))
            self.bind(name, UNKNOWN)
            self.bind(name, self.type_in(each))
        for constraint in list_items(node, "type_constraints"):
            for each in code_children(constraint):
                name, bound = self.field_text(each, "constrained_type"), self.type_in(each)
                known = self.type_parameter(name) or UNKNOWN
                if name != "Self":
                    self.bind(_TYPE_PARAMETER + name, bound if known is UNKNOWN else (tags.ALL, known, bound))

    # Expressions

    def on_as_expression(self, node: Node) -> Expr:
        self.visit_field(node, "expr")
        return self.type_in(node)

    def on_nil_coalescing_expression(self, node: Node) -> Expr:
        value, other = self.visit_field(node, "value"), self.visit_field(node, "if_nil")
        return other if value is UNKNOWN else value

    def on_ternary_expression(self, node: Node) -> Expr:
        self.visit_field(node, "condition")
        return self.either_field(node, "if_true", "if_false")

    def on_tuple_expression(self, node: Node) -> Expr:
        values = [self.visit(each) for each in node.children_by_field_name("value") if each.is_named]
        return values[0] if len(values) == 1 else limit_size((tags.TUPLE, *values))

    def on_array_literal(self, node: Node) -> Expr:
        return (tags.MANY, limit_size(self.element_value(code_children(node))))

    def on_dictionary_literal(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        return (tags.MAP, UNKNOWN, limit_size(either(*values[1::2])) if values else UNKNOWN)

    # Names. A call prefers a function, and any other use a property, but each falls back on the other.

    def _use_function_or_property(self, function: Expr, variable: Expr, kind: str, at: Node) -> Expr:
        if function == variable or kind != CALLS:
            self.record_use(kind, function if function == variable else (tags.FIRST, variable, function), at)
            return variable
        name = self.text(at)
        by_name = (tags.ATTR, UNKNOWN, name)  # names the possible callee, in case no option is found
        by_label = _with_name(function, label_key(name, self._label))
        self.record_use(kind, (tags.FIRST, by_name, by_label, function, variable), at)
        return function if name == "init" else _with_name(function, overload_key(name, self._label))

    def on_simple_identifier(self, node: Node, kind: str = REFERS) -> Expr:
        name = self.text(node)
        if (bound := self.type_parameter(name)) is not None:
            return bound
        found = self.lookup(name)
        if not self.scope.scope_of(name):
            variable = (tags.NAME, property_key(name), found[2])
            return UNKNOWN if name[:1] == "$" else self._use_function_or_property(found, variable, kind, node)
        if found[0] == tags.DEF or kind == CALLS:
            self.record_use(kind, found, node)
        return found

    def select_member(self, owner: Expr, name: Node | None, kind: str) -> Expr:
        word, owner = self.text(name), limit_size(owner)
        if name is None or word == "self":
            return owner
        if word.isdecimal():
            return derive(tags.INDEX, owner, int(word[:3]))
        if len(owner) == 1:
            return self.use_member(owner, name, kind) if kind == CALLS else UNKNOWN
        variable = (tags.ATTR, owner, property_key(word))
        return self._use_function_or_property((tags.ATTR, owner, word), variable, kind, name)

    def on_navigation_expression(self, node: Node, kind: str = REFERS) -> Expr:
        suffix = node.child_by_field_name("suffix")
        owner = self._visit_operand(node.named_child(0), REFERS)
        return self.select_member(owner, suffix.child_by_field_name("suffix") if suffix else None, kind)

    def on_prefix_expression(self, node: Node) -> Expr:
        return self._visit_operand(node, REFERS)

    def _visit_operand(self, node: Node | None, kind: str, expected: Expr = UNKNOWN) -> Expr:
        """Visit an operation, and return its last operand, to which the call or the member really applies."""
        while node is not None and node.type in _OPERATIONS and (operands := code_children(node)):
            *others, last = operands
            if node.children[0].type == "." and last.type == "simple_identifier":
                return self.select_member(expected, last, kind)
            self.visit_all(others)
            node = last
        if node is not None and node.type == "navigation_expression":
            return self.on_navigation_expression(node, kind)
        if node is not None and node.type == "simple_identifier":
            return self.on_simple_identifier(node, kind)
        return self.visit(node)

    def visit_expecting(self, node: Node | None, expected: Expr) -> Expr:
        """Visit an expression whose type is known, so that it may start with a dot: `let size: Size = .large`."""
        if node is not None and node.type == "call_expression":
            return self.on_call_expression(node, expected)
        if node is not None and node.type == "prefix_expression":
            return self._visit_operand(node, REFERS, expected)
        return self.visit(node)

    # Calls

    def on_call_expression(self, node: Node, expected: Expr = UNKNOWN) -> Expr:
        function, suffix = node.named_child(0), find_child(node, "call_suffix")
        if suffix is not None and self.source[suffix.start_byte : suffix.start_byte + 1] == b"[":
            owner = limit_size(self._visit_operand(function, REFERS))
            self.visit_children(suffix)
            if len(owner) > 1:
                self.record_use(CALLS, (tags.FIRST, UNKNOWN, (tags.ATTR, owner, "subscript")), suffix)
            return limit_size(derive(tags.INDEX, owner, None))
        if function is not None and function.type in ("array_literal", "dictionary_literal"):  # `[T]()`
            self.visit(suffix)
            empty = self.visit(function)
            return (*empty[:-1], derive(tags.CALL, empty[-1]))
        if function is not None and function.type == "simple_identifier" and self.text(function) == "defer":
            return self.visit(suffix)
        first = first_child(find_child(suffix, "value_arguments"))
        outer, self._label = self._label, self.field_text(first, "name") if first else ""
        callee = self._visit_operand(function, CALLS, expected)
        self._label = outer
        if callee[0] == tags.SELF:
            self.record_use(CALLS, (tags.ATTR, callee, "init"), node)
        self._visit_arguments(suffix, callee)
        if callee[0] == tags.SELF or (callee[0] == tags.ATTR and callee[2] == "init"):
            constructed = callee if callee[0] == tags.SELF else callee[1]
            return limit_size((tags.FIRST, derive(tags.CALL, constructed), constructed))
        return limit_size(derive(tags.CALL, callee))

    def on_constructor_expression(self, node: Node) -> Expr:
        self.visit_child(node, "constructor_suffix")
        type_node = node.child_by_field_name("constructed_type")
        if type_node and type_node.type == "user_type":
            return self.on_user_type(type_node, CALLS)
        return self.visit(type_node)

    def _visit_arguments(self, suffix: Node | None, callee: Expr) -> None:
        """Visit a call's arguments. Only the last parameter's type is known, as a closure usually goes there."""
        arguments = [each.child_by_field_name("value") for each in list_items(suffix, "value_arguments")]
        arguments += code_children(suffix, "lambda_literal")
        self.visit_all(arguments[:-1])
        if arguments and arguments[-1] is not None and arguments[-1].type == "lambda_literal":
            self.on_lambda_literal(arguments[-1], derive(tags.PARAMETER, callee, 0))
        elif arguments:
            self.visit(arguments[-1])

    def on_lambda_literal(self, node: Node, expected: Expr = UNKNOWN) -> Expr:
        head = node.child_by_field_name("type")
        with self.in_block():
            for captured in field_items(node, "captures"):
                if value := captured.child_by_field_name("value"):
                    self.bind(self.field_text(captured, "name"), self.visit(value))
            if head is None:  # the parameters are `$0`, `$1` and so on
                for at in range(3):
                    self.bind(f"${at}", derive(tags.PARAMETER, expected, at))
            for at, each in enumerate(list_items(head, "lambda_function_type_parameters")):
                declared = self.type_in(each)
                parameter = derive(tags.PARAMETER, expected, at) if declared is UNKNOWN else declared
                self.bind(self.field_text(each, "name"), parameter)
            result = self.scope.return_type = self.type_in(head)
            self.visit_child(node, "statements")
        return (tags.FUNCTION, result)

    def on_attribute(self, node: Node) -> None:
        """Record a property wrapper, a result builder or a global actor: each is a type that the project may define."""
        name, *arguments = code_children(node) or [node]
        if self.text(name)[:1].isupper():
            self.use_type_name(name, CALLS)
            for each in arguments:
                if each.next_sibling is None or each.next_sibling.type != ":":
                    self.visit(each)

    # Flow of control

    def on_control_transfer_statement(self, node: Node) -> None:
        returns = node.children[0].type == "return"
        for each in code_children(node):
            self.visit_expecting(each, self.scope.return_type if returns else UNKNOWN)

    def on_assignment(self, node: Node) -> None:
        self.visit_expecting(node.child_by_field_name("result"), self.visit_field(node, "target"))

    @also_handles("while_statement")
    def on_if_statement(self, node: Node) -> None:
        with self.in_block():
            rest = self._visit_conditions(node)
            otherwise = next((at for at, each in enumerate(rest) if each.type == "else"), len(rest))
            self.visit_all(rest[:otherwise])
        self.visit_all(rest[otherwise:])

    def on_guard_statement(self, node: Node) -> None:
        self.visit_child(node, "statements")
        self._visit_conditions(node)

    def _visit_conditions(self, node: Node) -> list[Node]:
        """Read a statement's conditions, which the grammar does not group, and return the named nodes after them."""
        children = [each for each in node.children[1:] if not each.is_extra]
        clause: list[Node] = []
        depth = 0
        for at, each in enumerate(children):
            if each.type in ("(", ")"):
                depth += 1 if each.type == "(" else -1
            if each.type in ("{", "else") or (each.type == "," and not depth):
                self._visit_condition(clause)
                clause = []
                if each.type != ",":
                    return [rest for rest in children[at:] if rest.is_named]
            else:
                clause.append(each)
        self._visit_condition(clause)
        return []

    def _visit_condition(self, clause: list[Node]) -> None:
        if not clause or clause[0].type not in ("case", "value_binding_pattern"):
            self.visit_all(clause)
            return
        equals = next((at for at, each in enumerate(clause) if each.type == "="), len(clause))
        values = [self.visit(each) for each in clause[equals + 1 :] if each.is_named]
        pattern = [each for each in clause[:equals] if each.type not in ("case", "type_annotation")]
        if not values and pattern[1:] and pattern[1].type == "simple_identifier":  # `if let name {`
            values = [self.visit(pattern[1])]
        values += (self.visit(each) for each in clause[:equals] if each.type == "type_annotation")
        self.bind_pattern(pattern, limit_size(values[-1]) if values else UNKNOWN)

    def on_for_statement(self, node: Node) -> None:
        item, collection = node.child_by_field_name("item"), node.child_by_field_name("collection")
        element = limit_size(derive(tags.ITEM, self.visit(collection)))
        with self.in_block():
            self.bind_pattern([item] if item else [], element, binding=True)
            self.visit_all(each for each in code_children(node) if each not in (item, collection))

    def on_switch_statement(self, node: Node) -> None:
        subject = limit_size(self.visit_field(node, "expr"))
        for entry in code_children(node)[1:]:
            with self.in_block():
                for each in code_children(entry):
                    if each.type == "switch_pattern":
                        self.bind_pattern(each.children, subject)
                    else:
                        self.visit(each)

    def on_catch_block(self, node: Node) -> None:
        with self.in_block():
            self.bind("error", UNKNOWN)
            self.visit_children(node)

    def on_pattern(self, node: Node) -> None:
        self.bind_pattern(node.children, UNKNOWN)

    def bind_pattern(self, pieces: list[Node], value: Expr, *, binding: bool = False) -> None:
        """Read the pieces of a pattern that is matched with `value`. With `binding`, a bare name is a new local."""
        kinds = [each.type for each in pieces]
        binding = binding or "value_binding_pattern" in kinds
        if "as" in kinds and pieces[-1].parent is not None and (cast := types_in(pieces[-1].parent)):
            value, pieces = self.visit(cast[-1]), pieces[: kinds.index("as")]
        position = 0
        for at, each in enumerate(pieces):
            if each.type == "simple_identifier" and at and kinds[at - 1] == ".":
                self.select_member(value, each, REFERS)
                case = self.text(each)
                value = (tags.TUPLE, value) if case == "some" else derive(tags.ATTR, value, payload_name(case))
            elif each.type == "simple_identifier" and kinds[at + 1 : at + 2] == [":"]:
                continue
            elif each.type == "simple_identifier" and binding:
                if self.scope.in_function:
                    self.bind(self.text(each), value)
            elif each.type == "pattern":
                inner = derive(tags.INDEX, value, position) if "(" in kinds else value
                self.bind_pattern(each.children, inner, binding=binding)
                position += 1
            elif each.is_named:
                self.visit(each)


def _with_name(what: Expr, name: str) -> Expr:
    return (tags.ATTR, what[1], name) if what[0] == tags.ATTR else (tags.NAME, name, what[2])
