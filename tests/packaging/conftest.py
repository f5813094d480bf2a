"""The three forms in which ctxls is handed out, and a folder of all else that installing them takes."""

import os
import shutil
import sys
import tomllib
from hashlib import sha256
from pathlib import Path

import pytest

from tests.support.installing import PIP, Installers, succeed
from tests.support.project import REPOSITORY, Project

USERS = dict(os.environ)  # it says where the package index is, and each test's environment is emptied
CACHE = Path(
    USERS.get("CTXLS_TEST_CACHE") or Path(USERS.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ctxls-tests")
)
_NOT_SOURCE = shutil.ignore_patterns(".git", ".venv", ".*_cache", "node_modules", "__pycache__", "test-results")


@pytest.fixture(scope="session")
def installers():
    """Only this asks the index, and only when the requirements or the Python have changed."""
    declared = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    needs = [*declared["project"]["dependencies"], *declared["build-system"]["requires"]]
    folder = CACHE / f"wheels-{sha256(repr([sys.version, needs]).encode()).hexdigest()[:12]}"
    if not folder.exists():
        draft = folder.with_suffix(f".{os.getpid()}")
        succeed(*PIP, "wheel", "--wheel-dir", draft, *needs, env=USERS)
        succeed(*PIP, "install", "--target", draft / "uv", "uv", env=USERS)
        try:
            draft.rename(folder)
        except OSError:  # another run was faster
            shutil.rmtree(draft)
    return Installers(folder)


@pytest.fixture(scope="session")
def forms(installers, tmp_path_factory):
    """Build from the working tree, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("forms")
    source = Project(shutil.copytree(REPOSITORY, folder / "source", ignore=_NOT_SOURCE)).commit()
    installers.uv("build", "--python", sys.executable, "--out-dir", folder, source.root)
    [wheel], [sdist] = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{source.uri()}"}
