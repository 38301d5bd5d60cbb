"""`toolint show` as one page, with no script and no outside resource. A user's text enters only through `_escaped`."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import NamedTuple

from click import unstyle

from toolint.analysis.facts import RoleFacts
from toolint.model import TRUE, Prompt, RoleKind
from toolint.report.parts.budget import caveats, shares_of, verdict
from toolint.report.parts.matrix import MISSING, UNSURE, Cell, cells, tool_order
from toolint.report.parts.summary import gap_line, location
from toolint.report.parts.wrapping import Mark
from toolint.report.show import PROMPT_TITLES, SIGNS, marked, signature
from toolint.run.result import Report, Survey
from toolint.safety.escapes import visible
from toolint.safety.masking import masked
from toolint.wording import counted

_MOST_LEVEL_HEADINGS = 4  # with more roles, their names stand upright
_STATES = {
    "visible": ("●", "visible"),
    "listed": ("◐", "listed by name only"),
    "deferred": ("○", "deferred"),
    MISSING: ("✕", "named but missing"),
    UNSURE: ("?", "named, not known"),
}
_MARKS = {"^": "has", "~": "gated", "!": "lacks", "?": "doubt"}


class _Column(NamedTuple):
    facts: RoleFacts
    anchor: str
    label: str
    cells: dict[str, Cell]

    @property
    def link(self) -> str:
        return f'<a href="#{self.anchor}" title="{_text(self.label)}">{_text(self.label)}</a>'


def roles(survey: Survey, report: Report) -> str:
    css = Path(__file__).with_suffix(".css").read_text(encoding="ascii")
    digest = b64encode(sha256(css.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    lines = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>toolint: what each role sees</title>\n<style>{css}</style>\n</head>\n<body>",
        *_body(survey),
        "</body>\n</html>\n",
    ]
    # ASCII, so that the page survives a shell that redirects in another encoding.
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()


def _escaped(text: str) -> str:
    """For text that is already masked. `::` would start a workflow command if the page went to a CI log."""
    return escape(visible(text)).replace("::", "&#58;&#58;")


def _text(text: str) -> str:
    return _escaped(masked(text))


def _lines(text: str) -> str:
    """Like `_escaped`, but it keeps line breaks."""
    return "\n".join(map(_escaped, text.replace("\r\n", "\n").replace("\t", "    ").split("\n")))


def _body(survey: Survey) -> Iterator[str]:
    columns = list(_columns(survey))
    gaps = list(_gaps(survey))
    yield '<header id="top"><h1>What each role sees</h1>'
    yield f"<p>{counted(len(columns), 'role')}, {counted(survey.tool_count, 'tool')},"
    yield f'<a href="#gaps">{counted(len(gaps), "gap")}</a></p>'
    yield '<nav><a href="#budget">Budget</a> · <a href="#prompts">Prompts</a></nav></header>'
    yield '<div class="overview">'
    yield from _matrix(columns)
    yield from _budgets(columns)
    yield '</div>\n<h2 id="prompts">Prompts</h2>\n<ul class="legend">'
    yield from (f'<li><mark class="{_MARKS[sign]}">name</mark> {meaning}</li>' for sign, meaning in SIGNS.items())
    yield "</ul>"
    for column in columns:
        yield from _role(column, survey)
    yield '<section id="gaps"><h2>Gaps</h2>'
    yield _list(gaps) or '<p class="quiet">None.</p>'
    yield "</section>"


def _columns(survey: Survey) -> Iterator[_Column]:
    names = [role.name for role in survey.roles]
    for index, role in enumerate(survey.roles):
        facts = survey.facts(role)
        namesake = f" ({names[: index + 1].count(role.name)})" if names.count(role.name) > 1 else ""
        yield _Column(facts, f"role-{index + 1}", role.name + namesake, cells(facts))


def _matrix(columns: Sequence[_Column]) -> Iterator[str]:
    """Tools are the rows: there are more of them, and a page scrolls best downwards."""
    yield '<section><h2>Tools</h2>\n<ul class="legend">'
    used = {cell.state for column in columns for cell in column.cells.values()} | {"visible", "deferred", MISSING}
    for state, (sign, meaning) in _STATES.items():
        if state in used:
            yield f'<li><span class="key {state}">{sign}</span> {meaning}</li>'
    yield '<li><span class="key conditional"><small>if</small></span> conditional</li></ul>'
    upright = " upright" if len(columns) > _MOST_LEVEL_HEADINGS else ""
    yield f'<table class="matrix{upright}"><thead><tr><td></td>'
    yield from (f'<th scope="col">{column.link}</th>' for column in columns)
    yield "</tr></thead><tbody>"
    for name in tool_order([column.cells for column in columns]):
        row = "".join(_cell(column, name) for column in columns)
        yield f'<tr><th scope="row">{_text(name)}</th>{row}</tr>'
    yield "</tbody></table>"
    if partial := [column.link for column in columns if not column.facts.role.is_complete]:
        yield f'<p class="quiet note">A hatched cell proves nothing: {", ".join(partial)} may have more tools.</p>'
    yield "</section>"


def _cell(column: _Column, name: str) -> str:
    cell = column.cells.get(name)
    if cell is None:
        return "<td></td>" if column.facts.role.is_complete else '<td class="open"></td>'
    sign, meaning = _STATES[cell.state]
    title = f"{_text(column.label)}, {_text(name)}: {meaning}"
    if cell.when:
        title += f" when {_text(cell.when)}"
        return f'<td class="{cell.state} conditional" title="{title}">{sign}<small>if</small></td>'
    return f'<td class="{cell.state}" title="{title}">{sign}</td>'


def _budgets(columns: Sequence[_Column]) -> Iterator[str]:
    yield '<section class="budgets" id="budget"><h2>Budget</h2>\n<table>'
    for column in columns:
        if column.facts.role.kind is RoleKind.SWEEP:
            yield f'<tr><th scope="row">{column.link}</th><td class="quiet">Its texts make no one request.</td></tr>'
            continue
        shares, context = shares_of(column.facts), column.facts.served.tokens
        needed = sum(share.tokens for share in shares)
        over = ' class="over"' if context and needed > context else ""
        kind = column.facts.tokens.kind
        parts = " ".join(
            f'<span class="share {share.colour}">{share.label} {share.tokens:,}</span>'
            for share in shares
            if share.tokens
        )
        yield f'<tr><th scope="row">{column.link}</th><td><span{over}>{unstyle(verdict(needed, context))}</span>'
        yield f'<span class="quiet">({kind})</span>{_bar(column.facts)}<div class="quiet">{parts}</div></td></tr>'
    yield "</table></section>"


def _bar(facts: RoleFacts) -> str:
    """The frame is the context, so what does not fit stands outside it. SVG, since the policy bars inline styles."""
    shares, context = shares_of(facts), facts.served.tokens
    scale = max(sum(share.tokens for share in shares), context or 0, 1)
    shapes, reached = [], 0
    for share in shares:
        if share.tokens:
            place = f'x="{reached / scale:.3%}" width="{share.tokens / scale:.3%}"'
            shapes.append(f'<rect class="{share.colour}" {place} y="3" height="10"/>')
        reached += share.tokens
    if context:
        shapes.append(f'<rect class="context" width="{context / scale:.3%}" height="16"/>')
    return f'<svg class="bar" aria-hidden="true">{"".join(shapes)}</svg>'


def _role(column: _Column, survey: Survey) -> Iterator[str]:
    facts, role = column.facts, column.facts.role
    about = filter(None, (location(role.span, survey), role.variant, role.reader, facts.model))
    yield f'<section class="role" id="{column.anchor}"><h3>{_text(column.label)}</h3>'
    yield f'<span class="quiet">{" · ".join(map(_text, about))} · <a href="#top">top</a></span>'
    for prompt in role.prompts:
        if prompt.text:
            yield from _prompt(facts, survey, prompt)
    if not any(prompt.text for prompt in role.prompts):
        yield '<p class="quiet">No prompt is known.</p>'
    notes = [
        f"<b>✕</b> {_text(cell.named_by or '')} names <code>{_text(name)}</code>, which this role lacks."
        for name, cell in column.cells.items()
        if cell.state == MISSING
    ]
    yield _list([*notes, *(f"<b>Gap</b> {_gap(gap_line(gap, survey))}" for gap in role.gaps)])
    yield from _tools(facts, survey)
    if role.kind is not RoleKind.SWEEP:
        yield f"<details><summary>How the budget was counted</summary>{_list([*map(_text, caveats(facts))])}</details>"
    yield "</section>"


def _prompt(facts: RoleFacts, survey: Survey, prompt: Prompt) -> Iterator[str]:
    """At its fullest, then each other branch that names a further tool."""
    seen: set[tuple[str, str]] = set()
    for index, rendering in enumerate(prompt.text.renderings()):
        shown, marks = marked(facts, survey, rendering)
        named = {(shown[mark.start : mark.end], mark.sign) for mark in marks}
        if index == 0 or named - seen:
            branch = ", in another branch" if index else ", at its fullest" if prompt.text.is_conditional else ""
            yield f"<h4>{PROMPT_TITLES[prompt.kind]}{branch}</h4><pre>{_with_marks(shown, marks)}</pre>"
        seen |= named


def _with_marks(text: str, marks: Sequence[Mark]) -> str:
    text = masked(text).rstrip()  # before it is cut, so that no mark can split a secret
    parts, position = [], 0
    for start, end, sign in sorted(marks):
        if start >= position:
            word = f'<mark class="{_MARKS[sign]}" title="{SIGNS[sign]}">{_lines(text[start:end])}</mark>'
            parts += [_lines(text[position:start]), word]
            position = end
    return "".join(parts) + _lines(text[position:])


def _tools(facts: RoleFacts, survey: Survey) -> Iterator[str]:
    role, costs = facts.role, facts.tokens.per_tool
    if not role.offers:
        return
    yield f"<details><summary>{counted(len(facts.offers), 'tool' if role.is_complete else 'known tool')}</summary>"
    yield '<table class="tools"><tr><th>Tokens</th><th>Tool</th><th>Offered</th><th>Description</th></tr>'
    for offer in sorted(role.offers, key=lambda offer: -costs.get(offer.tool.name, 0)):
        tool = offer.tool
        cost = f"{costs[tool.name]:,}" if tool.name in costs else "?"
        when = "" if offer.when is TRUE else f" when {_text(offer.when.describe())}"
        description = _lines(survey.printable.shown(tool.description).strip())
        yield f"<tr><td>{cost}</td><td><code>{_text(tool.name + signature(offer))}</code></td>"
        yield f"<td>{offer.exposure.value}{when}</td><td>{description}</td></tr>"
    yield "</table></details>"


def _gaps(survey: Survey) -> Iterator[str]:
    """Each once, with those of the roles shown that share it."""
    shared = {gap: list[str]() for role, gap in survey.gaps if role is None}
    for role in survey.roles:
        for gap in role.gaps:
            shared.setdefault(gap, []).append(role.name)
    yield from (_gap(gap_line(gap, survey, names)) for gap, names in shared.items())
    yield from (_text(f"{survey.path(fault.file)} can't be read: {fault.reason}") for fault in survey.faults)


def _gap(line: str) -> str:
    return _text(line.removeprefix("- "))


def _list(items: Sequence[str]) -> str:
    return f'<ul class="notes">{"".join(f"<li>{item}</li>" for item in items)}</ul>' if items else ""
