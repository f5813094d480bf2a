"""Speaks LSP byte by byte, to send what a client library would not."""

import json
import subprocess
import threading
from contextlib import contextmanager

from tests.support.project import PATIENCE


@contextmanager
def serving(command, folder):
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        limit = threading.Timer(3 * PATIENCE, process.kill)  # or an answer that never comes would hang the test
        limit.start()
        try:
            yield process
        finally:
            limit.cancel()
            process.kill()


class Wire:
    def __init__(self, process):
        self.process = process
        self.heard = []

    def write(self, body, headers=b"Content-Length: %d"):
        self.process.stdin.write(headers % len(body) + b"\r\n\r\n" + body)
        self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0"} | message).encode())

    def until(self, condition):
        while True:
            length = int(self.process.stdout.readline().split()[1])
            while self.process.stdout.readline().strip():
                pass
            self.heard.append(json.loads(self.process.stdout.read(length)))
            if condition(self.heard[-1]):
                return self.heard[-1]

    def ask(self, method, **params):
        self.send(id=method, method=method, params=params or None)
        return self.until(lambda message: message.get("id") == method)

    def refusal(self):
        """Return the id and the code of the next error."""
        answer = self.until(lambda message: "error" in message)
        return answer["id"], answer["error"]["code"]

    def open(self, uri, text):
        document = {"uri": uri, "languageId": "python", "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})

    def change(self, uri, *changes):
        params = {"textDocument": {"uri": uri, "version": 1}, "contentChanges": changes}
        self.send(method="textDocument/didChange", params=params)

    def text(self, scope):
        return self.ask("ctxls/pack", scope=scope)["result"]["text"]


def edit(line, start, end, text):
    return {
        "range": {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}},
        "text": text,
    }
