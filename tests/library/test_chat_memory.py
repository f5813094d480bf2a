"""ChatMemory offers tools, notes, sub-agents and saving, and shows in the editor and on the command line."""

import json

import pytest

from ctxls import ChatMemory, CtxlsError
from tests.support.chat import REF, Chat, prose, text_of

PACK = ("get_project_context", {"scope_name": "shop/cart.py"}, None)


def test_a_repeated_request_gets_a_pointer_while_the_answer_is_held_and_unchanged(chat, shop):
    whole = chat.call(PACK)
    assert "def subtotal" in whole
    assert "You already have this" in chat.call(PACK)
    assert chat.call((PACK[0], PACK[1] | {"refresh": True}, None)) == whole
    shop.replace("shop/cart.py", "sum(", "max(")
    assert "max(self.prices)" in chat.call(PACK)
    chat.until_slide(2)
    assert "max(self.prices)" in chat.call(PACK)


def test_a_pointer_never_outlives_what_it_points_at(new_chat):
    chat = new_chat(60_000)
    chat.user("Start.")
    whole = chat.call(PACK)
    chat.work(12)
    assert "You already have this" in chat.call(PACK)
    chat.slide()
    assert whole in text_of(chat.build()[-1])


def test_reads_are_paged_and_mistakes_are_answers(chat, shop):
    shop.write("long.txt", "".join(f"line {number}\n" for number in range(1, 501)))
    call = chat.memory.call_tool
    assert call("read_file", '{"path": "long.txt"}').endswith(
        "200\tline 200\n[long.txt:1-200 of 500. More: offset 201.]"
    )
    assert call("read_file", {"path": "long.txt", "offset": 500}) == "500\tline 500\n[long.txt:500-500 of 500.]"
    assert "outside the workspace" in call("read_file", {"path": "../home/x"})
    assert "not JSON" in call("read_file", "{")
    [ref] = set(REF.findall(chat.memory.trim(prose(9000), command="make")))
    assert "too long" in call(
        "read_ref", {"ref": REF.search(chat.memory.trim("a" * 9000 + "!\n" + prose(9000)))[0], "pattern": "(a|aa)+$"}
    )
    assert "item 450 holds" in call("read_ref", {"ref": ref, "pattern": "item 450 "})


def test_notes_are_recalled_at_the_start_with_scores_and_go_stale(new_chat, shop):
    shop.out("notes", "add", "Tax rounding happens once, in add_tax.", "--about", "add_tax")
    shop.out("notes", "add", "The logo must be an SVG.")
    for number in range(4):
        shop.out("notes", "add", f"Tax rounding differs in region {number}.")
    shop.out("notes", "add", "Deploys go through staging.")
    shop.out("notes", "pin", "7")
    shop.replace("shop/tax.py", "RATES =", "import os\nRATES =")
    assert not shop.json("notes")[0]["stale"]
    shop.replace("shop/tax.py", "round(", "int(")
    chat = new_chat()
    chat.user("Why does add_tax get the rounding wrong once in a while?")
    text = chat.text
    assert (text.count("score 0."), "logo" in text) == (3, False)
    assert "in add_tax. (shop/tax.py::add_tax; score" in text
    assert "stale" in text
    chat.until_slide(2)
    assert any("Deploys go through staging." in each.text and each.layer == "fixed" for each in chat.memory.messages)
    assert "Project fact: Deploys" in shop.pack(mode="brief")


def test_an_agents_note_is_recalled_on_request_and_at_a_change_of_phase(chat):
    chat.call(("notes", {"add": "Billing rounds in invoice_total."}, None))
    assert "invoice_total" in chat.memory.call_tool("notes", {"recall": "billing"})
    chat.memory.edit_task("phase", "plan")
    assert "Notes from earlier work:\n- Billing rounds in invoice_total." in chat.text


def test_a_sub_agent_starts_with_the_constraints_and_hands_back_a_bounded_record(chat, api, shop):
    chat.work(3)
    with chat.memory.sub_agent("tests", "Write the tests. Never use mocks.") as memory:
        child = Chat(memory, api, shop.root, [])
        assert memory.constraints == ["Don't change the public API."]
        assert "Don't change the public API." in child.text
        assert "holds one two" not in child.text
        child.call(("Write", {"file_path": "test_billing.py", "content": "pass"}, "ok"))
        handoff = memory.handoff(prose(5000, "report"))
    before = chat.memory.usage.total
    chat.memory.receive(handoff)
    assert chat.memory.usage.total - before <= 1010
    assert "Files changed: test_billing.py" in chat.text
    assert prose(5000, "report") in chat.reachable()


def test_a_saved_conversation_goes_on_as_if_it_had_never_stopped(chat, api, shop, tmp_path):
    chat.call(("Read", {"file_path": "a.py"}, prose(200, "code")))
    chat.until_slide(2)
    chat.memory.save(tmp_path / "saved.json")
    with ChatMemory.load(tmp_path / "saved.json", root=shop.root) as memory:
        for number in range(30):
            for each in (chat.memory, memory):
                each.append({"role": "assistant" if number % 2 else "user", "content": prose(400, f"m{number}")})
            assert memory.build() == chat.build()


def test_it_opens_in_another_workspace_and_refuses_other_files(chat, project, tmp_path):
    file = tmp_path / "saved.json"
    chat.memory.save(file)
    with ChatMemory.load(file, root=project.root) as memory:
        assert memory.constraints == ["Don't change the public API."]
    file.write_text(file.read_text().replace('{"role": "user"', '{"role": "User"'))
    with pytest.raises(CtxlsError, match="damaged: message 1 cannot be sent: its role is 'User'"):
        ChatMemory.load(file, root=project.root)
    for content, words in ((json.dumps({"format": 99}), "newer ctxls"), ('{"format": 1}', "damaged"), ("{", "damaged")):
        file.write_text(content)
        with pytest.raises(CtxlsError, match=words):
            ChatMemory.load(file, root=project.root)


async def test_it_shows_in_the_budget_and_the_timeline_and_takes_edits_from_outside(chat, shop, open_window):
    chat.call(("bash", {"command": "ls"}, "a rare phrase"))
    chat.until_slide(2)
    usage, conversation = chat.memory.usage, chat.memory.conversation
    window = await open_window(shop)
    budget = await window.pushed("Budget", lambda value: value["total"] == usage.total)
    assert (budget["conversation"], budget["zones"], budget["saved"]) == (conversation, usage.zones, usage.saved)
    assert shop.json("budget", "--conversation", conversation)["layers"] == usage.layers
    [event] = shop.json("timeline", "--find", "a rare phrase")
    assert (event["kind"], event["detail"]["turn"]) == ("slide", chat.slides[0].turn)
    shop.out("task", "constrain", "No new dependencies.", "--conversation", conversation)
    assert "No new dependencies." in text_of(chat.build()[-1])


def test_savings_are_net_of_what_was_fetched_again(new_chat):
    saved = []
    for fetching in (False, True):
        chat = new_chat()
        chat.user("Start.")
        chat.until_slide()
        chat.call(("read_ref", {"ref": chat.slides[0].ref, "limit": 50 if fetching else 1}, None))
        chat.build()
        saved.append(chat.memory.usage.saved)
    assert saved[0] > saved[1] > 0
