"""Python's names and chains of attributes, which are most of its code.

Making a node of the tree costs more than all that is then done with it. So where the text of a node tells
enough, these methods do not go down into it.
"""

import re
from functools import lru_cache

from tree_sitter import Node

from ctxls.syntax.expressions import ATTR, CLASS_OF, DEF, MODULE, NAME, OUTSIDE, UNKNOWN, Expr, derived
from ctxls.syntax.facts import CALLS, REFERS
from ctxls.syntax.reader import Reader

_DOTTED = re.compile(rb"(?!(?:None|True|False)\b)(?!.*__class__)[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*")
_LONGEST_CHAIN = 100  # bytes
_CONSTANTS = re.compile(
    rb"""(?:[][(){}\s,:\d.+*%-]++|"(?!"")[^"\\]*+"|'(?!'')[^'\\]*+'|\w++=(?!=)|(?:None|True|False)\b)*+"""
)


@lru_cache(maxsize=20_000)
def _names(text: bytes) -> list[str] | None:
    return text.decode().split(".") if _DOTTED.fullmatch(text) else None


class NameReader(Reader):
    def on_block(self, node: Node) -> None:
        """`children`, without the stack that only deeply nested operators need."""
        handler_of = self._handlers.get
        for child in node.named_children:
            handler_of(child.kind_id, Reader.children)(self, child)

    on_expression_statement = on_block

    def on_argument_list(self, node: Node) -> None:
        if not _CONSTANTS.fullmatch(self.source, node.start_byte, node.end_byte):
            self.on_block(node)

    on_identifier = Reader.mention

    def on_attribute(self, node: Node) -> Expr:
        if what := self._chain(node, REFERS):
            return what
        owner = self.field(node, "object")
        what = self.member(owner, node.child_by_field_name("attribute"))
        return derived(CLASS_OF, owner) if what[-1] == "__class__" else what

    def callee(self, node: Node | None, kind: str = CALLS) -> Expr:
        if node is None:
            return UNKNOWN
        if what := self._chain(node, kind):
            return what
        if node.type == "attribute":
            owner = self.field(node, "object")
            name = node.child_by_field_name("attribute")
            if self.text(name) != "__class__":
                return self.member(owner, name, kind)
            what = derived(CLASS_OF, owner)
        else:
            what = self.lookup(self.text(node)) if node.type == "identifier" else self.visit(node)
        self.use(kind, what, node)
        return what

    def _chain(self, node: Node, kind: str) -> Expr | None:
        """Reads `a.b.c` as `mention` and `member` would, the whole being used as `kind`. None for other code."""
        start, end = node.start_byte, node.end_byte
        names = _names(self.source[start:end]) if end - start <= _LONGEST_CHAIN else None
        if names is None:
            return None
        what, left = self.lookup(names[0]), len(names) - 1
        if not left:
            self.use(kind, what, node)
            return what
        uses, line = self.facts.uses, node.start_point[0] + 1
        if what[0] in (NAME, DEF) or (what[0] == ATTR and what[1][0] == MODULE):
            uses.setdefault((REFERS, what), []).append(line)
        for name in names[1:]:
            if what is OUTSIDE:
                break
            left -= 1
            known, what = what is not UNKNOWN, (ATTR, what, name)
            if known or (not left and kind == CALLS):
                uses.setdefault((REFERS if left else kind, what), []).append(line)
        return what
