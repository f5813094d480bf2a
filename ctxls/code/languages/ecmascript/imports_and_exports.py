"""Reads imports and exports, in ES modules and in CommonJS, and the declarations that all files see."""

import re

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node, Tree

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child
from ctxls.code.languages.ecmascript import EXPORTS
from ctxls.code.languages.ecmascript.functions import FUNCTION_NODES
from ctxls.code.languages.ecmascript.grammar_workarounds import rewrite_for_grammar
from ctxls.code.languages.ecmascript.module_resolution import DECLARATIONS
from ctxls.code.languages.ecmascript.variables import WRAPPERS, EcmaScriptVariableReader, statement_of
from ctxls.code.languages.expressions import UNKNOWN, Expr, limit_size
from ctxls.code.languages.facts import ALIAS, IMPORTS, SHARED

_GLOBAL = f"{SHARED}ts:global"
_EXPORTED = re.compile(r"(?:module\.)?exports\.([\w$]+)")


class _ModuleReader(EcmaScriptVariableReader):
    def begin(self, root: Node) -> None:
        super().begin(root)
        self.wildcards.append((tags.SPACE, _GLOBAL))
        self._star_exports: list[Expr] = []
        if self.path.endswith(".d.ts") and not find_child(root, "import_statement", "export_statement"):
            self.scope = Scope(prefix=f"{_GLOBAL}.")

    def finish(self) -> None:
        if self._star_exports:
            self.add_key(f"{EXPORTS}*", ALIAS, (tags.TUPLE, *self._star_exports))
        if not self.typed:
            self._take_declared_results()
        super().finish()

    def _take_declared_results(self) -> None:
        """Take each exported function's result from the `.d.ts` file beside this one, if there is one."""
        meanings = self.facts.meanings
        for export, target in list(meanings.items()):
            if export.startswith(EXPORTS) and target[:1] in ((tags.NAME,), (tags.DEF,)):
                signature = meanings.get(target[1], UNKNOWN)
                if signature[0] == tags.FUNCTION and self.facts.kinds.get(target[1]) == "function":
                    declared = (tags.CALL, (tags.ATTR, (tags.MODULE, DECLARATIONS), export.removeprefix(EXPORTS)))
                    meanings[target[1]] = (tags.FUNCTION, (tags.FIRST, declared, signature[1]), *signature[2:])

    def on_ambient_declaration(self, node: Node) -> None:
        body = find_child(node, "statement_block") if find_child(node, "global") else None
        with self.in_scope(Scope(prefix=f"{_GLOBAL}.") if body else self.scope):
            self.visit_children(body or node)

    def on_assignment_expression(self, node: Node) -> Expr:
        left_text, right = self.field_text(node, "left"), node.child_by_field_name("right")
        if right is not None and left_text == "module.exports":
            name, value = "=", self._define_default_export(right, node)
        elif right is not None and (exported := _EXPORTED.fullmatch(left_text)):
            name = exported[1]
            with self.in_block():
                if right.type in FUNCTION_NODES:
                    value = self.define_function(right, statement_of(node), name, "function")
                else:
                    value = limit_size(self.visit(right))
        else:
            return super().on_assignment_expression(node)
        self.add_key(EXPORTS + name, ALIAS, value)
        return value

    def _source_module(self, node: Node) -> Expr | None:
        source = node.child_by_field_name("source")
        return (tags.MODULE, self.text(source)[1:-1]) if source else None

    def on_import_statement(self, node: Node) -> None:
        clause = find_child(node, "import_clause", "import_require_clause")
        module = self._source_module(node) or self._source_module(clause or node) or UNKNOWN
        if find_child(clause, "named_imports") is None:
            self.record_use(IMPORTS, module, node)
        for each in code_children(clause):
            if each.type == "identifier":
                self._import(each, (tags.FIRST, (tags.ATTR, module, "default"), (tags.ATTR, module, "="), module))
            elif each.type == "namespace_import":
                self.add_key(self.text(each.named_child(0)), ALIAS, module)
            elif each.type == "named_imports":
                for specifier in code_children(each):
                    name = specifier.child_by_field_name("name")
                    self._import(specifier.child_by_field_name("alias") or name, (tags.ATTR, module, self.text(name)))

    def _import(self, name: Node | None, target: Expr) -> None:
        if name is not None:
            self.add_key(self.scope.prefix + self.text(name), ALIAS, self.record_use(IMPORTS, target, name))

    def on_export_statement(self, node: Node) -> None:
        self.visit_all(node.children_by_field_name("decorator"))
        module, declaration = self._source_module(node), node.child_by_field_name("declaration")
        if declaration is not None:
            self.visit(declaration)
            for name in self._declared_names(declaration):
                self._export("default" if find_child(node, "default") else name, self.lookup(name))
        elif clause := find_child(node, "export_clause"):
            for specifier in code_children(clause):
                name = self.field_text(specifier, "name")
                target = self.record_use(IMPORTS, (tags.ATTR, module, name) if module else self.lookup(name), specifier)
                self._export(self.field_text(specifier, "alias") or name, target)
        elif module is not None:
            self.record_use(IMPORTS, module, node)
            if namespace := find_child(node, "namespace_export"):
                self._export(self.text(namespace).split()[-1], module)
            else:
                self._star_exports.append(module)
        elif exported_node := node.child_by_field_name("value") or first_child(node):
            self._export("=" if find_child(node, "=") else "default", self._define_default_export(exported_node, node))

    def _export(self, name: str, target: Expr) -> None:
        if self.scope is self.top_scope:
            self.add_key(EXPORTS + name, ALIAS, target)

    def _define_default_export(self, exported: Node, whole: Node) -> Expr:
        """Read a default export. A function or a class with no name of its own is named after its file."""
        *folders, file = self.path.split("/")
        stem = file.partition(".")[0]
        name = folders[-1] if stem == "index" and folders else stem
        with self.in_block():
            if function := self.function_in(exported):
                return self.define_function(function, whole, function.child_by_field_name("name") or name, "function")
            if exported.type == "class":
                return self.on_class_declaration(exported, whole, exported.child_by_field_name("name") or name)
            export_name = "default" if whole.type == "export_statement" else "="
            self.scope.literal_owner = (tags.ATTR, (tags.MODULE, f"./{file}"), export_name)
            value = self.visit(exported)
        if exported.type == "call_expression" and WRAPPERS.fullmatch(self.field_text(exported, "function")):
            wrapped = field_items(exported, "arguments")
            return self.lookup(self.text(wrapped[0])) if wrapped else value
        return value

    def _declared_names(self, declaration: Node) -> list[str]:
        if name := declaration.child_by_field_name("name"):
            return [self.text(name)] if name.named_child_count == 0 else self._pattern_names(name)
        return [name for child in code_children(declaration) for name in self._declared_names(child)]

    def _pattern_names(self, pattern: Node) -> list[str]:
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            return [self.text(pattern)]
        return [name for child in code_children(pattern) for name in self._pattern_names(child)]


class TypeScriptReader(_ModuleReader):
    grammar = tree_sitter_typescript.language_typescript
    typed = True

    @classmethod
    def parse(cls, source: bytes) -> Tree:
        tree = super().parse(source)
        if tree.root_node.has_error and (other := rewrite_for_grammar(source)) != source:
            return super().parse(other)
        return tree


class TsxReader(TypeScriptReader):
    grammar = tree_sitter_typescript.language_tsx


class JavaScriptReader(_ModuleReader):
    grammar = tree_sitter_javascript.language
