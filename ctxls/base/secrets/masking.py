"""Masks the secrets in a text. The result has as many lines, every quote stays, and masking it again changes nothing.

A hook is a new process, so a finder is imported only for a text that contains one of its keywords.
"""

from collections.abc import Iterable, Iterator

from ctxls.base.secrets.scanning import MASK, NAME_KEYWORDS, OUTPUT, SOURCE, TYPED
from ctxls.base.secrets.vendor_tokens import find_vendor_tokens
from ctxls.base.spans import Span, merge_spans, replace_spans

_SETTINGS_SUFFIXES = tuple(".yaml .yml .json .toml .ini .cfg .conf .cnf .config .properties .xml .log".split())
_ASSIGNMENT_SIGNS = ("=", ":", "：", ">", "',", '",', "  ", "\t", " | ")
_LOGIN_KEYWORDS = ("bearer ", "@tcp(", "jdbc:oracle:", "sig=", "signature=")
_ARGUMENT_KEYWORDS = (
    *("pass", "secret", "token", "key", "auth", "login", "identified", "securestring", "sudo", "密", "令牌", "口令"),
    *(" -p", " -a", " -u", " -w", " -k", " -c", " -b", "curl", "sqlplus", "--user", "--proxy-user"),
    *("kinit", "creds", "rabbitmqctl", "mc alias", "net use", "freerdp", "sqlldr", "expdp", "impdp"),
)


def mask_secrets(text: str) -> str:
    """Mask what is a secret by its shape alone. It is for any text, source code included."""
    return mask_spans(text, find_secrets(text, SOURCE))


def mask_output(text: str) -> str:
    """Mask a tool's output, where a setting such as `password: hunter2` gives a secret away too."""
    return mask_spans(text, find_secrets(text, OUTPUT))


def mask_file(path: str, text: str) -> str:
    """Mask a file's text. A settings file is not code, so it is masked as strictly as output."""
    return mask_output(text) if path.lower().endswith(_SETTINGS_SUFFIXES) else mask_secrets(text)


def mask_typed(text: str) -> str:
    """Mask a command, or what a person wrote. There even a password that reads like a placeholder is a real one."""
    return mask_spans(text, find_secrets(text, TYPED))


def mask_spans(text: str, spans: Iterable[Span]) -> str:
    return replace_spans(text, spans, lambda _: MASK)


def find_secrets(text: str, origin: int) -> list[Span]:
    """Return the spans of the secrets, in order and without overlaps. No span includes a line break."""
    return merge_spans(span for span in _run_finders(text, origin) if not _overlaps_a_mask(text, *span))


def _overlaps_a_mask(text: str, start: int, end: int) -> bool:
    return MASK in text[max(0, start - len(MASK) + 1) : end + len(MASK) - 1]


def _run_finders(text: str, origin: int) -> Iterator[Span]:
    lowered = text.replace("İ", "I").lower()  # İ alone gets longer in lower case, which would shift positions
    yield from find_vendor_tokens(text)
    if "private" in lowered:
        from ctxls.base.secrets.private_keys import find_private_keys

        yield from find_private_keys(text)
    if any(keyword in lowered for keyword in _LOGIN_KEYWORDS) or ("://" in text and "@" in text):
        from ctxls.base.secrets.http_logins import find_logins

        yield from find_logins(text, lowered, origin)
    if any(sign in text for sign in _ASSIGNMENT_SIGNS) and any(keyword in lowered for keyword in NAME_KEYWORDS):
        from ctxls.base.secrets.assignments import find_assigned_secrets

        yield from find_assigned_secrets(text, lowered, origin)
    if origin != SOURCE and any(keyword in lowered for keyword in _ARGUMENT_KEYWORDS):
        from ctxls.base.secrets.command_arguments import find_argument_secrets
        from ctxls.base.secrets.prose import find_stated_secrets

        yield from find_argument_secrets(text, lowered, origin)
        yield from find_stated_secrets(text, lowered, origin)
