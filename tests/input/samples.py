"""This is one short conversation, as each host that writes text records it. Its last request has 900 tokens."""

import json

ASKED, PRINTED, STAMP = "Never rename the café's Cart.", "total = 0\n", "2026-01-01T00:00:00Z"
_READ = {"file_path": "cart.py"}
_CALL = {"type": "tool_use", "id": "c", "name": "Read", "input": _READ}
_RESULT = {"type": "tool_result", "tool_use_id": "c", "content": PRINTED}


def _claude(uuid, parent, role, content, tokens=0):
    usage = {"id": uuid, "model": "claude-test", "usage": {"input_tokens": tokens, "cache_read_input_tokens": 100}}
    message = {"role": role, "content": content} | (usage if tokens else {})
    return {"parentUuid": parent, "uuid": uuid, "type": role, "timestamp": STAMP, "message": message}


def _codex(kind, /, **payload):
    return {"timestamp": STAMP, "type": kind, "payload": payload}


def _gemini(id, kind, content, **fields):
    return {"id": id, "timestamp": STAMP, "type": kind, "content": content} | fields


_MODEL = {"identifier": "maker/big", "metadata": {"name": "Big", "maxInputTokens": 100_000}}
_TURN = {
    "promptTokens": 900,
    "renderedUserMessage": [{"text": f"<userRequest>{ASKED}</userRequest>"}],
    "toolCallRounds": [
        {"id": "a", "toolCalls": [{"name": "read_file", "arguments": json.dumps(_READ), "id": "c"}]},
        {"id": "b", "response": "Done."},
    ],
    "toolCallResults": {"c": {"content": [{"value": PRINTED}]}},
    "summaries": [{"toolCallRoundId": "a", "text": "In short."}],
}
_USAGE = {"model": "m", "usage": {"prompt_tokens": 900, "prompt_tokens_details": {"cached_tokens": 100}}}
_TOKENS = {"input": 790, "cache": {"read": 100, "write": 10}}
_FEWER = _TOKENS | {"input": 690}
_RESPONSE = {"functionResponse": {"id": "c", "name": "read_file", "response": {"output": PRINTED}}}


def _opencode1(id, role, *parts, **info):
    return {"info": {"id": id, "role": role, "time": {"created": 1000}} | info, "parts": list(parts)}


def _opencode2(id, kind, **fields):
    return {"id": id, "type": kind, "time": {"created": 1000, "completed": 1000}} | fields


def _opencode_tool(**state):
    return {"type": "tool", "state": {"status": "completed", "input": _READ} | state}


