"""The code being worked on, which outlives the turns that showed it.

It is kept as short excerpts, once each, and follows the agent's edits. An excerpt is worth more the more lately it was
seen, the more narrowly it was asked for, the nearer it is to an edit, and the more the agent has typed its
lines and names.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ctxls.activity.file_actions import FileAction
from ctxls.activity.shown_lines import Lines, shown_lines
from ctxls.memory.excerpts import Excerpt, cut, telling, written_out
from ctxls.memory.names import Heat, identifiers

_HALF_LIFE = 30  # turns
_NARROW = 60  # lines: a read of no more than this was aimed at them
_NEAR = 6  # lines around an edit
_MOST_EXCERPTS = 400
_MOST_LINES_READ = 3000
_CHARACTERS_PER_TOKEN = 3.4
_NUMBER = re.compile(r"^ *\d+(?:→|\t|:)")


@dataclass
class WorkingCode:
    files: dict[str, list[Excerpt]] = field(default_factory=dict)
    doubtful: set[str] = field(default_factory=set)  # changed in a way that could not be followed
    typed: Heat = field(default_factory=Heat)  # lines

    def _known_as(self, path: str) -> str:
        """One file may be named by an absolute path and by a relative one."""
        if path in self.files or "/" not in path:
            return path
        return next(
            (each for each in self.files if "/" in each and (each.endswith(f"/{path}") or path.endswith(f"/{each}"))),
            path,
        )

    def observe(self, action: FileAction, text: str, failed: bool, turn: int) -> None:
        for written in (*action.writes.values(), action.script, *(part for edit in action.edits for part in edit[1:])):
            self.typed.add(telling(written.split("\n")), turn)
        if action.script:
            self.files[f"(script run in turn {turn})"] = list(
                cut(dict(enumerate(action.script.split("\n"), 1)), turn, 0.5)
            )
        if failed and not action.command:
            return
        followed = {*action.writes, *(edit[0] for edit in action.edits)}
        self.doubtful.update(
            path for each in action.changes if each not in followed and (path := self._known_as(each)) in self.files
        )
        for path, content in action.writes.items():
            self.files.pop(path := self._known_as(path), None)
            self.doubtful.discard(path)
            self.show(path, dict(enumerate(content.split("\n"), 1)), turn)
        for path, old, new in action.edits:
            self._edit(self._known_as(path), old, new, turn)
        if not action.edits and not (failed and action.reads):
            for path, lines in list(shown_lines(action, text).items())[:50]:
                self.show(path, lines, turn, 1 if action.reads else 0.5)

    def show(self, path: str, lines: Lines, turn: int, weight: float = 1) -> None:
        """Supersedes what was known of these lines."""
        path = self._known_as(path)
        older = self.files.pop(path, [])
        differs = any(
            lines.get(at, line) != line
            for each in older
            if each.start
            for at, line in enumerate(each.lines, each.start)
        )
        if path in self.doubtful and weight == 1 and len(lines) >= sum(len(each.lines) for each in older):
            self.doubtful.discard(path)
            older = []
        elif differs:
            self.doubtful.add(path)
        shown, kept = set(telling(list(lines.values()) if older else [])), list[Excerpt]()
        for each in older:
            numbered = dict(enumerate(each.lines, each.start))
            moved = (differs or not each.start) and not shown.isdisjoint(telling(each.lines))
            if not moved and each.start and not lines.keys().isdisjoint(numbered):
                kept += cut({at: line for at, line in numbered.items() if at not in lines}, each.turn, each.weight)
            elif not moved:
                kept.append(each)
        aim = weight * min(1, (_NARROW / max(1, len(lines))) ** 0.5)
        self.files[path] = kept + list(cut(dict(list(lines.items())[:_MOST_LINES_READ]), turn, aim))

    def _edit(self, path: str, old: str, new: str, turn: int) -> None:
        excerpts = self.files.pop(path, [])
        known = {at: line for each in excerpts if each.start for at, line in enumerate(each.lines, each.start)}
        span = old.count("\n")
        first = old.partition("\n")[0]
        for at in (at for at, line in known.items() if (line.endswith(first) if span else first in line)):
            if old in (before := "\n".join(known.get(at + each, "\0") for each in range(span + 1))):
                after = before.replace(old, new, 1).split("\n")
                shift, last = len(after) - span - 1, at + span
                near = [
                    each for each in excerpts if each.start and each.start <= last + _NEAR and each.end >= at - _NEAR
                ]
                lines = {
                    n + shift * (n > last): text
                    for e in near
                    for n, text in enumerate(e.lines, e.start)
                    if not at <= n <= last
                }
                others = [each for each in excerpts if all(each is not one for one in near)]
                for each in others:
                    each.start += shift * (each.start > last)
                self.files[path] = others + list(cut(lines | dict(enumerate(after, at)), turn, 1.5))
                return
        gone = set(telling(old.split("\n")))
        excerpts = [each for each in excerpts if gone.isdisjoint(telling(each.lines))]
        self.doubtful.update([path] if excerpts and new.count("\n") != span else [])
        added = new.split("\n")
        self.files[path] = excerpts + [Excerpt(0, added[at : at + 30], turn, 1.5) for at in range(0, len(added), 30)]

    def _worth(self, excerpt: Excerpt, file_turn: int, turn: int, interest: Callable[[str], float]) -> float:
        if excerpt.names is None:
            excerpt.names = identifiers("\n".join(excerpt.lines))
        lines = telling(excerpt.lines)
        fresh = 0.5 ** ((turn - excerpt.turn) / _HALF_LIFE) + 0.5 * 0.5 ** ((turn - file_turn) / _HALF_LIFE)
        typed = sum(self.typed.of(line, turn) for line in lines) / max(1, len(lines))
        named = min(2, sum(map(interest, excerpt.names)))
        density = sum(map(len, lines)) / (20 + sum(len(line) + 1 for line in excerpt.lines))
        return float(density * (excerpt.weight * fresh * (1 + named) + typed))

    def ranked(self, turn: int, interest: Callable[[str], float]) -> list[tuple[str, Excerpt]]:
        """Best first. The rest are forgotten."""
        scored = []
        for path, excerpts in self.files.items():
            latest = max((each.turn for each in excerpts), default=0)
            scored += [(self._worth(each, latest, turn, interest), path, each) for each in excerpts]
        best = [(path, each) for worth, path, each in sorted(scored, key=lambda row: -row[0])[:_MOST_EXCERPTS] if worth]
        self.files = {}
        for path, each in best:
            self.files.setdefault(path, []).append(each)
        self.doubtful &= self.files.keys()
        self.typed.prune(turn)
        return best

    def written(self, ranked: list[tuple[str, Excerpt]], elsewhere: str, tokens: int) -> str:
        """What fits, less what the request has `elsewhere`: each file's excerpts in order."""
        room, chosen = tokens * _CHARACTERS_PER_TOKEN, dict[str, list[Excerpt]]()
        seen = {_NUMBER.sub("", line).strip() for line in elsewhere.split("\n")}
        for path, each in ranked:
            lines = telling(each.lines)
            size = sum(len(line) + 1 for line in each.lines) + len(path) // 2 + 10
            if size <= room and sum(len(line) for line in lines if line not in seen) > sum(map(len, lines)) / 2:
                room -= size
                seen.update(lines)
                chosen.setdefault(path, []).append(each)
        return "\n".join(written_out(path, excerpts, path in self.doubtful) for path, excerpts in chosen.items())
