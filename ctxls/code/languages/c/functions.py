"""Reads the functions of C and C++: declared, defined in their class or outside it, or made by a macro."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.c.expressions import CExpressionReader
from ctxls.code.languages.c.name_lookup import ROOT
from ctxls.code.languages.c.types import Declarator
from ctxls.code.languages.common.doc_comments import one_line
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.syntax_tree import code_children, find_child
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive
from ctxls.code.languages.facts import ALIAS, BODY, CALLS, CLASSES

_INVOCATION = re.compile(r"(?:static\s+)?([A-Z][A-Z0-9_]+)\s*\((.*)\)\s*", re.DOTALL)
_MOST_GUESSES = 8


class CFunctionReader(CExpressionReader):
    last_template: tuple[Node, Node] | None = None  # the latest templated declaration, and its `template` node

    def with_template(self, node: Node) -> Node:
        return self.last_template[1] if self.last_template and self.last_template[0] == node else node

    def has_specifier(self, node: Node, word: str) -> bool:
        return any(each.type == "storage_class_specifier" and self.text(each) == word for each in node.children)

    def qualifier_for(self, words: list[str]) -> str:
        return self.scope.qualifier + "".join(f"{each}." for each in words[:-1] if each)

    def owners(self, words: list[str]) -> list[Expr]:
        """Return the classes and namespaces that a qualified name passes through, innermost first."""
        prefixes = (words[:count] for count in range(len(words) - 1, 0, -1))
        return [derive(tags.SELF, self.resolve_name(prefix, tags.TYPE)) for prefix in prefixes if prefix[-1]]

    def possible_keys(self, words: list[str], *, private: bool) -> list[str]:
        """Return the keys that a name being defined may have, the likeliest first."""
        return self._qualified_keys(words) if len(words) > 1 else [self.key_for(words[0], private=private)]

    def _qualified_keys(self, words: list[str]) -> list[str]:
        """Return the keys that `A::f` may have. After `using namespace`, one file cannot tell whose `A` is."""
        words = self.imported.get(words[0], words[:1]) + words[1:]
        tail = ".".join(filter(None, words))
        for namespace in self.namespaces() if words[0] else [ROOT]:
            start = f"{namespace}.{words[0] or words[1]}"
            if self.facts.kinds.get(start.removeprefix(f"{ROOT}.")) in CLASSES:
                return [f"{namespace}.{tail}".removeprefix(f"{ROOT}.")]
            if start in self.facts.kinds or not words[0]:
                return [f"{namespace}.{tail}"]
        used = [each for each in self.used_namespaces[-_MOST_GUESSES:] if each.startswith(f"{self.namespace}.")]
        folders = self.path.lower().split("/")
        own = [each for each in used if each.rpartition(".")[2].lower() in folders]
        return [f"{each}.{tail}" for each in dict.fromkeys([*own, self.namespace, *used])]

    def on_function_definition(self, node: Node) -> None:
        body = node.child_by_field_name("body") or find_child(node, "try_statement")
        if body is not None and self._define_macro_block(node, node, body):
            return
        base = self.type_of(node.child_by_field_name("type"))
        declarator = self.read_declarator(node.child_by_field_name("declarator"), base)
        if declarator.function is None or declarator.name is None or self.scope.in_function:
            self.visit(body)  # a loop that a macro makes, or code that the grammar misread
        else:
            self.define_function(node, declarator, body)

    def define_function(self, node: Node, declarator: Declarator, body: Node | None = None) -> None:
        words, last = self.split_name(declarator.name)
        name, has_type = words[-1], node.child_by_field_name("type") is not None
        owner = words[-2] if len(words) > 1 else self.scope.prefix[:-1].rpartition(".")[2]
        member = self.scope.in_class or len(words) > 1
        constructor = member and name == owner and (not has_type or self.scope.in_class)
        if not name or (not has_type and not constructor and name.isupper()):
            self.scan_text(node.start_byte, node.end_byte, node.start_point[0])
            return
        words[-1] = "<init>" if constructor else name
        key, *guesses = self.possible_keys(words, private=self.has_specifier(node, "static"))
        if self.facts.kinds.get(key.rpartition(".")[0]) == "namespace":
            member = False
        initializers = find_child(node, "field_initializer_list")
        inner = self.define(
            self.with_template(node),
            last if last is not None and self.text(last) == name else name,
            "constructor" if constructor else "method" if member else "function",
            None if declarator.value is UNKNOWN or len(words) > 1 else (tags.FUNCTION, declarator.value),
            body=initializers or body,
            key=key,
            qualifier=self.qualifier_for(words),
        )
        for guess in guesses:
            self.add_key(guess + BODY, ALIAS, (tags.DEF, key))
        if len(words) > 1:
            inner.owner = self.resolve_name(words[:-1], tags.TYPE) if words[-2] else UNKNOWN
            inner.context = self.context_with(self.owners(words))
        with self.in_scope(inner):
            inner.names.update(self.read_parameters(declarator.function))
        if body is not None:
            self._defer_body(inner, node, body, key if declarator.value is UNKNOWN and has_type else None)

    def _defer_body(self, inner: Scope, node: Node, body: Node, key_to_infer: str | None = None) -> None:
        namespace = self.namespace

        def read_body() -> None:
            self.namespace = namespace
            self.visit_child(node, "field_initializer_list")
            self.visit_all(code_children(node, "declaration"))  # the parameters' types, in the style before ANSI C
            self.visit(body)
            if key_to_infer:
                self.add_meaning(key_to_infer, (tags.FUNCTION, self.inferred_result()))

        self.defer(inner, read_body)

    def on_field_initializer(self, node: Node) -> None:
        """Record `: Base(a)` or `: field(a)` as a call of the constructor of that base or that field's type."""
        first, *rest = code_children(node)
        words, _ = self.split_name(first)
        constructed = (tags.CLASS_OF, (tags.INSTANCE, self.resolve_name(words, tags.TYPE)))
        self.record_use(CALLS, (tags.FIRST, constructed, OUTSIDE), first)
        self.visit_all(rest)

    def on_compound_statement(self, node: Node) -> None:
        """Read a block. Outside a function, it is the body of the macro before it."""
        before = None if self.scope.in_function else node.prev_named_sibling
        if before is None or not self._define_macro_block(node, before, node):
            self.visit_block(node)

    def _define_macro_block(self, node: Node, head: Node, body: Node) -> bool:
        """Define `TEST(Suite, Name) {...}` or the like, and return True. Return False if `head` is no such macro."""
        if self.scope.in_function or self.scope.in_class or body.start_byte - head.start_byte > 500:
            return False
        match = _INVOCATION.fullmatch(self.source[head.start_byte : body.start_byte].decode(errors="replace"))
        if match is None:
            return False
        macro, arguments = match[1], [each.strip() for each in match[2].split(",")]
        self.record_use(CALLS, self.lookup(macro), head)
        is_test = "TEST" in macro or macro == "SCENARIO"
        quoted = next(iter(re.findall(r'"(.+?)"', match[2])), None)
        title = one_line(quoted or ".".join(arguments[:2]) if is_test else f"{macro}({arguments[0]})", 80)
        kind = "test" if is_test else "function"
        inner = self.define(node, title, kind, body=body, head=head, key=f"{macro}@{node.start_byte}")
        if head != node:
            self.amend(inner, start=head.start_point[0] + 1)
        if is_test and len(arguments) > 1 and arguments[0].isidentifier() and macro != "TEST":  # it names a fixture
            inner.owner = self.lookup(arguments[0], tags.TYPE)
            inner.context = self.context_with([derive(tags.SELF, inner.owner)])
        self._defer_body(inner, node, body)
        return True
