"""Defines the commands about the code: `context`, `index`, `callers` and `search`.

The code packages are slow to load, so each command imports them when it runs, and `--help` stays quick.
"""

import os
import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctxls.cli.options import agent_key, complete_as, json_option, open_workspace, print_json
from ctxls.cli.progress import indexing_progress

if TYPE_CHECKING:
    from ctxls.code.packs.sections.use_list import UseList

_HIT_FIELDS = ("path", "line", "symbol", "score")


class _ContextCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Keep the scope `-> B` from being read as an option."""
        return super().parse_args(ctx, [f" {each}" if each.startswith("->") else each for each in args])


def _resolve_from_cwd(root: Path, scope: str) -> str:
    """Make a path absolute if it is relative to the current subfolder, as one that the shell completed is."""
    if "," not in scope.partition(":")[0] or not os.path.exists(scope.partition(":")[0]):
        return ",".join(_resolve_one_from_cwd(root, each) for each in scope.split(","))
    return _resolve_one_from_cwd(root, scope)


def _resolve_one_from_cwd(root: Path, written: str) -> str:
    here, scope = Path(os.path.realpath(".")), written.strip()
    path = scope if os.path.exists(scope) else scope.partition(":")[0]
    inside = here != root and here.is_relative_to(root)
    explicit = path in (".", "..") or path.startswith(("./", "../"))
    if inside and path and os.path.exists(path) and (explicit or not os.path.exists(root / path)):
        return os.path.join(here, scope)
    return written


@click.command(cls=_ContextCommand)
@click.argument("mode", type=click.Choice(["brief", "scoped", "full"]))
@click.argument("scope", default="", shell_complete=complete_as("file"))
@click.option("--question", default="", metavar="TEXT", help="Give the code that answers it. SCOPE narrows the search.")
@click.option("--max-tokens", type=int, metavar="N", help="The hard cap. Default: 1,500, 8,000 or 15,000, by mode.")
@click.option("--refresh", is_flag=True, help="Bypass the cache, as the agent's tool can. A command always does.")
def context(mode: str, scope: str, question: str, max_tokens: int | None, refresh: bool) -> None:
    """Print a pack, as an agent would get it.

    \b
    brief   the project, its central symbols, the files being worked on, the task
    scoped  SCOPE's source, callers, callees, tests and recent changes
    full    the structure and key code of a folder

    SCOPE is a name, Class.method, a dotted module path, a file, a folder, path:line, path:start-end or
    file.md#heading; or @changes for what is uncommitted, @changes:main for a branch's work, a hash or HEAD~2 for a
    commit, A..B for several; or @uses:NAME for every line that uses or holds a name.

    "A, B, C" gives several scopes under one cap. "A -> B" gives the shortest call paths, and "A ->" or "-> B"
    the calls a few levels down or up.
    """
    workspace, agent = open_workspace(), agent_key()
    scope = _resolve_from_cwd(workspace.root, scope)
    with indexing_progress(workspace):
        pack = workspace.packs.pack(mode, scope, max_tokens, question=question, agent_key=agent, refresh=refresh)
    click.echo(pack.text, color=True)  # or click would strip escape codes from the source
    if sys.stdout.isatty():
        click.echo(f"\n{pack.tokens:,} tokens ({pack.source}), of at most {pack.cap:,}", err=True)
    else:  # a program is reading
        workspace.accounting.record_pack(pack, "cli", agent)


@click.command()
@click.option("--rebuild", is_flag=True, help="Discard the index first.")
@json_option
def index(rebuild: bool, as_json: bool) -> None:
    """Build or update the index. Other commands do so when they need it."""
    workspace, started = open_workspace(), time.monotonic()
    with indexing_progress(workspace):
        workspace.code.freshness.update(rebuild=rebuild)
    files, definitions = workspace.code.answer(
        lambda snapshot: (snapshot.graph.index.files(), snapshot.graph.index.definition_count()), wait=False
    )
    skipped = Counter(file.skipped for file in files if file.skipped)
    read, seconds = len(files) - skipped.total(), time.monotonic() - started
    if as_json:
        print_json({"files": read, "definitions": definitions, "skipped": skipped, "seconds": round(seconds, 2)})
        return
    click.echo(f"{workspace.root}: {read:,} files and {definitions:,} definitions, in {seconds:.1f} s.")
    for reason, count in skipped.most_common():
        click.echo(f"Skipped {count:,}: {reason}.")


@click.command(short_help="List the calls of a function, method or class.")
@click.argument("scope", shell_complete=complete_as("file"))
@click.option(
    "--all",
    "every_use",
    is_flag=True,
    help="Also imports, annotations, subclasses, uses of members and every other line that holds the name.",
)
@json_option
def callers(scope: str, every_use: bool, as_json: bool) -> None:
    """List every call of SCOPE, and every place that passes it as a value.

    A call that is only a match by name is marked `possible`. Other lines that hold the name as a whole word are
    counted, and the first few follow. Before a rename, list them with --all.
    """
    from ctxls.code.service.callers import find_uses

    workspace = open_workspace()
    with indexing_progress(workspace):
        uses, notices = find_uses(workspace.code, _resolve_from_cwd(workspace.root, scope), every_use=every_use)
    if as_json:
        others = [call for call, _ in uses.shown_others] if every_use else []
        print_json([*uses.calls, *others])
    elif uses.calls:
        marks = {"resolved": "", "possible": " (possible)"}
        click.echo("\n".join(f"{each.path}:{each.line} {each.caller}{marks[each.certainty]}" for each in uses.calls))
    elif uses.others.total or uses.others.unsearched:
        click.echo("The call graph has no use of it.", err=True)
    else:
        click.echo("No callers found.", err=True)
    if uses.others.total and not as_json:
        _print_others(uses, as_results=every_use)
    elif uses.others.total and not every_use:
        click.echo(f"{_count_others(uses)}. Add --all to list them.", err=True)
    for notice in notices:
        click.echo(notice, err=True)


def _count_others(uses: "UseList") -> str:
    from ctxls.code.packs.sections.other_occurrences import format_totals

    return f"Other occurrences of `{uses.others.name}`: {format_totals(uses.others)}"


def _print_others(uses: "UseList", as_results: bool) -> None:
    """Standard output holds only the places that were asked for, one to a line."""
    from ctxls.code.files.file_text import printable_path

    click.echo(_count_others(uses), err=True)
    lines = (
        f"{printable_path(call.path)}:{call.line} {call.caller} (other)  {code}" for call, code in uses.shown_others
    )
    if uses.shown_others:
        click.echo("\n".join(map(str.rstrip, lines)), err=not as_results)
    if left_out := uses.others.total - len(uses.shown_others):
        click.echo(f"({left_out:,} more: add --all.)", err=True)


def _read_stdin() -> str:
    """Decode UTF-16 too, which is what PowerShell writes."""
    data = sys.stdin.buffer.read() if sys.stdin else b""
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", errors="replace")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, metavar="N", help="The most hits to list. Default: 10.")
@json_option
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
        print_json([{name: getattr(hit, name) for name in _HIT_FIELDS} for hit in found.hits])
    elif not found.hits:
        click.echo(NO_HITS, err=True)
    else:
        listing = "\n".join(map(format_hit, found.hits))
        click.echo(listing)
        if not sys.stdout.isatty():  # a program is reading
            workspace.accounting.record_search(found.query, listing, "cli", agent)
