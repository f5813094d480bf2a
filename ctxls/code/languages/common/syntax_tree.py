"""Finds nodes in a tree-sitter syntax tree. Most of the functions accept None, as broken code lacks some nodes."""

from tree_sitter import Node


def code_children(node: Node | None, *types: str) -> list[Node]:
    """Return the node's named children, without comments. If types are given, return only the children of those."""
    if node is None:
        return []
    if types:
        return [child for child in node.named_children if child.type in types]
    return [child for child in node.named_children if not child.is_extra]


def field_items(node: Node, field: str) -> list[Node]:
    """Return the `code_children` of one of the node's fields, as in `field_items(call, "arguments")`."""
    return code_children(node.child_by_field_name(field))


def list_items(node: Node | None, *types: str) -> list[Node]:
    """Return the `code_children` of the first child of one of these types: `list_items(call, "argument_list")`."""
    return code_children(find_child(node, *types))


def first_child(node: Node | None) -> Node | None:
    """Return the first named child that is not a comment."""
    children = code_children(node)
    return children[0] if children else None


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
