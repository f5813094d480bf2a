"""How a host's history is being shown. It is all that a request between slides loads, so it needs no window.

It refers to the host's messages instead of copying them, and so holds nothing that a secret file showed.
"""

import hashlib
import json
import marshal
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.fields import Json
from ctxls.hosts.history import Kept, Offered

Blocks = list[int | Json]  # each a block of the offered message, by its index, or a new one

_FORMAT = 1
_FOLDER = "histories"


class HistoryView:
    """Its attributes are stored as JSON."""

    def __init__(self) -> None:
        self.seen = 0  # offered messages
        self.proof = 0  # of those
        self.fed = 0  # how many of them the saved window has had
        # What is sent: `head` in place of the first `covered` messages, and then the others.
        self.head: list[tuple[int, Blocks | None]] = []  # each with its origin, or -1; None where it is whole
        self.covered = 0
        self.previews: dict[str, Blocks] = {}  # of those others, by index
        self.thoughtless = 0  # so many messages were answered after another history, and lose their thinking
        self.zones = dict.fromkeys(("system", "requirements", "tools", "history"), 0)  # tokens, of what is sent
        self.layers = dict.fromkeys(("fixed", "active", "archive", "tools_ref"), 0)
        self.everything = 0  # tokens offered
        self.saved = 0  # over all requests
        self.overhead = 0  # the host's system prompt and tool definitions
        self.least_overhead = 0  # as first measured: as the history grows, our estimate's excess hides it
        # For the next slide.
        self.phase = ""
        self.weighed = 0  # the request's size when the window last looked at it
        self.floor = 0  # and after the last slide
        self.surplus = 0  # above that, over the requests that the window did not see
        # After a compaction: how to tell where what it left ends.
        self.ref = ""
        self.last: tuple[str, int] = ("", 0)

    @property
    def tokens(self) -> int:
        return sum(self.zones.values())

    @property
    def total(self) -> int:
        return self.overhead + self.tokens

    @property
    def rewrites(self) -> bool:
        return bool(self.covered or self.previews or self.thoughtless)

    def usage(self) -> dict[str, Any]:
        """As a window's."""
        zones, layers = self.zones | {"system": self.overhead}, dict(self.layers)
        layers["fixed"] += self.overhead
        figures = {"total": self.total, "source": "estimated", "tool_definitions": 0, "saved": self.saved}
        return figures | {"zones": zones, "layers": layers}

    def of(self, messages: list[Offered]) -> list[Kept]:
        rest = ((at, self.previews.get(str(at))) for at in range(self.covered, len(messages)))
        kept = (self._kept(messages, at, blocks) for at, blocks in (*self.head, *rest))
        return [each for each in kept if each.message["content"]]

    def _kept(self, messages: list[Offered], at: int, blocks: Blocks | None) -> Kept:
        if at < 0:
            return Kept({"role": "user", "content": blocks})
        message = messages[at].message
        own = blocks_in(message)
        content = own if blocks is None else [own[each] if isinstance(each, int) else each for each in blocks]
        if at < self.thoughtless:
            content = [block for block in content if not block["type"].endswith("thinking")]
        return Kept(message, at, True) if content == own else Kept(message | {"content": content}, at)


def blocks_in(message: Json) -> list[Json]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def proof_of(messages: list[Offered], earlier: int = 0) -> int:
    """`earlier` is the proof of the messages before them."""
    for each in messages:
        earlier = crc32(marshal.dumps(each.message, 2), earlier)  # this version writes equal values alike
    return earlier


class HistoryCache:
    """One agent's view and window, between hooks. Both can be made again from the host's history."""

    def __init__(self, folder: Path, agent_key: AgentKey) -> None:
        name = hashlib.sha256(json.dumps(agent_key).encode()).hexdigest()[:24]
        self._file = folder / _FOLDER / f"{name}.view-{_FORMAT}"
        self.window_file = self._file.with_suffix(".window")

    def view(self) -> HistoryView:
        view = HistoryView()
        try:
            known: dict[str, Any] = json.loads(self._file.read_bytes())
            if known.keys() == vars(view).keys():
                vars(view).update(known)
        except FileNotFoundError:
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
        except (ValueError, AttributeError):
            pass
        return view

    def put(self, view: HistoryView) -> None:
        draft = self._file.with_suffix(f".{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(vars(view)), encoding="utf-8")
        draft.replace(self._file)

    def erase(self) -> None:
        for file in (self._file, self.window_file):
            file.unlink(missing_ok=True)


def thin_shelves(folder: Path, before: float) -> None:
    for file in (folder / _FOLDER).glob("*"):
        with suppress(OSError):
            if file.stat().st_mtime < before:
                file.unlink()
