"""The subagents, skills and scripts that a prompt orders its model to use."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolint.analysis.mentions.layout import Layout, Line
from toolint.analysis.mentions.scan import plain
from toolint.analysis.needs.commands import command_words, is_doubtful
from toolint.model import Text
from toolint.model.companions import Named

_REACH = 300
_NAME = r"[A-Za-z][\w-]{1,80}(?::[\w-]{1,80})?"
# Without marks around it, "a code-review agent" only describes one.
_IN_WORDS = rf"""[`*"][@/]?(?P<name>{_NAME})[`*"]{{1,3}} (?P<kind>(?i:(?:sub-?)?agent|skill))\b(?![-'’/])"""
_AS_ARGUMENT = rf"""\bsubagent_type`?\s?[:=]\s?[`"']{{0,2}}(?P<name>{_NAME})(?=[`"',)]|\s*\n)"""


def ordered_names(text: Text) -> Iterator[Named]:
    flat = text.flat
    found = [*re.finditer(_IN_WORDS, flat), *re.finditer(_AS_ARGUMENT, flat)]
    if not found:
        return
    layout = Layout(flat)
    for each in found:
        kind = each.groupdict().get("kind")
        line = layout.line_at(each.start())
        before, sentence = _around(layout, line, each.start(), each.end())
        is_ordered = not kind or (line.kind in ("text", "item") and _orders(before, "delegation"))
        if is_ordered and not _is_aside(layout, line, sentence):
            yield Named("skill" if kind and kind.lower() == "skill" else "subagent", text.slice(*each.span("name")))


def is_run(layout: Layout, start: int, end: int) -> bool:
    """Whether the text orders the script at this place to be run."""
    text, line = layout.text, layout.line_at(start)
    lead_in = text[line.body : start]
    if line.kind == "code":
        fence = line.lead and text[line.lead.start : line.lead.end].strip()
        is_shell = bool(fence and re.fullmatch(r"```(?:bash|sh|shell|zsh|console|!|)", fence))
        return is_shell and _starts_a_script(lead_in) and not _is_aside(layout, line, "")
    outside, tick, command = lead_in.rpartition("`")
    if line.kind not in ("text", "item") or not tick or outside.count("`") % 2 or not _starts_a_script(command):
        return False
    before, sentence = _around(layout, line, line.body + len(outside), end)
    # The host itself runs a command that follows `!`.
    is_ordered = outside.endswith("!") or _orders(before, "order")
    return is_ordered and not _is_aside(layout, line, sentence)


def _starts_a_script(lead_in: str) -> bool:
    runner = rf"(?:(?:{command_words()['runners']}) +(?:-\S+ +)*)?"
    return bool(re.fullmatch(rf"""\s*(?:\$ )?(?:\w+="?\$\()?{runner}["']?\S*""", lead_in[-_REACH:]))


def _around(layout: Layout, line: Line, start: int, end: int) -> tuple[str, str]:
    """The sentence up to a name, and the whole of it without the name and without any code."""
    first, last = layout.sentence_at(start, end)
    before = layout.text[max(first, line.body, start - _REACH) : start]
    whole = re.sub(r"`[^`]*`|\"", "", f"{before}§{layout.text[end : min(last, end + _REACH)]}")
    return plain(before).lstrip(), plain(whole)


def _orders(before: str, verbs: str) -> bool:
    words = command_words()
    return bool(re.search(rf"(?:{words['opening']})(?:{words[verbs]}):? ?[`*]*$", before))


def _is_aside(layout: Layout, line: Line, sentence: str) -> bool:
    """Whether it is an example, a ban, or for a reader who may not have the thing."""
    text, words = layout.text, command_words()
    if is_doubtful(text, line, sentence) or re.search(words["optional"], sentence):
        return True
    heading = layout.heading_above(line)
    return bool(heading and re.search(words["sample_heading"], plain(text[heading.start : heading.end])))


def is_written(text: str, path: str) -> bool:
    """Whether the text has its model make the script first."""
    name = re.escape(path.rpartition("/")[2])
    return bool(re.search(rf"(?i)(?:\b(?:{command_words()['making']})\b|>)[^\n]{{0,{_REACH}}}{name}", text))
