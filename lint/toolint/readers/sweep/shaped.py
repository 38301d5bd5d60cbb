"""The tools in a scope's code and settings that only their shape shows. The search is made once."""

from __future__ import annotations

from collections.abc import Sequence

from toolint.model import Span, Tool, rough_span
from toolint.readers.context import Context
from toolint.readers.sweep.in_settings import tools_in_settings
from toolint.readers.sweep.signs import scripts_with_tool_shapes, with_tool_shapes


def tools_by_shape(context: Context, read: Sequence[Tool]) -> list[Tool]:
    """Without those that a reader has `read`."""
    if context.shaped_tools is None:
        context.shaped_tools = list(tools_in_settings(context)) if context.has_python else []
        if paths := with_tool_shapes(context.paths):
            from toolint.readers.sweep.inventory import tools_in_python

            context.shaped_tools += tools_in_python(context, paths, _lines_of(read))
        if paths := scripts_with_tool_shapes(context.paths):
            from toolint.readers.script.inventory import tools_in_scripts

            context.shaped_tools += tools_in_scripts(context, paths, _names_of(read))
    return without_read(context.shaped_tools, read)


def without_read(shaped: Sequence[Tool], read: Sequence[Tool]) -> list[Tool]:
    """Drops tools found by shape that a reader also found, since the reader knows their real names."""
    names, lines = _names_of(read), _lines_of(read)
    return [tool for tool in shaped if tool.name not in names and rough_span(tool.place)[:2] not in lines]


def _names_of(tools: Sequence[Tool]) -> set[str]:
    return {name for tool in tools for name in (tool.name, *tool.aliases)}


def _lines_of(tools: Sequence[Tool]) -> set[tuple[str, int]]:
    return {(tool.place.file, tool.place.line) for tool in tools if isinstance(tool.place, Span)}
