"""One short test of each entry point as a real process. These are the only such tests that `tests/run quick` runs."""

import subprocess
import sys

import pytest

from tests.support.hooked import Hooked
from tests.support.mcp_client import call, connect

pytestmark = pytest.mark.smoke

SOURCE_LINE = "return add_tax(amount, self.region)"


def test_the_command_line_prints_a_pack(shop):
    assert SOURCE_LINE in shop.out("context", "scoped", "Cart.total")


async def test_the_language_server_answers_with_a_pack(shop, open_window):
    window = await open_window(shop)
    assert SOURCE_LINE in await window.text("Cart.total")


async def test_the_mcp_server_answers_with_a_pack(shop):
    async with connect(shop) as client:
        assert SOURCE_LINE in await call(client, "get_project_context", scope_name="Cart.total")


def test_a_hook_retells_a_rule_after_a_compaction(shop):
    agent = Hooked(shop)
    agent.prompt("rule: Keep cents.")
    assert "Keep cents." in agent.compact()


def test_the_library_builds_a_request_in_a_fresh_interpreter(shop):
    script = """
from ctxls import ChatMemory
with ChatMemory(window_tokens=8000) as memory:
    memory.append({"role": "user", "content": "Add tax."})
    print(memory.build()[-1]["content"])"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=shop.root, text=True) == "Add tax.\n"
