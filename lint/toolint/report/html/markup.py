"""Small pieces of HTML. A user's text enters the page only through `escaped`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape

from toolint.safety.escapes import visible
from toolint.safety.masking import masked

_LISTED = 6


def escaped(words: str) -> str:
    """For text that is already masked. `::` would start a workflow command if the page went to a CI log."""
    return escape(visible(words)).replace("::", "&#58;&#58;")


def text(words: str) -> str:
    return escaped(masked(words))


def lines(words: str) -> str:
    """Like `escaped`, but it keeps line breaks."""
    return "\n".join(map(escaped, words.replace("\r\n", "\n").replace("\t", "    ").split("\n")))


def prose(message: str) -> str:
    """One of toolint's messages, in which backticks quote code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", text(message))


def notes(items: Iterable[str]) -> str:
    return _list("notes", items)


def legend(items: Iterable[str]) -> str:
    return _list("legend", items)


def _list(kind: str, items: Iterable[str]) -> str:
    inner = "".join(f"<li>{item}</li>" for item in items)
    return f'<ul class="{kind}">{inner}</ul>' if inner else ""


def fold(summary: str, content: str, *, is_open: bool = False) -> str:
    return f"<details{' open' if is_open else ''}><summary>{summary}</summary>{content}</details>"


def entry(kind: str, name: str, anchor: str, summary: str, content: str, *, hint: str, is_open: bool = False) -> str:
    """A fold that the finder lists. Its id is inside, as a browser unfolds only what is around a link's target."""
    found_by = f'data-name="{text(name)}" data-hint="{text(hint)}"'
    return (
        f'<details class="{kind}" {found_by}{" open" if is_open else ""}><summary>{summary}</summary>\n'
        f'<div class="inside" id="{anchor}">{content}</div></details>'
    )


def few(items: Sequence[str]) -> str:
    """The first items in a line, and any others behind a fold."""
    if len(items) <= _LISTED + 1:
        return ", ".join(items)
    summary, rest = f"and {len(items) - _LISTED:,} more", ", ".join(items[_LISTED:])
    return f'{", ".join(items[:_LISTED])} <details class="more"><summary>{summary}</summary>{rest}</details>'
