"""Parses a search query, before the index is asked anything. A query has no operators: all of it is text."""

import math
import re
from collections import Counter
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.stems import stem_of
from ctxls.code.files.word_search import CJK
from ctxls.code.graph.index.search_terms import CJK_LETTER, terms_of, words_of
from ctxls.code.languages import all_languages
from ctxls.code.search.query_locations import QueryLocation, split_locations

LONGEST = 20_000  # characters
MOST_TERMS = 64
_LONGEST_EXACT = 1_000  # characters
_MOST_NAMES = 150
_SENTENCE_WORDS = 25
_TITLE_WEIGHT = 3.0  # what a word gains by standing in the first line, where one in the body counts 1
_PART_WEIGHT = 0.2  # what the parts of a name count, when the name is all of the query
_PROSE_WEIGHT = 0.3  # what a name counts that may be an ordinary word
_TRACEBACK_HEADINGS = tuple(each.traceback_heading for each in all_languages() if each.traceback_heading)

_LETTER = rf"(?:[^\W{CJK}]|\$)"
_NAME = re.compile(rf"{_LETTER}++(?:(?:\.|::|#|->){_LETTER}++)*+")
_SEPARATOR = re.compile(r"\.|::|#|->")
_CODE_LIKE = re.compile(r"[_$.:#>]|.[A-Z]|[A-Za-z]\d")
_QUOTED = re.compile(r"""(["'`])((?:(?!\1).)+)\1""")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*")
_TOPIC = re.compile(r"(?:[a-z]+|[A-Z]+) [a-z]+")
# This matches the comments of an issue template, links, and lists of installed packages.
_NOISE = re.compile(
    r"<!--[^<]*?-->|https?://\S+|(?:\n[ -]*+[\w.-]++[ :=@]++(?:v?\d++\.\d.*+|None)(?=\n|$)){3,}",
)

_STOP_WORDS = frozenset(
    """a about after again also am an and any are as at be because been before being but by can cannot could did didn
    do does doesn doing don either for from had has have here how however i if in instead into is isn it its just ll
    may me might more much my no not now of on one only or other our out please same see seem seems should since so
    some such than thanks that the their them then there these they think this those to too ve very was we were what
    when where whether which while who why will with would you your""".split()
)


class SearchQuery(NamedTuple):
    terms: dict[str, float]  # stems, the weightiest first
    names: dict[tuple[str, ...], float]  # `Cart.total` is ("Cart", "total")
    locations: list[QueryLocation]
    phrases: frozenset[tuple[bytes, ...]]  # each run of three words, or the two that are all of it
    is_name: bool  # it is one name and nothing else
    is_report: bool  # it is longer than a sentence, as a bug report is
    shortened: bool
    exact: str  # the string to look for as it is written, or empty
    may_be_topic: bool  # it is two plain words, which may be a message or only what the code is about


def parse_query(written: str) -> SearchQuery:
    text = written.replace("\r\n", "\n").strip()
    if not text:
        raise CtxlsError("The query is empty. Give a name, a phrase, a traceback or a bug report.")
    if shortened := len(text) > LONGEST:  # a report begins with its subject, and a log ends with its error
        text = f"{text[: LONGEST // 2]}\n{text[-LONGEST // 2 :]}"
    is_name = _NAME.fullmatch(text.strip("`'\"").removesuffix("()")) is not None
    locations, rest = split_locations(text)
    rest = _NOISE.sub(" ", rest).strip()
    title = "" if rest.startswith(_TRACEBACK_HEADINGS) else rest.partition("\n")[0]
    terms, exact = _weigh_terms(title, rest) or _weigh_terms("", text), _exact_string(text, is_name)
    if not (terms or exact):
        raise CtxlsError("The query has no word to look for. Punctuation alone is searched only as one short line.")
    if is_name:
        whole = {stem_of(word.decode()) for word in words_of(rest.lower())}
        terms = {stem: weight if stem in whole else weight * _PART_WEIGHT for stem, weight in terms.items()}
    words = words_of(rest.lower())
    phrases = frozenset([tuple(words)] if len(words) == 2 else zip(words, words[1:], words[2:], strict=False))
    names = _weigh_names(title, text if is_name else rest)
    is_report, may_be_topic = len(words) > _SENTENCE_WORDS, _TOPIC.fullmatch(text) is not None
    return SearchQuery(terms, names, locations, phrases, is_name, is_report, shortened, exact, may_be_topic)


def _exact_string(text: str, is_name: bool) -> str:
    """Return the query as a string to look for. One plain word names a topic instead, unless it is quoted."""
    if "\n" in text or len(text) > _LONGEST_EXACT:
        return ""
    quoted = _QUOTED.fullmatch(text)
    string = quoted[2] if quoted else text
    if is_name:
        string = string.removesuffix("()")
    return string if quoted or not _PLAIN_WORD.fullmatch(string) else ""


def _count_stems(text: str) -> Counter[str]:
    terms = terms_of(words_of(text)).decode().split()
    paired = {term[1] for term in terms if len(term) == 2 and CJK_LETTER.match(term)}
    terms = [term for term in terms if term not in paired]
    meaningful = [
        term
        for term in terms
        if CJK_LETTER.match(term) or (len(term) > 1 and term not in _STOP_WORDS and term.strip("_"))
    ]
    return Counter(map(stem_of, meaningful or terms))


def _weigh_terms(title: str, text: str) -> dict[str, float]:
    weights = {stem: 1 + math.log(count) for stem, count in _count_stems(text).items()}
    for stem in weights.keys() & _count_stems(title).keys():
        weights[stem] += _TITLE_WEIGHT
    # Of equals, a long term is likelier to be rare, and a number to be a value of no meaning.
    order = sorted(weights, key=lambda stem: (stem[0].isdigit(), -weights[stem], -len(stem.encode()), stem))
    return {stem: weights[stem] for stem in order[:MOST_TERMS]}


def _weigh_names(title: str, text: str) -> dict[tuple[str, ...], float]:
    names: dict[tuple[str, ...], float] = {}
    for match in _NAME.finditer(text):
        name, start, end = match[0], *match.span()
        marked = text[start - 1 : start] in ("`", ".") or text[end : end + 1] in ("(", "`") or name == text
        is_code = marked or _CODE_LIKE.search(name)
        if name[0].isdigit() or not (is_code or (len(name) > 2 and name.lower() not in _STOP_WORDS)):
            continue
        weight = (1 if is_code else _PROSE_WEIGHT) * (_TITLE_WEIGHT if start < len(title) else 1)
        parts = tuple(_SEPARATOR.split(name))
        names[parts] = max(weight, names.get(parts, 0))
    return dict(sorted(names.items(), key=lambda item: -item[1])[:_MOST_NAMES])
