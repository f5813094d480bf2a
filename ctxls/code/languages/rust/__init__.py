"""Rust."""

from typing import TYPE_CHECKING

from ctxls.code.languages.language import Language
from ctxls.code.languages.rust.module_resolution import find_module, read_manifest
from ctxls.code.languages.rust.standard_library import PRELUDE, collection_member

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader


def _reader() -> "type[Reader]":
    from ctxls.code.languages.rust.declarations import RustReader

    return RustReader


LANGUAGES = (
    Language(
        "rust",
        "rust",
        (".rs",),
        _reader,
        find_module,
        manifests={"Cargo.toml": read_manifest},
        builtins=PRELUDE,
        extensions=True,
        inline_tests=True,
        collection_member=collection_member,
    ),
)
