"""This module drives the real Codex through its app server, as its own interfaces do, with a scripted model."""

import json
import os
import subprocess
from collections import defaultdict
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ctxls.activity.file_actions import strings_in
from tests.agents.drivers.processes import running
from tests.support.endpoint import endpoint

SCRIPTING, DIRECT = "gpt-6.3-astra", "gpt-5.5"  # a model that calls tools from a script, and one that does not
FULL = 245_000  # tokens: just enough for Codex to compact
SUMMARY = "The user and the assistant worked on a shop."

_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 120000  # a scripted model does not take the seconds that a real one does
analytics.enabled = false
features.plugins = false
features.shell_snapshot = false
features.default_mode_request_user_input = true
tools.update_plan.enabled = true

[model_providers.scripted]
name = "scripted"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""
_WAITS = {"yield_time_ms": 30_000}  # the longest wait. After it, the model learns only that a command is still running
_ids = count(1)


def say(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def _encoded(name, arguments):
    return json.dumps(arguments | _WAITS if name == "exec_command" else arguments)


def call(name, namespace=None, **arguments):
    item = {"type": "function_call", "name": name, "call_id": f"call_{next(_ids)}"}
    return item | {"arguments": _encoded(name, arguments)} | ({"namespace": namespace} if namespace else {})


def script(name, *, prints=True, **arguments):
    source = (
        f"// @exec: {json.dumps(_WAITS)}\n{'text' if prints else ''}(await tools.{name}({_encoded(name, arguments)}))"
    )
    return {"type": "custom_tool_call", "name": "exec", "call_id": f"call_{next(_ids)}", "input": source}


def with_input_tokens(tokens, item):
    """Return the answer, for which the provider will report that many input tokens."""
    return item | {"tokens": tokens}


def result(request):
    """Return the latest tool result in a request."""
    output = [each["output"] for each in request["input"] if each["type"].endswith("call_output")][-1]
    return output if isinstance(output, str) else "".join(each["text"] for each in output)


def notes(request):
    """Return what ctxls's hooks have added to a request."""
    texts = strings_in([each.get("content") for each in request["input"] if each.get("role") == "developer"])
    return [text for text in texts if text.startswith("[ctxls]")]


def configure():
    """Write the user's own settings, before any set-up."""
    folder = Path.home() / ".codex"
    folder.mkdir()
    (folder / "config.toml").write_text(_CONFIG)


class Codex:
    def __init__(self, folder):
        self.process = None
        self.requests = defaultdict(list)  # by thread, without those for a summary
        self.delegated = []  # the answers to any thread that Codex starts itself
        self.replies = []  # what the user will reply to the questions to come
        self._folder = folder
        self._answers = {}
        self._ended = []

    def respond(self, request):
        about = json.loads(request["client_metadata"]["x-codex-turn-metadata"])
        item = say(SUMMARY)
        if about["request_kind"] != "compaction":
            self.requests[about["thread_id"]].append(request)
            answers = self._answers.get(about["thread_id"], self.delegated)
            item = answers.pop(0) if answers else say("Done.")
            item = dict(item(request) if callable(item) else item)
        request.tokens = total = item.pop("tokens", len(json.dumps(request)) // 4)
        usage = {"input_tokens": total, "input_tokens_details": {"cached_tokens": total // 2}, "output_tokens": 20}
        response = {"id": f"resp_{next(_ids)}", "usage": usage | {"total_tokens": total + 20}}
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]

    def _next(self):
        message = json.loads(self.process.stdout.readline() or "null")
        assert message, "Codex has ended"
        if message.get("method") == "item/tool/requestUserInput":
            reply = {"id": message["id"], "result": {"answers": self.replies.pop(0)}}
            print(json.dumps(reply), file=self.process.stdin, flush=True)
            return self._next()
        assert not {"id", "method"} <= message.keys(), f"Codex asks for a permission: {message}"
        if message.get("method") == "turn/completed":
            assert message["params"]["turn"]["status"] == "completed", message
            self._ended.append(message["params"]["threadId"])
        return message

    def send(self, method, **params):
        number = next(_ids)
        print(json.dumps({"id": number, "method": method, "params": params}), file=self.process.stdin, flush=True)
        while (message := self._next()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, model, folder=""):
        options = {"cwd": str(self._folder / folder), "sandbox": "workspace-write", "approvalPolicy": "on-request"}
        # Scratch homes are in the temporary folder, and a real one is not writable.
        writable = {"sandbox_workspace_write.exclude_slash_tmp": True}
        return self.send("thread/start", model=model, config=writable, **options)["thread"]["id"]

    def turn(self, method, thread, *answers, **params):
        """Run a turn and return its requests. Each of `answers` is a reply, or a function of the request."""
        self._answers[thread], before = list(answers), len(self.requests[thread])
        self.send(method, threadId=thread, **params)
        while thread not in self._ended:
            self._next()
        self._ended.remove(thread)
        return self.requests[thread][before:]

    def ask(self, thread, prompt, *answers):
        return self.turn("turn/start", thread, *answers, input=[{"type": "text", "text": prompt}])

    def undo(self, thread):
        """Take back the last turn."""
        latest = self.send("thread/turns/list", threadId=thread, sortDirection="desc")["data"][0]
        self.send("thread/revert", threadId=thread, beforeTurnId=latest["id"])

    def record(self, key, value):
        """Write a value into the user's config, as Codex does when the user answers one of its questions."""
        edit = {"keyPath": key, "value": value, "mergeStrategy": "upsert"}
        self.send("config/batchWrite", edits=[edit], reloadUserConfig=True)

    def trust_project(self):
        self.record("projects", {str(self._folder): {"trust_level": "trusted"}})

    def trust_hooks(self):
        (listed,) = self.send("hooks/list", cwds=[str(self._folder)])["data"]
        self.record("hooks.state", {each["key"]: {"trusted_hash": each["currentHash"]} for each in listed["hooks"]})


@contextmanager
def codex(programs, folder):
    host, spool = Codex(folder), folder.parent / "temporary"
    spool.mkdir(exist_ok=True)
    with endpoint(host.respond) as (url, _):
        command = [programs / "codex", "app-server", "-c", f'model_providers.scripted.base_url="{url}/v1"']
        environment = os.environ | {"SCRIPTED_KEY": "dummy", "TMPDIR": str(spool)}
        # Its wrapper passes on only a signal that it can catch.
        with running(command, folder, environment, subprocess.Popen.terminate) as host.process:
            host.send("initialize", clientInfo={"name": "tests", "version": "1"})
            yield host
