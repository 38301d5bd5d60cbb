"""The table of which reader has claimed each file of a scope, and as what.

Readers consult it so that no file is read twice. Once Docker Agent's reader has made roles of `team.yaml`, the reader
of plain agent files skips that file, and the sweep skips the prompt files that it names.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from toolint.model import Role, RoleKind, Tool, rough_span


class Use(Enum):
    """What a file is to the reader that claims it."""

    ROLE = auto()  # it defines a role
    TOOL_LIST = auto()  # it is a bare list of tools, which is checked as a role of its own
    PROMPT = auto()  # it holds some of a role's prompt
    TOOLS = auto()  # it holds definitions or texts of a role's tools
    SETTINGS = auto()  # it shapes a role in another way, as `.claude/settings.json` does
    LOADED = auto()  # the code that builds a role imports or reads it, which need not be for that role
    HOST_FILE = auto()  # it is in a host program's own format, whether or not a role comes of it


class Claim(NamedTuple):
    """A firm claim keeps away the readers that guess at a file by its shape. Most keep the sweep away."""

    reader: str
    use: Use
    is_firm: bool = True


class Claims:
    def __init__(self) -> None:
        self._by_file: dict[str, set[Claim]] = {}
        self._seen: set[Role] = set()
        self._tool_files: dict[Tool, set[str]] = {}  # many roles may share one tool

    def __contains__(self, file: str) -> bool:
        return file in self._by_file

    def of(self, file: str) -> frozenset[Claim]:
        return frozenset(self._by_file.get(file, ()))

    def has(self, file: str, *uses: Use) -> bool:
        return any(claim.use in uses for claim in self._by_file.get(file, ()))

    def is_firm(self, file: str) -> bool:
        return any(claim.is_firm for claim in self._by_file.get(file, ()))

    def defines_role(self, file: str) -> bool:
        return self.has(file, Use.ROLE, Use.TOOL_LIST)

    def used_files(self) -> set[str]:
        """The files that some role is defined in or reads."""
        return {file for file, claims in self._by_file.items() if any(each.use is not Use.HOST_FILE for each in claims)}

    def add(self, files: Iterable[str], claim: Claim) -> None:
        for file in files:
            self._by_file.setdefault(file, set()).add(claim)

    def release(self, file: str) -> None:
        """Forgets that a role is defined in `file`."""
        self._by_file[file] = {each for each in self._by_file[file] if each.use not in (Use.ROLE, Use.TOOL_LIST)}

    def add_roles(self, roles: Iterable[Role]) -> None:
        """Claims every file that these roles come from. A sweep only looks at its files, and claims none."""
        for role in roles:
            if role not in self._seen and role.kind is not RoleKind.SWEEP:
                self._seen.add(role)
                self._add_role(role)

    def _add_role(self, role: Role) -> None:
        own = {role.span.file}
        if not self.defines_role(role.span.file):  # else its reader has said how firmly
            self.add(own, Claim(role.reader, Use.ROLE))
        # If we lost track of a role's tools, an agent file that the role loads may say more than the role does.
        prompts = {file for prompt in role.prompts for file in prompt.text.files()}
        self.add(prompts - own, Claim(role.reader, Use.PROMPT, role.is_complete))
        self.add(role.reads - own, Claim(role.reader, Use.LOADED if role.route else Use.SETTINGS, role.is_complete))
        tools = {file for offer in role.offers for file in self._files_of(offer.tool)}
        self.add(tools - own, Claim(role.reader, Use.TOOLS, is_firm=False))

    def _files_of(self, tool: Tool) -> set[str]:
        if tool not in self._tool_files:
            texts = (tool.description, *tool.parameter_texts, *tool.results)
            self._tool_files[tool] = {rough_span(tool.place).file}.union(*(text.files() for text in texts if text))
        return self._tool_files[tool]
