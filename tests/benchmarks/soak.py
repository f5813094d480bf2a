"""Whether the servers grow: Django under edits, branch switches, hooks and tool calls, with no pause."""

import argparse
import asyncio
import itertools
import os
import random
import statistics
import time
from typing import NamedTuple

import psutil
from lsprotocol import types
from mcp import Client, StdioServerParameters

from ctxls.base.storage import state_home
from tests.benchmarks.bench import report, scratch, unpack
from tests.benchmarks.speed import DJANGO
from tests.support.editor import Window
from tests.support.hooked import Hooked
from tests.support.project import CTXLS

BRANCH_FILES = 300
MOST_TABS = 8
ROUNDS_PER_SWITCH, ROUNDS_PER_COMPACTION, ROUNDS_PER_CONVERSATION = 25, 20, 50
PARTS = 6


class Use(NamedTuple):
    megabytes: float
    handles: int
    threads: int
    processes: int


def use_of(server):
    """Its workers count as processes, and come and go."""
    return Use(server.memory_info().rss / 1e6, server.num_fds(), server.num_threads(), 1 + len(server.children(True)))


def prepare(folder):
    project = unpack(DJANGO, folder / "django").commit()
    paths = [path for path in project.git("ls-files", "django/*.py").split() if "    def " in project.read(path)]
    project.git("switch", "-qc", "other")
    for number, path in enumerate(random.Random(1).sample(paths, BRANCH_FILES)):
        project.write(path, f"{project.read(path)}\n\ndef branched_{number}():\n    pass\n")
    project.commit("Branch")
    project.out("index")
    return project, paths


class Day:
    def __init__(self, project, paths, window, client):
        self.project, self.paths, self.window, self.client = project, paths, window, client
        self.random = random.Random(1)
        self.tabs = []

    async def edit(self, number, path):
        """Types a new function and saves it, and sees both in a pack."""
        project, window, name = self.project, self.window, f"soaked_{number}"
        if path not in self.tabs:
            window.open(path)
            self.tabs.append(path)
        if len(self.tabs) > MOST_TABS:
            window.close(self.tabs.pop(0))
        window.put_cursor(path, "    def ", self.tabs)
        end = (project.read(path).count("\n"), 0)
        typed = f"def {name}():\n    return {number}\n"
        window.change(path, end, end, typed)
        assert name in await window.text(f"{path}:{end[0] + 1}")
        project.write(path, project.read(path) + typed)
        window.client.text_document_did_save(
            types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(project.uri(path)))
        )
        for tool, arguments in (("get_project_context", {"scope_name": name}), ("search_code", {"query": name})):
            result = await self.client.call_tool(tool, arguments)
            assert not result.is_error, result

    def converse(self, number, path):
        turn = number % ROUNDS_PER_CONVERSATION
        if turn == 0:
            self.agent = Hooked(self.project, f"conversation-{number}")
        self.agent.prompt(f"Never rename soaked_{number}." if turn % 10 == 0 else "Go on.")
        output = "".join(f"round {number} step {step} is done\n" for step in range(500))
        shown = self.agent.shell("make", output)
        self.agent.call(20_000 + 1_000 * turn, "Bash", shown, command="make")
        self.agent.call(20_500 + 1_000 * turn, "Read", self.project.read(path), file_path=f"{self.project.root}/{path}")
        if turn % ROUNDS_PER_COMPACTION == ROUNDS_PER_COMPACTION - 1:
            self.agent.write_compaction("Work was done.")
            assert "Never rename" in self.agent.compact()

    async def switch(self):
        while self.tabs:
            self.window.close(self.tabs.pop())
        self.project.git("switch", "-q", "--discard-changes", "-")
        await self.window.ask("pack", mode="brief")

    async def round(self, number):
        path = self.random.choice(self.paths)
        await self.edit(number, path)
        await asyncio.to_thread(self.converse, number, path)
        if number % ROUNDS_PER_SWITCH == ROUNDS_PER_SWITCH - 1:
            await self.switch()
        for pushes in self.window.pushes.values():
            del pushes[:-1]


async def soak(project, paths, seconds):
    window = await (await Window(project).start()).ready()
    server = StdioServerParameters(command=CTXLS[0], args=[*CTXLS[1:], "mcp"], cwd=project.root, env=dict(os.environ))
    async with Client(server) as client:
        servers = {each.cmdline()[-1]: each for each in psutil.Process().children()}
        day, numbers, started = Day(project, paths, window, client), itertools.count(), time.monotonic()
        for part in range(1, PARTS + 1):
            samples = {name: [] for name in servers}
            while time.monotonic() - started < part * seconds / PARTS:
                await day.round(number := next(numbers))
                for name, process in servers.items():
                    samples[name].append(use_of(process))
            disk = sum(file.stat().st_size for file in state_home().rglob("*") if file.is_file()) / 1e6
            report(f"To minute {part * seconds / PARTS / 60:.3g}", f"{number + 1} rounds, {disk:.0f} MB of state")
            for name, uses in samples.items():
                usual = Use(*map(statistics.median, zip(*uses, strict=True)))
                report(f"  {name}, median", ", ".join(f"{value:.0f} {unit}" for unit, value in usual._asdict().items()))
    await window.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    minutes = parser.parse_args().minutes
    with scratch() as folder:
        asyncio.run(soak(*prepare(folder), 60 * minutes))


if __name__ == "__main__":
    main()
