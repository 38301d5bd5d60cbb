"""Turns a server's answer, of whatever shape, into the model's Reply or into the Trouble that came in its place."""

from __future__ import annotations

import json
import re
from enum import Enum, auto
from typing import Any, NamedTuple

from toolint.live.probe.address import KEY_VARIABLE
from toolint.live.probe.connection import LARGEST_BODY, Answer, Break, Connection
from toolint.wire.endings import thoughts_of
from toolint.wire.messages import CALL, MISSHAPEN, SAID, steps_of
from toolint.wire.refusals import refusal_in
from toolint.wire.replies import decoded, reply_of
from toolint.wire.values import field, items

_LONGEST_RAW = 1500
_NOT_NOW = (402, 408, 429, 502, 503, 504)
_THOUGHT_TAGS = ("<think>", "</think>"), ("[THINK]", "[/THINK]")


class Kind(Enum):
    UNREACHABLE = auto()  # no further request would do better
    UNAVAILABLE = auto()  # a limit or a gateway stood in the way
    SLOW = auto()
    BROKEN = auto()  # the server failed, or what it sent is no chat completion
    NO_MODEL = auto()
    TOO_LONG = auto()
    NO_TOOLS = auto()
    REFUSED = auto()  # for any other reason


_KINDS = {"no parser": Kind.NO_TOOLS, "no tools": Kind.NO_TOOLS, "too long": Kind.TOO_LONG}
# As llama.cpp b9222, Ollama 0.33 and vLLM word it.
_NO_MODEL = r"(?i)\bmodel (?:\S+ )?(?:not found|does not exist)|(?:invalid|unknown) model\b|\bmodel is required"


class Call(NamedTuple):
    id: str | None
    name: str
    arguments: object  # as sent, which should be a string of JSON


class Reply(NamedTuple):
    message: dict[str, Any]  # as the server gave it
    calls: list[Call]
    text: str  # without the thoughts
    thoughts: str
    has_thoughts_in_text: bool  # the server left them there
    finish_reason: object
    prompt_tokens: int | None
    reply_tokens: int | None
    thought_tokens: int | None
    seconds: float
    raw: str

    @property
    def is_cut_short(self) -> bool:
        return self.finish_reason == "length"

    @property
    def has_thought(self) -> bool:
        return bool(self.thoughts or self.thought_tokens)

    @property
    def ends_in_thought(self) -> bool:
        return self.is_cut_short and self.has_thought and not self.text and not self.calls


class Trouble(NamedTuple):
    kind: Kind
    what: str  # a sentence
    remedy: str | None = None
    raw: str | None = None
    so_far: Reply | None = None  # of a stream that outlasted the timeout


Outcome = Reply | Trouble


def whole_number(data: object, *path: str) -> int | None:
    """The positive number under these keys, if that is what lies there."""
    for key in path:
        data = field(data, key)
    return data if type(data) is int and data > 0 else None


def outcome_of(answer: Answer, connection: Connection, *, is_streamed: bool = False) -> Outcome:
    trouble = trouble_in(answer, connection)
    if trouble and not (is_streamed and trouble.kind is Kind.SLOW):
        return trouble
    try:
        read = _from_stream(answer, connection) if is_streamed else _from_body(answer, connection)
    except (*MISSHAPEN, ValueError):
        form = "a stream of chat chunks" if is_streamed else "JSON" if answer.data is None else "a chat completion"
        read = Trouble(Kind.BROKEN, f"The reply is not {form}.", raw=connection.quote(answer.text, _LONGEST_RAW))
    return trouble._replace(so_far=read if isinstance(read, Reply) else None) if trouble else read


def trouble_in(answer: Answer, connection: Connection) -> Trouble | None:
    """None for a whole answer that reports no error."""
    where, status = connection.address.shown(), f"HTTP {answer.status}"
    if answer.broke:
        return _broken_off(answer, connection)
    if answer.status in (401, 403):
        key = connection.key
        sent = f"refused the key in `{key.variable}`" if key else "refused a request without a key"
        remedy = f"Put this server's key in {KEY_VARIABLE}, or name its variable with `--key-env`."
        return Trouble(Kind.UNREACHABLE, f"{where} {sent} ({status}): {_error_in(answer, connection)}", remedy)
    if answer.status in _NOT_NOW:
        wait = connection.quote(answer.headers.get("Retry-After", ""), 40)
        what = f"{where} can't serve the request now ({status}{wait and f', Retry-After: {wait}'})"
        return Trouble(Kind.UNAVAILABLE, f"{what}: {_error_in(answer, connection)}", "Try again later.")
    if _is_page(answer) and answer.status < 500:
        what = f"{where} answered with a web page ({status}), and not with JSON."
        return Trouble(Kind.UNREACHABLE, what, "Give the URL of the API, which usually ends in `/v1`.")
    if answer.status >= 300 or field(answer.data, "error"):
        kind = Kind.REFUSED if 400 <= answer.status < 500 else Kind.BROKEN
        return _refusal(f"The server answered {status}", _error_in(answer, connection), kind)
    return None


