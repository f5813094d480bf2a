"""Works out what the methods of a language's standard collections return, from that language's lists of names."""

from typing import NamedTuple

from ctxls.code.languages.expressions import FUNCTION, MANY, MAP, OUTSIDE, TUPLE, UNKNOWN, Expr, either


class CollectionMethods(NamedTuple):
    """The names of methods, between spaces, by what they return. `member` is a `Language.collection_member`."""

    # Of lists, sets, tuples and iterators. The first three also pass the elements to a callback.
    element: str = ""
    elements: str = ""  # some or all of them, in another collection
    visiting: str = ""  # whatever the callback makes of them
    reducing: str = ""  # the same, where an element is the callback's second parameter
    scalar: str = ""  # a number or a string
    # Of maps
    value: str = ""
    values: str = ""
    keys: str = ""
    pairs: str = ""
    copy: str = ""
    values_property: str = ""  # it is read, not called

    def member(self, shape: Expr, name: str) -> Expr:
        return self._map_member(shape, name) if shape[0] == MAP else self._list_member(shape, name)

    def _map_member(self, shape: Expr, name: str) -> Expr:
        _, key, value = shape
        if name == self.values_property:
            return (MANY, value)
        results = (
            (self.value, value),
            (self.values, (MANY, value)),
            (self.keys, (MANY, key)),
            (self.pairs, (MANY, (TUPLE, key, value))),
            (self.copy, shape),
        )
        return (FUNCTION, next((result for names, result in results if name in names.split()), UNKNOWN))

    def _list_member(self, shape: Expr, name: str) -> Expr:
        element = shape[1] if shape[0] == MANY else either(*shape[1:])
        callback = (FUNCTION, UNKNOWN, element, element if "sort" in name.lower() else OUTSIDE)
        members = (
            (self.element, (FUNCTION, element, callback)),
            (self.elements, (FUNCTION, (MANY, element), callback)),
            (self.visiting, (FUNCTION, (MANY, UNKNOWN), callback)),
            (self.reducing, (FUNCTION, UNKNOWN, (FUNCTION, UNKNOWN, UNKNOWN, element))),
            (self.scalar, (FUNCTION, OUTSIDE)),
        )
        return next((member for names, member in members if name in names.split()), (FUNCTION, UNKNOWN))


USUAL_NAMES = CollectionMethods(reducing="reduce", values="values", keys="keys")  # several languages add to these
