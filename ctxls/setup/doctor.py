"""Checks each step from a host to the stored state, for `ctxls doctor`. It names each fix, but makes none."""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ctxls.activity.sessions import Sessions
from ctxls.base.agent_key import DRAFT
from ctxls.base.errors import CtxlsError
from ctxls.base.launcher import launcher_file
from ctxls.base.pausing import is_paused
from ctxls.base.settings import Settings
from ctxls.base.storage import state_home
from ctxls.base.storage.disk_use import damaged_files
from ctxls.base.storage.state_paths import try_writing
from ctxls.base.tokens.counter import Vocabulary
from ctxls.hosts import host_named, hosts_with
from ctxls.hosts.hooking.failure_log import recent_failures
from ctxls.hosts.setup_changes import SCOPES, setup_target
from ctxls.protocol.setup_records import Check, Diagnosis, HostStatus, SetupScope
from ctxls.setup.doctor_trial_runs import run_trial, try_hook, try_mcp_server
from ctxls.setup.launcher_script import target_of, this_installation
from ctxls.setup.plan import SetupPlan, setup_of, was_set_up
from ctxls.setup.service import host_statuses
from ctxls.task.store import TaskStore

_MAX_SESSIONS = 10_000
_SQLITE_TRIALS = {"FTS5": "CREATE VIRTUAL TABLE trial USING fts5(text)", "JSON1": "SELECT value FROM json_each('[]')"}


@dataclass
class Doctor:
    root: Path
    settings: Callable[[], Settings]
    state_folders: Callable[[], list[Path]]  # the workspace's, then the project's
    tasks: TaskStore
    sessions: Sessions

    def diagnose(self) -> Diagnosis:
        """Run every check. That takes a few seconds, because it starts a hook and a server."""
        if (sqlite := _check_sqlite())["level"] == "problem":  # the other checks rely on it
            return Diagnosis(ok=False, checks=[sqlite])
        root, (state, last_hook_times) = self.root, self._check_state()
        checks = [sqlite, state, *self._check_environment()]
        hosts = [host for host in host_statuses(root) if host["host"] in last_hook_times or _is_in_use(root, host)]
        commands = [_setup_command(host["host"], scope) for host in hosts for scope in _scopes_set_up(host)]
        commands += [_setup_command(host["host"], "user") for host in hosts if host["user"]["state"] == "provided"]
        if commands:
            checks += _check_launcher(root, commands[0])
        elif not hosts:
            checks.append(_note("hosts", "No agent was found or is set up.", "Run `ctxls setup` to see the hosts."))
        for host in hosts:
            checks += _check_host(root, host, last_hook_times.get(host["host"]))
        checks += _check_hook_failures(root)
        return Diagnosis(ok=all(check["level"] != "problem" for check in checks), checks=checks)

    def _check_state(self) -> tuple[Check, dict[str, float]]:
        """Check the stored state, and also return when each host last ran a hook in this workspace."""
        try:
            folders = self.state_folders()
            if failure := try_writing(folders[0]):
                raise failure
            self.tasks.read(DRAFT)
            times = {each.agent_key.host: each.seen for each in reversed(self.sessions.since(0, _MAX_SESSIONS))}
        except CtxlsError as error:
            fix = f"Make {state_home()} writable, or set CTXLS_HOME and set up again."
            return _problem("state", str(error), fix), {}
        if damaged := [file for folder in folders for file in damaged_files(folder)]:
            fix = "Save what you need with `sqlite3 FILE .recover`, enter it again, and delete the file."
            return _problem("state", f"Damaged, and set aside: {', '.join(map(str, damaged))}.", fix), times
        return _ok("state", f"{state_home()} is writable."), times

    def _check_environment(self) -> Iterator[Check]:
        try:
            self.settings()
            yield _ok("settings", "They are valid.")
        except CtxlsError as error:
            yield _problem("settings", str(error), "Mend or remove that setting.")
        if Vocabulary(short_lived=True).counter().source == "counted":
            yield _ok("vocabulary", "Tokens are counted.")
        else:
            fix = (
                "Let ctxls download it once, without CTXLS_OFFLINE; or set TIKTOKEN_CACHE_DIR to a copy of o200k_base."
            )
            yield _note("vocabulary", "It is missing or damaged, so token counts are estimates.", fix)
        if git := shutil.which("git"):
            yield _ok("git", f"It is {git}.")
        else:
            yield _note("git", "It is not on PATH, so packs hold no diffs.", "Install git.")
        if is_paused():
            yield _problem("pause", "ctxls is paused: it pins, injects and trims nothing.", "Run `ctxls resume`.")


def _ok(subject: str, message: str) -> Check:
    return Check(subject=subject, level="ok", message=message, fix="")


def _note(subject: str, message: str, fix: str) -> Check:
    return Check(subject=subject, level="note", message=message, fix=fix)


def _problem(subject: str, message: str, fix: str) -> Check:
    return Check(subject=subject, level="problem", message=message, fix=fix)


def _setup_command(host: str, scope: SetupScope, *options: str) -> str:
    scope_options = ["--user"] if scope == "user" else []
    return f"`{' '.join(['ctxls setup', host, *scope_options, *options])}`"


