"""Chooses the overloads that a call may mean: by the number of its arguments, and then by their types.

An overload is dropped only if it cannot take the arguments, or if another is sure to be preferred.
"""

from abc import ABC
from typing import NamedTuple

from ctxls.code.graph.resolution import values as v
from ctxls.code.graph.resolution.name_lookup import NameLookup
from ctxls.code.graph.resolution.recorded_reads import memoize
from ctxls.code.graph.resolution.values import Value, Values
from ctxls.code.languages import expressions as x
from ctxls.code.languages import rules_for
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.overloads import INCLUDES, LAMBDA, NULL, OVERLOADS, WHOLE_UNIT, Overload, OverloadRules

# The name of a type and then, if it is the project's class, its home and key. It is empty if the type is unknown.
StaticType = tuple[str, ...]

# How far an argument's type is from a parameter's. Between the first two are its supertypes, the nearest first.
_EXACT = 0
_TOP = 100
_UNSURE = 101
_UNFIT = 102
_ARRAY = "[]"  # ends the name of an array or a pointer


class OverloadCandidate(NamedTuple):
    function: Value  # its home and its key
    path: str  # of the file that declares it
    overload: Overload

    def takes(self, count: int) -> bool:
        overload = self.overload
        return overload.required <= count and (overload.is_variadic or count <= len(overload.parameters))


class Match(NamedTuple):
    """How well a candidate takes each argument of a call."""

    candidate: OverloadCandidate
    types: list[StaticType]
    distances: list[int]

    def beats(self, other: "Match") -> bool:
        """Say whether this one is sure to be preferred: it is worse for no argument, and better for some."""
        is_better = False
        for ours, theirs, near, far in zip(self.types, other.types, self.distances, other.distances, strict=True):
            if ours and ours == theirs:
                continue
            if near < far and (near == _EXACT or far != _UNSURE):
                is_better = True
            elif near != far or near == _UNSURE:
                return False
        return is_better or (other.candidate.overload.is_variadic and not self.candidate.overload.is_variadic)


