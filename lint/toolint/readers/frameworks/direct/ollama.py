"""Ollama's own client. Checked against ollama 0.6."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, External, Instance, Unknown, Value, last_name, root_of
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role, Text
from toolint.model.request import Api
from toolint.readers.builder import chat_format, docstrings
from toolint.readers.builder.heap_tools import TOOL, TOOL_FUNCTION, TOOL_SCHEMA, Style
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import make_tool, signature_schema
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.direct import model_calls

LIBRARY = Library("ollama", distributions=["ollama"])
_CALL = Library().cls("OllamaCall", base=model_calls.CALL)
_CLIENT = LIBRARY.cls("Client AsyncClient", "host")
_WEB_TOOLS = {"web_search": "query* max_results*", "web_fetch": "url*"}


def _description(doc: Text) -> Text:
    text = docstrings.whole(doc)
    section = re.search(r"(?im)^[ \t]*(?:args|returns|yields|raises):", text.flat)
    return text.slice(0, section.start()).strip() if section else text


_STYLE = Style(_description, ("docstring",))


def _chat(it: Interpreter, args: Args, client: Value = None) -> Value:
    return model_calls.record_call(it, _CALL, client, model_calls.by_keyword(args, "model messages"))


def _generate(it: Interpreter, args: Args, client: Value = None) -> Value:
    args = model_calls.by_keyword(args, "model", input=args.get(1, "prompt"), tools=None)
    args.keywords.pop("prompt", None)
    return model_calls.record_call(it, _CALL, client, args)


LIBRARY.function("chat")(_chat)
LIBRARY.function("generate")(_generate)
_CLIENT.method("chat")(lambda it, client, args: _chat(it, args, client))
_CLIENT.method("generate")(lambda it, client, args: _generate(it, args, client))


@LIBRARY.shape("chat")
def _chat_on_lost_client(it: Interpreter, callee: Unknown, args: Args) -> Value:
    is_ours = isinstance(root_of(callee), Unknown) and args.keywords.keys() >= {"model", "messages"}
    if is_ours and it.spells(r"(?:from|import) +ollama\b"):
        return _chat(it, args, callee.owner)
    return MISSING


@LIBRARY.function("convert_function_to_tool")
def _convert(it: Interpreter, args: Args) -> Value:
    return it.each(args.get(0, "func"), lambda function: _with_schema(it, make_tool(it, function, _STYLE)))


def _with_schema(it: Interpreter, made: Instance) -> Instance:
    """The client ignores defaults: only a parameter that may be None is optional."""
    schema = signature_schema(it, TOOL_FUNCTION.get(made), _STYLE)
    if isinstance(schema, dict):
        properties = schema.get("properties", {})
        schema["required"] = [name for name in properties if isinstance(name, str) and not _is_null(properties[name])]
    TOOL_SCHEMA.set(made, schema)
    return made


def _is_null(schema: Any) -> bool:
    return isinstance(schema, dict) and (schema.get("type") == "null" or any(map(_is_null, schema.get("anyOf", ()))))


def read(reading: Reading) -> Iterator[Role]:
    return model_calls.read_calls(reading, reading.it.instances_of(_CALL), "ollama", _fill)


def _fill(builder: RoleBuilder) -> Api:
    chat_format.add_chat(builder)
    builder.each(builder.get("tools"), lambda tool: _add_tool(builder, tool))
    return "ollama"


def _add_tool(builder: RoleBuilder, tool: Value) -> None:
    if isinstance(tool, Instance) and tool.is_a(TOOL):
        builder.tool(tool)
    elif innermost(tool):
        builder.tool(_with_schema(builder.it, builder.reading.wrap(tool, _STYLE)))
    elif isinstance(tool, External) and LIBRARY.owns(tool.name) and (name := last_name(tool)) in _WEB_TOOLS:
        builder.builtin(name, _WEB_TOOLS[name])
    else:
        builder.wire_tool(tool)


READER = Reader((LIBRARY,), (), read, requests=("chat", "generate"))
