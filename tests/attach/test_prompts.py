"""Tests how hooks record the user's prompts, and retell them to an attached agent."""

import os
import re

import pytest

from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.hosts.hooking.events import HookEvent, PastPrompt
from ctxls.task.task_text import RULES
from tests.support.hooked import Hooked

RULE = "Never touch the billing tables."


@pytest.fixture
def agent(shop):
    return Hooked(shop)


def told_prompts(text):
    return [line.partition("] ")[2] for line in text.split("\n") if line.startswith("[turn")]


def test_after_a_compaction_the_prompts_are_retold_in_order_and_none_is_called_binding(agent):
    prompts = ["Do not edit any files yet. Give me a plan.", "好的，现在可以改了。", RULE, "Now fix the login button."]
    assert [agent.prompt(each) for each in prompts] == [""] * 4
    recap = agent.compact()
    assert told_prompts(recap) == prompts
    assert [line for line in recap.split("\n") if "current request" in line] == [recap.split("\n")[-1]]
    assert "bind" not in recap
    assert agent.prompt() == ""


def test_a_suggestion_heads_no_pack_until_it_is_confirmed(agent):
    def pack():
        return agent.project.out("context", "scoped", "add_tax", "--conversation", agent.conversation)

    for prompt in ("OK, not bad.", "Follow the stack trace.", RULE, "rule: Amounts stay in whole cents."):
        agent.prompt(prompt)
    task = agent.task()
    assert (task["constraints"], task["suggested_constraints"]) == (["Amounts stay in whole cents.", RULE], [RULE])
    assert ("whole cents" in pack(), RULE in pack()) == (True, False)
    assert agent.task("confirm", "2")["suggested_constraints"] == []
    assert RULE in pack()
    assert agent.prompt().endswith(f"{RULES}\n- {RULE}")


def test_a_sub_agent_gets_suggestions_as_background_with_the_words_that_bear_on_them(agent):
    for prompt in (f"Add CSV export. {RULE}", "Rename the helper.", "Add a test.", "Billing is yours to edit too."):
        agent.prompt(prompt)
    told = Hooked(agent.project, agent="a1").told("SubagentStart")
    assert told_prompts(told) == [f"[…] {RULE}", "Billing is yours to edit too."]
    assert ("Background" in told, "bind" in told) == (True, False)


def test_a_record_that_does_not_fit_keeps_a_rule_with_its_lifting_and_the_rest_follows(agent):
    chores = [f"Rename widget {number} in the gallery, " + "and tidy up " * 20 for number in range(120)]
    prompts = [RULE, *chores[:50], "The billing tables are fine to change.", *chores[50:], "Ship it."]
    for prompt in prompts:
        fire(agent.project, "prompt", prompt=prompt, host="claude")
    recap = agent.compact()
    assert len(recap.encode()) <= 9_500
    assert [each for each in told_prompts(recap) if "widget" not in each] == [RULE, prompts[51], "Ship it."]
    pages = [agent.use("Glob").get("additionalContext", "") for _ in range(5)]
    assert sorted(told_prompts("\n".join([recap, *pages]))) == sorted(each.strip() for each in prompts)
    assert ["next tool result" in page for page in (recap, *filter(None, pages))] == [True, True, True, False]
    whole = agent.project.out("ref", re.search(r"ref:\w+", recap)[0], "--all")
    assert told_prompts(whole) == [each.strip() for each in prompts]


def test_a_constraint_retired_during_a_pause_is_withdrawn_and_the_record_shows_the_gap(agent):
    agent.task("constrain", "Keep cents.")
    assert "Keep cents." in agent.prompt("Do not commit yet.")
    agent.project.out("pause")
    agent.prompt("Commit it.")
    agent.task("retire", "Keep cents.")
    agent.project.out("resume")
    assert "No longer in force:\n- Keep cents." in agent.prompt("Add tax.")
    assert "Do not commit yet.\n[Prompts typed here, while ctxls was paused, are not known]\n" in agent.compact()


def test_ending_the_task_ends_its_record(agent):
    agent.prompt(RULE)
    agent.task("end")
    assert agent.prompt("Write the docs.").endswith(f"No longer in force:\n- {RULE}")
    assert told_prompts(agent.compact()) == ["Write the docs."]


def test_with_pin_prompts_off_no_prompt_is_kept_or_retold(agent):
    agent.prompt("Do not edit any files yet.")
    agent.project.write(".ctxls.toml", "pin_prompts = false")
    agent.prompt(f"rule: {RULE}")
    assert (agent.compact(), agent.task()["constraints"]) == ("", [])


def test_a_plan_that_drops_a_step_of_the_users_leaves_it(agent):
    agent.prompt()
    agent.task("step", "review")
    for steps in (["review", "write"], ["test"]):
        agent.use("TodoWrite", todos=[{"content": text, "status": "pending"} for text in steps])
    assert agent.task()["pending"] == ["review", "test"]


