"""What jedi and the TypeScript compiler say of a repository's calls. They know nothing of ctxls."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.bench import install

_CACHE = Path(os.environ.get("CTXLS_TEST_CACHE") or Path.home() / ".cache/ctxls-tests") / "oracles"
_PYTHON = (".py", ".pyi")
_ECMASCRIPT = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


class Place(NamedTuple):
    path: str  # empty outside the repository
    line: int
    name: str
    callable: bool  # a function, a method or a class


class Site(NamedTuple):
    path: str
    line: int
    name: str
    declared: list[Place]  # where the callee's name is declared; empty if the oracle cannot tell
    held: list[Place]  # if that is a variable, what it holds


class Answers(NamedTuple):
    oracle: str
    lines: int  # that have a call, in the whole repository
    sites: list[Site]  # every call on the sampled lines


def _jedi(folder):
    if not folder.exists():
        install(sys.executable, "-m", "pip", "install", "-q", "--target", folder, "jedi==0.20.2")
    # With the stubs that it ships, jedi places Django's methods there and not in the repository.
    shutil.rmtree(folder / "jedi/third_party/django-stubs", ignore_errors=True)
    return [sys.executable, "-S", "-P"], {"PYTHONPATH": str(folder)}


def _typescript(folder):
    if not folder.exists():
        install("npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, "typescript@5.9.3")
    return ["node", "--max-old-space-size=3000"], {"NODE_PATH": str(folder / "node_modules")}


def ask(root, lines, seed):
    """Asks the oracle of the language that has most tracked files. Answers are kept until those change."""
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=root, check=True, capture_output=True, text=True)
    files = [path for path in tracked.stdout.split("\0") if (root / path).is_file() and ".min." not in path]
    oracle, prepare, script, paths = max(
        ("jedi-0.20.2", _jedi, "ask_jedi.py", [path for path in files if path.endswith(_PYTHON)]),
        ("typescript-5.9.3", _typescript, "ask_typescript.cjs", [path for path in files if path.endswith(_ECMASCRIPT)]),
        key=lambda each: len(each[3]),
    )
    program = Path(__file__).with_name(script)
    request = json.dumps({"root": str(root), "paths": paths, "lines": lines, "seed": seed})
    digest = hashlib.sha256(request.encode() + program.read_bytes())
    for path in paths:
        digest.update((root / path).read_bytes())
    kept = _CACHE / f"{oracle}-{digest.hexdigest()[:16]}.json"
    if not kept.exists():
        command, environment = prepare(_CACHE / oracle)
        output = subprocess.check_output([*command, program], input=request.encode(), env=os.environ | environment)
        kept.write_bytes(output)
    found = json.loads(kept.read_text())
    sites = [Site(*each[:3], *([Place(*place) for place in group] for group in each[3:])) for each in found["sites"]]
    return Answers(oracle, found["lines"], sites)
