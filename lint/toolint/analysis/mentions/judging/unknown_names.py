"""The rules that weigh the wording around a name which no tool has."""

from __future__ import annotations

import builtins

from toolint.analysis.mentions.cues import word_list
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.sifting import is_used_like_own, is_used_on_same_object
from toolint.analysis.mentions.judging.table import Section, always, arguable, no, yes
from toolint.analysis.mentions.scan import Form
from toolint.analysis.mentions.spelling import Shape, is_value, is_verb, shape_of
from toolint.analysis.mentions.stance import Cue, Stance
from toolint.analysis.mentions.vocabulary import arguments_of
from toolint.identifiers import words_of


def _is_plain(c: Case) -> bool:
    return not c.is_marked or c.form is Form.BOLD


def _is_capitalised_like_own(c: Case) -> bool:
    if not (_is_plain(c) and c.is_named and c.before("picked_before")) or c.name.isupper():
        return False
    return any(shape_of(name) is Shape.WORD and name[:1].isupper() for name in c.context.some_own)


WORDS = Section(
    lambda c: c.is_word,
    (
        no("word-of-code", "its sentence is about code or a shell", lambda c: c.around("shell") or c.around("code")),
        no(
            "word-before-example",
            "its brackets hold an example, and no arguments",
            lambda c: c.is_call and c.has("example_after", c.run.scan.text[c.candidate.end : c.candidate.right]),
        ),
        yes(
            "word-in-list-of-tools",
            "it is an entry in a list of tools, beside real ones",
            lambda c: c.heads_line and c.is_named and (c.is_set_as_code or c.name.islower()) and c.is_among_tools,
        ),
        no("word-heads-line", "it is the label of an entry", lambda c: c.heads_line),
        arguable("word-like-own", "it is called a tool, and capitalised as the role's are", _is_capitalised_like_own),
        no("word-not-set-off", "it is an ordinary word, and not set off as a name", _is_plain),
        no(
            "word-as-example",
            "it is an example of a kind of tool",
            lambda c: c.is_named and c.before("like_before") and not c.is_among_tools,
        ),
        no(
            "word-for-family",
            'as in "use `search` tools", it says what kind of tools',
            lambda c: len(c.run.members) == 1 and c.after("tools_after") and not c.is_call,
        ),
        arguable(
            "word-may-be-program",
            'as in "the `jq` tool", it may be a program for the role\'s shell',
            lambda c: c.is_named and c.context.runs_programs and not (c.role.calls_as_code or c.before("like_before")),
        ),
        yes("word-named-as-tool", "the text says that it is a tool", lambda c: c.is_named),
        no(
            "word-of-other-kind",
            "it is a built-in, is only quoted, or is said to be something else",
            lambda c: hasattr(builtins, c.name) or not c.is_set_as_code or c.context.is_explained(c.name),
        ),
        no(
            "word-as-function",
            'as in "a query with the count() function", it belongs to some language',
            lambda c: (
                c.is_call and c.after("function_after") and not (c.before("called_before") or c.before("use_before"))
            ),
        ),
        no(
            "word-in-capitals",
            "no tool is spelt in capitals, as SQL is",
            lambda c: c.name.isupper() and not c.context.has_tool_in_capitals,
        ),
        yes("word-to-call", "the text says to call it", lambda c: c.is_called and not c.context.runs_programs),
        yes(
            "word-call-like-tool",
            "it is written as a call, and is like a real tool",
            lambda c: c.is_cued and c.is_close and c.is_call,
        ),
        no("word-without-cue", "an ordinary word needs clearer wording"),
    ),
)


def _shares_namespace(c: Case) -> bool:
    namespace, _, last = c.name.rpartition(".")
    return (is_verb(words_of(last)[0]) or c.is_called) and any(
        own.rpartition(".")[0] == namespace for own in c.context.some_own
    )


def _is_job_of_own(c: Case) -> bool:
    """As `files.copy` is, if the tool `files` has a job called `copy`."""
    namespace, _, last = c.name.rpartition(".")
    tool = c.context.own.get(namespace)
    return tool is not None and (last in tool.words or last in arguments_of([tool]))


