"""This module serves a scripted model that speaks the Anthropic Messages API, streamed or not."""

import json
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from ctxls.activity.file_actions import strings_in
from tests.support.endpoint import endpoint

_ids = count(1)


class Answer(NamedTuple):
    """`tokens` is the input to report in place of the request's `size`, for example to force a compaction."""

    blocks: list
    tokens: int | None = None


def say(text, tokens=None):
    return Answer([{"type": "text", "text": text}], tokens)


def call(name, arguments, tokens=None):
    return Answer([{"type": "tool_use", "id": f"toolu_{next(_ids):06}", "name": name, "input": arguments}], tokens)


def size(request):
    return len(json.dumps([request.get(part) for part in ("system", "tools", "messages")])) // 4


def blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def results(request):
    """Return the text of each tool result in a request, oldest first."""
    found = (block for message in request["messages"] for block in blocks(message) if block["type"] == "tool_result")
    return ["\n".join(each.get("text", "") for each in blocks({"content": "", **block})) for block in found]


def text_since_reply(request):
    """Return all the text that follows the model's last message."""
    messages = request["messages"]
    last = max((at for at, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
    return "\n".join(strings_in([message["content"] for message in messages[last + 1 :]]))


def _events(message):
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        elif block["type"] == "thinking":
            empty, delta = {"signature": ""}, {"type": "signature_delta", "signature": block["signature"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": message["usage"]["output_tokens"]}}
    yield {"type": "message_stop"}


@contextmanager
def messages_model(script):
    """Serve the model, and yield its URL (without `/v1`) and the requests so far.

    `script` gives the `Answer` to a request, or an HTTP status. Each request that it answers gets `tokens`: the input
    that was reported for it, which is spread over the three fields of the usage.
    """

    def respond(request):
        if "count_tokens" in request.path:
            return {"input_tokens": size(request)}
        if "/messages" not in request.path:
            return 404
        answer = script(request)
        if isinstance(answer, int):
            return answer
        request.tokens = total = answer.tokens or size(request)
        cached = {"cache_read_input_tokens": total // 2, "cache_creation_input_tokens": total // 4}
        message = {
            "id": f"msg_{next(_ids):06}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": answer.blocks,
            "stop_reason": "tool_use" if any(each["type"] == "tool_use" for each in answer.blocks) else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": total - sum(cached.values()), **cached, "output_tokens": 20},
        }
        return list(_events(message)) if request.get("stream") else message

    with endpoint(respond) as served:
        yield served
