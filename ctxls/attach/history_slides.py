"""Running the window over a host's history, on the few requests that may need a slide or a preview."""

from contextlib import suppress
from dataclasses import replace
from zlib import crc32

from ctxls.activity.holdings import Holdings
from ctxls.attach.history_views import Blocks, HistoryCache, HistoryView
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.tokens import ESTIMATOR
from ctxls.budget.recorder import Recorder
from ctxls.hosts.events import own_name
from ctxls.hosts.history import Kept, Offered
from ctxls.memory import saving
from ctxls.memory.messages import Json, Level, Message
from ctxls.memory.providers.message_building import blocks_of
from ctxls.memory.providers.message_parsing import parse_message
from ctxls.memory.secret_masking import masked_copy
from ctxls.memory.slide import Slide
from ctxls.memory.state import WindowState
from ctxls.memory.stored_task_source import ReadOnlyTaskSource
from ctxls.memory.window import Window
from ctxls.stores import Stores
from ctxls.task.state import TaskState

_COMPACTION_CEILINGS = 6_000, 60_000  # the least and the most. A slide leaves half
_WORTH_COMPACTING = 0.75  # what may be left


class Slides:
    def __init__(self, stores: Stores, agent_key: AgentKey, shelf: HistoryCache, window_tokens: int) -> None:
        self._stores = stores
        self._agent_key = agent_key
        self._shelf = shelf
        self._window_tokens = window_tokens
        self._task_source = ReadOnlyTaskSource(stores, agent_key)  # old messages must not change the task

    def weigh(self, view: HistoryView, messages: list[Offered]) -> None:
        """Brings `view` up to date. Unless it slides, it changes only how the messages that are new are shown."""
        state = self._saved(view.fed) or self._new()
        lost = state.appended < view.fed and view.covered > 0  # what it showed cannot be carried on from
        state.window_tokens = self._window_tokens
        state.messages, state.overhead = _dialogue(state), view.overhead
        state.altered_since_request = False  # saving masked our copy, and not what the host sends
        state.rent += self._stores.settings().cache_read_price * view.surplus
        state.shown.phase = view.phase
        slide = self._run(state, messages[state.appended :], "lost state" if lost else None)
        if slide:
            view.head = [(each.position, _blocks(each, messages)) for each in _dialogue(state)]
            view.covered, view.previews, view.floor = len(messages), {}, slide.after
        else:
            cut = [each for each in state.messages if each.level == Level.PREVIEW and each.position >= view.seen]
            view.previews |= {str(each.position): blocks for each in cut if (blocks := _blocks(each, messages))}
            if cut and any(each.message["role"] == "assistant" for each in messages[cut[0].position + 1 :]):
                view.thoughtless = len(messages)
            own_calls = {call.id for each in state.messages for call in each.calls if own_name(call.name)}
            if any(result.id in own_calls for each in cut for result in each.results):
                Holdings(self._stores.sessions).lose(self._agent_key)
        view.zones, view.layers = dict.fromkeys(view.zones, 0), dict.fromkeys(view.layers, 0)
        for each in _dialogue(state):
            view.zones[each.zone] += each.tokens
            view.layers[each.layer] += each.tokens
        view.fed, view.weighed, view.surplus = state.appended, view.total, 0
        self._keep(state, slide)

    def compacted(self, messages: list[Offered], size: int) -> list[Kept] | None:
        view = self._shelf.view()
        start = _resumes_at(view, messages)
        state = (start and self._saved(view.fed)) or self._new()
        start, known = start * bool(state.appended), state.appended
        least, most = _COMPACTION_CEILINGS
        wanted = max(least, min(size, most)) / self._stores.settings().ceiling_share
        state.window_tokens = min(self._window_tokens, round(wanted))
        slide = self._run(state, messages[start:], "compaction")
        if slide is None or slide.after > _WORTH_COMPACTING * size:
            return None
        kept = []
        for each in state.messages:
            at = each.position - known + start if each.position >= known else None
            whole = at is not None and _blocks(replace(each, position=at), messages) is None
            kept.append(Kept(each.wire, at, whole))
        marks = [_mark(each.message) for each in kept]
        view = HistoryView()
        view.fed, view.ref, view.last = state.appended, slide.ref, (marks[-1], marks.count(marks[-1]))
        self._keep(state, replace(slide, before=size))
        self._shelf.put(view)
        return kept

    def _new(self) -> WindowState:
        return WindowState(self._window_tokens, "anthropic", opening=0 if self._agent_key.agent else None)

    def _saved(self, appended: int) -> WindowState | None:
        with suppress(CtxlsError):
            if appended and (state := saving.load(self._shelf.window_file).state).appended == appended:
                return state
        return None

    def _run(self, state: WindowState, messages: list[Offered], slide_for: str | None) -> Slide | None:
        """It slides for certain if it is given a reason to."""
        stores, task_source = self._stores, self._task_source
        slides: list[Slide] = []
        store = stores.outputs.of(self._agent_key)
        window = Window(state, stores.settings(), ESTIMATOR, store, task_source, on_slide=slides.append)
        for each in messages:
            window.append(each.message, from_user=each.from_user and not self._agent_key.agent)
        if state.unanswered and not state.waiting:
            raise CtxlsError("The history ends with a call that has no result.")
        pinned = {
            *stores.tasks.ever_pinned(self._agent_key),
            *task_source.task().constraints,
        }  # any other was not retired
        state.rule_turns = {rule: turn for rule, turn in state.rule_turns.items() if rule in pinned}
        state.shown.recalled = state.shown.recalled or []
        window.prepare(slide_for=slide_for, with_news=False)  # the other hooks tell the agent what has changed
        if state.held:
            raise CtxlsError("The history ends with a server's call that has no result.")
        return slides[0] if slides else None

    def _keep(self, state: WindowState, slide: Slide | None) -> None:
        recorder = Recorder(self._stores.timeline, self._agent_key)
        if slide:
            Holdings(self._stores.sessions).lose(self._agent_key)
            recorder.slide(slide)
        saving.save(self._shelf.window_file, saving.Saved(*self._agent_key[1:], {}, TaskState(), state))
        recorder.flush()


def _dialogue(state: WindowState) -> list[Message]:
    return [each for each in state.messages if each.role != "system"]


def _blocks(message: Message, messages: list[Offered]) -> Blocks | None:
    """None if it is as it was offered."""
    blocks = blocks_of(message.wire)
    if message.position < 0:
        return list(blocks)
    own = blocks_of(parse_message(messages[message.position].message)[0].wire)
    return None if blocks == own else [own.index(block) if block in own else masked_copy(block) for block in blocks]


def _mark(message: Json) -> str:
    """What tells a message after a host has stored it in its own way."""
    blocks = blocks_of(message)
    ids = [block.get("tool_use_id") or block["id"] for block in blocks if block["type"] in ("tool_use", "tool_result")]
    words = "".join("".join(block.get("text", "").split()) for block in blocks)
    return f"{message['role']} {ids[-1] if ids else crc32(words.encode(errors='replace'))}"


def _resumes_at(view: HistoryView, messages: list[Offered]) -> int:
    """Where the messages that came after the last compaction begin; 0 if its result is not among them."""
    texts = (block.get("text", "") for each in messages[:10] for block in blocks_of(each.message))
    if not view.ref or not any(view.ref in text for text in texts):
        return 0
    mark, times = view.last
    places = [at for at, each in enumerate(messages) if _mark(each.message) == mark]
    return places[times - 1] + 1 if len(places) >= times else 0
