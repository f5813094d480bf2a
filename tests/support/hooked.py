"""A conversation that fires the real hook program with Claude Code's events, and writes its transcript."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime

from tests.support.project import CTXLS


class Hooked:
    def __init__(self, project, name="one", agent=None):
        self.project = project
        self.name = name
        self.agent = agent
        self.conversation = f"claude:{name}/{agent}" if agent else f"claude:{name}"
        self.transcript = project.root.parent / ".claude/projects/p" / f"{name}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self._records = 0

    def payload(self, event, **fields):
        who = {"agent_id": self.agent, "agent_type": "Explore"} if self.agent else {}
        where = {"cwd": str(self.project.root), "transcript_path": str(self.transcript)}
        return {"hook_event_name": event, "session_id": self.name} | where | who | fields

    def fire(self, event, **fields):
        """Run the hook, and return the host-specific part of its reply."""
        return self.answer(event, **fields).get("hookSpecificOutput", {})

    def answer(self, event, **fields):
        done = subprocess.run(
            [*CTXLS, "hook", "claude"],
            input=json.dumps(self.payload(event, **fields)),
            capture_output=True,
            text=True,
            env=os.environ | {"CLAUDE_PROJECT_DIR": str(self.project.root), "CLAUDECODE": "1"},
            timeout=60,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def told(self, event, **fields):
        return self.fire(event, **fields).get("additionalContext", "")

    def prompt(self, text="Go on."):
        told = self.told("UserPromptSubmit", prompt=text)
        self.write("user", text)
        return told

    def use(self, name, response=None, **arguments):
        return self.fire("PostToolUse", tool_name=name, tool_input=arguments, tool_response=response or {})

    def shell(self, command, output):
        """Report a shell command, and return the output that the model gets."""
        reply = self.use("Bash", {"stdout": output, "stderr": "", "interrupted": False}, command=command)
        return reply.get("updatedToolOutput", {"stdout": output})["stdout"]

    def compact(self):
        return self.told("SessionStart", source="compact")

    def task(self, *arguments):
        return self.project.json("task", *(arguments or ["show"]), "--conversation", self.conversation)

    # The transcript

    def record(self, **fields):
        self._records += 1
        place = {"uuid": f"u{self._records}", "parentUuid": f"u{self._records - 1}" if self._records > 1 else None}
        stamp = datetime.fromtimestamp(time.time(), UTC).isoformat()
        with self.transcript.open("a") as file:
            print(json.dumps({"sessionId": self.name, "timestamp": stamp} | place | fields), file=file)

    def write(self, role, content, **fields):
        self.record(type=role, message={"role": role, "content": content}, **fields)

    def reply(self, tokens, *blocks, cached=0):
        usage = {"input_tokens": tokens - cached, "cache_read_input_tokens": cached, "output_tokens": 5}
        content = list(blocks) or [{"type": "text", "text": "Done."}]
        message = {"id": f"m{self._records}", "role": "assistant", "model": "claude-sonnet-4-5", "usage": usage}
        self.record(type="assistant", message=message | {"content": content})

    def call(self, tokens, name, result, **arguments):
        number = f"t{self._records}"
        self.reply(tokens, {"type": "tool_use", "id": number, "name": name, "input": arguments})
        self.write("user", [{"type": "tool_result", "tool_use_id": number, "content": result}])

    def write_compaction(self, summary):
        self.record(type="system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
        self.write("user", summary, isCompactSummary=True)
