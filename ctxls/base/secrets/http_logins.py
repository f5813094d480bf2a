"""Finds the logins of HTTP and similar protocols: a password in a URL, an Authorization header or a cookie."""

import re
from collections.abc import Iterator

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.scanning import SOURCE, TYPED, find_all
from ctxls.base.secrets.value_heuristics import is_code, is_literal, is_random, looks_like_password
from ctxls.base.spans import Span

# A password may hold an unescaped @, so the host follows the last.
_URL = lazy(r"""://([^\s/:@"'`\\<>?#,]{0,200}+)(?::([^\s/"'`\\<>]{1,500}))?@(?=[\w\[$/{-])""")
# The drivers of Go's MySQL and of Oracle write a login in their own ways.
_DRIVER_LOGIN = lazy(r"""(?:(?<=\w):(?=[^\s:"'`]{1,200}@tcp\()|jdbc:oracle:\w++:\w++/)([^\s:"'`\\]{1,200})@""")
_SIGNATURE = lazy(r"(?:[?&;]|\\u0026)(?:sig|(?:x-amz-|x-goog-)?signature)=([\w%+/=-]++)", re.ASCII)  # of a signed URL
_BEARER = lazy(r"bearer +([\w.~+/=-]++)", re.ASCII)
_AUTHORIZATION = lazy(
    r"(?i:(bearer|basic|token|bot|apikey|api-key|key|negotiate|ntlm|oauth|ssws|splunk) +)?"
    r"([\w.~+/=:!@#%-]{1,8000}+)(?![(\[{$])",
    re.ASCII,
)
_MOST_COOKIES = 50
_COOKIE = lazy(r"""[^\s=;"'\\]{1,100}=([^\s;"'\\]{0,8000}+)(?:; ?)?""")


def find_logins(text: str, lowered: str, origin: int) -> Iterator[Span]:
    for found in _URL.finditer(text) if "://" in text else ():
        user, password = found.groups()
        is_port = password and password.partition("?")[0].isdigit() and "?" in password
        if password and not is_port and is_literal(password, origin):
            yield found.span(2)
        if is_random(user) and len(user) >= 20:
            yield found.span(1)
    if "@tcp(" in text or "jdbc:oracle:" in text:
        logins = (each for each in _DRIVER_LOGIN.finditer(text) if not each[1].startswith("%"))
        yield from (each.span(1) for each in logins if is_literal(each[1], origin))
    if "sig=" in lowered or "signature=" in lowered:
        yield from (each.span(1) for each in _SIGNATURE.finditer(lowered) if is_random(text[slice(*each.span(1))]))
    for at in find_all("bearer ", lowered):
        if (bearer := _BEARER.match(lowered, at)) and is_random(text[bearer.start(1) : bearer.end(1)]):
            yield bearer.span(1)


def find_authorization(text: str, at: int, origin: int) -> Iterator[Span]:
    """Yield the credentials, but not the scheme, of the Authorization header whose value starts at `at`."""
    found = _AUTHORIZATION.match(text, at)
    if found is None:
        return
    scheme, value = found[1], found[2].rstrip(".:!")
    is_last = text[found.end() : found.end() + 1] in ("", *"\"'`\\\r\n")
    is_basic = bool(scheme) and scheme.lower() == "basic" and len(value) >= 8 and len(value) % 4 == 0 and is_last
    is_clearly_a_login = bool(scheme) or (
        origin == TYPED and text.startswith(("'", '"'), found.end()) and len(value) > 6
    )
    if origin == SOURCE:
        is_secret = is_random(value) or (is_basic and not value.islower())
    else:
        is_secret = (
            is_random(value) or (looks_like_password(value) and not is_code(value)) or (is_last and is_clearly_a_login)
        )
    if is_secret and is_literal(value, origin):
        yield found.start(2), found.start(2) + len(value)


def find_session_cookies(text: str, at: int, origin: int) -> Iterator[Span]:
    """Yield the values that may identify a session, in the Cookie header whose value starts at `at`."""
    for _ in range(_MOST_COOKIES):
        if (found := _COOKIE.match(text, at)) is None:
            return
        is_session = origin != SOURCE and any(
            keyword in found[0].lower() for keyword in ("sess", "sid=", "token=", "auth")
        )
        if is_random(found[1]) or (is_session and is_literal(found[1], origin)):
            yield found.span(1)
        at = found.end()
