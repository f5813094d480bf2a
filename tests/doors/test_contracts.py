"""What is written in two places says the same in both."""

import json
import re
import subprocess
import sys
from dataclasses import fields

from ctxls.config import Settings
from ctxls.lsp import pushes, requests, server
from ctxls.tasks.edits import ACTIONS, END
from ctxls.workspace.tools import TOOLS
from tests.support.project import REPOSITORY


def first_column(doc):
    return set(re.findall(r"^\| `([^`]+)` \|", (REPOSITORY / "docs" / doc).read_text(), re.MULTILINE))


def test_every_message_and_tool_is_documented():
    offered = {*requests.REQUESTS, *server.NOTIFICATIONS, *pushes.NOTIFICATIONS.values(), *TOOLS}
    assert first_column("protocol.md") == offered


def test_every_setting_and_edit_is_documented():
    assert first_column("settings.md") == {each.name for each in fields(Settings)}
    assert first_column("tasks.md") == {*ACTIONS, END}


def test_the_extension_offers_the_servers_tools():
    manifest = json.loads((REPOSITORY / "client-vscode/package.json").read_text())
    offered = {
        each["name"]: (each["modelDescription"], each["inputSchema"])
        for each in manifest["contributes"]["languageModelTools"]
    }
    assert offered == {name: (tool.description, tool.schema) for name, tool in TOOLS.items() if tool.in_editor}


def test_slow_libraries_load_only_in_their_own_doors():
    script = "import sys, ctxls.cli, ctxls.workspace.packs; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert loaded.isdisjoint({"pygls", "mcp", "tiktoken", "tree_sitter", "watchdog", "rich", "jsonschema"})
