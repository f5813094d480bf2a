"""`ctxls notes` lists, adds, recalls, pins and removes the project's long-term notes."""

import click

from ctxls.cli.options import json_option, open_workspace, print_json
from ctxls.task.note_service import CheckedNote


def _print(found: list[CheckedNote], as_json: bool) -> None:
    if as_json:
        print_json([each.as_json() for each in found])
    else:
        lines = (f"{each.note.id}. {'[pinned] ' if each.note.pinned else ''}{each}" for each in found)
        click.echo("\n".join(lines) or "No notes.", err=not found)


@click.group(invoke_without_command=True)
@json_option
def notes(as_json: bool) -> None:
    """List, add and pin the project's long-term notes."""
    if (context := click.get_current_context()).invoked_subcommand is None:
        context.invoke(show, as_json=as_json)


@notes.command("list")
@json_option
def show(as_json: bool) -> None:
    """List them all."""
    _print(open_workspace().note_service.all(), as_json)


@notes.command()
@click.argument("text")
@click.option("--about", default="", metavar="SCOPE|REF", help="The code or stored output that it rests on.")
def add(text: str, about: str) -> None:
    """Record a conclusion. It is marked stale when the code that it is about changes."""
    click.echo(f"Added note {open_workspace().note_service.add(text, about, 'cli')}.")


@notes.command()
@click.argument("subject")
@json_option
def recall(subject: str, as_json: bool) -> None:
    """Show the few that bear on SUBJECT, each with its score."""
    _print(open_workspace().note_service.recall(subject), as_json)


@notes.command(short_help="Make a note a project fact.")
@click.argument("number", type=int)
@click.option("--undo", is_flag=True, help="Make it an ordinary note again.")
def pin(number: int, undo: bool) -> None:
    """Make a note a project fact, which ChatMemory and brief packs always carry."""
    open_workspace().notes.pin(number, not undo)


@notes.command()
@click.argument("number", type=int)
def remove(number: int) -> None:
    """Delete a note."""
    open_workspace().notes.remove(number)
