"""This module recovers what the user typed from the prompt that Gemini CLI made of it."""

import json
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ctxls.hosts.gemini.chat_records import FILES_HEADING
from ctxls.hosts.gemini.user_settings import user_folder
from ctxls.hosts.hooking.bounded_reads import last_records, read_bytes
from ctxls.hosts.json_fields import SHAPE_ERRORS, get_str

_INIT_COMMAND = "You are an AI agent that brings the power of Gemini"
_STEERING = r"(?s)User steering update:\n<user_input>\n(.*)\n</user_input>"
_PLACEHOLDER = r"(\{\{args\}\}|[!@]\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})"
_ARGUMENTS = "{{args}}"
_SHORTEST_DISTINCTIVE = 15  # characters: a command with less text of its own cannot be recognised by it
_TURN_BYTES = 200_000
_LOG_BYTES = 20_000


class CustomCommands:
    """These are the custom commands of the project, the user and the extensions."""

    def __init__(self, project: str) -> None:
        self._project = project

    @cached_property
    def _templates(self) -> list[tuple[str, list[str]]]:
        """Return each command's name, and its text divided so that every second piece is a placeholder."""
        user = user_folder(Path.home())
        found = []
        for folder in (Path(self._project, ".gemini/commands"), user / "commands", *user.glob("extensions/*/commands")):
            for file in folder.rglob("*.toml"):
                import tomllib

                with suppress(OSError, ValueError, LookupError, TypeError):
                    pieces = re.split(_PLACEHOLDER, tomllib.loads(file.read_text(encoding="utf-8"))["prompt"])
                    found.append((":".join(file.relative_to(folder).with_suffix("").parts), pieces))
        return found

    def command_line_for(self, text: str) -> str:
        """Return the command line that expands to `text`, or nothing if there is none."""
        for name, pieces in self._templates:
            own = max(pieces[::2], key=len).strip()
            if len(own) >= _SHORTEST_DISTINCTIVE and own in text:
                return f"/{name} {_find_arguments(name, pieces, text)}".strip()
        return ""


def _find_arguments(name: str, pieces: list[str], text: str) -> str:
    """Return a command's arguments, unless they could be confused with a file or a shell's output that it quotes."""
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


def steering_text(text: str) -> str:
    """Return what the user typed to steer a running turn."""
    found = re.match(_STEERING, text)
    return found[1] if found else ""


def typed_text(prompt: str, commands: CustomCommands) -> str:
    """Return the part of a prompt that the user typed. For an expanded command, that is its command line."""
    text = prompt.partition(f"\n{FILES_HEADING}")[0]
    while text.lstrip().startswith("<hook_context>"):
        text = text.partition("</hook_context>")[2].lstrip()
    while text.endswith("</hook_context>") and "<hook_context>" in text:
        text = text.rpartition("<hook_context>")[0]
    if text.lstrip().startswith(_INIT_COMMAND):
        return "/init"
    return steering_text(text) or commands.command_line_for(text) or text.strip()


def logged_command(record_file: str, session: str) -> str:
    """Return the command that was typed since the chat's last message. Only the terminal interface logs its input."""
    with suppress(*SHAPE_ERRORS):
        end = read_bytes(Path(record_file).parents[1] / "logs.json", _LOG_BYTES)
        entry = json.loads(end[end.rindex(b"\n  {\n") : end.rindex(b"]")])
        last = next(last_records(record_file, _TURN_BYTES, "user"), {})
        is_new = entry["sessionId"] == session and entry["timestamp"] > last["timestamp"]
        return get_str(entry, "message") if is_new and entry["message"].startswith("/") else ""
    return ""
