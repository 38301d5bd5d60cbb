"""Follows one conversation: pairs each call with its result, decides the call's outcome, and runs the detectors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from toolint.audit.calls.outcomes import FAILED, INVALID, MALFORMED, OK, UNANSWERED, UNKNOWN, blame, is_bare_refusal
from toolint.audit.calls.results import Failure, failure_of, payload_of, text_of
from toolint.audit.detectors.closings import is_summary, judge_closing, judge_thoughts, settle_leak
from toolint.audit.detectors.deliverables import Deliverables
from toolint.audit.detectors.faults import compare_with_echo, look_for_damage, settle
from toolint.audit.detectors.leaks import leak_in
from toolint.audit.detectors.questions import lone_option
from toolint.audit.detectors.rejections import note_rejection, was_not_offered
from toolint.audit.detectors.repeats import Repeats
from toolint.audit.detectors.responses import note_broken_call, note_cut
from toolint.audit.detectors.searches import Searches, found_nothing
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.detectors.skips import note_skips
from toolint.audit.detectors.streaks import Streaks
from toolint.audit.ledger import IN_HISTORY, At, Call, Episode, Ledger, Orphan, OrphanKind, no_calls
from toolint.audit.quoting import passage
from toolint.audit.sessions.copies import LONG_ID, RecentCalls
from toolint.model.finding import Blame
from toolint.project.limits import MAX_PENDING_CALLS
from toolint.wire.arguments import arguments_of, python_arguments
from toolint.wire.endings import Ending
from toolint.wire.messages import ASKED, CALL, RESULT, SAID, Step

_EARLY_RESULTS = 20
_ASKED = 300  # characters kept of what the user said
_EARLIER_WORDS = 8000  # characters kept of one message when the model adds another


class Session(SessionState):
    __slots__ = (
        "_batch", "_copied", "_counts", "_deliverables", "_early", "_is_copying", "_is_mid_batch", "_pending",
        "_recent", "_repeats", "_said", "_searches", "_streaks", "_thoughts", "_turn",
    )  # fmt: skip

    def __init__(self, name: str, ledger: Ledger, at: At, recent: RecentCalls) -> None:
        SessionState.__init__(self, name, ledger, at)
        self.steps = ledger.defined.steps
        self._recent = recent
        self._counts = no_calls()
        ledger.sessions.setdefault(name, ())
        self._turn = 0
        self._pending: dict[object, Call] = {}
        self._early: dict[str, tuple[Any, object, At]] | None = None  # results whose calls have not come
        self._batch: list[Call] = []  # the calls of the latest turn that had any
        self._is_mid_batch = False
        self._said: str | None = None  # since the last call or result; it closes a run unless a call follows
        self._thoughts = ""  # of a reply that had nothing else
        self._copied: set[str] | None = None  # the ids of calls that another session had first
        self._is_copying = False
        self._repeats = Repeats()
        self._streaks: Streaks | None = None
        self._searches: Searches | None = None
        self._deliverables = Deliverables() if ledger.wants_deliverables else None

    def take(self, steps: list[Step], at: At, is_replay: bool = False) -> None:
        """In a replay, the first results may be ones that it has had."""
        pending = self._pending
        for kind, call_id, body, detail in steps:
            try:
                if kind == CALL:
                    is_replay = False
                    self._call(call_id, detail, body, at)
                elif kind == RESULT:
                    call = pending.pop(call_id, None) or self._loosely_paired(call_id)
                    if call is not None:
                        self._answer(call, body, detail)
                    elif not is_replay:
                        self._keep_unpaired(call_id, body, detail, at)
                    self._said = None
                    self._is_mid_batch = False
                elif kind == SAID:
                    self._said = body if self._said is None else f"{self._said[-_EARLIER_WORDS:]}\n{body}"
                    self._turn += 1
                    self.at = at
                elif kind == ASKED:
                    self._hear(body)
                elif self.find_instructions is None:
                    self.find_instructions = self._recent.keep_instructions(body)
            except RecursionError:
                self._drop_deep_calls(at)
            except Exception as error:
                self.ledger.crashes.note_loss(error, "this message", at)
        self.at = at

    @property
    def is_waiting(self) -> bool:
        return bool(self._pending)

    def end_reply(self, reply: list[Step], ending: Ending, request: dict[str, Any] | None, thoughts: str) -> None:
        """After its steps, for one that stopped for an unusual reason or that has only thoughts."""
        if self._is_copying and reply:
            return
        if ending.stop == "broken call":
            self.detect("leaked-call", note_broken_call, self)
        elif ending.stop is None:
            self._thoughts = thoughts
        else:
            last = self._batch[-1] if self._batch and reply and reply[-1][0] == CALL else None
            said = "".join(step[2] for step in reply if step[0] == SAID)
            if self.detect("cut-reply", note_cut, self, ending, request, last, said):
                self._said = None  # half a call is no leak

    def hear_echoes(self, calls: Iterable[Step]) -> None:
        """The calls of the last reply, as the next request has them."""
        for _, call_id, given, name in calls:
            if call_id and (call := self._pending.get(call_id)) is not None:
                self.detect("mangled-call", compare_with_echo, self, call, name, given)

    def forget_calls_but(self, steps: list[Step]) -> None:
        """The harness threw a reply away and asked again, so its calls are not left hanging."""
        kept = {step[1] for step in steps if step[0] in (CALL, RESULT)} if self._pending else ()
        for key in [key for key, call in self._pending.items() if call.id not in kept]:
            self._give_up(self._pending.pop(key), is_orphan=False)

    def note_orphan(self, tool: str | None, call_id: str | None, at: At, kind: OrphanKind) -> None:
        orphan = Orphan(self.name, tool, at, passage(call_id or ""), kind=kind, was_sent=self.is_sent)
        orphan.blame = "harness" if self.is_sent and kind != "last call" else None  # else it may be the logger's slip
        self.ledger.orphans.add(orphan, kind)

    def close(self, is_over: bool) -> None:
        """`is_over`: nothing more can come, as it can while a log is being written."""
        try:
            self._end_run(None)
            for call in self._pending.values():
                self._give_up(call, is_orphan=is_over or call.turn < self._turn)
        except RecursionError:
            self._drop_deep_calls(self.at)
        finally:
            self.ledger.count_for(self.name, self._counts)
        settle_leak(self)
        for name in self.shown:
            self.ledger.tools[name].offered_in += 1
        if self._streaks is not None:
            self.detect("failure-burst", self._streaks.report, self.ledger, self.name, self.called)
        if self._deliverables is not None:
            self.detect("empty-deliverable", self._deliverables.report, self.ledger)
        self._pending, self.called, self._streaks, self._searches, self._copied = {}, {}, None, None, None

    def _drop_deep_calls(self, at: At) -> None:
        """A value may decode, and still be too deep to compare or to print."""
        self.ledger.flaw(*at, "its call or result nests too deeply")
        self._batch, self._repeats = [], Repeats()

    def _call(self, call_id: str | None, name: str, given: Any, at: At) -> None:
        ledger, called = self.ledger, self.called
        tool = ledger.tools.get(name) or ledger.tool(name)
        arguments = given if type(given) is dict else arguments_of(given)
        if tool.is_bridge and type(arguments) is dict and type(inner := arguments.get("name")) is str:
            called[name] = 1
            tool, arguments = ledger.tool(inner), arguments_of(arguments.get("arguments"))
        called[tool.name] = called.get(tool.name, 0) + 1
        self._said, self._thoughts = None, ""
        if (
            self.may_be_copy
            and call_id
            and len(call_id) >= LONG_ID
            and self._recent.is_copy(self, call_id, name, given)
        ):
            self._copied = self._copied or set()
            self._copied.add(call_id)
            self._is_copying = True
            return
        self._is_copying = False
        if not self._is_mid_batch:
            self._is_mid_batch = self.has_own_calls = True
            self._turn += 1
            if self._batch:
                try:
                    self._repeats.see(self._batch, ledger, self.name)
                except Exception as error:
                    self.note_crash("repeated-batch", error)
            self._batch = []
            self.leak = None
        call = Call(tool, call_id, arguments, at, next(ledger.numbers), self._turn, self.seen)
        if self.steps and (steps := self.steps.get(tool.name)):
            self.detect("skipped-step", note_skips, self, call, steps)
        self._batch.append(call)
        pending = self._pending
        if pending and (call_id in pending or len(pending) >= MAX_PENDING_CALLS):
            self._make_room_for(call)
        elif self._early and call_id in self._early:  # a logger with several writers
            self._answer(call, *self._early.pop(call_id)[:2])
            self._is_mid_batch = False
        else:
            pending[call_id] = call

    def _make_room_for(self, call: Call) -> None:
        """Some servers give every call the same id, or none."""
        pending = self._pending
        if len(pending) >= MAX_PENDING_CALLS:
            self._give_up(pending.pop(next(iter(pending))), is_orphan=True)
            del self._batch[:-MAX_PENDING_CALLS]
        if (namesake := pending.get(call.id)) is not None and namesake.turn < call.turn:
            self._give_up(pending.pop(call.id), is_orphan=True)
        pending[call if call.id in pending else call.id] = call

    def _loosely_paired(self, call_id: str | None) -> Call | None:
        """By order, among the latest turn's calls, where ids are shared or one side has none."""
        for key, call in self._pending.items() if self._batch else ():
            if call.turn == self._batch[0].turn and (call.id == call_id or not (call_id and call.id)):
                return self._pending.pop(key)
        return None

    def _keep_unpaired(self, call_id: str | None, content: Any, flag: object, at: At) -> None:
        if self._copied and call_id in self._copied:
            return
        leak = self.detect("leaked-call", leak_in, self._said) if self._said else None
        if leak is not None:
            self.calls_in_text = True
        elif call_id and self._turn and not self.is_sent and not self.ledger.is_damaged_since(self.at):
            if len(self._early or ()) >= _EARLY_RESULTS:
                self._drop_early_results()
            self._early = {**(self._early or {}), call_id: (content, flag, at)}

    def _drop_early_results(self) -> None:
        for call_id, (_, _, at) in self._early.items() if self._early else ():
            self.note_orphan(None, call_id, at, "result")
        self._early = None

    def _answer(self, call: Call, content: Any, flag: object) -> None:
        tool = call.tool
        call.result = content
        failure = failure_of(content, flag)
        # A tool that has worked is real, which spares nearly every result this second look.
        if failure is None and not tool.counts[OK]:
            said = passage(text_of(payload_of(content)))
            failure = Failure(said) if is_bare_refusal(tool.name, said.text) else None
        if failure is None and type(call.arguments) is dict:
            call.outcome = OK
            if self._streaks is not None:
                try:
                    self._streaks.succeed(tool)
                except Exception as error:
                    self.note_crash("failure-burst", error)
        else:
            self._fault(call, failure)
        if tool.is_watched or self._searches is not None or self._deliverables is not None:
            self._watch(call)
        self._count(call)

    def _fault(self, call: Call, failure: Failure | None) -> None:
        call.failure = failure
        if type(call.arguments) is str and (printed := python_arguments(call.arguments)) is not None:
            # Once such a call has worked, it is the logger that prints arguments so, and not the model.
            self.ledger.prints_python |= failure is None
            call.arguments = printed if self.ledger.prints_python else call.arguments
        tool, is_parsed = call.tool, type(call.arguments) is dict
        if failure is None:
            call.outcome = OK if is_parsed else MALFORMED
            return
        outcome = FAILED if failure.is_exit else blame(tool.name, call.arguments, failure.text)
        if outcome is None:
            call.outcome = FAILED if is_parsed else MALFORMED
            tool.withheld += is_parsed
            return
        # The project may have changed since the run, so its schema must not explain away a tool that never works.
        offered = self.offered if self.offered.offers or not tool.counts[OK] else self.ledger.defined
        is_unexplained = outcome == FAILED and not failure.is_exit and bool(offered.offers)
        if outcome == UNKNOWN or (is_unexplained and was_not_offered(self, call, failure.text)):
            self._reject(call)
            return
        if not is_parsed:
            outcome = MALFORMED
        elif is_unexplained and offered.refuses(tool.name, call.arguments):
            outcome = INVALID
        elif outcome == FAILED and call.damage is None:
            tool.note(failure, call.at)
        call.outcome = outcome
        if outcome != FAILED:
            look_for_damage(self, call)
        if self._streaks is None:
            self._streaks = Streaks()
        self.detect("failure-burst", self._streaks.fail, call, failure)

    def _reject(self, call: Call) -> None:
        call.outcome = UNKNOWN
        look_for_damage(self, call)
        if call.damage is None:
            self.detect(
                "rejected-call", note_rejection, self, call, self._batch, self._repeats.previous, self._searches
            )

    def _give_up(self, call: Call, is_orphan: bool) -> None:
        is_last = call.turn == self._turn
        if type(call.arguments) is not dict:
            call.outcome = MALFORMED
        elif is_orphan and is_last and was_not_offered(self, call, ""):
            self._batch = [call]
            self._reject(call)  # some harnesses raise in place of an answer
        else:
            self._watch(call)
        self._count(call)
        if is_orphan and (call.outcome == UNANSWERED or not is_last) and not self.ledger.is_damaged_since(call.at):
            self.note_orphan(call.tool.name, call.id, call.at, "last call" if is_last else "call")

    def _count(self, call: Call) -> None:
        outcome = call.outcome
        if MALFORMED <= outcome <= UNKNOWN or call.damage is not None or call.tool.is_mangled:
            self.detect("mangled-call", settle, self, call)
        self._counts[outcome] += 1
        call.tool.counts[outcome] += 1
        if self.ledger.on_outcome is not None:
            self.ledger.on_outcome(self.name, call)

    def _watch(self, call: Call) -> None:
        tool = call.tool
        if "asks" in tool.purposes and call.outcome in (OK, UNANSWERED):
            self.detect("single-choice", self._watch_question, call)
        if call.outcome == UNANSWERED:
            return
        self.detect("fruitless-search", self._watch_searches, call)
        if self._deliverables is not None and call.outcome == OK:
            self.detect("empty-deliverable", self._deliverables.see, call, self.name)

    def _watch_question(self, call: Call) -> None:
        if option := lone_option(call.arguments):
            whose: Blame | None = None if call.seen == IN_HISTORY else "model"
            self.ledger.questions.add(Episode(self.name, call.tool.name, call.at, passage(option), blame=whose))

    def _watch_searches(self, call: Call) -> None:
        if self._searches is None and (call.tool.finds_tools or (call.tool.is_search and found_nothing(call))):
            self._searches = Searches(self.ledger, self.name)
        if self._searches is not None and not self._searches.see(call):
            self._searches = None

    def _hear(self, text: str) -> None:
        if self.opening is None:
            self.opening = hash(text)
        if self._said is not None or self._batch or self._thoughts:
            self._end_run(text)
        self.asked = text[-_ASKED:]
        self._turn += 1
        self._is_mid_batch = False
        self.is_partial = self.is_partial or bool(is_summary(text))

    def _end_run(self, reply: str | None) -> None:
        """The model has stopped. `reply` is what the user said next, or None at the end of the session."""
        said, thoughts, self._said, self._thoughts = self._said, self._thoughts, None, ""
        self.detect("repeated-batch", self._repeats.finish, self._batch, self.ledger, self.name)
        self._batch = []
        self._drop_early_results()
        if self._searches is not None:
            self.detect("fruitless-search", self._searches.finish, said)
        if thoughts and not (said or "").strip() and not self._is_copying:
            judge_thoughts(self, thoughts, reply)
        elif said and not self._is_copying:
            judge_closing(self, said, reply, self._deliverables)
