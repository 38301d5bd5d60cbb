"""LangChain and LangGraph. Checked against langchain 1.6, @langchain/core 1.5 and @langchain/langgraph 1.7."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial

from toolint.evaluate.core import containers, splicing
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Choice,
    Dict,
    External,
    Instance,
    Seq,
    Unknown,
    Value,
)
from toolint.evaluate.script import classes
from toolint.evaluate.script.builtins.zod import Schema
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.evaluate.script.values import Closure
from toolint.index.script.triggers import Trigger
from toolint.model import Role, Text
from toolint.readers.builder import chat_format
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, TOOL_SCHEMA, Style, or_else
from toolint.readers.builder.toolless import without_closing_calls
from toolint.readers.script import requests
from toolint.readers.script.builder import ScriptBuilder, read_each
from toolint.readers.script.catalogue import ScriptReader
from toolint.readers.script.reading import ScriptReading, fill_tool, setting

LIBRARY = Library("langchain", "@langchain/core", "@langchain/langgraph", "@langchain/classic")
_TOOL = LIBRARY.cls("StructuredTool DynamicStructuredTool DynamicTool Tool", base=TOOL)
_AGENT = LIBRARY.cls("createAgent createReactAgent createToolCallingAgent createOpenAIToolsAgent", is_role=True)
_CALL = Library().cls("LangChainCall", base=requests.REQUEST)
_CHAIN = Library().cls("Chain")  # a model, with the `tools` that are bound to it and the `template` piped into it
_TEMPLATE = LIBRARY.cls("ChatPromptTemplate")
_TOOL_NODE = LIBRARY.cls("ToolNode")
_MIDDLEWARE = LIBRARY.cls("createMiddleware")
_TOOL_STRATEGY = LIBRARY.cls("toolStrategy")
_IS_USED = Slot(False)
_IS_COMPLETED = Slot(False)
_SENT_BY = Slot[Instance | None](None)  # of a call: its chain
_SHAPING = ("template", "tools", "output")
_STYLE = Style(forwards=ANY_ERROR)
_SENDS = ("invoke", "stream", "streamEvents")
_ROLES = {"system": "system", "developer": "system", "human": "user", "user": "user"}
_FIELD = re.compile(r"\{\{|\}\}|\{(\w+)\}")


def _message(role: str, it: ScriptInterpreter, args: Args) -> Value:
    given = it.each(args.get(0), lambda one: setting(it, one, "content") if isinstance(one, Dict) else one)
    made = it.record(role=Text.plain(role), content=given)
    made.open = it.unknown("message")
    return made


for _name, _role in (("SystemMessage", "system"), ("HumanMessage", "user"), ("AIMessage", "assistant")):
    LIBRARY.function(_name)(partial(_message, _role))
for _name, _role in (("SystemMessagePromptTemplate", "system"), ("HumanMessagePromptTemplate", "user")):
    LIBRARY.function(f"{_name}.fromTemplate")(partial(_message, _role))
for _model in (_TOOL, _MIDDLEWARE):
    _model.method("constructor")(lambda it, made, args: classes.take_options(it, made, args.get(0)))
_TOOL_NODE.method("constructor")(lambda _, node, args: node.attrs.update(tools=args.get(0)))
_TEMPLATE.static("fromMessages")(lambda it, args: it.create(_TEMPLATE, messages=args.get(0)))
_TEMPLATE.static("fromTemplate")(lambda it, args: it.create(_TEMPLATE, messages=it.seq([_message("user", it, args)])))
_TEMPLATE.method("partial")(
    lambda it, made, args: it.create(_TEMPLATE, messages=_formatted(it, made, args.get(0), keeps=True))
)
_TEMPLATE.method("formatMessages", "invoke")(lambda it, made, args: _formatted(it, made, args.get(0)))


@LIBRARY.function("tool")
def _tool(it: ScriptInterpreter, args: Args) -> Value:
    has_function = len(args.positional) > 1
    made = it.construct(_TOOL, args.with_arguments([args.get(int(has_function))], {}))
    if isinstance(made, Instance) and has_function:
        made.attrs["func"] = args.get(0)
    return made


@_AGENT.method("constructor")
def _agent(it: ScriptInterpreter, agent: Instance, args: Args) -> None:
    classes.take_options(it, agent, args.get(0))
    prompt = next(
        filter(None, map(agent.attrs.get, ("systemPrompt", "prompt", "stateModifier", "messageModifier"))), None
    )
    agent.attrs["system"] = prompt or agent.open


def _chain(it: ScriptInterpreter, source: Value, **changes: Value) -> Value:
    def of(option: Value) -> Value:
        if isinstance(option, Instance) and option.is_a(_CHAIN):
            _IS_USED.set(option, True)
            return it.create(_CHAIN, **(option.attrs | changes))
        # A model that a caller gives may have tools already.
        is_given = isinstance(option, Unknown) and not isinstance(option.owner, (Instance, External))
        return it.create(_CHAIN, **({"model": option, "tools": option if is_given else None} | changes))

    return it.each(source, of)


def _send(it: ScriptInterpreter, chain: Instance, args: Args) -> Value:
    _IS_USED.set(chain, True)
    if it.probe or _repeats_last(it, chain, args):
        return requests.reply(it)
    template, given = chain.attrs.get("template"), args.get(0)
    messages = _formatted(it, template, given) if isinstance(template, Instance) else given
    tools = (
        setting(it, options, "tools")
        if isinstance(options := args.get(1), Dict) and "tools" in options.entries
        else None
    )
    fields = {
        "model": chain.attrs["model"],
        "tools": tools or chain.attrs["tools"],
        "output": chain.attrs.get("output"),
    }
    _SENT_BY.set(requests.keep(it, _CALL, args, None, messages=messages, **fields), chain)
    return requests.reply(it)


def _repeats_last(it: ScriptInterpreter, chain: Instance, args: Args) -> bool:
    """Whether this very call was just made on another provider's model. The two would give one role."""
    last = _SENT_BY.get(it.instances[-1]) if it.instances and it.instances[-1].call is args else None
    return last is not None and all(last.attrs.get(name) is chain.attrs.get(name) for name in _SHAPING)


