"""Shows how far indexing has got: a bar in a terminal, a few lines anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from ctxls.workspace import Workspace

if TYPE_CHECKING:
    from rich.progress import Progress

_LINE_SECONDS = 5


@contextmanager
def indexing_progress(workspace: Workspace) -> Iterator[None]:
    bars: list[Progress] = []
    next_line = 0.0

    def show(done: int, total: int) -> None:
        nonlocal next_line
        if sys.stderr.isatty():
            if not bars:
                from rich.console import Console
                from rich.progress import Progress

                bars.append(stack.enter_context(Progress(console=Console(stderr=True), transient=True)))
                bars[0].add_task(f"Indexing {total:,} files")
            bars[0].update(bars[0].task_ids[0], completed=done, total=total)
        elif time.monotonic() >= next_line:
            next_line = time.monotonic() + _LINE_SECONDS
            click.echo(f"Indexing {total:,} files: {100 * done // total}%", err=True)

    with ExitStack() as stack:
        workspace.code.freshness.on_progress = show
        yield
