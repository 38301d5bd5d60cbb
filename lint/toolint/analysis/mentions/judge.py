"""Decides which of the candidate words that `scan` found in a role's texts are meant as tools."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum

from toolint.analysis.mentions.context import MAX_NEIGHBOURS, RoleContext
from toolint.analysis.mentions.mention import Mention, Source
from toolint.analysis.mentions.namesakes import is_sample_payload, is_something_else
from toolint.analysis.mentions.scan import Candidate, Form
from toolint.analysis.mentions.spelling import Shape, is_action, is_placeholder, is_value, is_verb, shape_of
from toolint.analysis.mentions.stance import Cue, Stance, cue_of, stance_of
from toolint.analysis.mentions.suggest import Likeness
from toolint.analysis.mentions.vocabulary import Vocabulary, arguments_of
from toolint.identifiers import words_of
from toolint.model import Role, RoleKind

_FEWEST_LISTED = 3


class Verdict(Enum):
    NO = "no"
    ARGUABLE = "arguable"
    YES = "yes"


def _yes_if(condition: object) -> Verdict:
    return Verdict.YES if condition else Verdict.NO


def _is_example_of_use(candidate: Candidate, source: Source) -> bool:
    """A tool's text that says where its result fits, as in "the id works in tools like `create_order`"."""
    return source.tool is not None and candidate.run.scan.cues.has("used_elsewhere_before", candidate.run.before)


def _is_generated_entry(mention: Mention) -> bool:
    """Whether it heads a line, and was put there as a value of its own."""
    candidate = mention.candidate
    around = mention.text.slice(max(candidate.start - 1, 0), candidate.end + 1)
    return candidate.heads_line and len(around.pieces) > 1


