"""Manages an attached agent's history, where its host allows that and the user has asked for it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.message_size import UNMEASURED_IMAGE_TOKENS, message_tokens
from ctxls.activity.sessions import Sessions
from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.window_policy import WindowPolicy
from ctxls.attach.history_views import HistoryCache, HistoryView, blocks_in, checksum_of
from ctxls.base.agent_key import AgentKey
from ctxls.base.settings import Settings
from ctxls.base.tokens.encrypted import encrypted_tokens
from ctxls.base.tokens.estimate import estimate
from ctxls.budget.timeline import REQUEST, Timeline
from ctxls.budget.window_size import ModelInfo, window_of
from ctxls.hosts.hooking.events import HookEvent
from ctxls.hosts.hooking.offered_history import HostHistory, KeptMessage, OfferedMessage
from ctxls.hosts.json_fields import Json
from ctxls.task.store import TaskStore

if TYPE_CHECKING:
    from ctxls.attach.history_slides import HistorySlider
    from ctxls.outputs.store import OutputStore
    from ctxls.task.note_service import NoteService

_MOST_OVERHEAD = 0.5  # of the ceiling: more means that the provider counted another request than the one shown


class ManagedHistory(NamedTuple):
    """The notes and the outputs are slow to import, and a request between slides needs neither."""

    folder: Callable[[], Path]
    settings: Callable[[], Settings]
    tasks: TaskStore
    sessions: Sessions
    timeline: Timeline
    notes: "Callable[[], NoteService]"
    outputs: "Callable[[], OutputStore]"

    def rewrite(self, agent_key: AgentKey, event: HookEvent) -> list[KeptMessage] | None:
        """Return what the host should send in place of `event.history`, or None if it should do as it would.

        It is None unless `manage_history` is set and the model's window is known, from `event.window`, the settings or
        `event.model`. It is None too for a compaction that would free too little. After an error the hook prints
        nothing, and the host must then also do as it would.

        - Whatever is left out has been stored, and the answer names its reference.
        - After a slide the answer holds the agent's constraints and task state, and no signed thinking from before.
          Between slides it adds neither: that is for the other hooks. It never brings back a retired rule.
        - Between slides each view begins with the last one. If earlier messages have changed, it starts afresh.
        - A compaction leaves at most about half, and 30,000 tokens. The next one carries on its ledger and briefing.
        - The timeline gets each slide and each view, and at a slide the agent no longer counts as holding any pack.
        """
        history, settings = event.history, self.settings()
        if not settings.manage_history or not history or not history.messages:
            return None
        if (window := window_of(ModelInfo(event.model or None, event.window), settings).tokens) is None:
            return None
        cache = HistoryCache(self.folder(), agent_key)
        if history.compacting:
            tokens = sum(map(offered_tokens, history.messages))
            return self._slider(agent_key, cache, window).compact(history.messages, tokens)
        return self._view(agent_key, cache, history, window)

    def _slider(self, agent_key: AgentKey, cache: HistoryCache, window: int) -> "HistorySlider":
        from ctxls.attach.history_slides import HistorySlider

        stores = self.tasks, self.notes(), self.outputs(), HeldAnswers(self.sessions), self.timeline
        return HistorySlider(agent_key, cache, window, self.settings(), *stores)

    def _view(self, agent_key: AgentKey, cache: HistoryCache, history: HostHistory, window: int) -> list[KeptMessage]:
        settings, messages = self.settings(), history.messages
        policy = WindowPolicy(settings, settings.ceiling(window))
        view = self._continue_view(agent_key, cache.load_view(), messages)
        new = messages[view.offered_count :]
        sizes = list(map(offered_tokens, new))
        _count_new_messages(view, history, sizes, policy)
        phase = self.tasks.read(agent_key).phase
        # Loading the window costs more than all the rest, so it is run only if it may change something.
        if (
            max(sizes, default=0) > policy.largest_message
            or any(map(_count_attachments, new))  # only the window knows the limits on those
            or view.phase not in ("", phase)
            or policy.is_worth_a_forecast(view.total, view.total_at_forecast)
        ):
            self._slider(agent_key, cache, window).update_view(view, messages)
        elif new:
            view.carrying_cost += policy.carrying_cost(view.total, view.total_after_slide)
        view.offered_count, view.checksum, view.phase = len(messages), checksum_of(new, view.checksum), phase
        if new and view.differs_from_history:
            view.saved += view.offered_tokens - view.tokens
        cache.save_view(view)
        if new:
            turn = 1 + sum(each.message["role"] == "assistant" for each in messages)
            usage = {"window": window, "ceiling": policy.ceiling} | view.usage()
            self.timeline.record(agent_key, REQUEST, f"turn {turn}", view.total, **usage)
        return view.apply(messages)

    def _continue_view(self, agent_key: AgentKey, old: HistoryView, messages: list[OfferedMessage]) -> HistoryView:
        """Return the old view if the history has only grown since, and otherwise a new one."""
        earlier = messages[: old.offered_count]
        if len(earlier) == old.offered_count and checksum_of(earlier) == old.checksum and not old.compaction_ref:
            return old
        HeldAnswers(self.sessions).mark_all_evicted(agent_key)
        view = HistoryView()
        view.overhead = view.least_overhead = old.least_overhead
        if old.differs_from_history:
            view.strip_thinking_before = len(messages)
        return view


def _count_new_messages(view: HistoryView, history: HostHistory, sizes: list[int], policy: WindowPolicy) -> None:
    """Add their sizes to the view, and work out the host's overhead from the provider's count, if there is one."""
    new = history.messages[view.offered_count :]
    replies = [index for index, each in enumerate(new) if each.message["role"] == "assistant"]
    was_restarted = view.overhead and not view.offered_count  # so the provider counted another view
    if len(replies) > 1 and view.differs_from_history:  # the host sent its own history meanwhile
        view.strip_thinking_before = len(history.messages)
    elif history.reported and replies and not was_restarted:
        overhead = history.reported - view.tokens - sum(sizes[: replies[-1]])
        view.overhead = max(view.least_overhead, min(overhead, policy.share(_MOST_OVERHEAD)))
        view.least_overhead = view.least_overhead or view.overhead
    for each, size in zip(new, sizes, strict=True):
        is_about_tools = any(block["type"].startswith("tool") for block in blocks_in(each.message))
        view.zones["tools" if is_about_tools else "history"] += size
        view.layers["active"] += size
        view.offered_tokens += size


def offered_tokens(offered: OfferedMessage) -> int:
    """Return the size that the window would give the message, except that attachments are not measured."""
    blocks = blocks_in(offered.message)
    calls = [ToolCall(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
    results = [_text_in(blocks_in(block)) for block in blocks if block["type"] == "tool_result"]
    thinking = [block for block in blocks if block["type"].endswith("thinking")]
    shown = estimate("".join(block.get("thinking", "") for block in thinking))
    signed = sum(encrypted_tokens(str(block.get("signature") or block.get("data") or "")) for block in thinking)
    attached = UNMEASURED_IMAGE_TOKENS * _count_attachments(offered)
    return message_tokens(estimate, _text_in(blocks), calls, results) + max(shown, signed) + attached


def _text_in(blocks: list[Json]) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] == "text")


def _count_attachments(offered: OfferedMessage) -> int:
    blocks = blocks_in(offered.message)
    return sum("source" in each for block in blocks for each in (block, *blocks_in(block)))
