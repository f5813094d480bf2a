import pytest

from ctxls.errors import CtxlsError
from ctxls.storage import open_durable

FIRST = ["CREATE TABLE t (a)", "INSERT INTO t VALUES (1)"]
SECOND = ["ALTER TABLE t ADD b DEFAULT 2"]


def test_an_older_format_is_migrated_and_a_newer_one_refused_untouched(tmp_path):
    file = tmp_path / "state.db"
    open_durable(file, [FIRST]).close()
    database = open_durable(file, [FIRST, SECOND])
    with database.reading() as db:
        assert db.execute("SELECT * FROM t").fetchall() == [(1, 2)]
    database.close()
    before = file.read_bytes()
    with pytest.raises(CtxlsError, match="newer ctxls"):
        open_durable(file, [FIRST])
    assert file.read_bytes() == before


def test_a_corrupt_index_is_rebuilt(shop, home):
    shop.out("index")
    [index] = home.rglob("index-*.db")
    index.write_bytes(b"not a database" * 100)
    assert "def total" in shop.out("context", "scoped", "Cart.total")
