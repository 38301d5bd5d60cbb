"""Gives each string of a recorded request, or of a server's list of tools, its place in the source."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from toolint.model import Text
from toolint.readers.recorded.placing import Placer
from toolint.syntax.documents import Located, rendered
from toolint.wire.requests import TEXT_FIELDS, read_prompts

_TOOL_KEYS = ("tools", "functions")
_PROMPT_KEYS = frozenset({*TEXT_FIELDS, "systemInstruction", "content", "parts", "text"})


def texts_in(body: Mapping[str, Any]) -> list[str]:
    """Its prompts, and the names and descriptions of its tools."""
    of_tools = [str(tool[key]) for tool in _tools_in(body) for key in ("name", "description") if _has(tool, key)]
    return [*(prompt.text.flat for prompt in read_prompts(body)), *of_tools]


def tool_names(body: Mapping[str, Any]) -> list[str]:
    return [str(tool["name"]) for tool in _tools_in(body)]


def placed(body: Mapping[str, Any], placer: Placer) -> dict[str, Any]:
    """The same data. Prompts come first, so that a name in a prompt is not taken for a tool's definition."""
    result: dict[str, Any] = _with_prompts(dict(body), placer)
    return dict(_with_tools(result, lambda tool: _tool(tool, placer)))


def _with_prompts(data: Any, placer: Placer) -> Any:
    if isinstance(data, dict):
        return {key: _with_prompts(value, placer) if key in _PROMPT_KEYS else value for key, value in data.items()}
    if isinstance(data, list):
        return [_with_prompts(item, placer) for item in data]
    return _string(placer.prose(data)[0], data) if isinstance(data, str) else data


def _with_tools(data: Any, change: Callable[[dict[str, Any]], object], *, is_listed: bool = False) -> Any:
    """Whatever wraps it, a tool is the outermost object with a name, unless that is a group of further tools."""
    if is_listed and _has(data, "name") and "tools" not in data:
        return change(data)
    if isinstance(data, dict):
        return {key: _with_tools(each, change, is_listed=is_listed or key in _TOOL_KEYS) for key, each in data.items()}
    return [_with_tools(item, change, is_listed=is_listed) for item in data] if isinstance(data, list) else data


def _tools_in(body: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    _with_tools(dict(body), found.append)
    return iter(found)


def _tool(tool: dict[str, Any], placer: Placer) -> dict[str, Any]:
    """One whose description is nowhere in the project is a library's, whatever file may quote its name."""
    made, end = dict(tool), None
    if is_described := _has(tool, "description") and tool["description"].strip():
        text, end = placer.prose(tool["description"], placer.quoted_at(tool["name"]))
        if end is None:
            return tool
        made["description"] = _string(text, tool["description"])
    name, at = placer.name(tool["name"], _near(end), is_evidence=True, anywhere=True)
    made["name"] = _string(name, tool["name"])
    near = _near(end if is_described else at)
    rest = {key: value for key, value in tool.items() if key not in ("name", "description")}
    return made | _schema(rest, near, placer)[0] if near else made


def _schema(data: Any, near: Sequence[int], placer: Placer) -> tuple[Any, Sequence[int]]:
    """With the place of its own description, beside which the source has its key and its other fields."""
    if isinstance(data, str):
        return _string(placer.name(data, near)[0], data), near
    if isinstance(data, list):
        return [_schema(item, near, placer)[0] for item in data], near
    if not isinstance(data, dict):
        return data, near
    made: dict[str, Any] = {}
    if _has(data, "description"):
        description, end = placer.prose(data["description"], near)
        near = _near(end) or near
    for key, value in data.items():
        is_description = key == "description" and isinstance(value, str)
        inner, at = (_string(description, value), near) if is_description else _schema(value, near, placer)
        made[_string(placer.name(key, at)[0], key)] = inner
    return made, near


def _near(at: int | None) -> list[int]:
    return [] if at is None else [at]


def _has(data: object, key: str) -> bool:
    return isinstance(data, dict) and isinstance(data.get(key), str)


def _string(text: Text, recorded: str) -> str:
    if len(text.pieces) != 1:
        return rendered(text) if text else recorded
    if (origin := text.pieces[0].origin) is None:
        return recorded
    result = Located(recorded)
    result.origin = origin
    return result
