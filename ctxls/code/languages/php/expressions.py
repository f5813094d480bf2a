"""Reads PHP's names, types and expressions. A file's `namespace` and `use` lines settle every full name in it."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comment_types import documented_type
from ctxls.code.languages.common.reader import Reader, also_handles
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import ANNOTATES, CALLS, IMPORTS, REFERS, SLOT

NAME_NODES = ("name", "qualified_name", "relative_name", "relative_scope")

_SCALARS = frozenset("string int integer float double bool boolean true resource never".split())
_UNSPECIFIC_TYPES = frozenset("mixed object callable iterable".split())
_TAG = re.compile(r"@(?:phpstan-|psalm-)?(var|param|return)[ \t]+((?:[,|:] |\$this|[^\s$])+)(?:[ \t.&]+(\$\w+))?")
_INCLUDED = re.compile(r"""[\s(]*(?:(__DIR__|dirname\(__(?:DIR|FILE)__\))\s*\.\s*)?['"]([^'"$]+)['"][\s)]*""")
_TAKE_CALLBACKS = re.compile(r"call_user_func|array_(map|filter|walk|reduce)|u[ak]?sort|add_|register_|\w+_callback")
_KEEP_ELEMENTS = frozenset({"array_values", "array_filter", "array_reverse", "array_slice", "array_unique"})
_RETURN_ELEMENT = frozenset({"array_pop", "array_shift", "reset", "end", "current"})


class PhpExpressionReader(Reader):
    """A scope's `context` is its namespace, with a backslash at the end."""

    literals = ("integer", "float", "boolean", "string", "nowdoc")
    nulls = ("null",)
    skipped = ("text", "text_interpolation", "named_label_statement", "goto_statement", "declare_directive")

    unconditional_node: Node | None = None  # the expression being read, if it is in no branch or loop

    on_parenthesized_expression = on_clone_expression = on_by_ref = Reader.first_value
    on_subscript_expression = Reader.visit_subscript

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.imports: dict[tuple[str, str, str], str] = {}  # (namespace, "function", "const" or "", alias) -> name
        self.parents: dict[Expr, Expr] = {}

    # Names and types

    def on_namespace_use_declaration(self, node: Node) -> None:
        group = node.child_by_field_name("body")
        prefix = self.text(find_child(node, "namespace_name")) + "\\" if group else ""
        for clause in code_children(group or node):
            full = (prefix + self.text(find_child(clause, *NAME_NODES))).lstrip("\\")
            kind = self.text(find_child(clause, "function", "const") or find_child(node, "function", "const"))
            alias = self.field_text(clause, "alias") or full.rpartition("\\")[2]
            self.imports[self.scope.context, kind, alias] = full
            self.record_use(IMPORTS, (tags.DEF, key_of(full, kind)), clause)

    def _full_name(self, name: str) -> str:
        first, slash, rest = name.partition("\\")
        if not first:
            return rest
        if first == "namespace":
            return self.scope.context + rest
        return self.imports.get((self.scope.context, "", first), self.scope.context + first) + slash + rest

    def class_named(self, name: str) -> Expr:
        """Return the class of that name. Each of the project's has a shared key, so one with none is a library's."""
        owner = self.scope.owner
        if name == "self":
            return owner
        if name in ("static", "$this"):
            return derive(tags.CLASS_OF, derive(tags.SELF, owner))
        if name == "parent":
            return self.parents.get(owner, UNKNOWN)
        return (tags.FIRST, (tags.DEF, key_of(self._full_name(name))), OUTSIDE)

    def global_named(self, name: str, kind: str) -> Expr:
        """Return a function or a constant. Unlike a class, it is also looked for outside the namespace."""
        imported = self.imports.get((self.scope.context, kind, name))
        candidates = [self._full_name(name)] if "\\" in name else [self.scope.context + name, name]
        names = [imported] if imported else candidates
        return (tags.FIRST, *((tags.DEF, key_of(each, kind)) for each in dict.fromkeys(names)), OUTSIDE)

    def type_of(self, node: Node | None, documented: str = "") -> Expr:
        """Return a value of the declared type. The type in the doc comment adds what the declaration cannot say."""

        def declared_name(name: str) -> Expr:
            value = self._instance(name)
            if node is not None and value[0] == tags.INSTANCE and value[1][0] == tags.FIRST:
                self.record_use(ANNOTATES, value[1], node)
            return value

        declared = documented_type(self.text(node), declared_name) if node else UNKNOWN
        if not documented or declared is OUTSIDE:
            return declared
        from_comment = documented_type(documented, self._instance)
        is_vague = declared[0] == tags.MANY or declared is UNKNOWN
        return limit_size(from_comment if is_vague else (tags.FIRST, declared, from_comment))

    def _instance(self, name: str) -> Expr:
        word = name.lower()
        if word == "array":
            return (tags.MANY, UNKNOWN)
        if word in _SCALARS or word in _UNSPECIFIC_TYPES:
            return OUTSIDE if word in _SCALARS else UNKNOWN
        return derive(tags.INSTANCE, self.class_named(name))

    # Expressions

    @also_handles("qualified_name", "relative_name")
    def on_name(self, node: Node) -> Expr:
        return self.record_use(REFERS, self.global_named(self.text(node), "const"), node)

    def on_variable_name(self, node: Node) -> Expr:
        name = self.text(node)
        return self.self_value(node) if name == "$this" else self.scope.find(name) or UNKNOWN

    def on_comment(self, node: Node) -> None:
        if not self.scope.in_class and "@var" in (text := self.text(node)):
            for name, documented in tagged_types(text).items():
                self.bind(name, self.type_of(None, documented), declared=True)

    def use_class(self, node: Node | None, kind: str = ANNOTATES) -> Expr:
        if node is None or node.type not in NAME_NODES:
            return self.visit(node)
        name = self.text(node)
        what = self.class_named(name)
        if kind != ANNOTATES or name not in ("self", "static", "parent"):
            self.record_use(kind, what, node)
        return what

    def _use_named_member(self, owner: Expr, node: Node, kind: str, mark: str = "") -> Expr:
        name = node.child_by_field_name("name")
        if name is not None and name.type == "name":
            return self.use_member(owner, name, kind, mark)
        self.visit(name)
        return UNKNOWN

    @also_handles("nullsafe_member_access_expression")
    def on_member_access_expression(self, node: Node) -> Expr:
        return self._use_named_member(self.visit_field(node, "object"), node, REFERS, "$")

    def on_scoped_property_access_expression(self, node: Node) -> Expr:
        return self.use_member(self.use_class(node.child_by_field_name("scope")), node.child_by_field_name("name"))

    def on_class_constant_access_expression(self, node: Node) -> Expr:
        children = code_children(node)
        owner = self.use_class(children[0])
        return owner if self.text(children[-1]) == "class" else self.use_member(owner, children[-1])

    # Calls

    @also_handles("nullsafe_member_call_expression", "scoped_call_expression")
    def on_member_call_expression(self, node: Node) -> Expr:
        scope = node.child_by_field_name("scope")
        owner = self.use_class(scope) if scope else self.visit_field(node, "object")
        return self._finish_call(self._use_named_member(owner, node, CALLS), node)

    def _finish_call(self, callee: Expr, node: Node) -> Expr:
        arguments = node.child_by_field_name("arguments")
        self.visit(arguments)
        return callee if find_child(arguments, "variadic_placeholder") else derive(tags.CALL, callee)

    def on_function_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node
        if function.type not in NAME_NODES:
            return self._finish_call(self.record_use(CALLS, self.visit_field(node, "function"), function), node)
        callee = self.record_use(CALLS, self.global_named(self.text(function), "function"), function)
        name, arguments = self.text(function).lstrip("\\"), field_items(node, "arguments")
        if _TAKE_CALLBACKS.match(name):
            for argument in arguments:
                if word := self._name_in_string(find_child(argument, "string", "encapsed_string")):
                    self.record_use(REFERS, self.global_named(f"\\{word}", "function"), argument)
        if arguments and (name in _KEEP_ELEMENTS or name in _RETURN_ELEMENT):
            first, *_ = [self.visit(argument) for argument in arguments]
            return first if name in _KEEP_ELEMENTS else derive(tags.INDEX, first, None)
        return self._finish_call(callee, node)

    def on_argument(self, node: Node) -> Expr:
        return self.visit(code_children(node)[-1]) if node.named_child_count else UNKNOWN

    def on_object_creation_expression(self, node: Node) -> Expr:
        class_node = first_child(node)
        what = self.use_class(class_node, CALLS)
        self.visit_child(node, "arguments")
        if class_node is not None and class_node.type in NAME_NODES and what[0] == tags.FIRST:
            return (tags.FIRST, (tags.INSTANCE, what), OUTSIDE)
        return derive(tags.INSTANCE, what)

    def on_attribute(self, node: Node) -> None:
        self.use_class(first_child(node), CALLS)
        self.visit_field(node, "parameters")

    @also_handles("include_once_expression", "require_expression", "require_once_expression")
    def on_include_expression(self, node: Node) -> None:
        self.visit_children(node)
        if match := _INCLUDED.fullmatch(self.text(first_child(node))):
            base = "" if not match[1] else ".." if match[1] == "dirname(__DIR__)" else "."
            self.record_use(IMPORTS, (tags.MODULE, base + match[2]), node)

    # Other values

    def _name_in_string(self, node: Node | None) -> str:
        """Return what a string literal holds, if that could be a name."""
        word = self.text(node)[1:-1] if node is not None and node.type.endswith("string") else ""
        return word if word.replace("\\", "").isidentifier() else ""

    def on_array_creation_expression(self, node: Node) -> Expr:
        elements = [code_children(element) for element in code_children(node)]
        values = [[self.visit(each) for each in element][-1] for element in elements if element]
        pair = [len(element) for element in elements] == [1, 1]
        if pair and values[0] is not OUTSIDE and (method := self._name_in_string(elements[1][0])):
            return self.record_use(REFERS, derive(tags.ATTR, values[0], method), elements[1][0])
        return limit_size((tags.MANY, either(*values) if values else UNKNOWN))

    def on_binary_expression(self, node: Node) -> Expr:
        operator = self.field_text(node, "operator")
        if operator == "??":
            return self.either_field(node, "left", "right")
        if operator == "instanceof":
            self.visit_field(node, "left")
            self.use_class(node.child_by_field_name("right"))
            return OUTSIDE
        left: Node | None = node
        rights = []
        while left is not None and left.type == node.type and self.field_text(left, "operator") == operator:
            rights.append(left.child_by_field_name("right"))  # a long concatenation is too deep for recursion
            left = left.child_by_field_name("left")
        self.visit_all((left, *reversed(rights)))
        return UNKNOWN

    def on_conditional_expression(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        return limit_size(either(*values[-2:]))

    # Assignment

    @also_handles("reference_assignment_expression")
    def on_assignment_expression(self, node: Node) -> Expr:
        always_runs = node == self.unconditional_node
        value = self.visit_field(node, "right")
        self.assign(node.child_by_field_name("left"), value, always_runs=always_runs)
        return value

    def on_augmented_assignment_expression(self, node: Node) -> Expr:
        if self.field_text(node, "operator") != "??=":
            self.visit_children(node)
            return UNKNOWN
        self.assign(node.child_by_field_name("left"), value := self.visit_field(node, "right"))
        return value

    def assign(self, target: Node | None, value: Expr, *, always_runs: bool = False) -> None:
        if target is None:
            return
        if target.type == "variable_name":
            name = self.text(target)
            if name in self.scope.declared_types:  # a `@var` comment holds for the next assignment only
                self.bind(name, limit_size((tags.FIRST, self.scope.declared_types.pop(name), value)))
            elif always_runs or not self.reassign(name, value):
                self.bind(name, value)
        elif target.type == "by_ref":
            self.assign(first_child(target), value, always_runs=always_runs)
        elif target.type == "list_literal":
            for element in code_children(target):
                self.assign(element, UNKNOWN, always_runs=always_runs)
        else:
            what = self.visit(target)
            if what[0] == tags.ATTR and what[1] == (tags.SELF, self.scope.owner) and self.scope.owner[0] == tags.DEF:
                key = f"{self.scope.owner[1]}.{what[2]}"
                if key not in self.top_scope.declared_types:
                    self.add_key(key, SLOT, limit_size(value))


def key_of(full_name: str, kind: str = "") -> str:
    """Return the shared key of a full name. A function's differs from that of a class of the same name."""
    return f"/php:{full_name}{'()' if kind == 'function' else ''}"


def tagged_types(comment: str) -> dict[str, str]:
    """Return the types in a doc comment, by variable name. A tag that names none gives "var" or "return"."""
    return {name if name and tag != "return" else tag: text for tag, text, name in _TAG.findall(comment)}
