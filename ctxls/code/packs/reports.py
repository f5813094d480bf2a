"""Handles the scopes that ask for a report on code rather than for the code: its uses or its changes."""

from ctxls.code.packs.change_review.changed_code import review_sections
from ctxls.code.packs.layout import Section
from ctxls.code.packs.scope_finder import find_scope
from ctxls.code.packs.scopes import ChangesScope, FolderScope, Region, UsesScope
from ctxls.code.packs.sections.use_list import use_list_sections
from ctxls.code.snapshot import Snapshot

ReportScope = ChangesScope | UsesScope


def find_code_or_report(snapshot: Snapshot, scope: str) -> Region | FolderScope | ReportScope:
    return UsesScope.parse(scope) or find_scope(snapshot, scope)


def report_sections(snapshot: Snapshot, scope: ReportScope) -> list[Section]:
    if isinstance(scope, UsesScope):
        return use_list_sections(snapshot, scope)
    return review_sections(snapshot, scope)
