"""Telling which turns the user has taken back, by comparing the prompts that hooks heard with the saved chat's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from zlib import crc32

# "host": VS Code wrote the prompt. "kept" also stands for one of which the saved chat says nothing yet.
Fate = Literal["kept", "undone", "host"]


class SavedPrompt(NamedTuple):
    fingerprint: int
    is_typed: bool


def fingerprint(prompt: str) -> int:
    return crc32(" ".join(prompt.split()).encode(errors="replace"))


def saved_chat(transcript: Path) -> Path:
    """Return where VS Code saves the chat whose transcript the hooks name."""
    return transcript.parent.parent.parent / "chatSessions" / transcript.name


def fates(heard: Sequence[int], saved: Sequence[SavedPrompt]) -> list[Fate]:
    """Return what became of each prompt that was heard, given by its fingerprint.

    One is undone if the saved chat has a later one and lacks it, so a turn need never have been saved. Words that are
    taken for undone are lost for good, so none is where a saved prompt that no hook heard could be the same.
    """
    found: list[Fate] = ["kept"] * len(heard)
    start, unheard, is_certain = 0, set(), True
    for prompt in saved:
        try:
            at = heard.index(prompt.fingerprint, start)
        except ValueError:
            unheard.add(prompt.fingerprint)
            is_certain = is_certain and not prompt.is_typed
            continue
        if is_certain and at > start:
            # Of a prompt that was sent again, the last sending is the one that stands.
            shift = 1 if start and heard[at - 1] == heard[start - 1] else 0
            found[start - shift : at - shift] = ["undone"] * (at - start)
        found[at] = "kept" if prompt.is_typed else "host"
        start, is_certain = at + 1, True
    return ["kept" if each in unheard else fate for each, fate in zip(heard, found, strict=True)]
