from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.model import Problem, Severity
from toolint.rule import role_rule


@role_rule("incomplete-role", Severity.ERROR, opt_in=True)
def incomplete_role(facts: RoleFacts) -> Iterator[Problem]:
    """Some of the tools that a role has by default are unknown.

    ## Why it matters

    A missing tool can't be proved for such a role, so a change that hides its tools from toolint also switches its
    most useful check off. Select this rule once every role is complete, to keep it so. A place where a user may add
    tools does not count.

    ## Bad

    ```python
    from agents import Agent
    from plugins import load_tools

    Agent(name="clerk", instructions="Answer briefly.", tools=load_tools())
    ```

    ## Good

    ```toml
    [[role]]
    name = "clerk"
    complete = true
    ```
    """
    for gap in facts.role.gaps:
        if gap.hides_tools:
            yield Problem(
                f"Not all the tools of `{facts.role.name}` are known: {gap.reason.rstrip('.')}.",
                gap.span,
                gap.remedy
                or "List them under `tools` in its `[[role]]`, or set `complete = true` if there are no more.",
            )
