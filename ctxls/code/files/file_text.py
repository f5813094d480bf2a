"""Reads and decodes a file's text, in one form whether it comes from disk, from git or from an editor."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from ctxls.base.errors import CtxlsError
from ctxls.base.git_root import why_not_a_project
from ctxls.base.secrets import is_secret, mask_file
from ctxls.base.settings import Settings

BINARY = "it is binary"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_too_wide = lru_cache(maxsize=16)(why_not_a_project)  # It is called for every file.


class Unreadable(CtxlsError):
    """Raised for a file that ctxls does not serve."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{printable_path(path)} is not served: {reason}.")
        self.reason = reason


@dataclass(frozen=True)
class Text:
    """A file's text, in which lines end in `\\n` alone, there is no byte order mark, and secrets are masked."""

    path: str
    content: str
    unsaved: bool = False
    guessed_encoding: str = ""  # empty if the encoding is certain

    @classmethod
    def of(cls, path: str, raw: str, *, unsaved: bool = False, guessed_encoding: str = "") -> "Text":
        """All source comes in through here, so this is the one place that masks it."""
        content = raw.removeprefix("\ufeff")
        if "\r" in content:
            content = content.replace("\r\n", "\n").replace("\r", "\n")
        content = content.encode(errors="replace").decode()  # editors allow lone surrogates
        return cls(path, mask_file(path, content), unsaved, guessed_encoding)

    @cached_property
    def lines(self) -> list[str]:
        """Split the text as editors and tree-sitter do, for which a form feed does not end a line."""
        return self.content.removesuffix("\n").split("\n") if self.content else []

    @property
    def line_count(self) -> int:
        return self.content.count("\n", 0, -1) + 1 if self.content else 0

    @cached_property
    def digest(self) -> str:
        return hashlib.sha1((self.guessed_encoding + self.content).encode(), usedforsecurity=False).hexdigest()[:24]

    def between(self, start: int, end: int) -> list[str]:
        return self.lines[start - 1 : end]


def decode(path: str, data: bytes, project_encoding: str | None) -> Text:
    """A byte order mark, a declaration or valid UTF-8 settles the encoding. Else it is the project's, or a guess."""
    import chardet
    from chardet.pipeline import DETERMINISTIC_CONFIDENCE

    # Plain ASCII can pass for UTF-7 or HZ, which no source file is in.
    found = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False, exclude_encodings=("utf-7", "hz"))
    encoding = found["encoding"] or "utf-8"
    certain = encoding.startswith("utf-") or found["confidence"] == DETERMINISTIC_CONFIDENCE or data.isascii()
    try:
        content = data.decode(encoding if certain else project_encoding or encoding)
    except UnicodeError:
        raise Unreadable(path, BINARY if certain else f"it is not in {project_encoding or encoding}") from None
    if "\0" in content:
        raise Unreadable(path, BINARY)
    return Text.of(path, content, guessed_encoding="" if certain or project_encoding else encoding)


def encoding_notice(texts: Iterable[Text]) -> str:
    """Return a line that names the texts whose encoding was guessed, or nothing if there is none."""
    guesses = sorted({f"{each.path} ({each.guessed_encoding})" for each in texts if each.guessed_encoding})
    if not guesses:
        return ""
    named = ", ".join(guesses[:3]) + (f" and {len(guesses) - 3:,} more" if len(guesses) > 3 else "")
    return f"Note: the encoding of {named} is a guess, so text that is not ASCII may be wrong. Set `encoding`."


def reason_to_refuse(root: Path, path: str) -> str | None:
    """Return why `path` must never be served, whatever it holds, or None. `root` must have its links resolved."""
    if reason := _too_wide(root):
        return reason
    top, real = os.path.join(root, ""), os.path.join(os.path.realpath(os.path.join(root, path)), "")
    if not os.path.normcase(real).startswith(os.path.normcase(top)):
        return "it lies outside the workspace"
    inside = real[len(top) : -1].replace(os.sep, "/")
    named_as_secret = is_secret(path) or (inside != path and is_secret(inside))
    if (named_as_secret and not os.path.isdir(real)) or "/.git/" in f"/{inside.lower()}/":
        return "it may hold secrets"
    return None


def read(root: Path, path: str, settings: Settings) -> Text:
    return decode(path, read_bytes(root, path, settings.max_file_bytes), settings.encoding)


def read_bytes(root: Path, path: str, max_bytes: int) -> bytes:
    if reason := reason_to_refuse(root, path):
        raise Unreadable(path, reason)
    try:
        with open(os.path.join(root, path), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > max_bytes:
                raise Unreadable(path, too_large(max_bytes))
            return file.read(size)
    except OSError as error:
        raise Unreadable(path, (error.strerror or "it cannot be read").lower()) from None


def too_large(max_bytes: int) -> str:
    return f"it is larger than max_file_bytes ({max_bytes:,})"


def printable_path(path: str) -> str:
    """Return the path as it is, or quoted and escaped if it cannot be written on one line as text."""
    return json.dumps(path) if _CONTROL.search(path) else path


def is_minified(text: Text) -> bool:
    """Return whether nearly all the text is in very long lines of code. One long literal is not enough."""
    if len(text.content) < 200 * text.content.count("\n"):
        return False
    long_lines = [line for line in text.lines if len(line) > 1000 and line.count(";") + line.count("{") > 20]
    return sum(map(len, long_lines)) > 0.8 * len(text.content) > 0
