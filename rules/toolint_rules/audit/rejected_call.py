from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from toolint.analysis.mentions import Likeness
from toolint.audit.facts import AuditFacts, log_span
from toolint.audit.ledger import Rejection
from toolint.audit.quoting import name_of, quoted
from toolint.model import Exposure, Note, Problem, Severity
from toolint.rule import audit_rule

_RUN_ANY = "Have the dispatcher run any real tool, loaded or not."


@audit_rule("rejected-call", Severity.ERROR)
def rejected_call(facts: AuditFacts) -> Iterator[Problem]:
    """A call was refused because the harness knew no tool of that name.

    ## Why it matters

    The model gets the blame, but it often did as it was told. The finding says which it was:

    - *evicted*: the session had the tool earlier, and lost it;
    - *hidden*: the tool is real, but this request lacked it, or it had to be loaded first;
    - *not dispatched*: the request offered it, and the harness still refused;
    - *invented*: neither the logs nor the project have such a tool, and no text names it.

    It also quotes the sentence that told the model to make the call, or with `--project` points at it.

    It is a warning when the only evidence is words that no known harness uses, such as `Unknown action`.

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
        order = facts.order_for(name) if rejection.availability not in ("visible", "evicted") else None
        near = None if name in facts.real_tools else facts.names.suggest(name)
        meant = near.name if near and near.likeness >= Likeness.CLOSE else None
        verdict, remedy = _verdict(facts, rejection, meant, was_told=bool(order or rejection.order))
        times = f" {rejection.count:,} times" if rejection.count > 1 else ""
        fate = f"was refused as unknown{times}" if rejection.was_answered else "was called, and the run stopped"
        message = f"`{name_of(name)}` {fate}. {verdict}" if name else f"A call with no name {fate}."
        severity = Severity.WARNING if rejection.is_doubtful else None
        blamed = replace(rejection, blame=facts.blame_for(rejection))
        problem = replace(facts.problem(blamed, message, remedy, severity), suggestion=meant)
        if order:
            place, source = order
            defined = (Note(problem.place, "it is defined here"),) if problem.related else ()
            related = (*defined, Note(log_span(rejection.at), "in the log"))
            yield replace(problem, message=f"{message} {source.words} says to call it.", place=place, related=related)
        elif told := rejection.order:
            yield replace(problem, message=f"{message} The model had read in {told.source}: {quoted(told.sentence)}")
        else:
            yield problem


def _verdict(facts: AuditFacts, rejection: Rejection, meant: str | None, was_told: bool) -> tuple[str, str]:
    """A phrase that says what the called name turned out to be, and the remedy."""
    if rejection.availability == "visible":
        return "It is real and was offered, but not dispatched.", "Offer only what the dispatcher can run."
    if rejection.availability == "evicted":
        return "It is real, and was evicted: the session had it earlier.", _RUN_ANY
    offers = [offer for role in facts.roles for offer in role.offers.get(rejection.tool or "", ())]
    if rejection.availability == "deferred" or (
        offers and all(offer.exposure is not Exposure.VISIBLE for offer in offers)
    ):
        return "It is real, but was hidden behind a tool search.", _RUN_ANY
    if rejection.tool in facts.real_tools or rejection.tool in facts.ledger.found:
        return "It is real, but was hidden from this session.", "Offer it, or stop naming it to this role."
    nearest = f"; the nearest is `{meant}`" if meant else ""
    if was_told:
        return f"No tool has that name{nearest}.", "The model did as it was told. Mend that text, or add the tool."
    remedy = "Answer such a call with the names of the real tools."
    if facts.lists_tools or facts.roles:
        return f"It was invented: no tool has that name{nearest}.", remedy
    return f"It seems invented: no tool of that name ever ran{nearest}.", f"{remedy} `--project` would settle it."
