"""Sends a pack with an attached agent's next prompt."""

from collections.abc import Sequence

from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.code.service.pack_cache import Pack
from ctxls.hosts import host_named
from ctxls.workspace import Workspace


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
