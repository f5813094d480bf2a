"""The recipes of the manual work, when followed in a copy of the package."""

import json
import shutil

import pytest

from tests.manual.pages import PAGES, blocks_of
from tests.support.mcp_client import call, connect
from tests.support.project import REPOSITORY

RULE = "Never touch the billing tables."
CTEST = [f"{n}/160 Test #{n}: cart_{n} ..............   Passed    0.01 sec" for n in range(1, 160)]


@pytest.fixture
def package(new_project, monkeypatch):
    """The copy, with the manual's files in it. It is what the commands then run."""
    copy = new_project("copy")
    shutil.copytree(REPOSITORY / "ctxls", copy.root / "ctxls")
    for block in (block for page in PAGES for block in blocks_of(page) if block.source_file):
        compile(block.text, block.source_file, "exec")
        copy.write(block.source_file, block.text)
    monkeypatch.setenv("PYTHONPATH", str(copy.root))
    return copy


def test_a_new_filter(package, shop):
    listing = "ctxls/outputs/filters/__init__.py"
    package.replace(listing, "    cargo,\n", "    cargo,\n    ctest,\n")
    package.replace(listing, "_FILTERS = (", "_FILTERS = (ctest, ")
    kept = ["160/160 Test #160: tax ..............***Failed    0.02 sec", "99% tests passed, 1 tests failed out of 160"]
    trimmed = shop.out("trim", input="\n".join([*CTEST, *kept]))
    assert trimmed.splitlines()[:-1] == ["[… lines 1-159]", *kept]


async def test_a_new_tool(package, shop):
    shop.out("notes", "add", "Tax is rounded once.")
    async with connect(shop) as client:
        assert await call(client, "count_notes") == "1"
        assert await call(client, "count_notes", pinned=True) == "0"


def test_a_new_host(package, shop):
    def fire(event, **fields):
        payload = {"hook_event_name": event, "session_id": "one", "cwd": str(shop.root)} | fields
        return shop.out("hook", "acme", input=json.dumps(payload))

    shop.out("setup", "acme")
    assert set(json.loads(shop.read(".acme/settings.json"))["hooks"]) == {"Prompt", "Compacted"}
    assert fire("Prompt", prompt=RULE) == ""
    assert RULE in json.loads(fire("Compacted"))["context"]
    shop.out("setup", "acme", "--remove")
    assert not (shop.root / ".acme").exists()
