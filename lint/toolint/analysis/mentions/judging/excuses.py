"""Second thoughts on a tool that the role lacks: why naming it may do no harm."""

from __future__ import annotations

import re

from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.real_names import is_real
from toolint.analysis.mentions.judging.table import Section, always, arguable, no
from toolint.analysis.mentions.scan import Form, plain
from toolint.analysis.mentions.spelling import is_verb
from toolint.analysis.mentions.stance import Cue, Stance

_SHORT_SECTION = 1_500  # characters
_FEW = 3
_SEPARATORS = ("_", "-")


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


def _is_hedged_below(c: Case) -> bool:
    """As an entry is whose first note says "only when the user has turned on web search"."""
    text, line = c.run.scan.text, c.candidate.line
    below = c.run.scan.layout.line_at(min(line.end + 1, len(text))) if c.heads_line else line
    return below.lead is line and c.has("only_if_on", plain(text[below.body : below.end]))


def _is_only_said_to_use(c: Case) -> bool:
    """The word "use" is all that makes it a tool."""
    return c.cue is Cue.USED and not (is_real(c) or c.is_close or c.is_among_tools or "__" in c.name)


def _may_be_run_unseen(c: Case) -> bool:
    """Code may read calls from the reply to a request that has no tools."""
    is_bare_call = c.role.is_one_call and not c.context.own
    return is_bare_call and c.is_named and not is_real(c) and c.vocabulary.defines(c.name)


def _is_listed_as_other(c: Case) -> bool:
    """As `pie_chart` is by a list of the kinds of block that the role may write."""
    if c.is_call or not _is_only_said_to_use(c):
        return False
    scan = c.run.scan
    lists = (scan.siblings(each) or each.run.members for each in scan.by_name[c.name][:_FEW] if each.run is not c.run)
    return any(len(each) >= _FEW and not any(one.name in c.context.own for one in each) for each in lists)


def _is_in_roster(c: Case) -> bool:
    """As in "- reviewer: reads a change. (Tools: a, b)", in the description of a tool that runs agents."""
    return c.source.kind == "description" and c.candidate.line.kind == "item" and c.has("roster", c.run.before)


def _qualifies_next_word(c: Case) -> bool:
    if c.is_call or not _is_only_said_to_use(c):
        return False
    return c.before("use_before") and bool(re.match(r" [a-z]", c.run.after)) and not c.after("free_after")


EXCUSES = Section(
    always,
    (
        no("mapped", "a line pairs it with the longer name of a real tool", lambda c: c.context.is_mapped(c.name)),
        no(
            "observed",
            "the role has no tools, and only judges or sums up another agent's work",
            lambda c: c.context.only_observes(c.candidate),
        ),
        no("through-own-tool", "the text says to reach it through one of the role's tools", _is_reached_through_own),
        no("in-roster", "a tool's description gives it as a tool of some other agent", _is_in_roster),
        no("label-of-message", "a tool labels its own message with it", _labels_own_message),
        no(
            "planned-for-others",
            "the role only gives a structured answer, and is told of tools but not to call them",
            _is_planned_for_others,
        ),
    ),
)
SAMPLES = Section(
    lambda c: c.role.host and c.candidate.in_code,
    (
        arguable(
            "told-of-in-sample",
            "a code block only tells of it, and may be a sample of what the role writes for others",
            lambda c: not (c.is_call or c.heads_line or c.is_respelling or c.stance is Stance.ORDER),
        ),
    ),
)
RESULTS = Section(
    lambda c: (
        c.source.kind == "result" and not c.is_cued and not (c.form is Form.BACKTICK or (c.heads_line and c.is_call))
    ),
    (
        no("echoed", "a result has it as data or as code, and does not say to use it", lambda c: not c.is_among_tools),
        arguable("echoed-among-tools", "a result lists it beside tools, but does not say to use it"),
    ),
)
MATERIAL = Section(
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
        arguable(
            "material-of-side-call",
            "the role is one call without tools, which is handed the messages of an agent that has this one",
            lambda c: c.role.is_one_call and c.name in c.vocabulary.holders,
        ),
    ),
)
HARMLESS = Section(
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
        arguable(
            "listed-as-other", "its text also lists it, among names that are none of its tools", _is_listed_as_other
        ),
        arguable(
            "run-unseen", "the project defines it, and may run it in a way that we did not see", _may_be_run_unseen
        ),
        arguable("in-hedged-section", "its section says that its tools may not be there", _is_in_hedged_section),
        arguable("hedged-below", "a note under its entry says that it must be turned on", _is_hedged_below),
        arguable(
            "qualifies-next-word", 'as in "use `fetch_all` semantics", it may describe a noun', _qualifies_next_word
        ),
        arguable("introduces-itself", "a tool's description calls the tool itself so", _introduces_itself),
        arguable(
            "spelt-for-reader", "it is the role's tool, with capitals or hyphens to mark its words", _only_marks_words
        ),
    ),
)
