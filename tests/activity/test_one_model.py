"""The same conversation gives the same record through the real hook program and through a ChatMemory."""

import pytest

from ctxls import ChatMemory
from ctxls.activity.activity_log import files_read
from ctxls.activity.shown_lines import shown_lines
from ctxls.attach.managed_history import offered_tokens
from ctxls.base.agent_key import AgentKey
from ctxls.base.tokens.estimate import estimate
from ctxls.hosts.hooking.offered_history import OfferedMessage
from ctxls.memory.providers.message_parsing import parse_message, tokens_of
from tests.support.chat import Chat, prose
from tests.support.hooked import Hooked

FAILURE = "Exit code 1\nE   AssertionError: 3 != 4"
TWO_LINES = "first\nsecond"
# The tool, its arguments, and its result.
CALLS = [
    ("Read", {"file_path": "shop/a.py", "offset": 90, "limit": 2}, TWO_LINES),
    ("read_file", {"filePath": "shop/b.py", "startLine": 90, "endLine": 91}, TWO_LINES),
    ("Bash", {"command": "cd shop && sed -n '7,8p' c.py"}, TWO_LINES),
    ("Bash", {"command": "head -n 2 README.md"}, TWO_LINES),
    ("Edit", {"file_path": "shop/a.py", "old_string": "first", "new_string": "1st"}, "Done."),
    ("Edit", {"file_path": "shop/b.py", "old_string": "third", "new_string": "3rd"}, "Error: no match"),
    ("Write", {"file_path": "shop/new.py", "content": "RATE = 1"}, "Done."),
    ("Bash", {"command": "sed -i s/1/2/ shop/new.py && pytest -x"}, FAILURE),
    ("Bash", {"command": "python - <<E\nprint(1)\nE"}, "1"),
    ("Bash", {"command": "cat .env"}, "TOKEN=made-up"),
]


@pytest.fixture
def agent(shop):
    return Hooked(shop)


@pytest.fixture
def chat(shop):
    with ChatMemory(50_000, format="anthropic", root=shop.root) as memory:
        yield Chat(memory, "anthropic", shop.root, [])


def session_of(agent):
    return agent.project.workspace.sessions.find(AgentKey.parse(agent.conversation))


def test_the_same_calls_give_the_same_lines_read_and_the_same_ledger(agent, chat):
    agent.prompt()
    chat.user("Go on.")
    for name, arguments, result in CALLS:
        chat.call((name, arguments, result))
        if result.startswith(("Error", "Exit code")):
            agent.fire("PostToolUseFailure", tool_name=name, tool_input=arguments, error=result)
        else:
            agent.use(name, {"stdout": result}, **arguments)

    logged = agent.project.workspace.sessions.calls(AgentKey.parse(agent.conversation))
    read_by_hooks = {
        read.path: list(range(read.first_line, read.last_line + 1)) for read in files_read(agent.project.root, logged)
    }
    calls = [call for message in chat.memory.messages for call in message.calls]
    read_in_window = {
        path: list(lines) for call in calls[:4] for path, lines in shown_lines(call.action, TWO_LINES).items()
    }
    expected = {"shop/a.py": [90, 91], "shop/b.py": [90, 91], "shop/c.py": [7, 8], "README.md": [1, 2]}
    assert read_by_hooks == read_in_window == expected

    agent.compact()
    session, ledger = session_of(agent), chat.memory._window.state.archive.ledger
    changed = {path: entry.times for path, entry in ledger.changed.items()}
    assert session.changed == changed == {"shop/a.py": 1, "shop/new.py": 2}
    commands = {"sed -i s/1/2/ shop/new.py && pytest -x": "failed", "python - <<E ⏎ print(1) ⏎ E": ""}
    assert session.commands == ledger.commands == commands


def test_the_same_prompts_and_edits_leave_the_agent_knowing_the_same(agent, chat):
    def go_on(prompt):
        agent.prompt(prompt)
        chat.user(prompt)
        chat.reply("Done.")
        assert session_of(agent).known == chat.memory._window.state.known
        return session_of(agent).known

    assert go_on("rule: Keep cents.\nNever use floats.").suggested == ("Never use floats.",)
    for edit in (("goal", "Add discounts"), ("constrain", "Use tabs."), ("retire", "Keep cents."), ("phase", "plan")):
        agent.task(*edit)
        chat.memory.edit_task(*edit)
    known = go_on("Go on.")
    assert (known.rules, known.phase, "Add discounts" in known.progress) == (("Use tabs.",), "plan", True)


@pytest.mark.parametrize(
    ("role", "content"),
    [
        ("user", prose(50)),
        ("user", [{"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": prose(50)}] * 2}]),
        ("assistant", [{"type": "tool_use", "id": "a", "name": "bash", "input": {"command": "echo 'é'\nls"}}]),
        (
            "assistant",
            [{"type": "thinking", "thinking": "Hm.", "signature": "A" * 900}, {"type": "text", "text": "Yes"}],
        ),
    ],
)
def test_managed_history_gives_a_message_the_size_that_the_window_does(role, content):
    message = {"role": role, "content": content}
    assert offered_tokens(OfferedMessage(message)) == tokens_of(parse_message(message).message, estimate)
