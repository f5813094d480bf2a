"""The options that all commands share, and the workspace and conversation that they name."""

import json
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import click
from click.shell_completion import CompletionItem

from ctxls.base.agent_key import DRAFT, AgentKey

if TYPE_CHECKING:
    from ctxls.workspace import Workspace

Command = TypeVar("Command", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def complete_as(kind: Literal["file", "dir"]) -> Callable[[click.Context, click.Parameter, str], list[CompletionItem]]:
    """Return a completer that lets the shell offer files or folders."""
    return lambda context, parameter, typed: [CompletionItem(typed, type=kind)]


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta[str(option.name)] = value


def shared_options(command: Command) -> Command:
    """Add `--root` and `--conversation`, which may stand before or after any command's name."""
    option = partial(click.option, expose_value=False, callback=_remember)
    conversation = option(
        "--conversation", metavar="[HOST:]ID[/AGENT]", help="The conversation. Default: the workspace's draft."
    )
    root = option(
        "--root",
        metavar="FOLDER",
        help="The workspace. Default: PROJECT_ROOT, the git top level, or the current folder.",
        shell_complete=complete_as("dir"),
    )
    return root(conversation(command))


def given_root() -> str | None:
    return click.get_current_context().meta.get("root")


def open_workspace(*, short_lived: bool = True) -> "Workspace":
    from ctxls.base.git_root import find_root
    from ctxls.base.tokens.counter import Vocabulary
    from ctxls.workspace import Workspace

    return click.get_current_context().with_resource(
        closing(Workspace(find_root(given_root()), Vocabulary(short_lived=short_lived)))
    )


def agent_key() -> AgentKey:
    written = click.get_current_context().meta.get("conversation")
    return DRAFT if written is None else AgentKey.parse(written)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))
