"""Messages past the limit, sent to real servers that have little memory and CPU time."""

import json

from hypothesis import given
from hypothesis import strategies as st

from ctxls.base.formats.oversized_json import MOST_BYTES as LIMIT
from ctxls.base.formats.oversized_json import members_at_ends
from tests.input.resource_limits import MOST_BYTES, capped_command, needs_linux
from tests.support.project import PATIENCE
from tests.support.wire import Wire, edit, serving

FUNCTION = "def {}():\n    return '{}'\n"
FILLING = b'x\\"}, \\"id\\": 9\\\\' * 4_000  # in a string, where it looks like members


def _send(process, message, size, *, framed):
    """It has `size` bytes, as each "…" in it is filled."""
    first, *rest = json.dumps(message, ensure_ascii=False).encode().split("…".encode())
    room, spare = divmod(size - len(first) - sum(map(len, rest)), len(rest))
    header, ending = (b"Content-Length: %d\r\n\r\n" % size, b"") if framed else (b"", b"\n")
    process.stdin.write(header + first + b"x" * spare)
    for part in rest:
        process.stdin.writelines([FILLING] * (room // len(FILLING)))
        process.stdin.write(b"x" * (room % len(FILLING)) + part)
    process.stdin.write(ending)
    process.stdin.flush()


@needs_linux
def test_lsp_refuses_a_message_past_the_limit_and_believes_no_buffer_that_missed_one(project):
    def send(size, **message):
        _send(process, {"jsonrpc": "2.0"} | message, size, framed=True)

    def typed():
        return [name for name in "ab" if "typed" in wire.text(f"{name}.py")]

    with serving(capped_command("ctxls", "lsp"), project.root) as process:
        wire = Wire(process)
        wire.ask("initialize", capabilities={}, rootUri=project.uri())
        for name in "ab":
            project.write(f"{name}.py", FUNCTION.format(name, "saved"))
            wire.open(project.uri(f"{name}.py"), FUNCTION.format(name, "typed"))
        send(MOST_BYTES + 1, method="ctxls/search", params={"query": "…"}, id=7)
        assert wire.refusal() == (7, -32600)
        assert "larger than 64 MB" in wire.heard[-1]["error"]["message"]
        send(LIMIT, id=8, method="ctxls/task", params={"text": "…"})
        assert wire.refusal() == (8, -32602)  # it was read
        assert typed() == ["a", "b"]

        document = {"uri": project.uri("a.py"), "version": 1}
        change = {"contentChanges": [edit(0, 0, 0, "…")], "textDocument": document}
        send(LIMIT + 1, method="textDocument/didChange", params=change)
        wire.change(document["uri"], edit(0, 0, 0, "# typed\n"))
        assert typed() == ["b"]
        hidden = {"languageId": "…", **document, "text": "…"}
        send(LIMIT + 1, method="textDocument/didOpen", params={"textDocument": hidden})
        assert typed() == []
        assert sum("error" in each for each in wire.heard) == 2


@needs_linux
def test_mcp_refuses_a_message_past_the_limit_and_carries_on(project):
    def ask(size, **message):
        _send(process, {"jsonrpc": "2.0"} | message, size, framed=False)
        return json.loads(process.stdout.readline())

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "…", "version": "1"}}
    call = {"method": "tools/call", "params": {"name": "update_task", "arguments": {"task": "…"}}}
    with serving(capped_command("ctxls", "mcp"), project.root) as process:
        assert "result" in ask(300, id=1, method="initialize", params=hello)
        refusal = {"code": -32600, "message": "The message is larger than 64 MB."}
        assert ask(MOST_BYTES + 1, **call, id="last") == {"jsonrpc": "2.0", "id": "last", "error": refusal}
        assert ask(LIMIT + 1, id=0, **call) == {"jsonrpc": "2.0", "id": 0, "error": refusal}
        assert "longer than 10,000,000 characters" in ask(LIMIT, id=2, **call)["result"]["content"][0]["text"]
        _send(process, {"jsonrpc": "2.0", "method": "notifications/x", "params": {"a": "…"}}, LIMIT + 1, framed=False)
        answer = ask(300, id=3, **call)
        assert (answer["id"], answer["result"]["isError"]) == (3, False)
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


_TRICKY = st.text('"\\{}[]:, id😀', max_size=8)


@given(st.integers() | _TRICKY, _TRICKY, st.permutations(["id", "other", "params"]), st.sampled_from([None, 1]))
def test_the_id_is_found_at_either_end_and_never_inside_another_value(request, text, order, indent):
    values = {"id": request, "other": [text, {"id": 9}], "params": {"id": 9, "text": f"{text} " * 21_000, text: text}}
    body = json.dumps({name: values[name] for name in order}, indent=indent, ensure_ascii=False).encode()
    assert members_at_ends(body[at : at + 7_000] for at in range(0, len(body), 7_000))[1, "id"] == request
