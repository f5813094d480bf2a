"""Signatures and the opening words of documentation, each as one line."""

import re

from tree_sitter import Node

_LONGEST_SIGNATURE = 240
_LONGEST_DOC = 160
_MARKS = re.compile(r"^[ \t]*(/\*+!?|//[/!]?|#+|\*(?!/))[ \t]?|\*+/[ \t]*$|</?(summary|p)>", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n[ \t]*(\n|@|:param|<param|[-=~]{3})")
_SENTENCE_END = re.compile(r"(?<=[a-z)`'\"]{2}\.) (?=[A-Z])|(?<=。)")
_NOT_DOCUMENTATION = re.compile(
    r"copyright|licen[sc]e|spdx-|^(@|!|eslint|prettier|biome-|frozen_string|go:|<reference|-\*-|[-=*/#]{3})",
    re.I,
)
_ATTACHED = frozenset({"decorator", "attribute_item"})


def one_line(text: str, longest: int = _LONGEST_SIGNATURE) -> str:
    line = " ".join(text[: 8 * longest].split())
    if "\n" in text:
        line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")").replace("< ", "<").replace(", >", ">")
    return line if len(line) <= longest else line[:longest].rsplit(" ", 1)[0] + " …"


def summary(doc: str) -> str:
    """The first sentence."""
    paragraph = _PARAGRAPH_END.split(doc[:1000].strip(), 1)[0]
    return one_line(_SENTENCE_END.split(" ".join(paragraph.split()), 1)[0], _LONGEST_DOC)


def comment_summary(comment: str) -> str:
    text = summary(_MARKS.sub("", comment[:2000]))
    return "" if _NOT_DOCUMENTATION.search(text) else text


def preamble(node: Node) -> tuple[int, str]:
    """The first row of the comments and attributes that stand right above `node`, and their summary."""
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
        elif above.type not in _ATTACHED:
            break
        row, above = above.start_point[0], before
    return row, comment_summary(b"\n".join(reversed(comments)).decode(errors="replace")) if comments else ""
