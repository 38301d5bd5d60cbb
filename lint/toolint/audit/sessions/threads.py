"""Assigns each record of a log to a session.

A logged request repeats the whole conversation so far. It is matched to the session that it continues, and only its
new messages are processed.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from toolint.audit.calls.offered import NO_TOOLS, Offered
from toolint.audit.detectors.responses import note_cut_prompt, note_refusal
from toolint.audit.ledger import IN_HISTORY, IN_RESPONSE, IN_TRANSCRIPT, At, Ledger
from toolint.audit.sessions.copies import RecentCalls
from toolint.audit.sessions.session import Session
from toolint.project.limits import MAX_OPEN_SESSIONS
from toolint.wire.endings import ending_of, thoughts_of
from toolint.wire.messages import ASKED, CALL, RESULT, SAID, Step
from toolint.wire.refusals import error_of

_TRANSCRIPTS_KEPT = 32
_LAST_STEPS = 3
_ECHOES = 8  # the latest calls of a request, which are compared with the response that made them
_MOST_ALIKE = 256  # runs under one key


class Exchange(NamedTuple):
    """A conversation in one record: a request with its reply, or a transcript."""

    history: list[Step]
    reply: list[Step]
    session: str | None  # as the log names it
    label: str | None  # a name for it, which may not be unique
    offered: Offered
    instructions: str
    was_refused: bool  # the response is an error, so the same request may come again
    is_request: bool
    previous_reply: str | None  # the id of the response that it goes on from, in place of a history
    reply_id: str | None
    request: dict[str, Any]
    response: Any  # None if it was not logged
    is_abridged: bool  # the logger may have left out the tools, or some of the text


class Thread(Session):
    """A session, with the keys by which a later record is matched to it."""

    __slots__ = ("is_live", "keys", "length", "touched", "was_refused")

    def __init__(self, name: str, ledger: Ledger, at: At, recent: RecentCalls) -> None:
        Session.__init__(self, name, ledger, at, recent)
        self.is_live: bool | None = False  # whether it may still be running; None in a database that does not say
        self.was_refused = False  # its latest request
        self.keys: tuple[object, ...] = ()  # by which a later record finds it
        self.length = 0  # the calls in its latest request and reply
        self.touched = 0  # how many threads had begun by its latest step


class Threads:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._recent = RecentCalls()
        self._open: dict[Thread, None] = {}
        self._streams: dict[object, Thread] = {}
        self._by_key: dict[object, list[Thread]] = {}  # runs that began alike share a key until they part
        self._transcripts: dict[Thread, tuple[object, int, int]] = {}  # the latest: key, steps and fingerprint
        self._begun = 0

    def stream(self, key: object, name: str, at: At, is_unique: bool = False) -> Thread:
        """The session of messages that come one by one."""
        thread = self._streams.get(key)
        if thread is None:
            thread = self._streams[key] = self._begin(self._unique(name, at) if is_unique else name, at)
            thread.keys = (key,)
        thread.touched = self._begun
        return thread

    def end_stream(self, key: object) -> None:
        if (thread := self._streams.get(key)) is not None:
            self._close(thread)

    def end_file(self) -> None:
        """A session that a later file takes up again is a new thread, so that what it repeats is known for a copy."""
        for thread in [thread for thread in self._streams.values() if not thread.is_waiting]:
            self._close(thread)

    def exchange(self, exchange: Exchange, at: At) -> bool:
        """Says whether it goes on from a session whose calls awaited their results."""
        history, reply, session, label, offered, instructions, was_refused, is_request, previous_reply = exchange[:9]
        is_alone = session is None and not is_request
        calls = [] if is_alone else [index for index, step in enumerate(history) if step[0] == CALL]
        scope = hash((session, _opening(history)))
        thread, start = self._extended((scope, label), history) if is_alone else self._continued(exchange, scope, calls)
        if thread is None:
            thread = self._begin(session or self._unique(label, at), at)
            thread.is_one_of_many = is_alone and label is None
            thread.is_partial |= previous_reply is not None
            thread.offer(offered, is_certain=False)
        was_awaited = thread.is_waiting
        thread.touched, thread.was_refused, thread.is_sent = self._begun, was_refused, is_request
        if instructions:
            thread.find_instructions = self._recent.keep_instructions(instructions)
        if is_request and previous_reply is None:
            self._check_pairs(thread, history, calls, at)
        if start and thread.is_waiting and not exchange.is_abridged:
            thread.hear_echoes(history[index] for index in calls[-_ECHOES:])
        thread.seen = IN_HISTORY if is_request else IN_TRANSCRIPT
        # The results in a request answer calls that were made with the tools of the one before.
        thread.take(history[start:] if start else history, at, is_replay=start > 0)
        if offered is not NO_TOOLS:
            thread.offer(offered, is_certain=is_request)
        if is_request:
            thread.was_sent_no_tools = _has_no_tools(exchange, calls)
        thread.seen = IN_TRANSCRIPT if exchange.response is None else IN_RESPONSE
        thread.take(reply, at)
        if exchange.response is not None:
            _read_response(thread, exchange)
        if is_alone:
            self._transcripts[thread] = (scope, label), len(history), _fingerprint(history)
            if len(self._transcripts) > _TRANSCRIPTS_KEPT:
                self._close(next(iter(self._transcripts)))
        else:
            self._file(thread, self._keys(thread, exchange, scope, calls))
        return was_awaited

    def close_all(self) -> None:
        for thread in list(self._open):
            self._close(thread)

    def _keys(self, thread: Thread, exchange: Exchange, scope: int, calls: list[int]) -> tuple[object, ...]:
        """The next request may go on from the reply, or throw it away and go on from the history."""
        last = exchange.history[calls[-1]] if calls else None
        keys: list[object] = [(scope, len(calls), last and last[1])]
        made = [step for step in exchange.reply if step[0] == CALL]
        thread.length = len(calls) + len(made)
        if made:
            last = made[-1]
            keys.append((scope, thread.length, last[1]))
        if last:
            keys.append(_tip(exchange, last))
        if exchange.reply_id is not None:
            keys.append(("reply", exchange.reply_id))
        if exchange.session is not None:
            keys.append(("session", exchange.session))
        return tuple(keys)

    def _extended(self, key: object, history: list[Step]) -> tuple[Thread | None, int]:
        """Some loggers save the whole transcript after each step. One that adds nothing is another run."""
        for thread, (its_key, length, fingerprint) in reversed(self._transcripts.items()):
            if its_key == key and 0 < length < len(history) and fingerprint == _fingerprint(history[:length]):
                del self._transcripts[thread]
                return thread, length
        return None, 0

    def _continued(self, exchange: Exchange, scope: int, calls: list[int]) -> tuple[Thread | None, int]:
        """The thread that a record goes on from, and the index of its first new step."""
        history = exchange.history
        if exchange.previous_reply is not None:
            return self._latest(("reply", exchange.previous_reply)) or self._latest(("session", exchange.session)), 0
        for count in range(len(calls), 0, -1):
            call = history[calls[count - 1]]
            thread = self._awaiting((scope, count, call[1]), count) or self._before_cut(exchange, call, count)
            if thread is not None:
                if count != thread.length:
                    thread.forget_calls_but(history)
                return thread, calls[count - 1] + 1
        first = next((step for step in history if step[0] in (CALL, RESULT, SAID)), None)
        if first and first[0] == RESULT and (thread := self._latest(("session", exchange.session))):
            return thread, 0  # each record holds only what is new
        if (thread := self._latest((scope, 0, None))) and (first or thread.was_refused or exchange.session is not None):
            thread.forget_calls_but(history)
            return thread, 0
        return None, 0

    def _before_cut(self, exchange: Exchange, call: Step, count: int) -> Thread | None:
        """The thread that made this call, when the harness has since cut, summarised or reworded its history."""
        if (thread := self._latest(_tip(exchange, call))) is not None and thread.length > count:
            return thread
        owner = self._recent.owner_of(call[1] or "", call[3], call[2])
        is_open = isinstance(owner, Thread) and owner in self._open
        return owner if isinstance(owner, Thread) and is_open and exchange.session in (None, owner.name) else None

    def _check_pairs(self, thread: Thread, history: list[Step], calls: list[int], at: At) -> None:
        """A history that was whole in one request may have lost a call in the next."""
        answered = [step[1] for step in history if step[0] == RESULT]
        if not calls and _opening(history) is None:
            return  # only what is new was logged
        if len(answered) > len(calls) or (answered and answered[0] != history[calls[0]][1]):
            made = {None, "", *(history[index][1] for index in calls)}
            lost = next((call_id for call_id in answered if call_id not in made), None)
            if lost is not None and self._ledger.orphans.get(thread.name, None, "result") is None:
                thread.note_orphan(None, lost, at, "result")

    def _latest(self, key: object) -> Thread | None:
        sharers = self._by_key.get(key)
        return sharers[-1] if sharers else None

    def _awaiting(self, key: object, count: int) -> Thread | None:
        """Of runs that are alike so far, one whose reply has not been answered yet."""
        for thread in reversed(self._by_key.get(key, ())):
            if thread.length == count and thread.is_waiting:
                return thread
        return self._latest(key)

    def _file(self, thread: Thread, keys: tuple[object, ...]) -> None:
        by_key = self._by_key
        for key in thread.keys:
            if (sharers := by_key.get(key)) and thread in sharers:
                sharers.remove(thread)
                if not sharers:
                    del by_key[key]
        thread.keys = keys
        for key in keys:
            if (sharers := by_key.get(key)) is None:
                by_key[key] = [thread]
            else:
                sharers.append(thread)
                del sharers[:-_MOST_ALIKE]

    def _begin(self, name: str, at: At) -> Thread:
        if len(self._open) >= MAX_OPEN_SESSIONS:
            for idle in sorted(self._open, key=lambda thread: thread.touched)[: MAX_OPEN_SESSIONS // 2]:
                self._close(idle)
        if not self._begun:
            self._ledger.start = at
        self._begun += 1
        is_known = name in self._ledger.sessions
        thread = Thread(name, self._ledger, at, self._recent)
        thread.is_partial = is_known
        self._open[thread] = None
        return thread

    def _unique(self, label: str | None, at: At) -> str:
        name = label or f"{at[0]}:{at[1]}"
        return f"{name}#{len(self._ledger.sessions) + 1}" if name in self._ledger.sessions else name

    def _close(self, thread: Thread) -> None:
        is_latest = thread.touched == self._begun  # no session has begun since its last step
        try:
            thread.close(is_over=not (is_latest if thread.is_live is None else thread.is_live))
        except Exception as error:
            self._ledger.crashes.note(error, "the end of this session", thread.at)
        del self._open[thread]
        self._transcripts.pop(thread, None)
        for key in thread.keys:
            self._streams.pop(key, None)
        self._file(thread, ())


def _read_response(thread: Thread, exchange: Exchange) -> None:
    response, reply = exchange.response, exchange.reply
    ending = ending_of(response)
    is_blank = not reply or (len(reply) == 1 and reply[0][0] == SAID and not reply[0][2].strip())
    if exchange.was_refused and not (ending.stop or ending.reply_tokens):
        thread.detect("refused-request", note_refusal, thread, error_of(response))
    elif ending.stop or is_blank:
        thread.end_reply(reply, ending, exchange.request, thoughts_of(response) if is_blank else "")
    if ending.prompt_tokens:
        thread.detect("cut-prompt", note_cut_prompt, thread, ending, exchange.request, exchange.history)


def _has_no_tools(exchange: Exchange, calls: list[int]) -> bool:
    """Calls without tools show a logger that leaves the tools out."""
    is_whole = "model" in exchange.request and not exchange.is_abridged and exchange.previous_reply is None
    return is_whole and exchange.offered is NO_TOOLS and not calls


def _opening(history: list[Step]) -> str | None:
    for step in history:
        if step[0] == ASKED:
            return str(step[2])
    return None


def _fingerprint(steps: list[Step]) -> int:
    return hash(str(steps[-_LAST_STEPS:]))


def _tip(exchange: Exchange, call: Step) -> int:
    return hash((exchange.session, call[1], call[3], call[2] if type(call[2]) is str else None))
