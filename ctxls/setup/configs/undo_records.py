"""Keeps, in `setups.json`, what set-up changed in each file, so that `--remove` can restore the exact bytes.

Without a record, `--remove` still takes out the entries that it recognises.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, get_args

from ctxls.base.secrets import mask_typed
from ctxls.base.storage import state_home
from ctxls.hosts.setup_changes import Change
from ctxls.setup.configs.atomic_writes import Write
from ctxls.setup.configs.edits import KeyPath

_CHANGE_CLASSES = {kind.__name__: kind for kind in get_args(Change)}
_WORDS = re.compile(r""""(?:[^"\\\n]|\\.)*+"|\w+|[\s\S]""")

Piece = str | tuple[int, int]  # a literal text, or the start and end of a span of the file


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _encode_as_pieces(old: str, text: str, at: int) -> list[Piece]:
    """Encode `old` as spans of `text`, from `at` on where possible. Only words that `text` lacks are copied."""
    pieces: list[Piece] = []
    for word in _WORDS.findall(old):
        if (start := text.find(word, at)) < 0 and (start := text.find(word)) < 0:
            pieces.append(word)
            continue
        if start == at and pieces and not isinstance(pieces[-1], str):
            pieces[-1] = pieces[-1][0], start + len(word)
        else:
            pieces.append((start, start + len(word)))
        at = start + len(word)
    return pieces


@dataclass
class UndoRecord:
    """The record of one file. It holds no copy of the file, which may hold secrets. Its field names are JSON keys."""

    owners: dict[str, list[Change]] = field(default_factory=dict)  # each set-up's, by `HOST SCOPE [WORKSPACE]`
    created: bool = False  # by set-up
    found: list[KeyPath] = field(default_factory=list)  # the keys that were there before any set-up
    digest: str = ""  # of the text as set-up left it
    way_back: list[tuple[int, int, Sequence[Piece]]] = field(default_factory=list)  # start, end and replacement

    def restore(self, text: str) -> str | None:
        """Return the text from before set-up, or None if the file has been edited since."""
        if _digest(text) != self.digest:
            return None
        result = text
        for start, end, pieces in reversed(self.way_back):
            earlier = "".join(each if isinstance(each, str) else text[each[0] : each[1]] for each in pieces)
            result = result[:start] + earlier + result[end:]
        return result

    def remember(self, original: str, text: str) -> None:
        """Store how to turn `text` back into `original`. Other servers' entries on a changed line are not copied."""
        self.digest, self.way_back, at = _digest(text), [], 0
        new_lines, old_lines = text.splitlines(keepends=True), original.splitlines(keepends=True)
        for tag, a, b, c, d in SequenceMatcher(None, new_lines, old_lines).get_opcodes():
            end, old = at + sum(map(len, new_lines[a:b])), "".join(old_lines[c:d])
            if tag != "equal":
                self.way_back.append((at, end, _encode_as_pieces(old, text, at)))
            at = end
        copied = [each for _, _, pieces in self.way_back for each in pieces if isinstance(each, str)]
        masked = mask_typed(original) if copied else ""
        if not all(word in masked for word in copied):  # keep no secret: removal will edit the file instead
            self.digest, self.way_back = "", []


def _from_json(file: str, kind: str, *fields: Any) -> Change:
    if len(fields) > 1:
        fields = tuple(fields[0]), fields[1]  # JSON has made the path of keys a list
    change: Change = _CHANGE_CLASSES[kind](Path(file), *fields)
    return change


def _to_json(change: Change) -> list[Any]:
    return [type(change).__name__, *change[1:]]


def are_same_changes(these: list[Change], those: list[Change]) -> bool:
    return json.dumps(list(map(_to_json, these))) == json.dumps(list(map(_to_json, those)))


class UndoRecords:
    def __init__(self) -> None:
        self._stored: bytes | None = None
        self.file = state_home() / "setups.json"
        self.files: dict[Path, UndoRecord] = {}  # by real path
        self.folders: set[Path] = set()  # those that set-up created
        try:
            self._stored = self.file.read_bytes()
            stored = json.loads(self._stored)
            for name, fields in stored["files"].items():
                record = UndoRecord(**fields)
                record.owners = {key: [_from_json(name, *c) for c in some] for key, some in fields["owners"].items()}
                record.found = [tuple(path) for path in record.found]
                self.files[Path(name)] = record
            self.folders = set(map(Path, stored["folders"]))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            self.files = {}

    def changes_of(self, owner: str) -> dict[Path, list[Change]]:
        return {file: record.owners[owner] for file, record in self.files.items() if owner in record.owners}

    def as_write(self) -> Write:
        """Return the write that saves the records. It fails if another set-up has saved its own meanwhile."""
        files = {
            str(file): asdict(record) | {"owners": {k: list(map(_to_json, v)) for k, v in record.owners.items()}}
            for file, record in self.files.items()
            if record.owners
        }
        content = json.dumps({"files": files, "folders": sorted(map(str, self.folders))}).encode()
        before, self._stored = self._stored, content if files else None
        return Write(self.file, before, self._stored, 0o600)
