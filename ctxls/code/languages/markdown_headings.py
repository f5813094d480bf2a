"""Reads a Markdown file's sections as definitions."""

import re

from ctxls.code.languages.facts import Definition, Facts

SUFFIXES = (".md", ".markdown", ".mdx")

_ATX = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_UNDERLINE = re.compile(r" {0,3}(=+|-+)[ \t]*")
_FENCE = re.compile(r"[ \t]*(`{3,}(?!.*`)|~{3,})")
_NOT_A_PARAGRAPH = re.compile(r"\s*$| {4}|\s*([-*+>|<#]|\d+[.)] )")
_LINK = re.compile(r"!?\[([^\][]*)\]\([^()]*\)")
_LONGEST_TITLE = 200


def _headings(lines: list[str]) -> list[tuple[int, int, str]]:
    """Return the line, level and text of each heading that is outside code and front matter."""
    found: list[tuple[int, int, str]] = []
    fence = ""
    body = lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0
    paragraph = 0  # how many lines of a paragraph stand right above
    for number, line in enumerate(lines[body:], body + 1):
        above, paragraph = paragraph, 0
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif match := _ATX.match(line):
            text = match[2].rstrip()
            found.append((number, len(match[1]), text.rstrip("#") if text.rstrip("#").endswith(" ") else text))
        elif above and _UNDERLINE.fullmatch(line):
            found.append((number - above, 1 if "=" in line else 2, " ".join(lines[number - 1 - above : number - 1])))
        elif not _NOT_A_PARAGRAPH.match(line):
            paragraph = above + 1
    return found


def read_headings(text: str) -> Facts:
    lines = text.removesuffix("\n").split("\n")
    sections: list[Definition] = []
    open_sections: list[tuple[int, int]] = []  # the level and the position of each section that is still open

    def end_sections(level: int, end: int) -> None:
        while end > 1 and not lines[end - 1].strip():
            end -= 1
        while open_sections and open_sections[-1][0] >= level:
            at = open_sections.pop()[1]
            sections[at] = sections[at]._replace(end=end)

    for line, level, heading in _headings(lines):
        if title := " ".join(_LINK.sub(r"\1", heading[: 5 * _LONGEST_TITLE]).replace("`", "").split())[:_LONGEST_TITLE]:
            end_sections(level, line - 1)
            parent = open_sections[-1][1] if open_sections else -1
            path = f"{sections[parent].qualname} > {title}" if open_sections else title
            open_sections.append((level, len(sections)))
            sections.append(Definition(title, path, f"#{path}", "heading", line, line, line, parent, title, "", True))
    end_sections(0, len(lines))
    return Facts(sections)
