"""Builds the records that the editor's panels show, for requests and for notifications alike."""

from ctxls.attach.held_items import held_items
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.pausing import is_paused
from ctxls.code.packs.pack import Pack
from ctxls.code.service.index_freshness import IndexStatus
from ctxls.code.service.working_set import working_set
from ctxls.hosts.hooking.failure_log import recent_failures
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.protocol.budget_records import Budget, ConversationsResult, HeldResult
from ctxls.protocol.code_records import ContextResult, CursorPack, PackSummary
from ctxls.protocol.setup_records import StatusResult
from ctxls.task.pack_service import StagedPack


def pack_summary(pack: Pack) -> PackSummary:
    return PackSummary(
        mode=pack.mode, title=pack.title, tokens=pack.tokens, cap=pack.cap, source=pack.source, partial=pack.partial,
        parts=pack.parts,
    )  # fmt: skip


def context_result(folder: WorkspaceFolder, staged: StagedPack) -> ContextResult:
    counter = folder.workspace.vocabulary.counter()
    files = [
        each._replace(uri=(folder.base / each.path).as_uri()) for each in working_set(folder.workspace.code, counter)
    ]
    pack: CursorPack | None = {**pack_summary(staged.pack), "folder": folder.uri} if staged.pack else None
    return ContextResult(files, counter.source, pack, staged.problem)


def budget_result(folder: WorkspaceFolder, agent_key: AgentKey) -> Budget:
    staged_pack = folder.stage_cursor_pack(wait=False).pack if agent_key == DRAFT else None
    return folder.workspace.budgets.of(agent_key, staged_pack)


def conversations_result(folder: WorkspaceFolder, shown: AgentKey) -> ConversationsResult:
    return ConversationsResult(folder.workspace.conversations.summaries(), str(shown), following=folder.chosen is None)


def held_result(folder: WorkspaceFolder, agent_key: AgentKey) -> HeldResult:
    return HeldResult(str(agent_key), held_items(folder.workspace.root, folder.workspace.sessions, agent_key))


def status_result(folder: WorkspaceFolder, index: IndexStatus | None = None) -> StatusResult:
    """Report `index` as the state of the index, if it is given."""
    index = index or folder.workspace.code.freshness.status()
    return StatusResult(*index, is_paused(), recent_failures(folder.root))
