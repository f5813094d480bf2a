"""The wording of a rule in English."""

import re

_RULE = re.compile(
    r"""(?:^|[,;:(]\s*|\b(?:and|but|please|just|so)\ )
    (?:do\ not|don'?t|never|always|only|avoid|keep|stick|leave|prefer|preserve|no\ new)\ (?!know|mind|worry|going)
    |\b(?:must|make\ sure|ensure|from\ now\ on|i'?d\ rather)\b|^use\ .{1,60}\b(?:not|instead)\b""",
    re.VERBOSE,
)


def is_rule(sentence: str) -> bool:
    return not sentence.endswith("?") and bool(_RULE.search(sentence))
