"""ctxls's patterns in a file of git's ignore rules. A comment above each tells it from the same one of the user's."""

from collections.abc import Sequence

from ctxls.hosts.setup_changes import Change, IgnoreRule
from ctxls.setup.configs.edits import ConfigEdit


def _entries(changes: Sequence[Change]) -> list[str]:
    return [f"# Added by `ctxls setup`\n{each.pattern}\n" for each in changes if isinstance(each, IgnoreRule)]


def edited(text: str, wish: ConfigEdit) -> str:
    kept = _entries([*wish.make, *wish.spare])
    for entry in _entries(wish.undo):
        if entry not in kept:
            text = text.replace(entry, "")
    for entry in _entries(wish.make):
        if entry not in text:
            text += entry if not text or text.endswith("\n") else f"\n{entry}"
    return text
