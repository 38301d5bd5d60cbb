"""The lists of tools in the frontmatter of a host's files."""

from __future__ import annotations

import re

from toolint.identifiers import words_of
from toolint.model import Text
from toolint.syntax.documents import text_of
from toolint.wire.values import items

_SHELL_WORDS = frozenset({"bash", "command", "commander", "commands", "exec", "powershell", "shell", "ssh", "terminal"})


def listed_names(value: object) -> list[Text]:
    """The tool that each entry is about, where it is spelt. Brackets and quotes remain in YAML that does not parse."""
    return [
        text_of(item).slice(*found.span(1))
        for item in items(value)
        if isinstance(item, str)
        for found in re.finditer(r"""#.*|([\w*][^\s,()\[\]"']*)(?: ?\([^)]*\)?)?""", item)
        if found[1]
    ]


def runs_commands(name: str) -> bool:
    """Whether a server or tool that we can't see says by its name that it is a shell."""
    return not _SHELL_WORDS.isdisjoint(words_of(name))
