"""Second thoughts on a name that is worded like a tool, but may mean a function, a program or a tool's method."""

from __future__ import annotations

from toolint.analysis.mentions.cues import word_list
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.table import Section, arguable, no
from toolint.analysis.mentions.scan import plain
from toolint.analysis.mentions.spelling import Shape
from toolint.analysis.mentions.stance import Cue

_OPENING = 200  # characters


def _is_described_call(c: Case) -> bool:
    """As in "two `strtok` calls" and "handlers that call `drop_table`"."""
    if not c.is_called or c.around("own_call") or not c.around("described_call"):
        return False
    return not c.is_action or c.context.works_on_code or c.around("programming")


def _is_advice_on_code(c: Case) -> bool:
    """As in "use `push_str` in loops", said to a role whose host gives it no such tools."""
    if c.role.host is None or c.is_named:
        return False
    if c.candidate.in_code and "__" not in c.name and not c.likeness:  # a sample of what it reviews or tests
        return True
    if c.context.speaks_of_servers:
        return False
    if not c.context.works_on_code:  # the host is a coding agent all the same, and spells no tool like `loadLevel`
        return c.shape is Shape.CAMEL and c.name[0].islower() and not c.likeness
    return c.is_call or c.shape is Shape.CAMEL or (c.cue is Cue.USED and not c.likeness and not c.after("aim_after"))


def _is_program(c: Case) -> bool:
    """As in "compression tools such as `pngquant`"."""
    is_foreign_style = c.shape is Shape.KEBAB and not c.is_in_style
    if not c.is_named or c.is_call or (c.is_action and not is_foreign_style):
        return False
    may_run_programs = c.context.runs_programs or c.context.works_on_code
    if c.before("example_before"):
        return may_run_programs or c.is_word
    if c.shape is Shape.SNAKE:
        return False
    sentence = f"{c.lead} {c.run.around}"
    if c.has("program_tools", sentence):
        return True
    is_spelt_so = c.name.lower() in word_list("programs") or (is_foreign_style and bool(c.lead))
    return may_run_programs and (is_spelt_so or c.has("kind_of_tools", sentence))


def _is_spelt_as_api(c: Case) -> bool:
    return c.shape in (Shape.CAMEL, Shape.PASCAL, Shape.UPPER) and c.shape not in c.context.own_shapes


def _is_for_developers(c: Case) -> bool:
    """As in "Not initialized. Call setup() first.", and in "scripts that call render() directly"."""
    if c.around("for_programs") or (c.is_call and c.before("called_before") and c.around("described_call")):
        return c.vocabulary.defines(c.name)
    return c.is_call and _is_step_of_set_up(c)


def _is_step_of_set_up(c: Case) -> bool:
    if c.source.kind != "result" or c.is_respelling:
        return False
    return c.has("not_set_up", plain(c.run.scan.text[:_OPENING])) and c.vocabulary.defines(c.name)


def _is_function_of_project(c: Case) -> bool:
    return c.is_call and not (c.is_named or c.is_close or c.before("told_before")) and c.vocabulary.defines(c.name)


def _is_behind_this_tool(c: Case) -> bool:
    """As in "`get_video` gets its data through get_video_info". The name is most like the tool's own."""
    match = None if c.is_called or c.is_named or c.is_respelling else c.context.index.closest(c.name)
    is_like_it = bool(match and c.source.tool and match.name == c.source.tool.name)
    return is_like_it and not c.before("told_before") and c.vocabulary.defines(c.name)


def _is_listed(c: Case) -> bool:
    """The finding on the entry of the role's list says how sure that is."""
    return any(entry.flat == c.name for entry in c.role.tool_names)


def _is_in_brackets(c: Case) -> bool:
    """As in "the kind of job (rebuild, save_as, export)"."""
    return len(c.run.members) > 1 and c.run.before.rfind("(") > c.run.before.rfind(")") and not c.before("use_before")


# A tool's texts are written beside its code, and so speak of that code too.
IN_TEXTS_OF_TOOLS = Section(
    lambda c: c.source.tool,
    (
        no("for-developers", "it speaks to a programmer, as of how to set the tool up", _is_for_developers),
        no(
            "value-of-parameter",
            "a parameter's text lists it, and nothing says to use it",
            lambda c: c.source.kind == "parameter" and c.cue < Cue.CALLED and not c.is_call and _is_in_brackets(c),
        ),
        arguable(
            "step-of-set-up",
            "a result says that something is not set up, and names the project's function for that",
            lambda c: not (c.is_named or c.is_close) and _is_step_of_set_up(c),
        ),
        arguable(
            "behind-this-tool", "it is a function of the project, named like this very tool", _is_behind_this_tool
        ),
        arguable(
            "kind-of-tool", 'as in "a create-job tool", it may describe tools', lambda c: c.before("any_one_before")
        ),
        no(
            "demonstrated",
            "the tool is a demonstration of it, so it is part of the tool's own code",
            lambda c: not (c.is_named or c.is_close) and c.before("demonstrated_before"),
        ),
        no(
            "api-in-result",
            "no tool is spelt in this way, and a result may speak of the API behind its tool",
            lambda c: (
                _is_spelt_as_api(c)
                and c.source.kind == "result"
                and not c.before("plain_order_before")
                and not c.is_named
            ),
        ),
        arguable(
            "call-of-api",
            "no tool is spelt in this way, so it may belong to the API behind this one",
            lambda c: _is_spelt_as_api(c) and (c.cue < Cue.CALLED or (c.is_called and c.shape is not Shape.CAMEL)),
        ),
        arguable(
            "call-of-function", "it is written as a call of one of the project's functions", _is_function_of_project
        ),
    ),
)

# A coding agent works on the project, so its files speak of the project's code.
IN_FILES_OF_HOSTS = Section(
    lambda c: c.role.host and not c.source.tool and "__" not in c.name and not c.is_respelling,
    (
        arguable(
            "code-of-project",
            "the project's code has this name, and the role is there to work on that code",
            lambda c: c.shape is Shape.SNAKE and (not c.is_named or _is_listed(c)) and c.vocabulary.defines(c.name),
        ),
        arguable(
            "unlike-tools-of-host",
            "no tool of the host is spelt in this way, as a function or an operation of a tool is",
            lambda c: c.shape is Shape.CAMEL and not (c.is_named or c.is_in_style),
        ),
    ),
)

SECOND_THOUGHTS = Section(
    lambda c: "__" not in c.name and not c.is_close and not c.is_among_tools,
    (
        no("described-call", "it is a call that some code makes", _is_described_call),
        no("advice-on-code", "it is advice on how to write a program", _is_advice_on_code),
        no("program", "it is a program that the text calls a tool", _is_program),
        no(
            "method-of-tool",
            "it may be a method of a tool whose schema is unknown",
            lambda c: not c.is_named and c.context.has_unknown_methods,
        ),
    ),
)
