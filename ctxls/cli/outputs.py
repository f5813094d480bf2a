"""`ctxls trim` and `ctxls run` trim a command's output, and `ctxls ref` reads the stored original."""

import logging
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

import click

from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.base.secrets import is_secret, program_of
from ctxls.cli.options import agent_key, open_workspace
from ctxls.hosts import host_of_shell
from ctxls.outputs.captured_command import CannotRun, CapturedCommand
from ctxls.outputs.limits import NO_CAP, Cap, cap_for_host
from ctxls.outputs.stream_trimming import pass_through, trim_stream

_limit_option = click.option(
    "--max-characters",
    "max_characters",
    type=click.IntRange(min=200),
    metavar="N",
    help="The limit. Default: 5,000 for a log, 30,000 for data.",
)


@contextmanager
def _ignoring_errors() -> Iterator[None]:
    """The output is already delivered, so nothing that goes wrong with the timeline may change the result."""
    sys.stdout.flush()
    try:
        yield
    except Exception:
        logging.getLogger(__name__).debug("Not recorded.", exc_info=True)


def _cap(max_characters: int | None, exit_status: int | None) -> Cap:
    """An agent's host would cut a longer result again, without regard to what matters in it."""
    host = host_of_shell()
    cap = cap_for_host(host.command_bytes(failed=bool(exit_status)), host.inline_lines) if host else NO_CAP
    return cap._replace(characters=max_characters)


def _make_printer(max_characters: int | None) -> Callable[[Iterator[bytes], str, Callable[[], int | None]], object]:
    """Return the function that trims and prints. A mistake in the settings shows here, before any command has run."""
    if is_paused():
        return lambda blocks, command, status: pass_through(b"", blocks, sys.stdout.buffer)
    workspace, who = open_workspace(), agent_key()
    store, settings = workspace.outputs.of(who), workspace.settings()

    def print_trimmed(blocks: Iterator[bytes], command: str, status: Callable[[], int | None]) -> None:
        out, cap = sys.stdout.buffer, partial(_cap, max_characters)
        trimmed, size = trim_stream(blocks, out, store, settings, command=command, exit_status=status, cap_for=cap)
        if trimmed and trimmed.ref:
            with _ignoring_errors():
                if not trimmed.cut:
                    click.echo(f"[Whole. Stored as {trimmed.ref}]", err=True)
                program = program_of(command) or "stdin"
                workspace.accounting.record_trim(f"{program} ({trimmed.kind})", size, trimmed.text, trimmed.ref, who)
                workspace.upkeep.prune_if_due()

    return print_trimmed


@click.command(short_help="Trim standard input, and store the original.")
@click.option("--command", default="", metavar="TEXT", help="What printed it, to tell logs, data and secrets.")
@click.option("--exit-status", type=int, metavar="N", help="Its exit status, to be shown unless it is 0.")
@_limit_option
def trim(command: str, exit_status: int | None, max_characters: int | None) -> None:
    """Trim a log on standard input to its failures and summary, and store the original. Data is cut only if very long.

    For example: pytest 2>&1 | ctxls trim
    """
    if sys.stdin is None or sys.stdin.isatty():
        raise CtxlsError("trim reads standard input. Use: COMMAND 2>&1 | ctxls trim, or: ctxls run -- COMMAND")
    if is_secret(redirected := os.path.realpath("/dev/stdin")):
        command = redirected
    _make_printer(max_characters)(
        iter(partial(os.read, sys.stdin.fileno(), 1 << 20), b""), command, lambda: exit_status
    )
    sys.stdout.flush()  # click ends quietly on a closed pipe, as the flush at exit does not


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
@_limit_option
def run(command: tuple[str, ...], max_characters: int | None) -> None:
    """Run COMMAND, print its output trimmed, and exit as it did.

    For example: ctxls run -- pytest -x. No shell is involved, and standard error joins standard output.
    """
    print_trimmed = _make_printer(max_characters)
    try:
        process = CapturedCommand(command)
    except CannotRun as error:
        click.echo(f"ctxls: {error}", err=True)
        sys.exit(error.status)
    with closing(process):
        try:
            print_trimmed(process.blocks(), shlex.join(command), process.status)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has seen enough, and the status is still the command's
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(process.status())


@click.command()
@click.argument("reference", metavar="REF")
@click.option("--offset", type=int, metavar="LINE", help="The first line, counted from 1.")
@click.option("--limit", type=int, metavar="N", help="The most lines. Default: 200.")
@click.option("--grep", "pattern", metavar="PATTERN", help="Only lines that match this regular expression, numbered.")
@click.option("--all", "whole", is_flag=True, help="All of it, byte for byte but for masked secrets.")
def ref(reference: str, offset: int | None, limit: int | None, pattern: str | None, whole: bool) -> None:
    """Print a page of the original that was stored as REF."""
    workspace, who = open_workspace(), agent_key()
    if whole:
        if (offset, limit, pattern) != (None, None, None):
            raise CtxlsError("--all prints everything. Leave it out to use --offset, --limit or --grep.")
        with workspace.outputs.open(reference) as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
            size = file.tell()
    else:
        lines = workspace.settings().page_lines if limit is None else limit
        page = workspace.outputs.page(reference, 1 if offset is None else offset, lines, pattern)
        click.echo(page, nl=not page.endswith("\n"), color=True)
        size = len(page)
    with _ignoring_errors():
        workspace.accounting.record_fetch(reference, size, who)
