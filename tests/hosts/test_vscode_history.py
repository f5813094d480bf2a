"""What VS Code does to a chat's history without a hook: `/compact`, summaries in the background, edits and Retry."""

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
    """Return what each prompt was told. The model answers each at once, and nothing is saved."""
    told = []
    for prompt in prompts:
        told.append(chat.prompt(prompt))
        chat.record("assistant.turn_start")
    return told


def compactions(chat):
    chat.json("budget")
    return [each for each in chat.json("timeline") if each["kind"] == "compaction"]


# Compactions


@pytest.mark.parametrize("window", ["window1/exthost", "exthost3"], ids=["desktop", "server"])
def test_the_prompt_straight_after_compact_carries_the_earlier_ones_and_the_save_adds_nothing(chat, window):
    converse(chat, WAIT, LIFT)
    turns = [saved_turn(0, WAIT), saved_turn(1, LIFT), saved_turn(2, message=COMPACT)]
    chat.output(BY_COMMAND, window)
    (told,) = converse(chat, "Fix the total.")
    assert 0 < told.index(WAIT) < told.index(LIFT)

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
        told = chat.prompt()
    time.tzset()
    assert RULE in told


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
    assert chat.retold() == [again, "Now the receipt."]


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

    told = chat.call("read")
    assert RULE in told
    assert "compacted" not in told
    assert "floats" not in told
    assert chat.json("task", "show")["constraints"] == [RULE]
    assert compactions(chat) == []
    assert chat.retold() == ["Add discounts.", "Start with the receipt."]


def test_a_prompt_of_a_fork_is_not_taken_for_undone(chat):
    converse(chat, WAIT, LIFT, "Explain the cart.")
    shared = saved_turn(0, WAIT, result=saved_result(900, sessionId=chat.name))
    Chat(chat.project, "fork").open(shared, saved_turn(1, LIFT))
    chat.open(shared, saved_turn(2, "Explain the cart."))
    assert chat.retold() == [WAIT, LIFT, "Explain the cart."]


def test_a_button_in_another_language_leaves_the_record_and_a_command_does_not_hide_a_prompt(chat):
    converse(chat, "the cart", "继续: “继续迭代?”", "Use floats.", "Use cents.")
    parts = [{"kind": "subcommand", "text": "/explain"}, {"kind": "text", "text": " the cart"}]
    explain = saved_turn(0, message={"text": "/explain the cart", "parts": parts})
    chat.open(explain, saved_turn(1, "继续: “继续迭代?”", confirmation="继续"), saved_turn(2, "Use cents."))
    assert chat.retold() == ["the cart", "Use cents."]


def test_a_prompt_that_is_not_saved_yet_is_not_taken_for_undone(chat):
    chat.open(saved_turn(0, "yes"))  # from before ctxls was there
    converse(chat, RULE, "yes")
    assert chat.retold() == [RULE, "yes"]


def test_a_turn_whose_record_is_damaged_is_not_taken_for_undone(chat):
    converse(chat, WAIT, LIFT, "Fix the total.")
    chat.open(saved_turn(0, WAIT))
    with chat.saved.open("a") as file:
        file.write('{"kind":2,"k":["requests"],"v":[{"mess\n')
    chat.save(2, ["requests"], [saved_turn(2, "Fix the total.")])
    assert chat.retold() == [WAIT, LIFT, "Fix the total."]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.booleans()), max_size=12))
def test_the_prompts_that_are_kept_hold_all_that_stand_and_no_more_if_every_one_was_heard(steps):
    heard, standing = [], []
    for prompt, back, is_heard in steps:
        standing = [*standing[: max(0, len(standing) - back // 2 * back)], (prompt, is_heard)]
        heard += [prompt] if is_heard else []
    saved = [SavedPrompt(prompt, True) for prompt, _ in standing]
    kept = [each for each, fate in zip(heard, turn_states(heard, saved), strict=True) if fate == "kept"]
    assert {prompt for prompt, is_heard in standing if is_heard} <= set(kept)
    if all(is_heard for _, _, is_heard in steps):
        assert kept[: len(standing)] == [prompt for prompt, _ in standing]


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
        chat.told("PostToolUse", tool_name="vscode_askQuestions", tool_input=asked, tool_response=each)
    assert chat.retold() == ["Add discounts.", "Use SQLite, and keep the schema."]


@pytest.mark.parametrize("damage", [b"", b"\xff\xfe{", b"[1]", b'{"times": 7}', b'{"fates": ["kept"], "cursor": 1}'])
def test_damaged_notes_of_a_chat_cost_no_hook(chat, home, damage):
    converse(chat, RULE)
    chat.open(saved_turn(0, RULE))
    (file,) = home.glob(".local/state/ctxls/vscode-chats/*")
    file.write_bytes(damage)
    converse(chat, "Go on.")
    assert chat.retold() == [RULE, "Go on."]
