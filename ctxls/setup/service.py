"""Setting a host up, taking that back, and finding how far each is set up. Every result can be sent as JSON."""

from pathlib import Path
from typing import Literal, TypedDict

from ctxls.base.errors import CtxlsError
from ctxls.hosts import host_named, names_with
from ctxls.hosts.setup_changes import SCOPES, OwnFile, Scope, SetupTarget, setup_target
from ctxls.setup.configs.diffs import diff_of
from ctxls.setup.configs.plans import SetupPlan, setup_of
from ctxls.setup.configs.writing import Write
from ctxls.setup.launcher_script import write_launcher

State = Literal["not set up", "provided", "set up", "partly set up", "out of date", "unreadable"]


class ConfigDiff(TypedDict):
    path: str
    action: Literal["create", "change", "delete"]
    own: bool  # it holds nothing but what ctxls wrote
    diff: str


class Outcome(TypedDict):
    host: str
    title: str
    scope: Scope
    remove: bool
    dry_run: bool
    launcher: str
    files: list[ConfigDiff]  # only those that change
    provided_by: str  # what makes set-up needless, if anything does
    next: str  # what the user must still do, if anything


class Standing(TypedDict):
    state: State
    detail: str  # the files that set-up would change, why one is unreadable, or what provides it all


class HostStatus(TypedDict):
    host: str
    title: str
    present: bool
    project: Standing
    user: Standing


def _provider(host: str, place: SetupTarget) -> str:
    provided_by = getattr(setup_of(host), "provided_by", None)
    return provided_by(place) if provided_by else ""


def _shown(file: Path, root: Path) -> str:
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)


def _described(write: Write, plan: SetupPlan, root: Path) -> ConfigDiff:
    path = _shown(write.file, root)
    action: Literal["create", "change", "delete"]
    action = "create" if write.before is None else "delete" if write.after is None else "change"
    own = action != "change" or any(isinstance(each, OwnFile) for each in plan.declared.get(write.file, ()))
    return ConfigDiff(path=path, action=action, own=own, diff=diff_of(write, path, plan.changes_in(write.file)))


def set_up(root: Path, host: str, scope: Scope = "project", *, remove: bool = False, dry_run: bool = False) -> Outcome:
    """It changes all the files or none. A dry run writes nothing at all."""
    place = setup_target(root, scope)
    plan = SetupPlan(host, place, remove=remove)
    if not dry_run:
        if not remove:
            write_launcher(place.launcher)
        plan.carry_out()
    return Outcome(
        host=host,
        title=host_named(host).title,
        scope=scope,
        remove=remove,
        dry_run=dry_run,
        launcher=str(place.launcher),
        files=[_described(write, plan, root) for write in plan.writes if write.before != write.after],
        provided_by=_provider(host, place),
        next="" if remove else setup_of(host).NEXT,
    )


def _standing(host: str, place: SetupTarget) -> Standing:
    try:
        making, removing = SetupPlan(host, place), SetupPlan(host, place, remove=True)
    except CtxlsError as error:
        return Standing(state="unreadable", detail=str(error))
    if all(each.before == each.after for each in removing.writes):
        provider = _provider(host, place)
        return Standing(state="provided" if provider else "not set up", detail=provider)
    files = ", ".join(_shown(each.file, place.root) for each in making.writes if each.before != each.after)
    return Standing(
        state="set up" if not files else "partly set up" if making.is_as_recorded else "out of date", detail=files
    )


def host_statuses(root: Path) -> list[HostStatus]:
    project, user = (setup_target(root, scope) for scope in SCOPES)
    return [
        HostStatus(
            host=host,
            title=host_named(host).title,
            present=any(map(setup_of(host).is_present, (project, user))),
            project=_standing(host, project),
            user=_standing(host, user),
        )
        for host in names_with("setup")
    ]
