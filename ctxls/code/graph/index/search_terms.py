"""Text as search sees it. A *word* is as it was written; its *terms* are itself and its parts, in lower case.

Every file passes through here when it is indexed, so the work on each occurrence of a word is left to C.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import filterfalse
from typing import NamedTuple

from ctxls.code.files.roles import Role
from ctxls.code.files.words import CJK
from ctxls.code.languages import Definition

CJK_LETTER = re.compile(f"[{CJK}]")

_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_HUMPS = re.compile(rb"[A-Z]?[a-z\x80-\xff]+|[A-Z]+(?![a-z])")
_SPACED = re.compile(rf"[^\W{CJK}]+")
_PAIRS = re.compile(rf"(?=([{CJK}]{{1,2}}))")
_but: Callable[[Callable[[bytes], bool], Iterable[bytes]], Iterable[bytes]] = filterfalse


class Document(NamedTuple):
    """A file's terms, by field. A word of the body stands once, in the field that says how often it occurs."""

    once: bytes
    few: bytes
    many: bytes
    most: bytes
    names: bytes
    path: bytes


OCCURRENCES = {"once": 1, "few": 3, "many": 8, "most": 25}  # typical of each field


class Searchable(NamedTuple):
    document: Document
    length: int  # in words
    unranked: bytes  # the ASCII words of a generated file, which are not worth ranking


def words_of(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_SPACES).split()


def ascii_words(text: str) -> list[bytes]:
    """Return the runs of ASCII letters, digits and underscores."""
    return text.encode("ascii", errors="replace").translate(_SPACES).split()


def terms_of(words: Collection[bytes]) -> bytes:
    """Between spaces, in no useful order. In Chinese, Japanese and Korean each character makes a term with the next."""
    joined, pairs = b" ".join(words), ""
    if not joined.isascii():
        other = b" ".join([word for word in words if not word.isascii()]).decode()
        spaced = (word if word.isascii() else word.lower() for word in _SPACED.findall(other))
        words = [*filter(bytes.isascii, words), *map(str.encode, spaced)]
        joined, pairs = b" ".join(words), " ".join(_PAIRS.findall(other))
    camels = b" ".join(_but(bytes.isupper, _but(bytes.istitle, _but(bytes.islower, words))))
    snakes = b" ".join(_but(bytes.isalnum, words)).replace(b"_", b" ")
    return b" ".join([joined, snakes, *_HUMPS.findall(camels), pairs.encode()]).lower()


def terms_in(text: str) -> set[bytes]:
    return set(terms_of(set(words_of(text))).split())


def searchable(path: str, role: Role, content: str, definitions: Iterable[Definition]) -> Searchable:
    """Words are counted in the project's own source alone, which is where the order of candidates matters."""
    names = terms_of(set(words_of(" ".join([each.name for each in definitions]))))
    place = terms_of(words_of(path))
    if role is Role.GENERATED:
        return Searchable(Document(b"", b"", b"", b"", names, place), 0, b" ".join(set(ascii_words(content))))
    words = words_of(content)
    if role is not Role.SOURCE:
        return Searchable(Document(terms_of(set(words)), b"", b"", b"", names, place), len(words), b"")
    fields: list[list[bytes]] = [[], [], [], []]
    once, few, many, most = fields
    for word, count in Counter(words).items():
        (once if count == 1 else few if count < 5 else many if count < 15 else most).append(word)
    return Searchable(Document._make([*map(terms_of, fields), names, place]), len(words), b"")
