"""What a tool call does to files, as far as its name and arguments tell. Agents name their tools alike."""

import re
from dataclasses import replace
from itertools import takewhile

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets import is_secret, mask_typed, secret_named_in
from ctxls.memory.messages import FileAction, Json, strings_in

LABEL_SOURCE_LENGTH = 4_000  # a label comes from the start of these characters, and a secret there ends within them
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
_READING = lazy(r"read|view|open|cat$", re.IGNORECASE)
_WRITING = lazy(r"write|create|edit|replace|patch|insert|delete|remove|save|append", re.IGNORECASE)

# In quotes a name may hold spaces and punctuation. Outside them a backslash escapes a space.
_FILE = r"""['"]?((?<=['"])[^'"\n$*]{1,300}\.\w+(?=['"])|(?:[\w./~@+-]|\\ )*[\w-]\.\w+)['"]?"""
_CHANGE_FOLDER = lazy(r"""\s*cd\s+('[^'\n]+'|"[^"\n]+"|(?:\\ |[^\s\\]|\\(?! ))+)\s*(?:&&|;)\s*""")
_SHOWS = lazy(
    rf"(?:cat|nl|head)(?: -\w+| \d+)* {_FILE}(?: *\| *(?:head(?: -\w+| \d+)*|sed -n ['\"]?(\d{{1,9}}),\S+))?"
    rf"|sed -n ['\"]?(\d{{1,9}}),\S+ {_FILE}(?: *\| *cat -n)?"
)
_HEREDOC = lazy(r"""<<-? ?['"]?(\w+)['"]?""")
_REDIRECT = lazy(rf"(?:(?<![\d&=>-])(>>?)|\btee(?: (-a))?) *{_FILE}")
_IN_PLACE = lazy(r"\b(?:sed -\w*i|perl -\w*i|rm |mv |git (?:checkout|restore) )")
_OPENED_TO_WRITE = lazy(rf"open\({_FILE}, *['\"][wa]")
_PATCHED = lazy(r"^(?:\*\*\* (?:Add|Update|Delete) File: |\+\+\+ b/)([^\t\r\n]*\S)", re.MULTILINE)
_LONGEST_LABEL = 160
_LONGEST_COMMAND_LINE = 2000


def _first(arguments: Json, names: tuple[str, ...]) -> str | None:
    return next((arguments[name] for name in names if isinstance(arguments.get(name), str)), None)


def _short(text: str) -> str:
    line, _, rest = text.strip().partition("\n")
    if len(line) > _LONGEST_LABEL:
        line = mask_typed(line[: 10 * _LONGEST_LABEL])  # half a key would not be recognised later
    return line[:_LONGEST_LABEL] + (" …" if rest or len(line) > _LONGEST_LABEL else "")


def action_of(tool: str, arguments: Json) -> FileAction:
    action = _by_arguments(tool, arguments)
    if not (action.secret or action.writes or action.edits):  # whatever the tool calls its arguments
        named = (value for name, value in arguments.items() if name not in (*_NOT_FILES, *_CONTENTS))
        texts = (
            text for text in strings_in(list(named)) if text != action.command and len(text) < _LONGEST_COMMAND_LINE
        )
        action.secret = next(filter(None, map(secret_named_in, texts)), None)
    return action


def masked_action(tool: str, arguments: Json | None) -> FileAction:
    """Return what a call does, fit to show. Secrets are masked before its label is cut, as half of one has no shape."""
    masked = {
        name: mask_typed(value[:LABEL_SOURCE_LENGTH]) + value[LABEL_SOURCE_LENGTH:] if isinstance(value, str) else value
        for name, value in (arguments or {}).items()
    }
    action = action_of(tool, masked).without_secret()
    return replace(action, label=mask_typed(action.label))


def _by_arguments(tool: str, arguments: Json) -> FileAction:
    path, command = _first(arguments, _PATHS), _first(arguments, _COMMANDS)
    if isinstance(arguments.get("command"), list):  # ["bash", "-lc", "..."]
        words = strings_in(arguments["command"])
        command = words[-1] if len(words) == 3 and words[1].startswith("-") else " ".join(words)
    if command is not None and (path is None or " " in command):
        return _shell(tool, command)
    shown = (
        _short(str(value)) if name in _PATHS else f"{name}={_short(str(value))}"
        for name, value in arguments.items()
        if type(value) in (str, int) and name not in (*_OLD, *_NEW, *_CONTENTS, "description")
    )
    action = FileAction(_short(" ".join([tool, *shown])))
    if path is None:
        action.changes = [each for text in strings_in(arguments) for each in _PATCHED.findall(text)]
        return action
    action.secret = path if is_secret(path.replace("\\", "/")) else None
    verb = command or tool  # an editor tool has its verb as an argument
    if _READING.search(verb):
        offset = arguments.get("offset")
        action.reads, action.first_line = path, max(1, offset) if isinstance(offset, int) else 1
    elif _WRITING.search(verb):
        action.changes = [path]
        listed = arguments.get("edits")
        for edit in listed if isinstance(listed, list) else [arguments]:
            old, new = (_first(edit, _OLD), _first(edit, _NEW)) if isinstance(edit, dict) else (None, None)
            action.edits += [(path, old, new)] if old and new is not None else []
        if not action.edits and (content := _first(arguments, _CONTENTS)) is not None and "append" not in verb:
            action.writes = {path: content}
    return action


def _shell(name: str, command: str) -> FileAction:
    action = FileAction(f"{name}: {_short(command)}", command)
    if moved := _CHANGE_FOLDER.match(command):
        action.folder, command = _unquoted(moved[1]), command[moved.end() :]
    outside, lines = [], iter(command.split("\n"))
    for line in (each[:_LONGEST_COMMAND_LINE] for each in lines):
        outside.append(line)
        target = _REDIRECT.search(line)
        if heredoc := _HEREDOC.search(line):
            body = "\n".join(takewhile(heredoc[1].__ne__, lines))
            if target and target[1] != ">>" and not target[2] and re.search(r"\b(cat|tee)\b", line):
                action.writes[located(action, target[3])] = body
    plain = outside if action.writes else outside[:1]
    changed = [match[3] for line in plain for match in _REDIRECT.finditer(line)]
    for step in (step for line in plain for step in re.split(r"&&|\|\|", line) if _IN_PLACE.search(step)):
        changed += re.findall(rf" {_FILE}\s*(?:;|$)", step)
    changed += _OPENED_TO_WRITE.findall(command) if not action.writes else []
    action.changes = list(dict.fromkeys([*(located(action, each) for each in changed), *_PATCHED.findall(command)]))
    action.secret = secret_named_in("\n".join(outside))
    if "\n" in command.strip() and not action.writes:
        action.script = command
    elif len(command) < _LONGEST_COMMAND_LINE and (shows := _SHOWS.fullmatch(command.strip())):
        action.reads, action.first_line = located(action, shows[1] or shows[4]), int(shows[2] or shows[3] or 1)
    return action


def _unquoted(word: str) -> str:
    return word.strip("'\"").replace("\\ ", " ")


def located(action: FileAction, path: str) -> str:
    path = path.replace("\\ ", " ").removeprefix("./")
    return f"{action.folder.rstrip('/')}/{path}" if action.folder and not path.startswith(("/", "~")) else path
