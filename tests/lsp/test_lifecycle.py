"""Tests the server against the LSP specification, with messages that a client library would not send."""

import asyncio
import subprocess
import sys
from unittest.mock import AsyncMock, Mock

import pytest

from ctxls.base.agent_key import DRAFT
from ctxls.base.storage import Lock
from ctxls.code.graph.index.schema import index_name
from ctxls.lsp.panel_updates import PanelUpdater
from ctxls.protocol.setup_records import StatusResult
from tests.support.project import CTXLS, PATIENCE
from tests.support.wire import Wire, edit, serving

FUNCTION = "def greet():\n    return '{}'\n"


@pytest.fixture
def wire(shop):
    with serving([*CTXLS, "lsp"], shop.root) as process:
        yield Wire(process)


def test_a_request_that_is_out_of_turn_or_unreadable_is_answered(wire, shop):
    start = {"capabilities": {}, "rootUri": shop.uri()}
    assert wire.ask("ctxls/task")["error"]["code"] == -32002
    assert wire.ask("initialize", rootUri=shop.uri())["error"]["code"] == -32602
    assert "result" in wire.ask("initialize", **start)
    assert wire.ask("initialize", **start)["error"]["code"] == -32600
    wire.write(b"{")
    assert wire.refusal() == (None, -32700)
    assert wire.ask("$/unknown")["error"]["code"] == -32601
    assert wire.ask("ctxls/task")["result"]["constraints"] == []
    assert wire.ask("shutdown")["result"] is None
    assert wire.ask("ctxls/task")["error"]["code"] == -32600
    wire.send(method="exit")
    assert wire.process.wait(PATIENCE) == 0


def test_a_refused_progress_token_is_not_used_and_exit_without_shutdown_is_a_failure(wire, shop):
    lock = Lock(shop.workspace.folder / f"{index_name()}.lock")
    assert lock.acquire()
    wire.ask("initialize", capabilities={"window": {"workDoneProgress": True}}, rootUri=shop.uri())
    wire.send(method="initialized", params={})
    asked = wire.until(lambda message: message.get("method") == "window/workDoneProgress/create")
    wire.send(id=asked["id"], error={"code": -32603, "message": "No."})
    lock.release()
    wire.until(lambda message: message.get("params", {}).get("state") == "ready")
    wire.ask("ctxls/task")
    assert [each for each in wire.heard if each.get("method") == "$/progress"] == []
    wire.send(method="exit")
    assert wire.process.wait(PATIENCE) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="there it relies on stdin alone")
@pytest.mark.parametrize("steps", range(4))
async def test_pushing_stops_though_it_has_just_been_woken(steps):
    """Otherwise an `exit` that follows a request at once waits for ever."""
    answers = [(StatusResult("ready", 0, 0, None, False, []), DRAFT, 0), {}, {}, {}, {}]
    folder = Mock(reading=AsyncMock(side_effect=answers), in_order=AsyncMock(return_value={}))
    others = asyncio.all_tasks()
    updater = PanelUpdater(Mock(), folder)
    [pushing] = asyncio.all_tasks() - others
    for _ in range(3):  # after which it is waiting
        await asyncio.sleep(0)
    updater.wake()
    for _ in range(steps):
        await asyncio.sleep(0)
    updater.stop()
    for _ in range(5):
        await asyncio.sleep(0)
    stopped = pushing.cancelled()
    updater.stop()
    assert stopped


def test_it_ends_with_the_editors_process_though_stdin_stays_open(wire, shop):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as editor:
        wire.ask("initialize", capabilities={}, rootUri=shop.uri(), processId=editor.pid)
        assert "result" in wire.ask("ctxls/task")
    assert wire.process.wait(PATIENCE) == 1


def test_whatever_is_framed_as_a_request_is_answered(wire, shop):
    wire.ask("initialize", capabilities={}, rootUri=shop.uri())
    request = b'{"jsonrpc": "2.0", "id": 1, "method": "ctxls/task", "params": %s}'
    for body, expected in (
        (b"", (None, -32700)),
        (b"[]", (None, -32600)),
        (b'{"id": 1, "method": "ctxls/task"}', (1, -32600)),
        (b'{"jsonrpc": "2.0", "id": 1, "method": 5}', (1, -32600)),
        (b'{"jsonrpc": "2.0", "id": [], "method": "ctxls/task"}', (None, -32600)),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "$/cancelRequest", "params": {"id": 5}}', (1, -32601)),
        (request % (b"[" * 100_000 + b"]" * 100_000), (1, -32700)),
        (request % (b"9" * 5_000), (1, -32700)),
    ):
        wire.write(body)
        assert wire.refusal() == expected, body[:80]
    typed = b"Content-Type: application/vscode-jsonrpc; charset=%s\r\ncontent-length:%%d"
    wire.write(request % b"{}", typed % b"latin-1")
    assert wire.refusal() == (1, -32600)
    wire.write(request % b'{"unknown": {"jsonrpc": "2.0"}}', typed % b"utf8")
    assert "result" in wire.until(lambda message: message.get("id") == 1)


