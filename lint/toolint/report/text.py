"""Text for a terminal. It is always styled; the command line strips the styles where they are unwanted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from click import style

from toolint.model import TRUE, Exposure, Finding, Offer, Role, Severity, Span, Text
from toolint.report.excerpt import Excerpts
from toolint.report.result import Report, Survey
from toolint.report.safety import masked, safe, visible
from toolint.report.summary import gap_line, listed, location, swept, tally, unchecked, worst_first

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_FRAME = "blue"
_PROMPT_TITLES = {"system": "prompt", "task": "task", "occasional": "prompt, on request"}


def findings(report: Report) -> str:
    excerpts = Excerpts(report.survey.files)
    lines = [line for group in _groups(report.findings) for line in _diagnostic(group, report.survey, excerpts)]
    return "\n".join([*lines, *unchecked(report.survey), *swept(report.survey), style(tally(report), bold=True), ""])


def roles(survey: Survey) -> str:
    return "\n".join("".join(f"{line}\n" for line in _role(role, survey)) for role in survey.roles)


def _groups(found: Iterable[Finding]) -> Iterable[list[Finding]]:
    """Repeats of one name, which one remedy mends, are told once."""
    groups: dict[object, list[Finding]] = {}
    for each in worst_first(found):
        key = (each.rule, each.severity, each.tool, each.roles, each.when, each.help) if each.tool else each
        groups.setdefault(key, []).append(each)
    return groups.values()


def _diagnostic(group: list[Finding], survey: Survey, excerpts: Excerpts) -> Iterator[str]:
    first, *repeats = group
    colour = _COLOURS[first.severity]
    margin = " " * max(len(str(span.line)) for span in (first.span, *(related.span for related in first.related)))

    def frame(text: str) -> str:
        return style(text, fg=_FRAME, bold=True)

    def quote(span: Span, mark: str, mark_colour: str) -> Iterator[str]:
        yield f"{margin}{frame('-->')} {safe(location(span, survey))}"
        if shown := excerpts.at(span):
            bar = f"{margin} {frame('|')}"
            yield bar
            yield f"{frame(f'{span.line:>{len(margin)}} |')} {shown.text}"
            yield f"{bar} {' ' * shown.indent}{style(mark * shown.length, fg=mark_colour, bold=True)}"

    def note(label: str, text: str) -> str:
        return f"{margin} {frame('=')} {style(label, bold=True)}: {safe(text)}"

    yield style(f"{first.severity}[{first.rule}]", fg=colour, bold=True) + style(f": {safe(first.message)}", bold=True)
    yield from quote(first.span, "^", colour)
    for span, label in first.related:
        yield f"{style('note', fg='green', bold=True)}: {safe(label)}"
        yield from quote(span, "-", _FRAME)
    for repeat in repeats:
        different = "" if repeat.message == first.message else f": {repeat.message}"
        yield note("also", location(repeat.span, survey) + different)
    if any(f"`{role}`" not in first.message for role in first.roles):
        yield note("roles" if len(first.roles) > 1 else "role", listed(first.roles))
    if first.when:
        yield note("when", first.when)
    yield note("help", first.help)
    yield ""


def _role(role: Role, survey: Survey) -> Iterator[str]:
    yield f"{style('role', fg='green', bold=True)} {style(safe(role.name), bold=True)}"
    facts = {"id": survey.role_id(role), "at": location(role.span, survey), "reader": role.reader, "model": role.model}
    yield from (f"  {label}: {safe(value)}" for label, value in facts.items() if value)
    for prompt in role.prompts:
        if prompt.text:
            yield _title(_PROMPT_TITLES[prompt.kind] + (", at its fullest" if prompt.text.is_conditional else ""))
            yield from _quoted(prompt.text, "    ")
    yield _title(f"tools ({len(role.offers)}{'' if role.is_complete else ' known'})")
    for offer in role.offers:
        yield f"    - {style(safe(offer.tool.name), bold=True)}{safe(_signature(offer) + _terms(offer))}"
        yield from _quoted(offer.tool.description, "      ")
    if role.gaps:
        yield _title("gaps")
        yield from (f"    {gap_line(gap, survey)}" for gap in role.gaps)


def _title(title: str) -> str:
    return f"  {style(title, bold=True)}:"


def _quoted(text: Text, indent: str) -> Iterator[str]:
    shown = masked(text.fullest().shown()).strip("\n").rstrip()
    for line in shown.split("\n") if shown else ():
        yield f"{indent}{style('|', fg=_FRAME)} {visible(line)}".rstrip()


def _signature(offer: Offer) -> str:
    """The parameters, with `?` after each optional one, and `...` where some are unknown."""
    if offer.tool.schema is None:
        return ""
    properties, required = offer.tool.schema.get("properties"), offer.tool.schema.get("required")
    names = [name for name in properties if isinstance(name, str)] if isinstance(properties, dict) else []
    shown = [name if isinstance(required, list | tuple) and name in required else f"{name}?" for name in names]
    return f"({', '.join(shown if offer.tool.schema_is_complete else [*shown, '...'])})"


def _terms(offer: Offer) -> str:
    exposure = "" if offer.exposure is Exposure.VISIBLE else f", {offer.exposure}"
    return exposure + ("" if offer.when is TRUE else f", when {offer.when.describe()}")
