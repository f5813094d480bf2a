"""Reads Rust's `mod`, `use` and `extern crate`."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.build_variants import mark_conditional
from ctxls.code.languages.common.doc_comments import comment_summary
from ctxls.code.languages.common.syntax_tree import code_children
from ctxls.code.languages.expressions import UNKNOWN, Expr, derive
from ctxls.code.languages.facts import ALIAS, IMPORTS, PLACES
from ctxls.code.languages.rust.macros import RustMacroReader
from ctxls.code.languages.rust.module_resolution import MODULE_MARK, children_folder, macros_key, module_key, parent_key
from ctxls.code.languages.rust.types import CRATE, MACRO_MARK, STANDARD_CRATES

_MOST_PLACES = 32
_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)\.rs"')
_CONDITION = re.compile(r"#\[\s*(cfg\((?!test\))|cfg_attr\(.*\bpath\s*=)", re.DOTALL)
_INNER_CONDITION = re.compile(rb"^#!\[cfg\((?!test\))", re.MULTILINE)
_INNER_DOC = re.compile(rb"(?:^//!.*\n?)+|^/\*!(?s:.*)", re.MULTILINE)


class RustImportReader(RustMacroReader):
    """A module's key is also the `context` of the names in it."""

    def begin(self, root: Node) -> None:
        key, parent = module_key(self.path), (tags.DEF, parent_key(self.path))
        self.top_scope.prefix, self.top_scope.context = f"{key}.", key
        self._folder = children_folder(self.path)
        self.imported: set[str] = set()  # the names that any `use` has imported so far
        self._open_module((tags.FIRST, parent, (tags.MODULE, "crate")))
        self.add_key(f"{key}.{CRATE}", ALIAS, (tags.FIRST, (tags.ATTR, parent, CRATE), (tags.MODULE, "crate")))
        self.add_key(macros_key(self.path), "namespace")
        if self.path.endswith("lib.rs"):  # other crates find exported macros at the root
            self.add_key(f"{key}.*", ALIAS, (tags.TUPLE, (tags.SPACE, macros_key(self.path))))
        if _INNER_CONDITION.search(self.source):
            mark_conditional(self.facts, key)
        if doc := _INNER_DOC.search(self.source[:3000]):
            self.facts.doc = comment_summary(doc[0].decode(errors="replace").partition("*/")[0])

    def _open_module(self, parent: Expr) -> None:
        key = self.scope.context
        self.scope.names.update({"self::": (tags.SPACE, key), "super::": parent})
        self.add_key(f"{key}.super::", ALIAS, parent)
        self.set_lookup_places(key, [(tags.SPACE, key)])

    def on_mod_item(self, node: Node) -> None:
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        folder = posixpath.join(self._folder, self.text(name).removeprefix("r#"))
        marked, here = MODULE_MARK + self.text(name), self.lookup("self::")
        if body is None:
            for path in self._path_attributes(node) or [folder]:
                self.add_alias(marked, (tags.MODULE, f"/{path}"))
                self.add_key(parent_key(path), ALIAS, here)
                if self.is_conditional(node):
                    mark_conditional(self.facts, module_key(f"{path}.rs"))
                    mark_conditional(self.facts, module_key(f"{path}/mod.rs"))
            return
        key = self.scope.prefix + marked
        if self.is_conditional(node):
            mark_conditional(self.facts, key)
        inner = self.define(node, name, "namespace", body=body, key=key)
        inner.context, inner.parent = key, None
        self.add_key(f"{key}.{CRATE}", ALIAS, self.first_segment("crate"))
        if self.scope.in_function:
            self.bind(marked, (tags.SPACE, key))
        outer, self._folder = self._folder, folder
        with self.in_scope(inner):
            self._open_module(here)
            self.visit_children(body)
        self._folder = outer

    def attributes_above(self, node: Node) -> list[str]:
        found: list[str] = []
        while (above := node.prev_named_sibling) is not None and (above.is_extra or above.type == "attribute_item"):
            if not above.is_extra:
                found.append(self.text(above))
            node = above
        return found

    def is_conditional(self, item: Node) -> bool:
        """Say whether only some builds take the item, other than because it is for tests."""
        return self.in_cfg_macro or any(map(_CONDITION.match, self.attributes_above(item)))

    def _path_attributes(self, node: Node) -> list[str]:
        found = [path for each in self.attributes_above(node) for path in _PATH_ATTRIBUTE.findall(each)]
        folder = posixpath.dirname(self.path) if self.scope is self.top_scope else self._folder
        return [posixpath.normpath(posixpath.join(folder, path)) for path in found]

    def on_extern_crate_declaration(self, node: Node) -> None:
        name, alias = self.field_text(node, "name"), self.field_text(node, "alias")
        if alias:
            self.add_alias(MODULE_MARK + alias, (tags.MODULE, "crate" if name == "self" else name))

    def on_use_declaration(self, node: Node) -> None:
        """In a module, a `use` is read last, as its paths may start at a `mod` that is declared below it."""
        paths = list(self._use_paths(node.child_by_field_name("argument"), []))
        self.imported.update(alias for _, alias, _ in paths)
        if self.scope.in_function:
            self._import(paths)
        else:
            self.defer(self.scope, partial(self._import, paths))

    def _use_paths(self, node: Node | None, before: list[str]) -> Iterator[tuple[list[str], str, Node]]:
        """Yield each path in a `use`, with the name that it is imported as and its node."""
        if node is None:
            return
        if node.type == "use_list":
            for each in code_children(node):
                yield from self._use_paths(each, before)
        elif node.type == "scoped_use_list":
            prefix = before + _segments(self.field_text(node, "path"))
            yield from self._use_paths(node.child_by_field_name("list"), prefix)
        else:
            text = self.field_text(node, "path") if node.type == "use_as_clause" else self.text(node)
            path = before + _segments(text)
            if path:
                name = path[-2] if path[-1] == "self" and len(path) > 1 else path[-1]
                yield path, self.field_text(node, "alias") or name, node

    def _import(self, paths: list[tuple[list[str], str, Node]]) -> None:
        """Import each name as all that its case allows: this file cannot tell a function, macro and module apart."""
        for (*before, name), alias, at in paths:
            if not before or (name == "self" and alias[:1].islower()):
                if before or alias != name:
                    self.add_alias(MODULE_MARK + alias, self._resolve_path(before or [name]))
                continue
            if name == "self":
                *before, name = before
            owner = self._resolve_path(before) if before else UNKNOWN
            if name == "*":
                self._import_all(owner, is_module=before[-1][:1].islower())
                continue
            self.add_alias(alias, self.record_use(IMPORTS, derive(tags.ATTR, owner, name), at))
            if name[:1].islower():
                self.add_alias(MACRO_MARK + alias, derive(tags.ATTR, owner, MACRO_MARK + name))
                if [alias] != before[:1] and f"{self.scope.prefix}{MODULE_MARK}{alias}" not in self.facts.kinds:
                    self.add_alias(MODULE_MARK + alias, self.next_segment(owner, name))

    def _resolve_path(self, path: list[str]) -> Expr:
        """Resolve a `use` path. Its start is not looked up in the module's wildcards, which would go in circles."""
        first = path[0]
        if self.scope.in_function or first in ("self", "super", "crate") or first in STANDARD_CRATES:
            what = self.first_segment(first)
        elif not first[:1].islower():
            what = (tags.ATTR, self.lookup("self::"), first)
        elif (key := self.scope.prefix + MODULE_MARK + first) in self.facts.kinds:
            what = (tags.DEF, key)
        else:
            what = (tags.MODULE, first) if first not in self.imported or len(path) == 1 else self.first_segment(first)
        for name in path[1:]:
            what = self.next_segment(what, name)
        return what

    def _import_all(self, source: Expr, *, is_module: bool) -> None:
        scope = self.scope
        if is_module and not scope.in_function:
            self.add_key(f"{scope.prefix}*", ALIAS)
            self.append_meaning(f"{scope.prefix}*", source)
            return
        places = self.facts.meanings[PLACES + scope.context][1:]
        if scope.in_function:
            scope.context = f"{scope.context}@{len(self.facts.meanings)}"
            self.set_lookup_places(scope.context, [source, *places[-_MOST_PLACES:]])
        else:
            self.set_lookup_places(scope.context, [*places[:_MOST_PLACES], source])


def _segments(path: str) -> list[str]:
    return [word for each in path.split("::") if (word := each.strip())]
