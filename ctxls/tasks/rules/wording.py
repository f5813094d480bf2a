"""Judges a sentence in whichever language it is written."""

import re

from ctxls.tasks.rules.sentences import QUOTED

_QUOTED = re.compile(QUOTED)
_CHINESE = re.compile("[一-鿿]")


def plain(sentence: str) -> str:
    """Lower case, on one line, without emphasis, and with § for each quotation or piece of code."""
    return _QUOTED.sub("§", " ".join(sentence.split())).lower().replace("’", "'").replace("*", "")


def is_rule(sentence: str) -> bool:
    # A language's patterns are compiled when it is first met, which keeps importing cheap.
    words = plain(sentence)
    if _CHINESE.search(words):
        import ctxls.tasks.rules.chinese as chinese

        if chinese.is_rule(words):
            return True
        if words.count(" ") < len(_CHINESE.findall(words)):  # else it is English, with a name in Chinese
            return False
    import ctxls.tasks.rules.english as english

    return english.is_rule(words)
