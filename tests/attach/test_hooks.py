"""Tests what every host's hooks do, through the real program."""

import json
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import pytest

from ctxls.attach.held_items import held_items
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.secrets import MASK
from ctxls.hosts.hooking.failure_log import recent_failures
from ctxls.task.task_text import RULES
from tests.support.hooked import Hooked
from tests.support.project import CTXLS, REPOSITORY

RULE = "Never touch the billing tables."
FAILING = (REPOSITORY / "tests/outputs/captures/pytest-many.txt").read_text()


@pytest.fixture
def agent(shop):
    return Hooked(shop)


def test_a_confirmed_rule_is_taken_silently_and_comes_back_once_after_each_compaction(agent):
    assert agent.prompt(f"Add discounts.\nrule: {RULE}") == ""
    assert agent.task()["constraints"] == [RULE]
    assert agent.prompt() == agent.told("PostToolUse", tool_name="Glob", tool_input={}) == ""
    for _ in range(2):
        assert agent.compact().split("\n")[1:3] == [RULES, f"- {RULE}"]
        assert agent.prompt() == ""


def test_the_draft_goes_to_the_first_conversation_that_is_asked_something(shop):
    shop.out("task", "constrain", RULE)
    opened, first, second = (Hooked(shop, name) for name in ("opened", "first", "second"))
    assert opened.told("SessionStart", source="startup") == ""
    assert RULE in first.prompt()
    assert second.prompt("Always use tabs.") == ""
    assert "tabs" not in first.compact()
    assert RULE not in second.compact()


def test_only_what_has_changed_is_told(agent):
    agent.prompt(RULE)
    agent.task("constrain", "Keep cents.")
    told = agent.prompt()
    assert ("Keep cents." in told, RULE in told) == (True, False)
    agent.task("retire", RULE)
    assert agent.prompt().endswith(f"No longer in force:\n- {RULE}")
    assert f"{RULES}\n- Keep cents.\nNo longer in force:\n- {RULE}\n" in agent.compact()


def test_a_cleared_goal_is_not_told_as_the_end_of_the_task(agent):
    agent.prompt(RULE)
    agent.task("goal", "Store cents")
    assert "Store cents" in agent.prompt()
    agent.task("goal", "")
    assert agent.prompt().endswith("The task now has no goal, steps or decisions.")


def test_a_sub_agent_starts_with_the_constraints_and_lays_down_none(agent):
    agent.prompt(RULE)
    helper = Hooked(agent.project, agent="a1")
    assert RULE in helper.told("SubagentStart")
    helper.told("UserPromptSubmit", prompt="Never edit tests.")
    assert helper.task()["constraints"] == agent.task()["constraints"] == [RULE]


def test_a_fork_gets_its_originals_rules_once_its_transcript_names_it(agent):
    agent.prompt(f"rule: {RULE}")
    fork = Hooked(agent.project, "fork")
    fork.told("SessionStart", source="fork")
    assert fork.prompt("rule: Always use tabs.") == ""
    for asker in ("grandparent", agent.name):
        fork.write("assistant", "Done.", requestSessionId=asker)
    both = f"- {RULE}\n- Always use tabs."
    assert both in Hooked(agent.project, "fork", agent="a1").told("SubagentStart")
    assert both in fork.prompt()
    fork.task("retire", RULE)
    assert f"{RULES}\n- Always use tabs.\nNo longer in force:\n- {RULE}\n" in fork.compact()
    assert agent.task()["constraints"] == [RULE]


def test_constraints_past_the_hosts_limit_follow_with_the_next_hooks(agent):
    rules = [f"Rule {number}: " + "保持不变。" * 100 for number in range(12)] + ["x" * 9_990]
    for rule in rules:
        agent.project.workspace.task_editor.edit("constrain", rule, "", "cli")
    told = [agent.prompt() for _ in range(5)]
    assert all(len(each.encode()) <= 10_000 for each in told)
    assert "task show --conversation claude:one" in told[0]
    assert [sum(rule in each for each in told) for rule in rules[:-1]] == [1] * 12
    assert told[-1] == ""


def test_the_hosts_plan_fills_the_task_and_is_no_news_to_the_agent(agent):
    def plan(**steps):
        return agent.use("TodoWrite", todos=[{"content": text, "status": status} for text, status in steps.items()])

    agent.prompt()
    assert plan(read="completed", write="in_progress", test="pending") == {}
    agent.task("step", "review")
    assert "review" in agent.prompt()
    assert plan(write="completed", ship="pending") == {}
    task = agent.task()
    assert (task["completed"], task["current_step"], task["pending"]) == (["read", "write"], "", ["review", "ship"])
    assert "Completed: read; write" in agent.compact()


