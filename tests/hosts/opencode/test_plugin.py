"""These tests run `plugin.js` in Node, with a stand-in for OpenCode and a shell script for the hook."""

import json
import shutil
import subprocess

import pytest

from ctxls.hosts.opencode import setup

DRIVER = """
import { ctxls } from "./plugin.mjs"
const client = { session: { get: async () => ({ data: {} }) }, config: { providers: async () => ({}) } }
const hooks = await ctxls({ client, directory: "." })
const part = { sessionID: "main", state: { time: { compacted: 1 } } }
for (const each of [part, part]) hooks.event({ event: { type: "message.part.updated", properties: { part: each } } })
const result = { output: "whole" }
await hooks["tool.execute.after"]({ sessionID: "main", tool: "bash", args: {} }, result)
await hooks["tool.execute.after"]({ sessionID: "main", tool: "task" }, undefined)
await hooks.event({ event: { type: "session.compacted", properties: { sessionID: "main" } } })
await hooks.dispose()
console.log(result.output)
"""


def _run_plugin(folder, script, seconds=10):
    if not shutil.which("node"):
        pytest.skip("needs node")
    launcher = folder / 'a "launcher"'
    if script:
        launcher.write_text(f"#!/bin/sh\n{script}\n")
        launcher.chmod(0o700)
    (folder / "plugin.mjs").write_text(setup.plugin_text(launcher).replace("SECONDS = 10", f"SECONDS = {seconds}"))
    (folder / "driver.mjs").write_text(DRIVER)
    done = subprocess.run(["node", "driver.mjs"], cwd=folder, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_the_plugin_reports_a_loss_once_and_before_the_next_event(tmp_path):
    assert _run_plugin(tmp_path, """cat >>events; echo >>events; echo '{"output": "short"}'""") == "short"
    events = [json.loads(line)["event"] for line in (tmp_path / "events").read_text().splitlines()]
    assert events == ["pruned", "tool", "compacted"]


@pytest.mark.parametrize("script", ["", "echo broken >&2; exit 1", "echo '{'", "echo 7", "exec sleep 600"])
def test_the_plugin_changes_nothing_if_the_hook_is_gone_broken_or_late(tmp_path, script):
    assert _run_plugin(tmp_path, script, seconds=0.2) == "whole"
