"""Derives the index's format from everything that decides what is stored, so that nobody has to number it."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import glob

# The code that indexing runs: masking, decoding and roles, the readers, the linker, the search terms and the schema.
SOURCE_FOLDERS = ("base", "code/files", "code/languages", "code/graph/resolution", "code/graph/index")
_LIBRARIES = ("tree_sitter", "chardet")  # the starts of their names, which take in every grammar


def hash_format(package: str, search_path: Iterable[str]) -> str:
    """Hash the code in the folder `package` and the libraries' versions. Paths and times do not count."""
    digest = hashlib.sha1(usedforsecurity=False)
    paths = (path for folder in SOURCE_FOLDERS for path in glob(f"{folder}/**/*.py", root_dir=package, recursive=True))
    for path in sorted(paths):
        with open(f"{package}/{path}", "rb", buffering=0) as file:
            digest.update(b"%s\0%s\0" % (path.encode(), file.read().replace(b"\r", b"")))
    digest.update(" ".join(sorted(set(_list_versions(search_path)))).encode())
    return digest.hexdigest()[:12]


def _list_versions(search_path: Iterable[str]) -> Iterator[str]:
    """Yield names such as `tree_sitter_go-0.25.0.dist-info`. Asking `importlib.metadata` would take 40 ms."""
    for folder in search_path:
        with suppress(OSError):
            yield from (name for name in os.listdir(folder) if name.startswith(_LIBRARIES) and name.endswith("-info"))
