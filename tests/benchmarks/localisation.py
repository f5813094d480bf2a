"""How often search ranks first, and in the first five, the file that an issue's fix changed.

    python -m tests.benchmarks.localisation ISSUES.jsonl CLONES [--keep FOLDER] [--repo NAME]

CLONES holds a git clone of each repository, under its name without the owner. They are only read.
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from ctxls.code.graph.index.schema import index_name
from ctxls.code.service.search import search
from ctxls.workspace import Workspace
from tests.benchmarks.bench import report, scratch

HITS = 20


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True)


def index_of(workspace):
    return workspace.folder / f"{index_name()}.db"


def check_out(clone, commit, root):
    """A partial clone may lack some large files, which are left out and counted."""
    if not root.exists():
        git(clone, "clone", "--quiet", "--shared", "--no-checkout", ".", root).check_returncode()
    objects = git(root, "rev-list", "--objects", "--no-walk", "--missing=print", commit).stdout.split("\n")
    missing = {line[1:] for line in objects if line.startswith("?")}
    entries = (entry.split(maxsplit=3) for entry in git(root, "ls-tree", "-rz", commit).stdout.split("\0") if entry)
    absent = [path for _, _, blob, path in entries if blob in missing]
    git(root, "sparse-checkout", "set", "--no-cone", "/*", *(f"!/{path}" for path in absent)).check_returncode()
    git(root, "checkout", "--quiet", "--force", commit).check_returncode()
    if absent:
        report(f"Files that the clone lacks at {commit[:8]}", len(absent))


def hits_for(issue, clone, root, kept):
    """`kept` is where this issue's files and index are saved, so that the next run need only search."""
    is_kept = kept is not None and (kept / "index.db").exists()
    if not is_kept:
        check_out(clone, issue["base_commit"], root)
    with closing(Workspace(kept / "tree" if is_kept else root)) as workspace:
        if is_kept:
            shutil.copy(kept / "index.db", index_of(workspace))
        hits = search(workspace.code, issue["problem_statement"], HITS).hits
        if kept is not None and not is_kept:
            shutil.rmtree(kept, ignore_errors=True)
            shutil.copytree(root, kept / "tree", symlinks=True)
            with closing(sqlite3.connect(index_of(workspace))) as index:
                index.execute("VACUUM INTO ?", (str(kept / "index.db"),))
    if is_kept:
        shutil.rmtree(workspace.folder)
    return hits


def rank_of(wanted, found):
    return next((at for at, each in enumerate(dict.fromkeys(found), 1) if each in wanted), None)


def shares(ranks):
    first, five = (sum(rank is not None and rank <= most for rank in ranks) for most in (1, 5))
    return f"first {first} ({first / len(ranks):.1%}), first five {five} ({five / len(ranks):.1%}), of {len(ranks)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("issues", type=Path)
    parser.add_argument("clones", type=os.path.realpath)
    parser.add_argument(
        "--keep", type=os.path.realpath, help="for each issue's files and index; empty it when readers change"
    )
    parser.add_argument("--repo", action="append", help="score only this repository")
    arguments = parser.parse_args()
    issues = [json.loads(line) for line in arguments.issues.read_text(encoding="utf-8").splitlines()]
    dated, ranks = [], defaultdict(list)
    for number, issue in enumerate(issues, 1):
        name = issue["repo"].partition("/")[2]
        if arguments.repo and name not in arguments.repo:
            continue
        date = git(Path(arguments.clones, name), "log", "-1", "--format=%ct", issue["base_commit"], "--")
        if date.returncode:
            report(issue["instance_id"], "not scored, as its base commit is missing")
        else:
            dated.append((name, int(date.stdout), number, issue))
    with scratch() as folder:
        for name, _, number, issue in sorted(dated):  # by date, so that each update of the index is small
            kept = Path(arguments.keep, issue["instance_id"]) if arguments.keep else None
            hits = hits_for(issue, Path(arguments.clones, name), folder.resolve() / name, kept)
            rank = rank_of(issue["gold_files"], (hit.path for hit in hits))
            report(issue["instance_id"], rank or "not found")
            for group in ("All", "Odd lines" if number % 2 else "Even lines", name):
                ranks[group].append(rank)
            ranks["Functions"].append(rank_of(issue["gold_entities"], (f"{hit.path}:{hit.symbol}" for hit in hits)))
    for group in sorted(ranks):
        report(group, shares(ranks[group]))


if __name__ == "__main__":
    main()
