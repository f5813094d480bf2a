"""Decides strictly which sentences to offer as constraints. A rule that it misses is still in the recorded prompt."""

import re

from ctxls.base.lazy_patterns import lazy
from ctxls.task.prompts.sentences import QUOTED, sentences

_LONGEST = 300  # characters
_QUOTED = lazy(QUOTED)
# Most prompts hold none of these, and then no pattern is compiled.
_KEYWORDS = "ever|always|don|do not|must|now on|here on|forward|future|no |keep|every time|all times".split("|")
_ENGLISH = lazy(
    r"""(?:(?:please|also|and|but|oh|btw|important|remember(?:\ to)?|note|reminder|one\ more\ thing)\W+)*+(?:
      (?:never(?:,?\ ever)?|always|(?:don'?t|do\ not)\ ever)\ (?!
          (?:mind|been|seen|had|heard|thought|saw|got|knew|was|did|done|made|went|the|an?|again|true|false|null|gonna)\b
        | \w+(?:[^e]ed|[^r]ing|[^su]s)\b ) \w+\ .
    | (?:you|we)\ (?:must\ (?:never|always|not)|should\ (?:never|always))\ (?!have\b)
    | (?:from\ (?:now|here)\ on|going\ forward|in\ (?:the\ )?future(?=\W+(?:please|always|never|don|do\ not|use))
        | under\ no\ circumstances|(?:whenever|every\ time)\ you\ [^,]+,\ (?!i\b|you\b|the\b))\b
    | (?:don'?t|do\ not)\ (?:change|modify|touch|break|alter|edit|use|introduce)\ (?!
          (?:it|that|this|them|these|those)\b
        | (?:anything|(?:any\ |the\ )?(?:files?|code))\b(?!\ (?:in|under|outside)\b) )
    | (?:no|(?:don'?t|do\ not)\ add(?:\ any)?)(?:\ (?:new|more|extra|external|third-party))*\ (?:dependenc|deps\b)
        (?!\w*\ (?:are|were|was|is|found|needed))
    | keep\ (?:the\ )?(?:public\ )?(?:api|interface|schema)\b
    )""",
    re.VERBOSE,
)
_CHINESE = lazy(
    r"(?:请|另外|还有|记住|注意|但是?|[，：\s])*+(?:永远|绝对?不[要能许准可]|千万[不别]|始终|一律|严禁|禁止(?!了)"
    r"|任何时候|从现在[起开]|(?:以后|今后).{0,12}(?:都|不要|别|一律|请|必须)|所有.{1,12}(?:必须|一律)"
    r"|(?:不要|不许|不准|不得|别)(?:修改|改动|改|动|碰|使用|用|引入)(?![了它这那]|任何|代码|文件|\W|$))"
)
# A rule for the moment, a guess, a question or a list's lead-in is not a lasting rule that can stand alone.
_NOT_LASTING = lazy(
    r"\b(?:yet|for now|right now|today|this (?:time|one|step|turn)|until|for the moment|at this (?:point|stage)"
    r"|here(?! on)|just|maybe|might|perhaps|i (?:think|guess|wonder))\b"
    r"|[?？:：]\W*$|先|暂时|现在(?![起开])|这次|今天|吗"
)


def _is_lasting_rule(sentence: str) -> bool:
    words = " ".join(sentence.lower().replace("’", "'").replace("*", "").split())
    if len(words) > _LONGEST or (words.isascii() and not any(word in words for word in _KEYWORDS)):
        return False
    words = _QUOTED.sub("name", words) if not words.startswith(tuple('`"“「')) else ""
    has_rule_wording = _ENGLISH.match(words) or (not words.isascii() and _CHINESE.match(words))
    return bool(has_rule_wording) and not _NOT_LASTING.search(words)


def lasting_rules(text: str) -> list[str]:
    """Return the sentences that are unmistakably lasting rules, each an exact part of `text`."""
    return list(dict.fromkeys(filter(_is_lasting_rule, (text[start:end] for start, end in sentences(text)))))
