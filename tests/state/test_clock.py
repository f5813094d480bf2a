"""Tests a clock that jumps. The programs under test get a clock that is wrong, and the test's own is right."""

import sys
import time

import pytest

from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.repeated_answers import Answer
from ctxls.attach.held_items import held_items
from ctxls.base.agent_key import AgentKey
from tests.support.hooked import Hooked
from tests.support.project import CTXLS

DAY = 86_400
SKEWED = """
import time
now, now_ns = time.time, time.time_ns
time.time, time.time_ns = lambda: now() + {0}, lambda: now_ns() + {0} * 10**9
from ctxls.__main__ import main
main()
"""


@pytest.fixture
def set_clock():
    def ahead_by(seconds):
        CTXLS[:] = [sys.executable, "-c", SKEWED.format(seconds)] if seconds else usual_command

    usual_command = list(CTXLS)
    yield ahead_by
    ahead_by(0)


@pytest.mark.parametrize("offset", [-400 * DAY, 400 * DAY], ids=["forward", "back"])
def test_rules_packs_and_the_active_conversation_are_right_after_the_clock_is_corrected(shop, set_clock, offset):
    one, two = Hooked(shop), Hooked(shop, "two")
    set_clock(offset)
    one.prompt("rule: Never use floats.")
    one.compact()
    two.prompt()
    shop.out("index")
    set_clock(0)
    shop.replace("shop/cart.py", "sum(", "max(")
    assert "return max(" in shop.pack("Cart.subtotal")
    assert one.prompt("rule: Always use tabs.") == ""
    one.write_compaction("A summary.")  # no hook reports it
    assert shop.json("budget")["conversation"] == one.conversation
    assert "- Never use floats.\n- Always use tabs." in one.prompt()
    shop.out("budget")
    assert one.prompt() == ""


def test_what_was_served_before_the_clock_went_back_is_not_taken_for_current_or_held(shop, monkeypatch):
    agent, workspace, ahead = Hooked(shop), shop.workspace, time.time() + DAY
    agent.prompt()
    agent_key, holdings = AgentKey.parse(agent.conversation), HeldAnswers(workspace.sessions)
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: ahead)
        holdings.add_injected(agent_key, Answer.of_text("Cart", "class Cart", ["shop/cart.py"]), ["Cart"])
    shop.replace("shop/cart.py", "sum(", "max(")
    assert [each.state for each in held_items(workspace.root, workspace.sessions, agent_key)] == ["changed"]
    holdings.mark_evicted(agent_key, time.time())
    assert [each.state for each in held_items(workspace.root, workspace.sessions, agent_key)] == ["gone"]
