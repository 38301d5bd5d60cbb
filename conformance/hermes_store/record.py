"""Writes a small log through Hermes's own `SessionDB`. It runs no agent and no tool.

python conformance/hermes_store/record.py NEW.db --sql tests/audit/recorded/hermes.sql
python conformance/hermes_store/record.py ANY.db --append 10

Each real call has its own id, which begins with its outcome; an id seen again is a copy that Hermes made.
Results open with the wording of the version in requirements.txt.
"""

import argparse
import json
import os
import sqlite3
import tempfile
import time
import uuid
from collections import Counter
from contextlib import closing
from pathlib import Path

OFFERED = "clarify, patch, process, read_file, terminal, tool_call, tool_describe, tool_search, write_file"
SUMMARY = "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted into the summary below.\nRan seq."
BAD_JSON = "[hermes-agent: tool call arguments were corrupted]\nError: Invalid JSON arguments."
LOOP_WARNING = "\n\n[Tool loop warning: repeated_exact_failure_warning; count=2]"
FILE = {"content": "", "total_lines": 0, "file_size": 0, "truncated": False, "is_binary": False, "is_image": False}


def as_text(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Recorder:
    def __init__(self, store):
        self.store, self.counts, self.session = store, Counter(), None

    def start(self, session, request=None, **columns):
        self.session = self.store.create_session(session, "cli", model="mock", system_prompt="Be brief.", **columns)
        if request:
            self.say("user", request)

    def say(self, role, content, **columns):
        return self.store.append_message(self.session, role, content, **columns)

    def finish(self, text):
        self.say("assistant", text, finish_reason="stop")
        self.store.end_session(self.session, "cli_close")

    def call(self, outcome, name, arguments, result, dispatched=True):
        from agent.tool_dispatch_helpers import make_tool_result_message

        self.counts[outcome] += 1
        key = f"{outcome}_{self.counts[outcome]}"
        function = {"name": name, "arguments": as_text(arguments)}
        call = {"id": key, "call_id": key, "type": "function", "function": function}
        self.say("assistant", "", tool_calls=[call], finish_reason="tool_calls")
        if not dispatched:
            self.say("tool", result, tool_call_id=key)
            return
        ran = arguments["name"] if name == "tool_call" and outcome != "unknown" else name
        self.say(
            "tool", make_tool_result_message(ran, as_text(result), key)["content"], tool_call_id=key, tool_name=ran
        )

    def shell(self, outcome, command, output="", code=0, suffix="", **more):
        result = {"output": output, "exit_code": code, "error": None, **more}
        self.call(outcome, "terminal", {"command": command}, as_text(result) + suffix)

    def unknown(self, name, arguments):
        self.call("unknown", name, arguments, f"Tool '{name}' does not exist. Available tools: {OFFERED}", False)

    def count_up(self, *ends):
        for end in ends:
            self.shell("ok", f"seq {end}", "\n".join(map(str, range(1, end + 1))))

    def compacted(self):
        """The request, a summary and the last two calls, the older one's result cut to a line."""
        from agent.context_compressor import _summarize_tool_result

        first, *_, call, result, last_call, last_result = self.store.get_messages_as_conversation(self.session)
        stub = _summarize_tool_result("terminal", call["tool_calls"][0]["function"]["arguments"], result["content"])
        return [first, {"role": "user", "content": SUMMARY}, call, result | {"content": stub}, last_call, last_result]


def plain(log):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    log.start("plain", [{"type": "text", "text": "请根据这张图写一份报告。"}, picture])
    log.shell("ok", "echo hi", "hi")
    log.shell("ok", "cat build.log", "Error: disk full\n1 failed")
    log.shell("ok", "grep absent build.log", code=1, exit_code_meaning="No matches found (not an error)")
    log.shell("failed", "false", code=1)
    log.shell("failed", "curl -s localhost:8000", code=7, exit_code_meaning="Failed to connect to host")
    written = {"bytes_written": 9, "dirs_created": True, "files_modified": ["/project/报告.md"]}
    log.call("ok", "write_file", {"path": "报告.md", "content": "# 报告\n"}, written)
    log.call(
        "ok", "read_file", {"path": "报告.md"}, FILE | {"content": "1|# 报告\n2|", "total_lines": 1, "file_size": 9}
    )
    log.call("failed", "read_file", {"path": "missing.md"}, FILE | {"error": "File not found: missing.md"})
    no_match = {"success": False, "error": "Could not find a match for old_string in the file"}
    log.call("failed", "patch", {"path": "报告.md", "old_string": "a", "new_string": "b"}, no_match)
    waited = {"status": "timeout", "command": "make", "output": "", "timeout_note": "Waited 5s, process still running"}
    for _ in range(4):
        log.call("ok", "process", {"action": "wait", "session_id": "proc_1", "timeout": 5}, waited)
    log.finish([{"type": "text", "text": "报告已写入 报告.md。"}])


def mistakes(log):
    log.start("mistakes", "Send Ada the report.")
    log.unknown("send_fax", {"to": "Ada"})
    no_command = "Invalid command: expected string, got NoneType"
    log.call("invalid", "terminal", {}, {"output": "", "exit_code": -1, "error": no_command, "status": "error"})
    no_path = "write_file: missing required field 'path'. Re-emit the tool call with both 'path' and 'content' set."
    log.call("invalid", "write_file", {"content": "x"}, {"error": no_path})
    log.call("malformed", "terminal", {}, BAD_JSON, dispatched=False)
    no_object = "Tool arguments must be a valid JSON object; tool was not executed."
    log.call("malformed", "terminal", ["ls"], {"error": "Invalid tool arguments", "message": no_object})
    for suffix in ("", LOOP_WARNING):
        log.shell("failed", "mail ada", "bash: line 3: mail: command not found", 127, suffix)
    answer = {"question": "Go on?", "choices_offered": ["Yes"], "user_response": "Yes"}
    log.call("ok", "clarify", {"question": "Go on?", "choices": ["Yes"]}, answer)
    log.finish('{"name": "terminal", "arguments": {"command": "ls"}}')


def bridge(log):
    find = "mcp__crm__find_customer"
    log.start("bridge", "Look up Ada, and the weather where she lives.")
    log.unknown(find, {"name": "Ada"})
    match = {"name": find, "source": "mcp", "source_name": "mcp-crm", "description": "Find a customer by name."}
    log.call(
        "ok", "tool_search", {"query": "customer"}, {"query": "customer", "total_available": 2, "matches": [match]}
    )
    log.call(
        "ok", "tool_call", {"name": find, "arguments": {"name": "Ada"}}, {"result": "Ada, London, no errors on file"}
    )
    raised = {"error": "[TOOL_ERROR] Tool execution failed: ConnectionError: CRM is down"}
    log.call("failed", "tool_call", {"name": "mcp__crm__list_invoices", "arguments": {}}, raised)
    refusal = (
        "'get_weather' is not a deferrable tool. If it appears in the model-facing tools list already, "
        "call it directly instead of via tool_call."
    )
    log.call("unknown", "tool_call", {"name": "get_weather", "arguments": {}}, {"error": refusal})
    log.call("ok", "tool_search", {"query": "weather"}, {"query": "weather", "total_available": 2, "matches": []})
    log.finish("I have no tool for the weather.")


def rewritten(log):
    log.start("compacted", "Count.")
    for ends in ((70, 71, 72), (73,)):
        log.count_up(*ends)
        log.store.archive_and_compact("compacted", log.compacted())
    log.count_up(2)
    log.finish("Counted.")

    log.start("parent", "Count again.")
    log.count_up(74, 75, 76)
    kept = log.compacted()
    log.store.end_session("parent", "compression")
    log.start("child", parent_session_id="parent")
    log.store.replace_messages("child", kept)
    log.count_up(3)
    log.finish("Counted.")

    log.start("rewound", "Count to four.")
    log.count_up(4)
    log.say("assistant", "Counted.", finish_reason="stop")
    taken_back = log.say("user", "Now build.")
    log.shell("failed", "make", "make: *** No targets specified and no makefile found.  Stop.", 2)
    log.store.rewind_to_message("rewound", taken_back)
    log.say("user", "Count to five instead.")
    log.count_up(5)
    log.finish("Counted to five.")

    log.start("branch", parent_session_id="rewound", model_config={"_branched_from": "rewound"})
    for row in log.store.get_messages("rewound"):
        log.say(row["role"], row["content"], **{key: row[key] for key in ("tool_calls", "tool_call_id", "tool_name")})
    log.say("user", "And to six.")
    log.count_up(6)
    log.finish("Counted to six.")


def keep_appending(log, seconds):
    log.start(f"live-{uuid.uuid4().hex[:8]}", "Keep going.")
    print(log.session, flush=True)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        log.shell("ok", f"echo {log.counts['ok']}", str(log.counts["ok"]))
        time.sleep(0.005)
    log.finish("Done.")


def literal(value):
    """Hermes marks list content with a NUL, at which SQLite's own dump would cut the text."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "' || char(0) || '") + "'"
    return "NULL" if value is None else repr(value)


def dump(path):
    yield "-- Written by conformance/hermes_store/record.py with hermes-agent 0.19.0 (Nous Research, MIT)."
    with closing(sqlite3.connect(path)) as database:
        for table in ("sessions", "messages"):
            columns = database.execute(f"PRAGMA table_info({table})").fetchall()
            declared = ", ".join(f"{name} {kind}{' PRIMARY KEY' * key}" for _, name, kind, _, _, key in columns)
            yield f"CREATE TABLE {table} ({declared});"
            for row in database.execute(f"SELECT * FROM {table} ORDER BY rowid"):
                yield f"INSERT INTO {table} VALUES ({', '.join(map(literal, row))});"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database", type=Path)
    parser.add_argument("--sql", type=Path, help="also write the two tables as SQL")
    parser.add_argument("--append", type=float, metavar="SECONDS", help="keep adding good calls to one new session")
    options = parser.parse_args()
    if options.append is None and options.database.exists():
        parser.error(f"{options.database} exists; name a new file")
    with tempfile.TemporaryDirectory() as home:
        os.environ["HERMES_HOME"] = home  # Hermes reads this on import
        from hermes_state import SessionDB

        with closing(SessionDB(options.database)) as store:
            log = Recorder(store)
            if options.append is None:
                for write in (plain, mistakes, bridge, rewritten):
                    write(log)
            else:
                keep_appending(log, options.append)
    if options.sql:
        options.sql.write_text("\n".join(dump(options.database)) + "\n", encoding="utf-8")
    print(dict(log.counts))


if __name__ == "__main__":
    main()
