"""Tests the requests about packs, the task and the budget, through a real client."""

import asyncio
import subprocess

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ctxls.base.storage import Lock
from ctxls.code.graph.index.schema import index_name
from tests.support.project import CTXLS, PATIENCE

CART = "shop/cart.py"
IN_TOTAL = "amount = self.subtotal()"
EDIT = "        discount = 5\n"


@pytest.fixture
async def window(shop, open_window):
    return await (await open_window(shop)).ready()


async def test_declares_no_language_feature(window):
    declared = window.client.protocol._converter.unstructure(window.capabilities)
    providers = {name: value for name, value in declared.items() if name.endswith("Provider") and value}
    assert providers == {"executeCommandProvider": {"commands": []}}
    assert declared["textDocumentSync"]["change"] == types.TextDocumentSyncKind.Incremental


async def test_the_cursors_pack_holds_unsaved_code_a_caller_and_a_constraint(window):
    await window.ask("editTask", action="constrain", text="Keep cents.")
    window.open(CART)
    window.type_above(CART, IN_TOTAL, EDIT)
    window.put_cursor(CART, IN_TOTAL)
    pack = await window.ask("pack")
    assert pack["title"] == "Cart.total"
    for expected in (EDIT, "(unsaved)", "charge_customer", "- Keep cents."):
        assert expected in pack["text"]
    assert [part["name"] for part in pack["parts"]][:2] == ["Task", "Source"]


async def test_an_unsaved_call_makes_a_caller_until_its_buffer_closes(window):
    window.open("shop/checkout.py")
    window.type_above("shop/checkout.py", "def report", "def preview(cart: Cart):\n    return cart.subtotal()\n")
    assert "preview (unsaved)" in await window.text("Cart.subtotal")
    window.close("shop/checkout.py")
    assert "preview" not in await window.text("Cart.subtotal")


async def test_a_file_that_was_never_saved_is_served(window):
    window.open("shop/gifts/card.py", "from shop.tax import add_tax\n\ndef worth():\n    return add_tax(1, 'JP')\n")
    assert "shop/gifts/card.py:3-4 worth (unsaved)" in await window.text("add_tax")
    assert "return add_tax(1, 'JP')" in await window.text("worth")


async def test_a_clean_buffer_does_not_hide_a_change_on_disk(window, shop):
    window.open(CART)
    await window.text("Cart.total")
    shop.replace(CART, IN_TOTAL, "amount = 42")
    text = await window.text("Cart.total")
    assert "amount = 42" in text
    assert "unsaved" not in text


async def test_positions_are_utf_16_and_a_form_feed_ends_no_line(project, open_window):
    project.write("a.py", "\x0c# \u2028\r\ndef greet():\r\n    return '😀😀' + 'old'\r\n")
    window = await open_window(project)
    window.open("a.py", (project.root / "a.py").read_bytes().decode())
    start = len("    return '😀😀' + '".encode("utf-16-le")) // 2
    window.change("a.py", (2, start), (2, start + 3), "新")
    pack = await window.ask("pack", textDocument={"uri": project.uri("a.py")}, position={"line": 2, "character": 0})
    assert "a.py:2-3 greet (unsaved)" in pack["text"]
    assert "return '😀😀' + '新'\n" in pack["text"]


async def test_a_pack_is_cached_until_a_file_that_it_used_changes(window, shop):
    async def cached(**params):
        return (await window.ask("pack", scope="Cart.subtotal", **params))["cached"]

    assert [await cached(), await cached(), await cached(refresh=True)] == [False, True, False]
    shop.write("shop/unrelated.py", "def other():\n    pass\n")
    assert await cached()
    shop.write("shop/related.py", "from shop import Cart\nCart('JP').subtotal()\n")
    assert not await cached()


async def test_sending_raises_the_budget_and_the_panels_are_notified(window):
    window.client.protocol.notify("ctxls/didChangeModel", {"name": "m", "window": 100_000})
    window.open(CART)
    window.put_cursor(CART, IN_TOTAL, tabs=["shop/tax.py"])
    window.open("README.md")  # as editors do for files that the user never sees
    context = await window.pushed("Context", lambda value: value["pack"])
    assert [(each["path"], each["visible"]) for each in context["files"]] == [(CART, True), ("shop/tax.py", False)]
    pack = await window.ask("pack")
    await window.ask("recordSent", id=pack["id"], via="chat")
    budget = await window.pushed("Budget", lambda value: value["sent"])
    assert (budget["sent"], budget["staged"], budget["ceiling"]) == (pack["tokens"], pack["tokens"], 70_000)
    assert sum(budget["zones"].values()) == sum(budget["layers"].values()) == budget["total"]
    assert (await window.ask("resetBudget"))["sent"] == 0


async def test_edits_by_other_processes_are_pushed(window, shop):
    shop.out("task", "goal", "Add discounts")
    await window.pushed("Task", lambda task: task["task"] == "Add discounts")
    shop.out("context", "scoped", "add_tax")
    await window.pushed("Budget", lambda budget: [each["via"] for each in budget["items"]] == ["cli"])


