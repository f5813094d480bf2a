"""Answers the requests about the server's state and the hosts' set-up."""

from ctxls.base.launcher import launcher_file
from ctxls.base.pausing import set_paused
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.panel_records import status_result
from ctxls.lsp.requests.registry import handles
from ctxls.protocol import messages
from ctxls.protocol.setup_records import Diagnosis, HostsResult, SetupResult, StatusResult
from ctxls.setup.service import host_statuses, set_up


@handles(messages.STATUS)
async def _status(folder: WorkspaceFolder, params: messages.NoParams) -> StatusResult:
    return await folder.reading(lambda: status_result(folder))


@handles(messages.PAUSE)
async def _pause(folder: WorkspaceFolder, params: messages.PauseParams) -> StatusResult:
    await folder.in_order(lambda: set_paused(params.paused))
    return await _status(folder, messages.NoParams())


@handles(messages.HOSTS)
async def _hosts(folder: WorkspaceFolder, params: messages.NoParams) -> HostsResult:
    return HostsResult(str(launcher_file()), await folder.reading(lambda: host_statuses(folder.root)))


@handles(messages.SETUP)
async def _setup(folder: WorkspaceFolder, params: messages.SetupParams) -> SetupResult:
    return await folder.in_order(
        lambda: set_up(folder.root, params.host, params.scope, remove=params.remove, dry_run=params.dryRun)
    )


@handles(messages.DOCTOR)
async def _doctor(folder: WorkspaceFolder, params: messages.NoParams) -> Diagnosis:
    return await folder.reading(lambda: folder.workspace.doctor.diagnose())
