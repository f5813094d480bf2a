"""Reads the functions, macros, types and variables of C and C++."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Node, Tree

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.c.expressions import TYPE_NAME_NODES, CExpressionReader, Declarator
from ctxls.code.languages.c.name_lookup import ROOT
from ctxls.code.languages.c.preprocessor import prepare_for_parser
from ctxls.code.languages.common.doc_comments import one_line
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.overload_reader import Parameter
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, find_child, if_multiline
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ALIAS, BODY, CALLS, CLASSES, EXTENDS, SHARED

_INVOCATION = re.compile(r"(?:static\s+)?([A-Z][A-Z0-9_]+)\s*\((.*)\)\s*", re.DOTALL)
_MOST_GUESSES = 8
_KINDS = {
    "class_specifier": "class",
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "enum_specifier": "enum",
}


class CReader(CExpressionReader):
    grammar: ClassVar[Callable[[], object]] = tree_sitter_c.language
    has_constructors = False  # whether declaring a variable runs a constructor
    last_template: tuple[Node, Node] | None = None  # the latest templated declaration, and its `template` node

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.template_bodies: Counter[tuple[str, ...]] = Counter()  # how many have each key and parameters

    @classmethod
    def parse(cls, source: bytes) -> Tree:
        return super().parse(prepare_for_parser(source).source)

    @staticmethod
    def line_ending(line: bytes) -> bytes:
        return b";"

    def begin(self, root: Node) -> None:
        super().begin(root)
        row = position = 0
        for start, end in sorted(prepare_for_parser(self.source).unparsed):
            row += self.source.count(b"\n", position, start)
            position = start
            if not re.search(rb"\bif\s+0\s*$", self.source[max(0, start - 20) : start]):
                self.scan_text(start, end, row)

    # Functions: declared, defined in their class or outside it, or made by a macro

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
        named = last if last is not None and self.text(last) == name else name
        kind = "constructor" if constructor else "method" if member else "function"
        meaning = None if declarator.value is UNKNOWN or len(words) > 1 else (tags.FUNCTION, declarator.value)
        whole, qualifier = self.with_template(node), self.qualifier_for(words)
        inner = self.define(whole, named, kind, meaning, body=initializers or body, key=key, qualifier=qualifier)
        for guess in guesses:
            self.add_key(guess + BODY, ALIAS, (tags.DEF, key))
        if len(words) > 1:
            inner.owner = self.resolve_name(words[:-1], tags.TYPE) if words[-2] else UNKNOWN
            inner.context = self.context_with(self.owners(words))
        with self.in_scope(inner):
            parameters: list[Parameter] = []
            inner.names.update(self.read_parameters(declarator.function, parameters if self.has_overloads else None))
        is_inferred = body is not None and declarator.value is UNKNOWN and has_type
        if self.has_overloads:
            label = self.label_overload(inner, parameters, self._label_suffix(whole, declarator, inner, parameters))
            if len(words) == 1:  # otherwise it is declared elsewhere, with its default values
                result = NOTHING if is_inferred else declarator.value
                self.add_meaning(key, (tags.FUNCTION, result))
                self.add_overload(key, parameters, result, label)
        if body is not None:
            self._defer_body(inner, node, body, key if is_inferred else None)

    def _label_suffix(self, whole: Node, declarator: Declarator, inner: Scope, parameters: list[Parameter]) -> str:
        """Return what tells a function from others with the same parameters: `const`, or a template's conditions."""
        suffix = "".join(map(self.text, code_children(declarator.function, "type_qualifier", "ref_qualifier")))
        if whole.type == "template_declaration" and self.facts.definitions[inner.index].has_body:
            signature = (inner.key, suffix, *(each.written for each in parameters))
            self.template_bodies[signature] += 1
            if self.template_bodies[signature] > 1:
                suffix += f"@{self.template_bodies[signature]}"
        return suffix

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
        constructor = self.record_use(CALLS, (tags.FIRST, constructed, OUTSIDE), first)
        self.visit_initializer(constructor, rest[0] if rest else None)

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

    # Macros

    @also_handles("preproc_function_def")
    def on_preproc_def(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        parameters = node.child_by_field_name("parameters")
        if name is None or (value is None and parameters is None):
            return
        word, text = self.text(name), self.text(value).strip()
        with self.in_scope(replace(self.top_scope, index=self.scope.index)):
            key = self.key_for(word, private=True)
            if parameters is not None:
                inner = self.define(node, name, "macro", body=value, key=key)
                self.amend(inner, signature=self.facts.definitions[-1].signature.rstrip(" \\"))
            elif text != word:
                self.define(node, name, "variable", self.lookup(text) if text.isidentifier() else None, key=key)
        if text.startswith("namespace") and "}" not in text:
            self._open_macro_namespace(text)
        if value is not None:
            own_names = {word, *map(self.text, code_children(parameters))}
            self.scan_text(value.start_byte, value.end_byte, value.start_point[0], own_names)

    def _open_macro_namespace(self, text: str) -> None:
        """Make a namespace that a macro opens re-export the global names, since its contents are read as global."""
        key = ROOT
        for name in re.findall(r"(?<!inline )namespace (\w+)", text):
            self.add_key(key := f"{key}.{name}", "namespace")
        if key != ROOT:
            self.add_key(f"{key}.*", ALIAS, (tags.TUPLE, (tags.SPACE, ROOT)))

    # Types

    @also_handles("class_specifier", "union_specifier", "enum_specifier")
    def on_struct_specifier(self, node: Node, whole: Node | None = None, alias: Node | None = None) -> Expr:
        name, body = node.child_by_field_name("name") or alias, node.child_by_field_name("body")
        if body is None:
            return self.type_of(name)
        if name is None:  # its members are read as those of the enclosing type
            self.visit_children(body)
            return derive(tags.INSTANCE, self.scope.owner)
        words, last = self.split_name(name)
        base_clause = find_child(node, "base_class_clause")
        bases = [self._use_base(each) for each in code_children(base_clause, *TYPE_NAME_NODES)]
        key = self.possible_keys(words, private=True)[0]
        at_top_level = not (self.scope.in_function or self.scope.in_class)
        if key[0] != SHARED and at_top_level and not self.in_unnamed_namespace:
            self.add_key(f"{ROOT}.{key}", ALIAS, (tags.DEF, key))  # a header may name it, as an opaque type
        whole, kind = whole or self.with_template(node), _KINDS[node.type]
        meaning = (tags.TUPLE, *bases) if bases else None
        inner = self.define(whole, words[-1], kind, meaning, body=body, key=key, qualifier=self.qualifier_for(words))
        self.template_arguments(last)
        if self.has_constructors:
            inner.context = self.context_with([(tags.SELF, inner.owner), *self.owners(words)])
        with self.in_scope(inner):
            self.visit_children(body)
        if node.type == "enum_specifier" and not find_child(node, "class", "struct"):
            for each in code_children(body):
                if word := self.field_text(each, "name"):
                    self.add_key(self.key_for(word, private=True), ALIAS, (tags.DEF, inner.prefix + word))
        return (tags.INSTANCE, inner.owner)

    def _use_base(self, node: Node) -> Expr:
        words, last = self.split_name(node)
        self.template_arguments(last)
        return derive(tags.INSTANCE, self.record_use(EXTENDS, self.resolve_name(words, tags.TYPE), node))

    def on_enumerator(self, node: Node) -> None:
        name = node.child_by_field_name("name") or node
        kind = "field" if self.scope.in_class else "variable"
        self.define(node, name, kind, key=self.key_for(self.text(name), private=True))
        self.visit_field(node, "value")

    def on_type_definition(self, node: Node) -> None:
        type_node, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
        tag = ""
        if type_node is not None and type_node.type in _KINDS:
            alias = next((each for each in declarators if each.type == "type_identifier"), None)
            tag = self.field_text(type_node, "name") or self.text(alias)
            base = self.on_struct_specifier(type_node, node, alias)
        else:
            base = self.type_of(type_node)
        for declarator in declarators:
            found = self.read_declarator(declarator, base)
            self.read_parameters(found.function)
            if found.name is not None and self.text(found.name) != tag:
                self._define_type_alias(node, found.name, found.value, type_node)

    def on_alias_declaration(self, node: Node) -> None:
        self._define_type_alias(node, node.child_by_field_name("name") or node, self.visit_field(node, "type"), None)

    def _define_type_alias(self, node: Node, name: Node, value: Expr, type_node: Node | None) -> None:
        body = type_node.child_by_field_name("body") if type_node else None
        key = self.key_for(self.text(name), private=True)
        self.define(name if body else self.with_template(node), name, "type", limit_size(value), key=key)

    def on_template_declaration(self, node: Node) -> None:
        parameters = node.child_by_field_name("parameters")
        inner = replace(self.scope, parent=self.scope, names={})
        for each in code_children(parameters):
            name = each.child_by_field_name("declarator") or each.child_by_field_name("name")
            inner.names[self.text(name or find_child(each, "type_identifier"))] = UNKNOWN
        with self.in_scope(inner):
            for child in code_children(node):
                if child != parameters:
                    self.last_template = (child, node)
                    self.visit(child)

    def on_friend_declaration(self, node: Node) -> None:
        """Read a friend that is defined here as a function of the namespace."""
        if function := find_child(node, "function_definition"):
            with self.in_scope(replace(self.scope, prefix=f"{self.namespace}.", qualifier="", in_class=False)):
                self.visit(function)

    # Variables

    @also_handles("field_declaration")
    def on_declaration(self, node: Node) -> None:
        type_node, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
        base = self.type_of(type_node)
        is_standard = base is OUTSIDE or (base[0] == tags.FIRST and base[-1] is OUTSIDE)
        for declarator in declarators:
            found = self.read_declarator(declarator, base)
            if found.name is None:
                continue
            initial = found.initial or node.child_by_field_name("value") or node.child_by_field_name("default_value")
            if found.function is not None and not self.scope.in_function:
                self.define_function(node, found)
            elif found.function is not None and (is_standard or not self.has_constructors):
                self.read_parameters(found.function)
            elif self.scope.in_function:
                self.bind_local(found, self._visit_initial_value(found, initial))
            else:
                self._define_variable(node, found, initial)

    def _visit_initial_value(self, found: Declarator, initial: Node | None) -> Expr:
        """Return a variable's initial value, and record the call of the constructor that its declaration implies."""
        constructor = UNKNOWN
        by_arguments = found.initial is None or found.initial.type in ("argument_list", "initializer_list")
        if self.has_constructors and found.direct and by_arguments and found.name is not None:
            constructor = self.use_constructor(found.value, found.name)
        if found.function is not None:
            arguments = found.function
            self.with_arguments(constructor, lambda: self.visit_misread_arguments(arguments))
        elif constructor is not UNKNOWN:
            self.visit_initializer(constructor, initial)
        else:
            return self.visit(initial)
        return UNKNOWN

    def _define_variable(self, node: Node, found: Declarator, initial: Node | None) -> None:
        words, last = self.split_name(found.name)
        if last is None or last.is_missing or not words[-1].isidentifier():
            self.visit(initial)
            return
        is_constructed = not self.scope.in_class and not self.has_specifier(node, "extern")
        value = self._visit_initial_value(found, initial) if is_constructed else self.visit(initial)
        key = self.possible_keys(words, private=self.has_specifier(node, "static"))[0]
        kind = "field" if self.scope.in_class or len(words) > 1 else "variable"
        meaning = limit_size(value) if found.value is UNKNOWN else found.value
        whole, qualifier = self.with_template(node), self.qualifier_for(words)
        self.define(whole, last, kind, meaning, body=if_multiline(initial), key=key, qualifier=qualifier)


class CppReader(CReader):
    grammar = tree_sitter_cpp.language
    has_constructors = has_overloads = True
