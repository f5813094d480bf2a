"""Finds a secret that a sentence states, as in "the password is hunter2", but not "the password is wrong"."""

import re
from collections.abc import Iterator

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.scanning import TYPED, find_all
from ctxls.base.secrets.value_heuristics import is_code, is_literal, is_plain_word, is_random, looks_like_password
from ctxls.base.spans import Span

_PASSWORD_WORDS = ("password", "passphrase", "passwd", "密码", "口令")
_OTHER_SECRETS = ("secret", "token", "key", "credentials", "密钥", "令牌")
_STATEMENT = lazy(
    r"""(?P<verb>(?:\ (?:for|of|to|on)(?:\ [^\s,.;]{1,40}){1,4}?)?(?:\ (?:is|was)(?:\ now)?:?|:|'s)\ |\ to[ ]
          |\ ?(?:是|为|就是)[:：]?\ ?)?
        (?(verb)|\ ?)(?:(?P<quote>["'`“])(?P<quoted>[^\s"'`”\\]{1,500}+)["'`”]
          |(?P<bare>[!#-&*-;=?-Z^_a-z~]{1,500}+)(?![(\[]))""",
    re.VERBOSE,
)
_SENTENCE_END = lazy(r"$|[\r\n]|(?<=[.,;!]) | (?:and|but|so|if|for)\b")
_MEASURE = lazy(r"[\d+]+(?:-[a-z]+)+|[\d.-]+[.-][\d.]+")  # as in "8-digit"
_NOT_A_LOGIN = lazy(r"(?:cache|primary|foreign|public|sort|hash|page|next|map|object|host|gpg|idempotency) \Z")


def find_stated_secrets(text: str, lowered: str, origin: int) -> Iterator[Span]:
    for keyword in (*_PASSWORD_WORDS, *_OTHER_SECRETS) if origin == TYPED else _PASSWORD_WORDS:
        for at in find_all(keyword, lowered):
            end = at + len(keyword)
            if keyword.isascii() and text[end : end + 1] not in (" ", ":", "'"):
                continue
            if keyword in _OTHER_SECRETS and not any(
                each.isdigit() or each in "!@#$%^&*+" for each in text[end : end + 200]
            ):
                continue  # only a password can be a mere word
            if (found := _STATEMENT.match(text, end)) and not _NOT_A_LOGIN.search(lowered[max(0, at - 12) : at]):
                value = found["quoted"] or found["bare"].rstrip(".,;:?")
                if _is_secret(text, found, value, keyword in _PASSWORD_WORDS, origin):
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
        return is_stated and looks_like_password(value) and len(value) >= 8 and not value.isdigit() and "=" not in value
    if looks_like_password(value):
        return "=" not in value and not _MEASURE.fullmatch(value)
    if origin != TYPED or is_plain_word(value.rstrip("!")) or len(value) < 4:
        return False
    if found["quoted"]:
        return is_stated or found["quote"] == "'"  # as SQL has it
    if verb in ([":"], ["'s"]):  # an annotation, or "the password's length"
        return False
    return is_stated and ("_" in value or _SENTENCE_END.match(text, found.end()) is not None)
