"""Adds ctxls's patterns to a file of git's ignore rules, and removes them.

A comment above each tells it apart from an equal pattern that the user wrote.
"""

from collections.abc import Sequence

from ctxls.hosts.setup_changes import Change, IgnoreRule
from ctxls.setup.configs.edits import ConfigEdit


def _entries(changes: Sequence[Change]) -> list[str]:
    return [f"# Added by `ctxls setup`\n{each.text}\n" for each in changes if isinstance(each, IgnoreRule)]


def apply_edit(text: str, edit: ConfigEdit) -> str:
    needed = _entries([*edit.make, *edit.keep])
    for entry in _entries(edit.undo):
        if entry not in needed:
            text = text.replace(entry, "")
    for entry in _entries(edit.make):
        if entry not in text:
            text += entry if not text or text.endswith("\n") else f"\n{entry}"
    return text
