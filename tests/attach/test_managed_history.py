"""Tests managed history. Each request opens the stores anew, as a hook does."""

import itertools
import json
import subprocess
import sys
from contextlib import closing

import pytest

from ctxls import read_ref
from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.repeated_answers import Answer
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.hosts.hooking.events import HookEvent
from ctxls.hosts.hooking.offered_history import HostHistory, OfferedMessage
from ctxls.workspace import Workspace
from tests.support.chat import REF, check_valid, picture, prose, text_of

RULE = "Never rename the public API."
WINDOW, CEILING = 20_000, 14_000
MAIN = AgentKey("opencode", "one")


class Host:
    def __init__(self, project, agent_key=MAIN):
        self.project, self.agent_key, self.messages = project, agent_key, []
        self._steps = itertools.count()

    def say(self, text, role="user"):
        self.messages.append(
            OfferedMessage({"role": role, "content": [{"type": "text", "text": text}]}, role == "user")
        )

    def call(self, output=None, name="bash", **arguments):
        step = next(self._steps)
        thinking = {"type": "thinking", "thinking": f"Step {step}.", "signature": f"signed-{step}"}
        use = {"type": "tool_use", "id": f"c{step}", "name": name, "input": arguments or {"command": f"make s{step}"}}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": output or prose(420, f"step{step}")}
        self.messages.append(OfferedMessage({"role": "assistant", "content": [thinking, use]}))
        self.messages.append(OfferedMessage({"role": "user", "content": [result]}))

    def ask(self, window=WINDOW, **how):
        event = HookEvent(
            "history", self.agent_key.conversation, window=window, history=HostHistory(self.messages, **how)
        )
        with closing(Workspace(self.project.root.resolve())) as workspace:
            kept = workspace.managed_history.rewrite(self.agent_key, event)
        for each in kept or ():
            assert each.whole == (each.origin is not None and each.message == self.messages[each.origin].message)
        return kept

    def view(self, **how):
        messages = [each.message for each in self.ask(**how)]
        check_valid("anthropic", messages)
        return messages

    def work(self, steps, **how):
        return [self.call() or self.view(**how) for _ in range(steps)]

    def compact(self):
        view = self.view(compacting=True, window=200_000)
        self.messages = list(map(OfferedMessage, view))
        return view

    def events(self, kind):
        return list(self.project.workspace.timeline.latest(self.agent_key, kind))[::-1]

    def files(self):
        return list((self.project.workspace.folder / "histories").iterdir())


@pytest.fixture
def host(project):
    project.write(".ctxls.toml", "manage_history = true")
    project.out("task", "constrain", RULE, "--conversation", str(MAIN))
    made = Host(project)
    made.say("Tidy the billing code.")
    made.say(RULE)
    return made


def rewrites(views):
    return [after for before, after in itertools.pairwise(views) if after[: len(before)] != before]


def test_management_is_opt_in_and_needs_a_known_window(host):
    assert host.ask(window=None) is None
    assert all(each.whole for each in host.ask())
    host.project.write(".ctxls.toml", "")
    assert host.ask() is None
    assert host.ask(compacting=True) is None


def test_views_only_grow_between_slides_and_stay_under_the_ceiling(host):
    views = host.work(50)
    slides, requests = host.events("slide"), host.events("request")
    assert 2 <= len(slides) == len(rewrites(views)) <= 10
    assert len(requests) == 50
    assert all(each.tokens == sum(each.detail["zones"].values()) <= CEILING for each in requests)
    assert requests[-1].detail["saved"] > 0
    for view in rewrites(views):
        assert f"- {RULE}" in text_of(view)
        assert "signed-" not in text_of(view)
    assert "step0 39 holds" not in text_of(views[-1])
    assert b"step0 39 holds" in read_ref(slides[0].detail["ref"], root=host.project.root)
    assert host.view() == views[-1]
    assert len(host.events("request")) == 50


def test_the_hosts_own_prompt_counts_against_the_ceiling(host):
    host.view()
    host.call()
    host.view(reported=6_500)
    assert host.events("request")[-1].detail["zones"]["system"] > 6_400
    host.work(12, reported=7_000)
    assert host.events("slide")
    assert host.events("request")[-1].detail["zones"]["system"] > 6_400
    assert max(each.tokens for each in host.events("request")) <= CEILING


def test_a_retired_rule_stays_retired(host):
    host.say("Do not touch the invoices.")  # while ctxls was paused
    host.project.out("task", "retire", "1", "--conversation", str(MAIN))
    slid = text_of(host.work(20)[-1])
    assert f"No longer in force:\n- {RULE}" in slid
    assert "- Do not touch the invoices." not in slid
    del host.messages[-4:]
    assert "They still bind you" not in text_of(host.view())
    assert host.project.workspace.tasks.read(MAIN).constraints == ()


def test_a_sub_agent_has_the_rules_and_a_view_of_its_own(host):
    host.work(20)
    agent = Host(host.project, MAIN._replace(agent="child"))
    agent.say("Find the callers. Do not open the tests.")
    assert len(agent.view()) == 1
    assert f"- {RULE}" in text_of(agent.work(20)[-1])
    assert host.project.workspace.tasks.read(agent.agent_key).constraints == (RULE,)


