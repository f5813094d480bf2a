"""Rust."""

from typing import TYPE_CHECKING

from ctxls.code.languages.language import Language
from ctxls.code.languages.rust.modules import find_module, read_manifest
from ctxls.code.languages.rust.standard import PRELUDE, collection_member

if TYPE_CHECKING:
    from ctxls.code.languages.reader import Reader


def _reader() -> "type[Reader]":
    from ctxls.code.languages.rust.items import RustReader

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
