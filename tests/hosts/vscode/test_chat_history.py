"""These tests cover what changes a VS Code chat without a hook: `/compact`, background summaries, edits and Retry."""

import json
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxls.hosts.vscode.undone_turns import SavedPrompt, turn_states
from tests.support.vscode import Chat, saved_result, saved_turn

RULE = "Never change the public API."
WAIT, LIFT = "Do not edit any files yet.", "You can edit files now."
BY_COMMAND = "[ConversationHistorySummarizer] [full] Summarization usage: prompt=90000, cached=0, completion=700"
IN_BACKGROUND = "ccreq:1a2b.copilotmd | success | auto -> big | {}ms | [summarizeConversationHistory]"
COMPACT = {"text": "/compact ", "parts": [{"kind": "subcommand", "text": "/compact"}, {"kind": "text", "text": " "}]}


@pytest.fixture
def chat(project):
    return Chat(project)


def converse(chat, *prompts):
    """Return the context that each prompt got. The model answers each at once, and nothing is saved."""
    context = []
    for prompt in prompts:
        context.append(chat.prompt(prompt))
        chat.record("assistant.turn_start")
    return context


def compactions(chat):
    chat.json("budget")
    return [each for each in chat.json("timeline") if each["kind"] == "compaction"]


# Compactions


@pytest.mark.parametrize("window", ["window1/exthost", "exthost3"], ids=["desktop", "server"])
def test_the_prompt_straight_after_compact_carries_the_earlier_ones_and_the_save_adds_nothing(chat, window):
    converse(chat, WAIT, LIFT)
    turns = [saved_turn(0, WAIT), saved_turn(1, LIFT), saved_turn(2, message=COMPACT)]
    chat.output(BY_COMMAND, window)
    (context,) = converse(chat, "Fix the total.")
    assert 0 < context.index(WAIT) < context.index(LIFT)

    turns[-1]["result"] = {"metadata": {"summary": {"text": "So far."}}}
    chat.open(*turns, saved_turn(3, "Fix the total."))
    assert len(compactions(chat)) == 1
    assert converse(chat, "Now the receipt.") == [""]


def test_the_log_is_read_in_local_time(chat, monkeypatch):
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "PST8")
        time.tzset()
        converse(chat, RULE)
        chat.output(BY_COMMAND)
        context = chat.prompt()
    time.tzset()
    assert RULE in context


def test_a_summary_in_the_background_is_followed_by_the_prompts_with_the_next_tool_result(chat):
    converse(chat, RULE)
    assert chat.call("first") == ""
    chat.output(IN_BACKGROUND.format(20))
    assert RULE in chat.call("second")
    assert chat.call("third") == ""


def test_summaries_that_are_not_this_chats_change_nothing(chat):
    converse(chat, RULE)
    chat.output(BY_COMMAND, "window2/exthost", is_own_window=False)
    chat.output(IN_BACKGROUND.format(600_000))  # it began when this chat was idle
    chat.output(IN_BACKGROUND.format(20).replace("success", "cancelled"))
    assert converse(chat, "Read the cart.") == [""]
    chat.output(BY_COMMAND)  # within this chat's turn, whose own compaction would have fired a hook
    chat.record("assistant.turn_end")
    assert converse(chat, "Fix the total.") == [""]


@pytest.mark.parametrize(("saved_by", "is_own"), [(None, True), ("another chat", False), ("a fork", True)])
def test_an_old_compact_is_this_chats_unless_a_save_has_shown_otherwise(chat, monkeypatch, saved_by, is_own):
    converse(chat, RULE)
    chat.output(BY_COMMAND)
    later = time.time() + 600
    if saved_by:
        other = Chat(chat.project, "chat-2")
        other.open(saved_turn(0, result=saved_result(9, sessionId=chat.name if is_own else other.name)))
        os.utime(other.saved, (later, later))
    monkeypatch.setattr(time, "time", lambda: later)
    assert bool(chat.read("UserPromptSubmit", prompt="Go on.").compacted_at) == is_own


# Turns that are taken back


@pytest.mark.parametrize("again", ["Add discounts to the cart.", "Add discounts to the basket."], ids=["Retry", "edit"])
def test_what_a_replaced_prompt_carried_comes_with_its_replacement_and_only_then(chat, again):
    chat.project.out("task", "constrain", RULE)
    first, second = converse(chat, "Add discounts to the cart.", again)
    assert RULE in first
    assert second == first
    chat.open(saved_turn(1, again))
    (third,) = converse(chat, "Now the receipt.")
    chat.save(2, ["requests"], [saved_turn(2, "Now the receipt.")])
    assert third == chat.call("read") == ""
    assert compactions(chat) == []
    assert chat.recap_prompts() == [again, "Now the receipt."]


def test_one_who_keeps_saying_continue_is_not_told_everything_each_time(chat):
    chat.project.out("task", "constrain", RULE)
    assert converse(chat, *["continue"] * 5)[3:] == ["", ""]


def test_a_pack_of_a_retried_turn_no_longer_counts_as_held(chat):
    converse(chat, "Explain the cart.")
    assert not chat.read("PreToolUse", tool_name="read_file").undone_since
    assert chat.read("UserPromptSubmit", prompt="Explain the cart.").undone_since


