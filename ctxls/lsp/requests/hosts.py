"""Requests about the server's state and the hosts' set-up."""

from functools import partial

from ctxls.base.launcher import launcher_file
from ctxls.base.pausing import set_paused
from ctxls.hosts.setup_changes import SCOPES
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.requests.table import BOOLEAN, STRING, Json, request
from ctxls.setup.service import host_statuses, set_up


@request("status")
async def _status(folder: WorkspaceFolder, params: Json) -> Json:
    return await folder.reading(folder.status)


@request("pause", "paused", paused=BOOLEAN)
async def _pause(folder: WorkspaceFolder, params: Json) -> Json:
    await folder.in_order(lambda: set_paused(params["paused"]))
    return await _status(folder, params)


@request("hosts")
async def _hosts(folder: WorkspaceFolder, params: Json) -> Json:
    return {"launcher": str(launcher_file()), "hosts": await folder.reading(lambda: host_statuses(folder.root))}


@request("setup", "host", host=STRING, scope={"enum": list(SCOPES)}, dryRun=BOOLEAN, remove=BOOLEAN)
async def _setup(folder: WorkspaceFolder, params: Json) -> Json:
    options = {"remove": params.get("remove", False), "dry_run": params.get("dryRun", False)}
    return dict(
        await folder.in_order(partial(set_up, folder.root, params["host"], params.get("scope", "project"), **options))
    )


@request("doctor")
async def _doctor(folder: WorkspaceFolder, params: Json) -> Json:
    return dict(await folder.reading(lambda: folder.workspace.doctor.diagnose()))
