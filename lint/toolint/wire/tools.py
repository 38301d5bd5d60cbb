"""Reads one entry of a list of tools, in any provider's format, as Offers and Gaps."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from toolint.identifiers import snake_case
from toolint.model import Exposure, Gap, Offer, Span, Text, Tool
from toolint.model.definition import Definition
from toolint.model.gap import LISTED_BY_A_SERVER, gap_for_unknown
from toolint.syntax.documents import Unresolved, span_of, text_of
from toolint.wire.definitions import SCHEMA_KEYS, WRAPPER_KEYS, wrapper_of
from toolint.wire.hosted import is_hosted, other_names
from toolint.wire.schemas import schema_tool
from toolint.wire.values import content_text, exact, field, items, unknown_key


def read_tool(entry: object, at: Span, *, is_sent: bool = False) -> list[Offer | Gap]:
    """What one entry of a list of tools offers, in any format. `is_sent`: it goes into a request's `tools` as it is."""
    return [_with_wrapper(read, entry, is_sent) for read in _read_entry(entry, at)]


def _read_entry(entry: object, at: Span) -> list[Offer | Gap]:
    if isinstance(entry, Unresolved):
        return [gap_for_unknown(entry.span or at, entry.reason)]
    here = span_of(entry, at)
    if not isinstance(entry, Mapping) or not entry:  # an object that is built with no arguments has no fields
        return [Gap(here, "this entry is not a tool definition")]
    kind = exact(entry.get("type"))
    if kind == "namespace":
        return _namespace(entry, at)
    if kind in ("mcp", "mcp_toolset", "mcp_server"):
        server = exact(field(entry, "server_label", "mcp_server_name", "name"))
        whose = f"the MCP server `{server}`" if server else "an MCP server"
        return [Gap(here, f"the tools of {whose} are known only at run time", kind="outside")]
    if (wrapped := field(entry, *WRAPPER_KEYS)) is not None and not isinstance(wrapped, str):
        return [_function(wrapped, at, Exposure.VISIBLE)]
    if field(entry, "name") is not None:
        return [_named(entry, kind, at)]
    if kind and kind not in ("function", "custom"):
        return _hosted(entry, at)
    if (system_tool := field(entry, "systemTool")) is not None:
        return [_function(system_tool, at, Exposure.VISIBLE, hosted_as=exact(field(system_tool, "name")))]
    if field(entry, "cachePoint") is not None:
        return []
    return _gemini(entry, at)


def _named(entry: Mapping[str, object], kind: str | None, at: Span) -> Offer | Gap:
    exposure = Exposure.VISIBLE
    if entry.get("defer_loading") is True:
        # OpenAI still shows the name of a lone deferred tool; Anthropic shows nothing.
        is_openai = kind in ("function", "custom") and "input_schema" not in entry
        exposure = Exposure.LISTED if is_openai else Exposure.DEFERRED
    predefined = kind not in (None, "function", "custom") and field(entry, "description", *SCHEMA_KEYS) is None
    return _function(entry, at, exposure, hosted_as=kind if predefined else None)


def _function(definition: object, at: Span, exposure: Exposure, *, hosted_as: str | None = None) -> Offer | Gap:
    name = definition if isinstance(definition, Unresolved) else field(definition, "name")
    if isinstance(name, Unresolved):
        return gap_for_unknown(name.span or at, name.reason)
    if not isinstance(definition, Mapping) or not isinstance(name, str) or not name:
        return Gap(span_of(definition, at), "this tool has no name that we can read")
    if exact(name) is None:
        listed = next((hole for hole in text_of(name).holes if hole.reason == LISTED_BY_A_SERVER), None)
        reason = f"the name of the tool `{name}` is known only at run time"
        return gap_for_unknown(listed.span or at, listed.reason) if listed else Gap(at, reason)
    unseen = unknown_key(definition)
    description = content_text(definition.get("description", unseen))
    schema = field(definition, *SCHEMA_KEYS)
    if isinstance(schema, Mapping) and list(schema) == ["json"]:  # Bedrock
        schema = schema["json"]
    tool = schema_tool(text_of(name), description, unseen if schema is None else schema, at)
    tool = replace(tool, definition=_definition(definition, schema))
    if hosted_as:
        tool = replace(tool, builtin=True, other_names=other_names(hosted_as))
    return Offer(tool, exposure=exposure)


def _namespace(entry: Mapping[str, object], at: Span) -> list[Offer | Gap]:
    group = exact(entry.get("name"))
    found: list[Offer | Gap] = []
    for member in items(entry.get("tools", unknown_key(entry))):
        for read in read_tool(member, at):
            if isinstance(read, Offer):
                tool = read.tool
                if group:
                    tool = replace(tool, aliases=(f"{group}.{tool.name}",), words=frozenset({group}))
                # Until a search, only the group shows.
                read = Offer(tool, exposure=Exposure.DEFERRED if read.exposure is Exposure.LISTED else read.exposure)
            found.append(read)
    return found


def _hosted(entry: Mapping[str, object], at: Span) -> list[Offer | Gap]:
    kind = content_text(entry["type"])
    found: list[Offer | Gap] = [_hosted_offer(kind, at)]
    if not is_hosted(snake_case(kind.flat)):
        found.append(Gap(span_of(entry, at), f"we don't know by which names the model calls `{kind.flat}`"))
    elif kind.exact == "tool_search" and exact(entry.get("execution")) == "client":
        found.append(Gap(span_of(entry, at), "a search run by the client may load tools that are not declared here"))
    return found


def _hosted_offer(spelt: Text, at: Span) -> Offer:
    kind, place = snake_case(spelt.flat), spelt.spelling_at(0, len(spelt.flat)) or at
    name = kind.partition("_toolset_")[0]  # the model sees Anthropic's `browser_toolset_20260801` as `browser`
    return Offer(Tool(name, place, builtin=True, other_names=other_names(kind)))


def _gemini(entry: Mapping[object, object], at: Span) -> list[Offer | Gap]:
    found: list[Offer | Gap] = []
    for key, value in entry.items():
        name = snake_case(exact(key) or "")
        if value is None and name:  # SDKs dump the fields that are unset too
            continue
        if name == "function_declarations":
            found += [_function(declaration, at, Exposure.VISIBLE) for declaration in items(value)]
        elif is_hosted(name) and isinstance(key, str):
            found.append(_hosted_offer(text_of(key), at))
        elif isinstance(key, Unresolved):
            return [*found, Gap(key.span or at, key.reason)]
        else:
            return [*found, Gap(span_of(key, at), "this entry is not a tool definition in a format that we know")]
    return found


def _definition(fields: Mapping[Any, object], schema: object) -> Definition:
    return Definition(
        schema,
        next((key for key in SCHEMA_KEYS if fields.get(key) is not None), None),
        strict=fields.get("strict") is True,
        empty_description=exact(fields.get("description")) == "",
    )


def _with_wrapper(read: Offer | Gap, entry: object, is_sent: bool) -> Offer | Gap:
    if isinstance(read, Gap) or read.tool.definition is None or not isinstance(entry, Mapping):
        return read
    if unknown_key(entry) or not (wrapper := wrapper_of(entry)):
        return read
    # An object's fields have no place, and its class may well write them in another shape.
    first = text_of(next(key for key in entry if isinstance(key, str)))
    place = first.spelling_at(0, len(first.flat))
    is_sent &= place is not None
    definition = replace(read.tool.definition, wrapper=wrapper, place=place, is_sent_as_written=is_sent)
    return replace(read, tool=replace(read.tool, definition=definition))
