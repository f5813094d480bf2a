"""How fast ctxls indexes and answers on Django, through its real doors."""

import argparse
import asyncio
import random
import shutil
import statistics
import subprocess
import time

from ctxls.syntax.facts import FUNCTIONS
from ctxls.tokens import Vocabulary
from tests.benchmarks.bench import measure, report, scratch, spread, unpack
from tests.support.editor import Window
from tests.support.project import CTXLS, Project

DJANGO = "django==5.2.7"
RUNS = 3
SAMPLES = 200
EDITS = 30
QUERY = "django/db/models/query.py"


def cold_index(project, state):
    shutil.rmtree(state, ignore_errors=True)
    return measure([*CTXLS, "index"], project.root)


def sampled_functions(project, folder):
    """Seeded, from the package itself."""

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


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    with scratch() as folder:
        project = unpack(DJANGO, folder / "django").commit()
        time.sleep(2)  # or every file would count as just modified
        costs = [cold_index(project, folder / "home/.local/state") for _ in range(RUNS)]
        seconds = statistics.median(each.seconds for each in costs)
        report("Cold index", f"{seconds:.1f} s, {max(each.megabytes for each in costs):.0f} MB")
        packs(project)
        whole_process(project, "QuerySet.get_or_create")
        asyncio.run(served(Project(project.root), ""))


if __name__ == "__main__":
    main()
