"""This module finds the turns that the user took back, by comparing the prompts that hooks got with the saved chat."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from zlib import crc32

# "host" means that VS Code wrote the prompt. It is also "kept" while the saved chat says nothing of it.
TurnState = Literal["kept", "undone", "host"]


class SavedPrompt(NamedTuple):
    fingerprint: int
    is_typed: bool


def fingerprint(prompt: str) -> int:
    return crc32(" ".join(prompt.split()).encode(errors="replace"))


def saved_chat_file(transcript: Path) -> Path:
    """Return where VS Code saves the chat whose transcript the hooks name."""
    return transcript.parent.parent.parent / "chatSessions" / transcript.name


def turn_states(received: Sequence[int], saved: Sequence[SavedPrompt]) -> list[TurnState]:
    """Return the state of each prompt that a hook received, which is given by its fingerprint.

    A prompt is undone if the saved chat lacks it and has a later one, so it need never have been saved. Words that are
    taken for undone are lost for good, so a prompt stays kept if a saved one that no hook received could be the same.
    """
    states: list[TurnState] = ["kept"] * len(received)
    start, never_received, is_certain = 0, set(), True
    for prompt in saved:
        try:
            at = received.index(prompt.fingerprint, start)
        except ValueError:
            never_received.add(prompt.fingerprint)
            is_certain = is_certain and not prompt.is_typed
            continue
        if is_certain and at > start:
            # Of a prompt that was sent again, the last sending is the one that stands.
            shift = 1 if start and received[at - 1] == received[start - 1] else 0
            states[start - shift : at - shift] = ["undone"] * (at - start)
        states[at] = "kept" if prompt.is_typed else "host"
        start, is_certain = at + 1, True
    return ["kept" if each in never_received else state for each, state in zip(received, states, strict=True)]
