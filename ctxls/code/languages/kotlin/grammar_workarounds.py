"""Parses valid Kotlin that the grammar misreads, by changing a few bytes in a way that keeps every offset."""

import re
from collections.abc import Callable

from tree_sitter import Tree

from ctxls.code.languages.common.syntax_tree import code_children

_TIGHT_END = re.compile(rb"(?<=[^\s{;,>]) (?=\})")
_ANNOTATION_LINE = re.compile(rb"^([ \t]*)@\w\w(?=[\w.:]*(\([^()\n]*\))?[ \t]*(//.*)?\r?$)", re.MULTILINE)
_ANNOTATION = re.compile(rb"(?<![^\s(])@[\w.:]+(\((?:[^()]|\([^()]*\)){0,500}\))?")
_KEYWORD_LIKE_NAMES = re.compile(
    rb"\b(?:(?:inline|open|data|inner|operator|final|actual|expect|external|annotation|enum|const)(?=[.(\[]| [-+|]?=)"
    rb"|[gs]et(?=[.\[]| [-+]?= | (?:and|or) )|(?:in|as|is)(?=[\d_]))"
)
_LATE_CONSTRUCTOR = re.compile(
    rb"(\bclass \w+(?:<[^\n(){}]{1,200}>)?)"
    rb"(\r?\n\s{0,40}(?:(?:@[\w.]+|private|internal|protected|public)\s{1,40}){0,5}constructor)\("
)
_DOLLARS = re.compile(rb'(?<=[\s(])\${2,9}(?=")')


def parse_leniently(source: bytes, parse: Callable[[bytes], Tree]) -> Tree:
    """Parse the source. While some of it is misread, try each rewrite, and keep those that help."""
    tree = parse(source)
    misread = _count_misread(tree)
    for rewrite in (_join_constructors, _disguise_names, _end_members, _hide_annotations, _drop_annotations):
        if misread and (changed := rewrite(source)) != source:
            attempt = parse(changed)
            if (fewer := _count_misread(attempt)) < misread:
                source, tree, misread = changed, attempt, fewer
    return tree


def _join_constructors(source: bytes) -> bytes:
    """Move a primary constructor's opening bracket up to its class's line, where the grammar wants it."""
    return _LATE_CONSTRUCTOR.sub(lambda late: late[1] + b"(" + _blank(late[2]), source)


def _end_members(source: bytes) -> bytes:
    """Put a semicolon after a class's last member, where the grammar wants one or a line break."""
    return _TIGHT_END.sub(b";", source)


def _hide_annotations(source: bytes) -> bytes:
    """Turn each annotation on a line of its own into a comment, lest it be taken to start an expression."""
    return _ANNOTATION_LINE.sub(rb"\1//@", source)


def _drop_annotations(source: bytes) -> bytes:
    """Also blank out the annotations that share a line with code, or that take several lines."""
    return _ANNOTATION.sub(lambda found: _blank(found[0]), _hide_annotations(source))


def _disguise_names(source: bytes) -> bytes:
    """Disguise the names that the grammar takes for keywords, and blank the dollars of `$$"..."`."""
    source = _KEYWORD_LIKE_NAMES.sub(lambda name: b"_" + name[0][1:], source)
    return _DOLLARS.sub(lambda found: _blank(found[0]), source)


def _blank(code: bytes) -> bytes:
    return re.sub(rb"\S", b" ", code)


def _count_misread(tree: Tree) -> int:
    """Return how many bytes the grammar misread."""
    total = sum(each.end_byte - each.start_byte for each in code_children(tree.root_node, "annotated_expression"))
    waiting = [tree.root_node]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            total += 1 + node.end_byte - node.start_byte
        elif node.has_error:
            inside = [each for each in node.children if each.has_error]
            if not inside:  # a token that the tree does not show is missing
                total += 1
            waiting += inside
    return total
