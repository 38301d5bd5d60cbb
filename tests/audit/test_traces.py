"""Traces of real instrumentations, from conformance/audit/traces/, and spans written by the conventions."""

import gzip
import json
import random
import sqlite3
import tracemalloc
from pathlib import Path

import pytest

from toolint.audit.calls.outcomes import OUTCOMES
from toolint.audit.ledger import Ledger
from toolint.audit.logs import records
from toolint.audit.logs.reading import read_logs
from toolint.audit.logs.traces import Traces, store

RECORDED = Path(__file__).parent / "traces"
SCRIPTED = ["failed_1", "invalid_1", "invalid_2", "malformed_1", "ok_1", "unknown_1"]
WITHOUT_CONTENT = ["openinference_hidden", "otel_no_content", "pydantic_ai_cut"]
# A call's id names what was scripted. These are the calls whose trace does not show that; None if it lacks the call.
PARSED = {"malformed_1": None}  # that API sends arguments parsed
EMPTIED = {"malformed_1": "invalid"}  # the framework puts `{}` in their place
UNTOLD = {
    "openinference_agents": {"invalid_1": "failed", "invalid_2": "failed"},  # one text for all, and no schema
    "openinference_anthropic": PARSED,
    "openinference_cut": dict.fromkeys(["invalid_1", "malformed_1", "unknown_1"], "failed"),
    "openllmetry_anthropic": PARSED,
    "pydantic_ai_no_content": dict.fromkeys(["invalid_1", "invalid_2", "malformed_1"], "failed") | {"unknown_1": None},
    "strands": EMPTIED,
    "strands_latest": EMPTIED,
}
NAMES = sorted(log.name.removesuffix(".json.gz") for log in RECORDED.iterdir())


def audit(log):
    seen = []
    ledger = Ledger(on_outcome=lambda _, call: seen.append((call.id, OUTCOMES[call.outcome])))
    read_logs({str(log): True}, ledger, lambda _: None)
    assert not ledger.crashes.holed_logs
    return sorted(seen), ledger


def expected(name):
    untold = UNTOLD.get(name.partition("_phoenix")[0], {})
    return [(id, outcome) for id in SCRIPTED if (outcome := untold.get(id, id.partition("_")[0]))]


def recorded(name):
    return [json.loads(line) for line in gzip.decompress((RECORDED / f"{name}.json.gz").read_bytes()).splitlines()]


def spans_of(name):
    return [span for scope in recorded(name)[0]["resourceSpans"][0]["scopeSpans"] for span in scope["spans"]]


def batch(*spans):
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"scope": {}, "spans": list(spans)}]}]}


@pytest.fixture
def write(tmp_path):
    def write(*lines):
        (log := tmp_path / "trace.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return log

    return write


def pairs_of(*lines):
    traces = Traces()
    assert all(traces.take(line, ("log", number)) for number, line in enumerate(lines, 1))
    return [record for record, _ in traces.records()]


def span(id, start, attributes, *, lasts=1, trace="t", **others):
    """As the console has it, with times in seconds."""
    times = {"start_time": (1_700_000_000 + start) * 10**9, "end_time": (1_700_000_000 + start + lasts) * 10**9}
    context = {"trace_id": trace, "span_id": id}
    return {"name": "span", "context": context, "parent_id": None, **times, "attributes": attributes, **others}


def chat(id, start, inputs, output, attributes=None, **others):
    messages = {"gen_ai.input.messages": json.dumps(inputs), "gen_ai.output.messages": json.dumps([output])}
    usual = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
    return span(id, start, usual | messages | (attributes or {}), **others)


def run(id, start, attributes=None, **others):
    usual = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "dig"}
    return span(id, start, usual | (attributes or {}), **others)


def text(role, content):
    return {"role": role, "parts": [{"type": "text", "content": content}]}


def calls(*ids):
    parts = [{"type": "tool_call", "id": id, "name": "dig", "arguments": {"at": id}} for id in ids]
    return {"role": "assistant", "parts": parts}


def results(*ids):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": id, "response": "no luck"} for id in ids]}


