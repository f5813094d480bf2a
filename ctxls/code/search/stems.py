"""English endings. The index holds words as they were written, so it is the query that takes every form."""

import re

_ENDINGS = ("ations", "ation", "ings", "ions", "ing", "ion", "ies", "ied", "ers", "es", "ed", "er", "s", "e", "y")
_STEM = re.compile(rf"([a-z]{{3,}}?)(?:{'|'.join(_ENDINGS)})?")
_SHORTEST = 3

COMMON = frozenset(
    """a about after again also am an and any are as at be because been before being but by can cannot could did didn
    do does doesn doing don either for from had has have here how however i if in instead into is isn it its just ll
    may me might more much my no not now of on one only or other our out please same see seem seems should since so
    some such than thanks that the their them then there these they think this those to too ve very was we were what
    when where whether which while who why will with would you your""".split()
)


def stem_of(term: str) -> str:
    """`parse`, `parser` and `parsing` share one. What is not an English word is its own."""
    if not (found := _STEM.fullmatch(term)):
        return term
    stem = found[1]
    return stem[:-1] if len(stem) > _SHORTEST and stem[-1] == stem[-2] else stem


def forms_of(stem: str) -> set[str]:
    if not _STEM.fullmatch(stem):
        return {stem}
    forms = (root + ending for root in (stem, stem + stem[-1]) for ending in ("", *_ENDINGS))
    return {form for form in forms if stem_of(form) == stem}
