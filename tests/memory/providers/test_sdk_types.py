"""What the SDKs' types allow in a message, beyond text, images and plain tool calls."""

import json
import re

import pytest

from ctxls import BadMessage, ChatMemory
from tests.support.chat import prose, without_marks

FALLBACK = {"type": "fallback", "from": {"model": "one"}, "to": {"model": "two"}}
THOUGHT = {"type": "thinking", "thinking": "", "signature": "signed"}

anthropic_only = pytest.mark.parametrize("api", ["anthropic"])


def _use(identifier, kind="tool_use", **more):
    return {"type": kind, "id": identifier, "name": "bash", "input": {}} | more


def _result(identifier, **more):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": identifier, "content": "out"} | more]}


def _reply(chat, *blocks):
    chat.memory.append({"role": "assistant", "content": list(blocks)})


def _last(chat):
    return without_marks(chat.memory.build())[-1]


@anthropic_only
def test_thinking_whose_text_was_omitted_crosses_no_slide(chat):
    for turn in range(1_000):
        before = json.dumps(chat.build())
        _reply(chat, THOUGHT, _use(f"c{turn}"))
        chat.memory.append(_result(f"c{turn}", content=prose(200, f"turn{turn}")))
        after = json.dumps(chat.build())
        if chat.slides:
            break
    assert ("signed" in before, "signed" in after) == (True, False)


@anthropic_only
def test_the_sdks_objects_go_back_as_its_requests_spell_them(chat):
    from anthropic.types.beta import BetaFallbackBlock
    from anthropic.types.parsed_message import ParsedTextBlock

    cited = {"type": "web_search_result_location", "cited_text": "c", "encrypted_index": "e", "title": None, "url": "u"}
    text = {"type": "text", "text": "7", "citations": [cited]}
    _reply(chat, BetaFallbackBlock.construct(**FALLBACK), ParsedTextBlock[int](**text, parsed_output=7))
    assert _last(chat)["content"] == [FALLBACK, text]


@anthropic_only
def test_what_a_model_that_declined_left_open_is_not_sent_back(chat):
    searched = [_use("s", "server_tool_use"), {"type": "web_search_tool_result", "tool_use_id": "s", "content": []}]
    kept = [*searched, {"type": "text", "text": "Well,"}, FALLBACK, THOUGHT, _use("new")]
    _reply(chat, THOUGHT, _use("old"), _use("open", "server_tool_use"), *kept)
    chat.memory.append(_result("new"))
    assert without_marks(chat.build())[-2]["content"] == kept


@anthropic_only
@pytest.mark.parametrize("block", [FALLBACK, {"type": "mcp_tool_listing", "mcp_server_name": "db", "tools": []}])
def test_no_breakpoint_goes_on_a_block_that_takes_none(chat, block):
    _reply(chat, {"type": "text", "text": "Well,"}, block)
    text, last = chat.build()[-1]["content"]
    assert "cache_control" in text
    assert last == block


@anthropic_only
def test_a_result_may_fail_by_its_status_and_hold_a_browsers_state(chat):
    _reply(chat, _use("a"))
    with pytest.raises(BadMessage, match="running"):
        chat.memory.append(_result("a", status="running"))
    failed = _result("a", status="failed", content=[{"type": "text", "text": "No."}, {"type": "browser_state"}])
    chat.memory.append(failed)
    assert _last(chat) == failed
    assert chat.memory.messages[-1].kind == "error"


@anthropic_only
def test_an_interrupted_calls_result_names_its_toolset(chat):
    _reply(chat, _use("a", toolset_name="browser"))
    chat.user("Stop.")
    assert chat.build()[-2]["content"][0]["toolset_name"] == "browser"


@anthropic_only
@pytest.mark.parametrize("fields", [{"clear_at": "next_user_message"}, {"content": [{"type": "tool_removal"}]}])
def test_a_system_message_that_depends_on_its_place_is_refused(chat, fields):
    with pytest.raises(BadMessage, match="slide"):
        chat.memory.append({"role": "system", "content": "Be brief."} | fields)


@pytest.mark.parametrize("api", ["openai"])
def test_a_spoken_reply_goes_back_by_its_id(chat):
    audio = {"id": "audio_1", "data": "AAAA", "expires_at": 1, "transcript": "It is done."}
    chat.memory.append({"role": "assistant", "content": None, "audio": audio})
    assert _last(chat) == {"role": "assistant", "content": None, "audio": {"id": "audio_1"}}
    assert chat.memory.messages[-1].text == "It is done."


def _marked(text, ttl):
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral", "ttl": ttl}}


def _lifetimes(request):
    return [json.loads(mark).get("ttl", "5m") for mark in re.findall(r'"cache_control": ({.*?})', json.dumps(request))]


@anthropic_only
@pytest.mark.parametrize(
    ("system", "user", "expected"),
    [("5m", "5m", ["5m"] * 3), ("1h", "5m", ["1h", "5m", "5m"]), ("5m", "1h", ["1h"] * 3)],
)
def test_a_breakpoints_hour_outlasts_slides_and_saving_and_follows_no_shorter_one(new_chat, system, user, expected):
    chat = new_chat()
    chat.memory.append({"role": "system", "content": [_marked("You are an agent.", system)]})
    chat.user("Refactor billing.")
    chat.user([_marked("Here is the plan.", user)])
    chat.until_slide()
    chat.work(1)
    assert _lifetimes(chat.build()) == _lifetimes(chat.memory.request()) == expected
    chat.memory.save(chat.root / "saved.json")
    with ChatMemory.load(chat.root / "saved.json", root=chat.root) as memory:
        assert _lifetimes(memory.request()) == expected


@anthropic_only
def test_breakpoints_inside_blocks_do_not_add_up(chat):
    pages = [_marked(f"Page {number}", "1h") for number in range(5)]
    found = {"type": "search_result", "source": "wiki", "title": "Tax", "content": pages}
    chat.user([found, {"type": "document", "source": {"type": "content", "content": pages}}])
    assert _lifetimes(chat.memory.request()) == ["1h", "1h"]


@anthropic_only
def test_a_breakpoints_unknown_lifetime_is_refused(chat):
    with pytest.raises(BadMessage, match="'5m' or '1h'"):
        chat.user([_marked("Go on.", "1 hour")])
