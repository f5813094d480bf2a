"""Keeps the code that is being worked on, which outlives the turns that showed it.

It is kept as short excerpts, once each, and follows the agent's edits. An excerpt is worth more the more lately it was
seen, the more narrowly it was asked for, the nearer it is to an edit, and the more the agent has typed its
lines and names.
"""

import re
from dataclasses import dataclass, field

from ctxls.activity.file_actions import FileAction
from ctxls.activity.shown_lines import Lines, shown_lines
from ctxls.memory.briefing.code_excerpts import Excerpt, format_excerpts, significant_lines, split_into_excerpts
from ctxls.memory.briefing.name_usage import HALF_LIFE, Interest, UsageScores, identifiers_in

_NARROW = 60  # lines: a read of no more than this was aimed at them
_NEAR = 6  # lines around an edit
_EDIT_WEIGHT = 1.5
_MOST_EXCERPTS = 400
_MOST_LINES_READ = 3000
_CHARACTERS_PER_TOKEN = 3.4
_NUMBER = re.compile(r"^ *\d+(?:→|\t|:)")


@dataclass
class WorkingCode:
    files: dict[str, list[Excerpt]] = field(default_factory=dict)
    outdated: set[str] = field(default_factory=set)  # the files that changed in a way that could not be followed
    typed: UsageScores = field(default_factory=UsageScores)  # of the lines that the agent has written

    def _key_of(self, path: str) -> str:
        """Return the key of the file, which may be named by an absolute path and by a relative one."""
        if path in self.files or "/" not in path:
            return path
        keys = (each for each in self.files if "/" in each)
        return next((each for each in keys if each.endswith(f"/{path}") or path.endswith(f"/{each}")), path)

    def observe(self, action: FileAction, text: str, failed: bool, turn: int) -> None:
        for written in (*action.writes.values(), action.script, *(part for edit in action.edits for part in edit[1:])):
            self.typed.add(significant_lines(written.split("\n")), turn)
        if action.script:
            self.files[f"(script run in turn {turn})"] = split_into_excerpts(_lines_of(action.script), turn, 0.5)
        if failed and not action.command:
            return
        followed = {*action.writes, *(edit[0] for edit in action.edits)}
        self.outdated |= {self._key_of(each) for each in action.changes if each not in followed} & self.files.keys()
        for path, content in action.writes.items():
            self.files.pop(path := self._key_of(path), None)
            self.outdated.discard(path)
            self.add_lines(path, _lines_of(content), turn)
        for path, old, new in action.edits:
            self._edit(self._key_of(path), old, new, turn)
        if not action.edits and not (failed and action.reads):
            for path, lines in list(shown_lines(action, text).items())[:50]:
                self.add_lines(path, lines, turn, 1 if action.reads else 0.5)

    def add_lines(self, path: str, lines: Lines, turn: int, weight: float = 1) -> None:
        """Replace what was known of these lines."""
        path = self._key_of(path)
        older = self.files.pop(path, [])
        differs = any(lines.get(number, line) != line for each in older for number, line in _numbered([each]).items())
        if path in self.outdated and weight == 1 and len(lines) >= sum(len(each.lines) for each in older):
            self.outdated.discard(path)
            older = []
        elif differs:
            self.outdated.add(path)
        shown, kept = set(significant_lines(list(lines.values()) if older else [])), list[Excerpt]()
        for each in older:
            numbered = dict(enumerate(each.lines, each.start))
            if (differs or not each.start) and not shown.isdisjoint(significant_lines(each.lines)):
                continue  # its lines have moved, and are among the new ones
            if each.start and not lines.keys().isdisjoint(numbered):
                rest = {at: line for at, line in numbered.items() if at not in lines}
                kept += split_into_excerpts(rest, each.turn, each.weight)
            else:
                kept.append(each)
        focus = weight * min(1, (_NARROW / max(1, len(lines))) ** 0.5)
        self.files[path] = kept + split_into_excerpts(dict(list(lines.items())[:_MOST_LINES_READ]), turn, focus)

    def _edit(self, path: str, old: str, new: str, turn: int) -> None:
        """Apply the edit to the excerpts. If they do not show where it was made, keep its new text without numbers."""
        excerpts = self.files.pop(path, [])
        known = _numbered(excerpts)
        breaks, first = old.count("\n"), old.partition("\n")[0]
        for start in (number for number, line in known.items() if (line.endswith(first) if breaks else first in line)):
            end = start + breaks
            if old in (before := "\n".join(known.get(number, "\0") for number in range(start, end + 1))):
                self.files[path] = _replace_lines(excerpts, start, end, before.replace(old, new, 1).split("\n"), turn)
                return
        gone = set(significant_lines(old.split("\n")))
        excerpts = [each for each in excerpts if gone.isdisjoint(significant_lines(each.lines))]
        if excerpts and new.count("\n") != breaks:
            self.outdated.add(path)
        added = new.split("\n")
        excerpts += (Excerpt(0, added[at : at + 30], turn, _EDIT_WEIGHT) for at in range(0, len(added), 30))
        self.files[path] = excerpts

    def _worth(self, excerpt: Excerpt, file_turn: int, turn: int, interest: Interest) -> float:
        if excerpt.names is None:
            excerpt.names = identifiers_in("\n".join(excerpt.lines))
        lines = significant_lines(excerpt.lines)
        fresh = 0.5 ** ((turn - excerpt.turn) / HALF_LIFE) + 0.5 * 0.5 ** ((turn - file_turn) / HALF_LIFE)
        typed = sum(self.typed.score(line, turn) for line in lines) / max(1, len(lines))
        named = min(2, sum(map(interest, excerpt.names)))
        density = sum(map(len, lines)) / (20 + sum(len(line) + 1 for line in excerpt.lines))
        return float(density * (excerpt.weight * fresh * (1 + named) + typed))

    def rank(self, turn: int, interest: Interest) -> list[tuple[str, Excerpt]]:
        """Return the best excerpts with their paths, the best first, and forget the rest."""
        scored = []
        for path, excerpts in self.files.items():
            latest = max((each.turn for each in excerpts), default=0)
            scored += [(self._worth(each, latest, turn, interest), path, each) for each in excerpts]
        best = [(path, each) for worth, path, each in sorted(scored, key=lambda row: -row[0])[:_MOST_EXCERPTS] if worth]
        self.files = {}
        for path, each in best:
            self.files.setdefault(path, []).append(each)
        self.outdated &= self.files.keys()
        self.typed.prune(turn)
        return best

    def write(self, ranked: list[tuple[str, Excerpt]], elsewhere: str, tokens: int) -> str:
        """Write out the excerpts that fit, less what the request has `elsewhere`."""
        characters, chosen = tokens * _CHARACTERS_PER_TOKEN, dict[str, list[Excerpt]]()
        seen = {_NUMBER.sub("", line).strip() for line in elsewhere.split("\n")}
        for path, each in ranked:
            lines = significant_lines(each.lines)
            size = sum(len(line) + 1 for line in each.lines) + len(path) // 2 + 10
            if size <= characters and sum(len(line) for line in lines if line not in seen) > sum(map(len, lines)) / 2:
                characters -= size
                seen.update(lines)
                chosen.setdefault(path, []).append(each)
        return "\n".join(format_excerpts(path, excerpts, path in self.outdated) for path, excerpts in chosen.items())


def _lines_of(text: str) -> Lines:
    return dict(enumerate(text.split("\n"), 1))


def _numbered(excerpts: list[Excerpt]) -> Lines:
    return {number: line for each in excerpts if each.start for number, line in enumerate(each.lines, each.start)}


def _replace_lines(excerpts: list[Excerpt], start: int, end: int, new: list[str], turn: int) -> list[Excerpt]:
    """Return the excerpts with `new` in place of lines `start` to `end`. Those near it count as just seen."""
    shift, far, near = len(new) - (end - start + 1), list[Excerpt](), list[Excerpt]()
    for each in excerpts:
        (near if 0 < each.start <= end + _NEAR and each.end >= start - _NEAR else far).append(each)
    for each in far:
        if each.start > end:
            each.start += shift
    lines = {n if n < start else n + shift: line for n, line in _numbered(near).items() if not start <= n <= end}
    return far + split_into_excerpts(lines | dict(enumerate(new, start)), turn, _EDIT_WEIGHT)
