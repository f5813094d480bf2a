"""Reads the types that JavaScript states in its JSDoc comments."""

import re
from collections.abc import Callable, Iterator

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.ecmascript.types import default_export, required_value, standard_generic
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, chain_attributes, either

RESULT = "@returns"
VALUE = "@type"

_TAG = re.compile(r"@(param|returns?|type)[ \t]+\{([^{}\n]{1,200})\}(?:[ \t]+\[?([\w$.]+))?")
_ALIAS = re.compile(r"@typedef[ \t]+\{([^{}\n]{1,200})\}[ \t]+([\w$]+)")
_IMPORT = re.compile(r"@import\s+([^@'\"]{1,500}?)\s+from\s+['\"]([^'\"\n]+)['\"]")
_IMPORTED_NAME = re.compile(r"([\w$]+)(?:\s+as\s+([\w$]+))?")
_NAMED = re.compile(r"(?:import\(['\"]([^'\"]+)['\"]\)\.?)?([\w$.]*?)(?:\.?<(.*)>)?")
_PRIMITIVE = frozenset({"string", "number", "boolean", "symbol", "bigint"})
_LONGEST = 5000  # bytes of a comment

Lookup = Callable[[str], Expr]


def stated_types(source: bytes, start: int, lookup: Lookup) -> dict[str, Expr]:
    """Return the types in the comment that ends just before `start`, by parameter name, RESULT or VALUE."""
    if not source[max(0, start - 100) : start].rstrip().endswith(b"*/"):
        return {}
    opening = source.rfind(b"/*", max(0, start - _LONGEST), start)
    tags = _TAG.findall(source[opening:start].decode(errors="replace")) if opening >= 0 else []
    types = {name if tag == "param" else VALUE if tag == "type" else RESULT: text for tag, text, name in tags}
    return {name: found for name, text in types.items() if (found := _parse_type(text, lookup)) is not UNKNOWN}


def aliases(source: bytes, lookup: Lookup) -> Iterator[tuple[str, Expr]]:
    for text, name in _ALIAS.findall(source.decode(errors="replace")) if b"@typedef" in source else ():
        yield name, _parse_type(text, lookup)
    for clause, specifier in _IMPORT.findall(source.decode(errors="replace")) if b"@import" in source else ():
        module = (tags.MODULE, specifier)
        default, _, named = clause.partition("{")
        if match := _IMPORTED_NAME.match(default):
            yield match[1], (tags.INSTANCE, default_export(module))
        for name, alias in _IMPORTED_NAME.findall(named):
            yield alias or name, (tags.INSTANCE, (tags.ATTR, module, name))


def _parse_type(text: str, lookup: Lookup) -> Expr:
    text = text.strip(" ?!=")
    if len(options := _split(text, "|")) > 1:
        return either(*(_parse_type(each, lookup) for each in options))
    if text.endswith("[]"):
        return (tags.MANY, _parse_type(text[:-2], lookup))
    if text.startswith("(") and text.endswith(")"):
        return _parse_type(text[1:-1], lookup)
    if text in ("null", "undefined", "void"):
        return NOTHING
    match = _NAMED.fullmatch(text)
    if match is None or text in ("", "any", "unknown", "this", "object", "Object", "Function"):
        return UNKNOWN
    specifier, name, inside = match.groups()
    if specifier:
        module = (tags.MODULE, specifier)
        return (tags.INSTANCE, chain_attributes(module, name.split(".")) if name else required_value(module))
    first, *rest = name.split(".")
    if not first or first.lower() in _PRIMITIVE:
        return OUTSIDE if first else UNKNOWN
    arguments = [_parse_type(each, lookup) for each in _split(inside, ",")] if inside else []
    return standard_generic(name, arguments) or (tags.INSTANCE, chain_attributes(lookup(first), rest))


def _split(text: str, separator: str) -> list[str]:
    """Split the text at each separator that is outside all brackets."""
    pieces, depth = [""], 0
    for each in text:
        if each in "<([>)]":
            depth += 1 if each in "<([" else -1
        if each == separator and not depth:
            pieces.append("")
        else:
            pieces[-1] += each
    return pieces