_CHAIN.method(*_SENDS)(_send)
_CHAIN.method("bindTools")(lambda it, chain, args: _chain(it, chain, tools=args.get(0)))
_CHAIN.method("withStructuredOutput")(lambda it, chain, args: _chain(it, chain, output=args.get(0)))
_CHAIN.method("pipe", "withConfig", "withFallbacks", "withRetry")(lambda _, chain, __: chain)
_TEMPLATE.method("pipe")(lambda it, template, args: _chain(it, args.get(0), template=template))
LIBRARY.shape("bindTools")(lambda it, callee, args: _chain(it, callee.owner, tools=args.get(0)))
LIBRARY.shape("withStructuredOutput")(lambda it, callee, args: _chain(it, callee.owner, tools=None, output=args.get(0)))


@LIBRARY.shape("bind", "withConfig")
def _configure(it: ScriptInterpreter, callee: Unknown, args: Args) -> Value:
    has_tools = isinstance(given := args.get(0), Dict) and "tools" in given.entries
    return _chain(it, callee.owner, tools=setting(it, given, "tools")) if has_tools else MISSING


@LIBRARY.shape(*_SENDS)
def _send_to_a_model(it: ScriptInterpreter, callee: Unknown, args: Args) -> Value:
    """Anything may have an `invoke`, so only a list with a system message shows that it is a model."""
    listed = _as_messages(it, args.get(0)) if isinstance(args.get(0), Seq) else None
    roles = (it.string(setting(it, item.value, "role")) for item in it.items(listed) if isinstance(item.value, Dict))
    if "system" not in roles:
        return MISSING
    return it.each(
        _chain(it, callee.owner), lambda chain: _send(it, chain, args) if isinstance(chain, Instance) else None
    )


