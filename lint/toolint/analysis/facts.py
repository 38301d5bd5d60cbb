"""The input of a rule: one Role or Scope, with its analyses computed on demand."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from toolint.analysis.beside_gaps import BesideGaps
from toolint.analysis.mentions import Judge, Mention, NameIndex, Ruling, Source, Stance, Vocabulary
from toolint.analysis.mentions.scan import Scan, plain
from toolint.analysis.serving.context import Served, reply_reserve, served_context
from toolint.analysis.tokens import TokenCount, TokenCounter, TokenizerCache
from toolint.analysis.visibility import is_guard_for
from toolint.config.file import Config
from toolint.model import TRUE, Condition, Offer, Role, RoleKind, Scope, Text, any_of, rough_span
from toolint.model.condition import atoms_in
from toolint.model.lost_tool import LostTool
from toolint.model.settings import Settings


class ScopeFacts:
    """What the roles of one scope share."""

    def __init__(self, scope: Scope, config: Config, tokenizers: TokenizerCache | None = None) -> None:
        self.scope = scope
        self.config = config
        self.tokenizers = tokenizers

    @cached_property
    def vocabulary(self) -> Vocabulary:
        own = tuple(role for role in self.scope.roles if role.host is None)
        return Vocabulary(replace(self.scope, roles=own), self.config.not_tools)


class RoleFacts:
    def __init__(self, role: Role, shared: ScopeFacts) -> None:
        self.role = role
        self.shared = shared
        self._hedged_in: dict[str, set[Text]] = {}
        self._taken_back: dict[str, Condition] = {}

    @cached_property
    def settings(self) -> Settings:
        """What the flags, and after them the config, say of this role."""
        return self.shared.config.flags.over(self.role.settings)

    @property
    def model(self) -> str | None:
        return self.settings.model or self.role.model

    @cached_property
    def served(self) -> Served:
        return served_context(self.role, self.model, self.settings, self.shared.scope.servers)

    @property
    def reply_reserve(self) -> int:
        return reply_reserve(self.role.request, self.settings, self.served)

    @property
    def tokens(self) -> TokenCount:
        """Loads a vocabulary, which takes long: ask `most_tokens` first."""
        return self._counter.count

    @property
    def most_tokens(self) -> int:
        """An upper bound of `tokens.total + tokens.full_cache` that loads no vocabulary."""
        return self._counter.most

    @property
    def drops_tools(self) -> bool:
        """Whether the model's chat template ignores tools. It loads no vocabulary."""
        return self._counter.drops_tools

    @cached_property
    def _counter(self) -> TokenCounter:
        name, tokenizers = self.settings.tokenizer, self.shared.tokenizers
        return TokenCounter(
            self.role, self.model, tokenizers.named(name, self.shared.config) if name and tokenizers else None
        )

    @cached_property
    def offers(self) -> dict[str, list[Offer]]:
        """The role's offers by tool name."""
        by_name: dict[str, list[Offer]] = {}
        for offer in self.role.offers:
            by_name.setdefault(offer.tool.name, []).append(offer)
        return by_name

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The scope's names; for a host's role, the host's."""
        role, shared = self.role, self.shared.vocabulary
        if role.host is None:
            places = (role.span, *role.route, *(offer.tool.place for offer in role.offers))
            return shared.seen_from(rough_span(place).file for place in places)
        tools = (*role.host.lacking, *(offer.tool for offer in role.offers))
        meant = {*role.host.misnamed, *(name for tool in tools for name in (tool.name, *tool.aliases))}
        subjects = {name for name in shared.tools.keys() - meant if not name.startswith("mcp__")}
        return Vocabulary(Scope("", (role,), role.host.lacking), shared.not_tools | role.host.accepted | subjects)

    @cached_property
    def lost(self) -> dict[str, LostTool]:
        """The tools that its texts name, and that the change under review took from it."""
        return {each.name: each for each in self.role.lost_tools}

    def is_settled(self, name: str) -> bool:
        """Whether the role's offers say for certain if it has a tool of this name."""
        role, host = self.role, self.role.host
        if role.is_complete:  # a model can usually tell which of a server's tools a bare name means
            return bool(host and name in host.misnamed) or not any(other.endswith(f"__{name}") for other in self.offers)
        if host is None:
            return False
        if name in host.misnamed or any(tool.name == name for tool in host.lacking):
            return True
        return name.startswith(host.prefixes) and all(gap in host.elsewhere or not gap.hides_tools for gap in role.gaps)

    @cached_property
    def beside_gaps(self) -> BesideGaps:
        return BesideGaps(self, self._judge.context)

    @cached_property
    def mentions(self) -> list[Mention]:
        """Every name in the role's texts that is meant as a tool, whether the role has it or not, in any stance."""
        role = self.role
        if role.kind is RoleKind.SKILL and not role.offers and not role.is_complete:
            return []  # there is nothing to hold its names against
        return list(self._judge.mentions())

    @property
    def checkable_mentions(self) -> list[Mention]:
        """For rules. If all of a role's tools come from outside, any name may be right, so its texts are not read."""
        role = self.role
        return [] if role.has_outside_tools and not (role.offers or role.host or role.lost_tools) else self.mentions

    @cached_property
    def names_in(self) -> dict[Text, set[str]]:
        """For each text with a mention: the names in it that are surely meant as tools."""
        found: dict[Text, set[str]] = {}
        for mention in self.mentions:
            found.setdefault(mention.text, set()).update([mention.name] if mention.sure else ())
        return found

    @property
    def rulings(self) -> list[Ruling]:
        """Why each word of its texts that might be a tool's name was taken for one, or not."""
        return self._judge.rulings

    @property
    def texts(self) -> list[tuple[Text, Source, Scan]]:
        """Each rendering of each text that the role's model reads."""
        return [(text, source, scanned) for text, source, scanned, _ in self._judge.context.texts]

    @property
    def names_read(self) -> int:
        """How many words that may be names the rules have met so far."""
        return sum(len(scanned.candidates) for _, _, scanned in self.texts) if "_judge" in vars(self) else 0

    @property
    def runs_code(self) -> bool:
        """Whether one of its tools runs code that the model writes."""
        return self._judge.context.runs_code

    @property
    def names(self) -> NameIndex:
        """Suggests among the role's own tools."""
        return self._judge.context.index

    def expects(self, mention: Mention) -> bool:
        """Whether a mention counts on its tool, which it doesn't if its text also says that the tool may be absent."""
        if not mention.stance.expects_tool or self._is_guarded(mention):
            return False
        # A tool serves many roles, so its texts keep the branches that this role's configuration rules out.
        if mention.source.tool and not self.role.exists_when.allows(mention.when, TRUE):
            return False
        if mention.source.tool is None and self._is_told_of_having_none:
            return False
        name = mention.name
        if name not in self._hedged_in:
            self._hedged_in[name] = {other.text for other in self._by_name[name] if other.stance is Stance.HEDGED}
        return mention.text not in self._hedged_in[name]

    def taken_back(self, name: str) -> Condition:
        """Where a further piece of the prompt says that a tool is not there after all."""
        if name not in self._taken_back:
            denials = (each for each in self._by_name[name] if each.stance is Stance.DENIED and not each.source.tool)
            self._taken_back[name] = any_of(each.when for each in denials if each.when is not TRUE)
        return self._taken_back[name]

    def _is_guarded(self, mention: Mention) -> bool:
        """Whether its text hangs on a test that we could not follow, but that is plainly about this very tool."""
        if mention.source.tool is not None or (when := mention.when) is TRUE:
            return False
        # No test can find what nothing defines.
        if not self.role.is_complete and mention.name in self.beside_gaps.strangers:
            return False
        gates = atoms_in(offer.when for offer in self.offers.get(mention.name, ()))
        return any(is_guard_for(tested, mention.name) for tested in when.atoms() - gates)

    @cached_property
    def _is_told_of_having_none(self) -> bool:
        """As a role without tools is that borrows another's prompt, and adds "You have no tools here"."""
        scans = () if self.role.offers else (scanned for _, _, scanned in self.texts)
        return any(each.cues.has("has_no_tools", plain(each.text)) for each in scans)

    @cached_property
    def _by_name(self) -> dict[str, list[Mention]]:
        by_name: dict[str, list[Mention]] = {}
        for mention in self.mentions:
            by_name.setdefault(mention.name, []).append(mention)
        return by_name

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.role, self.vocabulary)