ASK, DONE = text("user", "Dig."), text("assistant", "Done.")
FAILED = {"status_code": "ERROR", "description": "the spade broke"}


@pytest.mark.parametrize("name", [name for name in NAMES if name not in WITHOUT_CONTENT])
def test_each_scripted_call_counts_once_with_its_outcome(name):
    seen, ledger = audit(RECORDED / f"{name}.json.gz")
    assert seen == expected(name)
    assert (ledger.flaws, list(ledger.orphans), ledger.other_records) == ([], [], 0)


@pytest.mark.parametrize("name", WITHOUT_CONTENT)
def test_a_trace_without_its_messages_fails_the_audit(name):
    _, ledger = audit(RECORDED / f"{name}.json.gz")
    (flaw,) = ledger.flaws
    assert "were not recorded, or were cut" in flaw.reason
    assert (ledger.unaudited, list(ledger.orphans)) == ({flaw.file}, [])


@pytest.mark.parametrize("name", ["openinference_langgraph", "pydantic_ai", "strands"])
def test_spans_may_come_in_any_order_and_twice(name, write):
    spans = spans_of(name) * 2
    random.Random(1).shuffle(spans)
    assert audit(write(*map(batch, spans)))[0] == expected(name)


@pytest.mark.parametrize("name", ["otel_events", "otel_details"])
def test_log_records_need_no_spans(name, write):
    spans, logs = recorded(name)
    assert audit(write(logs))[0] == audit(write(logs, logs, spans))[0] == expected(name)


