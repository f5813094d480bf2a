"""Reads Ruby's definitions, and the calls that act as declarations, such as `attr_reader` and `include`."""

import re
from dataclasses import replace

import tree_sitter_ruby
from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.doc_comment_types import comments_above
from ctxls.code.languages.common.doc_comments import comment_summary, one_line
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import field_items, first_child
from ctxls.code.languages.expressions import NOTHING, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import ALIAS, CLASS_SIDE, IMPORTS, REFERS, Facts
from ctxls.code.languages.ruby.constants import CONSTANT_NODES, ROOT
from ctxls.code.languages.ruby.expressions import CURRENT_METHOD, RubyExpressionReader
from ctxls.code.languages.ruby.missing_end_repair import STRINGS, add_missing_ends

_TEST_GROUPS = frozenset({"describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context"})
_TEST_EXAMPLES = frozenset({"it", "specify", "example", "scenario", "test", "xit", "fit"})
_LETS = frozenset({"let", "let!", "subject", "subject!"})
_CALLBACK_MACROS = re.compile(r"(before|after|around)(_\w+)?|setup|teardown|validate|helper_method|define_method")
_CLASS_MAKERS = {"Struct.new": "class", "Class.new": "class", "Data.define": "class", "Module.new": "module"}
_PARAM = re.compile(r"@param +(?:(\w+) +\[(.*?)\]|\[(.*?)\] +(\w+))")
_RETURN = re.compile(r"@return +\[(.*?)\]")


