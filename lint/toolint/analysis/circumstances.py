"""What makes a missing tool less of a fault: only an example lacks it, or a teammate or another server has it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Set

from toolint.analysis.mentions.mention import Mention
from toolint.identifiers import words_of
from toolint.model import TRUE, Condition, Kind, Place, Role, RoleKind, Scope, Span, rough_span

_EXAMPLES = r"(?i)(?:^|/)(?:examples?|demos?|samples?|cookbooks?|tutorials?)/"
_FEWEST_FOREIGN = 3
_FEW_OWN = 0.2  # of the tools that a prompt names


def example_script(role: Role, scope: Scope, text_file: str) -> str | None:
    """The script in a folder of examples that picks the role's tools, if the text lies outside that folder."""
    for span in (role.tools_span,) if role.tools_span else (*role.route, role.span):
        folder = re.search(_EXAMPLES, span.file[len(scope.folder) :])
        if folder and not text_file.startswith(span.file[: len(scope.folder) + folder.end()]):
            return span.file
    return None


def is_fallback(role: Role, scope: Scope) -> bool:
    """Whether it only stands in for a namesake with tools from outside, as when no gateway is configured."""
    return role.exists_when is not TRUE and any(
        (other.span.file, other.name) == (role.span.file, role.name)
        and other.has_outside_tools
        and not other.exists_when.allows(role.exists_when, TRUE)
        for other in scope.roles
    )


def answers_for(name: str, words: Place, role: Role, scope: Scope) -> Role | None:
    """For a call that can only give an answer of a fixed form: a role with that tool which reads the same words."""
    choice = role.request.options.get("tool_choice")
    is_forced = len(role.offers) == 1 and isinstance(choice, Mapping) and not {"name", "function"}.isdisjoint(choice)
    others = (other for other in scope.roles if _has(other, name)) if role.only_answers or is_forced else ()
    return next((other for other in others if rough_span(words) in _written_at(other)), None)


def tells_of_others(mention: Mention, named: Set[str], role: Role, scope: Scope) -> bool:
    """Whether a role in code has hardly any of the tools `named` in its prompt, while other roles have most of them.

    Such a prompt tells of those roles, as a planner's does, or is borrowed from one, as a reviewer's may be.
    """
    if mention.source.tool or role.host or len(named) < _FEWEST_FOREIGN:
        return False
    if len(named & {offer.tool.name for offer in role.offers}) >= _FEW_OWN * len(named):
        return False
    held = {offer.tool.name for other in scope.roles if other.kind is not RoleKind.SWEEP for offer in other.offers}
    return 2 * len(named & held) > len(named)


def partner_in(mention: Mention, named: Set[str], role: Role, scope: Scope) -> Role | None:
    """A role with that tool which reads the same words, and lacks another tool `named` there that this one has.

    Then neither has all that the prompt names, so it is written for both, as for two phases of one agent.
    """
    if mention.source.tool or role.host or (spelt := mention.text.spelling_at(mention.start, mention.end)) is None:
        return None
    own = [name for name in named if _has(role, name)]
    others = (each for each in scope.roles if _has(each, mention.name) and not all(_has(each, name) for name in own))
    return next((each for each in others if each.is_complete and spelt.origin.span in _written_at(each)), None)


def holder_named_before(mention: Mention, role: Role, scope: Scope) -> Role | None:
    """A role with that tool which the sentence has just named, as in "the billing agent sends it by x"."""
    before = mention.candidate.run.before
    for other in () if mention.source.tool or role.host else scope.roles:
        if other.name != role.name and other.kind is RoleKind.AGENT and _has(other, mention.name):
            own = "[ _-]?".join(re.escape(word) for word in words_of(other.name) if word != "agent")
            if own and re.search(rf"\b{own}[ _-]?(?:agent|tool)\b(?!.*\byou\b)", before):
                return other
    return None


def _written_at(role: Role) -> Iterator[Span]:
    return (piece.origin.span for prompt in role.prompts for piece in prompt.text.pieces if piece.origin)


def names_its_switch(mention: Mention, missing: Condition) -> bool:
    """Whether the text tells the model of the variable or option without which the tool is `missing`.

    It may spell it, or have one of its words in a clause such as "if Stripe is configured".
    """
    tool, run = mention.source.tool, mention.candidate.run
    said = " ".join(
        each.flat for each in (tool.results if tool and mention.source.kind == "result" else [mention.text])
    )
    switches = {
        words_of(tested.if_true.partition(" ")[0])
        for tested in missing.atoms()
        if tested.kind in (Kind.ENV, Kind.SETTING, Kind.MODULE, Kind.PROGRAM)
    }
    clause = run.scan.cues.last("if_set_up", f"{run.scan.lead_of(run.members[0])} {run.around}")
    if clause and any(set(words_of(clause[1])).intersection(words) for words in switches):
        return True
    return any(len(words) > 1 and re.search(rf"(?i)\b{'[_-]'.join(words)}\b", said) for words in switches)


def is_for_another_program(role: Role) -> bool:
    """An application may keep its own agents in a host's format. Their lists have none of the host's tools."""
    names = [entry.flat for entry in role.tool_names]
    if len(names) < _FEWEST_FOREIGN or role.offers:
        return False
    return sum(is_foreign_to_host(name, role) for name in names) > len(names) / 2


def is_foreign_to_host(name: str, role: Role) -> bool:
    """Whether a name in a host's file is spelt like a function, and is no known misnaming of the host's tools."""
    return role.host is not None and "_" in name and "__" not in name and not role.host.misnamed.get(name)


def other_server_with(name: str, role: Role, scope: Scope) -> Role | None:
    """For an MCP server: another one of the project that has that tool, and that a client may use beside it."""
    servers = (other for other in scope.roles if other.kind is role.kind is RoleKind.SERVER and other.name != role.name)
    return next((other for other in servers if _has(other, name)), None)


def client_with(name: str, role: Role, scope: Scope) -> Role | None:
    """For an MCP server: an agent of the project that has that tool, and may have the server's beside it."""
    own = {offer.tool.name for offer in role.offers} if role.kind is RoleKind.SERVER else set()
    agents = (other for other in scope.roles if own and other.kind is RoleKind.AGENT and _has(other, name))
    return next((each for each in agents if not each.is_complete or any(_has(each, tool) for tool in own)), None)


def is_in_scope(role: Role, scope: Scope) -> bool:
    return not scope.folder or role.span.file.startswith(f"{scope.folder}/")


def variant_note(name: str, role: Role, scope: Scope) -> str:
    """Says which variant of a role lacks a tool, if another one has it."""
    variants = (other for other in scope.roles if (other.span, other.name) == (role.span, role.name))
    return f" as `{role.variant}`" if role.variant and any(_has(other, name) for other in variants) else ""


def twin_with(name: str, role: Role, scope: Scope) -> Role | None:
    """A role with that tool which the same line builds."""
    return next((other for other in scope.roles if other.span == role.span and _has(other, name)), None)


def teammate_with(name: str, role: Role, scope: Scope) -> Role | None:
    """A role with that tool which this one can hand over to, or which shares a leader with it."""
    leaders = [other for other in scope.roles if role.name in other.peers]
    team = role.peers.union(*(leader.peers | {leader.name} for leader in leaders)) - {role.name}
    mates = (other for other in scope.roles if other.name in team)
    return next((mate for mate in mates if _has(mate, name)), None)


def _has(role: Role, name: str) -> bool:
    return any(offer.tool.name == name for offer in role.offers)
