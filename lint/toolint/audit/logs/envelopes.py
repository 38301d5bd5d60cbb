"""Finds the messages in the records of a JSON log, whatever a logger has put around them."""

from __future__ import annotations

import io
from functools import partial
from typing import Any

from toolint.audit.calls.offered import NO_TOOLS, Offered
from toolint.audit.ledger import At, Ledger
from toolint.audit.logs.coverage import Coverage
from toolint.audit.logs.records import Records
from toolint.audit.logs.requests import Requests
from toolint.audit.logs.traces import TRACE_KEYS, Traces
from toolint.audit.sessions.threads import Exchange, Threads
from toolint.wire.endings import STOP_KEYS, THOUGHT_KEYS, Ending, ending_of, stop_of, thoughts_of
from toolint.wire.messages import CALL, INSTRUCTED, MISSHAPEN, SAID, is_message, steps_of
from toolint.wire.replies import NO_REPLY, decoded, is_anthropic_response, is_response, reply_of
from toolint.wire.requests import CONVERSATION_KEYS, instructions_of, stored_history
from toolint.wire.values import content_text

_SESSION_KEYS = (
    "session_id",
    "sessionId",
    "conversation_id",
    "thread_id",
    "session",
    "conversation",
    "run_id",
    "chat_id",
)
_CONVERSATION_KEYS = (*CONVERSATION_KEYS, "history", "traj", "conversation", "items")
_RUN_KEYS = ("sid", "trace_id", "task_id")  # beside a message; beside a whole conversation they may be shared
_REQUEST_KEYS = ("request", "request_body", "req", "body", "kwargs")
_RESPONSE_KEYS = ("response", "response_body", "response_message", "res", "completion")
_ERROR_KEYS = frozenset({"error", "request_id", "status", "status_code", "type"})
_PROMPT_COMPARED = 40  # characters, since a clock may follow
_UNKNOWN_SHAPE = "it has a message in a shape that toolint does not know"
_DEEPEST = 4
_BESIDES_STEPS = frozenset({*STOP_KEYS, *THOUGHT_KEYS})


