"""Managing an attached agent's history, where its host allows that and the user has asked for it."""

from typing import TYPE_CHECKING

from ctxls.attach.history_views import HistoryCache, HistoryView, blocks_in, proof_of
from ctxls.base.agent_key import AgentKey
from ctxls.base.tokens.encrypted import encrypted_tokens
from ctxls.base.tokens.estimate import estimate
from ctxls.budget.models import Model, window_of
from ctxls.budget.timeline import REQUEST
from ctxls.hosts.events import HookEvent
from ctxls.hosts.history import HostHistory, Kept, Offered
from ctxls.stores import Stores

if TYPE_CHECKING:
    from ctxls.base.config import Settings

_FRAME = 4  # tokens around each block
_ATTACHMENT = 1_600
_MOST_OVERHEAD = 0.5  # of the ceiling: more means that the provider counted another request than the one shown
_NEAR = 0.9  # of a limit: the window counts a little differently


def managed(stores: Stores, agent_key: AgentKey, event: HookEvent) -> list[Kept] | None:
    """What the host should send in place of `event.history`, a `HostHistory`. None means: do as you would.

    It is None unless `manage_history` is set and the model's window is known, from `event.window`, the settings or
    `event.model`. It is None too for a compaction that would free too little. An error is raised, so that the door
    prints nothing and notes it: the host must then also do as it would.

    - Whatever is left out has been stored, and the answer names its reference.
    - After a slide the answer holds the agent's constraints and task state, and no signed thinking from before.
      Between slides it adds neither: that is for the other hooks. It never brings back a retired rule.
    - Between slides each view begins with the last one. If earlier messages have changed, it starts afresh.
    - A compaction leaves at most about half, and 30,000 tokens. The next one carries on its ledger and briefing.
    - The timeline gets each slide and each view, and at a slide the agent no longer counts as holding any pack.
    """
    history: HostHistory = event.history
    settings = stores.settings()
    if not settings.manage_history or not history.messages:
        return None
    if (window := window_of(Model(event.model or None, event.window), settings).tokens) is None:
        return None
    shelf = HistoryCache(stores.folder, agent_key)
    if history.compacting:
        from ctxls.attach.history_slides import Slides

        size = sum(map(_tokens, history.messages))
        return Slides(stores, agent_key, shelf, window).compacted(history.messages, size)
    return _viewed(stores, agent_key, shelf, history, window)


def _viewed(stores: Stores, agent_key: AgentKey, shelf: HistoryCache, history: HostHistory, window: int) -> list[Kept]:
    settings, messages = stores.settings(), history.messages
    ceiling = round(window * settings.ceiling_share)
    view = shelf.view()
    if view.seen > len(messages) or proof_of(messages[: view.seen]) != view.proof or view.ref:
        view = _afresh(stores, agent_key, view, len(messages))
    new = messages[view.seen :]
    sizes = list(map(_tokens, new))
    replies = [at for at, each in enumerate(new) if each.message["role"] == "assistant"]
    if len(replies) > 1 and view.rewrites:  # the host sent its own history meanwhile
        view.thoughtless = len(messages)
    elif history.reported and replies and (view.seen or not view.overhead):  # afresh, it counted another view
        overhead = history.reported - view.tokens - sum(sizes[: replies[-1]])
        view.overhead = max(view.least_overhead, min(overhead, int(ceiling * _MOST_OVERHEAD)))
        view.least_overhead = view.least_overhead or view.overhead
    for each, size in zip(new, sizes, strict=True):
        calls = any(block["type"].startswith("tool") for block in blocks_in(each.message))
        view.zones["tools" if calls else "history"] += size
        view.layers["active"] += size
        view.everything += size
    phase = stores.tasks.read(agent_key).phase
    oversize = max(sizes, default=0) > _NEAR * settings.message_share * ceiling
    attached = any(_has_attachment(each.message["content"]) for each in new)  # the window knows the limits on those
    if oversize or attached or view.phase not in ("", phase) or _may_slide(view, settings, ceiling):
        from ctxls.attach.history_slides import Slides

        Slides(stores, agent_key, shelf, window).weigh(view, messages)
    elif new:
        view.surplus += max(0, view.total - view.floor)
    view.seen, view.proof, view.phase = len(messages), proof_of(new, view.proof), phase
    view.saved += (view.everything - view.tokens) * (view.rewrites and bool(new))
    shelf.put(view)
    if new:
        turn = 1 + sum(each.message["role"] == "assistant" for each in messages)
        stores.timeline.record(
            agent_key, REQUEST, f"turn {turn}", view.total, window=window, ceiling=ceiling, **view.usage()
        )
    return view.of(messages)


def _afresh(stores: Stores, agent_key: AgentKey, old: HistoryView, length: int) -> HistoryView:
    from ctxls.activity.holdings import Holdings

    Holdings(stores.sessions).lose(agent_key)
    view = HistoryView()
    view.overhead = view.least_overhead = old.least_overhead
    view.thoughtless = length * old.rewrites
    return view


def _may_slide(view: HistoryView, settings: "Settings", ceiling: int) -> bool:
    """Loading the window costs more than all the rest, so an early slide is weighed only now and then."""
    share, grown = view.total / ceiling, (view.total - view.weighed) / ceiling
    early = settings.early_slides and share > settings.low_watermark and grown >= settings.least_freed / 2
    return early or share >= settings.high_watermark


def _tokens(offered: Offered) -> int:
    return _FRAME + _tokens_in(offered.message["content"])


def _tokens_in(content: object) -> int:
    if not isinstance(content, list):
        return estimate(str(content or ""))
    total = 0
    for block in content:
        held = next((block[name] for name in ("text", "thinking", "content", "input") if name in block), None)
        signed = encrypted_tokens(str(block.get("signature") or block.get("data") or ""))
        total += _ATTACHMENT if "source" in block else _FRAME + max(signed, _tokens_in(held))
    return total


def _has_attachment(content: object) -> bool:
    blocks = content if isinstance(content, list) else []
    return any("source" in block or _has_attachment(block.get("content")) for block in blocks)
