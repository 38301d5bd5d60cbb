"""Everything that an audit keeps from the logs: counts of calls, and Episodes.

An Episode is one incident that a rule may report, such as a tool that failed five times in a row in one session.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from operator import add
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from toolint.audit.calls.damage import has_control_tokens
from toolint.audit.calls.offered import NO_TOOLS, Offered
from toolint.audit.calls.outcomes import OUTCOMES, UNANSWERED
from toolint.audit.calls.results import Failure
from toolint.audit.crashes import Crashes
from toolint.audit.markers import marker
from toolint.audit.quoting import NO_PASSAGE, Passage
from toolint.identifiers import words_of
from toolint.model import Offer
from toolint.model.finding import Blame
from toolint.project.limits import MAX_EPISODES, MAX_NAMED_FLAWS
from toolint.wire.refusals import Refusal

At = tuple[str, int]  # a log, and a line or a row of it
OrphanKind = Literal["result", "call", "last call"]
Counts = Sequence[int]  # by outcome
Blamed = Counter[tuple[int, Blame | None]]  # calls by outcome and blame, where the call itself settles that

# How a log shows a call: in the server's response, as a message that the harness kept, or only in a later request.
IN_RESPONSE, IN_TRANSCRIPT, IN_HISTORY = range(3)

_PURPOSES = ("tool_search", "search", "bridge", "asks", "writes", "delegates", "ends_run", "repeatable")
_ERRORS_KEPT = 128
_TEXT_CALLS_KEPT = 8


def no_calls() -> list[int]:
    return [0] * len(OUTCOMES)


@lru_cache(maxsize=1 << 12)
def _shared(counts: tuple[int, ...]) -> tuple[int, ...]:
    """Short sessions are many, and their counts mostly alike."""
    return counts


@dataclass(slots=True)
class ErrorGroup:
    """One wording of a failure, whatever its numbers and paths."""

    failure: Failure
    at: At
    count: int = 0


class ToolRecord:
    """What the logs show of one name, which need not be a real tool's."""

    __slots__ = (
        "counts", "errors", "failed_in", "finds_tools", "is_bridge", "is_mangled", "is_search", "is_watched", "name",
        "offer", "offered_at", "offered_in", "purposes", "withheld",
    )  # fmt: skip

    def __init__(self, name: str) -> None:
        words = "_".join(words_of(name[:200].rpartition("__")[2]))
        self.name = name
        self.purposes = {purpose for purpose in _PURPOSES if marker("names", purpose).search(words)}
        self.is_bridge = "bridge" in self.purposes  # its arguments name the tool that is really called
        self.finds_tools = "tool_search" in self.purposes
        self.is_search = self.finds_tools or "search" in self.purposes
        self.is_watched = self.is_search or "asks" in self.purposes
        self.is_mangled = has_control_tokens(name)
        self.counts = no_calls()
        self.withheld = 0  # of the failed calls, those that the user or the harness did not let run
        self.errors: dict[str, ErrorGroup] = {}
        self.offer: Offer | None = None  # the latest, where the logs hold the tools of a request
        self.offered_at: At | None = None
        self.offered_in = 0  # sessions that showed its schema
        self.failed_in = 0  # sessions

    def take_for_tool_search(self) -> None:
        self.finds_tools = self.is_search = self.is_watched = True

    def note(self, failure: Failure, at: At) -> None:
        start = failure.text[:100]
        key = " ".join(filter(str.isalpha, start.replace(":", " ").split())) if start.isascii() else start[:30]
        if (error := self.errors.get(key)) is None:
            if len(self.errors) >= _ERRORS_KEPT:
                kept = sorted(self.errors.items(), key=lambda entry: -entry[1].count)
                self.errors = dict(kept[: _ERRORS_KEPT // 8])
            error = self.errors[key] = ErrorGroup(failure, at)
        error.count += 1

    @property
    def commonest_errors(self) -> list[ErrorGroup]:
        return sorted(self.errors.values(), key=lambda error: -error.count)


class Call:
    __slots__ = ("arguments", "at", "damage", "failure", "id", "number", "outcome", "result", "seen", "tool", "turn")

    def __init__(
        self, tool: ToolRecord, id: str | None, arguments: Any, at: At, number: int, turn: int, seen: int
    ) -> None:
        self.tool = tool
        self.id = id
        self.arguments = arguments  # a dict, unless the call is malformed
        self.at = at
        self.number = number  # among all calls
        self.turn = turn
        self.seen = seen  # IN_RESPONSE or the like
        self.damage: Cut | Mangling | None = None  # that was done to it, through no fault of the model's
        self.outcome = UNANSWERED
        self.result: Any = None
        self.failure: Failure | None = None


@dataclass(slots=True)
class Episode:
    session: str
    tool: str | None
    at: At
    passage: Passage = NO_PASSAGE
    count: int = 1
    blame: Blame | None = None


class Order(NamedTuple):
    """A sentence that told the model to call a tool."""

    source: str  # such as "the system prompt"
    sentence: Passage


@dataclass(slots=True)
class Rejection(Episode):
    availability: Literal["evicted", "deferred", "visible"] | None = None  # of the tool, in this session
    order: Order | None = None
    is_own_output: bool = True  # False when only a later request shows the call
    was_answered: bool = True  # False when the run stopped at the call
    is_doubtful: bool = False  # only words show it, which the tool itself may have said of an argument


@dataclass(slots=True)
class Burst(Episode):
    """`count` is every failure of the tool in the session."""

    calls: int = 0
    in_a_row: int = 0
    bad_calls: int = 0


@dataclass(slots=True)
class Repeat(Episode):
    tools: tuple[str, ...] = ()
    rounds: int = 0


@dataclass(slots=True)
class Search(Episode):
    """Searches in a row that led to no call. `passage` is the last query."""

    empty: int = 0
    gave_up: bool = False
    is_for_tools: bool = True


@dataclass(slots=True)
class Leak(Episode):
    form: str = ""
    is_sure: bool = True  # False when it takes a known tool's name to tell it from other text
    is_doubtful: bool = False  # no known chat template has its tag
    ended_session: bool = False
    is_broken: bool = False  # no parser could have read it
    is_in_thoughts: bool = False


@dataclass(slots=True)
class Cut(Episode):
    """A reply that ran out of tokens. It has a `tool` if that was inside a call."""

    is_in_call: bool = True
    limit: int | None = None  # that the request set, if that was reached
    reply_tokens: int = 0


@dataclass(slots=True)
class Mangling(Episode):
    kind: Literal["name", "tokens", "doubled", "changed", "renamed"] = "changed"
    has_worked: bool = False


@dataclass(slots=True)
class CutPrompt(Episode):
    counted: int = 0
    least: int = 0  # the fewest tokens that the request can have
    is_tools_only: bool = False  # the count would fit the request without its tools


@dataclass(slots=True)
class RefusedRequest(Episode):
    kind: Refusal = "too long"


@dataclass(slots=True)
class Skip(Episode):
    """`passage` is the sentence that demands the step."""

    earlier: tuple[str, ...] = ()
    described: str = ""


@dataclass(slots=True)
class Claim(Episode):
    is_named_as_tool: bool = False  # as in "the x tool"
    shows_calls: bool = False  # False when the log may simply leave calls out


@dataclass(slots=True)
class Deliverable(Episode):
    path: str = ""
    sentence: str = ""  # that announced it
    is_announced: bool = False  # by a closing message, not just by a tool's result


@dataclass(slots=True)
class Orphan(Episode):
    kind: OrphanKind = "call"
    was_sent: bool = False  # in a request, so it is no slip of the logger's


E = TypeVar("E", bound=Episode)


class Episodes(Generic[E]):
    """One for each session, tool and `detail`. The counts of further ones are added to it."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str | None, object], E] = {}
        self.dropped = 0

    def add(self, episode: E, detail: object = None) -> None:
        if (known := self.get(episode.session, episode.tool, detail)) is not None:
            known.count += episode.count
        elif not self.is_full:
            self._kept[episode.session, episode.tool, detail] = episode
        else:
            self.dropped += 1

    @property
    def is_full(self) -> bool:
        return len(self._kept) >= MAX_EPISODES

    def get(self, session: str, tool: str | None, detail: object = None) -> E | None:
        return self._kept.get((session, tool, detail))

    def __iter__(self) -> Iterator[E]:
        return iter(self._kept.values())


class Flaw(NamedTuple):
    """Something in a log that could not be read."""

    file: str
    line: int | None  # None for the whole file
    reason: str


@dataclass
class Ledger:
    wants_deliverables: bool = False
    defined: Offered = NO_TOOLS  # by the project; their schemas stand in where a log has none
    on_outcome: Callable[[str, Call], None] | None = None  # told of each call, with its session
    crashes: Crashes = field(default_factory=Crashes)
    numbers: Iterator[int] = field(default_factory=count)
    tools: dict[str, ToolRecord] = field(default_factory=dict)
    sessions: dict[str, Counts] = field(default_factory=dict)  # empty for one that is still open
    flaws: list[Flaw] = field(default_factory=list)  # the first ones
    bad_lines: int = 0
    other_records: int = 0  # sound JSON that holds no message
    last_flaw: At = ("", 0)
    unaudited: set[str] = field(default_factory=set)  # logs that could not be opened, broke off, or were barely read
    duplicates: dict[str, str] = field(default_factory=dict)  # logs that were skipped, with the one that each repeats
    text_calls: dict[str, list[int]] = field(default_factory=dict)  # by log: lines whose call the harness read as text
    prints_python: bool = False  # arguments were logged as Python prints them
    found: set[str] = field(default_factory=set)  # the names that tool searches gave
    start: At = ("", 0)  # of the first session
    model: str | None = None  # of the first request
    rejections: Episodes[Rejection] = field(default_factory=Episodes)
    bursts: Episodes[Burst] = field(default_factory=Episodes)
    repeats: Episodes[Repeat] = field(default_factory=Episodes)
    searches: Episodes[Search] = field(default_factory=Episodes)
    leaks: Episodes[Leak] = field(default_factory=Episodes)
    claims: Episodes[Claim] = field(default_factory=Episodes)
    deliverables: Episodes[Deliverable] = field(default_factory=Episodes)
    questions: Episodes[Episode] = field(default_factory=Episodes)  # with one option
    orphans: Episodes[Orphan] = field(default_factory=Episodes)
    cuts: Episodes[Cut] = field(default_factory=Episodes)
    manglings: Episodes[Mangling] = field(default_factory=Episodes)
    cut_prompts: Episodes[CutPrompt] = field(default_factory=Episodes)
    refusals: Episodes[RefusedRequest] = field(default_factory=Episodes)
    skips: Episodes[Skip] = field(default_factory=Episodes)
    blamed: Blamed = field(default_factory=Counter)

    def tool(self, name: str) -> ToolRecord:
        if name not in self.tools:
            self.tools[name] = ToolRecord(name)
        return self.tools[name]

    def count_for(self, session: str, counts: Counts) -> None:
        if earlier := self.sessions.get(session):
            counts = list(map(add, earlier, counts))
        self.sessions[session] = _shared(tuple(counts))

    def flaw(self, file: str, line: int | None, reason: str) -> None:
        if line is not None:
            if self.last_flaw == (file, line):
                return
            self.last_flaw = file, line
            self.bad_lines += 1
        if line is None or self.bad_lines <= MAX_NAMED_FLAWS:
            self.flaws.append(Flaw(file, line, reason))

    def give_up(self, file: str, reason: str) -> None:
        """Without this log, the audit can't pass."""
        self.flaw(file, None, reason)
        self.unaudited.add(file)

    def note_text_call(self, at: At) -> None:
        if len(lines := self.text_calls.setdefault(at[0], [])) < _TEXT_CALLS_KEPT:
            lines.append(at[1])

    def is_damaged_since(self, at: At) -> bool:
        """Whether a line that could not be read, or a crash, may explain what is missing after this one."""
        return (self.last_flaw[0] == at[0] and self.last_flaw[1] >= at[1]) or at[0] in self.crashes.holed_logs

    @property
    def dropped(self) -> int:
        return sum(each.dropped for each in vars(self).values() if isinstance(each, Episodes))
