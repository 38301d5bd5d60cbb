"""Says whether a role on the heap lacks tools or a prompt that the callers of its function may give."""

from __future__ import annotations

from collections.abc import Iterator

from toolint.evaluate.core.values import Choice, Dict, Instance, Seq, Unknown, Value, parts_of
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.evaluate.script.values import UP_TO_CALLERS
from toolint.model import Text
from toolint.readers.builder.heap_tools import TOOL

# The attributes under which every reader's model keeps these.
_TOOLS = ("tools", "handoffs", "server", "mcp_servers")
_PROMPTS = ("system", "instructions", "system_prompt")
_MAX_DEPTH = 8


def needs_callers(it: ScriptInterpreter, made: Instance) -> bool:
    if made.is_a(TOOL):
        return "server" in made.attrs and _is_up_to_callers([made.attrs["name"], made.attrs["server"]], 1)
    if not (made.model and made.model.is_role):
        return False
    tools = [it.attribute(made, name, None) for name in _TOOLS]
    if _is_up_to_callers(tools):
        return True
    # Little can be wrong with a prompt that has no tools beside it.
    if all(each is None or (isinstance(each, Seq) and not each.items) for each in tools):
        return False
    prompts = [made.attrs.get(name) for name in _PROMPTS if made.attrs.get(name) is not None]
    messages = [option for _, option in it.options(made.attrs.get("messages"))]
    prompts += (each for listed in messages for each in _system_texts(it, listed))
    return _is_up_to_callers(prompts or messages)


def _system_texts(it: ScriptInterpreter, messages: Value) -> Iterator[Value]:
    for message in parts_of(messages):
        if isinstance(message, (Dict, Instance)) and it.string(it.attribute(message, "role", None)) in (
            "system",
            "developer",
        ):
            yield it.attribute(message, "content", None)


def _is_up_to_callers(values: list[Value], depth: int = _MAX_DEPTH) -> bool:
    seen: set[int] = set()
    for _ in range(depth):
        if any(reason.endswith(UP_TO_CALLERS) for value in values for reason in _reasons(value)):
            return True
        values = [part for value in values for part in _inside(value) if id(part) not in seen]
        seen.update(map(id, values))
    return False


def _reasons(value: Value) -> list[str]:
    if isinstance(value, Text):
        return [hole.reason for hole in value.holes]
    if isinstance(value, Choice):
        return [*_reasons(value.then), *_reasons(value.otherwise)] if value.plain_options else []
    unknown = value.open if isinstance(value, Dict) else value
    return [unknown.reason] if isinstance(unknown, Unknown) else []


def _inside(value: Value) -> list[Value]:
    """Of a tool only the name counts, since a hole in its description hides no tool."""
    if isinstance(value, Instance):
        return [value.attrs.get("name")]
    if isinstance(value, Dict):
        if "description" in value.entries or "execute" in value.entries:
            return [value.entries["name"].value] if "name" in value.entries else []
        return [*parts_of(value), *(entry.key for entry in value.strays)]
    return list(parts_of(value))
