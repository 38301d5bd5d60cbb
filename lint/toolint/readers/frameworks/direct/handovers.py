"""Notes each call that hands a conversation and tools to a provider layer, or to a client that we don't know.

Between an agent's loop and the SDK lie retries, adapters and conversions, in which the evaluator often loses track. So
a request takes what it lacks from the handovers that led to it, and a handover that led to none is a request itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import options
from toolint.evaluate.core.library import Handover, Library, LibraryClass
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Args, Builtin, Class, Dict, Instance, Seq, Unknown, Value, parts_of, span_of
from toolint.evaluate.python.construction import instantiate
from toolint.evaluate.python.interpreter import Interpreter
from toolint.index.triggers import ANY_SHAPE
from toolint.model import Role, Span, Text
from toolint.readers.builder import chat_format
from toolint.readers.builder.any_tools import holds_tools, offer_any
from toolint.readers.builder.heap_tools import TOOL
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.direct import model_calls
from toolint.readers.frameworks.direct.chains import FILL, HANDED_BY, NOT_SENT, UNDER_WAY, chain_from
from toolint.readers.frameworks.direct.model_calls import CALL
from toolint.wire.requests import CONVERSATION_FIELDS, PROMPT_FIELDS

if TYPE_CHECKING:
    from toolint.readers.builder.reading import Reading

LIBRARY = Library()
_HANDOVER = Library().cls("Handover", base=CALL)
_TOOLS, _OTHER_ARGUMENTS = Slot[tuple[Value, ...]](()), Slot[tuple[Value, ...]](())
_IS_COSTLY = Slot(False)  # of a function that is handed a request
_WENT_FURTHER = Slot(False)  # a request, another handover or a framework's agent came of it
_IS_DRAFT = Slot(False)  # as `dict(tools=...)` is, to which the code may add before it is sent
_IS_REQUEST = Slot(False)  # otherwise it only builds something, which may add tools of its own


def _note(it: Interpreter, handover: Handover, proceed: Callable[[], Value]) -> Value:
    callee, args = it.settle(handover.callee), handover.args
    tools = [each for each in handover.tools if holds_tools(each)]
    if not tools or isinstance(callee, LibraryClass):
        return proceed()
    holders = (args.get(0), args.get(None, "json"), args.get(None, "session"))
    bodies = (each for each in holders if isinstance(each, Dict) and "tools" in each.entries)
    given = {str(key): entry.value for body in bodies for key, entry in body.entries.items()} | args.keywords
    fields = {name: containers.copy(it, value) for name, value in given.items()}
    made = instantiate(it, _HANDOVER, args.with_arguments([], fields))
    FILL.set(made, fill)
    _TOOLS.set(made, tuple(containers.copy(it, each) for each in tools))
    _OTHER_ARGUMENTS.set(made, tuple(containers.copy(it, each, 1) for each in args.positional))
    has_conversation = handover.is_to_sender or not CONVERSATION_FIELDS.isdisjoint(fields)
    _IS_REQUEST.set(made, has_conversation and not isinstance(callee, Class))
    _IS_DRAFT.set(made, isinstance(callee, Builtin) and callee.name.endswith("dict"))
    chain = it.external(UNDER_WAY)
    assert isinstance(chain, Instance)
    outer, first = HANDED_BY.get(chain), len(it.instances)
    HANDED_BY.set(made, None if any(each.span == made.span for each in chain_from(outer)) else outer)
    HANDED_BY.set(chain, made)
    try:
        result = _send(it, callee, proceed) if _IS_REQUEST.get(made) and _has_messages(args) else proceed()
        if holds_tools(it.seq([result])):  # a factory, as of a tool that starts subagents, leaves the sending for later
            _IS_REQUEST.set(made, False)
        return result
    finally:
        HANDED_BY.set(chain, outer)
        _WENT_FURTHER.set(
            made,
            any(map(_takes_tools, it.instances[first:]))
            or (isinstance(callee, Builtin) and not callee.name.endswith(("dumps", "dict"))),
        )


LIBRARY.on_handover = _note
LIBRARY.value(UNDER_WAY)(lambda _: Instance("handovers"))


def _has_messages(args: Args) -> bool:
    return "messages" in args.keywords or any(map(_is_conversation, args.values()))


def _send(it: Interpreter, callee: Value, proceed: Callable[[], Value]) -> Value:
    """With the conversation in hand, the code below only tells the API and the model. If costly, it runs once."""
    function = innermost(callee)
    if function is None or it.is_beside_roles:
        return proceed()
    if _IS_COSTLY.get(function):
        return model_calls.reply(it)
    before = it.steps
    with it.budget(min(it.deadline - it.steps, it.limits.call_steps), guesses_cost=False, is_beside_roles=True):
        result = proceed()
    _IS_COSTLY.set(function, it.steps - before > it.limits.side_steps)
    return result


def _takes_tools(made: Instance) -> bool:
    return not made.is_a(TOOL) and (made.is_a(_HANDOVER) or made.attrs.get("tools") is not None)


def read(reading: Reading) -> Iterator[Role]:
    sent = _sent_drafts(reading.it)
    ends = [
        each for each in reading.it.instances_of(_HANDOVER) if not _WENT_FURTHER.get(each) and each.span not in sent
    ]
    return filter(_is_an_agent, model_calls.read_calls(reading, ends, "request", fill))


def _sent_drafts(it: Interpreter) -> set[Span]:
    """The places of those whose tools were all in the next request, which then says what is really sent."""
    sent, following = set[Span](), set[Span | None]()
    for each in filter(_takes_tools, reversed(it.instances)):
        tools = {span_of(part) for _, listed in options(each.attrs.get("tools")) for part in parts_of(listed)}
        if not _IS_DRAFT.get(each):
            following = tools
        elif tools and tools <= following:
            sent.add(each.span)
    return sent


def _is_an_agent(role: Role) -> bool:
    """Without a prompt, or with no tool that says what it is for, the call may have been about anything."""
    is_described = any(offer.tool.description or offer.tool.definition for offer in role.offers)
    return is_described and any(prompt.text.files() for prompt in role.prompts)


def fill(builder: RoleBuilder) -> None:
    """Adds what was handed over. Of several values that may be the tools, the first that gives any counts."""
    made = builder.subject
    for value in _TOOLS.get(made):
        if not builder.offers:
            builder.gaps.clear()
            offer_any(builder, value)
    holders = [*_OTHER_ARGUMENTS.get(made), *made.attrs.values()]
    fields = [made.attrs, *(each.attrs for each in holders if isinstance(each, Instance) and each.cls)]
    for name, value in (pair for each in fields for pair in each.items()):
        if name in PROMPT_FIELDS:
            builder.it.each(value, lambda option: _add_prompt(builder, option))
        elif _is_conversation(value):
            chat_format.add_messages(builder, value)
    for value in _OTHER_ARGUMENTS.get(made):
        if _is_conversation(value):
            chat_format.add_messages(builder, value)
        elif isinstance(value, Text) and value.files() and " " in value.flat and _IS_REQUEST.get(made):
            builder.prompt(value, "task" if builder.prompts else "system")
    if not _IS_REQUEST.get(made) and not _WENT_FURTHER.get(made):
        builder.gap(NOT_SENT)


def _add_prompt(builder: RoleBuilder, value: Value) -> None:
    if isinstance(value, (Text, Seq, Unknown)):
        chat_format.add_content(builder, value, "system")


def _is_conversation(value: Value, depth: int = 6) -> bool:
    """Whether it is a list that holds a message."""
    if isinstance(value, (Dict, Instance)):
        return False
    return any(
        chat_format.is_message(part) or (depth and _is_conversation(part, depth - 1)) for part in parts_of(value)
    )


READER = Reader((LIBRARY,), (), read, requests=(ANY_SHAPE,))
