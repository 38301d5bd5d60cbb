"""Finds the example calls of a role's tools in its texts, leaving out those that are shown as wrong."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from toolint.analysis.arguments.call_syntax import Call, calls_in
from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Source, Stance
from toolint.analysis.mentions.scan import Scan, plain
from toolint.analysis.mentions.spelling import Shape, shape_of
from toolint.model import FALSE, HOLE, RoleKind, Text

_REACH = 200
_LABEL_REACH = 600  # how far above an example its "Wrong:" may stand
_NOT_TO_COPY = (Stance.BANNED, Stance.DENIED, Stance.LIMITED, Stance.OTHERS)


class Example(NamedTuple):
    text: Text  # one rendering; the call's offsets count in its `flat`
    source: Source
    call: Call
    sure: bool  # False for an ordinary word, which may as well be a program or a library's function
    may_be_sandboxed: bool  # it is in code that the role may run, where the name can mean another function


def example_calls(facts: RoleFacts) -> Iterator[Example]:
    if not facts.offers:
        return
    found = [
        (text, source, scanned, calls)
        for text, source, scanned in facts.texts
        if (calls := list(calls_in(text.flat, facts.offers)))
    ]
    # A name inside JSON or a longer piece of inline code is no mention, so the mentions only add to what we know.
    mentions = (
        {(mention.candidate.run.scan, mention.start): mention for mention in facts.checkable_mentions} if found else {}
    )
    # A skill is read by some coding agent, which has a shell.
    may_run_code = (
        bool(found) and (facts.runs_code or facts.role.kind is RoleKind.SKILL) and not facts.role.calls_as_code
    )
    for text, source, scanned, calls in found:
        defined = _defined(text.flat)
        for call in calls:
            mention = mentions.get((scanned, call.start))
            if call.name in defined or (source.when & text.when_at(call.start, call.end)) is FALSE:
                continue
            if (mention and mention.stance in _NOT_TO_COPY) or _is_counter_example(scanned, call):
                continue
            in_code = scanned.layout.line_at(call.start).kind == "code"
            if call.form == "signature" and in_code:
                continue  # there its arguments are variables
            if call.form == "command" and _is_among_settings(text.flat, call):
                continue
            if call.form == "command" and source.kind == "result" and text.flat.endswith("<", 0, call.start):
                continue  # a tag around what the tool gives back
            if _is_echo(text.flat, source, call):
                continue
            sure = shape_of(call.name) is not Shape.WORD or call.form == "json"
            if not sure and mention and call.form != "command" and not hasattr(builtins, call.name):
                sure = not mention.candidate.in_code or (source.tool is not None and source.tool.name == call.name)
            is_program = in_code or text.flat.endswith(" = ", 0, call.start)
            is_function = is_program and text.flat.startswith("(", call.start + len(call.name))
            yield Example(text, source, call, sure, is_function and may_run_code)


def _defined(text: str) -> set[str]:
    """A name that a code sample defines or imports is not the tool of that name."""
    pattern = r"\b(?:def|function) (\w+)\([^()\n]*\) ?(?:[:{]|->)|\bfrom [\w.]+ import ([\w, ]+)"
    return {name for groups in re.findall(pattern, text) for name in re.findall(r"\w+", " ".join(groups))}


def _is_echo(text: str, source: Source, call: Call) -> bool:
    """As in `f"search query={query} hits={count}"`, with which a result opens to say what the tool has just done."""
    is_own = source.kind == "result" and source.tool is not None and source.tool.name == call.name
    return is_own and not any(map(str.isalnum, text[: call.start])) and HOLE in text[call.start : call.end]


def _is_among_settings(text: str, call: Call) -> bool:
    """As in `next=pay retry=false` and "limits: read max=5, pay max=9", where the name is a value or a label."""
    return re.search(r"=\Z|\b\w+ \w+=[^\s,]+,\s+\Z", text[max(call.start - _REACH, 0) : call.start]) is not None


def _is_counter_example(scanned: Scan, call: Call) -> bool:
    text, cues = scanned.text, scanned.cues
    after = plain(text[call.end : call.end + _REACH].partition("\n")[0])
    if cues.has("wrong_example_after", after):
        return True
    above = text[max(call.start - _LABEL_REACH, 0) : call.start].split("\n")
    opening = plain(re.split(r"[.!?] ", above.pop())[-1])
    if cues.has("wrong_example_before", opening):
        return True
    # The nearest label decides: on the call's own line, else on a line above that reads as a label.
    labels = (line for line in map(str.strip, reversed(above)) if _is_label(line))
    for label in (opening, *map(plain, labels)):
        wrong, right = cues.last("wrong_example", label), cues.last("right_example", label)
        if wrong or right:
            return wrong is not None and (right is None or wrong.end() >= right.end())
    return False


def _is_label(line: str) -> bool:
    if line.rstrip("*_ ").endswith((":", "：")) or line.startswith(("#", "//", "<", "**")):
        return True
    return len(line.split()) <= 4 and not any(mark in line for mark in '="')
