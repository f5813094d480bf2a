"""The real Claude Code on a scripted model, for the editor tests:  python -m tests.editor.claude_beside PROGRAMS

Each line of stdin is a turn, `{"prompt": TEXT, "sizes": [TOKENS, ...]}`. The model reports those sizes for the turn's
requests, and runs a command after all but the last. Each line of stdout lists the text of a turn's requests.
"""

import json
import sys
from pathlib import Path

from tests.agents.drivers.claude import claude, trust
from tests.agents.drivers.messages_api import call, say


def main():
    interfaces = [line.split(":")[0].strip() for line in Path("/proc/net/dev").read_text().splitlines()[2:]]
    assert not [name for name in interfaces if name.startswith(("eth", "en", "wl"))], "it needs a loopback-only network"
    trust(Path.cwd())
    with claude(Path(sys.argv[1]), Path.cwd()) as host:
        for turn in map(json.loads, sys.stdin):
            *working, last = turn["sizes"]
            answers = [call("Bash", {"command": "true"}, size) for size in working]
            requests = host.ask(turn["prompt"], *answers, say("Done.", last))
            print(json.dumps([request.text for request in requests]), flush=True)


if __name__ == "__main__":
    main()
