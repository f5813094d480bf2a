"""This test sets ctxls up for Cursor and removes it again, without running Cursor."""

import json
import re


def test_set_up_keeps_the_users_hooks_and_is_undone(shop):
    theirs = '{\n  "version": 1,\n  "hooks": {\n    "postToolUse": [{"command": "./audit.sh"}]\n  }\n}\n'
    shop.write(".cursor/hooks.json", theirs)
    shop.out("setup", "cursor")
    hooks = json.loads(shop.read(".cursor/hooks.json"))["hooks"]
    assert [each["command"].split()[-1] for each in hooks["postToolUse"]] == ["./audit.sh", "cursor"]
    server = json.loads(shop.read(".cursor/mcp.json"))["mcpServers"]["ctxls"]
    assert (server["args"], server["env"]) == (["mcp"], {"PROJECT_ROOT": str(shop.root.resolve())})
    assert re.match(r"---\nalwaysApply: true\n---\n.*run -- COMMAND", shop.read(".cursor/rules/ctxls.mdc"), re.DOTALL)
    shop.out("setup", "cursor", "--remove")
    assert [each.name for each in (shop.root / ".cursor").rglob("*") if each.is_file()] == ["hooks.json"]
    assert shop.read(".cursor/hooks.json") == theirs
