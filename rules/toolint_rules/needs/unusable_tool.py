from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.model import FALSE, Condition, Kind, Note, Problem, Severity, Tool
from toolint.rule import role_rule


@role_rule("unusable-tool", Severity.WARNING)
def unusable_tool(facts: RoleFacts) -> Iterator[Problem]:
    """A tool is offered although a variable that it needs may be unset.

    ## Why it matters

    The model can't know that the key is missing. It calls the tool, gets an error, and often tries again.

    It reports tools whose own code answers with an error when the variable is unset. Tools with the same need share
    one finding.

    ## Bad

    ```python
    @function_tool
    def find_news(topic: str) -> str:
        if not os.getenv("NEWS_KEY"):
            return "Error: NEWS_KEY is not set."
        return fetch(topic)

    Agent(name="desk", tools=[find_news])
    ```

    ## Good

    ```python
    Agent(name="desk", tools=[find_news] if os.getenv("NEWS_KEY") else [])
    ```
    """
    if facts.role.is_swept:
        return
    groups: dict[Condition, dict[str, Tool]] = {}
    for offer in facts.role.offers:
        absent = offer.tool.expects_absence
        # A test that we could not follow may be the gate.
        offered = offer.when.despite(lambda tested: tested.kind in (Kind.OPAQUE, Kind.UNCLEAR))
        if offered & absent is not FALSE and all(tested.kind is Kind.ENV for tested in absent.atoms()):
            groups.setdefault(absent, {})[offer.tool.name] = offer.tool
    for absent, tools in groups.items():
        first, *others = tools.values()
        more = f" The same holds for {len(others)} more." if others else ""
        yield Problem(
            f"`{first.name}` can only fail when {absent.describe()}, but is still offered.{more}",
            first.place,
            "Offer it only when it can work, or stop at start-up.",
            tool=first.name,
            related=tuple(Note(tool.place, f"`{tool.name}` has the same need") for tool in others[:5]),
        )