def test_after_a_compaction_it_hears_what_it_did_and_no_longer_holds(agent):
    root = agent.project.root
    agent.project.out("notes", "add", "Discounts must round down, as the ledger does.")
    assert "round down" in agent.prompt("Add discounts that round like the ledger.")
    agent.use("Read", file_path=f"{root}/shop/cart.py")
    agent.use("Edit", file_path=f"{root}/shop/tax.py", old_string="a", new_string="b")
    agent.fire("PostToolUseFailure", tool_name="Bash", tool_input={"command": "pytest -x"}, error="Exit code 1")
    recap = agent.compact()
    for part in ("changed:\n- shop/tax.py", "a read:\n- shop/cart.py", "- pytest -x → failed", "round down"):
        assert part in recap
    agent.prompt()
    agent.use("Read", file_path=f"{root}/README.md")
    later = agent.compact()
    assert ("shop/tax.py" in later, "shop/cart.py" in later, "README.md" in later) == (True, False, True)


@pytest.mark.parametrize("start", ["", "DB=hunter2 ", "cd shop && A='a hunter2' env B=hunter2 "])
def test_a_trim_is_named_after_its_program_and_not_what_was_set_for_it(agent, start):
    agent.shell(f"{start}pytest hunter2", FAILING)
    timeline = agent.project.out("timeline", "--kind", "trim", "--conversation", agent.conversation)
    assert "  pytest (" in timeline
    assert "hunter2" not in timeline


def test_long_output_is_trimmed_and_its_reference_is_not(agent):
    agent.prompt()
    shown = agent.shell("pytest", FAILING)
    assert len(shown) <= 5_000 < len(FAILING)
    ref = shown.rpartition(" ")[2].rstrip("]")
    assert agent.project.json("budget")["saved"] > 0
    assert agent.project.out("ref", ref, "--all") == FAILING
    assert agent.project.json("budget")["saved"] < 0
    assert agent.shell(f"ctxls ref {ref} --all", FAILING) == FAILING
    agent.project.write(".ctxls.toml", "trim_outputs = false")
    assert agent.shell("pytest", FAILING) == FAILING


def test_a_secret_passes_whole_and_is_stored_nowhere(agent, home):
    secret = "TOKEN=hunter2\n" * 900
    assert agent.shell("cat .env", secret) == secret
    agent.use("Write", file_path=".env", content="TOKEN=hunter2")
    agent.shell("echo TOKEN=hunter2 >> .env", "")
    for command, start in (
        ("git diff", "--- a/.env\n+++ b/.env\n+"),
        ("grep -rn password .", "./config/secrets.yml:3:password: "),
        ("tail -n +1 config/*", "==> config/secrets.yml <==\n"),
        ("printenv", ""),
    ):
        assert agent.shell(command, start + secret) == start + secret
    agent.shell("export API_KEY=hunter2; curl -H 'Authorization: Bearer hunter2' https://me:hunter2@example.com", "")
    agent.use("mcp__db__connect", password="hunter2")
    agent.use("Write", file_path="settings.py", content="PASSWORD = 'hunter2'")
    assert f"- export API_KEY={MASK}" in agent.compact()
    assert [file for file in home.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()] == []


def test_a_pause_stops_everything_and_the_rules_are_told_again_after_it(agent):
    agent.prompt(RULE)
    agent.project.out("pause")
    assert (agent.compact(), agent.shell("pytest", FAILING)) == ("", FAILING)
    assert agent.project.out("trim", input=FAILING) == FAILING
    agent.write_compaction("A summary.")
    agent.project.out("resume")
    assert RULE in agent.prompt()


@pytest.mark.parametrize("given", [b"", b"{", b"[]", b"\xff\xfe\x00", b'{"hook_event_name": "New", "session_id": 1}'])
@pytest.mark.parametrize("host", ["claude", "nobody"])
@pytest.mark.hook_fails
def test_bad_input_changes_nothing(project, host, given):
    done = subprocess.run([*CTXLS, "hook", host], input=given, capture_output=True, cwd=project.root)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("lock", ["EXCLUSIVE", "IMMEDIATE"])
@pytest.mark.hook_fails
def test_a_rule_typed_while_the_task_is_locked_is_recorded_later(agent, lock):
    agent.prompt()
    locker = sqlite3.connect(agent.project.workspace.folder / "tasks.db", isolation_level=None)
    locker.execute(f"BEGIN {lock}")
    assert agent.prompt(RULE) == ""
    [failure] = recent_failures(agent.project.root)
    assert (failure.host, failure.event, "tasks.db" in failure.message) == ("claude", "prompt", True)
    if lock == "IMMEDIATE":  # which lets the task be read
        assert f"] {RULE}" in agent.compact()
    locker.close()
    assert agent.prompt() == ""
    assert agent.task()["constraints"] == [RULE]
    assert [each for each in recent_failures(agent.project.root) if each.event == "prompt"] == []


@pytest.mark.hook_fails
def test_while_the_sessions_are_locked_rules_are_still_recorded_and_told(agent):
    agent.prompt()
    locker = sqlite3.connect(agent.project.workspace.sessions.file, isolation_level=None)
    locker.execute("BEGIN IMMEDIATE")
    assert agent.prompt(RULE) == ""
    assert f"] {RULE}" in agent.compact()