def test_a_reverted_history_starts_afresh_without_its_thinking(host):
    host.work(20)
    del host.messages[6:]
    host.say("Try another way.")
    first = host.view()
    assert "step0 39 holds" in text_of(first)
    assert "step19" not in text_of(first)
    assert "signed-" not in text_of(first)
    [second] = host.work(1)
    assert second[: len(first)] == first
    assert "signed-20" in text_of(second)


def test_thinking_from_requests_that_it_missed_is_dropped(host):
    host.work(20)
    host.call()
    host.call()
    assert "signed-" not in text_of(host.view(reported=50_000))
    assert host.events("request")[-1].detail["zones"]["system"] == 0


def test_an_oversize_result_is_previewed_once_and_for_all(host):
    host.view()
    host.call(prose(8_000, "huge"))
    views = [host.view(), *host.work(2)]
    assert len(text_of(views[0])) < 8_000
    assert not rewrites(views)
    assert read_ref(REF.search(text_of(views[0]))[0], root=host.project.root).decode() == prose(8_000, "huge")


def test_a_secret_passes_whole_and_is_never_stored(host, home):
    host.call("TOKEN=hunter2-hunter2", "read", filePath=".env")
    host.call(prose(8_000))
    assert "hunter2" in text_of(host.view())
    assert "hunter2" in text_of(host.work(1)[0])
    assert "hunter2" not in text_of(host.work(20)[-1])
    assert [file for file in home.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()] == []
    assert {file.stat().st_mode & 0o777 for file in host.files()} == {0o600}


def test_a_slide_takes_the_held_packs_and_a_change_of_phase_alone_is_none(host):
    host.view()
    holdings = HeldAnswers(host.project.workspace.sessions)
    holdings.add_injected(MAIN, Answer.of_text("Cart.total", "its source"), [])
    host.work(2)
    assert [each.state for each in holdings.all(MAIN)] == ["held"]
    host.project.out("task", "phase", "verify", "--conversation", str(MAIN))
    assert "signed-" in text_of(host.view())
    assert (host.events("slide"), [each.state for each in holdings.all(MAIN)]) == ([], ["held"])
    assert "Verify each of these requirements" in text_of(host.work(20)[-1])
    assert [each.state for each in holdings.all(MAIN)] == ["gone"]


def test_screenshots_bring_a_slide_before_the_provider_would_refuse_them(host):
    for _ in range(22):
        host.call([picture("anthropic", width=2_400)])
        view = host.view(window=1_000_000)
        assert 1 <= json.dumps(view).count('"image"') <= 20
    assert ["(size)" in each.label for each in host.events("slide")] == [True]


def test_thinking_that_is_not_shown_counts_by_its_signature(host):
    for _ in range(6):
        host.call("Done.")
        host.messages[-2].message["content"][0]["signature"] += "A" * 15_000
        host.view()
    assert host.events("slide")


def test_a_key_in_a_preview_is_masked_in_the_files_that_hold_it(host):
    key = "ghp_" + "a1B2c3" * 6
    host.view()
    host.say(f"It printed {key}\n{prose(8_000)}")
    assert "It printed" in text_of(host.view())
    assert len(host.files()) == 2
    assert [file for file in host.files() if key in file.read_text()] == []


@pytest.mark.parametrize("suffix", [".view-2", ".window"])
def test_damaged_state_is_made_again(host, suffix):
    host.work(20)
    [file] = (each for each in host.files() if each.suffix == suffix)
    file.write_text('{"half": ')
    assert f"- {RULE}" in text_of(host.work(15)[-1])
    assert max(each.tokens for each in host.events("request")) <= CEILING


def test_what_cannot_be_managed_is_an_error_that_changes_nothing(host):
    view = host.work(20)[-1]
    stray = {"type": "tool_result", "tool_use_id": "unknown", "content": prose(8_000)}
    host.messages.append(OfferedMessage({"role": "user", "content": [stray]}))
    with pytest.raises(CtxlsError, match="no such call"):
        host.ask()
    host.messages.pop()
    assert host.view() == view


def test_a_compaction_comes_out_small_and_the_next_carries_on_from_it(host):
    assert host.ask(compacting=True) is None
    host.call("Done.", "write", filePath="billing/tax.py", content="RATE = 1")
    for _ in range(60):
        host.call()
    before = len(json.dumps([each.message for each in host.messages]))
    first = host.compact()
    assert len(json.dumps(first)) < before / 2
    host.say("Now the invoices.")
    for _ in range(60):
        host.call()
    for view in (first, second := host.compact()):
        assert text_of(view).count(f"- {RULE}") == 1
        assert "billing/tax.py (turn 1)" in text_of(view)
        assert "signed-" not in text_of(view)
    assert "121 calls so far" in text_of(second)
    assert "Now the invoices." in text_of(second)
    assert ["(compaction)" in each.label for each in host.events("slide")] == [True, True]


def test_a_request_between_slides_does_not_load_the_window(host):
    code = f"""
import sys, pathlib
from ctxls.attach.managed_history import AgentKey, HookEvent, HostHistory, OfferedMessage
from ctxls.workspace import Workspace
history = HostHistory([OfferedMessage({{"role": "user", "content": "Hello"}})])
event = HookEvent("history", "one", window=9000, history=history)
assert Workspace(pathlib.Path({str(host.project.root)!r})).managed_history.rewrite(AgentKey("opencode", "one"), event)
print([name for name in sys.modules if name.startswith("ctxls.memory")])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
