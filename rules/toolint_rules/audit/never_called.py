from __future__ import annotations

from collections.abc import Iterator

from toolint.audit.facts import AuditFacts
from toolint.audit.ledger import At, Episode
from toolint.model import TRUE, Exposure, Offer, Problem, Severity
from toolint.rule import audit_rule

_MANY_SESSIONS = 10


@audit_rule("never-called", Severity.WARNING)
def never_called(facts: AuditFacts) -> Iterator[Problem]:
    """A tool was offered in many sessions, and never used.

    ## Why it matters

    Its schema is paid for in every request, and it is one more choice to get wrong. Either nobody needs it, or its
    description does not say when to use it.

    It takes 10 sessions, and logs in which some other tool was called. A deferred tool costs nothing, so it does not
    count. Where the logs list no tools, `--project` supplies those of the one role that has every tool which ran.

    ## Bad

    ```json run.jsonl
    {"tools": [{"name": "read"}, {"name": "fax"}]}
    {"session_id": "0", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "1", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "2", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "3", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "4", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "5", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "6", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "7", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "8", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "9", "role": "assistant", "tool_calls": [{"name": "read"}]}
    ```

    ## Good

    ```json run.jsonl
    {"tools": [{"name": "read"}]}
    {"session_id": "0", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "1", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "2", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "3", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "4", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "5", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "6", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "7", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "8", "role": "assistant", "tool_calls": [{"name": "read"}]}
    {"session_id": "9", "role": "assistant", "tool_calls": [{"name": "read"}]}
    ```
    """
    called = {name for name, tool in facts.ledger.tools.items() if any(tool.counts) or tool.is_bridge}
    for offer, sessions, at in _offered(facts) if called else ():
        name = offer.tool.name
        if sessions >= _MANY_SESSIONS and name not in called and not offer.tool.builtin:
            yield facts.problem(
                Episode("", name, at),
                f"`{name}` was offered in {sessions:,} sessions and never called."
                f" It costs about {facts.tokens_of(offer):,} tokens in each request.",
                "Drop it, defer it behind a tool search, or have its description say when to use it.",
            )


def _offered(facts: AuditFacts) -> Iterator[tuple[Offer, int, At]]:
    ledger = facts.ledger
    if facts.lists_tools:
        yield from (
            (tool.offer, tool.offered_in, tool.offered_at)
            for tool in ledger.tools.values()
            if tool.offer and tool.offered_at
        )
    elif facts.running_role:
        always = (
            offer
            for offer in facts.running_role.role.offers
            if offer.when is TRUE and offer.exposure is Exposure.VISIBLE
        )
        yield from ((offer, len(ledger.sessions), ledger.start) for offer in always)
