"""Hides from the C and C++ parsers what only the preprocessor could make sense of.

Hidden text becomes spaces, so every position stays true. Conditional directives are hidden, which leaves the code of
all their branches. So are the macros that decorate declarations, which are known by their capitals and their place.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]

_COMMENT_OR_STRING = re.compile(
    rb"""//(?:\\\r?\n|.)*|/\*(?s:.*?)(?:\*/|\Z)|R"(\w{0,16})\((?s:.*?)(?:\)\1"|\Z)"""
    rb"""|"(?:\\\r?\n|\\.|[^"\\\n])*+"?|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"""
)
_DIRECTIVE = re.compile(rb"^[ \t]*\#[ \t]*(\w*)((?:\\\r?\n|.)*)", re.MULTILINE)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

_MACRO = rb"_*[A-Z][A-Z0-9_]{2,}+\b"
_ARGUMENTS = rb"\((?:[^(){};]|\((?:[^(){};]|\([^(){};]{0,200}+\)){0,200}+\)){0,600}+\)"
_MACRO_CALL = _MACRO + rb"(?:[ \t]*" + _ARGUMENTS + rb")?+"
_DECORATION = re.compile(
    rb"(?:^|_)(?:API|EXPORT|IMPORT|EXTERN|PUBLIC|(?:FORCE|NO)?INLINE|CONSTEXPR\d*|NODISCARD|NORETURN|DEPRECATED|UNUSED"
    rb"|CONSTEVAL|STATIC|WINAPI|CALLBACK|CDECL|CALL|ATTRIBUTE|ATTR)(?:_|$)"
)
_IN_CLASS_HEAD = re.compile(
    rb"\b(?:class|struct|union)\s+((?:" + _MACRO_CALL + rb"\s+){1,4})(?!final\b)\w+\s*(?:final\s*)?[:{]"
)
_ALONE = re.compile(rb"^[ \t]*(" + _MACRO_CALL + rb")[ \t\r]*$", re.MULTILINE)
_WRAPPED_TYPE = re.compile(
    rb"^(?:static |extern )?(" + _MACRO + rb"\()[\w *]{1,80}(\))\s+\**(?!" + _MACRO + rb")\w+ ?\(", re.MULTILINE
)
_WRAPPED_HEAD = re.compile(
    rb"^(" + _MACRO + rb"\()(?!new )(?:\w++[ *]++){1,6}\w+" + _ARGUMENTS + rb"(\))(?=\s*[;{])", re.MULTILINE
)
_LEADING = re.compile(
    rb"^[ \t]*+(?:template ?<[^;{}\n]{0,200}?> )?+"
    rb"((?:[\w:]++(?:<[^;{}()\n]{0,120}>|(?<=[A-Z]{3})" + _ARGUMENTS + rb")?[ \t*&]*+(?:\r?\n[ \t]*+)?){1,9}?)"
    rb"(?<![\w:])(?:~?[\w:]++[ \t]*+[(;=\[]|operator\b)",
    re.MULTILINE,
)
_WORD = re.compile(rb"([\w:]+)(?:<.*>|" + _ARGUMENTS + rb")?")
_TRAILING = re.compile(
    rb"\)(?:\s++(?:const|noexcept|override|final)\b)*+((?:\s++" + _MACRO_CALL + rb")++)\s*+(?=[;{=]|: |override|const)"
)
_GUARD = re.compile(rb"(?<=[\w\]])\s++((?:[A-Z]+_){0,3}(?:GUARDED_BY|ATTRIBUTE_\w+)" + _ARGUMENTS + rb")(?=\s*[;={])")
_BEFORE_TEMPLATE = re.compile(
    rb"^[ \t]*+((?:" + _MACRO_CALL + rb"[ \t]++){1,4})(?=template\s*<|namespace\b)", re.MULTILINE
)
_AFTER_KEYWORD = re.compile(rb"\b(?:if|template) (" + _MACRO + rb")(?= \(| auto\b)")  # as in `if CONSTEXPR (`
_UNSIGNED_CAST = re.compile(rb"(?:[-+*/%=<>|&?:,n] |\()(unsigned)\((?![*)])")  # the grammar lacks `unsigned(a)`
_TRY_OR_CATCH = re.compile(rb"(?<=[\s}])([A-Z_]+_(?:TRY|CATCH" + _ARGUMENTS + rb"))(?= \{)")
_INSTANTIATION = re.compile(rb"^(extern template [^;{}]{1,400};)", re.MULTILINE)
_CONVENTION = re.compile(rb"\((" + _MACRO + rb") ?\* ?\w+\)\s*\(")
_TYPE_ARGUMENT = re.compile(rb",\s*+(struct|union)\s++\w++(?=[,)])")
_CONSTRAINT = re.compile(rb",\s*+" + _MACRO + _ARGUMENTS + rb"(?=>\s)")
# These are rare, so each is tried only in code that has its word.
_BY_WORD = {b"unsigned(": _UNSIGNED_CAST, b"_CATCH(": _TRY_OR_CATCH, b"extern template": _INSTANTIATION}
_CONSTRUCTOR = re.compile(rb"(?:\s+(?:explicit|inline))*\s+(?:~?\w+\(|operator )")
_CALLED = re.compile(rb"\s*(?!" + _MACRO + rb")\w+ ?\(")
_NEXT = re.compile(rb"\s*+(.?)")
_STATEMENTS = frozenset(b"return else case goto new delete throw do using namespace co_return co_await sizeof".split())
_SPECIFIERS = frozenset(b"static inline extern const volatile virtual explicit constexpr friend typedef".split())
_TAGS = (b"struct", b"class", b"union", b"enum")


