"""`ctxls task` shows and edits the task state."""

from functools import partial

import click

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.cli.options import CONVERSATION_OPTION, ROOT_OPTION, agent_key, json_option, open_workspace, print_json
from ctxls.task import task_text
from ctxls.task.edits import ACTIONS, END
from ctxls.task.state import TaskState
from ctxls.workspace import Workspace


def _print(state: TaskState, as_json: bool) -> None:
    if as_json:
        print_json(state.as_json())
    else:
        click.echo(task_text.numbered_text(state))


def _chosen_agent(workspace: Workspace, quietly: bool) -> AgentKey:
    who = workspace.conversations.resolve(agent_key())
    if who == DRAFT and not quietly and (live := next(iter(workspace.conversations.recent_sessions()), None)):
        hint = f"For the one at work, add --conversation {live.agent_key.main}"
        click.echo(f"This is the draft, which the next new conversation takes over. {hint}", err=True)
    return who


@click.group(invoke_without_command=True)
def task() -> None:
    """Show or edit the task: goal, steps and constraints.

    Name a step or a constraint by its text, or by its number in `ctxls task show`.
    """
    if (context := click.get_current_context()).invoked_subcommand is None:
        context.invoke(show, as_json=False)


@task.command()
@json_option
def show(as_json: bool) -> None:
    """Print the task state."""
    workspace = open_workspace()
    _print(workspace.tasks.read(_chosen_agent(workspace, as_json)), as_json)


def _edit(action: str, as_json: bool, text: str | None = None, detail: str | None = None) -> None:
    workspace = open_workspace()
    state = workspace.task_editor.edit(action, text or "", detail or "", "cli", _chosen_agent(workspace, as_json))
    _print(state, as_json)
    if advice := workspace.task_editor.advice_on(state):
        click.echo(advice, err=True)


def _add_edit_command(action: str, arguments: tuple[str, ...], text: str) -> None:
    params: list[click.Parameter] = [
        click.Argument([name], metavar=shown, required=not shown.startswith("["))
        for name, shown in zip(("text", "detail"), arguments, strict=False)
    ]
    command = json_option(click.Command(action, help=text, callback=partial(_edit, action), params=params))
    command.params += [CONVERSATION_OPTION, ROOT_OPTION]
    task.add_command(command)


for name, each in ACTIONS.items():
    _add_edit_command(name, each.arguments, each.help)
_add_edit_command(END, (), "End the task and its constraints.")
