"""Decides which candidates in a role's texts are meant as tools."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property

from toolint.analysis.mentions.cues import word_list
from toolint.analysis.mentions.mention import Mention, Source, texts_of
from toolint.analysis.mentions.reading import Cue, Stance, cue_of, stance_of
from toolint.analysis.mentions.scan import Candidate, Form, Scan, plain, scan
from toolint.analysis.mentions.spelling import Shape, is_action, is_placeholder, is_verb, shape_of, words_of
from toolint.analysis.mentions.suggest import Likeness, NameIndex
from toolint.analysis.mentions.vocabulary import Vocabulary, arguments_of
from toolint.model import Role

_MAX_NEIGHBOURS = 50  # of a list or a repeated name that are looked at, which keeps long texts linear


class Verdict(Enum):
    NO = "no"
    ARGUABLE = "arguable"
    YES = "yes"


def _yes_if(condition: object) -> Verdict:
    return Verdict.YES if condition else Verdict.NO


class Judge:
    def __init__(self, role: Role, vocabulary: Vocabulary) -> None:
        self.role = role
        self.vocabulary = vocabulary
        self.own = {offer.tool.name: offer.tool for offer in role.offers}
        self._texts = [
            (rendering, source, scan(rendering.flat))
            for text, source in texts_of(role)
            if text
            for rendering in text.renderings()
        ]
        self._explained: dict[str, bool] = {}

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.own.values())

    def mentions(self) -> Iterator[Mention]:
        seen = set()
        for text, source, scanned in self._texts:
            for candidate in scanned.candidates:
                verdict = self._judge(candidate, source)
                if verdict is Verdict.NO:
                    continue
                suggestion = None if candidate.name in self.own else self.index.suggest(candidate.name)
                mention = Mention(text, source, candidate, verdict is Verdict.YES, suggestion)
                if text.is_conditional:  # renderings repeat what they share
                    key = (source, mention.name, mention.places, mention.when, mention.stance)
                    if key in seen:
                        continue
                    seen.add(key)
                yield mention

    def _judge(self, candidate: Candidate, source: Source) -> Verdict:
        name = candidate.name
        if candidate.form is Form.EMBEDDED or name in self.vocabulary.not_tools:
            return Verdict.NO
        if name in self.own:
            return self._judge_own(candidate)
        if name in self.role.peers:
            return Verdict.NO
        if candidate.in_code and candidate.arguments:
            verdict = self._judge_code(candidate)
        elif name in self.vocabulary.tools:
            verdict = self._judge_real(candidate)
        else:
            verdict = self._judge_unknown(candidate, source)
        if verdict is not Verdict.NO and (self._is_mapped(name) or self._only_observes(candidate)):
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
        if name in self._own_arguments or name in self.role.words:
            return _yes_if(cue is Cue.NAMED and not candidate.heads_line)
        if candidate.shape is Shape.WORD:
            return _yes_if(self._word_is_tool(candidate))
        if cue is Cue.NAMED:
            return Verdict.YES
        if name in self.vocabulary.role_names:  # it may be reached by a transfer that we did not see
            return _yes_if(cue is Cue.CALLED or self._is_among_tools(candidate))
        if cue < Cue.CALLED and (name in self.vocabulary.arguments or self._is_explained(name)):
            return Verdict.NO
        if not candidate.run.scan.cues.has("code", candidate.run.around) and candidate.arguments:
            return Verdict.YES
        return _yes_if(cue > Cue.NONE or self._is_among_tools(candidate))

    def _word_is_tool(self, candidate: Candidate) -> bool:
        """Whether an ordinary word that is also a tool's name means that tool."""
        cue, run = cue_of(candidate), candidate.run
        if cue is Cue.OTHER:
            return False
        if cue is Cue.NAMED:
            if candidate.is_marked or candidate.heads_line or self._is_among_tools(candidate):
                return True
            # "the search tool" may describe a tool of another name, such as `web_search`.
            describes = candidate.name not in self.own and candidate.name.lower() in self._own_words
            return not describes and not run.after.startswith(" tools")
        if run.scan.cues.has("shell", run.around) or (self._runs_programs and cue < Cue.CALLED):
            return False
        if cue is Cue.CALLED:
            return candidate.is_marked or bool(
                re.match(r" (?:to|with|when|once|first)\b| ?[^\x00-\x7f]|\.?$", run.after)
            )
        if candidate.form is Form.BACKTICK or candidate.arguments:
            return cue is Cue.USED or self._is_among_tools(candidate)
        if cue is Cue.USED and candidate.form is not Form.QUOTE and candidate.name[0].isupper():
            return run.after.startswith((" to ", " for "))
        return candidate.heads_line and self._is_among_tools(candidate)

    def _judge_unknown(self, candidate: Candidate, source: Source) -> Verdict:
        name, vocabulary = candidate.name, self.vocabulary
        if name in vocabulary.arguments or name in self.role.words or is_placeholder(name):
            return Verdict.NO
        if candidate.shape not in (Shape.SNAKE, Shape.CAMEL) and not self._could_be_name(candidate):
            return Verdict.NO
        if self._is_spelt_out(candidate):
            return Verdict.NO if candidate.shape is Shape.WORD and not candidate.is_marked else Verdict.ARGUABLE
        cue = cue_of(candidate)
        if cue is Cue.OTHER or (candidate.in_code and cue is not Cue.NAMED and not candidate.run.is_chain):
            return Verdict.NO
        likeness = self._likeness(name)
        is_agent = name in vocabulary.role_names or f"{name}_agent" in self.role.peers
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
        if verdict is Verdict.YES and self.role.is_server:
            return self._on_server(candidate, cue, likeness)
        return verdict

    def _could_be_name(self, candidate: Candidate) -> bool:
        """Prose is full of words like "GitHub", "read-only" and "API_KEY"."""
        name, shape = candidate.name, candidate.shape
        if shape is Shape.WORD:
            return candidate.is_marked or candidate.heads_line or name[0].isupper()
        if shape is Shape.UPPER:
            return shape in self.vocabulary.shapes or cue_of(candidate) >= Cue.CALLED
        in_style = shape in self.vocabulary.shapes
        if in_style and (candidate.is_marked or is_action(name)):
            return True
        if not (candidate.is_marked or is_action(name) or in_style):
            return False
        named = cue_of(candidate) is Cue.NAMED
        if self._likeness(name) is Likeness.SAME:
            return candidate.is_marked or named or in_style
        return named and (is_action(name) or (shape is Shape.PASCAL and candidate.form is Form.BACKTICK))

    def _weigh_word(self, candidate: Candidate, cue: Cue, likeness: int) -> Verdict:
        run = candidate.run
        if run.scan.cues.has("shell", run.around) or run.scan.cues.has("code", run.around):
            return Verdict.NO
        literal = candidate.form is Form.BACKTICK or candidate.arguments is not None
        if candidate.heads_line:
            return _yes_if(
                cue is Cue.NAMED and (literal or candidate.name.islower()) and self._is_among_tools(candidate)
            )
        if not candidate.is_marked or candidate.form is Form.BOLD:
            capitalised = any(shape_of(name) is Shape.WORD and name[0].isupper() for name in self._some_own)
            in_style = capitalised and run.before.endswith("use the ") and not candidate.name.isupper()
            return Verdict.ARGUABLE if cue is Cue.NAMED and in_style else Verdict.NO
        if cue is Cue.NAMED:
            # A role with a shell may be told of "the `jq` tool".
            return Verdict.ARGUABLE if self._runs_programs and not self.role.calls_as_code else Verdict.YES
        if hasattr(builtins, candidate.name) or not literal or self._is_explained(candidate.name):
            return Verdict.NO
        if cue is Cue.CALLED and not self._runs_programs:
            return Verdict.YES
        return _yes_if(cue > Cue.NONE and likeness >= Likeness.CLOSE and candidate.arguments)

    def _weigh(self, candidate: Candidate, cue: Cue, likeness: int, source: Source) -> Verdict:
        name, run = candidate.name, candidate.run
        action, cues = is_action(name), run.scan.cues
        among_tools = self._is_among_tools(candidate)
        if cue is Cue.NAMED:
            if not (action or likeness or among_tools) and cues.has("shell", run.before):
                return Verdict.NO
            return _yes_if(not (candidate.heads_line and not action and self._is_explained(name)))
        if self._is_explained(name) and not (likeness is Likeness.SAME and cue > Cue.NONE):
            return Verdict.NO
        about_code = cues.has("code", run.around) or cues.has("shell", run.before)
        if likeness is Likeness.SAME and (action or cue > Cue.NONE):
            marked = candidate.arguments or (candidate.heads_line and source.tool is None)
            if cue > Cue.NONE or among_tools or (marked and not about_code):
                return Verdict.YES
        if among_tools and (action or likeness or candidate.arguments or cue > Cue.NONE or run.is_chain):
            return Verdict.YES
        if cue is Cue.NONE:
            return _yes_if(candidate.arguments and action and likeness is Likeness.CLOSE and not about_code)
        if likeness is Likeness.CLOSE and (action or self._starts_own_name(name)):
            return Verdict.YES
        if about_code or self._is_argument_of_call(candidate):
            return Verdict.NO
        if self._runs_programs and (candidate.arguments or cue is Cue.USED) and not (action and likeness):
            return Verdict.ARGUABLE if action and cue is Cue.CALLED else Verdict.NO
        if cue is Cue.CALLED:
            return Verdict.YES
        if candidate.form is Form.QUOTE and run.scan.text[candidate.left] in "\"'" and not likeness:
            return Verdict.NO  # quotes mark values more often than tools
        if not action:
            return Verdict.NO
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
        if likeness is Likeness.CLOSE:
            return Verdict.YES
        plainly = cue >= Cue.CALLED or candidate.arguments is not None or self._is_among_tools(candidate)
        if self.index.shares_subject(candidate.name):
            return Verdict.YES if plainly else Verdict.ARGUABLE
        return Verdict.ARGUABLE if plainly else Verdict.NO

    def _judge_code(self, candidate: Candidate) -> Verdict:
        """A call in a code sample."""
        name, scanned = candidate.name, candidate.run.scan
        if hasattr(builtins, name) or keyword.iskeyword(name) or is_placeholder(name) or name in self._defined(scanned):
            return Verdict.NO
        real = name in self.vocabulary.tools
        if not real and (name in self.vocabulary.arguments or name[0].isupper()):
            return Verdict.NO
        opening = scanned.text[max(candidate.line.body, candidate.start - 200) : candidate.start]
        if "#" in opening or opening.count('"') % 2 or opening.count("'") % 2:
            return Verdict.NO
        if self.role.calls_as_code:
            return Verdict.YES
        if not any(other.name in self.own for other in scanned.siblings(candidate)[:_MAX_NEIGHBOURS]):
            return Verdict.NO
        if real or (self._likeness(name) >= Likeness.CLOSE and candidate.shape is not Shape.WORD):
            return Verdict.YES
        return Verdict.ARGUABLE if is_action(name) and not self.role.is_server else Verdict.NO

    def _defined(self, scanned: Scan) -> set[str]:
        if scanned not in self._definitions:
            found = re.findall(r"\b(?:def|class|function|as) +(\w+)|\bimport +([\w, ]+)|\b(\w+) = ", scanned.text)
            self._definitions[scanned] = set(re.findall(r"\w+", " ".join(map(" ".join, found))))
        return self._definitions[scanned]

    @cached_property
    def _definitions(self) -> dict[Scan, set[str]]:
        return {}

    def _likeness(self, name: str) -> int:
        suggestion = self.index.suggest(name)
        return suggestion.likeness if suggestion else 0

    def _starts_own_name(self, name: str) -> bool:
        suggestion = self.index.suggest(name)
        return suggestion is not None and suggestion.name.startswith(name)

    def _is_spelt_out(self, candidate: Candidate) -> bool:
        """Whether the next word completes a real name, as in "the save_note tool" for `save_note_tool`."""
        name = candidate.name
        if f"{name}_tool" not in self.own and f"{name}_agent" not in self.own:
            return False
        following = re.match(r" (?:sub-?)?(tool|agent)\b", plain(candidate.run.scan.text[candidate.right :][:24]))
        return following is not None and f"{name}_{following[1]}" in self.own

    def _is_among_tools(self, candidate: Candidate) -> bool:
        """Whether real tools stand beside it, in a row of names or as a good part of its list."""
        for group in (candidate.run.members, candidate.run.scan.siblings(candidate)):
            others = [other.name for other in group[:_MAX_NEIGHBOURS] if other.name != candidate.name]
            real = sum(name in self.own or (name in self.vocabulary.tools and "_" in name) for name in others)
            if real and 3 * real >= len(others):
                return True
        return False

    def _is_argument_of_call(self, candidate: Candidate) -> bool:
        """As in "call manage_dns with list_records" and "in manage_dns, use list_records"."""
        before = candidate.run.before
        called = re.search(r"([\w-]+)(?:\(\))?(?: tool)?,? (?:with|using) (?:the )?$", before)
        within = re.search(r"\b(?:in|for|with|calling|using) (?:the )?([\w-]+)(?: tool)?, use $", before)
        return any(found and found[1] in self._own_lowered for found in (called, within))

    def _is_explained(self, name: str) -> bool:
        """Whether some text of the role says that the name is something other than a tool."""
        if name not in self._explained:
            others = self._occurrences.get(name, [])[:_MAX_NEIGHBOURS]
            self._explained[name] = any(cue_of(other) is Cue.OTHER and not other.arguments for other in others)
        return self._explained[name]

    def _is_mapped(self, name: str) -> bool:
        """Whether a line of the role's text pairs this short name with the prefixed tool that it stands for."""
        for candidate in self._occurrences.get(name, [])[:_MAX_NEIGHBOURS]:
            line = candidate.line
            nearby = candidate.run.scan.text[
                max(line.start, candidate.start - 200) : min(line.end, candidate.end + 200)
            ]
            longer = re.findall(r"[\w.:-]*\w", nearby)
            if any(other in self.own and other.endswith((f"__{name}", f".{name}", f":{name}")) for other in longer):
                return True
            maps = re.search(r"(?i)\b(?:means|stands for|short for|refers to|alias|is called)\b|=", nearby)
            if maps and any(other in self.own and other.endswith(f"_{name}") for other in longer):
                return True
        return False

    def _only_observes(self, candidate: Candidate) -> bool:
        """A judge, classifier or summariser without tools talks about another agent's."""
        if self.own:
            return False
        run = candidate.run
        stance = stance_of(run)
        if not stance.expects_tool:
            return False
        if run.scan.cues.has("narrated", run.before):
            return True
        if not self._is_observer:
            return False
        told = stance is Stance.ORDER and (candidate.heads_line or len(run.before.rpartition(",")[2].split()) <= 4)
        return not told or run.scan.cues.has("observer", run.before)

    @cached_property
    def _is_observer(self) -> bool:
        return any(scanned.cues.has("observer", plain(scanned.text[:600])) for _, _, scanned in self._texts)

    @cached_property
    def _occurrences(self) -> dict[str, list[Candidate]]:
        found: dict[str, list[Candidate]] = {}
        for scanned in dict.fromkeys(scanned for _, _, scanned in self._texts):
            for name, candidates in scanned.by_name.items():
                found.setdefault(name, []).extend(candidates)
        return found

    @cached_property
    def _own_arguments(self) -> frozenset[str]:
        return arguments_of(self.own.values())

    @cached_property
    def _own_words(self) -> frozenset[str]:
        return frozenset(word for name in self.own for word in words_of(name))

    @cached_property
    def _own_lowered(self) -> frozenset[str]:
        return frozenset(name.lower() for name in self.own)

    @cached_property
    def _some_own(self) -> list[str]:
        return list(self.own)[:_MAX_NEIGHBOURS]

    @cached_property
    def _runs_programs(self) -> bool:
        """Whether it writes code or commands, whose functions and programs a prompt may name."""
        runners = word_list("runners")
        return any(
            not runners.isdisjoint(words)
            and all(word in runners or word in ("run", "execute", "tool") or not is_verb(word) for word in words)
            for words in map(words_of, self.own)
        )
