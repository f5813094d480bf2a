"""Starts ctxls as a host would, for `ctxls doctor`: through the launcher, with few variables, in a scratch folder."""

import json
import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from ctxls.hosts.setup_changes import SetupTarget

_SECONDS = 30
_RULE = "Never change the public API."


def run_trial(trial: Callable[[SetupTarget, dict[str, Any]], str | None], target: SetupTarget) -> str | None:
    """Call `trial` with the options for its process, and return what went wrong, or None."""
    try:
        with TemporaryDirectory(prefix="ctxls-doctor-", ignore_cleanup_errors=True) as folder:
            (root := Path(folder, "workspace")).mkdir()
            kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
            own = {"HOME": folder, "CTXLS_HOME": str(Path(folder, "state")), "PROJECT_ROOT": str(root)}
            return trial(target, {"cwd": root, "env": kept | own | {"CTXLS_OFFLINE": "1", "CTXLS_DEBUG": "1"}})
    except subprocess.TimeoutExpired:
        return f"it gave no answer in {_SECONDS} seconds"
    except OSError as error:
        return str(error)


def _last_line(errors: bytes, otherwise: str) -> str:
    return errors.decode(errors="replace").strip().rpartition("\n")[2][:300] or otherwise


def try_hook(target: SetupTarget, options: dict[str, Any]) -> str | None:
    """Check that a typed rule comes back after a compaction."""
    command = target.hook_command("claude")
    for event in (
        {"hook_event_name": "UserPromptSubmit", "prompt": _RULE},
        {"hook_event_name": "SessionStart", "source": "compact"},
    ):
        payload = json.dumps(event | {"session_id": "doctor"}).encode()
        done = subprocess.run(command, shell=True, input=payload, capture_output=True, timeout=_SECONDS, **options)
        if done.returncode:
            return _last_line(done.stderr, f"it exited with {done.returncode}")
    return None if _RULE.encode() in done.stdout else "a typed rule did not come back after a compaction"


def _lists_tools(server: "subprocess.Popen[bytes]") -> bool:
    assert server.stdin and server.stdout
    client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}}
    messages: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    with suppress(OSError, ValueError, LookupError, TypeError):
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            if "id" in message:
                result = json.loads(server.stdout.readline())["result"]
        return bool(result["tools"])
    return False


def try_mcp_server(target: SetupTarget, options: dict[str, Any]) -> str | None:
    """Check that the server completes its handshake and lists its tools."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with TemporaryFile() as errors:
        with subprocess.Popen([target.launcher, "mcp"], stderr=errors, **pipes, **options) as server:
            (alarm := threading.Timer(_SECONDS, server.kill)).start()
            try:
                works = _lists_tools(server)
            finally:
                alarm.cancel()
                server.kill()
        errors.seek(0)
        return None if works else _last_line(errors.read(), "it did not list its tools")
