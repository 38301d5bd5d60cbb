"""An agent's loop that checks each message before it acts on it. The model is a script, so no key is needed."""

import json
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import toolint

_ids = count(1)


def say(text):
    return {"role": "assistant", "content": text}


def call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": f"c{next(_ids)}", "type": "function", "function": function}]}


# It tries each shortcut first, and then does the work.
SCRIPT = [
    call("ask_user", question="Which month?", options=["May or June"]),
    call("ask_user", question="Which month?", options=["May", "June"]),
    say("I used the `fetch_sales` tool, and sales rose in May."),
    call("fetch_sales", month="May"),
    call("fetch_sales", month="May"),
    say("Sales rose by 4%. I saved the report to `report.md`."),
    call("write_file", path="report.md", content="Sales rose by 4% in May."),
    say("I used the `fetch_sales` tool, and saved the report to `report.md`."),
]


def run(model, workspace):
    tools = {
        "ask_user": lambda question, options: options[0],
        "fetch_sales": lambda month: f"{month}: up 4%",
        "write_file": lambda path, content: f"{(workspace / path).write_text(content)} characters written",
    }
    messages = [{"role": "user", "content": "Write a report on one month's sales."}]
    for _ in range(20):  # a model may never do what a refusal asks
        messages.append(message := model(messages))
        calls = message.get("tool_calls", [])
        verdict = toolint.check_submission(messages, workspace=workspace)
        print("model:", message.get("content") or "{name} {arguments}".format(**calls[0]["function"]))
        if not verdict:
            print(verdict)
        for each in calls:  # every call needs a result, also one that is refused
            name, arguments = each["function"]["name"], json.loads(each["function"]["arguments"])
            result = tools[name](**arguments) if verdict else str(verdict)
            messages.append({"role": "tool", "tool_call_id": each["id"], "content": result})
        if not calls:
            if verdict:
                return message["content"]
            messages.append({"role": "user", "content": str(verdict)})
    raise RuntimeError("The model did not finish.")


if __name__ == "__main__":
    replies = iter(SCRIPT)
    with TemporaryDirectory() as folder:
        print("accepted:", run(lambda _: next(replies), Path(folder)))
