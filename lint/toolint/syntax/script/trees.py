"""Small questions about the nodes of a script."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from tree_sitter import Node

FUNCTIONS = frozenset({
    "arrow_function", "function_declaration", "function_expression", "generator_function",
    "generator_function_declaration", "method_definition",
})  # fmt: skip
CLASSES = frozenset({"abstract_class_declaration", "class", "class_declaration"})
VARIABLES = frozenset({"lexical_declaration", "variable_declaration"})
CALLS = frozenset({"call_expression", "new_expression"})
# These have the value of the one expression in them.
WRAPPERS = frozenset({
    "as_expression", "await_expression", "instantiation_expression", "non_null_expression",
    "parenthesized_expression", "satisfies_expression", "type_assertion",
})  # fmt: skip
_BINDING_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_REMEMBERED = 1 << 14  # nodes. Most are met many times, and tree-sitter makes their neighbours anew each time.


def spelling(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


name_in = lru_cache(maxsize=_REMEMBERED)(spelling)  # for a variable, which is read again and again
field = Node.child_by_field_name  # no wrapper, since nearly every step calls it


@lru_cache(maxsize=_REMEMBERED)
def parts(node: Node | None) -> Sequence[Node]:
    """Its named children. A comment may stand between any two."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


@lru_cache(maxsize=_REMEMBERED)
def access_in(node: Node) -> tuple[Node | None, str, Node | None, bool]:
    """Of `owner.name` or `owner[index]`: the owner, the name, the index, and whether the owner is `super`."""
    owner = field(node, "object")
    return owner, spelling(field(node, "property")), field(node, "index"), owner is not None and owner.type == "super"


@lru_cache(maxsize=_REMEMBERED)
def call_in(node: Node) -> tuple[Node | None, str, Node | None]:
    """What is called, its type, and the arguments."""
    callee = field(node, "function")
    if callee and callee.type == "await_expression":  # the grammar reads `await f<T>(x)` as `(await f)<T>(x)`
        callee = inside(callee) or callee
    return callee, callee.type if callee else "", field(node, "arguments")


@lru_cache(maxsize=_REMEMBERED)
def declarators_in(declaration: Node) -> Sequence[tuple[Node | None, Node | None]]:
    """Each name or pattern, with its value."""
    found = (each for each in parts(declaration) if each.type == "variable_declarator")
    return [(field(each, "name"), field(each, "value")) for each in found]


@lru_cache(maxsize=_REMEMBERED)
def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def inside(wrapper: Node) -> Node | None:
    found = parts(wrapper)
    return found[-1 if wrapper.type == "type_assertion" else 0] if found else None


def unwrapped(node: Node | None) -> Node | None:
    while node is not None and node.type in WRAPPERS:
        node = inside(node)
    return node


@lru_cache(maxsize=_REMEMBERED)
def holder_of(node: Node) -> Node | None:
    """Its parent, past any casts and parentheses."""
    return next((above for above in ancestors(node) if above.type not in WRAPPERS), None)


def ancestors(node: Node) -> Iterator[Node]:
    above = node.parent
    while above is not None:
        yield above
        above = above.parent


def function_around(node: Node) -> Node | None:
    return next((above for above in ancestors(node) if above.type in FUNCTIONS), None)


def class_of(member: Node) -> Node | None:
    """The class of a method, or of a function that a field holds."""
    above = holder_of(member)
    if above is not None and above.type == "public_field_definition":
        above = above.parent
    return above.parent if above is not None and above.type == "class_body" else None


def given_name(node: Node) -> str:
    """What other code calls a function or a class: its own name, or that of the variable or key that holds it."""
    if (own := field(node, "name")) is not None:
        return spelling(own)
    holder = holder_of(node)
    if holder is None or holder.type not in (
        "assignment_expression",
        "pair",
        "public_field_definition",
        "variable_declarator",
    ):
        return ""
    target = field(holder, "name") or field(holder, "key") or field(holder, "left")
    return spelling(target).strip("'\"").rpartition(".")[2]


@lru_cache(maxsize=_REMEMBERED)
def parameters_of(function: Node) -> Sequence[Node]:
    lone = field(function, "parameter")
    listed = [lone] if lone else parts(field(function, "parameters"))
    return [each for each in listed if (field(each, "pattern") or each).type != "this"]


def bound_names(pattern: Node | None) -> Iterator[str]:
    """The variables that a name or a destructuring pattern declares."""
    if pattern is None:
        return
    if pattern.type in _BINDING_NAMES:
        yield spelling(pattern)
    elif pattern.type in ("array_pattern", "object_pattern", "rest_pattern"):
        for part in parts(pattern):
            yield from bound_names(part)
    else:
        yield from bound_names(field(pattern, "pattern") or field(pattern, "left") or field(pattern, "value"))


def declared_names(statement: Node) -> Iterator[str]:
    if statement.type in VARIABLES:
        for name, _ in declarators_in(statement):
            yield from bound_names(name)
    elif statement.type in (*FUNCTIONS, *CLASSES, "enum_declaration", "internal_module"):
        yield spelling(field(statement, "name"))
    elif statement.type == "expression_statement" and (first := statement.named_child(0)) is not None:
        yield from declared_names(first) if first.type == "internal_module" else ()


def is_decorated(cls: Node) -> bool:
    holder = cls.parent
    is_on_export = holder is not None and holder.type == "export_statement" and has_keyword(holder, "decorator")
    return is_on_export or has_keyword(cls, "decorator")
