"""Checks the whole chain from a host to the stored state, and mends nothing. The result can be sent as JSON."""

import os
import shlex
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal, TypedDict

from ctxls.base.agent_key import DRAFT
from ctxls.base.errors import CtxlsError
from ctxls.base.launcher import launcher_file
from ctxls.base.pausing import is_paused
from ctxls.base.storage import state_home, support
from ctxls.base.storage.disk_use import set_aside
from ctxls.base.storage.folders import fault_of
from ctxls.base.tokens import Vocabulary
from ctxls.hosts import host_named, names_with
from ctxls.hosts.health import failures
from ctxls.hosts.setup_changes import SCOPES, Scope, setup_target
from ctxls.setup.doctor_trial_runs import try_hook, try_mcp_server
from ctxls.setup.launcher_script import target_of, this_installation
from ctxls.setup.plan import SetupPlan, setup_of, was_set_up
from ctxls.setup.service import HostStatus, host_statuses
from ctxls.stores import Stores

_MOST_SESSIONS = 10_000


class Check(TypedDict):
    subject: str  # a link of the chain, or a host's name
    level: Literal["ok", "note", "problem"]  # a note may be just as the user wants it
    message: str
    fix: str


class Diagnosis(TypedDict):
    ok: bool  # no check found a problem
    checks: list[Check]


def _ok(subject: str, message: str) -> Check:
    return Check(subject=subject, level="ok", message=message, fix="")


def _note(subject: str, message: str, fix: str) -> Check:
    return Check(subject=subject, level="note", message=message, fix=fix)


def _problem(subject: str, message: str, fix: str) -> Check:
    return Check(subject=subject, level="problem", message=message, fix=fix)


def _command(host: str, scope: Scope, *options: str) -> str:
    return f"`{shlex.join(['ctxls', 'setup', host, *['--user'] * (scope == 'user'), *options])}`"


