"""Queues a pack that the user sends from the editor, to go with an attached agent's next prompt."""

from collections.abc import Sequence

from ctxls.activity.repeated_answers import Answer
from ctxls.activity.sessions import QueuedPack, Sessions
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.code.packs.pack import Pack
from ctxls.hosts import host_named


def queue_pack(sessions: Sessions, agent_key: AgentKey, pack: Pack, scopes: Sequence[str]) -> bool:
    """Return whether it will go in the prompt itself. A longer one goes as a reference that the agent must read."""
    if agent_key.agent or sessions.find(agent_key) is None:
        raise CtxlsError(f"{str(agent_key) or 'The draft'} is not an attached agent that takes prompts.")
    if is_paused():
        raise CtxlsError("ctxls is paused, so nothing reaches the agent. Resume it first.")
    queued = sessions.queued_packs(agent_key)
    # A newer pack of the same code replaces the one that waits. Other code may have the same name.
    taken = {each.answer.label for each in queued if each.scopes != list(scopes)}
    label, number = pack.label, 1
    while label in taken:
        number += 1
        label = f"{pack.label} ({number})"
    sessions.queue_pack(agent_key, QueuedPack(Answer(label, pack.sections, pack.paths), list(scopes)))
    free_bytes = host_named(agent_key.host).context_bytes
    for size in (_size(each.answer.text) for each in queued if each.answer.label != label):
        if size <= free_bytes:
            free_bytes -= size
    return _size(pack.text) <= free_bytes


def _size(text: str) -> int:
    """Return the text's bytes, with the blank line that parts it from the next."""
    return len(text.encode()) + 2
