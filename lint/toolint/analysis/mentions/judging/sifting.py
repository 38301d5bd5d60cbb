"""The rules that sift the names which no tool has, before their wording is weighed. Most are fields and values."""

from __future__ import annotations

from toolint.analysis.mentions.cues import word_list
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.table import Section, always, arguable, no, yes
from toolint.analysis.mentions.scan import Form
from toolint.analysis.mentions.spelling import Shape, is_placeholder, is_value
from toolint.analysis.mentions.stance import Cue
from toolint.analysis.mentions.vocabulary import arguments_of
from toolint.identifiers import words_of


def is_used_like_own(c: Case) -> bool:
    """As `tide_check` is beside `wind_check`, where tools are named with the verb last."""
    return c.context.has_tool_named_like(c.name) and c.before("use_before")


def is_used_on_same_object(c: Case) -> bool:
    """As in "use `splice_file` to change it", beside `write_file`."""
    if c.shape is not Shape.SNAKE or is_value(c.name) or not c.context.has_tool_for_object_of(c.name):
        return False
    return c.after("aim_after") and c.before("plain_order_before")


def _is_key_named_as_tool(c: Case) -> bool:
    return c.role.has_word(c.name) and c.is_named and not c.heads_line and c.is_marked and c.is_close


def _has_no_sign_of_a_tool(c: Case) -> bool:
    """Reads no cue but the cheapest, since most candidates end here."""
    if c.is_call or c.is_action or c.is_among_tools or is_used_like_own(c) or is_used_on_same_object(c):
        return False
    if c.run.scan.cues.may_be_strong(f"{c.lead} {c.run.around}") or c.context.rewords_own_name(c.name):
        return False
    return c.is_word or not (c.is_close or c.is_treated_like_tools)


def _is_function_of_script(c: Case) -> bool:
    """A tool that runs the model's code offers that code the language's functions, and some of the project's."""
    if c.source.tool is None or c.role.calls_as_code or not (c.is_call or c.is_called):
        return False
    if arguments_of([c.source.tool]).isdisjoint(("script", "code")):
        return False
    is_described = f"{c.name}(" in c.source.tool.description.flat and not c.is_close
    return (c.is_call and c.is_word) or is_described or (not c.is_respelling and c.vocabulary.defines(c.name))


def _is_short_for_neighbour(c: Case) -> bool:
    """As `add_by_url` is in "shop_add_by_id / add_by_url"."""
    full = (each.name for each in c.run.members if each.start < c.candidate.start and each.name in c.context.own)
    prefixes = (name[: at + 1] for name in full for at, letter in enumerate(name) if letter == "_")
    return not c.is_word and any(prefix + c.name in c.context.own for prefix in prefixes)


def _is_declared(c: Case) -> bool:
    """A prompt may also spell its tools as functions."""
    is_for_code = c.source.tool is not None or not (c.is_named or c.is_close or c.is_among_tools)
    return c.name in c.run.scan.declared and is_for_code and not c.role.calls_as_code


def _is_spelt_as_prose(c: Case) -> bool:
    """Prose is full of words like "GitHub", "read-only" and "API_KEY"."""
    if c.shape in (Shape.SNAKE, Shape.CAMEL):
        return False
    if c.is_word:
        return not (c.is_marked or c.heads_line or c.name[0].isupper())
    if c.shape is Shape.UPPER:
        return not (c.is_in_style or c.is_named or c.is_respelling)
    if c.is_respelling:
        return not (c.is_marked or c.is_in_style or c.is_named)
    if c.is_marked:
        is_class = c.shape is Shape.PASCAL and c.form is Form.BACKTICK
        return not (c.is_in_style or (c.is_named and (is_class or c.is_action)))
    if c.heads_line:
        return not (c.is_in_style and c.is_among_tools)
    is_picked = c.is_named and c.before("picked_before")
    return not c.is_action or c.has("adjective", c.name) or not (c.is_in_style or is_picked)


def _is_agent_meant_as_tool(c: Case) -> bool:
    name, agents = c.name, c.vocabulary.role_names
    if c.is_word or c.cue < Cue.CALLED or name == c.role.name or not c.role.is_complete:
        return False
    if name in agents:
        return not agents.isdisjoint(c.context.own)
    if not (name.endswith("_agent") and c.form is Form.BACKTICK):
        return False
    is_longer_spelling = name.removesuffix("_agent") in agents or name.removesuffix("_agent") in c.role.peers
    return not is_longer_spelling and any(own in agents and own.endswith("_agent") for own in c.context.some_own)


def _is_agent(c: Case) -> bool:
    if (c.name in c.vocabulary.role_names or f"{c.name}_agent" in c.role.peers) and not (c.is_close and c.is_cued):
        return True
    return words_of(c.name)[-1] == "agent" and not (
        c.is_named or c.is_respelling or (c.is_action and c.is_treated_like_tools)
    )


SIFTING = Section(
    always,
    (
        no("parameter", "it is a parameter, or a fixed value of one", lambda c: c.name in c.vocabulary.arguments),
        no(
            "value-of-field",
            "its line describes a field of some type, and lists the values",
            lambda c: c.is_marked and c.before("typed_field_before") and not (c.is_called or c.before("use_before")),
        ),
        no(
            "value-of-key",
            "it is a value in JSON, under a key that names no tool",
            lambda c: c.form is Form.QUOTE and c.before("other_key_before") and not (c.is_close or c.is_among_tools),
        ),
        no("word-of-api", "model APIs use it for calls in general", lambda c: c.name.lower() in word_list("api_words")),
        no("placeholder", "it stands for any name", lambda c: is_placeholder(c.name)),
        yes(
            "key-named-as-tool", "it is a key, but the text calls it a tool, and one is like it", _is_key_named_as_tool
        ),
        no("key", "it is an output field or a key of the role's state", lambda c: c.role.has_word(c.name)),
        no("no-sign", "neither its spelling nor its sentence suggests a tool", _has_no_sign_of_a_tool),
        no("shortened", "it is a real tool's name, without the prefix that its neighbour has", _is_short_for_neighbour),
        no("function-of-script", "a tool that takes a script says what the script can call", _is_function_of_script),
        no("declared-function", "its text declares it as a function for code to call", _is_declared),
        no("prose", "it is spelt as prose is, and not as the project's tools are", _is_spelt_as_prose),
        arguable(
            "spelt-out",
            "the next word completes a real tool's name",
            lambda c: (c.is_marked or not c.is_word) and c.context.is_spelt_out(c.candidate),
        ),
        no("word-spelt-out", "with the next word, it is a tool's name", lambda c: c.context.is_spelt_out(c.candidate)),
        no("explained", "the text calls it something else", lambda c: c.cue is Cue.OTHER),
        no(
            "in-sample",
            "it is part of a code sample",
            lambda c: c.candidate.in_code and not c.is_named and not c.run.is_chain,
        ),
        no(
            "shared-part",
            "it is the part that several tools' names share",
            lambda c: not c.is_action and c.around("tools") and c.context.index.is_family(c.name),
        ),
        yes("agent-as-tool", "the role calls other agents as tools, and is told to call this", _is_agent_meant_as_tool),
        no("agent", "it is an agent", _is_agent),
        no(
            "word-of-tool-code",
            "a tool's code has it as a field or a value",
            lambda c: c.name in c.vocabulary.words and not c.is_named and not (c.is_call and c.likeness),
        ),
    ),
)
