"""What one line has to do with a role."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from toolint.index.slices import Seed


@dataclass
class Mark:
    distance: int  # the number of calls between it and a trigger
    spare: int  # how many more callers the route may pass through, unless they pass tools on
    is_builder: bool = False  # it leads to a framework's object, which may depend on all that the line reads
    gives_object: bool = False  # that object is in the result of its call
    has_tools: bool = False  # its function, or code that it calls, has tools of its own
    is_source: bool = False  # its own function has the tools that it sends
    converses: bool = False  # it leads to a call that is sent a conversation, not only to one that is handed tools
    # Its calls that pass tools to code which only sends them, such as a provider's `chat`.
    handovers: set[ast.Call] = field(default_factory=set)
    tools: set[Seed] = field(default_factory=set)  # the arguments that become a request's tools
    texts: set[Seed] = field(default_factory=set)
    kept: set[Seed] = field(default_factory=set)  # what the method that it hands tools to may add from its object

    def join(self, other: Mark) -> bool:
        """Returns whether that changed anything."""
        before = self._extent
        self.spare = max(self.spare, other.spare)
        self.is_builder |= other.is_builder
        self.gives_object |= other.gives_object
        self.has_tools |= other.has_tools
        self.converses |= other.converses
        self.kept |= other.kept
        self.handovers |= other.handovers
        self.tools |= other.tools
        self.texts |= other.texts
        return self._extent != before

    @property
    def _extent(self) -> tuple[int, ...]:
        return self.spare, self.is_builder, self.gives_object, self.has_tools, len(self.tools), len(self.texts)
