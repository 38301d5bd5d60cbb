"""Gemini's SDKs. Checked against google-genai 3.12 and the older google-generativeai 0.8."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Dict, Instance, Seq, Unknown, Value, root_of
from toolint.evaluate.python import facts
from toolint.evaluate.python.interpreter import Interpreter
from toolint.identifiers import snake_case
from toolint.model import FALSE, TRUE, Offer, Role, Text
from toolint.model.request import Api
from toolint.readers.builder import chat_format
from toolint.readers.builder.chat_format import field
from toolint.readers.builder.clients import is_redirected
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, Style, or_else
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import CLIENT
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import make_tool
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.direct import model_calls
from toolint.readers.frameworks.direct.model_calls import by_keyword
from toolint.wire.hosted import is_hosted, other_names

GENAI = Library("google.genai", distributions=["google-genai"])
OLDER = Library("google.generativeai", "google.ai.generativelanguage", distributions=["google-generativeai"])

_CALL = Library().cls("GeminiCall", base=model_calls.CALL)
_CHAT = Library().cls("Chat", base=_CALL)  # one conversation, which each message adds to
_MODEL = OLDER.cls(
    "GenerativeModel", "model_name safety_settings generation_config tools tool_config system_instruction"
)
_SCHEMA = OLDER.cls("Schema")

_IS_OLDER = Slot(False)  # of a call or a chat: it is made with google-generativeai
_AUTOMATIC_CALLING = Slot[Value](None)  # of a call or a chat: the `automatic_function_calling` in its config
_IS_USED = Slot(False)  # of a model or a chat: some request is sent with its own settings
_IS_REPLACED = Slot(False)  # of a chat: some message is sent with other settings
_IS_UNSEEN = Slot(False)  # of a call: it stands in for the calls that we did not see

_DECLARED = Style()
_CALLED_BY_SDK = replace(_DECLARED, forwards=ANY_ERROR)
_DECLARATIONS = ("function_declarations", "functionDeclarations")
_GENERATE = ("generate_content", "generate_content_stream", "generate_content_async")
_SEND = ("send_message", "send_message_stream", "send_message_async")
# Our name for each field that we take out of a `config`, and its spellings there.
_CONFIG = {
    "tools": ("tools",),
    "system": ("system_instruction", "systemInstruction"),
    "cached_content": ("cached_content", "cachedContent"),
    "response_schema": ("response_schema", "responseSchema"),
}

for _library in (GENAI, OLDER):
    for _type in ("STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"):
        _library.names[f"Type.{_type}"] = Text.plain(_type)


@_SCHEMA.method("__init__")
def _init_schema(it: Interpreter, schema: Instance, args: Args) -> None:
    schema.attrs = {name.removesuffix("_"): value for name, value in schema.attrs.items()}  # `type_`, `format_`


@GENAI.function("Part.from_text")
def _text_part(it: Interpreter, args: Args) -> Value:
    return it.call(it.external("google.genai.types.Part"), text=args.get(0, "text"))


@GENAI.function("FunctionDeclaration.from_callable", "FunctionDeclaration.from_callable_with_api_option")
@OLDER.function("FunctionDeclaration.from_function")
def _declaration_of(it: Interpreter, args: Args) -> Value:
    function = args.get(0, "callable", args.get(None, "function"))
    return it.each(function, lambda option: make_tool(it, option, _DECLARED))


def _keep(it: Interpreter, kind: LibraryClass, client: Value, args: Args) -> Instance:
    """Keeps a request of google-genai, whose settings are inside its `config`."""
    config = args.get(None, "config", args.open)
    settings = {name: field(it, config, *keys) for name, keys in _CONFIG.items()}
    call = model_calls.keep_call(it, kind, client, by_keyword(args, "", **settings))
    automatic = field(it, config, "automatic_function_calling", "automaticFunctionCalling")
    _AUTOMATIC_CALLING.set(call, model_calls.snapshot(it, automatic))
    return call


def _keep_older(it: Interpreter, kind: LibraryClass, args: Args) -> Instance:
    call = model_calls.keep_call(it, kind, None, args)
    _IS_OLDER.set(call, True)
    return call


def _is_gemini(it: Interpreter, args: Args) -> bool:
    return ("model" in args.keywords or args.open is not None) and (
        it.spells("genai") or "contents" in args.keywords or "config" in args.keywords
    )


@GENAI.shape("models.generate_content", "models.generate_content_stream", "live.connect")
def _generate(it: Interpreter, callee: Unknown, args: Args) -> Value:
    if not _is_gemini(it, args):
        return MISSING
    if not it.probe:
        _keep(it, _CALL, root_of(callee), args)
    return model_calls.reply(it)


@GENAI.shape("chats.create")
def _create_chat(it: Interpreter, callee: Unknown, args: Args) -> Value:
    if not _is_gemini(it, args):
        return MISSING
    return _keep(it, _CHAT, root_of(callee), _with_history(it, args))


def _with_history(it: Interpreter, args: Args) -> Args:
    history = it.seq()
    it.each(args.get(None, "history"), lambda given: None if given is None else containers.extend(it, history, given))
    return by_keyword(args, contents=history)


def _of_model(it: Interpreter, model: Instance, args: Args, positional: str = "") -> Args:
    """A call's own tools replace the model's."""
    fields = {
        "model": it.attribute(model, "model_name", None),
        "system": it.attribute(model, "system_instruction", None),
        "tools": or_else(it, args.get(None, "tools", args.open), lambda: it.attribute(model, "tools", None)),
        "generation_config": args.get(None, "generation_config", model.attrs.get("generation_config")),
    }
    if not it.probe:
        _IS_USED.set(model, True)
    return by_keyword(args, positional, **fields)


@_MODEL.method(*_GENERATE)
def _generate_with_model(it: Interpreter, model: Instance, args: Args) -> Value:
    if not it.probe:
        _keep_older(it, _CALL, _of_model(it, model, args, "contents"))
    return model_calls.reply(it)


@_MODEL.method("start_chat")
def _start_chat(it: Interpreter, model: Instance, args: Args) -> Value:
    return _keep_older(it, _CHAT, _with_history(it, _of_model(it, model, args)))


@_CHAT.method(*_SEND)
def _send(it: Interpreter, chat: Instance, args: Args) -> Value:
    if it.probe:
        return model_calls.reply(it)
    message = args.get(0, "message", args.get(None, "content"))
    own = args.get(None, "tools", args.open) if _IS_OLDER.get(chat) else args.get(1, "config", args.open)
    is_replaced = ~it.logic.is_none(own)

    def with_own_settings() -> None:
        _IS_REPLACED.set(chat, True)
        kept = {name: chat.attrs[name] for name in ("model", "system") if name in chat.attrs}
        if _IS_OLDER.get(chat):
            _keep_older(it, _CALL, by_keyword(args, "", **kept, contents=message, tools=own))
        else:
            _keep(it, _CALL, CLIENT.get(chat), by_keyword(args, "", **kept, contents=message, config=own))

    def as_created() -> None:
        _IS_USED.set(chat, True)
        if isinstance(contents := chat.attrs["contents"], Seq):
            containers.append(it, contents, model_calls.snapshot(it, message))
        if it.loops and chat.attrs["tools"] is not None and not model_calls.UNBOUNDED_LOOP.get(chat):
            model_calls.UNBOUNDED_LOOP.set(chat, facts.unbounded_tool_loop(it))

    it.under(is_replaced, with_own_settings)
    it.under(~is_replaced, as_created)
    return model_calls.reply(it)


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    for model in _unused(it, _MODEL):
        with reading.at(model):
            call = _keep_older(it, _CALL, _of_model(it, model, Args([], {}, model.span)))
            call.variables, call.callers, call.call = model.variables, model.callers, model.call
            _IS_UNSEEN.set(call, True)
    unused = _unused(it, _CHAT)
    for chat in unused:
        _IS_UNSEEN.set(chat, True)
    calls = [call for call in it.instances_of(_CALL) if not (call in unused and _IS_REPLACED.get(call))]
    return model_calls.read_calls(reading, calls, "gemini", _fill)


def _unused(it: Interpreter, kind: LibraryClass) -> list[Instance]:
    return [each for each in it.instances_of(kind) if not _IS_USED.get(each)]


def _fill(builder: RoleBuilder) -> Api:
    it, call = builder.it, builder.subject
    chat_format.add_content(builder, builder.get("system"), "system")
    it.each(builder.get("contents"), lambda contents: _add_contents(builder, contents))
    is_automatic = not _IS_OLDER.get(call) and it.truth(field(it, _AUTOMATIC_CALLING.get(call), "disable")) is FALSE
    _add_tools(builder, builder.get("tools"), _CALLED_BY_SDK if is_automatic else _DECLARED)
    chat_format.gap_if_set(builder, "cached_content", "cached content may bring tools of its own")
    if _IS_UNSEEN.get(call) and not builder.offers:
        builder.gap("we did not see it called, and a call may bring tools of its own")
    builder.fields_are_words(field(it, call.attrs.get("generation_config"), "response_schema"))
    builder.is_vertex = not _IS_OLDER.get(call) and _is_vertex(it, CLIENT.get(call))
    return "gemini"


def _is_vertex(it: Interpreter, client: Value) -> bool | None:
    """None where that is decided at run time. The environment decides unless the client is told."""
    told = or_else(it, field(it, client, "enterprise"), lambda: field(it, client, "vertexai"))
    if client is None or told is None:
        # The SDK refuses a project or a location for the Developer API.
        is_placed = any(field(it, client, name) is not None for name in ("project", "location"))
        return None if client is None or is_placed or is_redirected(it, "vertex") else False
    return {TRUE: True, FALSE: False}.get(it.narrow(it.truth(told)))


def _add_contents(builder: RoleBuilder, contents: Value) -> None:
    it = builder.it
    if not isinstance(contents, Seq):
        is_all = isinstance(contents, Unknown) and not builder.prompts
        chat_format.add_content(builder, contents, "system" if is_all else "task")
        return

    def add(content: Value) -> None:
        if isinstance(content, Instance) and content.type_name.endswith("ModelContent"):
            return
        role = field(it, content, "role") if isinstance(content, (Dict, Instance)) else None
        if not isinstance(content, Unknown) and (role is None or it.string(role) == "user"):
            chat_format.add_content(builder, content, "task")

    for item in it.items(contents):
        it.under(item.when, partial(it.each, item.value, add))


def _add_tools(builder: RoleBuilder, tools: Value, style: Style) -> None:
    it = builder.it
    listed = it.each(tools, lambda given: given if isinstance(given, Seq | Unknown | None) else it.seq([given]))
    builder.each(listed, lambda tool: _add_tool(builder, tool, style))


def _add_tool(builder: RoleBuilder, tool: Value, style: Style) -> None:
    it, is_older = builder.it, _IS_OLDER.get(builder.subject)
    if isinstance(tool, Seq):
        _add_tools(builder, tool, style)
    elif is_older and (name := it.string(tool)):
        builder.builtin(name.lower(), other_names=other_names(name.lower()))
    elif isinstance(tool, Instance) and tool.type_name.endswith("ClientSession"):
        builder.mcp_server(None, tool.span)
    elif isinstance(tool, (Dict, Instance)) and (names := _group_fields(tool)) is not None:
        builder.each(field(it, tool, *_DECLARATIONS), lambda declaration: _add_declaration(builder, declaration, style))
        for name in names:
            _add_hosted(builder, snake_case(name), field(it, tool, name))
        if unknown := tool.open or (tool.escaped if isinstance(tool, Instance) else None):
            builder.unresolved(unknown)
    else:  # only the older SDK takes a declaration that is in no group
        _add_declaration(builder, tool, style, is_sent=not is_older)


def _add_hosted(builder: RoleBuilder, kind: str, settings: Value) -> None:
    it = builder.it

    def add() -> None:
        if not is_hosted(kind):
            builder.gap(f"we don't know which tools `{kind}` gives")
            return
        listed = field(it, settings, "excluded_predefined_functions", "excludedPredefinedFunctions")
        excluded = {it.string(item.value) for item in it.items(listed) if it.path.implies(item.when)}
        builder.builtin(kind, other_names=other_names(kind) - excluded)

    it.under(~it.logic.is_none(settings), add)


def _group_fields(tool: Dict | Instance) -> list[str] | None:
    """The fields of a `types.Tool` besides its declarations. None if it is something else."""
    names = [name for name in (tool.entries if isinstance(tool, Dict) else tool.attrs) if isinstance(name, str)]
    is_typed = isinstance(tool, Instance) and tool.type_name.startswith("google.") and tool.type_name.endswith(".Tool")
    others = [name for name in names if name not in _DECLARATIONS]
    is_group = others != names or (is_typed and names) or any(is_hosted(snake_case(name)) for name in names)
    return others if is_group else None


def _add_declaration(builder: RoleBuilder, declaration: Value, style: Style, *, is_sent: bool = False) -> None:
    if innermost(declaration) or (isinstance(declaration, Instance) and declaration.is_a(TOOL)):
        builder.tool_or_function(declaration, style)
    else:
        mark = builder.mark()
        builder.wire_tool(declaration, is_sent=is_sent)
        builder.changed(mark, _checked_by_sdk)


def _checked_by_sdk(offer: Offer) -> Offer:
    written = offer.tool.definition
    return replace(offer, tool=replace(offer.tool, definition=written and replace(written, is_checked_by_sdk=True)))


READER = Reader(
    (GENAI, OLDER), (*_SEND, "chats.create", "live.connect", "GenerativeModel", "start_chat"), read, requests=_GENERATE
)