class JsonLog:
    def __init__(self, name: str, ledger: Ledger, threads: Threads, requests: Requests, coverage: Coverage) -> None:
        self._name, self._ledger, self._threads, self._requests = name, ledger, threads, requests
        self._coverage = coverage
        self._array = 0  # the one whose messages are coming, item by item
        self._request: tuple[dict[str, Any], At] | None = None  # whose response may be the next record
        self._heading: Offered | None = None  # from a line that lists the tools of the messages below
        self._opening: str | None = None
        self._traces = Traces()

    def read(self, file: io.BufferedReader) -> None:
        try:
            self._read_records(file)
        finally:  # a log that breaks off still has its spans so far
            self._read_traces()
        if self._array:
            self._threads.end_stream((self._name, self._array))
        self._threads.end_file()

    def _read_records(self, file: io.BufferedReader) -> None:
        name, coverage = self._name, self._coverage
        for record, line, array in Records(file, partial(self._ledger.flaw, name), coverage.lose):
            try:
                if (
                    (type(record) is dict and ("role" in record or is_message(record)))
                    and "tools" not in record
                    and self._request is None
                ):
                    self._message(record, record, (name, line), array)
                else:
                    self._record(record, (name, line), array)
            except MISSHAPEN:
                self._lose((name, line))
            except Exception as error:
                self._ledger.crashes.note_loss(error, "this record", (name, line))
            if not coverage.has_calls:
                coverage.look_for_calls(record, line)
        self._flush()

    def _lose(self, at: At) -> None:
        self._ledger.flaw(*at, _UNKNOWN_SHAPE)
        self._coverage.lose_message()

    def _message(self, message: dict[str, Any], envelope: dict[str, Any], at: At, array: int) -> None:
        steps = steps_of((message,))
        session = envelope.get("session_id")
        if type(session) is not str:
            session = _session_in(envelope) or _name(_first(envelope, _RUN_KEYS))
        if session is not None:
            # A subagent's messages carry its parent's session.
            agent = envelope.get("agentId") or envelope.get("parent_tool_use_id")
            thread = self._threads.stream(session if agent is None else (session, str(agent)), session, at)
        else:
            if array != self._array or (
                message.get("role") == "system" and steps and self._starts_anew(str(steps[0][2]))
            ):
                self._threads.end_stream((self._name, self._array))
                self._array = array
            thread = self._threads.stream((self._name, array), self._name, at, is_unique=True)
        if self._heading is not None:
            thread.offer(self._heading, is_certain=False)
        coverage = self._coverage
        if not coverage.has_calls:  # the log may also answer a call that an earlier file holds
            coverage.has_calls = thread.is_waiting or any(step[0] == CALL for step in steps)
        thread.take(steps, at)
        coverage.messages += 1
        if not _BESIDES_STEPS.isdisjoint(message) or not steps:
            stop, is_blank = stop_of(message), not any(step[0] != SAID or step[2].strip() for step in steps)
            # A reply may be logged a block to a line, so one without a call or text may yet go on.
            if message.get("role") in ("assistant", None) and (is_blank or stop):
                is_cut = stop and (not is_blank or "finish_reason" in message)
                thread.end_reply(steps, Ending(stop if is_cut else None), None, "" if stop else thoughts_of(message))

    def _starts_anew(self, instructions: str) -> bool:
        """Where no key tells runs apart, the system prompt that opened the first one opens each."""
        opening = instructions[:_PROMPT_COMPARED]
        is_again, self._opening = opening == self._opening, self._opening or opening
        return is_again

    def _record(self, record: Any, at: At, array: int, session: str | None = None, depth: int = 0) -> None:
        if self._request is not None:
            if type(record) is dict and (reply := _lone_response(record)) is not None:
                (request, at), self._request = self._request, None
                self._exchange(request, {"response": reply}, at, session)
                return
            self._flush()
        if type(record) is list:
            if _is_conversation(record):
                self._exchange({"messages": record}, {}, at, session)
            else:
                self._descend(record, at, session, depth)
        elif type(record) is dict:
            self._object(record, at, array, session, depth)

    def _object(self, record: dict[str, Any], at: At, array: int, session: str | None, depth: int) -> None:
        if not TRACE_KEYS.isdisjoint(record) and self._traces.take(record, at):
            return
        if (body := _request_in(record)) is not None:
            if depth == 0 and "model" in body and record.keys().isdisjoint(_RESPONSE_KEYS) and not _error_in(record):
                self._request = {**body, "session_id": _session_in(record) or _session_in(body)}, at
            else:
                self._exchange(body, record, at, session)
        elif depth:
            self._descend(record, at, session, depth)
        elif (
            type(record.get("tools")) is list and "content" not in record and record.get("type") != "tool_search_output"
        ):
            self._heading = self._requests.offered(record, [], at)
        elif is_message(record):
            self._message(record, record, at, array)
        elif (inner := next(filter(is_message, record.values()), None)) is not None:
            self._message(inner, record, at, array)
        elif is_response(record):
            stop = {"finish_reason": "length"} if ending_of(record).stop == "limit" else {}
            for message in reply_of(record).messages:
                self._message(message | stop, record, at, array)
        else:
            messages_before = self._coverage.messages
            if "type" not in record:  # an event of another kind may quote messages that the log already has
                self._descend(record, at, session, depth)
            self._coverage.other_records += self._coverage.messages == messages_before

    def _descend(self, record: list[Any] | dict[str, Any], at: At, session: str | None, depth: int) -> None:
        if depth < _DEEPEST:
            session = (_session_in(record) if isinstance(record, dict) else None) or session
            for part in record.values() if isinstance(record, dict) else record:
                self._record(part, at, 0, session, depth + 1)

    def _read_traces(self) -> None:
        for record, at in self._traces.records():
            try:
                if (body := _request_in(record)) is not None:
                    self._exchange(body, record, at, None)
            except MISSHAPEN:
                self._lose(at)
            except Exception as error:
                self._ledger.crashes.note_loss(error, "this span", at)

    def _flush(self) -> None:
        if self._request is not None:
            (request, at), self._request = self._request, None
            try:
                self._exchange(request, {}, at, None)
            except MISSHAPEN:
                self._lose(at)
            except Exception as error:
                self._ledger.crashes.note_loss(error, "this record", at)

    def _exchange(self, body: dict[str, Any], envelope: dict[str, Any], at: At, session: str | None) -> None:
        messages = _conversation_in(body) or []
        history = steps_of(messages)
        response = _first(envelope, _RESPONSE_KEYS) or _error_in(envelope)
        reply = NO_REPLY if response is None else reply_of(response)
        offered = self._requests.offered(body, messages, at)
        texts = []
        for prompt in instructions_of(body) or (body.get("system_prompt"),):
            if prompt:
                texts.append(prompt if type(prompt) is str else content_text(prompt).flat)
        for step in history[:4]:
            if step[0] == INSTRUCTED:
                texts.append(step[2])
        is_whole = bool(history) and history[-1][0] == SAID and not reply.messages
        exchange = Exchange(
            history,
            steps_of(reply.messages),
            _session_in(envelope) or _session_in(body) or session,
            _name(body.get("id")),
            offered,
            "\n".join(texts),
            was_refused=response is not None and not reply.messages,
            is_request=(response is not None or "model" in body) and not is_whole,
            previous_reply=None if (stored := stored_history(body)) is None else _name(stored) or "",
            reply_id=_name(reply.id),
            request=body,
            response=response,
            is_abridged=envelope.get("is_partial") is True,
        )
        if offered is not NO_TOOLS:
            self._requests.keep(body, messages, offered, exchange.instructions, at)
        elif exchange.is_request and not exchange.is_abridged and exchange.previous_reply is None:
            has_calls = any(step[0] == CALL for step in (*history, *exchange.reply))
            self._requests.keep_without_tools(body, messages, exchange.instructions, at, has_calls=has_calls)
        was_awaited = self._threads.exchange(exchange, at)
        coverage = self._coverage
        coverage.messages += max(len(messages), 1)
        if not coverage.has_calls:
            coverage.has_calls = was_awaited or any(step[0] == CALL for step in (*history, *exchange.reply))


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


