import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.editor import Window
from tests.support.project import SHARED, SHOP, Project, scratch_environment

pytest.register_assert_rewrite("tests.support.marks", "tests.support.chat")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

gc.set_threshold(50_000, 20, 20)  # as the `ctxls` program does

IN_CI = bool(os.environ.get("CI"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    environment = scratch_environment(folder)
    for name in os.environ.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture(autouse=True)
def no_hook_fails(request, home, monkeypatch):
    """A hook swallows every failure, so here it is made to raise, and what it noted for `doctor` fails the test.

    Mark a test `hook_fails` if that is what it is about.
    """
    if request.node.get_closest_marker("hook_fails"):
        yield
        return
    monkeypatch.setenv("CTXLS_DEBUG", "1")
    yield
    noted = (file for depth in range(6) for file in home.parent.glob("*/" * depth + "failures/*.*.*"))
    assert {file.name: file.read_text() for file in noted} == {}


@pytest.fixture
def shared():
    """The folder beside the checkout that holds recordings of real conversations."""
    if not SHARED.is_dir():
        (pytest.fail if IN_CI else pytest.skip)(f"needs the shared data in {SHARED}")
    return SHARED


@pytest.fixture
def new_project(tmp_path):
    made = []

    def make(name):
        made.append(Project(tmp_path / name))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def project(new_project):
    return new_project("project")


@pytest.fixture
def shop(new_project):
    return new_project("shop").add(SHOP).commit()


@pytest.fixture
async def open_window():
    windows = []

    async def start(*projects):
        windows.append(await Window(*projects).start())
        return windows[-1]

    yield start
    for each in windows:
        await each.stop()
