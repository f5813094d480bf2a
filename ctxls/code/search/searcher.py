"""Ranks the hits of a search: the index picks a few dozen files, and their passages are then read and scored."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from ctxls.base.stems import prefix_of
from ctxls.code.files.word_search import Lines
from ctxls.code.graph.index.search_terms import terms_in, words_of
from ctxls.code.search.exact_string import find_exact_lines, share_out_lines
from ctxls.code.search.file_scores import Corpus, half_saturation
from ctxls.code.search.file_signals import weigh_files
from ctxls.code.search.graph_evidence import WHOLE_FILE, GraphEvidence
from ctxls.code.search.passages import Passage, passage_at, passages_of
from ctxls.code.search.query import SearchQuery
from ctxls.code.search.similar_commits import vote_for_files
from ctxls.code.snapshot import Snapshot
from ctxls.protocol.code_records import Hit

T = TypeVar("T")

_FILES_READ = 20  # the best files are cut into passages
_PASSAGES_KEPT = 8  # of a file, unless the query has few phrases and so may be a quotation
_FEW_PHRASES = 16
_LEAST_PHRASE = 0.25  # of the query's weight: a chance run of words does not count in full for being the only one
_IN_NAME = 0.25  # the share of a term's weight that a definition gains by having it in its name
# When the query is a name, its definitions come first and then its uses. Next is one line of each passage that holds
# the exact string, and then their other such lines. A step between tiers is more than any total.
_DEFINITION_TIER, _USE_TIER, _EXACT_TIER, _REPEAT_TIER = 40, 30, 20, 10
_IMPORT = 0.2  # the share of its score that a bare import of that name keeps
_EXCERPT = 160  # characters
_USUAL_PASSAGE = 300  # words
_HINT = 0.25  # the weight of each kind of hint, beside those of `Signals`
_NEXT_IN_FILE = 0.7  # each further hit in a file keeps this share, so that one file does not fill the list


class Signals(NamedTuple):
    """Holds the evidence for one passage. Each kind runs from 0 to 1."""

    file: float = 0  # its file holds the query's terms
    passage: float = 0  # it holds them itself
    phrase: float = 0  # it holds words in the query's order
    named: float = 0  # the query names its definition
    named_file: float = 0  # the query names any definition in its file
    pointed: float = 0  # a stack frame or a link points at it
    pointed_file: float = 0
    used: float = 0  # a definition that is named or pointed at uses it
    exact: float = 0  # its file holds the exact string

    @property
    def total(self) -> float:
        return sum(weight * signal for weight, signal in zip(_SIGNAL_WEIGHTS, self, strict=True))


_SIGNAL_WEIGHTS = Signals(
    file=1, passage=0.5, phrase=0.25, named=0.1, named_file=0.1, pointed=0.25, pointed_file=0.5, used=0.1, exact=0.5
)


class _PassageMatch(NamedTuple):
    path: str
    passage: Passage
    terms: float  # the weight of the query's terms that it holds
    phrases: float = 0  # the weight of those that stand in the query's order
    use: int = 0  # its first line that uses the name that is the query
    exact: Lines = ()  # its lines that hold the exact string
    repeat: int = 0  # one of those, if this match stands for that line and another for the passage


class Searcher:
    def __init__(self, snapshot: Snapshot, query: SearchQuery, within: Callable[[str], bool] | None = None) -> None:
        """If `within` is given, only the paths that it accepts can be hits."""
        self._within = within
        self._graph, self._text, self._query = snapshot.graph, snapshot.text, query
        self._corpus = corpus = Corpus(snapshot.graph, query.is_report)
        self._files = self._keep_within(corpus.scores(query.terms))
        self._weights = {stem: weight * corpus.rarity.get(stem, 0) for stem, weight in query.terms.items()}
        self._evidence = GraphEvidence(snapshot.graph, corpus, query)
        history = snapshot.history if query.is_report else None
        self._commit_votes = vote_for_files(history.repository, self._weight_of, corpus.priors) if history else {}
        self._import_lines: dict[str, list[int]] = {}
        self._prefixes = [prefix_of(stem) for stem in query.terms]
        self.exact_lines = self._keep_within(find_exact_lines(snapshot.graph, query))
        # Where `db.pool.size` is written out, it does not ask for the definitions of some other `size`.
        self._seeks_definition = query.is_name and (self._evidence.is_defined or not self.exact_lines)

    def hits(self, limit: int) -> list[Hit]:
        """Return the hits, best first. Their order does not depend on the order in which files were indexed."""
        ranked, seen = [], Counter[str]()
        files = self._candidates(limit)
        hints = self._hints(files)
        scored = self._score_passages(files, hints, limit)
        direct = sorted(
            ((total * self._import_penalty(match), match) for total, match in self._totals(scored)), key=_sort_key
        )
        of_file = next((match for _, match in direct if self._is_the_file(match.path)), None)
        # Hints say where else to look if the best match is wrong, so they never displace it.
        totals = [
            (total + (hints[match.path] if at else max(hints.values())), self._tier(match, match is of_file), match)
            for at, (total, match) in enumerate(direct)
        ]
        for total, tier, match in sorted(totals, key=lambda each: (-each[1], *_sort_key(each))):
            share = 1 if tier == _DEFINITION_TIER else _NEXT_IN_FILE ** seen[match.path]
            ranked.append((tier + total * share, match))
            ranked += [(_REPEAT_TIER + total * share, each) for each in self._repeats(match)]
            seen[match.path] += 1
        return [self._make_hit(match, score) for score, match in sorted(ranked, key=_sort_key)[:limit]]

    def _keep_within(self, by_path: dict[str, T]) -> dict[str, T]:
        return {path: each for path, each in by_path.items() if self._within(path)} if self._within else by_path

    def _is_the_name(self, match: _PassageMatch) -> bool:
        return self._seeks_definition and match.passage.position in self._evidence.named.get(match.path, ())

    def _is_the_file(self, path: str) -> bool:
        """Say whether the query is this file's path, which other files may hold as a string."""
        is_ambiguous = bool(self.exact_lines) and " " not in self._query.exact
        return is_ambiguous and any(path == each for each, _ in self._evidence.locations)

    def _tier(self, match: _PassageMatch, stands_for_file: bool) -> int:
        if self._is_the_name(match) or stands_for_file:
            return _DEFINITION_TIER
        if match.use:
            return _USE_TIER
        return _EXACT_TIER if match.exact else 0

    def _repeats(self, match: _PassageMatch) -> list[_PassageMatch]:
        """Return a match for each line with the exact string that the passage's own hit does not show."""
        shown = self._best_line(match) if match.exact else 0
        return [match._replace(repeat=line) for line in match.exact if line != shown]

    def _import_penalty(self, match: _PassageMatch) -> float:
        imports = self._imports(match.path)
        return _IMPORT if match.passage.lines_among(imports) and self._best_line(match) in imports else 1

    def _imports(self, path: str) -> Sequence[int]:
        """Return the lines that say least of a query that is a name: the imports. For other queries, return none."""
        if path not in self._import_lines:
            self._import_lines[path] = sorted(self._graph.import_lines(path)) if self._query.is_name else []
        return self._import_lines[path]

    def _candidates(self, limit: int) -> dict[str, Signals]:
        evidence, priors = self._evidence, self._corpus.priors
        best = max((priors[path] * score for path, score in self._files.items()), default=1)

        def likeliest(paths: Iterable[str]) -> list[str]:
            return heapq.nsmallest(
                _FILES_READ + limit, paths, lambda path: (-priors[path] * self._files.get(path, 0), path)
            )

        paths = {
            *likeliest(self._files),
            *likeliest(self.exact_lines.keys() & priors.keys()),
            *evidence.named,
            *evidence.pointed,
            *evidence.used,
        } & priors.keys()
        return {
            path: Signals(
                file=priors[path] * self._files.get(path, 0) / best,
                named_file=max(evidence.named.get(path, {}).values(), default=0),
                pointed_file=priors[path] * evidence.pointed.get(path, {}).get(WHOLE_FILE, 0),
                exact=priors[path] if path in self.exact_lines else 0,
            )
            for path in filter(self._within, paths)
        }

    def _hints(self, paths: Collection[str]) -> dict[str, float]:
        """Return the evidence for each file apart from its text: the calls that lead to it, and its past commits."""
        hints = dict.fromkeys(paths, 0.0)
        for votes in (self._evidence.reached, self._commit_votes):
            most = max((votes.get(path, 0) for path in paths), default=0) or 1
            for path in paths:
                hints[path] += _HINT * math.sqrt(votes.get(path, 0) / most)
        return hints

    def _totals(self, scored: list[tuple[_PassageMatch, Signals]]) -> list[tuple[float, _PassageMatch]]:
        """Add up the signals. A topic also favours the files that are about it, and a quotation its own words."""
        if self._query.is_report or self._evidence.locations:  # these have better evidence of their own
            return [(signals.total, match) for match, signals in scored]
        sums: dict[str, float] = defaultdict(float)
        for match, _ in scored:
            sums[match.path] += match.terms
        gains = weigh_files(self._graph.index, self._query.terms, sums, self._corpus.priors)
        quoted = self._quoted_share(match for match, _ in scored)
        return [
            (signals.total + quoted * signals.phrase + (1 - quoted) * gains[match.path], match)
            for match, signals in scored
        ]

    def _quoted_share(self, matches: Iterable[_PassageMatch]) -> float:
        """Return how much of the query one passage has word for word, as it has of a message with values filled in."""
        if len(self._query.phrases) < 2 or not self._weights:  # two or three words often stand together by chance
            return 0
        weight = math.fsum(self._weights.values()) or 1
        known = len(self._corpus.rarity) / len(self._weights)  # a term that no file holds has no weight
        best = max((self._corpus.priors[match.path] * match.phrases for match in matches), default=0)
        return known * min(1, best / weight)

    def _score_passages(
        self, files: dict[str, Signals], hints: dict[str, float], limit: int
    ) -> list[tuple[_PassageMatch, Signals]]:
        evidence, priors = self._evidence, self._corpus.priors
        defining = {*(evidence.named if self._seeks_definition else ()), *filter(self._is_the_file, evidence.pointed)}
        exact = self.exact_lines
        order = sorted(files, key=lambda p: (p not in defining, p not in exact, -files[p].total - hints[p], p))
        matches = [each for path in order[:_FILES_READ] for each in self._matches(path)]
        best_terms = max((priors[each.path] * each.terms for each in matches), default=0) or 1
        least = _LEAST_PHRASE * math.fsum(self._weights.values()) or 1
        best_phrases = max([least, *(priors[each.path] * each.phrases for each in matches)])
        exact_count = sum(1 for each in matches if each.exact)
        for path in order[_FILES_READ:limit]:
            if path in defining or (exact_count if path in exact else len(matches)) < limit:
                more = self._matches(path)
                matches += more
                exact_count += sum(1 for each in more if each.exact)

        def signals(match: _PassageMatch) -> Signals:
            path, at, prior = match.path, match.passage.position, priors[match.path]
            return files[path]._replace(
                passage=min(1, prior * match.terms / best_terms),
                phrase=min(1, prior * match.phrases / best_phrases),
                named=evidence.named.get(path, {}).get(at, 0),
                pointed=prior * self._pointed(path, match.passage)[1],
                used=prior * evidence.used.get(path, {}).get(at, 0),
            )

        return [(match, signals(match)) for match in matches]

    def _pointed(self, path: str, passage: Passage) -> tuple[int, float]:
        """Return the line in the passage that a stack frame gives, or 0, and the frame's weight."""
        for line, weight in self._evidence.lines.get(path, ()):
            if passage.holds(line):
                return line, weight
        return 0, self._evidence.pointed.get(path, {}).get(passage.position, 0)

    def _weight_of(self, terms: Iterable[bytes]) -> float:
        forms = self._corpus.forms
        if not (present := forms.keys() & terms):
            return 0
        return math.fsum(map(self._weights.__getitem__, set(map(forms.__getitem__, present))))

    def _matches(self, path: str) -> list[_PassageMatch]:
        evidence = self._evidence
        chosen = {*evidence.named.get(path, ()), *evidence.used.get(path, ())}
        found, others = [], []
        passages = passages_of(self._text(path), tuple(self._graph.definitions(path)))
        for passage, exact in share_out_lines(self.exact_lines.get(path, ()), passages):
            score = self._weight_of(passage.terms.split()) / (1 + half_saturation(passage.length, _USUAL_PASSAGE))
            if score:
                score += _IN_NAME * self._weight_of(passage.name.split())
            if exact or passage.position in chosen or (path in evidence.pointed and self._pointed(path, passage)[1]):
                found.append((passage, score, exact))
            elif score:
                others.append((passage, score, exact))
        is_short = len(self._query.phrases) <= _FEW_PHRASES
        found += others if is_short else heapq.nlargest(_PASSAGES_KEPT, others, itemgetter(1))
        if not found:  # its path is all that matches
            return [_PassageMatch(path, passage_at(1), 0)]
        uses = evidence.lines_using_named(path) if self._seeks_definition else []
        return [
            _PassageMatch(
                path, passage, terms, self._phrases(passage.words), min(passage.lines_among(uses), default=0), exact
            )
            for passage, terms, exact in found
        ]

    def _phrases(self, text: bytes) -> float:
        """Return the weight of the words that stand together as they do in the query."""
        if not (phrases := self._query.phrases):
            return 0
        if len(phrases) <= _FEW_PHRASES:  # looking for each is quicker than listing the text's runs of words
            padded = b" %s " % text
            return self._weight_of(word for each in phrases if b" %s " % b" ".join(each) in padded for word in each)
        words = text.split()
        runs = zip(*(words[at:] for at in range(len(next(iter(phrases))))), strict=False)
        return self._weight_of(chain.from_iterable(phrases.intersection(runs)))

    def _best_line(self, match: _PassageMatch) -> int:
        """Return the line that shows best why a passage was found. Of equals, return the first."""
        path, passage, definition = match.path, match.passage, match.passage.definition
        first = definition.line if definition else passage.spans[0][0]
        if (
            line := match.repeat
            or self._pointed(path, passage)[0]
            or (first if self._is_the_name(match) else match.use)
        ):
            return line
        lines, imports = self._text(path).lines, self._imports(path)
        if match.exact:
            return min(match.exact, key=imports.__contains__)
        numbers = chain([first], *(range(start, end + 1) for start, end in passage.spans))
        return max(numbers, key=lambda n: (self._line_weight("".join(lines[n - 1 : n])), n not in imports))

    def _make_hit(self, match: _PassageMatch, score: float) -> Hit:
        path, lines = match.path, self._text(match.path).lines
        definition, line = match.passage.definition, self._best_line(match)
        symbol, start, end = (definition.qualname, definition.start, definition.end) if definition else ("", line, line)
        return Hit(path, line, symbol, round(score, 4), start, end, self._excerpt("".join(lines[line - 1 : line])))

    def _line_weight(self, line: str) -> float:
        if line.isascii() and not any(map(line.lower().__contains__, self._prefixes)):  # this spares splitting it
            return 0
        weight = self._weight_of(terms_in(line))
        return weight and weight + self._phrases(b" ".join(words_of(line)).lower())

    def _excerpt(self, line: str) -> str:
        """Return the line or, if it is long, the part around the exact string or else its weightiest term."""
        line = line.strip()
        if len(line) <= _EXCERPT:
            return line
        lowered = line.lower()
        present = (stem for stem in self._weights if prefix_of(stem) in lowered)
        stem = max(present, key=self._weights.__getitem__, default="")
        exact = self._query.exact
        at = line.find(exact) if exact and exact in line else lowered.find(prefix_of(stem))
        start = max(0, min(at - _EXCERPT // 4, len(line) - _EXCERPT))
        end = start + _EXCERPT
        return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def _sort_key(scored: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return the sort key of a tuple that has a score first and a match last."""
    return -scored[0], scored[-1].path, scored[-1].passage.spans