class PreparedSource(NamedTuple):
    source: bytes
    unparsed: list[Span]  # hidden code that may hold calls


def mask_comments_and_strings(source: bytes) -> bytes:
    """Turn comments into spaces, and each string or character literal into a digit and spaces."""
    return _COMMENT_OR_STRING.sub(_mask, source)


def _mask(match: re.Match[bytes]) -> bytes:
    blank = match[0].translate(_BLANKS)
    return blank if match[0][:1] == b"/" else b"0" + blank[1:]


@lru_cache(maxsize=1)
def prepare_for_parser(source: bytes) -> PreparedSource:
    code = bytearray(mask_comments_and_strings(source))
    directives = list(_DIRECTIVE.finditer(bytes(code)))
    _blank(code, [each.span() for each in directives])
    conditions = [each for each in directives if each[1].startswith((b"if", b"el", b"endif"))]
    dropped = _outermost(list(_unparsable_branches(bytes(code), conditions)))
    _blank(code, dropped)
    alone = [*_lone_macros(code), *(match.span() for match in _CONSTRAINT.finditer(code))]
    before_templates = [match.span(1) for match in _BEFORE_TEMPLATE.finditer(code)]
    _blank(code, before_templates)  # so that the macros after the template's head are found too
    decorations = [*before_templates, *_decorations(bytes(code))]
    hidden = bytearray(source)
    _blank(hidden, [*dropped, *alone, *decorations])
    for each in conditions:  # a comment that starts on the line may go on below it
        _blank(hidden, [(each.start(), each.start() + len(each[0].rstrip()))])
    for each in directives:  # the grammar ends a macro at the first comment in it
        if each[1] == b"define" and hidden[each.start(1)] != ord(" "):
            start, end = each.start(2), each.start() + len(each[0].rstrip())
            if b"/*" in source[start:end]:
                hidden[start:end] = each[0][start - each.start() : end - each.start()]
    return PreparedSource(bytes(hidden), [*dropped, *alone])


def _blank(text: bytearray, spans: list[Span]) -> None:
    for start, end in spans:
        text[start:end] = text[start:end].translate(_BLANKS)


def _outermost(spans: list[Span]) -> list[Span]:
    found: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not found or span[0] >= found[-1][1]:
            found.append(span)
    return found


