"""Valid Kotlin that the grammar misreads. It is parsed again with a few bytes changed, and every offset kept."""

import re
from collections.abc import Callable

from tree_sitter import Tree

_TIGHT_END = re.compile(rb"(?<=[^\s{;,>]) (?=\})")
_ANNOTATION_LINE = re.compile(rb"^([ \t]*)(@[A-Z])(?=[\w.]*(\(.*\))?[ \t]*\r?$)", re.MULTILINE)


def parse_leniently(source: bytes, parse: Callable[[bytes], Tree]) -> Tree:
    tree = parse(source)
    faults = _faults(tree)
    for rewrite in (_end_members, _hide_annotations):
        if faults and (changed := rewrite(source)) != source:
            attempt = parse(changed)
            if (fewer := _faults(attempt)) < faults:
                source, tree, faults = changed, attempt, fewer
    return tree


def _end_members(source: bytes) -> bytes:
    """The grammar wants a line break or a semicolon after a class's last member."""
    return _TIGHT_END.sub(b";", source)


def _hide_annotations(source: bytes) -> bytes:
    """Above a declaration, an annotation may be taken to start an expression. As a comment it cannot."""
    return _ANNOTATION_LINE.sub(rb"\1//", source)


def _faults(tree: Tree) -> int:
    """How many bytes were misread."""
    total = sum(
        each.end_byte - each.start_byte for each in tree.root_node.children if each.type == "annotated_expression"
    )
    waiting = [tree.root_node]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            total += 1 + node.end_byte - node.start_byte
        elif node.has_error:
            waiting += node.children
    return total
