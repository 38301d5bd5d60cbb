"""Calls to a LangChain chat model, bare, with bound tools or in a chain. Checked against langchain-core 1.9."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library, ShapeHandler
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Class,
    Dict,
    External,
    Function,
    Instance,
    Unknown,
    Value,
    last_name,
    name_of,
    span_of,
    variables_of,
)
from toolint.evaluate.python import facts
from toolint.evaluate.python.construction import instantiate
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role, Span, Text
from toolint.readers.builder.answer_tools import add_answer
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import with_tools_travelling
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.toolless import allow_text_protocol
from toolint.readers.frameworks.langchain.messages import TEMPLATE, add_messages, fill, has_system_message
from toolint.readers.frameworks.langchain.tools import LIBRARY, add_tool, runnable_as_tool

_ModelMethod = Callable[[Interpreter, Value, Args], Value]  # the receiver may be a model of any class, or unknown

SENDS = ("invoke", "ainvoke", "stream", "astream", "astream_events", "batch", "abatch")
_KEEPS_TOOLS = ("with_config", "with_retry", "with_types", "configurable_fields", "with_listeners")
_MODEL_CLASS = r"(?:Azure)?Chat(?!Prompt|Message|Result|Generation)\w+|\w+(?:Chat|ChatModel|ChatEndpoint|LLM)|\w*OpenAI"
_ACTION_FIELD = "tool|action|function|step|next"
_SNAPSHOT_DEPTH = 3

_ANY_MODEL = LIBRARY.cls("init_chat_model", "model")
# A model with what has been put around it: `model`, and maybe `prompt`, `tools` and `schema`.
RUNNABLE = Library().cls("Runnable")
_CALL = Library().cls("Call", "runnable messages")
_CALL.is_request = RUNNABLE.is_request = True
_USE = Library().cls("Use", "runnable")  # notes that another role stands for it

HAS_FALLBACK = Slot(False)  # of a runnable
_IS_EXECUTED = Slot(False)  # of a runnable: an AgentExecutor runs the calls that it writes
_UNBOUNDED_LOOP = Slot[Span | None](None)  # of a call; as in `Role`


def is_model(value: Value) -> bool:
    if not isinstance(value, Instance):
        return False
    names = [name_of(base) for base in value.cls.foreign] if value.cls else [value.type_name]
    return value.is_a(_ANY_MODEL) or any(
        name.startswith("langchain") and re.fullmatch(_MODEL_CLASS, name.rpartition(".")[2]) for name in names
    )


def _is_runnable(value: Value) -> bool:
    return isinstance(value, Instance) and value.is_a(RUNNABLE)


def parts_of(value: Value) -> dict[str, Value]:
    return value.attrs if isinstance(value, Instance) and value.is_a(RUNNABLE) else {"model": value}


def mark_used(it: Interpreter, value: Value) -> None:
    for _, option in it.options(value):
        if _is_runnable(option):
            it.call(_USE, option)


def _derive(it: Interpreter, source: Value, args: Args, **changes: Value) -> Instance:
    mark_used(it, source)
    derived = facts.with_current_call(it, args).with_arguments([], parts_of(source) | changes)
    made = instantiate(it, RUNNABLE, derived.with_open(None))
    HAS_FALLBACK.set(made, HAS_FALLBACK.get(source))
    _IS_EXECUTED.set(made, _IS_EXECUTED.get(source))
    return made


def _bind_tools(it: Interpreter, source: Value, args: Args) -> Value:
    tools = args.get(0, "tools", args.get(None, "functions", args.open))
    return _derive(it, source, args, tools=containers.copy(it, tools) or it.seq())


def _bind(it: Interpreter, source: Value, args: Args) -> Value:
    has_tools = args.open or args.keywords.keys() & {"tools", "functions"}
    return _bind_tools(it, source, args) if has_tools else source


def _structured(it: Interpreter, source: Value, args: Args) -> Value:
    schema, tools = args.get(0, "schema"), args.get(None, "tools")
    if it.string(args.get(None, "method")) == "function_calling":
        tools = it.seq([schema])
    return _derive(it, source, args, schema=schema, tools=tools or it.seq())


def _with_fallbacks(it: Interpreter, source: Value, args: Args) -> Value:
    for item in it.items(args.get(0, "fallbacks")):
        mark_used(it, item.value)
    made = _derive(it, source, args)
    HAS_FALLBACK.set(made, True)
    return made


def _send(it: Interpreter, source: Value, args: Args) -> Value:
    if not it.probe:
        given, prompt = args.get(0, "input"), parts_of(source).get("prompt")
        if facts.called_method(args).endswith("batch"):
            given = containers.first(it, it.items(given), None)
        messages = containers.copy(it, given, _SNAPSHOT_DEPTH) if prompt is None else fill(it, prompt, given)
        tools = containers.copy(it, args.get(None, "tools", args.get(None, "functions")))
        mark_used(it, source)
        call = instantiate(it, _CALL, args.with_arguments([source, messages], {"tools": tools}).with_open(None))
        if it.loops and parts_of(source).get("tools") is not None:
            _UNBOUNDED_LOOP.set(call, facts.unbounded_tool_loop(it))
    return it.unknown("reply", "it is the model's reply")


def _on_model(method: _ModelMethod, name: str) -> ShapeHandler:
    """Models are of too many classes to list, and often come from code that we can't follow."""

    def handle(it: Interpreter, callee: Unknown, args: Args) -> Value:
        receiver = callee.owner
        is_evident = name in ("bind_tools", "bind_functions", "with_structured_output") or (
            name in SENDS and isinstance(receiver, Unknown) and has_system_message(it, args.get(0, "input"))
        )
        return method(it, receiver, args) if is_evident or is_model(receiver) else MISSING

    return handle


