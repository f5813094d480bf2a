"""Checks that the SQLite that Python was built with has what ctxls needs."""

import sqlite3
from contextlib import closing

REQUIRED = "3.30 or later with FTS5 and JSON1"

_OLDEST = (3, 30)  # for FILTER on an aggregate
_TRIALS = {"FTS5": "CREATE VIRTUAL TABLE trial USING fts5(text)", "JSON1": "SELECT value FROM json_each('[]')"}


def installed_version() -> str:
    return ".".join(map(str, sqlite3.sqlite_version_info))


def shortcomings() -> list[str]:
    """Return what is wrong with it, as phrases that can follow the word "it"."""
    found = ["is too old"] if sqlite3.sqlite_version_info < _OLDEST else []
    with closing(sqlite3.connect(":memory:")) as connection:
        for extension, statement in _TRIALS.items():
            try:
                connection.execute(statement)
            except sqlite3.OperationalError:
                found.append(f"lacks {extension}")
    return found
