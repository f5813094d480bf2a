"""Tests which answers an agent is known to hold, with its hooks and a real MCP connection together."""

import pytest

from ctxls.attach.held_items import held_items
from ctxls.base.agent_key import AgentKey
from tests.support.hooked import Hooked
from tests.support.mcp_client import call, connect

HELD = "You already have"


async def ask(agent, client, tool="get_project_context", arrives=True, **arguments):
    named = {"tool_name": f"mcp__ctxls__{tool}", "tool_input": arguments}
    agent.fire("PreToolUse", **named)
    text = await call(client, tool, **arguments)
    agent.fire("PostToolUse", **named, tool_response=[{"type": "text", "text": text if arrives else text[:100]}])
    return text


@pytest.fixture
def agent(shop):
    agent = Hooked(shop)
    agent.prompt("rule: Never round twice.")
    return agent


async def test_a_repeat_is_short_until_it_is_refreshed_insisted_on_or_compacted(agent):
    async with connect(agent.project, "claude-code") as client:

        async def again(**more):
            return await ask(agent, client, scope_name="Cart.total", **more)

        whole = await again()
        assert "def total" in whole
        assert "round twice" not in whole
        assert HELD in await again()
        assert await again() == whole
        assert await again(refresh=True) == whole
        assert HELD in await ask(agent, client, scope_name="shop/cart.py:18")
        assert "get it again with get_project_context or a read:\n- Cart.total" in agent.compact()
        assert await again() == whole
    assert [each["label"] for each in agent.project.json("timeline", "--kind", "spared")] == ["Cart.total"] * 2


async def test_only_what_changed_is_sent_again(agent):
    shop = agent.project
    shop.replace("shop/tax.py", "    return round", "    amount += 0\n" * 80 + "    return round")
    shop.commit()
    async with connect(shop, "claude-code") as client:
        await ask(agent, client, scope_name="add_tax")
        shop.write("shop/new.py", "from shop.tax import add_tax\ndef fresh():\n    add_tax(1, 2)\n")
        changes = await ask(agent, client, scope_name="add_tax")
        assert ("fresh" in changes, "amount += 0" in changes) == (True, False)
        shop.replace("shop/tax.py", "return round", "return int")
        assert "return int" in await ask(agent, client, scope_name="add_tax")


async def test_what_did_not_arrive_whole_or_went_to_another_is_sent_whole(agent):
    other, helper = Hooked(agent.project, "two"), Hooked(agent.project, agent="a1")
    other.prompt()
    async with connect(agent.project, "claude-code") as client:
        whole = await ask(agent, client, "read_file", arrives=False, path="shop/cart.py")
        for each in (agent, other, helper):
            assert await ask(each, client, "read_file", path="shop/cart.py") == whole
        assert await call(client, "read_file", path="shop/cart.py") == whole
        other.fire("PreToolUse", tool_name="mcp__ctxls__read_file", tool_input={"path": "shop/cart.py"})
        assert await ask(agent, client, "read_file", path="shop/cart.py") == whole  # either may be asking


async def test_the_tool_edits_the_callers_own_task(agent):
    async with connect(agent.project, "claude-code") as client:
        assert "Never round twice." in await ask(agent, client, "update_task", task="Discounts")
    assert (agent.task()["task"], agent.project.json("task", "show")["task"]) == ("Discounts", "")
    assert agent.prompt() == ""


async def test_a_refused_call_leaves_no_claim_that_misleads(agent):
    other, named = Hooked(agent.project, "two"), {"tool_name": "mcp__ctxls__update_task", "tool_input": {}}
    other.prompt("rule: Never touch B.")
    async with connect(agent.project, "claude-code") as client:
        agent.fire("PreToolUse", **named)
        agent.fire("Stop")
        assert await call(client, "update_task") == "No task is recorded."
        agent.fire("PreToolUse", **named)
        other.fire("PreToolUse", **named)
        assert "Call again" in await call(client, "update_task", failing=True)
        assert (await ask(other, client, "update_task")).endswith("wins):\n- Never touch B.")


@pytest.mark.parametrize("how", ["rewind", "clearing"])
async def test_what_the_transcript_shows_to_be_gone_is_sent_whole(agent, how):
    agent.reply(100)
    async with connect(agent.project, "claude-code") as client:
        whole = await ask(agent, client, scope_name="Cart.total")
        agent.call(200, "mcp__ctxls__get_project_context", whole, scope_name="Cart.total")
        agent.reply(300)
        if how == "rewind":
            agent.write("user", "Try another way.", parentUuid="u2")
        else:
            agent.record(
                type="system", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": ["t2"]}
            )
        assert await ask(agent, client, scope_name="Cart.total") == whole
        agent.prompt()
        assert HELD in await ask(agent, client, scope_name="Cart.total")


async def test_a_compaction_that_is_recorded_after_its_hook_is_told_once(agent):
    async with connect(agent.project, "claude-code") as client:
        agent.compact()
        agent.write_compaction("So far, nothing.")
        await ask(agent, client, scope_name="Cart.total")
    assert len(agent.project.json("timeline", "--kind", "inject")) == 1


def test_a_part_of_a_file_is_sent_again_as_that_part(shop):
    agent = Hooked(shop)
    agent.prompt()
    agent.use("Read", file_path="shop/cart.py", offset=3, limit=5)
    agent.use("Read", file_path="shop/tax.py", offset=2)
    items = held_items(shop.root, shop.workspace.sessions, AgentKey.parse(agent.conversation))
    assert [each.scopes for each in items] == [["shop/tax.py"], ["shop/cart.py:3-7"]]
