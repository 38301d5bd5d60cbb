from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.audit.quoting import quoted
from toolint.model import Problem, Severity
from toolint.rule import audit_rule
from toolint_rules.audit._failures import is_broken


@audit_rule("failure-burst", Severity.WARNING)
def failure_burst(facts: AuditFacts) -> Iterator[Problem]:
    """One tool fails again and again in one session.

    ## Why it matters

    An average over many sessions hides the one in which a service was down, and the model improvised around it.

    It takes 5 failures over 3 turns with no success of that tool between, or 10 that are at least half of its calls.
    A program that exits with an error between edits, as tests do, does not count. Of a tool that is broken everywhere,
    only the worst session is told.

    ## Bad

    ```json run.jsonl
    {"type": "function_call", "call_id": "1", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "Error: timed out"}
    {"type": "function_call", "call_id": "2", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "2", "output": "Error: timed out"}
    {"type": "function_call", "call_id": "3", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "3", "output": "Error: timed out"}
    {"type": "function_call", "call_id": "4", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "4", "output": "Error: timed out"}
    {"type": "function_call", "call_id": "5", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "5", "output": "Error: timed out"}
    ```

    ## Good

    ```json run.jsonl
    {"type": "function_call", "call_id": "1", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "Error: timed out"}
    {"type": "function_call", "call_id": "2", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "2", "output": "Error: timed out"}
    {"type": "function_call", "call_id": "3", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "3", "output": "clicked"}
    {"type": "function_call", "call_id": "4", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "4", "output": "Error: timed out"}
    {"type": "function_call", "call_id": "5", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "5", "output": "Error: timed out"}
    ```
    """
    told = set()
    for burst in sorted(facts.ledger.bursts, key=lambda each: -each.count):
        if burst.tool in told and is_broken(facts.ledger.tools[burst.tool or ""]):
            continue
        told.add(burst.tool)
        in_a_row = f", {burst.in_a_row:,} in a row" if 0 < burst.in_a_row < burst.calls else ""
        yield facts.problem(
            burst,
            f"`{burst.tool}` failed {burst.count:,} of {burst.calls:,} calls in one session{in_a_row}:"
            f" {quoted(burst.passage)}",
            "Most of these calls had bad arguments. Have the error and the description say what the tool takes."
            if 2 * burst.bad_calls > burst.count
            else "Look at the tool and what it needs. After a few failures, have the harness stop or withdraw it.",
        )
