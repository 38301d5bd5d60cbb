"""The subagents, skills and scripts that a host's file can refer to."""

from __future__ import annotations

from typing import Literal, NamedTuple

from toolint.model.text import Text


class Named(NamedTuple):
    kind: Literal["subagent", "skill"]
    name: Text


class MissingScript(NamedTuple):
    """A path in the role's prompt that leads into its own project, to no file."""

    start: int
    end: int
    path: str  # from the root
    is_certain: bool  # False if it may start from another folder
    has_folder: bool


class Known(NamedTuple):
    names: frozenset[str] | None  # of subagents, skills and commands, in lower case; None if the host is unknown
    plugin: str | None  # the prefix of its own plugin's names
    listed: tuple[Named, ...]  # what its frontmatter refers to
    missing: tuple[MissingScript, ...]