def test_log_records_outside_any_span_are_parted_at_each_reply(write):
    _, logs = recorded("otel_events")
    for record in logs["resourceLogs"][0]["scopeLogs"][0]["logRecords"]:
        del record["traceId"], record["spanId"]
    assert audit(write(logs))[0] == expected("otel_events")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_document_too_large_to_be_whole(indent, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_CHARACTERS", 30_000)
    monkeypatch.setattr(records, "_LONGEST_LINE", 1000)
    monkeypatch.setattr(records, "_CHUNK", 1000)
    (log := tmp_path / "trace.json").write_text(json.dumps(batch(*spans_of("pydantic_ai")), indent=indent))
    seen, ledger = audit(log)
    assert (seen, ledger.flaws) == (expected("pydantic_ai"), [])


def test_jaeger(write):
    def tags(pairs):
        return [{"key": key, "type": "string", "value": value} for key, value in pairs.items()]

    def of_jaeger(id, start, attributes, logs=()):
        times = {"startTime": 1_700_000_000_000_000 + start, "duration": 5}
        fields = [{"timestamp": 0, "fields": tags(log)} for log in logs]
        return {"traceID": "t", "spanID": id, "operationName": id, **times, "tags": tags(attributes), "logs": fields}

    asked = chat("", 0, [ASK], calls("c"), {"gen_ai.response.finish_reasons": '["tool_call"]'})["attributes"]
    failed = run("", 0, {"gen_ai.tool.call.id": "c", "error": True})["attributes"]
    thrown = {"event": "exception", "exception.type": "OSError", "exception.message": "no spade"}
    trace = {"traceID": "t", "spans": [of_jaeger("b", 10, failed, [thrown]), of_jaeger("a", 0, asked)], "processes": {}}
    first, last = pairs_of({"data": [trace]})
    assert first["response"]["choices"][0]["finish_reason"] == "tool_calls"
    assert last["request"]["messages"][0]["error"] == "OSError: no spade"
    assert audit(write({"data": [trace]}))[0] == [("c", "failed")]


def test_a_pair_is_in_the_form_of_chat():
    tool = {"name": "dig", "description": "Dig a hole.", "parameters": {"type": "object"}}
    reply = {"role": "assistant", "parts": [{"type": "reasoning", "content": "Hm."}], "finish_reason": "max_tokens"}
    attributes = {
        "gen_ai.conversation.id": "s",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.max_tokens": 9,
        "gen_ai.response.id": "r",
        "gen_ai.system_instructions": json.dumps([{"type": "text", "content": "Be brief."}]),
        "gen_ai.tool.definitions": json.dumps([{"type": "function", **tool}]),
        "gen_ai.usage.input_tokens": 50,
        "gen_ai.usage.output_tokens": 9,
    }
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Dig."}]
    tools = [{"type": "function", "function": tool}]
    choice = {"message": {"role": "assistant", "content": None, "reasoning_content": "Hm."}, "finish_reason": "length"}
    assert pairs_of(chat("a", 0, [ASK], reply, attributes)) == [
        {
            "session_id": "s",
            "request": {"id": "t", "model": "m", "max_tokens": 9, "messages": messages, "tools": tools},
            "response": {"id": "r", "choices": [choice], "usage": {"prompt_tokens": 50, "completion_tokens": 9}},
        }
    ]


def test_a_refused_request_has_its_error():
    refused = chat("a", 0, [ASK], DONE, {"gen_ai.output.messages": None, "error.type": "BadRequest"}, status=FAILED)
    assert pairs_of(refused)[0]["response"] == {"error": {"message": "BadRequest: the spade broke"}}


@pytest.mark.parametrize(("cached", "is_sure"), [(None, False), (900, False), (40, True), (0, True)])
def test_prompt_tokens_are_given_only_with_the_cached_ones(cached, is_sure):
    counts = {"gen_ai.usage.input_tokens": 50, "gen_ai.usage.cache_read.input_tokens": cached}
    (pair,) = pairs_of(chat("a", 0, [ASK], DONE, counts | {"gen_ai.provider.name": "anthropic"}))
    assert pair["response"].get("usage") == ({"prompt_tokens": 50} if is_sure else None)


@pytest.mark.parametrize(
    ("attributes", "is_partial"),
    [
        ({}, True),
        ({"gen_ai.tool.definitions": '[{"type": "function", "name": "dig"}]'}, True),
        ({"gen_ai.tool.definitions": '[{"type": "function", "na'}, True),
        ({"gen_ai.tool.definitions": "[]"}, False),
        ({"input.value": '{"model": "m", "messages": []}'}, False),
        ({"gen_ai.tool.definitions": "[]", "output.value": "__REDACTED__"}, True),
        ({"gen_ai.tool.definitions": "[]", "output.value": "x" * 4096}, True),
    ],
)
def test_a_request_is_partial_unless_it_shows_its_tools_and_all_its_text(attributes, is_partial):
    (pair,) = pairs_of(chat("a", 0, [ASK], DONE, attributes))
    assert ("tools" in pair["request"], pair.get("is_partial", False)) == (False, is_partial)


def test_two_spans_of_one_request_in_different_traces():
    names = [span["name"] for span in spans_of("openinference_langgraph")]
    pairs = pairs_of(*recorded("openinference_langgraph"))
    assert len(pairs) == names.count("ChatCompletion") == names.count("ChatOpenAI")


def test_a_span_inside_another_lends_and_borrows():
    outer = chat("a", 0, [ASK], DONE, {"gen_ai.tool.definitions": '[{"name": "dig", "description": "Dig."}]'}, lasts=5)
    (pair,) = pairs_of(chat("b", 1, [ASK], DONE, {"gen_ai.usage.output_tokens": 2}, parent_id="a"), outer)
    assert (len(pair["request"]["tools"]), pair["response"]["usage"]) == (1, {"completion_tokens": 2})


def test_runs_that_are_alike_and_at_the_same_time_are_not_one():
    assert len(pairs_of(*(chat(id, 0, [ASK], calls("call_0"), trace=id) for id in "abc"))) == 3


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("is_last", [True, False])
def test_a_failure_that_only_its_tool_span_shows(has_ids, is_last, write):
    def known_as(id):
        return {"gen_ai.tool.call.id": id} if has_ids else {"gen_ai.tool.call.arguments": json.dumps({"at": id})}

    spans = [
        chat("a", 0, [ASK], calls("c", "d")),
        run("b", 2, known_as("d"), status=FAILED),
        run("c", 3, known_as("c")),
    ]
    spans += [] if is_last else [chat("d", 5, [ASK, calls("c", "d"), results("c", "d")], DONE)]
    seen, ledger = audit(write(*spans))
    assert (seen, len(ledger.sessions), list(ledger.orphans)) == ([("c", "ok"), ("d", "failed")], 1, [])


def test_a_result_that_the_harness_did_not_send_is_still_missed(write):
    ran = run("b", 2, {"gen_ai.tool.call.id": "c"})
    seen, ledger = audit(write(chat("a", 0, [ASK], calls("c")), ran, chat("d", 5, [ASK, calls("c"), ASK], DONE)))
    assert (seen, [orphan.kind for orphan in ledger.orphans]) == ([("c", "unanswered")], ["call"])


def test_a_history_that_the_server_keeps(write):
    seen, ledger = audit(write(chat("a", 0, [ASK], calls("c")), chat("b", 2, [results("c")], DONE)))
    assert (seen, len(ledger.sessions), list(ledger.orphans)) == ([("c", "ok")], 1, [])


def test_tool_spans_alone_count_once_each(write):
    spans = [
        run("a", 0, lasts=3),
        run("b", 1, parent_id="a"),
        run("c", 5, status=FAILED),
        span("d", 0, {"session.id": "s"}),
    ]
    seen, ledger = audit(write(*spans))
    assert (seen, list(ledger.sessions)) == ([("a", "ok"), ("c", "failed")], ["s"])


def test_the_first_conventions():
    def event(name, *messages):
        return {"name": f"gen_ai.content.{name}", "attributes": {f"gen_ai.{name}": json.dumps(messages)}}

    asked, said = {"role": "user", "content": "Dig."}, {"role": "assistant", "content": "Done."}
    events = [event("prompt", asked), event("completion", said)]
    (pair,) = pairs_of(span("a", 0, {"gen_ai.request.model": "m"}, events=events))
    assert (pair["request"]["messages"], pair["response"]["choices"][0]["message"]) == ([asked], said)


@pytest.mark.parametrize(
    "record",
    [{"data": [{"id": 1}]}, {"spans": [[0, 4]]}, {"span_id": "a", "request": {}}, {"context": {"span_id": "a"}}],
)
def test_other_records_are_left_alone(record):
    assert not Traces().take(record, ("log", 1))


def test_a_misshapen_span_is_named_and_the_others_are_read(write):
    seen, ledger = audit(write(batch({"startTimeUnixNano": "1", "attributes": 7}, None, *spans_of("otel_spans"))))
    assert (seen, [flaw.line for flaw in ledger.flaws]) == (expected("otel_spans"), [1])


def damaged(value, chance):
    if chance.random() < 0.02:
        return chance.choice([None, 7, 10**30, 1e999, True, "", "\ud800", [], [[]], {}, {"a": 1}, [{"a": 1}]])
    if type(value) is str and value.startswith(("[{", "{")) and value.endswith(("}]", "}")):
        return json.dumps(damaged(json.loads(value), chance))
    if type(value) is dict:
        return {key: damaged(part, chance) for key, part in value.items() if chance.random() > 0.01}
    return [damaged(item, chance) for item in value] if type(value) is list else value


@pytest.mark.parametrize(
    "name", ["openinference_agents_phoenix_frame", "openllmetry_flat", "otel_events", "pydantic_ai", "strands"]
)
def test_damaged_spans_crash_nothing(name, write):
    lines = recorded(name)
    counted = [
        len(audit(write(*(damaged(line, random.Random(f"{seed}{line}")) for line in lines)))[0]) for seed in range(20)
    ]
    assert any(counted)


def test_a_full_disk_fails_the_audit(monkeypatch):
    def add(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(store.Store, "add", add)
    _, ledger = audit(RECORDED / "pydantic_ai.json.gz")
    assert ledger.unaudited
    assert [flaw.reason for flaw in ledger.flaws] == [
        "its spans could not be sorted in a temporary file: database or disk is full"
    ]


def test_spans_are_not_kept_in_memory():
    traces, long = Traces(), text("user", "Dig. " * 10_001)
    tracemalloc.start()
    try:
        for number in range(400):
            traces.take(chat(str(number), 2 * number, [long], DONE), ("log", number))
        count = sum(1 for _ in traces.records())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (count, peak < 3 * 2**20) == (400, True)
