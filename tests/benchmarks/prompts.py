"""How many typed prompts a hook retells after a compaction at the end of each conversation, and what is suggested."""

import argparse
from contextlib import closing
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.claude import hooks
from ctxls.hosts.hooking.events import HookEvent
from ctxls.workspace import Workspace
from tests.benchmarks.bench import report, scratch

LONGEST = 400


def context_for(workspace, event):
    replies = []
    workspace.handle_hook("claude", event, replies.append)
    return replies[0].context


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds Claude Code transcripts, at any depth")
    files = sorted(parser.parse_args().folder.resolve().rglob("*.jsonl"))
    retold = []
    with scratch() as folder, closing(Workspace(folder)) as workspace:
        for name, file in ((str(number), file) for number, file in enumerate(files)):
            past = hooks.read({"hook_event_name": "Stop", "transcript_path": str(file)}).past_prompts()
            typed = [each.text.strip() for each in past if each.state != "undone" and not each.reply_to]
            for prompt in typed:
                context_for(workspace, HookEvent("prompt", name, prompt=prompt))
            recap = context_for(workspace, HookEvent("compacted", name, can_inject=True))
            retold += [f"] {each}" in recap for each in typed if "\n" not in each and len(each) <= LONGEST]
            for suggestion in workspace.tasks.read(AgentKey("claude", name)).suggested_constraints:
                report("Suggested", suggestion)
    report(f"One-line prompts of up to {LONGEST} characters, retold", f"{sum(retold)} of {len(retold)}")


if __name__ == "__main__":
    main()
