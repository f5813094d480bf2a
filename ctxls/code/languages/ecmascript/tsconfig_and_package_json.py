"""Reads what `tsconfig.json` and `package.json` say about where modules are."""

import json
import re
from collections.abc import Iterator
from typing import Any

# TypeScript allows comments and trailing commas in both files.
_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])')


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _load(text: str) -> dict[str, Any]:
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda match: match[1] or "", text)
    return _table(json.loads(text))


def _strings(value: object) -> Iterator[str]:
    """Yield every string in a JSON value, however deeply it is nested."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _mapping(value: object) -> dict[str, list[str]]:
    return {pattern: list(_strings(targets)) for pattern, targets in _table(value).items()}


def _read_tsconfig(text: str) -> dict[str, Any]:
    config = _load(text)
    options = _table(config.get("compilerOptions"))
    return {
        "extends": list(_strings(config.get("extends"))),
        "references": list(_strings(config.get("references"))),
        "base": next(_strings(options.get("baseUrl")), None),
        "paths": _mapping(options["paths"]) if "paths" in options else None,
    }


def _read_package_json(text: str) -> dict[str, Any]:
    package = _load(text)
    exports = _mapping(package.get("exports"))
    if not any(subpath.startswith(".") for subpath in exports):
        exports = {".": list(_strings(package.get("exports")))}
    entries = [package.get(name) for name in ("source", "types", "module", "main")]
    exports["."] = [*exports.get(".", []), *_strings(entries)]
    lists = (_table(listed) for field, listed in package.items() if field.lower().endswith("dependencies"))
    return {
        "name": package.get("name"),
        "exports": exports,
        "imports": _mapping(package.get("imports")),
        "dependencies": {name.removeprefix("@types/"): True for listed in lists for name in listed},
        "aliases": _mapping(package.get("_moduleAliases")) | _mapping(package.get("alias")),
    }


MANIFESTS = {"[tj]sconfig*.json": _read_tsconfig, "package.json": _read_package_json}
