"""A slide: the one time at which history is rewritten.

When aims collide the order is: the ceiling, what is protected, the user's prompts, the newest turn, the
conclusions and the files changed, the low watermark, the last turns.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from ctxls.activity.file_actions import strings_in
from ctxls.activity.window_policy import SlideForecast, WindowPolicy
from ctxls.memory import task_prompt
from ctxls.memory.compression import Compressor, transcript
from ctxls.memory.messages import DoesNotFit, Kind, Level, Message, exchanges, size_of
from ctxls.memory.prompts import Prompts
from ctxls.memory.providers import server_tools
from ctxls.memory.providers.attachment_costs import AFTER_SLIDE, IMAGES, MEDIA, PORTABLE, provider_limits, total_load
from ctxls.memory.providers.message_building import is_empty, notice_message
from ctxls.memory.secret_masking import masked_copy
from ctxls.memory.stale import freshened, without_pointers
from ctxls.memory.state import WindowState
from ctxls.memory.summaries import Period, line_of
from ctxls.memory.summariser import BackgroundSummariser
from ctxls.outputs.store import OutputStore
from ctxls.task.notice_mark import NOTICE_MARK
from ctxls.task.state import TaskState

_NOTICE_TOKENS = 100  # its own words, and the period that the slide adds
_OPENING_SHARE = 0.1  # of the ceiling: a longer first message does not stay in place
_RECENT_SHARE = 0.65  # of the room that is left for the last turns and the briefing
_PROMPTS_SHARE = 1 / 3  # of what the rest of the protected content leaves: the most for the user's prompts
_LEAST_PREVIEW = 40
_NOTE_TOKENS = 10  # around a note's text


@dataclass(frozen=True)
class Slide:
    """What the agent is told, for the callback and the timeline."""

    turn: int
    reason: str  # "watermark", "cost", "phase" or "size", or the reason for which it was asked
    before: int  # tokens
    after: int
    turns: tuple[int, int] | None  # the first and last that left
    ref: str  # of what left, or was changed
    notice: str


class _Protected(NamedTuple):
    fixed: list[Message]  # the constraints and facts, if there are any
    task: str
    prompts: int  # tokens that are set aside for the user's prompts
    tokens: int  # of those, the system prompt, the tool definitions and the notice


class _Division(NamedTuple):
    opening: list[Message]  # empty if it does not stay in place
    kept: list[Message]
    leaving: list[Message]
    altered: list[Message]  # the originals of the exchanges that are kept, but not as they were
    target: int  # tokens, for the whole request


class Slider:
    def __init__(
        self,
        state: WindowState,
        policy: WindowPolicy,
        compressor: Compressor,
        store: OutputStore,
        prompts: Prompts,
        summariser: BackgroundSummariser | None,
    ) -> None:
        self._state = state
        self._policy = policy
        self._compressor = compressor
        self._store = store
        self._prompts = prompts
        self._summariser = summariser
        # Each forecast counts the same few texts.
        self._tokens_in = lru_cache(8)(lambda text: compressor.counted(notice_message(text, "state", None)).tokens)

    def _notes(self, text: str, kind: Kind, level: Level = Level.WHOLE) -> list[Message]:
        made = notice_message(text, kind, self._state.api)
        made.turn, made.level, made.tokens = self._state.turn, level, self._tokens_in(text)
        made.load.bytes = len(text)
        return [made] if text else []

    def _parts(self, messages: list[Message]) -> tuple[list[Message], list[Message], list[list[Message]], int]:
        """The system prompt, the opening message, the other exchanges, and how many of those are the newest turn."""
        state = self._state
        system = [each for each in messages if each.role == "system"]
        others = [each for each in messages if each.kind not in ("system", "state", "briefing", "record")]
        groups = exchanges(others)
        replies = [at for at, group in enumerate(groups) if group[0].role == "assistant"]
        newest = len(groups) - replies[-1] if replies else min(1, len(groups))
        opening = [
            group[0]
            for group in groups[: len(groups) - newest][:5]
            if group[0].position == state.opening and group[0].tokens <= self._policy.share(_OPENING_SHARE)
        ]
        return system, opening, [group for group in groups if not opening or group[0] is not opening[0]], newest

    def _protected(self, system: list[Message], task: TaskState, facts: list[str], tools: int) -> _Protected:
        state = self._state
        fixed = self._notes(task_prompt.fixed_text(state, task, facts), "state", Level.PROTECTED)
        text = task_prompt.state_text(state, task)
        varying = self._notes(f"{state.archive.originals()} {self._store.program()}\n{text}", "state")
        tokens = tools + size_of(system + fixed + varying) + _NOTICE_TOKENS
        prompts = min(self._prompts.wanted(task), int(max(0, self._policy.ceiling - tokens) * _PROMPTS_SHARE))
        return _Protected(fixed, text, prompts, tokens + prompts)

    def _essential(self, groups: list[list[Message]], phase: str) -> int:
        asked = (each for group in groups for each in group if each.kind == "instruction")
        said = sum(each.tokens for each in asked if each.fingerprint is None)
        return self._state.archive.essential_tokens(said, self._policy.briefing_sizes(phase, 1))

    def forecast(self, task: TaskState, facts: list[str], tools: int) -> SlideForecast:
        """About what a slide would leave, and how much of that would have to be cached afresh.

        It is never less than the slide must keep, or one would follow another and free nothing.
        """
        policy, messages = self._policy, self._state.messages
        system, opening, groups, newest = self._parts(messages)
        protected = self._protected(system, task, facts, tools)
        sizes, cut = [size_of(group) for group in groups], len(groups) - newest
        must, essential = protected.tokens + sum(sizes[cut:]), self._essential(groups, task.phase)
        briefing = sum(each.tokens for each in messages if each.kind in ("briefing", "record"))
        recent = min(sum(sizes[-policy.settings.active_turns : cut]), policy.recent_tokens(task.phase))
        wanted = max(essential, recent + (briefing or sum(policy.briefing_sizes(task.phase, 0.5))))
        floor = min(
            must + size_of(opening) + wanted, policy.slide_target(must, size_of(opening) + essential, policy.ceiling)
        )
        unchanged = [each for each in protected.fixed if any(each.text == old.text for old in messages)]
        return SlideForecast(floor, max(0, floor - tools - size_of(system + opening + unchanged)))

    def is_too_large(self) -> bool:
        """Whether the request has more bytes or images than it should, and a slide would mend that."""
        state = self._state
        if PORTABLE.allow(load := total_load(state.messages, assume_large=True)):
            return False
        if not provider_limits(state.api, state.window_tokens).allow(total_load(state.messages)):
            return True
        _, _, groups, newest = self._parts(state.messages)
        staying = total_load(chain(*groups[len(groups) - newest :]))
        return load.images > staying.images or load.bytes - staying.bytes > AFTER_SLIDE.bytes // 10

    def slide(self, reason: str, task: TaskState, facts: list[str], tools: int) -> Slide | None:
        """None, with nothing changed, if the originals cannot be stored. `tools` includes any other overhead."""
        state, policy = self._state, self._policy
        before = tools + size_of(state.messages)
        system, opening, groups, newest = self._parts(without_pointers(state.messages, self._compressor))
        fixed, task_text, for_prompts, protected = self._protected(system, task, facts, tools)
        opening, kept, leaving, altered, target = self._divided(
            opening,
            groups,
            newest,
            protected,
            before if reason in ("watermark", "cost") else policy.ceiling,
            task.phase,
        )
        page = transcript(leaving + altered, self._store)
        if (ref := self._store.put(page)) is None:
            return None
        if leaving or altered:
            self._close_period(leaving, altered, ref, page, task)
        notice = self._notice(leaving)
        prompts = self._prompts.text(task, opening, kept, for_prompts - _NOTE_TOKENS)
        head = [*system, *opening, *fixed, *self._notes(prompts, "state", Level.PROTECTED)]
        head += self._notes("\n".join(filter(None, [notice, task_text])), "state")
        room = target - tools - size_of(head + kept)
        briefing = self._briefing(head + kept, kept, room, task.phase) if state.archive.periods else []
        state.messages = [*head, *briefing, *kept]
        state.sent, state.carrying_cost, state.slides = [len(system + opening + fixed)], 0, state.slides + 1
        turns = (leaving[0].turn, leaving[-1].turn) if leaving else None
        return Slide(state.turn, reason, before, tools + size_of(state.messages), turns, ref, notice)

    def _divided(
        self, opening: list[Message], groups: list[list[Message]], newest: int, protected: int, before: int, phase: str
    ) -> _Division:
        policy = self._policy
        older = max(0, len(groups) - newest - 3 * policy.settings.active_turns)
        fresh = freshened(groups[older:], newest, self._compressor)
        cut = len(fresh) - newest
        fresh[cut:] = self._squeezed(self._within_limits(fresh[cut:]), protected)
        must = protected + sum(map(size_of, fresh[cut:]))
        essential = self._essential(groups, phase)
        target = policy.slide_target(must, size_of(opening) + essential, before)
        crowded = not AFTER_SLIDE.allow(total_load(chain(opening, *fresh[cut:]), assume_large=True))
        if must + size_of(opening) > target or (crowded and any(each.attachments for each in opening)):
            groups, older, opening = [opening, *groups], older + 1, []
        room = target - must - size_of(opening)
        cut = self._earliest_kept(opening, fresh, cut, int((room - essential) * _RECENT_SHARE), phase)
        kept = [message for group in fresh[cut:] for message in group]
        leaving = [message for group in groups[: older + cut] for message in group]
        unchanged = set(map(id, kept))
        altered = [
            each for group in groups[older + cut :] if not unchanged.issuperset(map(id, group)) for each in group
        ]
        return _Division(opening, kept, leaving, altered, target)

    def _within_limits(self, groups: list[list[Message]]) -> list[list[Message]]:
        """Where the newest turn alone has too many bytes or images, its attachments go, the earliest first."""
        limits = provider_limits(self._state.api, self._state.window_tokens)
        reason = "the request would be over the provider's limit on bytes or on images"
        groups = [list(group) for group in groups]
        for group in groups:
            for at in range(len(group)):
                while not limits.allow(load := total_load(chain(*groups))) and (
                    media := [block["type"] for block in group[at].attachments if block["type"] in MEDIA]
                ):
                    images = [number for number, kind in enumerate(media) if kind in IMAGES]
                    going = [0] if load.bytes > limits.bytes else images[: load.images - limits.most_images(load)]
                    if not going:
                        break
                    group[at] = self._compressor.without_media(group[at], dict.fromkeys(going, reason))
        return groups

    def _squeezed(self, groups: list[list[Message]], protected: int) -> list[list[Message]]:
        """The newest turn gives way only to the ceiling, its least important message first."""
        room = self._policy.ceiling - protected
        messages = [message for group in groups for message in group]
        order = sorted(range(len(messages)), key=lambda at: (-messages[at].priority, -messages[at].tokens))
        originals = list(messages)
        for share, drastic in ((1 / 2, False), (1 / 4, False), (1 / 8, True), (0, True)):
            for at in order:
                if size_of(messages) > room:
                    tokens = max(_LEAST_PREVIEW, int(share * room / len(messages)))
                    messages[at] = self._compressor.previewed(originals[at], tokens, drastic=drastic)
        if size_of(messages) > room:
            raise DoesNotFit(
                f"The request cannot fit the ceiling of {self._policy.ceiling:,} tokens: the system prompt, tool "
                f"definitions, constraints and task state are protected and take {protected:,}, and the newest turn "
                f"needs {size_of(messages):,}. Retire constraints, shorten the system prompt or use a larger window."
            )
        # A server's call and its result go together, though they are in two replies.
        lost = {each for old, new in zip(originals, messages, strict=True) for each in _server_calls_lost(old, new)}
        if lost:
            messages = [self._compressor.counted(server_tools.without_calls(each, lost)) for each in messages]
        pieces = iter(messages)
        return [[each for each in islice(pieces, len(group)) if not is_empty(each)] for group in groups]

    def _earliest_kept(
        self, opening: list[Message], groups: list[list[Message]], cut: int, room: int, phase: str
    ) -> int:
        policy = self._policy
        room, previews = min(room, policy.recent_tokens(phase)), policy.preview_tokens
        while cut:
            group = groups[cut - 1]
            room -= size_of(group)
            previews -= sum(each.tokens for each in group if each.level == Level.PREVIEW)
            if min(room, previews) < 0 or (group and group[0].turn < self._state.turn - policy.settings.active_turns):
                break
            load = total_load(chain(opening, *groups[cut - 1 :]), assume_large=True)
            if any(each.attachments for each in group) and not AFTER_SLIDE.allow(load):
                break
            cut -= 1
        return cut

    def _close_period(
        self, leaving: list[Message], altered: list[Message], ref: str, page: str, task: TaskState
    ) -> None:
        archive, stored = self._state.archive, leaving or altered
        recorded = self._prompts.recorded()
        unrecorded = (each for each in leaving if each.text and each.fingerprint not in recorded)
        spoken = (masked_copy(replace(each, wire={}, results=[], attachments=[])) for each in unrecorded)
        period = Period(stored[0].turn, stored[-1].turn, ref, list(filter(None, map(line_of, spoken))))
        archive.close_period(period, self._store.put)
        if self._summariser is not None:
            self._summariser.apply_finished(archive.periods)
            rules = [rule for message in leaving for rule in message.rules if rule in task.confirmed_constraints]
            if leaving:
                self._summariser.start(
                    period, masked_copy(page), rules, self._policy.briefing_sizes(task.phase, 1).progress // 2
                )

    def _notice(self, leaving: list[Message]) -> str:
        originals = self._state.archive.originals()
        if not originals:
            return f"{NOTICE_MARK} The context was rebuilt; nothing was left out."
        what = f"Turns up to {leaving[-1].turn} were" if leaving else "Earlier turns were"
        return (
            f"{NOTICE_MARK} {what} compressed into the briefing below, which is a record and not a new request. "
            f"You no longer hold their text or the files they showed. {originals} "
            f"Read a reference with read_ref, or `{self._store.program()} ref`."
        )

    def _briefing(self, rest: list[Message], kept: list[Message], room: int, phase: str) -> list[Message]:
        state = self._state
        texts = (
            text
            for each in rest
            for text in (
                each.text,
                *(result.text for result in each.results),
                *strings_in([c.arguments for c in each.calls]),
            )
        )
        elsewhere, first_kept = "\n".join(texts), kept[0].turn if kept else state.turn
        scale = min(1.0, 1.3 * max(0, room) / max(1, sum(self._policy.briefing_sizes(phase, 1))))
        essential = 1.0
        while essential > 0.02:
            history, record = state.archive.briefing(
                state.turn, first_kept, elsewhere, self._policy.briefing_sizes(phase, scale, essential)
            )
            made = [
                *self._notes(history and f"{NOTICE_MARK}\n{history}", "briefing"),
                *self._notes(record and f"{NOTICE_MARK}\n{record}", "record"),
            ]
            if size_of(made) <= max(0, room):
                return made
            shrink = 0.85 * max(0, room) / size_of(made)
            scale, essential = (scale * shrink * (scale > 0.03), essential) if scale else (0, essential * shrink)
        return []


def _server_calls_lost(old: Message, new: Message) -> set[str]:
    return server_tools.call_ids([old]) - server_tools.call_ids([new])
