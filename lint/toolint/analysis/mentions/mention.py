"""A tool's name in a text that a role's model reads."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from toolint.analysis.mentions.scan import Candidate
from toolint.analysis.mentions.stance import Cue, Stance, cue_of, stance_of
from toolint.analysis.mentions.suggest import Suggestion
from toolint.model import TRUE, Condition, Note, Place, Role, RoleKind, Text, Tool


class Source(NamedTuple):
    """Where a role's model meets a text."""

    kind: Literal["prompt", "description", "parameter", "result"]
    tool: Tool | None = None
    when: Condition = TRUE
    is_message: bool = False  # of the conversation, and not the system prompt

    @property
    def words(self) -> str:
        """As the subject of a sentence."""
        if self.tool is None:
            return "A message to the model" if self.is_message else "The prompt"
        part = {"description": "The description", "parameter": "A parameter", "result": "A message"}[self.kind]
        return f"{part} of `{self.tool.name}`"


@dataclass(frozen=True, eq=False)
class Mention:
    """`start` and `end` count in `text.flat`. `text` is one rendering, so it holds no rival branches."""

    text: Text
    source: Source
    candidate: Candidate
    sure: bool = True  # False when it is arguable that a tool is meant
    suggestion: Suggestion | None = None  # for a name that the role lacks
    hangs_on_sentence: bool = False  # another branch of its sentence gives it the opposite stance

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def is_invitation(self) -> bool:
        """Whether the text orders a call, or lists the tool. A word in passing makes a model call nothing."""
        if self.stance is not Stance.REFERENCE:
            return self.stance is Stance.ORDER
        run = self.candidate.run
        is_pointed_at = run.before.rstrip().endswith((":", "：")) or run.scan.cues.has("arrow_before", run.before)
        is_listed = is_pointed_at or run.members[0].heads_line or run.is_chain
        return is_listed or self.cue in (Cue.USED, Cue.CALLED) or self.candidate.arguments is not None

    @property
    def start(self) -> int:
        return self.candidate.start

    @property
    def end(self) -> int:
        return self.candidate.end

    @property
    def when(self) -> Condition:
        start, end = self.sentence if self.hangs_on_sentence else (self.start, self.end)
        return self.source.when & self.text.when_at(start, end)

    @property
    def cue(self) -> Cue:
        return cue_of(self.candidate)

    @property
    def stance(self) -> Stance:
        return stance_of(self.candidate.run)

    @property
    def sentence(self) -> tuple[int, int]:
        return self.candidate.run.sentence

    @property
    def arguments(self) -> tuple[int, int] | None:
        """Where the brackets of `name(...)` are."""
        return self.candidate.arguments

    @property
    def places(self) -> tuple[Place, tuple[Note, ...]] | None:
        return places_of(self.text, self.start, self.end)


def places_of(text: Text, start: int, end: int) -> tuple[Place, tuple[Note, ...]] | None:
    """Where to report a name, with related places; None for text that no file of the user's spells."""
    spelling = text.spelling_at(start, end)
    interpolation = text.interpolation_at(start, end)
    if interpolation is not None:
        return interpolation, (Note(spelling, "the name is spelt here"),) if spelling else ()
    return (spelling, ()) if spelling else None


def texts_of(role: Role) -> Iterator[tuple[Text, Source]]:
    for prompt in role.prompts:
        if not prompt.is_relayed:
            is_message = prompt.kind == "task" and role.kind is RoleKind.AGENT and role.host is None
            yield prompt.text, Source("prompt", is_message=is_message)
    for offer in role.offers:
        tool = offer.tool
        if tool.is_own:
            yield tool.description, Source("description", tool, offer.when)
            yield from ((text, Source("parameter", tool, offer.when)) for text in tool.parameter_texts)
            yield from ((text, Source("result", tool, offer.when)) for text in tool.results)
