"""Applies an agent's middleware to its prompt and tools, and runs the user's hooks. Checked against langchain 1.7."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import merge, merge_all
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.material import has_material
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Builtin,
    Dict,
    Instance,
    Item,
    Seq,
    Unknown,
    Value,
    last_name,
    name_of,
    span_of,
)
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.stdlib.data import copy_instance
from toolint.model import EMPTY, FALSE, TRUE, Condition, Kind, Offer, Prompt, Text
from toolint.model.condition import atom
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import decorator
from toolint.readers.frameworks.langchain.messages import SYSTEM_MESSAGE, add_messages, content_text
from toolint.readers.frameworks.langchain.tools import BASE_TOOL, LIBRARY, add_tool

Effect = Callable[[RoleBuilder, Instance], object]

MIDDLEWARE = LIBRARY.cls("AgentMiddleware")
# What a library's middleware does: first all add their tools, then each shapes the request, then all see the calls.
TOOL_EFFECTS: dict[LibraryClass, Effect] = {}
REQUEST_EFFECTS: dict[LibraryClass, Effect] = {}
CALL_EFFECTS: dict[LibraryClass, Effect] = {}

_REQUEST = LIBRARY.cls("ModelRequest")
_HOOKS = ("wrap_model_call", "awrap_model_call")
_PLAIN_BASES = ("ABC", "Generic", "object")


class _SystemPrompt(NamedTuple):
    """What we put into a request's `system_prompt` and `system_message`, so that we notice an assignment to either."""

    text: Text
    message: Value


_GIVEN_PROMPT = Slot[_SystemPrompt | None](None)  # of a request
_STATE = Slot[Value](None)  # of an agent: its state at the first request
_EARLY_HOOK = Slot[Value](None)  # of a middleware that `before_agent` or `before_model` made: the function
_HOOK = Slot[Value](None)  # of a middleware that a decorator made: its `wrap_model_call` function


def apply_middleware(builder: RoleBuilder, middleware: Value) -> None:
    """Applies a list of middleware to a RoleBuilder that already has the agent's own prompt and tools."""
    own, entries = len(builder.offers), list[tuple[Condition, Instance]]()

    def take(value: Value) -> None:
        if isinstance(value, Instance) and value.is_a(MIDDLEWARE):
            entries.append((builder.it.path, value))
            _add_tools(builder, value)
        else:
            builder.gap(f"we don't know what the middleware `{name_of(value)}` does", span_of(value))

    builder.each(middleware, take)
    builder.offers[:] = builder.offers[own:] + builder.offers[:own]
    _STATE.set(builder.subject, _state_before_the_model(builder, entries))
    for path, entry in entries:
        with builder.it.on_path(path):
            _apply(REQUEST_EFFECTS, builder, entry)
            builder.it.each(_hook(builder.it, entry), lambda hook: None if hook is None else _run_hook(builder, hook))
    for path, entry in entries:
        with builder.it.on_path(path):
            _apply(CALL_EFFECTS, builder, entry)


def _apply(effects: dict[LibraryClass, Effect], builder: RoleBuilder, entry: Instance) -> None:
    for model in entry.model.lineage if entry.model else ():
        if model in effects:
            effects[model](builder, entry)
            return


def _add_tools(builder: RoleBuilder, entry: Instance) -> None:
    _apply(TOOL_EFFECTS, builder, entry)
    if entry.cls or entry.model is MIDDLEWARE:  # `tools=` of a library's middleware means other things
        given = entry.call.keywords.get("tools", MISSING) if entry.call and entry.model is not MIDDLEWARE else MISSING
        if (tools := builder.it.attribute(entry, "tools", None)) is not given:
            builder.each(tools, lambda tool: add_tool(builder, tool))
    for base in entry.cls.foreign if entry.cls else ():
        if not isinstance(base, LibraryClass) and last_name(base) not in _PLAIN_BASES:
            builder.gap(f"we don't know what the middleware `{last_name(base)}` does", entry.span)
    if entry.escaped:
        builder.unresolved(entry.escaped)


# The user's own hooks


