"""Tells from a command line whether its output is a log (of tests, a build, an install or a linter) or data.

A program that is not known to write a log prints data, so `cat test.log` is never cut as one. Nor is
`pytest | grep FAILED` or `pytest | tail -50`: the agent has chosen those lines itself.
"""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy

_LOGGERS = lazy(
    r"(?:py\.?test|unittest|django(?:-admin)?|manage\.py|tox|nox|jest|vitest|mocha|ava|tap|go|gotestsum|cargo|rustc"
    r"|(?:[\w-]+-)?(?:gcc|g\+\+|clang|clang\+\+)(?:-\w++)?|cc|c\+\+|tsc|vue-tsc|ruff|mypy|flake8|pylint|eslint"
    r"|golangci-lint|staticcheck|g?make|cmake|ninja|meson|ctest|bazel|just|task|mise|rake|mvnw?|gradlew?|dotnet|swift"
    r"|pip[\d.]*+|npm|pnpm|yarn|bun|turbo|nx|apt|apt-get|pre-commit)$"
)
# These run the program that a later word names.
_WRAPPERS = lazy(
    r"(?:env|time|timeout|nice|nohup|sudo|stdbuf|exec|command|xvfb-run|npx|bunx|uvx?|poetry|pipenv|pdm|hatch|bundle"
    r"|conda|coverage|python[\d.]*+|py|node|(?:ba|z|da)?sh|pwsh|powershell|docker(?:-compose)?|podman|if|then|else|do|!)$"
)
_BUILD_SUBCOMMANDS = frozenset({"build", "pull", "sync", "install", "add", "--test"})  # as a wrapper's own subcommand
_SCRIPT = lazy(r"(?:run)?(?:.*[-_])?(?:tests?|lint|build|check|ci|install)(?:[-_].*)?(?:\.(?:sh|py|[cm]?js|ps1))?$")
_READERS = frozenset("cat grep egrep rg head tail sed awk less jq git logs curl ls find".split())
_SILENT = frozenset(
    "cd pushd popd export unset set source . mkdir rm cp mv touch chmod sleep true false exit echo printf pwd".split()
    + "test [ for done fi wait set-location".split()
)
_PASS_THROUGH = frozenset("tee cat ctxls out-string".split())  # at the end of a pipe
_LISTING_FLAGS = frozenset("--help --version --collect-only --co --list --listTests --dry-run --fixtures".split())
_HEREDOC = lazy(r"<<-? ?(['\"]?)(\w++)\1([^\n]*+)\n(?:[^\n]*+\n)*?\s*+\2$", re.MULTILINE)
_COMMENT = lazy(r"^[ \t]*+#.*", re.MULTILINE)
_ASSIGNMENT = lazy(r"(?:\$env:)?\w++=")
_SHORT_FLAGS = lazy(r"-[a-zA-Z]{2,6}$")
_STDERR_REDIRECT = lazy(r"(?<!\S)(?:\d?>&\d|2> ?[^\s;&|)]++)")
_LONGEST = 10_000  # characters, without here-documents; a longer command is a script that may print anything
_DEEPEST = 3  # shells within shells


class CommandKind(NamedTuple):
    """With no command given, both are false, and only the output itself can tell."""

    writes_log: bool = False
    prints_data: bool = False
    flags: frozenset[str] = frozenset()  # the words of the steps that write a log; `-xvs` also as `-x`, `-v` and `-s`


PRINTS_DATA = CommandKind(prints_data=True)  # the result of a tool that is not a shell
_SILENT_STEP, _WRITES_LOG = CommandKind(), CommandKind(writes_log=True)


def classify_command(command: str, depth: int = 0) -> CommandKind:
    if not command.strip():
        return CommandKind()
    if command.count("<<") < 20:
        command = _HEREDOC.sub(r"\3", command)
    command = _COMMENT.sub("", command)
    if len(command) > _LONGEST or depth > _DEEPEST:
        return PRINTS_DATA
    try:
        steps = [_classify_step(words, piped, depth) for words, piped in _split_steps(command)]
    except ValueError:  # a quote is left open
        return PRINTS_DATA
    writes_log = any(each.writes_log for each in steps)
    prints_data = not writes_log or any(each.prints_data for each in steps)
    return CommandKind(writes_log, prints_data, frozenset(flag for each in steps for flag in each.flags))


def _split_steps(command: str) -> Iterator[tuple[list[str], bool]]:
    """Yield the words of each simple command, and whether it reads a pipe."""
    lexer = shlex.shlex(_STDERR_REDIRECT.sub("", command.replace("\\\n", " ")), posix=True, punctuation_chars="();|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    piped = False
    for word in (*lexer, ";"):
        if word.strip("();|&\n{}") or not word:
            words.append(word)
        else:
            if words:
                yield words, piped
            words, piped = [], "|" in word and "||" not in word


def _classify_step(words: list[str], piped: bool, depth: int) -> CommandKind:
    start = next((at for at, word in enumerate(words) if not _ASSIGNMENT.match(word)), None)
    if start is None:
        return _SILENT_STEP
    program = _program_name(words[start])
    if _WRAPPERS.match(program):
        has_shell = any(_program_name(word).endswith(("sh", "shell")) for word in words)
        for option, line in pairwise(words[start:]):
            if option.lower() in ("-c", "-lc", "-ec", "-command") and has_shell:
                return classify_command(line, depth + 1)
    if not (kind := _output_of_step(words[start:], piped)).writes_log:
        return kind
    flags = set(words)
    for word in filter(_SHORT_FLAGS.match, words):
        flags.update(f"-{letter}" for letter in word[1:])
        if "vv" in word:
            flags.add("-vv")
    if program in ("go", "cargo", "dotnet", "swift") and "run" in flags:
        flags.add("--show-output")  # what the program prints is the point
    return CommandKind(writes_log=True, prints_data=bool(flags & _LISTING_FLAGS), flags=frozenset(flags))


def _output_of_step(words: list[str], piped: bool) -> CommandKind:
    program = _program_name(words[0])
    if program in _SILENT and "/" not in words[0]:
        return PRINTS_DATA if any("$(" in word or "`" in word for word in words) else _SILENT_STEP
    if piped and program in _PASS_THROUGH:
        return _SILENT_STEP
    if _LOGGERS.match(program) or _SCRIPT.match(program):
        return _WRITES_LOG
    if not _WRAPPERS.match(program):
        return _SILENT_STEP if any(word.startswith(">") for word in words) and program in _READERS else PRINTS_DATA
    for word in words[1:]:
        name = _program_name(word)
        if name in _READERS:
            break
        if _LOGGERS.match(name) or name in _BUILD_SUBCOMMANDS or (_SCRIPT.match(name) and "." in word):
            return _WRITES_LOG
    return PRINTS_DATA


def _program_name(word: str) -> str:
    return word.rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")[:100]
