"""Thinking goes back as it came, counts at its full length, and never follows a history that has changed."""

import json

import pytest

from ctxls import BadMessage, ChatMemory
from ctxls.memory.providers.message_building import tool_definition
from tests.support.chat import prose, text_of
from tests.support.provider import Refused

KEY = "ghp_" + "a1B2c3" * 6
DONE = {"type": "text", "text": "Done."}
CALL = {"id": "a", "type": "function", "function": {"name": "ls", "arguments": "{}"}}

anthropic_only = pytest.mark.parametrize("api", ["anthropic"])
openai_only = pytest.mark.parametrize("api", ["openai"])


def think(chat, output="a.txt", **how):
    chat.call(("bash", {"command": "ls"}, output), thinking="Look first.", **how)


def signatures(chat):
    return json.dumps(chat.build()).count('"signed-')


def tool(chat, name):
    return tool_definition(chat.api, name, "A tool.", {"type": "object"})


@pytest.mark.parametrize("change", ["tools", "an earlier message", "a block between two others"])
def test_the_endpoint_refuses_thinking_after_a_change(sent, change):
    for _ in range(3):
        think(sent)
    request = sent.request()
    first = next(at for at, each in enumerate(request["messages"]) if each["role"] == "assistant")
    if change == "tools":
        request["tools"].pop()
    elif change == "an earlier message":
        request["messages"][first - 1]["content"] = "Something else."
    elif sent.api == "anthropic":
        del request["messages"][first + 2]["content"][0]
    else:
        del request["messages"][first + 2]["reasoning_details"]
    with pytest.raises(Refused, match="thinking block"):
        sent.post(request, {"role": "assistant", "content": "Done."})


def test_long_thinking_behind_a_short_summary_brings_slides_before_the_window_is_full(new_sent_chat):
    chat = new_sent_chat(60_000)
    for _ in range(25):
        think(chat, full_tokens=6_000)
    assert chat.slides
    assert max(map(chat.provider.tokens_in, chat.requests)) <= chat.memory.usage.ceiling


@anthropic_only
@pytest.mark.parametrize(
    ("block", "usage"),
    [
        ({"type": "thinking", "thinking": "", "signature": "s"}, {"output_tokens": 6_000}),
        ({"type": "redacted_thinking", "data": "s"}, {"output_tokens": 6_000}),
        (
            {"type": "thinking", "thinking": "In short.", "signature": "s"},
            {"output_tokens": 9_000, "output_tokens_details": {"thinking_tokens": 6_000}},
        ),
        ({"type": "thinking", "thinking": "", "signature": "A" * 30_000}, None),
        ({"type": "redacted_thinking", "data": "A" * 30_000}, None),
    ],
)
def test_its_length_comes_from_the_usage_or_else_the_signature_and_leaves_with_it(new_chat, block, usage):
    chat = new_chat(200_000)
    chat.user("Go.")
    chat.memory.append({"role": "assistant", "content": [block, DONE]}, usage=usage)
    assert chat.memory.usage.total == pytest.approx(6_000, abs=100)
    chat.slide()
    assert chat.memory.usage.total < 300


@openai_only
def test_reasoning_that_is_not_sent_back_is_not_counted(chat):
    usage = {"prompt_tokens": 30, "completion_tokens": 6_000, "completion_tokens_details": {"reasoning_tokens": 5_990}}
    chat.memory.append({"role": "assistant", "content": "Done.", "usage": usage})
    assert chat.memory.usage.total < 50


def test_own_tools_change_at_the_next_slide_and_the_thinking_stays_until_then(sent):
    think(sent)
    offered = sent.request()["tools"]
    for edit in (("phase", "verify"), ("end",), ("phase", "verify")):
        sent.memory.edit_task(*edit)
        think(sent)
        assert sent.request()["tools"] == offered
    assert (signatures(sent), sent.slides) == (4, [])
    sent.until_slide(words=6_000)
    assert "search_code" in text_of(offered)
    assert "search_code" not in text_of(sent.request()["tools"])


@pytest.mark.parametrize("saved", [False, True])
def test_the_callers_tools_change_at_once_and_only_earlier_thinking_goes(sent, saved):
    sent.tools = [tool(sent, "deploy")]
    think(sent, full_tokens=5_000)
    if saved:
        sent.save_and_load()
    assert signatures(sent) == 1
    sent.tools[0].get("function", sent.tools[0])["description"] = "Changed in place."
    assert "Changed in place." in text_of(sent.request()["tools"])
    assert (signatures(sent), sent.slides) == (0, [])
    assert sent.memory.usage.total < 3_000
    think(sent)
    assert signatures(sent) == 1


def test_a_caller_who_sends_our_tools_itself_gets_no_thinking_from_under_the_old_ones(sent):
    sent.request = lambda: {"tools": sent.memory.tools(), "messages": sent.memory.build()}
    think(sent)
    sent.memory.edit_task("phase", "verify")
    while not sent.slides:
        think(sent, prose(6_000))
    think(sent)
    assert "search_code" not in text_of(sent.requests[-1]["tools"])
    assert signatures(sent) == 1


@anthropic_only
def test_a_note_does_not_slip_in_before_a_reply_that_awaits_its_results(sent):
    use = {"type": "tool_use", "id": "a", "name": "ls", "input": {}}
    sent.answer({"role": "assistant", "content": [{"type": "thinking", "thinking": "Look."}, use]})
    sent.memory.edit_task("goal", "Store cents")
    sent.build()
    sent.user([{"type": "tool_result", "tool_use_id": "a", "content": "a.txt"}])
    assert signatures(sent) == 1
    assert "Store cents" in text_of(sent.build()[-1])


