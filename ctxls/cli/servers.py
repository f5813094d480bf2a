"""The commands that start the LSP server, the MCP server and a hook.

Their libraries are slow to load, so each is imported when it runs.
"""

import logging
import sys

import click

from ctxls.base.errors import CtxlsError
from ctxls.cli.exit_with_parent import exit_with_parent, exit_with_process
from ctxls.cli.options import agent_key, open_workspace, root_argument
from ctxls.setup.launcher_script import refresh_launcher

_M_ARENA_MAX = -8


def _share_one_heap() -> None:
    """Save memory: glibc would give each thread a heap that stays as large as it has ever been."""
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # LSP clients pass it by convention
def lsp() -> None:
    """Serve an editor over stdio, with the Language Server Protocol."""
    from ctxls.lsp.server import serve

    _share_one_heap()
    refresh_launcher(create=True)  # the extension's hooks need it
    serve(root_argument(), exit_with_process)


@click.command()
@click.argument("host")
def hook(host: str) -> None:
    """Answer one event of an agent's hooks, given as JSON on stdin. `ctxls setup` registers it."""
    from ctxls.hooks import serve

    serve(host)


@click.command()
def mcp() -> None:
    """Serve an agent over stdio, with the Model Context Protocol."""
    _share_one_heap()
    exit_with_parent()
    workspace = open_workspace(short_lived=False)
    try:
        workspace.watch()
    except CtxlsError as error:  # a host shows no more than "failed" for a server that exits. Each call says why
        logging.getLogger(__name__).warning("%s", error)
    from ctxls.mcp.server import serve

    refresh_launcher()
    serve(workspace, agent_key())
