"""This package knows how each agent host runs hooks, records conversations and is set up.

A host is one folder, and is found without being listed. Its `__init__` describes it in `HOST`. It has those of these
modules that apply: `hooks` (a `HookAdapter`), `transcript` (a `TranscriptReader`), `setup` and `past_prompts` (see
`with_past_prompts`). The folders `hooking` and `transcripts` are not hosts: they hold what all hosts share.
"""

import os
from functools import cache
from importlib import import_module
from typing import Any, Literal, NamedTuple

Api = Literal["anthropic", "openai"]


class Host(NamedTuple):
    title: str
    clients: tuple[str, ...] = ()  # the prefixes of the names that its MCP client gives, in lower case
    inline_bytes: int | None = None  # a longer tool result is cut, or replaced by a file's path
    context_bytes: int = 10_000  # the most that one hook can add to the model's context
    inline_lines: int | None = None  # a tool result of more lines is cut
    shell_bytes: int | None = None  # replaces `inline_bytes` for a command's output
    failed_shell_bytes: int | None = None  # replaces `shell_bytes` for a command that fails
    shell_variable: str = ""  # an environment variable that it sets for its agent's commands
    api: Api = "anthropic"  # the message format in which its transcripts are replayed

    def command_bytes(self, *, failed: bool) -> int | None:
        """Return the most of a command's output that the host shows its model."""
        return (self.failed_shell_bytes if failed else None) or self.shell_bytes or self.inline_bytes


@cache
def hosts_with(module: str) -> tuple[str, ...]:
    """Return the names of the hosts whose folders have that module."""
    folder = __path__[0]
    names = sorted(os.listdir(folder))
    return tuple(name for name in names if os.path.isfile(os.path.join(folder, name, f"{module}.py")))


def import_host_module(host: str, module: str) -> Any:
    return import_module(f"{__name__}.{host}.{module}")


def host_named(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host


def host_of_client(client_name: str) -> str | None:
    """Return the name of the host whose MCP client gives that name."""
    hosts = (name for name in hosts_with("hooks") if client_name.lower().startswith(host_named(name).clients))
    return next(hosts, None)


def host_of_shell() -> Host | None:
    """Return the host whose agent started this process as a command, if the environment shows it."""
    hosts = map(host_named, hosts_with("hooks"))
    return next((host for host in hosts if host.shell_variable and os.environ.get(host.shell_variable)), None)
