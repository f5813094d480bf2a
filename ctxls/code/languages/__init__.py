"""Turns a file's text into its definitions, imports and calls. This is the only package that knows tree-sitter.

It sees one file at a time: joining files is the graph's work. Every folder here but `common` is a language, whose
`__init__.py` defines a `Language`, or several. No list names them.
"""

import fnmatch
import importlib
import logging
import pkgutil
import posixpath
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache

from ctxls.base.errors import describe_for_log
from ctxls.code.languages import markdown_headings
from ctxls.code.languages.facts import MANIFEST, Definition, Facts
from ctxls.code.languages.language import Language, ProjectLayout

__all__ = ["Definition", "Facts", "Language", "ProjectLayout"]

_PLAIN_TEXT = Language("", (), "")


@cache
def all_languages() -> tuple[Language, ...]:
    folders = (name for _, name, is_folder in pkgutil.iter_modules(__path__) if is_folder and name != "common")
    members = (each for name in folders for each in vars(importlib.import_module(f"{__name__}.{name}")).values())
    return tuple({each.name: each for each in members if isinstance(each, Language)}.values())


@cache
def _by_suffix() -> dict[str, Language]:
    return {suffix: each for each in all_languages() for suffix in each.suffixes}


@cache
def _manifest_readers() -> dict[str, Callable[[str], object]]:
    return {pattern: read for each in all_languages() for pattern, read in each.manifests.items()}


@lru_cache(maxsize=4096)
def language_of(path: str) -> Language | None:
    return _by_suffix().get(path[path.rfind(".") :].lower())


@lru_cache(maxsize=4096)
def rules_for(path: str) -> Language:
    """Return the file's language. For a file that is not code, return one that has every default."""
    return language_of(path) or _PLAIN_TEXT


def same_family(one: str, other: str) -> bool:
    """Say whether code in one of these files can call code in the other."""
    first, second = rules_for(one), rules_for(other)
    return first is not _PLAIN_TEXT and (first.family or first.name) == (second.family or second.name)


def join_patterns(patterns: Iterable[str]) -> str:
    """Return a regular expression that matches what any of these does. Empty ones are left out."""
    return "|".join(dict.fromkeys(filter(None, patterns))) or "(?!)"


def extract(path: str, text: str) -> Facts:
    """Return a file's facts. It never fails: code with errors gives what can be made of it, and plain text none."""
    language = language_of(path)
    if language is not None:
        try:
            return _read_code(language, path, text)
        except Exception as error:  # a tree that a reader did not foresee must not stop the whole index
            logging.getLogger(__name__).error("Cannot read the definitions of %s: %s", path, describe_for_log(error))
            return Facts(broken=-1)
    if path.lower().endswith(markdown_headings.SUFFIXES):
        return markdown_headings.read_headings(text)
    for pattern, read in _manifest_readers().items():
        if fnmatch.fnmatchcase(posixpath.basename(path), pattern):
            try:
                return Facts(meanings={MANIFEST: (read(text),)})
            except (ValueError, RecursionError):  # it may be half typed, and then its imports stay unresolved
                break
    return Facts()


def _read_code(language: Language, path: str, text: str) -> Facts:
    """Read the source. If it has syntax errors, read each repair of it too, and keep the best reading."""
    from ctxls.code.languages.common.bracket_repair import first_error_line, repaired_versions
    from ctxls.code.languages.common.reader import Reader

    reader: type[Reader] = pkgutil.resolve_name(language.reader)
    source = reader.code_in(text).encode()
    root = reader.parse(source).root_node
    facts = reader(path, source).read(root)
    if not root.has_error:
        return facts
    broken, attempts = first_error_line(root), []
    for repaired in repaired_versions(source, reader.hash_comments, reader.line_ending, reader.string_pattern):
        root = reader.parse(repaired).root_node
        attempts.append(reader(path, repaired).read(root))
        if not root.has_error:
            return replace(attempts[-1], broken=broken)
    return replace(max([*attempts, facts], key=lambda each: len(each.definitions)), broken=-broken)
