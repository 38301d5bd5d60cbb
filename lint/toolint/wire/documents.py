"""Tells a file of tools or a saved request from all the other data files in a repository, and reads its tools."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from toolint.identifiers import snake_case
from toolint.model import Gap, Offer, Span
from toolint.project.files import Unreadable
from toolint.syntax.documents import span_of
from toolint.wire.definitions import may_be_definition, name_of
from toolint.wire.request_tools import requested_tools
from toolint.wire.requests import REQUEST_FIELDS, is_request
from toolint.wire.schemas import is_zod_dump
from toolint.wire.tool_lists import is_tool_list, list_holder, listed_tools, tool_lists
from toolint.wire.tools import read_tool
from toolint.wire.values import field

# These are for a quick search of a file's bytes.
SAVED_KEY = (
    r'"(?:tools|functions?|messages|contents|input|instructions|parameters|input_?[sS]chema'
    r'|function_?[dD]eclarations|system_?[iI]nstruction)"\s*:'
)
SURE_TOOL_KEY = r'input_?[sS]chema|"type": ?"function"'
COMMON_TOOL_KEY = r"input_?[sS]chema|parameters"  # enough in a file whose path speaks of tools


def was_meant_as_saved(source: str) -> bool:
    """Whether broken JSON evidently set out to be one request or list of tools, and is no template or JSON Lines."""
    opening = re.match(r'\s*(?:\[\s*)?\{\s*"(\w+)"', source)
    if not opening or snake_case(opening[1]) not in REQUEST_FIELDS | {"jsonrpc", "result", "type", "name"}:
        return False
    outside_strings = re.sub(r'"(?:[^"\\\n]++|\\.)*+"?', '""', source)
    if re.search(r"\{[{%]|[$<%]|//|/\*|\}[ \t]*\n\{", outside_strings):
        return False
    has_definition = re.search(
        r'"(?:input_?[sS]chema|toolSpec|function_?[dD]eclarations)"|"type"\s*:\s*"function"', source
    )
    if has_definition and re.search(r'"tools"\s*:\s*\[', source):
        return True
    return opening[0].lstrip()[0] == "{" and all(f'"{key}"' in source for key in ("model", "messages", "role"))


def holds_tools(document: object) -> bool:
    """Whether its shape proves that a document is one tool, a list of tools, or a map from names to tools."""
    if is_tool_list(document) or is_tool_list([document]):
        return True
    table = document.get("tools", document) if isinstance(document, Mapping) else None
    if not isinstance(table, Mapping):
        return False
    return is_tool_list(
        [{"name": key, **value} if isinstance(value, Mapping) else None for key, value in table.items()]
    )


def tools_in_document(document: Any, path: str) -> list[Offer | Gap] | None:
    """For a document that is known to hold tools. None if it has no shape that can. Raises Unreadable."""
    found = _tools_in(document, path)
    refuse_zod_dumps(found or (), path)
    return found


def refuse_zod_dumps(found: Iterable[Offer | Gap], path: str) -> None:
    for tool in (each.tool for each in found if isinstance(each, Offer)):
        if tool.definition and is_zod_dump(tool.definition.schema):
            advice = "Convert it with `z.toJSONSchema` before saving it, or name the source file instead"
            raise Unreadable(path, f"the schema of `{tool.name}` is zod's own data, and no JSON Schema. {advice}")


def _tools_in(document: Any, path: str) -> list[Offer | Gap] | None:
    at = Span(path)
    if isinstance(document, list):
        entries = [{"name": entry} if isinstance(entry, str) else entry for entry in document]
        return [read for entry in entries for read in read_tool(entry, at)]
    if not isinstance(document, Mapping):
        return None
    if is_request(document, named=True):
        return requested_tools(document, at)
    for key in ("tools", "functions"):
        inner = document.get(key)
        if isinstance(inner, Mapping) or (isinstance(inner, list) and any(isinstance(each, str) for each in inner)):
            return _tools_in(inner, path)
    if tool_lists(holder := list_holder(document)):
        return listed_tools(holder, at)
    if _is_one_entry(document):
        return read_tool(document, at)
    if any(map(may_be_definition, document.values())):
        return [read for key, value in document.items() if key != "$schema" for read in _keyed(key, value, at)]
    return None


def _is_one_entry(document: Mapping[Any, Any]) -> bool:
    return name_of(document) is not None or field(document, "functionDeclarations") is not None


def _keyed(key: object, value: object, at: Span) -> list[Offer | Gap]:
    if not isinstance(value, Mapping):
        return [Gap(span_of(key, at), "this entry is not a tool definition")]
    return read_tool(value if _is_one_entry(value) else {**value, "name": key}, at)