RECORDS = {
    "claude": [
        _claude("a", None, "user", ASKED),
        _claude("b", "a", "assistant", [_CALL], 700),
        _claude("c", "b", "user", [_RESULT]),
        {
            "parentUuid": None,
            "uuid": "d",
            "type": "system",
            "subtype": "compact_boundary",
            "compactMetadata": {"preservedMessages": {"uuids": ["b", "c"], "anchorUuid": "d"}},
        },
        _claude("e", "d", "assistant", [{"type": "text", "text": "Done."}], 800),
    ],
    "codex": [
        _codex("session_meta", id="one", base_instructions={"text": "You are an agent."}),
        _codex("turn_context", model="m"),
        _codex("event_msg", type="task_started", model_context_window=9_500),
        _codex("response_item", type="message", role="user", content=[{"type": "input_text", "text": ASKED}]),
        _codex("response_item", type="function_call", name="read", call_id="c", arguments=json.dumps(_READ)),
        _codex("response_item", type="function_call_output", call_id="c", output=PRINTED),
        _codex("event_msg", type="thread_rolled_back", num_turns=1),
        _codex("compacted", message="In short."),
        _codex("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": "Done."}]),
        _codex("token_usage_record", response_id="r", usage={"input_tokens": 900, "cached_input_tokens": 100}),
    ],
    "gemini": [
        {"sessionId": "one", "projectHash": "0", "startTime": STAMP},
        _gemini("a", "user", [{"text": ASKED}]),
        _gemini("b", "gemini", "", tokens={"input": 800}, toolCalls=[{"id": "c", "name": "read_file", "args": _READ}]),
        _gemini("c", "user", [_RESPONSE]),
        _gemini("d", "gemini", "Done.", tokens={"input": 900, "cached": 100}, model="m"),
    ],
    "gemini-document": [
        {
            "sessionId": "one",
            "projectHash": "0",
            "startTime": STAMP,
            "messages": [
                _gemini("a", "user", ASKED),
                _gemini("i", "info", "An update is available."),
                _gemini(
                    "b",
                    "gemini",
                    "",
                    tokens={"input": 800},
                    toolCalls=[{"id": "c", "name": "read_file", "args": _READ, "result": [_RESPONSE]}],
                ),
                _gemini("d", "gemini", "Done.", tokens={"input": 900, "cached": 100}, model="m"),
            ],
        }
    ],
    "opencode1-export": [
        {
            "info": {"id": "ses_1"},
            "messages": [
                _opencode1("a", "user", {"type": "text", "text": ASKED}),
                _opencode1(
                    "b", "assistant", _opencode_tool(output=PRINTED) | {"tool": "read", "callID": "c"}, tokens=_FEWER
                ),
                _opencode1("d", "assistant", {"type": "text", "text": "Done."}, tokens=_TOKENS, modelID="m"),
            ],
        }
    ],
    "opencode2-export": [
        {
            "info": {"id": "ses_2"},
            "messages": [
                _opencode2("a", "user", text=ASKED),
                _opencode2(
                    "b",
                    "assistant",
                    content=[_opencode_tool(content=[{"text": PRINTED}]) | {"name": "read", "id": "c"}],
                    tokens=_FEWER,
                ),
                _opencode2("k", "compaction", status="completed", summary="In short.", metadata={"keepID": "a"}),
                _opencode2(
                    "d", "assistant", content=[{"type": "text", "text": "Done."}], tokens=_TOKENS, model={"id": "m"}
                ),
            ],
        }
    ],
    "miniswe-responses": [
        {
            "trajectory_format": "mini-swe-agent-1.1",
            "messages": [
                {"role": "user", "content": ASKED},
                {
                    "object": "response",
                    "usage": {"input_tokens": 800},
                    "output": [
                        {"type": "function_call", "name": "read", "call_id": "c", "arguments": json.dumps(_READ)}
                    ],
                },
                {"type": "function_call_output", "call_id": "c", "output": PRINTED},
                {
                    "object": "response",
                    "usage": {"input_tokens": 900, "input_tokens_details": {"cached_tokens": 100}},
                    "output": [{"type": "message", "role": "assistant", "content": [{"text": "Done."}]}],
                },
            ],
        }
    ],
    "vscode": [
        {"kind": 0, "v": {"version": 3, "requests": [], "inputState": {"selectedModel": _MODEL}}},
        {"kind": 2, "k": ["requests"], "v": [{"requestId": "r", "timestamp": 1000, "modelId": "maker/big"}]},
        {"kind": 1, "k": ["requests", 0, "promptTokens"], "v": 800},
        {"kind": 1, "k": ["requests", 0, "result"], "v": {"metadata": _TURN}},
    ],
    "vscode-export": [
        {
            "responderUsername": "GitHub Copilot",
            "requests": [
                {
                    "requestId": "r",
                    "message": {"text": ASKED},
                    "result": {"metadata": {key: _TURN[key] for key in _TURN if key != "renderedUserMessage"}},
                }
            ],
        }
    ],
    "miniswe": [
        {
            "trajectory_format": "mini-swe-agent-1",
            "messages": [
                {"role": "system", "content": "You are an agent."},
                {"role": "user", "content": ASKED},
                {"role": "assistant", "content": "Done.", "extra": {"timestamp": 1, "response": _USAGE}},
            ],
        }
    ],
}


def written(records):
    return "".join(json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in records)
