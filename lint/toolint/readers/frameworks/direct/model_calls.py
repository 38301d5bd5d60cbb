"""Shared code for readers of direct API calls, such as `client.chat.completions.create(...)`.

The arguments are copied when the call is evaluated, because the code may change its lists afterwards. Each copied call
is later read as one role.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import Args, Choice, Dict, Instance, Seq, Unknown, Value, or_default
from toolint.evaluate.python import facts
from toolint.evaluate.python.construction import instantiate
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import EMPTY, Role, Span, Text
from toolint.model.request import Api
from toolint.readers.builder.answer_tools import add_answer
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import CLIENT, with_tools_travelling
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.toolless import allow_text_protocol, without_closing_calls
from toolint.readers.frameworks.direct import dispatch
from toolint.readers.frameworks.direct.chains import HANDED_BY, UNDER_WAY, as_agents_own, with_what_was_handed
from toolint.wire.hosted import other_names, other_names_in

# Each reader has a subclass. Its attributes are the request's fields, with `model` and `tools` under those names.
CALL = Library().cls("ModelCall")
STORED_PROMPT = "a prompt stored at the provider may bring tools of its own"

UNBOUNDED_LOOP = Slot[Span | None](None)  # as in `Role`
_HAS_FALLBACK = Slot(False)
_LOOPED_TOOLS = Slot[tuple[Seq, int] | None](None)  # of a call in a loop: its own list of tools, and its length then

_MAX_CONTENT_DEPTH = 6
_SNAPSHOT_DEPTH = 6


def record_call(it: Interpreter, kind: LibraryClass, client: Value, args: Args) -> Value:
    """Keeps a request for `read_calls`, and gives the unknown reply."""
    if not it.probe:
        keep_call(it, kind, client, args)
    return reply(it)


def reply(it: Interpreter) -> Unknown:
    return it.unknown("reply", "it is the model's reply")


def keep_call(it: Interpreter, kind: LibraryClass, client: Value, args: Args) -> Instance:
    fields = {name: snapshot(it, or_default(value, args.open)) for name, value in args.keywords.items()}
    if facts.called_method(args).endswith("stream"):
        fields["stream"] = True
    call = instantiate(it, kind, args.with_arguments([], fields))
    CLIENT.set(call, client)
    HANDED_BY.set(call, HANDED_BY.get(it.external(UNDER_WAY)))
    _HAS_FALLBACK.set(call, facts.has_fallback(it, args))
    tools = args.get(None, "tools")
    if it.loops and isinstance(tools, Seq):  # we run one round of a loop; the next is sent what this one adds
        _LOOPED_TOOLS.set(call, (tools, len(tools.items)))
    if it.loops and (tools is not None or "functions" in fields):
        UNBOUNDED_LOOP.set(call, facts.unbounded_tool_loop(it))
        dispatch.DISPATCHER.set(call, facts.dispatcher_here(it))
    return call


def snapshot(it: Interpreter, value: Value) -> Value:
    return containers.copy(it, value, _SNAPSHOT_DEPTH)


def by_keyword(args: Args, positional: str = "", **more: Value) -> Args:
    """The same call with its leading arguments named, and with `more`."""
    named = dict(zip(positional.split(), args.positional, strict=False))
    return args.with_arguments([], named | args.keywords | more)


def client_of(callee: Unknown) -> Value:
    """The `client` of `client.chat.completions.create`."""
    client: Value = callee
    while isinstance(client, Unknown) and client.owner is not None:
        client = client.owner
    return client


def field(it: Interpreter, holder: Value, *names: str) -> Value:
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


def read_calls(
    reading: Reading, calls: Iterable[Instance], reader: str | None, fill: Callable[[RoleBuilder], Api | None]
) -> Iterator[Role]:
    """`fill` adds a call's texts and tools, and says which API it goes to. With no `reader`, that API names it."""
    roles: list[Role] = []
    for call in calls:
        with reading.at(call):
            builder = RoleBuilder(reading, call, reader or "")
            builder.forwards = dispatch.errors_passed_on(call)
            api = fill(builder)
            builder.reader = reader or str(api).partition("-")[0]
            roles += (as_agents_own(role, call) for role in _finish(with_what_was_handed(builder), api))
    return without_closing_calls(roles)


def _finish(builder: RoleBuilder, api: Api | None) -> list[Role]:
    call = builder.subject
    if (looped := _LOOPED_TOOLS.get(call)) and len(looped[0].items) != looped[1]:
        builder.gap("its list of tools changes between calls")
    allow_text_protocol(builder)
    dispatch.add_dispatcher(builder)
    builder.peers |= other_names_in(builder.offers)
    for name in ("response_format", "text_format", "output_format", "response_model", "response_schema"):
        add_answer(builder, call.attrs.get(name))
    builder.unbounded_loop = UNBOUNDED_LOOP.get(call)
    builder.has_fallback |= _HAS_FALLBACK.get(call)
    builder.sent_with(api, call, CLIENT.get(call))
    # An id such as `anthropic/claude` is for a gateway to read, and does not change the format of the request.
    api = None if builder.answers_with_calls else api
    roles = [
        replace(role, request=replace(role.request, api=api, is_vertex=builder.is_vertex))
        for role in builder.roles(model=builder.get("model"))
    ]
    return with_tools_travelling(roles, "prompt") if builder.answers_with_calls else roles


def gap_if_set(builder: RoleBuilder, name: str, reason: str) -> None:
    builder.when(builder.subject.attrs.get(name), lambda: builder.gap(reason))


def add_chat(builder: RoleBuilder) -> None:
    """The texts of a request whose messages have a `role` and a `content`."""
    for name in ("system", "instructions"):
        add_content(builder, builder.get(name), "system")
    for name in ("messages", "input"):
        add_messages(builder, builder.get(name))


def add_openai_tools(builder: RoleBuilder, add: Callable[[Value, bool], object]) -> None:
    """`add` gets each tool, and whether it is in `tools` itself."""
    it = builder.it
    builder.each(builder.get("tools"), lambda tool: add(tool, True))
    builder.each(builder.get("functions"), lambda tool: add(tool, False))
    builder.each(field(it, builder.subject.attrs.get("extra_body"), "tools"), lambda tool: add(tool, False))
    searches = ~it.logic.is_none(builder.subject.attrs.get("web_search_options"))
    it.under(searches, lambda: builder.builtin("web_search", other_names=other_names("web_search")))
    gap_if_set(builder, "mcp_servers", "the tools of an MCP server are known only at run time")
    gap_if_set(builder, "prompt", STORED_PROMPT)


def add_messages(builder: RoleBuilder, messages: Value) -> None:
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


def _role_of(it: Interpreter, message: Dict | Instance) -> str | None:
    """A role may be a member of an enum, or be told by the message's class."""
    role = it.settle(field(it, message, "role"))
    role = role.attrs.get("value") if isinstance(role, Instance) and role.cls and role.cls.members else role
    return it.string(role) or ("system" if isinstance(message, Instance) and _is_system_class(message) else None)


def _is_system_class(message: Instance) -> bool:
    return message.type_name.rpartition(".")[2].startswith("System")


def add_content(builder: RoleBuilder, content: Value, kind: Literal["system", "task"]) -> None:
    builder.prompt(_content_text(builder.it, content), kind)


def _content_text(it: Interpreter, content: Value, depth: int = 0) -> Value:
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
