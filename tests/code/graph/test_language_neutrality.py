"""Outside `code/languages`, no string names a language, its suffixes or its keywords.

The words come from the languages' own records, so a new language is checked too. A rule that is written without
any of them is not found.
"""

import ast
import re
from pathlib import Path

import pytest

import ctxls.code
from ctxls.code.graph.index import format_hash
from ctxls.code.languages import all_languages

CODE = Path(ctxls.code.__file__).parent
# These are also ctxls's own words: a kind of definition, git's index, and what follows a function's name in prose.
AMBIGUOUS = {"constructor", "index", "()"}


def keywords_of(language):
    yield from (language.name, language.call_operator, language.folder_module, language.fixture_file)
    yield from (language.traceback_heading, *language.constructors, *language.special_prefixes, *language.root_names)
    yield from (*language.index_operators, *language.next_methods, *language.iterator_methods)
    yield from language.receiver_prefixes


KEYWORDS = {word for each in all_languages() for word in keywords_of(each) if word} - AMBIGUOUS | {"default"}
SUFFIXES = "|".join(re.escape(suffix[1:]) for each in all_languages() for suffix in each.suffixes)
# In a file's name or in a regular expression: `_.py`, `\.py$`, `\.(java|kt)`.
SUFFIX = re.compile(rf"(?:\.|\\\.\((?:\w+\|)*)(?:{SUFFIXES})\b")


def find_language_strings(source):
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return [each for each in strings if isinstance(each, str) and (each.strip(".") in KEYWORDS or SUFFIX.search(each))]


@pytest.mark.parametrize("package", ["graph", "search", "files", "packs", "service"])
def test_a_package_names_no_language(package):
    files = set((CODE / package).rglob("*.py")) - {Path(format_hash.__file__)}  # which lists ctxls's own modules
    found = {file.name: find_language_strings(file.read_text("utf-8")) for file in files}
    assert found
    assert {name: strings for name, strings in found.items() if strings} == {}


@pytest.mark.parametrize(
    "code",
    [
        'name.startswith("__")',
        'name == "init"',
        'name != "crate"',
        'language.name == "swift"',
        'imported("_.py")',
        r're.compile(r"Tests?\.(scala|kt)$")',
    ],
)
def test_the_check_finds_a_rule_of_one_language(code):
    assert find_language_strings(code)
