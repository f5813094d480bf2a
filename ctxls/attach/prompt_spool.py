"""Keeps what a hook must not lose when a database is locked: the user's prompts, and that there was a compaction.

They wait for a later hook in plain files, which nothing can lock.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from ctxls.base.agent_key import AgentKey
from ctxls.task.prompt_record import Prompt


def _parse_prompts(fields: dict[str, Any] | list[str]) -> list[Prompt]:
    """Return the prompts in a spooled file. One of format 1 lists only a prompt's rules."""
    if isinstance(fields, list):
        return [Prompt(rule, kind="excerpt", suggested=(rule,)) for rule in fields]
    return [Prompt.from_json(fields)]


class PromptSpool:
    """The prompts belong to the whole conversation, but a compaction belongs to one agent."""

    def __init__(self, folder: Path, agent_key: AgentKey) -> None:
        self._folder, self._key = folder / "unpinned", json.dumps(agent_key.main)
        self._prefix = f"{crc32(self._key.encode()):08x}-"
        self._compaction = self._folder / f"{self._prefix}compacted-{crc32(json.dumps(agent_key).encode()):08x}"
        self._files_read: list[Path] = []

    def put(self, prompt: Prompt) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        file = self._folder / f"{self._prefix}{time.time_ns()}"
        file.touch(mode=0o600)
        file.write_text(json.dumps([self._key, prompt._asdict()]), encoding="ascii")

    def read(self) -> list[Prompt]:
        """Return the waiting prompts, the oldest first. A file that is half written is passed over."""
        found, self._files_read = [], []
        for file in self._files():
            with suppress(OSError, ValueError, TypeError):
                key, *_, fields = json.loads(file.read_bytes())
                if key == self._key:
                    found += _parse_prompts(fields)
                    self._files_read.append(file)
        return found

    def drop(self) -> None:
        """Delete the prompts that `read` last returned."""
        for file in self._files_read:
            with suppress(OSError):
                file.unlink()

    def put_compaction(self) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._compaction.touch(mode=0o600)

    def has_compaction(self) -> bool:
        return os.path.exists(self._compaction)

    def drop_compaction(self) -> None:
        with suppress(OSError):
            self._compaction.unlink()

    def erase(self) -> bool:
        """Delete all the conversation's files, even half-written ones. Return False if there were none."""
        self._files_read = self._files()
        self.drop()
        return bool(self._files_read)

    def _files(self) -> list[Path]:
        try:
            return [self._folder / name for name in sorted(os.listdir(self._folder)) if name.startswith(self._prefix)]
        except OSError:
            return []
