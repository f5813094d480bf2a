"""The wording of a rule in Chinese."""

import re

_RULE = re.compile("(?<!要)不要|必须|禁止|确保|务必|一律|只能|不得|严禁|别[动改用删]")


def is_rule(sentence: str) -> bool:
    return not sentence.endswith(("?", "？")) and bool(_RULE.search(sentence))
