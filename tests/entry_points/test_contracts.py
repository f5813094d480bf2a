"""No entry point loads another's libraries."""

import json
import subprocess
import sys

from ctxls.tools.calling.registry import TOOLS
from tests.support.project import REPOSITORY


def test_the_extension_offers_the_servers_tools():
    manifest = json.loads((REPOSITORY / "client-vscode/package.json").read_text())
    offered = {
        each["name"]: (each["modelDescription"], each["inputSchema"])
        for each in manifest["contributes"]["languageModelTools"]
    }
    assert offered == {name: (tool.description, tool.schema) for name, tool in TOOLS.items() if tool.editor}


def test_slow_libraries_load_only_in_their_own_entry_points():
    script = (
        "import sys, ctxls.cli, ctxls.code.service.pack_cache;"
        "list(ctxls.cli.ctxls.commands.values()); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert loaded.isdisjoint({"pygls", "mcp", "tiktoken", "tree_sitter", "watchdog", "rich", "jsonschema"})
