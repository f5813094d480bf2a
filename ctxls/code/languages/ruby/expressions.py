"""Ruby's expressions, local variables and blocks."""

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.syntax_nodes import code_children, field_children, find_child, first_child
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, bounded, derived, either
from ctxls.code.languages.facts import CALLS, REFERS, SLOT
from ctxls.code.languages.ruby.constants import CONSTANTS, ROOT, ConstantReader, class_of, core_instance

RUNNING = "<method>"  # in a scope's names: the method that `super` calls

_KERNEL = frozenset(
    "puts print p pp warn raise fail require require_relative load autoload loop lambda proc format sprintf sleep rand "
    "block_given? catch throw exit abort system binding caller __dir__ __method__ Array String Integer Float private "
    "public protected private_constant private_class_method module_function define_method is_a? kind_of? nil? "
    "respond_to? instance_of? instance_variable_get instance_variable_set send public_send __send__ method".split()
)
_SENDING = frozenset({"send", "public_send", "__send__"})
_SAME_OBJECT = frozenset({"freeze", "dup", "clone", "tap", "itself", "presence"})
_PLAIN_RESULTS = frozenset({"to_s", "to_i", "inspect", "size", "length"})
_OTHER_SELF = frozenset({"instance_eval", "instance_exec", "class_eval", "class_exec", "module_eval"})
_CORE_CLASSES = {"string": "String", "simple_symbol": "Symbol", "integer": "Integer", "float": "Float"}


