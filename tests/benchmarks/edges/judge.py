"""Comparing what `ctxls callers` lists with what an oracle says."""

from collections import defaultdict
from typing import NamedTuple

from ctxls.code.graph import calls
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages import language_of
from ctxls.code.languages.facts import CALLS


class Verdict(NamedTuple):
    group: str  # "call", "indirect call" or "edge"
    outcome: str
    path: str
    line: int
    detail: str


class Judge:
    def __init__(self, graph):
        self._graph = graph
        self._callers = {}

    def verdicts(self, sites):
        by_line = defaultdict(list)
        for site in sites:
            by_line[site.path, site.line].append(site)
            for group, places in (("call", site.declared), ("indirect call", site.held)):
                if callees := [each for each in places if each.path and each.callable]:
                    named = ", ".join(f"{each.path}:{each.line}" for each in callees[:3])
                    yield Verdict(group, self._found(site, callees), site.path, site.line, f"{site.name} is {named}")
                    break
        for (path, line), together in by_line.items():
            for symbol in self._resolved(path, line):
                if outcome := self._rightness(symbol, together):
                    said = f"{symbol.definition.qualname} at {symbol.path}:{symbol.definition.line}"
                    yield Verdict("edge", outcome, path, line, said)

    def _symbol(self, place):
        there = [each for each in self._graph.definitions(place.path) if each.line == place.line] if place.path else []
        named = [each for each in there if each.name == place.name or not place.name]
        return Symbol(place.path, named[0]) if named else None

    def _listing(self, symbol):
        """For each line that is listed among its callers, whether as resolved."""
        if symbol not in self._callers:
            uses = sorted(calls.callers_of(self._graph, symbol), key=lambda each: each.certain)
            self._callers[symbol] = {(each.path, line): each.certain for each in uses for line in each.lines}
        return self._callers[symbol]

    def _found(self, site, callees):
        """Where the oracle names several callees, each must list the call."""
        symbols = [self._symbol(each) for each in callees]
        listed = [self._listing(each).get((site.path, site.line)) if each else None for each in symbols]
        return "missing" if None in listed else "resolved" if any(listed) else "possible"

    def _resolved(self, path, line):
        for (home, key, kind, certain), lines in self._graph.outgoing(path).items():
            if kind == CALLS and certain and line in lines:
                yield from self._graph.definitions_of((home, key))[:1]

    def _rightness(self, symbol, sites):
        """None for the constructor or call operator that a call implies: the oracles name only the class."""
        name, rules = symbol.definition.name, language_of(symbol.path)
        namesakes = [each for each in sites if each.name == name]
        if name in (*rules.constructors, rules.call_operator) and not namesakes:
            return None
        truths = (self._symbol(place) for site in sites for place in site.declared + site.held)
        if any(each and each.target == symbol.target for each in truths):
            return "right"
        # An edge has a line and no column, so it belongs to a call of its name or else to any on the line.
        return "wrong" if all(_is_decided(site, bool(namesakes)) for site in namesakes or sites) else "undecided"


def _is_decided(site, by_name):
    """An oracle that knows the variable called, but not what it holds, can refute only an edge of that name."""
    direct = all(each.callable for each in site.declared)
    return bool(site.declared) and (by_name or bool(site.held) or direct)
