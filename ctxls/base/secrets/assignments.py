"""Finds the values that are given to a secret's name: in a variable, a setting, a header, a query or a tag."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.scanning import NAME_KEYWORDS, SOURCE, TYPED, find_all
from ctxls.base.secrets.value_heuristics import (
    is_code,
    is_literal,
    is_plain_word,
    is_random,
    is_variable,
    looks_like_password,
    may_name_a_secret,
    names_a_secret,
    split_name,
)
from ctxls.base.spans import Span

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_LONGEST_NAME = 60
_OVERLAP = 100  # only so much of a value's end is searched for more names, which keeps the time linear
# This matches from a keyword to its value: in a name-value pair, as in Kubernetes, ECS and .NET; after a sign; or
# merely beside the name, as the next argument of a call or the next cell of a table.
_SIGN = lazy(
    r"""([\w-]{0,24}+)(?:\\*+["'])?\]?(?:\x1b\[[\d;]*+m)*+
    (  (?:,?(?:\s|\\n){1,40}+(?:\\*+["'])?[Vv]alue(?:\\*+["'])?\ ?[:=]\ ?)
     | (?::\ ?&?[Ss]tr(?:ing)?)?[ \t]{0,40}+(?::=|=>|=(?![=~])|:(?!:)|：|>(?=[^<\n]{1,500}</))
       (?:\x1b\[[\d;]*+m|[ \t]){0,40}+ (?:[|>]-?\r?\n\ {1,40}+)?
     | (?P<beside>(?<=["']),\ ?(?=["']) | \ {1,60}+\|\ {1,60}+ | \t | \ {2,60}+) )""",
    re.VERBOSE | re.ASCII,
)
# A quoted value ends at its own quote, which may be escaped as it was opened. No mask ever takes a quote away.
_VALUE = lazy(
    r"""(?:[rb]?(?P<quote>\\*+["'])(?P<quoted>(?:(?!(?P=quote))[^"\\\r\n]|(?!(?P=quote))\\[^"nr\r\n]){1,8000}+)(?=(?P=quote))
      | (?P<bare>(?:(?=[!-\xff])[^\s"'`\\,;&|<>)}\]]){1,8000}+))""",
    re.VERBOSE,
)
# Where a line holds nothing else, the signs that would end a value are part of it.
_WHOLE_LINE_VALUE = lazy(r"""(?P<bare>(?:(?=[!-\xff])[^\s"'`\\]){1,8000}+)(?=[\r\n]|\Z)""")
_END_OF_WORD = lazy(r"""[\s"'\\]""")
_CALL = lazy(r"[A-Za-z_$][A-Za-z_.$]*\d{0,2}[(\[]")
_NAME_IN_CODE = lazy(  # a member, a name that a compiler made up, or a path of modules
    r"(?:self|this|settings|config|args|options|props)(?:\.[\w$]+)+|_[A-Za-z]\w*(?:\$\w+)+(?:\.[\w$]+)*|\w+(?:::\w+){2,}"
)
_PARTS = lazy(r"\w+")
_DECLARATION = lazy(r"(?:\b(?:const|let|var) |\b(?:self|this)\.)\Z")
_OPERATOR = lazy(r" (?:[+%*?]|\?\?) ")
_AMBIGUOUS = ("pw", "pwd", "auth")  # names that as often mean something else
_ALSO_IN_CODE = ("token", "auth", "credential", "credentials")  # in code these often name something that is not secret
_LINE_END = lazy(r"""[ \t]*+(?:$|[\r\n#]|\\+[nr]|\x1b)""")


def find_assigned_secrets(text: str, lowered: str, origin: int) -> Iterator[Span]:
    for keyword in NAME_KEYWORDS:
        checked_to = 0
        for at in find_all(keyword, lowered):
            if at < checked_to or (sign := _SIGN.match(text, at)) is None:
                continue
            before = text[max(0, at - _LONGEST_NAME) : at]
            name = _name_start(before) + sign[1]
            if name.lower().endswith(("authorization", "cookie")) and not sign["beside"]:
                yield from _find_in_header(text, sign.end(), name, origin)
                first_word = _END_OF_WORD.split(text[sign.end() : sign.end() + 8_000], 1)[0]
                checked_to = sign.end() + len(first_word) - _OVERLAP
            elif (names_a_secret(name) or may_name_a_secret(name)) and (found := _parse_assignment(text, name, sign)):
                end = found.start + len(found.value)
                if found.is_secret_beside(origin) if sign["beside"] else found.is_secret(origin):
                    yield found.start, end
                checked_to = end - _OVERLAP


def _name_start(before: str) -> str:
    """Return the start of the name that the text ends in, less the letter of an escape such as `\\n`."""
    rest = before.rstrip(_NAME_CHARACTERS)
    start = before[len(rest) :]
    if rest.endswith("\x1b["):
        return start.partition("m")[2]
    return start[1:] if rest.endswith("\\") else start


def _find_in_header(text: str, at: int, name: str, origin: int) -> Iterator[Span]:
    from ctxls.base.secrets.http_logins import find_authorization, find_session_cookies

    opening = text[at : at + 8]
    at += len(opening) - len(opening.lstrip("[\\\"'`"))
    return (find_session_cookies if name.lower().endswith("cookie") else find_authorization)(text, at, origin)


class _Assignment(NamedTuple):
    name: str
    sign: str  # all between the name and the value
    value: str
    start: int  # of the value
    is_quoted: bool
    before_name: str  # what stands before the name on its line
    rest: str  # the start of what follows the value and its quote

    @property
    def is_shell_style(self) -> bool:
        """Return whether it is `name=value` as a shell, a query or a properties file has it, and not as a call does."""
        return self.sign == "=" and not self.rest.startswith((",", ")"))

    def is_secret(self, origin: int) -> bool:
        value = self.value
        if not self.is_quoted and self._is_expression(origin):
            return False
        if is_random(value) and (self.is_quoted or not is_code(value)):
            return True
        if not is_literal(value, origin):
            return False
        if not names_a_secret(self.name):  # a name such as STRIPE_KEY, which may or may not be a secret's
            is_odd = looks_like_password(value) or (origin == TYPED and len(value) >= 6 and not is_plain_word(value))
            return origin != SOURCE and self.is_shell_style and is_odd and not value.isdigit()
        if self.name.lower() in _AMBIGUOUS:
            is_in_connection_string = self.name.lower() == "pwd" and self.before_name.endswith(";")
            if not (self.is_shell_style and (looks_like_password(value) or is_in_connection_string)):
                return False
        if self.is_shell_style and self.name.isupper():  # a variable of the environment
            is_count = value.isdigit() and len(value) < 6
            return origin == TYPED or not (is_count or " " in value)
        if origin == SOURCE:
            return False
        if origin == TYPED and self.is_shell_style and (self.is_quoted or self.name.startswith("-")):
            return True
        if is_variable(value) or (not self.is_quoted and is_code(value)) or " " in value or not value.isascii():
            return False  # code, a label or a message
        return self._is_setting(origin)

    def is_secret_beside(self, origin: int) -> bool:
        """Judge a value that no sign joins to its name. It must look like a secret, and end its call or row."""
        if self.sign.startswith(","):
            is_pair = self.before_name.endswith(("('", '("')) and self.rest.startswith(")")
            is_pair = is_pair and (self.name.isupper() or is_random(self.value))
        else:
            is_whole_row = not self.before_name.strip(" \t|") and bool(_LINE_END.match(self.rest.lstrip(" |")))
            is_pair = origin != SOURCE and is_whole_row
        if not is_pair or self.name.lower() in ("pass", *_AMBIGUOUS) or is_code(self.value):
            return False
        is_password = split_name(self.name)[-1] == "password" or (self.name.isupper() and "_" in self.name)
        is_handmade = origin != SOURCE and is_password and looks_like_password(self.value) and self.value[0].isalpha()
        return is_random(self.value) or (is_handmade and is_literal(self.value, origin))

    def _is_expression(self, origin: int) -> bool:
        """Return whether an unquoted value is code. A name that is masked would vanish from the list of its uses."""
        if _CALL.match(self.value) or _OPERATOR.match(self.rest):
            return True
        if _NAME_IN_CODE.fullmatch(self.value) and not any(map(is_random, _PARTS.findall(self.value))):
            return origin != TYPED or not self.is_shell_style
        if self.sign != "=" and _DECLARATION.search(self.before_name):
            return True
        if origin != SOURCE or not self.value.replace(".", "_").replace("$", "_").isidentifier():
            return False
        if is_random(self.value):
            return self.sign != "=" and self.rest.startswith((";", ",", ")"))
        is_argument = self.before_name.isspace() or self.before_name.rstrip().endswith(("(", ","))
        return "." in self.value or (is_argument and not looks_like_password(self.value))

    def _is_setting(self, origin: int) -> bool:
        """Return whether a value that might be a word or a name is placed as a setting's value would be."""
        value, name = self.value, self.name
        is_password = split_name(name)[-1] not in _ALSO_IN_CODE or name.isupper() or "-" in name
        if looks_like_password(value):
            return is_password or self.is_shell_style or len(value) >= 8
        if self.is_shell_style:
            is_in_query = self.before_name.endswith(("?", "&"))
            return is_password or is_in_query or (origin == TYPED and self.before_name in ("", "export "))
        is_sent = origin == TYPED and self.is_quoted and self.before_name.endswith('"')  # in a request's JSON
        if not (is_password or is_sent) or len(value) < 6 or is_plain_word(value):
            return False
        if self.is_quoted or self.sign.startswith(">"):
            return not value.istitle() and split_name(value) != split_name(name)
        is_last = _LINE_END.match(self.rest) is not None or (origin == TYPED and self.rest.startswith(("'", '"')))
        is_type = value[0].isupper() and value.isalpha() and not value.isupper()
        return is_last and "=" not in self.sign and not is_type


def _parse_assignment(text: str, name: str, sign: re.Match[str]) -> _Assignment | None:
    name_start = sign.end(1) - len(name)
    before_name = text[max(0, name_start - 40) : name_start].rpartition("\n")[2]
    starts_line = before_name.strip(" \t-") in ("", "export")
    if (found := _VALUE.match(text, sign.end())) is None:
        return None
    if found["quoted"]:
        value, end = found["quoted"].strip(" "), found.end() + len(found["quote"])
        start = text.index(value, found.start("quoted"))
    else:
        is_whole_line = starts_line and (name.isupper() or ":" in sign[2])
        found = (is_whole_line and _WHOLE_LINE_VALUE.match(text, sign.end())) or found
        value, start = found["bare"].rstrip(".:,;"), found.start()
        end = start + len(value)
    is_quoted = start != sign.end()
    return _Assignment(name, sign[2], value, start, is_quoted, before_name, text[end : end + 40])
