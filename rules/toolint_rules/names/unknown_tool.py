from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.circumstances import follows_helper, is_foreign_to_host, is_listed_for_helper, tells_of_others
from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Likeness, Suggestion, places_of
from toolint.model import FALSE, Note, Problem, Severity
from toolint.model.gap import UNCONFIRMED
from toolint.rule import role_rule
from toolint_rules.names._floods import milder_if_doubted, milder_if_many

_MAX_LISTED = 8


@role_rule("unknown-tool", Severity.ERROR)
def unknown_tool(facts: RoleFacts) -> Iterator[Problem]:
    """A text, or a list of tool names, names a tool that exists nowhere in the project.

    ## Why it matters

    The model can't make the call, so it skips the step, guesses at another tool or invents a result. The usual cause is
    a rename, or a text that uses a tool's Python name when the model sees another.

    Prompts, tool and parameter descriptions, results and error messages are all checked. It is a warning when the
    wording leaves room for doubt, or when one role in code names more than ten tools that are like none of its own.
    While some of a role's tools are unknown, it is a warning, and only for a plain misnaming of a known one, a name
    that the project defines nowhere, or the only one of a prompt's many tools that was not found. List a word that is
    no tool under `not-tools`.

    A tool that the change under review renames or removes is an error wherever a text still names it, in any wording.

    ## Bad

    ```python
    from agents import Agent, function_tool

    @function_tool(name_override="find_orders")
    def query_orders(email: str) -> str:
        "List the orders of one customer."

    Agent(name="support", instructions="Call `query_orders` first.", tools=[query_orders])
    ```

    ## Good

    ```python
    from agents import Agent, function_tool

    @function_tool(name_override="find_orders")
    def query_orders(email: str) -> str:
        "List the orders of one customer."

    Agent(name="support", instructions="Call `find_orders` first.", tools=[query_orders])
    ```
    """
    yield from _lost_in_change(facts)
    yield from milder_if_doubted(facts, [*milder_if_many(facts, _in_texts(facts)), *_in_name_lists(facts)])


def _lost_in_change(facts: RoleFacts) -> Iterator[Problem]:
    for mention in facts.checkable_mentions if facts.lost else ():
        lost, places = facts.lost.get(mention.name), mention.places
        if lost is None or not lost.is_gone or places is None or mention.when is FALSE:
            continue
        fate = f"renamed to `{lost.successor}`" if lost.is_renamed else "removed"
        yield Problem(
            f"{mention.source.words} names `{lost.name}`, which was {fate} in this change.",
            places[0],
            f"Write `{lost.successor}`." if lost.is_renamed else _remedy(facts, mention.suggestion),
            tool=lost.name,
            severity=None if lost.is_certain else Severity.WARNING,
            suggestion=mention.suggestion.name if mention.suggestion else None,
            related=places[1] + ((Note(lost.edit, f"the tool is {fate} here"),) if lost.edit else ()),
        )


def _in_texts(facts: RoleFacts) -> Iterator[Problem]:
    role, scope = facts.role, facts.shared.scope
    listed = (Note(role.tools_span, "its tools are listed here"),) if role.tools_span else ()
    # The sweep warns of any sure name, unless the project is known to have tools that we can't see.
    seems_complete = role.host is None and all(gap.reason == UNCONFIRMED for gap in role.gaps if gap.hides_tools)
    for mention in facts.checkable_mentions:
        if mention.name in facts.vocabulary.tools or mention.name in facts.lost:
            continue
        if not facts.expects(mention) or mention.when is FALSE or is_listed_for_helper(mention, role, scope):
            continue
        suggestion, places = _hosts_answer(facts, mention.name) or mention.suggestion, mention.places
        complete = facts.is_settled(mention.name)
        if role.host and not complete and suggestion and "__" not in suggestion.name:
            continue  # `create_task` is more likely some server's tool than a built-in misspelt
        is_likely = (suggestion and suggestion.is_plain) or (
            seems_complete and mention.sure and not complete and not scope.defines(mention.name)
        )
        if places is None or not (complete or (mention.sure and is_likely) or _stands_out(facts, mention.name)):
            continue
        sure = complete and mention.sure and mention.is_invitation and not follows_helper(mention, role, scope)
        if role.has_host_tools and not _is_near_miss(facts, mention.name):
            sure = False
        # A model can tell which hosted tool is meant by its class name, and never spells a call to one.
        hosted = facts.offers.get(suggestion.name, ()) if suggestion else ()
        sure &= not any(o.tool.builtin and o.tool.schema is None and mention.name in o.tool.aliases for o in hosted)
        if sure and not (suggestion and suggestion.is_plain):
            sure = not tells_of_others(mention, facts.names_in[mention.text], role, scope)
        fact = "there is no such tool" if complete else "no known tool has that name"
        yield Problem(
            f"{mention.source.words} names `{mention.name}`, but {fact}.",
            places[0],
            _remedy(facts, suggestion),
            tool=mention.name,
            severity=None if sure else Severity.WARNING,
            suggestion=suggestion.name if suggestion else None,
            related=places[1] + listed,
        )


