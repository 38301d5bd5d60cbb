"""Shell commands that a prompt orders its model to run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from toolint.analysis.mentions.layout import Layout, Line
from toolint.analysis.mentions.scan import plain
from toolint.project.shipped import shipped

_REACH = 300
_LEAD_REACH = 2000  # of the line that opens a list, which is read again for each entry


@cache
def command_words() -> dict[str, str]:
    data = shipped(__file__, "commands.toml")
    return {key: "|".join(value.split() if isinstance(value, str) else value) for key, value in data.items()}


def ordered_commands(text: str) -> Iterator[tuple[int, int]]:
    """Where each one is: in inline code, or on the first line of a shell sample."""
    if "`" not in text or re.search(command_words()["excused"], text.lower()):
        return
    layout = Layout(text)
    is_other_section, above = False, None
    for line in layout.lines:
        spelt = text[line.start : line.end]
        if line.kind == "heading":
            is_other_section = bool(re.search(command_words()["other_heading"], plain(spelt)))
        if is_other_section:
            continue
        if sample := re.compile(r"[ \t]*```(?:bash|sh|shell|zsh|console|)[ \t]*\n").match(text, line.start):
            command = re.compile(r"(?:[ \t]*(?:#.*)?\n){0,20}[ \t]*(?:\$ )?(.*)").match(text, sample.end())
            if command and above and _is_command(command[1]) and _introduces_sample(text, layout, above):
                yield command.span(1)
        elif line.kind in ("text", "item") and not spelt.lstrip().startswith(">"):
            yield from _inline(text, layout, line)
        if line.kind != "blank":
            above = line


def _inline(text: str, layout: Layout, line: Line) -> Iterator[tuple[int, int]]:
    for code in re.compile(r"(?<![`!])`([^`\n]{2,300})`(?!`)").finditer(text, line.body, line.end):
        if _is_command(code[1]):
            start, end = layout.sentence_at(*code.span())
            before = plain(text[max(start, code.start() - _REACH) : code.start()]).lstrip()
            after = plain(text[code.end() : min(end, code.end() + _REACH)])
            ordered = re.search(rf"(?:{command_words()['opening']})(?:{command_words()['order']}):? ?$", before)
            if ordered and not is_doubtful(text, line, f"{before}§{after}"):
                yield code.span(1)


def _introduces_sample(text: str, layout: Layout, line: Line) -> bool:
    if line.kind not in ("text", "item"):
        return False
    start, _ = layout.sentence_at(max(line.body, line.end - 2), line.end - 1)
    sentence = plain(text[max(start, line.end - _REACH) : line.end]).strip()
    ordered = re.search(rf"(?:{command_words()['opening']})(?:run|execute|running)\b[^.]*:$", sentence)
    return bool(ordered) and not is_doubtful(text, line, sentence)


def is_doubtful(text: str, line: Line, sentence: str) -> bool:
    """Whether the sentence, or what opens its list, forbids the command or leaves it to someone else."""
    lead = plain(text[max(line.lead.start, line.lead.end - _LEAD_REACH) : line.lead.end]) if line.lead else ""
    return bool(re.search(command_words()["doubt"], f"{lead} {sentence}"))


def _is_command(code: str) -> bool:
    return bool(
        re.match(
            rf"(?:{command_words()['programs']}) +[^\s=]|(?:{command_words()['alone']})$|\./\S+\.(?:sh|py)\b", code
        )
    )
