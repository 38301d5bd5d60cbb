"""One fold for each tool's name, from A to Z: who has it, who names it in vain, and what the model is told of it."""

from __future__ import annotations

from collections.abc import Iterator

from toolint.model import rough_span
from toolint.report.html.findings import backlinks, badges
from toolint.report.html.markup import entry, few, lines, notes, prose, text
from toolint.report.html.matrix import STATES
from toolint.report.html.outline import Outline, ToolEntry
from toolint.report.parts.summary import location
from toolint.report.show import signature
from toolint.run.result import Survey
from toolint.wording import counted


def section(outline: Outline) -> Iterator[str]:
    yield '<section id="tools"><h2>Tools from A to Z</h2>\n<div class="index">'
    for tool in outline.tools.values():
        holders = sum(role.has(tool.name) for role in tool.roles)
        hint = counted(holders, "role") if holders else "only named"
        summary = f'<code>{text(tool.name)}</code> {badges(tool.findings)} <span class="preview">{hint}</span>'
        content = notes(_standings(tool)) + backlinks(tool.findings) + "".join(_definitions(tool, outline.survey))
        yield entry("tool", tool.name, tool.anchor, summary, content, hint=hint)
    yield "</div></section>" if outline.tools else '</div><p class="quiet">No tool is known.</p></section>'


def _standings(tool: ToolEntry) -> Iterator[str]:
    """The tool's row of the matrix, in words."""
    groups: dict[tuple[str, str | None], list[str]] = {}
    for role in tool.roles:
        cell = role.cells[tool.name]
        groups.setdefault((cell.state, cell.when), []).append(role.link)
    for (state, when), links in groups.items():
        sign, meaning = STATES[state]
        key = f'<span class="key {state}{" conditional" if when else ""}">{sign}</span>'
        yield f"{key} {meaning}{f' when {prose(when)}' if when else ''}: {few(links)}"


def _definitions(tool: ToolEntry, survey: Survey) -> Iterator[str]:
    """Each once. Roles may have different tools of one name, and then each definition says whose it is."""
    groups: dict[tuple[str, str, str], dict[str, None]] = {}
    for role in tool.roles:
        for offer in role.facts.offers.get(tool.name, ()):
            place = "built in" if offer.tool.builtin else location(rough_span(offer.tool.place), survey)
            description = survey.printable.shown(offer.tool.description).strip()
            groups.setdefault((signature(offer), place, description), {})[role.link] = None
    for (parameters, place, description), links in groups.items():
        whose = f" · of {few([*links])}" if len(groups) > 1 else ""
        yield f'<h3><code>{text(tool.name + parameters)}</code></h3><div class="quiet">{text(place)}{whose}</div>'
        if description:
            yield f"<pre>{lines(description)}</pre>"