class RubyReader(RubyExpressionReader):
    grammar = tree_sitter_ruby.language
    hash_comments = True
    string_pattern = STRINGS
    doc_comments = False  # the grammar puts the comment on a body's first statement elsewhere

    def read(self, root: Node) -> Facts:
        if root.has_error and (mended := add_missing_ends(self.source)) != self.source:
            self.source, root = mended, self.parse(mended).root_node
        return super().read(root)

    def _attach_comments(self, node: Node, inner: Scope) -> str:
        """Take a definition's summary from the comments above it, and return them whole."""
        comments = comments_above(node)
        if comments:
            start = self.facts.definitions[inner.index].start - comments.count("\n") - 1
            self.amend(inner, start=start, doc=comment_summary(comments))
        return comments

    # Classes and constants

    @also_handles("module")
    def on_class(self, node: Node) -> None:
        name, superclass = node.child_by_field_name("name"), node.child_by_field_name("superclass")
        if name is None:
            return self.visit_children(node)
        inner = self.open_class(node, name, node.type, first_child(superclass), (superclass or name).next_sibling)
        self._attach_comments(node, inner)
        with self.in_scope(inner):
            self.visit_field(node, "body")
        return None

    def on_singleton_class(self, node: Node) -> None:
        key = self._singleton_key(node.child_by_field_name("value"))
        with self.in_scope(replace(self.scope, prefix=f"{key}.", owner=UNKNOWN, names={}, in_class=True)):
            self.visit_field(node, "body")

    def _singleton_key(self, object_node: Node | None) -> str:
        """Return the key of the class that holds an object's own methods."""
        name = self.text(object_node)
        if (name == "self" and self.scope.in_class) or self.scope.context.endswith(f".{name}"):
            return self.scope.context + CLASS_SIDE
        if object_node is not None and object_node.type in CONSTANT_NODES:
            return self.key_for(object_node) + CLASS_SIDE
        return f"object@{object_node.start_byte if object_node else 0}"

    def on_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None or left.type not in CONSTANT_NODES:
            always_runs = node == self.unconditional_node
            self.assign(left, value := self.visit(right), always_runs=always_runs)
            return value
        maker = f"{self.field_text(right, 'receiver')}.{self.field_text(right, 'method')}"
        if maker in _CLASS_MAKERS:
            arguments, block = field_items(right, "arguments"), right.child_by_field_name("block")
            parent = arguments[0] if arguments and maker == "Class.new" else None
            inner = self.open_class(node, left, _CLASS_MAKERS[maker], parent, block)
            with self.in_scope(inner):
                self._define_attributes("attr_accessor", node, arguments)
                self.visit(block.child_by_field_name("body") if block else None)
        else:
            value = self.use_constant(right) if right.type in CONSTANT_NODES else self.visit(right)
            key = self.key_for(left)
            kind = "field" if self.scope.in_class else "variable"
            inner = self.define(node, key.rpartition(".")[2], kind, limit_size(value), key=key)
        self._attach_comments(node, inner)
        return UNKNOWN

    # Methods

    @also_handles("singleton_method")
    def on_method(self, node: Node, whole: Node | None = None) -> None:
        name_node = node.child_by_field_name("name") or node
        name, body = self.text(name_node), node.child_by_field_name("body")
        object_node = node.child_by_field_name("object")
        holder = self._singleton_key(object_node) if object_node else self.scope.prefix[:-1]
        kind = "function" if holder == ROOT else "constructor" if name == "initialize" else "method"
        key, head = f"{holder}.{name}", node.child_by_field_name("parameters") or name_node
        inner = self.define(whole or node, name_node, kind, body=head.next_sibling, key=key)
        comments = self._attach_comments(whole or node, inner)
        inner.parent, inner.owner = None, UNKNOWN if holder == ROOT else (tags.DEF, holder)
        inner.names[CURRENT_METHOD] = (tags.DEF, name)

        def read_body() -> None:
            self.bind_parameters(node)
            for before, first, second, after in _PARAM.findall(comments):
                if f" {before or after}" in inner.names:
                    self.bind(f" {before or after}", self.documented_value(first or second))
            if body is not None:
                is_list = body.type == "body_statement"
                inner.results.append(self.visit_statements(body, unconditional=True) if is_list else self.visit(body))
            result = self.inferred_result()
            if returns := _RETURN.search(comments):
                result = (tags.FIRST, self.documented_value(returns[1]), result)
            callback = limit_size(either(*inner.yields)) if inner.yields else UNKNOWN
            self.add_meaning(key, (tags.FUNCTION, result, callback))

        self.defer(inner, read_body)

    def _define_attributes(self, macro: str, node: Node, arguments: list[Node]) -> None:
        """Define the methods of `attr_accessor` or the like. A reader and its writer are one definition."""
        prefix = self.scope.prefix
        returns = _RETURN.search(comments_above(node))
        for name in filter(None, map(self.symbol_text, arguments)):
            variable = (tags.ATTR, (tags.SELF, (tags.DEF, prefix[:-1])), f"@{name}")
            value = self.documented_value(returns[1]) if returns else variable
            word = f"{name}=" if macro == "attr_writer" else name
            self._attach_comments(node, self.define(node, word, "method", (tags.FUNCTION, value)))
            if macro.endswith("accessor"):
                self.add_key(f"{prefix}{name}=", ALIAS, (tags.DEF, prefix + name))

    def on_alias(self, node: Node) -> None:
        self._alias_method(self.field_text(node, "name").lstrip(":"), self.field_text(node, "alias").lstrip(":"), node)

    def _alias_method(self, new: str, old: str, node: Node) -> None:
        key = self.scope.prefix + old
        inherited = (tags.ATTR, (tags.INSTANCE, (tags.DEF, self.scope.prefix[:-1])), old)
        target = (tags.DEF, key) if key in self.facts.kinds else inherited
        self.add_key(self.scope.prefix + new, ALIAS, self.record_use(REFERS, target, node))

    # Calls that declare

    def on_call(self, node: Node) -> Expr:
        name, receiver = self.field_text(node, "method") or "call", node.child_by_field_name("receiver")
        arguments, block = field_items(node, "arguments"), node.child_by_field_name("block")
        bare = receiver is None
        if block is not None and (bare or (receiver and receiver.type == "constant" and name in _TEST_GROUPS)):
            if self._read_declaring_block(node, name, arguments, block):
                return UNKNOWN
        elif bare and self._read_declaring_call(node, name, arguments):
            return UNKNOWN
        if block is not None and name == "new" and self.text(receiver) == "Class":
            return self._anonymous_class(arguments, block)
        value = self.visit_call(node, name, arguments)
        return NOTHING if bare and name in ("raise", "fail") else value

    def _read_declaring_call(self, node: Node, name: str, arguments: list[Node]) -> bool:
        """Read a call that may declare something. Return True if it need not also be read as an ordinary call."""
        holder, words = self.scope.prefix[:-1], [self.symbol_text(each) for each in arguments]
        declaring = self.scope.scope_of(CURRENT_METHOD) is None and holder != ROOT
        if name in ("require", "require_relative", "load", "autoload") and words and words[-1]:
            self.record_use(IMPORTS, (tags.MODULE, f"./{words[-1]}" if name == "require_relative" else words[-1]), node)
        if not declaring:
            return False
        if name == "module_function":
            self.inherit(holder + CLASS_SIDE, (tags.INSTANCE, (tags.DEF, holder)))
        if len(arguments) == 1 and arguments[0].type in ("method", "singleton_method"):
            self.on_method(arguments[0], node)
        elif name in ("include", "extend", "prepend"):
            for module in reversed(arguments):
                self.mix_in(name, holder, module)
        elif name in ("attr", "attr_reader", "attr_writer", "attr_accessor"):
            self._define_attributes(name, node, arguments)
        elif name == "alias_method" and len(words) == 2 and all(words):
            self._alias_method(words[0], words[1], node)
        else:
            for at, word in zip(arguments, words, strict=True) if _CALLBACK_MACROS.fullmatch(name) else ():
                if word:  # a callback, given by its name
                    self.record_use(REFERS, (tags.ATTR, (tags.SELF, (tags.DEF, holder)), word), at)
            return False
        return True

    def _read_declaring_block(self, node: Node, name: str, arguments: list[Node], block: Node) -> bool:
        """Read a call whose block declares something, such as `describe` or `let`. Return False for any other."""
        scope, holder = self.scope, self.scope.prefix[:-1]
        if scope.scope_of(CURRENT_METHOD) is not None:
            return False
        word = self.symbol_text(arguments[0]) if arguments else ""
        if name in _TEST_GROUPS or (name in _TEST_EXAMPLES and (arguments or holder != ROOT)):
            self._define_test(node, name, arguments, block)
        elif name == "class_methods":
            self.add_key(f"{holder}.ClassMethods", "module")
            self.read_block(block, replace(scope.block(), prefix=f"{holder}.ClassMethods."), UNKNOWN)
        elif name in _LETS and holder.startswith("test@"):
            result = limit_size(self.read_block(block, scope.block(), UNKNOWN))
            for each in {word or "subject", "subject" if "subject" in name else word}:
                self.add_key(scope.prefix + each, ALIAS, (tags.FUNCTION, result))
        elif _CALLBACK_MACROS.fullmatch(name) and holder != ROOT:
            self.use_method(None, name, node)
            self.visit_all(arguments)
            inner = scope.block()
            if name == "define_method" and word:
                inner = self.define(node, word, "method", body=block)
            self.read_block(block, replace(inner, owner=(tags.DEF, holder)), UNKNOWN)
        else:
            return False
        return True

    def _define_test(self, node: Node, name: str, arguments: list[Node], block: Node) -> None:
        """Define an example or a group of them. A group is a class, which inherits from the group around it."""
        outer = self.scope.prefix[:-1]
        values = [self.visit(each) for each in arguments]
        title = " ".join(self.text(each).strip("'\"") for each in arguments[:2] if each.type != "pair")
        title = one_line(title or self.text(block.child_by_field_name("body")) or name, 80)
        key = f"test@{node.start_byte}"
        inner = self.define(node, title, "test", body=block, key=key)
        inner.qualifier, inner.owner = inner.qualifier[:-1] + " > ", (tags.DEF, outer)
        if name in _TEST_GROUPS:
            inner.prefix, inner.owner = f"{key}<group>.", (tags.DEF, f"{key}<group>")
            self.add_key(inner.owner[1], "class")
            self.inherit(inner.owner[1], (tags.INSTANCE, (tags.DEF, outer)))
            if arguments and arguments[0].type in CONSTANT_NODES:
                self.add_key(f"{inner.prefix}described_class", ALIAS, (tags.FUNCTION, values[0]))
                self.add_key(f"{key}<described>", "class")
                instance = derive(tags.INSTANCE, self.use_constant(arguments[0], ""))
                self.add_key(f"{key}<described>.subject", ALIAS, (tags.FUNCTION, instance))
                self.inherit(inner.owner[1], (tags.INSTANCE, (tags.DEF, f"{key}<described>")))
        self.read_block(block, inner, UNKNOWN)

    def _anonymous_class(self, arguments: list[Node], block: Node) -> Expr:
        key = f"class@{block.start_byte}"
        bases = [derive(tags.INSTANCE, self.use_constant(each)) for each in arguments]
        self.add_key(key, "class", (tags.TUPLE, *bases))
        self.read_block(block, replace(self.scope.block(), prefix=f"{key}.", owner=UNKNOWN), UNKNOWN)
        return UNKNOWN