def _stands_out(facts: RoleFacts, name: str) -> bool:
    return name in facts.beside_gaps.strangers or name == facts.beside_gaps.odd_one_out


def _is_near_miss(facts: RoleFacts, name: str) -> bool:
    """A built-in's name with a prefix more or less is as likely some server's or plugin's tool."""
    match = _hosts_answer(facts, name) or facts.names.closest(name)
    if match is None or match.likeness is Likeness.LOOSE:
        return False
    is_builtin = any(offer.tool.builtin for offer in facts.offers.get(match.name, ()))
    return not (is_builtin and (name.endswith(f"_{match.name}") or match.name.endswith(f"_{name}")))


def _in_name_lists(facts: RoleFacts) -> Iterator[Problem]:
    vocabulary = facts.vocabulary
    for entry in facts.role.tool_names:
        for text in entry.renderings():
            name, places = text.flat, places_of(text, 0, len(text.flat))
            if places is None or text.holes or name in vocabulary.tools or name in vocabulary.not_tools:
                continue
            if doubt := facts.role.host and facts.role.host.unrecognised.get(name):
                remedy = "Correct the name, unless it is a tool of a newer version."
                message = f"The list of tools names `{name}`, but {doubt}."
                yield Problem(message, places[0], remedy, tool=name, severity=Severity.WARNING)
                continue
            suggestion = _hosts_answer(facts, name) or facts.names.suggest(name) or vocabulary.index.suggest(name)
            complete = facts.is_settled(name)
            if complete or (suggestion and suggestion.is_plain):
                yield Problem(
                    f"The list of tools names `{name}`, but there is no such tool.",
                    places[0],
                    _remedy(facts, suggestion),
                    tool=name,
                    severity=None if complete and not _may_be_for_own_program(facts, name) else Severity.WARNING,
                    suggestion=suggestion.name if suggestion else None,
                    related=places[1],
                )


def _may_be_for_own_program(facts: RoleFacts, name: str) -> bool:
    """The project's code has a name from a host's list, so that code may load the file and supply the tool."""
    return is_foreign_to_host(name, facts.role) and facts.shared.scope.defines(name)


def _hosts_answer(facts: RoleFacts, name: str) -> Suggestion | None:
    right = facts.role.host and facts.role.host.misnamed.get(name)
    return Suggestion(right, Likeness.SAME, certain=True) if right else None


def _remedy(facts: RoleFacts, suggestion: Suggestion | None) -> str:
    if suggestion and suggestion.likeness > Likeness.LOOSE:
        return f"Did you mean `{suggestion.name}`?"
    if suggestion:
        return f"Did you mean `{suggestion.name}`? If not, add the tool or remove the name."
    if 0 < len(facts.offers) <= _MAX_LISTED:
        names = ", ".join(f"`{name}`" for name in sorted(facts.offers))
        return f"Add the tool, remove the name, or use one that is there: {names}."
    return "Add the tool, or remove the name."
