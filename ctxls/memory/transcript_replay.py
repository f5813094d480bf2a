"""Replaying a transcript with the workspace's settings, and none of its task or timeline."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.hosts.transcripts.loading import read_transcript
from ctxls.memory.replay import Replay
from ctxls.memory.state import WindowState
from ctxls.memory.task_source import TaskSource
from ctxls.memory.window import Window
from ctxls.outputs.store import OutputStore
from ctxls.workspace import Workspace


@contextmanager
def open_replay(
    workspace: Workspace, file: Path, window: int, *, agent_key: AgentKey = DRAFT, keep_originals: bool = False
) -> Iterator[Replay]:
    """`keep_originals` is for a request that will be used, whose references must still be readable."""
    transcript = read_transcript(file, agent_key)
    with tempfile.TemporaryDirectory(prefix="ctxls-replay-") as folder:
        store = workspace.outputs if keep_originals else OutputStore(lambda: Path(folder))
        yield Replay(
            transcript,
            Window(WindowState(window), workspace.settings(), workspace.vocabulary.counter(), store, TaskSource()),
        )
