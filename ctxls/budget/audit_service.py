"""Weighing what every request of a conversation pays for."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ctxls.activity.activity_log import within
from ctxls.activity.sessions import Session
from ctxls.budget.audit import audit
from ctxls.budget.tally import Tally
from ctxls.code.files.text import Unreadable, read
from ctxls.hosts import module_of, names_with
from ctxls.hosts.setup_changes import SCOPES, setup_target
from ctxls.workspace import Workspace


def _instructions(workspace: Workspace, host: str) -> dict[str, str]:
    """A repository's file is read only if it lies inside the workspace; the user's own may lead anywhere."""
    texts: dict[Path, tuple[str, str]] = {}
    for scope in SCOPES:
        for file in module_of(host, "setup").instruction_files(setup_target(workspace.root, scope)):
            real = file.resolve()
            with suppress(Unreadable):
                folder = workspace.root if scope == "project" else real.parent
                text = read(folder, within(folder, str(real)), workspace.settings())
                texts.setdefault(real, (within(workspace.root, str(file)), text.content))
    return dict(texts.values())


def audited(workspace: Workspace, session: Session | None) -> dict[str, Any]:
    """With no conversation, the instruction files of every host. A transcript from elsewhere has only its own."""
    hosts = [
        each for each in names_with("setup") if session is None or (session.seen and each == session.agent_key.host)
    ]
    counter = workspace.vocabulary.counter()
    with workspace.follower.turn:
        tally = workspace.follower.tally(session) if session else Tally()
        figures = audit([_instructions(workspace, each) for each in hosts], tally, counter.count, workspace.root)
    named = str(session.agent_key) if session and session.agent_key.conversation else None
    return {"conversation": named, "source": counter.source} | figures
