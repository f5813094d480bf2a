"""The command line. Results go to stdout; progress and errors go to stderr."""

import io
import logging
import os
import sys
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from ctxls import __version__
from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_secrets
from ctxls.cli.options import CONVERSATION_OPTION, ROOT_OPTION, add_shared_options

# A command is the function of that name in that module of this package.
_COMMANDS_BY_MODULE = {
    "budget": ["budget"],
    "code": ["context", "index", "callers", "search"],
    "notes": ["notes"],
    "outputs": ["trim", "run", "ref"],
    "replay": ["replay"],
    "servers": ["lsp", "mcp", "hook"],
    "setup": ["setup", "pause", "resume", "doctor"],
    "state": ["state"],
    "task": ["task"],
    "timeline": ["timeline", "audit"],
}


class _LazyCommands(UserDict[str, Any]):
    """Holds each command's module name, and imports it on a look-up, so that a command does not load the others."""

    def __getitem__(self, name: str) -> click.Command:
        command: click.Command = getattr(import_module(f"ctxls.cli.{self.data[name]}"), name)
        return command if name == "hook" else add_shared_options(command)  # a hook's event names its workspace


class _MaskingGroup(click.Group):
    """Masks secrets in usage errors, since one quotes the wrong argument and that may be a token."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            message = error.format_message()
            if (masked := mask_secrets(message)) == message:
                raise
            raise click.UsageError(masked, error.ctx) from None


@click.group(
    cls=_MaskingGroup,
    commands=_LazyCommands({name: module for module, names in _COMMANDS_BY_MODULE.items() for name in names}),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="ctxls")
def ctxls() -> None:
    """Scoped code context, task state and a token budget for AI coding agents.

    \b
    ctxls context brief        the project at a glance
    ctxls context scoped NAME  a function with its callers, callees and tests
    ctxls setup claude         attach an agent; `ctxls setup` lists the hosts
    ctxls doctor               find out why something does not work
    """


ctxls.params += [ROOT_OPTION, CONVERSATION_OPTION]


def run() -> None:
    logging.basicConfig(format="ctxls: %(message)s")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        ctxls(prog_name="ctxls", color=False if os.environ.get("NO_COLOR") else None)
    except CtxlsError as error:
        sys.exit(f"ctxls: {mask_secrets(str(error))}")
    except OSError as error:
        if os.environ.get("CTXLS_DEBUG"):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # if it is stdout that failed, the flush at exit would fail too
        cause = f"{error.strerror or error}" + (f": {error.filename}" if error.filename else "")
        sys.exit(f"ctxls: {mask_secrets(cause)}.")
