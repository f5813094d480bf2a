"""Adds the methods that Lombok generates. Each has the key of its field and a suffix, so its calls use the field."""

import re

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.common.syntax_tree import find_child, list_items
from ctxls.code.languages.expressions import OUTSIDE, Expr
from ctxls.code.languages.facts import ALIAS, GENERATED

_BUILDERS = frozenset({"Builder", "SuperBuilder"})


def add_lombok_methods(reader: Reader, field: Node, name: str, key: str, value: Expr) -> None:
    """Add the accessors of a field of the class that is being read, and its method in the class's builder."""
    holder = field.parent
    while holder is not None and not holder.type.endswith(("_declaration", "_expression")):
        holder = holder.parent
    modifiers = find_child(field, "modifiers")
    own, of_class = _annotations(reader, field), _annotations(reader, holder)
    if find_child(modifiers, "static"):
        of_class = {}
    own.pop("Value", None)  # on a field, that is Spring's
    annotations = of_class | own
    style = annotations.get("Accessors", "")
    is_fluent, word = _is_on(style, "fluent"), name[:1].upper() + name[1:]
    is_boolean = reader.field_text(field, "type") == "boolean"
    if is_boolean and re.match(r"is[A-Z]", name):
        word = name[2:]
    instance, prefix = (tags.INSTANCE, reader.scope.owner), reader.scope.prefix

    def add(method: str, result: Expr, start: str = prefix) -> None:
        _add_method(reader, start + method, f"{key}{GENERATED}{method if start == prefix else 'builder'}", result)

    has_getter = _generates(annotations, "Getter", "Data", "Value")
    has_setter = _generates(annotations, "Setter", "Data") and not find_child(modifiers, "final")
    if is_fluent and (has_getter or has_setter):  # they share one name
        add(name, tags.either(value if has_getter else tags.NOTHING, instance if has_setter else tags.NOTHING))
    if has_getter and not is_fluent:
        add(("is" if is_boolean else "get") + word, value)
    if has_setter and not is_fluent:
        add(f"set{word}", instance if _is_on(style, "chain") else OUTSIDE)
    if _generates(annotations, "With"):
        add(f"with{word}", instance)
    if holder is not None and _BUILDERS & of_class.keys():
        builder = f"{prefix}{reader.field_text(holder, 'name')}Builder"
        building = (tags.INSTANCE, (tags.DEF, builder))
        reader.add_key(builder, "class")
        for method in ("builder", "toBuilder"):
            reader.add_key(prefix + method, "method", (tags.FUNCTION, building))
        _add_method(reader, f"{builder}.build", f"{prefix[:-1]}{GENERATED}build", instance)
        add(name, building, f"{builder}.")


def _add_method(reader: Reader, called_as: str, key: str, result: Expr) -> None:
    """Add a generated method. One of the same name that is written out hides it, as a method outranks an alias."""
    reader.add_key(key, "method", (tags.FUNCTION, result))
    reader.add_key(called_as, ALIAS, (tags.DEF, key))


def _annotations(reader: Reader, node: Node | None) -> dict[str, str]:
    """Return the text of the arguments of a declaration's annotations, by their last names."""
    found = (each for each in list_items(node, "modifiers") if each.type.endswith("annotation"))
    return {reader.field_text(each, "name").rpartition(".")[2]: reader.field_text(each, "arguments") for each in found}


def _generates(annotations: dict[str, str], name: str, *implying: str) -> bool:
    if name in annotations:
        return "NONE" not in annotations[name]
    return any(each in annotations for each in implying)


def _is_on(arguments: str, option: str) -> bool:
    return re.search(rf"\b{option}\s*=\s*true", arguments) is not None
