"""Looking names up: in a file, a namespace, a class and what it inherits."""

from abc import ABC, abstractmethod

from ctxls.code.graph.resolution.answer_cache import remembered
from ctxls.code.graph.resolution.collection_methods import collection_member
from ctxls.code.graph.resolution.questions import Questions, home, language
from ctxls.code.graph.resolution.values import (
    CALLABLE,
    CLASS,
    FILE,
    FOREIGN,
    ME,
    MY_CLASS,
    NAMESPACE,
    OBJECT,
    PARENTS,
    SHAPE,
    UNSURE,
    VARIABLE,
    Value,
    Values,
    distinct,
)
from ctxls.code.languages.expressions import ALL, FUNCTION, HERE, RECORD, TUPLE, Expr
from ctxls.code.languages.facts import (
    ALIAS,
    BASES,
    CLASSES,
    FUNCTIONS,
    LABEL,
    PLACES,
    PREPENDED,
    PUBLIC,
    SHARED,
    SLOT,
    VARIABLES,
    extension_key,
)

_MOST_ANCESTORS = 64


def _may_be_type(reference: Value) -> bool:
    return bool(reference[0] != CALLABLE and (reference[0] != VARIABLE or reference[4] == "type"))


class Members(Questions, ABC):
    """These answer with references: a variable is not yet replaced by what it holds."""

    @abstractmethod
    def refer(self, path: str, expr: Expr) -> Values: ...

    @abstractmethod
    def evaluate(self, path: str, expr: Expr) -> Values: ...

    def entry(self, path: str, key: str) -> Values:
        kind = self.kind(path, key)
        if kind is None:
            return ()
        path = home(path, key)
        if kind == ALIAS:
            return self._aliased(path, key)
        if kind in CLASSES:
            return ((CLASS, path, key),)
        if kind in FUNCTIONS:
            return ((CALLABLE, path, key, None),)
        if kind == "namespace":
            return ((NAMESPACE, path, key),)
        return ((VARIABLE, path, key, None, kind),) if kind in VARIABLES or kind in (SLOT, "type") else ()

    @remembered
    def _aliased(self, path: str, key: str) -> Values:
        return distinct(tuple(each for at, meaning in self.meanings(path, key) for each in self.refer(at, meaning)))

    @remembered
    def name(self, path: str, name: str, context: str, types_only: bool) -> Values:
        for place in self._places(path, context):
            if place is None:
                found = self.entry(path, name)
            else:
                found = self.exported(place, name, True) if place[0] == FILE else self.member(place, name)
            if found and (not types_only or place is None or _may_be_type(found[0])):
                return found
        rules = language(path)
        return FOREIGN if name in rules.builtins else ((UNSURE, rules.implicit_self, name),)

    @remembered
    def _places(self, path: str, context: str) -> tuple[Value | None, ...]:
        """None stands for the file's own top level."""
        places: list[Value | None] = []
        for _, listed in self.meanings(path, PLACES + context):
            for place in listed[1:]:
                places += (None,) if place == HERE else self.evaluate(path, place)
        return tuple(each for each in places if each is None or each[0] <= SHAPE)

    def member(self, owner: Value, name: str) -> Values:
        """Empty if it has no such member."""
        tag = owner[0]
        if tag <= PARENTS:
            found = self._inherited(owner[1], owner[2], name, tag == PARENTS)
            return tuple((*each[:3], owner, *each[4:]) if each[0] in (CALLABLE, VARIABLE) else each for each in found)
        if tag == FILE:
            return self.exported(owner, name, False)
        if tag == NAMESPACE:
            return self._declared(owner, name)
        if tag == SHAPE:
            return self._shape_member(owner[1], owner[2], name)
        if tag == CALLABLE:
            return self.entry(owner[1], f"{owner[2]}.{name}") if language(owner[1]).exports else ()
        return FOREIGN if owner is FOREIGN[0] else ()

    @remembered
    def _shape_member(self, path: str, shape: Expr, name: str) -> Values:
        if shape[0] == RECORD:
            return next((self.refer(path, field[1]) for field in shape[1:] if field[0] == name), ())
        if shape[0] == ALL:
            for part in shape[1:]:
                owners = (owner for owner in self.evaluate(path, part) if owner is not FOREIGN[0])
                if found := tuple(each for owner in owners for each in self.member(owner, name)):
                    return distinct(found)
            return ()
        member = None if shape[0] == FUNCTION else (language(path).collection_member or collection_member)(shape, name)
        return () if member is None else self.refer(path, member)

    # Modules and namespaces

    @remembered
    def exported(self, file: Value, name: str, wildcard: bool) -> Values:
        path = file[1]
        rules = language(path)
        for source in self._with_wildcards(file):
            visible = (source is file and not wildcard) or self._is_public(source[1], name)
            if visible and (found := self.entry(source[1], rules.exports + name)):
                return found
        if rules.exports and name not in ("=", "default"):
            whole = (
                each for _, meaning in self.meanings(path, f"{rules.exports}=") for each in self.evaluate(path, meaning)
            )
            return tuple(each for owner in whole for each in self.member(owner, name))
        submodule = rules.find_submodule(self, path, name) if rules.find_submodule and not wildcard else None
        return ((FILE, submodule, ""),) if submodule else ()

    def _is_public(self, path: str, name: str) -> bool:
        if language(path).exports:
            return name not in ("default", "=")
        return next((name in listed for _, listed in self.meanings(path, PUBLIC)), not name.startswith("_"))

    @remembered
    def _declared(self, namespace: Value, name: str) -> Values:
        if found := self.entry(namespace[1], f"{namespace[2]}.{name}"):  # its wildcards may start from this very name
            return found
        for source in self._reexported(namespace):
            if found := self.entry(source[1], f"{source[2]}.{name}"):
                return found
        return ()

    def _with_wildcards(self, module: Value) -> Values:
        return (module, *self._reexported(module))

    @remembered
    def _reexported(self, module: Value) -> Values:
        """The modules whose every name this one passes on, and those that they pass on."""
        found = [module]
        for each in found:
            key = f"{language(each[1]).exports}*" if each[0] == FILE else f"{each[2]}.*"
            for path, listed in self.meanings(each[1], key):
                for expr in listed[1:]:
                    sources = self.evaluate(path, expr)
                    found += (new for new in sources if new[0] == module[0] and new not in found)
        return tuple(found[1:])

    # Classes

    @remembered
    def ancestry(self, path: str, key: str) -> Values:
        """The class and its bases in the order of lookup: depth first, and a shared base after its heirs."""
        line: list[Value] = []
        sources = dict.fromkeys([(path, key), *self._added((CLASS, path, key), BASES)])
        for at, bases in (each for source in sources for each in self.meanings(*source)):
            for expr in bases[1:] if bases[0] == TUPLE else ():  # files may disagree on what a shared key is
                for base in self.evaluate(at, expr):
                    if base[0] == OBJECT and base[1:] != (path, key):
                        line += self.ancestry(base[1], base[2])
                    elif base[0] == SHAPE:
                        line.append(base)
        last_places = reversed(dict.fromkeys(reversed(line)))
        return ((CLASS, path, key), *last_places)[:_MOST_ANCESTORS]

    @remembered
    def _inherited(self, path: str, key: str, name: str, above: bool) -> Values:
        slots: Values = ()
        ancestors = self.ancestry(path, key)[above:]
        for ancestor in ancestors:
            if ancestor[0] == SHAPE:
                found = self._shape_member(ancestor[1], ancestor[2], name)
            else:
                found = (
                    self._prepended(ancestor, name)
                    or self.entry(ancestor[1], f"{ancestor[2]}.{name}")
                    or self._extension(ancestor, name)
                )
            if not found:
                continue
            if LABEL in name and ancestor[0] != SHAPE:  # an extension's overload is as likely as the type's own
                found = distinct(found + self._extension(ancestor, name))
            kind = found[0][4] if found[0][0] == VARIABLE else None
            if kind != SLOT:  # assigning to an inherited field defines no new one
                return found + slots if kind == "field" else found
            slots += found
        return slots

    def _prepended(self, owner: Value, name: str) -> Values:
        if not language(owner[1]).prepends:
            return ()
        listed = self.meanings(owner[1], owner[2] + PREPENDED)
        modules = (each for at, bases in listed for base in bases[1:] for each in self.evaluate(at, base))
        return next(
            filter(None, (self.entry(each[1], f"{each[2]}.{name}") for each in modules if each[0] == OBJECT)), ()
        )

    def _extension(self, owner: Value, name: str) -> Values:
        return distinct(tuple(each for added in self._added(owner, name) for each in self.entry(*added)))

    def _added(self, owner: Value, name: str) -> list[tuple[str, str]]:
        """What was added from outside is filed under the type's bare name, which others may share."""
        if not language(owner[1]).extensions or owner[2][0] != SHARED:
            return []
        family, _, full_name = owner[2].partition(":")
        return [
            (path, key)
            for path, added in self.meanings(owner[1], extension_key(family, full_name.rpartition(".")[2], name))
            for extended, key in added[1:]
            if any(each[0] in (OBJECT, ME, MY_CLASS) and each[2] == owner[2] for each in self.evaluate(path, extended))
        ]
