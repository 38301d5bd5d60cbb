"""Bedrock's Converse API, through `boto3` or a client of the same shape. Checked against botocore 1.45."""

from __future__ import annotations

from collections.abc import Iterator

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Unknown, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role
from toolint.model.request import Api
from toolint.readers.builder import chat_format
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.direct import model_calls

LIBRARY = Library("botocore", distributions=["botocore"])
_CALL = Library().cls("ConverseCall", base=model_calls.CALL)
_METHODS = ("converse", "converse_stream")


@LIBRARY.shape(*_METHODS)
def _converse(it: Interpreter, callee: Unknown, args: Args) -> Value:
    if not ("modelId" in args.keywords or (args.open and it.spells("(?i)bedrock"))):
        return MISSING
    tools = chat_format.field(it, args.get(None, "toolConfig", args.open), "tools")
    args = model_calls.by_keyword(args, model=args.get(None, "modelId", args.open), tools=tools)
    return model_calls.record_call(it, _CALL, None, args)


def read(reading: Reading) -> Iterator[Role]:
    return model_calls.read_calls(reading, reading.it.instances_of(_CALL), "bedrock", _fill)


def _fill(builder: RoleBuilder) -> Api:
    it = builder.it
    chat_format.add_chat(builder)
    builder.each(builder.get("tools"), lambda tool: builder.wire_tool(tool, is_sent=True))
    # A model's own tools, such as Claude's `bash`, go around `toolConfig`.
    builder.each(
        chat_format.field(it, builder.subject.attrs.get("additionalModelRequestFields"), "tools"), builder.wire_tool
    )
    if "promptVariables" in builder.subject.attrs or ":prompt/" in it.text(builder.get("model")).flat:
        builder.gap(chat_format.STORED_PROMPT)
    return "bedrock"


READER = Reader((LIBRARY,), (), read, requests=_METHODS)
