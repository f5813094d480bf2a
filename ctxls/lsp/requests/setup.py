"""Answers the requests about the server's state and the hosts' set-up."""

from ctxls.base.launcher import launcher_file
from ctxls.base.pausing import set_paused
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.requests.registry import request
from ctxls.protocol.setup_records import Diagnosis, HostsResult, SetupResult, SetupScope, StatusResult
from ctxls.setup.service import host_statuses, set_up


@request("ctxls/status")
def _status(folder: WorkspaceFolder) -> StatusResult:
    """Get the state of the index and the hooks."""
    return folder.status()


@request("ctxls/pause")
async def _pause(folder: WorkspaceFolder, paused: bool) -> StatusResult:
    """Pause or resume ctxls in every agent."""
    await folder.in_order(lambda: set_paused(paused))
    return await folder.reading(folder.status)


@request("ctxls/hosts")
def _hosts(folder: WorkspaceFolder) -> HostsResult:
    """List how far each host is set up."""
    return HostsResult(str(launcher_file()), host_statuses(folder.root))


@request("ctxls/setup")
async def _setup(
    folder: WorkspaceFolder, host: str, scope: SetupScope = "project", dry_run: bool = False, remove: bool = False
) -> SetupResult:
    """Set a host up, or undo that."""
    return await folder.in_order(lambda: set_up(folder.root, host, scope, remove=remove, dry_run=dry_run))


@request("ctxls/doctor")
def _doctor(folder: WorkspaceFolder) -> Diagnosis:
    """Check the installation."""
    return folder.workspace.doctor.diagnose()
