"""Describes Rust."""

from ctxls.code.languages.language import Language
from ctxls.code.languages.rust.module_resolution import find_module, read_manifest
from ctxls.code.languages.rust.standard_library import LOOP_ITEM, PRELUDE, collection_member

RUST = Language(
    "rust",
    (".rs",),
    reader=f"{__name__}.declarations:RustReader",
    find_module=find_module,
    manifests={"Cargo.toml": read_manifest},
    folder_module="mod",
    builtins=PRELUDE,
    next_methods=(LOOP_ITEM,),
    extensions=True,
    collection_member=collection_member,
    inline_tests=True,
    test_annotation_pattern=r"#\[([\w:]*:)?(test|rstest)\b",
    root_names=("crate",),
    macro_suffix="!",
)
