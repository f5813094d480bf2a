"""Rewrites a Vue, Svelte or Astro component as TypeScript, in which all its code stays on its own line.

Scripts are kept as they are. Each stretch of markup becomes a block with the label `TEMPLATE`, which holds the
markup's expressions and a call of `ELEMENT` for each component that it uses. An expression that does not parse is left
out, so that it cannot harm the others.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ctxls.code.languages.ecmascript.imports_and_exports import TsxReader

TEMPLATE = "$template"
ELEMENT = "$element"

_MARK = re.compile(r"<!--|</?[A-Za-z][\w.:-]*|\{")
_ATTRIBUTE = re.compile(r"""\s*(?:(/?>)|(?=\{)|([^\s=<>/"'{]+)(\s*=\s*)?|[/="'])""")
_UNQUOTED = re.compile(r"[^\s>]*?(?=\s|/?>|$)")
_BRACE = re.compile(r"[{}]")
_CODE_TOKEN = re.compile(r"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|/\*.*?\*/|//[^\n]*""", re.S)
_BOUND_NAME = re.compile(r"(?<![\w$=])(?<!= )[A-Za-z_$][\w$]*(?![\w$]|\s*:)")
_PATH = re.compile(r"\s*[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*\s*")
_SCRIPT_TYPE = re.compile(r"|module|.*(java|type)script|text/babel")
_FRONT_MATTER = re.compile(r"\s*---(.*?)^---", re.S | re.M)
_LOOP = re.compile(r"(.*?)\s(?:in|of)\s(.*)", re.S)
_BLOCK = re.compile(r"\s*([#:/@])(else if|[a-z]+)\b(.*)", re.S)
_EACH = re.compile(r"(.*)\sas\s(.*?)(\(.*\))?\s*", re.S)
_AWAIT = re.compile(r"(.*?)(?:\s(?:then|catch)\b(?!\()(.*))?", re.S)
_VOID_ELEMENTS = frozenset("area base br col embed hr img input link meta source track wbr".split())
_NATIVE_ELEMENTS = _VOID_ELEMENTS | frozenset(
    "a abbr address article aside audio b bdi bdo blockquote body button canvas caption cite code colgroup data "
    "datalist dd del details dfn dialog div dl dt em fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head "
    "header hgroup html i iframe ins kbd label legend li main map mark menu meter nav noscript object ol optgroup "
    "option output p picture pre progress q rp rt ruby s samp search section select slot small span strong sub summary "
    "sup table tbody td template textarea tfoot th thead time title tr u ul var video component transition teleport "
    "svg animate circle clipPath defs desc ellipse filter foreignObject g image line linearGradient marker mask path "
    "pattern polygon polyline radialGradient rect stop switch symbol text textPath tspan use view math".split()
)
_MOST_WASTED = 300_000  # characters that were tried as expressions in vain, after which no more are
_LONGEST_EXPRESSION = 20_000


class _Attribute(NamedTuple):
    name: str
    at: int  # the offset of its name
    value: str
    value_at: int


class _Tag(NamedTuple):
    name: str
    at: int
    attributes: list[_Attribute]
    end: int
    closed: bool  # whether it has no end tag

    def value_of(self, name: str) -> str | None:
        return next((each.value for each in self.attributes if each.name == name), None)


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.findall(r"[^\W_]+", name))


def _declare(pattern: str) -> str:
    """Return statements that declare the names of a pattern or a list of parameters."""
    return "".join(f"let {name};" for name in dict.fromkeys(_BOUND_NAME.findall(pattern)))


def _first_of(patterns: str) -> str:
    """Return the first of the patterns that a list separates with commas."""
    depth = 0
    for at, each in enumerate(patterns):
        if each == "," and not depth:
            return patterns[:at]
        if each in "{[}]":
            depth += 1 if each in "{[" else -1
    return patterns


class _Markup:
    """Scans tags and expressions in braces. A subclass adds what one framework makes of them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces: list[tuple[int, str]] = []  # each piece of code, after the offset at which it belongs
        self._parser = TsxReader.new_parser()
        self._wasted = 0
        self._in_template = False
        self.open_elements: list[tuple[str, bool]] = []  # each with whether it opened a block
        self.open_blocks = 0

    def as_code(self, start: int = 0) -> str:
        at = start
        while mark := _MARK.search(self.text, at):
            if mark[0] == "<!--":
                at = self.skip_past("-->", mark.end())
            elif mark[0] == "{":
                at = self.read_braces(mark.start())
            elif mark[0][1] == "/":
                at = self._close_element(mark[0][2:], mark.end())
            else:
                if mark[0] not in ("<script", "<style"):
                    self.add(mark.start(), "")  # the block must open before the code of the tag's attributes
                at = self.read_element(self._read_tag(mark))
        self._leave_template(len(self.text.rstrip()))
        return "".join(self._on_their_lines())

    def _on_their_lines(self) -> Iterator[str]:
        offset = lines_owed = 0
        for at, code in sorted([*self._pieces, (len(self.text), "")], key=lambda piece: piece[0]):
            lines_owed += self.text.count("\n", offset, at)
            yield "\n" * lines_owed + code
            offset, lines_owed = at, min(lines_owed, 0) - code.count("\n")

    def skip_past(self, ending: str, at: int) -> int:
        found = self.text.find(ending, at)
        return len(self.text) if found < 0 else found + len(ending)

    # Writing code

    def add_script(self, at: int, code: str) -> None:
        self._leave_template(at)
        self._pieces.append((at, code))

    def add(self, at: int, code: str) -> None:
        if not self._in_template:
            self._in_template, code = True, f";{TEMPLATE}:{{{code}"
        self._pieces.append((at, code))

    def _leave_template(self, at: int) -> None:
        if self._in_template:
            self._pieces.append((at, "}" * (self.open_blocks + 1)))
        self._in_template, self.open_blocks = False, 0

    def parses(self, code: str) -> bool:
        if self._wasted < _MOST_WASTED and not self._parser.parse(code.encode()).root_node.has_error:
            return True
        self._wasted += len(code)
        return False

    def add_if_valid(self, at: int, code: str) -> bool:
        if valid := self.parses(f"{{{code}}}"):
            self.add(at, code)
        return valid

    def add_expression(self, at: int, code: str) -> bool:
        return not code.strip() or self.add_if_valid(at, f"[{code}];")

    def open_block(self, at: int, pattern: str = "") -> None:
        self.open_blocks += 1
        self.add(at, "{")
        if pattern:
            self.add_if_valid(at, _declare(pattern))

    def close_block(self, at: int) -> None:
        if self.open_blocks:
            self.open_blocks -= 1
            self.add(at, "}")

    def add_loop(self, at: int, patterns: str, items: str) -> None:
        """Give a loop's first variable an element of `items`, which stands at `at`."""
        item = " ".join(_first_of(patterns).split())
        if not self.add_if_valid(at, f"({item}=({items})[0]);"):
            self.add_expression(at, items)

    # Elements

    def _read_tag(self, mark: re.Match[str]) -> _Tag:
        name, at = mark[0][1:], mark.end()
        attributes: list[_Attribute] = []
        while found := _ATTRIBUTE.match(self.text, at):
            at = found.end()
            if found[1]:
                return _Tag(name, mark.start(), attributes, at, found[1] == "/>" or name in _VOID_ELEMENTS)
            if found[2]:
                start, end, at = self._value_span(at) if found[3] else (at, at, at)
                attributes.append(_Attribute(found[2], found.start(2), self.text[start:end], start))
            elif self.text.startswith("{", at):
                at = self.read_braces(at)
        return _Tag(name, mark.start(), attributes, at, True)

    def _value_span(self, at: int) -> tuple[int, int, int]:
        """Return where an attribute's value starts and ends, and where the tag goes on."""
        quote = self.text[at : at + 1]
        if quote in ('"', "'", "`"):
            end = self.end_of_quoted(quote, at + 1)
            return at + 1, end - 1, end
        unquoted = _UNQUOTED.match(self.text, at)
        end = self.read_braces(at) if quote == "{" else unquoted.end() if unquoted else at
        return at, end, end

    def end_of_quoted(self, quote: str, at: int) -> int:
        return self.skip_past(quote, at)

    def read_element(self, tag: _Tag) -> int:
        """Read what a start tag begins, and return the offset at which to go on."""
        if tag.name in ("script", "style"):
            end = tag.end if tag.closed else self.skip_past(f"</{tag.name}", tag.end)
            if tag.name == "script" and _SCRIPT_TYPE.fullmatch(tag.value_of("type") or ""):
                self.read_script(tag, self.text[tag.end : end].removesuffix("</script"))
            return end
        if pattern := self.names_bound_by(tag):
            self.open_block(tag.at, pattern)
        if component := self.component_named(tag.name):
            self.add_if_valid(tag.at, f"{ELEMENT}({component});")
        for attribute in tag.attributes:
            self.read_attribute(attribute)
        self.open_elements.append((tag.name, bool(pattern)))
        return self._close_element(tag.name, tag.end) if tag.closed else tag.end

    def _close_element(self, name: str, at: int) -> int:
        with suppress(ValueError):  # an end tag may be stray, and may close elements that lack their own
            depth = [each for each, _ in self.open_elements[:-50:-1]].index(name)
            for _ in range(depth + 1):
                if self.open_elements.pop()[1]:
                    self.close_block(at)
        return at

    def read_script(self, tag: _Tag, code: str) -> None:
        if not self.open_elements:
            self.add_script(tag.end, f";{code}" if self._pieces else code)

    def component_named(self, tag_name: str) -> str:
        return tag_name if tag_name[0].isupper() or "." in tag_name else ""

    def names_bound_by(self, tag: _Tag) -> str:
        """Return the patterns whose names are local to the element."""
        return ""

    def read_attribute(self, attribute: _Attribute) -> None:
        """Read what an attribute says besides its expressions in braces."""

    # Expressions

    def read_braces(self, at: int) -> int:
        """Read the expression whose brace is at `at`, and return its end. If it is none, the brace is plain text."""
        for tokens in (_CODE_TOKEN, _BRACE):  # an apostrophe in nested markup opens no string
            end = self._closing_brace(tokens, at) if self._wasted < _MOST_WASTED else None
            if end is not None and self.read_expression(at + 1, self.text[at + 1 : end]):
                return end + 1
        return at + 1

    def _closing_brace(self, tokens: re.Pattern[str], at: int) -> int | None:
        depth = 0
        for token in tokens.finditer(self.text, at, at + _LONGEST_EXPRESSION):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if not depth:
                return token.start()
        self._wasted += min(len(self.text) - at, _LONGEST_EXPRESSION)
        return None

    def read_expression(self, at: int, code: str) -> bool:
        return self.add_expression(at, code)


class _VueMarkup(_Markup):
    def read_element(self, tag: _Tag) -> int:
        is_html = tag.name == "template" and tag.value_of("lang") in (None, "html")
        is_other_block = not self.open_elements and not is_html and tag.name != "script"
        if not tag.closed and (is_other_block or tag.value_of("v-pre") is not None):
            return self.skip_past(f"</{tag.name}", tag.end)
        return super().read_element(tag)

    def read_script(self, tag: _Tag, code: str) -> None:
        source = tag.value_of("src")
        super().read_script(tag, f"import $script from {source!r};export default $script;" if source else code)

    def read_braces(self, at: int) -> int:
        if not self.text.startswith("{{", at) or (end := self.text.find("}}", at, at + _LONGEST_EXPRESSION)) < 0:
            return at + 1
        return end + 2 if self.add_expression(at + 2, self.text[at + 2 : end]) else at + 2

    def component_named(self, tag_name: str) -> str:
        if tag_name in _NATIVE_ELEMENTS:
            return ""
        return super().component_named(tag_name) or pascal_case(tag_name)

    def names_bound_by(self, tag: _Tag) -> str:
        patterns = [each.value for each in tag.attributes if each.name.startswith(("#", "v-slot", "slot-scope"))]
        if loop := _LOOP.fullmatch(tag.value_of("v-for") or ""):
            patterns.append(loop[1])
        return " ".join(patterns).strip()

    def read_attribute(self, attribute: _Attribute) -> None:
        name, _, value, at = attribute
        if name == "v-for":
            if loop := _LOOP.fullmatch(value):
                self.add_loop(at + loop.start(2), loop[1].strip().strip("()"), loop[2])
        elif name.startswith(("@", "v-on:")):
            self.add_if_valid(at, f"{value}();" if _PATH.fullmatch(value) else f"{{{value}}}")
        elif name.startswith(":") and not value:
            word = pascal_case(name.partition(".")[0])
            self.add_expression(at, word[:1].lower() + word[1:])
        elif name.startswith((":", "v-")) and not name.startswith("v-slot"):
            self.add_expression(at, value)


class _SvelteMarkup(_Markup):
    def end_of_quoted(self, quote: str, at: int) -> int:
        stops = re.compile(f"[{{{quote}]")
        while (stop := stops.search(self.text, at)) and stop[0] == "{":
            at = self.read_braces(stop.start())
        return stop.end() if stop else len(self.text)

    def names_bound_by(self, tag: _Tag) -> str:
        return " ".join(each.value or each.name[4:] for each in tag.attributes if each.name.startswith("let:"))

    def read_attribute(self, attribute: _Attribute) -> None:
        directive, _, name = attribute.name.partition("|")[0].partition(":")
        if directive in ("use", "transition", "in", "out", "animate") and name:
            self.add_expression(attribute.at, f"{name}()")
        elif directive in ("bind", "class", "style") and not attribute.value:
            self.add_expression(attribute.at, name)

    def read_expression(self, at: int, code: str) -> bool:
        block = _BLOCK.fullmatch(code)
        if block is None:
            return self.add_expression(at, code)
        sign, word, rest = block.groups()
        at += block.start(3)
        if sign in "/:":
            self.close_block(at)
        if word == "each" and (each := _EACH.fullmatch(rest)):
            self.open_block(at, each[2])
            self.add_loop(at, each[2], each[1])
            self.add_expression(at + max(each.start(3), 0), each[3] or "")
        elif word == "await" and sign == "#" and (awaited := _AWAIT.fullmatch(rest)):
            self.open_block(at, awaited[2] or "")
            self.add_expression(at, awaited[1])
        elif word == "snippet" and self.parses(f"function {rest}{{}}"):
            self.add(at, f"function {rest}")
            self.open_block(at + len(rest))
        elif word in ("then", "catch"):
            self.open_block(at, rest)
        elif word == "const":
            self.add_if_valid(at, f"const {rest};")
        elif sign != "/":
            if sign != "@":
                self.open_block(at)
            self.add_expression(at, rest)
        return True


class _AstroMarkup(_Markup):
    def read_script(self, tag: _Tag, code: str) -> None:
        """Read a script for the browser, whose variables are not those of the front matter."""
        if code.strip():
            self.add_if_valid(tag.end, f"{{{code}}}")

    def read_attribute(self, attribute: _Attribute) -> None:
        if attribute.value and self.text[attribute.value_at - 1] == "`":
            self.add_expression(attribute.value_at, f"`{attribute.value}`")


def vue_code(text: str) -> str:
    return _VueMarkup(text).as_code()


def svelte_code(text: str) -> str:
    return _SvelteMarkup(text).as_code()


def astro_code(text: str) -> str:
    markup = _AstroMarkup(text)
    if front := _FRONT_MATTER.match(text):
        markup.add_script(front.start(1), front[1])
    return markup.as_code(front.end() if front else 0)