def _broken_off(answer: Answer, connection: Connection) -> Trouble:
    where, cause = connection.address.shown(), connection.quote(answer.cause).rstrip(".")
    if answer.broke is Break.DEAD:
        remedy = "Start the server, or correct the scheme, the host or the port. No proxy is used."
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            remedy = "If the server's certificate is your own, name its file in SSL_CERT_FILE."
        return Trouble(Kind.UNREACHABLE, f"Can't connect to {where}: {cause}.", remedy)
    if answer.broke is Break.REDIRECTED and answer.cause == connection.address.origin:
        return Trouble(Kind.UNREACHABLE, f"{where} keeps redirecting to itself.", "Check the path in `--url`.")
    if answer.broke is Break.REDIRECTED:
        what = f"{where} redirects to {cause}, which was not contacted."
        return Trouble(Kind.UNREACHABLE, what, "If that is your server, give it as `--url`.")
    if answer.broke is Break.SLOW:
        what = f"{where} gave no whole answer in {answer.seconds:.0f} s."
        return Trouble(Kind.SLOW, what, "If the model is slow or still loading, raise `--timeout`.")
    if answer.broke is Break.HUGE:
        what = f"The reply had not ended after {LARGEST_BODY >> 20} MiB."
    else:
        what = f"The reply was cut after {len(answer.body):,} bytes: {cause}."
    return Trouble(Kind.BROKEN, what, raw=connection.quote(answer.text, _LONGEST_RAW))


def _is_page(answer: Answer) -> bool:
    is_labelled = "html" in answer.headers.get("Content-Type", "") and answer.text.lstrip().startswith("<")
    return is_labelled or bool(re.match(r"(?i)\s*<(?:!doctype|html)", answer.text))


def _error_in(answer: Answer, connection: Connection) -> str:
    return "a web page." if _is_page(answer) else _sentence(_message_of(answer.data) or answer.text, connection)


def _message_of(data: object) -> str | None:
    error = field(data, "error") or data
    message = error if isinstance(error, str) else field(error, "message", "detail")
    return message if isinstance(message, str) else None


def _sentence(said: str, connection: Connection) -> str:
    return f"{' '.join(connection.quote(said).split()).removesuffix('.') or 'no reason'}."


def _refusal(lead: str, error: str, otherwise: Kind) -> Trouble:
    kind = _KINDS.get(refusal_in(error) or "") or (Kind.NO_MODEL if re.search(_NO_MODEL, error) else otherwise)
    return Trouble(kind, f"{lead}: {error}")


def _from_body(answer: Answer, connection: Connection) -> Reply:
    choice = answer.data["choices"][0]
    [message] = reply_of(answer.data).messages
    raw = connection.quote(json.dumps(choice, ensure_ascii=False), _LONGEST_RAW)
    thoughts = thoughts_of(message)
    return _reply(message, thoughts, choice.get("finish_reason"), answer.data.get("usage"), answer.seconds, raw)


def _from_stream(answer: Answer, connection: Connection) -> Outcome:
    if answer.data is not None:
        raise ValueError("one JSON body")
    events = decoded(answer.text)
    if failed := next((event for event in events if field(event, "error")), None):
        error = _sentence(_message_of(failed) or json.dumps(failed), connection)
        return _refusal("The stream ended in an error", error, Kind.BROKEN)
    [message] = reply_of(events).messages
    choices = [choice for event in events for choice in items(field(event, "choices"))[:1]]
    finish_reason = next(filter(None, (field(choice, "finish_reason") for choice in reversed(choices))), None)
    thoughts = thoughts_of(choices)
    shown = message | ({"reasoning": thoughts} if thoughts else {})
    joined = json.dumps({"message": shown, "finish_reason": finish_reason}, ensure_ascii=False)
    raw = connection.quote(joined, _LONGEST_RAW)
    if not (finish_reason or answer.broke or re.search(r"(?m)^data: ?\[DONE\]", answer.text)):
        what = "The stream was cut: it ended with neither a `finish_reason` nor `[DONE]`."
        return Trouble(Kind.BROKEN, what, raw=raw)
    return _reply(message, thoughts, finish_reason, field(events[-1], "usage"), answer.seconds, raw)


def _reply(
    message: dict[str, Any], thoughts: str, finish_reason: object, usage: object, seconds: float, raw: str
) -> Reply:
    steps = steps_of([{**message, "role": "assistant"}])
    in_text, text = _split_thoughts("".join(body for kind, _, body, _ in steps if kind == SAID))
    return Reply(
        message=message,
        calls=[Call(call_id, name, arguments) for kind, call_id, arguments, name in steps if kind == CALL],
        text=text.strip(),
        thoughts=thoughts.strip() or in_text.strip(),
        has_thoughts_in_text=bool(in_text.strip()),
        finish_reason=finish_reason,
        prompt_tokens=whole_number(usage, "prompt_tokens"),
        reply_tokens=whole_number(usage, "completion_tokens"),
        thought_tokens=whole_number(usage, "completion_tokens_details", "reasoning_tokens"),
        seconds=seconds,
        raw=raw,
    )


def _split_thoughts(content: str) -> tuple[str, str]:
    """The thoughts and the rest. A template may write the opening tag itself, and a cut reply lacks the closing one."""
    for opening, closing in _THOUGHT_TAGS:
        if closing in content or content.lstrip().startswith(opening):
            thoughts, _, rest = content.partition(closing)
            return thoughts.lstrip().removeprefix(opening), rest
    return "", content
