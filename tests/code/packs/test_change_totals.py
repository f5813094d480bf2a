"""Whatever is done to the files, the totals of a change are git's."""

import random
import re

import pytest

NAMES = ["a.py", "b.go", "dir/c.ts", "dir/with space.py", "dir/日本語.md", 'q"uote.txt', "tab\there.py", "vendor/v.js"]
NAMES += [".env", "keys/server.pem", "logo.png", "-dash.py", "[x].py"]
LINES = ["", "}", "    return nil", "def f():", "\tpass", "x = 1", "x = 2", "# note", "é = 3", "a\rb"]


def random_content(rng):
    lines = [rng.choice([*LINES, f"v{rng.randrange(99)} = 0"]) for _ in range(rng.randrange(60))]
    return ("\n".join(lines) + "\n").encode()


def edit_randomly(rng, data):
    lines = data.split(b"\n")
    for _ in range(rng.randrange(1, 6)):
        at = rng.randrange(len(lines) + 1)
        lines[at : at + rng.randrange(4)] = random_content(rng).split(b"\n")[: rng.randrange(5)]
    return b"\n".join(lines)


REWRITES = [
    edit_randomly,
    edit_randomly,
    lambda _, data: data.replace(b"\n", b"\r\n"),
    lambda _, data: data.removesuffix(b"\n"),
    lambda _, data: b"\0" + data,
    lambda _, data: data.decode(errors="replace").encode("utf-16"),
    lambda _, data: b"",
    lambda _, data: data,
]


def change_something(project, rng):
    name, other = rng.sample(NAMES, 2)
    file = project.root / name
    action = rng.choice(["rewrite"] * 4 + ["delete", "move", "move", "mode", "link", "stage"])
    if file.is_symlink() or (file.exists() and action == "delete"):
        file.unlink()
    elif not file.exists():
        project.write(name, random_content(rng))
    elif action == "rewrite":
        file.write_bytes(rng.choice(REWRITES)(rng, file.read_bytes()))
    elif action == "move":
        (project.root / other).unlink(missing_ok=True)
        project.write(other, rng.choice(REWRITES)(rng, file.read_bytes()))
        file.unlink()
    elif action == "mode":
        file.chmod(file.stat().st_mode ^ 0o100)
    elif action == "link":
        file.unlink()
        file.symlink_to("nowhere")
    else:
        project.git("add", "-A")


def parse_totals(text, *patterns):
    line = text.partition("\n")[0].replace(",", "")
    return [int(found[1]) if (found := re.search(pattern, line)) else 0 for pattern in patterns]


@pytest.mark.parametrize("seed", range(4))
def test_totals_agree_with_git(project, seed):
    rng = random.Random(seed)
    for name in rng.sample(NAMES, 8):
        project.write(name, random_content(rng))
    project.commit()
    for _ in range(8):
        for _ in range(rng.randrange(1, 9)):
            change_something(project, rng)
        uncommitted = project.pack("@changes")
        project.git("add", "-A")
        project.git("commit", "-q", "--allow-empty", "-m", "Next")
        expected = parse_totals(project.git("diff", "--shortstat", "HEAD~1"), r"(\d+) file", r"(\d+) ins", r"(\d+) del")
        for text in (uncommitted, project.pack("HEAD~1..HEAD")):
            assert parse_totals(text, r"(\d+) file", r" \+(\d+)", r" -(\d+)") == expected, text
            assert not re.search(r"^  (\.env|keys/)", text, re.MULTILINE)
