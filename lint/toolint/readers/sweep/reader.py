"""Gathers the prompts that no role claims and every tool of the scope, and makes one role of them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from toolint.model import EMPTY, Fault, Gap, Offer, Prompt, Role, RoleKind, Scope, Span, Text, Tool, rough_span
from toolint.model.gap import UNCONFIRMED
from toolint.project.files import Unreadable, stem
from toolint.project.scripts import is_source
from toolint.readers.claims import Use
from toolint.readers.context import Context
from toolint.readers.sweep.in_settings import prompts_in_settings
from toolint.readers.sweep.loose_prompts import loose_prompt_files
from toolint.readers.sweep.loose_tools import complete_list, loose_tool_files
from toolint.readers.sweep.shaped import tools_by_shape, without_read
from toolint.readers.sweep.signs import scripts_with_prompts, with_signs_of_prompts


def sweep(context: Context, earlier: Scope) -> Scope:
    """The tools that only their shape shows, and one swept role if there is anything to check."""
    # A host's roles, such as Claude Code's subagents, work on the project and are no part of it.
    roles = [role for role in earlier.roles if not role.host]
    offered = list(dict.fromkeys(offer.tool for role in roles for offer in role.offers))
    listed, faults = complete_list(context, earlier)
    in_files, unparsed = loose_tool_files(context)
    read = list(dict.fromkeys([*earlier.tools, *offered]))
    declared = [each.tool for each in listed if isinstance(each, Offer)]
    in_data = [tool for tools in in_files.values() for tool in tools]
    shaped = without_read([*declared, *in_data], read)
    shaped += (
        tool for tool in tools_by_shape(context, read) if _is_unread(context, rough_span(tool.place).file, in_files)
    )
    files = loose_prompt_files(context)
    bare_lists = [role.span.file for role in roles if context.claims.has(role.span.file, Use.TOOL_LIST)]
    found = Scope(
        earlier.folder,
        tools=tuple(shaped),
        faults=tuple(faults),
        gaps=tuple(unparsed),
        loose_prompts=tuple(files),
        tool_files=tuple(sorted({*bare_lists, *in_files})),
    )
    # Where tools share a name, the complete list has the last word on its parameters.
    names = {tool.name for tool in declared}
    others = {(tool.name, tool.place): tool for tool in (*read, *shaped) if tool.name not in names}
    tools = [*declared, *others.values()]
    if not tools:
        return found

    prompts, unreadable = _prompts(context, files, roles)
    # A tool that a reader saw, and saw given to no one, reaches no model.
    is_paired = bool(roles) and all(role.is_complete for role in roles)
    held = {(tool.name, rough_span(tool.place)) for tool in offered}
    unclaimed = {
        tool
        for tool in (*declared, *shaped, *(() if is_paired else read))
        if (tool.name, at := rough_span(tool.place)) not in held and context.layout.is_selected(at.file)
    }.intersection(tools)
    found = replace(found, faults=(*faults, *unreadable))
    if not prompts and not any(_may_name_a_tool(tool) or not roles for tool in unclaimed):
        return found
    # A list that can't be read is no complete list.
    gaps = [*(each for each in listed if isinstance(each, Gap)), *(Gap(fault.span, fault.reason) for fault in faults)]
    return replace(found, roles=(_role(context, roles, prompts, tools, unclaimed, gaps),))


def _role(
    context: Context,
    roles: Sequence[Role],
    prompts: Sequence[tuple[str, Text]],
    tools: Sequence[Tool],
    unclaimed: set[Tool],
    gaps: list[Gap],
) -> Role:
    """One role for all the texts, which keeps the cost at prompts plus tools."""
    span = Span(prompts[0][0] if prompts else min(rough_span(tool.place).file for tool in unclaimed))
    words = {word for role in roles for word in role.words}
    if not context.config.tool_files:
        remedy = "If one file lists every tool, name it with `--tools FILE` or `tools = [...]`."
        gaps = [Gap(span, UNCONFIRMED, remedy=remedy)]
        gaps += [gap for role in roles for gap in role.gaps if gap.hides_tools and gap.kind == "outside"][:1]
        words |= {stem(path) for path, _ in prompts}
        words -= {alias for tool in tools for alias in tool.aliases}
    return Role(
        name="sweep",
        reader="sweep",
        span=span,
        prompts=tuple(Prompt(text) for _, text in prompts),
        offers=tuple(Offer(tool if tool in unclaimed else _without_texts(tool)) for tool in tools),
        gaps=tuple(gaps),
        kind=RoleKind.SWEEP,
        peers=frozenset(peer for role in roles for peer in role.peers),
        words=frozenset(words),
    )


def _is_unread(context: Context, file: str, tool_files: Collection[str]) -> bool:
    """Whether no reader of data files has taken a file since its tools were found."""
    return is_source(file) or not (file in tool_files or file in context.claims)


def _prompts(
    context: Context, files: Sequence[str], roles: Sequence[Role]
) -> tuple[list[tuple[str, Text]], list[Fault]]:
    prompts, faults = list(prompts_in_settings(context)), []
    is_selected = context.layout.is_selected
    for path in filter(is_selected, files):
        from toolint.readers.files.loaders import file_prompt

        context.progress(path)
        try:
            prompts.append((path, file_prompt(context, path)))
        except Unreadable as error:
            faults.append(error.fault)
    if paths := list(filter(is_selected, with_signs_of_prompts(context.paths))):
        from toolint.readers.sweep.constants import prompt_constants

        prompts += prompt_constants(context, paths, _shown_strings(roles))
    if paths := list(filter(is_selected, scripts_with_prompts(context.paths))):
        from toolint.readers.script.constants import prompts_in_scripts

        prompts += prompts_in_scripts(context, paths, _shown_strings(roles))
    return [(path, text) for path, text in prompts if text.flat.strip()], faults


def _shown_strings(roles: Sequence[Role]) -> set[Span]:
    """Where the string literals are that some role shows its model."""
    texts = [prompt.text for role in roles for prompt in role.prompts]
    for tool in {offer.tool for role in roles for offer in role.offers}:
        texts += (tool.description, *tool.parameter_texts, *tool.results)
    return {piece.origin.span for text in texts for piece in text.pieces if piece.origin}


def _may_name_a_tool(tool: Tool) -> bool:
    return any(re.search(r"[_`(]|[a-z][A-Z]|\btool\b", text.flat) for text in (tool.description, *tool.parameter_texts))


def _without_texts(tool: Tool) -> Tool:
    """For a tool whose texts another role checks, or that lies outside the named paths."""
    return replace(tool, description=EMPTY, parameter_texts=(), results=())
