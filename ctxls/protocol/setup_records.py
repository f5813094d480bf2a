"""The records about the server's health and the hosts' set-up."""

from typing import Literal, NamedTuple, TypedDict

SetupScope = Literal["project", "user"]
SetupState = Literal["not set up", "provided", "set up", "partly set up", "out of date", "unreadable"]


class HookFailure(NamedTuple):
    host: str
    event: str
    time: float
    message: str


class StatusResult(NamedTuple):
    state: Literal["indexing", "ready", "failed"]
    done: int  # the progress while indexing
    total: int
    message: str | None  # why it failed
    paused: bool
    hookFailures: list[HookFailure]


class ScopeStatus(TypedDict):
    state: SetupState
    detail: str  # the files that set-up would change, why one is unreadable, or what provides it all


class HostStatus(TypedDict):
    """One entry of what `ctxls setup --json` lists."""

    host: str
    title: str
    present: bool
    project: ScopeStatus
    user: ScopeStatus


class HostsResult(NamedTuple):
    launcher: str
    hosts: list[HostStatus]


class ConfigDiff(TypedDict):
    path: str
    action: Literal["create", "change", "delete"]
    own: bool  # the file holds nothing but what ctxls wrote
    diff: str


class SetupResult(TypedDict):
    """What `ctxls setup HOST --json` prints."""

    host: str
    title: str
    scope: SetupScope
    remove: bool
    dry_run: bool
    launcher: str
    files: list[ConfigDiff]  # only those that change
    provided_by: str  # what makes set-up needless, if anything does
    next: str  # what the user must still do, if anything


class Check(TypedDict):
    subject: str  # what was checked: a part of ctxls, or a host's name
    level: Literal["ok", "note", "problem"]  # a note may be just as the user wants it
    message: str
    fix: str


class Diagnosis(TypedDict):
    """What `ctxls doctor --json` prints."""

    ok: bool  # no check found a problem
    checks: list[Check]