def test_an_unknown_value_of_an_enumeration_is_ignored(wire, shop):
    capabilities = {
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "workspace": {"symbol": {"symbolKind": {"valueSet": [1, 99]}}, "workspaceEdit": {"failureHandling": "new"}},
    }
    answer = wire.ask("initialize", capabilities=capabilities, trace="compact", rootUri=shop.uri())
    assert answer["result"]["capabilities"]["positionEncoding"] == "utf-8"
    wire.open(shop.uri("a.py"), FUNCTION.format("😀old").replace("\n", "\r"))
    wire.change(shop.uri("a.py"), edit(1, 16, 19, "new"), edit(1, 20, 2**31 - 1, "  # end"))
    assert "return '😀new'  # end\n" in wire.text("greet")


def test_a_range_may_end_at_the_largest_position(wire, shop):
    wire.ask("initialize", capabilities={}, rootUri=shop.uri())
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 2**31 - 1, "character": 2**31 - 1}}
    answer = wire.ask("ctxls/pack", textDocument={"uri": shop.uri("shop/tax.py")}, range=whole)
    assert "def add_tax" in answer["result"]["text"]


def test_a_file_is_the_same_however_its_uri_is_spelled(wire, shop):
    wire.ask("initialize", capabilities={}, rootUri=shop.uri().replace("file://", "file://localhost") + "/")
    for start in ("FILE://", "file:", "file://localhost"):
        wire.open(shop.uri("a.py").replace("file://", start).replace("a.py", "%61.py"), FUNCTION.format(start))
        assert f"return '{start}'" in wire.text("greet")
    for uri in ("file://[", "file:a.py", "untitled:a.py"):
        assert wire.ask("ctxls/lenses", textDocument={"uri": uri})["error"]["code"] == -32803


def test_after_a_change_that_is_malformed_the_buffer_is_not_believed_until_it_is_sent_whole(wire, shop):
    shop.write("a.py", FUNCTION.format("saved"))
    wire.ask("initialize", capabilities={}, rootUri=shop.uri())
    wire.open(shop.uri("a.py"), FUNCTION.format("typed"))
    wire.change(shop.uri("a.py"), edit(-1, 0, 0, "\n"))
    wire.change(shop.uri("a.py"), edit(1, 12, 12, "more "))
    assert "typed" not in wire.text("greet")
    wire.change(shop.uri("a.py"), {"text": FUNCTION.format("whole")}, edit(1, 12, 12, "the "))
    assert "return 'the whole'" in wire.text("greet")


def test_a_whole_number_may_be_written_with_a_point(wire, shop):
    wire.ask("initialize", capabilities={}, rootUri=shop.uri())
    assert wire.ask("ctxls/timeline", limit=5.0)["result"]["events"] == []
    assert wire.ask("ctxls/timeline", limit=5.5)["error"]["code"] == -32602


def test_edits_of_a_note_land_in_the_order_in_which_they_were_sent(wire, shop):
    wire.ask("initialize", capabilities={}, rootUri=shop.uri())
    [note] = wire.ask("ctxls/editNote", action="add", text="Tax is rounded once.")["result"]["notes"]
    for at in range(20):
        wire.send(id=at, method="ctxls/editNote", params={"action": ("unpin", "pin")[at % 2], "id": note["id"]})
    answers = [wire.until(lambda message: "result" in message) for _ in range(20)]
    pinned = {each["id"]: each["result"]["notes"][0]["pinned"] for each in answers}
    assert pinned == {at: bool(at % 2) for at in range(20)}


def test_a_cancelled_request_is_answered(wire, shop):
    shop.write(".ctxls.toml", "first_index_wait_seconds = 3600")
    lock = Lock(shop.workspace.folder / f"{index_name()}.lock")
    assert lock.acquire()
    wire.ask("initialize", capabilities={}, rootUri=shop.uri())
    wire.send(id=1, method="ctxls/pack", params={"scope": "add_tax"})
    wire.send(method="$/cancelRequest", params={"id": 1})
    assert wire.refusal() == (1, -32800)
    lock.release()
