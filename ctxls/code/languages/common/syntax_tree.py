"""Functions that find their way around a tree-sitter syntax tree. Most accept None, as broken code lacks nodes."""

from tree_sitter import Node


def code_children(node: Node | None) -> list[Node]:
    """Return the node's named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def field_children(node: Node, field: str) -> list[Node]:
    """Return the `code_children` of one of the node's fields, such as the arguments of a call."""
    held = node.child_by_field_name(field)
    return [child for child in held.named_children if not child.is_extra] if held else []


def first_child(node: Node | None) -> Node | None:
    """Return the first named child that is not a comment."""
    return next(iter(code_children(node)), None)


def find_child(node: Node | None, *types: str) -> Node | None:
    """Return the first child that has one of these types. It may be a keyword or a sign, such as `=`."""
    for child in node.children if node else ():
        if child.type in types:
            return child
    return None


def flatten_operands(node: Node) -> list[Node]:
    """Return the operands of `a + b + c` or `A | B | C`. A grammar nests them in pairs, too deeply for recursion."""
    found, waiting = [], [node]
    while waiting:
        each = waiting.pop()
        if each.type == node.type:
            waiting += reversed(code_children(each))
        else:
            found.append(each)
    return found


def if_multiline(value: Node | None) -> Node | None:
    """Return a variable's initial value if it takes several lines, and so is left out of the signature."""
    return value if value and value.end_point[0] > value.start_point[0] else None
