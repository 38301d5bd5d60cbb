"""Reads a `SKILL.md` for any host, and makes roles of the skills that no host in the scope loads."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from toolint.model import FALSE, TRUE, Gap, Offer, Prompt, Role, RoleKind, Scope, Span
from toolint.project.files import Unreadable, parent
from toolint.readers.context import Context
from toolint.syntax.documents import span_of, text_of
from toolint.syntax.frontmatter import read_frontmatter
from toolint.wire.values import exact, field

SKILL = r"(?:\A|/)SKILL\.md\Z"  # the path of one


class Skill(NamedTuple):
    name: str
    span: Span
    data: Mapping[Any, Any]
    prompts: tuple[Prompt, ...]


def is_skill(path: str) -> bool:
    return path.rpartition("/")[2] == "SKILL.md"


def read_skill(context: Context, path: str) -> Skill:
    """Raises Unreadable."""
    context.progress(path)
    data, body, _ = read_frontmatter(context.files, path)
    name, description = data.get("name"), data.get("description")
    texts = [text_of(description), body] if isinstance(description, str) else [body]
    return Skill(
        exact(name) or parent(path).rpartition("/")[2] or "skill",
        span_of(name, Span(path)),
        data,
        tuple(Prompt(text, "occasional") for text in texts),
    )


def read_loose_skills(context: Context, earlier: Scope) -> Scope:
    """The skills that no host has claimed. Whichever host loads them has tools that we can't see."""
    paths = [path for path in context.paths.named(SKILL) if path not in context.claims]
    if not paths:
        return Scope(earlier.folder)
    real = context.files.real
    taken = set(map(real, context.claims.used_files()))
    from toolint.readers.hosts.companions import Companions

    served, companions = _served(earlier), Companions(context)
    roles, faults = [], []
    for path in sorted(paths, key=lambda path: real(path) != path):  # a link to a skill makes no second one
        if real(path) not in taken:
            taken.add(real(path))
            try:
                skill = read_skill(context, path)
                known = companions.of(path, skill.prompts[-1].text, folders={"CLAUDE_SKILL_DIR": parent(path)})
                roles.append(replace(_role(skill, served), companions=known))
            except Unreadable as error:
                faults.append(error.fault)
    return Scope(earlier.folder, tuple(roles), faults=tuple(faults))


def _served(scope: Scope) -> tuple[Offer, ...]:
    """The servers' tools by bare name. Their definitions are checked with their servers, not with each skill."""
    offers: dict[str, Offer] = {}
    servers = (role for role in scope.roles if role.kind is RoleKind.SERVER)
    for tool in dict.fromkeys(offer.tool for server in servers for offer in server.offers):
        outline = replace(tool, is_relayed=True, needs=TRUE, expects_absence=FALSE, only_answer=None)
        if (namesake := offers.get(tool.name)) and namesake.tool.schema != tool.schema:
            outline = replace(outline, schema=None, schema_is_complete=False)  # either may be meant
        offers[tool.name] = Offer(outline)
    return tuple(offers.values())


def _role(skill: Skill, served: tuple[Offer, ...]) -> Role:
    if field(field(skill.data, "metadata"), "hermes") is not None or ".hermes" in skill.span.file.split("/"):
        from toolint.readers.hosts.hermes import tools

        gap = Gap(skill.span, "no Hermes `config.yaml` here says which tools the skill runs with")
        own = tools.tools_of([tools.CORE]) - {offer.tool.name for offer in served}
        core = (tools.offer(name, skill.span) for name in sorted(own))
        offers = (*served, *(offer for offer in core if offer.when is TRUE))
        return Role(skill.name, "hermes", skill.span, skill.prompts, offers, (gap,), kind=RoleKind.SKILL)
    gap = Gap(skill.span, "the host that loads this skill is unknown, and has tools of its own")
    return Role(skill.name, "skill", skill.span, skill.prompts, served, (gap,), kind=RoleKind.SKILL)
