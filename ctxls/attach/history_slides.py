"""Runs ChatMemory's window over a host's history, on the few requests that may need a slide or a preview."""

from contextlib import suppress
from dataclasses import dataclass, replace
from zlib import crc32

from ctxls.activity.held_answers import HeldAnswers
from ctxls.attach.history_views import Blocks, HistoryCache, HistoryView, blocks_in
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.settings import Settings
from ctxls.base.tokens.counter import ESTIMATOR
from ctxls.budget.timeline import Timeline
from ctxls.budget.timeline_recorder import TimelineRecorder
from ctxls.hosts.hooking.events import own_tool_name
from ctxls.hosts.hooking.offered_history import KeptMessage, OfferedMessage
from ctxls.memory import saving
from ctxls.memory.message import Json, Level, Message
from ctxls.memory.providers.message_parsing import parse_message
from ctxls.memory.secret_masking import masked_copy
from ctxls.memory.slide import Slide
from ctxls.memory.task_source import ReadOnlyTaskSource
from ctxls.memory.window import Window
from ctxls.memory.window_state import WindowState
from ctxls.outputs.store import OutputStore
from ctxls.task.note_service import NoteService
from ctxls.task.state import TaskState
from ctxls.task.store import TaskStore

_LEAST_CEILING, _MOST_CEILING = 6_000, 60_000  # for a compaction, whose slide leaves about half of the ceiling
_MOST_LEFT = 0.75  # a compaction that would leave a larger share of the history is left to the host


@dataclass
class HistorySlider:
    agent_key: AgentKey
    cache: HistoryCache
    window_tokens: int
    settings: Settings
    tasks: TaskStore
    notes: NoteService
    outputs: OutputStore
    held_answers: HeldAnswers
    timeline: Timeline

    def update_view(self, view: HistoryView, messages: list[OfferedMessage]) -> None:
        """Bring `view` up to date. Unless the window slides, only the form of the new messages changes."""
        state = self._load_state(view.appended_count) or self._new_state()
        is_state_lost = state.appended < view.appended_count and view.replaced_count > 0
        state.window_tokens = self.window_tokens
        state.messages, state.overhead = _without_system(state), view.overhead
        state.altered_since_request = False  # saving masked our copy, and not what the host sends
        state.carrying_cost += view.carrying_cost
        state.known = state.known._replace(phase=view.phase)
        slide = self._run_window(state, messages[state.appended :], "lost state" if is_state_lost else None)
        if slide:
            view.head = [(each.position, _changed_blocks(each, messages)) for each in _without_system(state)]
            view.replaced_count, view.previews, view.total_after_slide = len(messages), {}, slide.after
        else:
            self._add_previews(view, state, messages)
        view.zones, view.layers = dict.fromkeys(view.zones, 0), dict.fromkeys(view.layers, 0)
        for each in _without_system(state):
            view.zones[each.zone] += each.tokens
            view.layers[each.layer] += each.tokens
        view.appended_count, view.total_at_forecast, view.carrying_cost = state.appended, view.total, 0
        self._save(state, slide)

    def _add_previews(self, view: HistoryView, state: WindowState, messages: list[OfferedMessage]) -> None:
        cut = [each for each in state.messages if each.level == Level.PREVIEW and each.position >= view.offered_count]
        view.previews |= {str(each.position): blocks for each in cut if (blocks := _changed_blocks(each, messages))}
        if cut and any(each.message["role"] == "assistant" for each in messages[cut[0].position + 1 :]):
            view.strip_thinking_before = len(messages)
        own_calls = {call.id for each in state.messages for call in each.calls if own_tool_name(call.name)}
        if any(result.id in own_calls for each in cut for result in each.results):
            self.held_answers.mark_all_evicted(self.agent_key)

    def compact(self, messages: list[OfferedMessage], tokens: int) -> list[KeptMessage] | None:
        """Return what should replace a history of that many tokens, or None if too little would be freed."""
        view = self.cache.load_view()
        start = _end_of_last_compaction(view, messages)
        state = self._load_state(view.appended_count) if start else None
        if state is None:
            state, start = self._new_state(), 0
        earlier_count = state.appended
        wanted_window = max(_LEAST_CEILING, min(tokens, _MOST_CEILING)) / self.settings.ceiling_share
        state.window_tokens = min(self.window_tokens, round(wanted_window))
        slide = self._run_window(state, messages[start:], "compaction")
        if slide is None or slide.after > _MOST_LEFT * tokens:
            return None
        kept = []
        for each in state.messages:
            origin = each.position - earlier_count + start if each.position >= earlier_count else None
            is_whole = origin is not None and _changed_blocks(replace(each, position=origin), messages) is None
            kept.append(KeptMessage(each.wire, origin, is_whole))
        signatures = [_signature(each.message) for each in kept]
        view = HistoryView()
        view.appended_count, view.compaction_ref = state.appended, slide.ref
        view.last_kept = signatures[-1], signatures.count(signatures[-1])
        self._save(state, replace(slide, before=tokens))
        self.cache.save_view(view)
        return kept

    def _new_state(self) -> WindowState:
        return WindowState(self.window_tokens, "anthropic", opening=0 if self.agent_key.agent else None)

    def _load_state(self, appended: int) -> WindowState | None:
        with suppress(CtxlsError):
            if appended and (state := saving.load(self.cache.window_file).state).appended == appended:
                return state
        return None

    def _run_window(self, state: WindowState, messages: list[OfferedMessage], slide_for: str | None) -> Slide | None:
        """Append the messages and prepare a request. With a reason in `slide_for`, the window is sure to slide."""
        task_source = ReadOnlyTaskSource(self.tasks, self.notes, self.agent_key)  # old messages must not edit the task
        window = Window(state, self.settings, ESTIMATOR, self.outputs.of(self.agent_key), task_source)
        for each in messages:
            window.append(each.message, from_user=each.from_user and not self.agent_key.agent)
        if state.unanswered and not state.waiting:
            raise CtxlsError("The history ends with a call that has no result.")
        # A rule that the hooks never recorded is not in the task, but must not be reported as retired.
        recorded = {*self.tasks.constraints_ever_given(self.agent_key), *task_source.task().constraints}
        state.rule_turns = {rule: turn for rule, turn in state.rule_turns.items() if rule in recorded}
        state.recalled_notes = state.recalled_notes or []
        slide = window.prepare(slide_for=slide_for, with_news=False)  # the other hooks tell the agent what has changed
        if state.held:
            raise CtxlsError("The history ends with a server's call that has no result.")
        return slide

    def _save(self, state: WindowState, slide: Slide | None) -> None:
        recorder = TimelineRecorder(self.timeline, self.agent_key)
        if slide:
            self.held_answers.mark_all_evicted(self.agent_key)
            recorder.slide(slide)
        saving.save(self.cache.window_file, saving.Saved(*self.agent_key[1:], {}, TaskState(), state))
        recorder.flush()


