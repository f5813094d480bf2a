"""These tests list the user's words from Codex's rollouts: undone, held, and given as answers."""

import json

import pytest

from ctxls.hosts.codex.hooks import read

THREAD, SECOND, THIRD, FORK = (f"0000000{each}-aaaa-bbbb-cccc-dddddddddddd" for each in "1234")
QUESTIONS = {"questions": [{"id": "a", "question": "Which store?"}, {"id": "b", "question": "Key?", "isSecret": True}]}
ANSWERS = json.dumps(
    {"answers": {"a": {"answers": ["None of the above", "user_note: Redis"]}, "b": {"answers": ["k"]}}}
)


def _message(*texts, role="user"):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": each} for each in texts]}


class Rollout:
    def __init__(self, folder, thread=THREAD, id=THREAD, base=None):
        self.thread, self.id = thread, id
        self.file = folder / f"rollout-2026-01-01T00-00-00-{thread if id == thread else f'{thread}_{id}'}.jsonl"
        self.add("session_meta", {"id": thread, "history_base": base})

    def add(self, kind, payload):
        with self.file.open("a") as stream:
            print(json.dumps({"type": kind, "payload": payload}), file=stream)

    def turn(self, *texts):
        """Add a turn, and return what a rollout that continues from here says of its base."""
        self.add("response_item", _message(*texts))
        self.add("event_msg", {"type": "task_complete"})
        return {"thread_id": self.id, "end_byte_offset": self.file.stat().st_size}

    def event(self, name="UserPromptSubmit", **fields):
        return read({"hook_event_name": name, "session_id": self.thread, "transcript_path": str(self.file)} | fields)

    def listed(self, name="UserPromptSubmit", **fields):
        return [(each.text, each.state) for each in self.event(name, **fields).past_prompts()]


@pytest.fixture
def rollout(tmp_path):
    return Rollout(tmp_path)


def test_a_compaction_holds_only_the_prompts_that_it_kept_whole(rollout):
    for text in ("Yes.", "A long paste.", "<environment_context>…", "Yes."):
        rollout.turn(text)
    rollout.turn("<image name=[Image #1]>", "</image>", "Two ", "parts.")
    assert {state for _, state in rollout.listed()} == {"held"}
    assert {state for _, state in rollout.listed("SessionStart", source="compact")} == {"gone"}
    kept = [_message("A …2 tokens truncated… paste."), _message("Yes."), _message("Two ", "parts.")]
    rollout.add("compacted", {"replacement_history": kept})
    assert rollout.listed("SessionStart", source="compact") == [
        ("Yes.", "gone"),
        ("A long paste.", "gone"),
        ("Yes.", "held"),
        ("Two parts.", "held"),
    ]


def test_going_back_twice_undoes_the_turns_of_both_rollouts(rollout, tmp_path):
    after_one, after_two = rollout.turn("One."), rollout.turn("Two.")
    rollout.add("compacted", {"replacement_history": []})
    rollout.turn("Three.")
    second = Rollout(tmp_path, id=SECOND, base=after_two)
    second.turn("Four.")
    assert second.event("SessionStart", source="resume").rewound
    assert second.listed() == [("One.", "held"), ("Two.", "held"), ("Three.", "undone"), ("Four.", "held")]
    third = Rollout(tmp_path, id=THIRD, base=after_one)
    assert third.listed() == [("One.", "held"), ("Two.", "undone"), ("Three.", "undone"), ("Four.", "undone")]
    assert Rollout(tmp_path, FORK, FORK, after_two).listed() == [("One.", "held"), ("Two.", "held")]


def test_nothing_is_undone_if_a_base_is_missing(rollout, tmp_path):
    rollout.turn("One.")
    third = Rollout(tmp_path, id=THIRD, base={"thread_id": SECOND, "end_byte_offset": 9})
    third.turn("Two.")
    assert third.listed() == [("Two.", "held")]
    third.file.unlink()
    assert third.listed() == []


def test_an_older_version_goes_back_within_its_rollout(rollout):
    for text in ("One.", "Two.", "Three."):
        rollout.turn(text)
    for _ in range(2):
        rollout.add("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    assert rollout.event().rewound
    rollout.add("response_item", {"type": "message", "role": "user", "content": 7})
    rollout.turn("Four.")
    assert not rollout.event().rewound
    assert rollout.listed() == [("One.", "held"), ("Two.", "undone"), ("Three.", "undone"), ("Four.", "held")]


def test_an_answer_is_listed_at_its_hook_and_from_the_rollout_but_never_a_secret(rollout):
    call = {"type": "function_call", "name": "request_user_input", "call_id": "c", "arguments": json.dumps(QUESTIONS)}
    rollout.add("response_item", call)
    event = rollout.event("PostToolUse", tool_name="request_user_input", tool_input=QUESTIONS, tool_response=ANSWERS)
    assert (event.rewound, event.past_prompts()) == (True, [("Redis", "held", "answering “Which store?”")])
    for id in ("c", "another call"):
        rollout.add("response_item", {"type": "function_call_output", "call_id": id, "output": ANSWERS})
    assert rollout.listed() == [("Redis", "held")]


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("PLEASE IMPLEMENT THIS PLAN:\nNever log.", ("Yes", "held", "approving your plan")),
        (
            '<send_user_message_question_reply>\n[{"question": "Ship?", "answer": "No"}]\n'
            "</send_user_message_question_reply>",
            ("No", "held", "answering “Ship?”"),
        ),
    ],
)
def test_a_message_that_a_dialog_wrote_gives_only_the_users_part(rollout, prompt, reply):
    event = rollout.event(prompt=prompt)
    assert (event.prompt, event.rewound, event.past_prompts()) == ("", True, [reply])
    rollout.turn(prompt)
    assert rollout.event().past_prompts() == [reply]