async def test_task_edits_land_in_order_and_outlive_a_killed_server(window, shop, open_window):
    steps = [f"step {number}" for number in range(20)]
    await asyncio.gather(*(window.ask("editTask", action="step", text=step) for step in steps))
    window.open(CART)
    window.type_above(CART, IN_TOTAL, EDIT)
    assert EDIT in await window.text("Cart.total")
    window.process.kill()
    await window.process.wait()
    again = await open_window(shop)
    assert (await again.ask("task"))["pending"] == steps
    assert EDIT not in await again.text("Cart.total")


async def test_two_windows_share_a_folder_and_one_takes_over_the_watching(window, shop, open_window):
    second = await (await open_window(shop)).ready()
    window.put_cursor(CART, IN_TOTAL)
    second.put_cursor("shop/tax.py", "return round")
    assert [(await each.ask("pack"))["title"] for each in (window, second, window)] == [
        "Cart.total",
        "add_tax",
        "Cart.total",
    ]
    await window.stop()
    shop.write("shop/later.py", "from shop.tax import add_tax\ndef later():\n    add_tax(1, 2)\n")
    await second.pushed("Context", lambda context: "'later'" in str(context["pack"]))


async def test_each_folder_has_its_own_code_and_task(shop, new_project, open_window):
    site = new_project("the site 网")
    site.write("page.ts", "export function title() {\n  return 'Shop'\n}\n")
    window = await open_window(shop)
    added = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(site.uri(), "site")], [])
    window.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(added))
    await window.ask("editTask", folder=site.uri(), action="goal", text="Rename")
    pack = await window.ask("pack", textDocument={"uri": site.uri("page.ts")}, position={"line": 1, "character": 0})
    assert (pack["folder"], pack["title"]) == (site.uri(), "title")
    assert "Goal: Rename" in pack["text"]
    assert (await window.ask("task"))["task"] == ""


@pytest.mark.parametrize(
    ("name", "params", "code", "words"),
    [
        ("pack", {"scope": "Cart.totl"}, -32803, "Cart.total"),
        ("pack", {"mode": "huge"}, -32803, "brief, scoped, full"),
        ("pack", {"scope": "Cart", "maxTokens": 3}, -32803, "needs at least"),
        ("pack", {"maxTokens": "many"}, -32602, "maxTokens"),
        ("pack", {"textDocument": {"uri": "untitled:1"}}, -32803, "not a file"),
        ("editTask", {"action": "explode"}, -32803, "constrain"),
        ("recordSent", {"id": "0", "via": "chat"}, -32803, "No recent pack"),
    ],
)
async def test_a_mistake_gets_one_clear_error(window, name, params, code, words):
    with pytest.raises(JsonRpcException, match=words) as caught:
        await window.ask(name, **params)
    assert caught.value.code == code
    assert not window.client.messages


async def test_a_broken_settings_file_is_reported_until_it_is_mended(window, shop):
    shop.write(".ctxls.toml", "scoped_token = 5")
    status = await window.pushed("Status", lambda status: status["state"] == "failed")
    assert "Did you mean scoped_tokens?" in status["message"]
    shop.write(".ctxls.toml", "scoped_tokens = 500")
    await window.ready()
    assert (await window.ask("pack", scope="Cart"))["cap"] == 500


@pytest.fixture
def stalled(shop):
    """A first index that cannot go on, as another process holds its lock."""
    lock = Lock(shop.workspace.folder / f"{index_name()}.lock")
    assert lock.acquire()
    yield lock
    lock.release()


async def test_during_a_first_index_it_answers_from_what_is_ready_and_says_so(shop, stalled, open_window):
    shop.write(".ctxls.toml", "first_index_wait_seconds = 0.1")
    window = await open_window(shop)
    pack = await window.ask("pack", scope=f"{CART}:{shop.line(CART, IN_TOTAL)}")
    assert pack["partial"]
    assert IN_TOTAL in pack["text"]
    assert "indexing is under way" in pack["text"]
    assert "none found" not in pack["text"]
    with pytest.raises(JsonRpcException, match="still under way"):
        await window.text("Cart.total")
    await window.pushed("Status", lambda status: status["state"] == "indexing")
    stalled.release()
    await window.ready()
    assert not (await window.ask("pack", scope="Cart.total"))["partial"]
    [reports] = window.client.progress_reports.values()
    assert (reports[0].kind, reports[-1].kind) == ("begin", "end")


async def test_a_waiting_request_blocks_nothing_and_can_be_cancelled(shop, stalled, open_window):
    shop.write(".ctxls.toml", "first_index_wait_seconds = 3600")
    window = await open_window(shop)
    waiting = asyncio.wrap_future(window.client.protocol.send_request("ctxls/pack", {"scope": "Cart"}, msg_id="slow"))
    assert (await window.ask("editTask", action="goal", text="Go on"))["task"] == "Go on"
    window.client.cancel_request(types.CancelParams("slow"))
    with pytest.raises(JsonRpcException) as caught:
        await asyncio.wait_for(waiting, PATIENCE)
    assert caught.value.code == types.LSPErrorCodes.RequestCancelled
    await asyncio.wait_for(window.stop(), PATIENCE)
    assert window.process.returncode == 0


@pytest.mark.parametrize("command", ["lsp", "mcp"])
def test_a_server_exits_when_stdin_closes(shop, command):
    done = subprocess.run([*CTXLS, command], cwd=shop.root, input="", capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
