"""Telling what the user typed from what Gemini CLI made of it."""

import json
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ctxls.hosts.fields import string
from ctxls.hosts.gemini.user_settings import user_folder
from ctxls.hosts.hooking.bounded_reads import last_records

_FILES = "\n--- Content from referenced files ---"
_INIT = "You are an AI agent that brings the power of Gemini"
_HINT = r"(?s)User steering update:\n<user_input>\n(.*)\n</user_input>"
_PLACEHOLDER = r"(\{\{args\}\}|[!@]\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})"
_ARGUMENTS = "{{args}}"
_TELLING = 15  # characters of a command's own text
_TURN_BYTES = 200_000
_LOG_BYTES = 20_000


class Commands:
    """The custom commands of the project, the user and the extensions."""

    def __init__(self, project: str) -> None:
        self._project = project

    @cached_property
    def _templates(self) -> list[tuple[str, list[str]]]:
        """Each command's name, and its text divided so that every second piece is a placeholder."""
        user = user_folder(Path.home())
        found = []
        for folder in (Path(self._project, ".gemini/commands"), user / "commands", *user.glob("extensions/*/commands")):
            for file in folder.rglob("*.toml"):
                import tomllib

                with suppress(OSError, ValueError, LookupError, TypeError):
                    pieces = re.split(_PLACEHOLDER, tomllib.loads(file.read_text(encoding="utf-8"))["prompt"])
                    found.append((":".join(file.relative_to(folder).with_suffix("").parts), pieces))
        return found

    def typed_for(self, text: str) -> str:
        """Return the command line that expands to `text`, or nothing if there is none."""
        for name, pieces in self._templates:
            own = max(pieces[::2], key=len).strip()
            if len(own) >= _TELLING and own in text:
                return f"/{name} {_arguments(name, pieces, text)}".strip()
        return ""


def _arguments(name: str, pieces: list[str], text: str) -> str:
    """Return them only where they cannot be confused with a file or a shell's output, which a command may quote."""
    if not any(_ARGUMENTS in each for each in pieces):
        before, found, arguments = text.rpartition(f"\n\n/{name} ")  # Gemini CLI appends the command line
        return arguments if found and before.endswith(pieces[-1]) else ""
    for at in range(1, len(pieces), 2):
        before, after = pieces[at - 1], pieces[at + 1]
        is_first, is_last = at == 1, at == len(pieces) - 2
        if pieces[at] != _ARGUMENTS or not (is_first or text.count(before) == 1) or not (is_last or after.strip()):
            continue
        rest = text.removeprefix(before) if is_first else text.partition(before)[2]
        return rest.removesuffix(after) if is_last else rest.partition(after)[0]
    return ""


def hint_in(text: str) -> str:
    """Return what the user typed to steer a running turn."""
    found = re.match(_HINT, text)
    return found[1] if found else ""


def typed(prompt: str, commands: Commands) -> str:
    """Of a command, it is the line as the user typed it."""
    text = prompt.partition(_FILES)[0]
    while text.lstrip().startswith("<hook_context>"):
        text = text.partition("</hook_context>")[2].lstrip()
    while text.endswith("</hook_context>") and "<hook_context>" in text:
        text = text.rpartition("<hook_context>")[0]
    if text.lstrip().startswith(_INIT):
        return "/init"
    return hint_in(text) or commands.typed_for(text) or text.strip()


def logged_command(record_file: str, session: str) -> str:
    """Return the command that was typed since the chat's last message. Only the terminal interface logs its input."""
    with (
        suppress(OSError, ValueError, LookupError, TypeError),
        open(Path(record_file).parents[1] / "logs.json", "rb") as log,
    ):
        log.seek(max(0, log.seek(0, 2) - _LOG_BYTES))
        end = log.read()
        entry = json.loads(end[end.rindex(b"\n  {\n") : end.rindex(b"]")])
        last = next(last_records(record_file, _TURN_BYTES, "user"), {})
        is_new = entry["sessionId"] == session and entry["timestamp"] > last["timestamp"]
        return string(entry, "message") if is_new and entry["message"].startswith("/") else ""
    return ""
