"""Variables, assignments, imports and exports, in ES modules and in CommonJS."""

import re

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from ctxls.syntax.ecmascript import EXPORTS
from ctxls.syntax.ecmascript.classes import ClassReader
from ctxls.syntax.ecmascript.functions import FUNCTION_VALUES
from ctxls.syntax.ecmascript.types import record
from ctxls.syntax.expressions import (
    ALL,
    ATTR,
    DEF,
    FIRST,
    INSTANCE,
    ITEM,
    MODULE,
    NAME,
    NOTHING,
    SELF,
    TUPLE,
    UNKNOWN,
    Expr,
    bounded,
    derived,
)
from ctxls.syntax.facts import ALIAS, IMPORTS, SLOT
from ctxls.syntax.reader import Reader, part, parts

# Calling what one of these returns calls the function that it was given.
_WRAPPERS = re.compile(r"(\w+\.)?(useCallback|memo|forwardRef|observer|debounce|throttle|memoize|once|cache)")
_ASSIGNED = re.compile(r"(?:(module\.exports|exports)|([\w$]+)(\.prototype)?)\.([\w$]+)")
_VALUE_NAMES = re.compile(rb"^(?:export )?(?:declare )?(?:const|let|var|(?:async )?function) ([\w$]+)", re.MULTILINE)


