"""The manual names all that the product offers, and nothing that it does not."""

import dataclasses
import inspect
import json
import re

import pytest

import ctxls
from ctxls import cli
from ctxls.base.settings import Settings
from ctxls.hosts import hosts_with
from ctxls.lsp.requests import REQUESTS
from ctxls.protocol.lsp_records import CLIENT_NOTIFICATIONS, SERVER_NOTIFICATIONS
from ctxls.task.edits import ACTIONS, END
from ctxls.tools.calling.registry import TOOLS
from tests.manual.pages import PAGES, blocks_of, first_column, prose_of, text_of
from tests.support.project import REPOSITORY

EXTENSION = json.loads(text_of("client-vscode/package.json"))["contributes"]
EXTENSION_PAGES = ("docs/hosts/vscode.md",)


def _row(page, name):
    """The words that the row for that name sets as code."""
    row = re.search(rf"^\| `{re.escape(name)}[`(].*", text_of(page), re.MULTILINE)[0]
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", row))))


def _family(command):
    return [command, *(each for sub in getattr(command, "commands", {}).values() for each in _family(sub))]


def _options(command):
    every = (option for each in _family(command) for option in each.params if not getattr(option, "hidden", False))
    return {name for option in every for name in option.opts if name.startswith("--")}


def _links(page):
    """Each as a file and an anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    file = REPOSITORY / page
    return [((file.parent / target if target else file).resolve(), anchor) for target, anchor in found]


def test_every_message_and_tool_is_documented():
    offered = {*REQUESTS, *CLIENT_NOTIFICATIONS.values(), *SERVER_NOTIFICATIONS.values(), *TOOLS}
    assert first_column("docs/protocol.md") == offered
    for name, tool in TOOLS.items():
        assert set(tool.schema["properties"]) <= _row("docs/protocol.md", name), name


def test_every_setting_and_edit_is_documented():
    assert {name for name in first_column("docs/settings.md") if name.islower()} == set(Settings._fields)
    assert first_column("docs/tasks.md") == {*ACTIONS, END}


def test_every_command_and_option_is_documented():
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*?)\|", text_of("docs/cli.md"), re.MULTILINE))
    assert {name: set(re.findall(r"--[a-z-]+", row)) for name, row in rows.items()} == {
        name: _options(command) - {"--root", "--conversation"} for name, command in cli.ctxls.commands.items()
    }
    for name, command in cli.ctxls.commands.items():
        edits = {*ACTIONS, END} if name == "task" else set()
        assert set(getattr(command, "commands", ())) - edits <= _row("docs/cli.md", name), name


@pytest.mark.parametrize("page", PAGES)
def test_every_command_that_a_page_mentions_exists(page):
    """Also those in running text, and the options that the examples' stand-ins leave out."""
    lines = [line for each in blocks_of(page) if each.language in ("sh", "console") for line in each.text.splitlines()]
    for text in (*re.findall(r"`([^`]+)`", prose_of(page)), *lines):
        if found := re.match(r"(?:\$ )?ctxls\s+([a-z]+)([^#|]*)", text):
            assert found[1] in cli.ctxls.commands, text
            options = set(re.findall(r"--[a-z-]+", found[2].partition(" -- ")[0]))
            assert options <= {"--help", *_options(cli.ctxls.commands[found[1]])}, text


def test_every_public_name_is_documented():
    members = {name for name in vars(ctxls.ChatMemory) if not name.startswith("_")}
    arguments = set(inspect.signature(ctxls.ChatMemory).parameters) - {"settings"}
    assert {"ChatMemory", *first_column("docs/library.md")} == {*ctxls.__all__, *members, *arguments}
    for name in ctxls.__all__:
        if dataclasses.is_dataclass(record := getattr(ctxls, name)):
            assert {each.name for each in dataclasses.fields(record)} <= _row("docs/library.md", name), name


def test_every_setting_of_the_extension_is_documented():
    documented = {name for name in first_column("docs/hosts/vscode.md") if name.startswith("ctxls.")}
    assert documented == set(EXTENSION["configuration"]["properties"])


def test_every_command_of_the_extension_is_documented():
    titles = json.loads(text_of("client-vscode/package.nls.json"))
    prose = " ".join(" ".join(map(prose_of, EXTENSION_PAGES)).split())
    bold = {each.removeprefix("ctxls: ") for each in re.findall(r"\*\*(.+?)\*\*", prose)}
    assert {titles[each["title"].strip("%")] for each in EXTENSION["commands"]} - bold == set()
    for participant in EXTENSION["chatParticipants"]:
        assert set(re.findall(r"`@ctxls /(\w+)", prose)) == {each["name"] for each in participant["commands"]}


@pytest.mark.parametrize("host", hosts_with("setup"))
def test_every_host_has_a_page_that_gets_you_started(host):
    assert re.findall(r"^## (.*)", prose_of(f"docs/hosts/{host}.md"), re.MULTILINE)[0] == "Getting started"
    assert f"(hosts/{host}.md)" in text_of("docs/hosts.md")


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for file, anchor in _links(page):
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose_of(file), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}, file


def test_the_readme_links_to_every_page():
    linked = {file for file, _ in _links("README.md")}
    assert [page for page in PAGES if page != "README.md" and (REPOSITORY / page).resolve() not in linked] == []
