"""Prints a made-up log of 2,327 calls in 40 sessions, as JSON Lines. It is the same every time."""

import json
import random
import sys

SESSIONS = 40
BURST_SESSION, BURST = 17, 15


def shell(output, status=0):
    return {"output": output, "exit_code": status, "error": None}


# How often each thing happened: the tool, its arguments and its result. `{}` becomes a number.
HAPPENINGS = [
    (816, "terminal", {"command": "ls reports/{}"}, shell("summary.md")),
    (60, "terminal", {"command": "grep -c error app-{}.log"}, shell("error: 0")),
    (640, "read_file", {"path": "notes/{}.md"}, {"content": "Sales rose.", "error": None}),
    (258, "web_search", {"query": "port fees {}"}, {"success": True, "results": ["Fees by port"], "error": None}),
    (4, "browser_click", {"ref": "e{}"}, {"success": True, "error": None}),
    # A poor choice of tool, but a valid call that worked.
    (12, "terminal", {"command": "cat notes/{}.md"}, shell("Sales rose.")),
    (1, "read_file", {"file": "notes/{}.md"}, {"error": "Missing required argument 'path'"}),
    (340, "browser_click", {"ref": "e{}"}, {"success": False, "error": "Chrome exited early: no usable sandbox"}),
    (110, "terminal", {"command": "pandoc notes/{}.md"}, shell("bash: pandoc: command not found", 127)),
    (71, "read_file", {"path": "drafts/{}.md"}, {"content": "", "error": "Permission denied"}),
]
RATE_LIMITED = ("web_search", {"query": "tide table {}"}, {"success": False, "error": "HTTP 429: quota exhausted"})


def sessions():
    calls = [happening for count, *happening in HAPPENINGS for _ in range(count)]
    random.Random(1).shuffle(calls)
    dealt = [calls[start::SESSIONS] for start in range(SESSIONS)]
    # The search stops answering, and the model improvises between its tries.
    afflicted = dealt[BURST_SESSION - 1]
    others = [call for call in afflicted if call[0] != "web_search"]
    searches = [call for call in afflicted if call[0] == "web_search"]
    tries = [call for other in others[:BURST] for call in (RATE_LIMITED, other)]
    dealt[BURST_SESSION - 1] = searches + tries + others[BURST:]
    return dealt


def messages(calls):
    yield {"role": "user", "content": "Bring the weekly report up to date."}
    for number, (tool, arguments, result) in enumerate(calls, 1):
        function = {"name": tool, "arguments": json.dumps(arguments).replace("{}", str(number))}
        yield {"role": "assistant", "tool_calls": [{"id": f"c{number}", "type": "function", "function": function}]}
        yield {"role": "tool", "tool_call_id": f"c{number}", "content": json.dumps(result)}
    yield {"role": "assistant", "content": "The report is up to date, as far as I could check it."}


if __name__ == "__main__":
    for number, calls in enumerate(sessions(), 1):
        sys.stdout.writelines(json.dumps({"session_id": f"s{number:02}", **each}) + "\n" for each in messages(calls))
