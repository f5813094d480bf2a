"""Reads Rust's expressions and patterns."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child
from ctxls.code.languages.expressions import NOTHING, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import CALLS, REFERS
from ctxls.code.languages.rust.standard_library import CONTAINERS, POINTERS, SELF_RETURNING
from ctxls.code.languages.rust.types import FIELD_MARK, GENERIC_NODES, SCOPED_NODES, RustTypeReader

_JUMP_NODES = ("return_expression", "break_expression", "continue_expression")


class RustExpressionReader(RustTypeReader):
    literals = tuple(f"{kind}_literal" for kind in ("integer", "float", "string", "raw_string", "char", "boolean"))
    skipped = ("line_comment", "block_comment", "lifetime", "label", "visibility_modifier", "inner_attribute_item")

    on_identifier = Reader.visit_name
    on_unary_expression = on_unsafe_block = on_async_block = on_else_clause = Reader.first_value
    on_expression_statement = Reader.first_value
    on_while_expression = Reader.visit_block
    on_reference_expression = field_handler("value")
    on_type_cast_expression = field_handler("value", "type")

    def on_self(self, node: Node) -> Expr:
        return self.type_named("Self")

    def on_scoped_identifier(self, node: Node) -> Expr:
        return self.use_path(node, REFERS)

    def on_generic_function(self, node: Node) -> Expr:
        return self._use_callee(node, REFERS)

    def on_await_expression(self, node: Node) -> Expr:
        """An `async fn` is read as returning its result at once. A future of the project's own names its `Output`."""
        value = self.first_value(node)
        return value if len(value) == 1 else limit_size((tags.FIRST, (tags.ATTR, value, "Output"), value))

    def on_try_expression(self, node: Node) -> Expr:
        return derive(tags.ITEM, self.first_value(node))

    def on_field_expression(self, node: Node) -> Expr:
        owner, name = self.visit_field(node, "value"), node.child_by_field_name("field")
        if name is not None and name.type == "integer_literal":
            return _positional_field(owner, int(digits) if (digits := self.text(name)[:3]).isdecimal() else 0)
        what, narrowed = self.use_member(owner, name, mark=FIELD_MARK), f"self.{self.text(name)}"
        return (self.scope.find(narrowed) or what) if owner[0] == tags.SELF else what

    def on_index_expression(self, node: Node) -> Expr:
        collection = self.first_value(node)
        return collection if find_child(node, "range_expression") else derive(tags.INDEX, collection, None)

    def on_array_expression(self, node: Node) -> Expr:
        return (tags.MANY, self.first_value(node))

    def on_tuple_expression(self, node: Node) -> Expr:
        return limit_size((tags.TUPLE, *map(self.visit, code_children(node))))

    def on_struct_expression(self, node: Node) -> Expr:
        what = self.use_path(node.child_by_field_name("name") or node, CALLS)
        value = what if what[0] == tags.SELF else derive(tags.INSTANCE, what)
        for each in field_items(node, "body"):
            if name := each.child_by_field_name("field") or find_child(each, "identifier"):
                self.use_member(value, name, mark=FIELD_MARK)
            self.visit(each)
        return value

    # Calls

    def _use_callee(self, node: Node, kind: str = CALLS) -> Expr:
        if node.type in GENERIC_NODES:
            self.visit_field(node, "type_arguments")
            node = node.named_child(0) or node
        if node.type == "field_expression":
            return self.use_member(limit_size(self.visit_field(node, "value")), node.child_by_field_name("field"), kind)
        if node.type == "identifier" or node.type in SCOPED_NODES:
            return self.use_path(node, kind)
        return self.visit(node)

    def on_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.children[0]
        callee = self._use_callee(function)
        arguments = [
            self.on_closure_expression(each, derive(tags.PARAMETER, callee, at))
            if each.type == "closure_expression"
            else self.visit(each)
            for at, each in enumerate(field_items(node, "arguments"))
        ]
        first = arguments[0] if arguments else UNKNOWN
        if callee[0] == tags.SELF:
            return callee
        if function.type == "identifier" and self.text(function) in ("Some", "Ok"):
            return (tags.MANY, first)
        result = derive(tags.CALL, callee)
        if function.type in SCOPED_NODES and self.last_name(function) in ("new", "clone", "pin"):
            owner = self.last_name(function.child_by_field_name("path"))
            if owner in POINTERS or owner in CONTAINERS:
                return limit_size((tags.FIRST, result, first if owner in POINTERS else (tags.MANY, first)))
        if function.type == "field_expression" and callee[0] == tags.ATTR and callee[2] in ("clone", "by_ref"):
            return limit_size(callee[1])
        if callee[0] == tags.ATTR and callee[2] in SELF_RETURNING and callee[1] is not UNKNOWN:
            return limit_size((tags.FIRST, result, callee[1]))
        return result

    def on_closure_expression(self, node: Node, expected: Expr = UNKNOWN) -> Expr:
        with self.in_block():
            for at, each in enumerate(field_items(node, "parameters")):
                if each.type == "parameter":
                    self.bind_pattern(each.child_by_field_name("pattern"), self.visit_field(each, "type"))
                else:
                    self.bind_pattern(each, derive(tags.PARAMETER, expected, at))
            declared, value = self.visit_field(node, "return_type"), self.visit_field(node, "body")
        return (tags.FUNCTION, value if declared is UNKNOWN else declared)

    # Flow of control

    def on_block(self, node: Node) -> Expr:
        """Read the block's items first, as they are visible from its start."""
        statements = sorted(code_children(node), key=lambda each: not each.type.endswith(("_item", "use_declaration")))
        value = UNKNOWN
        with self.in_block():
            for each in statements:
                value = self.visit(each)
        last = statements[-1] if statements else node
        return NOTHING if last.type in _JUMP_NODES or find_child(last, *_JUMP_NODES) else value

    @also_handles("let_condition")
    def on_let_declaration(self, node: Node) -> None:
        value, declared = self.visit_field(node, "value"), self.visit_field(node, "type")
        self.visit_field(node, "alternative")
        open_ended = self.field_text(node, "type").endswith("<_>")
        self.bind_pattern(node.child_by_field_name("pattern"), value if declared is UNKNOWN or open_ended else declared)

    def on_if_expression(self, node: Node) -> Expr:
        with self.in_block():
            self.visit_field(node, "condition")
            value = self.visit_field(node, "consequence")
        return limit_size(either(value, self.visit_field(node, "alternative")))

    def on_for_expression(self, node: Node) -> None:
        element = derive(tags.ITEM, self.visit_field(node, "value"))
        with self.in_block():
            self.bind_pattern(node.child_by_field_name("pattern"), element)
            self.visit_field(node, "body")

    def on_match_expression(self, node: Node) -> Expr:
        subject = limit_size(self.visit_field(node, "value"))
        values = []
        for arm in field_items(node, "body"):
            with self.in_block():
                if matched := arm.child_by_field_name("pattern"):
                    self.bind_pattern(matched.child(0), subject)
                    self.visit_field(matched, "condition")
                value = self.visit_field(arm, "value")
            if not find_child(arm, *_JUMP_NODES):
                values.append(value)
        return limit_size(either(*values))

    def bind_pattern(self, node: Node | None, value: Expr) -> None:
        """Bind the names in a pattern. One that starts with a capital is a constant or a variant, and is not bound."""
        if node is None:
            return
        if node.type == "identifier" and not self.text(node)[:1].isupper():
            if self.scope.in_function:
                self.bind(self.text(node), value)
        elif node.type in ("tuple_struct_pattern", "struct_pattern"):
            self._destructure(node, value)
        elif node.type == "tuple_pattern":
            exact = find_child(node, "remaining_field_pattern") is None
            for at, each in enumerate(_elements(node)):
                self.bind_pattern(each, derive(tags.INDEX, value, at) if exact else UNKNOWN)
        elif node.type.endswith("_pattern"):
            for each in code_children(node):
                self.bind_pattern(each, derive(tags.ITEM, value) if node.type == "slice_pattern" else value)
        else:
            self.visit(node)

    def _destructure(self, node: Node, value: Expr) -> None:
        path, *inside = _elements(node)
        name = self.last_name(path)
        if name in ("Some", "Ok", "Err"):
            for each in inside:
                self.bind_pattern(each, UNKNOWN if name == "Err" else derive(tags.ITEM, value))
            return
        shape = self.use_path(path, REFERS)
        exact = find_child(node, "remaining_field_pattern") is None
        for at, each in enumerate(inside):
            if each.type != "field_pattern":
                self.bind_pattern(each, derive(tags.ATTR, shape, f"{FIELD_MARK}{at}") if exact else UNKNOWN)
                continue
            field = self.use_member(shape, each.child_by_field_name("name"), mark=FIELD_MARK)
            if inner := each.child_by_field_name("pattern"):
                self.bind_pattern(inner, field)
            elif self.scope.in_function:
                self.bind(self.field_text(each, "name"), field)


def _elements(pattern: Node) -> list[Node]:
    return [each for each in pattern.children if each.type == "_" or (each.is_named and not each.is_extra)]


def _positional_field(owner: Expr, position: int) -> Expr:
    """Return `owner.0` or the like, where the owner is a tuple or a tuple struct."""
    if owner is UNKNOWN:
        return owner
    return limit_size((tags.FIRST, (tags.ATTR, owner, f"{FIELD_MARK}{position}"), (tags.INDEX, owner, position)))
