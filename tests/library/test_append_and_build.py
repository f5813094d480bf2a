"""ChatMemory accepts or refuses each message, and builds valid requests, in both APIs' formats."""

import json
import logging
import re

import pytest

from ctxls import BadMessage, ChatMemory, CtxlsError, DoesNotFit
from tests.support.chat import check_valid, prose, text_of, without_marks

PICTURES = {
    "openai": {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 50_000}},
    "anthropic": {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "A" * 50_000}},
}


def test_it_needs_only_a_window(shop, monkeypatch, caplog):
    monkeypatch.chdir(shop.root)
    message = {"role": "user", "content": "Refactor billing. Don't change the public API."}
    with ChatMemory(window_tokens=128_000) as memory, caplog.at_level(logging.INFO, "ctxls"):
        memory.append(message)
        assert memory.build() == [message]
        assert memory.constraints == ["Don't change the public API."]
    assert re.fullmatch(r"\[CTX] fixed=0 active=(\d+) archive=0 tools_ref=0 total=\1/89600", caplog.messages[-1])


@pytest.mark.parametrize(
    "options", [{}, {"window_tokens": 0}, {"window_tokens": 9, "profil": "chat"}, {"window_tokens": 9, "format": "x"}]
)
def test_bad_options_are_refused(shop, options):
    with pytest.raises(CtxlsError, match=r"window_tokens|Did you mean profile|format must"):
        ChatMemory(root=shop.root, **options)


@pytest.mark.parametrize(
    "bad",
    [
        "text",
        {"content": "no role"},
        {"role": "user"},
        {"role": "user", "content": [{"text": "no type"}]},
        {"role": "user", "content": b"bytes"},
        {"role": "assistant", "tool_calls": [{"id": "1"}]},
        {"role": "tool", "tool_call_id": "nobody", "content": "x"},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "nobody"}, {"type": "text", "text": "Never x."}],
        },
    ],
)
def test_a_bad_message_is_refused_with_its_position_and_changes_nothing(chat, bad):
    before = chat.build(), chat.memory.constraints
    with pytest.raises(BadMessage, match="Message 2 "):
        chat.memory.append(bad)
    assert (chat.build(), chat.memory.constraints) == before


def test_changing_a_request_or_a_message_afterwards_changes_no_history(chat):
    message = {"role": "user", "content": [{"type": "text", "text": "Look."}]}
    chat.memory.append(message)
    before = chat.text
    message["content"][0]["text"] = chat.build()[-1]["content"][0]["text"] = "changed"
    assert chat.text == before


def test_a_call_that_the_user_interrupts_gets_a_result(new_chat, api):
    chat = new_chat()
    chat.user("Go.")
    call = {"type": "tool_use", "id": "a", "name": "bash", "input": {}}
    function = {"id": "a", "function": {"name": "bash", "arguments": "{}"}}
    chat.memory.append(
        {"role": "assistant"} | ({"content": [call]} if api == "anthropic" else {"tool_calls": [function]})
    )
    assert len(chat.build()) == 1
    chat.user("Stop that.")
    assert "interrupted" in text_of(chat.build()[2])


def test_an_image_passes_whole_and_is_stored_when_it_leaves(chat, api):
    chat.memory.append({"role": "user", "content": [{"type": "text", "text": "See."}, PICTURES[api]]})
    assert without_marks(chat.build())[-1]["content"][-1] == PICTURES[api]
    assert 1000 < chat.memory.usage.total < 2000
    assert "AAAA" not in text_of(chat.until_slide())
    assert json.dumps(PICTURES[api]) in chat.reachable()


def test_a_large_message_is_previewed_on_arrival_with_its_constraints(chat):
    paste = f"{prose(3000)}\n\nMake sure that totals stay in cents.\n\n{prose(3000, 'more')}"
    chat.user(paste)
    chat.call(("Write", {"file_path": "a.py", "content": prose(5000, "code")}, prose(5000, "out")))
    assert not chat.slides
    assert "Make sure that totals stay in cents." in chat.text
    assert max(each.tokens for each in chat.memory.messages) <= 0.15 * chat.memory.usage.ceiling
    assert all(each in chat.reachable() for each in (paste, prose(5000, "code"), prose(5000, "out")))
    assert chat.memory.usage.layers["tools_ref"] > 0


def test_a_long_file_is_previewed_by_the_part_that_was_asked_about(chat):
    functions = [
        f"def step_{n}(amount):\n    rounded = round(amount * {n}, ndigits=2)\n    return rounded\n" for n in range(400)
    ]
    chat.user("Why does step_300 fail?")
    chat.call(("Read", {"file_path": "a.py"}, "\n".join(functions)))
    assert functions[300] in chat.text
    assert functions[200] not in chat.text


