"""Reads one entry of a config's `tools`: a data file, a source file, or a `module:name` reference."""

from __future__ import annotations

from toolint.config.file import is_reference
from toolint.model import Gap, Offer, Tool, rough_span
from toolint.project.files import Unreadable
from toolint.project.notebooks import is_python
from toolint.project.scripts import is_script
from toolint.readers.context import Context
from toolint.readers.declared.references import reference_to
from toolint.readers.files.loaders import tools_in_file


def declared_tools(context: Context, source: str) -> list[Offer | Gap]:
    """Raises Unreadable. A source file may define none, since a pattern also matches `__init__.py` and helpers."""
    if is_reference(source):
        return reference_to(context, source).tools()
    if is_script(source):
        context.script_index.script(source)
        return [Offer(tool) for tool in script_tools(context, [source])]
    if not is_python(source):
        return tools_in_file(context, source)
    if fault := context.index.fault_in(source):
        raise Unreadable(fault.file, fault.reason, fault.span.line, fault.span.column)
    return [Offer(tool) for tool in python_tools(context, [source]) if rough_span(tool.place).file == source]


def python_tools(context: Context, paths: list[str]) -> list[Tool]:
    """Those that a framework makes in these files, and those that only their shape shows."""
    from toolint.readers.sweep.inventory import tools_in_python

    for path in context.parsable(paths):
        context.reading.it.importer.load_file(path)
    made = context.reading.tools_made_in(paths)
    names = {name for tool in made for name in (tool.name, *tool.aliases)}
    return [*made, *(tool for tool in tools_in_python(context, paths, ()) if tool.name not in names)]


def script_tools(context: Context, paths: list[str]) -> list[Tool]:
    """The same for TypeScript and JavaScript."""
    from toolint.readers.script.inventory import tools_in_scripts

    reading = context.script_reading
    for path in paths:
        reading.it.loader.run(reading.it.loader.load(path))
    found = (*reading.tools_made_in(paths), *tools_in_scripts(context, paths, ()))
    return list({tool.name: tool for tool in found}.values())
