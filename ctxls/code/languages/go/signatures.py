"""Writes the types of a Go method in a form that is the same wherever the same types are meant."""

from collections.abc import Callable

from tree_sitter import Node

from ctxls.code.languages.common.syntax_tree import code_children
from ctxls.code.languages.facts import ANY_TYPE, MethodSignature

_SYNONYMS = {"uint8": "byte", "int32": "rune", "any": "interface{}"}


class SignatureWriter:
    """Leaves out the names of parameters, and those of packages, which depend on the file."""

    def __init__(self, text: Callable[[Node | None], str], is_type_parameter: Callable[[str], bool]) -> None:
        self._text = text
        self._is_type_parameter = is_type_parameter

    def method(self, node: Node, package: str) -> MethodSignature:
        name = self._text(node.child_by_field_name("name"))
        parameters, results = (self._types(node.child_by_field_name(field)) for field in ("parameters", "result"))
        return MethodSignature(name, parameters, results, "" if name[:1].isupper() else package)

    def _types(self, node: Node | None) -> tuple[str, ...]:
        if node is None or node.type != "parameter_list":
            return (self._type(node),) if node else ()
        found: list[str] = []
        for each in code_children(node):
            written = self._type(each.child_by_field_name("type"))
            if each.type == "variadic_parameter_declaration":
                written = f"...{written}"
            found += [written] * max(1, sum(name.is_named for name in each.children_by_field_name("name")))
        return tuple(found)

    def _type(self, node: Node | None) -> str:
        if node is None or node.is_extra:
            return ""
        if node.type == "qualified_type":
            return self._text(node.child_by_field_name("name"))
        if node.type == "function_type":
            lists = (",".join(self._types(node.child_by_field_name(field))) for field in ("parameters", "result"))
            return "func({})({})".format(*lists)
        if node.child_count:
            return "".join(map(self._type, node.children))
        name = self._text(node)
        return ANY_TYPE if self._is_type_parameter(name) else _SYNONYMS.get(name, name)
