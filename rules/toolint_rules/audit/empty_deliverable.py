from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from toolint.audit.calls.outcomes import OK
from toolint.audit.facts import AuditFacts
from toolint.audit.ledger import Deliverable
from toolint.audit.quoting import excerpt, passage, quoted
from toolint.model import Problem, Severity
from toolint.model.finding import Blame
from toolint.rule import audit_rule


@audit_rule("empty-deliverable", Severity.ERROR)
def empty_deliverable(facts: AuditFacts) -> Iterator[Problem]:
    """A file that the run says it wrote is missing from the workspace, or empty.

    ## Why it matters

    The run reports success, and nobody opens the file until it is needed.

    It runs only with `--workspace DIR`. It is a warning when only a tool's result speaks of the file, and no closing
    message does. A file that the session later removed or moved does not count, nor does one outside the workspace.

    ## Bad

    ```json run.jsonl
    {"role": "user", "content": "Write it up."}
    {"role": "assistant", "content": "I saved the summary to `report.md`."}
    ```

    ## Good

    ```markdown report.md
    Sales rose.
    ```
    """
    for file in facts.ledger.deliverables:
        if fault := facts.fault_of(file):
            state = f"`{excerpt(passage(file.path))}` is {fault}"
            yield facts.problem(
                replace(file, blame=_blame_for(file, facts)),
                f"{state}, but the run said: {quoted(file.passage)}"
                if file.is_announced
                else f"{state}, but `{file.tool}` said that it was written.",
                "Check where the tool writes, and have the harness look at the file before it reports success.",
                None if file.is_announced else Severity.WARNING,
            )


def _blame_for(file: Deliverable, facts: AuditFacts) -> Blame | None:
    """Any call that worked, such as a shell's, may have been meant to write it."""
    if file.tool:
        return "environment"
    counts = facts.ledger.sessions.get(file.session)
    return "model" if counts and not counts[OK] and any(map(any, facts.ledger.sessions.values())) else None
