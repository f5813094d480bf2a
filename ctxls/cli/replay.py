"""`ctxls replay` runs a recorded conversation through the window, and prints a score or one turn's request."""

import sys
from pathlib import Path
from typing import Any

import click

from ctxls.base.errors import CtxlsError
from ctxls.cli.options import agent_key, json_option, open_workspace, print_json

_DEFAULT_WINDOW = 48_000
_ZONES = ("system", "requirements", "tools", "history")


@click.command(short_help="Run a recorded conversation through the window.")
@click.argument("transcript", type=click.Path(path_type=Path))
@click.option(
    "--window",
    type=click.IntRange(1),
    metavar="TOKENS",
    help=f"The model's window. Default: the setting, else {_DEFAULT_WINDOW:,}.",
)
@click.option("--turn", type=int, metavar="N", help="Print the request of this turn, as JSON, instead of the score.")
@click.option("--list", "listing", is_flag=True, help="With --turn: list its messages and their numbers.")
@click.option(
    "--without-zone", "zones", type=click.Choice(_ZONES), multiple=True, help="With --turn: leave out a zone."
)
@click.option(
    "--without-message", "numbers", type=int, metavar="N", multiple=True, help="With --turn: leave out a message."
)
@json_option
def replay(
    transcript: Path,
    window: int | None,
    turn: int | None,
    listing: bool,
    zones: tuple[str, ...],
    numbers: tuple[int, ...],
    as_json: bool,
) -> None:
    """Run a recorded conversation through the window, and compare that with sending everything.

    TRANSCRIPT is any host's, or a list of OpenAI or Anthropic messages.
    """
    from ctxls.memory.replay.runner import open_replay

    if turn is None and (listing or zones or numbers):
        raise CtxlsError("--list, --without-zone and --without-message need --turn.")
    workspace = open_workspace()
    window = window or workspace.settings().window_tokens or _DEFAULT_WINDOW
    counter, outputs = workspace.vocabulary.counter(), None if turn is None else workspace.outputs
    with open_replay(transcript, window, workspace.settings(), counter, agent_key(), outputs) as replaying:
        if turn is None:
            with click.progressbar(
                length=replaying.length, label="Replaying", file=sys.stderr, hidden=not sys.stderr.isatty()
            ) as bar:
                score = replaying.score(counter.count, lambda done: bar.update(done - bar.pos))
            figures = {"window": window, "ceiling": replaying.window.policy.ceiling, "source": counter.source}
            (print_json if as_json else _print_score)(figures | score.as_json())
        elif listing and as_json:
            print_json(replaying.list_messages(turn))
        elif listing:
            for row in replaying.list_messages(turn):
                click.echo(f"{row.number or '-':>5} {row.role:<9} {row.zone:<12} {row.tokens:>6,}  {row.start}")
        else:
            print_json(replaying.export(turn, zones, numbers))
        if replaying.skipped:
            why = "not JSON, malformed, or results without their calls"
            click.echo(f"Skipped {replaying.skipped:,} of the transcript's records: {why}.", err=True)


def _print_score(figures: Any) -> None:
    click.echo(
        "{requests:,} turns (model requests) and {slides:,} slides, under a ceiling of {ceiling:,}. "
        "Against sending everything:\n"
        "Tokens  {tokens:.2f} ({tokens_sent:,} of {tokens_if_all_were_sent:,}, {source})\n"
        "Cost    {cost:.2f} (with prompt caching)\n"
        "Names   {names:.1%} of those that the next call used were still there\n"
        "Lines   {lines:.1%}\n"
        "Over the ceiling: {over_ceiling}. Broken tool pairs: {broken_pairs}. Constraints lost: {constraints_lost}. "
        "Messages skipped: {skipped}.".format(**figures)
    )
