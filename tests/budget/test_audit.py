"""`ctxls audit`: what every request pays for, and the cuts that it suggests."""

import json

import pytest

from ctxls.base.tokens.counter import Vocabulary
from tests.support.hooked import Hooked

LINTERS = "".join(f"Always run linter number {n} before you commit anything to this repository.\n" for n in range(200))
LOG = "\n".join(f"request {n} took {n * 7} ms" for n in range(400))
TOOLS = [
    {"name": name, "description": f"It does task number {n} for you. " * 30, "input_schema": {"type": "object"}}
    for n, name in enumerate(["Read", "Notebook", "mcp__db__query", "mcp__db__drop", "mcp__my_mail__send"])
]


@pytest.fixture
def agent(shop):
    agent = Hooked(shop)
    agent.prompt("Fix the cart.")
    return agent


def _count(text):
    return Vocabulary().counter().count(text)


def _cuts(audit):
    return {each["advice"]: each["tokens"] for each in audit["suggestions"]}


def _define(agent, tools):
    agent.record(type="api-request-shape", shape={"system": "You are an agent.", "tools": tools})


def test_instruction_files_are_weighed_once_and_nothing_changes(agent):
    def files():
        return {each: each.read_bytes() for each in (*agent.project.root.glob("*.md"), agent.transcript)}

    shop = agent.project
    agent.reply(20_000)
    unknown = shop.json("audit")["undivided"]
    shop.write("CLAUDE.md", LINTERS)
    shop.write("CLAUDE.local.md", local := LINTERS[:2_000])
    shop.write("GEMINI.md", LINTERS)
    before = files(), shop.git("status", "--short", "--ignored")
    audit = shop.json("audit")
    sizes = {each["path"]: each["tokens"] for each in audit["instructions"]}
    assert sizes == {"CLAUDE.md": _count(LINTERS), "CLAUDE.local.md": _count(local)}
    assert audit["undivided"] == unknown - sum(sizes.values())
    shorten, once = _cuts(audit)
    assert "out of CLAUDE.md" in shorten
    assert "repeated in CLAUDE.md and CLAUDE.local.md" in once
    printed = shop.out("audit")
    assert f"{unknown:,}  In all: 100% of the latest request, of 20,000" in printed
    assert "Tool definitions: unknown" in printed
    assert (files(), shop.git("status", "--short", "--ignored")) == before


def test_a_file_that_only_the_transcript_knows_of_is_weighed_too(agent):
    agent.project.write("CLAUDE.md", "Be brief.\n")
    files = {str(agent.project.root / "CLAUDE.md"): "Be brief.\n", "/above/CLAUDE.md": LINTERS}
    recorded = [{"path": path, "content": text} for path, text in files.items()]
    agent.record(type="attachment", attachment={"type": "instructions", "files": recorded})
    assert [each["path"] for each in agent.project.json("audit")["instructions"]] == ["CLAUDE.md", "/above/CLAUDE.md"]


def test_files_that_no_host_loads_together_do_not_repeat_each_other(project):
    project.write("CLAUDE.md", LINTERS[:2_000])
    project.write("GEMINI.md", LINTERS[:2_000])
    audit = project.json("audit")
    assert ({each["path"] for each in audit["instructions"]}, audit["repeated"]) == ({"CLAUDE.md", "GEMINI.md"}, [])
    project.write("AGENTS.md", LINTERS[:2_000])
    assert [each["where"] for each in project.json("audit")["repeated"]] == ["AGENTS.md and CLAUDE.md"]


def test_tools_are_weighed_by_server_and_unused_ones_named_after_ten_turns(agent):
    _define(agent, TOOLS)
    agent.call(3_000, "Read", "text", file_path="README.md")
    agent.call(3_100, "mcp__db__query", "rows")
    read, notebook, query, drop, send = (_count(json.dumps(each)) for each in TOOLS)
    audit = agent.project.json("audit")
    servers = {each["name"]: (each["tools"], each["tokens"]) for each in audit["servers"]}
    assert servers == {"(built in)": (2, read + notebook), "db": (2, query + drop), "my_mail": (1, send)}
    assert (audit["systemPrompt"], audit["undivided"], audit["suggestions"]) == (_count("You are an agent."), None, [])
    for turn in range(8):
        agent.reply(3_200 + turn)
    unused = "Turn off unused tools, if the host lets you. In 10 turns these were never called:"
    assert _cuts(agent.project.json("audit")) == {
        f"{unused} Notebook.": notebook,
        f"{unused} mcp__db__drop.": drop,
        "Turn off the MCP server my_mail here: none of its tools was called in 10 turns.": send,
    }
    _define(agent, TOOLS[:-1])
    printed = agent.project.out("audit")
    assert "Tools of db: 2, of which 1 never called" in printed
    assert "my_mail" not in printed


def test_without_definitions_the_calls_tell_which_servers_are_needed(agent):
    for turn in range(10):
        agent.call(40_000 + turn, "mcp__db__query", "rows")
    assert "unknown  If MCP servers besides db are on here, turn them off" in agent.project.out("audit")


def test_what_the_window_holds_twice_is_found_until_a_compaction_drops_it(agent):
    reminder = LINTERS[:1_000]
    for turn in range(3):
        agent.record(type="attachment", attachment={"type": "skill_listing", "content": reminder})
        agent.call(
            5_000 + turn, "Read", LOG[: 200 if turn == 2 else None], file_path=f"{agent.project.root}/shop/cart.py"
        )
        agent.call(5_500 + turn, "Edit", LOG[:200], file_path="shop/tax.py")
    for turn in range(2):
        agent.call(6_000 + turn, "Bash", LOG, command="make check")
    agent.reply(15_000)
    audit = agent.project.json("audit")
    assert [tuple(each.values()) for each in audit["repeated"]] == [
        ("file reads", "shop/cart.py", 3, _count(LOG) + _count(LOG[:200])),
        ("results", "Bash: make check", 2, _count(LOG)),
        ("added context", "skill_listing", 3, 2 * _count(reminder)),
    ]
    assert audit["added"] == [{"name": "skill_listing", "tokens": 3 * _count(reminder)}]
    assert [tokens for advice, tokens in _cuts(audit).items() if "trimming" in advice] == [2 * _count(LOG)]
    assert len(audit["suggestions"]) == 4
    agent.write_compaction("The cart was read.")
    agent.reply(5_000)
    assert "No cut is worth suggesting." in agent.project.out("audit")


def test_a_real_transcript_is_audited_without_this_workspaces_files(project, shared):
    project.write("CLAUDE.md", LINTERS)
    audit = project.json("audit", str(shared / "data/conversations/claude-code/45-b48f42ab1f-0.jsonl"))
    assert (audit["instructions"], audit["servers"], audit["latest"]) == ([], [], 130_239)
    reread, *_, servers = _cuts(audit)
    assert "telemetry/telemetry.go is in the window 2 times" in reread
    assert servers == "If MCP servers are on here, turn them off: none was called in 96 turns."


def test_nothing_to_audit_is_said_and_bad_input_is_refused(project):
    assert "Nothing is known of any." in project.out("audit")
    project.write("notes.txt", "Hello")
    assert "is not a transcript" in project.refusal("audit", "notes.txt")
    assert "No attached conversation" in project.run("audit", "--conversation", "claude:none").stderr
