"""Driving a ChatMemory as an agent's loop does, and checking each request against its API's rules."""

import itertools
import json
import re

from ctxls import read_ref

REF = re.compile(r"ref:[0-9a-f]{12}")


def prose(words, tag="item"):
    return "\n".join(f"{tag} {line} holds one two three four five six" for line in range(words // 10))


def texts_in(value):
    if isinstance(value, dict):
        value = [json.loads(each) if name == "arguments" else each for name, each in value.items()]
    return (
        [text for each in value for text in texts_in(each)]
        if isinstance(value, list)
        else [value] * isinstance(value, str)
    )


def text_of(request):
    return "\n".join(texts_in(request))


def without_marks(value):
    if isinstance(value, dict):
        return {name: without_marks(each) for name, each in value.items() if name != "cache_control"}
    return list(map(without_marks, value)) if isinstance(value, list) else value


def check_valid(api, messages):
    waiting = []
    for message in messages:
        blocks = message["content"] if isinstance(message.get("content"), list) else []
        if api == "openai":
            assert message.keys() <= {"role", "content", "tool_calls", "tool_call_id"}
            results = [message["tool_call_id"]] if message["role"] == "tool" else []
            calls = [call["id"] for call in message.get("tool_calls", ())]
            assert set(results) <= set(waiting) and (results or not waiting)
        else:
            assert (
                message.keys() == {"role", "content"}
                and message["role"] in ("user", "assistant")
                and message["content"]
            )
            assert all(block["text"].strip() for block in blocks if block["type"] == "text")
            results = [block["tool_use_id"] for block in blocks[: len(waiting)] if block["type"] == "tool_result"]
            calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
            assert sorted(results) == sorted(waiting)
            assert all(block["type"] != "tool_result" for block in blocks[len(waiting) :])
        waiting = [each for each in waiting if each not in results] + calls
    assert not waiting
    assert json.dumps(messages).count('"cache_control"') <= (4 if api == "anthropic" else 0)


class Chat:
    def __init__(self, memory, api, root, slides):
        self.memory, self.api, self.root, self.slides = memory, api, root, slides
        self._ids = (f"call_{number}" for number in itertools.count())

    def build(self):
        request = self.memory.build()
        check_valid(self.api, request)
        return request

    @property
    def text(self):
        return text_of(self.build())

    def user(self, text):
        self.memory.append({"role": "user", "content": text})

    def reply(self, text):
        self.build()
        self.memory.append({"role": "assistant", "content": text})

    def call(self, *calls, say="", thinking=""):
        """Each call is a name, its arguments and its result; a result of None is ctxls's own answer."""
        self.build()
        calls = [(next(self._ids), *each) for each in calls]
        if self.api == "openai":
            made = [
                {"id": at, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
                for at, name, given, _ in calls
            ]
            self.memory.append({"role": "assistant", "content": say or None, "tool_calls": made})
        else:
            blocks = [{"type": "thinking", "thinking": thinking, "signature": "s"}] * bool(thinking)
            blocks += [{"type": "text", "text": say}]
            blocks += [{"type": "tool_use", "id": at, "name": name, "input": given} for at, name, given, _ in calls]
            self.memory.append({"role": "assistant", "content": blocks})
        for at, name, given, result in calls:
            result = self.memory.call_tool(name, given) if result is None else result
            block = {"type": "tool_result", "tool_use_id": at, "content": result}
            self.memory.append(
                {"role": "tool", "tool_call_id": at, "content": result}
                if self.api == "openai"
                else {"role": "user", "content": [block]}
            )
        return result

    def work(self, turns, words=300):
        for _ in range(turns):
            step = next(self._ids)
            self.call(("bash", {"command": f"./{step}"}, prose(words, step)))

    def until_slide(self, count=1, words=300):
        """Returns the request just after it."""
        wanted = len(self.slides) + count
        while len(self.slides) < wanted:
            self.work(1, words)
            request = self.build()
        return request

    def reachable(self):
        """The request, and all that its references lead to."""
        texts, seen = [self.text], set()
        for text in texts:
            for ref in set(REF.findall(text)) - seen:
                seen.add(ref)
                texts.append(read_ref(ref, root=str(self.root)).decode())
        return "\n".join(texts)
