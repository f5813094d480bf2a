"""Prints what jedi makes of the calls on a sample of lines. Run by `oracles`, where only jedi is importable."""

import ast
import itertools
import json
import random
import sys
from pathlib import Path

import jedi

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def call_sites(source):
    """The line, column and name of each callee. One that is an expression has no name."""
    lines = source.encode().split(b"\n")
    for node in ast.walk(ast.parse(source)):
        callees = [node.func] if isinstance(node, ast.Call) else []
        if isinstance(node, _DEFINITIONS):
            callees = [each for each in node.decorator_list if not isinstance(each, ast.Call)]
        for callee in callees:
            name = getattr(callee, "id", None) or getattr(callee, "attr", "")
            line = callee.end_lineno if name else callee.lineno
            yield line, len(lines[line - 1][: callee.end_col_offset].decode(errors="replace")), name


def places(names, root):
    def place(name):
        inside = name.module_path is not None and name.line and name.module_path.is_relative_to(root)
        path = name.module_path.relative_to(root).as_posix() if inside else ""
        return path, name.line or 0, name.name, name.type in ("function", "class")

    return sorted(set(map(place, names)))


def answer(script, line, column, root):
    try:
        declared = places(script.goto(line, column, follow_imports=True), root)
        indirect = not all(each[3] for each in declared)
        return declared, places(script.infer(line, column), root) if indirect else []
    except Exception:  # jedi fails in many ways; such a call is undecided
        return [], []


def main():
    request = json.load(sys.stdin)
    root, by_line = Path(request["root"]), {}
    for path in request["paths"]:
        try:
            for line, column, name in call_sites((root / path).read_text()):
                by_line.setdefault((path, line), []).append((column, name))
        except (SyntaxError, ValueError):
            continue
    chosen = random.Random(request["seed"]).sample(sorted(by_line), min(request["lines"], len(by_line)))
    project = jedi.Project(root, added_sys_path=[str(root / "src")])
    sites = []
    for path, lines in itertools.groupby(sorted(chosen), key=lambda each: each[0]):
        for _, line in lines:
            # A script for each line, because jedi gives up once a script has inferred too much.
            script = jedi.Script(path=root / path, project=project, environment=jedi.InterpreterEnvironment())
            for column, name in by_line[path, line]:
                sites.append([path, line, name, *(answer(script, line, column, root) if name else ([], []))])
    json.dump({"lines": len(by_line), "sites": sites}, sys.stdout)


if __name__ == "__main__":
    main()
