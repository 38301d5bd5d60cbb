"""Finds what looks like a tool or a prompt in a script, by its syntax alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from toolint.index.script.lookups import ScriptIndex, Site, mentions
from toolint.syntax.script.parsing import Script
from toolint.syntax.script.trees import WRAPPERS, ancestors, field, holder_of, parts, spelling

# The keys under which tools of a project's own making keep their function and their schema.
BODIES = ("execute", "handler", "func", "run", "_call", "call", "invoke", "callback", "fn", "cb")
SCHEMAS = ("inputSchema", "parameters", "schema", "input_schema", "parametersJsonSchema", "parameterSchema", "args")
_OWN_SCHEMAS = frozenset({"inputSchema", "input_schema", "parametersJsonSchema"})  # only tools have these
_TOOL_CLASS = rb"Tool\b|(?:extends|implements) \w*Tool(?![A-Z]\w*(?:tion|Error))"
_LITERALS = ("string", "template_string")
_JOINS = ("binary_expression", "template_substitution", "template_string", "ternary_expression", *WRAPPERS)


class ToolLiteral(NamedTuple):
    site: Site
    named_by: Site | None  # the key or the argument that names it, if it has no name of its own


class PromptLiteral(NamedTuple):
    site: Site
    whole: Site  # the expression that it is a part of
    is_named: bool


def tool_literals(script: Script) -> Iterator[ToolLiteral]:
    for _, word in mentions(script, "description", after=r"\s*[,:(}]"):
        literal = next((above for above in ancestors(word) if above.type not in ("method_definition", "pair")), None)
        if literal is None or literal.type != "object":
            continue
        keys = {spelling(field(each, "key") or field(each, "name") or each).strip("'\"") for each in parts(literal)}
        named_by = None if "name" in keys else _name_beside(script, literal)
        if _is_a_tool(literal, keys) and ("name" in keys or "id" in keys or named_by):
            yield ToolLiteral(Site(script, literal), Site(script, named_by) if named_by else None)


def tool_classes(index: ScriptIndex, script: Script) -> Iterator[str]:
    """The names of those that are called a tool, or that extend or implement one."""
    for name, node in index.outline(script).declarations.items():
        heading = script.data[node.start_byte : (field(node, "body") or node).start_byte]
        if node.type == "class_declaration" and re.search(_TOOL_CLASS, heading):
            yield name


def prompt_literals(script: Script, before_a_prompt: str, opening: str) -> Iterator[PromptLiteral]:
    """Those that follow a match of the one pattern, or hold a match of the other."""
    seen: set[int] = set()
    for pattern, is_named in ((before_a_prompt, True), (opening, False)):
        for match in re.finditer(pattern.encode(), script.data):
            node = script.node_at(match.end() if is_named else match.start())
            literal = whole = next((each for each in (node, node.parent) if each and each.type in _LITERALS), None)
            while whole is not None and whole.parent is not None and whole.parent.type in _JOINS:
                whole = whole.parent
            if literal is not None and whole is not None and whole.id not in seen:
                seen.add(whole.id)
                yield PromptLiteral(Site(script, literal), Site(script, whole), is_named)


def is_used(index: ScriptIndex, site: Site) -> bool:
    """Whether anything names the top-level variable or function that holds it."""
    holders = [above for above in ancestors(site.node) if above.type in ("function_declaration", "variable_declarator")]
    name = spelling(field(holders[-1], "name")) if holders else ""
    if not name.isidentifier() or index.outline(site.script).exports.get("default") == name:
        return True
    return len(mentions(site.script, name)) > 1 or len(index.naming(name)) > 1


def _is_a_tool(literal: Node, keys: set[str]) -> bool:
    """A description beside `parameters` or a `schema` may also be an endpoint's, a command's or a form's."""
    if keys & _OWN_SCHEMAS:
        return True
    around = (
        field(above, "function")
        or field(above, "constructor")
        or field(above, "name")
        or field(above, "type")
        or field(above, "key")
        for above in ancestors(literal)
    )
    is_called_one = any(
        re.search("(?i)tool|^function$", spelling(node))
        for node in around
        if node and node.end_byte <= literal.start_byte
    )
    has_schema, has_body = not keys.isdisjoint(SCHEMAS), not keys.isdisjoint(BODIES)
    return "in" not in keys and ((is_called_one and (has_schema or has_body)) or (has_schema and "execute" in keys))


def _name_beside(script: Script, literal: Node) -> Node | None:
    """The key, the first argument or the variable that names a definition with no name of its own."""
    holder = holder_of(literal)
    if holder is not None and holder.type == "arguments":
        first = parts(holder)[0]
        if first.end_byte <= literal.start_byte:
            return first
        holder = holder_of(holder.parent) if holder.parent else None
    if holder is not None and holder.type == "pair":
        key = field(holder, "key")
        return None if spelling(key) in ("function", "definition", "schema", "spec") else key
    if holder is not None and holder.type == "variable_declarator":
        return next(_names_of_holders(script, spelling(field(holder, "name"))), None)
    return None


def _names_of_holders(script: Script, variable: str) -> Iterator[Node]:
    """As in `{ name: "count", tool: variable }`."""
    for _, use in mentions(script, variable) if variable.isidentifier() else ():
        if (pair := use.parent) and pair.type == "pair" and pair.parent:
            names = (field(each, "value") for each in parts(pair.parent) if spelling(field(each, "key")) == "name")
            yield from filter(None, names)
