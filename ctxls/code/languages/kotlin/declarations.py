"""Kotlin's classes, objects, functions and properties."""

import posixpath
import re
from collections.abc import Sequence

import tree_sitter_kotlin
from tree_sitter import Node, Tree

from ctxls.code.languages import expressions as x
from ctxls.code.languages.common.java_like_reader import INIT, shape_of
from ctxls.code.languages.common.jvm_reader import FIELD
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import first_part, multiline, part, parts
from ctxls.code.languages.expressions import UNKNOWN, Expr, bounded, derived
from ctxls.code.languages.facts import ALIAS, CALLS, SHARED, TYPE_SIDE
from ctxls.code.languages.kotlin.expressions import KotlinValueReader
from ctxls.code.languages.kotlin.grammar_workarounds import parse_leniently
from ctxls.code.languages.kotlin.types import TYPES

_JVM_NAME = re.compile(rb'@file:\s*JvmName\("(\w+)"\)')
_BODIES = ("class_body", "enum_class_body")


class KotlinReader(KotlinValueReader):
    grammar = tree_sitter_kotlin.language

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._constructed: dict[str, Scope] = {}  # by a class's prefix: where its constructor's parameters are in sight
        self._companions: dict[str, str] = {}  # the prefix of each, and of its class

    @classmethod
    def parse(cls, source: bytes) -> Tree:
        return parse_leniently(source, super().parse)

    def finish(self) -> None:
        for key in list(self.facts.kinds):
            holder, _, name = key.rpartition(".")
            outer = self._companions.get(f"{holder}.")
            if outer and name != INIT and outer + name not in self.facts.kinds:
                self.enter(outer + name, ALIAS, (x.DEF, key))
        # Java finds the file's functions in a class that is named after it.
        chosen, stem = _JVM_NAME.search(self.source), posixpath.basename(self.path).partition(".")[0]
        facade = self.top.prefix + (chosen[1].decode() if chosen else f"{stem[:1].upper()}{stem[1:]}Kt")
        self.enter(facade, ALIAS, (x.SPACE, self.top.prefix[:-1]))
        super().finish()

    def on_package_header(self, node: Node) -> None:
        self.package(part(node, "qualified_identifier"))

    def on_import(self, node: Node) -> None:
        alias = self.name(node.children[-1]) if part(node, "as") else ""
        self.imports(first_part(node), part(node, "*") is not None, alias, node)

    def on_type_alias(self, node: Node) -> None:
        with self.within(self.scope.block()):
            self.visit(part(node, "type_parameters"))
            value = self.visit(part(node, *TYPES))
        self.declare(node, part(node, "identifier") or "", "type", value)

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        kind = "interface" if part(node, "interface") else "enum" if "enum" in self.modifiers(node) else "class"
        name = node.child_by_field_name("name") or ""
        self._class(node, self.declare_class(node, name, kind, part(node, *_BODIES)))

    def on_object_declaration(self, node: Node) -> None:
        inner = self.declare_class(
            node, node.child_by_field_name("name") or "Companion", "object", part(node, *_BODIES)
        )
        if node.type == "companion_object":
            self._companions[inner.prefix] = self.scope.prefix
        else:
            self.enter(f"{inner.prefix}{FIELD}INSTANCE", ALIAS, (x.INSTANCE, inner.owner))
        self._class(node, inner)

    on_companion_object = on_object_declaration

    def on_object_literal(self, node: Node) -> Expr:
        bases = self._bases(node)
        inner = self.anonymous_class(node, self.names(bases[0][0])[-1] if bases else "object", part(node, *_BODIES))
        self._class(node, inner)
        return (x.INSTANCE, inner.owner)

    def on_enum_entry(self, node: Node) -> None:
        name, value = part(node, "identifier") or node, derived(x.INSTANCE, self.scope.owner)
        self.body(self.scope.block(), lambda: self.visit(part(node, "value_arguments")))
        if body := part(node, "class_body"):
            self._class(node, self.declare_class(node, name, "object", body), self.base(self.scope.owner, name))
        else:
            self.declare(node, name, "field", value, key=self.scope.prefix + FIELD + self.name(name))

    def _bases(self, node: Node) -> list[tuple[Node, Node]]:
        """Each base's name, and what holds it with its arguments or its delegate."""
        listed = parts(part(node, "delegation_specifiers"))
        holders = (part(each, "constructor_invocation", "explicit_delegation") or each for each in listed)
        return [(written, each) for each in holders if (written := part(each, "user_type"))]

    def _class(self, node: Node, inner: Scope, *implied: Expr) -> None:
        body = part(node, *_BODIES)
        inner.names[f"this@{self.facts.definitions[-1].name}"] = inner.names["this"]
        with self.within(inner):
            for kind in ("modifiers", "type_parameters", "type_constraints"):
                self.visit(part(node, kind))
            bases, rest = list(implied), []
            for written, holder in self._bases(node):
                named = self.type_named(self.names(written))
                self.type_arguments(written)
                bases.append(self.base(named, written))
                if holder.type == "constructor_invocation":
                    self.use(CALLS, (x.FIRST, UNKNOWN, (x.ATTR, named, INIT)), written)
                rest += [each for each in parts(holder) if each != written]
            outer_context, companion = inner.context, part(body, "companion_object")
            name = (self.field_text(companion, "name") or "Companion") if companion else ""
            self.open_class(inner, bases, *([(x.DEF, inner.prefix + name)] if name else []))
            start = self._constructed[inner.prefix] = inner.block()
            self._primary_constructor(part(node, "primary_constructor"), body, start)
            before = start.block()  # a base's arguments are worked out before there is an instance
            before.context = inner.context if companion else outer_context
            self.body(before, lambda: [self.visit(each) for each in rest])
            self.visit(body)

    def _primary_constructor(self, node: Node | None, body: Node | None, start: Scope) -> None:
        """It is shown as a definition only beside secondary ones. Alone, the class stands for it."""
        listed = part(node, "class_parameters")
        with self.within(start):
            meaning = self.signature(UNKNOWN, self.parameters(listed))
        if node and part(body, "secondary_constructor"):
            self.declare(node, INIT, "constructor", meaning)
        elif node:
            self.enter(self.scope.prefix + INIT, "constructor", meaning)
        for each in parts(listed):
            if part(each, "val", "var") and (name := part(each, "identifier")):
                key = self.scope.prefix + FIELD + self.name(name)
                self.declare(each, name, "property", start.names.get(self.name(name), UNKNOWN), key=key)
                self._accessors(self.scope.prefix, self.name(name), key)

    def on_secondary_constructor(self, node: Node) -> None:
        inner = self.declare(node, INIT, "constructor", body=part(node, "block"))
        with self.within(inner):
            self.visit(part(node, "modifiers"))
            parameters = self.parameters(part(node, "function_value_parameters"))
        self.mean(self.scope.prefix + INIT, self.signature(UNKNOWN, parameters))
        self.body(inner, lambda: [self.visit(part(node, kind)) for kind in ("constructor_delegation_call", "block")])

    def on_constructor_delegation_call(self, node: Node) -> None:
        owner = self.receiver() if part(node, "this") else derived(x.SUPER, self.scope.owner)
        self.use(CALLS, (x.FIRST, UNKNOWN, (x.ATTR, owner, INIT)), node)
        self.children(node)

    def on_anonymous_initializer(self, node: Node) -> None:
        self.body(self._constructed.get(self.scope.prefix, self.scope).block(), lambda: self.children(node))

    # Functions and properties

    def signature(self, result: Expr, parameters: Sequence[Expr]) -> Expr:
        """Only the last parameter is listed, for a trailing lambda. Its type may be an alias."""
        last = [each for each in parameters[-1:] if shape_of(each)[0] in (x.FUNCTION, x.INSTANCE)]
        return (x.FUNCTION, result, *last)

    def _member(self, node: Node, named: Node, kind: str, mark: str, body: Node | None) -> tuple[Scope, str]:
        """Declares a function or a property, perhaps an extension. Returns the scope inside it, and its key."""
        outer, name, extended = self.scope, self.name(named), self.extended(node)
        private = outer is self.top and "private" in self.modifiers(node)
        prefix = "" if private and name[:1] != SHARED else outer.prefix  # backquotes allow any name
        owner = self.names(part(extended, "user_type") or extended)[-1] if extended else ""
        key = f"{prefix}{owner}+{mark}{name}" if extended else prefix + mark + name
        qualifier = f"{owner}." if owner and outer is self.top else None
        inner = self.declare(node, named, kind, body=body, key=key, qualifier=qualifier)
        if name != self.text(named):
            quoted = self.facts.definitions[-1]
            self.facts.definitions[-1] = quoted._replace(name=name, qualname=quoted.qualname.replace("`", ""))
        with self.within(inner):
            for child in ("modifiers", "type_parameters", "type_constraints"):
                self.visit(part(node, child))
            if extended:
                receiver = self.visit(extended)
                self.receive(receiver, name)
                self.extend(prefix, receiver, mark + name, key)
                self.enter(prefix + mark + name, ALIAS, (x.DEF, key))  # for a receiver that goes unsaid
        return inner, key

    def on_function_declaration(self, node: Node) -> None:
        body, kind = part(node, "function_body"), "method" if self.scope.in_class else "function"
        inner, key = self._member(node, node.child_by_field_name("name") or node.children[0], kind, "", body)
        with self.within(inner):
            parameters = self.parameters(part(node, "function_value_parameters"))
            declared = self.declared(node)
            extended = self.text(self.extended(node))
            if declared == (x.INSTANCE, inner.names.get(extended + TYPE_SIDE)):  # `fun <T : Base> T.f(): T`
                declared = (x.SELF, inner.names[extended + TYPE_SIDE])

        def read() -> None:
            value = self.visit(body)
            result = declared or (bounded(value) if part(body, "=") else UNKNOWN)
            self.mean(key, self.signature(result, parameters))

        self.body(inner, read)

    def on_property_declaration(self, node: Node) -> None:
        target = part(node, "variable_declaration", "multi_variable_declaration")
        name, initial = part(target, "identifier"), self.initial(node) or part(node, "property_delegate")
        if self.scope.local or name is None:
            self.assign(target, self.visit(initial))
            return
        getter, kind = part(node, "getter"), "property" if self.scope.in_class else "variable"
        inner, key = self._member(node, name, kind, FIELD, multiline(initial) or part(node, "getter", "setter"))
        if key[0] == SHARED and not self.extended(node):
            self._accessors(self.scope.prefix, self.name(name), key)
        start = inner.block()
        start.parent = inner if self.extended(node) else self._constructed.get(self.scope.prefix, inner)

        def read() -> None:
            with self.within(start):
                value = self.visit(initial)
            declared = self.declared(target)
            self.bind("field", declared or value)
            got = self.visit(part(getter, "function_body"))
            if setter := part(node, "setter"):
                self.bind(self.name(part(setter, "identifier")), declared or value)
                self.visit(part(setter, "function_body"))
            self.mean(key, declared or bounded(value if initial else got))

        self.body(inner, read)

    def on_property_delegate(self, node: Node) -> Expr:
        value = self.inner(node)
        return value[1][1] if value[0] == x.RECORD else UNKNOWN  # only `lazy` is understood

    def _accessors(self, prefix: str, name: str, key: str) -> None:
        """The methods by which Java reads and writes a property."""
        word = name[:1].upper() + name[1:]
        for method in (name, f"set{name[2:]}") if re.match(r"is[A-Z]", name) else (f"get{word}", f"set{word}"):
            self.enter(prefix + method, ALIAS, (x.DEF, key))