def _unparsable_branches(code: bytes, conditions: list[re.Match[bytes]]) -> Iterator[Span]:
    """Yield the code under `#if 0`, and the later branches of an `#if` whose branches are not whole statements."""
    groups: list[list[tuple[re.Match[bytes], int]]] = []  # each directive with the depth of brackets there
    depth = position = 0
    for directive in conditions:
        between = code[position : directive.start()]
        depth += sum(map(between.count, b"({")) - sum(map(between.count, b")}"))
        position = directive.end()
        if directive[1].startswith(b"if"):
            groups.append([])
        if not groups:
            continue
        groups[-1].append((directive, depth))
        if directive[1] != b"endif":
            continue
        group = groups.pop()
        if group[0][0][2].strip() == b"0":
            yield group[0][0].end(), group[1][0].start()
            depth -= group[1][1] - group[0][1]
        elif len(group) > 2:
            start, end = group[0][0].end(), group[1][0].start()
            last = code[max(start, end - 2000) : end].rstrip()[-1:]
            if group[1][1] != group[0][1] or last not in b";},":
                yield group[1][0].end(), directive.start()
                depth = group[1][1]


def _lone_macros(code: bytearray) -> Iterator[Span]:
    """Yield the macros that stand for whole declarations, with no semicolon, and blank each in `code`."""
    original, previous, position = bytes(code), b";", 0
    for match in _ALONE.finditer(original):
        previous = original[position : match.start()].rstrip()[-1:] or previous
        position = match.start()
        following = _NEXT.match(original, match.end())
        continued = following is not None and following[1] != b"" and following[1] in b"{,;)=|&+-*?:<>.(0"
        returned = b"(" not in match[1] and match.start(1) == match.start() and _CALLED.match(original, match.end())
        if previous in b";{}:>" and not continued and not returned:
            position = match.end()
            _blank(code, [match.span(1)])
            yield match.span(1)


def _decorations(code: bytes) -> Iterator[Span]:
    patterns = [_IN_CLASS_HEAD, _AFTER_KEYWORD, _GUARD, _CONVENTION, _TYPE_ARGUMENT]
    patterns += (pattern for word, pattern in _BY_WORD.items() if word in code)
    for pattern in patterns:
        yield from (match.span(1) for match in pattern.finditer(code))
    for match in (*_WRAPPED_TYPE.finditer(code), *_WRAPPED_HEAD.finditer(code)):
        yield from (match.span(1), match.span(2))
    for match in _TRAILING.finditer(code):
        if _ends_parameters(code, match.start()):
            yield match.span(1)
    for match in _LEADING.finditer(code):
        if re.search(_MACRO, match[1]):
            yield from _leading_macros(list(_WORD.finditer(code, *match.span(1))))


def _ends_parameters(code: bytes, closer: int) -> bool:
    """Say whether the bracket at `closer` ends a function's parameters, and not a cast or a condition."""
    depth = 0
    for at in range(closer, max(0, closer - 1000), -1):
        if code[at] in b"()":
            depth += 1 if code[at] == ord(")") else -1
        if depth == 0:
            name = re.search(rb"(\w+|operator\W{1,3})$", code[max(0, at - 40) : at].rstrip())
            return bool(name and not name[0].isupper() and name[0] not in {b"if", b"for", b"while", *_STATEMENTS})
    return False


def _leading_macros(words: list[re.Match[bytes]]) -> Iterator[Span]:
    """Yield the macros among the words before a declared name. One word in capitals may be its type, and stays."""
    if any(word[1] in _STATEMENTS or word[1].endswith(b":") for word in words):
        return
    macros, typed, previous = [], False, b""
    for word in words:
        if re.fullmatch(_MACRO, word[1]) and previous not in _TAGS and b"<" not in word[0]:
            macros.append(word)
        else:
            typed |= word[1] not in _SPECIFIERS
        previous = word[1]
    if macros and not typed:
        plain = [word for word in macros if not _DECORATION.search(word[1])]
        last = macros[-1]
        if plain or b"(" in last[0] or not _CONSTRUCTOR.match(last.string, last.end()):  # a constructor has no type
            macros.remove((plain or macros)[-1])
    yield from (word.span() for word in macros)
