"""The count follows what each reply's usage reports."""

import pytest

from ctxls import BadMessage
from tests.support.chat import prose

DONE = {"role": "assistant", "content": "Done."}


def usage_of(api, tokens):
    if api == "openai":
        return {
            "prompt_tokens": tokens,
            "completion_tokens": 2,
            "prompt_tokens_details": {"cached_tokens": tokens // 2},
        }
    cached = {"cache_read_input_tokens": tokens // 2, "cache_creation_input_tokens": tokens // 4}
    return {"input_tokens": tokens - sum(cached.values()), "output_tokens": 2} | cached


def report(chat, tokens):
    chat.build()
    chat.memory.append(DONE, usage=usage_of(chat.api, tokens))
    return chat.memory.usage


@pytest.mark.parametrize("ratio", [0.6, 1.3, 4])
def test_the_total_is_the_providers_and_the_zones_divide_it(new_chat, ratio):
    chat = new_chat(100_000)
    chat.user(prose(2_000))
    assert chat.memory.usage.source != "reported"
    tokens = int(ratio * chat.memory.usage.total)
    usage = report(chat, tokens)
    assert (usage.total, usage.source) == (tokens + chat.memory.messages[-1].tokens, "reported")
    assert sum(usage.zones.values()) == sum(usage.layers.values()) == usage.total


def test_a_provider_that_counts_more_gets_its_slides_sooner(new_sent_chat):
    chat = new_sent_chat(20_000, early_slides=False)
    for turn in range(40):
        chat.call(("bash", {"command": "ls"}, f"{turn} " + "internationalization " * 120))
    assert chat.slides
    assert max(map(chat.provider.tokens_in, chat.requests)) <= 1.05 * chat.memory.usage.ceiling


def test_what_is_sent_apart_from_the_messages_outlasts_a_slide(chat):
    report(chat, 3_000)
    chat.user("Go on.")
    chat.slide()
    assert 2_900 < chat.memory.usage.zones["system"] < 3_000


@pytest.mark.parametrize("api", ["anthropic"])
def test_what_a_document_cost_leaves_with_it(chat):
    report(chat, chat.memory.usage.total)
    chat.user([{"type": "document", "source": {"type": "url", "url": "https://example.com/long.pdf"}}])
    assert report(chat, 11_000).total > 11_000
    chat.user("Go on.")
    chat.build()
    assert [each.reason for each in chat.slides] == ["watermark"]
    assert chat.memory.usage.total < 500


def test_a_count_far_below_ours_is_not_believed(chat):
    chat.user(prose(1_000))
    counted = chat.memory.usage.total
    assert report(chat, 9).total > counted


@pytest.mark.parametrize("api", ["anthropic"])
@pytest.mark.parametrize("is_itemised", [False, True])
def test_a_sum_over_a_server_tools_requests_is_not_the_size_of_ours(chat, is_itemised):
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}
    found = {"type": "web_search_tool_result", "tool_use_id": "s", "content": []}
    usage = {"input_tokens": 9_000, "output_tokens": 40}
    if is_itemised:
        usage["iterations"] = [{"type": "message", "input_tokens": each} for each in (2_000, 7_000)]
    chat.answer({"role": "assistant", "content": [search, found], "usage": usage})
    assert chat.memory.usage.total == pytest.approx(2_000 if is_itemised else 0, abs=100)


@pytest.mark.parametrize("usage", ["many", {"input_tokens": "9"}, {"prompt_tokens": -1}])
def test_a_malformed_usage_is_refused_and_changes_nothing(chat, usage):
    before = chat.build(), chat.memory.usage
    with pytest.raises(BadMessage, match="usage"):
        chat.memory.append(DONE, usage=usage)
    assert (chat.build(), chat.memory.usage.total) == (before[0], before[1].total)


@pytest.mark.parametrize("api", ["openai"])
def test_a_completion_with_several_choices_is_refused(chat):
    with pytest.raises(BadMessage, match="2 choices"):
        chat.memory.append({"choices": [{"message": DONE}] * 2})
