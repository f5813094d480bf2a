"""The records with which a host declares what set-up puts into its config files.

`ctxls.setup` makes these changes and undoes them. It stores them under their class names, so those must not change.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol, get_args

from ctxls.base.launcher import launcher_file, quote_for_shell
from ctxls.protocol.setup_records import SetupScope
from ctxls.task.notice_mark import NOTICE_MARK

SCOPES: tuple[SetupScope, ...] = get_args(SetupScope)

HOOK_SECONDS = 10  # the time limit that a host is told to give a hook. The hook gives up by itself well before


class SetupTarget(NamedTuple):
    """Says where ctxls is being set up: for one project, or for all of a user's."""

    scope: SetupScope
    root: Path  # the workspace
    home: Path  # the user's home folder
    launcher: Path

    def main_checkout(self) -> Path:
        """Find the main checkout as hosts do: a linked worktree's `.git` file points to `MAIN/.git/worktrees/NAME`."""
        with suppress(OSError, ValueError):
            pointer = (self.root / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
            if (git_folder := (self.root / pointer).resolve()).match(".git/worktrees/*"):
                return git_folder.parents[2]
        return self.root

    def hook_command(self, host: str) -> str:
        """Return the shell command that runs a hook.

        It does nothing once the launcher is gone, except on Windows, where no test for a file suits every shell.
        """
        launcher = quote_for_shell(self.launcher)
        if self.launcher.suffix == ".cmd":
            return f"{launcher} hook {host}"
        return f"[ ! -x {launcher} ] || exec {launcher} hook {host}"

    def hooks(self, host: str, file: Path, matchers: dict[str, str], timeout: int = HOOK_SECONDS) -> "list[JsonItem]":
        """Return a hook for each event in `matchers`, in the format that Claude Code introduced and others adopted."""
        group = {"hooks": [{"type": "command", "command": self.hook_command(host), "timeout": timeout}]}
        return [
            JsonItem(file, ("hooks", event), {"matcher": matcher, **group} if matcher else group)
            for event, matcher in matchers.items()
        ]

    def instructions(self, *, trims: bool) -> str:
        """Return a few lines for the agent. `trims` says that this host lets hooks trim a command's output."""
        program = quote_for_shell(self.launcher)
        lines = [
            "Before you read or change code, call ctxls's get_project_context; find things with search_code.",
            f"A note that a hook adds under {NOTICE_MARK} retells the user's prompts and constraints, "
            "and the task's state.",
            f"Open a `ref:` with read_ref, or with `{program} ref REF`.",
        ]
        if not trims:
            lines.append(f"Run tests and builds as `{program} run -- COMMAND`: it keeps the failures, less the noise.")
        return "\n".join(f"- {line}" for line in lines)


def setup_target(root: Path, scope: SetupScope) -> SetupTarget:
    return SetupTarget(scope, root, Path.home().resolve(), launcher_file())


class KeyedChange(NamedTuple):
    """A value at a path of keys in a JSON or TOML file. A host uses one of the subclasses."""

    file: Path
    path: tuple[str, ...]
    value: Any


class JsonValue(KeyedChange):
    """A key that is ctxls's alone, such as its entry among the MCP servers."""


class JsonItem(KeyedChange):
    """An item of a list that others share, such as a hook."""


class JsonDefault(KeyedChange):
    """A key that the file needs, such as its version. It is set only if it is missing."""


class TomlTable(KeyedChange):
    """A table that is ctxls's alone. Its value is a dictionary."""


class TextChange(NamedTuple):
    """Lines of a text file. A host uses one of the subclasses."""

    file: Path
    text: str


class TextBlock(TextChange):
    """Marked lines in a Markdown file that the user writes too."""


class IgnoreRule(TextChange):
    """A pattern in a file of git's ignore rules."""


class OwnFile(TextChange):
    """A file that holds nothing but what ctxls wrote."""


Change = JsonValue | JsonItem | JsonDefault | TomlTable | TextBlock | IgnoreRule | OwnFile


class Finding(NamedTuple):
    """Something that keeps ctxls from working, which `ctxls doctor` reports."""

    problem: str
    fix: str


class Setup(Protocol):
    """A host's `setup` module has these members.

    It may also have three more functions of a target. `findings` yields what in the host's own settings keeps ctxls
    from working, and `notes` what the user may have intended. `provided_by` names what makes set-up needless.
    """

    NEXT: str  # what the user must still do after set-up, if anything

    def is_present(self, target: SetupTarget) -> bool:
        """Return whether the user seems to have this host."""

    def changes(self, target: SetupTarget) -> list[Change]: ...

    def instruction_files(self, target: SetupTarget) -> list[Path]:
        """Return the files of that scope that the host would put in every request, whether they exist or not."""
