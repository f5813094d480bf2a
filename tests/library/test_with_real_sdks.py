"""ChatMemory works with the real SDKs, which talk to scripted endpoints."""

import os
import subprocess
import sys
import threading

import anthropic
import openai
import pytest

from ctxls import ChatMemory, OpenAISummariser
from tests.support.chat import prose, text_of
from tests.support.endpoint import completion, endpoint, strict_endpoint
from tests.support.project import REPOSITORY, eventually
from tests.support.provider import Provider

RULE = "Never touch the migrations folder."


def test_the_example_agent_keeps_the_first_turns_rule_for_200_turns(shop):
    def script(request):
        turn = len(requests)
        calls = [(f"a{turn}", "shell", {"command": f"seq -f 'row %g of {turn}' 60"})]
        if turn % 7 == 0:
            calls.append((f"b{turn}", "get_project_context", {"scope_name": "Cart.total"}))
        return (completion("All done.") if turn == 200 else completion(None, calls))["choices"][0]["message"]

    with strict_endpoint(Provider("openai", 16_000), script) as (url, requests):
        done = subprocess.run(
            [sys.executable, REPOSITORY / "docs/examples/agent.py", "scripted", "16000"],
            input=f"Tidy the shop. {RULE}\n" + "y\n" * 199 + "\n",
            env=os.environ | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"},
            cwd=shop.root,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert (done.returncode, done.stderr, len(requests)) == (0, "", 200)
    assert done.stdout.count("tokens)") > 5
    for request in requests:
        assert RULE in text_of(request["messages"])
    assert "charge_customer" in text_of(requests[7])


def test_anthropics_own_objects_go_in_and_its_requests_come_out(shop):
    def script(request):
        thinking = {"type": "thinking", "thinking": "Look.", "signature": "signed"}
        calls = [{"type": "tool_use", "id": f"{each}{len(requests)}", "name": "ls", "input": {}} for each in "ab"]
        return {"role": "assistant", "content": [thinking, *calls]}

    with (
        strict_endpoint(Provider("anthropic", 12_000), script) as (url, requests),
        ChatMemory(12_000, format="anthropic", root=shop.root) as memory,
    ):
        client = anthropic.Anthropic(base_url=url, api_key="none")
        memory.append({"role": "system", "content": "Be brief."})
        memory.append({"role": "user", "content": RULE})
        for turn in range(30):
            reply = client.messages.create(model="m", max_tokens=100, **memory.request())
            memory.append(reply if turn % 2 else {"role": "assistant", "content": reply.content})
            results = [
                {"type": "tool_result", "tool_use_id": each.id, "content": prose(200, each.id)}
                for each in reply.content[1:]
            ]
            memory.append({"role": "user", "content": results})
    for request in requests:
        assert request["system"] == [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    assert requests[1]["messages"][1]["content"][0] == {
        "type": "thinking",
        "thinking": "Look.",
        "signature": "signed-0",
    }
    assert "compressed" in text_of(requests[-1])


def test_openais_own_completion_goes_in_with_a_gateways_reasoning_and_its_usage(shop):
    detail = {"type": "reasoning.text", "text": "Look.", "format": "anthropic-claude-v1"}
    reply = {"role": "assistant", "content": "Done.", "reasoning_details": [detail | {"full_tokens": 5_000}]}
    with (
        strict_endpoint(Provider("openai"), lambda request: reply) as (url, requests),
        ChatMemory(100_000, root=shop.root) as memory,
    ):
        client = openai.OpenAI(base_url=url, api_key="none")
        for is_whole in (True, False):
            memory.append({"role": "user", "content": "Go on."})
            response = client.chat.completions.create(model="m", **memory.request())
            if is_whole:
                memory.append(response)
            else:
                memory.append(response.choices[0].message, usage=response.usage)
            assert memory.usage.total == pytest.approx(response.usage.total_tokens, abs=20)
            assert memory.usage.source == "reported"
    assert requests[1]["messages"][1]["reasoning_details"] == [detail | {"signature": "signed-0"}]


@pytest.mark.parametrize("api", ["openai"])
@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        (completion(f"Surveyed tax_table. {RULE}"), None),
        (500, "it failed"),
        (completion("Surveyed tax_table."), "it drops a constraint"),
        (completion(f"Surveyed tax_table and vat_table. {RULE}"), "it invents a name"),
    ],
)
def test_a_models_summary_delays_nothing_is_checked_and_is_used_at_a_slide(new_chat, caplog, answer, warning):
    release = threading.Event()
    with endpoint(lambda request: release.wait() and answer) as (url, requests):
        chat = new_chat(30_000, summariser=OpenAISummariser("m", base_url=url, api_key="none", max_retries=0))
        chat.user("Start.")
        chat.reply("I see tax_table.")
        chat.user(f"rule: {RULE}")
        chat.until_slide()
        eventually(lambda: requests)
        chat.work(2)  # while the model hangs
        release.set()
        eventually(lambda: not any(each.name == "ctxls-summary" for each in threading.enumerate()))
        discarded = [each for each in caplog.messages if "summary was discarded" in each]
        assert "Surveyed" not in chat.text
        assert ("Summary: Surveyed tax_table." in text_of(chat.until_slide())) == (warning is None)
    assert "I see tax_table." in text_of(requests[0])
    if warning:
        assert warning in discarded[0]
    else:
        assert discarded == []
    assert RULE in chat.text
