"""The starting config that `toolint init` writes. A line is live only where the pairing of files is evident."""

from __future__ import annotations

import glob
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from toolint.analysis.coverage import coverage_of
from toolint.config.file import VERSION
from toolint.model import Role, RoleKind, Span, rough_span
from toolint.project.files import join, parent, suffix
from toolint.project.notebooks import is_notebook
from toolint.project.scripts import is_source
from toolint.run.result import Project
from toolint.safety.escapes import safe

EXPORT = '[{"name": "...", "description": "...", "input_schema": {...}}]'
_GENERAL_WORDS = frozenset({"agent", "agents", "prompt", "prompts", "system", "instructions", "tool", "tools", ""})
_SUGGESTIONS = 4  # commented tables of one kind


class Pair(NamedTuple):
    name: str
    prompt: str
    tool_files: list[str]


class Starter(NamedTuple):
    text: str
    pairs: list[Pair]  # declared as roles
    complete: list[str]  # declared as the list of all tools
    choices: int  # commented settings that a person must settle


def quoted(value: str) -> str:
    """A TOML string, on one line."""
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(char if char.isprintable() else f"\\U{ord(char):08X}" for char in escaped) + '"'


def path_list(paths: Iterable[str], folder: str) -> str:
    """A TOML list of patterns that match just these files, for a config in `folder`."""
    relative = (posixpath.relpath(f"/{path}", f"/{folder}") for path in paths)
    return f"[{', '.join(quoted(glob.escape(path)) for path in relative)}]"


def role_reference(role: Role, roles: Iterable[Role]) -> str:
    """The `name` by which a `[[role]]` amends this role alone."""
    return role.id if any(other.name == role.name and other is not role for other in roles) else role.name


def starter(project: Project) -> Starter:
    prompts = [path for path in project.prompts if _can_be_named(path)]
    tool_files = [path for path in project.tool_files if _can_be_named(path)]
    settled = {role.name for role in project.roles if not _is_guess(role, project)}
    pairs = _pairs(prompts, tool_files, set(settled))
    unpaired = [pair for pair in pairs if not pair.tool_files]
    pairs = [pair for pair in pairs if pair.tool_files]
    is_evident = bool(unpaired and not pairs and _are_all_tools(tool_files, project))
    in_code = _unclaimed_sources(project)
    listed = path_list(tool_files, project.folder) if tool_files else in_code or '["tools.json"]'

    blocks = [
        ["# Settings for toolint. Paths are relative to this file.", f"version = {VERSION}"],
        [
            '# exclude = ["legacy/"]     # files and folders to skip',
            '# fail-on = "warning"       # the default is "error"',
            '# not-tools = ["order_id"]  # words never taken for tool names',
        ],
    ]
    needs_list = bool(unpaired or in_code) or not (pairs or settled)
    if needs_list:
        blocks.append(_all_tools(listed, is_live=is_evident, is_found=bool(tool_files or in_code)))
    for pair in pairs:
        note = "# These files were paired by name. `tools` must hold every tool that the role is given."
        blocks.append([note, *_table(pair, path_list(pair.tool_files, project.folder), project.folder)])
    for pair in unpaired[:_SUGGESTIONS]:
        table = [*_table(pair, listed, project.folder), 'only = ["*"]  # the names that it gets; or use `without`']
        blocks.append(["# If this role gets only some of the tools, uncomment and say which.", *_commented(table)])
    if not prompts and not any(role.prompts for role in project.roles):
        table = ["[[role]]", 'name = "assistant"', 'prompts = ["prompts/assistant.md"]', f"tools = {listed}"]
        blocks.append(["# No prompt was found. Name the files that hold yours.", *_commented(table)])
    gaps = list(_gap_tables(sorted(project.roles, key=lambda role: -len(role.offers))))
    blocks += gaps[:_SUGGESTIONS]
    if more := len(unpaired[_SUGGESTIONS:]) + len(gaps[_SUGGESTIONS:]):
        blocks.append([f"# Roles left out here: {more}. `toolint show` lists them all."])
    text = "\n\n".join("\n".join(block) for block in blocks) + "\n"
    return Starter(text, pairs, tool_files if is_evident else [], len(gaps) + (needs_list and not is_evident))


