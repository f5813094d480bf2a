"""One editor window's share of a workspace: which of its documents are unsaved, told to every other process."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.files.editor_state import Activity, EditorState
from ctxls.code.files.text import Text, read, refusal
from ctxls.workspace import Workspace

_MOST_EDITED = 30


class Buffer(NamedTuple):
    text: str
    revision: int  # rises when the text changes or is saved
    typed: bool  # changed since it was opened


class EditorWindow:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._judged: dict[str, tuple[int, Text | None]] = {}
        self._edited: dict[str, int] = {}
        self._shown = EditorState()

    def show(self, buffers: Mapping[str, Buffer], activity: Activity) -> None:
        """A buffer is compared with the disk only when it changes: if the disk changes under a clean one, the
        disk is right."""
        judged = {}
        for path, buffer in buffers.items():
            known = self._judged.get(path)
            if known is None or known[0] != buffer.revision:
                known = buffer.revision, self._unsaved(path, buffer.text)
                if (known[1] or buffer.typed) and not refusal(self._workspace.root, path):
                    self._edited[path] = buffer.revision
                    if known[1] is None:  # saved
                        self._workspace.code.freshness.hint(path)
            judged[path] = known
        self._judged = judged
        edited = sorted(self._edited, key=self._edited.__getitem__, reverse=True)[:_MOST_EDITED]
        self._edited = {path: self._edited[path] for path in edited}
        state = EditorState(
            replace(activity, edited=tuple(edited)),
            {path: text for path, (_, text) in judged.items() if text},
        )
        if state != self._shown:
            self._workspace.windows.publish(state)
            self._shown = state

    def _unsaved(self, path: str, raw: str) -> Text | None:
        root, settings = self._workspace.root, self._workspace.settings()
        if len(raw) > settings.max_file_bytes or refusal(root, path):
            return None
        text = Text.of(path, raw, unsaved=True)
        try:
            return None if read(root, path, settings).content == text.content else text
        except CtxlsError:
            return text
