"""How many of the rules in real user turns are pinned, and how many other sentences.

    python -m tests.benchmarks.rules LABELLED.jsonl [--mistakes]

Each line is one whole user message and its labelled sentences: {"text": ..., "rules": [...], "others": [...]}.
A sentence counts as pinned when what `rules_in` gives covers more than half of it.

The labelling guideline. A rule is a sentence in the user's own words that limits how the agent may work or what the
result may be, and that later work could break: a prohibition, a restriction, something to keep, a standing obligation,
a condition to ensure, a choice of tool or convention, an order of work. Not rules: requests that are done once (a
described feature or change too, unless it forbids, restricts or says must or always), questions, reports, opinions,
chat, and text that was pasted or that a host wrote.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from ctxls.tasks.rules import rules_in


def judged(turn):
    """(sentence, whether it is a rule, whether it was pinned), for each labelled sentence."""
    text, covered = turn["text"], set()
    for rule in rules_in(text):
        for found in re.finditer(re.escape(rule), text):
            covered.update(range(*found.span()))
    for sentence in turn["rules"] + turn["others"]:
        start = text.index(sentence)
        overlap = len(covered.intersection(range(start, start + len(sentence))))
        yield sentence, sentence in turn["rules"], 2 * overlap > len(sentence)


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "0/0"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--mistakes", action="store_true", help="list the sentences judged wrongly")
    arguments = parser.parse_args()
    counts = Counter()
    with arguments.labelled.open(encoding="utf-8") as lines:
        for line in lines:
            for sentence, is_rule, is_pinned in judged(json.loads(line)):
                counts["Chinese" if re.search("[一-鿿]", sentence) else "English", is_rule, is_pinned] += 1
                if arguments.mistakes and is_rule != is_pinned:
                    print("missed:" if is_rule else "pinned:", sentence)
    for language in ("English", "Chinese"):
        found, missed, wrong, left = (counts[language, rule, pin] for rule in (True, False) for pin in (True, False))
        print(f"{language}: rules pinned {share(found, found + missed)}, other sentences {share(wrong, wrong + left)}")


if __name__ == "__main__":
    main()
