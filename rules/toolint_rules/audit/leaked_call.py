from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts, quoted
from toolint.model import Problem, Severity
from toolint.rule import audit_rule


@audit_rule("leaked-call", Severity.ERROR)
def leaked_call(facts: AuditFacts) -> Iterator[Problem]:
    r"""A tool call came back as plain text, and the run ended as though it were done.

    ## Why it matters

    The model asked for a tool, but the server or the harness did not parse the request, and took it for the answer.
    Nothing ran and nothing failed, so no other log shows it.

    It is a warning when the user spoke again and the call was still not made. A call that is shown as an example does
    not count, nor do the calls of a harness that reads them from the text.

    ## Bad

    ```json run.jsonl
    {"role": "user", "content": "Is it raining in Hull?"}
    {"role": "assistant", "content": "<tool_call>{\"name\": \"forecast\", \"arguments\": {}}</tool_call>"}
    ```

    ## Good

    ```json run.jsonl
    {"role": "user", "content": "Is it raining in Hull?"}
    {"type": "function_call", "call_id": "1", "name": "forecast", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "rain"}
    {"role": "assistant", "content": "Yes, it is."}
    ```
    """
    for leak in facts.ledger.leaks:
        if leak.is_sure or leak.tool in facts.real_tools:
            subject = f"A call to `{leak.tool}`" if leak.tool else "A tool call"
            yield facts.problem(
                leak,
                f"{subject} came back as text ({leak.form}), and the run ended without it: {quoted(leak.text)}",
                "Give the server the tool parser and chat template of this model, or have the harness ask again.",
                None if leak.ended_session else Severity.WARNING,
            )
