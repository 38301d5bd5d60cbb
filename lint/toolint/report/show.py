"""`toolint show` for a terminal. It is always styled; the command line strips the styles where they are unwanted."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from textwrap import wrap

from click import style

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Mention
from toolint.model import TRUE, Exposure, Offer, RoleKind, Text, any_of
from toolint.report.parts import rulings
from toolint.report.parts.budget import budget
from toolint.report.parts.summary import gap_line, location
from toolint.report.parts.wrapping import SIGN_COLOURS, Mark, quoted, wrapped
from toolint.run.result import Survey
from toolint.safety.escapes import inert, safe
from toolint.wording import counted

WIDTH = 80
_INDENT = "    "
PROMPT_TITLES = {"system": "prompt", "task": "task", "occasional": "prompt, on request"}
_EXPOSURES = {
    Exposure.VISIBLE: "visible tools",
    Exposure.LISTED: "listed tools, of which only the names show",
    Exposure.DEFERRED: "deferred tools, which a search must find",
}
SIGNS = {
    "^": "the role has this tool",
    "~": "it has it only under a condition, or once it is loaded",
    "!": "it lacks this tool",
    "?": "it is not among the tools that are known, or may be no tool",
}


def roles(survey: Survey, *, with_texts: bool = False, width: int = WIDTH) -> str:
    blocks = [list(_role(survey.facts(role), survey, with_texts, width)) for role in survey.roles]
    if blocks and not with_texts:
        blocks.append(["`--role NAME` adds a role's texts, and why each name there is a tool or not."])
    return "\n".join("".join(f"{line}\n" for line in block) for block in blocks)


def _role(facts: RoleFacts, survey: Survey, with_texts: bool, width: int) -> Iterator[str]:
    role = facts.role
    yield f"{style('role', fg='green', bold=True)} {style(safe(role.name), bold=True)}"
    about = {"id": survey.role_id(role), "at": location(role.span, survey), "reader": role.reader, "model": facts.model}
    # Left whole, so that a path can be clicked and an id copied.
    yield from (f"  {label}: {safe(value)}" for label, value in about.items() if value)
    if role.kind is not RoleKind.SWEEP:  # its texts make no one request
        yield from budget(facts, width)
    if with_texts:
        yield from _prompts(facts, survey, width)
    for exposure in Exposure:
        if offers := [offer for offer in role.offers if offer.exposure is exposure]:
            yield from _tools(facts, survey, offers, with_texts, width)
    if not role.offers:
        yield f"{_title('tools')} none{'' if role.is_complete else ' known'}"
    for verdict, title in rulings.TITLES.items() if with_texts else ():
        if reasons := list(rulings.reasons(facts, survey, verdict)):
            yield _title(title)
        for reason, names in reasons:
            yield from wrapped(f"{reason}:", width, _INDENT)
            yield from wrapped(names, width, _INDENT + "  ")
    if role.gaps:
        yield _title("gaps")
        for gap in role.gaps:
            yield from _gap(gap_line(gap, survey, with_kind=True), width)


def _gap(line: str, width: int) -> Iterator[str]:
    """Broken only between words, so that its path and its setting can be copied."""
    parts = wrap(
        line, max(width - len(_INDENT), 1), subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return (inert(_INDENT + part) for part in parts)


def _title(title: str) -> str:
    return f"  {style(title, bold=True)}:"


def _tools(facts: RoleFacts, survey: Survey, offers: list[Offer], with_texts: bool, width: int) -> Iterator[str]:
    """The heaviest first."""
    costs = facts.tokens.per_tool
    number = f"{len(offers):,}{'' if facts.role.is_complete else ' known'}"
    total = sum(costs.get(name, 0) for name in {offer.tool.name for offer in offers})
    yield f"{_title(f'{_EXPOSURES[offers[0].exposure]} ({number})')} {counted(total, 'token')}"
    digits = len(f"{max(costs.values(), default=0):,}")
    margin = _INDENT + " " * (digits + 4)
    for offer in sorted(offers, key=lambda offer: -costs.get(offer.tool.name, 0)):
        cost = f"{costs[offer.tool.name]:,}" if offer.tool.name in costs else "?"
        yield from wrapped(offer.tool.name + signature(offer), width, f"{_INDENT}{cost:>{digits}}  ", margin)
        if offer.when is not TRUE:
            yield from (style(line, fg="yellow") for line in wrapped(f"when {offer.when.describe()}", width, margin))
        if with_texts:
            yield from quoted(survey.printable.shown(offer.tool.description).strip("\n"), width, margin)


def signature(offer: Offer) -> str:
    """The parameters, with `?` after each optional one, and `...` where some are unknown."""
    if offer.tool.schema is None:
        return ""
    properties, required = offer.tool.schema.get("properties"), offer.tool.schema.get("required")
    names = [name for name in properties if isinstance(name, str)] if isinstance(properties, dict) else []
    shown = [name if isinstance(required, (list, tuple)) and name in required else f"{name}?" for name in names]
    return f"({', '.join(shown if offer.tool.schema_is_complete else [*shown, '...'])})"


def _prompts(facts: RoleFacts, survey: Survey, width: int) -> Iterator[str]:
    signs: set[str] = set()
    for prompt in facts.role.prompts:
        if prompt.text:
            shown, marks = marked(facts, survey, prompt.text.fullest())
            signs.update(mark.sign for mark in marks)
            yield _title(PROMPT_TITLES[prompt.kind] + (", at its fullest" if prompt.text.is_conditional else ""))
            yield from quoted(shown, width, _INDENT, marks)
    if signs:
        yield _title("marks")
        for sign, meaning in SIGNS.items():
            if sign in signs:
                yield f"{_INDENT}{style(sign, fg=SIGN_COLOURS[sign], bold=True)} {meaning}"


def marked(facts: RoleFacts, survey: Survey, text: Text) -> tuple[str, list[Mark]]:
    """One rendering of a prompt as people read it, and where its mentions are in that."""
    pieces = survey.printable.text(text).pieces
    spelt = [f"{{{piece.hole.label}}}" if piece.hole else part for piece in pieces for part in piece.text]
    offsets = [0, *accumulate(map(len, spelt))]
    shown = "".join(spelt)
    skipped = len(shown) - len(shown.lstrip("\n"))
    return shown[skipped:], [
        Mark(offsets[mention.start] - skipped, offsets[mention.end] - skipped, sign_of(facts, mention))
        for mention in facts.mentions
        if mention.source.kind == "prompt" and mention.text == text
    ]


def sign_of(facts: RoleFacts, mention: Mention) -> str:
    offers = facts.offers.get(mention.name)
    if not offers:
        return "!" if mention.sure and facts.role.is_complete else "?"
    ready = any_of(offer.when for offer in offers if offer.exposure is Exposure.VISIBLE)
    return "^" if mention.when.implies(ready) else "~"
