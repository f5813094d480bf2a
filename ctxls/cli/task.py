"""`ctxls task`: showing and editing the task state."""

from functools import partial

import click

from ctxls.cli.options import json_option, open_workspace, print_json, shared_options, speaker
from ctxls.tasks import wording
from ctxls.tasks.edits import ACTIONS, END
from ctxls.tasks.state import TaskState


def _print(state: TaskState, as_json: bool) -> None:
    if as_json:
        print_json(state.as_json())
    else:
        click.echo(wording.numbered(state))


@click.group(invoke_without_command=True)
@shared_options
def task() -> None:
    """Show or edit the task: goal, steps and constraints.

    Name a step or a constraint by its text, or by its number in `ctxls task show`.
    """
    if click.get_current_context().invoked_subcommand is None:
        _print(open_workspace().task(speaker()), False)


@task.command()
@json_option
@shared_options
def show(as_json: bool) -> None:
    """Print the task state."""
    _print(open_workspace().task(speaker()), as_json)


def _edit(action: str, as_json: bool, text: str | None = None, detail: str | None = None) -> None:
    workspace = open_workspace()
    state = workspace.edit_task(action, text or "", detail or "", "cli", speaker())
    _print(state, as_json)
    if advice := workspace.advice_on(state):
        click.echo(advice, err=True)


def _add(action: str, arguments: tuple[str, ...], text: str) -> None:
    command = click.Command(
        action,
        help=text,
        callback=partial(_edit, action),
        params=[
            click.Argument([name], metavar=shown, required=not shown.startswith("["))
            for name, shown in zip(("text", "detail"), arguments, strict=False)
        ],
    )
    task.add_command(shared_options(json_option(command)))


for name, each in ACTIONS.items():
    _add(name, each.arguments, each.help)
_add(END, (), "End the task and its constraints.")
