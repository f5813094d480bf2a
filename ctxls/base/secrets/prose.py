"""Finds a secret that a sentence gives, as in "the password is hunter2". What it only says of one stays."""

import re
from collections.abc import Iterator

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.finding import TYPED, Span, places_of
from ctxls.base.secrets.values import is_code, is_literal, is_no_word, is_plain_word, is_random

_PASSWORDS = ("password", "passphrase", "passwd", "密码", "口令")
_OTHERS = ("secret", "token", "key", "credentials", "密钥", "令牌")
_TOLD = lazy(
    r"""(?P<verb>(?:\ (?:for|of|to|on)(?:\ [^\s,.;]{1,40}){1,4}?)?(?:\ (?:is|was)(?:\ now)?:?|:|'s)\ |\ to[ ]
          |\ ?(?:是|为|就是)[:：]?\ ?)?
        (?(verb)|\ ?)(?:(?P<quote>["'`“])(?P<quoted>[^\s"'`”\\]{1,500}+)["'`”]
          |(?P<bare>[!#-&*-;=?-Z^_a-z~]{1,500}+)(?![(\[]))""",
    re.VERBOSE,
)
_SENTENCE_END = lazy(r"$|[\r\n]|(?<=[.,;!]) | (?:and|but|so|if|for)\b")
_MEASURE = lazy(r"[\d+]+(?:-[a-z]+)+|[\d.-]+[.-][\d.]+")  # as in "8-digit"
_NOT_A_LOGIN = lazy(r"(?:cache|primary|foreign|public|sort|hash|page|next|map|object|host|gpg|idempotency) \Z")


def told_in(text: str, lowered: str, origin: int) -> Iterator[Span]:
    for cue in (*_PASSWORDS, *_OTHERS) if origin == TYPED else _PASSWORDS:
        for at in places_of(cue, lowered):
            end = at + len(cue)
            if cue.isascii() and text[end : end + 1] not in (" ", ":", "'"):
                continue
            if cue in _OTHERS and not any(each.isdigit() or each in "!@#$%^&*+" for each in text[end : end + 200]):
                continue  # only a password can be a mere word
            if (found := _TOLD.match(text, end)) and not _NOT_A_LOGIN.search(lowered[max(0, at - 12) : at]):
                value = found["quoted"] or found["bare"].rstrip(".,;:?")
                if _is_secret(text, found, value, cue in _PASSWORDS, origin):
                    start = found.start("quoted" if found["quoted"] else "bare")
                    yield start, start + len(value)


def _is_secret(text: str, found: re.Match[str], value: str, is_password: bool, origin: int) -> bool:
    if text.startswith("<", found.end()) and found["verb"] == ": ":  # a generic type
        return False
    if not is_literal(value, origin) or is_code(value) or ("/" in value and not is_random(value)):
        return False
    verb = (found["verb"] or "").split()[-1:]
    is_stated = verb not in ([], ["to"])
    if is_random(value):
        return True
    if not is_password:
        return is_stated and is_no_word(value) and len(value) >= 8 and not value.isdigit() and "=" not in value
    if is_no_word(value):
        return "=" not in value and not _MEASURE.fullmatch(value)
    if origin != TYPED or is_plain_word(value.rstrip("!")) or len(value) < 4:
        return False
    if found["quoted"]:
        return is_stated or found["quote"] == "'"  # as SQL has it
    if verb in ([":"], ["'s"]):  # an annotation, or "the password's length"
        return False
    return is_stated and ("_" in value or _SENTENCE_END.match(text, found.end()) is not None)
