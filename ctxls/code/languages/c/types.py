"""Reads the types and declarators of C and C++. A pointer, smart or not, is read as a collection of what it points
to."""

from typing import NamedTuple

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.c.name_lookup import TEMPLATE_NODES, CNameReader
from ctxls.code.languages.common.syntax_tree import code_children, field_items, find_child, first_child
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr, derive, limit_size
from ctxls.code.languages.facts import ANNOTATES

TYPE_NAME_NODES = ("type_identifier", "qualified_identifier", "template_type")

_CONTAINERS = frozenset(
    "unique_ptr shared_ptr weak_ptr scoped_ptr intrusive_ptr optional expected vector list forward_list deque array "
    "span set multiset unordered_set flat_hash_set queue priority_queue stack initializer_list reference_wrapper "
    "QList QVector QPointer QScopedPointer QSharedPointer".split()
)
_MAPS = frozenset("map multimap unordered_map flat_hash_map QMap QHash".split())


class Declarator(NamedTuple):
    """This is what a declarator such as `*name = 1` or `name(int a)` declares."""

    name: Node | None
    value: Expr  # for a function, what it returns
    function: Node | None  # the node with the parameters, if it is a function and not a pointer to one
    initial: Node | None
    direct: bool  # it is neither a pointer, an array nor a reference


class CTypeReader(CNameReader):
    def type_of(self, node: Node | None) -> Expr:
        """Return a value of the type that the node writes."""
        if node is None:
            return UNKNOWN
        if node.type in ("primitive_type", "sized_type_specifier"):
            return OUTSIDE
        if node.type == "type_descriptor":
            base = self.type_of(node.child_by_field_name("type"))
            return self.read_declarator(node.child_by_field_name("declarator"), base).value
        if node.type not in TYPE_NAME_NODES:
            return self.visit(node)
        words, last = self.split_name(node)
        if words[-1].endswith("iterator") and words[0] == "std":
            return self._iterator_value(node)
        what = self.record_use(ANNOTATES, self.resolve_name(words, tags.TYPE), node)
        arguments = self.template_arguments(last)
        shape = OUTSIDE if what is OUTSIDE and not arguments else UNKNOWN
        if arguments and words[-1] in _CONTAINERS:
            shape = (tags.MANY, arguments[0])
        elif len(arguments) > 1 and (words[-1] in _MAPS or words[-1] in ("pair", "tuple")):
            shape = (tags.MAP, *arguments[:2]) if words[-1] in _MAPS else (tags.TUPLE, *arguments)
        if what is OUTSIDE:
            return limit_size(shape)
        value = derive(tags.INSTANCE, what)
        return value if shape is UNKNOWN else limit_size((tags.FIRST, (tags.INSTANCE, what), shape))

    def _iterator_value(self, node: Node) -> Expr:
        """Read the type `std::vector<T>::iterator` or the like as the collection itself."""
        collection = node.child_by_field_name("name")
        collection = collection.child_by_field_name("scope") if collection else None
        arguments = self.template_arguments(collection)
        if len(arguments) > 1 and self.plain_name(collection) in _MAPS:
            return (tags.MAP, *arguments[:2])
        return (tags.MANY, arguments[0]) if arguments else UNKNOWN

    on_type_descriptor = on_type_identifier = on_template_type = type_of

    def template_arguments(self, node: Node | None) -> list[Expr]:
        if node is None or node.type not in TEMPLATE_NODES:
            return []
        return self.visit_all(field_items(node, "arguments"))

    def read_declarator(self, node: Node | None, value: Expr) -> Declarator:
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
                    self.read_parameters(function)
                    function, value = None, (tags.FUNCTION, value)
                elif kind != "reference" and value is not UNKNOWN:
                    value = (tags.MANY, value)
            inner = node.child_by_field_name("declarator")
            if inner is None and kind in ("reference", "parenthesized", "variadic", "attributed"):
                inner = next((each for each in code_children(node) if not each.type.startswith("ms_")), None)
            node = inner
        if node is not None and function is None:
            _, last = self.split_name(node)
            function = last.child_by_field_name("declarator") if last and last.type == "operator_cast" else None
        return Declarator(node, limit_size(value), function, initial, direct)

    def read_parameters(self, function: Node | None) -> dict[str, Expr]:
        names = {}
        for each in code_children(function.child_by_field_name("parameters") if function else None):
            if each.type == "identifier":
                names[self.text(each)] = UNKNOWN
                continue
            base = self.type_of(each.child_by_field_name("type"))
            found = self.read_declarator(each.child_by_field_name("declarator"), base)
            self.visit_field(each, "default_value")
            names[self.text(found.name)] = found.value
        return names
