"""This module drives the real Claude Code, with a scratch home and a scripted model."""

import json
import os
import re
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from tests.agents.drivers.messages_api import messages_model, say, text_since_reply
from tests.agents.drivers.processes import running
from tests.support.project import eventually

_SWITCHED_OFF = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")

SUMMARY = "The user and the assistant worked on a shop."
FULL = 90_000  # tokens: a request that large is followed by a compaction


def trust(folder):
    """Record that the user trusts the folder, as Claude Code does when it first asks."""
    file = Path.home() / ".claude.json"
    state = json.loads(file.read_text()) if file.exists() else {}
    state.setdefault("projects", {}).setdefault(str(folder), {})["hasTrustDialogAccepted"] = True
    file.write_text(json.dumps(state))


def asks_for_summary(request):
    return "<summary> block" in text_since_reply(request)


class Conversation:
    """This is one process of Claude Code, which takes prompts one after another."""

    def __init__(self):
        self.id = ""
        self.process = None
        self.denied = []  # the calls of the last turn that were not permitted
        self.summaries = []  # the requests for a summary
        self.decisions = []  # what the user will decide in the dialogs to come
        self._prompts = []  # the ids of the prompts so far
        self._answers = []
        self._requests = []

    def answer(self, request):
        if asks_for_summary(request):
            self.summaries.append(request)
            return say(f"<summary>{SUMMARY}</summary>")
        self._requests.append(request)
        answer = self._answers.pop(0) if self._answers else say("Done.")
        return answer(request) if callable(answer) else answer

    def ask(self, prompt, *answers):
        """Run a turn and return its requests. Each of `answers` is a reply, or a function of the request."""
        self._answers, self._requests = list(answers), []
        self._type(prompt)
        return self.wait()

    def interject(self, prompt):
        """Type a prompt in mid-turn, and return once Claude Code has queued it."""
        typed_at = datetime.now(UTC).isoformat(timespec="milliseconds").removesuffix("+00:00")
        self._type(prompt)

        def is_queued():  # The record of a queued prompt has its time, but not its text.
            text = "".join(each.read_text(errors="replace") for each in Path.home().glob(".claude/projects/*/*.jsonl"))
            return any(at >= typed_at for at in re.findall(r'"operation":"enqueue","timestamp":"([^"]+)"', text))

        eventually(is_queued)

    def rewind(self):
        """Take back the last turn."""
        request = {"subtype": "rewind_conversation", "target_message_uuid": self._prompts.pop()}

        def rewound():
            self._send({"type": "control_request", "request_id": str(uuid4()), "request": request})
            events = map(json.loads, self.process.stdout)
            answer = next(each for each in events if each["type"] == "control_response")
            return answer["response"]["response"]["rewound"]

        eventually(rewound)  # it refuses for a moment after a turn's result

    def _type(self, prompt):
        self._prompts.append(str(uuid4()))
        self._send({"type": "user", "uuid": self._prompts[-1], "message": {"role": "user", "content": prompt}})

    def _send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def wait(self):
        """Wait for the end of a turn, and return the requests since the last `ask`."""
        for event in map(json.loads, self.process.stdout):
            if event["type"] == "control_request":
                response = {"subtype": "success", "request_id": event["request_id"], "response": self.decisions.pop(0)}
                self._send({"type": "control_response", "response": response})
            elif event["type"] == "result":
                assert not event["is_error"], event
                self.denied = [each["tool_input"] for each in event["permission_denials"]]
                self.id = event["session_id"]
                return self._requests
        raise AssertionError("Claude Code ended before its turn did")


@contextmanager
def claude(programs, folder, *options, allowed="Bash,mcp__ctxls", **variables):
    conversation = Conversation()
    (temporary := Path.home() / "tmp").mkdir(exist_ok=True)
    with messages_model(conversation.answer) as (url, _):
        environment = os.environ | dict.fromkeys(_SWITCHED_OFF, "1") | {"TMPDIR": str(temporary)} | variables
        environment |= {"MCP_CONNECTION_NONBLOCKING": "0", "MCP_CONNECT_TIMEOUT_MS": "60000"}  # tools from the start
        environment |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "SHELL": "/bin/bash"}
        command = [programs / "claude", "-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"]
        command += ["--permission-mode=default", "--autocompact=100k", f"--allowedTools={allowed}", *options]
        with running(command, folder, environment) as conversation.process:
            yield conversation
            conversation.process.communicate()  # only then is its transcript sure to be whole
