"""Answers an agent's hook: it reads one JSON event from stdin, and prints at most one JSON reply.

Whatever goes wrong, it exits with 0 and prints nothing, so the agent carries on. The failure is noted for `doctor`.
"""

import json
import os
import sys
import time
from contextlib import closing
from pathlib import Path

from ctxls.base.errors import CtxlsError, describe_for_log
from ctxls.base.git_root import find_root
from ctxls.base.pausing import is_paused
from ctxls.base.storage import Database
from ctxls.hosts import hosts_with, import_host_module
from ctxls.hosts.hooking.events import HookAdapter, HookReply
from ctxls.hosts.hooking.failure_log import clear_failure, record_failure
from ctxls.workspace import Workspace

_MOST_BYTES = 100_000_000
_BOM = b"\xef\xbb\xbf"  # on Windows, Cursor and the PowerShell between us may each add one
_LOCK_SECONDS = 1.5
_LATE_SECONDS = 8  # the host may have stopped listening: see `HOOK_SECONDS`


def serve(host: str) -> None:
    started = time.monotonic()
    root: Path | None = None
    kind, known = "read", host in hosts_with("hooks")
    try:
        data = sys.stdin.buffer.read(_MOST_BYTES + 1)
        if is_paused():
            return
        if not known:
            raise CtxlsError(f"{host[:50]!r} is not a host. The hosts are: {', '.join(hosts_with('hooks'))}.")
        if len(data) > _MOST_BYTES:
            raise CtxlsError(f"The event is larger than {_MOST_BYTES // 1_000_000} MB.")
        payload = json.loads(data.lstrip(_BOM))
        dialect: HookAdapter = import_host_module(host, "hooks")
        event = dialect.read(payload)
        clear_failure(None, host, kind)
        if event is None or not event.conversation:
            return
        kind = event.kind
        root = find_root(event.root, event.folder)

        def deliver(reply: HookReply) -> None:
            if time.monotonic() - started > _LATE_SECONDS:
                raise CtxlsError(f"It took more than {_LATE_SECONDS} seconds, and so changed nothing.")
            if (answer := dialect.write(payload, reply)) is not None:
                print(json.dumps(answer), flush=True)

        Database.lock_timeout = _LOCK_SECONDS
        with closing(Workspace(root)) as workspace:
            workspace.handle_hook(host, event, deliver)
        clear_failure(root, host, kind)
        clear_failure(None, host, kind)
    except Exception as error:
        record_failure(root, host if known else "unknown", kind, describe_for_log(error))
        if os.environ.get("CTXLS_DEBUG"):
            raise
