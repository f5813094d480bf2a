"""This module drives the real OpenCode, with a scratch home and a scripted model."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from urllib.request import Request, urlopen

from tests.agents.drivers.messages_api import messages_model, say
from tests.agents.drivers.processes import HANG_SECONDS, running

_SWITCHED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")

MODEL = {"providerID": "anthropic", "modelID": "scripted"}
SUMMARY = "The user and the assistant worked on a shop."
WINDOW = 100_000


class Script:
    """This scripted model gives each session's answers in order. An answer may be a function of the request."""

    def __init__(self):
        self.answers, self.requests = {}, {}

    def __call__(self, request):
        if not request.get("tools"):
            return say(SUMMARY)
        session = request.headers.get("x-parent-session-id") or request.headers["x-session-affinity"]
        self.requests.setdefault(session, []).append(request)
        waiting = self.answers.get(session)
        answer = waiting.pop(0) if waiting else say("Done.")
        return answer(request) if callable(answer) else answer


class Conversation:
    def __init__(self, host, session):
        self._host = host
        self.id = session or host.post("/session", title="A test")["id"]
        self.name = f"opencode:{self.id}"
        self.prompts = []  # the ids of the prompts so far

    def _turn(self, answers, path, **body):
        """Run a turn and return its requests, its sub-agents' included."""
        script = self._host.script
        script.answers[self.id], script.requests[self.id] = list(answers), []
        info = self._host.post(f"/session/{self.id}/{path}", **body)["info"]
        assert not info.get("error"), info
        self.prompts.append(info["parentID"])
        return script.requests[self.id]

    def ask(self, prompt, *answers, **more):
        return self._turn(answers, "message", parts=[{"type": "text", "text": prompt}], **more)

    def command(self, name, arguments):
        return self._turn((), "command", command=name, arguments=arguments)

    def undo(self):
        self._host.post(f"/session/{self.id}/revert", messageID=self.prompts.pop())

    def redo(self):
        self._host.post(f"/session/{self.id}/unrevert")

    def fork(self, **point):
        return Conversation(self._host, self._host.post(f"/session/{self.id}/fork", **point)["id"])

    def compact(self):
        self._host.post(f"/session/{self.id}/summarize", **MODEL)


class OpenCode:
    def __init__(self, programs, url, script, config):
        self.script = script
        self._program = programs / "opencode"
        self._url = ""
        model = {"name": "Scripted", "limit": {"context": WINDOW, "output": 32_000}}
        provider = {"options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}, "models": {"scripted": model}}
        config = {"model": "anthropic/scripted", "provider": {"anthropic": provider}, "snapshot": False} | config
        self._environment = os.environ | {f"OPENCODE_DISABLE_{name}": "1" for name in _SWITCHED_OFF}
        self._environment |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "SHELL": "/bin/bash"}
        self._environment["npm_config_offline"] = "true"  # it tries to install its plugin kit, which ctxls does not use

    def post(self, path, **body):
        headers = {"Content-Type": "application/json"}
        with urlopen(Request(self._url + path, json.dumps(body).encode(), headers), timeout=HANG_SECONDS) as response:
            return json.load(response)

    def reply(self, dialog, **body):
        """Wait for a `question` or a `permission`, and give the user's reply."""

        def waiting():
            with urlopen(f"{self._url}/{dialog}", timeout=HANG_SECONDS) as response:
                return json.load(response)

        while not (asked := waiting()):
            time.sleep(0.1)
        self.post(f"/{dialog}/{asked[0]['id']}/reply", **body)

    def conversation(self, session=None):
        return Conversation(self, session)

    def run(self, folder, *arguments):
        """Run `opencode run` in a process of its own, and return its session and that session's requests."""
        options = {"cwd": folder, "env": self._environment | {"PWD": str(folder)}, "stdin": subprocess.DEVNULL}
        command = [self._program, "run", "--format", "json", *arguments]
        printed = subprocess.check_output(command, timeout=HANG_SECONDS, **options)
        session = json.loads(printed.splitlines()[0])["sessionID"]
        return session, self.script.requests[session]

    @contextmanager
    def serving(self, folder):
        """Serve one process for many conversations, as behind its terminal interface."""
        command = [self._program, "serve", "--hostname", "127.0.0.1", "--port", "0"]
        with running(command, folder, self._environment) as process:
            self._url = next(filter(None, (re.search(r"http://127\S+", line) for line in process.stdout)))[0]
            yield self


@contextmanager
def opencode(programs, **config):
    script = Script()
    with messages_model(script) as (url, _):
        yield OpenCode(programs, url, script, config)
