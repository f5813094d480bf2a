"""Looks a name up in a file, in a namespace, or in a class and its bases."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from ctxls.code.graph.resolution import values as v
from ctxls.code.graph.resolution.fact_source import home_of
from ctxls.code.graph.resolution.recorded_reads import RecordingLookups, memoize
from ctxls.code.graph.resolution.values import Value, Values, distinct
from ctxls.code.languages import facts, rules_for
from ctxls.code.languages.expressions import ALL, FUNCTION, HERE, RECORD, TUPLE, Expr
from ctxls.code.languages.facts import SHARED, SLOT, extension_key

_MOST_ANCESTORS = 64
_EXTENDED = v.INSTANCES | v.RECEIVERS  # what the type that an extension names can evaluate to


def _may_be_type(reference: Value) -> bool:
    return bool(reference[0] != v.CALLABLE and (reference[0] != v.VARIABLE or reference[4] == "type"))


class NameLookup(RecordingLookups, ABC):
    """Its methods return *references*: values in which a variable is not yet replaced by what it holds."""

    @abstractmethod
    def resolve(self, path: str, expr: Expr) -> Values:
        """Return the references that an expression in that file stands for."""

    @abstractmethod
    def evaluate(self, path: str, expr: Expr) -> Values:
        """Resolve an expression, and replace each variable by the values that it holds."""

    def look_up_key(self, path: str, key: str) -> Values:
        kind = self.kind(path, key)
        if kind is None:
            return ()
        path = home_of(path, key)
        if kind == facts.ALIAS:
            return self._resolve_alias(path, key)
        if kind in facts.CLASSES:
            return ((v.CLASS, path, key),)
        if kind in facts.FUNCTIONS:
            return ((v.CALLABLE, path, key, None),)
        if kind == "namespace":
            return ((v.NAMESPACE, path, key),)
        return ((v.VARIABLE, path, key, None, kind),) if kind in facts.VARIABLES or kind in (SLOT, "type") else ()

    @memoize
    def _resolve_alias(self, path: str, key: str) -> Values:
        return distinct(tuple(each for at, meaning in self.meanings(path, key) for each in self.resolve(at, meaning)))

    @memoize
    def look_up_name(self, path: str, name: str, context: str, types_only: bool) -> Values:
        for place in self._search_places(path, context):
            if place is None:
                found = self.look_up_key(path, name)
            else:
                found = self._module_member(place, name, True) if place[0] == v.FILE else self.member(place, name)
            if found and (not types_only or place is None or _may_be_type(found[0])):
                return found
        rules = rules_for(path)
        return v.EXTERNAL if name in rules.builtins else ((v.UNRESOLVED, rules.implicit_self, name),)

    @memoize
    def _search_places(self, path: str, context: str) -> tuple[Value | None, ...]:
        """Return where the names of a context are looked up, in order. None stands for the file's own top level."""
        places: list[Value | None] = []
        for _, listed in self.meanings(path, facts.PLACES + context):
            for place in listed[1:]:
                places += (None,) if place == HERE else self.evaluate(path, place)
        return tuple(each for each in places if each is None or each[0] in v.IN_PROJECT)

    def member(self, owner: Value, name: str) -> Values:
        """Return the owner's member of that name, or nothing if it has none."""
        tag = owner[0]
        if tag in v.WITH_CLASS:
            found = self._class_member(owner[1], owner[2], name, tag == v.SUPER)
            if found and tag in v.CLASSES and rules_for(owner[1]).function_members:
                found = self._static_namesake(found[0], name) or found
            return tuple((*each[:3], owner, *each[4:]) if each[0] in v.WITH_RECEIVER else each for each in found)
        if tag == v.FILE:
            return self._module_member(owner, name, False)
        if tag == v.NAMESPACE:
            return self._namespace_member(owner, name)
        if tag == v.SHAPE:
            return self._shape_member(owner[1], owner[2], name)
        if tag == v.CALLABLE:
            return self.look_up_key(owner[1], f"{owner[2]}.{name}") if rules_for(owner[1]).function_members else ()
        return v.EXTERNAL if owner is v.EXTERNAL[0] else ()

    def _static_namesake(self, member: Value, name: str) -> Values:
        """Return the static member that a class has beside its instances' member of the same name."""
        if member[0] not in v.WITH_RECEIVER:
            return ()
        return self.look_up_key(member[1], f"{member[2].rpartition('.')[0]}{facts.CLASS_SIDE}.{name}")

    @memoize
    def _shape_member(self, path: str, shape: Expr, name: str) -> Values:
        if shape[0] == RECORD:
            return next((self.resolve(path, field[1]) for field in shape[1:] if field[0] == name), ())
        if shape[0] == ALL:
            for part in shape[1:]:
                owners = (owner for owner in self.evaluate(path, part) if owner is not v.EXTERNAL[0])
                if found := tuple(each for owner in owners for each in self.member(owner, name)):
                    return distinct(found)
            return ()
        member = None if shape[0] == FUNCTION else rules_for(path).collection_member(shape, name)
        return () if member is None else self.resolve(path, member)

    # Modules and namespaces

    @memoize
    def _module_member(self, file: Value, name: str, wildcard: bool) -> Values:
        path = file[1]
        rules = rules_for(path)
        for source in (file, *self._wildcard_sources(file)):
            visible = (source is file and not wildcard) or self._is_public(source[1], name)
            if visible and (found := self.look_up_key(source[1], rules.export_prefix + name)):
                return found
        if rules.whole_export and not rules.wildcard_skips(name):
            meanings = self.meanings(path, rules.whole_export)
            whole = (each for _, meaning in meanings for each in self.evaluate(path, meaning))
            return tuple(each for owner in whole for each in self.member(owner, name))
        submodule = rules.find_submodule(self, path, name) if rules.find_submodule and not wildcard else None
        return ((v.FILE, submodule, ""),) if submodule else ()

    def _is_public(self, path: str, name: str) -> bool:
        """Say whether a wildcard import of that file takes the name."""
        for _, listed in self.meanings(path, facts.PUBLIC):
            return name in listed
        return not rules_for(path).wildcard_skips(name)

    @memoize
    def _namespace_member(self, namespace: Value, name: str) -> Values:
        # This is tried before the wildcard imports are resolved, because they may start from this very name.
        if found := self.look_up_key(namespace[1], f"{namespace[2]}.{name}"):
            return found
        for source in self._wildcard_sources(namespace):
            if found := self.look_up_key(source[1], f"{source[2]}.{name}"):
                return found
        return ()

    @memoize
    def _wildcard_sources(self, module: Value) -> Values:
        """Return the modules whose every name this one exports again, directly or through others."""
        found = [module]
        for each in found:
            key = f"{rules_for(each[1]).export_prefix}*" if each[0] == v.FILE else f"{each[2]}.*"
            for path, listed in self.meanings(each[1], key):
                for expr in listed[1:]:
                    sources = self.evaluate(path, expr)
                    found += (new for new in sources if new[0] == module[0] and new not in found)
        return tuple(found[1:])

    # Classes

    @memoize
    def ancestry(self, path: str, key: str) -> Values:
        """Return the class and its bases in the order of lookup: depth first, a shared base after its subclasses."""
        order: list[Value] = []
        for base in self._direct_bases(path, key):
            if base[0] == v.OBJECT and base[1:] != (path, key):
                order += self.ancestry(base[1], base[2])
            elif base[0] == v.SHAPE:
                order.append(base)
        last_places = reversed(dict.fromkeys(reversed(order)))
        return ((v.CLASS, path, key), *last_places)[:_MOST_ANCESTORS]

    def _direct_bases(self, path: str, key: str) -> Iterator[Value]:
        sources = dict.fromkeys([(path, key), *self._extension_keys((v.CLASS, path, key), facts.BASES)])
        for at, bases in (each for source in sources for each in self.meanings(*source)):
            for expr in bases[1:] if bases[0] == TUPLE else ():  # files may disagree on what a shared key is
                yield from self.evaluate(at, expr)

    @memoize
    def foreign_bases(self, path: str, key: str) -> Values:
        """Return the bases, direct or not, whose members are not known."""
        classes = (each for each in self.ancestry(path, key) if each[0] == v.CLASS)
        bases = (base for each in classes for base in self._direct_bases(each[1], each[2]))
        return distinct(tuple(base for base in bases if base[0] not in (v.OBJECT, v.SHAPE)))

    @memoize
    def _class_member(self, path: str, key: str, name: str, bases_only: bool) -> Values:
        slots: Values = ()
        for ancestor in self.ancestry(path, key)[1 if bases_only else 0 :]:
            if ancestor[0] == v.SHAPE:
                found = self._shape_member(ancestor[1], ancestor[2], name)
            else:
                found = (
                    self._prepended_member(ancestor, name)
                    or self.look_up_key(ancestor[1], f"{ancestor[2]}.{name}")
                    or self._extension_member(ancestor, name)
                )
            if not found:
                continue
            if facts.LABEL in name and ancestor[0] != v.SHAPE:  # an extension's overload is as likely as the type's own
                found = distinct(found + self._extension_member(ancestor, name))
            kind = found[0][4] if found[0][0] == v.VARIABLE else None
            if kind != SLOT:  # assigning to an inherited field defines no new one
                return found + slots if kind == "field" else found
            slots += found
        return slots

    def _prepended_member(self, owner: Value, name: str) -> Values:
        if not rules_for(owner[1]).prepends:
            return ()
        listed = self.meanings(owner[1], owner[2] + facts.PREPENDED)
        modules = (each for at, bases in listed for base in bases[1:] for each in self.evaluate(at, base))
        members = (self.look_up_key(each[1], f"{each[2]}.{name}") for each in modules if each[0] == v.OBJECT)
        return next(filter(None, members), ())

    def _extension_member(self, owner: Value, name: str) -> Values:
        return distinct(tuple(each for added in self._extension_keys(owner, name) for each in self.look_up_key(*added)))

    def _extension_keys(self, owner: Value, name: str) -> list[tuple[str, str]]:
        """Return the paths and keys of the type's extensions. They are filed by its bare name, which others share."""
        if not rules_for(owner[1]).extensions or owner[2][0] != SHARED:
            return []
        family, _, full_name = owner[2].partition(":")
        return [
            (path, key)
            for path, added in self.meanings(owner[1], extension_key(family, full_name.rpartition(".")[2], name))
            for extended, key in added[1:]
            if any(each[0] in _EXTENDED and each[2] == owner[2] for each in self.evaluate(path, extended))
        ]
