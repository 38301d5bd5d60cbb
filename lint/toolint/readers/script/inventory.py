"""The tools in a scope's scripts that only their shape shows, whether or not a role gets them."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence

from toolint.evaluate.core.values import Dict, Instance, Value
from toolint.evaluate.script import classes
from toolint.evaluate.script.builtins.zod import Schema, is_shape
from toolint.evaluate.script.driver.in_place import name_at, value_at
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.evaluate.script.values import ScriptClass, ScriptModule
from toolint.index.script.shapes import SCHEMAS, tool_classes, tool_literals
from toolint.model import Text, Tool
from toolint.readers.builder.heap_tools import Style
from toolint.readers.context import Context
from toolint.readers.script.reading import ScriptReading, setting

_STYLE = Style()
_NAME = r"[A-Za-z_][\w.-]{0,127}"


def tools_in_scripts(context: Context, paths: Sequence[str], read: Container[str]) -> list[Tool]:
    """Without those whose names are `read` already, since running a tool's body is costly."""
    reading = context.script_reading
    found: dict[tuple[str, str], Tool] = {}
    for script in reading.it.index.readable(paths):
        context.progress(script.path)
        with context.guard.contained(f"the search for tools in `{script.path}`"):
            for source, name in (*_literals(reading, script.path), *_objects(reading, script.path)):
                is_read = isinstance(name, Text) and name.exact in read
                if not is_read and (tool := _tool(reading, source, name)) is not None:
                    found.setdefault((tool.name, tool.description.flat), tool)
    return list(found.values())


def _literals(reading: ScriptReading, path: str) -> Iterator[tuple[Value, Value]]:
    it = reading.it
    for site, named_by in tool_literals(it.index.script(path)):
        if site.span not in reading.objects_read:
            source = value_at(it, site, it.limits.script_call_steps)
            yield source, name_at(it, named_by) if named_by else setting(it, source, "name", "id")


def _objects(reading: ScriptReading, path: str) -> Iterator[tuple[Value, Value]]:
    """One of each tool class."""
    it, module = reading.it, reading.it.loader.load(path)
    if not isinstance(module, ScriptModule):
        return
    for name in tool_classes(it.index, module.script):
        cls = it.loader.variable(module, name)
        if isinstance(cls, ScriptClass) and not any(each.span in reading.objects_read for each in cls.instances):
            with it.unconditionally(cls.env):
                it.at = cls.span
                it.refill(it.limits.script_call_steps)
                made = classes.construct_for_strangers(it, cls)
                is_described = setting(it, made, "description") is not None
                spelt = it.settle(setting(it, made, "name", "toolName"))
            if is_described:
                yield made, spelt if isinstance(spelt, Text) else cls.static("toolName")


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
        return reading.tool(reading.tool_of(source, name, _STYLE, schema=_schema_in(it, source)), name)


def _schema_in(it: ScriptInterpreter, source: Value) -> Value:
    """Unknown unless it is plainly a schema, since a project may describe its parameters in a way of its own."""
    schema = it.settle(setting(it, source, *SCHEMAS))
    if isinstance(schema, Dict) and "name" in schema.entries and "description" in schema.entries:  # a whole definition
        schema = it.settle(setting(it, schema, *SCHEMAS))
    is_json = isinstance(schema, Dict) and "properties" in schema.entries
    is_zod = isinstance(schema, Schema) or (isinstance(schema, Dict) and bool(schema.entries) and is_shape(it, schema))
    return schema if is_json or is_zod else it.unknown("schema", "we can't tell which parameters it has")
