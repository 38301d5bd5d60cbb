"""The message for a run that finds no role: which files were read, and the config that would declare a role."""

from __future__ import annotations

from collections import Counter

from toolint.project.files import join, parent, suffix
from toolint.run.result import Project, Survey
from toolint.run.starter_config import EXPORT, path_list
from toolint.safety.escapes import safe
from toolint.wording import counted, listed

_KINDS_LISTED = 5
_FILES_LISTED = 8


def advice(survey: Survey) -> list[str]:
    lines = [_looked_at(survey)]
    useful = [project for project in survey.projects if project.prompts or project.tool_sources]
    for project in (useful or survey.projects or [Project("")])[:1]:
        lines += _next_step(project, survey)
        if project.config_file is None:
            lines.append("`toolint init` writes a starting config.")
    lines.append("For a program in any language, `toolint record -- COMMAND` saves the requests that it sends.")
    return [safe(line) for line in lines]


def _looked_at(survey: Survey) -> str:
    kinds = Counter(suffix(path) for project in survey.projects for path in project.paths)
    commonest = [f"{count:,} {kind}" for kind, count in kinds.most_common() if kind][:_KINDS_LISTED]
    return (
        f"Looked at {counted(kinds.total(), 'file')}{' (' + ', '.join(commonest) + ')' if commonest else ''}"
        " for agents and model calls in Python, agent files, saved requests, prompts and tool definitions."
        " Tests, virtual environments, and git-ignored or excluded files count only when you name them."
    )


def _next_step(project: Project, survey: Survey) -> list[str]:
    config = project.config_file or join(project.folder, "toolint.toml")
    is_shared = config.endswith("pyproject.toml")
    where = f"`{survey.path(config)}`"
    prompts, tool_files = (
        listed([survey.path(path) for path in paths]) for paths in (project.prompts, project.tool_sources)
    )
    if prompts and not tool_files:
        place = "under `[tool.toolint]` in" if is_shared else "at the top of"
        return [
            f"Found prompts ({prompts}), but no tools to check them against. Export your tools as JSON:",
            f"    {EXPORT}",
            f"Then pass `--tools tools.json`, or put this {place} {where}:",
            '    tools = ["tools.json"]',
        ]
    if tool_files:
        found = f"Found tools ({tool_files}), but no prompt{' that goes with them' if prompts else ''}."
    else:
        found = f"Found no prompt and no tool. Save one request body as JSON, or export your tools as {EXPORT}."
    if files := project.tool_files[:_FILES_LISTED]:
        tools = path_list(files, parent(config))
    else:
        tools = '["tools.json"]  # or "module:NAME", for a list in Python'
    return [
        f"{found} Name your files in {where}:",
        "    [[tool.toolint.role]]" if is_shared else "    [[role]]",
        '    name = "assistant"',
        '    prompts = ["prompts/assistant.md"]',
        f"    tools = {tools}",
    ]
