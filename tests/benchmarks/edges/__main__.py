"""Measures each repository, which must be a git checkout, on a fresh index."""

import argparse
from collections import Counter
from contextlib import closing
from pathlib import Path

from ctxls.workspace import Workspace
from tests.benchmarks.bench import report, scratch
from tests.benchmarks.edges.judge import Judge
from tests.benchmarks.edges.oracles import ask


def share(part, whole):
    return f"{part / whole:.1%} ({part} of {whole})" if whole else "none"


def summarise(answers, verdicts):
    lines = len({site[:2] for site in answers.sites})
    unknown = sum(not site.declared for site in answers.sites)
    report("  sample", f"{lines} of {answers.lines} lines with calls; {len(answers.sites)} calls")
    report(f"  calls that {answers.oracle} cannot place", share(unknown, len(answers.sites)))
    edges = Counter(each.outcome for each in verdicts if each.group == "edge")
    report("  resolved edges right", share(edges["right"], edges["right"] + edges["wrong"]))
    report("  resolved edges that the oracle cannot judge", share(edges["undecided"], edges.total()))
    for group, title in (("call", "true calls"), ("indirect call", "calls through a variable")):
        found = Counter(each.outcome for each in verdicts if each.group == group)
        report(f"  {title} resolved", share(found["resolved"], found.total()))
        report(f"  {title} listed", share(found["resolved"] + found["possible"], found.total()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--lines", type=int, default=3000, help="how many lines with calls to sample")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--details", action="store_true", help="print each call that is not resolved rightly")
    options = parser.parse_args()
    for root in (each.resolve() for each in options.repositories):
        with scratch(), closing(Workspace(root)) as workspace:
            answers = ask(root, options.lines, options.seed)
            verdicts = workspace.code.answer(lambda at, sites=answers.sites: list(Judge(at.graph).verdicts(sites)))
        print(root.name)
        summarise(answers, verdicts)
        for each in sorted(verdicts) if options.details else ():
            if each.outcome not in ("right", "resolved"):
                code = (root / each.path).read_text(errors="replace").split("\n")[each.line - 1].strip()
                print(f"{each.group} {each.outcome} {each.path}:{each.line} {each.detail} | {code[:100]}")


if __name__ == "__main__":
    main()