def _state_before_the_model(builder: RoleBuilder, entries: list[tuple[Condition, Instance]]) -> Value:
    """What the earlier hooks return is in the state that `wrap_model_call` reads. Only prose is kept: a prompt."""
    it, unknown = builder.it, builder.it.request_value("state")
    state = it.new(Dict())
    state.open = unknown
    for path, entry in entries:
        for hook in _early_hooks(it, entry):
            with it.on_path(path), it.budget(it.limits.call_steps, guesses_cost=False):
                for _, update in it.options(builder.call_back(hook, unknown, it.request_value("runtime"))):
                    for each in update.entries.values() if isinstance(update, Dict) else ():
                        if not isinstance(each.value, (Seq, Dict)) and has_material([each.value], 8):
                            it.path = path
                            containers.store(it, state, each.key, each.value)
    return state if state.entries else unknown


def _early_hooks(it: Interpreter, entry: Instance) -> list[Value]:
    """Of a pair such as `before_agent` and `abefore_agent`, one is enough."""
    own = (
        next((name for name in (f"a{hook}", hook) if entry.cls and entry.cls.lookup(name) is not MISSING), None)
        for hook in ("before_agent", "before_model")
    )
    return [*(it.attribute(entry, name) for name in own if name), *filter(None, [_EARLY_HOOK.get(entry)])]


def _hook(it: Interpreter, entry: Instance) -> Value:
    own = [name for name in _HOOKS if entry.cls and entry.cls.lookup(name) is not MISSING]
    return it.attribute(entry, own[0]) if own else _HOOK.get(entry)


@MIDDLEWARE.method(*_HOOKS)
def _pass_on(it: Interpreter, entry: Instance, args: Args) -> Value:
    return it.call(args.get(1, "handler"), args.get(0, "request"))


def _decorated(it: Interpreter, hook: Value, args: Args) -> Instance:
    made = it.create(MIDDLEWARE, tools=args.get(None, "tools", args.open))
    _HOOK.set(made, hook)
    return made


LIBRARY.function("wrap_model_call")(decorator(_decorated))


@LIBRARY.function("before_agent", "before_model")
@decorator
def _early(it: Interpreter, function: Value, args: Args) -> Value:
    made = _decorated(it, None, args)
    _EARLY_HOOK.set(made, function)
    return made


LIBRARY.function("after_model", "after_agent", "wrap_tool_call")(
    decorator(lambda it, function, args: _decorated(it, None, args))
)


@LIBRARY.function("dynamic_prompt")
@decorator
def _dynamic_prompt(it: Interpreter, function: Value, args: Args) -> Value:
    def hook(it: Interpreter, given: Args) -> Value:
        request = given.get(0)
        prompt = system_text(it, it.call(function, request))
        return it.call(given.get(1), it.call(it.attribute(request, "override"), system_prompt=prompt))

    return _decorated(it, Builtin("dynamic_prompt", hook), args)


def system_text(it: Interpreter, value: Value) -> Text:
    """Of a string or a message."""
    return content_text(it, it.each(value, lambda v: it.attribute(v, "text") if isinstance(v, Instance) else v))


def _set_prompt(it: Interpreter, request: Instance, prompt: Text) -> None:
    message = it.call(SYSTEM_MESSAGE, prompt) if prompt else None
    request.attrs |= {"system_prompt": prompt or None, "system_message": message}
    _GIVEN_PROMPT.set(request, _SystemPrompt(prompt, message))


def _prompt_of(it: Interpreter, request: Instance, given: _SystemPrompt) -> Text:
    """Either attribute may have been assigned to."""
    if request.attrs["system_message"] is not given.message:
        return system_text(it, request.attrs["system_message"])
    if request.attrs["system_prompt"] is not (given.text or None):
        return system_text(it, request.attrs["system_prompt"])
    return given.text


@_REQUEST.method("override")
def _override(it: Interpreter, request: Instance, args: Args) -> Value:
    if args.open or (given := _GIVEN_PROMPT.get(request)) is None:
        return it.unknown("request", "a middleware changes the request in a way that can't be followed")
    made = copy_instance(it, request, args.keywords)
    if args.keywords.keys() & {"system_prompt", "system_message"}:
        _set_prompt(it, made, _prompt_of(it, made, given))
    return made


