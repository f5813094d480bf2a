"""The server's real answers and the commands' JSON are the declared records, and parameters are checked by them."""

from typing import get_args

import pytest

from ctxls import ChatMemory
from ctxls.budget.timeline import KINDS
from ctxls.lsp.params import read_params
from ctxls.lsp.requests import REQUESTS
from ctxls.memory.message import LAYERS, ZONES
from ctxls.protocol import budget_records, lsp_records, to_json
from ctxls.protocol.budget_records import Budget, BudgetMark, ConversationSummary
from ctxls.protocol.code_records import BasketItem, CallSite
from ctxls.protocol.setup_records import HostStatus
from ctxls.protocol.task_records import NoteRecord, Phase, TaskAction, TaskFields
from ctxls.task.edits import ACTIONS, END
from ctxls.task.state import PHASES
from ctxls.tools.calling.arguments import BadArguments
from tests.support.editor import PUSHES
from tests.support.hooked import Hooked
from tests.support.project import REPOSITORY
from tests.support.wire_types import mismatches

SOURCE = "\n".join(f"{n}\tvalue_{n} = compute({n})" for n in range(1, 200))


@pytest.fixture
def agent(shop):
    """An attached agent that has done something of every kind that a budget or a timeline shows."""
    agent = Hooked(shop)
    agent.prompt("Fix the cart. Never round twice.")
    agent.shell("pytest", (REPOSITORY / "tests/outputs/captures/pytest-many.txt").read_text())
    agent.call(20_000, "Read", SOURCE, file_path=f"{shop.root}/shop/tax.py")
    agent.write_compaction("The cart was read.")
    agent.compact()
    for tokens in (21_000, 23_000):
        agent.call(tokens, "Read", SOURCE, file_path=f"{shop.root}/shop/cart.py")
    agent.call(25_000, "Bash", SOURCE, command="make")
    agent.reply(28_000, cached=13_000)
    return agent


def test_the_choices_are_those_of_the_services():
    assert set(get_args(TaskAction)) == {*ACTIONS, END}
    assert get_args(Phase) == PHASES
    assert get_args(budget_records.EventKind) == KINDS
    assert get_args(budget_records.Zone) == (*ZONES, "unattributed")
    assert get_args(budget_records.Layer) == (*LAYERS, "unattributed")


async def test_every_answer_and_notification_is_as_declared(shop, agent, open_window):
    """The window holds each message that it receives to its record, so this test only has to ask for them all."""
    window = await (await open_window(shop)).ready()
    window.put_cursor("shop/cart.py", "amount = self.subtotal()")
    await window.pushed("Context", lambda context: context["pack"])
    pack = await window.ask("pack", scope="Cart.total")
    budget = await window.ask("budget")
    assert all(budget[name] for name in ("largest", "repeated", "noisy", "marks", "cached"))
    events = (await window.ask("timeline"))["events"]
    [trim] = (each for each in events if each["kind"] == "trim")
    asked = [
        ("basket", {"items": [{"scope": "add_tax"}, {"scope": "nothing_here"}]}),
        ("recordSent", {"id": pack["id"], "via": "chat"}),
        ("budget", {"conversation": ""}),
        ("timeline", {"conversation": ""}),
        ("timeline", {"file": "shop/tax.py"}),
        ("post", {"id": pack["id"]}),
        ("held", {}),
        ("unpost", {"label": "Cart.total"}),
        ("search", {"query": "tax"}),
        ("context", {}),
        ("lenses", {"textDocument": {"uri": shop.uri("shop/tax.py")}}),
        ("lens", {"scope": "add_tax"}),
        ("callTool", {"name": "search_code", "input": {"query": "tax"}}),
        ("updateTask", {"input": {"task": "Add discounts"}}),
        ("conversations", {}),
        ("showConversation", {"conversation": "claude:one"}),
        ("ref", {"ref": trim["detail"]["ref"]}),
        ("item", {"digest": budget["largest"][0]["digest"]}),
        ("chat", {"id": "one", "window": 8_000, "prompt": "Hello"}),
        ("editTask", {"action": "reject", "text": "Floats", "detail": "They round."}),
        ("editNote", {"action": "add", "text": "Tax is rounded once."}),
        ("task", {}),
        ("resetBudget", {}),
        ("status", {}),
        ("pause", {"paused": False}),
        ("hosts", {}),
        ("setup", {"host": "claude", "dryRun": True}),
        ("doctor", {}),
    ]
    assert {"ctxls/pack", *(f"ctxls/{name}" for name, _ in asked)} == set(REQUESTS)
    for name, params in asked:
        await window.ask(name, **params)
    for name in PUSHES:
        await window.pushed(name)


def test_the_commands_print_the_same_records(shop, agent):
    shop.out("notes", "add", "Tax is rounded once.")
    for arguments, record in [
        (["budget"], Budget),
        (["budget", str(agent.transcript)], Budget),
        (["budget", "--list"], list[ConversationSummary]),
        (["task", "show", "--conversation", "claude:one"], TaskFields),
        (["notes"], list[NoteRecord]),
        (["callers", "add_tax"], list[CallSite]),
        (["setup"], list[HostStatus]),
    ]:
        printed = shop.json(*arguments)
        assert printed
        assert mismatches(printed, record) == [], arguments


def test_a_chat_memorys_budget_and_events_are_as_declared(project):
    memory = ChatMemory(4_000, root=project.root, conversation="one")
    for turn in range(30):
        memory.append({"role": "user", "content": f"Step {turn}."})
        memory.build()
        memory.append({"role": "assistant", "content": "Some words. " * 100})
    memory.close()
    agent_key = project.workspace.conversations.active()
    budget = project.workspace.budgets.of(agent_key)
    assert budget["marks"]
    assert mismatches(to_json(budget), Budget) == []
    events = to_json(list(project.workspace.timeline.latest(agent_key, "request", "slide")))
    assert mismatches(events, list[budget_records.EventRecord]) == []


def test_the_check_finds_a_missing_an_undeclared_and_a_mistyped_field():
    assert mismatches({"turn": True, "other": 1}, BudgetMark) == [
        "$.kind is missing",
        "$.other is not declared",
        "$.turn is True, not <class 'int'>",
    ]


def test_parameters_are_converted_to_their_declared_types():
    raw = {"items": [{"scope": "Cart", "colour": "red"}], "maxTokens": 5.0, "conversation": None}
    assert read_params(raw, REQUESTS["ctxls/basket"]) == {"items": [BasketItem("Cart")], "max_tokens": 5}
    cursor = {"uri": "file:///a", "position": {"line": 1.0, "character": 0}, "selection": None}
    assert repr(read_params({"cursor": cursor}, lsp_records.EditorsParams)["cursor"].position.line) == "1"


@pytest.mark.parametrize(
    ("name", "raw", "error"),
    [
        ("basket", {}, "'items' is a required property."),
        ("basket", {"items": [], "maxTokens": 0}, "maxTokens: 0 is less than the minimum of 1."),
        ("basket", {"items": [{"scope": 1}]}, "items.0.scope: the value is not of type 'string'."),
        ("setup", {"host": "a", "scope": "b"}, "scope: 'b' is not one of ['project', 'user']."),
        ("status", {"folder": 1}, "folder: the value is not of type 'string'."),
        ("status", [], "the value is not of type 'object'."),
    ],
)
def test_parameters_that_do_not_fit_their_types_are_refused(name, raw, error):
    with pytest.raises(BadArguments) as caught:
        read_params(raw, REQUESTS[f"ctxls/{name}"])
    assert str(caught.value) == error
