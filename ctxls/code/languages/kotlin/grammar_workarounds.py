"""Valid Kotlin that the grammar misreads. It is parsed again with a few bytes changed, and every offset kept."""

import re
from collections.abc import Callable

from tree_sitter import Tree

_TIGHT_END = re.compile(rb"(?<=[^\s{;,>]) (?=\})")
_ANNOTATION_LINE = re.compile(rb"^([ \t]*)@\w\w(?=[\w.:]*(\([^()\n]*\))?[ \t]*(//.*)?\r?$)", re.MULTILINE)
_ANNOTATION = re.compile(rb"(?<![^\s(])@[\w.:]+(\((?:[^()]|\([^()]*\)){0,500}\))?")
_NAMES = re.compile(
    rb"\b(?:(?:inline|open|data|inner|operator|final|actual|expect|external|annotation|enum|const)(?=[.(\[]| [-+|]?=)"
    rb"|[gs]et(?=[.\[]| [-+]?= | (?:and|or) )|(?:in|as|is)(?=[\d_]))"
)
_LATE_CONSTRUCTOR = re.compile(
    rb"(\bclass \w+(?:<[^\n(){}]{1,200}>)?)"
    rb"(\r?\n\s{0,40}(?:(?:@[\w.]+|private|internal|protected|public)\s{1,40}){0,5}constructor)\("
)
_DOLLARS = re.compile(rb'(?<=[\s(])\${2,9}(?=")')


def parse_leniently(source: bytes, parse: Callable[[bytes], Tree]) -> Tree:
    tree = parse(source)
    faults = _faults(tree)
    for rewrite in (_join_constructors, _plain_names, _end_members, _hide_annotations, _drop_annotations):
        if faults and (changed := rewrite(source)) != source:
            attempt = parse(changed)
            if (fewer := _faults(attempt)) < faults:
                source, tree, faults = changed, attempt, fewer
    return tree


def _join_constructors(source: bytes) -> bytes:
    """A primary constructor must start on its class's line, so its bracket moves there."""
    return _LATE_CONSTRUCTOR.sub(lambda late: late[1] + b"(" + _blank(late[2]), source)


def _end_members(source: bytes) -> bytes:
    """The grammar wants a line break or a semicolon after a class's last member."""
    return _TIGHT_END.sub(b";", source)


def _hide_annotations(source: bytes) -> bytes:
    """Above a declaration, an annotation may be taken to start an expression. As a comment it cannot."""
    return _ANNOTATION_LINE.sub(rb"\1//@", source)


def _drop_annotations(source: bytes) -> bytes:
    """Those that share a line with code, or take several."""
    return _ANNOTATION.sub(lambda found: _blank(found[0]), _hide_annotations(source))


def _plain_names(source: bytes) -> bytes:
    """The grammar takes some names for the keywords that they start with, and does not know `$$"..."`."""
    return _DOLLARS.sub(lambda found: _blank(found[0]), _NAMES.sub(lambda name: b"_" + name[0][1:], source))


def _blank(code: bytes) -> bytes:
    return re.sub(rb"\S", b" ", code)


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
            inside = [each for each in node.children if each.has_error]
            total += not inside  # a token that the tree does not show is missing
            waiting += inside
    return total
