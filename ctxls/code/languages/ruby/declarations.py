"""Ruby's definitions, and the calls that act as declarations."""

import re
from dataclasses import replace

import tree_sitter_ruby
from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comment_types import comments_above
from ctxls.code.languages.common.doc_comments import comment_summary, one_line
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.syntax_nodes import field_children, first_child
from ctxls.code.languages.expressions import NOTHING, UNKNOWN, Expr, bounded, derived, either
from ctxls.code.languages.facts import ALIAS, CLASS_SIDE, IMPORTS, REFERS, Facts
from ctxls.code.languages.ruby.constants import CONSTANTS, ROOT
from ctxls.code.languages.ruby.expressions import RUNNING, RubyValueReader
from ctxls.code.languages.ruby.missing_end_repair import STRINGS, with_ends

_GROUPS = frozenset({"describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context"})
_EXAMPLES = frozenset({"it", "specify", "example", "scenario", "test", "xit", "fit"})
_LETS = frozenset({"let", "let!", "subject", "subject!"})
_ON_INSTANCES = re.compile(r"(before|after|around)(_\w+)?|setup|teardown|validate|helper_method|define_method")
_CLASS_MAKERS = {"Struct.new": "class", "Class.new": "class", "Data.define": "class", "Module.new": "module"}
_PARAM = re.compile(r"@param +(?:(\w+) +\[(.*?)\]|\[(.*?)\] +(\w+))")
_RETURN = re.compile(r"@return +\[(.*?)\]")


