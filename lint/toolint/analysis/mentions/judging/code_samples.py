"""The rules for a call in a code sample, of a name that the role lacks."""

from __future__ import annotations

import builtins
import keyword

from toolint.analysis.mentions.context import MAX_NEIGHBOURS
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.real_names import is_own, is_real
from toolint.analysis.mentions.judging.table import Section, arguable, no, yes
from toolint.analysis.mentions.spelling import Shape, is_placeholder
from toolint.model import RoleKind

_REACH = 200


def is_sample_call(c: Case) -> bool:
    return c.candidate.in_code and c.is_call and not is_own(c)


def _is_in_comment_or_string(c: Case) -> bool:
    start = c.candidate.start
    opening = c.run.scan.text[max(c.candidate.line.body, start - _REACH) : start]
    return "#" in opening or bool(opening.count('"') % 2 or opening.count("'") % 2)


def _is_method(c: Case) -> bool:
    return c.shape is Shape.DOTTED and not is_real(c) and c.run.scan.text.startswith("(", c.candidate.end)


def _calls_a_tool_too(c: Case) -> bool:
    return any(other.name in c.context.own for other in c.run.scan.siblings(c.candidate)[:MAX_NEIGHBOURS])


def _stands_for_a_tool_call(c: Case) -> bool:
    if c.is_word or c.candidate.start != c.candidate.line.body or c.run.scan.language_of(c.candidate):
        return False
    if _calls_a_tool_too(c):
        return False
    has_braces = c.run.scan.text.startswith(" ", c.candidate.end)
    if c.shape is Shape.DOTTED and not is_real(c):
        return has_braces and f"{c.name.rpartition('.')[0]}.*" in c.run.scan.text
    return is_real(c) or c.name.startswith("mcp__") or (has_braces and c.is_action)


CALLS = Section(
    is_sample_call,
    (
        no(
            "sample-language",
            "it is a built-in, a keyword or a placeholder",
            lambda c: hasattr(builtins, c.name) or keyword.iskeyword(c.name) or is_placeholder(c.name),
        ),
        no("sample-defines", "the sample defines or imports it", lambda c: c.name in c.context.defined(c.run.scan)),
        no(
            "sample-class-or-value",
            "it is spelt as a class, or is a parameter",
            lambda c: not is_real(c) and (c.name in c.vocabulary.arguments or c.name[0].isupper()),
        ),
        no("sample-method", "it is a method or a module's function", _is_method),
        no("sample-comment", "it stands in a comment or a string", _is_in_comment_or_string),
        yes("sample-of-code-agent", "the role calls its tools by writing code", lambda c: c.role.calls_as_code),
        arguable("sample-alone", "a sample in no language opens a line with this call", _stands_for_a_tool_call),
        no("sample-without-tools", "the sample calls none of the role's tools", lambda c: not _calls_a_tool_too(c)),
        yes(
            "sample-like-tool",
            "the sample calls tools, and this is or resembles one",
            lambda c: is_real(c) or (c.is_close and not c.is_word),
        ),
        arguable(
            "sample-action",
            "the sample calls tools, and this reads like an action",
            lambda c: c.is_action and c.role.kind is not RoleKind.SERVER,
        ),
        no("sample-other-call", "it is some other function of the sample"),
    ),
)
