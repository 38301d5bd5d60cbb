"""Makes one request with its response, in the form of OpenAI's Chat, of each call to a model in a trace."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from toolint.audit.logs.traces.messages import Message, call_of, calls_in, result_message, unrecorded_arguments
from toolint.audit.logs.traces.operations import Operation
from toolint.audit.logs.traces.store import Store
from toolint.project.limits import MAX_PENDING_CALLS, MAX_REMEMBERED_CALLS

Pair = tuple[dict[str, Any], int]  # a record and its line

_MOST_UNDER_WAY = 32  # requests that may begin between a span and the one inside it


class Pairs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._replies: dict[object, str] = {}  # by the last call of each recent run, the id of its last reply
        self.requests = self.lone_runs = 0
        self.blank_requests = self.cut_requests = 0  # the second are among the first

    def __iter__(self) -> Iterator[Pair]:
        for request in self._store.requests():
            self._store.note_request(request)
            self.blank_requests += request.is_blank
            self.cut_requests += request.is_blank and request.is_partial
        for request in _each_once(request for request in self._store.requests() if not request.is_blank):
            self.requests += 1
            yield from self._pairs_of(request)
        for runs in self._store.lone_runs(of_all_traces=not self.requests):
            while some := list(islice(runs, MAX_PENDING_CALLS)):
                self.lone_runs += len(some)
                yield self._transcript_of(some)

    def _pairs_of(self, request: Operation) -> Iterator[Pair]:
        for message in request.latest_turn:
            if message["role"] == "tool" and (run := self._store.run_before(request, message["tool_call_id"])):
                message |= _result_of(run, message["tool_call_id"], message["content"])
        body = self._body_of(request)
        reply_id = request.reply_id or f"{request.trace}-{request.id}"
        self._remember(request, reply_id)
        results = self._last_results(request)
        record: dict[str, Any] = {"request": body}
        if session := request.session or self._store.session_of(request.trace):
            record["session_id"] = session
        is_unheard = request.reply is None and request.error is None
        if request.is_partial or request.tools is None or is_unheard:
            record["is_partial"] = True
        yield record if is_unheard else record | {"response": _response_of(request, reply_id)}, request.line
        if results:
            sequel = body | {"messages": results, "previous_response_id": reply_id}
            yield record | {"request": sequel, "is_partial": True}, request.line

    def _last_results(self, request: Operation) -> list[Message]:
        """A run may end with its tools, and then only their spans hold the results."""
        if request.reply is None or not (calls := calls_in([request.reply])):
            return []
        answered, results = [], []
        for call in calls:
            if run := self._store.claim_run(request, call["id"], **call["function"]):
                answered.append(call)
                results.append(_result_of(run, call["id"], None))
        if any(self._store.is_carried_on(request, call["id"]) for call in calls):
            return []
        if self.cut_requests and answered != calls:  # one of those may hold the other results
            request.reply, request.is_partial = request.reply | {"tool_calls": answered} if answered else None, True
        return results

    def _body_of(self, request: Operation) -> dict[str, Any]:
        messages = request.history
        body = {"model": "", **request.settings, "id": request.trace}  # the id names a session that has no other name
        if reply_id := self._reply_before(request):
            body.setdefault("previous_response_id", reply_id)
            messages = [message for message in request.latest_turn if message["role"] != "assistant"] or messages
            request.is_partial = True
        elif request.is_partial and "previous_response_id" not in body:  # the span lost the call, and not the harness
            made = {call["id"] for call in calls_in(messages)}
            messages = [each for each in messages if each["role"] != "tool" or each["tool_call_id"] in made] or messages
        if request.instructions and messages[0]["role"] != "system":
            messages = [{"role": "system", "content": request.instructions}, *messages]
        return body | {"messages": messages} | ({"tools": request.tools} if request.tools else {})

    def _reply_before(self, request: Operation) -> str | None:
        """For a request that its history can't place: the server keeps that, or the span lost its start."""
        if calls := calls_in(request.history):
            return self._replies.get(_mark(calls[-1])) if request.has_lost_messages else None
        first = next((message for message in request.history if message["role"] != "system"), {})
        return self._replies.get(first.get("tool_call_id"))

    def _remember(self, request: Operation, reply_id: str) -> None:
        if len(self._replies) >= MAX_REMEMBERED_CALLS:
            self._replies = dict(islice(self._replies.items(), MAX_REMEMBERED_CALLS // 2, None))
        for call in calls_in([request.reply or {}]) or calls_in(request.history)[-1:]:
            self._replies[call["id"]] = self._replies[_mark(call)] = reply_id

    def _transcript_of(self, runs: list[Operation]) -> Pair:
        messages: list[Message] = []
        for run in runs:
            call = call_of(run.call_id or run.id, run.name, run.arguments or unrecorded_arguments(run.id))
            messages += {"role": "assistant", "content": None, "tool_calls": [call]}, _result_of(run, call["id"], None)
        name = runs[0].session or self._store.session_of(runs[0].trace) or runs[0].trace
        return {"request": {"id": name, "messages": messages}, "is_partial": True}, runs[0].line


def _mark(call: dict[str, Any]) -> int:
    return hash((call["id"], call["function"]["name"], call["function"]["arguments"]))


def _each_once(requests: Iterator[Operation]) -> Iterator[Operation]:
    """A framework and its client may each make a span of one request. The inner one is nearer to what was sent."""
    recent: deque[Operation] = deque()
    for request in requests:
        twin = next((other for other in recent if _are_twins(other, request)), None)
        if twin is not None:
            recent.remove(twin)
            inner, outer = (twin, request) if twin.parent == request.id else (request, twin)
            request = _merged(inner, outer)
        while recent and (recent[0].end < request.start or len(recent) >= _MOST_UNDER_WAY):
            yield recent.popleft()
        recent.append(request)
    yield from recent


def _are_twins(earlier: Operation, later: Operation) -> bool:
    is_in_same_trace = earlier.trace == later.trace and earlier.id and later.id
    if is_in_same_trace and (earlier.id == later.parent or later.id == earlier.parent):
        return True
    # LangChain's span is not the parent of its client's, nor even in the same trace.
    is_other_view = earlier.name != later.name or (later.reply_id is not None and earlier.reply_id == later.reply_id)
    return later.start < earlier.end and is_other_view and _gist(earlier) == _gist(later)


def _gist(request: Operation) -> object:
    return request.opening, [call["id"] for call in calls_in(request.history)]


def _merged(inner: Operation, outer: Operation) -> Operation:
    was_retried = inner.error is not None and outer.error is None
    kept, other = (outer, inner) if was_retried or (inner.is_partial and not outer.is_partial) else (inner, outer)
    kept.messages, other.error = kept.history, None
    kept.fill_from(other)
    kept.trace, kept.session = outer.trace, outer.session or inner.session  # where the spans of its tools are
    return kept


def _response_of(request: Operation, reply_id: str) -> dict[str, Any]:
    if request.reply is None or (request.error and not (request.reply["content"] or "tool_calls" in request.reply)):
        return {"error": {"message": request.error}}
    response = {"id": reply_id, "choices": [{"message": request.reply, "finish_reason": request.finish_reason}]}
    return response | ({"usage": request.usage} if request.usage else {})


def _result_of(run: Operation, call_id: str, seen: str | None) -> Message:
    """`seen` is what the model was told, which comes first."""
    result = result_message(call_id, run.result if seen is None else seen)
    if run.error is not None:
        result |= {"is_error": True} if result["content"] else {"error": run.error}
    return result
