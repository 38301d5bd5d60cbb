"""Measures how much of a log was understood. A log in an unknown format must fail the audit, not pass it unread."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from toolint.audit.logs.records import CUT_SHORT
from toolint.audit.logs.traces import is_trace

_FEW = 2  # this many lost lines, or results with no call, are a mishap and no sign of another format
_LOST_FOR_EACH_READ = 4
_DEEPEST = 12
_LINES_NAME = r"(?i)\.(?:jsonl|ndjson)(?:\.gz)?$"

# In a line that is no JSON, such as one that Python printed.
_MESSAGE_TEXT = r"""role\\?["']?\s?[:=]\s?\\?["'](?:user|assistant|system|developer|tool|model)\b"""
_CALL_TEXT = r"""(?:call|tool_use)_id\\?["']?\s?[:=]\s?\\?["']\w|tool_calls\W{1,4}\[[\w{]"""

# What a key of a record means, in any format. A key is matched by its letters, so `toolCallId` is `toolcallid`.
_KEY_MEANINGS = {
    "not run": r"expect|reference|groundtruth|gold|example|schema|toolchoice|^(?:tools|functions|properties)$",
    "calls": r"(?:tool|function)(?:call|use|invocation|execution)s?$|^calls$",
    "tool": r"(?:tool|function)name$|^tool$|toolcallid$",
    "name": r"^(?:name|function)$",
    "arguments": r"(?:args|arguments|inputs?|params|parameters|inputvalue)$",
    "result": r"(?:results?|outputs?|outputvalue|response|observation)$",
    "kind": r"(?:type|kind|event|role|from)$",
}
_CALL_KIND = r"(?:tool|function).?(?:call|use|invo|exec|start|request)|^tool$"
_RESULT_KIND = r"(?:tool|function).?(?:call|use|execution)?.?(?:result|return|response|output|end|message)|^tool$"


class Coverage:
    """What was read of one log, and the signs of what was not."""

    def __init__(self, name: str, is_named: bool) -> None:
        """`is_named`: the user gave this very file. A folder may hold files that are no logs."""
        self._name, self._is_named = name, is_named
        self.messages = 0
        self.other_records = 0
        self.has_calls = False  # that were understood
        self._lost_messages = self._broken_records = self._plain_lines = 0
        self._calls = self._results = self._lost_calls = 0  # that were sighted, but not understood
        self._first_sighting: int | None = None

    def lose(self, line: int, reason: str, text: str) -> None:
        """A line that could not be read. One that is cut short counts once, however long a history it repeats."""
        if reason != CUT_SHORT and (calls := len(re.findall(_CALL_TEXT, text))):
            self._lost_calls += calls
            self._first_sighting = self._first_sighting or line
        if messages := len(re.findall(_MESSAGE_TEXT, text)):
            self._lost_messages += 1 if reason == CUT_SHORT else messages
        elif text.startswith(("{", "[{")) or re.search(r"[\0-\x08\udc80-\udcff]", text):
            self._broken_records += 1
        else:
            self._plain_lines += 1

    def lose_message(self) -> None:
        """One that is sound JSON, in a shape that could not be read."""
        self._lost_messages += 1

    def look_for_calls(self, record: Any, line: int) -> None:
        """In whatever shape. Only worth doing while none has been understood."""
        if self._results <= _FEW and not is_trace(record):  # a trace is read when it has ended
            self._sight(record, is_under_calls=False, depth=0)
            if self._calls or self._results:
                self._first_sighting = self._first_sighting or line

    def shortfall(self, text_calls: Sequence[int]) -> str | None:
        """Why the log can't count as audited. `text_calls` are lines whose call the harness read as text."""
        is_log = self._is_named or self.messages > 0
        lost = self._lost_messages
        if is_log or re.search(_LINES_NAME, self._name):
            # A program's own output may lie between the records, and far outnumber them.
            lost += self._broken_records + (0 if self.has_calls else self._plain_lines)
        read = self.messages + self.other_records
        if lost > _FEW and lost >= _LOST_FOR_EACH_READ * read:
            return f"next to nothing of it could be read: {read:,} of about {read + lost:,} entries"
        if self.has_calls:
            return None
        # Calls with no result, in a file with no message, may be the answers of a test set.
        if (self._calls and (is_log or self._results)) or (is_log and self._results + self._lost_calls > _FEW):
            return f"it holds tool calls, as at line {self._first_sighting}, but in a shape that toolint does not read"
        if len(text_calls) > _FEW:
            return f"its tool calls are written in the model's text, as at line {text_calls[0]}, and can't be counted"
        return None

    def _sight(self, value: Any, is_under_calls: bool, depth: int) -> None:
        if type(value) is list and depth < _DEEPEST:
            for item in value:
                self._sight(item, is_under_calls, depth + 1)
        elif type(value) is dict and depth < _DEEPEST:
            texts, given, inner = set(), set(), []
            is_result = False
            for key, part in value.items():
                meaning = _meaning_of_key(key)
                if type(part) is str and meaning == "kind":
                    says_call, says_result = _meaning_of_kind(part[:60])
                    is_under_calls, is_result = is_under_calls or says_call, is_result or says_result
                elif type(part) is str and part:
                    texts.add(meaning)
                elif type(part) in (dict, list) and meaning != "not run":
                    given.add(meaning)
                    inner.append((part, meaning in ("calls", "tool")))
            if (is_under_calls or is_result or "tool" in texts) and "description" not in value:  # no definition
                names_tool = "tool" in texts or ((is_under_calls or is_result) and "name" in texts)
                self._calls += names_tool and "arguments" in texts | given
                self._results += is_result or (names_tool and "result" in texts | given)
            for part, holds_calls in inner:
                self._sight(part, is_under_calls or holds_calls, depth + 1)


@lru_cache(maxsize=1 << 12)
def _meaning_of_key(key: str) -> str | None:
    letters = re.sub(r"[^a-z]", "", key[:100].lower())
    return next((meaning for meaning, pattern in _KEY_MEANINGS.items() if re.search(pattern, letters)), None)


@lru_cache(maxsize=1 << 12)
def _meaning_of_kind(kind: str) -> tuple[bool, bool]:
    """Whether a record of this kind may be a call, and whether it may be a result."""
    return bool(re.search(_CALL_KIND, kind.lower())), bool(re.search(_RESULT_KIND, kind.lower()))
