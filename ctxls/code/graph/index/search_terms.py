"""Splits text for search. A *word* is as it was written, and its *terms* are itself and its parts, in lower case.

Every file passes through here when it is indexed, so the work on each occurrence of a word is left to C.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import filterfalse
from typing import NamedTuple

from ctxls.code.files.file_roles import Role
from ctxls.code.files.word_search import CJK
from ctxls.code.languages import Definition

CJK_LETTER = re.compile(f"[{CJK}]")

_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_CAMEL_PARTS = re.compile(rb"[A-Z]?[a-z\x80-\xff]+|[A-Z]+(?![a-z])")
_SPACED = re.compile(rf"[^\W{CJK}]+")
_PAIRS = re.compile(rf"(?=([{CJK}]{{1,2}}))")
_without: Callable[[Callable[[bytes], bool], Iterable[bytes]], Iterable[bytes]] = filterfalse


class Document(NamedTuple):
    """Holds a file's terms, by field. A word of the body stands once, in the field that says how often it occurs."""

    once: bytes
    few: bytes
    many: bytes
    most: bytes
    names: bytes
    path: bytes


OCCURRENCES = {"once": 1, "few": 3, "many": 8, "most": 25}  # the typical count of a word in each field


class Searchable(NamedTuple):
    """Holds all that search stores of one file."""

    document: Document
    length: int  # in words
    unranked: bytes  # the ASCII words of a generated file, which are not worth ranking


def words_of(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_SPACES).split()


def ascii_words(text: str) -> list[bytes]:
    """Return the runs of ASCII letters, digits and underscores."""
    return text.encode("ascii", errors="replace").translate(_SPACES).split()


def terms_of(words: Collection[bytes]) -> bytes:
    """Return the terms, between spaces, in no order. A Chinese, Japanese or Korean character pairs with the next."""
    joined, pairs = b" ".join(words), ""
    if not joined.isascii():
        other = b" ".join([word for word in words if not word.isascii()]).decode()
        spaced = (word if word.isascii() else word.lower() for word in _SPACED.findall(other))
        words = [*filter(bytes.isascii, words), *map(str.encode, spaced)]
        joined, pairs = b" ".join(words), " ".join(_PAIRS.findall(other))
    camel_case = b" ".join(_without(bytes.isupper, _without(bytes.istitle, _without(bytes.islower, words))))
    snake_parts = b" ".join(_without(bytes.isalnum, words)).replace(b"_", b" ")
    return b" ".join([joined, snake_parts, *_CAMEL_PARTS.findall(camel_case), pairs.encode()]).lower()


def terms_in(text: str) -> set[bytes]:
    return set(terms_of(set(words_of(text))).split())


def required_terms(string: str) -> list[str]:
    """Return terms that every text has in which the string stands between word boundaries. ASCII words come first."""
    pairs = [pair for pair in _PAIRS.findall(string) if len(pair) == 2]
    return [*filter(str.isascii, _SPACED.findall(string)), *pairs]


def make_searchable(path: str, role: Role, content: str, definitions: Iterable[Definition]) -> Searchable:
    """Return what search stores of a file. Words are counted only in the project's own source, where order matters."""
    names = terms_of(set(words_of(" ".join([each.name for each in definitions]))))
    path_terms = terms_of(words_of(path))
    if role is Role.GENERATED:
        return Searchable(Document(b"", b"", b"", b"", names, path_terms), 0, b" ".join(set(ascii_words(content))))
    words = words_of(content)
    if role is not Role.SOURCE:
        return Searchable(Document(terms_of(set(words)), b"", b"", b"", names, path_terms), len(words), b"")
    fields: list[list[bytes]] = [[], [], [], []]
    once, few, many, most = fields
    for word, count in Counter(words).items():
        if count < 5:
            (once if count == 1 else few).append(word)
        else:
            (many if count < 15 else most).append(word)
    return Searchable(Document._make([*map(terms_of, fields), names, path_terms]), len(words), b"")
