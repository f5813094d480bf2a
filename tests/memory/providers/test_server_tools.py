"""Anthropic's own tools: a call stays next to its result, however many requests lie between them."""

import json

import pytest

from ctxls import ChatMemory
from tests.support.chat import check_valid, prose, text_of, without_marks
from tests.support.provider import Refused

pytestmark = pytest.mark.parametrize("api", ["anthropic"])

THOUGHT = {"type": "thinking", "thinking": "Search."}
SEARCH = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "rounding"}}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "s", "content": []}
USE = {"type": "tool_use", "id": "a", "name": "ls", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "a.txt"}
DONE = {"type": "text", "text": "Done."}


def answer(chat, *blocks):
    chat.answer({"role": "assistant", "content": list(blocks)})


def last_block(chat):
    return without_marks(chat.build()[-1]["content"][-1])


@pytest.mark.parametrize(
    "after", [{"role": "user", "content": "A note."}, {"role": "assistant", "content": [FOUND] * 2}]
)
def test_the_endpoint_refuses_what_separates_a_call_from_its_result(sent, after):
    answer(sent, SEARCH)
    request = sent.request()
    with pytest.raises(Refused, match="server tool"):
        sent.post(request | {"messages": [*request["messages"], after]}, {"role": "assistant", "content": "Done."})


@pytest.mark.parametrize("then", ["nothing", "a slide", "a save"])
@pytest.mark.parametrize("with_a_call", [False, True])
def test_notes_packs_and_reminders_wait_for_the_result(sent, with_a_call, then):
    sent.work(2)
    if with_a_call:
        answer(sent, THOUGHT, SEARCH, USE)
        sent.user([RESULT, {"type": "text", "text": "A reminder."}])
    else:
        answer(sent, THOUGHT, SEARCH)
        sent.memory.append({"role": "system", "content": "A reminder."})
    sent.memory.append_pack("A pack.")
    sent.memory.edit_task("goal", "Store cents")
    assert last_block(sent) == (RESULT if with_a_call else SEARCH)
    if then == "a slide":
        sent.slide()
    elif then == "a save":
        sent.save_and_load()
    assert last_block(sent) == (RESULT if with_a_call else SEARCH)
    answer(sent, FOUND, THOUGHT, DONE)
    text = sent.text
    assert text.index("web_search_tool_result") < text.index("A reminder.") < text.index("A pack.")
    assert (text.count("Goal: Store cents"), "signed-1" in text) == (1, True)


def test_the_users_words_end_an_open_call(sent):
    answer(sent, THOUGHT, SEARCH)
    sent.user("Stop searching.")
    assert last_block(sent)["text"] == "Stop searching."
    assert "interrupted" in sent.text
    assert json.dumps(SEARCH) in sent.reachable()


def test_what_the_user_says_while_the_result_is_on_its_way_follows_it(sent):
    answer(sent, SEARCH)
    response = sent.post(sent.request(), {"role": "assistant", "content": [FOUND, THOUGHT, DONE]})
    sent.user("And the invoices.")
    sent.memory.append(response)
    assert last_block(sent)["text"] == "And the invoices."
    assert all(each in sent.text for each in ("web_search_tool_result", "signed-0"))


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_a_call_ends_when_its_tool_is_withdrawn(sent, is_withdrawn):
    sent.tools = [{"type": "web_search_20250305", "name": "web_search"}, {"type": "bash_20250124", "name": "bash"}]
    answer(sent, THOUGHT, SEARCH)
    del sent.tools[0 if is_withdrawn else 1]
    assert ("server_tool_use" in sent.text) != is_withdrawn


@pytest.mark.parametrize("turns_since", [0, 8, 9, 10, 11])
def test_a_slide_keeps_both_or_neither(sent, turns_since):
    answer(sent, SEARCH, USE)
    sent.user([RESULT])
    answer(sent, FOUND, DONE)
    sent.user("Go on.")
    sent.work(turns_since, 10)
    sent.slide()
    assert ("server_tool_use" in sent.text) == ("web_search_tool_result" in sent.text)
    assert "web_search_tool_result" in sent.reachable()


def test_a_result_too_long_for_the_window_takes_its_call_with_it(new_sent_chat):
    chat = new_sent_chat(16_000)
    answer(chat, SEARCH)
    answer(chat, FOUND | {"content": [{"type": "web_search_result", "title": prose(12_000)}]}, DONE)
    chat.user("Go on.")
    assert "server_tool_use" not in chat.text
    assert "item 1199 holds" in chat.reachable()


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_code_that_calls_the_callers_tools_stays_open_over_several_replies(sent, is_interrupted):
    code = SEARCH | {"name": "code_execution"}
    for turn in range(3):
        use = USE | {"id": f"a{turn}", "caller": {"type": "code_execution_20250825", "tool_id": "s"}}
        answer(sent, *([] if turn else [code]), use)
        sent.user([RESULT | {"tool_use_id": use["id"]}])
        sent.memory.edit_task("goal", f"Goal {turn}")
    sent.slide()
    if is_interrupted:
        sent.user("Stop.")
    assert ("server_tool_use" in sent.text) != is_interrupted
    assert sent.text.count("a.txt") >= 3


def test_a_file_saved_with_a_note_between_a_call_and_its_result_is_mended(chat, tmp_path):
    chat.answer({"role": "assistant", "content": [SEARCH]})
    chat.answer({"role": "assistant", "content": [FOUND, DONE]})
    chat.user("Go on.")
    chat.memory.save(file := tmp_path / "saved.json")
    saved = json.loads(file.read_text())
    saved["state"]["messages"].insert(3, saved["state"]["messages"][1] | {"kind": "state", "position": -1})
    file.write_text(json.dumps(saved))
    with ChatMemory.load(file, root=chat.root) as memory:
        check_valid("anthropic", memory.build())
        assert "Done." in text_of(memory.build())
