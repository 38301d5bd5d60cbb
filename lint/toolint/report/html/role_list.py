"""One fold for each role: its budget outside, and its prompts, tools and gaps inside."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from click import unstyle

from toolint.analysis.facts import RoleFacts
from toolint.model import TRUE, RoleKind
from toolint.report.html.findings import backlinks, badges, passage_anchor
from toolint.report.html.markup import entry, fold, legend, lines, notes, prose, text
from toolint.report.html.outline import Outline, RoleEntry
from toolint.report.parts.budget import caveats, shares_of, verdict
from toolint.report.parts.summary import gap_line, location
from toolint.report.parts.wrapping import Mark
from toolint.report.show import SIGNS
from toolint.safety.masking import masked
from toolint.wording import counted

_MARKS = {"^": "has", "~": "gated", "!": "lacks", "?": "doubt"}
_MOST_UNFOLDED = 3
_LONGEST_UNFOLDED = 3000  # characters of all prompts, which would otherwise hide the next role


def section(outline: Outline) -> Iterator[str]:
    roles = outline.roles
    length = sum(len(passage.text) for role in roles for passage in role.passages)
    is_open = len(roles) == 1 or (len(roles) <= _MOST_UNFOLDED and length <= _LONGEST_UNFOLDED)
    yield '<section id="roles"><h2>Roles and their prompts</h2>'
    sending = [role.facts for role in roles if _sends(role.facts)]
    if not is_open:
        used = {share.label: share.colour for facts in sending for share in shares_of(facts) if share.tokens}
        yield legend(f'<span class="share {colour}">{label}</span>' for label, colour in used.items())
    # Bars with no context to fill share one scale, or each would look full.
    scale = max((_needed(facts) for facts in sending if not facts.served.tokens), default=0)
    for role in roles:
        hint = " · ".join(filter(None, (role.facts.role.variant, location(role.facts.role.span, outline.survey))))
        content = "\n".join(_content(role, outline))
        yield entry("role", role.label, role.anchor, _summary(role, hint, scale), content, hint=hint, is_open=is_open)
    yield "</section>"


def _sends(facts: RoleFacts) -> bool:
    """The sweep's texts make no one request."""
    return facts.role.kind is not RoleKind.SWEEP


def _needed(facts: RoleFacts) -> int:
    return sum(share.tokens for share in shares_of(facts))


def _summary(role: RoleEntry, hint: str, scale: int) -> str:
    facts, budget = role.facts, ""
    if _sends(facts):
        needed, context = _needed(facts), facts.served.tokens
        over = ' class="over"' if context and needed > context else ""
        words = unstyle(verdict(needed, context)) if context else counted(needed, "token")
        least = "at least " if facts.tokens.kind == "lower bound" else ""
        budget = f"{_bar(facts, max(needed, context or scale, 1))}<span{over}>{least}{words}</span>"
    return (
        f'<span class="who"><b>{text(role.label)}</b> {badges(role.findings)} '
        f'<span class="preview">{text(hint)}</span></span>'
        f'<span class="count">{_tool_count(facts)}</span><span class="budget">{budget}</span>'
    )


def _tool_count(facts: RoleFacts) -> str:
    return counted(len(facts.offers), "tool" if facts.role.is_complete else "known tool")


def _bar(facts: RoleFacts, scale: int) -> str:
    """The frame is the context, so what does not fit stands outside it. SVG, since the policy bars inline styles."""
    shares, context = shares_of(facts), facts.served.tokens
    shapes, reached = [], 0
    for share in shares:
        if share.tokens:
            place = f'x="{reached / scale:.3%}" width="{share.tokens / scale:.3%}"'
            shapes.append(f'<rect class="{share.colour}" {place} y="2" height="8"/>')
        reached += share.tokens
    if context:
        shapes.append(f'<rect class="context" width="{context / scale:.3%}" height="12"/>')
    return f'<svg class="bar" aria-hidden="true">{"".join(shapes)}</svg>'


def _content(entry: RoleEntry, outline: Outline) -> Iterator[str]:
    facts, role = entry.facts, entry.facts.role
    about = filter(None, (location(role.span, outline.survey), role.variant, role.reader, facts.model))
    yield f'<p class="quiet">{" · ".join(map(text, about))}</p>'
    yield backlinks(entry.findings)
    if role.offers:
        yield fold(_tool_count(facts), _tools(facts, outline))
    if _sends(facts):
        shares = " ".join(
            f'<span class="share {share.colour}">{share.label} {share.tokens:,}</span>'
            for share in shares_of(facts)
            if share.tokens
        )
        yield fold(f"<span>Tokens ({facts.tokens.kind}): {shares}</span>", notes(map(prose, caveats(facts))))
    if role.gaps:
        gaps = (prose(gap_line(gap, outline.survey).removeprefix("- ")) for gap in role.gaps)
        yield fold(counted(len(role.gaps), "gap"), notes(gaps))
    yield from _prompts(entry)


def _tools(facts: RoleFacts, outline: Outline) -> str:
    """The heaviest first."""
    costs, rows = facts.tokens.per_tool, []
    for offer in sorted(facts.role.offers, key=lambda offer: -costs.get(offer.tool.name, 0)):
        name = offer.tool.name
        cost = f"{costs[name]:,}" if name in costs else "?"
        when = "" if offer.when is TRUE else f" when {prose(offer.when.describe())}"
        rows.append(f"<tr><td>{cost}</td><td>{outline.tools[name].link}</td><td>{offer.exposure}{when}</td></tr>")
    return f'<table class="offers"><tr><th>Tokens</th><th>Tool</th><th>Offered</th></tr>{"".join(rows)}</table>'


def _prompts(role: RoleEntry) -> Iterator[str]:
    anchors = {each.finding: each.anchor for each in role.findings}
    for index, passage in enumerate(role.passages):
        links = {
            mark: f'id="{passage_anchor(role, index, mark.start)}" href="#{anchors[finding]}"'
            for finding, mark in reversed(passage.findings.items())  # so that the worst is the one that stays
            if mark
        }
        yield f'<h3 id="{passage_anchor(role, index)}">{passage.title}</h3>'
        yield f"<pre>{with_marks(passage.text, passage.marks, links)}</pre>"
    if not role.passages:
        yield '<p class="quiet">No prompt is known.</p>'
    if used := {mark.sign for passage in role.passages for mark in passage.marks}:
        yield legend(f'<mark class="{_MARKS[sign]}">name</mark> {SIGNS[sign]}' for sign in SIGNS if sign in used)


def with_marks(prompt: str, marks: Sequence[Mark], links: Mapping[Mark, str]) -> str:
    """`links` has the attributes of the link around each mark that has a finding."""
    prompt = masked(prompt).rstrip()  # before it is cut, so that no mark can split a secret
    parts, position = [], 0
    for mark in marks:
        start, end, sign = mark
        word = f'<mark class="{_MARKS[sign]}" title="{SIGNS[sign]}">{lines(prompt[start:end])}</mark>'
        parts += [lines(prompt[position:start]), f"<a {links[mark]}>{word}</a>" if mark in links else word]
        position = end
    return "".join(parts) + lines(prompt[position:])
