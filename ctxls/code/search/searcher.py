"""Ranking: the index picks a few dozen files, and their passages are then read and scored."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

from ctxls.base.stems import prefix_of
from ctxls.code.files.text import Text
from ctxls.code.graph.index.search_terms import terms_in, words_of
from ctxls.code.graph.view import Graph
from ctxls.code.languages import Definition
from ctxls.code.search.clues import WHOLE_FILE, Clues
from ctxls.code.search.corpus import Corpus, halfway
from ctxls.code.search.passages import OUTSIDE, Passage, passages_of
from ctxls.code.search.precedents import Precedent, changed_for
from ctxls.code.search.query import SearchQuery
from ctxls.protocol.code_records import Hit

_FILES_READ = 20
_PASSAGES_KEPT = 8  # of a file, unless the query has few phrases and so may be a quotation
_FEW_PHRASES = 16
_LEAST_PHRASE = 0.25  # of the query's worth: a chance run of words does not count in full for being the only one
_IN_NAME = 0.25  # the share of a term's worth that a definition gains by having it in its name
_TIER = 3  # more than any total: when the query is a name, its definitions come first, and then its uses
_IMPORT = 0.2  # the share of its score that a bare import of that name keeps
_EXCERPT = 160  # characters
_USUAL_PASSAGE = 300  # words
_HINT = 0.25  # the weight of each kind of hint, beside those of `Signals`
_NEXT_IN_FILE = 0.7  # each further hit in a file keeps this share, so that one file does not fill the list


class Signals(NamedTuple):
    """Each from 0 to 1."""

    file: float = 0  # the file's terms
    passage: float = 0
    phrase: float = 0
    named: float = 0
    named_file: float = 0
    pointed: float = 0
    pointed_file: float = 0
    used: float = 0

    @property
    def total(self) -> float:
        return sum(weight * signal for weight, signal in zip(_WEIGHTS, self, strict=True))


_WEIGHTS = Signals(
    file=1, passage=0.5, phrase=0.25, named=0.1, named_file=0.1, pointed=0.25, pointed_file=0.5, used=0.1
)


class _Match(NamedTuple):
    path: str
    passage: Passage
    terms: float
    phrases: float = 0
    use: int = 0  # its first line that uses the name that is the query


class Searcher:
    """For one query. `text` gives a file as the user sees it, and `laid_over` are those that the index lacks."""

    def __init__(
        self,
        graph: Graph,
        laid_over: Mapping[str, Text],
        text: Callable[[str], Text],
        query: SearchQuery,
        precedents: Iterable[Precedent],
    ) -> None:
        self._graph, self._text, self._query = graph, text, query
        self._corpus = corpus = Corpus(graph, laid_over, query.is_report)
        self._files = corpus.scores(query.terms)
        self._best_file = max((corpus.priors[path] * score for path, score in self._files.items()), default=1)
        self._worth = {stem: weight * corpus.rarity.get(stem, 0) for stem, weight in query.terms.items()}
        self._clues = Clues(graph, corpus, query)
        self._changed = changed_for(precedents, self._worth_of, corpus.priors)

    def hits(self, limit: int) -> list[Hit]:
        """Best first. Nothing in the order depends on the order in which files were indexed."""
        ranked, seen = [], Counter[str]()
        files = self._candidates(limit)
        hints = self._hints(files)
        scored = self._scored(files, hints, limit)
        direct = sorted(((each.total * self._share(match), match) for match, each in scored), key=_order)
        # Hints say where else to look if the best match is wrong, so they never displace it.
        totals = [
            (total + (hints[match.path] if at else max(hints.values())), self._tier(match), match)
            for at, (total, match) in enumerate(direct)
        ]
        for total, tier, match in sorted(totals, key=lambda each: (-each[1], *_order(each))):
            ranked.append((tier * _TIER + total * _NEXT_IN_FILE ** (0 if tier == 2 else seen[match.path]), match))
            seen[match.path] += 1
        return [self._hit(match, score) for score, match in sorted(ranked, key=_order)[:limit]]

    def _is_the_name(self, match: _Match) -> bool:
        return self._query.is_name and match.passage.position in self._clues.named.get(match.path, ())

    def _tier(self, match: _Match) -> int:
        return 2 if self._is_the_name(match) else 1 if match.use else 0

    def _share(self, match: _Match) -> float:
        imports = self._imports(match.path)
        return _IMPORT if any(map(match.passage.holds, imports)) and self._line(match) in imports else 1

    def _imports(self, path: str) -> Collection[int]:
        """The lines that say least about a name. In other queries, they count like any."""
        return self._graph.import_lines(path) if self._query.is_name else ()

    def _candidates(self, limit: int) -> dict[str, Signals]:
        clues, priors = self._clues, self._corpus.priors
        likeliest = heapq.nsmallest(_FILES_READ + limit, self._files, lambda p: (-priors[p] * self._files[p], p))
        paths = {*likeliest, *clues.named, *clues.pointed, *clues.used} & priors.keys()
        return {path: self._of_file(path) for path in paths}

    def _hints(self, paths: Collection[str]) -> dict[str, float]:
        """What speaks for each file apart from its text: the calls that lead to it, and its past."""
        hints = dict.fromkeys(paths, 0.0)
        for votes in (self._clues.reached, self._changed):
            most = max((votes.get(path, 0) for path in paths), default=0) or 1
            for path in paths:
                hints[path] += _HINT * math.sqrt(votes.get(path, 0) / most)
        return hints

    def _scored(self, files: dict[str, Signals], hints: dict[str, float], limit: int) -> list[tuple[_Match, Signals]]:
        clues, priors = self._clues, self._corpus.priors
        defining = clues.named if self._query.is_name else ()
        order = sorted(files, key=lambda path: (path not in defining, -files[path].total - hints[path], path))
        matches = [each for path in order[:_FILES_READ] for each in self._matches(path)]
        best_terms = max((priors[each.path] * each.terms for each in matches), default=0) or 1
        least = _LEAST_PHRASE * math.fsum(self._worth.values()) or 1
        best_phrases = max([least, *(priors[each.path] * each.phrases for each in matches)])
        for path in order[_FILES_READ:limit]:
            if len(matches) < limit or path in defining:
                matches += self._matches(path)

        def signals(match: _Match) -> Signals:
            path, at, prior = match.path, match.passage.position, priors[match.path]
            return files[path]._replace(
                passage=min(1, prior * match.terms / best_terms),
                phrase=min(1, prior * match.phrases / best_phrases),
                named=clues.named.get(path, {}).get(at, 0),
                pointed=prior * self._pointed(path, match.passage)[1],
                used=prior * clues.used.get(path, {}).get(at, 0),
            )

        return [(match, signals(match)) for match in matches]

    def _of_file(self, path: str) -> Signals:
        clues, prior = self._clues, self._corpus.priors[path]
        return Signals(
            file=prior * self._files.get(path, 0) / self._best_file,
            named_file=max(clues.named.get(path, {}).values(), default=0),
            pointed_file=prior * clues.pointed.get(path, {}).get(WHOLE_FILE, 0),
        )

    def _pointed(self, path: str, passage: Passage) -> tuple[int, float]:
        """The line that a frame gives, or 0, and the frame's weight."""
        for line, weight in self._clues.lines.get(path, ()):
            if passage.holds(line):
                return line, weight
        return 0, self._clues.pointed.get(path, {}).get(passage.position, 0)

    def _worth_of(self, terms: Iterable[bytes]) -> float:
        forms = self._corpus.forms
        return math.fsum(map(self._worth.__getitem__, set(map(forms.__getitem__, filter(forms.__contains__, terms)))))

    def _matches(self, path: str) -> list[_Match]:
        clues, definitions = self._clues, self._graph.definitions(path)
        passages = passages_of(self._text(path), definitions)
        chosen = {*clues.named.get(path, ()), *clues.used.get(path, ())}
        found, others = [], []
        for passage in passages:
            score = self._worth_of(passage.terms.split()) / (1 + halfway(passage.length, _USUAL_PASSAGE))
            if score:
                score += _IN_NAME * self._worth_of(passage.name.split())
            if passage.position in chosen or (path in clues.pointed and self._pointed(path, passage)[1]):
                found.append(_Match(path, passage, score))
            elif score:
                others.append(_Match(path, passage, score))
        is_short = len(self._query.phrases) <= _FEW_PHRASES
        found += others if is_short else heapq.nlargest(_PASSAGES_KEPT, others, lambda match: match.terms)
        if not found:  # its path is all that matches
            return [_Match(path, Passage(OUTSIDE, [(1, 1)], b"", 0, b"", b""), 0)]
        uses = clues.lines_using_named(path) if self._query.is_name else []
        return [
            match._replace(phrases=self._phrases(match.passage.words), use=next(filter(match.passage.holds, uses), 0))
            for match in found
        ]

    def _phrases(self, text: bytes) -> float:
        """The worth of the words that stand together as they do in the query."""
        if not (phrases := self._query.phrases):
            return 0
        words = text.split()
        runs = zip(*(words[at:] for at in range(len(next(iter(phrases))))), strict=False)
        return self._worth_of(chain.from_iterable(phrases.intersection(runs)))

    def _definition(self, match: _Match) -> Definition | None:
        at = match.passage.position
        return None if at == OUTSIDE else self._graph.definitions(match.path)[at]

    def _line(self, match: _Match) -> int:
        """The one that shows best why it was found. Of equals, the first."""
        path, passage, definition = match.path, match.passage, self._definition(match)
        first = definition.line if definition else passage.spans[0][0]
        if line := self._pointed(path, passage)[0] or (first if self._is_the_name(match) else match.use):
            return line
        lines, imports = self._text(path).lines, self._imports(path)
        numbers = chain([first], *(range(start, end + 1) for start, end in passage.spans))
        return max(numbers, key=lambda n: (self._of_line("".join(lines[n - 1 : n])), n not in imports))

    def _hit(self, match: _Match, score: float) -> Hit:
        path, lines = match.path, self._text(match.path).lines
        definition, line = self._definition(match), self._line(match)
        symbol, start, end = (definition.qualname, definition.start, definition.end) if definition else ("", line, line)
        return Hit(path, line, symbol, round(score, 4), start, end, self._excerpt("".join(lines[line - 1 : line])))

    def _of_line(self, line: str) -> float:
        worth = self._worth_of(terms_in(line))
        return worth and worth + self._phrases(b" ".join(words_of(line)).lower())

    def _excerpt(self, line: str) -> str:
        """Of a long line, the part around its weightiest term."""
        line = line.strip()
        if len(line) <= _EXCERPT:
            return line
        lowered = line.lower()
        stem = max(
            (stem for stem in self._worth if prefix_of(stem) in lowered), key=self._worth.__getitem__, default=""
        )
        start = max(0, min(lowered.find(prefix_of(stem)) - _EXCERPT // 4, len(line) - _EXCERPT))
        return "…" * (start > 0) + line[start : start + _EXCERPT] + "…" * (start + _EXCERPT < len(line))


def _order(scored: tuple[Any, ...]) -> tuple[Any, ...]:
    """Of a score first and a match last."""
    return -scored[0], scored[-1].path, scored[-1].passage.spans
