"""Makes a slide, which replaces a window's older turns by a briefing. It is the one time that history is rewritten.

When aims collide the order is: the ceiling, what is protected, the user's prompts, the newest turn, the
conclusions and the files changed, the low watermark, the last turns.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from ctxls.activity.window_policy import SlideForecast, WindowPolicy
from ctxls.memory import task_notices
from ctxls.memory.briefing.dialogue_summaries import Period, summary_line
from ctxls.memory.compression import Compressor, transcript
from ctxls.memory.message import DoesNotFit, Exchange, Kind, Level, Message, exchanges, size_of
from ctxls.memory.prompt_retelling import PromptReteller
from ctxls.memory.providers import server_tools
from ctxls.memory.providers.attachment_costs import AFTER_SLIDE, IMAGES, MEDIA, PORTABLE, provider_limits, total_load
from ctxls.memory.providers.message_building import is_empty, notice_message
from ctxls.memory.secret_masking import masked_copy
from ctxls.memory.stale_results import expand_pointers, without_stale_results
from ctxls.memory.summariser import BackgroundSummariser
from ctxls.memory.window_state import WindowState
from ctxls.outputs.store import OutputStore
from ctxls.task.notice_mark import NOTICE_MARK, as_notice
from ctxls.task.state import TaskState

_NOTICE_TOKENS = 100  # for the slide's notice, and for naming the period that the slide adds
_OPENING_SHARE = 0.1  # of the ceiling: a longer first message does not stay in place
_PREVIEWS_SHARE = 10 / 90  # of the ceiling: the most for previews among the last turns
_RECENT_SHARE = 0.65  # of the tokens that are left for the last turns and the briefing
_PROMPTS_SHARE = 1 / 3  # of what the rest of the protected content leaves: the most for the user's prompts
_LEAST_PREVIEW = 40
_FRAME_TOKENS = 10  # around the text of a message that ctxls adds


@dataclass(frozen=True)
class Slide:
    """Describes a slide, for the `on_slide` callback and the timeline."""

    turn: int
    reason: str  # "watermark", "cost", "phase" or "size", or the reason for which it was asked
    before: int  # tokens
    after: int
    turns: tuple[int, int] | None  # the first and last that left
    ref: str  # of what left, or was changed
    notice: str  # what the agent is told


class _History(NamedTuple):
    """A window's messages, without those that an earlier slide or a change of the task added."""

    system: list[Message]
    opening: list[Message]  # the message that set the task, if it may stay in place
    older: list[Exchange]
    newest: list[Exchange]  # the last reply and all that follows it


class _Protected(NamedTuple):
    rules: list[Message]  # the message with the constraints and facts, if there are any
    task_text: str
    prompt_tokens: int  # set aside for the user's prompts
    tokens: int  # of all those, the system prompt, the tool definitions and the notice


class _SlidePlan(NamedTuple):
    opening: list[Message]  # empty if it does not stay in place
    kept: list[Message]
    leaving: list[Message]
    altered: list[Message]  # the originals of the exchanges that are kept, but not as they were
    target: int  # tokens, for the whole request


