"""The forms of a word share a stem, and search can find them all by the stem's prefix."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxls.base.stems import prefix_of, stem_of


@pytest.mark.parametrize(
    "words", ["parse parser parsers parsing", "query queries", "map maps mapped mapper", "write writer writing"]
)
def test_the_forms_of_a_word_share_a_stem(words):
    assert len(set(map(stem_of, words.split()))) == 1


@pytest.mark.parametrize("word", ["add_taxes", "sizes2", "größes", "购物", "is", "user"])
def test_a_name_or_a_short_word_is_its_own_stem(word):
    assert stem_of(word) == word


@given(st.from_regex(r"[a-z]{0,6}(ying|ies|ility|ers?|ing|ed|ly|y)?", fullmatch=True))
def test_a_word_begins_with_the_prefix_of_its_stem(word):
    assert word.startswith(prefix_of(stem_of(word)))
