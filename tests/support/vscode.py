"""This module imitates a chat in VS Code's agent mode, without the editor."""

import json
import re
import time
from datetime import UTC, datetime

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.vscode import hooks, transcript


class Chat:
    """This runs the real hook program, and writes the records that VS Code keeps."""

    def __init__(self, project, name="chat-1", folder=""):
        self.project, self.name, self.folder = project, name, project.root / folder
        self.data = project.root.parent / "Code"
        storage = self.data / "User/workspaceStorage/1"
        self.log = storage / f"GitHub.copilot-chat/transcripts/{name}.jsonl"
        self.saved = storage / f"chatSessions/{name}.jsonl"
        for file in (self.log, self.saved):
            file.parent.mkdir(parents=True, exist_ok=True)
        self.cursor = {}

    def payload(self, event, **fields):
        where = {"cwd": str(self.folder), "transcript_path": str(self.log)}
        return {"hook_event_name": event, "session_id": self.name} | where | fields

    def read(self, event, **fields):
        return hooks.read(self.payload(event, **fields))

    def fire(self, event, **fields):
        reply = json.loads(self.project.out("hook", "vscode", input=json.dumps(self.payload(event, **fields))) or "{}")
        assert reply.get("hookSpecificOutput", {}).keys() <= {"hookEventName", "additionalContext"}
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text="Go on."):
        self.record("user.message", content=text)
        return self.fire("UserPromptSubmit", prompt=text)

    def recap_prompts(self):
        """Return the prompts that the agent is told after a compaction."""
        self.fire("PreCompact")
        return re.findall(r"^\[turn[^]]*\] (.*)", self.call("retold"), re.MULTILINE)

    def call(self, id, name="read_file", event="PreToolUse", **arguments):
        return self.fire(event, tool_name=name, tool_input=arguments, tool_use_id=f"{id}__vscode-7")

    def log_outcome(self, id, success):
        self.record("tool.execution_complete", toolCallId=id, success=success)

    def record(self, kind, **data):
        record = {"type": kind, "data": data, "timestamp": datetime.now(UTC).isoformat()}
        with self.log.open("a") as file:
            print(json.dumps(record, separators=(",", ":")), file=file)

    def output(self, line, window="window1/exthost", is_own_window=True):
        """Write a line of Copilot Chat's output log, which is in local time."""
        folder = self.data / "logs/20270101T090000" / window / "GitHub.copilot-chat"
        folder.mkdir(parents=True, exist_ok=True)
        received = json.dumps({"session_id": self.name if is_own_window else "another"})
        (folder / "GitHub Copilot Chat Hooks.log").write_text(f"Input: {received}\n")
        with (folder / "GitHub Copilot Chat.log").open("a") as file:
            time.sleep(0.002)  # its times are in whole milliseconds, and this one must be after the last record's
            print(datetime.now().isoformat(" ", "milliseconds"), "[info]", line, file=file)

    def json(self, *command):
        return self.project.json(*command, "--root", str(self.folder), "--conversation", f"vscode:{self.name}")

    def save(self, kind, path, value, **fields):
        with self.saved.open("a") as file:
            record = {"kind": kind} | ({"k": path} if path else {}) | {"v": value} | fields
            print(json.dumps(record, separators=(",", ":")), file=file)

    def open(self, *turns):
        model = {"identifier": "maker/big", "metadata": {"name": "Big", "maxInputTokens": 100_000}}
        self.save(0, None, {"version": 3, "requests": turns, "inputState": {"selectedModel": model}})

    def new_entries(self):
        return list(transcript.read_entries(self.log, AgentKey("vscode", self.name), self.cursor))


def saved_turn(number, text="", **fields):
    known = {"requestId": f"r{number}", "timestamp": time.time() * 1000, "modelId": "maker/big"}
    return known | {"message": {"text": text, "parts": [{"kind": "text", "text": text}]}} | fields


def saved_result(size, prompt="Go on.", outputs=(), **fields):
    """Return a turn's result, with a round for each of `outputs` and then the answer."""
    calls = [{"name": "read_file", "arguments": '{"filePath": "a.py"}', "id": f"c{at}"} for at in range(len(outputs))]
    rounds = [{"id": each["id"], "response": "", "toolCalls": [each]} for each in calls]
    metadata = {
        "promptTokens": size,
        "renderedUserMessage": [{"text": f"<context>Today.</context><userRequest>\n{prompt}\n</userRequest>"}],
        "toolCallRounds": [*rounds, {"id": "last", "response": "Done.", "toolCalls": []}],
        "toolCallResults": {f"c{at}": {"content": [{"value": each}]} for at, each in enumerate(outputs)},
    }
    return {"metadata": metadata | fields}
