"""Finds the values that are given to a secret's name: in a variable, a setting, a header, a query or a tag."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.finding import NAME_CUES, SOURCE, TYPED, Span, places_of
from ctxls.base.secrets.values import (
    is_code,
    is_literal,
    is_no_word,
    is_plain_word,
    is_random,
    is_variable,
    may_name_a_secret,
    names_a_secret,
    pieces_of,
)

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_LONGEST_NAME = 60
_READ_AGAIN = 100  # characters at the end of a value. To read all of it for each name inside would take quadratic time
# From a cue to the value: in a pair of a name and a value, as in Kubernetes, ECS and .NET; after a sign; or merely
# beside the name, as the next argument of a call or the next cell of a table.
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
_ALSO_IN_CODE = ("token", "auth", "credential", "credentials")  # where they often name what is no secret
_LINE_END = lazy(r"""[ \t]*+(?:$|[\r\n#]|\\+[nr]|\x1b)""")


def assigned_in(text: str, lowered: str, origin: int) -> Iterator[Span]:
    for cue in NAME_CUES:
        judged = 0
        for at in places_of(cue, lowered):
            if at < judged or (sign := _SIGN.match(text, at)) is None:
                continue
            before = text[max(0, at - _LONGEST_NAME) : at]
            name = _without_escape(before) + sign[1]
            if name.lower().endswith(("authorization", "cookie")) and not sign["beside"]:
                yield from _header_at(text, sign.end(), name, origin)
                judged = sign.end() + len(_END_OF_WORD.split(text[sign.end() : sign.end() + 8_000], 1)[0]) - _READ_AGAIN
            elif (names_a_secret(name) or may_name_a_secret(name)) and (given := _assignment(text, name, sign)):
                end = given.start + len(given.value)
                if (_is_secret_beside if sign["beside"] else _is_secret)(given, origin):
                    yield given.start, end
                judged = end - _READ_AGAIN


def _without_escape(before: str) -> str:
    """Return the start of the name that the text ends in, less the letter of an escape such as `\\n`."""
    rest = before.rstrip(_NAME_CHARACTERS)
    start = before[len(rest) :]
    if rest.endswith("\x1b["):
        return start.partition("m")[2]
    return start[1:] if rest.endswith("\\") else start


def _header_at(text: str, at: int, name: str, origin: int) -> Iterator[Span]:
    from ctxls.base.secrets.web import authorization_at, cookies_at

    opening = text[at : at + 8]
    at += len(opening) - len(opening.lstrip("[\\\"'`"))
    return (cookies_at if name.lower().endswith("cookie") else authorization_at)(text, at, origin)


class _Assignment(NamedTuple):
    name: str
    sign: str  # all between the name and the value
    value: str
    start: int  # of the value
    is_quoted: bool
    lead: str  # what stands before the name on its line
    rest: str  # the start of what follows the value and its quote

    @property
    def is_tight(self) -> bool:
        """Say whether it is `name=value` as a shell, a query or a properties file has it, and not as a call does."""
        return self.sign == "=" and not self.rest.startswith((",", ")"))


def _assignment(text: str, name: str, sign: re.Match[str]) -> _Assignment | None:
    name_start = sign.end(1) - len(name)
    lead = text[max(0, name_start - 40) : name_start].rpartition("\n")[2]
    starts_line = lead.strip(" \t-") in ("", "export")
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
    return _Assignment(name, sign[2], value, start, is_quoted, lead, text[end : end + 40])


def _is_secret(given: _Assignment, origin: int) -> bool:
    value = given.value
    if not given.is_quoted and _is_expression(given, origin):
        return False
    if is_random(value) and (given.is_quoted or not is_code(value)):
        return True
    if not is_literal(value, origin):
        return False
    if not names_a_secret(given.name):  # but it may
        is_odd = is_no_word(value) or (origin == TYPED and len(value) >= 6 and not is_plain_word(value))
        return origin != SOURCE and given.is_tight and is_odd and not value.isdigit()
    is_in_connection_string = given.name.lower() == "pwd" and given.lead.endswith(";")
    if given.name.lower() in _AMBIGUOUS and not (given.is_tight and (is_no_word(value) or is_in_connection_string)):
        return False
    if given.is_tight and given.name.isupper():  # a variable of the environment
        is_count = value.isdigit() and len(value) < 6
        return origin == TYPED or not (is_count or " " in value)
    if origin == SOURCE:
        return False
    if origin == TYPED and given.is_tight and (given.is_quoted or given.name.startswith("-")):
        return True
    if is_variable(value) or (not given.is_quoted and is_code(value)) or " " in value or not value.isascii():
        return False  # code, a label or a message
    return _is_setting(given, origin)


def _is_secret_beside(given: _Assignment, origin: int) -> bool:
    """With no sign between them the value may be anything, so it must look like a secret and end its call or row."""
    if given.sign.startswith(","):
        is_pair = given.lead.endswith(("('", '("')) and given.rest.startswith(")")
        is_pair = is_pair and (given.name.isupper() or is_random(given.value))
    else:
        is_pair = origin != SOURCE and not given.lead.strip(" \t|") and bool(_LINE_END.match(given.rest.lstrip(" |")))
    if not is_pair or given.name.lower() in ("pass", *_AMBIGUOUS) or is_code(given.value):
        return False
    is_password = pieces_of(given.name)[-1] == "password" or (given.name.isupper() and "_" in given.name)
    is_chosen = origin != SOURCE and is_password and is_no_word(given.value) and given.value[0].isalpha()
    return is_random(given.value) or (is_chosen and is_literal(given.value, origin))


def _is_expression(given: _Assignment, origin: int) -> bool:
    """Say whether an unquoted value is code. A name that is masked would vanish from the list of its uses."""
    if _CALL.match(given.value) or _OPERATOR.match(given.rest):
        return True
    if _NAME_IN_CODE.fullmatch(given.value) and not any(map(is_random, _PARTS.findall(given.value))):
        return origin != TYPED or not given.is_tight
    if given.sign != "=" and _DECLARATION.search(given.lead):
        return True
    if origin != SOURCE or not given.value.replace(".", "_").replace("$", "_").isidentifier():
        return False
    if is_random(given.value):
        return given.sign != "=" and given.rest.startswith((";", ",", ")"))
    is_argument = given.lead.isspace() or given.lead.rstrip().endswith(("(", ","))
    return "." in given.value or (is_argument and not is_no_word(given.value))


def _is_setting(given: _Assignment, origin: int) -> bool:
    """Say whether a value that might be a word or a name stands as a setting's does."""
    value, name = given.value, given.name
    is_password = pieces_of(name)[-1] not in _ALSO_IN_CODE or name.isupper() or "-" in name
    if is_no_word(value):
        return is_password or given.is_tight or len(value) >= 8
    if given.is_tight:
        return is_password or given.lead.endswith(("?", "&")) or (origin == TYPED and given.lead in ("", "export "))
    is_sent = origin == TYPED and given.is_quoted and given.lead.endswith('"')  # in a request's JSON
    if not (is_password or is_sent) or len(value) < 6 or is_plain_word(value):
        return False
    if given.is_quoted or given.sign.startswith(">"):
        return not value.istitle() and pieces_of(value) != pieces_of(name)
    is_last = _LINE_END.match(given.rest) is not None or (origin == TYPED and given.rest.startswith(("'", '"')))
    is_type = value[0].isupper() and value.isalpha() and not value.isupper()
    return is_last and "=" not in given.sign and not is_type
