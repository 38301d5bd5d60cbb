"""Keeps a call to a model, as it was when it was made, to be read later as one role."""

from __future__ import annotations

from collections.abc import Iterable

from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import NULL, Args, Instance, Seq, Unknown, Value
from toolint.evaluate.script import classes, properties
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.model import Role
from toolint.model.request import Api
from toolint.readers.builder.request_settings import CLIENT
from toolint.readers.builder.toolless import allow_text_protocol
from toolint.readers.script.builder import ScriptBuilder
from toolint.wire.hosted import other_names_in

REQUEST = Library().cls("Request", is_role=True)
REQUEST.is_request = True
_LOOPED_TOOLS = Slot[tuple[Seq, int] | None](None)  # of a call in a loop: its own list of tools, and its length then
_COPIED = {"tools": 1, "messages": 2, "input": 2, "activeTools": 1}  # each with its depth


def keep(it: ScriptInterpreter, kind: LibraryClass, args: Args, options: Value, **fields: Value) -> Instance:
    """`options` is the object that the call is given. In a tool's trial run, nothing is kept."""
    made = it.allocate(kind, args)
    if not it.probe:
        with it.budget(it.limits.script_call_steps, guesses_cost=False):  # the way here may have used up every step
            _take(it, made, options, fields)
    return made


def _take(it: ScriptInterpreter, made: Instance, options: Value, fields: dict[str, Value]) -> None:
    classes.take_options(it, made, options)
    made.attrs = {name: None if value is NULL else value for name, value in (made.attrs | fields).items()}
    if made.open and "tools" in made.attrs:  # what else is spread in is hardly more tools
        if not made.attrs.keys() & {"instructions", "messages", "system"}:
            made.attrs["system"] = made.open
        made.open = None
    if it.loops and isinstance(tools := made.attrs.get("tools"), Seq):
        _LOOPED_TOOLS.set(made, (tools, len(tools.items)))
    for name in filter(made.attrs.__contains__, _COPIED):
        made.attrs[name] = properties.snapshot(it, made.attrs[name], _COPIED[name])


def reply(it: ScriptInterpreter) -> Unknown:
    return it.unknown("reply", "it is the model's reply")


def finish(builder: ScriptBuilder, api: Api | None) -> Iterable[Role]:
    call = builder.subject
    # We run one round of a loop. The next is sent what this one adds.
    if (looped := _LOOPED_TOOLS.get(call)) and len(looped[0].items) != looped[1]:
        builder.gap("its list of tools changes between calls")
    allow_text_protocol(builder)
    builder.peers |= other_names_in(builder.offers)
    builder.sent_with(api, *([call, CLIENT.get(call)] if api else []))
    return builder.roles(model=call.attrs.get("model"))
