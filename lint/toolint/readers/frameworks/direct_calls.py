"""Calls straight to a model's API, through the `openai` and `anthropic` SDKs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from toolint.evaluate import containers, plain
from toolint.evaluate.interpreter import Interpreter
from toolint.evaluate.library import Library, ShapeHandler
from toolint.evaluate.probe import innermost
from toolint.evaluate.values import MISSING, Args, Builtin, Dict, Instance, Seq, Unknown, Value, or_default
from toolint.model import Role
from toolint.model.request import Api
from toolint.readers import wire
from toolint.readers.catalogue import Reader
from toolint.readers.kit import docstrings
from toolint.readers.kit.draft import Draft
from toolint.readers.kit.fallbacks import has_fallback
from toolint.readers.kit.reading import Reading
from toolint.readers.kit.tool_loops import unbounded_tool_loop
from toolint.readers.kit.tools import ANY_ERROR, TOOL, Style, decorator, make_tool

OPENAI = Library("openai", distributions=["openai"])
ANTHROPIC = Library("anthropic", distributions=["anthropic"])
CALL = Library().cls("ModelCall")  # its attributes are the request's fields, as they were at the call

_APIS: dict[Api, tuple[str, ...]] = {
    "openai-chat": (
        "completions.create",
        "completions.parse",
        "completions.stream",
        "ChatCompletion.create",
        "ChatCompletion.acreate",
    ),
    "openai-responses": ("responses.create", "responses.parse", "responses.stream"),
    "anthropic": ("messages.create", "messages.stream", "messages.parse", "messages.tool_runner"),
}
_RUNNER_TOOL = Style(docstrings.before_parsed_sections, ("docstring", "field"), closed=True, forwards=ANY_ERROR)
_SNAPSHOT_DEPTH = 6
# A harness that has the model write its calls as text passes no tools, and still has some.
_TEXT_PROTOCOL = re.compile(
    r"""Action(?: Input)? ?[:：]|</?(?:tool|function|invoke|action)"""
    r"""|["'](?:tool|action|function|tool_name|command)["'] ?:|```|JSON|XML"""
)

for _library in (OPENAI, ANTHROPIC):
    _library.names |= {"NOT_GIVEN": None, "omit": None}
    _library.function("NotGiven", "Omit")(lambda *_: None)


def record_call(it: Interpreter, api: str, client: Value, args: Args) -> Value:
    """Keeps a request for `read`, and gives the unknown reply."""
    if not it.probe:
        fields = {
            name: containers.copy(it, or_default(value, args.open), _SNAPSHOT_DEPTH)
            for name, value in args.keywords.items()
        }
        tools = args.get(None, "tools")
        if it.loops and isinstance(tools, Seq):  # we run one round of a loop; the next is sent what this one adds
            fields |= {"<live tools>": tools, "<tool count>": len(tools.items)}
        if it.loops and fields.keys() & {"tools", "functions"}:
            fields["<unbounded loop>"] = unbounded_tool_loop(it)
        if args.node and getattr(args.node.func, "attr", None) == "stream":
            fields["stream"] = True
        fields["<has fallback>"] = args.node is not None and has_fallback(it, args.node)
        it.apply(CALL, Args([], fields | {"<api>": api, "<client>": client}, args.span, args.open, args.node))
    return it.unknown("reply", "it is the model's reply")


def _endpoint(api: str) -> ShapeHandler:
    def call(it: Interpreter, callee: Unknown, args: Args) -> Value:
        # Other services have `messages.create` too.
        is_known_sdk = api.partition("-")[0] in it.env.module.source.lower()
        if not ("model" in args.keywords or (args.open and (is_known_sdk or api == "openai-chat"))):
            return MISSING
        client: Value = callee
        while isinstance(client, Unknown) and client.owner is not None:
            client = client.owner
        return record_call(it, api, client, args)

    return call


for _api, _endings in _APIS.items():
    OPENAI.shape(*_endings)(_endpoint(_api))
    OPENAI.function(*_endings)(lambda it, args, api=_api: record_call(it, api, None, args))  # type: ignore[misc]


@OPENAI.function("pydantic_function_tool")
def _pydantic_function_tool(it: Interpreter, args: Args) -> Value:
    style = Style(all_required=True, closed=True)
    return make_tool(it, args.get(0, "model"), style, args.get(None, "name"), args.get(None, "description"))


@ANTHROPIC.function("beta_tool", "beta_async_tool")
@decorator
def _beta_tool(it: Interpreter, function: Value, args: Args) -> Value:
    made = make_tool(it, function, _RUNNER_TOOL, args.get(None, "name"), args.get(None, "description"))
    made.attrs["<schema>"] = args.get(None, "input_schema")
    made.attrs["to_dict"] = Builtin("to_dict", lambda *_: made)
    return made


