"""Calls straight to a model's API: through an SDK, with `fetch`, or through a client that we don't know.

Checked against openai 7.82, @anthropic-ai/sdk 1.25 and @google/genai 3.12.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import MISSING, Args, Dict, External, Instance, Unknown, Value, root_of
from toolint.evaluate.script.builtins.zod import Mode
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.evaluate.script.values import UP_TO_CALLERS, Closure
from toolint.index.script.triggers import Trigger
from toolint.model import Role, Text
from toolint.model.request import Api
from toolint.readers.builder import chat_format
from toolint.readers.builder.heap_tools import ANY_ERROR, Style
from toolint.readers.builder.request_settings import CLIENT
from toolint.readers.builder.toolless import without_closing_calls
from toolint.readers.script import requests
from toolint.readers.script.builder import ScriptBuilder, read_each
from toolint.readers.script.catalogue import ScriptReader
from toolint.readers.script.reading import ScriptReading, body_of, make_tool, setting

OPENAI = Library("openai")
ANTHROPIC = Library("@anthropic-ai/sdk")
GOOGLE = Library("@google/genai", "@google/generative-ai")
_CALL = Library().cls("SdkCall", base=requests.REQUEST)
_API = Slot[Api | None](None)
_IS_REPLACED = Slot(False)  # other requests stand for it
_CHAT = Library().cls("Chat")
_IS_CONVERTED = Slot(False)  # something may change its tools on their way to the API

_ENDPOINTS: dict[Api, tuple[str, ...]] = {
    "openai-chat": ("completions.create", "completions.parse", "completions.stream", "completions.runTools"),
    "openai-responses": ("responses.create", "responses.parse", "responses.stream"),
    "anthropic": ("messages.create", "messages.parse", "messages.stream", "messages.toolRunner"),
}
_GEMINI = ("generateContent", "generateContentStream", "chats.create", "live.connect", "getGenerativeModel")
_URLS: dict[str, Api] = {
    "/chat/completions": "openai-chat",
    "/v1/messages": "anthropic",
    "/responses": "openai-responses",
    "/api/chat": "ollama",
}
_OTHER_PROVIDERS = rb"anthropic-version|/messages\b"
_OTHER_ENDPOINTS = (b"/count_tokens", b"/embeddings", b"/input_tokens", b"/moderations")
GOOGLE.names |= {
    f"{holder}.{name}": Text.plain(name if holder == "Type" else name.lower())
    for holder in ("Type", "SchemaType")
    for name in ("ARRAY", "BOOLEAN", "INTEGER", "NULL", "NUMBER", "OBJECT", "STRING")
}


def _keep(it: ScriptInterpreter, api: Api | None, args: Args, options: Value, **fields: Value) -> Instance:
    made = requests.keep(it, _CALL, args, options, **fields)
    _API.set(made, api)
    return made


def _endpoint(api: Api, it: ScriptInterpreter, callee: Unknown, args: Args) -> Value:
    """Other services have `messages.create` too."""
    body, client = it.settle(args.get(0)), root_of(callee)
    is_known = api == "openai-chat" or api.partition("-")[0].encode() in it.module.script.data.lower()
    if not (is_known or (isinstance(body, Dict) and "model" in body.entries)):
        return MISSING
    if isinstance(body, Dict) and not body.open and "model" not in body.entries:
        return MISSING
    made = _keep(it, api, args, body, **({"stream": True} if callee.attribute == "stream" else {}))
    CLIENT.set(made, client)
    _IS_CONVERTED.set(made, callee.attribute in ("runTools", "toolRunner"))
    return requests.reply(it)


for _api, _endings in _ENDPOINTS.items():
    OPENAI.shape(*_endings)(partial(_endpoint, _api))


@GOOGLE.shape(*_GEMINI)
def _generate(it: ScriptInterpreter, callee: Unknown, args: Args) -> Value:
    """The old SDK takes its settings at the top, and the new one in `config`."""
    body, is_old = it.settle(args.get(0)), callee.attribute == "getGenerativeModel"
    is_on_sdk = not callee.attribute.startswith("generate") if callee.attribute else False
    is_on_sdk |= isinstance(callee.owner, Unknown) and callee.owner.attribute == "models"
    if not is_on_sdk and not (isinstance(body, Dict) and "config" in body.entries):
        return MISSING
    made = _keep_gemini(it, args, body if is_old else setting(it, body, "config"), setting(it, body, "model"))
    made.attrs["contents"] = setting(it, body, "contents")
    return it.create(_CHAT, first=made) if callee.attribute == "create" else requests.reply(it)


def _keep_gemini(it: ScriptInterpreter, args: Args, config: Value, model: Value) -> Instance:
    tools, system = setting(it, config, "tools"), setting(it, config, "systemInstruction")
    return _keep(it, "gemini", args, None, model=model, tools=tools, system=system)


@_CHAT.method("sendMessage", "sendMessageStream")
def _send_message(it: ScriptInterpreter, chat: Instance, args: Args) -> Value:
    """A message's own `config` takes the place of the chat's."""
    body, first = args.get(0), chat.attrs["first"]
    if isinstance(body, Dict) and "config" in body.entries and isinstance(first, Instance) and not it.probe:
        _keep_gemini(it, args, setting(it, body, "config"), first.attrs.get("model"))
        _IS_REPLACED.set(first, True)
    return requests.reply(it)


@OPENAI.watch("stringify")
def _encode(it: ScriptInterpreter, args: Args) -> None:
    """A body that is encoded is posted, by whatever client. One that is indented is meant for a log."""
    if len(args.positional) == 1 and not it.probe and it.is_on_a_route():
        it.each(it.settle(args.get(0)), partial(_posted, it, args, must_have_url=True))


@OPENAI.watch("*")
def _handed_on(it: ScriptInterpreter, args: Args) -> None:
    """Any call that is given a `model`, `messages` and `tools` is a request."""
    callee = args.get(0)
    for body in map(it.settle, args.positional[1:3]):
        _posted(it, args, body, must_have_url=False, is_ours=not isinstance(root_of(callee), (External, Instance)))


def _posted(it: ScriptInterpreter, args: Args, body: Value, *, must_have_url: bool, is_ours: bool = False) -> None:
    if it.probe or not it.is_on_a_route():
        return
    if isinstance(body, Unknown) and must_have_url and body.reason.endswith(UP_TO_CALLERS) and it.is_at_a_sink():
        _IS_REPLACED.set(_keep(it, None, args, body), True)  # it only leads on to the callers, who make the bodies
    if not isinstance(body, Dict):
        return
    apis = _apis_in(it.module.script.data)
    if any(ending in it.module.script.data for ending in _OTHER_ENDPOINTS) and "tools" not in body.entries:
        return
    converses = "messages" in body.entries or ("openai-responses" in apis and "input" in body.entries)
    if converses and "model" in body.entries and (apis if must_have_url else "tools" in body.entries):
        made = _keep(it, _api_here(it, apis), args, body)
        _IS_CONVERTED.set(made, not must_have_url)
        if is_ours:
            made.escaped = it.unknown("tools", "the code that sends the request may add tools")


def _apis_in(source: bytes) -> list[Api]:
    return [api for ending, api in _URLS.items() if ending.encode() in source]


def _api_here(it: ScriptInterpreter, in_module: list[Api]) -> Api | None:
    """That of the one address in the function under way. The module's will do only if it serves one provider."""
    function = it.calls[-1].function if it.calls else None
    if isinstance(function, Closure) and (own := _apis_in(function.syntax.text or b"")):
        return own[0] if len(own) == 1 else None
    is_mixed = in_module != ["anthropic"] and re.search(_OTHER_PROVIDERS, it.module.script.data)
    return in_module[0] if len(in_module) == 1 and not is_mixed else None


