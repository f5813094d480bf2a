"""Working out what an expression is, through calls, fields and collections."""

from ctxls.code.graph.resolution.answer_cache import remembered
from ctxls.code.graph.resolution.members import Members
from ctxls.code.graph.resolution.questions import home, language
from ctxls.code.graph.resolution.values import (
    ANYTHING,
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
    received,
)
from ctxls.code.languages import expressions as x
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.facts import SHARED, TYPE_SIDE, extension_key

_RETAGGED = {
    x.SELF: {CLASS: ME},
    x.SUPER: {CLASS: PARENTS, MY_CLASS: PARENTS},
    x.CLASS_OF: {OBJECT: CLASS, ME: MY_CLASS},
}


class Evaluator(Members):
    def refer(self, path: str, expr: Expr) -> Values:
        tag = expr[0]
        if tag == x.ATTR:
            name = expr[2]
            found: Values = ()
            for owner in self.evaluate(path, expr[1]):
                imported = self._in_sight(path, owner, name, expr[3]) if len(expr) > 3 else ()
                found += imported or self.member(owner, name) or _missing(owner, name)
                if owner is FOREIGN[0] and language(path).extensions:
                    found += self._added_outside(path, name)
            return distinct(found) if found else ((UNSURE, True, name),)
        if tag <= x.TYPE:
            return self.name(path, expr[1], expr[2], tag == x.TYPE)
        if tag == x.DEF:
            return self.entry(path, expr[1]) or ANYTHING
        if tag == x.MODULE:
            return self._module(path, expr[1])
        if tag == x.SPACE:
            return ((NAMESPACE, home(path, expr[1]), expr[1]),)
        if tag <= x.PARAMETER:
            return self._derived(path, expr)
        if tag == x.EITHER:
            return distinct(tuple(each for option in expr[1:] for each in self.refer(path, option)))
        if tag == x.FIRST:
            options = [self.refer(path, option) for option in expr[1:]]
            known = (found for found in options if any(each[0] != UNSURE for each in found))
            return next(known, options[0])
        if tag <= x.ALL:
            return ((SHAPE, path, expr),)
        return FOREIGN if expr == x.OUTSIDE else ANYTHING

    @remembered
    def _added_outside(self, path: str, name: str) -> Values:
        """The project's additions to types from outside. Which of those types a receiver has is not known."""
        found: Values = ()
        for at, added in self.meanings(path, extension_key(SHARED + language(path).suffixes[0][1:], "", name)):
            for extended, key in added[1:]:
                if all(each[0] > PARENTS for each in self.evaluate(at, extended)):
                    found += self.entry(at, key)
        return found + ANYTHING if found else ()

    def _in_sight(self, path: str, owner: Value, name: str, context: str) -> Values:
        """Extensions of what the project does not define: the namespace `+name` has them under their receiver's tag."""
        if owner[0] in (OBJECT, ME):
            return () if self.member(owner, name) else self._through_alias(path, owner, name, context)
        if owner is not FOREIGN[0] and owner[0] != SHAPE and (owner[0] != NAMESPACE or self.member(owner, name)):
            return ()
        for group in self.name(path, f"+{name}", context, False):
            if group[0] == NAMESPACE:
                tag = owner[2][0] if owner[0] == SHAPE else x.OUTSIDE[0]
                return (owner[0] != NAMESPACE and self.member(group, str(tag))) or ((UNSURE, True, name),)
        return ()

    def _through_alias(self, path: str, owner: Value, name: str, context: str) -> Values:
        """An extension in sight whose receiver is written as another name for the owner's class, or for a base."""
        line = {each[2] for each in self.ancestry(owner[1], owner[2]) if each[0] == CLASS}
        groups = (each for each in self.name(path, f"+{name}", context, False) if each[0] == NAMESPACE)
        found: Values = ()
        for at, added in (listed for group in groups for listed in self.meanings(group[1], group[2])):
            for extended, key in added[1:]:
                if any(each[0] == OBJECT and each[2] in line for each in self.evaluate(at, extended)):
                    found += self.entry(at, key)
        return distinct(found)

    def evaluate(self, path: str, expr: Expr) -> Values:
        return self.settle(self.refer(path, expr))

    def settle(self, references: Values) -> Values:
        """Replaces variables by what they hold."""
        for reference in references:
            if reference[0] == VARIABLE:
                break
        else:
            return references
        values: Values = ()
        for each in references:
            values += received(self._held(each[1], each[2]), each[3]) if each[0] == VARIABLE else (each,)
        return distinct(values)

    @remembered
    def _held(self, path: str, key: str) -> Values:
        meanings = self.meanings(path, key)
        values = tuple(each for at, meaning in meanings for each in self.evaluate(at, meaning))
        return distinct(tuple(ANYTHING[0] if each[0] == UNSURE else each for each in values)) if meanings else ANYTHING

    @remembered
    def _module(self, path: str, specifier: str) -> Values:
        found = language(path).find_module(self, path, specifier)
        return ((FILE, found, ""),) if isinstance(found, str) else self.refer(path, found)

    @remembered
    def _derived(self, path: str, expr: Expr) -> Values:
        tag = expr[0]
        found: Values = ()
        if tag == x.INSTANCE:
            for reference in self.refer(path, expr[1]):
                found += self._instance(reference)
            return distinct(found)
        for value in self.evaluate(path, expr[1]):
            if tag == x.CALL:
                found += self.call(value)
            elif tag == x.PARAMETER:
                found += self._signature_part(value, 2 + expr[2])
            elif tag in (x.ITEM, x.INDEX):
                found += self._element(value, tag, expr[-1] if tag == x.INDEX else None)
            elif value[0] in _RETAGGED[tag]:
                found += ((_RETAGGED[tag][value[0]], *value[1:]),)
            elif tag == x.SELF:  # of an object literal, or of a function with a prototype
                found += self._instance(value) if value[0] == CALLABLE else (value,)
            else:
                found += ANYTHING
        return distinct(found)

    def _instance(self, reference: Value) -> Values:
        """A type from outside may be an interface that the project implements, so its instance is unknown."""
        tag = reference[0]
        if tag in (CLASS, MY_CLASS):
            return ((OBJECT if tag == CLASS else ME, *reference[1:]),)
        if tag not in (VARIABLE, CALLABLE):
            return ANYTHING
        if tag == VARIABLE and reference[4] == "type":
            return self.settle((reference,))
        others = self.entry(reference[1], reference[2] + TYPE_SIDE)
        if tag == CALLABLE and not others:
            return ((OBJECT, *reference[1:3]),)
        return tuple(each for other in others or self.settle((reference,)) for each in self._instance(other))

    def call(self, value: Value) -> Values:
        if value[0] in (CLASS, MY_CLASS):
            return self._instance(value)
        return self._signature_part(value, 1)

    def operators(self, value: Value) -> Values:
        """What runs when a class or an object is called."""
        rules = language(value[1])
        names = rules.constructors if value[0] in (CLASS, MY_CLASS) else (rules.call_operator,)
        return next(filter(None, (self.member(value, name) for name in names)), ())

    def _signature_part(self, value: Value, position: int) -> Values:
        """The result (position 1) or a parameter of something that can be called."""
        tag = value[0]
        if tag == CALLABLE:
            return received(self._declared_part(value[1], value[2], position), value[3])
        if tag == SHAPE and value[2][0] == x.FUNCTION:
            return self.evaluate(value[1], value[2][position]) if position < len(value[2]) else ()
        if tag <= MY_CLASS or (tag == SHAPE and value[2][0] in (x.RECORD, x.ALL)):
            return self._operator_part(value, position) or ANYTHING
        return () if value is FOREIGN[0] and position > 1 else ANYTHING

    @remembered
    def _operator_part(self, value: Value, position: int) -> Values:
        operators = self.settle(self.operators(value))
        if not operators and value[0] == SHAPE and value[2][0] == x.ALL:
            operators = tuple(each for part in value[2][1:] for each in self.evaluate(value[1], part))
        return distinct(tuple(each for operator in operators for each in self._signature_part(operator, position)))

    @remembered
    def _declared_part(self, path: str, key: str, position: int) -> Values:
        signatures = [
            (at, meaning)
            for at, meaning in self.meanings(path, key)
            if meaning[0] == x.FUNCTION and position < len(meaning)
        ]
        values = tuple(each for at, meaning in signatures for each in self.evaluate(at, meaning[position]))
        return distinct(values) if signatures else ANYTHING

    def _element(self, value: Value, tag: int, position: int | None) -> Values:
        if value[0] == SHAPE:
            return self._shape_element(value[1], value[2], tag, position)
        if value[0] in (CLASS, MY_CLASS):
            return (value,)  # a generic class given its arguments, or an enumeration
        if value[0] not in (OBJECT, ME):
            return ANYTHING
        for ancestor in self.ancestry(value[1], value[2]):
            if ancestor[0] == SHAPE:
                return self._shape_element(ancestor[1], ancestor[2], tag, position)
        names = ("__getitem__",) if tag == x.INDEX else ("__next__", "__iter__")
        for name in names:
            results = tuple(each for method in self.settle(self.member(value, name)) for each in self.call(method))
            if results and name != "__iter__":
                return results
            shapes = (each for each in results if each[0] == SHAPE)
            if items := tuple(item for each in shapes for item in self._element(each, tag, None)):
                return items
        return ANYTHING

    def _shape_element(self, path: str, shape: Expr, tag: int, position: int | None) -> Values:
        if shape[0] == x.MAP and tag == x.ITEM:
            return self.evaluate(path, shape[1] if language(path).iterates_keys else (x.TUPLE, *shape[1:]))
        if shape[0] in (x.MANY, x.MAP):
            return self.evaluate(path, shape[-1]) or ANYTHING
        if shape[0] == x.TUPLE:
            chosen = shape[1:] if position is None else shape[1 + position : 2 + position]
            return self.evaluate(path, (x.EITHER, *chosen))
        if shape[0] == x.RECORD and tag == x.INDEX:
            return self.evaluate(path, x.either(x.UNKNOWN, *(field[1] for field in shape[1:])))
        return ANYTHING


def _missing(owner: Value, name: str) -> Values:
    if owner[0] == NAMESPACE and owner[2][0] == SHARED and language(owner[1]).open_namespaces:
        return ((NAMESPACE, owner[1], f"{owner[2]}.{name}"),)
    return ((UNSURE, True, name),)