def _without_system(state: WindowState) -> list[Message]:
    return [each for each in state.messages if each.role != "system"]


def _changed_blocks(message: Message, messages: list[OfferedMessage]) -> Blocks | None:
    """Return the message's blocks for a view, or None if it is as the host offered it."""
    blocks = blocks_in(message.wire)
    if message.position < 0:
        return list(blocks)
    original = blocks_in(parse_message(messages[message.position].message)[0].wire)
    if blocks == original:
        return None
    return [original.index(block) if block in original else masked_copy(block) for block in blocks]


def _signature(message: Json) -> str:
    """Return a key by which a message is recognised after a host has stored it in its own way."""
    blocks = blocks_in(message)
    ids = [block.get("tool_use_id") or block["id"] for block in blocks if block["type"] in ("tool_use", "tool_result")]
    words = "".join("".join(block.get("text", "").split()) for block in blocks)
    return f"{message['role']} {ids[-1] if ids else crc32(words.encode(errors='replace'))}"


def _end_of_last_compaction(view: HistoryView, messages: list[OfferedMessage]) -> int:
    """Return the index of the first message after what the last compaction left, or 0 if that is not among them."""
    texts = (block.get("text", "") for each in messages[:10] for block in blocks_in(each.message))
    if not view.compaction_ref or not any(view.compaction_ref in text for text in texts):
        return 0
    signature, times = view.last_kept
    places = [index for index, each in enumerate(messages) if _signature(each.message) == signature]
    return places[times - 1] + 1 if len(places) >= times else 0