def _error_in(record: dict[str, Any]) -> Any:
    """What a logger puts beside a request that failed, in place of a response."""
    return record.get("error") or record.get("exception") or None


def _name(value: object) -> str | None:
    if type(value) is dict:
        value = value.get("id")
    return str(value) if type(value) in (str, int) and value != "" else None


def _session_in(record: dict[str, Any]) -> str | None:
    for key in _SESSION_KEYS:
        if key in record and (name := _name(record[key])) is not None:
            return name
    metadata = record.get("metadata")
    return _name(metadata.get("session_id")) if type(metadata) is dict else None


def _is_conversation(value: object) -> bool:
    if type(value) is not list or not value:
        return False
    return (type(value[0]) is dict and "role" in value[0]) or any(map(is_message, value[:3]))


def _conversation_in(record: dict[str, Any]) -> list[Any] | None:
    for key in _CONVERSATION_KEYS:
        if key in record and _is_conversation(record[key]):
            messages: list[Any] = record[key]
            return messages
    if "model" in record and type(text := record.get("input")) in (str, list):
        return [{"role": "user", "content": text}] if type(text) is str else []
    return None


def _request_in(record: dict[str, Any], depth: int = 0) -> dict[str, Any] | None:
    """The record itself, or the body within it, that holds a conversation."""
    if _conversation_in(record) is not None:
        return record
    for key in _REQUEST_KEYS if depth < 2 else ():
        inner = record.get(key)
        inner = decoded(inner) if type(inner) is str else inner
        if type(inner) is dict and (body := _request_in(inner, depth + 1)) is not None:
            return body
    return None


def _lone_response(record: dict[str, Any]) -> Any:
    if is_response(record) or is_anthropic_response(record) or (_error_in(record) and record.keys() <= _ERROR_KEYS):
        return record
    response = _first(record, (*_RESPONSE_KEYS, "body"))
    return response if response is not None and _request_in(record) is None else None
