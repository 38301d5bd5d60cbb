from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Cue, Stance
from toolint.analysis.search.loading import always_loads_first, exposure_of, hidden_mentions, is_loaded_nearby
from toolint.model import Exposure, Note, Problem, Severity
from toolint.rule import role_rule


@role_rule("deferred-tool", Severity.ERROR)
def deferred_tool(facts: RoleFacts) -> Iterator[Problem]:
    """A text tells the model to call a tool that is hidden behind a search, without searching first.

    ## Why it matters

    The model has never seen the tool's schema. It guesses the arguments, picks a tool that it can see, or gives up, and
    the run looks like the model's failure. It also fires when a tool is hidden and the role has no way to load it.

    ## Bad

    ```python
    from agents import Agent, ToolSearchTool, function_tool

    @function_tool(defer_loading=True)
    def read_minutes(day: str) -> str:
        "Give the minutes of the meeting on one day."

    Agent(name="clerk", instructions="Call `read_minutes` first.", tools=[read_minutes])
    ```

    ## Good

    ```python
    from agents import Agent, ToolSearchTool, function_tool

    @function_tool(defer_loading=True)
    def read_minutes(day: str) -> str:
        "Give the minutes of the meeting on one day."

    Agent(name="clerk", instructions="Call `read_minutes` first.", tools=[read_minutes, ToolSearchTool()])
    ```
    """
    role, policy = facts.role, facts.role.search
    hidden = list(hidden_mentions(facts))
    search = policy.tools[0] if policy and policy.tools else None
    if not hidden or (search and always_loads_first(facts)) or (not policy and not role.is_complete):
        return
    is_followed = not role.has_unfollowed_tools  # other code may send the tool from the start
    for mention, exposure in hidden:
        name, source, places = mention.name, mention.source.tool, mention.places
        # A hidden tool's own texts are read only after a search, which the model then knows how to repeat.
        if places is None or (source and exposure_of(facts, source.name) is not Exposure.VISIBLE):
            continue
        is_order = mention.stance is Stance.ORDER or mention.cue in (Cue.USED, Cue.CALLED)
        if search and (exposure is Exposure.LISTED or not is_order or is_loaded_nearby(facts, mention)):
            continue
        if search:
            fact = f"`{role.name}` does not see it until `{search}` finds it"
            remedy = f"Pin `{name}` so that it is always sent, or say to load it with `{search}` first."
        elif policy:
            fact = f"`{role.name}` is sent it only when it ranks among the best matches"
            remedy = f"Always send `{name}`, or show this text only when it was picked."
        else:
            fact = f"its schema is withheld and `{role.name}` has no way to load it"
            remedy = f"Give `{role.name}` a tool search, or stop deferring `{name}`."
        where = (policy.place if policy else None) or role.tools_span
        yield Problem(
            f"{mention.source.words} names `{name}`, but {fact}.",
            places[0],
            remedy,
            tool=name,
            severity=None if mention.sure and is_followed else Severity.WARNING,
            related=places[1] + ((Note(where, "what it sees at first is set here"),) if where else ()),
        )
