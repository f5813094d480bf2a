"""Reads Ruby's expressions, local variables and blocks."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import also_handles
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child, list_items
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, either, limit_size
from ctxls.code.languages.facts import CALLS, REFERS, SLOT
from ctxls.code.languages.ruby.constants import CONSTANT_NODES, ROOT, RubyConstantReader, class_of, core_instance

CURRENT_METHOD = "<method>"  # the local name that holds the method being read, for `super`

_KERNEL_METHODS = frozenset(
    "puts print p pp warn raise fail require require_relative load autoload loop lambda proc format sprintf sleep rand "
    "block_given? catch throw exit abort system binding caller __dir__ __method__ Array String Integer Float private "
    "public protected private_constant private_class_method module_function define_method is_a? kind_of? nil? "
    "respond_to? instance_of? instance_variable_get instance_variable_set send public_send __send__ method".split()
)
_SENDING = frozenset({"send", "public_send", "__send__"})
_RETURN_RECEIVER = frozenset({"freeze", "dup", "clone", "tap", "itself", "presence"})
_PLAIN_RESULTS = frozenset({"to_s", "to_i", "inspect", "size", "length"})
_CHANGE_SELF = frozenset({"instance_eval", "instance_exec", "class_eval", "class_exec", "module_eval"})
_CORE_CLASSES = {"string": "String", "simple_symbol": "Symbol", "integer": "Integer", "float": "Float"}


class RubyExpressionReader(RubyConstantReader):
    """A local variable is stored with a space before its name, apart from the methods that a block defines."""

    literals = ("true", "false", "string_array", "symbol_array", "heredoc_beginning")
    nulls = ("nil",)
    skipped = ("comment", "undef")

    unconditional_node: Node | None = None  # the statement being read, if it is in no branch or loop

    @also_handles("simple_symbol", "integer", "float")
    def on_string(self, node: Node) -> Expr:
        self.visit_children(node)
        return core_instance(_CORE_CLASSES[node.type])

    def on_identifier(self, node: Node) -> Expr:
        name = self.text(node)
        return self.scope.find(f" {name}") or derive(tags.CALL, self.use_method(None, name, node))

    def on_pair(self, node: Node) -> Expr:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if value is None and key is not None:  # `total:` is short for `total: total`
            return self.on_identifier(key)
        self.visit(key)
        return self.visit(value)

    def on_instance_variable(self, node: Node) -> Expr:
        return derive(tags.ATTR, self.on_self(node), self.text(node))

    # Calls

    def use_method(self, receiver: Expr | None, name: str, at: Node, kind: str = CALLS) -> Expr:
        """Record a use of a method, and return the method. A receiver of None is the implicit `self`."""
        what: Expr = (tags.ATTR, self.on_self(at) if receiver is None else limit_size(receiver), name)
        if receiver is None:
            what = (tags.FIRST, what, (tags.DEF, f"{ROOT}.{name}"))
        if name in _KERNEL_METHODS:
            what = (tags.FIRST, what, OUTSIDE)
        return self.record_use(kind, what, at)

    def _use_if_defined(self, owner: Expr, name: str, at: Node) -> None:
        """Record a call of an operator or of `new`, which is Ruby's own unless the project defines it."""
        self.record_use(CALLS, (tags.FIRST, (tags.ATTR, owner, name), OUTSIDE), at)

    def visit_call(self, node: Node, name: str, arguments: list[Node]) -> Expr:
        receiver_node, method = node.child_by_field_name("receiver"), node.child_by_field_name("method") or node
        receiver = None
        if method.type == "super":
            callee = self._use_super(method)
        elif name == "new" and receiver_node is not None and receiver_node.type in CONSTANT_NODES:
            return self._visit_new(node, receiver_node, arguments)
        else:
            receiver = self.visit(receiver_node) if receiver_node else None
            if name == "class" and receiver is not None:
                return class_of(receiver)
            if arguments and (name in _SENDING or name == "method") and (sent := self.symbol_text(arguments[0])):
                name, kind = sent, REFERS if name == "method" else CALLS
                callee = self.use_method(receiver, name, arguments[0], kind)
                if kind == REFERS:
                    return UNKNOWN
            else:
                callee = self.use_method(receiver, name, method)
        yielded = (tags.PARAMETER, callee, 0)
        for argument in arguments:
            if argument.type == "block_argument" and (word := self.symbol_text(first_child(argument))):
                self.use_method((tags.PARAMETER, yielded, 0), word, argument)
            else:
                self.visit(argument)
        if block := node.child_by_field_name("block"):
            inner = self.scope.block()
            if name in _CHANGE_SELF and receiver is not None:
                inner.owner = UNKNOWN
            self.read_block(block, inner, (tags.FUNCTION, UNKNOWN, receiver) if name == "tap" and receiver else yielded)
        if name in _PLAIN_RESULTS:
            return core_instance("Integer" if name in ("to_i", "size", "length") else "String")
        return receiver if receiver is not None and name in _RETURN_RECEIVER else limit_size(derive(tags.CALL, callee))

    def _visit_new(self, node: Node, class_node: Node, arguments: list[Node]) -> Expr:
        class_value = self.use_constant(class_node, CALLS)
        self._use_if_defined(class_of(derive(tags.INSTANCE, class_value)), "new", class_node)
        self.visit_all(arguments)
        if block := node.child_by_field_name("block"):
            self.read_block(block, self.scope.block(), UNKNOWN)
        return derive(tags.INSTANCE, class_value)

    def _use_super(self, node: Node) -> Expr:
        method = self.scope.find(CURRENT_METHOD)
        what = (tags.ATTR, derive(tags.SUPER, self.scope.owner), method[-1]) if method else UNKNOWN
        return self.record_use(CALLS, what, node)

    def on_super(self, node: Node) -> Expr:
        return derive(tags.CALL, self._use_super(node))

    def symbol_text(self, node: Node | None) -> str:
        """Return the text of a symbol or of a plain string."""
        if node is not None and node.type == "string" and node.named_child_count == 1:
            return self.text(find_child(node, "string_content"))
        return self.text(node)[1:] if node is not None and node.type == "simple_symbol" else ""

    def on_element_reference(self, node: Node) -> Expr:
        collection = self.first_value(node)
        if collection is UNKNOWN:
            return UNKNOWN
        self._use_if_defined(collection, "[]", node)
        return limit_size((tags.FIRST, (tags.INDEX, collection, None), (tags.CALL, (tags.ATTR, collection, "[]"))))

    # Blocks

    def read_block(self, block: Node, inner: Scope, signature: Expr) -> Expr:
        with self.in_scope(inner):
            for position, name in enumerate(self.bind_parameters(block)):
                self.bind(name, derive(tags.PARAMETER, signature, position))
            return self.visit_field(block, "body")

    def bind_parameters(self, node: Node) -> list[str]:
        """Bind the parameters to unknown values, and return the names of those that are not patterns."""
        names = []
        for each in field_items(node, "parameters"):
            name = each.child_by_field_name("name") or each
            if name.type == "identifier":
                names.append(f" {self.text(name)}")
                self.bind(names[-1], UNKNOWN)
            else:
                self._bind_all(each)
            self.visit_field(each, "value")
        return names

    def _bind_all(self, pattern: Node) -> None:
        if pattern.type == "identifier" or (pattern.type == "keyword_pattern" and pattern.named_child_count == 1):
            self.bind(f" {self.text(pattern).rstrip(':')}", UNKNOWN)
        elif pattern.type in CONSTANT_NODES or pattern.type.endswith("reference_pattern"):
            self.visit(pattern)
        else:
            for child in code_children(pattern):
                self._bind_all(child)

    def on_lambda(self, node: Node) -> None:
        with self.in_block():
            self.bind_parameters(node)
            self.visit_field(node, "body")

    def on_yield(self, node: Node) -> None:
        arguments = list_items(node, "argument_list")
        self.scope.yields.append((tags.FUNCTION, UNKNOWN, *(self.visit(each) for each in arguments)))

    # Values

    def visit_statements(self, node: Node, *, unconditional: bool = False) -> Expr:
        last, rescued = NOTHING, []
        for child in node.named_children:
            self.unconditional_node = child if unconditional else None
            value = self.visit(child)
            if child.type == "rescue":
                rescued.append(value)
            elif child.type not in ("comment", "ensure", "heredoc_body"):
                last = value
        return either(last, *rescued)

    on_body_statement = on_block_body = on_then = on_else = on_begin = on_parenthesized_statements = visit_statements

    @also_handles("unless", "elsif", "conditional", "if_modifier", "unless_modifier")
    def on_if(self, node: Node) -> Expr:
        self.visit_field(node, "condition")
        branches = (node.child_by_field_name(name) for name in ("consequence", "body", "alternative"))
        return limit_size(either(*(self.visit(branch) for branch in branches if branch)))

    def on_binary(self, node: Node) -> Expr:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        operator = self.field_text(node, "operator")
        if operator in ("||", "or"):
            return limit_size(either(left, right))
        if operator in ("&&", "and"):
            return right
        if left is not UNKNOWN:
            self._use_if_defined(left, operator, node)
        return UNKNOWN

    @also_handles("hash")
    def on_array(self, node: Node) -> Expr:
        element = self.element_value(code_children(node))
        return limit_size((tags.MAP, UNKNOWN, element) if node.type == "hash" else (tags.MANY, element))

    def on_return(self, node: Node) -> Expr:
        values = self.visit_all(list_items(node, "argument_list"))
        self.scope.results += values if len(values) < 2 else [(tags.MANY, UNKNOWN)]
        return NOTHING

    # Assignment

    def on_operator_assignment(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        if left is not None and left.type == "call":
            self.visit(left)
        value = self.visit_field(node, "right")
        keeps = self.field_text(node, "operator") == "||="
        self.assign(left, value if keeps else NOTHING)
        return value if keeps else UNKNOWN

    def assign(self, target: Node | None, value: Expr, *, always_runs: bool = False) -> None:
        if target is None:
            return
        if target.type == "identifier":
            if always_runs or not self.reassign(f" {self.text(target)}", value):
                self.bind(f" {self.text(target)}", value)
        elif target.type == "instance_variable":
            if self.scope.owner[0] == tags.DEF:
                self.add_key(f"{self.scope.owner[1]}.{self.text(target)}", SLOT, limit_size(value))
        elif target.type == "call":
            self.use_method(self.visit_field(target, "receiver"), self.field_text(target, "method") + "=", target)
        elif target.type == "element_reference":
            self._use_if_defined(self.first_value(target), "[]=", target)
        else:
            for element in code_children(target):
                self.assign(element, UNKNOWN, always_runs=always_runs)

    def on_for(self, node: Node) -> None:
        source = self.first_value(node.child_by_field_name("value") or node.children[0])
        self.assign(node.child_by_field_name("pattern"), derive(tags.ITEM, source))
        self.visit_field(node, "body")

    def on_rescue(self, node: Node) -> Expr:
        classes = [self.use_constant(each) for each in field_items(node, "exceptions")]
        caught = either(*(derive(tags.INSTANCE, each) for each in classes)) if classes else UNKNOWN
        self.assign(first_child(node.child_by_field_name("variable")), caught, always_runs=True)
        return self.visit_field(node, "body")

    @also_handles("match_pattern", "test_pattern")
    def on_in_clause(self, node: Node) -> None:
        pattern = node.child_by_field_name("pattern")
        for child in code_children(node):
            if child == pattern:
                self._bind_all(child)
            else:
                self.visit(child)
