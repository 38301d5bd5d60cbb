from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.audit.quoting import quoted
from toolint.model import Problem, Severity
from toolint.rule import audit_rule

_KINDS = {
    "too long": ("for its length", "Shorten long results and old turns before sending, or serve a larger context."),
    "no tools": ("since its model takes no tools", "Use a model that takes tools, or describe them in the prompt."),
    "no parser": ("since it is not set up for tools", "Start the server with the options that it names."),
    "bad tools": ("for its tools", "Mend the definition that it names. `toolint check` finds most such faults."),
    "unpaired": ("since a call or a result stands alone", "Answer every call, and cut a history only between turns."),
}


@audit_rule("refused-request", Severity.ERROR)
def refused_request(facts: AuditFacts) -> Iterator[Problem]:
    r"""The server refused a request for its length or its tools.

    ## Why it matters

    The model never saw that request. Many harnesses retry it or give up quietly, so the run only looks unfinished.

    It is the harness's fault, unless the server says that it was started without tool support. A rate limit, a bad key
    or an outage does not count.

    ## Bad

    ```json run.jsonl
    {"model": "qwen3", "messages": [{"role": "user", "content": "Sum up this book: ..."}]}
    {"error": {"message": "the request exceeds the available context size"}}
    ```

    ## Good

    ```json run.jsonl
    {"model": "qwen3", "messages": [{"role": "user", "content": "Sum up this page: ..."}]}
    {"choices": [{"message": {"content": "It is about bees."}}]}
    ```
    """
    for refused in facts.ledger.refusals:
        why, remedy = _KINDS[refused.kind]
        times = f" {refused.count:,} times" if refused.count > 1 else ""
        yield facts.problem(refused, f"The server refused a request{times} {why}: {quoted(refused.passage)}", remedy)
