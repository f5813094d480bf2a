"""These tests give the real hosts' transcripts to ctxls's commands, and compare with what the model received."""

import os
import subprocess
from pathlib import Path

from ctxls.hosts.transcripts.loading import read_transcript
from ctxls.memory.providers.message_parsing import parse_message
from tests.agents.drivers import codex, gemini, messages_api
from tests.agents.drivers.opencode import opencode
from tests.agents.drivers.processes import HANG_SECONDS

FIRST, SECOND = "Count to 300.", "Now say that it is full."
COUNTED = "299\n300"


def _check(project, file, requests):
    """The conversation had both prompts, and one command that counted."""
    assert project.json("budget", str(file))["turns"] == [each.tokens for each in requests]
    assert project.json("audit", str(file))["latest"] == requests[-1].tokens
    assert project.json("timeline", str(file), "--find", COUNTED)[0]["detail"]["carrier"] == "result"
    score = project.json("replay", str(file), "--window", "200000")
    assert (score["requests"], score["skipped"], score["broken_pairs"]) == (len(requests), 0, 0)
    messages = [(parse_message(given)[0], from_user) for given, from_user in read_transcript(file).messages]
    assert [each.text for each, from_user in messages if each.role == "user" and from_user] == [FIRST, SECOND]
    assert sum(COUNTED in result.text for each, _ in messages for result in each.results) == 1


def test_gemini_through_a_compaction(programs, shop):
    gemini.configure()
    gemini.trust(shop.root)
    requests = gemini.ask(programs, shop.root, FIRST, gemini.call("run_shell_command", command="seq 300"))
    noise = gemini.call("run_shell_command", command="seq 1000 9000")
    filling = gemini.call("run_shell_command", gemini.FULL, command="echo full")
    requests += gemini.ask(programs, shop.root, SECOND, noise, filling, resume=True)
    assert gemini.SUMMARY in requests[-1].text
    _check(shop, max(Path.home().rglob("session-*.jsonl"), key=os.path.getsize), requests)


def test_codex(programs, shop):
    codex.configure()
    with codex.codex(programs, shop.root) as host:
        thread = host.open(codex.DIRECT)
        requests = [*host.ask(thread, FIRST, codex.call("exec_command", cmd="seq 300"))]
        requests += host.ask(thread, SECOND)
    _check(shop, next(Path.home().rglob("rollout-*.jsonl")), requests)


def test_opencodes_export_and_database_through_a_compaction(programs, shop):
    with opencode(programs) as host, host.serving(shop.root):
        conversation = host.conversation()
        requests = conversation.ask(FIRST, messages_api.call("bash", {"command": "seq 300", "description": "Count"}))
        conversation.compact()
        requests += conversation.ask(SECOND)
    with (export := shop.root / "export.json").open("wb") as stream:
        command, variables = [programs / "opencode", "export", conversation.id], {"OPENCODE_DISABLE_MODELS_FETCH": "1"}
        subprocess.run(
            command, cwd=shop.root, env=os.environ | variables, stdout=stream, timeout=HANG_SECONDS, check=True
        )
    _check(shop, export, requests)
    assert shop.json("budget", str(export)) == shop.json("budget", str(next(Path.home().rglob("opencode*.db"))))