def _ago(moment: float) -> str:
    minutes = max(0, int(time.time() - moment) // 60)
    return f"{minutes} min ago" if minutes < 120 else f"{minutes // 60} h ago"


def _scopes(host: HostStatus) -> list[Scope]:
    """Those in which any of it is set up."""
    return [scope for scope in SCOPES if host[scope]["state"] in ("set up", "partly set up", "out of date")]


def _matters(root: Path, host: HostStatus) -> bool:
    recorded = (was_set_up(host["host"], setup_target(root, scope)) for scope in SCOPES)
    return host["present"] or bool(_scopes(host)) or any(recorded)


# What every door needs


def _sqlite() -> Check:
    if lacks := support.shortcomings():
        fix = f"Install ctxls with a Python whose SQLite is {support.NEEDS}."
        return _problem("sqlite", f"Python's SQLite, {support.version()}, {' and '.join(lacks)}.", fix)
    return _ok("sqlite", f"It is {support.version()}, with FTS5 and JSON1.")


def _state(stores: Stores) -> tuple[Check, dict[str, float]]:
    """With when each host's hooks were last heard in this workspace."""
    try:
        if fault := fault_of(stores.folder):
            raise fault
        stores.tasks.read(DRAFT)
        heard = {each.agent_key.host: each.seen for each in reversed(stores.sessions.since(0, _MOST_SESSIONS))}
    except CtxlsError as error:
        return _problem("state", str(error), f"Make {state_home()} writable, or set CTXLS_HOME and set up again."), {}
    if damaged := [each for folder in (stores.folder, stores.project_folder) for each in set_aside(folder)]:
        fix = "Save what you need with `sqlite3 FILE .recover`, enter it again, and delete the file."
        return _problem("state", f"Damaged, and set aside: {', '.join(map(str, damaged))}.", fix), heard
    return _ok("state", f"{state_home()} is writable."), heard


def _ground(stores: Stores) -> Iterator[Check]:
    try:
        stores.settings()
        yield _ok("settings", "They are valid.")
    except CtxlsError as error:
        yield _problem("settings", str(error), "Mend or remove that setting.")
    if Vocabulary(briefly=True).counter().source == "counted":
        yield _ok("vocabulary", "Tokens are counted.")
    else:
        fix = "Let ctxls download it once, without CTXLS_OFFLINE; or set TIKTOKEN_CACHE_DIR to a copy of o200k_base."
        yield _note("vocabulary", "It is missing or damaged, so token counts are estimates.", fix)
    if git := shutil.which("git"):
        yield _ok("git", f"It is {git}.")
    else:
        yield _note("git", "It is not on PATH, so packs hold no diffs.", "Install git.")
    if is_paused():
        yield _problem("pause", "ctxls is paused: it pins, injects and trims nothing.", "Run `ctxls resume`.")


# The way from a host to ctxls


def _launcher(root: Path, again: str) -> Iterator[Check]:
    """`again` is a command that writes it anew."""
    launcher, this = launcher_file(), this_installation()
    target, fix = target_of(launcher), f"Run {again}."
    if not launcher.exists():
        yield _problem("launcher", f"{launcher} is missing, so hosts cannot start ctxls.", fix)
    elif target is None or not os.access(launcher, os.X_OK):
        yield _problem("launcher", f"{launcher} is damaged or cannot be run.", fix)
    elif not target.exists():
        yield _problem("launcher", f"{launcher} runs an installation that is gone ({target.python}).", fix)
    else:
        other = f"{launcher} runs another installation: ctxls {target.version} with {target.python}."
        if target.start == this.start:
            yield _ok("launcher", f"{launcher} runs this ctxls, {this.version}.")
        else:
            yield (_note if target.version == this.version else _problem)("launcher", other, fix)
        place, fix = setup_target(root, "project"), f"Run {again}. If that does not help, install ctxls again."
        for subject, cause, works in (
            ("hook", try_hook(place), "A typed rule came back after a compaction."),
            ("mcp", try_mcp_server(place), "The server shook hands and listed its tools."),
        ):
            yield _problem(subject, f"A trial run failed: {cause}", fix) if cause else _ok(subject, works)


def _host(root: Path, host: HostStatus, heard: float | None) -> Iterator[Check]:
    name, title, scopes = host["host"], host["title"], _scopes(host)
    for scope in SCOPES:
        state, detail = host[scope]["state"], host[scope]["detail"]
        said = f"{title} is {state} for the {scope}"
        if state == "unreadable":
            yield _problem(name, detail, f"Once that is mended, run {_command(name, scope, '--dry-run')}.")
        elif state == "set up":
            yield _ok(name, f"{said}.")
        elif scope in scopes:
            yield _problem(name, f"{said}: see {detail}.", f"Run {_command(name, scope)}.")
    places = [setup_target(root, scope) for scope in scopes]
    if len(places) == 2 and SetupPlan(name, places[0]).declared != SetupPlan(name, places[1]).declared:
        message = f"{title} is set up twice, for the project and for the user, so its hooks may run twice."
        yield _problem(name, message, f"Run {_command(name, 'project', '--remove')}.")
    if is_provided := host["user"]["state"] == "provided":
        yield _ok(name, f"{title} needs no set-up: {host['user']['detail']} provides it all.")
        places = [setup_target(root, scope) for scope in SCOPES]
    for finding in dict.fromkeys(each for place in places for each in setup_of(name).findings(place)):
        yield _problem(name, *finding)
    if notes := getattr(setup_of(name), "notes", None):
        for finding in dict.fromkeys(each for place in places for each in notes(place)):
            yield _note(name, *finding)
    if heard:
        yield _ok(name, f"Its hooks were last heard {_ago(heard)}.")
    elif scopes or is_provided:
        fix = f"{setup_of(name).NEXT or f'Restart {title}.'} Then send it a prompt here."
        yield _note(name, "None of its hooks has been heard in this workspace yet.", fix)
    elif all(host[scope]["state"] == "not set up" for scope in SCOPES):
        yield _note(name, f"{title} is here, but not set up.", f"Run {_command(name, 'project')}.")


def _failures(root: Path) -> Iterator[Check]:
    for failure in failures(root):
        title = host_named(failure.host).title if failure.host in names_with("hooks") else "an unknown host"
        message = f"A hook of {title} ({failure.event}) failed {_ago(failure.time)}: {failure.message}"
        fix = "Mend that cause, or upgrade ctxls. This clears when the hook next succeeds, or after a day."
        yield _problem(failure.host, message, fix)


def diagnose(root: Path) -> Diagnosis:
    """It starts a hook and a server, and so takes a few seconds."""
    if (sqlite := _sqlite())["level"] == "problem":  # the other checks rely on it
        return Diagnosis(ok=False, checks=[sqlite])
    with closing(Stores(root)) as stores:
        state, heard = _state(stores)
        checks = [sqlite, state, *_ground(stores)]
    hosts = [host for host in host_statuses(root) if host["host"] in heard or _matters(root, host)]
    commands = [_command(host["host"], scope) for host in hosts for scope in _scopes(host)]
    commands += [_command(host["host"], "user") for host in hosts if host["user"]["state"] == "provided"]
    if commands:
        checks += _launcher(root, commands[0])
    elif not hosts:
        checks.append(_note("hosts", "No agent was found or is set up.", "Run `ctxls setup` to see the hosts."))
    for host in hosts:
        checks += _host(root, host, heard.get(host["host"]))
    checks += _failures(root)
    return Diagnosis(ok=all(check["level"] != "problem" for check in checks), checks=checks)
