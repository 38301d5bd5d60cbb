from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from toolint.audit.facts import AuditFacts
from toolint.audit.quoting import quoted
from toolint.model import Problem, Severity
from toolint.rule import audit_rule


@audit_rule("unbacked-claim", Severity.ERROR)
def unbacked_claim(facts: AuditFacts) -> Iterator[Problem]:
    """A closing message says that it used a tool which its session never called.

    ## Why it matters

    The user believes that the work was done, or that the answer was looked up.

    The message must name the tool. It is a warning when nothing else shows that such a tool exists. A session that
    shows no call and no tool at all may have a log that leaves them out, so there the message must call it a tool, and
    that is a warning too. A session that delegates or runs code, or whose early turns are missing, is not judged.

    ## Bad

    ```json run.jsonl
    {"role": "user", "content": "Tell Ada."}
    {"role": "assistant", "content": "I used the `send_mail` tool to tell Ada."}
    ```

    ## Good

    ```json run.jsonl
    {"role": "user", "content": "Tell Ada."}
    {"type": "function_call", "call_id": "1", "name": "send_mail", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "sent"}
    {"role": "assistant", "content": "I used the `send_mail` tool to tell Ada."}
    ```
    """
    for claim in facts.ledger.claims:
        is_real = claim.tool in facts.real_tools
        if claim.is_named_as_tool or (is_real and claim.shows_calls):
            yield facts.problem(
                replace(claim, blame="model" if claim.shows_calls else None),
                f"The closing message says that `{claim.tool}` was used, but the session never called it:"
                f" {quoted(claim.passage)}",
                "Check that the session was offered the tool, and that its calls were parsed.",
                None if is_real and claim.shows_calls else Severity.WARNING,
            )