class OverloadChooser(NameLookup, ABC):
    def choose_overloads(self, path: str, references: Values, arguments: tuple[Expr, ...]) -> Values:
        """Narrow each function to the overloads that the call may mean. If none fits, it may mean something else."""
        found: Values = ()
        for each in references:
            found += self._choose(path, each, arguments) if each[0] == v.CALLABLE else (each,)
        return found

    def _choose(self, path: str, function: Value, arguments: tuple[Expr, ...]) -> Values:
        language, receiver = rules_for(path), function[3]
        holder, _, name = function[2].rpartition(".")
        candidates = self._declared(function[1], function[2], receiver is None or receiver[2] != holder)
        if not candidates or language.overloads is None:
            return (function,)
        count = len(arguments)
        may_inherit = receiver and receiver[0] in v.WITH_CLASS and name not in language.constructors
        may_inherit = may_inherit and not any(each.overload.has_receiver for each in candidates)
        if may_inherit and (language.overloads.inherited or not any(each.takes(count) for each in candidates)):
            candidates = self._with_inherited(
                function[1], function[2], receiver[1], receiver[2], receiver[0] == v.SUPER
            )
        fitting = [each for each in candidates if each.takes(count)]
        if not fitting:
            return (function, (v.UNRESOLVED, True, name))
        if len(candidates) == 1:
            return (function,)
        if any(each.path != fitting[0].path for each in fitting) and self.kind(path, WHOLE_UNIT):
            included = self._included_files(path)
            fitting = [each for each in fitting if each.path in included] or fitting
        if len(fitting) > 1:
            fitting = self._best(path, fitting, arguments, language.overloads)
        chosen: dict[Value, list[v.ChosenOverload]] = {}
        for each in fitting:
            overload = v.ChosenOverload(each.overload.label, each.path, each.overload.result)
            chosen.setdefault(each.function, []).append(overload)
        return tuple((v.CALLABLE, *target, receiver, tuple(overloads)) for target, overloads in chosen.items())

    @memoize
    def _included_files(self, path: str) -> tuple[str, ...]:
        """Return the file and all that it includes, directly or through others."""
        found, waiting = {path}, [path]
        while waiting:
            for at, listed in self.meanings(waiting.pop(), INCLUDES):
                files = {each[1] for module in listed[1:] for each in self.resolve(at, module) if each[0] == v.FILE}
                waiting += sorted(files - found)
                found |= files
        return tuple(sorted(found))

    @memoize
    def _declared(self, home: str, key: str, as_extension: bool) -> tuple[OverloadCandidate, ...]:
        found = []
        for path, _ in self.meanings(home, key):
            for _, listed in self.meanings(path, OVERLOADS + key):
                for overload in map(Overload._make, listed):
                    if as_extension and overload.has_receiver:
                        overload = overload._replace(required=overload.required - 1, parameters=overload.parameters[1:])
                    found.append(OverloadCandidate((home, key), path, overload))
        return tuple(found)

    @memoize
    def _with_inherited(
        self, home: str, key: str, at: str, owner: str, bases_only: bool
    ) -> tuple[OverloadCandidate, ...]:
        """Return a method's overloads, and those in the owner's other bases that are not overridden."""
        found, name = list(self._declared(home, key, False)), key.rpartition(".")[2]
        for base in self.ancestry(at, owner)[1 if bases_only else 0 :]:
            if base[0] != v.CLASS or f"{base[2]}.{name}" == key:
                continue
            nearer = list(enumerate(found))
            for inherited in self._declared(base[1], f"{base[2]}.{name}", False):
                overriding = [(position, each) for position, each in nearer if self._overrides(each, inherited)]
                for position, each in overriding:  # it inherits the default values
                    required = min(found[position].overload.required, inherited.overload.required)
                    found[position] = each._replace(overload=each.overload._replace(required=required))
                if not overriding and not inherited.overload.is_private:
                    found.append(inherited)
        return tuple(found)

    def _overrides(self, method: OverloadCandidate, inherited: OverloadCandidate) -> bool:
        ours, theirs = method.overload.parameters, inherited.overload.parameters
        if len(ours) != len(theirs):
            return False
        if method.overload.label == inherited.overload.label:
            return True
        for own, other in zip(ours, theirs, strict=True):
            wanted = self._static_type(inherited.path, other)  # a type parameter is unknown, and any type may fill it
            if wanted and wanted[0].lower() != "".join(self._static_type(method.path, own)[:1]).lower():
                return False
        return True

    def _best(
        self, path: str, candidates: list[OverloadCandidate], arguments: tuple[Expr, ...], rules: OverloadRules
    ) -> list[OverloadCandidate]:
        given = [self._static_type(path, each) for each in arguments]
        matches = [match for each in candidates if _UNFIT not in (match := self._match(each, given, rules)).distances]
        best = [each.candidate for each in matches if not any(other.beats(each) for other in matches)]
        return best or candidates

    def _match(self, candidate: OverloadCandidate, given: list[StaticType], rules: OverloadRules) -> Match:
        parameters, types, distances = candidate.overload.parameters, [], []
        for position, argument in enumerate(given):
            parameter = parameters[min(position, len(parameters) - 1)]
            types.append(self._static_type(candidate.path, parameter))
            if parameter == x.UNKNOWN:  # a type parameter, or the type of everything
                distance = _UNSURE if rules.open_conversions else _TOP
            else:
                distance = self._distance(argument, types[-1], rules)
            if candidate.overload.is_variadic and position >= len(parameters) - 1:
                is_spread = len(given) == len(parameters) and argument and argument[0].endswith(_ARRAY)
                distance = _UNFIT if distance == _UNFIT and not is_spread else _UNSURE
            distances.append(distance)
        return Match(candidate, types, distances)

    def _distance(self, argument: StaticType, parameter: StaticType, rules: OverloadRules) -> int:
        if argument and argument == parameter:
            return _EXACT
        if parameter and parameter[0] in rules.top_types:
            return _TOP
        if not argument or not parameter:
            return _UNSURE
        if argument[0] == NULL:
            return _UNFIT if parameter[0] in rules.never_null else _UNSURE
        is_closed = len(parameter) == 1 and parameter[0] in rules.conversions
        if argument[0] == LAMBDA:
            is_class = len(parameter) > 1 and self.kind(*parameter[1:]) != "interface" and not rules.open_conversions
            return _UNFIT if is_closed or is_class else _UNSURE
        accepting = rules.conversions.get(argument[0]) if len(argument) == 1 else None
        if rules.open_conversions:
            return _UNFIT if is_closed and accepting is not None and parameter[0] not in accepting else _UNSURE
        if len(argument) > 1 and len(parameter) > 1:
            bases = [each[1:] for each in self.ancestry(*argument[1:])]
            return bases.index(parameter[1:]) if parameter[1:] in bases else _UNFIT
        if len(parameter) > 1:  # a library's type cannot extend the project's
            return _UNFIT
        if accepting is not None:
            return 1 + accepting.index(parameter[0]) if parameter[0] in accepting else _UNFIT
        if is_closed or (parameter[0].endswith(_ARRAY) and not argument[0].endswith(_ARRAY)):
            return _UNFIT
        return _UNSURE

    @memoize
    def _static_type(self, path: str, expr: Expr) -> StaticType:
        """Return the type that an expression is declared to have. Unlike its value, it names a library's type too."""
        tag = expr[0]
        if tag == x.INSTANCE and expr[1][0] in (x.TYPE, x.NAME, x.ATTR):
            named = self.resolve(path, expr[1])
            if all(each[0] not in (v.CLASS, v.VARIABLE) for each in named):
                return (expr[1][2 if expr[1][0] == x.ATTR else 1],)
        elif tag == x.FIRST and expr[1][0] == x.INSTANCE:
            return self._static_type(path, expr[1])
        elif tag == x.MANY:
            element = self._static_type(path, expr[1])
            return (element[0] + _ARRAY,) if element else ()
        if written := self._written_types(path, expr):
            types = {self._static_type(*each) for each in written}
            return types.pop() if len(types) == 1 else ()
        values = self.evaluate(path, expr)
        if len(values) == 1 and values[0][0] in v.INSTANCES:
            return (values[0][2].rpartition(".")[2], *values[0][1:3])
        return ()

    def _written_types(self, path: str, expr: Expr) -> list[tuple[str, Expr]]:
        """Return the types with which a variable, a type's alias or the result of a call is declared."""
        is_call = expr[0] == x.CALL
        found: list[tuple[str, Expr]] = []
        for each in self.resolve(path, expr[1] if is_call or expr[0] == x.INSTANCE else expr):
            if each[0] == v.VARIABLE and not is_call:
                found += self.meanings(each[1], each[2])
            elif each[0] == v.CALLABLE and is_call and len(each) > 4:
                found += [(overload.path, overload.result) for overload in each[4]]
            elif each[0] == v.CALLABLE and is_call:
                found += [(one.path, one.overload.result) for one in self._declared(each[1], each[2], False)]
            else:
                return []
        return found