def _is_own_in_namespace(c: Case) -> bool:
    return c.name.rpartition(".")[2] in c.context.own


DOTTED = Section(
    lambda c: c.shape is Shape.DOTTED,
    (
        no(
            "dotted-by-provider",
            "it is the role's tool, in the namespace that a provider puts tools in",
            lambda c: c.name.partition(".")[0] in word_list("provider_namespaces"),
        ),
        no("dotted-in-passing", "nothing says to use it", lambda c: not (c.is_cued or c.is_among_tools)),
        no("dotted-of-code", "it is part of a code sample", lambda c: c.candidate.in_code and not c.is_named),
        no("dotted-job", "it is one of the jobs of the role's tool before the dot", _is_job_of_own),
        yes("dotted-in-namespace", "real tools have the same namespace", _shares_namespace),
        arguable(
            "dotted-own",
            "it is a real tool's name under a prefix",
            lambda c: c.cue >= Cue.CALLED and not c.is_call and _is_own_in_namespace(c),
        ),
        arguable(
            "dotted-named",
            "the text says that it is a tool, but it may be a script or a module",
            lambda c: c.is_named and c.before("picked_before") and is_verb(words_of(c.name.rpartition(".")[2])[0]),
        ),
        no("dotted", "it is more likely a file, a host or a member"),
    ),
)


def _is_toolkit(c: Case) -> bool:
    return c.shape is Shape.PASCAL and not c.is_action and words_of(c.name)[-1] in word_list("toolkits")


NAMED = Section(
    lambda c: c.is_named,
    (
        no(
            "family",
            "it names a family of tools",
            lambda c: not c.is_action and len(c.run.members) == 1 and c.after("tools_after"),
        ),
        no("toolkit", "it is a class that gives several tools", _is_toolkit),
        no(
            "shell-tool",
            "it is a tool in the sense of a program",
            lambda c: not (c.is_action or c.likeness or c.is_among_tools) and c.before("shell"),
        ),
        no(
            "entry-explained",
            "it opens an entry, and is said elsewhere to be something else",
            lambda c: c.heads_line and not c.is_action and c.context.is_explained(c.name),
        ),
        yes("named", "the text says that it is a tool"),
    ),
)


def _is_about_code(c: Case) -> bool:
    """What follows a plain order gives its purpose, as in "call list_views before you write SQL"."""
    is_order = (c.is_called and c.stance is Stance.ORDER) or c.after("aim_after")
    is_plain_order = c.is_action and not c.is_call and is_order
    return c.has("code", c.run.before if is_plain_order else c.run.around) or c.before("shell")


def _is_respelt_tool(c: Case) -> bool:
    if not (c.is_respelling and (c.is_action or c.is_cued)):
        return False
    is_set_off = c.is_call or (c.heads_line and c.source.tool is None)
    return c.is_cued or c.is_among_tools or (is_set_off and not _is_about_code(c))


def _is_step_of_chain(c: Case) -> bool:
    """Not so in `get_cart(id) → total`, where the arrow leads from a call to what it gives."""
    *earlier, last = c.run.members[-2:]
    return c.run.is_chain and not (c.candidate is last and earlier[0].arguments)


def _fits_among_tools(c: Case) -> bool:
    fits = c.is_action or c.likeness or c.is_call or _is_step_of_chain(c) or (c.is_cued and not is_value(c.name))
    return bool(fits) and c.is_among_tools


def _is_near(c: Case) -> bool:
    return c.is_close and not c.is_respelling


def _may_be_for_shell(c: Case) -> bool:
    if "__" in c.name or (c.is_action and c.likeness) or _is_no_command(c):
        return False
    return c.context.runs_programs and (c.is_call or c.cue is Cue.USED)


def _is_no_command(c: Case) -> bool:
    """No program is called `save_memory`. Functions are, so the role must run no code and the project have none."""
    if c.context.runs_code or c.role.host or c.is_call or not (c.shape is Shape.SNAKE and c.is_in_style):
        return False
    return c.is_action and c.before("plain_order_before") and not c.vocabulary.defines(c.name)


