"""Tests how a ChatMemory retells the user's prompts."""

import pytest

from ctxls import ChatMemory
from tests.support.chat import Chat, text_of

HOLD, LIFT, LAST = "Do not edit any files yet.", "The plan is approved, so go on.", "Now fix the login button."


def talk(chat, *prompts):
    for prompt in prompts:
        chat.user(prompt)
        chat.work(2)


def in_order(text, *parts):
    return [text.index(each) for each in parts] == sorted(text.index(each) for each in parts)


def test_a_slide_retells_each_prompt_once_in_order_and_calls_none_binding(chat):
    talk(chat, HOLD, LIFT, LAST)
    text = text_of(chat.until_slide(3))
    assert [text.count(each) for each in ("Refactor billing.", HOLD, LIFT, LAST)] == [1] * 4
    assert in_order(text, "Refactor billing.", HOLD, LIFT, f"the current request, unless you have finished it] {LAST}")
    assert "bind" not in text


def test_a_prompt_that_stays_in_the_window_is_not_retold(chat):
    talk(chat, HOLD)
    chat.work(12)
    chat.user(LIFT)
    chat.slide()
    assert (chat.text.count(HOLD), chat.text.count(LIFT), "current request" in chat.text) == (1, 1, False)


def test_an_early_rule_and_its_lifting_outlast_hundreds_of_prompts(chat):
    prompts = [f"Rename widget {number} in the gallery, and tidy up the file." for number in range(300)]
    prompts[3], prompts[90] = "Never use tabs.", "Tabs are fine after all."
    for prompt in prompts:
        chat.user(prompt)
        chat.reply("Done.")
    chat.slide()
    assert in_order(chat.text, "Never use tabs.", "Tabs are fine after all.", prompts[-1])
    assert (prompts[100] in chat.text, prompts[100] in chat.reachable()) == (False, True)


def test_a_preview_of_a_long_prompt_keeps_the_words_that_lift_a_rule(chat):
    filler = "The importer reads one row after another. " * 400
    chat.user(f"{filler}Do not commit. {filler}On second thought, commit it. {filler}")
    assert in_order(chat.text, "characters left out", "Do not commit.", "On second thought, commit it.")


def test_a_sub_agent_gets_a_suggestion_as_background_with_its_lifting(chat, api, shop):
    talk(chat, "Add tax.", "You can change the API now.")
    with chat.memory.sub_agent("tests", "Write the tests.") as memory:
        child = Chat(memory, api, shop.root, [])
        first = child.text
        child.work(20)
        child.slide()
        assert "were compressed" in child.text
        for text in (first, child.text):
            assert in_order(text, "Background", "Don't change the public API.", "You can change the API now.")
            assert ("Add tax." in text, "bind" in text) == (False, False)


def test_a_handoff_carries_the_prompts_and_confirms_no_suggestion(chat, new_chat):
    talk(chat, HOLD, LIFT, f"{LAST}\nrule: Keep cents.")
    handoff, other = chat.memory.handoff(), new_chat()
    other.memory.receive(handoff)
    for text in (str(handoff), other.text):
        assert in_order(text, "Refactor billing.", HOLD, LIFT, "current request", LAST)
    assert other.memory.constraints == ["Keep cents.", "Don't change the public API."]
    assert other.memory.task.suggested_constraints == ("Don't change the public API.",)


def test_a_conversation_that_is_opened_again_is_told_its_prompts(new_chat):
    talk(new_chat(conversation="one"), "Never use tabs.", HOLD)
    again = new_chat(conversation="one")
    again.memory.edit_task("retire", "Never use tabs.")
    again.user(LIFT)
    assert in_order(again.text, "Never use tabs.", HOLD, "No longer in force:\n- Never use tabs.")
    again.work(2)
    assert (again.text.count(HOLD), again.text.count(LIFT)) == (1, 1)


@pytest.mark.parametrize("elsewhere", [False, True])
def test_the_prompts_are_saved(chat, api, shop, project, tmp_path, elsewhere):
    talk(chat, HOLD, LIFT)
    chat.until_slide()
    chat.memory.save(tmp_path / "saved.json")
    slides, root = [], project.root if elsewhere else shop.root
    with ChatMemory.load(tmp_path / "saved.json", root=root, on_slide=slides.append) as memory:
        text = text_of(Chat(memory, api, root, slides).until_slide(2))
        assert [text.count(each) for each in (HOLD, LIFT)] == [1, 1]
        assert memory.task.suggested_constraints == ("Don't change the public API.",)


def test_a_handoff_of_older_words_does_not_override_newer_ones_or_revive_a_retired_rule(new_chat):
    older, newer = new_chat(), new_chat()
    older.user(f"{HOLD}\nrule: Use tabs.")
    newer.user(f"{LIFT}\nrule: Use spaces.")
    newer.memory.receive(older.memory.handoff())
    assert newer.memory.constraints == ["Use tabs.", "Use spaces."]
    assert [each.text.split("\n")[0] for each in newer.memory.handoff().prompts] == [HOLD, LIFT]
    older.memory.edit_task("retire", "Use tabs.")
    older.memory.receive(newer.memory.handoff())
    assert older.memory.constraints == ["Use spaces."]


def test_prompts_that_came_after_a_save_leave_when_it_is_loaded(chat, shop, tmp_path):
    chat.memory.save(tmp_path / "saved.json")
    chat.user("Delete the cache.\nrule: Use tabs.")
    with ChatMemory.load(tmp_path / "saved.json", root=shop.root) as memory:
        assert "Delete the cache." not in text_of(memory.build())
        assert memory.constraints == ["Don't change the public API."]
