from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.audit.ledger import Leak
from toolint.audit.quoting import name_of, quoted
from toolint.model import Problem, Severity
from toolint.rule import audit_rule


@audit_rule("leaked-call", Severity.ERROR)
def leaked_call(facts: AuditFacts) -> Iterator[Problem]:
    r"""A tool call came back as plain text, and the run ended as though it were done.

    ## Why it matters

    The model asked for a tool, but the server or the harness did not parse the request, and took it for the answer.
    Nothing ran and nothing failed, so no other log shows it.

    A well-formed call in a known template's form is the server's fault, and one with broken JSON the model's. A call
    that ends the thinking of a reply with nothing else counts too.

    It is a warning when the user spoke again and the call was still not made, or when no known chat template has the
    call's tag and nothing shows that its tool is real. A call that is shown as an example does not count, nor do the
    calls of a harness that reads them from the text.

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
        is_real = leak.tool in facts.real_tools
        if leak.is_sure or is_real:
            severity = None if leak.ended_session and (is_real or not leak.is_doubtful) else Severity.WARNING
            yield facts.problem(leak, _what_happened(leak), _remedy(leak), severity)


def _what_happened(leak: Leak) -> str:
    if not leak.form:
        return "The server says that the model wrote a malformed call, and returned none."
    subject = f"A call to `{name_of(leak.tool)}`" if leak.tool else "A tool call"
    state = " with broken JSON" if leak.is_broken else ""
    where = "inside the model's thinking" if leak.is_in_thoughts else "as text"
    return f"{subject}{state} came back {where} ({leak.form}), and the run ended without it: {quoted(leak.passage)}"


def _remedy(leak: Leak) -> str:
    if leak.is_broken:
        return "No parser could read it. Have the harness ask again, constrain the output, or use a stronger model."
    if leak.blame == "harness":
        return "The request had no tools, so the server looked for no call. Send them."
    if leak.is_in_thoughts:
        return "The server took it for a thought. Give it this model's reasoning parser, or turn thinking off."
    if leak.blame == "server":
        return "It is well-formed, so give the server the tool parser and chat template of this model."
    return "Give the server the tool parser and chat template of this model, or have the harness ask again."