@pytest.mark.hook_fails
def test_if_the_database_is_locked_during_a_compaction_the_next_hook_sends_the_recap_once(agent):
    agent.prompt(RULE)
    agent.use("Read", file_path="shop/cart.py")
    with _all_locked(agent.project.workspace):
        agent.compact()
    assert "compacted" not in Hooked(agent.project, agent="a1").told("SubagentStart")
    assert "a read:\n- shop/cart.py" in agent.prompt()
    assert agent.prompt() == ""


def test_a_read_of_some_lines_is_tracked_as_those_lines(agent):
    def shown():
        return {
            each.label: (each.state, each.path)
            for each in held_items(agent.project.root, agent.project.workspace.sessions, AgentKey("claude", "one"))
        }

    agent.prompt()
    agent.use("Read", file_path="shop/cart.py", offset=3, limit=5)
    agent.use("read_file", filePath="shop/cart.py", startLine=9, endLine=10)
    agent.shell("sed -n '2,4p' shop/tax.py", "")
    agent.shell("head -n 1 README.md", "")
    agent.shell("cat README.md", "")
    paths = {"shop/cart.py:3-7": "shop/cart.py", "shop/cart.py:9-10": "shop/cart.py", "shop/tax.py:2-4": "shop/tax.py"}
    paths["README.md"] = "README.md"
    assert shown() == {label: ("current", path) for label, path in paths.items()}
    assert agent.compact().endswith("a read:\n" + "\n".join(f"- {each}" for each in reversed(paths)))
    agent.use("Read", file_path="shop/cart.py")
    gone = {"shop/tax.py:2-4": ("gone", "shop/tax.py"), "README.md": ("gone", "README.md")}
    assert shown() == {"shop/cart.py": ("current", "shop/cart.py"), **gone}


@contextmanager
def _all_locked(workspace):
    workspace.tasks.read(DRAFT), workspace.sessions.all()  # which makes their files
    with ExitStack() as lockers:
        for file in (workspace.folder / "tasks.db", workspace.sessions.file):
            lockers.enter_context(closing(sqlite3.connect(file, isolation_level=None))).execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.hook_fails
def test_a_rule_typed_while_all_is_locked_is_in_force_at_once_and_recorded_by_any_later_hook(agent):
    agent.prompt()
    with _all_locked(agent.project.workspace):
        assert agent.answer("UserPromptSubmit", prompt=RULE) == {}
        assert f"] {RULE}" in agent.compact()
    assert RULE not in Hooked(agent.project, "other").compact()
    assert RULE in Hooked(agent.project, agent="a1").told("SubagentStart")
    assert f"] {RULE}" in agent.compact()
    agent.task("retire", RULE)
    assert f"No longer in force:\n- {RULE}\n" in agent.compact()


@pytest.mark.hook_fails
def test_erasing_a_conversation_erases_the_rules_that_wait(agent, home):
    with _all_locked(agent.project.workspace):
        agent.answer("UserPromptSubmit", prompt=RULE)
    assert agent.project.workspace.upkeep.erase_conversation(AgentKey("claude", agent.name))
    assert [file for file in home.rglob("*") if file.is_file() and RULE.encode() in file.read_bytes()] == []


@pytest.mark.parametrize("start", ["<user-card> renders twice.", "The eslint plugin sent a message about imports."])
def test_a_prompt_that_only_begins_like_the_hosts_own_is_the_users(agent, start):
    agent.prompt(f"{start} {RULE}")
    assert agent.task()["constraints"] == [RULE]


@pytest.mark.hook_fails
def test_without_anywhere_to_keep_state_the_agent_carries_on_and_the_user_hears_of_a_lost_rule(agent, monkeypatch):
    monkeypatch.setenv("CTXLS_HOME", str(agent.project.root / "README.md/state"))
    [(key, warning)] = agent.answer("UserPromptSubmit", prompt=f"Add tax. {RULE}").items()
    assert (key, RULE in warning, "Set CTXLS_HOME" in warning) == ("systemMessage", True, True)
    assert agent.answer("UserPromptSubmit", prompt="Go on.") == agent.answer("SessionStart", source="compact") == {}


def test_an_ordinary_hook_loads_nothing_slow(agent, home):
    agent.prompt(RULE)
    script = "import sys; from ctxls.hooks import serve; serve('claude'); print(*sys.modules)"
    event = agent.payload("PostToolUse", tool_name="Read", tool_input={"file_path": "a.py"}, tool_response={})
    environment = {"CTXLS_HOME": str(home / ".local/state/ctxls"), "CTXLS_DEBUG": "1", "CLAUDECODE": "1"}
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps(event), text=True, env=environment
    )
    assert "ctxls.activity.activity_log" in loaded
    slow = {
        "click",
        "dataclasses",
        "hashlib",
        "logging",
        "subprocess",
        "filelock",
        "genai_prices",
        "platformdirs",
        "tempfile",
        "tomllib",
    }
    assert slow.isdisjoint(loaded.split())
