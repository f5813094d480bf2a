"""A scripted model behind a real HTTP endpoint on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ctxls.activity.file_actions import strings_in
from tests.support.provider import Refused


def completion(content=None, calls=()):
    """Return an OpenAI response. `calls` are triples of id, name and arguments."""
    made = [
        {"id": at, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for at, name, arguments in calls
    ]
    message = {"role": "assistant", "content": content, "annotations": [], "refusal": None, "tool_calls": made or None}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted", "choices": [choice]}


class Request(dict):
    """Its JSON body, with its `path` and `headers`."""

    @property
    def text(self):
        """Return every string in the request."""
        return "\n".join(strings_in(self))


def _streamed(events):
    named = (f"event: {each['type']}\n" if "type" in each else "" for each in events)
    return "".join(f"{name}data: {json.dumps(each)}\n\n" for name, each in zip(named, events, strict=True))


@contextmanager
def endpoint(script):
    """Start a server, and yield its URL and the list of the requests so far.

    `script` gives the answer to a request: an object, a list of server-sent events, or an HTTP status. If it raises
    `Refused`, the answer is an error that gives the reason.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            request.path, request.headers = self.path, self.headers
            requests.append(request)
            try:
                answer = script(request)
                status = answer if isinstance(answer, int) else 200
            except Refused as refusal:
                answer = {"type": "error", "error": {"type": "invalid_request_error", "message": str(refusal)}}
                status = 400
            streams = isinstance(answer, list)
            body = (_streamed(answer) if streams else json.dumps(answer)).encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def strict_endpoint(provider, script):
    """Start an endpoint that refuses what the real one would. `script` gives the reply; `provider` adds the rest."""

    def answer(request):
        provider.check(request)
        return provider.respond(request, script(request))

    return endpoint(answer)
