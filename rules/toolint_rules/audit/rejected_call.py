from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from toolint.analysis.mentions import Likeness
from toolint.audit.facts import AuditFacts, log_span, quoted
from toolint.audit.ledger import Rejection
from toolint.model import Note, Problem, Severity
from toolint.rule import audit_rule

_RUN_ANY = "Have the dispatcher run any real tool, loaded or not."
_TOLD = "The model did as it was told. Mend that text, or offer the tool."


@audit_rule("rejected-call", Severity.ERROR)
def rejected_call(facts: AuditFacts) -> Iterator[Problem]:
    """A call was refused because the harness knew no tool of that name.

    ## Why it matters

    The model gets the blame, but it often did as it was told. The finding says which it was:

    - *evicted*: the session had the tool earlier, and lost it;
    - *hidden*: the tool is real, but this request lacked it, or it had to be loaded first;
    - *not dispatched*: the request offered it, and the harness still refused;
    - *misnamed*: a real tool has nearly that name;
    - *invented*: neither the logs nor the project have anything like it.

    It also quotes the sentence that told the model to make the call, or with `--project` points at it.

    ## Bad

    ```json run.jsonl
    {"role": "user", "content": "Where is order 7?"}
    {"type": "function_call", "call_id": "1", "name": "find_order", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "Unknown tool: find_order"}
    ```

    ## Good

    ```json run.jsonl
    {"role": "user", "content": "Where is order 7?"}
    {"type": "function_call", "call_id": "1", "name": "find_order", "arguments": "{}"}
    {"type": "function_call_output", "call_id": "1", "output": "Error: order 7 not found"}
    ```
    """
    for rejection in facts.ledger.rejections:
        name = rejection.tool or ""
        verdict, remedy, suggestion = _verdict(facts, rejection, name)
        times = f" {rejection.count:,} times" if rejection.count > 1 else ""
        fate = (
            f"was refused as unknown{times}"
            if rejection.was_answered
            else "was not in the request, and the run stopped"
        )
        problem = facts.problem(
            rejection, f"`{name}` {fate}. {verdict}" if name else f"A call with no name {fate}.", remedy
        )
        if rejection.standing not in ("visible", "evicted") and (order := facts.order_for(name)):
            place, source = order
            defined = [] if problem.place == log_span(rejection.at) else [Note(problem.place, "it is defined here")]
            problem = replace(
                problem,
                message=f"{problem.message} {source.words} tells the model to call it.",
                help=_TOLD,
                place=place,
                related=(*defined, Note(log_span(rejection.at), "in the log")),
            )
        elif rejection.order:
            source_words, sentence = rejection.order
            message = f"{problem.message} The model had read this in {source_words}: {quoted(sentence)}"
            problem = replace(problem, message=message, help=remedy if rejection.standing else _TOLD)
        yield replace(problem, suggestion=suggestion)


def _verdict(facts: AuditFacts, rejection: Rejection, name: str) -> tuple[str, str, str | None]:
    """What the name was, the remedy, and the name that was meant."""
    if rejection.standing == "visible":
        return "It is real and was offered, but not dispatched.", "Offer only what the dispatcher can run.", None
    if rejection.standing == "evicted":
        return "It is real, and was evicted: the session had it earlier.", _RUN_ANY, None
    if rejection.standing == "deferred":
        return "It is real, but was hidden behind a tool search.", _RUN_ANY, None
    if name in facts.real_tools or name in facts.ledger.found:
        return "It is real, but was hidden from this session.", "Offer it, or stop naming it to this role.", None
    if (near := facts.names.suggest(name)) and near.likeness >= Likeness.CLOSE:
        return (
            f"It is an invented name, near `{near.name}`.",
            f"Answer such a call with the name `{near.name}`.",
            near.name,
        )
    remedy = "Answer such a call with the names of the real tools."
    if facts.lists_tools or facts.roles:
        return "It was invented: no tool has that name.", remedy, None
    return "It seems invented: it never ran.", f"{remedy} The logs list no tools; `--project` would settle it.", None
