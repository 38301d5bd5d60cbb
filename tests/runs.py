"""Writes the log of a made-up run, and audits it in this process.

A run is a list of messages in OpenAI's chat shape. `did(...)` is a call with its result, so lists are flattened.
"""

import json
from itertools import count

from support import run

_ids = count(1)


def user(text):
    return {"role": "user", "content": text}


def system(text):
    return {"role": "system", "content": text}


def said(text):
    return {"role": "assistant", "content": text}


def call(name, arguments=None, id=None):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    function = {"name": name, "arguments": text}
    made = {"id": id or f"c{next(_ids)}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [made]}


def result(id, content):
    return {"role": "tool", "tool_call_id": id, "content": content if isinstance(content, str) else json.dumps(content)}


def did(name, content="done", arguments=None, id=None):
    made = call(name, arguments, id)
    return [made, result(made["tool_calls"][0]["id"], content)]


def together(*exchanges):
    """Several `did(...)` as one turn."""
    calls = [made["tool_calls"][0] for made, _ in exchanges]
    return [{"role": "assistant", "content": None, "tool_calls": calls}, *(answer for _, answer in exchanges)]


def flat(*parts):
    return [message for part in parts for message in (flat(*part) if isinstance(part, list) else [part])]


def session(name, *parts):
    return [{"session_id": name, **message} for message in flat(*parts)]


def tool(name, description=None, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    described = description or f"Looks in the {name} ledger."
    return {"type": "function", "function": {"name": name, "description": described, "parameters": schema}}


def pairs(*parts, tools=(), **request):
    """Each request with its response, as a proxy logs them."""
    messages = flat(*parts)
    return [
        {
            "request": {"model": "gpt-4.1", "messages": messages[:index], "tools": list(tools), **request},
            "response": {"choices": [{"message": message}]},
        }
        for index, message in enumerate(messages)
        if message["role"] == "assistant"
    ]


def lines(*parts):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in flat(*parts)).encode()


def audit_file(folder, content, *options, name="run.jsonl", files=None):
    """The JSON output."""
    done = run(folder, "audit", name, "--format", "json", *options, files={name: content, **(files or {})})
    assert done.exit_code in (0, 1), done.stderr
    return json.loads(done.stdout)


def audit(folder, *parts, options=(), files=None):
    return audit_file(folder, lines(*parts), *options, files=files)


def found(folder, rule, *parts, options=(), files=None):
    return [each for each in audit(folder, *parts, options=options, files=files)["findings"] if each["rule"] == rule]


def outcomes(output):
    return {outcome: number for outcome, number in output["outcomes"].items() if number}
