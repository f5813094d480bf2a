"""Defines `ctxls budget`, which shows what fills a conversation's window."""

import json
import sys
import time
from pathlib import Path

import click

from ctxls.activity.sessions import Session
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.storage import Database, DatabaseBusy
from ctxls.budget.transcript_tail import session_of_file
from ctxls.cli.budget_text import UNKNOWN, report, status_line
from ctxls.cli.exit_with_parent import exit_with_parent
from ctxls.cli.options import agent_key, json_option, open_workspace, print_json
from ctxls.hosts.hooking.common_payloads import window_size
from ctxls.protocol import to_json
from ctxls.protocol.budget_records import Budget
from ctxls.workspace import Workspace

_WATCH_SECONDS = 0.3
_STATUS_LINE_SECONDS = 1.5  # to wait for locked state


@click.command(short_help="Show what fills a conversation's window.")
@click.argument("transcript", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option("--watch", is_flag=True, help="Print it again whenever it changes.")
@click.option("--line", is_flag=True, help="One short line, for a status line.")
@click.option("--list", "listing", is_flag=True, help="List the recent conversations instead.")
@click.option("--reset", is_flag=True, help="Count what ctxls has sent afresh, as for a new chat.")
@json_option
def budget(transcript: Path | None, watch: bool, line: bool, listing: bool, reset: bool, as_json: bool) -> None:
    """Show what fills the window of the latest conversation, or of a host's TRANSCRIPT.

    With - for TRANSCRIPT, the conversation is that of the JSON which a host gives its status line on stdin.
    """
    if listing:
        _list_conversations(as_json)
    elif line and not (watch or reset or as_json):
        Database.lock_timeout = _STATUS_LINE_SECONDS
        try:
            _show(transcript, watch, line, reset, as_json)
        except DatabaseBusy:
            click.echo(UNKNOWN)
    else:
        _show(transcript, watch, line, reset, as_json)


def _show(transcript: Path | None, watch: bool, line: bool, reset: bool, as_json: bool) -> None:
    if watch:
        exit_with_parent()
    workspace = open_workspace(short_lived=not watch)
    who = workspace.conversations.resolve(agent_key())
    if who != DRAFT and not (transcript or workspace.sessions.find(who) or workspace.tasks.knows(who)):
        click.echo(f"Nothing is known of {who} yet. --list names the recent conversations.", err=True)
    if reset:
        workspace.accounting.reset(who)
    session, last = _session_of(workspace, transcript) if transcript else None, None
    while last is None or watch:
        if (now := _budget_of(workspace, who, session)) != last:
            if as_json:
                click.echo(json.dumps(to_json(now), ensure_ascii=False, indent=None if watch else 2))
            else:
                if watch and not line:
                    click.clear()
                click.echo(status_line(now) if line else "\n".join(report(now)))
            last = now
        if watch:
            time.sleep(_WATCH_SECONDS)
    workspace.follower.save()


def _budget_of(workspace: Workspace, who: AgentKey, session: Session | None) -> Budget:
    if session:
        return workspace.budgets.of(session.agent_key) if session.seen else workspace.budgets.of_transcript(session)
    shown = workspace.conversations.active() if who == DRAFT else who
    cursor = workspace.windows.merged().activity.cursor if shown == DRAFT else None
    return workspace.budgets.of(shown, workspace.packs.stage(cursor.scope, wait=False).pack if cursor else None)


def _session_of(workspace: Workspace, transcript: Path) -> Session:
    if str(transcript) != "-":
        return session_of_file(transcript, agent_key())
    try:
        status = json.loads(sys.stdin.buffer.read())
        conversation, file = status["session_id"], Path(status["transcript_path"])
    except (ValueError, KeyError, TypeError):
        raise CtxlsError("Standard input must be a JSON object with session_id and transcript_path.") from None
    for session in workspace.sessions.since(0):
        if session.agent_key.conversation == conversation and not session.agent_key.agent:
            return session
    try:
        session = session_of_file(file, DRAFT)
    except CtxlsError:  # a status line is drawn before the host has written anything
        return Session(DRAFT)
    session.window = window_size(status)
    return session


def _list_conversations(as_json: bool) -> None:
    conversations = open_workspace().conversations.summaries()
    if as_json:
        print_json(conversations)
        return
    for each in conversations:
        when, indent = time.strftime("%H:%M", time.localtime(each.seen)), "  " if each.agent else ""
        click.echo(f"{when} {indent}{each.conversation}  {each.title}")
    if not conversations:
        click.echo("No conversation is recent. `ctxls setup` attaches an agent.", err=True)
