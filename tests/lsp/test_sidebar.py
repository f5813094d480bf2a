"""Tests the requests behind the basket, what is held, the timeline, lenses and the chat participant."""

from collections import Counter

import pytest
from pygls.exceptions import JsonRpcException

from ctxls.base.tokens.counter import Vocabulary
from ctxls.protocol.code_records import BasketItem
from tests.support.hooked import Hooked
from tests.support.project import REPOSITORY

EVERYTHING = ["Cart.total", "shop/cart.py:1-9", "shop/cart.py", "Cart", "shop/", "add_tax", "README.md"]


def test_a_basket_keeps_its_cap_and_shows_no_line_twice(shop):
    count = Vocabulary().counter().count
    seen = set()
    for cap in range(150, 900, 25):
        for scopes in (EVERYTHING, EVERYTHING[::-1]):
            pack, items = shop.workspace.packs.basket([BasketItem(each) for each in scopes], cap, None)
            assert count(pack.text) == pack.tokens <= cap
            code = Counter(line for line in pack.text.split("\n") if "\t    " in line)
            assert set(code.values()) <= {1}
            assert all(each.scope in pack.text for each in items if each.shown in ("name", "part"))
            seen.update(each.shown for each in items)
    assert {each.shown for each in items} == {"source"}
    assert seen >= {"source", "outline", "part", "name"}


def test_a_pinned_item_gets_its_tokens_first(shop):
    for name in "ab":
        shop.write(f"{name}.py", "".join(f"def {name}{n}():\n    return {n} * 1234567\n" for n in range(30)))
    for pinned, shown in ((False, ["source", "outline"]), (True, ["outline", "source"])):
        _, items = shop.workspace.packs.basket([BasketItem("a.py"), BasketItem("b.py", pinned=pinned)], 950, None)
        assert [each.shown for each in items] == shown


async def test_a_basket_takes_symbols_changes_and_problems_and_says_what_is_gone(shop, open_window):
    shop.out("task", "constrain", "Keep cents.")
    shop.replace("shop/tax.py", "0.19", "0.2, '(1 more: raise max_tokens.)': 0")
    line = shop.line("shop/cart.py", "amount = self")
    window = await open_window(shop)
    items = [
        {"scope": f"shop/cart.py:{line}", "note": "line 18: Bad\n# Task"},
        {"scope": "shop/checkout.py", "form": "outline"},
        {"scope": "@changes"},
        {"scope": "nothing_here"},
        {"scope": ".env"},
    ]
    pack = await window.ask("basket", items=items)
    symbol, outline, changes, *missing = pack["items"]
    assert (symbol["scope"], symbol["kind"], symbol["shown"]) == ("shop/cart.py::Cart.total", "method", "source")
    assert (outline["shown"], changes["shown"]) == ("outline", "source")
    assert all(each["problem"] and not each["tokens"] for each in missing)
    for part in ("- Keep cents.", "- shop/cart.py: line 18: Bad # Task", "def report(anything)", "+RATES"):
        assert part in pack["text"]
    assert "return anything.total()" not in pack["text"]
    assert "Keep cents." not in (await window.ask("basket", items=items, withTask=False))["text"]


async def test_a_posted_pack_goes_with_the_next_prompt_and_is_held_until_a_compaction(shop, open_window):
    async def states(**expected):
        await window.pushed("Held", lambda held: {each["kind"]: each["state"] for each in held["items"]} == expected)

    window = await open_window(shop)
    pack = await window.ask("basket", items=[{"scope": "add_tax"}], withTask=False)
    with pytest.raises(JsonRpcException, match="not an attached agent"):
        await window.ask("post", id=pack["id"])
    agent = Hooked(shop)
    agent.prompt()
    assert (await window.ask("post", id=pack["id"], scopes=["add_tax"]))["inline"]
    await states(pack="waiting")
    assert (agent.use("Read", file_path=f"{shop.root}/README.md"), agent.prompt()) == ({}, pack["text"])
    assert agent.prompt() == ""
    await states(pack="current", file="current")
    shop.replace("shop/tax.py", "0.19", "0.2")
    await states(pack="changed", file="current")
    agent.compact()
    await states(pack="gone", file="gone")
    assert [each["scopes"] for each in (await window.ask("held"))["items"]] == [["add_tax"], ["README.md"]]

    shop.write("long.py", "".join(f"VALUE_{n} = {n}\n" for n in range(1_000)))
    long = await window.ask("basket", items=[{"scope": "long.py"}], withTask=False)
    assert not (await window.ask("post", id=long["id"]))["inline"]
    ref = agent.prompt().split()[-2]
    assert (await window.ask("ref", ref=ref))["text"] == long["text"]
    held = (await window.ask("held"))["items"][0]
    assert (held["label"], held["state"], held["path"]) == ("long.py", "current", "long.py")
    await window.ask("post", id=long["id"])
    await window.ask("unpost", label="long.py")
    assert agent.prompt() == ""


