"""Guesses generously, by keywords, whether a prompt sets or changes a rule. A false alarm costs only a few tokens."""

import re

from ctxls.base.lazy_patterns import lazy

_RULE_WORDS = lazy(
    r"\b(?:never|always|must|mustn't|do not|don'?t(?! (?:think|know|see|understand|get|have|we|you)\b)|avoid|forbidden"
    r"|not allowed|off.limits|rules?|make sure|ensure|remember|important|from now on|going forward|whenever"
    r"|every time|no (?:new|more|extra)|keep|leave \S+(?: \S+){0,3} (?:alone|as)|stick (?:to|with)|hands off"
    r"|stay (?:out|away)|ask (?:me|first|before)"
    r"|nunca|siempre|sempre|jamais|toujours|niemals|nie|immer|никогда|всегда)\b|(?:^|[.,;:] )(?:only|no \w+ing)\b"
    r"|不要|不能|不得|不许|不准|别[动改用加删碰]|禁止|严禁|必须|务必|始终|永远|一律|只能|保持|以后|规则|ないで|必ず|항상|마세요",
    re.MULTILINE,
)
_INSTRUCTION_WORDS = lazy(
    r"n'?t\b|\b(?:no|not|nothing|none|only|just|without|should|shall|needs? to|ha(?:s|ve) to|use|using|prefer\w*"
    r"|rather|every\w*|each|all|any\w*|before|after|until|unless|at (?:most|least)|under|max\w*|limit\w*|stay\w*|stop"
    r"|leave|skip|follow|match|preserve|compatible|same|convention|style|wait|hold|ask|want"
    r"|nicht|kein\w*|nur|pas|sans|não|sin|non|не|только)\b|[不别勿没只请要用都]"
)
_CHANGE_WORDS = lazy(
    r"\b(?:actually|instead|wait|forget|scrap|scratch|ignore|disregard|never ?mind|nvm|no longer|any ?more|after all"
    r"|second thought|changed? (?:of plan|my mind)|undo|revert|roll ?back|go ahead|(?:you|we) (?:can|may)|feel free"
    r"|fine|allowed|approved?|lifted|exception|except|take (?:that|it) back|drop|cancel|switch|go back|ok(?:ay)? to"
    r"|looks good|lgtm|turns out|correction|sorry|i was wrong)\b|^\W*(?:no|nope|nah)\b"
    r"|可以|算了|改成|改用|换成|其实|取消|撤销|不用|不必|允许|忽略|没关系|收回|作废|解除"
)
# A later prompt that says this may lift anything before it, though the two have no word in common.
_REFERS_BACK = lazy(
    r"\b(?:rules?|restrictions?|constraints?|freeze|ban|earlier|(?:i|we) (?:said|told|asked|agreed)|everything)\b"
    r"|规则|限制|约束|之前|刚才|前面"
)
_WORD = lazy(r"[^\W\d_]{2,}")
_STEM_LETTERS = 5
_STOP_WORDS = frozenset(
    "the and for you your are was were can not don never always must should that this these those with from have has "
    "but any all now yet just only please let lets use using make sure keep also then than into out its our what when "
    "why how there they them will would could about again some one yes okay add need want like "
    "is it in on to of or an as at be by do if me my no ok so up us we".split()
)


def _normalise(text: str) -> str:
    return text.lower().replace("’", "'")


def looks_like_a_rule(text: str) -> bool:
    return _RULE_WORDS.search(_normalise(text)) is not None


def may_change_earlier(text: str) -> bool:
    """Say whether the text permits, corrects or takes back anything."""
    return _CHANGE_WORDS.search(_normalise(text)) is not None


def may_change_any(text: str) -> bool:
    return may_change_earlier(text) and _REFERS_BACK.search(_normalise(text)) is not None


def may_set_or_lift_rule(text: str) -> bool:
    return looks_like_a_rule(text) or may_change_earlier(text)


def may_direct(text: str) -> bool:
    """Say whether the text may give any instruction, or change an earlier one."""
    return may_set_or_lift_rule(text) or _INSTRUCTION_WORDS.search(_normalise(text)) is not None


def subjects_of(text: str) -> frozenset[str]:
    """Return the starts of its significant words. Chinese has no spaces, so there each pair of characters is one."""
    from ctxls.base.stems import stem_of  # most hooks never get here, and so do not load the stemmer

    found: set[str] = set()
    for word in set(_WORD.findall(_normalise(text))) - _STOP_WORDS:
        if max(word) >= "\u2e80":
            found.update(word[at : at + 2] for at in range(len(word) - 1))
        else:
            found.add(stem_of(word)[:_STEM_LETTERS])
    return frozenset(found)
