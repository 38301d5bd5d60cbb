from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Mention, Stance
from toolint.analysis.visibility import absence
from toolint.model import Note, Problem, Role, RoleKind, Severity, any_of
from toolint.rule import role_rule

_REACH = 1000  # characters on each side of a name


@role_rule("forbidden-tool", Severity.WARNING)
def forbidden_tool(facts: RoleFacts) -> Iterator[Problem]:
    """A prompt bans a tool outright, yet the role still offers it.

    ## Why it matters

    A tool in the list gets used sooner or later, whatever the prose says, and its schema costs tokens on every request.
    A conditional rule, such as "never refund before checking", is not a ban. Nor is a preference, or a
    skill's rule for its own job, or a ban on a tool that another sentence counts on.

    ## Bad

    ```python
    from agents import Agent, function_tool

    @function_tool
    def send_fax(number: str) -> str:
        "Fax the current letter to a phone number."

    Agent(name="clerk", instructions="Never use `send_fax`: it is broken.", tools=[send_fax])
    ```

    ## Good

    ```python
    from agents import Agent

    Agent(name="clerk", instructions="You can't send faxes.", tools=[])
    ```
    """
    role = facts.role
    if _is_one_job(role):
        return
    wanted = {each.name for each in facts.checkable_mentions if _has_a_use(each)}
    for mention in facts.checkable_mentions:
        offers, places = facts.offers.get(mention.name), mention.places
        if not offers or not places or mention.name in wanted or not _is_outright(mention):
            continue
        both = absence(mention.when, ~any_of(offer.when for offer in offers), facts.role.exists_when)
        if both and both.certain:
            yield Problem(
                f"The prompt bans `{mention.name}`, but `{role.name}` is still offered it.",
                places[0],
                "Take the tool out of the list, and the sentence out of the prompt.",
                tool=mention.name,
                when=both.words,
                related=places[1] + ((Note(role.tools_span, "its tools are listed here"),) if role.tools_span else ()),
            )


def _is_one_job(role: Role) -> bool:
    """A skill or a command joins a session whose tools were chosen for other jobs too."""
    is_command = role.host is not None and all(prompt.kind != "system" for prompt in role.prompts)
    return is_command or role.kind is RoleKind.SKILL


def _has_a_use(mention: Mention) -> bool:
    """Whether a text counts on the tool in some case, so that a ban elsewhere can't be outright. A list only has it."""
    if mention.stance is Stance.REFERENCE:
        is_listed = mention.candidate.heads_line or len(mention.candidate.run.members) > 1
        return mention.source.tool is None and not is_listed
    return mention.stance in (Stance.ORDER, Stance.GATED, Stance.LIMITED)


def _is_advice(mention: Mention) -> bool:
    """Whether the text only advises, as in "prefer a over b" and "avoid b where possible"."""
    run = mention.candidate.run
    return run.scan.cues.has("advice", f"{run.scan.lead_of(mention.candidate)} {run.around}")


def _is_outright(mention: Mention) -> bool:
    if mention.stance is not Stance.BANNED or mention.source.tool or mention.arguments or _is_advice(mention):
        return False
    candidate, (start, end) = mention.candidate, mention.sentence
    scanned = candidate.run.scan
    # What comes just before, or heads its list, may say which case the ban is for.
    first, last = max(min(candidate.line.start, start), mention.start - _REACH), min(end, mention.end + _REACH)
    return not scanned.cues.has("in_some_cases", f"{scanned.lead_of(candidate)} {scanned.text[first:last]}".lower())
