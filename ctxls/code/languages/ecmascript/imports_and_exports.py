"""Reads imports and exports, in ES modules, and the declarations that all files see."""

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node, Tree

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.syntax_tree import code_children, find_child, first_child
from ctxls.code.languages.ecmascript import EXPORTS
from ctxls.code.languages.ecmascript.bundler_aliases import is_bundler_config, read_aliases
from ctxls.code.languages.ecmascript.commonjs import CommonJsReader
from ctxls.code.languages.ecmascript.grammar_workarounds import rewrite_for_grammar
from ctxls.code.languages.ecmascript.module_resolution import DECLARATIONS
from ctxls.code.languages.ecmascript.types import default_export, or_by_name
from ctxls.code.languages.expressions import UNKNOWN, Expr
from ctxls.code.languages.facts import ALIAS, IMPORTS, MANIFEST, SHARED

_GLOBAL = f"{SHARED}ts:global"


class _ModuleReader(CommonJsReader):
    def begin(self, root: Node) -> None:
        super().begin(root)
        self.wildcards.append((tags.SPACE, _GLOBAL))
        if is_bundler_config(self.path):
            self.facts.meanings[MANIFEST] = (read_aliases(root),)
        if self.path.endswith(".d.ts") and not find_child(root, "import_statement", "export_statement"):
            self.scope = Scope(prefix=f"{_GLOBAL}.")

    def finish(self) -> None:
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
                self._import(each, or_by_name(default_export(module), self.text(each)))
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
                self.star_exports.append(module)
        elif exported_node := node.child_by_field_name("value") or first_child(node):
            self._export("=" if find_child(node, "=") else "default", self.define_default_export(exported_node, node))

    def _export(self, name: str, target: Expr) -> None:
        if self.scope is self.top_scope:
            self.add_key(EXPORTS + name, ALIAS, target)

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
