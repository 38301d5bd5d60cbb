"""Finds the tool names in what a role's model reads. `docs/reference/mentions.md` says what counts."""

from toolint.analysis.mentions.judging.judge import Judge, Ruling
from toolint.analysis.mentions.judging.table import Verdict
from toolint.analysis.mentions.mention import Mention, Source, places_of
from toolint.analysis.mentions.stance import Cue, Stance
from toolint.analysis.mentions.suggest import Likeness, NameIndex, Suggestion
from toolint.analysis.mentions.vocabulary import Vocabulary

__all__ = [
    "Cue",
    "Judge",
    "Likeness",
    "Mention",
    "NameIndex",
    "Ruling",
    "Source",
    "Stance",
    "Suggestion",
    "Verdict",
    "Vocabulary",
    "places_of",
]