def _stand_in(builder: RoleBuilder, offer: Offer) -> Instance:
    """The object for a tool in `request.tools`. It is the user's own, if there is one, so that identity holds."""
    made = builder.reading.source_of(offer.tool)
    if made is None or not made.is_a(BASE_TOOL):
        made = builder.it.new(Instance(BASE_TOOL.name))
        made.model, made.attrs = BASE_TOOL, {"name": Text.plain(offer.tool.name), "description": offer.tool.description}
    return made


def _run_hook(builder: RoleBuilder, hook: Value) -> None:
    it = builder.it
    system = [prompt.text for prompt in builder.prompts if prompt.kind == "system"]
    prompt, stand_ins = Text.concat(system, "\n"), [_stand_in(builder, offer) for offer in builder.offers]
    tools = containers.collect(
        it, [Item(offer.when, made) for offer, made in zip(builder.offers, stand_ins, strict=True)]
    )
    per_request = {name: it.request_value(name) for name in ("state", "runtime", "messages", "model")}
    request = it.create(_REQUEST, tools=tools, **per_request | {"state": _STATE.get(builder.subject)})
    _set_prompt(it, request, prompt)
    sent: list[tuple[Condition, Value]] = []
    unsent = it.path

    def handler(it: Interpreter, args: Args) -> Value:
        nonlocal unsent
        if (path := it.path & unsent) is not FALSE:  # a second call is a retry
            unsent &= ~path
            sent.append((path, it.each(args.get(0, "request"), lambda one: _snapshot(it, one))))
        return it.unknown("reply", "it is the model's reply")

    with it.on_path(it.path):
        it.refill()
        result = builder.call_back(hook, request, Builtin("handler", handler))
    # Where it answers without the model there is no request, unless code that we can't follow makes it.
    is_followed = bool(sent) and not any(
        isinstance(option, Unknown) and when & unsent is not FALSE for when, option in it.options(result)
    )
    if not is_followed:
        inner = innermost(hook)
        builder.gap("a middleware hands the request to code that can't be followed", inner.span if inner else None)
    if sent:
        it.each(merge_all(sent), lambda one: _take_request(builder, one, prompt, stand_ins))


def _snapshot(it: Interpreter, request: Value) -> Value:
    given = _GIVEN_PROMPT.get(request)
    if not isinstance(request, Instance) or given is None or request.escaped or request.open:
        return it.unknown("request", "a middleware changes the request in a way that can't be followed")
    tools, messages = (containers.copy(it, request.attrs[name]) for name in ("tools", "messages"))
    return it.record(tools=tools, messages=messages, prompt=_prompt_of(it, request, given))


def _take_request(builder: RoleBuilder, request: Value, before: Text, stand_ins: list[Instance]) -> None:
    it, path = builder.it, builder.it.path
    if not isinstance(request, Dict):
        builder.unresolved(request)
        return
    tools, messages, after = (request.entries[name].value for name in ("tools", "messages", "prompt"))
    kept = dict.fromkeys(stand_ins, FALSE)
    builder.unfollowed(0)  # the request that the middleware saw held no stand-ins for a server's tools

    def take(tool: Value) -> None:
        if isinstance(tool, Instance) and tool in kept:
            kept[tool] |= it.path
        else:
            add_tool(builder, tool, is_bound=True)

    builder.each(tools, take)
    for index, made in enumerate(stand_ins):
        offer = builder.offers[index]
        builder.offers[index] = replace(offer, when=offer.when & (~path | kept[made]))
    if after is not before:
        now = Text.concat([prompt.text for prompt in builder.prompts if prompt.kind == "system"], "\n")
        text = it.text(after)
        if before.flat not in text.flat:
            builder.framework_tokens = 0
        if text.holes and not text.files():  # code that we can't follow may well have kept what was there
            text = before.only_when(atom(Kind.UNCLEAR, "kept prompt", "it is kept", "it is replaced")) + text
        with it.on_path(TRUE):
            text = it.text(merge(path, text, now or EMPTY))
        builder.prompts[:] = [Prompt(text, "system"), *(each for each in builder.prompts if each.kind != "system")]
    add_messages(builder, messages, ("system",))
