"""Decides where the names of C and C++ are looked up, and which files can see them.

A name with external linkage gets a shared key, so a declaration and its body meet without following any include. A
name that is private to a source file gets the same key without `ROOT` at its start.
"""

from dataclasses import replace
from itertools import chain

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.overload_reader import OverloadReader
from ctxls.code.languages.common.syntax_tree import code_children, find_child, first_child
from ctxls.code.languages.expressions import HERE, OUTSIDE, UNKNOWN, Expr, chain_attributes
from ctxls.code.languages.facts import ALIAS, ANNOTATES, IMPORTS, SHARED
from ctxls.code.languages.overloads import INCLUDES, WHOLE_UNIT

ROOT = "/c:"
SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++")
TEMPLATE_NODES = ("template_type", "template_function", "template_method")

_QUALIFIED_NODES = ("qualified_identifier", "nested_namespace_specifier")


class CNameReader(OverloadReader):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.scope = self.top_scope = Scope(prefix=f"{ROOT}.")
        self.is_source = path.lower().endswith(SOURCE_SUFFIXES)  # a header's names reach whoever includes it
        self.namespace = ROOT
        self.in_unnamed_namespace = False
        self.includes: list[Expr] = []
        self.used_namespaces: list[str] = []  # the keys that `using namespace` may have meant so far
        self.imported: dict[str, list[str]] = {}  # the full name of each name that a `using` has imported
        # For each context, its own places and then those of each around it. A later `using` may add to any of them.
        self._contexts: dict[str, list[list[Expr]]] = {"": [[HERE, (tags.SPACE, ROOT)]]}

    def finish(self) -> None:
        self.facts.meanings[INCLUDES] = (tags.TUPLE, *self.includes)
        if self.is_source:
            self.add_key(WHOLE_UNIT, WHOLE_UNIT)
        for name, levels in self._contexts.items():
            # An included source file is part of this one, so its private names hide the global ones.
            self.set_lookup_places(name, chain(*levels[:-1], [HERE, *self.wildcards], levels[-1]))

    def context_with(self, places: list[Expr]) -> str:
        """Return a new context in which names are looked up in these places first."""
        name = str(len(self._contexts))
        self._contexts[name] = [places, *self._contexts[self.scope.context]]
        return name

    def lookup(self, name: str, tag: int = tags.NAME) -> Expr:
        """Look up a name, if it is one: where the grammar misreads code, anything can stand in a name's place."""
        return super().lookup(name, tag) if name[:1].isidentifier() else UNKNOWN

    def key_for(self, name: str, *, private: bool = False) -> str:
        key = self.scope.prefix + (name if name[:1] not in SHARED else "<unnamed>")
        own = key.removeprefix(f"{ROOT}.")
        hidden = self.is_source and not self.scope.in_class and (private or self.in_unnamed_namespace)
        return own if hidden or own in self.facts.kinds else key

    # Uses

    def split_name(self, node: Node | None) -> tuple[list[str], Node | None]:
        """Return the words of a qualified name, with an empty one for a leading `::`, and the node of the last."""
        found: list[str] = []
        while node is not None and node.type in _QUALIFIED_NODES:
            *owners, last = code_children(node) or [node.children[0]]
            node = last
            found += [self.plain_name(each) for each in owners] or [""]
        return [*found, self.plain_name(node)], node

    def plain_name(self, node: Node | None) -> str:
        if node is not None and node.type in TEMPLATE_NODES:
            node = node.child_by_field_name("name")
        if node is not None and node.type == "operator_cast":
            return f"operator {self.field_text(node, 'type')}"
        return "".join(self.text(node).split())

    def resolve_name(self, words: list[str], tag: int = tags.NAME) -> Expr:
        first, *rest = words
        if not rest:
            return self.lookup(first, tag)
        if first == "std" or words[:2] == ["", "std"]:
            return OUTSIDE
        for namespace in self.namespaces():
            if (key := ".".join([namespace, *filter(None, words)]).removeprefix(f"{ROOT}.")) in self.facts.kinds:
                return (tags.DEF, key)
        return chain_attributes(self.lookup(first, tags.TYPE) if first else (tags.SPACE, ROOT), rest)

    def namespaces(self) -> list[str]:
        """Return the keys of the enclosing namespaces, innermost first."""
        names = self.namespace.split(".")
        return [".".join(names[:count]) for count in range(len(names), 0, -1)]

    # Declarations

    def on_preproc_include(self, node: Node) -> None:
        path = self.field_text(node, "path")
        if path[:1] in ('"', "<"):
            self.includes.append(self.record_use(IMPORTS, (tags.MODULE, path[:-1]), node))
            if path[:-1].endswith(SOURCE_SUFFIXES):
                self.wildcards.append((tags.MODULE, path[:-1]))

    def on_namespace_definition(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        outer = (self.scope, self.namespace, self.in_unnamed_namespace)
        self.in_unnamed_namespace |= name is None
        if name is not None and not find_child(node, "inline"):
            words, _ = self.split_name(name)
            inner = self.define(node, words[-1], "namespace", body=body, key=".".join([self.namespace, *words]))
            inner.qualifier = ""
            for word in words:
                self.namespace += f".{word}"
                self.add_key(self.namespace, "namespace")
                places = [(tags.SPACE, self.namespace.removeprefix(f"{ROOT}.")), (tags.SPACE, self.namespace)]
                inner.context = self.context_with(places if self.is_source else places[1:])
                self.scope = replace(inner)
        try:
            self.visit(body)
        finally:
            self.scope, self.namespace, self.in_unnamed_namespace = outer

    def _namespace_keys(self, words: list[str]) -> list[str]:
        """Return the keys that the name of a namespace could have."""
        starts = [*self.namespaces(), *self.used_namespaces[-4:]] if words[0] else [ROOT]
        return [".".join([start, *filter(None, words)]) for start in starts]

    def on_using_declaration(self, node: Node) -> None:
        words, _ = self.split_name(first_child(node))
        if find_child(node, "namespace", "enum"):
            keys = self._namespace_keys(words) if words[0] != "std" else []
            spaces = [(tags.SPACE, key) for key in keys]
            if self.scope.in_function:
                self.scope.context = self.context_with(spaces)
                return
            self.used_namespaces += keys[: len(self.namespaces())]
            self._contexts[self.scope.context][0].extend(spaces)
            if spaces and not self.is_source:
                self.add_key(f"{self.namespace}.*", ALIAS, (tags.TUPLE, *spaces))
        elif len(words) > 1 and not self.scope.in_class:
            target = self.record_use(ANNOTATES, self.resolve_name(words), node)
            self.add_alias(words[-1], target, self.key_for(words[-1], private=True))
            self.imported[words[-1]] = words

    def on_namespace_alias_definition(self, node: Node) -> None:
        words, _ = self.split_name(code_children(node)[-1])
        candidates = ((tags.DEF, key) for key in self._namespace_keys(words))
        name = self.field_text(node, "name")
        self.add_alias(name, (tags.FIRST, *candidates), self.key_for(name, private=True))