@pytest.mark.parametrize("was_saved", [True, False])
def test_edited_turns_leave_the_record_with_their_rules_and_what_they_were_told_is_told_again(chat, was_saved):
    converse(chat, "Add discounts.")
    chat.open(saved_turn(0, "Add discounts."))
    chat.json("task", "constrain", RULE)
    undone = ["rule: Use floats.", "Never write tests."]
    assert RULE in converse(chat, *undone)[0]
    if was_saved:
        chat.save(2, ["requests"], [saved_turn(at, each) for at, each in enumerate(undone, 1)])
    assert converse(chat, "Start with the receipt.") == [""]
    chat.save(2, ["requests"], [saved_turn(3, "Start with the receipt.")], **{"i": 1} if was_saved else {})

    context = chat.call("read")
    assert RULE in context
    assert "compacted" not in context
    assert "floats" not in context
    assert chat.json("task", "show")["constraints"] == [RULE]
    assert compactions(chat) == []
    assert chat.recap_prompts() == ["Add discounts.", "Start with the receipt."]


def test_a_prompt_of_a_fork_is_not_taken_for_undone(chat):
    converse(chat, WAIT, LIFT, "Explain the cart.")
    shared = saved_turn(0, WAIT, result=saved_result(900, sessionId=chat.name))
    Chat(chat.project, "fork").open(shared, saved_turn(1, LIFT))
    chat.open(shared, saved_turn(2, "Explain the cart."))
    assert chat.recap_prompts() == [WAIT, LIFT, "Explain the cart."]


def test_a_button_in_another_language_leaves_the_record_and_a_command_does_not_hide_a_prompt(chat):
    converse(chat, "the cart", "继续: “继续迭代?”", "Use floats.", "Use cents.")
    parts = [{"kind": "subcommand", "text": "/explain"}, {"kind": "text", "text": " the cart"}]
    explain = saved_turn(0, message={"text": "/explain the cart", "parts": parts})
    chat.open(explain, saved_turn(1, "继续: “继续迭代?”", confirmation="继续"), saved_turn(2, "Use cents."))
    assert chat.recap_prompts() == ["the cart", "Use cents."]


def test_a_prompt_that_is_not_saved_yet_is_not_taken_for_undone(chat):
    chat.open(saved_turn(0, "yes"))  # from before ctxls was there
    converse(chat, RULE, "yes")
    assert chat.recap_prompts() == [RULE, "yes"]


def test_a_turn_whose_record_is_damaged_is_not_taken_for_undone(chat):
    converse(chat, WAIT, LIFT, "Fix the total.")
    chat.open(saved_turn(0, WAIT))
    with chat.saved.open("a") as file:
        file.write('{"kind":2,"k":["requests"],"v":[{"mess\n')
    chat.save(2, ["requests"], [saved_turn(2, "Fix the total.")])
    assert chat.recap_prompts() == [WAIT, LIFT, "Fix the total."]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.booleans()), max_size=12))
def test_the_prompts_that_are_kept_hold_all_that_stand_and_no_more_if_every_one_was_heard(steps):
    received, in_chat = [], []
    for prompt, back, reached_hook in steps:
        in_chat = [*in_chat[: max(0, len(in_chat) - back // 2 * back)], (prompt, reached_hook)]
        received += [prompt] if reached_hook else []
    saved = [SavedPrompt(prompt, True) for prompt, _ in in_chat]
    kept = [each for each, state in zip(received, turn_states(received, saved), strict=True) if state == "kept"]
    assert {prompt for prompt, reached_hook in in_chat if reached_hook} <= set(kept)
    if all(reached_hook for _, _, reached_hook in steps):
        assert kept[: len(in_chat)] == [prompt for prompt, _ in in_chat]


# Answers to the agent's questions


def test_only_what_the_user_types_as_an_answer_joins_the_record(chat):
    answers = {
        "Which store?": {"selected": [], "freeText": "Use SQLite, and keep the schema."},
        "Run the tests?": {"selected": ["Yes"], "freeText": None},
        "Go on?": {"freeText": "The user is not available to respond and will review your work later."},
        "Enter the password for sudo": {"freeText": "hunter2"},
    }
    converse(chat, "Add discounts.")
    asked = {"questions": [{"header": str(at), "question": each} for at, each in enumerate(answers)]}
    response = json.dumps({"answers": dict(enumerate(answers.values()))})
    for each in (response, "The user is replying to the terminal prompts directly."):
        chat.fire("PostToolUse", tool_name="vscode_askQuestions", tool_input=asked, tool_response=each)
    assert chat.recap_prompts() == ["Add discounts.", "Use SQLite, and keep the schema."]


@pytest.mark.parametrize("damage", [b"", b"\xff\xfe{", b"[1]", b'{"times": 7}', b'{"fates": ["kept"], "cursor": 1}'])
def test_damaged_notes_of_a_chat_cost_no_hook(chat, home, damage):
    converse(chat, RULE)
    chat.open(saved_turn(0, RULE))
    (file,) = home.glob(".local/state/ctxls/vscode-chats/*")
    file.write_bytes(damage)
    converse(chat, "Go on.")
    assert chat.recap_prompts() == [RULE, "Go on."]
