"""What set-up puts into a host's files. A host only declares it; `configs` makes it and takes it back."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, get_args

from ctxls.base.launcher import launcher_file, quote_for_shell

Scope = Literal["project", "user"]
SCOPES: tuple[Scope, ...] = get_args(Scope)

HOOK_SECONDS = 10  # the time limit to give a host for a hook, which gives up by itself well before


class SetupTarget(NamedTuple):
    scope: Scope
    root: Path  # the workspace
    home: Path  # the user's
    launcher: Path

    def main_checkout(self) -> Path:
        """As hosts find it: a linked worktree's `.git` file points to `MAIN/.git/worktrees/NAME`."""
        with suppress(OSError, ValueError):
            pointer = (self.root / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
            if (target := (self.root / pointer).resolve()).match(".git/worktrees/*"):
                return target.parents[2]
        return self.root

    def hook_command(self, host: str) -> str:
        """For the host's shell. It is silent once the launcher is gone, but on Windows no test suits every shell."""
        launcher = quote_for_shell(self.launcher)
        if self.launcher.suffix == ".cmd":
            return f"{launcher} hook {host}"
        return f"[ ! -x {launcher} ] || exec {launcher} hook {host}"

    def instructions(self, *, trims: bool) -> str:
        """A few lines for the agent. `trims` is whether ctxls can trim a command's output in that host unasked."""
        program = quote_for_shell(self.launcher)
        lines = [
            "Before you read or change code, call ctxls's get_project_context; find things with search_code.",
            "A note that a hook adds under [ctxls] retells the user's prompts and constraints, and the task's state.",
            f"Open a `ref:` with read_ref, or with `{program} ref REF`.",
        ]
        if not trims:
            lines.append(f"Run tests and builds as `{program} run -- COMMAND`: it keeps the failures, less the noise.")
        return "\n".join(f"- {line}" for line in lines)


def setup_target(root: Path, scope: Scope) -> SetupTarget:
    return SetupTarget(scope, root, Path.home().resolve(), launcher_file())


class JsonValue(NamedTuple):
    """A key that is ctxls's alone, such as its entry among the MCP servers."""

    file: Path
    path: tuple[str, ...]
    value: Any


class JsonItem(NamedTuple):
    """An item of a list that others share, such as a hook."""

    file: Path
    path: tuple[str, ...]
    value: Any


class JsonDefault(NamedTuple):
    """A key that the file needs, such as its version. It is set only if it is missing."""

    file: Path
    path: tuple[str, ...]
    value: Any


class TomlTable(NamedTuple):
    file: Path
    path: tuple[str, ...]
    value: dict[str, Any]


class TextBlock(NamedTuple):
    """Marked lines in a Markdown file that the user writes too."""

    file: Path
    text: str


class IgnoreRule(NamedTuple):
    """A pattern in a file of git's ignore rules."""

    file: Path
    pattern: str


class OwnFile(NamedTuple):
    file: Path
    text: str


Change = JsonValue | JsonItem | JsonDefault | TomlTable | TextBlock | IgnoreRule | OwnFile


class Finding(NamedTuple):
    """Something that keeps ctxls from working, for `doctor`."""

    problem: str
    fix: str


class Setup(Protocol):
    """A host's `setup` module.

    It may also have `provided_by(place) -> str`, which names what makes set-up needless there, if anything does.
    """

    NEXT: str  # what the user must still do after set-up, if anything

    def is_present(self, place: SetupTarget) -> bool:
        """Whether the user seems to have this host."""

    def changes(self, place: SetupTarget) -> list[Change]: ...

    def findings(self, place: SetupTarget) -> list[Finding]:
        """What is particular to this host, once its changes are in place."""

    def instruction_files(self, place: SetupTarget) -> list[Path]:
        """Those of that scope that it would put in every request, whether they exist or not."""
