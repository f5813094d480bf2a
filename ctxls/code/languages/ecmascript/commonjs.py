"""Reads what a CommonJS module exports, as people write it and as compilers do, and any module's default export."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.syntax_tree import code_children, field_items
from ctxls.code.languages.ecmascript import EXPORTS
from ctxls.code.languages.ecmascript.functions import FUNCTION_NODES, only_result, wraps_function
from ctxls.code.languages.ecmascript.types import record, required_value
from ctxls.code.languages.ecmascript.variables import WRAPPERS, EcmaScriptVariableReader, statement_of
from ctxls.code.languages.expressions import UNKNOWN, Expr, limit_size
from ctxls.code.languages.facts import ALIAS

_EXPORTS_OBJECT = ("exports", "module.exports")
_EXPORTED = re.compile(r"""(?:module\.)?exports(?:\.([\w$]+)|\[['"]([\w$]+)['"]\])""")
_PLACEHOLDER = re.compile(r"(?:exports\.[\w$]+ = )*(?:void 0|undefined)")  # compilers list the exports so
_REFERENCES = frozenset({"identifier", "member_expression", "assignment_expression"})


class CommonJsReader(EcmaScriptVariableReader):
    def begin(self, root: Node) -> None:
        super().begin(root)
        self.star_exports: list[Expr] = []
        self.own_module: Expr = (tags.MODULE, f"./{self.path.rpartition('/')[2]}")
        self._named_exports: list[tuple[str, Expr]] = []
        self._assigns_module = b"module.exports" in self.source
        exported = required_value(self.own_module)
        if self._assigns_module and "module" not in self.value_names:
            self.top_scope.names["module"] = record([("exports", exported)])
        if b"exports." in self.source and "exports" not in self.value_names:
            self.top_scope.names["exports"] = self.top_scope.declared_types["exports"] = exported

    def finish(self) -> None:
        if self.star_exports:
            self.add_key(f"{EXPORTS}*", ALIAS, (tags.TUPLE, *self.star_exports))
        if self._named_exports and (whole := self.facts.meanings.get(f"{EXPORTS}=")):
            self._add_named_exports_to(whole)
        super().finish()

    def _add_named_exports_to(self, whole: Expr) -> None:
        """Make `module.exports.a` a member of the value that is assigned to `module.exports`."""
        if whole[0] not in (tags.NAME, tags.DEF) or self.facts.kinds.get(whole[1], ALIAS) == ALIAS:
            if whole[0] in (tags.RECORD, tags.ALL):
                self.facts.meanings[f"{EXPORTS}="] = (tags.ALL, record(self._named_exports), whole)
            return
        self.assigned_members.setdefault(whole[1], []).extend(self._named_exports)
        for name, value in self._named_exports:
            if f"{whole[1]}.{name}" not in self.facts.kinds:
                self.add_key(f"{whole[1]}.{name}", ALIAS, value)

    def on_variable_declarator(self, node: Node) -> None:
        """Read `var app = module.exports = {}` so that what is later added to `app` is exported too."""
        super().on_variable_declarator(node)
        if not self._assigns_module or self.scope is not self.top_scope:
            return
        targets, value = self._assignment_chain(node.child_by_field_name("value"))
        if "module.exports" in targets and value is not None and value.type == "object":
            name = self.field_text(node, "name")
            if name in self.facts.kinds:
                self.facts.meanings[f"{EXPORTS}="] = (tags.DEF, name)

    def _assignment_chain(self, node: Node | None) -> tuple[list[str], Node | None]:
        """Return the targets and the value of `a = b = value`."""
        targets = []
        while node is not None and node.type == "assignment_expression":
            targets.append(self.field_text(node, "left"))
            node = node.child_by_field_name("right")
        return targets, node

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = self.field_text(node, "left"), node.child_by_field_name("right")
        if right is not None and left == "module.exports":
            if right.type == "assignment_expression" and self.field_text(right, "left") == "exports":
                right = right.child_by_field_name("right") or right
            value = self.define_default_export(right, node)
            self.add_key(f"{EXPORTS}=", ALIAS, value)
            return value
        if right is not None and (exported := _EXPORTED.fullmatch(left)):
            return self._define_named_export(exported[1] or exported[2], right, statement_of(node))
        return super().on_assignment_expression(node)

    def _define_named_export(self, name: str, value: Node, whole: Node) -> Expr:
        if name == "__esModule" or _PLACEHOLDER.fullmatch(self.text(value)):
            return UNKNOWN
        if value.type in _REFERENCES or self.text(value).startswith("require("):
            found = limit_size(self.visit(value))
        else:
            found = self._define_value(name, value, whole)
        self._export_member(name, found)
        return found

    def _export_member(self, name: str, value: Expr) -> None:
        self.add_key(EXPORTS + name, ALIAS, value)
        self._named_exports.append((name, value))

    def _define_value(self, name: str, value: Node, whole: Node, *, keep_own_name: bool = False) -> Expr:
        """Define an exported value under a name that is not a variable of the file, so hides none."""
        with self.in_block():
            function = self.function_in(value)
            own_name = (function or value).child_by_field_name("name")
            shown = own_name if keep_own_name and own_name else name
            if function:
                found = self.define_function(function, whole, shown, "function")
            elif value.type == "class":
                found = self.on_class_declaration(value, whole, shown)
            else:
                found = self.define_variable(whole, name, value, UNKNOWN, self.fresh_key(name))
            if own_name is None or self.text(own_name) != name:
                self.scope.names.pop(name, None)
        return found

    def define_default_export(self, exported: Node, whole: Node) -> Expr:
        """Read a default export. A function or a class with no name of its own is named after its file."""
        if exported.type in FUNCTION_NODES or exported.type == "class" or wraps_function(exported):
            return self._define_value(self.name_from_path(), exported, whole, keep_own_name=True)
        with self.in_block():
            if function := self.function_in(exported):
                return self._define_value(self.name_from_path(), function, whole, keep_own_name=True)
            export_name = "default" if whole.type == "export_statement" else "="
            self.scope.literal_owner = (tags.ATTR, self.own_module, export_name)
            value = self.visit(exported)
        if exported.type == "call_expression" and WRAPPERS.fullmatch(self.field_text(exported, "function")):
            wrapped = field_items(exported, "arguments")
            return self.lookup(self.text(wrapped[0])) if wrapped else value
        return value

    def name_from_path(self) -> str:
        *folders, file = self.path.split("/")
        stem = file.partition(".")[0]
        return folders[-1] if stem == "index" and folders else stem

    def visit_object_value(self, name: str, value: Node, whole: Node, expected: Expr) -> Expr:
        """Define `pay` in `module.exports = { pay: guard(() => {...}) }`."""
        if self.scope.literal_owner == (tags.ATTR, self.own_module, "=") and name and wraps_function(value):
            return self._define_value(name, value, whole)
        return super().visit_object_value(name, value, whole, expected)

    def on_call_expression(self, node: Node) -> Expr:
        if self.scope.index >= 0:
            return super().on_call_expression(node)
        callee, arguments = self.field_text(node, "function"), field_items(node, "arguments")
        on_exports = callee.startswith("Object.") and arguments and self.text(arguments[0]) in _EXPORTS_OBJECT
        if on_exports and callee == "Object.assign":
            for each in arguments[1:]:
                self._export_members_of(each)
        elif on_exports and callee == "Object.defineProperty" and len(arguments) == 3:
            self._export_property(arguments[1], arguments[2], statement_of(node))
        elif callee.endswith("__exportStar") and len(arguments) == 2:
            self._export_members_of(arguments[0])
        else:
            return super().on_call_expression(node)
        return required_value(self.own_module)

    def _export_members_of(self, source: Node) -> None:
        with self.in_block():
            self.scope.literal_owner = self.own_module
            value = self.visit(source)
        for part in value[1:] if value[0] == tags.ALL else (value,):
            if part[0] == tags.RECORD:
                for name, member in part[1:]:
                    self._export_member(name, member)
            else:
                self.add_key(f"{EXPORTS}=", ALIAS)
                others = self.facts.meanings.get(f"{EXPORTS}=", record([]))
                self.facts.meanings[f"{EXPORTS}="] = (tags.ALL, part, others)

    def _export_property(self, name: Node, descriptor: Node, whole: Node) -> None:
        """Read `Object.defineProperty(exports, name, descriptor)`, with a `value` or a getter that only returns."""
        for field in code_children(descriptor) if name.type == "string" else ():
            word = self.field_text(field, "key") or self.field_text(field, "name")
            value = field.child_by_field_name("value") or field
            found = only_result(value) if word == "get" else value if word == "value" else None
            if found is not None:
                self._define_named_export(self.text(name)[1:-1], found, whole)
                return
        self.visit_all((name, descriptor))
