from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.audit.quoting import quoted
from toolint.model import Problem, Severity
from toolint.rule import audit_rule
from toolint.wording import listed


@audit_rule("skipped-step", Severity.WARNING)
def skipped_step(facts: AuditFacts) -> Iterator[Problem]:
    r"""A description says that one tool comes after another, and a session called it without that one.

    ## Why it matters

    Nothing enforces such a sentence, so the model acts on an id that it guessed, or on a state that it never checked.

    The descriptions come from the logged requests, or else from `--project`. A sentence with an "if", a "may" or the
    like demands nothing. A session that delegates, or whose early turns are missing, is not judged.

    ## Bad

    ```json run.jsonl
    {"tools": [{"name": "check_stock"}, {"name": "order", "description": "Call `check_stock` first."}]}
    {"type": "function_call", "call_id": "1", "name": "order", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "ordered"}
    ```

    ## Good

    ```json run.jsonl
    {"tools": [{"name": "check_stock"}, {"name": "order", "description": "Call `check_stock` first."}]}
    {"type": "function_call", "call_id": "1", "name": "check_stock", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "3 left"}
    {"type": "function_call", "call_id": "2", "name": "order", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "2", "output": "ordered"}
    ```
    """
    for skip in facts.ledger.skips:
        whose = "Its description" if skip.described == skip.tool else f"The description of `{skip.described}`"
        yield facts.problem(
            skip,
            f"`{skip.tool}` was called without {'one of ' * (len(skip.earlier) > 1)}{listed(skip.earlier)} before it."
            f" {whose} says: {quoted(skip.passage)}",
            "Have the tool refuse until that step is made, or drop the sentence if the step is not needed.",
        )
