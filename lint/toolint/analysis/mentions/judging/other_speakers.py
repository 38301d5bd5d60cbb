"""Second thoughts on an order that is not the text's own: it is quoted, shown as a mistake, or meant for a program."""

from __future__ import annotations

import re

from toolint.analysis.mentions.context import MAX_NEIGHBOURS
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.real_names import is_real
from toolint.analysis.mentions.judging.table import Section, always, arguable, no
from toolint.analysis.mentions.scan import Run, plain
from toolint.analysis.mentions.spelling import Shape
from toolint.analysis.mentions.stance import Cue


def _lead_of_item(c: Case) -> str:
    return c.run.scan.lead_of(c.candidate) if c.candidate.line.kind == "item" else ""


def _is_wrong_example(c: Case) -> bool:
    """In a result, a cross marks a failure, and what follows it is the remedy."""
    is_marked = c.before("marked_wrong_before") or (
        c.before("bare_order_before") and c.has("bans_lead", _lead_of_item(c))
    )
    return c.source.kind != "result" and is_marked


def _is_plain_field(c: Case) -> bool:
    """A step of ReAct has its input, or comes with thoughts and observations."""
    if not c.before("react_step_before") or is_real(c) or c.is_action or c.is_close:
        return False
    return not c.has("react_parts", plain(c.run.scan.text))


def _is_in_quotation(c: Case) -> bool:
    """Not so in a string of JSON, where a result keeps its own advice."""
    opened = re.search(r'(?<![\w"])(?<!": )["“「][^"“”「」]*\w[^"“”「」]*\Z', c.run.before)
    is_closed = re.search('["”」]', c.run.after) is not None
    return bool(opened and opened.start() and is_closed) and not (c.is_named or c.is_close)


def _is_for_its_program(c: Case) -> bool:
    """As "call `to_date()`" is, said to a role that writes SQL."""
    if c.cue not in (Cue.USED, Cue.CALLED) or is_real(c) or c.is_among_tools or c.is_respelling or "__" in c.name:
        return False
    if c.role.calls_as_code or not (c.context.works_on_code or c.context.writes_queries):
        return False
    if c.shape is Shape.CAMEL and not c.is_in_style:
        return True
    if c.is_close or not _is_written_as_function(c.run):
        return False
    is_only_used = c.is_call and c.cue is Cue.USED and c.context.works_on_code
    own = (each for name in c.context.some_own for each in c.run.scan.by_name.get(name, [])[:MAX_NEIGHBOURS])
    return is_only_used or not any(_is_written_as_function(each.run) for each in own)


def _is_written_as_function(run: Run) -> bool:
    cues = run.scan.cues
    return (
        bool(run.members[0].arguments)
        or cues.has("function_before", run.before)
        or cues.has("function_after", run.after)
    )


NOT_ITS_ORDER = Section(
    always,
    (
        no("wrong-example", "the text shows this call as what not to do", _is_wrong_example),
        no(
            "to-refuse", "someone else may ask for this call, and the model is to refuse", lambda c: c.around("refused")
        ),
        no(
            "at-another-time",
            "the text says that it was a tool, or will be one",
            lambda c: c.around("other_time") or c.has("other_time", f"{c.lead} §"),
        ),
        no("plain-field", 'it is the value of a field called "Action", and no step of ReAct', _is_plain_field),
        arguable("in-quotation", "it stands in a quotation, as of a user or a log", _is_in_quotation),
        arguable(
            "for-its-program", "the role writes code or queries, which may use such a function", _is_for_its_program
        ),
    ),
)
