"""Rewrites valid TypeScript that the grammar rejects, in a way that keeps every offset."""

import re

# A generic call signature on a new line is taken for type arguments of the type that ends the line before.
_CALL_SIGNATURE = re.compile(
    rb"(?m)^(?![ \t]*[/*])(.*[\w>\]})'\"]\r?\n(?:[ \t]*(?:[/*].*)?\r?\n)*[ \t]*)[ \t]"
    rb"(?=<(?:\r?\n|(?:const )?\w+(?: extends | = |,|>\()))"
)
_TYPE_STAR = re.compile(rb"(?<=export )type(?= \*)")
_IMPORTED_TYPE = re.compile(
    rb"(?<=<)(?:typeof )?import\([^()\n]*\)|typeof import\([^()\n]*\)(?=\s*>)|import\([^()\n]*\)(?=\.\w+(?:\[\]|<))"
)
_VARIANCE = re.compile(rb"(?m)(?:(?<=<)|(?<=, )|^[ \t]+)(?:in out|in|out) (?=[A-Z]\w*(?:[,>]| extends | = ))")


def rewrite_for_grammar(source: bytes) -> bytes:
    source = _CALL_SIGNATURE.sub(rb"\1;", source)
    source = _IMPORTED_TYPE.sub(lambda match: b"_" * len(match[0]), source)
    for pattern in (_TYPE_STAR, _VARIANCE):
        source = pattern.sub(lambda match: b" " * len(match[0]), source)
    return source