def _as_messages(it: ScriptInterpreter, given: Value) -> Value:
    """A message may also be a pair of a role and a text."""

    def one(message: Value) -> Value:
        pair = containers.certain_values(it, message) if isinstance(message, Seq) else None
        if pair is None or len(pair) != 2:
            return message
        return it.record(role=Text.plain(_ROLES.get(it.string(pair[0]) or "", "other")), content=pair[1])

    def listed(option: Value) -> Value:
        if not isinstance(option, Seq):
            return option
        return containers.collect(it, (item._replace(value=it.each(item.value, one)) for item in it.items(option)))

    return it.each(given, listed)


def _formatted(it: ScriptInterpreter, template: Instance, values: Value, *, keeps: bool = False) -> Value:
    """With `keeps`, a field that has no value yet stays as it is."""

    def fill(field: re.Match[str]) -> Text:
        value = it.attribute(values, field[1]) if field[1] else None
        if value is None and (keeps or not field[1]):
            return Text.plain(field[0] if keeps else field[0][0])
        return it.text(it.unknown(field[1]) if value is None else value)

    def one(message: Value) -> Value:
        content = setting(it, message, "content") if isinstance(message, Dict) else None
        if not isinstance(content, (Text, Choice)) or (isinstance(message, Dict) and message.open):
            return message
        return it.record(
            role=setting(it, message, "role"), content=splicing.substitute(it, it.text(content), _FIELD, fill)
        )

    items = it.items(_as_messages(it, template.attrs.get("messages")))
    return containers.collect(it, (item._replace(value=it.each(item.value, one)) for item in items))


def read(reading: ScriptReading) -> Iterator[Role]:
    it = reading.it
    for tool in it.instances_of(_TOOL):
        with reading.at(tool):
            _complete(it, tool)
            reading.objects_read.update(
                each.span for each in (tool.call.positional if tool.call else ()) if isinstance(each, Dict)
            )
    yield from read_each(reading, _AGENT, "langchain", _fill_agent)
    yield from without_closing_calls(list(read_each(reading, _CALL, "langchain", _fill_call)))
    sent = {id(each.attrs.get("tools")) for each in it.instances_of(_CHAIN) if _IS_USED.get(each)}
    for chain in it.instances_of(_CHAIN):
        if not _IS_USED.get(chain) and id(chain.attrs.get("tools")) not in sent:
            with reading.at(chain):
                builder = ScriptBuilder(reading, chain, "langchain")
                builder.each(chain.attrs.get("tools"), partial(_add_tool, builder))
                yield from builder.roles() if builder.offers else ()


def _complete(it: ScriptInterpreter, tool: Instance) -> None:
    """A subclass sets its fields after the library's constructor has run."""
    _IS_COMPLETED.set(tool, True)
    schema, name = it.settle(it.attribute(tool, "schema", None)), it.attribute(tool, "name")
    own = tool.cls.lookup("_call") if tool.cls else MISSING
    function = tool.attrs.get("func") if own is MISSING else Bound(own, tool)

    def fallback() -> Value:
        described = setting(it, schema, "description") if isinstance(schema, (Schema, Dict)) else None
        return described or it.text(name) + Text.plain(" tool")

    fill_tool(
        tool, name, or_else(it, it.attribute(tool, "description", None), fallback), schema, function, _STYLE, "output"
    )
    if schema is None or (isinstance(schema, Schema) and schema.kind == "string"):
        TOOL_SCHEMA.set(tool, {"type": "object", "properties": {"input": {"type": "string"}}})


def _add_tool(builder: ScriptBuilder, tool: Value) -> None:
    if isinstance(tool, Dict) and "schema" in tool.entries:
        builder.tool(builder.reading.tool_of(tool, setting(builder.it, tool, "name"), _STYLE, "output"))
        return
    # `instances_of` leaves out one that a later run of its factory made again, yet a request may still hold it.
    if isinstance(tool, Instance) and tool.is_a(_TOOL) and not _IS_COMPLETED.get(tool):
        _complete(builder.it, tool)
    builder.any_tool(tool)


def _fill_call(builder: ScriptBuilder) -> Iterable[Role]:
    given = builder.subject.attrs
    chat_format.add_messages(builder, _as_messages(builder.it, given.get("messages")))
    builder.each(given.get("tools"), partial(_add_tool, builder))
    builder.answer_is(given.get("output"))
    return requests.finish(builder, None)


