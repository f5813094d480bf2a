"""Shortens a signature, or a definition's documentation, to one line."""

import re

from tree_sitter import Node

_LONGEST_SIGNATURE = 240
_LONGEST_DOC = 160
_COMMENT_MARKS = re.compile(r"^[ \t]*(/\*+!?|//[/!]?|#+|\*(?!/))[ \t]?|\*+/[ \t]*$|</?(summary|p)>", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n[ \t]*(\n|@|:param|<param|[-=~]{3})")
_SENTENCE_END = re.compile(r"(?<=[a-z)`'\"]{2}\.) (?=[A-Z])|(?<=。)")
_NOT_DOCUMENTATION = re.compile(
    r"copyright|licen[sc]e|spdx-|^(@|!|eslint|prettier|biome-|frozen_string|go:|<reference|-\*-|[-=*/#]{3})",
    re.I,
)
_DECORATOR_NODES = frozenset({"decorator", "attribute_item"})


def one_line(text: str, longest: int = _LONGEST_SIGNATURE) -> str:
    """Join the text into one line. If that is too long, cut it after a word and add an ellipsis."""
    line = " ".join(text[: 8 * longest].split())
    if "\n" in text:
        line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")").replace("< ", "<").replace(", >", ">")
    return line if len(line) <= longest else line[:longest].rsplit(" ", 1)[0] + " …"


def first_sentence(doc: str) -> str:
    """Return the first sentence of the documentation."""
    paragraph = _PARAGRAPH_END.split(doc[:1000].strip(), 1)[0]
    return one_line(_SENTENCE_END.split(" ".join(paragraph.split()), 1)[0], _LONGEST_DOC)


def comment_summary(comment: str) -> str:
    """Return a comment's first sentence, or nothing if the comment is a licence or a directive to a tool."""
    text = first_sentence(_COMMENT_MARKS.sub("", comment[:2000]))
    return "" if _NOT_DOCUMENTATION.search(text) else text


def comment_block_above(node: Node) -> tuple[int, str]:
    """Return the first row of the comments and attributes that stand right above `node`, and their summary."""
    row = node.start_point[0]
    comments: list[bytes] = []
    above = node.prev_sibling
    while above is not None and above.end_point[0] >= row - 1:
        before = above.prev_sibling
        if above.type.endswith("comment"):
            trailing = before is not None and before.end_point > (above.start_point[0], 0)
            if trailing or above.end_point == (row - 1, 0):  # some grammars end a comment on the next row
                break
            comments.append((above.text or b"").rstrip())
        elif above.type not in _DECORATOR_NODES:
            break
        row, above = above.start_point[0], before
    return row, comment_summary(b"\n".join(reversed(comments)).decode(errors="replace")) if comments else ""
