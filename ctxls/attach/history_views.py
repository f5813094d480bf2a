"""Describes the view of a host's history that ctxls has it send, and keeps that view in files between hooks.

A request between slides loads only the view, not the window. A view refers to the host's messages instead of copying
them, and so holds nothing that a secret file showed.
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
from ctxls.hosts.hooking.offered_history import KeptMessage, OfferedMessage
from ctxls.hosts.json_fields import Json

Blocks = list[int | Json]  # each is the index of one of the offered message's blocks, or a new block

_FORMAT = 2
_FOLDER = "histories"


class HistoryView:
    """Says which of the host's messages are sent, and in what form. Its attributes are stored as JSON."""

    def __init__(self) -> None:
        self.offered_count = 0  # how many messages the host last offered
        self.checksum = 0  # of those messages
        self.appended_count = 0  # how many of them the saved window has been given
        # What is sent: `head` in place of the first `replaced_count` messages, and then the others.
        self.head: list[tuple[int, Blocks | None]] = []  # an offered index or -1, and its blocks unless unchanged
        self.replaced_count = 0
        self.previews: dict[str, Blocks] = {}  # what stands for some of the others, by index
        self.strip_thinking_before = 0  # the replies before this index were written after another history
        # Sizes, in tokens.
        self.zones = dict.fromkeys(("system", "requirements", "tools", "history"), 0)  # of what is sent
        self.layers = dict.fromkeys(("fixed", "active", "archive", "tools_ref"), 0)
        self.offered_tokens = 0
        self.saved = 0  # over all requests
        self.overhead = 0  # the host's system prompt and tool definitions
        self.least_overhead = 0  # as first measured: as the history grows, our estimate's excess hides it
        # What decides on the next slide.
        self.phase = ""
        self.total_at_forecast = 0  # the request's size when the window was last run
        self.total_after_slide = 0
        self.carrying_cost = 0.0  # paid by the requests that the window has not seen
        # How to find the end of what the last compaction left.
        self.compaction_ref = ""
        self.last_kept: tuple[str, int] = ("", 0)  # its last message's signature, and how often that occurs in it

    @property
    def tokens(self) -> int:
        return sum(self.zones.values())

    @property
    def total(self) -> int:
        return self.overhead + self.tokens

    @property
    def differs_from_history(self) -> bool:
        return bool(self.replaced_count or self.previews or self.strip_thinking_before)

    def usage(self) -> dict[str, Any]:
        """Return the figures for the timeline, under the names that a window's `Usage` gives them."""
        zones, layers = self.zones | {"system": self.overhead}, dict(self.layers)
        layers["fixed"] += self.overhead
        figures = {"total": self.total, "source": "estimated", "tool_definitions": 0, "saved": self.saved}
        return figures | {"zones": zones, "layers": layers}

    def apply(self, messages: list[OfferedMessage]) -> list[KeptMessage]:
        rest = ((index, self.previews.get(str(index))) for index in range(self.replaced_count, len(messages)))
        kept = (self._build_message(messages, index, blocks) for index, blocks in (*self.head, *rest))
        return [each for each in kept if each.message["content"]]

    def _build_message(self, messages: list[OfferedMessage], index: int, blocks: Blocks | None) -> KeptMessage:
        if index < 0:
            return KeptMessage({"role": "user", "content": blocks})
        message = messages[index].message
        original = blocks_in(message)
        content = original if blocks is None else [original[each] if isinstance(each, int) else each for each in blocks]
        if index < self.strip_thinking_before:
            content = [block for block in content if not block["type"].endswith("thinking")]
        if content == original:
            return KeptMessage(message, index, whole=True)
        return KeptMessage(message | {"content": content}, index)


def blocks_in(holder: Json) -> list[Json]:
    """Return the content of a message or of a tool's result, as blocks."""
    content = holder.get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content or [])


def checksum_of(messages: list[OfferedMessage], checksum: int = 0) -> int:
    """Pass the `checksum` of the messages before these to continue it."""
    for each in messages:
        checksum = crc32(marshal.dumps(each.message, 2), checksum)  # this version writes equal values alike
    return checksum


class HistoryCache:
    """Keeps one agent's view and window between hooks. Both can be made again from the host's history."""

    def __init__(self, folder: Path, agent_key: AgentKey) -> None:
        name = hashlib.sha256(json.dumps(agent_key).encode()).hexdigest()[:24]
        self._file = folder / _FOLDER / f"{name}.view-{_FORMAT}"
        self.window_file = self._file.with_suffix(".window")

    def load_view(self) -> HistoryView:
        view = HistoryView()
        try:
            stored: dict[str, Any] = json.loads(self._file.read_bytes())
            if stored.keys() == vars(view).keys():
                vars(view).update(stored)
        except FileNotFoundError:
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
        except (ValueError, AttributeError):
            pass
        return view

    def save_view(self, view: HistoryView) -> None:
        draft = self._file.with_suffix(f".{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(vars(view)), encoding="utf-8")
        draft.replace(self._file)

    def erase(self) -> None:
        for file in self._file.parent.glob(f"{self._file.stem}.*"):  # the views of earlier formats too
            file.unlink(missing_ok=True)


def prune_history_caches(folder: Path, before: float) -> None:
    for file in (folder / _FOLDER).glob("*"):
        with suppress(OSError):
            if file.stat().st_mtime < before:
                file.unlink()
