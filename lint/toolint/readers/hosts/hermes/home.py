"""Makes the roles of one Hermes home: one for each platform, with `SOUL.md` as its prompt, and one for each skill."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from toolint.model import TRUE, Fault, Gap, Offer, Prompt, Role, RoleKind, Scope, Span
from toolint.model.request import Request
from toolint.project.files import Unreadable, ancestors, join, lies_in, normal, parent
from toolint.readers.context import Context
from toolint.readers.hosts.hermes import tools as hermes_tools
from toolint.readers.hosts.hermes.config import HermesConfig, Platform, setting, strings
from toolint.readers.hosts.skills import SKILL, Skill, read_skill
from toolint.syntax.documents import load_document, span_of, text_of
from toolint.wire.values import exact, field


def read_home(context: Context, path: str) -> Scope:
    folder, at = context.folder, Span(path)
    try:
        loaded = load_document(context.files, path)
    except Unreadable as error:
        return Scope(folder, faults=(error.fault,))
    data = loaded if isinstance(loaded, Mapping) else {}
    faults: list[Fault] = []
    prompts = tuple(_standing_prompts(context, path, data, faults))
    paths = _skill_paths(context, parent(path), data)
    skills = []
    for each in paths:
        try:
            skills.append(read_skill(context, each))
        except Unreadable as error:
            faults.append(error.fault)
    texts = "\n".join(each.text.flat for each in (*prompts, *(one for skill in skills for one in skill.prompts)))
    config = HermesConfig(data, at, texts)
    platforms = config.platforms()
    model = data.get("model")
    name = model if isinstance(model, str) else field(model, "default", "model")
    base = Role(
        "hermes",
        "hermes",
        at,
        model=exact(name) or None,
        request=_request(model, name, at),
        search=config.search,
        reads=frozenset({path, *paths}),
        has_host_tools=True,
    )
    roles = [
        replace(_with_tools_of(base, [each]), name=each.name, span=each.span, prompts=prompts) for each in platforms
    ]
    for skill in skills:
        if shown := [each for each in platforms if _is_shown(skill, each, data)]:
            roles.append(_skill_role(replace(_with_tools_of(base, shown), reads=frozenset({path})), skill))
    used = {connection for each in platforms for connection in each.connections}
    roles += [
        Role(server, "hermes", each.server.span, gaps=(each.gap,), connections=(each,), kind=RoleKind.SERVER)
        for server, each in config.connections.items()
        if each not in used
    ]
    tools = tuple(hermes_tools.tool(each, at) for each in sorted(hermes_tools.all_tools()))
    servers = tuple(each.server for each in config.connections.values())
    return Scope(folder, tuple(roles), tools, faults=tuple(faults), mcp_servers=servers)


def _standing_prompts(context: Context, path: str, data: object, faults: list[Fault]) -> Iterator[Prompt]:
    soul = join(parent(path), "SOUL.md")
    if context.files.is_file(soul):
        try:
            yield Prompt(context.files.read_text(soul))
        except Unreadable as error:
            faults.append(error.fault)
    extra = setting(data, "agent", "system_prompt")
    if isinstance(extra, str) and extra:
        yield Prompt(text_of(extra))


def _skill_paths(context: Context, home: str, data: object) -> list[str]:
    external = strings(setting(data, "skills", "external_dirs"))
    folders = [normal(join(home, each)) for each in ("skills", *external) if not each.startswith(("/", "~", "$"))]
    skills = (path for path in context.paths.named(SKILL) if not context.claims.defines_role(path))
    return [path for path in skills if any(lies_in(path, each) for each in folders)]


def _request(model: object, name: object, at: Span) -> Request:
    context = field(model, "context_length")
    keys = [key for key in model if key == "context_length"] if isinstance(model, Mapping) else []
    url = exact(field(model, "base_url")) or ""
    return Request(
        base_url=url if url and "${" not in url else None,
        base_url_is_unknown="${" in url,
        context=context if isinstance(context, int) and context > 1 else None,
        context_place=span_of(keys, at) if keys else None,
        model_place=span_of(name, at) if name else None,
        options_are_complete=False,
    )


def _with_tools_of(base: Role, platforms: Sequence[Platform]) -> Role:
    """`base` with every tool that any of `platforms` has."""
    offers: dict[str, Offer] = {}
    for offer in (offer for each in platforms for offer in each.offers):
        if offer.when is TRUE or offer.tool.name not in offers:
            offers[offer.tool.name] = offer
    connections = tuple(dict.fromkeys(connection for each in platforms for connection in each.connections))
    gaps: list[Gap] = [*(gap for each in platforms for gap in each.gaps), *(each.gap for each in connections)]
    return replace(
        base,
        offers=tuple(offers.values()),
        gaps=tuple(dict.fromkeys(gaps)),
        connections=connections,
        tools_span=platforms[0].span,
    )


def _conditions(skill: Skill, key: str) -> list[str]:
    return strings(setting(skill.data, "metadata", "hermes", key))


def _is_shown(skill: Skill, platform: Platform, data: object) -> bool:
    """Whether Hermes lists the skill on this platform. A required tool that we don't know counts as present."""
    off = [setting(data, "skills", "disabled"), setting(data, "skills", "platform_disabled", platform.name)]
    own_names = (skill.name, parent(skill.span.file).rpartition("/")[2])
    if any(name in own_names for each in off for name in strings(each)):
        return False
    if any(folder.endswith(("/.archive", "/.hub")) for folder in ancestors(skill.span.file)):
        return False
    offered = {offer.tool.name for offer in platform.offers}
    needed = [hermes_tools.tools_of([each]) for each in _conditions(skill, "requires_toolsets")]
    needed += [{each} & hermes_tools.all_tools() for each in _conditions(skill, "requires_tools")]
    # `web_search` is in the browser's toolset too in 0.19, so it alone does not show that one is on.
    needed = [tools - {"web_search"} or tools for tools in needed]
    return all(tools & offered for tools in needed if tools) and offered.isdisjoint(_stands_in_for(skill))


def _stands_in_for(skill: Skill) -> set[str]:
    return hermes_tools.tools_of(_conditions(skill, "fallback_for_toolsets")) | {
        *_conditions(skill, "fallback_for_tools")
    }


def _skill_role(base: Role, skill: Skill) -> Role:
    """A fallback skill names absent tools on purpose."""
    words = frozenset(_stands_in_for(skill))
    return replace(base, name=skill.name, span=skill.span, prompts=skill.prompts, words=words, kind=RoleKind.SKILL)
