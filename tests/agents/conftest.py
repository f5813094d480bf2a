"""These fixtures find the real hosts' programs, and fail a test in which any hook failed."""

import os
import socket
from pathlib import Path

import pytest
from watchdog.events import FileCreatedEvent, FileSystemEventHandler
from watchdog.observers import Observer

from ctxls.base.storage import state_home
from tests.support.project import eventually

HOSTS = os.environ.get("CTXLS_TEST_HOSTS")  # read before each test's environment is emptied


@pytest.fixture
def programs():
    """Return the folder of the hosts' programs. They are started only where they can reach nothing but loopback."""
    if not HOSTS:
        pytest.skip("run by tests/agents/run")
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    return Path(HOSTS)


@pytest.fixture(autouse=True)
def no_hook_ever_fails(request, home):
    """A host hides a hook's failure, and the next success deletes the note of it. So notes are seen as they appear."""
    noted, handler, observer = [], FileSystemEventHandler(), Observer()
    handler.on_created = lambda event: noted.append(Path(event.src_path).name)
    state_home().mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder := state_home() / "failures").mkdir(mode=0o700)
    observer.schedule(handler, str(folder), event_filter=[FileCreatedEvent])
    observer.start()
    yield
    (folder / "end").touch()
    eventually(lambda: "end" in noted)
    observer.stop()
    observer.join()
    assert noted == ["end"] or request.node.get_closest_marker("hook_fails")
