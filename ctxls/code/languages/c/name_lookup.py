"""Names in C and C++: where they are looked up, and who can see them.

What has external linkage gets a shared key, so a declaration and its body meet without following any include. What is
private to a source file gets the same key without its start.
"""

from dataclasses import replace

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_nodes import code_children, find_child, first_child
from ctxls.code.languages.expressions import HERE, OUTSIDE, UNKNOWN, Expr, dotted
from ctxls.code.languages.facts import ALIAS, ANNOTATES, IMPORTS, SHARED

ROOT = "/c:"
SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++")
TEMPLATES = ("template_type", "template_function", "template_method")

_QUALIFIED = ("qualified_identifier", "nested_namespace_specifier")


class CNameReader(Reader):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.scope = self.top_scope = Scope(prefix=f"{ROOT}.")
        self.is_source = path.lower().endswith(SOURCES)  # and not a header, whose names reach whoever includes it
        self.namespace = ROOT
        self.anonymous = False  # within an unnamed namespace
        self.used: list[str] = []  # the keys that `using namespace` may have meant so far
        self.imported: dict[str, list[str]] = {}  # by `using`, with the words of the qualified name
        self._contexts: dict[str, tuple[str | None, list[Expr]]] = {"": (None, [HERE, (tags.SPACE, ROOT)])}

    def finish(self) -> None:
        for name in self._contexts:
            places: list[Expr] = []
            context: str | None = name
            while context is not None:
                context, own = self._contexts[context]
                places += own
            self.set_lookup_places(name, [*places, *self.wildcards])

    def context_with(self, places: list[Expr]) -> str:
        """Where names are looked up in those places first."""
        name = str(len(self._contexts))
        self._contexts[name] = (self.scope.context, places)
        return name

    def lookup(self, name: str, tag: int = tags.NAME) -> Expr:
        """Where the grammar misreads code, anything can stand in the place of a name."""
        return super().lookup(name, tag) if name[:1].isidentifier() else UNKNOWN

    def key_for(self, name: str, *, private: bool = False) -> str:
        key = self.scope.prefix + (name if name[:1] not in SHARED else "<unnamed>")
        own = key.removeprefix(f"{ROOT}.")
        hidden = self.is_source and not self.scope.in_class and (private or self.anonymous)
        return own if hidden or own in self.facts.kinds else key

    # Uses

    def words(self, node: Node | None) -> tuple[list[str], Node | None]:
        """The parts of a qualified name, with an empty one for a leading `::`, and the node of the last."""
        found: list[str] = []
        while node is not None and node.type in _QUALIFIED:
            *owners, last = code_children(node) or [node.children[0]]
            node = last
            found += [self.word(each) for each in owners] or [""]
        return [*found, self.word(node)], node

    def word(self, node: Node | None) -> str:
        if node is not None and node.type in TEMPLATES:
            node = node.child_by_field_name("name")
        if node is not None and node.type == "operator_cast":
            return f"operator {self.field_text(node, 'type')}"
        return "".join(self.text(node).split())

    def named(self, words: list[str], tag: int = tags.NAME) -> Expr:
        first, *rest = words
        if not rest:
            return self.lookup(first, tag)
        if first == "std" or words[:2] == ["", "std"]:
            return OUTSIDE
        shared = dotted(self.lookup(first, tags.TYPE) if first else (tags.SPACE, ROOT), rest)
        for namespace in self.namespaces():
            if (key := ".".join([namespace, *filter(None, words)]).removeprefix(f"{ROOT}.")) in self.facts.kinds:
                return (tags.DEF, key)
        return shared

    def namespaces(self) -> list[str]:
        """Those around, innermost first."""
        names = self.namespace.split(".")
        return [".".join(names[:count]) for count in range(len(names), 0, -1)]

    # Declarations

    def on_preproc_include(self, node: Node) -> None:
        written = self.field_text(node, "path")
        if written[:1] in ('"', "<"):
            self.record_use(IMPORTS, (tags.MODULE, written[:-1]), node)
            if written[:-1].endswith(SOURCES):
                self.wildcards.append((tags.MODULE, written[:-1]))

    def on_namespace_definition(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        outer = (self.scope, self.namespace, self.anonymous)
        self.anonymous |= name is None
        if name is not None and not find_child(node, "inline"):
            words, _ = self.words(name)
            inner = self.define(node, words[-1], "namespace", body=body, key=".".join([self.namespace, *words]))
            inner.qualifier = ""
            for word in words:
                self.namespace += f".{word}"
                self.add_key(self.namespace, "namespace")
                places = [(tags.SPACE, self.namespace.removeprefix(f"{ROOT}.")), (tags.SPACE, self.namespace)]
                inner.context = self.context_with(places[not self.is_source :])
                self.scope = replace(inner)
        try:
            self.visit(body)
        finally:
            self.scope, self.namespace, self.anonymous = outer

    def _candidates(self, words: list[str]) -> list[str]:
        """The keys that the name of a namespace could have."""
        starts = [*self.namespaces(), *self.used[-4:]] if words[0] else [ROOT]
        return [".".join([start, *filter(None, words)]) for start in starts]

    def on_using_declaration(self, node: Node) -> None:
        words, _ = self.words(first_child(node))
        if find_child(node, "namespace", "enum"):
            keys = self._candidates(words) if words[0] != "std" else []
            spaces = [(tags.SPACE, key) for key in keys]
            if self.scope.in_function:
                self.scope.context = self.context_with(spaces)
                return
            self.used += keys[: len(self.namespaces())]
            self._contexts[self.scope.context][1].extend(spaces)
            if spaces and not self.is_source:
                self.add_key(f"{self.namespace}.*", ALIAS, (tags.TUPLE, *spaces))
        elif len(words) > 1 and not self.scope.in_class:
            self.record_use(ANNOTATES, target := self.named(words), node)
            self._alias(words[-1], target)
            self.imported[words[-1]] = words

    def on_namespace_alias_definition(self, node: Node) -> None:
        words, _ = self.words(code_children(node)[-1])
        self._alias(self.field_text(node, "name"), (tags.FIRST, *((tags.DEF, key) for key in self._candidates(words))))

    def _alias(self, name: str, target: Expr) -> None:
        if self.scope.in_function:
            self.bind(name, target)
        else:
            self.add_key(self.key_for(name, private=True), ALIAS, target)