_METHODS: dict[str, _ModelMethod] = {
    "bind": _bind,
    "bind_functions": _bind_tools,
    "bind_tools": _bind_tools,
    "with_fallbacks": _with_fallbacks,
    "with_structured_output": _structured,
    **dict.fromkeys(SENDS, _send),
    **dict.fromkeys(_KEEPS_TOOLS, lambda it, source, args: source),
}
for _name, _method in _METHODS.items():
    RUNNABLE.method(_name)(_method)
    LIBRARY.shape(_name)(_on_model(_method, _name))
LIBRARY.contracts["bind_tools"] = is_model  # `BaseChatModel` leaves it to each model class to write
RUNNABLE.method("as_tool")(runnable_as_tool)


@TEMPLATE.method("__or__", "pipe")
def _start_chain(it: Interpreter, template: Instance, args: Args) -> Value:
    return it.each(args.get(0), lambda step: _derive(it, step, args, prompt=template))


@RUNNABLE.method("__or__", "pipe")
def _extend_chain(it: Interpreter, chain: Instance, args: Args) -> Value:
    def extend(step: Value) -> Value:
        if isinstance(step, Instance) and step.is_a(TEMPLATE):
            return step  # a second stage; the first is a role by itself
        if not (is_model(step) or _is_runnable(step)):
            return chain
        if "prompt" in parts_of(step) or "tools" in chain.attrs or is_model(chain.attrs["model"]):
            return step
        mark_used(it, chain)  # what followed the template was not yet the model
        return _derive(it, step, args, prompt=chain.attrs.get("prompt"))

    return it.each(args.get(0), extend)


# What comes before a template only makes its variables, which are then holes.
TEMPLATE.method("__ror__")(lambda it, template, args: template)
TEMPLATE.method(*_KEEPS_TOOLS)(lambda it, template, args: template)


@RUNNABLE.method("__ror__")
def _after_unknown_step(it: Interpreter, chain: Instance, args: Args) -> Value:
    if "prompt" in chain.attrs:
        return chain
    return _derive(it, chain, args, prompt=it.unknown("prompt", "a step that we can't follow makes the prompt"))


@LIBRARY.function("LLMChain")
def _llm_chain(it: Interpreter, args: Args) -> Value:
    return it.each(args.get(None, "llm"), lambda model: _derive(it, model, args, prompt=args.get(None, "prompt")))


@LIBRARY.function("AgentExecutor", "AgentExecutor.from_agent_and_tools")
def _executor(it: Interpreter, args: Args) -> Value:
    """It runs the calls, but the model sees only what the agent gives it."""
    agent = args.get(0, "agent")
    for _, option in it.options(agent):
        if isinstance(option, Instance) and option.is_a(RUNNABLE):
            _IS_EXECUTED.set(option, True)
    return agent if isinstance(agent, Instance) and agent.model else it.unknown("executor")


def read_calls(reading: Reading) -> Iterator[Role]:
    it = reading.it
    used = {id(note.attrs["runnable"]) for note in it.instances_of(_USE)}
    for call in it.instances_of(_CALL):
        with reading.at(call):
            runnable = call.attrs["runnable"]
            names = variables_of(runnable) if _is_runnable(runnable) else ()
            builder = RoleBuilder(reading, call, "langchain", Text.plain(names[0]) if names else None)
            builder.unbounded_loop = _UNBOUNDED_LOOP.get(call)
            add_messages(builder, call.attrs["messages"])
            builder.each(call.attrs["tools"], partial(add_tool, builder, is_bound=True))
            yield from _finish(builder, runnable)
    # Graphs and executors make calls that we don't see.
    for runnable in it.instances_of(RUNNABLE):
        parts = runnable.attrs
        if id(runnable) in used or any(each.function.name == "bind_tools" for each in runnable.callers):
            continue  # a model class's own `bind_tools` only passes the tools on
        if "prompt" in parts or ("tools" in parts and "schema" not in parts):
            with reading.at(runnable):
                builder = RoleBuilder(reading, runnable, "langchain")
                unseen = it.unknown("messages", "we saw no call that sends it messages")
                add_messages(builder, fill(it, parts.get("prompt", unseen)))
                yield from _finish(builder, runnable)


def _finish(builder: RoleBuilder, runnable: Value) -> list[Role]:
    parts = parts_of(runnable)
    it, model = builder.it, parts["model"]
    builder.each(parts.get("tools"), lambda tool: add_tool(builder, tool, is_bound=True))
    schema = parts.get("schema")
    add_answer(builder, schema)
    # With some models the schema is sent as a tool.
    builder.peers.add(schema.name if isinstance(schema, (Class, Function, External)) else "")
    if "tools" not in parts and not is_model(model):
        builder.gap(f"`{last_name(model)}` may be a model that already has tools", span_of(model))
    for name in ("model_kwargs", "extra_body"):
        extra = it.settle(model.attrs.get(name)) if isinstance(model, Instance) else None
        if isinstance(extra, Dict) and (entry := extra.entries.get("tools")):
            builder.each(entry.value, lambda tool: add_tool(builder, tool, is_bound=True))
    if not builder.offers and _IS_EXECUTED.get(runnable):
        builder.gap("it is sent no tools, but an executor runs the calls that it writes as text")
    elif not builder.offers and any(re.search(_ACTION_FIELD, word.lower()) for word in builder.words):
        builder.gap("it is sent no tools, but its structured answer may name one")
    else:
        allow_text_protocol(builder)
    builder.has_fallback = HAS_FALLBACK.get(runnable)
    builder.sent_with(None)
    roles = list(builder.roles(model=model))
    return with_tools_travelling(roles, "prompt") if builder.answers_with_calls else roles
