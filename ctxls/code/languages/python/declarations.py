"""Reads Python's definitions and imports."""

import re
from collections.abc import Iterable

import tree_sitter_python
from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comments import first_sentence
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive
from ctxls.code.languages.facts import ALIAS, EXTENDS, IMPORTS, PUBLIC, SLOT
from ctxls.code.languages.python.expressions import PythonExpressionReader
from ctxls.code.languages.python.module_resolution import FIXTURES
from ctxls.code.languages.python.type_annotations import context_manager

_BLOCK_HEADER = re.compile(rb"(async\s+)?(def|class|if|elif|while|for|with|except|match|case)\b")
_MAY_OPEN_WITH_STRING = re.compile(rb"\w{0,2}[\"']|[^\w@]")
_ACCESSORS = ("setter", "deleter", "getter")


class PythonReader(PythonExpressionReader):
    grammar = tree_sitter_python.language
    doc_comments = False
    hash_comments = True
    _has_fixtures = False

    @staticmethod
    def line_ending(line: bytes) -> bytes:
        return b":" if _BLOCK_HEADER.match(line) else b""

    def begin(self, root: Node) -> None:
        self.facts.doc = self._docstring(root)

    def finish(self) -> None:
        self.wildcards.reverse()  # the last import wins
        if self.wildcards:
            self.add_key("*", ALIAS, (tags.TUPLE, *self.wildcards))
        if self._has_fixtures or self.path.endswith("conftest.py"):
            # pytest fills parameters by name: from this file, else from each conftest.py above it.
            self.add_key("<fixture>", "namespace")
            self.add_key("<fixture>.*", ALIAS, (tags.TUPLE, (tags.ATTR, (tags.MODULE, FIXTURES), "<fixture>")))
        super().finish()

    def _docstring(self, block: Node | None) -> str:
        if block is None or not _MAY_OPEN_WITH_STRING.match(self.source, block.start_byte):
            return ""
        first = first_child(block)
        if first is not None and first.type == "expression_statement":
            first = first.named_child(0)
        if first is None or first.type != "string":
            return ""
        return first_sentence(self.text(find_child(first, "string_content")))

    # Imports

    def on_import_statement(self, node: Node) -> None:
        for each in node.children_by_field_name("name"):
            name = self.field_text(each, "name") or self.text(each)
            self.record_use(IMPORTS, (tags.MODULE, name), each)
            first = name.partition(".")[0]
            alias = self.field_text(each, "alias")
            self._bind_import(alias or first, (tags.MODULE, name if alias else first))

    def on_import_from_statement(self, node: Node) -> None:
        specifier = "".join(self.field_text(node, "module_name").split())
        module = (tags.MODULE, specifier)
        if find_child(node, "wildcard_import"):
            self.wildcards.append(self.record_use(IMPORTS, module, node))
        from_itself = specifier == "." and self.path.endswith("__init__.py") and not self.scope.in_function
        for each in node.children_by_field_name("name"):
            name = self.field_text(each, "name") or self.text(each)
            target = (tags.MODULE, f".{name}") if from_itself else (tags.ATTR, module, name)
            self._bind_import(self.field_text(each, "alias") or name, self.record_use(IMPORTS, target, each))

    def _bind_import(self, name: str, target: Expr) -> None:
        if self.scope.in_function or self.scope.in_class:
            self.bind(name, target)
        if not self.scope.in_function:
            self.add_key(self.scope.prefix + name, ALIAS, target)

    # Definitions

    def on_decorated_definition(self, node: Node) -> None:
        decorators = []
        for child in code_children(node):
            if child.type == "decorator" and child.named_child_count:
                expression = child.named_children[0]
                if expression.type == "call":
                    self.visit(expression)
                else:
                    self.use_callee(expression)
                decorators.append(self.text(expression).partition("(")[0].rpartition(".")[2])
            elif child.type == "function_definition":
                self.on_function_definition(child, node, decorators)
            elif child.type == "class_definition":
                self.on_class_definition(child, node)

    def _define(self, node: Node, decorated: Node | None, kind: str, meaning: Expr | None = None) -> Scope:
        body = node.child_by_field_name("body")
        name = node.child_by_field_name("name") or node
        outer = self.scope
        before_body = node.child(max(0, node.child_count - 2))
        colon = before_body if before_body and before_body.type == ":" else find_child(node, ":")
        inner = self.define(decorated or node, name, kind, meaning, body=colon, head=node, doc=self._docstring(body))
        if outer.in_class:  # a class's names are visible in its body, but not in its methods
            outer.names[self.text(name)] = (tags.DEF, inner.key)
            inner.parent = outer.parent
        return inner

    def on_class_definition(self, node: Node, decorated: Node | None = None) -> None:
        bases = []
        for base in field_items(node, "superclasses"):
            if base.type == "keyword_argument":
                self.visit(base)
            elif base.type == "subscript":
                self.visit_annotation(base.child_by_field_name("subscript"))
                bases.append(self.use_callee(base.child_by_field_name("value"), EXTENDS))
            else:
                bases.append(self.use_callee(base, EXTENDS))
        instances = (derive(tags.INSTANCE, each) for each in bases)
        with self.in_scope(self._define(node, decorated, "class", (tags.TUPLE, *instances))):
            self.visit_field(node, "body")

    def on_function_definition(self, node: Node, decorated: Node | None = None, decorators: Iterable[str] = ()) -> None:
        name, is_method = self.field_text(node, "name"), self.scope.in_class
        is_property = is_method and any(each.endswith("property") or each in _ACCESSORS for each in decorators)
        receiver: Expr | None = None
        if is_method and "staticmethod" not in decorators:
            receiver = (tags.SELF, self.scope.owner)
            if "classmethod" in decorators or name in ("__new__", "__init_subclass__") or "classproperty" in decorators:
                receiver = (tags.CLASS_OF, receiver)
        takes_fixtures = name.startswith("test") or "fixture" in decorators
        parameters = self._parameters(node.child_by_field_name("parameters"), receiver, takes_fixtures)
        declared = self.visit_annotation(node.child_by_field_name("return_type"))
        inner = self._define(node, decorated, "property" if is_property else "method" if is_method else "function")
        inner.names.update(parameters)

        def read_body() -> None:
            self.visit_field(node, "body")
            result = (self.inferred_generator() or self.inferred_result()) if declared is UNKNOWN else declared
            if any(each.endswith("contextmanager") for each in decorators):
                result = context_manager(derive(tags.ITEM, result))
            if "fixture" in decorators:
                self.add_key(f"<fixture>.{name}", ALIAS, derive(tags.ITEM, result) if inner.yields else result)
            if "setter" not in decorators and "deleter" not in decorators:
                self.add_meaning(inner.key, result if is_property else (tags.FUNCTION, result))

        self.defer(inner, read_body)

    def _parameters(self, node: Node | None, receiver: Expr | None, takes_fixtures: bool) -> dict[str, Expr]:
        names: dict[str, Expr] = {}
        for parameter in code_children(node):
            target, value = parameter, UNKNOWN
            if parameter.type.endswith("_parameter"):
                target = parameter.named_children[0]
                self.visit_field(parameter, "value")
                value = self.visit_annotation(parameter.child_by_field_name("type"))
            name = self.text(target)
            if name.startswith("*"):
                value = (tags.MAP, UNKNOWN, value) if name.startswith("**") else (tags.MANY, value)
            elif receiver is not None:
                value = receiver
            elif takes_fixtures and value is UNKNOWN:
                value = (tags.ATTR, (tags.DEF, "<fixture>"), name)
                self._has_fixtures = True
            receiver = None
            names[name.lstrip("* ")] = value
        return names

    def on_lambda(self, node: Node) -> None:
        inner = self.scope.block()
        inner.names.update(self._parameters(node.child_by_field_name("parameters"), None, False))
        self.defer(inner, lambda: self.visit_field(node, "body"))

    def on_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        defines_name = left is not None and left.type == "identifier" and not self.scope.in_function
        if defines_name and self.text(annotation).endswith("TypeAlias"):
            self.define(node, left or node, "type", self.visit_annotation(right))
            return UNKNOWN
        value = self.visit(right)
        declared = self.visit_annotation(annotation)
        if left is not None and defines_name:
            self._define_variable(node, left, right)
        self.assign(left, value if declared is UNKNOWN else declared, declared=declared is not UNKNOWN)
        return value

    def _define_variable(self, node: Node, left: Node, right: Node | None) -> None:
        name = self.text(left)
        if name == "__all__":
            self._read_public_names(right)
        elif self.facts.kinds.get(self.scope.prefix + name) in (None, SLOT):
            self.define(node, left, "field" if self.scope.in_class else "variable")

    def _read_public_names(self, names: Node | None) -> None:
        """Record the names that `__all__` gives to a star import, if it is assigned once and holds only strings."""
        strings = code_children(names) if names is not None and names.type in ("list", "tuple") else None
        plain = strings is not None and all(each.type == "string" for each in strings)
        if plain and self.source.count(b"__all__") == 1:
            self.facts.meanings[PUBLIC] = tuple(self.text(find_child(each, "string_content")) for each in strings or ())

    def on_type_alias_statement(self, node: Node) -> None:
        name = self.field_text(node, "left").partition("[")[0]
        self.define(node, name, "type", self.visit_annotation(node.child_by_field_name("right")))

    @also_handles("nonlocal_statement")
    def on_global_statement(self, node: Node) -> None:
        self.scope.nonlocals += tuple(self.text(name) for name in code_children(node))