class _ModuleReader(ClassReader):
    def begin(self, root: Node) -> None:
        super().begin(root)
        self.values = frozenset(name.decode() for name in _VALUE_NAMES.findall(self.source))
        self._stars: list[Expr] = []
        self._added: dict[str, list[tuple[str, Expr]]] = {}  # members that are assigned to a variable

    def finish(self) -> None:
        if self._stars:
            self.enter(f"{EXPORTS}*", ALIAS, (TUPLE, *self._stars))
        for key, fields in self._added.items():
            if self.facts.kinds.get(key) == "variable":
                self.facts.meanings[key] = (ALL, record(fields), self.facts.meanings.get(key, UNKNOWN))
        super().finish()

    # Declarations

    def on_statement_block(self, node: Node) -> None:
        with self.within(self.scope.block()):
            self.statements(node)

    on_for_statement = on_switch_body = Reader.block

    def on_for_in_statement(self, node: Node) -> None:
        items = self.field(node, "right")
        with self.within(self.scope.block()):
            each = derived(ITEM, items) if self.field_text(node, "operator") == "of" else UNKNOWN
            self.declare(node.child_by_field_name("left"), each)
            self.field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.within(self.scope.block()):
            self.declare(node.child_by_field_name("parameter"), UNKNOWN)
            self.field(node, "body")

    def on_function_declaration(self, node: Node) -> Expr:
        return self.named(node, self.whole(node), node.child_by_field_name("name") or "default", "function")

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_variable_declarator(self, node: Node) -> None:
        name, given = node.child_by_field_name("name"), node.child_by_field_name("value")
        declared = self.field_type(node, "type")
        annotated = node.child_by_field_name("type") is not None
        statement = node.parent or node
        whole = self.whole(statement) if statement.named_child_count == 1 else node
        if name is None or name.type != "identifier":
            found = self.value(given, declared)
            self.declare(name, declared if annotated else found)
        elif function := self._function_in(given):
            self.named(function, whole, name, "function", declared)
        elif given is not None and given.type == "class":
            self.on_class_declaration(given, whole, name)
        elif self.scope.local or self.text(given).startswith("require("):
            found = self.value(given, declared) if given else NOTHING
            self.declare_name(name, declared if annotated and declared is not UNKNOWN else found, annotated)
        else:
            self._variable(whole, name, given, declared)

    def _function_in(self, node: Node | None) -> Node | None:
        """The function that a value is, or wraps."""
        if node is None or node.type in FUNCTION_VALUES:
            return node
        if node.type == "call_expression" and _WRAPPERS.fullmatch(self.field_text(node, "function")):
            first, *rest = parts(node.child_by_field_name("arguments")) or [node]
            if first is not node and (function := self._function_in(first)):
                self.callee(node.child_by_field_name("function"))
                for each in (*rest, node.child_by_field_name("type_arguments")):
                    self.visit(each)
                return function
        return None

    def _variable(self, whole: Node, name: Node, given: Node | None, declared: Expr) -> None:
        key = self.scope.prefix + self.text(name)
        literal = given if given is not None and given.type == "object" else None
        inner = self.define(whole, name, "variable", body=literal)
        inner.literal = (DEF, key)
        with self.within(inner):
            found = self.value(given, declared) if given else NOTHING
        if declared is not UNKNOWN:
            self.top.declared[key] = declared
        self.mean(key, declared if declared is not UNKNOWN else found if literal else bounded(found))

    def declare_name(self, name: Node, value: Expr, declared: bool) -> None:
        if self.scope.local:
            super().declare_name(name, value, declared)
        else:
            self.enter(self.scope.prefix + self.text(name), ALIAS, value)

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return UNKNOWN
        written = self.text(left)
        if written == "module.exports":
            value = self._default(right, node)
            self.enter(f"{EXPORTS}=", ALIAS, value)
            return value
        if (target := _ASSIGNED.fullmatch(written)) and (found := self._assign_member(node, left, right, target)):
            return found
        value = self.value(right, self.visit(left))
        if left.type == "identifier" and not self.reassign(written, value):
            self._assign_key(written, value)
        return value

    on_augmented_assignment_expression = on_assignment_expression

    def _assign_key(self, key: str, value: Expr) -> None:
        if key not in self.top.declared and self.facts.kinds.get(key) in ("variable", "field", SLOT):
            self.mean(key, bounded(value))

    def _assign_member(self, node: Node, left: Node, right: Node, target: re.Match[str]) -> Expr | None:
        """`exports.a = `, `this.a = `, `A.prototype.b = ` and `a.b = function`, which all define something."""
        exported, owner, prototype, name = target.groups()
        is_function = right.type in FUNCTION_VALUES
        statement = node.parent if node.parent and node.parent.type == "expression_statement" else node
        if exported:
            with self.within(self.scope.block()):
                value = self.named(right, statement, name, "function") if is_function else self.visit(right)
            self.enter(EXPORTS + name, ALIAS, bounded(value))
            return value
        holder = self.visit(left.child_by_field_name("object")) if owner == "this" else self.lookup(owner)
        if holder[0] == SELF and holder[1][0] == DEF:
            key = f"{holder[1][1]}.{name}"
            value = self.value(right, self.member(holder, left.child_by_field_name("property")))
            if key not in self.facts.kinds:
                self.enter(key, SLOT)
            self._assign_key(key, value)
            return value
        if not is_function or holder[0] not in (NAME, DEF) or (self.scope.index >= 0 and not prototype):
            return None
        members = self.scope.block()
        members.qualifier, members.owner = f"{self.scope.qualifier}{owner}.", (DEF, holder[1])
        with self.within(members):
            value = self.named(right, statement, name, "method", key=f"{holder[1]}.{name}")
        members.names.clear()
        self._added.setdefault(holder[1], []).append((name, value))
        return value

    # Modules

    def _module(self, node: Node) -> Expr | None:
        source = node.child_by_field_name("source")
        return (MODULE, self.text(source)[1:-1]) if source else None

    def on_import_statement(self, node: Node) -> None:
        clause = part(node, "import_clause", "import_require_clause")
        module = self._module(node) or self._module(clause or node) or UNKNOWN
        if part(clause, "named_imports") is None:
            self.use(IMPORTS, module, node)
        for each in parts(clause):
            if each.type == "identifier":
                self._import(each, (FIRST, (ATTR, module, "default"), (ATTR, module, "="), module))
            elif each.type == "namespace_import":
                self.enter(self.text(each.named_child(0)), ALIAS, module)
            elif each.type == "named_imports":
                for specifier in parts(each):
                    name = specifier.child_by_field_name("name")
                    self._import(specifier.child_by_field_name("alias") or name, (ATTR, module, self.text(name)))

    def _import(self, name: Node | None, target: Expr) -> None:
        if name is not None:
            self.enter(self.scope.prefix + self.text(name), ALIAS, target)
            self.use(IMPORTS, target, name)

    def on_export_statement(self, node: Node) -> None:
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator)
        module, declaration = self._module(node), node.child_by_field_name("declaration")
        if declaration is not None:
            self.visit(declaration)
            for name in self._declared_names(declaration):
                self._export("default" if part(node, "default") else name, self.lookup(name))
        elif clause := part(node, "export_clause"):
            for specifier in parts(clause):
                name = self.field_text(specifier, "name")
                target = (ATTR, module, name) if module else self.lookup(name)
                self.use(IMPORTS, target, specifier)
                self._export(self.field_text(specifier, "alias") or name, target)
        elif module is not None:
            self.use(IMPORTS, module, node)
            if namespace := part(node, "namespace_export"):
                self._export(self.text(namespace).split()[-1], module)
            else:
                self._stars.append(module)
        elif given := node.child_by_field_name("value") or next(iter(parts(node)), None):
            self._export("=" if part(node, "=") else "default", self._default(given, node))

    def _export(self, name: str, target: Expr) -> None:
        if self.scope is self.top:
            self.enter(EXPORTS + name, ALIAS, target)

    def _default(self, given: Node, whole: Node) -> Expr:
        """A value that is exported with no name of its own is named after its file."""
        *folders, file = self.path.split("/")
        stem = file.partition(".")[0]
        name = folders[-1] if stem == "index" and folders else stem
        with self.within(self.scope.block()):
            if function := self._function_in(given):
                return self.named(function, whole, function.child_by_field_name("name") or name, "function")
            if given.type == "class":
                return self.on_class_declaration(given, whole, given.child_by_field_name("name") or name)
            self.scope.literal = (
                ATTR,
                (MODULE, f"./{file}"),
                "=" if whole.type != "export_statement" else "default",
            )
            value = self.visit(given)
        if given.type == "call_expression" and _WRAPPERS.fullmatch(self.field_text(given, "function")):
            wrapped = parts(given.child_by_field_name("arguments"))
            return self.lookup(self.text(wrapped[0])) if wrapped else value
        return value

    def _declared_names(self, declaration: Node) -> list[str]:
        if name := declaration.child_by_field_name("name"):
            return [self.text(name)] if name.named_child_count == 0 else self._pattern_names(name)
        return [name for child in parts(declaration) for name in self._declared_names(child)]

    def _pattern_names(self, pattern: Node) -> list[str]:
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            return [self.text(pattern)]
        return [name for child in parts(pattern) for name in self._pattern_names(child)]

    def on_if_statement(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        narrowed = self.scope.block()
        test = condition.named_child(0) if condition is not None and condition.named_child_count else None
        if test is not None and self.field_text(test, "operator") == "instanceof":
            narrowed.names[self.field_text(test, "left")] = derived(
                INSTANCE, self.lookup(self.field_text(test, "right"))
            )
        with self.within(narrowed):
            self.field(node, "consequence")
        self.field(node, "alternative")


class _TypeScriptReader(_ModuleReader):
    grammar = tree_sitter_typescript.language_typescript


class _TsxReader(_ModuleReader):
    grammar = tree_sitter_typescript.language_tsx


class _JavaScriptReader(_ModuleReader):
    grammar = tree_sitter_javascript.language


READERS: dict[str, type[Reader]] = {
    "typescript": _TypeScriptReader,
    "tsx": _TsxReader,
    "javascript": _JavaScriptReader,
}
