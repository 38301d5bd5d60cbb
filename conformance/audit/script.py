"""The role and the conversations that every framework plays. It runs under the framework's Python."""

import json

MODEL = "gpt-4o"
CLAUDE = "claude-sonnet-4-6"
INSTRUCTIONS = "You run the harbour office."
CLOSING = "That is all for today."

# Call id: tool name and arguments. An id begins with the outcome that an audit should give its call.
CALLS = {
    "ok_1": ("tide_height", '{"port": "Hull", "day": 3}'),
    "failed_1": ("dredge", '{"berth": 7}'),
    "invalid_1": ("tide_height", '{"port": "Hull"}'),
    "invalid_2": ("tide_height", '{"port": "Hull", "day": "soon"}'),
    "malformed_1": ("tide_height", '{"port": "Hull", "day": '),
    "unknown_1": ("tide_table", '{"port": "Hull"}'),
}


def tide_height(port: str, day: int) -> str:
    """Give the height of high water at a port on a day of the month."""
    return json.dumps({"port": port, "day": day, "metres": 6.4, "error": None})


def dredge(berth: int) -> str:
    """Dredge a berth."""
    raise RuntimeError("the dredger is offline")


def play(converse, *, skip=(), id_prefix=""):
    """Each call has a conversation of its own, so a framework that aborts on one still yields the others."""
    for call_id in CALLS:
        if call_id not in skip:
            try:
                converse(f"Do job {id_prefix}{call_id}.")
            except Exception as error:
                print(f"  {call_id}: the run ended with {error!r}"[:200])