def _is_in_straight_quotes(c: Case) -> bool:
    return c.form is Form.QUOTE and c.run.scan.text[c.candidate.left] in "\"'"


COMPOUNDS = Section(
    always,
    (
        no(
            "explained-elsewhere",
            "another text of the role calls it something else",
            lambda c: c.context.is_explained(c.name) and not (c.is_respelling and c.is_cued),
        ),
        yes("respelling", "it is another spelling of one of the role's tools", _is_respelt_tool),
        yes("among-tools", "it is listed beside tools", _fits_among_tools),
        yes(
            "call-like-tool",
            "it is written as a call, and is like a real tool",
            lambda c: not c.is_cued and c.is_call and c.is_action and _is_near(c) and not _is_about_code(c),
        ),
        arguable(
            "named-elsewhere",
            "another text of the role orders it as a tool",
            lambda c: not c.is_cued and c.is_action and c.context.is_called_a_tool(c.name),
        ),
        yes(
            "routed-like-tools",
            "an arrow points to it, and most arrows of its text point to real tools",
            lambda c: c.is_action and c.is_in_style and c.context.is_routed_like_tools(c.candidate),
        ),
        arguable(
            "set-off-like-tools",
            "it is set off as code, and has the first word that several of the role's tools have",
            lambda c: not c.is_cued and c.is_treated_like_tools,
        ),
        no("in-passing", "nothing says to use it", lambda c: not c.is_cued),
        yes(
            "like-tool",
            "the text says to use it, and it is like a real tool",
            lambda c: _is_near(c) and (c.is_action or c.context.starts_own_name(c.name)),
        ),
        yes(
            "rewording",
            "the text says to use it, and it shares three words with a real tool",
            lambda c: c.context.rewords_own_name(c.name) and c.before("use_before"),
        ),
        no("about-code", "its sentence is about code or a shell", _is_about_code),
        no("argument", "it is passed to a real tool", lambda c: c.context.is_argument_of_call(c.candidate)),
        arguable(
            "call-for-shell",
            "the role runs programs, so it may be a function of theirs",
            lambda c: _may_be_for_shell(c) and c.is_action and c.is_called,
        ),
        arguable(
            "used-like-tools",
            "it may be no action, or be for the shell, but its text says to use it as it does the role's tools",
            lambda c: (_may_be_for_shell(c) or not (c.is_action or c.is_called)) and c.is_treated_like_tools,
        ),
        no("for-shell", "the role runs programs, and it may be one, or a function of one", _may_be_for_shell),
        no(
            "callback",
            '"is called" describes a callback as often as a tool',
            lambda c: c.is_called and not c.is_action and c.after("callback_after"),
        ),
        yes("called", "the text says to call it", lambda c: c.is_called),
        no(
            "quoted", "quotes mark values more often than tools", lambda c: _is_in_straight_quotes(c) and not c.likeness
        ),
        yes(
            "verb-last",
            "the text says to use it, and it ends in the verb of a real tool",
            lambda c: not c.is_action and is_used_like_own(c),
        ),
        yes(
            "same-object",
            "the text says to use it, and a real tool acts on the same thing",
            is_used_on_same_object,
        ),
        yes(
            "prefixed",
            "the text says to use it, and it is a real tool's name under a prefix",
            lambda c: c.before("told_before") and c.context.has_tool_under_prefix(c.name),
        ),
        arguable(
            "next-step",
            "it is the next step after a call, but does not read like an action",
            lambda c: not c.is_action and not is_value(c.name) and c.before("next_step_before"),
        ),
        no("no-action", "it reads like a value, and not like an action", lambda c: not c.is_action),
        yes(
            "used",
            "the text says to use it, and it reads like an action",
            lambda c: c.is_call or c.likeness or c.before("told_before"),
        ),
        arguable("weakly-used", "it reads like an action, but the wording is weak"),
    ),
)
