"""Rewrites the generated files that are stale."""

from tests.generate.files import stale_files
from tests.support.project import REPOSITORY

for path, text in stale_files().items():
    (REPOSITORY / path).write_text(text, encoding="utf-8", newline="\n")
    print(f"Wrote {path}")
