"""The tools in a scope's scripts that only their shape shows, whether or not a role gets them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from toolint.evaluate.core.values import Dict, Instance, Value
from toolint.evaluate.script import classes
from toolint.evaluate.script.driver.in_place import value_at
from toolint.evaluate.script.values import ScriptClass, ScriptModule
from toolint.index.script.lookups import Site, mentions
from toolint.model import Origin, Text, Tool
from toolint.readers.builder.heap_tools import Style
from toolint.readers.context import Context
from toolint.readers.script.reading import BODIES, SCHEMAS, ScriptReading, setting
from toolint.syntax.script.parsing import Script
from toolint.syntax.script.trees import ancestors, field, holder_of, parts, spelling

_STYLE = Style()
_OWN_SCHEMAS = frozenset({"inputSchema", "input_schema", "parametersJsonSchema"})  # only tools have these
_NAME = r"[A-Za-z_][\w.-]{0,127}"


def tools_in_scripts(context: Context, paths: Sequence[str]) -> list[Tool]:
    reading = context.script_reading
    found: dict[tuple[str, str], Tool] = {}
    for script in reading.it.index.readable(paths):
        context.progress(script.path)
        with context.guard.contained(f"the search for tools in `{script.path}`"):
            for source, name in (*_literals(reading, script), *_objects(reading, script)):
                if (tool := _tool(reading, source, name)) is not None:
                    found.setdefault((tool.name, tool.description.flat), tool)
    return list(found.values())


def _literals(reading: ScriptReading, script: Script) -> Iterator[tuple[Value, Value]]:
    it = reading.it
    for _, word in mentions(script, "description", after=r"\s*[,:(}]"):
        literal = next(
            (above for above in ancestors(word) if above.type != "pair" and above.type != "method_definition"), None
        )
        if literal is None or literal.type != "object" or script.span(literal) in reading.objects_read:
            continue
        keys = {spelling(field(each, "key") or field(each, "name") or each).strip("'\"") for each in parts(literal)}
        named_by = None if "name" in keys else _name_beside(literal)
        if _is_a_tool(literal, keys) and ("name" in keys or "id" in keys or named_by):
            source = value_at(it, Site(script, literal), it.limits.script_call_steps)
            yield source, _name_at(reading, script, named_by) if named_by else setting(it, source, "name", "id")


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


def _name_beside(literal: Node) -> Node | None:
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
    return None


def _name_at(reading: ScriptReading, script: Script, node: Node) -> Value:
    it = reading.it
    if node.type == "property_identifier":
        return Text.written(Origin(script.span(node), "plain", spelling(node)))
    inner = parts(node)[0] if node.type == "computed_property_name" else node
    return value_at(it, Site(script, inner), it.limits.least_steps)


def _objects(reading: ScriptReading, script: Script) -> Iterator[tuple[Value, Value]]:
    """One of each class that is called a tool, or that extends or implements one."""
    it = reading.it
    for name, node in it.index.outline(script).declarations.items():
        heading = script.data[node.start_byte : (field(node, "body") or node).start_byte]
        if node.type == "class_declaration" and re.search(
            rb"Tool\b|(?:extends|implements) \w*Tool(?![A-Z]\w*(?:tion|Error))", heading
        ):
            module = it.loader.load(script.path)
            cls = it.loader.variable(module, name) if isinstance(module, ScriptModule) else None
            if isinstance(cls, ScriptClass) and not any(each.span in reading.objects_read for each in cls.instances):
                with it.unconditionally(cls.env):
                    it.at = node
                    it.refill(it.limits.script_call_steps)
                    made = classes.construct_for_strangers(it, cls)
                    if setting(it, made, "description") is not None:
                        yield made, setting(it, made, "name", "toolName") or cls.static("toolName")


def _tool(reading: ScriptReading, source: Value, name: Value) -> Tool | None:
    it = reading.it
    if (
        not isinstance(source, (Dict, Instance))
        or not isinstance(name, Text)
        or not re.fullmatch(_NAME, name.exact or "")
    ):
        return None
    with it.unconditionally():
        it.at = source.span
        return reading.tool(reading.tool_of(source, name, _STYLE), name)
