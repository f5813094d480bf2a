"""A scripted model behind a real HTTP endpoint on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content=None, calls=()):
    """An OpenAI response. `calls` are triples of id, name and arguments."""
    made = [
        {"id": at, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for at, name, arguments in calls
    ]
    message = {"role": "assistant", "content": content, "annotations": [], "refusal": None, "tool_calls": made or None}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted", "choices": [choice]}


@contextmanager
def endpoint(script):
    """Yields its URL and the requests so far. `script` gives the answer to a request, or an HTTP status."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            answer = script(requests[-1])
            body = json.dumps(answer).encode()
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()
