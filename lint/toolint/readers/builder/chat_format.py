"""Reads the messages and tools of a request in a chat API's own format."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal

from toolint.evaluate.core import containers
from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.values import Choice, Dict, Instance, Seq, Unknown, Value, or_default
from toolint.model import EMPTY, Text
from toolint.readers.builder.collector import Collector
from toolint.wire.hosted import other_names

STORED_PROMPT = "a prompt stored at the provider may bring tools of its own"
_MAX_CONTENT_DEPTH = 6


def field(it: Evaluator, holder: Value, *names: str) -> Value:
    """A field of a dict or of an SDK's object, under any of its spellings. None if it is not set."""

    def of(option: Value) -> Value:
        if isinstance(option, Dict):
            name = next((name for name in names if name in option.entries), names[0])
            return containers.lookup(it, option, Text.plain(name), None)
        if isinstance(option, Instance):
            name = next((name for name in names if name in option.attrs), names[0])
            if option.cls:
                return it.attribute(option, name, None)
            return or_default(option.attrs.get(name, option.open), option.open)
        return None if option is None else it.attribute(option, names[0])

    return it.each(holder, of)


def gap_if_set(builder: Collector, name: str, reason: str) -> None:
    builder.when(builder.subject.attrs.get(name), lambda: builder.gap(reason))


def add_chat(builder: Collector) -> None:
    """The texts of a request whose messages have a `role` and a `content`."""
    for name in ("system", "instructions"):
        add_content(builder, builder.get(name), "system")
    for name in ("messages", "input"):
        add_messages(builder, builder.get(name))


def add_openai_tools(builder: Collector, add: Callable[[Value, bool], object]) -> None:
    """`add` gets each tool, and whether it is in `tools` itself."""
    it = builder.it
    builder.each(builder.get("tools"), lambda tool: add(tool, True))
    builder.each(builder.get("functions"), lambda tool: add(tool, False))
    builder.each(field(it, builder.subject.attrs.get("extra_body"), "tools"), lambda tool: add(tool, False))
    searches = ~it.logic.is_none(builder.subject.attrs.get("web_search_options"))
    it.under(searches, lambda: builder.builtin("web_search", other_names=other_names("web_search")))
    gap_if_set(builder, "mcp_servers", "the tools of an MCP server are known only at run time")
    gap_if_set(builder, "prompt", STORED_PROMPT)


def add_messages(builder: Collector, messages: Value) -> None:
    it = builder.it
    if isinstance(messages, Choice):
        it.each(messages, partial(add_messages, builder))
        return
    if not isinstance(messages, Seq):
        add_content(builder, messages, "system" if isinstance(messages, Unknown) and not builder.prompts else "task")
        return

    def add(message: Value) -> None:
        if isinstance(message, (Dict, Instance)):
            role = _role_of(it, message)
            if role in ("system", "developer", "user"):
                add_content(builder, field(it, message, "content"), "task" if role == "user" else "system")

    for item in it.items(messages):
        it.under(item.when, partial(it.each, item.value, add))


def is_message(value: Value) -> bool:
    if isinstance(value, Instance):
        return "role" in value.attrs or (value.cls is not None and "content" in value.attrs and _is_system_class(value))
    return isinstance(value, Dict) and "role" in value.entries


def _role_of(it: Evaluator, message: Dict | Instance) -> str | None:
    """A role may be a member of an enum, or be told by the message's class."""
    role = it.settle(field(it, message, "role"))
    role = role.attrs.get("value") if isinstance(role, Instance) and role.cls and role.cls.members else role
    return it.string(role) or ("system" if isinstance(message, Instance) and _is_system_class(message) else None)


def _is_system_class(message: Instance) -> bool:
    return message.type_name.rpartition(".")[2].startswith("System")


def add_content(builder: Collector, content: Value, kind: Literal["system", "task"]) -> None:
    builder.prompt(_content_text(builder.it, content), kind)


def _content_text(it: Evaluator, content: Value, depth: int = 0) -> Value:
    """The text of a string, or of blocks or parts, each under its own condition. Images and the like add nothing."""

    def text(option: Value) -> Value:
        if option is None or depth > _MAX_CONTENT_DEPTH:
            return EMPTY
        if isinstance(option, Seq):
            parts = [it.text(_content_text(it, i.value, depth + 1)).only_when(i.when) for i in it.items(option)]
            return Text.concat(parts, "\n")
        is_part = (
            isinstance(option, Instance) and not it.is_string(option) and (not option.cls or "text" in option.attrs)
        )
        if isinstance(option, Dict) or is_part:
            return _content_text(it, field(it, option, "text", "parts", "content"), depth + 1)
        return option

    return it.each(content, text)