def read(reading: Reading) -> Iterator[Role]:
    roles = []
    for call in reading.it.instances_of(CALL):
        with reading.at(call):
            roles += _read_call(Draft(reading, call, str(call.attrs["<api>"]).partition("-")[0]))
    # A closing call that repeats a conversation without its tools is the same role, asked for its answer.
    with_tools = {prompt.text.flat for role in roles if role.offers or not role.is_complete for prompt in role.prompts}
    return (
        role
        for role in roles
        if role.offers or not role.is_complete or not role.prompts or role.prompts[0].text.flat not in with_tools
    )


def _read_call(draft: Draft) -> list[Role]:
    it = draft.it
    for name in ("system", "instructions"):
        _add_content(draft, draft.get(name), "system")
    for name in ("messages", "input"):
        it.each(draft.get(name), lambda messages: _add_messages(draft, messages))
    draft.each(draft.get("tools"), lambda tool: _add_tool(draft, tool, is_sent=True))
    draft.each(draft.get("functions"), lambda tool: _add_tool(draft, tool))
    live = draft.subject.attrs.get("<live tools>")
    if isinstance(live, Seq) and len(live.items) != draft.subject.attrs["<tool count>"]:
        draft.gap("its list of tools changes between calls")
    it.each(draft.subject.attrs.get("extra_body"), lambda body: _add_extra_tools(draft, body))
    searches = ~it.logic.is_none(draft.subject.attrs.get("web_search_options"))
    it.under(searches, lambda: draft.builtin("web_search"))
    for name, reason in {
        "mcp_servers": "the tools of an MCP server are known only at run time",
        "prompt": "a prompt stored at the provider may bring tools of its own",
    }.items():
        if name in draft.subject.attrs:
            draft.when(draft.get(name), lambda reason=reason: draft.gap(reason))  # type: ignore[misc]
    if not draft.offers and any(_TEXT_PROTOCOL.search(prompt.text.flat) for prompt in draft.prompts):
        draft.gap("it is sent no tools, but may be asked to write its calls as text")
    for name in ("response_format", "text_format", "output_format", "response_model"):
        draft.fields_are_words(draft.subject.attrs.get(name))
    api = next(api for api in _APIS if api == draft.subject.attrs["<api>"])
    draft.settings["unbounded_loop"] = draft.subject.attrs.get("<unbounded loop>")
    draft.has_fallback = draft.subject.attrs["<has fallback>"] is True
    draft.sent_with(api, draft.subject, draft.subject.attrs["<client>"])
    return list(draft.roles(model=draft.get("model")))


def _add_extra_tools(draft: Draft, body: Value) -> None:
    if isinstance(body, Dict) and "tools" in body.entries:
        entry = body.entries["tools"]
        draft.it.under(entry.when, lambda: draft.each(entry.value, lambda tool: _add_tool(draft, tool)))
    elif unknown := body.open if isinstance(body, Dict) else body:
        draft.unresolved(unknown)


def _add_messages(draft: Draft, messages: Value) -> None:
    it = draft.it
    if not isinstance(messages, Seq):
        _add_content(draft, messages, "system" if isinstance(messages, Unknown) and not draft.prompts else "task")
        return

    def add(message: Value) -> None:
        if isinstance(message, Dict | Instance):
            role = it.string(_field(it, message, "role"))
            if role in ("system", "developer", "user"):
                _add_content(draft, _field(it, message, "content"), "task" if role == "user" else "system")

    for item in it.items(messages):
        it.under(item.when, lambda item=item: it.each(item.value, add))  # type: ignore[misc]


def _field(it: Interpreter, message: Dict | Instance, name: str) -> Value:
    if isinstance(message, Instance):
        return message.attrs.get(name)
    return message.entries[name].value if name in message.entries else None


def _add_content(draft: Draft, content: Value, kind: Literal["system", "task"]) -> None:
    it = draft.it

    def text(option: Value) -> Value:
        return wire.content_text(plain.to_data(it, option)) if isinstance(option, Seq | Dict) else option

    draft.prompt(it.each(content, text), kind)


def _add_tool(draft: Draft, tool: Value, *, is_sent: bool = False) -> None:
    if (isinstance(tool, Instance) and tool.is_a(TOOL)) or innermost(tool):
        draft.tool_or_function(tool, _RUNNER_TOOL)
    else:
        draft.wire_tool(tool, is_sent=is_sent)


READER = Reader((OPENAI, ANTHROPIC), tuple(ending for endings in _APIS.values() for ending in endings), read)