@dataclass
class Slider:
    """In its methods, `overhead` is the tokens of a request that are in no message, such as the tool definitions."""

    state: WindowState
    policy: WindowPolicy
    compressor: Compressor
    store: OutputStore
    prompts: PromptReteller
    summariser: BackgroundSummariser | None

    def __post_init__(self) -> None:
        # Each forecast counts the same few texts.
        self._size = lru_cache(8)(lambda text: self.compressor.with_size(notice_message(text, "state", None)).tokens)

    def forecast(self, task: TaskState, facts: list[str], overhead: int) -> SlideForecast:
        """Estimate a slide, but never below what it must keep, or one slide would follow another and free nothing."""
        policy, messages = self.policy, self.state.messages
        system, opening, older, newest = history = self._split(messages)
        protected = self._protected(system, task, facts, overhead)
        required = protected.tokens + sum(map(size_of, newest))
        essential = self._essential_tokens(history, task.phase)
        first_active = max(0, len(older) + len(newest) - policy.settings.active_turns)
        recent = min(sum(map(size_of, older[first_active:])), policy.recent_tokens(task.phase))
        last_briefing = sum(each.tokens for each in messages if each.kind in ("briefing", "record"))
        briefing = last_briefing or sum(policy.briefing_sizes(task.phase, 0.5))
        wanted = required + size_of(opening) + max(essential, recent + briefing)
        size_after = min(wanted, policy.slide_target(required, size_of(opening) + essential, policy.ceiling))
        unchanged = [each for each in protected.rules if any(each.text == old.text for old in messages)]
        return SlideForecast(size_after, max(0, size_after - overhead - size_of(system + opening + unchanged)))

    def is_too_large(self) -> bool:
        """Say whether the request has more bytes or images than it should, and a slide would mend that."""
        state = self.state
        if PORTABLE.allow(load := total_load(state.messages, assume_large=True)):
            return False
        if not provider_limits(state.api, state.window_tokens).allow(total_load(state.messages)):
            return True
        staying = total_load(chain(*self._split(state.messages).newest))
        return load.images > staying.images or load.bytes - staying.bytes > AFTER_SLIDE.bytes // 10

    def slide(self, reason: str, task: TaskState, facts: list[str], overhead: int) -> Slide | None:
        """Return None, with nothing changed, if the originals cannot be stored."""
        state = self.state
        before = overhead + size_of(state.messages)
        history = self._split(expand_pointers(state.messages, self.compressor))
        protected = self._protected(history.system, task, facts, overhead)
        size_to_beat = before if reason in ("watermark", "cost") else self.policy.ceiling
        plan = self._plan(history, protected.tokens, size_to_beat, task.phase)
        if (ref := self._archive(plan, task)) is None:
            return None
        notice = self._notice(plan.leaving)
        cached = [*history.system, *plan.opening, *protected.rules]
        prompts = self.prompts.retell(task, plan.opening, plan.kept, protected.prompt_tokens - _FRAME_TOKENS)
        head = cached + self._as_messages(prompts, "state", Level.PROTECTED)
        head += self._as_messages(task_notices.join_parts(notice, protected.task_text), "state")
        briefing = self._briefing(head, plan.kept, plan.target - overhead - size_of(head + plan.kept), task.phase)
        state.messages = [*head, *briefing, *plan.kept]
        state.sent, state.carrying_cost, state.slides = [len(cached)], 0, state.slides + 1
        turns = (plan.leaving[0].turn, plan.leaving[-1].turn) if plan.leaving else None
        return Slide(state.turn, reason, before, overhead + size_of(state.messages), turns, ref, notice)

    def _as_messages(self, text: str, kind: Kind, level: Level = Level.WHOLE) -> list[Message]:
        """Return one message of ctxls's own, or none for an empty text."""
        message = notice_message(text, kind, self.state.api)
        message.turn, message.level, message.tokens = self.state.turn, level, self._size(text)
        message.load.bytes = len(text)
        return [message] if text else []

    def _split(self, messages: list[Message]) -> _History:
        groups = exchanges([each for each in messages if each.kind not in ("system", "state", "briefing", "record")])
        replies = [index for index, group in enumerate(groups) if group[0].role == "assistant"]
        start = replies[-1] if replies else max(0, len(groups) - 1)
        opening = [
            group[0]
            for group in groups[:start][:5]
            if group[0].position == self.state.opening and group[0].tokens <= self.policy.share(_OPENING_SHARE)
        ]
        older = [group for group in groups[:start] if not opening or group[0] is not opening[0]]
        return _History([each for each in messages if each.role == "system"], opening, older, groups[start:])

    def _protected(self, system: list[Message], task: TaskState, facts: list[str], overhead: int) -> _Protected:
        state = self.state
        rules = self._as_messages(task_notices.rules_text(state, task, facts), "state", Level.PROTECTED)
        task_text = task_notices.state_text(state, task)
        varying = self._as_messages(f"{state.archive.references_text()} {self.store.program()}\n{task_text}", "state")
        tokens = overhead + size_of(system + rules + varying) + _NOTICE_TOKENS
        most_for_prompts = int(max(0, self.policy.ceiling - tokens) * _PROMPTS_SHARE)
        prompt_tokens = min(self.prompts.tokens_needed(task), most_for_prompts)
        return _Protected(rules, task_text, prompt_tokens, tokens + prompt_tokens)

    def _essential_tokens(self, history: _History, phase: str) -> int:
        requests = (each for each in chain(*history.older, *history.newest) if each.kind == "instruction")
        unrecorded = sum(each.tokens for each in requests if each.fingerprint is None)
        return self.state.archive.essential_tokens(unrecorded, self.policy.briefing_sizes(phase, 1))

    def _plan(self, history: _History, protected: int, size_to_beat: int, phase: str) -> _SlidePlan:
        """Decide what stays and what leaves. Only the last few of the older exchanges are candidates for staying."""
        policy, opening = self.policy, history.opening
        first_candidate = max(0, len(history.older) - 3 * policy.settings.active_turns)
        leaving = list(chain(*history.older[:first_candidate]))
        originals = history.older[first_candidate:] + history.newest
        fresh = without_stale_results(originals, len(history.newest), self.compressor)
        start = len(fresh) - len(history.newest)
        fresh[start:] = self._fit_ceiling(self._fit_provider_limits(fresh[start:]), protected)
        required, essential = protected + sum(map(size_of, fresh[start:])), self._essential_tokens(history, phase)
        target = policy.slide_target(required, size_of(opening) + essential, size_to_beat)
        is_crowded = not AFTER_SLIDE.allow(total_load(chain(opening, *fresh[start:]), assume_large=True))
        if required + size_of(opening) > target or (is_crowded and any(each.attachments for each in opening)):
            leaving, opening = opening + leaving, []
        free = target - required - size_of(opening) - essential
        start = self._first_kept(opening, fresh, start, min(int(free * _RECENT_SHARE), policy.recent_tokens(phase)))
        kept = list(chain(*fresh[start:]))
        unchanged = set(map(id, kept))
        altered = [each for group in originals[start:] if not unchanged.issuperset(map(id, group)) for each in group]
        return _SlidePlan(opening, kept, [*leaving, *chain(*originals[:start])], altered, target)

    def _fit_provider_limits(self, newest: list[Exchange]) -> list[Exchange]:
        """Where the newest turn alone has too many bytes or images, drop its attachments, the earliest first."""
        limits = provider_limits(self.state.api, self.state.window_tokens)
        reason = "the request would be over the provider's limit on bytes or on images"
        groups = [list(group) for group in newest]
        for group in groups:
            for index in range(len(group)):
                while not limits.allow(load := total_load(chain(*groups))):
                    media = [block["type"] for block in group[index].attachments if block["type"] in MEDIA]
                    images = [number for number, kind in enumerate(media) if kind in IMAGES]
                    dropped = [0] if load.bytes > limits.bytes else images[: load.images - limits.most_images(load)]
                    if not media or not dropped:
                        break
                    group[index] = self.compressor.without_media(group[index], dict.fromkeys(dropped, reason))
        return groups

    def _fit_ceiling(self, newest: list[Exchange], protected: int) -> list[Exchange]:
        """Cut the newest turn only as far as the ceiling demands, its least important message first."""
        free, originals = self.policy.ceiling - protected, list(chain(*newest))
        messages = list(originals)
        order = sorted(range(len(messages)), key=lambda index: (-messages[index].priority, -messages[index].tokens))
        for share, drastic in ((1 / 2, False), (1 / 4, False), (1 / 8, True), (0, True)):
            for index in order:
                if size_of(messages) > free:
                    tokens = max(_LEAST_PREVIEW, int(share * free / len(messages)))
                    messages[index] = self.compressor.preview(originals[index], tokens, drastic=drastic)
        if size_of(messages) > free:
            raise DoesNotFit(
                f"The request cannot fit the ceiling of {self.policy.ceiling:,} tokens: the system prompt, tool "
                f"definitions, constraints and task state are protected and take {protected:,}, and the newest turn "
                f"needs {size_of(messages):,}. Retire constraints, shorten the system prompt or use a larger window."
            )
        # A server's call and its result go together, though they are in two replies.
        pairs = zip(originals, messages, strict=True)
        if lost := {each for old, new in pairs for each in server_tools.call_ids([old]) - server_tools.call_ids([new])}:
            messages = [self.compressor.with_size(server_tools.without_calls(each, lost)) for each in messages]
        pieces = iter(messages)
        return [[each for each in islice(pieces, len(group)) if not is_empty(each)] for group in newest]

    def _first_kept(self, opening: list[Message], groups: list[Exchange], start: int, tokens: int) -> int:
        """Move `start` back over as many exchanges as are recent and fit within `tokens`."""
        preview_tokens = self.policy.share(_PREVIEWS_SHARE)
        oldest_turn = self.state.turn - self.policy.settings.active_turns
        for group in reversed(groups[:start]):
            tokens -= size_of(group)
            preview_tokens -= sum(each.tokens for each in group if each.level == Level.PREVIEW)
            if min(tokens, preview_tokens) < 0 or (group and group[0].turn < oldest_turn):
                break
            load = total_load(chain(opening, *groups[start - 1 :]), assume_large=True)
            if any(each.attachments for each in group) and not AFTER_SLIDE.allow(load):
                break
            start -= 1
        return start

    def _archive(self, plan: _SlidePlan, task: TaskState) -> str | None:
        """Store what leaves or is altered, add it to the archive as a period, and return its reference."""
        archive, stored = self.state.archive, plan.leaving or plan.altered
        ref = self.store.put(text := transcript(plan.leaving + plan.altered, self.store))
        if ref is None or not stored:
            return ref
        recorded = {prompt.fingerprint for prompt in self.prompts.task_source.prompts()}  # these need no summary
        unrecorded = (each for each in plan.leaving if each.text and each.fingerprint not in recorded)
        lines = (summary_line(masked_copy(replace(each, wire={}, results=[], attachments=[]))) for each in unrecorded)
        period = Period(stored[0].turn, stored[-1].turn, ref, list(filter(None, lines)))
        archive.add_period(period, self.store.put)
        if self.summariser is not None:
            self.summariser.apply_finished(archive.periods)
            if plan.leaving:
                rules = [rule for each in plan.leaving for rule in each.rules if rule in task.confirmed_constraints]
                tokens = self.policy.briefing_sizes(task.phase, 1).progress // 2
                self.summariser.start(period, masked_copy(text), rules, tokens)
        return ref

    def _notice(self, leaving: list[Message]) -> str:
        if not (references := self.state.archive.references_text()):
            return as_notice("The context was rebuilt; nothing was left out.")
        what = f"Turns up to {leaving[-1].turn} were" if leaving else "Earlier turns were"
        return as_notice(
            f"{what} compressed into the briefing below, which is a record and not a new request. "
            f"You no longer hold their text or the files they showed. {references} "
            f"Read a reference with read_ref, or `{self.store.program()} ref`."
        )

    def _briefing(self, head: list[Message], kept: list[Message], tokens: int, phase: str) -> list[Message]:
        """Write the briefing again and again, each time smaller, until it fits. Its essential parts shrink last."""
        state, tokens = self.state, max(0, tokens)
        elsewhere = "\n".join(text for each in head + kept for text in each.texts)
        first_kept = kept[0].turn if kept else state.turn
        scale, essential_scale = min(1.0, 1.3 * tokens / max(1, sum(self.policy.briefing_sizes(phase, 1)))), 1.0
        while state.archive.periods and essential_scale > 0.02:
            sizes = self.policy.briefing_sizes(phase, scale, essential_scale)
            dialogue, tools = state.archive.write_briefing(state.turn, first_kept, elsewhere, sizes)
            briefing = self._as_messages(dialogue and f"{NOTICE_MARK}\n{dialogue}", "briefing")
            briefing += self._as_messages(tools and f"{NOTICE_MARK}\n{tools}", "record")
            if size_of(briefing) <= tokens:
                return briefing
            shrink = 0.85 * tokens / size_of(briefing)
            if scale:
                scale = scale * shrink if scale > 0.03 else 0
            else:
                essential_scale *= shrink
        return []
