"""Reads a Vue, Svelte or Astro component, once `component_markup` has rewritten it as TypeScript.

The component is a class that is named after its file, holds all of the file's definitions, and is its default export.
"""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.syntax_tree import field_items
from ctxls.code.languages.ecmascript import EXPORTS, RUNES
from ctxls.code.languages.ecmascript.component_markup import (
    ELEMENT,
    TEMPLATE,
    astro_code,
    pascal_case,
    svelte_code,
    vue_code,
)
from ctxls.code.languages.ecmascript.imports_and_exports import TsxReader
from ctxls.code.languages.expressions import HERE, Expr, derive
from ctxls.code.languages.facts import ALIAS, CALLS, Definition

_KEY = "<component>"
_COMPONENT: Expr = (tags.DEF, _KEY)
_OPTIONS_WRAPPERS = ("defineComponent", "defineNuxtComponent", "Vue.extend")


class ComponentReader(TsxReader):
    typed = False  # a script may be JavaScript, with its types in comments

    def begin(self, root: Node) -> None:
        super().begin(root)
        self.add_key(_KEY, "class")
        self.set_lookup_places(TEMPLATE, [_COMPONENT, HERE, *self.wildcards])

    def finish(self) -> None:
        super().finish()
        self.facts.meanings.pop(f"{EXPORTS}default", None)
        self.add_key(f"{EXPORTS}default", ALIAS, _COMPONENT)
        name = pascal_case(self.name_from_path()) or "Component"
        last_line = self.source.count(b"\n", 0, -1) + 1
        component = Definition(name, name, _KEY, "class", 1, 1, last_line, -1, f"component {name}", "", True)
        members = (
            each._replace(qualname=f"{name}.{each.qualname}", parent=each.parent + 1) for each in self.facts.definitions
        )
        self.facts.definitions = [component, *members]

    def on_labeled_statement(self, node: Node) -> None:
        if self.field_text(node, "label") != TEMPLATE:
            self.visit_children(node)
            return
        template = self.scope.block()
        template.context, template.prefix = TEMPLATE, f"{TEMPLATE}."
        self.defer(template, lambda: self.visit_field(node, "body"))

    def on_call_expression(self, node: Node) -> Expr:
        if self.field_text(node, "function") != ELEMENT:
            return super().on_call_expression(node)
        for name in field_items(node, "arguments"):
            self.use_element(name)
        return tags.UNKNOWN

    def use_element(self, name: Node) -> None:
        self.use_callee(name)

    def _import(self, name: Node | None, target: Expr) -> None:
        """Let the template see what a script inside it imports."""
        with self.in_scope(self.top_scope if self.scope.context == TEMPLATE else self.scope):
            super()._import(name, target)


class AstroReader(ComponentReader):
    code_in = staticmethod(astro_code)


class SvelteReader(ComponentReader):
    code_in = staticmethod(svelte_code)

    def lookup(self, name: str, tag: int = tags.NAME) -> Expr:
        """Take `$cart` for a use of the store `cart`."""
        is_store = name[:1] == "$" and name not in self.facts.kinds and name[1:] in self.facts.kinds
        return super().lookup(name[1:] if is_store and name not in RUNES else name, tag)


class VueReader(ComponentReader):
    code_in = staticmethod(vue_code)

    def use_element(self, name: Node) -> None:
        """Read `<user-card>`, which may be registered as `UserCard` or as `userCard`."""
        word = self.text(name)
        if name.type != "identifier":
            self.use_callee(name)
            return
        itself = [_COMPONENT] if word == pascal_case(self.name_from_path()) else []
        camel = word[0].lower() + word[1:]
        imported = [self.lookup(camel)] if self.facts.kinds.get(camel) == ALIAS else []
        self.record_use(CALLS, (tags.FIRST, self.lookup(word), *imported, *itself), name)

    def define_default_export(self, exported: Node, whole: Node) -> Expr:
        """Read the Options API: what the options offer become members of the component, and `this` is its instance."""
        if exported.type == "call_expression" and self.field_text(exported, "function") in _OPTIONS_WRAPPERS:
            self.use_callee(exported.child_by_field_name("function"))
            exported, *others = field_items(exported, "arguments") or [exported]
            self.visit_all(others)
        options = self.new_slot("<options>")
        with self.in_block():
            self.scope.prefix, self.scope.literal_owner = f"{options}.", _COMPONENT
            self.add_meaning(options, self.visit(exported))
        own: Expr = (tags.DEF, options)
        mixins = (tags.ITEM, (tags.ATTR, own, "mixins"))
        bases = (each for source in (own, mixins, (tags.ATTR, own, "extends")) for each in _members_from(source))
        self.add_meaning(_KEY, (tags.TUPLE, *bases))
        return _COMPONENT


def _members_from(options: Expr) -> list[Expr]:
    """Return the objects whose members an instance gets from these options, which may also be another component."""
    tables = [(tags.ATTR, options, name) for name in ("methods", "computed", "components", "filters")]
    results = [(tags.CALL, (tags.ATTR, options, name)) for name in ("setup", "data")]
    return [*tables, *results, derive(tags.INSTANCE, options)]
