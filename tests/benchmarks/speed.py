"""How fast ctxls indexes and answers on Django, through its real entry points."""

import argparse
import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import time

from ctxls.base.tokens.counter import Vocabulary
from ctxls.code.languages.facts import FUNCTIONS
from tests.benchmarks.bench import Cost, measure, npm_program, report, scratch, spread, unpack
from tests.support.editor import Window
from tests.support.project import CTXLS, SHARED, Project

DJANGO = "django==5.2.7"
PEER = "@colbymchenry/codegraph@1.6.1"
RUNS = 3
SAMPLES = 200
EDITS = 30
QUERY = "django/db/models/query.py"


def cold_index(project, state):
    shutil.rmtree(state, ignore_errors=True)
    time.sleep(2)  # or every file would count as just modified
    return measure([*CTXLS, "index"], project.root)


def sampled_functions(project, folder):
    """Choose functions of the package itself, with a fixed seed."""

    def pick(snapshot):
        paths = [each.path for each in snapshot.graph.files(f"{folder}django/")]
        found = [(path, each) for path in paths for each in snapshot.graph.definitions(path) if each.kind in FUNCTIONS]
        return random.Random(1).sample(found, SAMPLES)

    return project.workspace.code.answer(pick)


async def timed(awaitable):
    started = time.perf_counter()
    await awaitable
    return time.perf_counter() - started


async def until(window, scope, text):
    while text not in await window.text(scope):
        pass


async def served(project, folder):
    functions = sampled_functions(project, folder)
    project.close()
    window = await (await Window(project).start()).ready()
    await window.text(f"{folder}{QUERY}:1")
    seconds = [await timed(window.text(f"{path}:{each.line}")) for path, each in functions]
    report("Scoped pack, each function asked for once", spread(seconds))
    reports = [json.loads(line) for line in (SHARED / "data/localisation.jsonl").read_text().splitlines()]
    for kind, queries in (
        ("a name", [each.name for _, each in functions]),
        ("a whole bug report", [each["problem_statement"] for each in reports]),
    ):
        report(f"Search for {kind}", spread([await timed(window.ask("search", query=each)) for each in queries]))

    # An edit adds a caller in a file that the pack did not use, so only the watcher or the editor can reveal it.
    scope = f"{folder}django/utils/text.py::phone2numeric"
    paths = [path for path, _ in functions if not path.endswith("utils/text.py") and path.endswith(".py")]
    edit = "\nfrom django.utils.text import phone2numeric as p\ndef edit_{}(): p('')\n"
    saved, unsaved = [], []
    for number, path in enumerate(list(dict.fromkeys(paths))[:EDITS]):
        before = project.read(path)
        await asyncio.sleep(0.3)
        project.write(path, before + edit.format(f"{number}a"))
        saved.append(await timed(until(window, scope, f"edit_{number}a")))
        project.write(path, before)
        await asyncio.sleep(0.3)
        window.open(path)
        end = (before.count("\n") + 1, 0)
        window.change(path, end, end, edit.format(f"{number}b"))
        unsaved.append(await timed(until(window, scope, f"edit_{number}b")))
        window.close(path)
    report("A saved edit, until another file's pack shows it", spread(saved))
    report("An unsaved edit, until another file's pack shows it", spread(unsaved))
    await window.stop()


def packs(project):
    count = Vocabulary().counter().count
    report("Tokens for QuerySet.get_or_create", count(project.out("context", "scoped", "QuerySet.get_or_create")))
    words = project.out("context", "brief").replace(",", " ").split()
    report("The brief pack names Model and QuerySet", "Model" in words and "QuerySet" in words)


def whole_process(project, scope):
    seconds = []
    for _ in range(10):
        started = time.perf_counter()
        subprocess.run([*CTXLS, "context", "scoped", scope], cwd=project.root, check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
    report("A whole `ctxls context scoped` process", f"median {statistics.median(seconds):.2f} s")


def peer_index(project):
    """The peer runs with no network, and with its telemetry, update check and daemon off."""
    program = npm_program(PEER, "codegraph")
    switches = ("CODEGRAPH_NO_DAEMON", "CODEGRAPH_NO_UPDATE_CHECK", "CODEGRAPH_NO_DOWNLOAD", "DO_NOT_TRACK")
    environment = os.environ | dict.fromkeys(switches, "1") | {"CODEGRAPH_TELEMETRY": "0"}
    cost = measure(["unshare", "--net", "--map-root-user", program, "init", "--yes"], project.root, environment)
    project.git("clean", "-fdxq")
    project.git("checkout", "-q", ".")
    return cost


def summary(costs):
    return Cost(statistics.median(each.seconds for each in costs), max(each.megabytes for each in costs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", action="store_true", help=f"also index with {PEER}, in turn")
    parser.add_argument("--scale", action="store_true", help="also measure ten copies of Django in one workspace")
    options = parser.parse_args()
    with scratch() as folder:
        state = folder / "home/.local/state"
        project = unpack(DJANGO, folder / "django").commit()
        ours, theirs = [], []
        for _ in range(RUNS):
            theirs += [peer_index(project)] if options.peer else []
            ours.append(cold_index(project, state))
        cold = summary(ours)
        report("Cold index", cold)
        if theirs:
            report(PEER, f"{summary(theirs)}; ctxls is {summary(theirs).seconds / cold.seconds:.2f} times as fast")
        packs(project)
        whole_process(project, "QuerySet.get_or_create")
        asyncio.run(served(Project(project.root), ""))
        if options.scale:
            for number in range(10):
                unpack(DJANGO, folder / f"large/copy{number}")
            large = Project(folder / "large").commit()
            cost = cold_index(large, state)
            report("Cold index of ten copies", f"{cost}; {cost.seconds / cold.seconds:.1f} times as long")
            asyncio.run(served(large, "copy3/"))


if __name__ == "__main__":
    main()
