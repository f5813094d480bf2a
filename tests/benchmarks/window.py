"""ChatMemory on recorded conversations: tokens, cost, grounding, and the time that a turn takes."""

import argparse
import itertools
import time
from contextlib import suppress
from pathlib import Path

from ctxls import BadMessage, ChatMemory
from ctxls.hosts.transcripts.loading import read_transcript
from ctxls.memory.replay.runner import open_replay
from ctxls.memory.replay.scoring import Score
from tests.benchmarks.bench import report, scratch, spread
from tests.support.project import Project

WINDOW = 48_000
LONG = 5_000


def line(score):
    return ", ".join(f"{name} {value}" for name, value in list(score.as_json().items())[:10])


def turn_times(root, messages):
    """Time each turn: appending the last reply and what followed it, and then building the request."""
    with ChatMemory(WINDOW, root=root) as memory:
        started = time.perf_counter()
        for message, from_user in messages:
            if message.get("role") == "assistant":
                memory.build()
                yield time.perf_counter() - started
                started = time.perf_counter()
            with suppress(BadMessage):
                memory.append(message, from_user=from_user)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds transcripts, at any depth")
    files = sorted(parser.parse_args().folder.resolve().rglob("*.json*"))
    with scratch() as folder:
        project = Project(folder / "project")
        count, scores = project.workspace.vocabulary.counter().count, []
        for file in files:
            workspace = project.workspace
            with open_replay(file, WINDOW, workspace.settings(), workspace.vocabulary.counter()) as replay:
                scores.append(replay.score(count))
            report(file.name, line(scores[-1]))
        for name, some in (("First, third, ...", scores[::2]), ("Second, fourth, ...", scores[1::2]), ("All", scores)):
            report(name, line(sum(some, Score())))
        transcripts = [read_transcript(file).messages for file in files]
        report("A turn", spread([each for messages in transcripts for each in turn_times(project.root, messages)]))
        # The last conversation, over and over: its system prompt and task once, then its turns.
        opening, turns = transcripts[-1][:2], transcripts[-1][2:]
        times = list(itertools.islice(turn_times(project.root, itertools.chain(opening, itertools.cycle(turns))), LONG))
        report("Turns 1 to 500 of one conversation", spread(times[:500]))
        report(f"Its last 500, to turn {LONG:,}", spread(times[-500:]))


if __name__ == "__main__":
    main()
