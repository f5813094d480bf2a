"""Works out the value of an expression, through calls, fields and collections."""

from ctxls.code.graph.resolution import values as v
from ctxls.code.graph.resolution.fact_source import home_of
from ctxls.code.graph.resolution.library_types import (
    first_with_receiver,
    is_library_object,
    known_receiver,
    library_object,
)
from ctxls.code.graph.resolution.overload_choice import OverloadChooser
from ctxls.code.graph.resolution.recorded_reads import memoize
from ctxls.code.graph.resolution.values import Value, Values, distinct
from ctxls.code.languages import expressions as x
from ctxls.code.languages import rules_for
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.facts import SHARED, TYPE_SIDE, extension_key

# By the tag of an expression, how it changes the tag of its operand's value.
_RETAGGED = {
    x.SELF: {v.CLASS: v.SELF},
    x.SUPER: {v.CLASS: v.SUPER, v.SELF_CLASS: v.SUPER},
    x.CLASS_OF: {v.OBJECT: v.CLASS, v.SELF: v.SELF_CLASS},
}


class Evaluator(OverloadChooser):
    def resolve(self, path: str, expr: Expr) -> Values:
        tag = expr[0]
        if tag == x.ATTR:
            name = expr[2]
            found: Values = ()
            for owner in self.evaluate(path, expr[1]):
                extensions = self._visible_extensions(path, owner, name, expr[3]) if len(expr) > 3 else ()
                found += extensions or self.member(owner, name) or self._missing_member(path, owner, expr)
                if owner is v.EXTERNAL[0] and rules_for(path).extensions:
                    found += self._extensions_of_external_types(path, name)
            return distinct(found) if found else ((v.UNRESOLVED, True, name),)
        if tag in x.NAME_TAGS:
            return self.look_up_name(path, expr[1], expr[2], tag == x.TYPE)
        if tag == x.OVERLOAD:
            return self.choose_overloads(path, self.resolve(path, expr[1]), expr[2:])
        if tag == x.DEF:
            return self.look_up_key(path, expr[1]) or v.ANYTHING
        if tag == x.MODULE:
            return self._resolve_module(path, expr[1])
        if tag == x.SPACE:
            return ((v.NAMESPACE, home_of(path, expr[1]), expr[1]),)
        if tag in x.DERIVED_TAGS:
            return self._evaluate_derived(path, expr)
        if tag == x.EITHER:
            return distinct(tuple(each for option in expr[1:] for each in self.resolve(path, option)))
        if tag == x.FIRST:
            options = [self.resolve(path, option) for option in expr[1:]]
            known = (found for found in options if any(each[0] != v.UNRESOLVED for each in found))
            return next(known, None) or first_with_receiver(options)
        if tag in x.SHAPE_TAGS:
            return ((v.SHAPE, path, expr),)
        return v.EXTERNAL if expr == x.OUTSIDE else v.ANYTHING

    def _missing_member(self, path: str, owner: Value, member: Expr) -> Values:
        name = member[2]
        if owner[0] == v.NAMESPACE and owner[2][0] == SHARED and rules_for(owner[1]).open_namespaces:
            return ((v.NAMESPACE, owner[1], f"{owner[2]}.{name}"),)
        if receiver := known_receiver(self, owner):
            extensions = self.look_up_name(path, f"+{name}", member[3], False) if len(member) > 3 else ()
            if all(each[0] != v.NAMESPACE for each in extensions):
                return ((v.UNRESOLVED, True, name, receiver),)
        return ((v.UNRESOLVED, True, name),)

    @memoize
    def _extensions_of_external_types(self, path: str, name: str) -> Values:
        """Return the members of that name that the project adds to any library's type. The receiver may be of any."""
        found: Values = ()
        for at, added in self.meanings(path, extension_key(SHARED + rules_for(path).suffixes[0][1:], "", name)):
            for extended, key in added[1:]:
                if all(each[0] not in v.WITH_CLASS for each in self.evaluate(at, extended)):
                    found += self.look_up_key(at, key)
        return found + v.ANYTHING if found else ()

    def _visible_extensions(self, path: str, owner: Value, name: str, context: str) -> Values:
        """Return the extensions of that name that are visible in `context`.

        Those of types that the project does not define are in the namespace `+name`, under their receiver's tag.
        """
        if owner[0] in v.INSTANCES:
            return () if self.member(owner, name) else self._extensions_by_alias(path, owner, name, context)
        if owner is not v.EXTERNAL[0] and owner[0] != v.SHAPE and (owner[0] != v.NAMESPACE or self.member(owner, name)):
            return ()
        for group in self.look_up_name(path, f"+{name}", context, False):
            if group[0] == v.NAMESPACE:
                tag = owner[2][0] if owner[0] == v.SHAPE else x.OUTSIDE[0]
                found = () if owner[0] == v.NAMESPACE else self.member(group, str(tag))
                return found or ((v.UNRESOLVED, True, name),)
        return ()

    def _extensions_by_alias(self, path: str, owner: Value, name: str, context: str) -> Values:
        """Return the visible extensions whose receiver is written as an alias of the owner's class or of a base."""
        classes = {each[2] for each in self.ancestry(owner[1], owner[2]) if each[0] == v.CLASS}
        groups = (each for each in self.look_up_name(path, f"+{name}", context, False) if each[0] == v.NAMESPACE)
        found: Values = ()
        for at, added in (listed for group in groups for listed in self.meanings(group[1], group[2])):
            for extended, key in added[1:]:
                if any(each[0] == v.OBJECT and each[2] in classes for each in self.evaluate(at, extended)):
                    found += self.look_up_key(at, key)
        return distinct(found)

    def evaluate(self, path: str, expr: Expr) -> Values:
        return self.dereference(self.resolve(path, expr))

    def dereference(self, references: Values) -> Values:
        """Replace each variable by the values that it holds."""
        for reference in references:
            if reference[0] == v.VARIABLE:
                break
        else:
            return references
        values: Values = ()
        for each in references:
            if each[0] == v.VARIABLE:
                values += v.bind_receiver(self._variable_values(each[1], each[2]), each[3])
            else:
                values += (each,)
        return distinct(values)

    @memoize
    def _variable_values(self, path: str, key: str) -> Values:
        if not (meanings := self.meanings(path, key)):
            return v.ANYTHING
        values = (each for at, meaning in meanings for each in self.evaluate(at, meaning))
        kept = (each if each[0] != v.UNRESOLVED or is_library_object(each) else v.ANYTHING[0] for each in values)
        return distinct(tuple(kept))

    @memoize
    def _resolve_module(self, path: str, specifier: str) -> Values:
        found = rules_for(path).find_module(self, path, specifier)
        return ((v.FILE, found, ""),) if isinstance(found, str) else self.resolve(path, found)

    @memoize
    def _evaluate_derived(self, path: str, expr: Expr) -> Values:
        tag = expr[0]
        found: Values = ()
        if tag == x.INSTANCE:
            for reference in self.resolve(path, expr[1]):
                found += library_object(path, expr[1], reference) or self._instance(reference)
            return distinct(found)
        references = self.resolve(path, expr[1])
        if tag == x.CALL and len(references) == 1 and references[0][0] == v.VARIABLE and references[0][4] == "type":
            return self._instance(references[0])  # calling a type's alias constructs it, or converts to it
        for value in self.dereference(references):
            if tag == x.CALL:
                found += self.call(value)
            elif tag == x.PARAMETER:
                found += self._signature_part(value, 2 + expr[2])
            elif tag in (x.ITEM, x.INDEX):
                found += self._element(value, tag, expr[-1] if tag == x.INDEX else None)
            elif value[0] in _RETAGGED[tag]:
                found += ((_RETAGGED[tag][value[0]], *value[1:]),)
            elif tag == x.SELF:  # of an object literal, or of a function with a prototype
                found += self._instance(value) if value[0] == v.CALLABLE else (value,)
            else:
                found += v.ANYTHING
        return distinct(found)

    def _instance(self, reference: Value) -> Values:
        """Return an instance of the type. That of a library's type is unknown, as the project may implement it."""
        tag = reference[0]
        if tag in v.CLASSES:
            return ((v.OBJECT if tag == v.CLASS else v.SELF, *reference[1:]),)
        if tag not in (v.VARIABLE, v.CALLABLE):
            return v.ANYTHING
        if tag == v.VARIABLE and reference[4] == "type":
            return self.dereference((reference,))
        others = self.look_up_key(reference[1], reference[2] + TYPE_SIDE)
        if tag == v.CALLABLE and not others:
            return ((v.OBJECT, *reference[1:3]),)
        return tuple(each for other in others or self.dereference((reference,)) for each in self._instance(other))

    def call(self, value: Value) -> Values:
        if value[0] in v.CLASSES:
            return self._instance(value)
        return self._signature_part(value, 1)

    def operators(self, value: Value) -> Values:
        """Return the methods that run when a class or an object is called."""
        rules = rules_for(value[1])
        names = rules.constructors if value[0] in v.CLASSES else (rules.call_operator,)
        return next(filter(None, (self.member(value, name) for name in names)), ())

    def _signature_part(self, value: Value, position: int) -> Values:
        """Return the result (position 1) or a parameter (from position 2) of something that can be called."""
        tag = value[0]
        if tag == v.CALLABLE and position == 1 and len(value) > 4 and not _lacks_results(value[4]):
            results = (each for overload in value[4] for each in self.evaluate(overload.path, overload.result))
            return v.bind_receiver(distinct(tuple(results)), value[3])
        if tag == v.CALLABLE:
            return v.bind_receiver(self._declared_part(value[1], value[2], position), value[3])
        if tag == v.SHAPE and value[2][0] == x.FUNCTION:
            return self.evaluate(value[1], value[2][position]) if position < len(value[2]) else ()
        if tag in v.CLASSES_AND_INSTANCES or (tag == v.SHAPE and value[2][0] in (x.RECORD, x.ALL)):
            return self._operator_part(value, position) or v.ANYTHING
        return () if value is v.EXTERNAL[0] and position > 1 else v.ANYTHING

    @memoize
    def _operator_part(self, value: Value, position: int) -> Values:
        operators = self.dereference(self.operators(value))
        if not operators and value[0] == v.SHAPE and value[2][0] == x.ALL:
            operators = tuple(each for part in value[2][1:] for each in self.evaluate(value[1], part))
        return distinct(tuple(each for operator in operators for each in self._signature_part(operator, position)))

    @memoize
    def _declared_part(self, path: str, key: str, position: int) -> Values:
        meanings = self.meanings(path, key)
        parts = [(at, each[position]) for at, each in meanings if each[0] == x.FUNCTION and position < len(each)]
        return distinct(tuple(each for at, part in parts for each in self.evaluate(at, part))) if parts else v.ANYTHING

    def _element(self, value: Value, tag: int, position: int | None) -> Values:
        if value[0] == v.SHAPE:
            return self._shape_element(value[1], value[2], tag, position)
        if value[0] in v.CLASSES:
            return (value,)  # a generic class given its arguments, or an enumeration
        if value[0] not in v.INSTANCES:
            return v.ANYTHING
        for ancestor in self.ancestry(value[1], value[2]):
            if ancestor[0] == v.SHAPE:
                return self._shape_element(ancestor[1], ancestor[2], tag, position)
        rules = rules_for(value[1])
        for name in rules.index_operators if tag == x.INDEX else rules.next_methods + rules.iterator_methods:
            results = tuple(each for method in self.dereference(self.member(value, name)) for each in self.call(method))
            if results and name not in rules.iterator_methods:
                return results
            shapes = (each for each in results if each[0] == v.SHAPE)
            if items := tuple(item for each in shapes for item in self._element(each, tag, None)):
                return items
        return v.ANYTHING

    def _shape_element(self, path: str, shape: Expr, tag: int, position: int | None) -> Values:
        if shape[0] == x.MAP and tag == x.ITEM:
            return self.evaluate(path, shape[1] if rules_for(path).iterates_keys else (x.TUPLE, *shape[1:]))
        if shape[0] in (x.MANY, x.MAP):
            return self.evaluate(path, shape[-1]) or v.ANYTHING
        if shape[0] == x.TUPLE:
            chosen = shape[1:] if position is None else shape[1 + position : 2 + position]
            return self.evaluate(path, (x.EITHER, *chosen))
        if shape[0] == x.RECORD and tag == x.INDEX:
            return self.evaluate(path, x.either(x.UNKNOWN, *(field[1] for field in shape[1:])))
        return v.ANYTHING


def _lacks_results(overloads: tuple[v.ChosenOverload, ...]) -> bool:
    """Say whether the result must be taken from the key's meaning, which has what was inferred from the bodies."""
    return any(each.result == x.NOTHING for each in overloads)
