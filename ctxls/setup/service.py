"""Sets a host up, removes its set-up, and reports how far each host is set up. Every result can be sent as JSON."""

from pathlib import Path
from typing import Literal

from ctxls.base.errors import CtxlsError
from ctxls.hosts import host_named, hosts_with
from ctxls.hosts.setup_changes import SCOPES, OwnFile, SetupTarget, setup_target
from ctxls.protocol.setup_records import ConfigDiff, HostStatus, ScopeStatus, SetupResult, SetupScope
from ctxls.setup.configs.atomic_writes import Write
from ctxls.setup.configs.redacted_diff import redacted_diff
from ctxls.setup.launcher_script import write_launcher
from ctxls.setup.plan import SetupPlan, setup_of


def _provider(host: str, target: SetupTarget) -> str:
    provided_by = getattr(setup_of(host), "provided_by", None)
    return provided_by(target) if provided_by else ""


def _display_path(file: Path, root: Path) -> str:
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)


def _describe_write(write: Write, plan: SetupPlan, root: Path) -> ConfigDiff:
    path = _display_path(write.file, root)
    action: Literal["create", "change", "delete"] = "change"
    if write.before is None:
        action = "create"
    elif write.after is None:
        action = "delete"
    own = action != "change" or any(isinstance(each, OwnFile) for each in plan.declared.get(write.file, ()))
    return ConfigDiff(path=path, action=action, own=own, diff=redacted_diff(write, path, plan.changes_in(write.file)))


def set_up(
    root: Path, host: str, scope: SetupScope = "project", *, remove: bool = False, dry_run: bool = False
) -> SetupResult:
    """Change all of the host's files, or none if one fails. A dry run writes nothing at all."""
    target = setup_target(root, scope)
    plan = SetupPlan(host, target, remove=remove)
    if not dry_run:
        if not remove:
            write_launcher(target.launcher)
        plan.carry_out()
    return SetupResult(
        host=host,
        title=host_named(host).title,
        scope=scope,
        remove=remove,
        dry_run=dry_run,
        launcher=str(target.launcher),
        files=[_describe_write(write, plan, root) for write in plan.writes],
        provided_by=_provider(host, target),
        next="" if remove else setup_of(host).NEXT,
    )


def _scope_status(host: str, target: SetupTarget) -> ScopeStatus:
    try:
        making, removing = SetupPlan(host, target), SetupPlan(host, target, remove=True)
    except CtxlsError as error:
        return ScopeStatus(state="unreadable", detail=str(error))
    if not removing.writes:
        provider = _provider(host, target)
        return ScopeStatus(state="provided" if provider else "not set up", detail=provider)
    files = ", ".join(_display_path(each.file, target.root) for each in making.writes)
    if not files:
        return ScopeStatus(state="set up", detail="")
    return ScopeStatus(state="partly set up" if making.matches_last_setup() else "out of date", detail=files)


def host_statuses(root: Path) -> list[HostStatus]:
    project, user = (setup_target(root, scope) for scope in SCOPES)
    return [
        HostStatus(
            host=host,
            title=host_named(host).title,
            present=any(map(setup_of(host).is_present, (project, user))),
            project=_scope_status(host, project),
            user=_scope_status(host, user),
        )
        for host in hosts_with("setup")
    ]