def _fill_agent(builder: ScriptBuilder) -> Iterable[Role]:
    it, given = builder.it, builder.subject.attrs
    it.each(builder.resolved(given.get("system")), partial(_add_prompt, builder))
    tools = it.each(
        builder.get("tools"),
        lambda one: one.attrs["tools"] if isinstance(one, Instance) and one.is_a(_TOOL_NODE) else one,
    )
    builder.each(tools, partial(_add_tool, builder))
    builder.each(given.get("middleware"), partial(_add_middleware, builder))
    _add_answer(builder, it.settle(given.get("responseFormat")))
    for model in (it.settle(given.get(name)) for name in ("llm", "model")):
        if isinstance(model, Instance) and model.is_a(_CHAIN):
            _IS_USED.set(model, True)
    return builder.roles(model=given.get("model") or given.get("llm"))


def _add_answer(builder: ScriptBuilder, answer: Value) -> None:
    """With `toolStrategy`, each schema is a tool, named by its title."""
    it = builder.it
    if not (isinstance(answer, Instance) and answer.is_a(_TOOL_STRATEGY) and answer.call):
        builder.answer_is(answer)
        return
    given = answer.call.get(0)
    for number, item in enumerate(it.items(given if isinstance(given, Seq) else it.seq([given])), 1):
        builder.answer_is(item.value)
        title = item.value.keywords.get("title") if isinstance(item.value, Schema) else setting(it, item.value, "title")
        builder.builtin(it.string(title) or f"extract-{number}")


def _add_prompt(builder: ScriptBuilder, prompt: Value) -> None:
    it = builder.it
    if isinstance(prompt, Instance) and prompt.is_a(_TEMPLATE):
        prompt = _formatted(it, prompt, it.request_value("state"))
    if isinstance(prompt, Seq):
        chat_format.add_messages(builder, _as_messages(it, prompt))
    else:
        chat_format.add_content(builder, prompt, "system")


_TODO_LIST = LIBRARY.cls("todoListMiddleware")
_DYNAMIC_PROMPT = LIBRARY.cls("dynamicSystemPromptMiddleware")
_WITHOUT_TOOLS = (
    "anthropicPromptCaching", "bedrockPromptCaching", "contextEditing", "humanInTheLoop", "llmToolSelector",
    "modelCallLimit", "modelFallback", "modelRetry", "openAIModeration", "pii", "piiRedaction", "summarization",
    "toolCallLimit", "toolError", "toolRetry",
)  # fmt: skip
LIBRARY.function(*(f"{name}Middleware" for name in _WITHOUT_TOOLS))(lambda *_: None)


def _add_middleware(builder: ScriptBuilder, entry: Value) -> None:
    it = builder.it
    if isinstance(entry, Instance) and entry.is_a(_TODO_LIST):
        builder.builtin("write_todos", "todos*")
    elif isinstance(entry, Instance) and entry.is_a(_DYNAMIC_PROMPT) and entry.call:
        _add_prompt(builder, builder.resolved(entry.call.get(0)))
    elif isinstance(entry, Dict) or (isinstance(entry, Instance) and entry.is_a(_MIDDLEWARE)):
        builder.each(setting(it, entry, "tools"), partial(_add_tool, builder))
        wrapper = innermost(it.settle(setting(it, entry, "wrapModelCall")))
        if isinstance(wrapper, Closure) and wrapper.spells("tools"):
            builder.gap("its middleware may change its tools for each call", entry.span)
    else:
        builder.unresolved(entry)


READER = ScriptReader(
    (LIBRARY,),
    (
        *(
            Trigger(name, is_common=True)
            for name in ("createAgent", "createOpenAIToolsAgent", "createToolCallingAgent")
        ),
        Trigger("createReactAgent"),
        Trigger("bindTools", r"\."),
        # A hand-written loop runs its tools with `tool.invoke`, which sends no request.
        *(Trigger(name, r"\.(?<!\btool\.)", is_common=True) for name in ("invoke", "stream")),
    ),
    read,
)