def _helper(style: Style, mode: Mode, it: ScriptInterpreter, args: Args) -> Value:
    given = args.get(0)
    name, description = setting(it, given, "name"), setting(it, given, "description")
    function = setting(it, given, "function") or body_of(it, given)
    made = make_tool(it, name, description, setting(it, given, "parameters", "inputSchema"), function, style, mode)
    if isinstance(given, Dict):
        made.span = given.span
    return made


OPENAI.function("zodFunction", "zodResponsesFunction")(
    partial(_helper, Style(all_required=True, closed=True), "strict")
)
ANTHROPIC.function("betaTool", "betaZodTool")(partial(_helper, Style(forwards=ANY_ERROR), "output"))


def read(reading: ScriptReading) -> Iterator[Role]:
    return without_closing_calls(list(read_each(reading, _CALL, "", _fill)))


def _fill(builder: ScriptBuilder) -> Iterable[Role]:
    it, call = builder.it, builder.subject
    if _IS_REPLACED.get(call):
        return ()
    api = _API.get(call)
    builder.reader = (api or "request").partition("-")[0]
    if api == "gemini":
        chat_format.add_content(builder, call.attrs.get("system"), "system")
        if isinstance(contents := call.attrs.get("contents"), Text):
            builder.prompt(contents, "task")
        builder.each(builder.get("tools"), builder.any_tool)
    else:
        chat_format.add_chat(builder)
        is_sent = not _IS_CONVERTED.get(call)
        chat_format.add_openai_tools(
            builder, lambda tool, is_own: builder.any_tool(_named(it, tool), is_sent=is_own and is_sent)
        )
    if call.escaped:
        builder.unresolved(call.escaped)
    roles = requests.finish(builder, api)
    # An id such as `anthropic/claude` is for a gateway to read, and does not change the format of the request.
    return [replace(role, request=replace(role.request, api=api)) for role in roles]


def _named(it: ScriptInterpreter, tool: Value) -> Value:
    """`runTools` names a tool after its function."""
    inner = it.settle(setting(it, tool, "function")) if isinstance(tool, Dict) else None
    if not isinstance(inner, Dict) or "function" not in inner.entries:
        return tool
    function = inner.entries["function"].value
    name = setting(it, inner, "name") or it.attribute(function, "name")
    return make_tool(it, name, setting(it, inner, "description"), setting(it, inner, "parameters"), function, Style())


def _trigger(ending: str) -> Trigger:
    first, _, last = ending.partition(".")
    return Trigger(first, r"\.", last and rf"\s*\.{last}\b")


READER = ScriptReader(
    (OPENAI, ANTHROPIC, GOOGLE),
    (
        *(_trigger(ending) for endings in (*_ENDPOINTS.values(), _GEMINI) for ending in endings),
        Trigger("tools", r"[\s{,]", r"\s*[,:}]", is_common=True, nearby=r"[\s{,](?:messages|input)\s*[,:}]"),
        Trigger("stringify", r"\.", r"\((?:\{[^;]{0,300}\bmodel\b|\w*(?i:body|payload|request)\))", is_common=True),
    ),
    read,
)