@anthropic_only
@pytest.mark.parametrize("meanwhile", ["the user speaks", "it is saved with a key"])
def test_a_reply_loses_its_thinking_if_history_changed_while_it_was_on_its_way(sent, meanwhile):
    think(sent, KEY)
    response = sent.post(
        sent.request(), {"role": "assistant", "content": [{"type": "thinking", "thinking": "So."}, DONE]}
    )
    if meanwhile == "the user speaks":
        sent.user("And the invoices.")
    else:
        sent.save_and_load()
    sent.memory.append(response)
    sent.user("Go on.")
    assert "Done." in sent.text
    assert "signed-1" not in sent.text


@anthropic_only
def test_a_preview_keeps_a_replys_thinking_only_if_nothing_before_it_changes(new_sent_chat):
    chat = new_sent_chat(30_000)
    thought, long = {"type": "thinking", "thinking": "So."}, {"type": "text", "text": prose(4_000)}
    for blocks in ([thought, long], [thought, long, thought, DONE]):
        chat.answer({"role": "assistant", "content": blocks})
        chat.user("Go on.")
        assert (signatures(chat), chat.slides) == (1, [])


@pytest.mark.parametrize("call", [("make", f"Pushed with {KEY}"), ("cat .env", "TOKEN=hunter_two")])
def test_a_saved_file_has_no_secret_and_no_thinking_signed_after_one(sent, call):
    think(sent)
    sent.call(("bash", {"command": call[0]}, call[1]))
    think(sent, full_tokens=5_000)
    assert (signatures(sent), call[1] in sent.text) == (2, True)
    sent.save_and_load()
    saved = (sent.root / "saved.json").read_text()
    assert [each in saved for each in (KEY, "hunter_two", "signed-0", "signed-1")] == [False, False, True, False]
    assert signatures(sent) == 1
    assert sent.memory.usage.total < 3_000


@anthropic_only
def test_a_file_of_format_1_loses_only_the_thinking_that_followed_a_secret_file(sent):
    for _ in range(3):
        think(sent)
    sent.memory.save(file := sent.root / "saved.json")
    saved = json.loads(file.read_text()) | {"format": 1}
    saved["state"]["messages"][5]["results"][0]["secret"] = ".env"
    file.write_text(json.dumps(saved))
    with ChatMemory.load(file, root=sent.root) as memory:
        assert len(memory.messages) == len(sent.memory.messages)
        assert [f"signed-{number}" in json.dumps(memory.build()) for number in range(3)] == [True, True, False]


def test_a_key_is_masked_wherever_the_conversation_had_it_and_in_what_a_slide_repeats(chat, tmp_path):
    chat.user(f"Here is {KEY} for the push.")
    content = f'TOKEN = "{KEY}"\nclient = connect(TOKEN)'
    chat.call(("Write", {"file_path": "a.py", "content": content}, "ok"), say=f"The root cause is {KEY}.", thinking=KEY)
    chat.call(("bash", {"command": f"push\n{KEY}"}, f"ValueError: bad token {KEY}"))
    for _ in range(2):
        chat.memory.save(tmp_path / "saved.json")
        assert KEY not in (tmp_path / "saved.json").read_text()
        after = text_of(chat.until_slide(2))
    assert "for the push." in after
    assert KEY not in after


def test_a_key_that_a_label_would_cut_in_two_is_masked_first(chat, tmp_path):
    for padding in range(60, 300, 20):
        chat.call(("bash", {"command": f"push {'x' * padding} {KEY}"}, "ok"))
    chat.memory.save(tmp_path / "saved.json")
    assert KEY[:10] not in (tmp_path / "saved.json").read_text()


@openai_only
@pytest.mark.parametrize(
    ("fields", "outlasts_a_slide"),
    [
        ({"reasoning": "Look."}, True),
        ({"reasoning_content": "Look."}, True),
        ({"reasoning_details": [{"type": "reasoning.encrypted", "data": "d", "format": "google-gemini-v1"}]}, True),
        ({"reasoning": "Look.", "reasoning_details": [{"type": "reasoning.text", "signature": "s"}]}, False),
        ({"reasoning_content": "Look.", "thinking_blocks": [{"type": "thinking", "signature": "s"}]}, False),
    ],
)
def test_a_compatible_providers_reasoning_goes_back_while_it_is_valid(chat, tmp_path, fields, outlasts_a_slide):
    reply = {"role": "assistant", "content": None, "tool_calls": [CALL]} | fields
    chat.answer(reply)
    chat.memory.append({"role": "tool", "tool_call_id": "a", "content": "a.txt"})
    chat.memory.save(tmp_path / "saved.json")
    with ChatMemory.load(tmp_path / "saved.json", root=chat.root) as memory:
        assert memory.build()[-2] == chat.build()[-2] == reply
    chat.slide()
    assert (chat.build()[-2] == reply) == outlasts_a_slide
    assert "signature" not in json.dumps(chat.build())


@openai_only
def test_long_reasoning_is_not_cut_on_arrival_and_counts_once(chat):
    text = prose(2_000)
    reply = {"role": "assistant", "content": "Done.", "reasoning": text}
    reply["reasoning_details"] = [{"type": "reasoning.text", "text": text}]
    chat.answer(reply)
    assert chat.build()[-1] == reply
    assert 2_000 < chat.memory.usage.total < 3_500


@openai_only
@pytest.mark.parametrize("fields", [{"reasoning_details": "text"}, {"thinking_blocks": ["text"]}])
def test_reasoning_of_the_wrong_shape_is_refused(chat, fields):
    with pytest.raises(BadMessage, match=next(iter(fields))):
        chat.memory.append({"role": "assistant", "content": "Done."} | fields)
