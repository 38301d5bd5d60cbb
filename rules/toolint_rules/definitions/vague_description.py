from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.descriptions.vagueness import Vagueness, vagueness
from toolint.analysis.facts import RoleFacts
from toolint.model import Problem, RoleKind, Severity, Tool
from toolint.rule import role_rule
from toolint.safety.masking import masked

_LONGEST_QUOTE = 60
_BETTER = 'as in "Look up an order by its id. Returns its items and delivery status."'
_TOLD = {  # the reason, and the remedy
    Vagueness.PLACEHOLDER: ("is a placeholder", "Replace it with what the tool does and returns"),
    Vagueness.TEMPLATE: ("only repeats its name", "Say in plain words what the call does and returns"),
    Vagueness.POINTER: ("points to something that the model can't see", "Say here what the tool does and returns"),
    Vagueness.GENERIC: ("has only words that fit any tool", "Name what the tool acts on and what it returns"),
    Vagueness.FLUFF: ("praises the tool without naming its job", "Name what the tool acts on and what it returns"),
}


@role_rule("vague-description", Severity.WARNING)
def vague_description(facts: RoleFacts) -> Iterator[Problem]:
    """A tool's description is missing, or does not say what the tool is for.

    ## Why it matters

    A model picks a tool by its name and description; it never sees the code. It has to guess when the description is
    missing, a placeholder ("TODO"), made from the name ("Execute open_valve command"), a pointer ("See the manual."),
    generic ("Get data.") or all praise ("A powerful, flexible solution for various needs.").

    Being short is no fault: "Close the page" is enough. The wording is judged in English, Chinese, Japanese,
    Vietnamese and Spanish. Other languages, descriptions that are completed at run time, and the tools that a framework
    supplies are left alone. So is an agent's only tool, if its prompt names it.

    ## Bad

    ```json
    {"tools": [{"name": "get_order", "description": "Get data.", "inputSchema": {"type": "object"}}]}
    ```

    ## Good

    ```json
    {"tools": [{
      "name": "get_order",
      "description": "Look up the customer's latest order. Returns its items and delivery status.",
      "inputSchema": {"type": "object"}
    }]}
    ```
    """
    for tool in dict.fromkeys(offer.tool for offer in facts.role.offers):
        if not tool.is_own or tool.description.holes:
            continue
        # A harness that we could not follow may take the description from anywhere.
        if facts.role.kind is RoleKind.SWEEP and not tool.description:
            continue
        if (problem := _problem(tool)) and not _needs_no_description(tool, facts):
            yield problem


def _needs_no_description(tool: Tool, facts: RoleFacts) -> bool:
    """An agent's only tool leaves nothing to choose, once the prompt has said to use it."""
    if facts.role.kind is not RoleKind.AGENT or len(facts.offers) > 1 or not facts.role.is_complete:
        return False
    return any(each.name == tool.name and each.source.tool is None for each in facts.mentions)


def _problem(tool: Tool) -> Problem | None:
    """A description with branches is reported only when each of them is vague."""
    texts = [rendering.flat for rendering in tool.description.renderings()]
    reasons = [reason for text in texts if (reason := vagueness(tool.name, text))]
    if len(reasons) < len(texts):
        return None
    if reasons[0] is Vagueness.MISSING:
        message, remedy = f"`{tool.name}` has no description.", "Say what the tool does and returns"
    else:
        fault, remedy = _TOLD[reasons[0]]
        message = f'The description of `{tool.name}` {fault}: "{_quoted(texts[0])}"'
    return Problem(message, tool.place, f"{remedy}, {_BETTER}", tool=tool.name)


def _quoted(description: str) -> str:
    line = " ".join(masked(description).split())  # half of a secret would not be recognised later
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE].rstrip()}..."
