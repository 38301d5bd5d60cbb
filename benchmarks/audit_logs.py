"""Writes seeded logs of any size, in each form that `toolint audit` reads."""

from __future__ import annotations

import json
import random
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

CALLS_PER_SESSION = 50
CALLS_PER_EXCHANGE = 5  # a session of pairs repeats its history in each request, so it is kept short
AT_ONCE = 8  # sessions whose messages are interleaved
FAILING = 0.23
BROKEN_TOOL = "browser_click"
TOOLS = ["terminal", "read_file", "write_file", "web_search", "patch", "memory", "list_files", "get_order"]
WORDS = [
    "harbour",
    "tide",
    "ledger",
    "invoice",
    "berth",
    "cargo",
    "manifest",
    "pilot",
    "anchor",
    "quay",
    "crane",
    "customs",
]
ERRORS = ["File not found: {}", "Request timed out after 30s: {}", "Permission denied: {}", "HTTP 503 from {}"]

Message = dict[str, Any]


class Call(NamedTuple):
    id: str
    name: str
    arguments: dict[str, Any]
    result: str


def sessions(calls: int, size: int, words: int = 6) -> Iterator[tuple[str, list[Call]]]:
    """Short results leave decoding little to do, and no two are alike, which leaves a cache nothing."""
    chance = random.Random(0)
    for number in range(calls // size):
        yield f"session-{number}", [_call(chance, words) for _ in range(size)]


def _call(chance: random.Random, words: int) -> Call:
    name = BROKEN_TOOL if chance.random() < 0.02 else chance.choice(TOOLS)
    subject = f"{chance.choice(WORDS)}/{chance.choice(WORDS)}-{chance.randrange(10**6)}.md"
    fails = name == BROKEN_TOOL or chance.random() < FAILING - 0.02
    text = " ".join(chance.choices(WORDS, k=words))
    if name == "terminal":
        result = json.dumps({"output": text, "exit_code": int(fails), "error": None})
    elif name == "get_order":
        result = "Error: " + chance.choice(ERRORS).format(subject) if fails else text
    elif fails:
        result = json.dumps({"success": False, "error": chance.choice(ERRORS).format(subject)})
    else:
        result = json.dumps({"success": True, "content": text, "error": None})
    return Call(f"call_{chance.getrandbits(96):024x}", name, {"path": subject, "limit": 20}, result)


def _framed(name: str, calls: list[Call], turn: Callable[[Call], list[Message]]) -> list[Message]:
    closing_words = f"I looked through the records with `{calls[0].name}`. The ledger for {name} is up to date."
    middle = [message for call in calls for message in turn(call)]
    return [{"role": "user", "content": f"Update {name}."}, *middle, {"role": "assistant", "content": closing_words}]


def _chat(call: Call) -> list[Message]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    return [
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": call.id, "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": call.id, "content": call.result},
    ]


def _responses(call: Call) -> list[Message]:
    return [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": json.dumps(call.arguments)},
        {"type": "function_call_output", "call_id": call.id, "output": call.result},
    ]


def _anthropic(call: Call) -> list[Message]:
    return [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call.id, "content": call.result}]},
    ]


def _interleaved(calls: int, turn: Callable[[Call], list[Message]]) -> Iterator[Message]:
    pending = sessions(calls, CALLS_PER_SESSION)
    while group := list(islice(pending, AT_ONCE)):
        threads = [[{"session_id": name, **each} for each in _framed(name, made, turn)] for name, made in group]
        yield from (message for row in zip_longest(*threads) for message in row if message)


def _transcripts(calls: int, words: int) -> Iterator[Message]:
    for name, made in sessions(calls, CALLS_PER_SESSION, words):
        yield {"id": name, "messages": _framed(name, made, _chat)}


def run_of(calls: int) -> list[Message]:
    """One session, with results of about 1 kB."""
    name, made = next(sessions(calls, calls, words=160))
    return _framed(name, made, _chat)


def _pairs(calls: int) -> Iterator[Message]:
    schema = {"type": "object", "properties": {"path": {"type": "string"}}}
    tools = [{"type": "function", "function": {"name": name, "parameters": schema}} for name in (*TOOLS, BROKEN_TOOL)]
    for name, made in sessions(calls, CALLS_PER_EXCHANGE):
        messages = [{"role": "system", "content": "You keep a harbour's records."}, *_framed(name, made, _chat)]
        for end in range(2, len(messages), 2):
            request = {"model": "gpt-4.1", "messages": messages[:end], "tools": tools}
            choice = {"message": messages[end], "finish_reason": "tool_calls" if end < len(messages) - 1 else "stop"}
            usage = {"prompt_tokens": 200 + 40 * end, "completion_tokens": 30}
            yield {"request": request, "response": {"choices": [choice], "usage": usage}}


def _lines(path: Path, records: Iterator[Message]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def _database(path: Path, calls: int) -> None:
    rows = (
        (each["session_id"], each["role"], each["content"], each.get("tool_call_id"), made and json.dumps(made))
        for each in _interleaved(calls, _chat)
        for made in [each.get("tool_calls")]
    )
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE messages(session_id, role, content, tool_call_id, tool_calls)")
        connection.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?)", rows)


FORMS: dict[str, Callable[[Path, int], None]] = {
    "chat": lambda path, calls: _lines(path, _interleaved(calls, _chat)),
    "responses": lambda path, calls: _lines(path, _interleaved(calls, _responses)),
    "anthropic": lambda path, calls: _lines(path, _interleaved(calls, _anthropic)),
    "transcripts": lambda path, calls: _lines(path, _transcripts(calls, words=6)),
    "long-results": lambda path, calls: _lines(path, _transcripts(calls, words=150)),
    "pairs": lambda path, calls: _lines(path, _pairs(calls)),
    "sqlite": _database,
}
