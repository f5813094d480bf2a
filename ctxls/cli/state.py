"""Defines `ctxls state`, which shows, exports, prunes and erases what ctxls holds on disk."""

from pathlib import Path

import click

from ctxls.base.agent_key import DRAFT
from ctxls.base.errors import CtxlsError
from ctxls.base.storage import disk_use, state_folders
from ctxls.cli.options import agent_key, json_option, open_workspace, print_json


@click.group(invoke_without_command=True, short_help="Show, export, prune or erase what ctxls holds.")
@json_option
def state(as_json: bool) -> None:
    """Show the disk use of every workspace; export, prune or erase what ctxls holds."""
    if click.get_current_context().invoked_subcommand is not None:
        return
    uses = disk_use.usage()
    if as_json:
        print_json(uses)
        return
    for each in uses:
        parts = ", ".join(f"{name} {size / 1e6:.1f}" for name, size in each.bytes.items() if size >= 50_000)
        what = f"{each.subject or each.folder}{' (gone)' if each.gone else ''}"
        detail = "notes and project constraints" if each.kind == "projects" else parts
        line = f"{sum(each.bytes.values()) / 1e6:>9.1f} MB  {what}"
        click.echo(f"{line}: {detail}" if detail else line)
        for file in each.set_aside:
            click.echo(f"{'':>14}damaged and set aside: {file}")
    if not uses:
        click.echo("ctxls holds nothing yet.", err=True)


@state.command(short_help="Print the task, prompts and notes as JSON.")
def export() -> None:
    """Print the task, with where each constraint came from, your prompts and the notes, as JSON."""
    workspace = open_workspace()
    key = workspace.conversations.resolve(agent_key())
    prompts = [
        {"turn": each.turn, "kind": each.kind, "time": each.time, "text": each.text, "reply_to": each.reply_to}
        for each in workspace.tasks.prompts(key, undone_too=True)
    ]
    print_json({**workspace.conversations.describe_task(key), "prompts": prompts})


@state.command(short_help="Take over the state of a folder that is gone.")
@click.argument("earlier", type=click.Path(path_type=Path))
def adopt(earlier: Path) -> None:
    """Give this workspace the state that `ctxls state` lists as gone under the path EARLIER.

    A move needs none of this. It is for a new clone, or a plain copy, that replaces the original.
    """
    workspace = open_workspace()
    state_folders.adopt(earlier.expanduser().resolve(), workspace.root, workspace.project_path)
    click.echo(f"{workspace.root} now has the state of {earlier}. What it had before is listed as gone.")


@state.command()
def prune() -> None:
    """Apply keep_days and keep_megabytes now. It is otherwise done once a day."""
    open_workspace().upkeep.prune()


@state.command()
@click.option("--workspace", "whole", is_flag=True, help="All of this workspace's tasks, timeline, outputs and index.")
@click.option("--project", is_flag=True, help="The same, and the notes and constraints that its worktrees share.")
@click.option("--gone", is_flag=True, help="Everything about folders that were deleted or replaced.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def erase(whole: bool, project: bool, gone: bool, yes: bool) -> None:
    """Erase what ctxls holds about the --conversation, or more. It cannot be undone."""
    from ctxls.attach.state_upkeep import erase_folder

    if [agent_key() != DRAFT, whole or project, gone].count(True) != 1:
        raise CtxlsError("Say what to erase: one of --conversation, --workspace, --project and --gone.")

    def confirm(what: str) -> None:
        if not yes:
            click.confirm(f"Erase {what}?", abort=True, err=True)

    if gone:
        for each in (each for each in disk_use.usage() if each.gone):
            confirm(f"all about {each.subject}")
            erase_folder(Path(each.folder))
        return
    workspace = open_workspace()
    if whole or project:
        confirm(f"all about {workspace.root}{', its notes and project constraints too' if project else ''}")
        folders = [workspace.folder, workspace.project_folder] if project else [workspace.folder]
        workspace.close()
        for folder in folders:
            erase_folder(folder)
        return
    key = workspace.conversations.resolve(agent_key()).main
    confirm(f"the task, constraints, timeline and stored output of {key} and its sub-agents")
    if not workspace.upkeep.erase_conversation(key):
        raise CtxlsError(f"Nothing is known of {key} in {workspace.root}. `ctxls budget --list` lists recent ones.")
