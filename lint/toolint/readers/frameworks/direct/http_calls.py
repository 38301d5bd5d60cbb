"""Requests that a harness posts itself, with `requests`, `httpx`, `aiohttp` or `urllib`."""

from __future__ import annotations

import re

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Dict, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import EMPTY, Text
from toolint.model.request import Api
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.direct import sdk_calls

LIBRARY = Library()
_APIS: dict[str, Api] = {
    "/chat/completions": "openai-chat",
    "/v1/messages": "anthropic",
    "/v1/responses": "openai-responses",
    "/api/chat": "ollama",
}
_OTHER_ENDPOINTS = ("/embeddings", "/images/", "/audio/", "/moderations", "/rerank", "/count_tokens", "/input_tokens")


@LIBRARY.watch("post", "stream")
def _post(it: Interpreter, args: Args) -> None:
    body = it.settle(args.get(None, "json"))
    if isinstance(body, Dict) and "model" in body.entries:
        _record(it, args, body, it.text(args.positional[-1] if args.positional else args.get(None, "url")))


@LIBRARY.watch("dumps")
def _encode(it: Interpreter, args: Args) -> None:
    """A body that is encoded is posted as bytes, by whatever client. One that is indented is meant for a log."""
    body = it.settle(args.get(0))
    if isinstance(body, Dict) and body.entries.keys() >= {"model", "messages"} and "indent" not in args.keywords:
        _record(it, args, body, EMPTY)


def _record(it: Interpreter, args: Args, body: Dict, url: Text) -> None:
    # The file's other URLs are a clue only for a body that holds a conversation: images take a `model` too.
    converses = body.open or "messages" in body.entries or "input" in body.entries
    if any(each in url.flat for each in _OTHER_ENDPOINTS):
        return
    ending = next((each for each in _APIS if each in url.flat), None)
    ending = ending or next((each for each in _APIS if converses and it.spells(re.escape(each))), None)
    if ending is None:
        return
    fields: dict[str, Value] = {
        key: merge(it.narrow(entry.when), entry.value, MISSING)
        for key, entry in body.entries.items()
        if isinstance(key, str)
    }
    is_relative = "://" not in url.flat  # to a session's `base_url`
    client = it.record(base_url=it.unknown("URL") if is_relative else url, timeout=args.get(None, "timeout"))
    sdk_calls.record(it, _APIS[ending], client, args.with_arguments([], fields).with_open(body.open))


READER = Reader((LIBRARY,), (), sdk_calls.READER.read, requests=("post(json.model)", "stream(json.model)"))
