"""The options that all commands share, and the workspace and conversation that they name."""

import json
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Literal

import click
from click.shell_completion import CompletionItem

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.git_root import find_root
from ctxls.base.tokens.counter import Vocabulary
from ctxls.protocol import to_json
from ctxls.workspace import Workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def complete_as(kind: Literal["file", "dir"]) -> Callable[[click.Context, click.Parameter, str], list[CompletionItem]]:
    """Return a completer that lets the shell offer files or folders."""
    return lambda context, parameter, typed: [CompletionItem(typed, type=kind)]


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta[str(option.name)] = value


_shared_option = partial(click.Option, expose_value=False, callback=_remember)
ROOT_OPTION = _shared_option(
    ["--root"],
    metavar="FOLDER",
    help="The workspace. Default: PROJECT_ROOT, the git top level, or the current folder.",
    shell_complete=complete_as("dir"),
)
CONVERSATION_OPTION = _shared_option(
    ["--conversation"], metavar="[HOST:]ID[/AGENT]", help="The conversation. Default: the workspace's draft."
)


def add_shared_options(command: click.Command) -> click.Command:
    """Give a command and its subcommands `--root` and `--conversation`, so they may stand before or after any name."""
    command.params += [each for each in (ROOT_OPTION, CONVERSATION_OPTION) if each not in command.params]
    for subcommand in getattr(command, "commands", {}).values():
        add_shared_options(subcommand)
    return command


def root_argument() -> str | None:
    return click.get_current_context().meta.get("root")


def open_workspace(*, short_lived: bool = True) -> Workspace:
    workspace = Workspace(find_root(root_argument()), Vocabulary(short_lived=short_lived))
    return click.get_current_context().with_resource(closing(workspace))


def agent_key() -> AgentKey:
    written = click.get_current_context().meta.get("conversation")
    return DRAFT if written is None else AgentKey.parse(written)


def print_json(value: object) -> None:
    click.echo(json.dumps(to_json(value), ensure_ascii=False, indent=2))
