from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.audit.quoting import name_of, quoted
from toolint.model import Problem, Severity
from toolint.rule import audit_rule

_PARSER = "Give the server the tool parser of this model, or update it."
_STREAM = "Look at how the harness joins the pieces of a streamed call, and what it stores."
_KINDS = {
    "name": ("has a template's control tokens in its name", _PARSER),
    "tokens": ("has a template's control tokens after its arguments", _PARSER),
    "doubled": ("has two sets of arguments in a row", f"{_STREAM} If the response had both, update the server."),
    "changed": ("has other arguments in the next request than in the response", _STREAM),
    "renamed": ("has another name in the next request than in the response", _STREAM),
}


@audit_rule("mangled-call", Severity.ERROR)
def mangled_call(facts: AuditFacts) -> Iterator[Problem]:
    r"""A call was damaged between the model and the tool.

    ## Why it matters

    The tool refuses it as unknown or malformed, so it counts against a model that wrote it correctly.

    Control tokens in a name or after the arguments are the server's fault. A call that differs between a response and
    the next request is the harness's. Other spacing, order and escapes are no difference, nor is an added default, a
    converted type or a completed path. It is a warning if the call worked all the same.

    ## Bad

    ```json run.jsonl
    {"type": "function_call", "call_id": "1", "name": "forecast<|channel|>commentary", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "Unknown tool: forecast<|channel|>commentary"}
    ```

    ## Good

    ```json run.jsonl
    {"type": "function_call", "call_id": "1", "name": "forecast", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "rain"}
    ```
    """
    for mangling in facts.ledger.manglings:
        what, remedy = _KINDS[mangling.kind]
        subject = "A call" if mangling.kind == "name" else f"A call to `{name_of(mangling.tool or '')}`"
        more = f" So it is with {mangling.count - 1:,} more." if mangling.count > 1 else ""
        severity = Severity.WARNING if mangling.has_worked else None
        yield facts.problem(mangling, f"{subject} {what}: {quoted(mangling.passage)}{more}", remedy, severity)