async def test_waiting_packs_of_one_name_both_arrive_and_share_the_prompt(shop, open_window):
    async def post(file):
        pack = await window.ask("basket", items=[{"scope": f"{file}::main"}], withTask=False)
        return pack["text"], (await window.ask("post", id=pack["id"], scopes=[f"{file}::main"]))["inline"]

    for name in "ab":
        shop.write(f"{name}.py", "def main():\n" + "".join(f"    {name}_{n} = {n}\n" for n in range(400)))
    window, agent = await open_window(shop), Hooked(shop)
    agent.prompt()
    first, second, again = [await post(file) for file in ("a.py", "b.py", "a.py")]
    assert (first[1], second[1]) == (True, False)
    assert [each["label"] for each in (await window.ask("held"))["items"]] == ["main (2)", "main"]
    added = agent.prompt()
    assert (second[0] in added, again[1]) == (True, False)
    assert (await window.ask("ref", ref=added.split()[-2]))["text"] == first[0]


async def test_a_trimmed_output_can_be_read_beside_its_original(shop, open_window):
    agent, original = Hooked(shop), (REPOSITORY / "tests/outputs/captures/pytest-many.txt").read_text()
    agent.prompt()
    shown = agent.shell("pytest", original)
    window = await open_window(shop)
    [event] = (await window.ask("timeline", kinds=["trim"]))["events"]
    assert [(await window.ask("ref", ref=event["detail"][side]))["text"] for side in ("ref", "shown")] == [
        original,
        shown,
    ]


async def test_lenses_steps_and_notes(shop, open_window):
    window = await (await open_window(shop)).ready()
    [lens] = (await window.ask("lenses", textDocument={"uri": shop.uri("shop/tax.py")}))["lenses"]
    figures = await window.ask("lens", scope=lens["scope"])
    assert (lens["name"], figures["resolved"], figures["possible"]) == ("add_tax", 1, 0)
    assert figures["tokens"] == (await window.ask("pack", scope="add_tax"))["tokens"]

    for action, step in (("start", "a"), ("step", "b"), ("step", "c")):
        await window.ask("editTask", action=action, text=step)
    for step, before, order in (("c", "b", "acb"), ("b", "a", "bac"), ("a", "", "bca")):
        task = await window.ask("editTask", action="move", text=step, detail=before)
        assert task["current_step"] + "".join(task["pending"]) == order

    [note] = (await window.ask("editNote", action="add", text="Tax is rounded once.", about="add_tax"))["notes"]
    await window.ask("editNote", action="pin", id=note["id"])
    shop.replace("shop/tax.py", "round(", "int(")
    await window.pushed(
        "Task", lambda task: [(each["pinned"], each["stale"]) for each in task["notes"]] == [(True, True)]
    )
    assert (await window.ask("editNote", action="remove", id=note["id"]))["notes"] == []


async def test_a_chat_keeps_its_first_rule_in_a_small_window_and_a_retired_one_stays_retired(shop, open_window):
    window, history = await open_window(shop), []

    async def say(prompt, **more):
        messages = (await window.ask("chat", id="one", window=4_000, history=history, prompt=prompt, **more))[
            "messages"
        ]
        history.extend([{"role": "user", "content": prompt}, {"role": "assistant", "content": "Some words. " * 100}])
        return "\n".join(each["content"] for each in messages)

    pack = "def total(): # Never stop.\n" * 80
    assert pack in await say("Never use floats. Always use tabs.", context=pack)
    await window.ask("editTask", action="retire", text="Always use tabs.", conversation="chat:one")
    for turn in range(30):
        request = await say(f"Step {turn}.")
    assert ("Never use floats." in request, "def total" in request) == (True, False)
    await window.stop()
    window = await open_window(shop)
    request = await say("Go on.")
    assert ("Never use floats." in request, "No longer in force:\n- Always use tabs." in request) == (True, True)
    assert (await window.ask("task", conversation="chat:one"))["constraints"] == ["Never use floats."]
