"""Masks the secrets in a text. The result has as many lines, every quote stays, and masking it again changes nothing.

A hook is a new process, so a finder is loaded, and its patterns are compiled, only for a text that holds its cue.
"""

from collections.abc import Iterable, Iterator

from ctxls.base.secrets.finding import MASK, NAME_CUES, OUTPUT, SOURCE, TYPED, Span
from ctxls.base.secrets.vendors import tokens_in
from ctxls.base.spans import merged, replaced

_SETTINGS_FILES = (
    ".yaml",
    ".yml",
    ".json",
    ".toml",
    ".ini",
    ".cfg",
    ".conf",
    ".cnf",
    ".config",
    ".properties",
    ".xml",
    ".log",
)
_LOGIN_CUES = ("bearer ", "@tcp(", "jdbc:oracle:", "sig=", "signature=")
_ARGUMENT_CUES = (
    *("pass", "secret", "token", "key", "auth", "login", "identified", "securestring", "sudo", "密", "令牌", "口令"),
    *(" -p", " -a", " -u", " -w", " -k", " -c", " -b", "curl", "sqlplus", "--user", "--proxy-user"),
    *("kinit", "creds", "rabbitmqctl", "mc alias", "net use", "freerdp", "sqlldr", "expdp", "impdp"),
)


def mask_secrets(text: str) -> str:
    """Mask what is a secret by its shape alone. It is for any text, source code included."""
    return masked(text, secrets_in(text, SOURCE))


def mask_output(text: str) -> str:
    """Mask a tool's output, where a setting such as `password: hunter2` gives a secret away too."""
    return masked(text, secrets_in(text, OUTPUT))


def mask_file(path: str, text: str) -> str:
    """Mask a file's text. A file of settings is no code, so it is masked as output is."""
    return mask_output(text) if path.lower().endswith(_SETTINGS_FILES) else mask_secrets(text)


def mask_typed(text: str) -> str:
    """Mask a command, or what a person wrote. There even a password that reads like a placeholder is a real one."""
    return masked(text, secrets_in(text, TYPED))


def masked(text: str, spans: Iterable[Span]) -> str:
    return replaced(text, spans, lambda _: MASK)


def secrets_in(text: str, origin: int) -> list[Span]:
    """Return where the secrets stand, in order and apart. No span holds a line's end."""
    return merged(span for span in _found(text, origin) if not _overlaps_a_mask(text, *span))


def _overlaps_a_mask(text: str, start: int, end: int) -> bool:
    return MASK in text[max(0, start - len(MASK) + 1) : end + len(MASK) - 1]


def _found(text: str, origin: int) -> Iterator[Span]:
    lowered = text.replace("İ", "I").lower()  # the one letter that would grow, and shift what follows
    yield from tokens_in(text)
    if "private" in lowered:
        from ctxls.base.secrets.private_keys import private_keys_in

        yield from private_keys_in(text)
    if any(cue in lowered for cue in _LOGIN_CUES) or ("://" in text and "@" in text):
        from ctxls.base.secrets.web import logins_in

        yield from logins_in(text, lowered, origin)
    if any(sign in text for sign in ("=", ":", "：", ">", "',", '",', "  ", "\t", " | ")) and any(
        cue in lowered for cue in NAME_CUES
    ):
        from ctxls.base.secrets.assignments import assigned_in

        yield from assigned_in(text, lowered, origin)
    if origin != SOURCE and any(cue in lowered for cue in _ARGUMENT_CUES):
        from ctxls.base.secrets.arguments import arguments_in
        from ctxls.base.secrets.prose import told_in

        yield from arguments_in(text, lowered, origin)
        yield from told_in(text, lowered, origin)