class Judge:
    def __init__(self, role: Role, vocabulary: Vocabulary) -> None:
        self.role = role
        self.vocabulary = vocabulary
        self.context = RoleContext(role, vocabulary)
        self.own = self.context.own

    def mentions(self) -> list[Mention]:
        """A model that is sent no tools, and shown a list of them that code has made, picks some and calls none."""
        found = list(self._mentions())
        is_picker = not self.own and len({each.name for each in found if _is_generated_entry(each)}) >= _FEWEST_LISTED
        return [] if is_picker else found

    def _mentions(self) -> Iterator[Mention]:
        repeats: dict[object, list[Mention]] = {}  # renderings repeat what they share
        for text, source, scanned, is_conditional in self.context.texts:
            for candidate in scanned.candidates:
                verdict = self._judge(candidate, source)
                if verdict is Verdict.NO:
                    continue
                suggestion = None if candidate.name in self.own else self.context.index.suggest(candidate.name)
                mention = Mention(text, source, candidate, verdict is Verdict.YES, suggestion)
                if is_conditional:
                    repeats.setdefault((source, mention.name, mention.places, mention.when), []).append(mention)
                else:
                    yield mention
        for same in repeats.values():
            if len({mention.stance.expects_tool for mention in same}) == 1:
                yield same[0]
            else:
                yield from (replace(mention, hangs_on_sentence=True) for mention in same)

    def _judge(self, candidate: Candidate, source: Source) -> Verdict:
        name = candidate.name
        if candidate.form is Form.EMBEDDED or name in self.vocabulary.not_tools:
            return Verdict.NO
        if name in self.own:
            return self._judge_own(candidate)
        if name in self.role.peers or is_sample_payload(candidate, self.context):
            return Verdict.NO
        if name in self.role.meant_as_tools:
            return Verdict.YES
        if candidate.in_code and candidate.arguments:
            verdict = self._judge_code(candidate)
        elif name in self.vocabulary.tools:
            verdict = self._judge_real(candidate)
            if verdict is Verdict.YES and _is_example_of_use(candidate, source):
                verdict = Verdict.ARGUABLE
        else:
            verdict = self._judge_unknown(candidate, source)
        if verdict is not Verdict.NO and (self.context.is_mapped(name) or self.context.only_observes(candidate)):
            return Verdict.NO
        return verdict

    def _judge_own(self, candidate: Candidate) -> Verdict:
        if candidate.shape is not Shape.WORD or candidate.arguments:
            return Verdict.YES
        return _yes_if(self._word_is_tool(candidate) or (candidate.form is Form.BACKTICK and cue_of(candidate) >= 0))

    def _judge_real(self, candidate: Candidate) -> Verdict:
        """The name is a tool of the scope, but not of this role."""
        name, cue = candidate.name, cue_of(candidate)
        if cue is Cue.OTHER or (candidate.in_code and cue is not Cue.NAMED):
            return Verdict.NO
        if name in self.context.own_arguments or name in self.role.words:
            return _yes_if(cue is Cue.NAMED and not candidate.heads_line)
        if candidate.shape is Shape.WORD:
            return _yes_if(self._word_is_tool(candidate))
        if cue is Cue.NAMED:
            return Verdict.YES
        if name in self.vocabulary.role_names:  # it may be reached by a transfer that we did not see
            return _yes_if(cue is Cue.CALLED or self.context.is_among_tools(candidate))
        if cue < Cue.CALLED and (name in self.vocabulary.arguments or self.context.is_explained(name)):
            return Verdict.NO
        if not candidate.run.scan.cues.has("code", candidate.run.around) and candidate.arguments:
            return Verdict.YES
        if cue > Cue.NONE or self.context.is_among_tools(candidate):
            return Verdict.YES
        run = candidate.run
        pointed = run.scan.cues.has("pointed_before", run.before) and not run.after.strip(" .")
        return Verdict.ARGUABLE if pointed and not run.scan.cues.has("other_lead", run.before) else Verdict.NO

    def _word_is_tool(self, candidate: Candidate) -> bool:
        """Whether an ordinary word that is also a tool's name means that tool."""
        cue, run = cue_of(candidate), candidate.run
        if cue is Cue.OTHER:
            return False
        if cue is Cue.NAMED:
            if candidate.is_marked or candidate.heads_line or self.context.is_among_tools(candidate):
                return True
            # "the search tool" may describe a tool of another name, such as `web_search`.
            describes = candidate.name not in self.own and candidate.name.lower() in self.context.own_words
            describes &= self.role.host is None  # a host's `Edit` does not describe `NotebookEdit`
            return not describes and not run.after.startswith(" tools")
        if run.scan.cues.has("shell", run.around) or (self.context.runs_programs and cue < Cue.CALLED):
            return False
        if cue is Cue.CALLED:
            return candidate.is_marked or bool(
                re.match(r" (?:to|with|when|once|first)\b| ?[^\x00-\x7f]|\.?$", run.after)
            )
        if candidate.form is Form.BACKTICK or candidate.arguments:
            return cue is Cue.USED or self.context.is_among_tools(candidate)
        if cue is Cue.USED and candidate.form is not Form.QUOTE and candidate.name[0].isupper():
            return run.after.startswith((" to ", " for "))
        return candidate.heads_line and self.context.is_among_tools(candidate)

    def _judge_unknown(self, candidate: Candidate, source: Source) -> Verdict:
        name, vocabulary = candidate.name, self.vocabulary
        if name in vocabulary.arguments or is_placeholder(name):
            return Verdict.NO
        if name in self.role.words:  # a key is often named after the tool that fills it
            is_named = cue_of(candidate) is Cue.NAMED and not candidate.heads_line
            return _yes_if(is_named and candidate.is_marked and self.context.likeness(name) >= Likeness.CLOSE)
        if self._is_plainly_no_tool(candidate) or self._is_function_of_script(candidate, source):
            return Verdict.NO
        if candidate.shape not in (Shape.SNAKE, Shape.CAMEL) and not self._could_be_name(candidate):
            return Verdict.NO
        if self.context.is_spelt_out(candidate):
            return Verdict.NO if candidate.shape is Shape.WORD and not candidate.is_marked else Verdict.ARGUABLE
        cue = cue_of(candidate)
        if cue is Cue.OTHER or (candidate.in_code and cue is not Cue.NAMED and not candidate.run.is_chain):
            return Verdict.NO
        likeness = self.context.likeness(name)
        if not is_action(name) and "tools" in candidate.run.around and self.context.index.is_family(name):
            return Verdict.NO
        is_agent = name in vocabulary.role_names or f"{name}_agent" in self.role.peers
        if self._is_agent_meant_as_tool(candidate, cue):
            return Verdict.YES
        if is_agent and not (likeness >= Likeness.CLOSE and cue > Cue.NONE):
            return Verdict.NO
        if words_of(name)[-1] == "agent" and cue is not Cue.NAMED and likeness < Likeness.SAME:
            return Verdict.NO
        if name in vocabulary.words and cue is not Cue.NAMED and not (candidate.arguments and likeness):
            return Verdict.NO
        if candidate.shape is Shape.WORD:
            verdict = self._weigh_word(candidate, cue, likeness)
        else:
            verdict = self._weigh(candidate, cue, likeness, source)
        if verdict is not Verdict.NO and self._is_stranger(candidate) and is_something_else(candidate, self.context):
            return Verdict.NO
        if verdict is Verdict.YES and self.role.kind is RoleKind.SERVER:
            return self._on_server(candidate, cue, likeness)
        return verdict

    def _is_stranger(self, candidate: Candidate) -> bool:
        """Whether it is neither like a real tool nor listed beside one."""
        return self.context.likeness(candidate.name) < Likeness.CLOSE and not self.context.is_among_tools(candidate)

    def _is_agent_meant_as_tool(self, candidate: Candidate, cue: Cue) -> bool:
        """Whether a role that has other agents as tools is told to call this one in the same way."""
        name, agents = candidate.name, self.vocabulary.role_names
        if candidate.shape is Shape.WORD or cue < Cue.CALLED or name == self.role.name or not self.role.is_complete:
            return False
        if name in agents:
            return not agents.isdisjoint(self.own)
        if not (name.endswith("_agent") and candidate.form is Form.BACKTICK):
            return False
        is_longer_spelling = name.removesuffix("_agent") in agents or name.removesuffix("_agent") in self.role.peers
        return not is_longer_spelling and any(own in agents and own.endswith("_agent") for own in self.context.some_own)

    def _is_function_of_script(self, candidate: Candidate, source: Source) -> bool:
        """A tool that takes a script describes what the script can call, as in "`sleep()` waits"."""
        if candidate.arguments is None or source.tool is None or self.role.calls_as_code:
            return False
        return candidate.shape is Shape.WORD and not arguments_of([source.tool]).isdisjoint(("script", "code"))

    def _is_named_like_own(self, name: str) -> bool:
        """As `tide_check` is beside `wind_check`, where tools are named with the verb last."""
        head, _, last = name.rpartition("_")
        alike = (own for own in self.context.some_own if own.endswith(f"_{last}") and not is_action(own))
        return bool(head) and is_verb(last) and any(alike)

    def _is_plainly_no_tool(self, candidate: Candidate) -> bool:
        """Most candidates are fields and values, which can be told without reading the cues."""
        run = candidate.run
        if candidate.arguments or is_action(candidate.name) or self.context.is_among_tools(candidate):
            return False
        if run.before.endswith("use ") and self._is_named_like_own(candidate.name):
            return False
        lead = run.scan.lead_of(candidate) if run.members[0].heads_line else ""
        if run.scan.cues.may_be_strong(f"{lead} {run.around}") or self.context.rewords_own_name(candidate.name):
            return False
        return candidate.shape is Shape.WORD or self.context.likeness(candidate.name) < Likeness.CLOSE

    def _could_be_name(self, candidate: Candidate) -> bool:
        """Prose is full of words like "GitHub", "read-only" and "API_KEY"."""
        name, shape = candidate.name, candidate.shape
        if shape is Shape.WORD:
            return candidate.is_marked or candidate.heads_line or name[0].isupper()
        if shape is Shape.UPPER:
            return (
                shape in self.vocabulary.shapes
                or cue_of(candidate) is Cue.NAMED
                or self.context.likeness(name) is Likeness.SAME
            )
        in_style, cue = shape in self.vocabulary.shapes, cue_of(candidate)
        if self.context.likeness(name) is Likeness.SAME:
            return candidate.is_marked or in_style or cue is Cue.NAMED
        if candidate.is_marked:
            is_class = shape is Shape.PASCAL and candidate.form is Form.BACKTICK
            return in_style or (cue is Cue.NAMED and (is_class or is_action(name)))
        if candidate.heads_line:
            return in_style and self.context.is_among_tools(candidate)
        is_adjective = re.search(r"-(?:\w+(?:ed|able)|style|like|only|type|specific)$|[A-Z]{2}$", name)
        picked = cue is Cue.NAMED and candidate.run.before.endswith(("use the ", "call the "))
        return is_action(name) and not is_adjective and (in_style or picked)

    def _weigh_word(self, candidate: Candidate, cue: Cue, likeness: int) -> Verdict:
        run = candidate.run
        if run.scan.cues.has("shell", run.around) or run.scan.cues.has("code", run.around):
            return Verdict.NO
        if candidate.arguments and run.scan.text.startswith("(e.g", candidate.end):
            return Verdict.NO
        literal = candidate.form is Form.BACKTICK or candidate.arguments is not None
        if candidate.heads_line:
            return _yes_if(
                cue is Cue.NAMED and (literal or candidate.name.islower()) and self.context.is_among_tools(candidate)
            )
        if not candidate.is_marked or candidate.form is Form.BOLD:
            capitalised = any(shape_of(name) is Shape.WORD and name[0].isupper() for name in self.context.some_own)
            in_style = capitalised and run.before.endswith("use the ") and not candidate.name.isupper()
            return Verdict.ARGUABLE if cue is Cue.NAMED and in_style else Verdict.NO
        if cue is Cue.NAMED:
            if run.before.endswith((" like ", " such as ")):
                return _yes_if(self.context.is_among_tools(candidate))
            # A role with a shell may be told of "the `jq` tool".
            return Verdict.ARGUABLE if self.context.runs_programs and not self.role.calls_as_code else Verdict.YES
        if hasattr(builtins, candidate.name) or not literal or self.context.is_explained(candidate.name):
            return Verdict.NO
        if cue is Cue.CALLED and not self.context.runs_programs:
            return Verdict.YES
        return _yes_if(cue > Cue.NONE and likeness >= Likeness.CLOSE and candidate.arguments)

    def _weigh(self, candidate: Candidate, cue: Cue, likeness: int, source: Source) -> Verdict:
        name, run = candidate.name, candidate.run
        action, cues = is_action(name), run.scan.cues
        among_tools = self.context.is_among_tools(candidate)
        if cue is Cue.NAMED:
            if not action and len(run.members) == 1 and run.after.startswith(" tools"):
                return Verdict.NO  # a family of tools
            if not (action or likeness or among_tools) and cues.has("shell", run.before):
                return Verdict.NO
            return _yes_if(not (candidate.heads_line and not action and self.context.is_explained(name)))
        if self.context.is_explained(name) and not (likeness is Likeness.SAME and cue > Cue.NONE):
            return Verdict.NO
        # What follows a plain order gives its purpose, as in "call list_views before you write SQL".
        plain_order = cue is Cue.CALLED and action and not candidate.arguments and stance_of(run) is Stance.ORDER
        plain_order |= action and not candidate.arguments and run.after.startswith(" to ")
        about_code = cues.has("code", run.before if plain_order else run.around) or cues.has("shell", run.before)
        if likeness is Likeness.SAME and (action or cue > Cue.NONE):
            marked = candidate.arguments or (candidate.heads_line and source.tool is None)
            if cue > Cue.NONE or among_tools or (marked and not about_code):
                return Verdict.YES
        if among_tools and (
            action or likeness or candidate.arguments or run.is_chain or (cue > Cue.NONE and not is_value(name))
        ):
            return Verdict.YES
        if cue is Cue.NONE:
            return _yes_if(candidate.arguments and action and likeness is Likeness.CLOSE and not about_code)
        if likeness is Likeness.CLOSE and (action or self.context.starts_own_name(name)):
            return Verdict.YES
        if self.context.rewords_own_name(name) and run.before.endswith("use "):
            return Verdict.YES
        if about_code or self.context.is_argument_of_call(candidate):
            return Verdict.NO
        if self.context.runs_programs and (candidate.arguments or cue is Cue.USED) and not (action and likeness):
            return Verdict.ARGUABLE if action and cue is Cue.CALLED else Verdict.NO
        if cue is Cue.CALLED:
            # "x is called when ..." describes a callback as often as a tool.
            return _yes_if(action or not run.after.startswith((" is called", " is invoked", " call")))
        if candidate.form is Form.QUOTE and run.scan.text[candidate.left] in "\"'" and not likeness:
            return Verdict.NO  # quotes mark values more often than tools
        if not action:
            return _yes_if(run.before.endswith("use ") and self._is_named_like_own(name))
        if candidate.arguments or likeness or re.search(r"\b(?:use|run|try|access to)\b[ a-z]{0,12}$", run.before):
            return Verdict.YES
        return Verdict.ARGUABLE

    def _on_server(self, candidate: Candidate, cue: Cue, likeness: int) -> Verdict:
        """A server's client has other servers' tools, and its own."""
        if likeness is Likeness.SAME:
            return Verdict.YES
        run = candidate.run
        context = f"{run.scan.lead_of(candidate)} {run.around}"
        if run.scan.cues.has("foreign", context) or "__" in candidate.name:
            return Verdict.ARGUABLE if likeness is Likeness.CLOSE else Verdict.NO
        if likeness is Likeness.CLOSE or self.context.rewords_own_name(candidate.name):
            return Verdict.YES
        if cue is not Cue.NAMED and candidate.shape is Shape.CAMEL and Shape.CAMEL not in self.vocabulary.shapes:
            return Verdict.NO  # a method of the API that the server is about
        plainly = cue >= Cue.CALLED or candidate.arguments is not None or self.context.is_among_tools(candidate)
        if self.context.index.shares_subject(candidate.name):
            return Verdict.YES if plainly else Verdict.ARGUABLE
        return Verdict.ARGUABLE if plainly else Verdict.NO

    def _judge_code(self, candidate: Candidate) -> Verdict:
        """A call in a code sample."""
        name, scanned = candidate.name, candidate.run.scan
        if (
            hasattr(builtins, name)
            or keyword.iskeyword(name)
            or is_placeholder(name)
            or name in self.context.defined(scanned)
        ):
            return Verdict.NO
        real = name in self.vocabulary.tools
        if not real and (name in self.vocabulary.arguments or name[0].isupper()):
            return Verdict.NO
        opening = scanned.text[max(candidate.line.body, candidate.start - 200) : candidate.start]
        if "#" in opening or opening.count('"') % 2 or opening.count("'") % 2:
            return Verdict.NO
        if self.role.calls_as_code:
            return Verdict.YES
        if not any(other.name in self.own for other in scanned.siblings(candidate)[:MAX_NEIGHBOURS]):
            return Verdict.NO
        if real or (self.context.likeness(name) >= Likeness.CLOSE and candidate.shape is not Shape.WORD):
            return Verdict.YES
        return Verdict.ARGUABLE if is_action(name) and self.role.kind is not RoleKind.SERVER else Verdict.NO
