from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.audit.ledger import Episode
from toolint.audit.quoting import quoted
from toolint.model import Problem, Severity
from toolint.rule import audit_rule
from toolint_rules.audit._failures import LEAST_CALLS, failed_of_run, is_broken


@audit_rule("broken-tool", Severity.ERROR)
def broken_tool(facts: AuditFacts) -> Iterator[Problem]:
    r"""A tool nearly always fails.

    ## Why it matters

    A model works around a dead tool without complaint, so the run only looks slow or stupid.

    It takes 5 calls, of which 85% failed. Calls that the model got wrong, or that the user turned down, don't count.
    It is a warning while the evidence is fewer than 10 calls of one session, when the usual failure is a program's
    own exit status, or when it is in words that a working tool may also give, such as `timed out`.

    ## Bad

    ```json run.jsonl
    {"type": "function_call", "call_id": "1", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "Error: no browser"}
    {"type": "function_call", "call_id": "2", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "2", "output": "Error: no browser"}
    {"type": "function_call", "call_id": "3", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "3", "output": "Error: no browser"}
    {"type": "function_call", "call_id": "4", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "4", "output": "Error: no browser"}
    {"type": "function_call", "call_id": "5", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "5", "output": "Error: no browser"}
    ```

    ## Good

    ```json run.jsonl
    {"type": "function_call", "call_id": "1", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "{\"error\": null}"}
    {"type": "function_call", "call_id": "2", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "2", "output": "{\"error\": null}"}
    {"type": "function_call", "call_id": "3", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "3", "output": "{\"error\": null}"}
    {"type": "function_call", "call_id": "4", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "4", "output": "{\"error\": null}"}
    {"type": "function_call", "call_id": "5", "name": "click", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "5", "output": "{\"error\": null}"}
    ```
    """
    for tool in facts.ledger.tools.values():
        if is_broken(tool):
            failed, calls = failed_of_run(tool)
            error = tool.commonest_errors[0]
            may_work = error.failure.is_exit or error.failure.is_doubtful
            is_sure = (calls >= 2 * LEAST_CALLS or tool.failed_in > 1) and not may_work
            yield facts.problem(
                Episode("", tool.name, error.at, blame="environment"),
                f"`{tool.name}` failed {failed:,} of {calls:,} calls."
                f" The commonest error ({error.count:,}): {quoted(error.failure.passage)}",
                "Mend the tool or what it needs, or stop offering it.",
                None if is_sure else Severity.WARNING,
            )
