"""Calls straight to a model's API through its SDK. Checked against openai 3.76 and anthropic 2.25."""

from __future__ import annotations

from collections.abc import Iterator

from toolint.evaluate.core.library import Library, LibraryClass, ShapeHandler
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Builtin, Handler, Instance, Unknown, Value, root_of
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role
from toolint.model.request import Api
from toolint.readers.builder import chat_format, docstrings
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, TOOL_SCHEMA, Style
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import decorator, make_tool
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.direct import model_calls

OPENAI = Library("openai", distributions=["openai"])
ANTHROPIC = Library("anthropic", distributions=["anthropic"])
_CALL = Library().cls("SdkCall", base=model_calls.CALL)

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
_CALLS: dict[Api, LibraryClass] = {api: Library().cls("SdkCall", base=_CALL) for api in (*_APIS, "ollama")}
_RUNNER_TOOL = Style(docstrings.before_parsed_sections, ("docstring", "field"), closed=True, forwards=ANY_ERROR)

for _library in (OPENAI, ANTHROPIC):
    _library.names |= {"NOT_GIVEN": None, "omit": None}
    _library.function("NotGiven", "Omit")(lambda *_: None)


def record(it: Interpreter, api: Api, client: Value, args: Args) -> Value:
    return model_calls.record_call(it, _CALLS[api], client, model_calls.by_keyword(args))


def _endpoint(api: Api) -> ShapeHandler:
    def call(it: Interpreter, callee: Unknown, args: Args) -> Value:
        # Other services have `messages.create` too.
        is_known_sdk = it.spells("(?i)" + api.partition("-")[0])
        if not ("model" in args.keywords or (args.open and (is_known_sdk or api == "openai-chat"))):
            return MISSING
        return record(it, api, root_of(callee), args)

    return call


def _module_function(api: Api) -> Handler:
    return lambda it, args: record(it, api, None, args)


for _api, _endings in _APIS.items():
    OPENAI.shape(*_endings)(_endpoint(_api))
    OPENAI.function(*_endings)(_module_function(_api))


@OPENAI.function("pydantic_function_tool")
def _pydantic_function_tool(it: Interpreter, args: Args) -> Value:
    style = Style(all_required=True, closed=True)
    return make_tool(it, args.get(0, "model"), style, args.get(None, "name"), args.get(None, "description"))


@ANTHROPIC.function("beta_tool", "beta_async_tool")
@decorator
def _beta_tool(it: Interpreter, function: Value, args: Args) -> Value:
    made = make_tool(it, function, _RUNNER_TOOL, args.get(None, "name"), args.get(None, "description"))
    TOOL_SCHEMA.set(made, args.get(None, "input_schema"))
    made.attrs["to_dict"] = Builtin("to_dict", lambda *_: made)
    return made


def read(reading: Reading) -> Iterator[Role]:
    return model_calls.read_calls(reading, reading.it.instances_of(_CALL), None, _fill)


def _fill(builder: RoleBuilder) -> Api:
    chat_format.add_chat(builder)
    chat_format.add_openai_tools(builder, lambda tool, is_sent: _add_tool(builder, tool, is_sent=is_sent))
    return next(api for api, kind in _CALLS.items() if builder.subject.is_a(kind))


def _add_tool(builder: RoleBuilder, tool: Value, *, is_sent: bool) -> None:
    if (isinstance(tool, Instance) and tool.is_a(TOOL)) or innermost(tool):
        builder.tool_or_function(tool, _RUNNER_TOOL)
    else:
        builder.wire_tool(tool, is_sent=is_sent)


READER = Reader(
    (OPENAI, ANTHROPIC),
    (),
    read,
    requests=tuple(f"{ending}(model)" for endings in _APIS.values() for ending in endings),
)
