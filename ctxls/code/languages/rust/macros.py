"""Reads Rust's macro calls. The grammar leaves their arguments as tokens, so those are parsed again as code."""

from tree_sitter import Node, Range

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.syntax_tree import find_child
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import CALLS, REFERS
from ctxls.code.languages.rust.expressions import RustExpressionReader
from ctxls.code.languages.rust.module_resolution import macros_key
from ctxls.code.languages.rust.standard_library import MACROS
from ctxls.code.languages.rust.types import FIELD_MARK, MACRO_MARK, SCOPED_NODES

_DEEPEST = 6  # each level parses its text once more
_QUOTING = frozenset({"quote", "quote_spanned", "parse_quote", "stringify", "cfg"})
_DIVERGING = frozenset({"panic", "unreachable", "todo", "unimplemented", "bail"})
_GROUP_NODES = ("token_tree", "token_repetition")
_WORD_NODES = ("identifier", "self", "super", "crate", "metavariable")
_KEYWORDS = frozenset({"in", "else", "move", "dyn", "ref"})  # among tokens, these keywords look like names


class RustMacroReader(RustExpressionReader):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._parser = self.new_parser()
        self._depth = 0
        self.in_cfg_macro = False  # whether this is inside `cfg_if!` or the like, which choose items by the build

    def on_macro_invocation(self, node: Node) -> Expr:
        path, tokens = node.child_by_field_name("macro"), find_child(node, "token_tree")
        if path is None or tokens is None:
            return UNKNOWN
        name = self.last_name(path)
        owner = self.visit_qualifier(path.child_by_field_name("path")) if path.type in SCOPED_NODES else None
        self._use_macro(owner, name, path)
        outer, self.in_cfg_macro = self.in_cfg_macro, self.in_cfg_macro or name.startswith("cfg_")
        value = UNKNOWN if name in _QUOTING else self._visit_arguments(tokens)
        self.in_cfg_macro = outer
        if name == "vec":
            return value if value[0] == tags.MANY else (tags.MANY, UNKNOWN)
        return NOTHING if name in _DIVERGING else OUTSIDE if name == "format" else UNKNOWN

    def _use_macro(self, owner: Expr | None, name: str, at: Node) -> None:
        """Record a call of a macro. The first option only names the possible callee, in case no other is found."""
        marked = MACRO_MARK + name
        nearby = [self.lookup(marked), (tags.ATTR, (tags.SPACE, macros_key(self.path)), marked)]
        options = nearby if owner is None else [(tags.ATTR, owner, marked)]
        if name in MACROS:
            options.append(OUTSIDE)
        self.record_use(CALLS, (tags.FIRST, (tags.ATTR, UNKNOWN, name), *options), at)

    def _visit_arguments(self, tokens: Node) -> Expr:
        if not tokens.named_child_count:
            return UNKNOWN
        self._depth += 1
        try:
            code = self._parse_as_code(tokens) if self._depth <= _DEEPEST else None
            if code is None:
                self.scan_tokens(tokens, parsing=True)
            elif code.type == "block" and not self.scope.in_function:
                self.visit_children(code)  # these are items, which belong to the module
            else:
                return self.visit(code)
            return UNKNOWN
        finally:
            self._depth -= 1

    def _parse_as_code(self, tokens: Node) -> Node | None:
        """Parse the arguments in place. With their brackets, most are a tuple, an array or a block."""
        span = Range(tokens.start_point, tokens.end_point, tokens.start_byte, tokens.end_byte)
        self._parser.included_ranges = [span]
        node = self._parser.parse(self.source).root_node
        while node.type in ("source_file", "expression_statement", "ERROR") and node.named_child_count == 1:
            node = node.named_children[0]
        whole = node.byte_range == tokens.byte_range and node.type not in ("source_file", "ERROR")
        return node if whole and not node.has_error else None

    def scan_tokens(self, tokens: Node, *, parsing: bool) -> None:
        """Follow paths and chains of calls through tokens that do not parse as code."""
        children = [child for child in tokens.children if not child.is_extra]
        types = ["", *(child.type for child in children), "", ""]
        value = UNKNOWN
        for at, token in enumerate(children):
            before, after = types[at], types[at + 2]
            if token.type in _GROUP_NODES:
                if parsing and token.type == "token_tree":
                    self._visit_arguments(token)
                else:
                    self.scan_tokens(token, parsing=parsing)
                bracket = self.source[token.start_byte : token.start_byte + 1]
                value = derive(tags.CALL, value) if bracket == b"(" else derive(tags.INDEX, value, None)
            elif token.type in _WORD_NODES and before != "fn" and self.text(token) not in _KEYWORDS:
                if after == "!" and types[at + 3] == "token_tree":
                    self._use_macro(value if before == "::" else None, self.text(token), token)
                    value = UNKNOWN
                else:
                    called = after == "token_tree" and self.source[children[at + 1].start_byte] == ord("(")
                    generic = after == "::" and types[at + 3] == "<"
                    value = limit_size(self._scan_word(token, value, before, "(" if called or generic else after))
            elif token.type not in (".", "::"):
                value = UNKNOWN

    def _scan_word(self, token: Node, value: Expr, before: str, after: str) -> Expr:
        name = self.text(token)
        if token.type == "metavariable" and name != "$crate":
            return UNKNOWN
        if after == "::":
            return self.next_segment(value, name) if before == "::" else self.first_segment(name)
        kind = CALLS if after == "(" else REFERS
        if before in (".", "::"):
            return self.use_member(value, token, kind, FIELD_MARK if before == "." and kind == REFERS else "")
        if token.type == "self":
            return self.on_self(token)
        what = self.type_named(name)
        if kind == CALLS or name[:1].isupper():
            self.record_use(kind, what, token)
        return what
