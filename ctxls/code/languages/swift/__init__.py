"""Describes Swift."""

import re

from ctxls.code.languages.language import Language
from ctxls.code.languages.swift.module_resolution import find_module
from ctxls.code.languages.swift.standard_library import FUNCTIONS, VALUE_TYPES, collection_member

_LABELS = r"(?<=\w)\((\w+:)+\)$"  # as the documentation writes them: add(_:to:)

SWIFT = Language(
    "swift",
    (".swift",),
    reader=f"{__name__}.declarations:SwiftReader",
    find_module=find_module,
    builtins=VALUE_TYPES | FUNCTIONS,
    implicit_self=True,
    constructors=("init",),
    calls_constructors_by_name=True,
    call_operator="callAsFunction",
    extensions=True,
    nominal_type_pattern=r"(NS|UI|URL|CG|CA|AV|Dispatch)\w*(?<!Object)|Date|Data|FileManager|Process|Timer",
    collection_member=collection_member,
    test_annotation_pattern=r"@(\w+\.)?Test\b",
    test_path_pattern=r"[a-z]Tests?\.swift$",
    strip_decoration=lambda name: re.sub(_LABELS, "", name),
)
