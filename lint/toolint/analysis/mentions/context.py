"""Evidence from the rest of a role on whether a word is a tool's name, such as real tools in the same list."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from toolint.analysis.mentions.cues import runner_words, word_list
from toolint.analysis.mentions.meaning import split_server
from toolint.analysis.mentions.mention import Source, texts_of
from toolint.analysis.mentions.scan import Candidate, Form, Scan, plain, scan
from toolint.analysis.mentions.spelling import Shape, is_action, is_dispatcher, is_value, is_verb, shape_of, stems_of
from toolint.analysis.mentions.stance import Cue, Stance, cue_of, stance_of
from toolint.analysis.mentions.suggest import NameIndex
from toolint.analysis.mentions.vocabulary import Vocabulary, arguments_of, takes_any_keys
from toolint.errors import TooLarge
from toolint.identifiers import words_of
from toolint.model import Role, Tool

_THREE_OR_MORE = r"""(?:\b\w++[`"']?(?:, (?:or )?| or | ?\| ?)[`"']?){2,}+\w+"""  # names in a row
MAX_NEIGHBOURS = 50  # list entries or repeats of a name that are looked at, so that the time stays linear
_OPENING = 20_000  # characters
_ROUTING_REACH = 1_500  # characters
_FEWEST_ALIKE = 3  # tools, before what they share is a habit


def _explains(other: Candidate) -> bool:
    """An action in a row with slashes, or in longer inline code, is as likely the tool itself."""
    if cue_of(other) is not Cue.OTHER or other.arguments:
        return False
    if other.form is not Form.EMBEDDED or not is_action(other.name):
        return True
    text = other.run.scan.text
    return text[other.start - 1 : other.start] in (".", "{", "$") or text.startswith(("=", "."), other.end)


def _is_told_to_use(candidate: Candidate) -> bool:
    run = candidate.run
    is_told = run.scan.cues.has("told_before", run.before) or run.scan.cues.has("called_before", run.before)
    return is_told and cue_of(candidate) >= Cue.USED


class RoleContext:
    def __init__(self, role: Role, vocabulary: Vocabulary) -> None:
        self.role = role
        self.vocabulary = vocabulary
        self.own = {offer.tool.name: offer.tool for offer in role.offers}
        self.lost = {each.name: each for each in role.lost_tools}
        self.texts = [
            (rendering, source, scan(rendering.flat), text.is_conditional)
            for text, source in texts_of(role)
            if text
            for rendering in text.renderings()
        ]
        for rendering, _, scanned, _ in self.texts:
            if scanned.excess:
                files = "".join(f" in `{file}`" for file in rendering.files()) if len(rendering.files()) == 1 else ""
                raise TooLarge(f"the names in the texts of `{role.name}`", f"a text{files} has over {scanned.excess}")
        self._definitions: dict[Scan, set[str]] = {}
        self._actions: dict[Tool, frozenset[str]] = {}
        self._to_use: dict[Scan, set[str]] = {}
        self._mapped: dict[str, bool] = {}
        self._explained: dict[str, bool] = {}

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.own.values())

    def defined(self, scanned: Scan) -> set[str]:
        if scanned not in self._definitions:
            found = re.findall(r"\b(?:def|class|function|as) +(\w+)|\bimport +([\w, ]+)|\b(\w+) = ", scanned.text)
            self._definitions[scanned] = set(re.findall(r"\w+", " ".join(map(" ".join, found))))
        return self._definitions[scanned]

    def likeness(self, name: str) -> int:
        match = self.index.closest(name)
        return match.likeness if match else 0

    def rewords_own_name(self, name: str) -> bool:
        """Whether three words are shared with one tool's name, which is too many for chance."""
        match = self.index.closest(name)
        shared = set(stems_of(name)) & set(stems_of(match.name)) if match else set()
        return len(shared) >= 3 and not is_value(name)

    def has_tool_named_like(self, name: str) -> bool:
        """Whether it ends in a verb, and a tool whose name opens with none ends in the same."""
        head, _, last = name.rpartition("_")
        alike = (own for own in self.some_own if own.endswith(f"_{last}") and not is_action(own))
        return bool(head) and is_verb(last) and any(alike)

    def starts_own_name(self, name: str) -> bool:
        match = self.index.closest(name)
        return match is not None and match.name.startswith(name)

    def is_spelt_out(self, candidate: Candidate) -> bool:
        """Whether the next word completes a real name, as in "the save_note tool" for `save_note_tool`."""
        name = candidate.name
        if f"{name}_tool" not in self.own and f"{name}_agent" not in self.own:
            return False
        after = candidate.run.scan.text[candidate.right : candidate.right + 24]
        if not after.lstrip()[:1].isascii():  # "tool" in another script
            return f"{name}_tool" in self.own and candidate.run.scan.cues.has("named_after", plain(after))
        following = re.match(r" (?:sub-?)?(tool|agent)\b", plain(after))
        return following is not None and f"{name}_{following[1]}" in self.own

    def is_among_tools(self, candidate: Candidate) -> bool:
        """Whether real tools stand beside it, in a row of names or as a good part of its list."""
        for group in (candidate.run.members, candidate.run.scan.siblings(candidate)):
            others = [other.name for other in group[:MAX_NEIGHBOURS] if other.name != candidate.name]
            real = sum(name in self.own or (name in self.vocabulary.tools and "_" in name) for name in others)
            if real and 3 * real >= len(others):
                return True
        return False

    def is_routed_like_tools(self, candidate: Candidate) -> bool:
        """As in "for prices → get_prices", beside other lines of that kind."""
        found = candidate.run.scan

        def is_pointed_to(each: Candidate) -> bool:
            return each.shape is candidate.shape and found.cues.has("arrow_before", each.run.before)

        if not is_pointed_to(candidate):
            return False
        nearby = (each for each in found.candidates if abs(each.left - candidate.left) < _ROUTING_REACH)
        others = {each.name for each in nearby if is_pointed_to(each)} - {candidate.name}
        return sum(name in self.own for name in others) >= max(len(others) / 2, 2)

    def is_treated_like_tools(self, candidate: Candidate, source: Source) -> bool:
        """Whether a prompt does with it what it does with the role's tools, and with little else."""
        if source.tool or candidate.shape is not Shape.SNAKE or candidate.in_code or len(self.own) < _FEWEST_ALIKE:
            return False
        is_set_off, head = candidate.form is Form.BACKTICK, candidate.name.partition("_")[0]
        is_family = self._heads[head] >= _FEWEST_ALIKE and not is_verb(head)
        if not (is_set_off or is_family):
            return False
        if not _is_told_to_use(candidate):
            return is_family and is_set_off and not is_value(candidate.name)
        others = self._names_to_use(candidate.run.scan) - {candidate.name}
        return is_family or len(others & self.own.keys()) >= max(0.75 * len(others), _FEWEST_ALIKE)

    @cached_property
    def _heads(self) -> Counter[str]:
        return Counter(name.partition("_")[0] for name in self.own)

    def _names_to_use(self, scanned: Scan) -> set[str]:
        if scanned not in self._to_use:
            set_off = (each for each in scanned.candidates if each.shape is Shape.SNAKE and each.form is Form.BACKTICK)
            self._to_use[scanned] = {each.name for each in set_off if _is_told_to_use(each)} - self.own_arguments
        return self._to_use[scanned]

    def is_argument_of_call(self, candidate: Candidate) -> bool:
        """As in "call manage_dns with list_records" and "in manage_dns, use list_records"."""
        found = candidate.run.scan.cues.last("passed_before", candidate.run.before)
        return found is not None and not self._own_lowered.isdisjoint(found.groups())

    def is_explained(self, name: str) -> bool:
        """Whether some text of the role says that the name is something other than a tool."""
        if name not in self._explained:
            others = self._occurrences.get(name, [])[:MAX_NEIGHBOURS]
            self._explained[name] = any(map(_explains, others))
        return self._explained[name]

    def actions_of(self, tool: Tool) -> frozenset[str]:
        """If a parameter such as `action` picks what it does: the names that open lines of its description, and those
        that are listed for that parameter.
        """
        if tool not in self._actions:
            pickers, text = word_list("action_parameters").intersection(tool.parameters), tool.description.flat
            found = scan(text).candidates if pickers else ()
            about = [
                str(schema.get("description")) for name in pickers if isinstance(schema := tool.parameters[name], dict)
            ]
            about += (
                line for name in pickers for line in re.findall(rf"(?m)^[\W_]*{re.escape(name)}\b[^:\n]*:.*", text)
            )
            listed = (
                name for each in about for row in re.findall(_THREE_OR_MORE, each) for name in re.findall(r"\w+", row)
            )
            opening = (each.name for each in found if each.left == each.line.body and not each.in_code)
            self._actions[tool] = frozenset((*opening, *listed))
        return self._actions[tool]

    def is_called_a_tool(self, name: str) -> bool:
        """Whether some text of the role says that it is one."""
        others = self._occurrences.get(name, [])[:MAX_NEIGHBOURS]
        return any(cue_of(other) is Cue.NAMED and stance_of(other.run) is Stance.ORDER for other in others)

    def has_tool_for_object_of(self, name: str) -> bool:
        """As `write_file` is for `splice_file`, whose first word is then a verb too."""
        words = words_of(name)
        return not is_verb(words[0]) and words[1:] in self._own_objects

    def has_tool_under_prefix(self, name: str) -> bool:
        """As `get_order` is in `shop_get_order`."""
        words = words_of(name)
        return any(len(own := words_of(each)) > 1 and own == words[1:] for each in self.some_own)

    def is_mapped(self, name: str) -> bool:
        if name not in self._mapped:
            self._mapped[name] = self._find_map(name)
        return self._mapped[name]

    def _find_map(self, name: str) -> bool:
        """Whether a line of the role's text pairs this short name with the prefixed tool that it stands for."""
        for candidate in self._occurrences.get(name, [])[:MAX_NEIGHBOURS]:
            line = candidate.line
            nearby = candidate.run.scan.text[
                max(line.start, candidate.start - 200) : min(line.end, candidate.end + 200)
            ]
            longer = re.findall(r"[\w.:-]*\w", nearby)
            if any(other in self.own and other.endswith((f"__{name}", f".{name}", f":{name}")) for other in longer):
                return True
            maps = candidate.run.scan.cues.has("stands_for", plain(nearby))
            if maps and any(other in self.own and other.endswith(f"_{name}") for other in longer):
                return True
        return False

    def only_observes(self, candidate: Candidate) -> bool:
        """A judge, classifier or summariser without tools talks about another agent's."""
        if self.own:
            return False
        run = candidate.run
        stance = stance_of(run)
        if not stance.expects_tool:
            return False
        if run.scan.cues.has("narrated", run.before):
            return True
        if stance is Stance.REFERENCE and run.scan.cues.has("sample_before", run.before):
            return True
        if not self._is_observer:
            return False
        told = stance is Stance.ORDER and (candidate.heads_line or len(run.before.rpartition(",")[2].split()) <= 4)
        return not told or any(run.scan.cues.has(cue, run.before) for cue in ("planned_before", "observer"))

    @cached_property
    def _is_observer(self) -> bool:
        return any(scanned.cues.has("observer", plain(scanned.text[:600])) for _, _, scanned, _ in self.texts)

    @cached_property
    def _occurrences(self) -> dict[str, list[Candidate]]:
        found: dict[str, list[Candidate]] = {}
        for scanned in dict.fromkeys(scanned for _, _, scanned, _ in self.texts):
            for name, candidates in scanned.by_name.items():
                found.setdefault(name, []).extend(candidates)
        return found

    @cached_property
    def own_arguments(self) -> frozenset[str]:
        return arguments_of(self.own.values())

    @cached_property
    def own_shapes(self) -> frozenset[Shape]:
        return frozenset(map(shape_of, self.own))

    @cached_property
    def own_words(self) -> frozenset[str]:
        return frozenset(word for name in self.own for word in words_of(name))

    @cached_property
    def _own_objects(self) -> frozenset[tuple[str, ...]]:
        return frozenset(words[1:] for words in map(words_of, self.own) if len(words) > 1 and is_verb(words[0]))

    @cached_property
    def _own_lowered(self) -> frozenset[str]:
        return frozenset(name.lower() for name in self.own)

    @cached_property
    def some_own(self) -> list[str]:
        return list(self.own)[:MAX_NEIGHBOURS]

    @cached_property
    def has_tool_in_capitals(self) -> bool:
        return any(map(str.isupper, self.own))

    @cached_property
    def works_on_code(self) -> bool:
        """Whether its prompts are about programming, so that they may name any function."""
        return any(scanned.cues.has("programming", text) for scanned, text in self._prompts)

    @cached_property
    def writes_queries(self) -> bool:
        """Whether it writes SQL, whose functions a prompt may then name."""
        return "sql" in self.own_arguments or any(scanned.cues.has("querying", text) for scanned, text in self._prompts)

    @cached_property
    def speaks_of_servers(self) -> bool:
        """Whether it has or expects MCP tools, which prompts often call by their short names."""
        return any("__" in name for name in self.own) or any("mcp" in text for _, text in self._prompts)

    @cached_property
    def has_unknown_methods(self) -> bool:
        """Whether a server's tool whose schema we lack does several jobs, by its name or by what the prompt says."""
        unread = {split_server(name)[1] for name, tool in self.own.items() if "__" in name and tool.schema is None}
        if any(map(is_dispatcher, unread)):
            return True
        full_names = (name for name in self.own if split_server(name)[1] in unread)
        named = (each for name in (*unread, *full_names) for each in self._occurrences.get(name, [])[:MAX_NEIGHBOURS])
        return any(each.run.scan.cues.has("has_methods", each.run.around) for each in named)

    @cached_property
    def gateways(self) -> frozenset[str]:
        """Those of its tools that take the name of a further tool, and arguments to pass on."""
        pickers = word_list("gateway_parameters")
        return frozenset(
            name for name, tool in self.own.items() if not pickers.isdisjoint(tool.parameters) and takes_any_keys(tool)
        )

    @cached_property
    def _prompts(self) -> list[tuple[Scan, str]]:
        """The opening of each prompt, which says what the role is for."""
        return [(scanned, plain(scanned.text[:_OPENING])) for _, source, scanned, _ in self.texts if not source.tool]

    @cached_property
    def runs_programs(self) -> bool:
        """Whether it writes code or commands, whose functions and programs a prompt may name."""
        return self.runs_code or self._has_runner(word_list("shells"))

    @cached_property
    def runs_code(self) -> bool:
        return self._has_runner(word_list("interpreters"))

    def _has_runner(self, kinds: frozenset[str]) -> bool:
        runners = runner_words()
        return any(
            not kinds.isdisjoint(words)
            and all(word in runners or word in ("run", "execute", "tool") or not is_verb(word) for word in words)
            for words in map(words_of, self.own)
        )
