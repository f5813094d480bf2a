"""A path with spaces or punctuation is a path like any other."""

import pytest

from ctxls.activity.file_actions import action_of
from ctxls.activity.shown_lines import shown_lines
from ctxls.attach.held_items import held_items
from ctxls.base.agent_key import AgentKey
from tests.activity.test_holdings import ask
from tests.support.hooked import Hooked
from tests.support.mcp_client import connect

PATHS = ["my code/the cart.py", "cart (copy).py", "(old).py", "it's/a#b.py", "a:b/[id].py", "'q'.py", "back\\slash.py"]


@pytest.mark.parametrize("path", PATHS)
def test_it_is_a_scope_and_a_pack_knows_that_it_shows_it(project, path):
    project.write(path, "def total():\n" + "    step()\n" * 200)
    for scope in ("total", path, f"{path}:2", f"{path}:1-201"):
        assert project.workspace.packs.pack("scoped", scope, None).paths == [path]
    part = project.workspace.packs.pack("scoped", "total", 200)
    assert "Part of it" in part.text
    assert part.paths == [path]


@pytest.mark.parametrize(
    ("tool", "arguments", "output"),
    [
        ("Bash", {"command": "grep -rn total ."}, "./my code/a (1).py:3:def total():"),
        ("Bash", {"command": "grep -n total 'my code/a (1).py'"}, "3:def total():"),
        ("Grep", {"pattern": "total"}, "my code/a (1).py:3:def total():"),
    ],
)
def test_a_search_hit_keeps_its_whole_path(tool, arguments, output):
    assert shown_lines(action_of(tool, arguments), output) == {"my code/a (1).py": {3: "def total():"}}


def test_a_name_with_a_line_end_is_searched_and_written_as_one_quoted_line(project):
    project.write("no\u00a0break.py", "def total(): ...\n")
    project.write("a\n# b.py", "total()\n")
    project.commit()
    assert '1 line in 1 file\n"a\\n# b.py":1' in project.pack("total")
    assert '\n"a\\n# b.py" (not indexed)' in project.pack(".", mode="full")
    project.write("a\n# b.py", "total(1)\n")
    assert '\n"a\\n# b.py" (+1 -1): not shown' in project.pack("@changes")


async def test_a_held_pack_is_seen_to_change(project):
    project.write("my code/the cart.py", "def total():\n    return 1\n")
    agent = Hooked(project)
    async with connect(project, "claude-code") as client:
        await ask(agent, client, scope_name="total")

    def states():
        return [
            (each.path, each.state)
            for each in held_items(
                project.workspace.root, project.workspace.sessions, AgentKey.parse(agent.conversation)
            )
        ]

    assert states() == [("my code/the cart.py", "current")]
    project.replace("my code/the cart.py", "1", "2")
    assert states() == [("my code/the cart.py", "changed")]
