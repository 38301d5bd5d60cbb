"""The frame of the page: its policy, its header, the order of its sections, and the gaps."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from toolint.report.html import findings, matrix, role_list, tool_list
from toolint.report.html.markup import fold, notes, prose
from toolint.report.html.outline import Outline
from toolint.report.parts.summary import gap_line
from toolint.run.result import Report, Survey
from toolint.wording import counted

_MOST_GAPS_LISTED = 10
# Hidden until its script runs.
_FINDER = (
    '<div id="finder" hidden><input type="text" role="combobox" aria-controls="matches" aria-expanded="false"'
    ' aria-autocomplete="list" aria-label="Find a role, tool or rule" placeholder="Find a role, tool or rule ( / )"'
    ' autocomplete="off" autocapitalize="off" spellcheck="false">'
    '<ul id="matches" role="listbox" aria-label="Matches" tabindex="-1" hidden></ul></div>'
)


def roles(survey: Survey, report: Report) -> str:
    """Shows the roles of `survey`, with those findings of `report` that concern them."""
    css, script = (Path(__file__).with_name(name).read_text(encoding="ascii") for name in ("page.css", "finder.js"))
    policy = (
        f"default-src 'none'; style-src {_hash(css)}; script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    lines = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>toolint: what each role sees</title>\n<style>{css}</style>\n</head>\n<body>",
        *filter(None, _body(Outline(survey, report), report)),
        f"<script>{script}</script>\n</body>\n</html>\n",
    ]
    # ASCII, so that the page survives a shell that redirects in another encoding.
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _body(outline: Outline, report: Report) -> Iterator[str]:
    gaps = [prose(gap.removeprefix("- ")) for gap in _gaps(outline.survey)]
    links = {
        "findings": counted(len(outline.findings), "finding"),
        "matrix": "matrix",
        "roles": counted(len(outline.roles), "role"),
        "tools": counted(outline.survey.tool_count, "tool"),
        "gaps": counted(len(gaps), "gap"),
    }
    yield "<header><h1>What each role sees</h1><nav>"
    yield from (f'<a href="#{anchor}">{label}</a>' for anchor, label in links.items())
    yield f"</nav>{_FINDER}</header>\n<main>"
    yield from findings.section(outline, report)
    yield from matrix.section(outline)
    yield from role_list.section(outline)
    yield from tool_list.section(outline)
    yield '<section id="gaps"><h2>Gaps</h2>'
    yield notes(gaps[:_MOST_GAPS_LISTED]) or '<p class="quiet">None.</p>'
    if rest := gaps[_MOST_GAPS_LISTED:]:
        yield fold(f"{len(rest):,} more", notes(rest))
    yield "</section>\n</main>"


def _gaps(survey: Survey) -> Iterator[str]:
    """Each once, with those of the roles shown that share it."""
    shared = {gap: list[str]() for role, gap in survey.gaps if role is None}
    for role in survey.roles:
        for gap in role.gaps:
            shared.setdefault(gap, []).append(role.name)
    yield from (gap_line(gap, survey, names) for gap, names in shared.items())
    yield from (f"{survey.path(fault.file)} can't be read: {fault.reason}" for fault in survey.faults)