class RubyReader(RubyValueReader):
    grammar = tree_sitter_ruby.language
    hash_comments = True
    strings = STRINGS
    doc_comments = False  # the grammar hangs those of a body's first statement elsewhere

    def read(self, root: Node) -> Facts:
        if root.has_error and (mended := with_ends(self.source)) != self.source:
            self.source, root = mended, self.parse(mended).root_node
        return super().read(root)

    def _document(self, node: Node, inner: Scope) -> str:
        comments = comments_above(node)
        if comments:
            found = self.facts.definitions[inner.index]
            start = found.start - comments.count("\n") - 1
            self.facts.definitions[inner.index] = found._replace(start=start, doc=comment_summary(comments))
        return comments

    # Classes and constants

    def on_class(self, node: Node) -> None:
        name, superclass = node.child_by_field_name("name"), node.child_by_field_name("superclass")
        if name is None:
            return self.visit_children(node)
        inner = self.open_class(node, name, node.type, first_child(superclass), (superclass or name).next_sibling)
        self._document(node, inner)
        with self.in_scope(inner):
            self.visit_field(node, "body")
        return None

    on_module = on_class

    def on_singleton_class(self, node: Node) -> None:
        key = self._singleton(node.child_by_field_name("value"))
        with self.in_scope(replace(self.scope, prefix=f"{key}.", owner=UNKNOWN, names={}, in_class=True)):
            self.visit_field(node, "body")

    def _singleton(self, written: Node | None) -> str:
        """The key of the class that holds an object's own methods."""
        name = self.text(written)
        if (name == "self" and self.scope.in_class) or self.scope.context.endswith(f".{name}"):
            return self.scope.context + CLASS_SIDE
        if written is not None and written.type in CONSTANTS:
            return self.key_for(written) + CLASS_SIDE
        return f"object@{written.start_byte if written else 0}"

    def on_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None or left.type not in CONSTANTS:
            certain = node == self.unconditional
            self.assign(left, value := self.visit(right), certain=certain)
            return value
        maker = f"{self.field_text(right, 'receiver')}.{self.field_text(right, 'method')}"
        if maker in _CLASS_MAKERS:
            given, block = field_children(right, "arguments"), right.child_by_field_name("block")
            parent = given[0] if given and maker == "Class.new" else None
            inner = self.open_class(node, left, _CLASS_MAKERS[maker], parent, block)
            with self.in_scope(inner):
                self._attributes("attr_accessor", node, given)
                self.visit(block.child_by_field_name("body") if block else None)
        else:
            value = self.constant(right) if right.type in CONSTANTS else self.visit(right)
            key = self.key_for(left)
            kind = "field" if self.scope.in_class else "variable"
            inner = self.define(node, key.rpartition(".")[2], kind, bounded(value), key=key)
        self._document(node, inner)
        return UNKNOWN

    # Methods

    def on_method(self, node: Node, whole: Node | None = None) -> None:
        named = node.child_by_field_name("name") or node
        name, body = self.text(named), node.child_by_field_name("body")
        own = node.child_by_field_name("object")
        holder = self._singleton(own) if own else self.scope.prefix[:-1]
        kind = "function" if holder == ROOT else "constructor" if name == "initialize" else "method"
        key, head = f"{holder}.{name}", node.child_by_field_name("parameters") or named
        inner = self.define(whole or node, named, kind, body=head.next_sibling, key=key)
        comments = self._document(whole or node, inner)
        inner.parent, inner.owner = None, UNKNOWN if holder == ROOT else (tags.DEF, holder)
        inner.names[RUNNING] = (tags.DEF, name)

        def read_body() -> None:
            self.parameters(node)
            for before, first, second, after in _PARAM.findall(comments):
                if f" {before or after}" in inner.names:
                    self.bind(f" {before or after}", self.documented(first or second))
            if body is not None:
                is_list = body.type == "body_statement"
                inner.results.append(self.sequence(body, unconditional=True) if is_list else self.visit(body))
            told = _RETURN.search(comments)
            result = (tags.FIRST, self.documented(told[1]), self.inferred_result()) if told else self.inferred_result()
            self.add_meaning(key, (tags.FUNCTION, result, bounded(either(*inner.yields)) if inner.yields else UNKNOWN))

        self.defer(inner, read_body)

    on_singleton_method = on_method

    def _attributes(self, how: str, node: Node, given: list[Node]) -> None:
        """A reader and a writer of one name are one definition."""
        prefix = self.scope.prefix
        told = _RETURN.search(comments_above(node))
        for name in filter(None, map(self.word, given)):
            value = self.documented(told[1]) if told else (tags.ATTR, (tags.SELF, (tags.DEF, prefix[:-1])), f"@{name}")
            word = f"{name}=" if how == "attr_writer" else name
            self._document(node, self.define(node, word, "method", (tags.FUNCTION, value)))
            if how.endswith("accessor"):
                self.add_key(f"{prefix}{name}=", ALIAS, (tags.DEF, prefix + name))

    def on_alias(self, node: Node) -> None:
        self._alias(self.field_text(node, "name").lstrip(":"), self.field_text(node, "alias").lstrip(":"), node)

    def _alias(self, new: str, old: str, node: Node) -> None:
        key = self.scope.prefix + old
        target = (
            (tags.DEF, key)
            if key in self.facts.kinds
            else (tags.ATTR, (tags.INSTANCE, (tags.DEF, self.scope.prefix[:-1])), old)
        )
        self.record_use(REFERS, target, node)
        self.add_key(self.scope.prefix + new, ALIAS, target)

    # Calls that declare

    def on_call(self, node: Node) -> Expr:
        name, receiver = self.field_text(node, "method") or "call", node.child_by_field_name("receiver")
        given, block = field_children(node, "arguments"), node.child_by_field_name("block")
        bare = receiver is None
        if block is not None and (bare or (receiver and receiver.type == "constant" and name in _GROUPS)):
            if self._declaring_block(node, name, given, block):
                return UNKNOWN
        elif bare and self._declaration(node, name, given):
            return UNKNOWN
        if block is not None and (name, self.text(receiver) if name == "new" else "") == ("new", "Class"):
            return self._anonymous_class(given, block)
        value = self.call(node, name, given)
        return NOTHING if bare and name in ("raise", "fail") else value

    def _declaration(self, node: Node, name: str, given: list[Node]) -> bool:
        """True if there is no more to it."""
        holder, words = self.scope.prefix[:-1], [self.word(each) for each in given]
        declaring = self.scope.scope_of(RUNNING) is None and holder != ROOT
        if name in ("require", "require_relative", "load", "autoload") and words and words[-1]:
            self.record_use(IMPORTS, (tags.MODULE, "./" * (name == "require_relative") + words[-1]), node)
        if not declaring:
            return False
        if name == "module_function":
            self.inherit(holder + CLASS_SIDE, (tags.INSTANCE, (tags.DEF, holder)))
        if len(given) == 1 and given[0].type in ("method", "singleton_method"):
            self.on_method(given[0], node)
        elif name in ("include", "extend", "prepend"):
            for module in reversed(given):
                self.mix_in(name, holder, module)
        elif name in ("attr", "attr_reader", "attr_writer", "attr_accessor"):
            self._attributes(name, node, given)
        elif name == "alias_method" and len(words) == 2 and all(words):
            self._alias(words[0], words[1], node)
        else:
            for at, word in zip(given, words, strict=True) if _ON_INSTANCES.fullmatch(name) else ():
                if word:  # a callback, given by its name
                    self.record_use(REFERS, (tags.ATTR, (tags.SELF, (tags.DEF, holder)), word), at)
            return False
        return True

    def _declaring_block(self, node: Node, name: str, given: list[Node], block: Node) -> bool:
        scope, holder = self.scope, self.scope.prefix[:-1]
        if scope.scope_of(RUNNING) is not None:
            return False
        word = self.word(given[0]) if given else ""
        if name in _GROUPS or (name in _EXAMPLES and (given or holder != ROOT)):
            self._test(node, name, given, block)
        elif name == "class_methods":
            self.add_key(f"{holder}.ClassMethods", "module")
            self.read_block(block, replace(scope.block(), prefix=f"{holder}.ClassMethods."), UNKNOWN)
        elif name in _LETS and holder.startswith("test@"):
            result = bounded(self.read_block(block, scope.block(), UNKNOWN))
            for each in {word or "subject", "subject" if "subject" in name else word}:
                self.add_key(scope.prefix + each, ALIAS, (tags.FUNCTION, result))
        elif _ON_INSTANCES.fullmatch(name) and holder != ROOT:
            self.send(None, name, node)
            self.visit_all(given)
            inner = scope.block()
            if name == "define_method" and word:
                inner = self.define(node, word, "method", body=block)
            self.read_block(block, replace(inner, owner=(tags.DEF, holder)), UNKNOWN)
        else:
            return False
        return True

    def _test(self, node: Node, name: str, given: list[Node], block: Node) -> None:
        """A group of examples is a class, and inherits from the group around it."""
        outer = self.scope.prefix[:-1]
        values = [self.visit(each) for each in given]
        title = " ".join(self.text(each).strip("'\"") for each in given[:2] if each.type != "pair")
        title = one_line(title or self.text(block.child_by_field_name("body")) or name, 80)
        key = f"test@{node.start_byte}"
        inner = self.define(node, title, "test", body=block, key=key)
        inner.qualifier, inner.owner = inner.qualifier[:-1] + " > ", (tags.DEF, outer)
        if name in _GROUPS:
            inner.prefix, inner.owner = f"{key}<group>.", (tags.DEF, f"{key}<group>")
            self.add_key(inner.owner[1], "class")
            self.inherit(inner.owner[1], (tags.INSTANCE, (tags.DEF, outer)))
            if given and given[0].type in CONSTANTS:
                self.add_key(f"{inner.prefix}described_class", ALIAS, (tags.FUNCTION, values[0]))
                self.add_key(f"{key}<described>", "class")
                made = derived(tags.INSTANCE, self.constant(given[0], ""))
                self.add_key(f"{key}<described>.subject", ALIAS, (tags.FUNCTION, made))
                self.inherit(inner.owner[1], (tags.INSTANCE, (tags.DEF, f"{key}<described>")))
        self.read_block(block, inner, UNKNOWN)

    def _anonymous_class(self, given: list[Node], block: Node) -> Expr:
        key = f"class@{block.start_byte}"
        self.add_key(key, "class", (tags.TUPLE, *(derived(tags.INSTANCE, self.constant(each)) for each in given)))
        inner = replace(self.scope.block(), prefix=f"{key}.", owner=UNKNOWN)
        self.read_block(block, inner, UNKNOWN)
        return UNKNOWN
