"""The basket: making its pack, and sending a pack with an attached agent's next prompt."""

from collections.abc import Sequence

from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.code.packs.basket import BasketItem, BasketResult, fill
from ctxls.code.packs.packs import Opening
from ctxls.code.packs.phrases import listed
from ctxls.code.service.pack_cache import Pack, material_of
from ctxls.code.service.snapshot import Snapshot
from ctxls.hosts import host_named
from ctxls.task import task_text
from ctxls.workspace import Workspace

__all__ = ["BasketItem", "basket", "post"]

_MOST_NAMED = 3


def basket(
    workspace: Workspace, wishes: Sequence[BasketItem], max_tokens: int | None, agent_key: AgentKey | None
) -> tuple[Pack, list[BasketResult]]:
    """It opens with the task of `agent_key`; None is for an agent that has its task already."""
    counter, cap = workspace.vocabulary.counter(), max_tokens or workspace.settings().basket_tokens
    task = "" if agent_key is None else task_text.least(workspace.tasks.read(agent_key))

    def make(snapshot: Snapshot) -> tuple[Pack, list[BasketResult]]:
        ready = snapshot.state.ready
        material = material_of(workspace.code, snapshot, counter.count, in_editor=agent_key is not None)
        filled = fill(material, wishes, cap, Opening(task, notice="" if ready else snapshot.notice("files")))
        title = listed((each.label for each in filled.items), _MOST_NAMED)
        return Pack(
            "scoped", title, filled.text, filled.tokens, cap, counter.source, (), False, not ready
        ), filled.items

    return workspace.code.answer(make)


def post(workspace: Workspace, agent_key: AgentKey, pack: Pack, scopes: Sequence[str]) -> bool:
    """Whether it will go in the prompt itself. A longer one goes as a reference, which the agent is told to read."""
    if agent_key.agent or workspace.sessions.find(agent_key) is None:
        raise CtxlsError(f"{str(agent_key) or 'The draft'} is not an attached agent that takes prompts.")
    if is_paused():
        raise CtxlsError("ctxls is paused, so nothing reaches the agent. Resume it first.")
    waiting = workspace.sessions.waiting(agent_key)
    # A newer pack of the same code replaces the one that waits. Other code may have the same name.
    taken = {each.label for each in waiting if list(each.scopes) != list(scopes)}
    label, number = pack.label, 1
    while label in taken:
        number += 1
        label = f"{pack.label} ({number})"
    workspace.sessions.post(agent_key, label, pack.text, scopes)
    room = host_named(agent_key.host).context_bytes
    for size in (_size(each.text) for each in waiting if each.label != label):
        room -= size if size <= room else 0
    return _size(pack.text) <= room


def _size(text: str) -> int:
    """With the blank line that parts it from the next."""
    return len(text.encode()) + 2
