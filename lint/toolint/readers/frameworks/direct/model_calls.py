"""Shared code for readers of direct API calls, such as `client.chat.completions.create(...)`.

The arguments are copied when the call is evaluated, because the code may change its lists afterwards. Each copied call
is later read as one role.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import Args, Instance, Seq, Unknown, Value, or_default
from toolint.evaluate.python import facts
from toolint.evaluate.python.construction import instantiate
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role, Span
from toolint.model.request import Api
from toolint.readers.builder.answer_tools import add_answer
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import CLIENT, with_tools_travelling
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.toolless import allow_text_protocol
from toolint.readers.frameworks.direct import dispatch
from toolint.readers.frameworks.direct.chains import HANDED_BY, UNDER_WAY, as_agents_own, with_what_was_handed
from toolint.wire.hosted import other_names_in

# Each reader has a subclass. Its attributes are the request's fields, with `model` and `tools` under those names.
CALL = Library().cls("ModelCall")
CALL.is_request = True

UNBOUNDED_LOOP = Slot[Span | None](None)  # as in `Role`
_HAS_FALLBACK = Slot(False)
_LOOPED_TOOLS = Slot[tuple[Seq, int] | None](None)  # of a call in a loop: its own list of tools, and its length then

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


def read_calls(
    reading: Reading, calls: Iterable[Instance], reader: str | None, fill: Callable[[RoleBuilder], Api | None]
) -> Iterator[Role]:
    """`fill` adds a call's texts and tools, and says which API it goes to. With no `reader`, that API names it."""
    for call in calls:
        with reading.at(call):
            builder = RoleBuilder(reading, call, reader or "")
            builder.forwards = dispatch.errors_passed_on(call)
            api = fill(builder)
            builder.reader = reader or str(api).partition("-")[0]
            yield from (as_agents_own(role, call) for role in _finish(with_what_was_handed(builder), api))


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
