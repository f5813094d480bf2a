"""What set-up remembers of the files that it changed. Without it, `--remove` still takes out what it recognises."""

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
from ctxls.setup.configs.edits import Keys
from ctxls.setup.configs.writing import Write

_KINDS = {kind.__name__: kind for kind in get_args(Change)}
_WORDS = re.compile(r""""(?:[^"\\\n]|\\.)*+"|\w+|[\s\S]""")

Piece = str | tuple[int, int]  # some text, or where it stands in the file


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _pieces(old: str, text: str, at: int) -> list[Piece]:
    """Spell `old` with stretches of `text`, from `at` on where it can, and only the words that it lacks in full."""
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
class Receipt:
    """For one file. It holds no copy of it, as a config may hold keys."""

    owners: dict[str, list[Change]] = field(default_factory=dict)  # by `HOST SCOPE [WORKSPACE]`
    created: bool = False
    found: list[Keys] = field(default_factory=list)
    digest: str = ""  # of the text as set-up left it
    way_back: list[tuple[int, int, Sequence[Piece]]] = field(default_factory=list)  # start, end and replacement

    def original(self, text: str) -> str | None:
        """None if the file has been edited since."""
        if _digest(text) != self.digest:
            return None
        result = text
        for start, end, pieces in reversed(self.way_back):
            earlier = "".join(each if isinstance(each, str) else text[each[0] : each[1]] for each in pieces)
            result = result[:start] + earlier + result[end:]
        return result

    def remember(self, original: str, text: str) -> None:
        """Keep the way back. A line that changed may hold other servers' entries, so what stays is not copied."""
        self.digest, self.way_back, at = _digest(text), [], 0
        new_lines, old_lines = text.splitlines(keepends=True), original.splitlines(keepends=True)
        for tag, a, b, c, d in SequenceMatcher(None, new_lines, old_lines).get_opcodes():
            end, old = at + sum(map(len, new_lines[a:b])), "".join(old_lines[c:d])
            if tag != "equal":
                self.way_back.append((at, end, _pieces(old, text, at)))
            at = end
        copied = [each for _, _, pieces in self.way_back for each in pieces if isinstance(each, str)]
        harmless = mask_typed(original) if copied else ""
        if not all(word in harmless for word in copied):  # removal then edits the file, as if the user had changed it
            self.digest, self.way_back = "", []


def _change(file: str, kind: str, *fields: Any) -> Change:
    made: Change = _KINDS[kind](Path(file), *(fields if len(fields) == 1 else (tuple(fields[0]), fields[1])))
    return made


def _written(change: Change) -> list[Any]:
    return [type(change).__name__, *change[1:]]


def is_same(these: list[Change], those: list[Change]) -> bool:
    return json.dumps(list(map(_written, these))) == json.dumps(list(map(_written, those)))


class Receipts:
    def __init__(self) -> None:
        self._stored: bytes | None = None
        self.file = state_home() / "setups.json"
        self.files: dict[Path, Receipt] = {}  # by real path
        self.folders: set[Path] = set()  # that set-up made
        try:
            self._stored = self.file.read_bytes()
            stored = json.loads(self._stored)
            for name, fields in stored["files"].items():
                receipt = Receipt(**fields)
                receipt.owners = {key: [_change(name, *c) for c in some] for key, some in fields["owners"].items()}
                receipt.found = [tuple(path) for path in receipt.found]
                self.files[Path(name)] = receipt
            self.folders = set(map(Path, stored["folders"]))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            self.files = {}

    def as_write(self) -> Write:
        """From how they were last read or given out. It fails if another set-up has run meanwhile."""
        files = {
            str(file): asdict(receipt) | {"owners": {k: list(map(_written, v)) for k, v in receipt.owners.items()}}
            for file, receipt in self.files.items()
            if receipt.owners
        }
        content = json.dumps({"files": files, "folders": sorted(map(str, self.folders))}).encode()
        before, self._stored = self._stored, content if files else None
        return Write(self.file, before, self._stored, 0o600)
