"""Finds the spans in what an exporter wrote: OTLP/JSON, the Python SDK's console, Phoenix or Jaeger."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

_BATCHES = ("resourceSpans", "scopeSpans", "resourceLogs", "scopeLogs", "logRecords")
_LISTS = ("spans", "data")  # other logs have these too
_MARKS = ("spanId", "spanID", "span_id", "context", "context.span_id", "startTimeUnixNano", "observedTimeUnixNano")
TRACE_KEYS = frozenset({*_BATCHES, *_LISTS, *_MARKS})  # a record with none of these holds no span

# The last word of each attribute whose value is data of the run, and so is not flattened.
_PAYLOADS = frozenset({
    "arguments", "content", "definitions", "invocation_parameters", "json_schema", "messages", "parameters", "result",
    "system_instructions", "value",
})  # fmt: skip
_ERROR = (2, "2", "ERROR", "STATUS_CODE_ERROR")

Attributes = dict[str, Any]  # flat, as in `llm.tools.0.tool.json_schema`


class Event(NamedTuple):
    name: str
    fields: dict[str, Any]


class Span(NamedTuple):
    """A log record is one too: it has the id of the span that it tells of, and one event."""

    trace: str
    id: str
    start: float  # in seconds
    end: float
    attributes: Attributes
    events: list[Event]
    name: str = ""
    parent: str = ""
    error: str | None = None  # the message of the status, if that is ERROR
    has_lost_some: bool = False  # attributes or events, to the SDK's limits
    is_log_record: bool = False


def is_trace(record: Any) -> bool:
    if type(record) is not dict or TRACE_KEYS.isdisjoint(record):
        return False
    if _reader_of(record) is not None or any(key in record for key in _BATCHES):
        return True
    return any(type(items := record.get(key)) is list and items and is_trace(items[0]) for key in _LISTS)


def entries_in(record: Any) -> Iterator[Any]:
    """Each span or log record, and whatever lies in the place of one. A large document comes in parts of any level."""
    keys = [key for key in (*_BATCHES, *_LISTS) if key in record] if type(record) is dict else None
    if keys is None or _reader_of(record) is not None:
        yield record
    elif keys:
        for key in keys:
            for item in record[key] if type(record[key]) is list else filter(None, [record[key]]):
                yield from entries_in(item)
    elif record.keys() - {"resource", "scope", "schemaUrl"}:  # OTLP leaves an empty list out
        yield record


def span_of(entry: Any) -> Span:
    """Raises one of `messages.MISSHAPEN`."""
    if (read := _reader_of(entry)) is None:
        raise LookupError("no span")
    return read(entry)


def _reader_of(entry: dict[str, Any]) -> Callable[[dict[str, Any]], Span] | None:
    if "startTimeUnixNano" in entry or "start_time_unix_nano" in entry:
        return _otlp_span
    if "observedTimeUnixNano" in entry or "timeUnixNano" in entry:
        return _otlp_log_record
    if "spanID" in entry and "operationName" in entry:
        return _jaeger_span
    if "start_time" in entry and "parent_id" in entry and "span_id" in _context(entry):
        return _plain_span
    # Any other log record may have a request for its body.
    is_genai = "severity_number" in entry and _event_name(entry, entry.get("attributes")).startswith("gen_ai.")
    return _plain_log_record if is_genai else None


def _otlp_span(span: dict[str, Any]) -> Span:
    span = {_camel(key): value for key, value in span.items()}  # as Phoenix spells them
    status = span.get("status") or {}
    return Span(
        _id(span.get("traceId")),
        _id(span.get("spanId")),
        _seconds(span["startTimeUnixNano"]),
        _seconds(span.get("endTimeUnixNano")),
        flat(_otlp_pairs(span.get("attributes"))),
        [Event(str(each.get("name")), _otlp_pairs(each.get("attributes"))) for each in span.get("events") or ()],
        str(span.get("name")),
        _id(span.get("parentSpanId")),
        str(status.get("message") or "") if status.get("code") in _ERROR else None,
        bool(span.get("droppedAttributesCount") or span.get("droppedEventsCount")),
    )


def _otlp_log_record(record: dict[str, Any]) -> Span:
    time = _seconds(record.get("timeUnixNano")) or _seconds(record.get("observedTimeUnixNano"))
    attributes, body = _otlp_pairs(record.get("attributes")), _otlp_value(record.get("body"))
    return _log_record(
        record.get("traceId"), record.get("spanId"), time, _event_name(record, attributes), attributes, body
    )


def _plain_log_record(record: dict[str, Any]) -> Span:
    time = _seconds(record.get("timestamp") or record.get("observed_timestamp"))
    attributes = record.get("attributes") or {}
    name = _event_name(record, attributes)
    return _log_record(record.get("trace_id"), record.get("span_id"), time, name, attributes, record.get("body"))


def _log_record(trace: object, span: object, time: float, name: str, attributes: dict[str, Any], body: Any) -> Span:
    event = Event(name, attributes | body if type(body) is dict else attributes)
    return Span(_id(trace), _id(span), time, time, {}, [event], is_log_record=True)


def _event_name(record: dict[str, Any], attributes: object) -> str:
    name = record.get("eventName") or record.get("event_name")
    return str(name or (attributes.get("event.name") if type(attributes) is dict else None) or "")


def _plain_span(span: dict[str, Any]) -> Span:
    """Of the console, of Phoenix's API, or a row of Phoenix's data frame."""
    context, status = _context(span), span.get("status") or span
    columns = {key.removeprefix("attributes."): value for key, value in span.items() if key.startswith("attributes.")}
    attributes = flat({"openinference.span.kind": span.get("span_kind")} | (span.get("attributes") or columns))
    message = status.get("description") or status.get("status_message") or ""
    return Span(
        _id(context.get("trace_id")),
        _id(context["span_id"]),
        _seconds(span["start_time"]),
        _seconds(span.get("end_time")),
        attributes,
        [Event(str(each.get("name")), each.get("attributes") or {}) for each in span.get("events") or ()],
        str(span.get("name")),
        _id(span.get("parent_id")),
        str(message) if status.get("status_code") in _ERROR else None,
    )


def _context(span: dict[str, Any]) -> dict[str, Any]:
    if "context.span_id" in span:
        return {"span_id": span["context.span_id"], "trace_id": span.get("context.trace_id")}
    return context if type(context := span.get("context")) is dict else {}


def _jaeger_span(span: dict[str, Any]) -> Span:
    tags = {tag["key"]: tag.get("value") for tag in span.get("tags") or ()}
    logs = [{field["key"]: field.get("value") for field in log.get("fields") or ()} for log in span.get("logs") or ()]
    parents = [each.get("spanID") for each in span.get("references") or () if each.get("refType") == "CHILD_OF"]
    has_failed = tags.get("otel.status_code") in _ERROR or tags.get("error") in (True, "true")
    start = _number(span.get("startTime")) / 1e6
    return Span(
        _id(span.get("traceID")),
        _id(span["spanID"]),
        start,
        start + _number(span.get("duration")) / 1e6,
        flat(tags),
        [Event(str(fields.get("event")), fields) for fields in logs],
        str(span["operationName"]),
        _id(parents[0] if parents else None),
        str(tags.get("otel.status_description") or "") if has_failed else None,
    )


def flat(nested: dict[str, Any], prefix: str = "") -> Attributes:
    """Phoenix nests what the conventions flatten."""
    attributes = {}
    for key, value in nested.items():
        if type(value) is str or (type(value) in (dict, list) and str(key).rpartition(".")[2] in _PAYLOADS):
            attributes[f"{prefix}{key}"] = value
        elif type(value) is dict:
            attributes |= flat(value, f"{prefix}{key}.")
        elif type(value) is list and any(type(item) is dict for item in value):
            attributes |= flat({str(index): item for index, item in enumerate(value)}, f"{prefix}{key}.")
        elif value is not None:  # a data frame makes floats of integers
            attributes[f"{prefix}{key}"] = int(value) if type(value) is float and value.is_integer() else value
    return attributes


def _otlp_pairs(pairs: Any) -> dict[str, Any]:
    return {pair["key"]: _otlp_value(pair.get("value")) for pair in pairs or ()}


def _otlp_value(typed: Any) -> Any:
    for kind, value in typed.items() if typed else ():
        if value is None:
            continue
        if kind.startswith("array"):
            return [_otlp_value(item) for item in value.get("values") or ()]
        if kind.startswith("kvlist"):
            return _otlp_pairs(value.get("values"))
        return int(value) if kind.startswith("int") else value
    return None


def _camel(key: str) -> str:
    first, *others = key.split("_")
    return first + "".join(map(str.title, others))


def _id(value: object) -> str:
    return str(value or "").removeprefix("0x").lower()


def _number(value: Any) -> float:
    with suppress(ValueError, TypeError, OverflowError):
        return number if math.isfinite(number := float(value)) else 0
    return 0


def _seconds(time: Any) -> float:
    """From nanoseconds, a date, or the milliseconds that pandas writes."""
    if number := _number(time):
        return number / (1e3 if 1e12 < number < 1e14 else 1e9)
    with suppress(ValueError, TypeError, OverflowError):
        date = datetime.fromisoformat(time)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return 0
