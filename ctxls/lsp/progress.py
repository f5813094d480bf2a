"""Shows a progress bar in the editor."""

import uuid
from concurrent.futures import Future

from lsprotocol import types
from pygls.lsp.server import LanguageServer


class Progress:
    """Its token is not used until the client has accepted it, and never if the client refuses."""

    def __init__(self, server: LanguageServer, title: str) -> None:
        self._server = server
        self._title = title
        self._token = uuid.uuid4().hex
        self._percentage = 0
        self._begun = self._ended = False
        request = types.WorkDoneProgressCreateParams(self._token)
        server.window_work_done_progress_create(request).add_done_callback(self._begin)

    def _begin(self, answer: Future[None]) -> None:
        if answer.cancelled() or answer.exception():
            return
        self._begun = True
        self._send(types.WorkDoneProgressBegin(title=self._title, percentage=self._percentage))
        if self._ended:  # the client keeps a token until its end
            self.end()

    def _send(self, value: object) -> None:
        if self._begun:
            self._server.progress(types.ProgressParams(self._token, value))

    def report(self, percentage: int) -> None:
        """Ignore a lower percentage: the work can grow, but LSP allows the figure only to rise."""
        if percentage > self._percentage:
            self._percentage = percentage
            self._send(types.WorkDoneProgressReport(percentage=percentage))

    def end(self) -> None:
        self._ended = True
        self._send(types.WorkDoneProgressEnd())
