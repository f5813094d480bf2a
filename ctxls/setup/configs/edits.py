"""Defines the request that the editor of each file format takes."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxls.hosts.setup_changes import Change

KeyPath = tuple[str, ...]


class ConfigEdit(NamedTuple):
    """The changes to make and to undo in one file, for one host."""

    host: str
    make: Sequence[Change]
    undo: Sequence[Change]  # a change that is also in `make` or `keep` stays
    keep: Sequence[Change] = ()  # what the set-ups of other hosts or projects need in this file
    users_keys: Sequence[KeyPath] = ()  # they were there before any set-up, so they stay even when they are empty
