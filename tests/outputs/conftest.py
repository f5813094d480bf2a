import tempfile

import pytest

from ctxls.base.settings import Settings
from ctxls.outputs.store import OutputStore
from ctxls.outputs.trimming import trim


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch, home):
    """Where output is spooled, by this process and by those it starts."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def store(tmp_path):
    return OutputStore(lambda: tmp_path / "workspaces/shop")


@pytest.fixture
def trimmed(store):
    return lambda output, **options: trim(output, store, Settings(), **options)
