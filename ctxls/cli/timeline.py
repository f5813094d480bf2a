"""Defines the commands that look back at a conversation: `ctxls timeline` and `ctxls audit`."""

import time
from pathlib import Path

import click

from ctxls.base.agent_key import DRAFT
from ctxls.budget.audit import Audit
from ctxls.budget.timeline import KINDS
from ctxls.budget.timeline_search import TimelineQuery
from ctxls.budget.transcript_tail import session_of_file
from ctxls.cli.options import agent_key, json_option, open_workspace, print_json

_transcript = click.argument("transcript", required=False, type=click.Path(path_type=Path))


@click.command(short_help="Show what happened when in a conversation.")
@_transcript
@click.option("--kind", "kinds", multiple=True, metavar="KIND", help=f"Only these: {', '.join(KINDS)}.")
@click.option("--find", "phrase", metavar="PHRASE", help="When this phrase entered and left the window.")
@click.option("--file", metavar="PATH", help="When this file's text entered and left the window.")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="The latest so many.")
@json_option
def timeline(
    transcript: Path | None, kinds: tuple[str, ...], phrase: str | None, file: str | None, limit: int, as_json: bool
) -> None:
    """Show requests, trims, injections, slides and compactions: of all conversations, of one, or of a TRANSCRIPT."""
    if phrase is not None and file is not None:
        raise click.UsageError("Give --find or --file, not both.")
    workspace = open_workspace()
    who = workspace.conversations.resolve(agent_key())
    query = TimelineQuery(None if who == DRAFT else who, kinds, phrase, file, limit)
    found = workspace.timeline_search.events(query, session_of_file(transcript, who) if transcript else None)
    workspace.follower.save()
    if as_json:
        print_json([{"conversation": str(whose)} | each._asdict() for whose, each in found])
        return
    several = len({whose for whose, _ in found}) > 1
    for whose, each in found:
        when = time.strftime("%m-%d %H:%M:%S", time.localtime(each.time)) if each.time else " " * 14
        tokens = f"{each.tokens:,}" if each.tokens else ""
        name = f"{str(whose) or '(draft)'} " if several else ""
        click.echo(f"{when} {name}{each.kind:<10} {tokens:>7}  {each.label}")
    if not found:
        nothing = "It was not found in any window." if phrase or file else "Nothing was recorded."
        click.echo("There is no such event." if kinds else nothing, err=True)


@click.command(short_help="Weigh what every request pays for, and suggest cuts.")
@_transcript
@json_option
def audit(transcript: Path | None, as_json: bool) -> None:
    """Weigh what every request pays for, in the latest conversation or a TRANSCRIPT, and suggest cuts.

    It changes nothing.
    """
    workspace = open_workspace()
    who = workspace.conversations.resolve(agent_key())
    session = session_of_file(transcript, who) if transcript else workspace.sessions.find(who)
    if session is None and who == DRAFT:
        session = next((each for each in workspace.sessions.since(0) if not each.agent_key.agent), None)
    elif session is None:
        raise click.UsageError(f"No attached conversation is {who}. `ctxls budget --list` lists them.")
    found = workspace.auditor.audit(session)
    if as_json:
        print_json(found)
    else:
        _print_audit(found)


def _print_audit(found: Audit) -> None:
    sizes = [
        (found.systemPrompt, "The system prompt"),
        (found.undivided, "The host's prompt and tools, which its transcript does not divide (estimated)"),
        *((file.tokens, file.path) for file in found.instructions),
        *(
            (server.tokens, f"Tools of {server.name}: {server.tools}, of which {len(server.unused)} never called")
            for server in found.servers
        ),
        *((each.tokens, f"Added context: {each.name}") for each in found.added),
    ]
    rows = [(tokens, label) for tokens, label in sizes if tokens]
    whose = f" of {found.conversation}" if found.conversation else ""
    lines = [f"Tokens in every request{whose} ({found.source}):"]
    lines += [f"{tokens:>8,}  {label}" for tokens, label in rows] or ["  Nothing is known of any."]
    if rows and found.latest:
        total = sum(tokens for tokens, _ in rows)
        lines.append(
            f"{total:>8,}  In all: {min(1, total / found.latest):.0%} of the latest request, of {found.latest:,}"
        )
    if not found.servers:
        lines.append("Tool definitions: unknown, as no transcript records them.")
    lines.append("What a cut would save in each request:" if found.suggestions else "No cut is worth suggesting.")
    lines += [f"{format(tokens, ',') if tokens else 'unknown':>8}  {advice}" for tokens, advice in found.suggestions]
    click.echo("\n".join(lines))
