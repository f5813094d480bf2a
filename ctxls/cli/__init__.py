"""The command line. Results go to stdout; progress and errors go to stderr."""

import io
import logging
import os
import sys

import click

from ctxls import __version__
from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_secrets
from ctxls.cli import budget, code, notes, outputs, replay, search, servers, setup, state, task, timeline
from ctxls.cli.options import shared_options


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


@click.group(cls=_MaskingGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="ctxls")
@shared_options
def ctxls() -> None:
    """Scoped code context, task state and a token budget for AI coding agents.

    \b
    ctxls context brief        the project at a glance
    ctxls context scoped NAME  a function with its callers, callees and tests
    ctxls setup claude         attach an agent; `ctxls setup` lists the hosts
    ctxls doctor               find out why something does not work
    """


for command in (
    code.context,
    code.index,
    code.callers,
    search.search,
    task.task,
    outputs.trim,
    outputs.run,
    outputs.ref,
    budget.budget,
    notes.notes,
    state.state,
    replay.replay,
    timeline.timeline,
    timeline.audit,
    *setup.COMMANDS,
    servers.lsp,
    servers.mcp,
    servers.hook,
):
    ctxls.add_command(command)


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
