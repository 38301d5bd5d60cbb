from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.model import Note, Problem, Severity
from toolint.rule import role_rule


@role_rule("unbounded-loop", Severity.WARNING, opt_in=True)
def unbounded_loop(facts: RoleFacts) -> Iterator[Problem]:
    """A hand-written tool loop has no step limit, so only the model can end it.

    ## Why it matters

    A model that gets a result it can't use often makes the same call again. Each round sends a longer conversation,
    until the context or the money runs out.

    It does not fire for a `for` loop, a loop that tests a counter, a deadline or a budget, a retry loop, or one that
    waits for a person or a queue. Your own helpers are followed a few calls deep, and one that can't be followed is
    taken for a limit.

    ## Bad

    ```python
    from openai import OpenAI

    client = OpenAI()
    tools = [{"type": "function", "function": {"name": "roll_die", "description": "Roll one six-sided die."}}]
    messages = [{"role": "user", "content": "Roll until you get a six."}]
    while True:
        reply = client.chat.completions.create(model="gpt-4.1", messages=messages, tools=tools).choices[0].message
        if not reply.tool_calls:
            break
        messages.append(reply)
        for call in reply.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": "4"})
    ```

    ## Good

    ```python
    from openai import OpenAI

    client = OpenAI()
    tools = [{"type": "function", "function": {"name": "roll_die", "description": "Roll one six-sided die."}}]
    messages = [{"role": "user", "content": "Roll until you get a six."}]
    for _ in range(20):
        reply = client.chat.completions.create(model="gpt-4.1", messages=messages, tools=tools).choices[0].message
        if not reply.tool_calls:
            break
        messages.append(reply)
        for call in reply.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": "4"})
    else:
        raise RuntimeError("No answer after 20 steps.")
    ```
    """
    role = facts.role
    if role.unbounded_loop and (role.offers or not role.is_complete):
        yield Problem(
            "This loop goes round for as long as the model calls tools, and nothing limits its steps.",
            role.unbounded_loop,
            "Count the rounds, as in `for _ in range(20):`, and raise or give a last answer when they run out.",
            related=(Note(role.span, "the model is called here"),),
        )
