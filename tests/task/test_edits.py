import subprocess

import pytest

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.task.edits import TaskUpdate
from tests.support.project import CTXLS, Project


def edit(project, *edits, agent_key=DRAFT):
    for action, text, detail in ((*each, "", "")[:3] for each in edits):
        state = project.workspace.task_editor.edit(action, text, detail, "test", agent_key)
    assert project.open().tasks.read(agent_key) == state
    return state


def test_steps_move_from_pending_to_current_to_completed(project):
    state = edit(project, ("step", "a"), ("step", "b"), ("step", "c"), ("start", "a"), ("done",))
    assert (state.completed, state.current_step, state.pending) == (("a",), "b", ("c",))
    state = edit(project, ("start", "3"), ("reopen", "a"), ("rename", "b", "B"))
    assert (state.completed, state.current_step, state.pending) == ((), "c", ("B", "a"))
    assert edit(project, ("decide", "d"), ("reject", "r", "slow"), ("drop", "d"), ("drop", "B")).steps == ("c", "a")


def test_a_constraint_is_kept_verbatim_and_in_order(project):
    rules = ["不要改 API。", "Never  run `rm -rf`;\n'); DROP TABLE constraints; --", "<|endoftext|>"]
    assert edit(project, *(("constrain", rule) for rule in [*rules, rules[0]])).constraints == tuple(rules)
    assert all(rule in project.pack(mode="brief") for rule in rules)
    assert edit(project, ("reword", "1", "New."), ("retire", rules[2])).constraints == ("New.", rules[1])


@pytest.mark.parametrize(
    "bad", [("constrain", " "), ("constrain", "x" * 10_001), ("retire", "9"), ("done",), ("rename", "a", "b")]
)
def test_a_bad_edit_changes_nothing(project, bad):
    before = edit(project, ("step", "a"), ("step", "b"), ("constrain", "Rule."))
    with pytest.raises(CtxlsError):
        edit(project, bad)
    assert project.workspace.tasks.read(DRAFT) == before


def test_an_agents_update_is_all_or_nothing(project):
    with pytest.raises(CtxlsError, match="not a phase"):
        project.workspace.task_editor.update(TaskUpdate(task="Goal", phase="panic"))
    assert project.workspace.tasks.read(DRAFT).goal == ""


def test_only_a_promoted_constraint_outlives_the_task_and_reaches_other_worktrees(shop, tmp_path):
    edit(shop, ("goal", "G"), ("constrain", "Task's."), ("constrain", "Project's."), ("promote", "2"))
    shop.git("worktree", "add", "-q", str(tmp_path / "other"))
    assert Project(tmp_path / "other").json("task", "show")["constraints"] == ["Project's."]
    state = edit(shop, ("end",))
    assert (state.goal, state.constraints) == ("", ("Project's.",))


def test_the_next_new_conversation_adopts_the_draft(project):
    first, second = AgentKey("claude", "1"), AgentKey("codex", "1")
    edit(project, ("constrain", "Rule."))
    assert (
        project.workspace.tasks.read(first).constraints == project.workspace.tasks.read(DRAFT).constraints == ("Rule.",)
    )
    assert "Rule." in project.workspace.packs.pack("brief", agent_key=first).text
    assert project.workspace.tasks.read(DRAFT).constraints == project.workspace.tasks.read(second).constraints == ()
    edit(project, ("end",), agent_key=first)
    edit(project, ("constrain", "Later."))
    assert project.workspace.tasks.read(first).constraints == ()


def test_a_sub_agent_has_its_own_task_under_its_conversations_constraints(project):
    edit(project, ("goal", "Whole"), ("constrain", "Rule."), agent_key=AgentKey.parse("claude:1"))
    state = edit(project, ("goal", "Part"), agent_key=AgentKey.parse("claude:1/helper"))
    assert (state.goal, state.constraints) == ("Part", ("Rule.",))
    assert project.workspace.tasks.read(AgentKey.parse("claude:1")).goal == "Whole"


def test_edits_from_many_processes_are_all_kept(project):
    rules = [f"Rule {number}." for number in range(8)]
    running = [subprocess.Popen([*CTXLS, "task", "constrain", rule], cwd=project.root) for rule in rules]
    assert [each.wait() for each in running] == [0] * 8
    assert sorted(project.json("task", "show")["constraints"]) == rules


def test_the_user_is_asked_to_prune_long_constraints(project):
    assert project.run("task", "constrain", "Short.").stderr == ""
    assert "Retire or shorten" in project.run("task", "constrain", "Never ever. " * 600).stderr


def test_an_agent_cannot_remove_the_goal_or_the_steps_that_the_user_wrote(project):
    def update(**given):
        return project.workspace.tools.call("update_task", given)

    update(task="Guess", pending=["mine", "shared"])
    assert "The user wrote" not in update(task="Better guess", pending=["mine", "shared", "also mine"])
    edit(project, ("goal", "Ship it"), ("step", "review"), ("step", "shared"), ("start", "docs"))
    answer = update(task="Refactor", current_step="write", pending=["test"])
    task = project.workspace.tasks.read(DRAFT)
    assert (task.goal, task.current_step, task.pending) == ("Ship it", "write", ("test", "docs", "shared", "review"))
    assert ("The user wrote the goal" in answer, "steps that the user wrote stay" in answer) == (True, True)
    update(completed=["review"], pending=[])
    assert project.workspace.tasks.read(DRAFT).steps == ("review", "write", "docs", "shared")
