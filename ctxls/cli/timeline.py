"""Commands that look back at a conversation: `timeline` and `audit`."""

import time
from pathlib import Path
from typing import Any

import click

from ctxls.base.agent_key import DRAFT
from ctxls.budget.timeline import KINDS
from ctxls.cli.options import agent_key, json_option, open_workspace, print_json, shared_options

_transcript = click.argument("transcript", required=False, type=click.Path(path_type=Path))


@click.command(short_help="Show what happened when in a conversation.")
@_transcript
@click.option("--kind", "kinds", multiple=True, metavar="KIND", help=f"Only these: {', '.join(KINDS)}.")
@click.option("--find", "phrase", metavar="PHRASE", help="When this phrase entered and left the window.")
@click.option("--file", metavar="PATH", help="When this file's text entered and left the window.")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="The latest so many.")
@json_option
@shared_options
def timeline(
    transcript: Path | None, kinds: tuple[str, ...], phrase: str | None, file: str | None, limit: int, as_json: bool
) -> None:
    """Show requests, trims, injections, slides and compactions: of all conversations, of one, or of a TRANSCRIPT."""
    from ctxls.budget.conversations import named
    from ctxls.budget.merged_timeline import Question, events
    from ctxls.budget.transcript_tail import session_of_file

    if phrase is not None and file is not None:
        raise click.UsageError("Give --find or --file, not both.")
    workspace = open_workspace()
    who = named(workspace, agent_key())
    question = Question(None if who == DRAFT else who, kinds, phrase, file, limit)
    found = events(workspace, question, session_of_file(transcript, who) if transcript else None)
    workspace.follower.save()
    if as_json:
        print_json([{"conversation": str(whose)} | each._asdict() for whose, each in found])
        return
    several = len({whose for whose, _ in found}) > 1
    for whose, each in found:
        when = time.strftime("%m-%d %H:%M:%S", time.localtime(each.time)) if each.time else " " * 14
        tokens = f"{each.tokens:,}" if each.tokens else ""
        name = f"{str(whose) or '(draft)'} " * several
        click.echo(f"{when} {name}{each.kind:<10} {tokens:>7}  {each.label}")
    if not found:
        nothing = "It was not found in any window." if phrase or file else "Nothing was recorded."
        click.echo("There is no such event." if kinds else nothing, err=True)


@click.command(short_help="Weigh what every request pays for, and suggest cuts.")
@_transcript
@json_option
@shared_options
def audit(transcript: Path | None, as_json: bool) -> None:
    """Weigh what every request pays for, in the latest conversation or a TRANSCRIPT, and suggest cuts.

    It changes nothing.
    """
    from ctxls.budget.audit_service import audited
    from ctxls.budget.conversations import named
    from ctxls.budget.transcript_tail import session_of_file

    workspace = open_workspace()
    who = named(workspace, agent_key())
    session = session_of_file(transcript, who) if transcript else workspace.sessions.find(who)
    if session is None and who == DRAFT:
        session = next((each for each in workspace.sessions.since(0) if not each.agent_key.agent), None)
    elif session is None:
        raise click.UsageError(f"No attached conversation is {who}. `ctxls budget --list` lists them.")
    (print_json if as_json else _print_audit)(audited(workspace, session))


def _print_audit(figures: Any) -> None:
    rows = [(figures["systemPrompt"], "The system prompt")]
    rows.append((figures["undivided"], "The host's prompt and tools, which its transcript does not divide (estimated)"))
    rows += ((each["tokens"], each["path"]) for each in figures["instructions"])
    rows += (
        (each["tokens"], f"Tools of {each['name']}: {each['tools']}, of which {len(each['unused'])} never called")
        for each in figures["servers"]
    )
    rows += ((each["tokens"], f"Added context: {each['name']}") for each in figures["added"])
    rows = [each for each in rows if each[0]]
    whose = f" of {figures['conversation']}" if figures["conversation"] else ""
    lines = [f"Tokens in every request{whose} ({figures['source']}):"]
    lines += [f"{tokens:>8,}  {label}" for tokens, label in rows] or ["  Nothing is known of any."]
    if rows and (latest := figures["latest"]):
        total = sum(tokens for tokens, _ in rows)
        lines.append(f"{total:>8,}  In all: {min(1, total / latest):.0%} of the latest request, of {latest:,}")
    if not figures["servers"]:
        lines.append("Tool definitions: unknown, as no transcript records them.")
    lines.append("What a cut would save in each request:" if figures["suggestions"] else "No cut is worth suggesting.")
    for each in figures["suggestions"]:
        lines.append(f"{format(each['tokens'], ',') if each['tokens'] else 'unknown':>8}  {each['advice']}")
    click.echo("\n".join(lines))