def _unclaimed_sources(project: Project) -> str:
    """A TOML list of the source files that define tools, if no role has most of those. Else it is empty."""
    held, unheld = coverage_of(project.roles, project.tools)
    files = {rough_span(tool.place).file for tool in (*held, *unheld)} if len(unheld) > len(held) else set()
    patterns = {path: join(parent(path), f"*{suffix(path)}") for path in files if is_source(path)}
    sizes = Counter(patterns.values())
    paths = sorted({pattern if sizes[pattern] > 2 else path for path, pattern in patterns.items()})
    return path_list(paths, project.folder).replace("/[*].", "/*.").replace('"[*].', '"*.') if paths else ""


def _is_guess(role: Role, project: Project) -> bool:
    """Whether it stands only until the config claims its files."""
    return role.kind is RoleKind.SWEEP or role.span.file in project.tool_files


def _can_be_named(path: str) -> bool:
    """In a config, `:` makes a reference to a module; and TOML can't spell a name that is not Unicode."""
    return not re.search(r"[:\\\ud800-\udfff]", path)


def _subject(path: str) -> str:
    """What a file is about: `planner` for `planner_tools.json` and for `planner/prompt.md`. May be empty."""
    for name in (posixpath.basename(path).partition(".")[0], posixpath.basename(parent(path))):
        if words := [word for word in re.split(r"[-_ ]", name.lower()) if word not in _GENERAL_WORDS]:
            return "_".join(words)
    return ""


def _pairs(prompts: Sequence[str], tool_files: Sequence[str], taken: set[str]) -> list[Pair]:
    """Each prompt with the tool file of its subject. A tool file left over may be shared, so then none is paired."""
    subjects = Counter(map(_subject, prompts))
    files = {_subject(path): path for path in tool_files}
    is_evident = len(files) == len(tool_files) and all(subject and subjects[subject] == 1 for subject in files)
    pairs = []
    for prompt in prompts:
        subject = _subject(prompt)
        name, ordinal = subject or "assistant", 1
        while name in taken:  # a namesake would be amended
            ordinal += 1
            name = f"{subject or 'assistant'}-{ordinal}"
        taken.add(name)
        pairs.append(Pair(name, prompt, [files[subject]] if is_evident and subject in files else []))
    return pairs


def _are_all_tools(tool_files: Sequence[str], project: Project) -> bool:
    """Whether the files lie in one folder, and nothing hints at a tool outside them."""
    return (
        len(set(map(parent, tool_files))) == 1
        and set(tool_files) >= set(project.tool_sources)
        and all(role.is_complete for role in project.roles if role.kind is not RoleKind.SWEEP)
    )


def _all_tools(listed: str, *, is_live: bool, is_found: bool) -> list[str]:
    lines = ["# The complete list of tools. With it, a prompt that names any other tool is an error."]
    if is_live:
        return [*lines, "# Add a file if your harness has more tools than these.", f"tools = {listed}"]
    if is_found:
        lines.append("# Uncomment it once it holds them all.")
    else:
        lines.append(f"# Have your harness export its tools as JSON, then uncomment: {EXPORT}")
    return [*lines, f"# tools = {listed}"]


def _table(pair: Pair, tools: str, folder: str) -> list[str]:
    prompts = path_list([pair.prompt], folder)
    return ["[[role]]", f"name = {quoted(pair.name)}", f"prompts = {prompts}", f"tools = {tools}"]


def _place(span: Span) -> str:
    """A notebook's line would mean nothing without its cell."""
    return span.file if is_notebook(span.file) else f"{span.file}:{span.line}"


def _gap_tables(roles: Sequence[Role]) -> Iterator[list[str]]:
    for role in roles:
        gaps = [gap for gap in dict.fromkeys(role.gaps) if gap.hides_tools or gap.about == "prompt"]
        if not gaps or role.kind is RoleKind.SWEEP:
            continue
        lines = [f"{_place(gap.span)}: {gap.about}: {gap.reason.rstrip('.')}." for gap in gaps[:3]]
        table = ["[[role]]", f"name = {quoted(role_reference(role, roles))}"]
        if any(gap.about == "prompt" for gap in gaps):
            table.append('prompts = ["prompt.md"]  # the text that could not be worked out')
        if not role.is_complete:
            table.append("complete = true  # if it has no further tools; else name their files under `tools`")
        yield _commented([*map(safe, [f"Not all of `{role.name}` could be worked out.", *lines]), *table])


def _commented(lines: Iterable[str]) -> list[str]:
    return [f"# {line}" for line in lines]
