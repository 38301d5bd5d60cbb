from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.model import Problem, Severity
from toolint.rule import audit_rule
from toolint_rules._wording import listed

_NAMED = 4


@audit_rule("repeated-batch", Severity.WARNING)
def repeated_batch(facts: AuditFacts) -> Iterator[Problem]:
    """The model made the same calls again, and got the same results.

    ## Why it matters

    Each round costs a request and teaches the model nothing. Often the result never reached it, or did not say that
    the work was done.

    It takes three rounds in a row, or two of a batch of several calls that all worked. Two batches that take turns
    count too. Polling is fine: a result that changes or says "pending", or a tool that waits, scrolls or reports a
    status, unless its result says that the wait is over.

    ## Bad

    ```json run.jsonl
    {"type": "function_call", "call_id": "1", "name": "get_export", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "no rows"}
    {"type": "function_call", "call_id": "2", "name": "get_export", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "2", "output": "no rows"}
    {"type": "function_call", "call_id": "3", "name": "get_export", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "3", "output": "no rows"}
    ```

    ## Good

    ```json run.jsonl
    {"type": "function_call", "call_id": "1", "name": "get_export", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "pending"}
    {"type": "function_call", "call_id": "2", "name": "get_export", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "2", "output": "pending"}
    {"type": "function_call", "call_id": "3", "name": "get_export", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "3", "output": "pending"}
    ```
    """
    for repeat in facts.ledger.repeats:
        names = listed(repeat.tools, _NAMED)
        yield facts.problem(
            repeat,
            f"The same calls to {names} were made {repeat.rounds:,} times in a row, with the same results.",
            "Check that the result reaches the model and says what to do next, and have the harness stop a repeat.",
        )
