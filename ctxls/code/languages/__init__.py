"""From a file's text to its definitions, imports and calls. The only package that knows tree-sitter.

It sees one file at a time: joining files is the graph's work. Each language is a folder that exports
`LANGUAGES`.
"""

import fnmatch
import importlib
import logging
import pkgutil
import posixpath
from collections.abc import Callable
from functools import cache, lru_cache

from ctxls.base.errors import loggable
from ctxls.code.languages import markdown_headings
from ctxls.code.languages.facts import MANIFEST, Definition, Facts
from ctxls.code.languages.language import Language, ProjectLayout

__all__ = ["Definition", "Facts", "Language", "ProjectLayout", "extract", "language_of", "same_family"]


@cache
def _by_suffix() -> dict[str, Language]:
    folders = (
        importlib.import_module(f"{__name__}.{folder}")
        for _, folder, is_folder in pkgutil.iter_modules(__path__)
        if is_folder and folder != "common"
    )
    return {suffix: each for folder in folders for each in folder.LANGUAGES for suffix in each.suffixes}


@cache
def _manifests() -> dict[str, Callable[[str], object]]:
    return {pattern: read for each in _by_suffix().values() for pattern, read in each.manifests.items()}


@lru_cache(maxsize=4096)
def language_of(path: str) -> Language | None:
    return _by_suffix().get(path[path.rfind(".") :].lower())


def same_family(one: str, other: str) -> bool:
    first, second = language_of(one), language_of(other)
    return first is not None and second is not None and first.family == second.family


def extract(path: str, text: str) -> Facts:
    """Never fails: code with errors gives what can be made of it, and plain text gives no facts."""
    language = language_of(path)
    if language is not None:
        try:
            return _read_code(language, path, text.encode())
        except Exception as error:  # a tree that a reader did not foresee must not stop the whole index
            logging.getLogger(__name__).error("Cannot read the definitions of %s: %s", path, loggable(error))
            return Facts(broken=-1)
    if path.lower().endswith(markdown_headings.SUFFIXES):
        return markdown_headings.read_headings(text)
    for pattern, read in _manifests().items():
        if fnmatch.fnmatchcase(posixpath.basename(path), pattern):
            try:
                return Facts(meanings={MANIFEST: (read(text),)})
            except (ValueError, RecursionError):  # half typed, perhaps: its imports stay unresolved
                break
    return Facts()


def _read_code(language: Language, path: str, source: bytes) -> Facts:
    from ctxls.code.languages.common.bracket_repair import first_error, repairs

    reader = language.reader()
    root = reader.parse(source).root_node
    facts = reader(path, source).read(root)
    if root.has_error:
        broken = first_error(root)
        best = (len(facts.definitions), False)
        for repaired in repairs(source, reader.hash_comments, reader.completions, reader.strings):
            root = reader.parse(repaired).root_node
            attempt = reader(path, repaired).read(root)
            if not root.has_error or (len(attempt.definitions), True) > best:
                facts, best = attempt, (len(attempt.definitions), True)
            if not root.has_error:
                break
        facts.broken = -broken if root.has_error else broken
    return facts
