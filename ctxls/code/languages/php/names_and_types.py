"""Reads PHP's names and types. A file's `namespace` and `use` lines settle the full name of everything in it."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comment_types import documented_type
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_tree import code_children, find_child
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ANNOTATES, IMPORTS

NAME_NODES = ("name", "qualified_name", "relative_name", "relative_scope")

_SCALARS = frozenset("string int integer float double bool boolean true resource never".split())
_UNSPECIFIC_TYPES = frozenset("mixed object callable iterable".split())
_TAG = re.compile(r"@(?:phpstan-|psalm-)?(var|param|return)[ \t]+((?:[,|:] |\$this|[^\s$])+)(?:[ \t.&]+(\$\w+))?")


class PhpNameReader(Reader):
    """A scope's `context` is its namespace, with a backslash at the end."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.imports: dict[tuple[str, str, str], str] = {}  # (namespace, "function", "const" or "", alias) -> name
        self.parents: dict[Expr, Expr] = {}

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


def key_of(full_name: str, kind: str = "") -> str:
    """Return the shared key of a full name. A function's differs from that of a class of the same name."""
    return f"/php:{full_name}{'()' if kind == 'function' else ''}"


def tagged_types(comment: str) -> dict[str, str]:
    """Return the types in a doc comment, by variable name. A tag that names none gives "var" or "return"."""
    return {name if name and tag != "return" else tag: text for tag, text, name in _TAG.findall(comment)}
