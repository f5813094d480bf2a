"""Handles the scopes that ask for a report on code, not for the code: its uses, changes or call paths."""

import re

from ctxls.base.errors import CtxlsError
from ctxls.code.languages.facts import FUNCTIONS
from ctxls.code.packs.change_review.changed_code import review_sections
from ctxls.code.packs.layout import Section
from ctxls.code.packs.scope_finder import ScopeFinder, find_scope
from ctxls.code.packs.scope_lists import is_literal
from ctxls.code.packs.scopes import (
    MAX_SCOPE_LENGTH,
    CallPathScope,
    ChangesScope,
    FolderScope,
    Namesakes,
    PathEnd,
    Region,
    UnknownScope,
    UsesScope,
    unknown_scopes,
    without_surrogates,
)
from ctxls.code.packs.sections.call_chains import call_path_sections
from ctxls.code.packs.sections.use_list import use_list_sections
from ctxls.code.snapshot import Snapshot

ReportScope = ChangesScope | UsesScope | CallPathScope

_MAX_STOPS = 6
# Between two names, an arrow needs a space beside it, since `Cart->total` is a way to write a member.
_ARROW = re.compile(r"→|(?<!\S)->|(?<!operator)->(?!\S)")


def find_code_or_report(snapshot: Snapshot, scope: str) -> Region | FolderScope | ReportScope:
    if uses := UsesScope.parse(scope):
        return uses
    scope = without_surrogates(scope)
    if len(scope) > MAX_SCOPE_LENGTH or "\0" in scope:
        return find_scope(snapshot, scope)  # which says what a scope is
    if _ARROW.search(scope) and not is_literal(snapshot, scope):
        return _find_call_path(snapshot, _ARROW.split(scope.strip("`'\"")))
    commit = ChangesScope.parse_commit(scope)
    if commit and (commit.within or not (commit.revisions.isalnum() or is_literal(snapshot, scope))):
        return commit
    try:
        return find_scope(snapshot, scope)
    except UnknownScope:
        if commit and snapshot.history and snapshot.history.repository.commit_id(commit.revisions):
            return commit
        if "->" in scope and _is_function(snapshot, scope.partition("->")[0]):  # so it has no member
            return _find_call_path(snapshot, scope.split("->"))
        raise


def _is_function(snapshot: Snapshot, name: str) -> bool:
    try:
        found = ScopeFinder(snapshot).find(name)
    except CtxlsError:
        return False
    return isinstance(found, Region) and found.symbol is not None and found.symbol.definition.kind in FUNCTIONS


def _find_end(snapshot: Snapshot, name: str, may_be_ambiguous: bool) -> PathEnd:
    """Where a path has two ends, the other one tells which of several functions was meant."""
    try:
        return ScopeFinder(snapshot).find(name)
    except CtxlsError:
        named = snapshot.graph.symbols_named(name.rpartition(".")[2]) if may_be_ambiguous else []
        functions = (each for each in named if each.definition.kind in FUNCTIONS)
        matching = [each for each in functions if f".{each.definition.qualname}".endswith(f".{name}")]
        if not matching:
            raise
        in_source = [each for each in matching if not snapshot.graph.is_test(each.path, each.definition.line)]
        return Namesakes(name, tuple(in_source or matching))


def _find_call_path(snapshot: Snapshot, written: list[str]) -> CallPathScope:
    names = [each.strip() for each in written]
    if not any(names) or (len(names) > 2 and not all(names)) or len(names) > _MAX_STOPS:
        raise CtxlsError(f"Write a call path as `A ->`, `-> B`, `A -> B` or a chain of up to {_MAX_STOPS} names.")
    stops: list[PathEnd | None] = []
    problems = []
    for name in names:
        try:
            stops.append(_find_end(snapshot, name, may_be_ambiguous=all(names)) if name else None)
        except CtxlsError as error:  # All are told at once, so that one more request can mend them.
            problems.append(str(error))
    if problems:
        raise unknown_scopes(problems)
    return CallPathScope(tuple(stops))


def report_sections(snapshot: Snapshot, scope: ReportScope, *, is_alone: bool = True) -> list[Section]:
    """A report that is not alone in its pack shows no block of source, which another scope might show too."""
    if isinstance(scope, CallPathScope):
        return call_path_sections(snapshot, scope, with_source=is_alone)
    if isinstance(scope, UsesScope):
        return use_list_sections(snapshot, scope)
    return review_sections(snapshot, scope)
