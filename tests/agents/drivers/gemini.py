"""This module drives the real Gemini CLI, with a scratch home and a scripted model."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.agents.drivers.processes import HANG_SECONDS
from tests.agents.drivers.terminal import terminal
from tests.support.endpoint import endpoint

FULL = 524_288  # tokens: just enough for Gemini CLI to compact
SUMMARY = "<state_snapshot>The user and the assistant worked on a shop.</state_snapshot>"

_MODEL = "--model=gemini-2.5-pro"
_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


def call(name, tokens=None, **arguments):
    """Return a tool call, for which the provider will report `tokens` of input."""
    return {"functionCall": {"name": name, "args": arguments}}, tokens


def say(text, tokens=None):
    return {"text": text}, tokens


def text_since_reply(request):
    """Return the text that follows the model's last message."""
    parts = request["contents"][-1]["parts"]
    return "\n".join(each.get("text") or "".join(each["functionResponse"]["response"].values()) for each in parts)


def configure():
    """Write the user's own settings, before any set-up."""
    (Path.home() / ".gemini").mkdir()
    (Path.home() / ".gemini/settings.json").write_text(json.dumps(_SETTINGS))


def trust(folder):
    """Record that the user trusts the folder, as Gemini CLI does when it first asks."""
    (Path.home() / ".gemini/trustedFolders.json").write_text(json.dumps({str(folder): "TRUST_FOLDER"}))


@contextmanager
def _model(waiting):
    """Serve a scripted model. Yield the environment that points at it, and its requests without those for a summary."""
    made = []

    def respond(request):
        if "countTokens" in request.path:
            return {"totalTokens": len(json.dumps(request)) // 4}
        streams, answer = "stream" in request.path, say(SUMMARY)
        if streams:
            made.append(request)
            answer = waiting.pop(0) if waiting else say("Done.")
        part, tokens = answer(request) if callable(answer) else answer
        request.tokens = tokens or len(json.dumps(request)) // 4
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        response = {"candidates": [candidate], "usageMetadata": {"promptTokenCount": request.tokens}}
        return [response] if streams else response

    with endpoint(respond) as (url, _):
        variables = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "true"}
        yield os.environ | variables, made


def ask(programs, folder, prompt, *answers, resume=False):
    """Run one turn and return its requests. `answers` may be functions of the request."""
    with _model(list(answers)) as (environment, made):
        command = [programs / "gemini", _MODEL, "--approval-mode=yolo", f"--prompt={prompt}"]
        done = subprocess.run(
            [*command, "--resume=latest"] if resume else command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
        )
    assert done.returncode == 0, done.stderr
    return made


class Chat:
    """This drives Gemini CLI's terminal interface, which alone has dialogs and `/rewind`."""

    def __init__(self, screen, answers, requests):
        self._screen, self._answers, self.requests = screen, answers, requests
        self._turns = 0

    def ask(self, prompt, *answers, reply=None):
        """Run one turn. `reply` is what the user types when the turn asks a question."""
        self._turns += 1
        self._answers += [*answers, say(end := f"End of turn {self._turns}.")]
        self._screen.enter(prompt)
        if reply:
            self._screen.wait_for("Enter to submit")
            self._screen.enter(reply)
        self._screen.wait_for(end)
        self._screen.wait_until_still()

    def rewind(self):
        self._screen.enter("/rewind")
        self._screen.wait_for("Stay at current position")
        self._screen.press("\x1b[A")
        self._screen.press("\r")
        self._screen.wait_for("Rewind conversation")
        self._screen.press("\r")
        self._screen.press("\x15")  # it has put the prompt back for editing


@contextmanager
def chat(programs, folder):
    answers = []
    with (
        _model(answers) as (environment, requests),
        terminal([programs / "gemini", _MODEL], folder, environment) as screen,
    ):
        screen.wait_for("Type your message")
        screen.wait_until_still()
        yield Chat(screen, answers, requests)
