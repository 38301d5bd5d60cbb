"""Makes text from a user's files safe to print: control characters are escaped, and secrets are masked."""

from __future__ import annotations

import re

from toolint.safety.masking import masked

_CONTROLS = (
    r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff"
    r"\U000e0000-\U000e007f]"  # tags, which a model reads and a person can't see
)


def visible(text: str) -> str:
    """With control and direction characters spelt as escapes, and no `##[`, which CI runners obey anywhere."""
    if not text.isprintable():
        text = re.sub(_CONTROLS, lambda control: ascii(control[0])[1:-1], text)
    return text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def inert(line: str) -> str:
    """A whole line of output that GitHub's runner does not take for a `::command::`."""
    return line.replace("::", "\\::", 1) if line.lstrip().startswith("::") else line


def safe(text: str) -> str:
    """For anything printed on one line."""
    return inert(visible(masked(text)))