class RubyValueReader(ConstantReader):
    """A local variable is filed with a space before its name, apart from the methods that a block defines."""

    literals = ("true", "false", "string_array", "symbol_array", "heredoc_beginning")
    nulls = ("nil",)
    skipped = ("comment", "undef")

    unconditional: Node | None = None  # the statement being read, if it runs whenever its method gets that far

    def on_string(self, node: Node) -> Expr:
        self.visit_children(node)
        return core_instance(_CORE_CLASSES[node.type])

    on_simple_symbol = on_integer = on_float = on_string

    def on_identifier(self, node: Node) -> Expr:
        name = self.text(node)
        if holder := self.scope.scope_of(f" {name}"):
            return holder.names[f" {name}"]
        return derived(tags.CALL, self.send(None, name, node))

    def on_pair(self, node: Node) -> Expr:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if value is None and key is not None:  # `total:` is short for `total: total`
            return self.on_identifier(key)
        self.visit(key)
        return self.visit(value)

    def on_instance_variable(self, node: Node) -> Expr:
        return derived(tags.ATTR, self.on_self(node), self.text(node))

    # Calls

    def send(self, receiver: Expr | None, name: str, at: Node, kind: str = CALLS) -> Expr:
        """Records the use of a method, and returns the method."""
        what: Expr = (tags.ATTR, self.on_self(at) if receiver is None else bounded(receiver), name)
        if receiver is None:
            what = (tags.FIRST, what, (tags.DEF, f"{ROOT}.{name}"))
        if name in _KERNEL:
            what = (tags.FIRST, what, OUTSIDE)
        self.record_use(kind, what, at)
        return what

    def call(self, node: Node, name: str, given: list[Node]) -> Expr:
        written, method = node.child_by_field_name("receiver"), node.child_by_field_name("method") or node
        receiver = None
        if method.type == "super":
            callee = self._super(method)
        elif name == "new" and written is not None and written.type in CONSTANTS:
            return self._construct(node, written, given)
        else:
            receiver = self.visit(written) if written else None
            if name == "class" and receiver is not None:
                return class_of(receiver)
            if given and (name in _SENDING or name == "method") and (sent := self.word(given[0])):
                name, kind = sent, REFERS if name == "method" else CALLS
                callee = self.send(receiver, name, given[0], kind)
                if kind == REFERS:
                    return UNKNOWN
            else:
                callee = self.send(receiver, name, method)
        yielded = (tags.PARAMETER, callee, 0)
        for argument in given:
            if argument.type == "block_argument" and (word := self.word(first_child(argument))):
                self.send((tags.PARAMETER, yielded, 0), word, argument)
            else:
                self.visit(argument)
        if block := node.child_by_field_name("block"):
            inner = self.scope.block()
            if name in _OTHER_SELF and receiver is not None:
                inner.owner = UNKNOWN
            self.read_block(block, inner, (tags.FUNCTION, UNKNOWN, receiver) if name == "tap" and receiver else yielded)
        if name in _PLAIN_RESULTS:
            return core_instance("Integer" if name in ("to_i", "size", "length") else "String")
        return receiver if receiver is not None and name in _SAME_OBJECT else bounded(derived(tags.CALL, callee))

    def _construct(self, node: Node, written: Node, given: list[Node]) -> Expr:
        made = self.constant(written, CALLS)
        self.record_use(
            CALLS, (tags.FIRST, (tags.ATTR, class_of(derived(tags.INSTANCE, made)), "new"), OUTSIDE), written
        )
        self.visit_all(given)
        if block := node.child_by_field_name("block"):
            self.read_block(block, self.scope.block(), UNKNOWN)
        return derived(tags.INSTANCE, made)

    def _super(self, node: Node) -> Expr:
        holder = self.scope.scope_of(RUNNING)
        what = (tags.ATTR, derived(tags.SUPER, self.scope.owner), holder.names[RUNNING][-1]) if holder else UNKNOWN
        self.record_use(CALLS, what, node)
        return what

    def on_super(self, node: Node) -> Expr:
        return derived(tags.CALL, self._super(node))

    def word(self, node: Node | None) -> str:
        """What a symbol or a plain string says."""
        if node is not None and node.type == "string" and node.named_child_count == 1:
            return self.text(find_child(node, "string_content"))
        return self.text(node)[1:] if node is not None and node.type == "simple_symbol" else ""

    def on_element_reference(self, node: Node) -> Expr:
        collection = self.first_value(node)
        if collection is UNKNOWN:
            return UNKNOWN
        self.record_use(CALLS, (tags.FIRST, (tags.ATTR, collection, "[]"), OUTSIDE), node)
        return bounded((tags.FIRST, (tags.INDEX, collection, None), (tags.CALL, (tags.ATTR, collection, "[]"))))

    # Blocks

    def read_block(self, block: Node, inner: Scope, signature: Expr) -> Expr:
        with self.in_scope(inner):
            for position, name in enumerate(self.parameters(block)):
                self.bind(name, derived(tags.PARAMETER, signature, position))
            return self.visit_field(block, "body")

    def parameters(self, node: Node) -> list[str]:
        """Binds them as unknown, and returns the plain ones."""
        names = []
        for each in field_children(node, "parameters"):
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
        elif pattern.type in CONSTANTS or pattern.type.endswith("reference_pattern"):
            self.visit(pattern)
        else:
            for child in code_children(pattern):
                self._bind_all(child)

    def on_lambda(self, node: Node) -> None:
        with self.in_block():
            self.parameters(node)
            self.visit_field(node, "body")

    def on_yield(self, node: Node) -> None:
        given = code_children(find_child(node, "argument_list"))
        self.scope.yields.append((tags.FUNCTION, UNKNOWN, *(self.visit(each) for each in given)))

    # Values

    def sequence(self, node: Node, *, unconditional: bool = False) -> Expr:
        last, rescued = NOTHING, []
        for child in node.named_children:
            self.unconditional = child if unconditional else None
            value = self.visit(child)
            if child.type == "rescue":
                rescued.append(value)
            elif child.type not in ("comment", "ensure", "heredoc_body"):
                last = value
        return either(last, *rescued)

    on_body_statement = on_block_body = on_then = on_else = on_begin = on_parenthesized_statements = sequence

    def on_if(self, node: Node) -> Expr:
        self.visit_field(node, "condition")
        branches = (node.child_by_field_name(name) for name in ("consequence", "body", "alternative"))
        return bounded(either(*(self.visit(branch) for branch in branches if branch)))

    on_unless = on_elsif = on_conditional = on_if_modifier = on_unless_modifier = on_if

    def on_binary(self, node: Node) -> Expr:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        operator = self.field_text(node, "operator")
        if operator in ("||", "or"):
            return bounded(either(left, right))
        if operator in ("&&", "and"):
            return right
        if left is not UNKNOWN:
            self.record_use(CALLS, (tags.FIRST, (tags.ATTR, left, operator), OUTSIDE), node)
        return UNKNOWN

    def on_array(self, node: Node) -> Expr:
        values = self.visit_all(code_children(node))
        element = either(*values) if values else UNKNOWN
        return bounded((tags.MAP, UNKNOWN, element) if node.type == "hash" else (tags.MANY, element))

    on_hash = on_array

    def on_return(self, node: Node) -> Expr:
        values = self.visit_all(code_children(find_child(node, "argument_list")))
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

    def assign(self, target: Node | None, value: Expr, *, certain: bool = False) -> None:
        if target is None:
            return
        if target.type == "identifier":
            if certain or not self.reassign(f" {self.text(target)}", value):
                self.bind(f" {self.text(target)}", value)
        elif target.type == "instance_variable":
            if self.scope.owner[0] == tags.DEF:
                self.add_key(f"{self.scope.owner[1]}.{self.text(target)}", SLOT, bounded(value))
        elif target.type == "call":
            self.send(self.visit_field(target, "receiver"), self.field_text(target, "method") + "=", target)
        elif target.type == "element_reference":
            self.record_use(CALLS, (tags.FIRST, (tags.ATTR, self.first_value(target), "[]="), OUTSIDE), target)
        else:
            for element in code_children(target):
                self.assign(element, UNKNOWN, certain=certain)

    def on_for(self, node: Node) -> None:
        source = self.first_value(node.child_by_field_name("value") or node.children[0])
        self.assign(node.child_by_field_name("pattern"), derived(tags.ITEM, source))
        self.visit_field(node, "body")

    def on_rescue(self, node: Node) -> Expr:
        classes = [self.constant(each) for each in field_children(node, "exceptions")]
        caught = either(*(derived(tags.INSTANCE, each) for each in classes)) if classes else UNKNOWN
        self.assign(first_child(node.child_by_field_name("variable")), caught, certain=True)
        return self.visit_field(node, "body")

    def on_in_clause(self, node: Node) -> None:
        pattern = node.child_by_field_name("pattern")
        for child in code_children(node):
            if child == pattern:
                self._bind_all(child)
            else:
                self.visit(child)

    on_match_pattern = on_test_pattern = on_in_clause
