"""Types and declarators. A pointer, smart or not, is taken for a collection of what it points to."""

from typing import NamedTuple

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.c.name_lookup import TEMPLATES, CNameReader
from ctxls.code.languages.common.syntax_nodes import code_children, field_children, find_child, first_child
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, bounded, derived
from ctxls.code.languages.facts import ANNOTATES

TYPE_NAMES = ("type_identifier", "qualified_identifier", "template_type")

_HOLDERS = frozenset(
    "unique_ptr shared_ptr weak_ptr scoped_ptr intrusive_ptr optional expected vector list forward_list deque array "
    "span set multiset unordered_set flat_hash_set queue priority_queue stack initializer_list reference_wrapper "
    "QList QVector QPointer QScopedPointer QSharedPointer".split()
)
_MAPS = frozenset("map multimap unordered_map flat_hash_map QMap QHash".split())


class Declared(NamedTuple):
    name: Node | None
    value: Expr  # for a function, what it returns
    function: Node | None  # its declarator, if it is a function and no pointer to one
    initial: Node | None
    direct: bool  # neither a pointer nor a reference


class CTypeReader(CNameReader):
    def type_of(self, node: Node | None) -> Expr:
        """What a value of that type is."""
        if node is None:
            return UNKNOWN
        if node.type in ("primitive_type", "sized_type_specifier"):
            return OUTSIDE
        if node.type == "type_descriptor":
            base = self.type_of(node.child_by_field_name("type"))
            return self.declared(node.child_by_field_name("declarator"), base).value
        if node.type not in TYPE_NAMES:
            return self.visit(node)
        words, last = self.words(node)
        if words[-1].endswith("iterator") and words[0] == "std":
            return self._iterated(node)
        what = self.named(words, tags.TYPE)
        self.record_use(ANNOTATES, what, node)
        given = self.template_arguments(last)
        shape = OUTSIDE if what is OUTSIDE and not given else UNKNOWN
        if given and words[-1] in _HOLDERS:
            shape = (tags.MANY, given[0])
        elif len(given) > 1 and (words[-1] in _MAPS or words[-1] in ("pair", "tuple")):
            shape = (tags.MAP, *given[:2]) if words[-1] in _MAPS else (tags.TUPLE, *given)
        if what is OUTSIDE:
            return bounded(shape)
        return derived(tags.INSTANCE, what) if shape is UNKNOWN else bounded((tags.FIRST, (tags.INSTANCE, what), shape))

    def _iterated(self, node: Node) -> Expr:
        """An iterator stands for its collection."""
        collection = node.child_by_field_name("name")
        collection = collection.child_by_field_name("scope") if collection else None
        given = self.template_arguments(collection)
        if len(given) > 1 and self.word(collection) in _MAPS:
            return (tags.MAP, *given[:2])
        return (tags.MANY, given[0]) if given else UNKNOWN

    def on_type_descriptor(self, node: Node) -> Expr:
        return self.type_of(node)

    on_type_identifier = on_template_type = on_type_descriptor

    def template_arguments(self, node: Node | None) -> list[Expr]:
        if node is None or node.type not in TEMPLATES:
            return []
        return self.visit_all(field_children(node, "arguments"))

    def declared(self, node: Node | None, value: Expr) -> Declared:
        function, initial, direct = None, None, True
        while node is not None and node.type.endswith("declarator") and not node.type.startswith("structured"):
            kind = node.type.removeprefix("abstract_").partition("_")[0]
            if kind == "init":
                initial = node.child_by_field_name("value")
            elif kind == "function":
                function = node
                if trailing := find_child(node, "trailing_return_type"):
                    value = self.type_of(first_child(trailing))
            elif kind in ("pointer", "array", "reference"):
                direct = False
                self.visit_field(node, "size")
                if function is not None:
                    self.parameters(function)
                    function, value = None, (tags.FUNCTION, value)
                elif kind != "reference" and value is not UNKNOWN:
                    value = (tags.MANY, value)
            inner = node.child_by_field_name("declarator")
            if inner is None and kind in ("reference", "parenthesized", "variadic", "attributed"):
                inner = next((each for each in code_children(node) if not each.type.startswith("ms_")), None)
            node = inner
        if node is not None and function is None:
            _, last = self.words(node)
            function = last.child_by_field_name("declarator") if last and last.type == "operator_cast" else None
        return Declared(node, bounded(value), function, initial, direct)

    def parameters(self, function: Node | None) -> dict[str, Expr]:
        names = {}
        for each in code_children(function.child_by_field_name("parameters") if function else None):
            if each.type == "identifier":
                names[self.text(each)] = UNKNOWN
                continue
            base = self.type_of(each.child_by_field_name("type"))
            found = self.declared(each.child_by_field_name("declarator"), base)
            self.visit_field(each, "default_value")
            names[self.text(found.name)] = found.value
        return names