# These tests are given a host's history. Each host's own tests check that it is read correctly.


def fire(project, kind, *past, host="codex", conversation="one", **fields):
    replies, history = [], [PastPrompt(*each) for each in past]
    event = HookEvent(kind, conversation, can_inject=True, past_prompts=lambda: history, **fields)
    project.workspace.handle_hook(host, event, replies.append)
    return replies[0].context


def test_an_undone_turn_leaves_with_its_rules_and_the_same_words_may_be_typed_again(project):
    undone = f"rule: Use tabs.\n{RULE}"
    for prompt in ("Start.", undone, "yes"):
        fire(project, "prompt", prompt=prompt)
    past = [("Start.", "gone"), (undone, "undone"), ("yes", "undone")]
    assert fire(project, "prompt", *past, prompt="yes", rewound=True) == ""
    assert project.workspace.tasks.read(AgentKey("codex", "one")).constraints == ()
    for history in (past, [*past, ("yes", "gone")]):  # a host may be late in writing the newest down
        assert told_prompts(fire(project, "compacted", *history)) == ["Start.", "yes"]


def test_prompts_that_the_host_keeps_are_not_told_twice(project):
    for prompt in ("Do not commit yet.", "Add tax.", "Commit it."):
        fire(project, "prompt", prompt=prompt)
    recap = fire(project, "compacted", ("Do not commit yet.", "gone"), ("Add tax.", "held"), ("Commit it.", "held"))
    assert told_prompts(recap) == ["Do not commit yet."]
    assert ("later prompts stand in the conversation" in recap, "current request" in recap) == (True, False)
    assert (
        fire(project, "compacted", *[(each, "held") for each in ("Do not commit yet.", "Add tax.", "Commit it.")]) == ""
    )


def test_words_typed_into_a_dialog_are_retold_once_in_their_place(project):
    for prompt in ("Run the linter each time.", "Add tax."):
        fire(project, "prompt", prompt=prompt)
    past = [
        ("Run the linter each time.", "gone"),
        ("Add tax.", "gone"),
        ("skip linting", "gone", "refusing Bash (ruff)"),
    ]
    for _ in range(2):
        assert fire(project, "compacted", *past).split("\n")[-2:] == [
            "[turn 2, the current request, unless you have finished it] Add tax.",
            "[turn 2, refusing Bash (ruff)] skip linting",
        ]


def test_a_fork_has_the_prompts_up_to_where_it_began(project):
    for prompt in (RULE, "Always use tabs."):
        fire(project, "prompt", prompt=prompt)
    assert fire(project, "prompt", (RULE, "held"), conversation="fork", forked_from="one", prompt="Add tax.") == ""
    assert project.workspace.tasks.read(AgentKey("codex", "fork")).constraints == (RULE,)
    assert told_prompts(fire(project, "compacted", conversation="fork")) == [RULE, "Add tax."]


def test_a_conversation_that_the_host_opened_may_begin_with_a_reply(project):
    reply = ("no linting", "gone", "refusing Bash (ruff)")
    assert told_prompts(fire(project, "compacted", reply)) == ["no linting"]
    fire(project, "prompt", prompt="Add tax.")
    assert told_prompts(fire(project, "compacted", reply, ("Add tax.", "gone"))) == ["no linting", "Add tax."]


@pytest.mark.parametrize(
    "prompts",
    [
        ["Don't touch the UI.", "Add a test.", "Rename it.", "Sort it.", "Restyle the UI."],
        ["Never push to main.", "Add a test.", "Rename it.", "Sort it.", "ok do it, I was wrong"],
        ["Never use mocks. That only applies to the integration tests."],
    ],
)
def test_a_sub_agent_gets_what_lifts_or_narrows_a_suggestion(project, prompts):
    for prompt in prompts:
        fire(project, "prompt", prompt=prompt)
    assert told_prompts(fire(project, "start", agent="a1")) == list(dict.fromkeys([prompts[0], prompts[-1]]))


def test_a_history_that_cannot_be_read_is_reported_and_the_prompts_are_still_retold(project):
    fire(project, "prompt", prompt=RULE)
    replies, event = [], HookEvent("compacted", "one", can_inject=True, past_prompts=lambda: {}["new format"])
    with pytest.raises(CtxlsError, match="history could not be read"):
        project.workspace.handle_hook("codex", event, replies.append)
    assert told_prompts(replies[0].context) == [RULE]


def test_a_transcript_too_long_to_read_in_a_hook_holds_no_prompt_back(agent):
    agent.prompt(RULE)
    agent.project.out("pause")
    agent.project.out("resume")
    assert RULE not in agent.prompt()  # the transcript shows that the agent still has it
    os.truncate(agent.transcript, 100_000_001)
    agent.project.out("pause")
    agent.project.out("resume")
    assert RULE in agent.prompt()