def _ago(moment: float) -> str:
    minutes = max(0, int(time.time() - moment) // 60)
    return f"{minutes} min ago" if minutes < 120 else f"{minutes // 60} h ago"


def _scopes_set_up(host: HostStatus) -> list[SetupScope]:
    """Return the scopes in which the host is at least partly set up."""
    return [scope for scope in SCOPES if host[scope]["state"] in ("set up", "partly set up", "out of date")]


def _is_in_use(root: Path, host: HostStatus) -> bool:
    recorded = (was_set_up(host["host"], setup_target(root, scope)) for scope in SCOPES)
    return host["present"] or bool(_scopes_set_up(host)) or any(recorded)


def _check_sqlite() -> Check:
    version = ".".join(map(str, sqlite3.sqlite_version_info))
    faults = ["is too old"] if sqlite3.sqlite_version_info < (3, 30) else []  # FILTER on an aggregate needs 3.30
    with closing(sqlite3.connect(":memory:")) as connection:
        for extension, statement in _SQLITE_TRIALS.items():
            try:
                connection.execute(statement)
            except sqlite3.OperationalError:
                faults.append(f"lacks {extension}")
    if faults:
        fix = "Install ctxls with a Python whose SQLite is 3.30 or later with FTS5 and JSON1."
        return _problem("sqlite", f"Python's SQLite, {version}, {' and '.join(faults)}.", fix)
    return _ok("sqlite", f"It is {version}, with FTS5 and JSON1.")


def _check_launcher(root: Path, setup_command: str) -> Iterator[Check]:
    """Check the launcher, and try a hook and the server through it. `setup_command` would write it again."""
    launcher, this = launcher_file(), this_installation()
    installation, fix = target_of(launcher), f"Run {setup_command}."
    if not launcher.exists():
        yield _problem("launcher", f"{launcher} is missing, so hosts cannot start ctxls.", fix)
    elif installation is None or not os.access(launcher, os.X_OK):
        yield _problem("launcher", f"{launcher} is damaged or cannot be run.", fix)
    elif not installation.exists():
        yield _problem("launcher", f"{launcher} runs an installation that is gone ({installation.python}).", fix)
    else:
        other = f"{launcher} runs another installation: ctxls {installation.version} with {installation.python}."
        if installation.start == this.start:
            yield _ok("launcher", f"{launcher} runs this ctxls, {this.version}.")
        else:
            report = _note if installation.version == this.version else _problem
            yield report("launcher", other, fix)
        target, fix = setup_target(root, "project"), f"Run {setup_command}. If that does not help, install ctxls again."
        for subject, cause, works in (
            ("hook", run_trial(try_hook, target), "A typed rule came back after a compaction."),
            ("mcp", run_trial(try_mcp_server, target), "The server shook hands and listed its tools."),
        ):
            yield _problem(subject, f"A trial run failed: {cause}", fix) if cause else _ok(subject, works)


def _check_host(root: Path, host: HostStatus, last_hook_time: float | None) -> Iterator[Check]:
    name, title, scopes = host["host"], host["title"], _scopes_set_up(host)
    for scope in SCOPES:
        state, detail = host[scope]["state"], host[scope]["detail"]
        status = f"{title} is {state} for the {scope}"
        if state == "unreadable":
            yield _problem(name, detail, f"Once that is mended, run {_setup_command(name, scope, '--dry-run')}.")
        elif state == "set up":
            yield _ok(name, f"{status}.")
        elif scope in scopes:
            yield _problem(name, f"{status}: see {detail}.", f"Run {_setup_command(name, scope)}.")
    targets = [setup_target(root, scope) for scope in scopes]
    if len(targets) == 2 and SetupPlan(name, targets[0]).declared != SetupPlan(name, targets[1]).declared:
        message = f"{title} is set up twice, for the project and for the user, so its hooks may run twice."
        yield _problem(name, message, f"Run {_setup_command(name, 'project', '--remove')}.")
    if is_provided := host["user"]["state"] == "provided":
        yield _ok(name, f"{title} needs no set-up: {host['user']['detail']} provides it all.")
        targets = [setup_target(root, scope) for scope in SCOPES]
    for function, report in (("findings", _problem), ("notes", _note)):
        if find := getattr(setup_of(name), function, None):
            for finding in dict.fromkeys(each for target in targets for each in find(target)):
                yield report(name, *finding)
    if last_hook_time:
        yield _ok(name, f"Its hooks were last heard {_ago(last_hook_time)}.")
    elif scopes or is_provided:
        fix = f"{setup_of(name).NEXT or f'Restart {title}.'} Then send it a prompt here."
        yield _note(name, "None of its hooks has been heard in this workspace yet.", fix)
    elif all(host[scope]["state"] == "not set up" for scope in SCOPES):
        yield _note(name, f"{title} is here, but not set up.", f"Run {_setup_command(name, 'project')}.")


def _check_hook_failures(root: Path) -> Iterator[Check]:
    for failure in recent_failures(root):
        title = host_named(failure.host).title if failure.host in hosts_with("hooks") else "an unknown host"
        message = f"A hook of {title} ({failure.event}) failed {_ago(failure.time)}: {failure.message}"
        fix = "Mend that cause, or upgrade ctxls. This clears when the hook next succeeds, or after a day."
        yield _problem(failure.host, message, fix)
