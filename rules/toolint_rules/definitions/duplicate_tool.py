from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.analysis.visibility import absence
from toolint.model import Note, Offer, Problem, RoleKind, Severity
from toolint.model.atom import VAGUE
from toolint.rule import role_rule

_MAX_NAMESAKES = 8


@role_rule("duplicate-tool", Severity.ERROR)
def duplicate_tool(facts: RoleFacts) -> Iterator[Problem]:
    """Two tools of one role share a name.

    ## Why it matters

    Some APIs refuse the request. Elsewhere one tool silently replaces the other, by a rule of the framework.
    One tool that is listed twice is a warning.

    ## Bad

    ```python
    from agents import Agent, function_tool

    @function_tool(name_override="search")
    def search_orders(email: str) -> str:
        "Find the orders of one customer."

    @function_tool(name_override="search")
    def search_help(question: str) -> str:
        "Find help articles that answer a question."

    Agent(name="support", tools=[search_orders, search_help])
    ```

    ## Good

    ```python
    from agents import Agent, function_tool

    @function_tool
    def search_orders(email: str) -> str:
        "Find the orders of one customer."

    @function_tool
    def search_help(question: str) -> str:
        "Find help articles that answer a question."

    Agent(name="support", tools=[search_orders, search_help])
    ```
    """
    for name, offers in facts.offers.items():
        for index, later in enumerate(offers[1:_MAX_NAMESAKES], 1):
            problems = (_clash(facts, name, earlier, later) for earlier in offers[:index])
            if problem := next(filter(None, problems), None):
                yield problem


def _clash(facts: RoleFacts, name: str, earlier: Offer, later: Offer) -> Problem | None:
    role, one, other = facts.role, earlier.tool, later.tool
    is_same = one.place == other.place and one.description == other.description
    both = absence(earlier.when, ~later.when, role.exists_when)
    # A user's tool may be meant to replace a built-in one, and a server registers one function only once.
    if not both or not both.certain or one.builtin or other.builtin or (is_same and role.kind is RoleKind.SERVER):
        return None
    # Two tests that we could not follow may be the same test, and keep the two apart.
    if sum(tested.kind in VAGUE for tested in both.when.atoms()) > 1:
        return None
    if is_same:
        message, remedy = f"`{role.name}` is given `{name}` twice.", "List it once."
    else:
        message, remedy = f"`{role.name}` has two tools called `{name}`.", "Rename one, or leave one out."
    return Problem(
        message,
        (role.tools_span or other.place) if is_same else other.place,
        remedy,
        tool=name,
        severity=Severity.WARNING if is_same else None,
        when=both.words,
        related=(Note(one.place, "it is defined here" if is_same else "the other is defined here"),),
    )
