"""Puts the sections of the table in order, and turns their verdicts on a role's texts into Mentions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from toolint.analysis.mentions.context import RoleContext
from toolint.analysis.mentions.judging import code_samples, namesakes, real_names, servers, sifting, unknown_names
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.lost_names import LOST, is_lost
from toolint.analysis.mentions.judging.real_names import is_own, is_real
from toolint.analysis.mentions.judging.table import Section, Verdict, WordingRule, always, arguable, first_rule, no, yes
from toolint.analysis.mentions.meaning import split_server
from toolint.analysis.mentions.mention import Mention, Source
from toolint.analysis.mentions.scan import Candidate, Form, plain
from toolint.analysis.mentions.spelling import is_verb
from toolint.analysis.mentions.stance import Cue, Stance
from toolint.analysis.mentions.suggest import Likeness, Suggestion
from toolint.analysis.mentions.vocabulary import Vocabulary
from toolint.model import Role, RoleKind, Text

_FEWEST_LISTED = 3
_LONGEST_KEY = 40
_SHORT_SECTION = 1_500  # characters
_SEPARATORS = ("_", "-")


def _is_action_of_tool(c: Case) -> bool:
    return c.source.tool is not None and c.name in c.context.actions_of(c.source.tool) and not c.is_named


def _is_sibling_on_server(c: Case) -> bool:
    prefix, separator, _ = c.source.tool.name.rpartition("__") if c.source.tool else ("", "", "")
    return bool(separator) and f"{prefix}__{c.name}" in c.context.own


def _is_own_under_prefix(c: Case) -> bool:
    """A server's texts and loose skills are held against the server's own names, and the client is unknown."""
    has_no_client = c.role.kind is not RoleKind.AGENT and c.role.host is None
    return has_no_client and "__" in c.name and split_server(c.name)[1] in c.context.own


def _labels_own_message(c: Case) -> bool:
    """As `send_mail` does with "SendMail tool error: ...". The model has just called it by its right name."""
    if c.source.kind != "result" or is_real(c) or not c.is_respelling or c.stance is Stance.ORDER:
        return False
    meant = c.context.index.suggest(c.name)
    return bool(meant and c.source.tool and meant.name == c.source.tool.name)


def _introduces_itself(c: Case) -> bool:
    """As `SearchWeb` does with "WebSearch tool allows you to...". The model reads that beside the right name."""
    if c.source.kind != "description" or c.source.tool is None or is_real(c):
        return False
    is_described = c.is_respelling and not (c.is_call or c.before("called_before") or c.before("used_before"))
    meant = c.context.index.suggest(c.name) if is_described else None
    return not c.run.scan.text[: c.candidate.left].strip() or bool(meant and meant.name == c.source.tool.name)


def _only_marks_words(c: Case) -> bool:
    """`PageReader` for `pagereader`, or READ_PAGE and read-page in prose for `read_page`. No other can be meant."""
    name = c.name
    is_mixed = name.isalnum() and name[0].isupper() and not (name.isupper() or name.istitle())
    is_stressed = name.isupper() and not c.is_set_as_code
    unmarked = name.lower() if is_mixed or is_stressed else name if c.is_marked else name.replace("-", "_")
    return not is_real(c) and unmarked in c.context.own


def _is_short_for_sibling(c: Case) -> bool:
    """As `list_zones` is for `dns_list_zones`, in a text of `dns_get_zone`."""
    if c.source.tool is None or c.is_word or is_real(c):
        return False
    speaker = c.source.tool.name
    for full in c.context.own.keys() - {speaker}:
        head, _, tail = full.partition(c.name)
        if head.endswith(_SEPARATORS) and not tail and speaker.startswith(head) and not is_verb(head[:-1]):
            return True
        if tail.startswith(_SEPARATORS) and not head and speaker.endswith(tail):
            return True
    return False


def _is_short_for_named(c: Case) -> bool:
    """As `add_view` is in a remark on `cad_sheet_add_view`, in a text that also has the whole name."""
    if c.is_word or c.is_call or c.heads_line or is_real(c) or c.before("plain_order_before"):
        return False
    endings = tuple(f"{separator}{c.name}" for separator in _SEPARATORS)
    return any(full.endswith(endings) and full in c.run.scan.by_name for full in c.context.own)


def _may_be_behind_gateway(c: Case) -> bool:
    if not c.context.gateways or c.is_respelling:
        return False
    is_said_by_one = c.source.tool is not None and c.source.tool.name in c.context.gateways
    return is_said_by_one or is_real(c) or c.vocabulary.defines(c.name)


def _is_reached_through_own(c: Case) -> bool:
    """As in "use flood_fill via run_script"."""
    words = c.run.after.split()
    return c.after("through_after") and any(word.strip(".,;:()") in c.context.own for word in words[1:3])


def _is_planned_for_others(c: Case) -> bool:
    if not c.role.only_answers or not is_real(c):
        return False
    return not (c.before("orders_before") or c.is_called or c.has("addressed", f"{c.lead} {c.run.around}"))


def _is_in_hedged_section(c: Case) -> bool:
    """As it is under "Mail (disabled)", or under a heading whose first line says "When the mail tools are present"."""
    text, start = c.run.scan.text, c.candidate.start
    heading = c.run.scan.layout.heading_above(c.candidate.line)
    if heading is None or start - heading.start > _SHORT_SECTION:
        return False
    is_off = c.has("switched_off", plain(text[heading.body : heading.end]))
    return is_off or c.has("tools_if_there", plain(text[heading.start : start]))


def _is_only_said_to_use(c: Case) -> bool:
    """The word "use" is all that makes it a tool."""
    return c.cue is Cue.USED and not (is_real(c) or c.is_close or c.is_among_tools or "__" in c.name)


def _is_for_its_program(c: Case) -> bool:
    """As "use `get_field()`" is, said to a role that writes PHP."""
    return c.is_call and _is_only_said_to_use(c) and c.context.works_on_code and not c.role.calls_as_code


def _qualifies_next_word(c: Case) -> bool:
    if c.is_call or not _is_only_said_to_use(c):
        return False
    return c.before("use_before") and bool(re.match(r" [a-z]", c.run.after)) and not c.after("free_after")


def _is_in_field(c: Case) -> bool:
    """As in `tools: Read, Write`."""
    return (
        re.match(r"[a-z][\w-]*: ", c.run.scan.text[c.candidate.line.body : c.candidate.start][:_LONGEST_KEY])
        is not None
    )


_ANY_NAME = Section(
    always,
    (
        no("not-tools", "it is set aside by name", lambda c: c.name in c.vocabulary.not_tools),
        no(
            "embedded",
            "it is part of a path, a placeholder or longer code",
            lambda c: c.form is Form.EMBEDDED and not is_lost(c),
        ),
    ),
)
_LACKED_NAME = Section(
    lambda c: not is_own(c),
    (
        no("peer", "it is an agent that the role reaches by name", lambda c: c.name in c.role.peers),
        no(
            "sample-for-host",
            "it is in a sample of the host's own JSON or frontmatter",
            lambda c: c.role.host and c.candidate.in_code and (c.form is Form.QUOTE or _is_in_field(c)),
        ),
        no("action-of-tool", "it is one of the jobs that this tool is told to do by a parameter", _is_action_of_tool),
        no(
            "label-of-error",
            "it labels an error that has just happened",
            lambda c: c.source.kind == "result" and (c.before("failed_before") or c.after("failed_after")),
        ),
        no(
            "as-client-calls-it",
            "it is the server's own tool, under the prefix that a client gives it",
            _is_own_under_prefix,
        ),
        no(
            "as-server-calls-it",
            "a server's tool names a sibling, and can't know the prefix that a client gives them",
            _is_sibling_on_server,
        ),
        yes("meant-by-code", "the role's code puts it where a tool belongs", lambda c: c.name in c.role.meant_as_tools),
    ),
)
_EXCUSES = Section(
    always,
    (
        no("mapped", "a line pairs it with the longer name of a real tool", lambda c: c.context.is_mapped(c.name)),
        no(
            "observed",
            "the role has no tools, and only judges or sums up another agent's work",
            lambda c: c.context.only_observes(c.candidate),
        ),
        no("through-own-tool", "the text says to reach it through one of the role's tools", _is_reached_through_own),
        no("label-of-message", "a tool labels its own message with it", _labels_own_message),
        no(
            "planned-for-others",
            "the role only gives a structured answer, and is told of tools but not to call them",
            _is_planned_for_others,
        ),
    ),
)
_SAMPLES = Section(
    lambda c: c.role.host and c.candidate.in_code,
    (
        arguable(
            "told-of-in-sample",
            "a code block only tells of it, and may be a sample of what the role writes for others",
            lambda c: not (c.is_call or c.heads_line or c.is_respelling or c.stance is Stance.ORDER),
        ),
    ),
)
_RESULTS = Section(
    lambda c: (
        c.source.kind == "result" and not c.is_cued and not (c.form is Form.BACKTICK or (c.heads_line and c.is_call))
    ),
    (
        no("echoed", "a result has it as data or as code, and does not say to use it", lambda c: not c.is_among_tools),
        arguable("echoed-among-tools", "a result lists it beside tools, but does not say to use it"),
    ),
)
_MATERIAL = Section(
    lambda c: c.source.is_message and not c.context.own,
    (
        arguable(
            "material-in-message",
            "the role has no tools, and a message that gives no order may be a document for it to read",
            lambda c: not is_real(c) and (c.stance is not Stance.ORDER or c.before("failed_call_before")),
        ),
        arguable(
            "material-of-bare-call",
            "the role has neither tools nor a system prompt, so it is more likely given a text to work on",
            lambda c: all(each.kind != "system" for each in c.role.prompts),
        ),
    ),
)
_HARMLESS = Section(
    always,
    (
        arguable(
            "behind-gateway",
            "one of the role's tools calls further tools by name, and this may be one",
            _may_be_behind_gateway,
        ),
        arguable(
            "short-for-sibling",
            "a tool's text leaves out the prefix or suffix that it shares with the tool that it means",
            _is_short_for_sibling,
        ),
        arguable(
            "short-for-named",
            "it is the end of a tool's name that the text also has in full, and no order to call it",
            _is_short_for_named,
        ),
        arguable("in-hedged-section", "its section says that its tools may not be there", _is_in_hedged_section),
        arguable(
            "qualifies-next-word", 'as in "use `fetch_all` semantics", it may describe a noun', _qualifies_next_word
        ),
        arguable("for-its-program", "the role works on code, which may use such a function", _is_for_its_program),
        arguable("introduces-itself", "a tool's description calls the tool itself so", _introduces_itself),
        arguable(
            "spelt-for-reader", "it is the role's tool, with capitals or hyphens to mark its words", _only_marks_words
        ),
    ),
)
_PICKED_FROM_LIST = no("picked-from-list", "the role has no tools, and picks from a list of them that code has made")
_TOLD_OF_ROW = arguable("told-of-row", "the role has no tools, and code has put a row of names into its text")
_PUT_INTO_MESSAGE = arguable("put-into-message", "the role has no tools, and code has put the name into a message")
_DATA_IN_MESSAGE = arguable("data-in-message", "code has put a document into a message, and the name is in no order")
_NAMED_BY_CODE = arguable("named-by-code", "code has put the name of one of the project's functions into a result")

SECTIONS = (
    _ANY_NAME,
    real_names.OWN,
    LOST,
    _LACKED_NAME,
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


# Asked about a name that the role lacks, once it is taken for a tool. They can only weaken the verdict.
SECOND_THOUGHTS = (
    _EXCUSES,
    servers.MOUNTED,
    servers.FOREIGN,
    real_names.SECOND_THOUGHTS,
    _for_unknown_names(namesakes.SECOND_THOUGHTS),
    _for_unknown_names(servers.SECOND_THOUGHTS),
    _for_unknown_names(namesakes.IN_TEXTS_OF_TOOLS),
    _for_unknown_names(namesakes.IN_FILES_OF_HOSTS),
    _SAMPLES,
    _RESULTS,
    _MATERIAL,
    _HARMLESS,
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
    return first_rule(SECOND_THOUGHTS, case) or rule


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
        found = [
            Ruling(text, source, candidate, _rule_for(Case(candidate, source, self.context)), is_conditional)
            for text, source, scanned, is_conditional in self.context.texts
            for candidate in scanned.candidates
        ]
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