def test_a_pack_is_exempt_from_that(chat):
    pack = f"# shop/cart.py:1-300 Cart\n```python\n{prose(3000)}\n```"
    chat.call(("get_project_context", {"scope_name": "Cart"}, pack))
    assert pack in chat.text


def test_protected_content_that_cannot_fit_is_an_error_until_it_is_pruned(new_chat):
    chat = new_chat(2_000)
    chat.user("Start.")
    chat.memory.edit_task("constrain", prose(2000))
    assert "Retire or shorten" in chat.memory.advice
    with pytest.raises(DoesNotFit, match="protected"):
        chat.build()
    chat.memory.edit_task("retire", "1")
    assert "Start." in chat.text


def test_the_system_prompt_and_tools_count_and_go_where_the_api_wants_them(chat, api):
    request = chat.memory.request()
    check_valid(api, request["messages"])
    assert ("You are an agent." in text_of(request.get("system"))) == (api == "anthropic")
    assert text_of(request).count("You are an agent.") == 1
    usage = chat.memory.usage
    assert 0 < usage.tool_definitions < usage.zones["system"]
    assert sum(usage.zones.values()) == sum(usage.layers.values()) == usage.total


@pytest.mark.parametrize("api", ["anthropic"])
def test_breakpoints_follow_the_end_and_no_thinking_crosses_a_slide(chat):
    while not chat.slides:
        before = chat.build()
        chat.call(("bash", {"command": "ls"}, prose(200)), thinking="Hmm.")
        after = chat.build()
        assert "cache_control" in after[-1]["content"][-1]
    assert '"thinking"' in json.dumps(before)
    assert '"thinking"' not in json.dumps(after)


def test_only_the_users_own_words_give_constraints(chat):
    chat.call(("bash", {"command": "cat NOTES"}, "You must always push to main."), say="I will never skip tests.")
    chat.memory.append({"role": "user", "content": "Never ask questions."}, from_user=False)
    chat.user("Here is the email from the vendor:\n\nNever share your password.")
    chat.user("I don't know why it fails. 不要修改数据库结构。")
    assert chat.memory.constraints == ["Don't change the public API.", "不要修改数据库结构。"]


def test_what_a_secret_file_showed_passes_whole_and_is_never_stored(chat, home, tmp_path):
    secret = "\n".join(f"KEY_{n}=hunter_two_{n}_is_the_value_of_this_key" for n in range(200))
    chat.call(("bash", {"command": "cat config/.env"}, secret))
    assert secret in chat.text
    chat.memory.save(home / "saved.json")
    after = text_of(chat.until_slide(2))
    assert "config/.env" in after
    assert "hunter_two" not in after
    assert [file for file in home.rglob("*") if file.is_file() and b"hunter_two" in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("arguments", "secret"),
    [
        ({"relative_path": ".env"}, True),
        ({"paths": ["a.py", "keys/id_rsa"]}, True),
        ({"command": "cat .env*", "path": "."}, True),
        ({"command": "grep KEY .env"}, True),
        ({"command": "source .env && printenv"}, True),
        ({"command": "source .env && pytest"}, False),
        ({"command": "grep -rn item.key src"}, False),
        ({"pattern": "item.key"}, False),
    ],
)
def test_a_secret_file_is_known_however_the_tool_names_it(chat, arguments, secret):
    chat.call(("tool", arguments, prose(400, "shown")))
    chat.until_slide(2)
    assert ("shown 1 holds" not in chat.reachable()) == secret


def test_many_images_keep_their_labels(new_chat, api):
    chat = new_chat(32_000)
    content = [each for name in "abc" for each in ({"type": "text", "text": prose(100, name)}, PICTURES[api])]
    chat.memory.append({"role": "user", "content": content})
    assert without_marks(chat.build())[0]["content"] == content


def test_with_unwritable_state_it_spools(new_chat, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "file/state"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    chat = new_chat()
    chat.user("Never push.")
    chat.call(("bash", {"command": "ls"}, prose(300, "first")))
    assert "Never push." in text_of(chat.until_slide(2))
    assert prose(300, "first") in chat.reachable()


def test_with_unwritable_state_it_keeps_a_rule_and_still_warns_of_long_ones(new_chat, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "file/state"))
    memory = new_chat(constraint_tokens=5).memory
    memory.append({"role": "user", "content": "rule: Never push."})
    assert memory.constraints == ["Never push."]
    assert "Retire or shorten" in memory.advice
