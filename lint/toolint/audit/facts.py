"""The input of an audit rule: the Ledger, the project's roles and tools, and the workspace."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import NameIndex, Stance, places_of
from toolint.analysis.mentions.mention import Source, texts_of
from toolint.analysis.mentions.scan import scan
from toolint.analysis.mentions.stance import stance_of
from toolint.analysis.tokens import TokenCounter
from toolint.audit.calls.outcomes import FAILED, INVALID, OK
from toolint.audit.detectors.orders import orders_in
from toolint.audit.ledger import At, Deliverable, Episode, Ledger, Rejection
from toolint.audit.workspace import Workspace
from toolint.model import Note, Offer, Place, Problem, Role, RoleKind, Severity, Span, Tool
from toolint.model.finding import Blame

_OFTEN_EMPTY = ("__init__.py", ".log")


def log_span(at: At) -> Span:
    return Span(at[0], at[1], 0, at[1], 0)


class AuditFacts:
    def __init__(
        self, ledger: Ledger, roles: Sequence[RoleFacts], tools: Sequence[Tool], workspace: Workspace | None
    ) -> None:
        self.ledger = ledger
        self.roles = roles  # of the project
        self.workspace = workspace
        self._defined: dict[str, Tool] = {}
        for tool in (*(offer.tool for facts in roles for offer in facts.role.offers), *tools):
            self._defined.setdefault(tool.name, tool)
        self._orders: dict[str, tuple[Place, Source] | None] = {}

    def definition(self, name: str | None) -> Tool | None:
        """The project's tool of this name, also behind an MCP client's prefix."""
        return self._defined.get(name or "") or self._defined.get((name or "").rpartition("__")[2])

    @cached_property
    def real_tools(self) -> dict[str, Tool]:
        """Those that the project defines, or that the logs offer or run."""
        logged = {
            name: record.offer.tool if record.offer else Tool(name, Span(""))
            for name, record in self.ledger.tools.items()
            if record.offer or any(record.counts[outcome] for outcome in (OK, INVALID, FAILED))
        }
        return logged | self._defined

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(self.real_tools.values())

    @cached_property
    def lists_tools(self) -> bool:
        """Whether the logs say which tools were offered."""
        return any(record.offer for record in self.ledger.tools.values())

    @cached_property
    def running_role(self) -> RoleFacts | None:
        """The project's one role that has every tool which ran."""
        ran = {name for name, record in self.ledger.tools.items() if record.counts[OK] or record.counts[FAILED]}
        able = [
            facts
            for facts in self.roles
            if ran and ran <= facts.offers.keys() and facts.role.kind is not RoleKind.SWEEP
        ]
        return able[0] if len(able) == 1 else None

    def tokens_of(self, offer: Offer) -> int:
        role = Role("", "audit", Span(""), offers=(offer,))
        return TokenCounter(role, self.ledger.model).count.per_tool[offer.tool.name]

    def order_for(self, name: str) -> tuple[Place, Source] | None:
        """Where the project tells a model to call it; best of all, a role that lacks it."""
        if name not in self._orders:
            found = [
                (
                    (facts is not self.running_role, name in facts.offers, stance_of(mention.run) is not Stance.ORDER),
                    places[0],
                    source,
                )
                for facts in self.roles
                for text, source in texts_of(facts.role)
                if name in text.flat and (source.tool is None or source.tool.name != name)
                for rendering in text.renderings()
                for mention in orders_in(scan(rendering.flat), name)
                if (places := places_of(rendering, mention.start, mention.end))
            ]
            best = min(found, key=lambda each: each[0], default=None)
            self._orders[name] = best and best[1:]
        return self._orders[name]

    def blame_for(self, rejection: Rejection) -> Blame | None:
        """The model's only if it made the name up, and it takes a list of the real tools to know that."""
        name = rejection.tool or ""
        is_real = name in self.real_tools or name in self.ledger.found
        if rejection.availability or rejection.order or is_real or self.order_for(name):
            return "harness"
        is_sure = rejection.is_own_output and not rejection.is_doubtful and bool(name)
        return "model" if is_sure and (self.lists_tools or self.roles) else None

    def fault_of(self, file: Deliverable) -> Literal["missing", "empty"] | None:
        if self.workspace is None or file.path.endswith(_OFTEN_EMPTY):
            return None
        return self.workspace.fault_of(file.path, file.sentence)

    def problem(self, about: Episode, message: str, help: str, severity: Severity | None = None) -> Problem:
        """At the tool's definition if the project has it, else in the log."""
        logged = log_span(about.at)
        # A model that was shown only part of its request is not known to have done wrong.
        is_excused = about.blame == "model" and self.ledger.cut_prompts.get(about.session, None) is not None
        blame = None if is_excused else about.blame
        problem = Problem(message, logged, help, about.tool, severity, session=about.session or None, blame=blame)
        if (tool := self.definition(about.tool)) is None or tool.builtin:
            return problem
        return replace(problem, place=tool.place, related=(Note(logged, "in the log"),))
