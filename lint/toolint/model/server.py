"""MCP servers that a project configures, and the roles that connect to them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from toolint.model.condition import TRUE, Condition
from toolint.model.gap import Gap
from toolint.model.place import Place, Span
from toolint.model.tool import Exposure


@dataclass(frozen=True, eq=False)
class McpServer:
    """How a server is started or reached, as written: `${VAR}` is not expanded. Values may be secrets."""

    name: str | None  # its key in the config
    span: Span
    command: str | None = None
    args: tuple[str, ...] = ()
    cwd: str | None = None  # relative to the root; None is the folder of the file that configures it
    url: str | None = None
    transport: Literal["stdio", "http", "sse"] | None = None
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    command_place: Place | None = None


@dataclass(frozen=True, eq=False)
class Connection:
    """A role's use of a server. Once the server's tools are known, they take the place of `gap` in the role.

    `rename` and `exposure` serve that step. They have their defaults again by the time that the rules run.
    """

    server: McpServer
    gap: Gap
    rename: Callable[[str], str | None] = str  # the name that the model sees; None for a tool that is filtered out
    exposure: Callable[[str], Exposure] = lambda _: Exposure.VISIBLE  # by that name
    when: Condition = TRUE
    forwards_instructions: bool = False
