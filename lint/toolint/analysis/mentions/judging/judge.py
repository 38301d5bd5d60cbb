"""Puts the sections of the table in order, and turns their verdicts on a role's texts into Mentions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from toolint.analysis.mentions.context import RoleContext
from toolint.analysis.mentions.judging import (
    code_samples,
    excuses,
    first_look,
    namesakes,
    other_speakers,
    real_names,
    servers,
    sifting,
    unknown_names,
)
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.lost_names import LOST, is_lost
from toolint.analysis.mentions.judging.real_names import is_own, is_real
from toolint.analysis.mentions.judging.table import Section, Verdict, WordingRule, arguable, first_rule, no
from toolint.analysis.mentions.mention import Mention, Source
from toolint.analysis.mentions.scan import Candidate, Scan
from toolint.analysis.mentions.suggest import Likeness, Suggestion
from toolint.analysis.mentions.vocabulary import Vocabulary
from toolint.model import Role, Text

_FEWEST_LISTED = 3

_PICKED_FROM_LIST = no("picked-from-list", "the role has no tools, and picks from a list of them that code has made")
_TOLD_OF_ROW = arguable("told-of-row", "the role has no tools, and code has put a row of names into its text")
_PUT_INTO_MESSAGE = arguable("put-into-message", "the role has no tools, and code has put the name into a message")
_DATA_IN_MESSAGE = arguable("data-in-message", "code has put a document into a message, and the name is in no order")
_NAMED_BY_CODE = arguable("named-by-code", "code has put the name of one of the project's functions into a result")

SECTIONS = (
    first_look.ANY_NAME,
    real_names.OWN,
    LOST,
    first_look.LACKED_NAME,
    code_samples.CALLS,
    real_names.NOT_OWN,
    real_names.WORDS,
    real_names.COMPOUNDS,
    unknown_names.DOTTED,
    sifting.SIFTING,
    unknown_names.WORDS,
    unknown_names.NAMED,
    unknown_names.COMPOUNDS,
)


def _for_unknown_names(section: Section) -> Section:
    return section._replace(covers=lambda c: not (is_real(c) or code_samples.is_sample_call(c)) and section.covers(c))


# Asked about a name that the role lacks, once it is taken for a tool. The weakest verdict holds.
SECOND_THOUGHTS = (
    excuses.EXCUSES,
    servers.MOUNTED,
    servers.FOREIGN,
    real_names.SECOND_THOUGHTS,
    _for_unknown_names(namesakes.SECOND_THOUGHTS),
    _for_unknown_names(servers.SECOND_THOUGHTS),
    _for_unknown_names(namesakes.IN_TEXTS_OF_TOOLS),
    _for_unknown_names(namesakes.IN_FILES_OF_HOSTS),
    excuses.SAMPLES,
    excuses.RESULTS,
    excuses.MATERIAL,
    excuses.HARMLESS,
    other_speakers.NOT_ITS_ORDER,
)


def every_rule() -> list[WordingRule]:
    rules = (rule for section in (*SECTIONS, *SECOND_THOUGHTS) for rule in section.rules)
    return [*dict.fromkeys(rules), _PICKED_FROM_LIST, _TOLD_OF_ROW, _PUT_INTO_MESSAGE, _DATA_IN_MESSAGE, _NAMED_BY_CODE]


class Ruling(NamedTuple):
    text: Text  # one rendering
    source: Source
    candidate: Candidate
    rule: WordingRule
    is_conditional: bool  # whether the text has other renderings


def _rule_for(case: Case) -> WordingRule:
    rule = first_rule(SECTIONS, case)
    assert rule, "the last section ends in a rule that always applies"
    if rule.verdict is Verdict.NO or is_own(case) or is_lost(case) or case.name in case.role.meant_as_tools:
        return rule
    doubts = list(filter(None, (first_rule((section,), case) for section in SECOND_THOUGHTS)))
    return next((each for each in doubts if each.verdict is Verdict.NO), doubts[0] if doubts else rule)


def _is_generated(ruling: Ruling) -> bool:
    """Whether it was put there as a value of its own."""
    candidate = ruling.candidate
    return len(ruling.text.slice(max(candidate.start - 1, 0), candidate.end + 1).pieces) > 1


def _is_from_another_file(ruling: Ruling) -> bool:
    """Than the one in which its text opens."""
    files = [piece.origin.span.file for piece in ruling.text.slice(0, ruling.candidate.end).pieces if piece.origin]
    return bool(files) and files[0] != files[-1]


def _without_tools(found: list[Ruling]) -> list[Ruling]:
    """Code lists tools for a role without any when that role picks among them, or hears what the harness has run."""
    generated = [each for each in found if each.rule.verdict is not Verdict.NO and _is_generated(each)]
    if len({each.candidate.name for each in generated if each.candidate.heads_line}) >= _FEWEST_LISTED:
        return [each if each.rule.verdict is Verdict.NO else each._replace(rule=_PICKED_FROM_LIST) for each in found]
    in_rows = {each.candidate for each in generated if len(each.candidate.run.members) > 1}
    return [each._replace(rule=_TOLD_OF_ROW) if each.candidate in in_rows else each for each in found]


def _as_data(ruling: Ruling, context: RoleContext) -> Ruling:
    """What code fills in was not written for this place, so the words around it prove less."""
    text, source, candidate, rule, _ = ruling
    if rule.verdict is not Verdict.YES or candidate.name in context.own or candidate.name in context.lost:
        return ruling
    has_no_tools = not context.own or context.role.only_answers
    if source.is_message and has_no_tools and text.interpolation_at(candidate.start, candidate.end):
        return ruling._replace(rule=_PUT_INTO_MESSAGE)
    if source.is_message and _is_from_another_file(ruling):
        case = Case(candidate, source, context)
        if not (is_real(case) or case.is_named or case.is_close or case.before("plain_order_before")):
            return ruling._replace(rule=_DATA_IN_MESSAGE)
    # As a decorator does with `f"... before calling {function.__name__}"`.
    if source.kind == "result" and source.tool and _is_generated(ruling):
        is_other_tool = candidate.name in context.vocabulary.tools and not source.tool.name.endswith(candidate.name)
        if not is_other_tool and context.vocabulary.defines(candidate.name):
            return ruling._replace(rule=_NAMED_BY_CODE)
    return ruling


class Judge:
    def __init__(self, role: Role, vocabulary: Vocabulary) -> None:
        self.context = RoleContext(role, vocabulary)

    @cached_property
    def rulings(self) -> list[Ruling]:
        """One for each candidate, also for those that are no tools."""
        found: list[Ruling] = []
        rules: dict[tuple[Scan, Source], list[WordingRule]] = {}  # rival branches often send the same prompt
        for text, source, scanned, is_conditional in self.context.texts:
            if (scanned, source) not in rules:
                rules[scanned, source] = [_rule_for(Case(each, source, self.context)) for each in scanned.candidates]
            ruled = zip(scanned.candidates, rules[scanned, source], strict=True)
            found += (Ruling(text, source, candidate, rule, is_conditional) for candidate, rule in ruled)
        return [_as_data(each, self.context) for each in (found if self.context.own else _without_tools(found))]

    def mentions(self) -> Iterator[Mention]:
        repeats: dict[object, list[Mention]] = {}  # renderings repeat what they share
        for text, source, candidate, rule, is_conditional in self.rulings:
            if rule.verdict is Verdict.NO:
                continue
            mention = Mention(text, source, candidate, rule.verdict is Verdict.YES, self._suggestion(candidate.name))
            if is_conditional:
                repeats.setdefault((source, mention.name, mention.places, mention.when), []).append(mention)
            else:
                yield mention
        for same in repeats.values():
            if len({mention.stance.expects_tool for mention in same}) == 1:
                yield same[0]
            else:
                yield from (replace(mention, hangs_on_sentence=True) for mention in same)

    def _suggestion(self, name: str) -> Suggestion | None:
        if name in self.context.own:
            return None
        if (lost := self.context.lost.get(name)) and lost.successor:
            return Suggestion(lost.successor, Likeness.SAME, certain=lost.is_renamed)
        return self.context.index.suggest(name)
