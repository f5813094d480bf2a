"""Reads Python's expressions and assignments, and what branches, loops and `with` do to the values of local names."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader, also_handles, field_handler
from ctxls.code.languages.common.syntax_tree import code_children, field_items
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import ANNOTATES, CALLS, SLOT
from ctxls.code.languages.python.type_annotations import AnnotationEvaluator

_SEQUENCE_NODES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_COLLECTION_BUILDERS = frozenset({"list", "set", "tuple", "frozenset", "sorted", "reversed", "iter"})
_STANDARD_MODULES = frozenset((tags.NAME, name) for name in ("copy", "dataclasses", "typing", "t"))
_LONGEST_TUPLE = 6
_JUMP_NODES = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})


class PythonExpressionReader(Reader):
    literals = ("integer", "float", "true", "false")
    nulls = ("none", "ellipsis")
    skipped = ("comment",)

    on_identifier = Reader.visit_name
    on_keyword_argument = field_handler("value")
    on_pair = field_handler("key", "value")
    on_parenthesized_expression = on_await = Reader.first_value
    on_concatenated_string = Reader.outside_value
    on_return_statement = Reader.visit_return

    def visit_annotation(self, node: Node | None) -> Expr:
        if node is None:
            return UNKNOWN
        annotation = AnnotationEvaluator(self.lookup, self.scope.owner)
        value = annotation.read(self.text(node))
        for named in annotation.mentioned:
            self.record_use(ANNOTATES, named, node)
        return value

    def on_string(self, node: Node) -> Expr:
        if self.source[node.start_byte] not in b"\"'":  # it has a prefix, so it may be an f-string
            self.visit_children(node)
        return OUTSIDE

    def on_attribute(self, node: Node) -> Expr:
        owner = self.visit_field(node, "object")
        what = self.use_member(owner, node.child_by_field_name("attribute"))
        return derive(tags.CLASS_OF, owner) if what[-1] == "__class__" else what

    def use_callee(self, node: Node | None, kind: str = CALLS) -> Expr:
        if node is None:
            return UNKNOWN
        if node.type == "attribute":
            owner = self.visit_field(node, "object")
            name = node.child_by_field_name("attribute")
            if self.text(name) != "__class__":
                return self.use_member(owner, name, kind)
            what = derive(tags.CLASS_OF, owner)
        else:
            what = self.lookup(self.text(node)) if node.type == "identifier" else self.visit(node)
        return self.record_use(kind, what, node)

    def on_call(self, node: Node) -> Expr:
        callee = self.use_callee(node.child_by_field_name("function"))
        arguments = node.child_by_field_name("arguments")
        if arguments is None:
            return UNKNOWN
        name = callee[1] if callee[0] == tags.NAME else callee[-1] if callee[0] == tags.ATTR else None
        if name == "cast" and len(cast_arguments := code_children(arguments)) == 2:
            self.visit(cast_arguments[1])
            return (tags.FIRST, (tags.CALL, callee), self.visit_annotation(cast_arguments[0]))
        if arguments.type != "argument_list":
            values = [self.visit(arguments)]
        elif callee[0] == tags.NAME or (callee[0] == tags.ATTR and callee[1][:2] in _STANDARD_MODULES):
            values = [self.visit(argument) for argument in arguments.named_children]
        else:
            self.visit_children(arguments)
            return derive(tags.CALL, callee)
        if name == "super":
            named = len(values) == 2 and values[0][0] in (tags.NAME, tags.DEF, tags.ATTR)
            return derive(tags.SUPER, values[0] if named else self.scope.owner)
        if name == "TypeVar":
            return values[-1] if len(values) > 1 and b"bound" in (arguments.text or b"") else UNKNOWN
        known = _builtin_result(name, values) if values else None
        return derive(tags.CALL, callee) if known is None else (tags.FIRST, (tags.CALL, callee), known)

    def on_subscript(self, node: Node) -> Expr:
        value, *indices = node.named_children
        collection = self.visit(value)
        self.visit_all(indices)
        if indices and indices[0].type == "slice":
            return collection
        position = self.text(indices[0]) if indices and indices[0].type == "integer" else ""
        return derive(tags.INDEX, collection, int(position) if position.isdecimal() and len(position) < 3 else None)

    @also_handles("set", "dictionary")
    def on_list(self, node: Node) -> Expr:
        element = self.element_value(code_children(node))
        return (tags.MAP, UNKNOWN, element) if node.type == "dictionary" else (tags.MANY, element)

    @also_handles("expression_list")
    def on_tuple(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        return (tags.TUPLE, *values) if len(values) <= _LONGEST_TUPLE else (tags.MANY, either(*values))

    def on_conditional_expression(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        return either(values[0], values[-1])

    def on_boolean_operator(self, node: Node) -> Expr:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        return limit_size(either(left, right)) if self.field_text(node, "operator") == "or" else right

    @also_handles("set_comprehension", "dictionary_comprehension", "generator_expression")
    def on_list_comprehension(self, node: Node) -> Expr:
        body, *clauses = code_children(node)
        with self.in_block():
            for clause in clauses:
                if clause.type == "for_in_clause":
                    self.bind_loop_target(clause)
                else:
                    self.visit(clause)
            element = self.visit(body)
        return (tags.MAP, UNKNOWN, element) if body.type == "pair" else (tags.MANY, element)

    def bind_loop_target(self, loop: Node) -> None:
        self.assign(loop.child_by_field_name("left"), derive(tags.ITEM, self.visit_field(loop, "right")))

    def on_named_expression(self, node: Node) -> Expr:
        value = self.visit_field(node, "value")
        self.assign(node.child_by_field_name("name"), value)
        return value

    def on_yield(self, node: Node) -> None:
        value = self.first_value(node)
        delegates = node.child_count > 2
        self.scope.yields.append(derive(tags.ITEM, value) if delegates else value)

    def assign(self, target: Node | None, value: Expr, *, declared: bool = False) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self.assign_name(self.text(target), value, declared)
        elif kind == "attribute":
            owner = self.visit_field(target, "object")
            what = self.use_member(owner, target.child_by_field_name("attribute"))
            owner = owner[1] if owner[0] == tags.CLASS_OF else owner
            if owner[0] == tags.SELF and owner[1][0] == tags.DEF and what is not UNKNOWN:
                self.assign_key(f"{owner[1][1]}.{what[2]}", value, declared)
        elif kind in _SEQUENCE_NODES:
            exact = True
            for position, element in enumerate(code_children(target)):
                if element.type.startswith("list_splat"):
                    exact = False
                    self.assign(element.named_child(0), (tags.MANY, derive(tags.ITEM, value)))
                elif exact and value[0] == tags.TUPLE and position + 1 < len(value):
                    self.assign(element, value[position + 1])
                else:
                    self.assign(element, derive(tags.INDEX, value, position if exact else None))
        elif kind in ("as_pattern_target", "parenthesized_expression") and target.named_child_count:
            self.assign(target.named_child(0), value)
        else:
            self.visit(target)

    def assign_name(self, name: str, value: Expr, declared: bool) -> None:
        scope = self.scope
        if not scope.in_function:
            self.assign_key(scope.prefix + name, value, declared)
            if scope.in_class:
                scope.names[name] = (tags.DEF, scope.prefix + name)
        elif name in scope.nonlocals:
            if not self.reassign(name, value):
                self.assign_key(name, value, False)
        elif name in scope.declared_types and not declared:
            scope.names[name] = limit_size((tags.FIRST, scope.declared_types[name], value))
        else:
            self.bind(name, value, declared=declared)

    def assign_key(self, key: str, value: Expr, declared: bool) -> None:
        """Give a value to a global or an attribute. An annotation settles what it holds, whatever is assigned later."""
        if key in self.top_scope.declared_types:
            self.add_key(key, SLOT)
            return
        if declared and self.facts.kinds.get(key) in (SLOT, "field", "variable", None):
            self.top_scope.declared_types[key] = value
            self.facts.meanings.pop(key, None)
        self.add_key(key, SLOT, limit_size(value))

    # Flow of control

    def on_for_statement(self, node: Node) -> None:
        before = dict(self.scope.names)
        self.bind_loop_target(node)
        self.visit_field(node, "body")
        self._merge_branches([before, self.scope.names])
        self.visit_field(node, "alternative")

    def on_if_statement(self, node: Node) -> None:
        ends = []
        clauses = [node, *node.children_by_field_name("alternative")]
        for clause in clauses:
            condition = clause.child_by_field_name("condition")
            self.visit(condition)
            body = clause.child_by_field_name("consequence") or clause.child_by_field_name("body")
            ends += self._visit_branch(body, self._narrowed_names(condition))
        always_jumps = not ends and len(clauses) == 1
        self._merge_branches(ends if clauses[-1].type == "else_clause" else [self.scope.names, *ends])
        if always_jumps and self.scope.in_function and condition is not None and condition.type == "not_operator":
            self.scope.names.update(self._narrowed_names(condition.child_by_field_name("argument")))

    def on_try_statement(self, node: Node) -> None:
        ends = []
        for clause in code_children(node):
            if clause.type.startswith("except"):
                ends += self._visit_branch(clause, {})
            else:
                self.visit(clause)
        self._merge_branches([self.scope.names, *ends])

    def _visit_branch(self, body: Node | None, narrowed: dict[str, Expr]) -> list[dict[str, Expr]]:
        """Visit code that may not run. Return the local names as it leaves them, or nothing if it ends in a jump."""
        scope = self.scope
        if not scope.in_function or body is None:
            self.visit(body)
            return []
        before = scope.names
        after = scope.names = before | narrowed
        self.visit(body)
        scope.names = before
        for name, value in narrowed.items():
            if after[name] is value:
                after[name] = before[name]
        last = body.named_child(body.named_child_count - 1) if body.named_child_count else None
        return [] if last is not None and last.type in _JUMP_NODES else [after]

    def _merge_branches(self, ends: list[dict[str, Expr]]) -> None:
        """Give each local name every value that it has at the end of one of the branches."""
        if not ends or not self.scope.in_function:
            return
        joined = ends[0]
        for names in ends[1:]:
            for name, value in names.items():
                old = joined.setdefault(name, value)
                if old is not value:
                    joined[name] = limit_size(either(old, value))
        self.scope.names = joined

    def _narrowed_names(self, condition: Node | None) -> dict[str, Expr]:
        """Return the name that a condition `isinstance(name, Type)` tests, with its narrowed value."""
        while condition is not None and self.field_text(condition, "operator") == "and":
            condition = condition.child_by_field_name("left")
        if condition is None or self.field_text(condition, "function") != "isinstance":
            return {}
        arguments = field_items(condition, "arguments")
        if len(arguments) != 2 or arguments[1].type == "tuple" or self.text(arguments[0]) not in self.scope.names:
            return {}
        return {self.text(arguments[0]): self.visit_annotation(arguments[1])}

    def on_assert_statement(self, node: Node) -> None:
        self.visit_children(node)
        self.scope.names.update(self._narrowed_names(node.named_child(0)))

    def on_as_pattern(self, node: Node) -> None:
        source, *_, target = node.named_children
        value = self.visit(source)
        if node.parent is not None and node.parent.type.startswith("except"):
            value = derive(tags.INSTANCE, (tags.INDEX, value, None) if value[0] == tags.TUPLE else value)
        elif value is not UNKNOWN:
            value = (tags.FIRST, *((tags.CALL, (tags.ATTR, value, name)) for name in ("__enter__", "__aenter__")))
        self.assign(target, value)

    def on_case_pattern(self, node: Node) -> None:
        for child in code_children(node):
            if child.type == "dotted_name" and child.named_child_count == 1:
                self.assign(child.named_child(0), UNKNOWN)
            else:
                self.visit(child)

    def on_dotted_name(self, node: Node) -> Expr:
        first, *rest = node.named_children
        what = self.visit_name(first)
        for name in rest:
            what = self.use_member(what, name)
        return what


def _builtin_result(name: object, arguments: list[Expr]) -> Expr | None:
    """Return what the standard function of that name returns, for those whose result is known."""
    first = arguments[0]
    if name in ("str", "repr", "int", "len", "bytes", "float"):
        return OUTSIDE
    if first is UNKNOWN or first is NOTHING:
        return None
    if name in _COLLECTION_BUILDERS:
        return (tags.MANY, (tags.ITEM, first))
    if name in ("copy", "deepcopy", "replace"):
        return first
    if name in ("next", "min", "max"):
        return (tags.ITEM, first)
    if name == "enumerate":
        return (tags.MANY, (tags.TUPLE, OUTSIDE, (tags.ITEM, first)))
    if name == "zip":
        return (tags.MANY, (tags.TUPLE, *(derive(tags.ITEM, each) for each in arguments)))
    return (tags.CLASS_OF, first) if name == "type" and len(arguments) == 1 else None
