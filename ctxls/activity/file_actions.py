"""Works out what a tool call does to files from its name and arguments, which agents choose much alike."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets import is_secret, mask_typed, secret_named_in

Arguments = dict[str, Any]

LABEL_SOURCE_LENGTH = 4_000  # a label comes from the start of these characters, and a secret there ends within them
# The names that tools give their arguments.
_PATHS = (
    "file_path",
    "filePath",
    "path",
    "filename",
    "file",
    "notebook_path",
    "target_file",
    "filepath",
    "absolute_path",
)
_COMMANDS = ("command", "cmd")
_OLD = ("old_string", "old_str", "oldString", "old_text", "old")
_NEW = ("new_string", "new_str", "newString", "new_text", "new")
_CONTENTS = ("content", "file_text", "contents", "text")
_NOT_FILES = ("pattern", "query", "regex", "description", "prompt", "todos", "plan", "task", "decision", "add")
_FIRST_LINES = ("offset", "startLine", "start_line")
_LAST_LINES = ("endLine", "end_line")
_READING = lazy(r"read|view|open|cat$", re.IGNORECASE)
_WRITING = lazy(r"write|create|edit|replace|patch|insert|delete|remove|save|append", re.IGNORECASE)

# In quotes a name may hold spaces and punctuation. Outside them a backslash escapes a space.
_FILE = r"""['"]?((?<=['"])[^'"\n$*]{1,300}\.\w+(?=['"])|(?:[\w./~@+-]|\\ )*[\w-]\.\w+)['"]?"""
_CHANGE_FOLDER = lazy(r"""\s*cd\s+('[^'\n]+'|"[^"\n]+"|(?:\\ |[^\s\\]|\\(?! ))+)\s*(?:&&|;)\s*""")
_PRINTS_FILE = lazy(
    rf"(?:cat|nl|head)(?: -\w+| \d+)* {_FILE}(?: *\| *(?:head(?: -\w+| \d+)*|sed -n ['\"]?(\d{{1,9}}),\S+))?"
    rf"|sed -n ['\"]?(\d{{1,9}}),\S+ {_FILE}(?: *\| *cat -n)?"
)
_SED_RANGE = lazy(r"\bsed -n ['\"]?\d{1,9},(\d{1,9})p")
_HEAD_COUNT = lazy(r"(?:^|\|)\s*head (?:-n ?|-)(\d{1,9})\b")
_HEREDOC = lazy(r"""<<-? ?['"]?(\w+)['"]?""")
_REDIRECT = lazy(rf"(?:(?<![\d&=>-])(>>?)|\btee(?: (-a))?) *{_FILE}")
_IN_PLACE = lazy(r"\b(?:sed -\w*i|perl -\w*i|rm |mv |git (?:checkout|restore) )")
_OPENED_TO_WRITE = lazy(rf"open\({_FILE}, *['\"][wa]")
_PATCHED = lazy(r"^(?:\*\*\* (?:Add|Update|Delete) File: |\+\+\+ b/)([^\t\r\n]*\S)", re.MULTILINE)
_LONGEST_LABEL = 160
_LONGEST_COMMAND_LINE = 2000


@dataclass
class FileAction:
    """The files that a tool call reads or changes, and the command that it runs."""

    label: str  # the call, on one line
    command: str = ""
    folder: str = ""  # the folder that the command changed to
    reads: str = ""  # the file that the result shows
    first_line: int = 1
    last_line: int | None = None  # None if the read goes on to the end of the file
    writes: dict[str, str] = field(default_factory=dict)  # the content of each file that is written whole
    edits: list[tuple[str, str, str]] = field(default_factory=list)  # path, old text, new text
    changes: list[str] = field(default_factory=list)  # every file that it changes, in whatever way
    script: str = ""  # a command of several lines that writes no file
    secret: str | None = None  # a secret file that the call names

    def without_secret(self) -> "FileAction":
        if not self.secret:
            return self
        return FileAction(f"(on the secret file {self.secret})", changes=self.changes, secret=self.secret)

    def end_at(self, line: int | None) -> None:
        """Set the last line of a read. One that lies before the first stands for the end of the file."""
        self.last_line = line if line and line >= self.first_line else None

    def locate(self, path: str) -> str:
        """Return a path from the command or its output, as seen from the folder in which the command started."""
        path = path.replace("\\ ", " ").removeprefix("./")
        return f"{self.folder.rstrip('/')}/{path}" if self.folder and not path.startswith(("/", "~")) else path


def strings_in(value: object) -> list[str]:
    """Return every string inside a JSON value, such as a call's arguments."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for each in value for text in strings_in(each)]
    return [value] if isinstance(value, str) else []


def action_of(tool: str, arguments: Arguments) -> FileAction:
    path, command = _first_string(arguments, _PATHS), _first_string(arguments, _COMMANDS)
    if isinstance(arguments.get("command"), list):  # ["bash", "-lc", "..."]
        words = strings_in(arguments["command"])
        command = words[-1] if len(words) == 3 and words[1].startswith("-") else " ".join(words)
    if command is not None and (path is None or " " in command):
        action = _shell_action(tool, command)
    else:
        action = _tool_action(tool, arguments, path, command or tool)  # an editor tool has its verb as an argument
    if not (action.secret or action.writes or action.edits):  # any argument may name a secret file
        values = [value for name, value in arguments.items() if name not in (*_NOT_FILES, *_CONTENTS)]
        texts = (text for text in strings_in(values) if text != action.command and len(text) < _LONGEST_COMMAND_LINE)
        action.secret = next(filter(None, map(secret_named_in, texts)), None)
    return action


def masked_action(tool: str, arguments: Arguments | None) -> FileAction:
    """Return what a call does, fit to show. Secrets are masked first, as one that is cut in two is not recognised."""
    masked = {
        name: mask_typed(value[:LABEL_SOURCE_LENGTH]) + value[LABEL_SOURCE_LENGTH:] if isinstance(value, str) else value
        for name, value in (arguments or {}).items()
    }
    action = action_of(tool, masked).without_secret()
    return replace(action, label=mask_typed(action.label))


def _first_string(arguments: Arguments, names: tuple[str, ...]) -> str | None:
    return next((arguments[name] for name in names if isinstance(arguments.get(name), str)), None)


def _first_number(arguments: Arguments, names: tuple[str, ...]) -> int | None:
    return next((arguments[name] for name in names if type(arguments.get(name)) is int), None)


def _shorten(text: str) -> str:
    line, _, rest = text.strip().partition("\n")
    if len(line) > _LONGEST_LABEL:
        line = mask_typed(line[: 10 * _LONGEST_LABEL])  # half a key would not be recognised later
    return line[:_LONGEST_LABEL] + (" …" if rest or len(line) > _LONGEST_LABEL else "")


def _tool_action(tool: str, arguments: Arguments, path: str | None, verb: str) -> FileAction:
    label_parts = (
        _shorten(str(value)) if name in _PATHS else f"{name}={_shorten(str(value))}"
        for name, value in arguments.items()
        if type(value) in (str, int) and name not in (*_OLD, *_NEW, *_CONTENTS, "description")
    )
    action = FileAction(_shorten(" ".join([tool, *label_parts])))
    if path is None:
        action.changes = [each for text in strings_in(arguments) for each in _PATCHED.findall(text)]
        return action
    action.secret = path if is_secret(path.replace("\\", "/")) else None
    if _READING.search(verb):
        action.reads, action.first_line = path, max(1, _first_number(arguments, _FIRST_LINES) or 1)
        limit = _first_number(arguments, ("limit",))
        action.end_at(_first_number(arguments, _LAST_LINES) if limit is None else action.first_line + limit - 1)
    elif _WRITING.search(verb):
        action.changes = [path]
        edits = arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]
        for edit in (each for each in edits if isinstance(each, dict)):
            old, new = _first_string(edit, _OLD), _first_string(edit, _NEW)
            if old and new is not None:
                action.edits.append((path, old, new))
        if not action.edits and (content := _first_string(arguments, _CONTENTS)) is not None and "append" not in verb:
            action.writes = {path: content}
    return action


def _shell_action(tool: str, command: str) -> FileAction:
    action = FileAction(f"{tool}: {_shorten(command)}", command)
    if cd := _CHANGE_FOLDER.match(command):
        action.folder, command = cd[1].strip("'\"").replace("\\ ", " "), command[cd.end() :]
    shell_lines = _take_heredocs(action, command)
    searched = shell_lines if action.writes else shell_lines[:1]
    changed = [match[3] for line in searched for match in _REDIRECT.finditer(line)]
    for step in (step for line in searched for step in re.split(r"&&|\|\|", line) if _IN_PLACE.search(step)):
        changed += re.findall(rf" {_FILE}\s*(?:;|$)", step)
    if not action.writes:
        changed += _OPENED_TO_WRITE.findall(command)
    action.changes = list(dict.fromkeys([*map(action.locate, changed), *_PATCHED.findall(command)]))
    action.secret = secret_named_in("\n".join(shell_lines))
    if "\n" in command.strip() and not action.writes:
        action.script = command
    elif len(command) < _LONGEST_COMMAND_LINE and (read := _PRINTS_FILE.fullmatch(command.strip())):
        action.reads, action.first_line = action.locate(read[1] or read[4]), int(read[2] or read[3] or 1)
        if end := _SED_RANGE.search(command) or _HEAD_COUNT.search(command):
            action.end_at(int(end[1]))
    return action


def _take_heredocs(action: FileAction, command: str) -> list[str]:
    """Add the files that here-documents write to `action`, and return the command's lines outside those documents."""
    shell_lines, lines = [], iter(command.split("\n"))
    for line in (each[:_LONGEST_COMMAND_LINE] for each in lines):
        shell_lines.append(line)
        if heredoc := _HEREDOC.search(line):
            body = "\n".join(takewhile(heredoc[1].__ne__, lines))
            target = _REDIRECT.search(line)
            if target and target[1] != ">>" and not target[2] and re.search(r"\b(cat|tee)\b", line):
                action.writes[action.locate(target[3])] = body
    return shell_lines
