"""Requests stay within the providers' limits on bytes, images and cache breakpoints."""

import json

import pytest

from ctxls import ChatMemory, CtxlsError
from ctxls.memory.providers.message_building import tool_definition
from tests.support.chat import picture, text_of, without_marks
from tests.support.provider import Refused

MB = 1_000_000
MARK = {"type": "ephemeral"}

anthropic_only = pytest.mark.parametrize("api", ["anthropic"])
openai_only = pytest.mark.parametrize("api", ["openai"])


def images_in(request):
    return json.dumps(request).count('"type": "image')


def show(chat, *pictures):
    if chat.api == "anthropic":
        chat.call(("screenshot", {}, list(pictures)))
    else:
        chat.reply("Show me.")
        chat.user(list(pictures))


@anthropic_only
@pytest.mark.parametrize(
    ("count", "how", "reason"),
    [
        (4, {"characters": 9 * MB}, "too many bytes"),
        (101, {}, "100 images"),
        (21, {"width": 2_001}, "pixels"),
        (1, {"characters": 11 * MB}, "10 MB"),
    ],
)
def test_the_endpoint_refuses_what_is_over_a_limit(sent, count, how, reason):
    request = {"messages": [{"role": "user", "content": [picture("anthropic", **how)] * count}]}
    with pytest.raises(Refused, match=reason):
        sent.post(request, {"role": "assistant", "content": "Done."})


@pytest.mark.bulky
def test_screenshots_bring_a_slide_by_their_bytes(new_chat):
    chat = new_chat(1_000_000)
    chat.user([{"type": "text", "text": "Make it look like this."}, picture(chat.api, 4 * MB)])
    for turn in range(5):
        show(chat, newest := picture(chat.api, 4 * MB, width=900 + turn))
        request = json.dumps(without_marks(chat.memory.build()))
        assert len(request) < 20 * MB
        assert json.dumps(newest) in request
    assert [each.reason for each in chat.slides] == ["size"]
    assert "Make it look like this." in request


@pytest.mark.parametrize(("width", "most"), [(2_000, 100), (2_001, 20)])
def test_screenshots_bring_a_slide_by_their_number(new_sent_chat, width, most):
    chat = new_sent_chat(1_000_000, early_slides=False)
    for _ in range(25):
        show(chat, *[picture(chat.api, width=width, height=28)] * 5)
    assert max(map(images_in, chat.requests)) == most
    assert 1 <= len(chat.slides) <= 8


@anthropic_only
@pytest.mark.parametrize(("count", "how", "kept"), [(4, {"characters": 9 * MB}, 3), (23, {"width": 2_001}, 20)])
@pytest.mark.bulky
def test_a_turn_that_is_too_large_by_itself_loses_its_earliest_images_and_says_so(sent, caplog, count, how, kept):
    pictures = [picture("anthropic", height=100 + number, **how) for number in range(count)]
    show(sent, *pictures)
    [result] = without_marks(sent.build()[-1]["content"])
    assert result["content"][-kept:] == pictures[-kept:]
    assert text_of(result["content"][:-kept]).count("This image was left out") == count - kept
    assert "left out of the request" in caplog.text
    assert len(sent.slides) == 1


@pytest.mark.parametrize(
    ("api", "how", "words"),
    [
        ("anthropic", {"characters": 11 * MB}, "over 10 MB"),
        ("anthropic", {"height": 8_001}, "1000 by 8001 pixels"),
        ("openai", {"characters": 28 * MB}, "over 20 MB"),
    ],
)
@pytest.mark.bulky
def test_an_image_that_no_request_may_hold_is_stored_and_named(sent, how, words):
    show(sent, picture(sent.api, **how), small := picture(sent.api))
    assert images_in(sent.build()) == 1
    assert json.dumps(small) in json.dumps(without_marks(sent.build()))
    assert words in sent.text
    assert "It is stored as ref:" in sent.text


@pytest.mark.parametrize(("width", "height", "tokens"), [(280, 280, 100), (1_920, 1_080, 2_691), (5_000, 4_000, 4_784)])
def test_an_image_counts_by_its_pixels(new_chat, width, height, tokens):
    chat = new_chat(100_000)
    chat.user([picture(chat.api, width=width, height=height)])
    assert chat.memory.usage.total == pytest.approx(tokens, abs=10)


@openai_only
@pytest.mark.parametrize(
    "marked",
    [
        {"content": [{"type": "text", "text": "Go on.", "cache_control": MARK}]},
        {"content": "Go on.", "cache_control": MARK},
    ],
)
def test_a_gateways_breakpoints_are_taken_and_follow_the_end(sent, marked):
    assert "cache_control" not in json.dumps(sent.request())
    for _ in range(6):
        sent.reply("Done.")
        sent.memory.append({"role": "user"} | marked)
    assert sent.memory.build()[-1]["content"][-1]["cache_control"] == MARK
    sent.work(1)
    messages = sent.build()
    assert [each["role"] for each in messages if "cache_control" in json.dumps(each)] == ["system", "user", "tool"]


@pytest.mark.parametrize("later", [None, "a tool", "a message"])
def test_a_breakpoint_points_to_anthropics_format_only_until_something_says_otherwise(shop, later):
    with ChatMemory(100_000, root=shop.root) as memory:
        memory.append({"role": "system", "content": [{"type": "text", "text": "Be brief.", "cache_control": MARK}]})
        memory.append({"role": "user", "content": "Go."})
        if later == "a message":
            memory.append({"role": "assistant", "content": "Done.", "reasoning": "Easy."})
        request = memory.request([tool_definition("openai", "ls", "Lists.", {})] if later == "a tool" else [])
    assert ("system" in request) == ("input_schema" in request["tools"][-1]) == (later is None)


@anthropic_only
def test_the_tools_keep_one_breakpoint_which_outlasts_the_others(sent):
    sent.tools = [tool_definition("anthropic", name, "A tool.", {}) | {"cache_control": MARK} for name in "abc"]
    sent.user([{"type": "text", "text": "Go on.", "cache_control": MARK | {"ttl": "1h"}}])
    sent.work(2)
    assert [each["name"] for each in sent.requests[-1]["tools"] if "cache_control" in each] == ["c"]
    assert all(each["cache_control"] == MARK for each in sent.tools)


def test_tools_that_are_not_json_are_refused(chat):
    with pytest.raises(CtxlsError, match="tools were refused"):
        chat.memory.request([{"name": print}])
