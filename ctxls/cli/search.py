"""Defines the `search` command."""

import sys

import click

from ctxls.cli.options import agent_key, json_option, open_workspace, print_json, shared_options
from ctxls.cli.progress import indexing_progress

_JSON_FIELDS = ("path", "line", "symbol", "score")


def _read_stdin() -> str:
    """Decode UTF-16 too, which is what PowerShell writes."""
    data = sys.stdin.buffer.read() if sys.stdin else b""
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", errors="replace")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, metavar="N", help="The most hits to list. Default: 10.")
@json_option
@shared_options
def search(query: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """Find the code that QUERY is about, best first.

    QUERY is a name, a phrase, a traceback or a whole bug report. With `-` it is read from stdin. Put `--` before one
    that starts with a dash.
    """
    from ctxls.code.packs.search_results import NO_HITS, format_hit
    from ctxls.code.service import search as searching

    workspace, agent = open_workspace(), agent_key()
    text = _read_stdin() if query == ("-",) else " ".join(query)
    with indexing_progress(workspace):
        found = searching.search(workspace.code, text, searching.DEFAULT_LIMIT if limit is None else limit)
    for notice in found.notices:
        click.echo(notice, err=True)
    if as_json:
        print_json([{name: getattr(hit, name) for name in _JSON_FIELDS} for hit in found.hits])
    elif not found.hits:
        click.echo(NO_HITS, err=True)
    else:
        listing = "\n".join(map(format_hit, found.hits))
        click.echo(listing)
        if not sys.stdout.isatty():  # a program is reading
            workspace.accounting.record_search(found.query, listing, "cli", agent)
