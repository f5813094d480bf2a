"""What docs/privacy.md promises, in a process that has little memory and CPU time."""

import asyncio
import json
import os
import re

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from ctxls.base.errors import CtxlsError
from ctxls.hosts.hooking.failure_log import recent_failures
from ctxls.memory.saving import load
from tests.input.repeated_fragments import PARSERS
from tests.input.resource_limits import MOST_BYTES, capped, capped_command, needs_linux
from tests.input.samples import RECORDS, written

pytestmark = needs_linux

DEEP = "[" * 200_000


def _huge(project, path, start="", size=2 * MOST_BYTES):
    """More than the process has room for, and sparse."""
    project.write(path, start)
    os.truncate(project.root / path, size)
    return path


def _refusal(project, *arguments, **options):
    done = capped("ctxls", *arguments, cwd=project.root, **options)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize("parser", PARSERS)
def test_time_grows_with_the_input_and_no_faster(parser, tmp_path):
    assert capped("tests.input.repeated_fragments", parser, cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("path", "content", "arguments", "words"),
    [
        (".ctxls.toml", None, "context brief", ":1: it is longer than 1,000,000 characters"),
        (".ctxls.toml", "\n" + "a." * 400_000 + "a = 1", "context brief", ":2: it is nested too deeply"),
        (".codex/config.toml", f"\na = {DEEP}", "setup codex --dry-run", ":2: it is nested too deeply"),
        (".cursor/mcp.json", None, "setup cursor --dry-run", " is larger than 100 MB"),
        (".cursor/mcp.json", f'{{\n"a": {DEEP}', "setup cursor --dry-run", ":2: it is nested too deeply"),
        ("a.json", None, "replay a.json", " is larger than 500 MB"),
        ("a.json", DEEP, "replay a.json", ":1: it is nested too deeply"),
        ("a.json", "x\n" * 20_000_000, "replay a.json", ":1: it is not JSON"),
        ("a.py", None, "context scoped a.py", " is not served: it is larger than max_file_bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_past_a_limit_is_refused(project, path, content, arguments, words):
    _huge(project, path) if content is None else project.write(path, content)
    assert path + words in _refusal(project, *arguments.split())


def test_an_endless_transcript_is_refused(project):
    assert "larger than 500 MB" in _refusal(project, "replay", "/dev/zero")


def test_a_line_past_the_limit_is_named_and_the_rest_is_read(project):
    first, *rest = RECORDS["claude"]
    with (project.root / _huge(project, "a.jsonl", written([first]), 70_000_000)).open("a") as file:
        file.write(f"\n{DEEP}\n{written(rest)}")
    done = capped("ctxls", "budget", "a.jsonl", "--json", cwd=project.root)
    assert json.loads(done.stdout)["total"] == 900
    assert "a.jsonl:2: it is longer than 64 MB" in done.stderr


@pytest.mark.hook_fails
def test_a_hook_event_past_the_limit_is_ignored_and_noted(project):
    with (project.root / _huge(project, "event")).open() as event:
        done = capped("ctxls", "hook", "claude", cwd=project.root, stdin=event)
    assert (done.returncode, done.stdout) == (0, "")
    assert "larger than 100 MB" in str(recent_failures(None))


def test_output_past_the_limit_keeps_its_start_and_its_end(project):
    project.write(".ctxls.toml", "keep_megabytes = 1")
    done = capped("ctxls", "trim", cwd=project.root, input="first\n" + ("." * 999 + "\n") * 30_000 + "error: last\n")
    assert "error: last" in done.stdout
    assert "larger than keep_megabytes" in done.stderr
    stored = project.workspace.outputs.get(re.findall(r"ref:\w+", done.stdout)[-1])
    assert stored.startswith(b"first\n")
    assert len(stored) < 8_000_000


def test_a_text_past_its_limit_is_refused(shop):
    assert "at most 2,000 characters" in _refusal(shop, "context", "scoped", "a" * 100_000)
    assert "may have 10,000" in _refusal(shop, "task", "constrain", "a" * 100_000)


def test_a_saved_conversation_past_the_limit_is_refused(project):
    with pytest.raises(CtxlsError, match="larger than 500 MB"):
        load(project.root / _huge(project, "saved.json", size=500_000_001))


def _nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


async def test_arguments_past_a_limit_are_refused_and_the_server_carries_on(project):
    past = {
        "longer than 10,000,000 characters": {"task": "a" * 10_000_001},
        "more than 100,000 values": {"pending": [0] * 100_001},
        "more than 100 deep": {"pending": _nested(120)},
        "A number in the arguments is beyond": {"task": 10**400},
    }
    program, *arguments = capped_command("ctxls", "mcp")
    server = StdioServerParameters(command=program, args=arguments, cwd=project.root, env=dict(os.environ))
    async with asyncio.timeout(300), stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        for words, given in past.items():
            result = await session.call_tool("update_task", given)
            assert result.is_error
            assert words in result.content[0].text
        assert not (await session.call_tool("update_task", {"task": "Add tax."})).is_error
