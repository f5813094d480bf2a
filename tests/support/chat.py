"""Drives a ChatMemory as an agent's loop does, and checks each request against its API's rules."""

import base64
import itertools
import json
import re
import struct
import urllib.error
import urllib.request
import zlib
from contextlib import contextmanager

from ctxls import ChatMemory, read_ref
from tests.support.endpoint import strict_endpoint
from tests.support.provider import Provider, Refused, check_messages
from tests.support.provider import without_marks as without_marks

REF = re.compile(r"ref:[0-9a-f]{12}")
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def prose(words, tag="item"):
    return "\n".join(f"{tag} {line} holds one two three four five six" for line in range(words // 10))


def texts_in(value):
    if isinstance(value, dict):
        value = [json.loads(each) if name == "arguments" else each for name, each in value.items()]
    if isinstance(value, list):
        return [text for each in value for text in texts_in(each)]
    return [value] if isinstance(value, str) else []


def text_of(request):
    return "\n".join(texts_in(request))


def picture(api, characters=1_000, width=1_000, height=800):
    """Return an image block that holds a PNG's header, padded to that many characters of base64."""
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    header = b"\x89PNG\r\n\x1a\n" + struct.pack(">I", 13) + chunk + struct.pack(">I", zlib.crc32(chunk))
    data = base64.b64encode(header).decode().ljust(characters, "A")
    if api == "openai":
        return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def check_valid(api, messages):
    check_messages(api, messages)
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

    def answer(self, message):
        """Build the next request, and append this as the model's reply."""
        self.build()
        self.memory.append(message)

    def reply(self, text):
        self.answer({"role": "assistant", "content": text})

    def call(self, *calls, say="", thinking="", full_tokens=0, server=()):
        """Each call is a name, its arguments and its result; a result of None is ctxls's own answer.

        `full_tokens` is the real length of the thinking, and `server` are blocks of Anthropic's own tools.
        """
        calls = [(next(self._ids), *each) for each in calls]
        signed = {"signature": "s"} | ({"full_tokens": full_tokens} if full_tokens else {})
        if self.api == "openai":
            made = [
                {"id": at, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
                for at, name, given, _ in calls
            ]
            message = {"role": "assistant", "content": say or None, "tool_calls": made}
            if thinking:
                detail = {"type": "reasoning.text", "text": thinking, "format": "anthropic-claude-v1"}
                message["reasoning_details"] = [detail | signed]
        else:
            blocks = [{"type": "thinking", "thinking": thinking} | signed] if thinking else []
            blocks += [{"type": "text", "text": say}, *server]
            blocks += [{"type": "tool_use", "id": at, "name": name, "input": given} for at, name, given, _ in calls]
            message = {"role": "assistant", "content": blocks}
        self.answer(message)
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

    def slide(self):
        """Force a slide now, however little it frees."""
        self.memory._after_slide(self.memory._window.prepare(slide_for="test"))

    def until_slide(self, count=1, words=300):
        """Work until there have been `count` more slides, and return the request after the last."""
        wanted = len(self.slides) + count
        while len(self.slides) < wanted:
            self.work(1, words)
            request = self.build()
        return request

    def reachable(self):
        """Return the request, and all that its references lead to."""
        texts, seen = [self.text], set()
        for text in texts:
            for ref in set(REF.findall(text)) - seen:
                seen.add(ref)
                texts.append(read_ref(ref, root=str(self.root)).decode())
        return "\n".join(texts)


class SentChat(Chat):
    """Every reply comes over HTTP from an endpoint that checks the request, signs the thinking and reports usage."""

    def __init__(self, memory, api, root, slides, provider):
        super().__init__(memory, api, root, slides)
        self.provider, self.tools, self.own_tools = provider, [], True
        self.url = self.requests = self.next_reply = None

    def request(self):
        return self.memory.request(self.tools, own_tools=self.own_tools)

    def build(self):
        request = self.request()
        self.provider.check(request)
        return request["messages"]

    def post(self, request, reply):
        self.next_reply = reply
        try:
            with _DIRECT.open(self.url, json.dumps(request).encode()) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            with error:
                raise Refused(json.load(error)["error"]["message"]) from None

    def answer(self, message):
        self.memory.append(self.post(self.request(), message))

    def save_and_load(self):
        self.memory.save(file := self.root / "saved.json")
        self.memory.close()
        self.memory = ChatMemory.load(file, root=self.root, on_slide=self.slides.append)


@contextmanager
def sent_chat(api, root, window, **options):
    slides, provider = [], Provider(api, window)
    chat = SentChat(
        ChatMemory(window, format=api, root=root, on_slide=slides.append, **options), api, root, slides, provider
    )
    with strict_endpoint(provider, lambda request: chat.next_reply) as (chat.url, chat.requests):
        try:
            yield chat
        finally:
            chat.memory.close()
