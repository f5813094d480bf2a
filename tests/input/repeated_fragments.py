"""Feeds the parser that is named on the command line fragments, repeated until quadratic time would take minutes."""

import sys
from contextlib import suppress
from pathlib import Path

from ctxls.base.errors import CtxlsError
from tests.input.samples import RECORDS, written


def _repeated(size, *fragments):
    for fragment in fragments:
        print(ascii(fragment), flush=True)  # the last one is to blame
        yield fragment * (size // len(fragment))


def configs():
    from ctxls.base.errors import BadConfig
    from ctxls.base.formats.toml_text import parse_toml
    from ctxls.setup.configs.json_text import JsonText

    for items in _repeated(1_500_000, '{"b": 1,},', "[1 /* c */],", '"//", // d\n'):
        assert len(JsonText(f'{{"a": [{items}]}}').top.value["a"]) > 100_000
    for text in _repeated(300_000, "[", "/*", ",/*", '"\\', ", ", "[ ", '{"a":'):
        with suppress(BadConfig):
            JsonText(f'{{"a": [{text}')
    for text in _repeated(300_000, "a.", '"a".', "[a.", ',"\\', "[", "1", " ", "x = {"):
        with suppress(BadConfig):
            parse_toml(f"{text}a = 1 # {'.' * 100}")


def transcripts():
    from ctxls.base.agent_key import DRAFT
    from ctxls.hosts import import_host_module
    from ctxls.hosts.transcripts.entries import TranscriptItem

    def read(host, records):
        (file := Path(f"{host}.jsonl")).write_bytes(written(records).encode())
        assert any(
            isinstance(each, TranscriptItem)
            for each in import_host_module(host, "transcript").read_entries(file, DRAFT, {})
        )

    for text in _repeated(1_000_000, "_", " ", "--- Context from: a ---\n"):
        read("claude", [RECORDS["claude"][0] | {"message": {"content": f"<{text}"}}])
        read("gemini", [{"type": "user", "content": f"<session_context>\n{text}"}])
    for host in ("claude", "codex", "gemini", "vscode"):
        print(host, flush=True)
        read(host, RECORDS[host][:1] + RECORDS[host][1:] * 2_000)


def outputs():
    from ctxls.base.settings import Settings
    from ctxls.outputs.store import OutputStore
    from ctxls.outputs.trimming import trim

    lines = [
        "Traceback (most recent call last):\n",
        "--- FAIL: TestA (0.00s)\n",
        "a.c:1:1: error: x\n",
        "@@ -1 +1 @@\n",
    ]
    for text in _repeated(200_000, *lines, "    at f (a.js:1:1)\n", "\x1b[", "a:1", " ", "[", "1%\r", "a/"):
        assert len(trim(text, OutputStore(Path.cwd), Settings()).text) <= 30_000


def prompts():
    from ctxls.code.search.query import parse_query
    from ctxls.task.prompts.from_message import prompt_from
    from ctxls.task.prompts.rendering import Originals, render_prompts

    for text in _repeated(300_000, "never ", "不要", "- a\n", "\n", " ", "`", "<a>", "a.", "<!--"):
        prompt = prompt_from(f"a{text}", 1, lambda _: "ref:0")
        render_prompts([prompt] * 30, 9_000, Originals(lambda _: "ref:0", lambda: "ctxls"))
        with suppress(CtxlsError):
            parse_query(text)


def commands():
    from ctxls.base import secrets

    for text in _repeated(
        300_000,
        "a=",
        "cd a",
        "grep -a ",
        " ",
        "key ",
        "key",
        "://",
        "a.env",
        '"',
        "a:",
        "&&",
        "ls ",
        "authorization:",
        "sshpass -a",
        "password=a ",
    ):
        for check in (
            secrets.secret_named_in,
            secrets.secret_quoted_in,
            secrets.program_of,
            secrets.mask_typed,
        ):
            check(f"{text} .ssh")


PARSERS = {each.__name__: each for each in (configs, transcripts, outputs, prompts, commands)}

if __name__ == "__main__":
    PARSERS[sys.argv[1]]()
