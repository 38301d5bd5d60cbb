"""One candidate name in one role's text, with the questions that several rules ask of it."""

from __future__ import annotations

from toolint.analysis.mentions.context import RoleContext
from toolint.analysis.mentions.mention import Source
from toolint.analysis.mentions.scan import Candidate, Form
from toolint.analysis.mentions.spelling import Shape, is_action
from toolint.analysis.mentions.stance import Cue, Stance, cue_of, stance_of
from toolint.analysis.mentions.suggest import Likeness


class Case:
    def __init__(self, candidate: Candidate, source: Source, context: RoleContext) -> None:
        self.candidate, self.source, self.context = candidate, source, context
        self.name, self.run, self.shape, self.form = candidate.name, candidate.run, candidate.shape, candidate.form
        self.role, self.vocabulary = context.role, context.vocabulary
        self.is_word = self.shape is Shape.WORD
        self.is_call = candidate.arguments is not None
        self.is_marked = candidate.is_marked
        self.is_set_as_code = self.is_call or self.form is Form.BACKTICK
        self.heads_line = candidate.heads_line

    @property
    def cue(self) -> Cue:
        return cue_of(self.candidate)

    @property
    def stance(self) -> Stance:
        return stance_of(self.run)

    @property
    def is_named(self) -> bool:
        return self.cue is Cue.NAMED

    @property
    def is_called(self) -> bool:
        return self.cue is Cue.CALLED

    @property
    def is_cued(self) -> bool:
        return self.cue > Cue.NONE

    @property
    def is_action(self) -> bool:
        return is_action(self.name)

    @property
    def likeness(self) -> int:
        """To the most similar of the role's own tools; 0 if none is."""
        return self.context.likeness(self.name)

    @property
    def is_close(self) -> bool:
        return self.likeness >= Likeness.CLOSE

    @property
    def is_respelling(self) -> bool:
        return self.likeness is Likeness.SAME

    @property
    def is_among_tools(self) -> bool:
        return self.context.is_among_tools(self.candidate)

    @property
    def is_treated_like_tools(self) -> bool:
        return self.context.is_treated_like_tools(self.candidate, self.source)

    @property
    def is_in_style(self) -> bool:
        """Whether some tool of the project is spelt in the same way, such as camelCase."""
        return self.shape in self.vocabulary.shapes

    @property
    def lead(self) -> str:
        """What introduces its list, if it opens an entry of one."""
        first = self.run.members[0]
        return self.run.scan.lead_of(first) if first.heads_line else ""

    def has(self, cue: str, words: str) -> bool:
        return self.run.scan.cues.has(cue, words)

    def before(self, cue: str) -> bool:
        return self.has(cue, self.run.before)

    def after(self, cue: str) -> bool:
        return self.has(cue, self.run.after)

    def around(self, cue: str) -> bool:
        return self.has(cue, self.run.around)
