import sqlite3
from pathlib import Path

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.base.git_root import why_not_a_project
from ctxls.base.storage import Database

FIRST = ["CREATE TABLE t (a)", "INSERT INTO t VALUES (1)"]
SECOND = ["ALTER TABLE t ADD b DEFAULT 2"]


def open_durable(file, migrations):
    database = Database(lambda: file, migrations)
    database.version()
    return database


def test_an_older_format_is_migrated_and_a_newer_one_refused_untouched(tmp_path):
    file = tmp_path / "state.db"
    older = open_durable(file, [FIRST])
    database = open_durable(file, [FIRST, SECOND])
    with database.reading() as db:
        assert db.execute("SELECT * FROM t").fetchall() == [(1, 2)]
    database.close()
    assert sqlite3.connect(tmp_path / "state.db.format-1").execute("SELECT * FROM t").fetchall() == [(1,)]
    with pytest.raises(CtxlsError, match="newer ctxls"), older.writing():
        pass
    before = file.read_bytes()
    with pytest.raises(CtxlsError, match="newer ctxls"):
        open_durable(file, [FIRST])
    assert file.read_bytes() == before


def test_a_migration_that_fails_changes_nothing(tmp_path):
    file = tmp_path / "state.db"
    open_durable(file, [FIRST]).close()
    with pytest.raises(CtxlsError):
        open_durable(file, [FIRST, ["DELETE FROM t", "not SQL"]])
    with open_durable(file, [FIRST]).reading() as db:
        assert db.execute("SELECT * FROM t").fetchall() == [(1,)]


def test_the_root_of_a_disk_is_no_project(tmp_path):
    assert "the root of a disk" in why_not_a_project(Path(tmp_path.anchor))
    assert why_not_a_project(tmp_path / "shop") is None
