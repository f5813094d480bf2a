"""Feeds a transcript to a window, to score its requests or to export the request of one turn."""

import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.activity.file_actions import masked_action
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_typed
from ctxls.base.settings import Settings
from ctxls.base.tokens.counter import TokenCounter
from ctxls.hosts.transcripts.loading import Transcript, read_transcript
from ctxls.memory.message import BadMessage, Json, Malformed, Message, exchanges
from ctxls.memory.providers.message_parsing import parse_message
from ctxls.memory.replay.scoring import Score, Scorer
from ctxls.memory.task_source import TaskSource
from ctxls.memory.window import Window
from ctxls.memory.window_state import WindowState
from ctxls.outputs.store import OutputStore
from ctxls.task.notice_mark import as_notice

_WITHHELD = as_notice("This result may hold secrets, so it is not shown.")
_OPAQUE = ("base64", "redacted_thinking")  # encoded bytes, which masking could only damage


class MessageRow(NamedTuple):
    number: int | None  # in the transcript; None for a message that ctxls wrote
    role: str
    zone: str
    tokens: int
    start: str


class Replay:
    def __init__(self, transcript: Transcript, window: Window) -> None:
        self.window = window
        self.length = len(transcript.messages)
        self.skipped = transcript.unreadable
        self._transcript = transcript
        self._numbers: dict[int, int] = {}  # each message's number in the transcript, by its position in the window

    def _steps(self, on_append: Callable[[Message], None]) -> Iterator[tuple[int, Message]]:
        """Yield each reply with its number, at the moment when the window holds the request that it answered."""
        window = self.window
        for number, (raw, from_user) in enumerate(self._transcript.messages, 1):
            try:
                message = parse_message(raw)[0]
                if message.role == "assistant" and window.state.messages:
                    window.prepare()
                    yield number, message
                window.append(raw, from_user=from_user)
            except (Malformed, BadMessage):
                self.skipped += 1
            else:
                self._numbers[window.state.appended - 1] = number
                on_append(message)

    def score(self, count: Callable[[str], int], on_progress: Callable[[int], object] = lambda done: None) -> Score:
        window = self.window
        scorer = Scorer(count, window.policy.ceiling)
        for number, reply in self._steps(scorer.add_message):
            scorer.add_request(window.wires()[1], reply, list(window.task_source.task().constraints))
            on_progress(number)
        scorer.score.slides, scorer.score.skipped = window.state.slides, self.skipped
        return scorer.score

    def _request_at(self, turn: int) -> list[tuple[int | None, Message]]:
        """Return that turn's request: each message with its number in the transcript, unless ctxls wrote it."""
        turns = 0
        for turns, _ in enumerate(self._steps(lambda message: None), 1):
            if turns == turn:
                return [(self._numbers.get(each.position), each) for each in self.window.state.messages]
        raise CtxlsError(f"The transcript has {turns:,} turns, counted from 1, and no turn {turn:,}.")

    def export(self, turn: int, zones: Collection[str], numbers: Collection[int]) -> Json:
        """A call and its results are left out together, so that the request stays valid."""
        request = self._request_at(turn)
        if missing := set(numbers) - {number for number, _ in request}:
            raise CtxlsError(f"Message {min(missing)} is not in the request of turn {turn}. See which are with --list.")
        unwanted = {id(each) for number, each in request if number in numbers or each.zone in zones}
        groups = exchanges([each for _, each in request])
        kept = [each for group in groups if unwanted.isdisjoint(map(id, group)) for each in group]
        system, messages = self.window.wires(kept, system_apart=True)
        secret = {result.id for each in kept for result in each.results if result.secret}
        return dict(_redact(({"system": system} if system else {}) | {"messages": messages}, secret))

    def list_messages(self, turn: int) -> list[MessageRow]:
        """Return a row for each message in the request of that turn, with the start of its text."""
        rows = []
        for number, each in self._request_at(turn):
            results = (_WITHHELD if result.secret else result.text for result in each.results)
            labels = (masked_action(call.name, call.arguments).label for call in each.calls)
            text = mask_typed(" ".join([*labels, each.text, *results]))
            start = " ".join(text[:300].split())[:70]
            rows.append(MessageRow(number, each.role, each.zone, each.tokens, start))
        return rows


@contextmanager
def open_replay(
    file: Path,
    window_tokens: int,
    settings: Settings,
    counter: TokenCounter,
    agent_key: AgentKey = DRAFT,
    outputs: OutputStore | None = None,
) -> Iterator[Replay]:
    """Replay with an empty task. Give `outputs` if a request will be used, so that its references stay readable."""
    transcript = read_transcript(file, agent_key)
    with tempfile.TemporaryDirectory(prefix="ctxls-replay-") as folder:
        store = outputs or OutputStore(lambda: Path(folder))
        yield Replay(transcript, Window(WindowState(window_tokens), settings, counter, store, TaskSource()))


def _redact(value: Any, secret_calls: Collection[str]) -> Any:
    """Copy part of a request, with keys and tokens masked, and without the results that show secret files."""
    if isinstance(value, list):
        return [_redact(each, secret_calls) for each in value]
    if not isinstance(value, dict):
        return mask_typed(value) if isinstance(value, str) else value
    if str(value.get("tool_use_id") or value.get("tool_call_id")) in secret_calls:
        return value | {"content": _WITHHELD}
    if value.get("type") in _OPAQUE:
        return value
    return {name: _redact(each, secret_calls) for name, each in value.items()}
