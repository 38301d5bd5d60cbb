"""The rules for a name that was a tool until this change. It needs no cue, since we know what it meant."""

from __future__ import annotations

import re

from toolint.analysis.mentions.judging import real_names
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.table import Section, no, yes
from toolint.analysis.mentions.scan import Form
from toolint.analysis.mentions.spelling import Shape
from toolint.analysis.mentions.stance import Cue, Stance

_LONGEST_PATH = 80
_REWORDED = 70  # percent of a sentence that an edit keeps


def is_lost(c: Case) -> bool:
    return c.name in c.context.lost


def _is_path_or_member(c: Case) -> bool:
    """A compound name counts in other code, such as `<find_files>` and `grep/find_files`."""
    if c.form is not Form.EMBEDDED or c.is_word:
        return c.form is Form.EMBEDDED
    text, start, end = c.run.scan.text, c.candidate.start, c.candidate.end
    stands_in = text[start - 1 : start] in (".", "{", "$") or re.match(r"[\w/]*\.\w|=", text[end : end + _LONGEST_PATH])
    return bool(stands_in)


def _is_note_on_the_change(c: Case) -> bool:
    """Whoever writes the old name in the very change that takes it away most likely says so, in whatever language."""
    from rapidfuzz import fuzz

    lost, sentence = c.context.lost[c.name], c.run.around
    if sentence in lost.sentences:
        return False
    start, end = c.run.sentence
    if lost.successor and re.search(rf"\b{re.escape(lost.successor)}\b", c.run.scan.text[start:end]):
        return True
    is_reworded = any(fuzz.ratio(sentence, old) >= _REWORDED for old in lost.sentences)
    return not (c.stance is Stance.ORDER or (is_reworded and c.stance.expects_tool))


def _is_now_a_value(c: Case) -> bool:
    """As when several tools become the actions of one."""
    is_value = c.name in c.vocabulary.arguments or c.role.has_word(c.name) or c.name in c.role.peers
    return is_value and c.cue < Cue.CALLED and not c.is_call


def _needs_wording(c: Case) -> bool:
    """An ordinary word, or two with a hyphen."""
    return not c.is_call and (c.is_word or (c.shape is Shape.KEBAB and not c.is_marked))


def _is_only_for_others(c: Case) -> bool:
    return not c.context.lost[c.name].is_gone and not c.stance.expects_tool


LOST = Section(
    is_lost,
    (
        no("lost-name-in-path", "it is part of a path, a placeholder or an assignment", _is_path_or_member),
        no("lost-and-said-so", "the text says that the tool is not there", lambda c: c.stance is Stance.DENIED),
        no("lost-and-not-expected", "the tool is still there, and the text does not count on it", _is_only_for_others),
        no("note-on-change", "this change wrote the sentence, and it is no order", _is_note_on_the_change),
        no("lost-name-now-value", "it is now a parameter, a value or an agent", _is_now_a_value),
        yes("lost-tool", "it was a tool until this change", lambda c: not _needs_wording(c)),
        no("lost-word-explained", "the text calls it something else", lambda c: c.cue is Cue.OTHER),
        yes(
            "lost-word-as-code",
            "it was a tool until this change, and is in backticks",
            lambda c: c.form is Form.BACKTICK and not c.context.runs_programs,
        ),
        *real_names.WORD_RULES,
    ),
)
