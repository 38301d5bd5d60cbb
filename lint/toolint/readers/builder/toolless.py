"""Prevents false errors for model calls that are sent no tools but whose prompts rightly name some.

For example, a harness may ask the model to write `Action: search` as text, and then run that tool itself.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from toolint.model import Role, Span

if TYPE_CHECKING:
    from toolint.readers.builder.collector import Collector

MAY_WRITE_CALLS = "it is sent no tools, but may be asked to write its calls as text"

_TEXT_PROTOCOL = (
    r"""Action(?: Input)? ?[:：]|</?(?:tool|function|invoke|action)"""
    r"""|["'](?:tool|action|function|tool_name|command)["'] ?:|```|JSON|XML"""
    r"|\bTOOL(?:_CALL)? ?[:：]|\btool_name\b|(?i:(?:respond|reply|answer) (?:\w+ )?with (?:\w+ ){0,2}(?:tool|function))"
)
_LONG_PROMPT = 200  # characters; a shorter one may be in another by chance
_TOOL_FIELD = r"(?i)(?:next_|selected_|chosen_)?(?:tool|function_?(?=name|call))(?:_?name|_?call)?s?"
_CODE_FIELD = r"(?i)(?:python|generated|source)?_?(?:code|script)(?:_?block)?"


def allow_text_protocol(builder: Collector) -> None:
    """A harness that has the model write its calls as text passes no tools, and still has some."""
    if not builder.offers and any(has_text_protocol(prompt.text.flat) for prompt in builder.prompts):
        builder.gap(MAY_WRITE_CALLS)
        builder.writes_its_calls = True


def has_text_protocol(prompt: str) -> bool:
    return re.search(_TEXT_PROTOCOL, prompt) is not None


def allow_planned_calls(builder: Collector) -> None:
    """A planner names tools in a field of its answer, or calls them in a program there, and other code runs them."""
    if builder.gaps or not all(offer.tool.builtin for offer in builder.offers):
        return
    fields = [word for word in builder.answer_words if word[:1].islower()]
    if any(re.fullmatch(_TOOL_FIELD, field) for field in fields):
        builder.gap("its structured answer names a tool, which other code may run")
    elif any(re.fullmatch(_CODE_FIELD, field) for field in fields):
        builder.gap("its structured answer holds code, which may call further functions")


def without_closing_calls(roles: Sequence[Role]) -> Iterator[Role]:
    """Drops a call that repeats another role's prompt, or a long passage of it, without tools.

    It only asks that role for a final answer or a second try, or has the role's work judged.
    """
    with_tools = {prompt.text.flat for role in roles if role.offers or not role.is_complete for prompt in role.prompts}
    quotable = [text for text in with_tools if len(text) >= _LONG_PROMPT]
    about_tools = {
        span
        for role in roles
        for span, text in _passages(role)
        if any(offer.tool.name in text for offer in role.offers)
    }
    for role in roles:
        first = role.prompts[0].text.flat if role.prompts and role.is_complete and not role.offers else None
        is_repeat = first is not None and (
            first in with_tools
            or any(text in first for text in quotable)
            or any(span in about_tools for span, _ in _passages(role))
        )
        if not is_repeat:
            yield role


def _passages(role: Role) -> Iterator[tuple[Span, str]]:
    """The long pieces of its prompts, each with where it is written."""
    pieces = (piece for prompt in role.prompts for piece in prompt.text.pieces)
    return ((piece.origin.span, piece.text) for piece in pieces if piece.origin and len(piece.text) >= _LONG_PROMPT)
