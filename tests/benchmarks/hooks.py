"""How long a hook takes: the events of recorded Claude Code conversations, through the launcher."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from ctxls.base.launcher import launcher_file
from ctxls.hosts.transcripts.loading import read_transcript
from ctxls.memory.providers.message_parsing import parse_message
from tests.benchmarks.bench import report, scratch, spread
from tests.support.hooked import Hooked
from tests.support.project import Project

COMPACTS_EVERY = 100  # events
TRANSCRIPT_BYTES = 500_000_000


def events(file):
    """Yield the name and fields of each hook event that the transcript implies."""
    calls = {}
    for given, from_user in read_transcript(file).messages:
        message = parse_message(given)[0]
        calls |= {call.id: call for call in message.calls}
        if message.role == "user" and from_user and message.text:
            yield "UserPromptSubmit", {"prompt": message.text}
        for result in (each for each in message.results if each.id in calls):
            call = calls[result.id]
            response = {"stdout": result.text, "stderr": ""} if call.name == "Bash" else {"content": result.text}
            yield "PostToolUse", {"tool_name": call.name, "tool_input": call.arguments, "tool_response": response}


def timed(command, given=b""):
    started = time.perf_counter()
    done = subprocess.run(command, input=given, capture_output=True, check=True)
    return time.perf_counter() - started, done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds Claude Code transcripts")
    files = sorted(parser.parse_args().folder.resolve().glob("*.jsonl"))
    with scratch() as folder:
        project = Project(folder / "project").add("--- README.md\nA project.\n").commit()
        project.out("setup", "claude")
        os.environ |= {"CLAUDE_PROJECT_DIR": str(project.root), "CLAUDECODE": "1", "CTXLS_DEBUG": "1"}
        times, bare = defaultdict(list), []
        for file in files:
            agent = Hooked(project, file.stem)
            agent.transcript.write_bytes(file.read_bytes() * (TRANSCRIPT_BYTES // file.stat().st_size))
            for number, event in enumerate(events(file), 1):
                compaction = [("SessionStart", {"source": "compact"})] if number % COMPACTS_EVERY == 0 else []
                for name, fields in (event, *compaction):
                    given = json.dumps(agent.payload(name, **fields)).encode()
                    seconds, reply = timed([launcher_file(), "hook", "claude"], given)
                    times[f"{name}, trimming" if b"updatedToolOutput" in reply else name].append(seconds)
                bare += [timed([sys.executable, "-c", "pass"])[0]] if number % 5 == 0 else []
            agent.transcript.unlink()
        report("A bare Python start", spread(bare))
        for name, seconds in (*sorted(times.items()), ("All", [each for some in times.values() for each in some])):
            report(f"{name} ({len(seconds)})", spread(seconds))


if __name__ == "__main__":
    main()
